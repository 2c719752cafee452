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

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub doc: String,
    pub value_type: ValueType,
    /// Whether it takes the word `random`, which leaves the value to the dice.
    pub may_be_random: bool,
    pub default: f64,
    /// Everything that has a meaning.
    pub legal: Span<f64>,
    /// What a designer is likely to try.
    pub usual: Span<f64>,
    pub unit: String,
    /// Where a constant's default comes from. An input has none.
    pub basis: Option<Basis>,
}

impl Parameter {
    pub fn is_constant(&self) -> bool {
        self.basis.is_some()
    }

    pub fn is_assumed(&self) -> bool {
        self.basis.is_some_and(|basis| basis.source == Source::Assumed)
    }

    pub fn role(&self) -> &'static str {
        if self.is_constant() { "constant" } else { "input" }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ValueType {
    Number,
    Whole,
    Flag,
    Choice(Vec<String>),
}

impl ValueType {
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// The game's own document states it.
    Design,
    /// Taken from a related game.
    Borrowed,
    /// Ours.
    Assumed,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Design => "design",
            Self::Borrowed => "borrowed",
            Self::Assumed => "assumed",
        }
    }
}
