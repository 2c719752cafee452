//! The batch interface: all that the analyses know of a model. Its schema is a run-time value, and
//! dynamic dispatch happens once for a batch of seeds.

use std::ops::Range;
use std::path::PathBuf;

use crate::metric::{Metric, MetricKind, UNFINISHED};
use crate::parameter::Parameter;
use crate::timeline::Timeline;
use crate::trace::Event;

/// What a model declares: its parameters, its metrics and its timeline.
#[derive(Clone, Debug)]
pub struct Schema {
    /// What users type to choose the model.
    pub name: String,
    /// The game that the model belongs to, by which lists are grouped.
    pub game: String,
    /// One sentence on what a run plays out.
    pub doc: String,
    /// The inputs and constants, in the order in which [`Simulator::prepare`] takes their values.
    pub parameters: Vec<Parameter>,
    /// What a run reports, in the order of a batch's columns.
    pub metrics: Vec<Metric>,
    /// The series that a run reports over time, if the model has any.
    pub timeline: Option<Timeline>,
    /// Seeds in a batch. Sums are formed batch by batch, so it decides their last digits.
    pub batch_seeds: u64,
}

impl Schema {
    /// The default value of each parameter, ready for [`Simulator::prepare`].
    pub fn defaults(&self) -> Vec<f64> {
        self.parameters.iter().map(|parameter| parameter.default).collect()
    }

    /// The index of the parameter with exactly this name.
    pub fn parameter_index(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name == name)
    }

    /// The index of a metric as a user typed it. The error suggests the nearest name.
    pub fn metric_index(&self, typed: &str) -> Result<usize, String> {
        let names: Vec<&str> = self.metrics.iter().map(|metric| metric.name.as_str()).collect();
        crate::names::find(typed, &names, &format!("a metric of `{}`", self.name))
    }

    /// The flag that marks the runs which met a limit before their end, if there is one.
    pub fn unfinished(&self) -> Option<usize> {
        let is_it = |metric: &Metric| metric.name == UNFINISHED && metric.kind == MetricKind::Flag;
        self.metrics.iter().position(is_it)
    }

    /// The index of the metric by which runs are ranked: the one marked so, or else the first.
    pub fn headline(&self) -> usize {
        self.metrics.iter().position(|metric| metric.headline).unwrap_or(0)
    }
}

/// Where a model's random numbers come from. Only the rare outcomes of `chance` and `weighted` can be played on purpose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Luck {
    /// From our dice, in rules that are compiled in.
    Rules,
    /// From our dice, in a script. It may make a rare outcome from plain numbers, or from many likely ones.
    Script,
    /// From a generator of its own.
    Unknown,
}

/// A model of any kind, before its parameters have values.
pub trait Simulator: Send + Sync {
    /// The parameters that it takes and the metrics that it reports.
    fn schema(&self) -> &Schema;

    /// For a model that is not compiled in: all that a [`Loader`](crate::catalog::Loader) needs to make it again.
    fn source(&self) -> Option<&str> {
        None
    }

    /// For a model whose source does not hold its rules: where they are on this machine.
    fn folder(&self) -> Option<PathBuf> {
        None
    }

    /// For such a model: the files that are known to hold its rules, each by name.
    fn file_checksums(&self) -> Vec<(String, u32)> {
        Vec::new()
    }

    /// Where its random numbers come from, which decides whether rare outcomes can be forced.
    fn luck(&self) -> Luck {
        Luck::Rules
    }

    /// Makes the model ready to play one setting. `values` holds one legal value for each parameter of the schema.
    fn prepare(&self, values: &[f64]) -> Result<Box<dyn Prepared>, Conflict>;
}

/// A model at one setting.
pub trait Prepared: Send + Sync {
    /// Fills `batch` with at most [`Batch::CAPACITY`] runs.
    fn play(&self, seeds: Range<u64>, batch: &mut Batch);

    /// The times at which the timeline is sampled.
    fn times(&self) -> Vec<u32> {
        Vec::new()
    }

    /// As `play`, followed by a column for each series at each of [`Self::times`].
    fn play_with_timeline(&self, seeds: Range<u64>, batch: &mut Batch) {
        self.play(seeds, batch);
    }

    /// Plays one seed and keeps its story. The metrics equal those of that seed in a batch.
    fn replay(&self, seed: u64) -> Replay;
}

/// One run, told event by event.
#[derive(Clone, Debug)]
pub struct Replay {
    /// The story, in the order in which it happened.
    pub events: Vec<Event>,
    /// The run's metrics in the schema's order, with NaN where one does not apply.
    pub metrics: Vec<f64>,
    /// Why the run stopped early, if it did. The events are then those before the fault.
    pub fault: Option<Fault>,
}

/// A run that could not be played to its end.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    /// What went wrong, with the seed and how to replay it.
    pub message: String,
    /// Whether the cause is in a user's file, rather than in the system.
    pub is_bad_input: bool,
}

/// One metric's values in a batch. The padding keeps the columns from competing for the same cache lines.
pub type Column = [f64; Batch::CAPACITY + 8];

/// The metrics of consecutive seeds, a column for each; NaN where a metric does not apply.
#[derive(Default)]
pub struct Batch {
    seeds: Range<u64>,
    /// Those past `width` are spare, so that a batch of one run costs no allocation.
    columns: Vec<Column>,
    width: usize,
    /// Why a run could not be played, if one could not. The columns then hold nothing of use.
    pub fault: Option<Fault>,
}

impl Batch {
    /// The most runs that a batch holds.
    pub const CAPACITY: usize = 1024;

    /// Returns the columns, whose first cells the caller fills, one for each seed.
    pub fn start(&mut self, seeds: Range<u64>, metrics: usize) -> &mut [Column] {
        assert!(seeds.end - seeds.start <= Self::CAPACITY as u64, "too many seeds for one batch");
        (self.seeds, self.width, self.fault) = (seeds, metrics, None);
        if self.columns.len() < metrics {
            self.columns.resize(metrics, [0.0; _]);
        }
        &mut self.columns[..metrics]
    }

    /// Makes room for a column at `index`, which the caller fills.
    pub fn insert(&mut self, index: usize) -> &mut [f64] {
        let runs = self.runs();
        let moved = &mut self.start(self.seeds(), self.width + 1)[index..];
        if moved.len() > 1 {
            moved.rotate_right(1);
        }
        &mut self.columns[index][..runs]
    }

    /// The seeds of the runs, in the order of a column's cells.
    pub fn seeds(&self) -> Range<u64> {
        self.seeds.clone()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    fn runs(&self) -> usize {
        (self.seeds.end - self.seeds.start) as usize
    }

    /// One metric's value in each run.
    pub fn column(&self, index: usize) -> &[f64] {
        &self.columns[..self.width][index][..self.runs()]
    }

    /// Puts the only run of `single` in the place of one of these, as far as both have columns.
    pub fn set_run(&mut self, run: usize, single: &Self) {
        let ours = self.columns[..self.width].iter_mut();
        ours.zip(single.columns()).for_each(|(ours, theirs)| ours[run] = theirs[0]);
    }

    /// Every column, in the order of the schema's metrics.
    pub fn columns(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.width).map(|index| self.column(index))
    }
}

/// Values that are each legal but make no sense together.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Conflict(pub String);
