//! Playing a study, and summarising it as the runs stream by.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::OnceLock;

use polars::prelude::PolarsError;
use starbalance_sim::runner::{Job, Task};
use starbalance_sim::{Batch, Better, Metric, MetricKind};

use crate::control::Control;
use crate::input::BadInput;
use crate::rows::{RowBuffer, RowSink};
use crate::steps::Feature;
use crate::study::{Study, spread};
use crate::summary::{Distribution, MomentTree, Moments, Sample, Summariser, Summary, Tally, rank};

#[derive(Debug, thiserror::Error)]
pub enum RunError {
    #[error(transparent)]
    BadInput(#[from] BadInput),
    #[error("the model gave `{metric}` no finite value at seed {seed}")]
    NotFinite { metric: String, seed: u64 },
    #[error("at point {point}, {cause}")]
    AtPoint { point: usize, cause: Box<RunError> },
    #[error("stopped before there was an answer.")]
    Stopped,
    #[error("cannot write the runs: {0}")]
    Rows(#[from] PolarsError),
}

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

    pub fn is_complete(&self) -> bool {
        self.points.len() == self.study.points()
            && self.points.iter().all(|point| point.runs == self.study.seed_count())
    }
}

#[derive(Clone, Debug)]
pub struct PointResult {
    pub runs: u64,
    /// One for each metric.
    pub summaries: Vec<Summary>,
    /// None if the headline metric is null in every run.
    pub examples: Option<Examples>,
    /// One for each metric, at the points that a table can show; empty at the rest.
    pub distributions: Vec<Distribution>,
    /// Empty unless the study asks for timelines and a table can show this point.
    pub timeline: Vec<Instant>,
}

/// One time on a timeline.
#[derive(Clone, Debug)]
pub struct Instant {
    pub time: u32,
    /// One for each series.
    pub summaries: Vec<Summary>,
}

/// Runs worth a replay, ranked by the headline metric.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Examples {
    pub worst: Sample,
    pub median: Sample,
    pub best: Sample,
}

