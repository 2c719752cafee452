//! What consecutive seeds of one point come to, in a form that later seeds can be added to.

use std::cell::RefCell;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use starbalance_sim::runner::Task;
use starbalance_sim::{Fault, Metric, MetricKind};

use super::{Examples, Instant, PointResult, RunError};
use crate::control::Control;
use crate::rare::Runs;
use crate::study::Study;
use crate::summary::{Accumulator, Measured, Moments, Summariser, Summary, Tally};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Piece {
    pub point: usize,
    pub seeds: Range<u64>,
    times: Vec<u32>,
    /// One for each metric, and then for each series at each time.
    sums: Vec<Accumulator>,
}

thread_local! {
    static WORKSPACE: RefCell<(Runs, Vec<Tally>)> = RefCell::default();
    static SUMMARISER: RefCell<Summariser> = RefCell::default();
}

impl Piece {
    /// Plays a task as far as `control` and a fault allow, and adds each metric's values to its column if it has one.
    pub fn play(
        study: &Study,
        task: &Task,
        control: &Control,
        columns: &mut [Vec<f64>],
    ) -> Result<(Self, Option<Fault>), RunError> {
        let metrics = &study.schema().metrics;
        let model = study.prepare(task.point)?;
        // Taken rather than borrowed: after a failure the half-filled tallies must not be used again.
        let (mut runs, mut tallies) = WORKSPACE.take();
        // A timeline has hundreds of columns, which take turns at one more tally.
        tallies.resize_with(tallies.len().max(metrics.len() + 1), Tally::default);
        let keeps_timeline = study.has_timelines() && study.shows(task.point);
        let times = if keeps_timeline { model.times() } else { Vec::new() };
        let measures: Vec<&Metric> = measures(study, &times).collect();
        let first_batch = (task.seeds.start - study.seeds.start) / study.schema().batch_seeds;
        let mut sums = vec![Accumulator::from_batch(first_batch); measures.len()];
        let (mut played, mut fault) = (task.seeds.start..task.seeds.start, None);
        for seeds in task.batches() {
            let outcome =
                control.attend(|| runs.play(study, &*model, seeds.clone(), keeps_timeline));
            if !matches!(outcome, Ok(Ok(()))) {
                fault = outcome.ok().and_then(Result::err);
                break;
            }
            for (index, (metric, sum)) in measures.iter().zip(&mut sums).enumerate() {
                let tally = &mut tallies[index.min(metrics.len())];
                sum.add(&runs, index, metric, Some(tally)).map_err(|cause| RunError::AtPoint {
                    point: task.point,
                    cause: cause.into(),
                })?;
                if index >= metrics.len() {
                    sum.drain(tally, seeds.start);
                }
            }
            for (column, values) in columns.iter_mut().zip(runs.batch.columns()) {
                column.extend_from_slice(values);
            }
            played.end = seeds.end;
            control.count(seeds.end - seeds.start);
        }
        for (sum, tally) in sums[..metrics.len()].iter_mut().zip(&mut tallies) {
            sum.drain(tally, played.start);
        }
        WORKSPACE.set((runs, tallies));
        Ok((Self { point: task.point, seeds: played, times, sums }, fault))
    }

    /// Adds the seeds that follow its own.
    pub fn append(&mut self, later: Self) {
        self.seeds.end = later.seeds.end;
        self.sums.iter_mut().zip(later.sums).for_each(|(ours, later)| ours.append(later));
    }

    pub fn summarise(self, study: &Study) -> PointResult {
        let (Self { point, seeds, times, sums }, schema) = (self, study.schema());
        let mut measured: Vec<Measured> = sums.into_iter().map(Accumulator::finish).collect();
        let mut summaries: Vec<Summary> = SUMMARISER.with_borrow_mut(|summariser| {
            let summary = |(measured, metric)| summariser.summarise(measured, metric);
            measured.iter().zip(measures(study, &times)).map(summary).collect()
        });
        let over_time = summaries.split_off(schema.metrics.len());
        summaries.shrink_to_fit();
        let series = (over_time.len() / times.len().max(1)).max(1);
        let instant =
            |(&time, series): (&u32, &[Summary])| Instant { time, summaries: series.to_vec() };
        measured.truncate(schema.metrics.len());
        let rare_effect =
            |(metric, measured): (usize, &Measured)| Some((metric, measured.rare_effect()?));
        let headline = schema.headline();
        PointResult {
            runs: seeds.end - seeds.start,
            summaries,
            timeline: times.iter().zip(over_time.chunks(series)).map(instant).collect(),
            examples: Examples::of(
                &measured[headline].distribution,
                schema.metrics[headline].better,
            ),
            rare_effects: measured.iter().enumerate().filter_map(rare_effect).collect(),
            distributions: match study.shows(point) {
                true => measured.into_iter().map(|each| each.distribution).collect(),
                false => Vec::new(),
            },
        }
    }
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
    let moments = if metric.kind == MetricKind::Flag {
        Moments::of_flags(values)
    } else {
        Moments::of(values)
    };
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
