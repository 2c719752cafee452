//! An error as data, and the terms in which each front end names the fields of a request.

use std::{fmt, io};

use schemars::JsonSchema;
use serde::Serialize;
use starbalance_analysis::{BadInput, Hint, Origin, RunError};

/// Who has made a request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrontEnd {
    /// Its fields are flags.
    CommandLine,
    /// Its fields are keywords.
    Python,
    /// The service and Rust, whose fields have the request's own names.
    Fields,
}

impl FrontEnd {
    fn name(self, field: &str) -> String {
        let field = if field == "derived" && self != Self::Fields { "derive" } else { field };
        match self {
            Self::CommandLine => format!("--{}", field.replace('_', "-")),
            Self::Python | Self::Fields => field.to_owned(),
        }
    }

    /// The text of a hint for this front end's users.
    pub fn word(self, hint: &Hint) -> String {
        hint.worded(&|field, example| match self {
            Self::CommandLine => format!("{} {example}", self.name(field)).trim_end().to_owned(),
            // An example in capitals only shows the form of a flag, and any other is the value to give.
            _ if !example.is_empty() && !example.contains(char::is_uppercase) => {
                format!("`{}` {example}", self.name(field))
            }
            Self::Python => format!("`{}=`", self.name(field)),
            Self::Fields => format!("`{field}`"),
        })
    }

    /// Where a value stands in a request: as it was `typed` after its flag, or under a `key` of its field.
    pub(super) fn origin(self, field: &str, key: Option<&str>, typed: &str) -> Origin {
        const LONGEST_QUOTE: usize = 80;
        let (name, typed) = (self.name(field), typed.chars().take(LONGEST_QUOTE));
        Origin(match (self, key) {
            (Self::CommandLine, _) => {
                format!("{name} {}", typed.collect::<String>()).trim_end().to_owned()
            }
            (_, Some(key)) => format!("{name}.{key}"),
            (_, None) => name,
        })
    }
}

/// Whose fault an error is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// The request, or a file that it names, is wrong.
    BadInput,
    /// A program or the system has failed.
    Broken,
    /// The job was told to stop.
    Stopped,
}

/// Why a request has no answer, or no whole one.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Error {
    /// Whose fault it is.
    pub kind: ErrorKind,
    /// The field, or the file and line, if it is one place.
    pub place: Option<String>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<Hint>,
}

impl Error {
    pub(crate) fn broken(message: impl fmt::Display) -> Self {
        Self { kind: ErrorKind::Broken, ..BadInput::new(message).into() }
    }

    pub(super) fn cannot_write(error: io::Error) -> Self {
        Self::broken(format!("cannot write the result: {error}"))
    }

    /// The place, the message and the hint as one text.
    pub fn worded(&self, front_end: FrontEnd) -> String {
        let place = self.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        let hint = self.hint.as_ref().map(|hint| format!(" {}", front_end.word(hint)));
        format!("{place}{}{}", self.message, hint.unwrap_or_default())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.worded(FrontEnd::Fields))
    }
}

impl From<BadInput> for Error {
    fn from(BadInput { place, message, hint }: BadInput) -> Self {
        let place = Some(place.0).filter(|place| !place.is_empty());
        Self { kind: ErrorKind::BadInput, place, message, hint }
    }
}

impl From<&RunError> for Error {
    fn from(error: &RunError) -> Self {
        match error {
            RunError::BadInput(fault) => fault.clone().into(),
            RunError::Fault(fault) if fault.is_bad_input => BadInput::new(fault).into(),
            RunError::Stopped => Self { kind: ErrorKind::Stopped, ..Self::broken(error) },
            _ => Self::broken(error),
        }
    }
}

impl From<RunError> for Error {
    fn from(error: RunError) -> Self {
        Self::from(&error)
    }
}
