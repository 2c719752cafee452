//! The words in which a declaration states range, unit and source.

use super::{Parameter, Source, Span, ValueType};

/// Where a constant's default comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Basis {
    /// Whose figure it is.
    pub source: Source,
    /// The game that lent it, or why we chose it.
    pub note: &'static str,
}

/// For a default that the game's own document states.
pub const fn design() -> Basis {
    Basis { source: Source::Design, note: "" }
}

/// For a default that is taken from a related `game`.
pub const fn borrowed(game: &'static str) -> Basis {
    Basis { source: Source::Borrowed, note: game }
}

/// For a default that we chose, with the reason in a few words.
pub const fn assumed(why: &'static str) -> Basis {
    Basis { source: Source::Assumed, note: why }
}

/// The part of a declaration after `=>`. Start one with [`range`], [`chance`], [`share`] or
/// [`options`].
#[derive(Clone, Debug)]
pub struct Spec {
    doc: &'static str,
    legal: Span<f64>,
    usual: Option<Span<f64>>,
    unit: &'static str,
    basis: Option<Basis>,
    exceptions: Vec<(&'static str, Basis)>,
}

/// A number that is legal from `low` to `high`, both included.
pub fn range(low: impl Into<f64>, high: impl Into<f64>, unit: &'static str) -> Spec {
    let legal = Span { low: low.into(), high: high.into() };
    Spec { doc: "", legal, usual: None, unit, basis: None, exceptions: Vec::new() }
}

/// A probability, from 0 to 1.
pub fn chance() -> Spec {
    range(0, 1, "chance")
}

/// A part of a whole, from 0 to 1.
pub fn share() -> Spec {
    range(0, 1, "share")
}

/// For a flag or a choice, whose type gives the range.
pub fn options() -> Spec {
    range(0, 1, "")
}

impl Spec {
    /// Without this, the usual range runs from half to twice the default.
    pub fn usual(self, low: impl Into<f64>, high: impl Into<f64>) -> Self {
        Self { usual: Some(Span { low: low.into(), high: high.into() }), ..self }
    }

    /// Says where the default comes from. Every constant needs this, and no input may have it.
    pub fn source(self, basis: Basis) -> Self {
        Self { basis: Some(basis), ..self }
    }

    /// Gives some rows or cells of a table another source.
    pub fn except(mut self, keys: &[&'static str], basis: Basis) -> Self {
        self.exceptions.extend(keys.iter().map(|&key| (key, basis)));
        self
    }

    #[doc(hidden)]
    pub fn documented(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }

    #[doc(hidden)]
    pub fn describe(&self, name: &str, value_type: ValueType, default: f64) -> Parameter {
        let legal = match &value_type {
            ValueType::Choice(names) => Span { low: 0.0, high: names.len() as f64 - 1.0 },
            _ => self.legal,
        };
        let usual = self.usual.unwrap_or_else(|| {
            if !value_type.is_numeric() || default <= 0.0 {
                return legal;
            }
            let half = default / 2.0;
            let low = if value_type == ValueType::Whole { half.floor() } else { half };
            Span { low: low.max(legal.low), high: (2.0 * default).min(legal.high) }
        });
        let names_a_cell = |key: &str| format!("{name}.").contains(&format!(".{key}."));
        let exception = self.exceptions.iter().rfind(|(key, _)| names_a_cell(key));
        Parameter {
            name: name.to_owned(),
            doc: self.doc.trim().to_owned(),
            value_type,
            may_be_random: false,
            default,
            legal,
            usual,
            unit: self.unit.to_owned(),
            basis: exception.map(|&(_, basis)| basis).or(self.basis),
        }
    }
}
