//! What can go wrong with a study, before its runs and during them.

use std::fmt;
use std::path::Path;

use starbalance_sim::Fault;

/// A fault in what the user gave us, found before any run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

/// Where a piece of input stands: a file and line, or a flag.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin(pub String);

impl Origin {
    pub fn of(path: &Path) -> Self {
        Self(path.display().to_string())
    }

    pub fn fault(&self, message: impl fmt::Display) -> BadInput {
        BadInput(if self.0.is_empty() {
            message.to_string()
        } else {
            format!("{}: {message}", self.0)
        })
    }
}

/// Why a job has no answer.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    BadInput(#[from] BadInput),
    #[error("the model gave `{metric}` no finite value at seed {seed}")]
    NotFinite { metric: String, seed: u64 },
    #[error(transparent)]
    Fault(#[from] Fault),
    #[error("at point {point}, {cause}")]
    AtPoint { point: usize, cause: Box<RunError> },
    #[error("stopped before there was an answer.")]
    Stopped,
    #[error("cannot write the runs: {0}")]
    Rows(std::io::Error),
    #[error("cannot save the work: {0}")]
    Save(#[from] std::io::Error),
}
