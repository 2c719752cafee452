//! Playing a study, and summarising it as the runs stream by.

mod forecast;
mod partial;
mod progress;
pub mod shard;
mod version;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use starbalance_sim::{Better, Fault};

use crate::RunError;
use crate::control::Control;
use crate::packed::pack;
use crate::rows::{RowBuffer, RowSink};
use crate::steps::Feature;
use crate::study::Study;
use crate::summary::{Distribution, RareEffect, Sample, Summary};
pub use forecast::{Cost, Forecast};
pub use progress::Progress;
pub use shard::Shard;
pub use version::program_checksums;

#[derive(Clone)]
pub struct RunResult {
    pub study: Study,
    /// In order. After a stop, the later points are missing and the last may have fewer runs.
    pub points: Vec<PointResult>,
    pub(crate) features: OnceLock<Vec<Feature>>,
}

impl RunResult {
    pub fn runs(&self) -> u64 {
        self.points.iter().map(|point| point.runs).sum()
    }

    /// To the last digit.
    pub fn has_summaries_of(&self, other: &Self) -> bool {
        let bytes = |point: &PointResult| pack(&point.summaries);
        self.points.iter().map(bytes).eq(other.points.iter().map(bytes))
    }

    pub fn is_complete(&self) -> bool {
        self.points.len() == self.study.points()
            && self.points.iter().all(|point| point.runs == self.study.seed_count())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PointResult {
    pub runs: u64,
    /// One for each metric.
    pub summaries: Vec<Summary>,
    /// None if the headline metric is null in every run.
    pub examples: Option<Examples>,
    /// Each metric that rare outcomes move, and what they do to it.
    pub rare_effects: Vec<(usize, RareEffect)>,
    /// One for each metric, at the points that a table can show; empty at the rest.
    pub distributions: Vec<Distribution>,
    /// Empty unless the study asks for timelines and a table can show this point.
    pub timeline: Vec<Instant>,
}

/// One time on a timeline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Instant {
    pub time: u32,
    /// One for each series.
    pub summaries: Vec<Summary>,
}

/// Runs worth a replay, ranked by the headline metric.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Examples {
    pub worst: Sample,
    pub median: Sample,
    pub best: Sample,
}

impl Examples {
    fn of(distribution: &Distribution, better: Better) -> Option<Self> {
        let (lowest, highest) = (distribution.lowest()?, distribution.highest()?);
        let median = distribution.run_at(50.0)?;
        let (worst, best) =
            if better == Better::Lower { (highest, lowest) } else { (lowest, highest) };
        Some(Self { worst, median, best })
    }
}

/// Plays a study on rayon's current pool.
pub fn run(study: &Study) -> Result<RunResult, RunError> {
    run_with(study, &Control::default(), None)
}

/// As [`run`], under `control`, and with every run's row sent in order to `rows`.
pub fn run_with(
    study: &Study,
    control: &Control,
    rows: Option<&mut dyn RowSink>,
) -> Result<RunResult, RunError> {
    match run_until_fault(study, control, rows)? {
        (_, Some(fault)) => Err(fault.into()),
        (result, None) => Ok(result),
    }
}

/// A run that the model cannot play ends a job as a stop does.
pub fn fault_of(outcome: Result<(), RunError>) -> Result<Option<Fault>, RunError> {
    match outcome {
        Err(RunError::Fault(fault)) => Ok(Some(fault)),
        other => other.map(|()| None),
    }
}

/// As [`run_with`], but what was finished before a fault is kept.
pub fn run_until_fault(
    study: &Study,
    control: &Control,
    rows: Option<&mut dyn RowSink>,
) -> Result<(RunResult, Option<Fault>), RunError> {
    let mut progress = Progress::new(study, Shard::WHOLE);
    let mut rows = rows.map(|sink| RowBuffer::new(study, sink));
    let fault = fault_of(progress.advance(study, control, rows.as_mut(), |_, _| Ok(())))?;
    rows.map(RowBuffer::finish).transpose()?;
    Ok((progress.into_result(study), fault))
}
