//! Monte Carlo simulation of a study, summarised as the runs stream by. Every point plays the same seeds
//! (common random numbers), so a sweep gives smooth curves.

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

/// The summaries of a study, point by point.
#[derive(Clone)]
pub struct RunResult {
    /// The study that was played.
    pub study: Study,
    /// In order. After a stop, the later points are missing and the last may have fewer runs.
    pub points: Vec<PointResult>,
    pub(crate) features: OnceLock<Vec<Feature>>,
}

impl RunResult {
    /// The runs played at all points together.
    pub fn runs(&self) -> u64 {
        self.points.iter().map(|point| point.runs).sum()
    }

    /// Whether both results have the same summaries, to the last digit.
    pub fn has_summaries_of(&self, other: &Self) -> bool {
        let bytes = |point: &PointResult| pack(&point.summaries);
        self.points.iter().map(bytes).eq(other.points.iter().map(bytes))
    }

    /// Whether every point has played all its seeds.
    pub fn is_complete(&self) -> bool {
        self.points.len() == self.study.points()
            && self.points.iter().all(|point| point.runs == self.study.seed_count())
    }
}

/// What the runs at one point came to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PointResult {
    /// The seeds played here.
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
    /// In the unit of the model's timeline.
    pub time: u32,
    /// One for each series.
    pub summaries: Vec<Summary>,
}

/// Runs worth a replay, ranked by the headline metric.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Examples {
    /// The run at the worse end or, if the metric has none, the lowest.
    pub worst: Sample,
    /// A run at the median.
    pub median: Sample,
    /// The run at the other end.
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

/// Separates a fault of the model from other errors. After a fault, as after a stop, the runs before it
/// are kept.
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
