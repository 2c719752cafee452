//! What can go wrong with a study, before its runs and during them.

use std::fmt;
use std::path::Path;

use starbalance_sim::Fault;

/// A fault in what the user gave us, found before any run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct BadInput {
    /// Where it stands, if that is one place.
    pub place: Origin,
    /// What is wrong.
    pub message: String,
    /// What to do about it, if that concerns a field of the request.
    pub hint: Option<Hint>,
}

impl BadInput {
    /// A fault that has no one place.
    pub fn new(message: impl fmt::Display) -> Self {
        Origin::default().fault(message)
    }

    /// With a [`Hint`] of this text.
    pub fn with_hint(self, text: impl Into<String>) -> Self {
        Self { hint: Some(Hint(text.into())), ..self }
    }

    /// The whole text, with fields named as `field` names them.
    pub fn worded(&self, field: FieldNamer) -> String {
        let place =
            if self.place.0.is_empty() { String::new() } else { format!("{}: ", self.place.0) };
        let hint = self.hint.as_ref().map(|hint| format!(" {}", hint.worded(field)));
        format!("{place}{}{}", self.message, hint.unwrap_or_default())
    }
}

impl fmt::Display for BadInput {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.worded(&|field, _| format!("`{field}`")))
    }
}

/// Puts a field of a request in the terms of one front end, given an example of its value or an empty text.
pub type FieldNamer<'a> = &'a dyn Fn(&str, &str) -> String;

/// Advice that names fields of a request as `<field>` or `<field EXAMPLE>`. The command line turns
/// those into flags, and Python into keywords.
#[derive(Clone, Debug, PartialEq)]
pub struct Hint(pub String);

impl Hint {
    /// The advice, with fields named as `field` names them.
    pub fn worded(&self, field: FieldNamer) -> String {
        let mut parts = self.0.split('<');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            text += &match part.split_once('>') {
                Some((inner, rest)) => {
                    let (name, example) = inner.split_once(' ').unwrap_or((inner, ""));
                    field(name, example) + rest
                }
                None => format!("<{part}"),
            };
        }
        text
    }
}

/// Where a piece of input stands: a file and line, or a flag.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin(pub String);

impl Origin {
    /// A whole file, with no line.
    pub fn of(path: &Path) -> Self {
        Self(path.display().to_string())
    }

    /// A fault at this place.
    pub fn fault(&self, message: impl fmt::Display) -> BadInput {
        BadInput { place: self.clone(), message: message.to_string(), hint: None }
    }
}

/// Why a job has no answer.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// The request was refused.
    #[error(transparent)]
    BadInput(#[from] BadInput),
    /// A run gave an infinite value, or a null for a metric that may not have one.
    #[error("the model gave `{metric}` no finite value at seed {seed}")]
    NotFinite {
        /// The metric's name.
        metric: String,
        /// The first seed that gave such a value.
        seed: u64,
    },
    /// The model could not play a run.
    #[error(transparent)]
    Fault(#[from] Fault),
    /// Another error, with the point of the sweep where it came.
    #[error("at point {point}, {cause}")]
    AtPoint {
        /// The point's number in the study.
        point: usize,
        /// What went wrong there.
        cause: Box<RunError>,
    },
    /// The job was told to end through its [`Control`](crate::Control).
    #[error("stopped before there was an answer.")]
    Stopped,
    /// The sink for the rows of single runs failed.
    #[error("cannot write the runs: {0}")]
    Rows(std::io::Error),
    /// A checkpoint or a result could not be written.
    #[error("cannot save the work: {0}")]
    Save(#[from] std::io::Error),
}