impl Examples {
    fn of(distribution: &Distribution, better: Better) -> Option<Self> {
        let (lowest, highest) = (distribution.lowest()?, distribution.highest()?);
        let [median] = distribution.at_ranks([rank(50, distribution.runs())]);
        let (worst, best) =
            if better == Better::Lower { (highest, lowest) } else { (lowest, highest) };
        Some(Self { worst, median: median?, best })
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
    let keeps_rows = rows.is_some();
    let has_timelines = study.wants_timelines && study.schema().timeline.is_some();
    let points = study.points();
    let shown = spread(points, if points <= 40 { points } else { 12 });
    let (seeds, batch_seeds) = (study.seeds.clone(), study.schema().batch_seeds);
    let job = Job { points, seeds, batch_seeds, has_large_results: keeps_rows || has_timelines };
    let mut collector = Collector {
        study,
        shown: &shown,
        summariser: Summariser::default(),
        rows: rows.map(|sink| RowBuffer::new(study, sink)),
        open: None,
        points: Vec::new(),
    };
    let flow = job.run(
        |task| play(study, task, control, keeps_rows, has_timelines && shown.contains(&task.point)),
        |task, piece| match piece.and_then(|piece| collector.take(task, piece)) {
            Ok(true) => ControlFlow::Continue(()),
            outcome => ControlFlow::Break(outcome),
        },
    );
    flow.break_value().transpose()?;
    collector.close_point();
    collector.rows.map(RowBuffer::finish).transpose()?;
    Ok(RunResult { study: study.clone(), points: collector.points, features: OnceLock::new() })
}

/// The outcome of consecutive seeds at one point; each list has an item for each metric, and then
/// for each series at each time.
struct Piece {
    runs: u64,
    times: Vec<u32>,
    moments: Vec<MomentTree>,
    distributions: Vec<Distribution>,
    /// Empty unless rows are kept.
    columns: Vec<Vec<f64>>,
}

thread_local! {
    static WORKSPACE: RefCell<(Batch, Vec<Tally>)> = RefCell::default();
}

fn play(
    study: &Study,
    task: &Task,
    control: &Control,
    keeps_rows: bool,
    keeps_timeline: bool,
) -> Result<Piece, RunError> {
    let metrics = &study.schema().metrics;
    let model = study.prepare(task.point)?;
    // Taken rather than borrowed: after a failure the half-filled tallies must not be used again.
    let (mut batch, mut tallies) = WORKSPACE.take();
    // A timeline has hundreds of columns, which take turns at one more tally.
    tallies.resize_with(metrics.len() + 1, Tally::default);
    let times = if keeps_timeline { model.times() } else { Vec::new() };
    let measures: Vec<&Metric> = measures(study, &times).collect();
    let mut moments = vec![MomentTree::default(); measures.len()];
    let mut over_time = vec![Distribution::default(); measures.len() - metrics.len()];
    let mut columns = vec![Vec::new(); if keeps_rows { metrics.len() } else { 0 }];
    let mut runs = 0;
    for seeds in task.batches().take_while(|_| !control.is_stopped()) {
        if keeps_timeline {
            model.play_with_timeline(seeds.clone(), &mut batch);
        } else {
            model.play(seeds.clone(), &mut batch);
        }
        for (index, (metric, values)) in measures.iter().zip(batch.columns()).enumerate() {
            let measured = checked_moments(metric, values, seeds.start)
                .map_err(|cause| RunError::AtPoint { point: task.point, cause: cause.into() })?;
            let tally = &mut tallies[index.min(metrics.len())];
            tally.add(values, &measured, metric.kind == MetricKind::Flag);
            if let Some(column) = index.checked_sub(metrics.len()) {
                over_time[column].append(tally.drain(seeds.start));
            }
            moments[index].push(measured);
        }
        columns
            .iter_mut()
            .zip(batch.columns())
            .for_each(|(column, values)| column.extend_from_slice(values));
        runs += seeds.end - seeds.start;
        control.count(seeds.end - seeds.start);
    }
    let drained = tallies[..metrics.len()].iter_mut().map(|tally| tally.drain(task.seeds.start));
    let distributions = drained.chain(over_time).collect();
    WORKSPACE.set((batch, tallies));
    Ok(Piece { runs, times, moments, distributions, columns })
}

/// What each column of a batch measures.
fn measures<'a>(study: &'a Study, times: &'a [u32]) -> impl Iterator<Item = &'a Metric> {
    let series = study.schema().timeline.iter().flat_map(|timeline| &timeline.series);
    study.schema().metrics.iter().chain(times.iter().flat_map(move |_| series.clone()))
}

/// An infinite value, or a null where none may be, is a bug that must not pass for a result.
pub(crate) fn checked_moments(
    metric: &Metric,
    values: &[f64],
    first_seed: u64,
) -> Result<Moments, RunError> {
    let moments = Moments::of(values);
    let has_stray_null = !metric.nullable && moments.n < values.len() as u64;
    if !has_stray_null && moments.min > f64::NEG_INFINITY && moments.max < f64::INFINITY {
        return Ok(moments);
    }
    let sound =
        values.iter().take_while(|value| value.is_finite() || (metric.nullable && value.is_nan()));
    Err(RunError::NotFinite {
        metric: metric.name.clone(),
        seed: first_seed + sound.count() as u64,
    })
}

struct Collector<'a, 'sink> {
    study: &'a Study,
    /// The points whose distributions are kept.
    shown: &'a [usize],
    summariser: Summariser,
    rows: Option<RowBuffer<'a, 'sink>>,
    /// The point whose seeds are still coming in.
    open: Option<Piece>,
    points: Vec<PointResult>,
}

impl Collector<'_, '_> {
    /// Returns whether the task was played to its end.
    fn take(&mut self, task: &Task, mut piece: Piece) -> Result<bool, RunError> {
        let end = task.seeds.start + piece.runs;
        if let Some(rows) = &mut self.rows {
            rows.add(task.point, task.seeds.start..end, &std::mem::take(&mut piece.columns))?;
        }
        if let Some(open) = &mut self.open {
            open.runs += piece.runs;
            open.moments
                .iter_mut()
                .zip(&piece.moments)
                .for_each(|(ours, later)| ours.append(later));
            open.distributions
                .iter_mut()
                .zip(piece.distributions)
                .for_each(|(ours, later)| ours.append(later));
        } else if piece.runs > 0 {
            self.open = Some(piece);
        }
        if end == self.study.seeds.end {
            self.close_point();
        }
        Ok(end == task.seeds.end)
    }

    fn close_point(&mut self) {
        let Some(Piece { runs, times, moments, mut distributions, .. }) = self.open.take() else {
            return;
        };
        let schema = self.study.schema();
        let summary = |(index, metric): (usize, &Metric)| {
            self.summariser.summarise(
                &moments[index].total(),
                &distributions[index],
                metric.kind == MetricKind::Flag,
            )
        };
        let mut summaries: Vec<Summary> =
            measures(self.study, &times).enumerate().map(summary).collect();
        let over_time = summaries.split_off(schema.metrics.len());
        let instants =
            times.iter().zip(over_time.chunks((over_time.len() / times.len().max(1)).max(1)));
        distributions.truncate(schema.metrics.len());
        let headline = schema.headline();
        let point = PointResult {
            runs,
            summaries,
            timeline: instants
                .map(|(&time, series)| Instant { time, summaries: series.to_vec() })
                .collect(),
            examples: Examples::of(&distributions[headline], schema.metrics[headline].better),
            distributions: if self.shown.contains(&self.points.len()) {
                distributions
            } else {
                Vec::new()
            },
        };
        self.points.push(point);
    }
}
