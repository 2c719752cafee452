//! Parameters: the constants of a game and the inputs of a model.
//!
//! [`parameters!`](crate::parameters) declares each once, and yields both a plain struct for the
//! rules and a [`Parameter`] for everything that faces the user. Between the two a value travels
//! as an `f64`: a flag as 0 or 1, a choice as its position, "left to chance" as NaN.

mod declare;
mod field;
mod spec;
mod text;

pub use declare::{Parameters, Reader};
pub use field::{Choice, Field, Per, Span};
pub use spec::{Basis, Spec, assumed, borrowed, chance, design, options, range, share};
pub use text::{Value, parse_number};

/// The description of one value that users can set, sweep or tune.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// What users type: dotted for a constant (`repair.mineral_chance`), bare for an input.
    pub name: String,
    /// What it means, in a sentence or two for the user.
    pub doc: String,
    /// The kind of value that it takes.
    pub value_type: ValueType,
    /// Whether it takes the word `random`, which leaves the value to the dice.
    pub may_be_random: bool,
    /// The value that it has unless it is set. NaN leaves it to the dice.
    pub default: f64,
    /// The values that are accepted.
    pub legal: Span<f64>,
    /// The narrower range that a designer is likely to try.
    pub usual: Span<f64>,
    /// Such as `hours`. A `chance`, a `share` or a `percent` may be typed with `%`.
    pub unit: String,
    /// Where a constant's default comes from. An input has none.
    pub basis: Option<Basis>,
}

impl Parameter {
    /// Whether it is a number of the game, rather than an input that describes the situation.
    pub fn is_constant(&self) -> bool {
        self.basis.is_some()
    }

    /// Whether it is a constant whose default no document gives.
    pub fn is_assumed(&self) -> bool {
        self.basis.is_some_and(|basis| basis.source == Source::Assumed)
    }

    /// The word for it in tables: `constant` or `input`.
    pub fn role(&self) -> &'static str {
        if self.is_constant() { "constant" } else { "input" }
    }
}

/// The kinds of value that a parameter can take.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueType {
    /// Any number in the legal range.
    Number,
    /// A whole number in the legal range.
    Whole,
    /// True or false, stored as 1 or 0.
    Flag,
    /// One of these words, stored as its index.
    Choice(Vec<String>),
}

impl ValueType {
    /// The word for it in tables and in JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Whole => "whole",
            Self::Flag => "flag",
            Self::Choice(_) => "choice",
        }
    }

    /// Whether its values lie on a scale, so that ranges and line charts make sense.
    pub fn is_numeric(&self) -> bool {
        matches!(self, Self::Number | Self::Whole)
    }
}

/// Whose figure a constant's default is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// The game's own document states it.
    Design,
    /// Taken from a related game.
    Borrowed,
    /// We chose it, because no document gives one.
    Assumed,
}

impl Source {
    /// The word for it in tables and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Design => "design",
            Self::Borrowed => "borrowed",
            Self::Assumed => "assumed",
        }
    }
}
