//! A run from Rust, with its tables as polars DataFrames.

use std::ops::Deref;

use starbalance_analysis::{Control, RunError, Study, run_with};
use starbalance_store::frames::{self, RowFrame};
use starbalance_store::polars::prelude::{DataFrame, PolarsResult};

/// What a study came to. Its fields are those of the result inside.
#[derive(Clone)]
pub struct RunResult(starbalance_analysis::RunResult);

impl Deref for RunResult {
    type Target = starbalance_analysis::RunResult;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl RunResult {
    /// One row for each point and metric.
    pub fn summary(&self) -> PolarsResult<DataFrame> {
        frames::summary(self)
    }

    /// One row for each point, time and series; none for a model without a timeline.
    pub fn timeline(&self) -> Option<PolarsResult<DataFrame>> {
        frames::timeline(self)
    }
}

/// Plays a study on rayon's current pool.
pub fn run(study: &Study) -> Result<RunResult, RunError> {
    starbalance_analysis::run(study).map(RunResult)
}

/// As [`run`], and keeps one row for each run in memory.
pub fn run_to_frame(study: &Study) -> Result<(RunResult, DataFrame), RunError> {
    let mut rows = RowFrame::default();
    let result = run_with(study, &Control::default(), Some(&mut rows))?;
    Ok((RunResult(result), rows.0))
}
