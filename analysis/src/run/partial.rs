//! Mergeable summaries: the sums over consecutive seeds of one point, to which later seeds can be added.

use std::cell::RefCell;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use starbalance_sim::runner::Task;
use starbalance_sim::{Batch, Fault, Metric};

use super::{Examples, Instant, PointResult};
use crate::RunError;
use crate::accumulate::{Accumulation, Column};
use crate::control::Control;
use crate::study::Study;
use crate::summary::{Accumulator, Measured, Summariser, Summary};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct PartialSummary {
    pub point: usize,
    pub seeds: Range<u64>,
    times: Vec<u32>,
    /// One for each metric, and then for each series at each time.
    sums: Vec<Accumulator>,
}

thread_local! {
    static SUMMARISER: RefCell<Summariser> = RefCell::default();
}

impl PartialSummary {
    /// Plays a task as far as `control` and a fault allow, and adds each metric's values to its column if it has one.
    pub fn play(
        study: &Study,
        task: &Task,
        control: &Control,
        columns: &mut [Vec<f64>],
    ) -> Result<(Self, Option<Fault>), RunError> {
        let model = &*study.prepare(task.point)?;
        let keeps_timeline = study.has_timelines() && study.shows(task.point);
        let times = if keeps_timeline { model.times() } else { Vec::new() };
        let column = |(index, metric)| Column { index, metric, keeps_distribution: true };
        let measured: Vec<Column> = measures(study, &times).enumerate().map(column).collect();
        let first_batch = (task.seeds.start - study.seeds.start) / study.schema().batch_seeds;
        let mut sums = vec![Accumulator::from_batch(first_batch); measured.len()];
        let mut played = task.seeds.start..task.seeds.start;
        let keep = |batch: &Batch| {
            columns
                .iter_mut()
                .zip(batch.columns())
                .for_each(|(kept, values)| kept.extend_from_slice(values));
            played.end = batch.seeds().end;
        };
        let accumulation = Accumulation { study, model, columns: measured, control };
        let fault = match accumulation.add(task.batches(), &mut sums, keep) {
            Ok(()) | Err(RunError::Stopped) => None,
            Err(RunError::Fault(fault)) => Some(fault),
            Err(cause) => return Err(RunError::AtPoint { point: task.point, cause: cause.into() }),
        };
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
