//! The state of a running study: what has been played, and what is left.

use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use starbalance_sim::runner::{Job, Task};

use super::partial::PartialSummary;
use super::{PointResult, RunResult, Shard};
use crate::BadInput;
use crate::RunError;
use crate::control::Control;
use crate::rows::{RowBuffer, RowSink};
use crate::study::Study;

/// How far a study or one shard of it has got. A checkpoint saves this.
#[derive(Serialize, Deserialize)]
pub struct Progress {
    /// Batches, numbered through all points.
    played: Range<u128>,
    end: u128,
    /// The last seeds of a point that an earlier shard began.
    head: Option<PartialSummary>,
    /// The finished points. They are not serialised with the rest, but stored one by one as they come.
    #[serde(skip)]
    pub points: Vec<PointResult>,
    /// The point whose seeds are still coming in.
    open: Option<PartialSummary>,
}

enum Played {
    /// Summarised by the thread that played it, since a sweep of small points is mostly summaries.
    Point(PointResult),
    Part(PartialSummary),
}

pub(super) fn job(study: &Study, keeps_rows: bool) -> Job {
    Job {
        points: study.points(),
        seeds: study.seeds.clone(),
        batch_seeds: study.schema().batch_seeds,
        has_large_results: keeps_rows || study.has_timelines(),
    }
}

impl Progress {
    /// Nothing played yet of this shard.
    pub fn new(study: &Study, shard: Shard) -> Self {
        let Range { start, end } = shard.batches(study);
        Self { played: start..start, end, head: None, points: Vec::new(), open: None }
    }

    /// The batches still to be played, numbered through all points.
    pub fn batches_left(&self) -> Range<u128> {
        self.played.end..self.end
    }

    /// The number of the next row in the whole study.
    pub fn next_row(&self, study: &Study) -> u128 {
        job(study, true).runs_before(self.played.end)
    }

    /// Whether every batch of the shard has been played.
    pub fn is_done(&self) -> bool {
        self.batches_left().is_empty()
    }

    /// Plays what is left, or until `control` stops it, and calls `after_each` step.
    pub fn advance<'a, Sink: RowSink>(
        &mut self,
        study: &Study,
        control: &Control,
        mut rows: Option<&mut RowBuffer<'a, Sink>>,
        mut after_each: impl FnMut(&Self, Option<&mut RowBuffer<'a, Sink>>) -> Result<(), RunError>
        + Send,
    ) -> Result<(), RunError> {
        let study = &study.piloted(study.runs(), control);
        let width = if rows.is_some() { study.schema().metrics.len() } else { 0 };
        let (job, left) = (job(study, rows.is_some()), self.batches_left());
        let play = |task: &Task| {
            let runs = (task.seeds.end - task.seeds.start) as usize;
            let mut columns: Vec<_> = (0..width).map(|_| Vec::with_capacity(runs)).collect();
            let (partial, fault) = PartialSummary::play(study, task, control, &mut columns)
                .map_err(|error| (None, Err(error)))?;
            let seeds = partial.seeds.clone();
            let played = match seeds == study.seeds {
                true => Played::Point(partial.summarise(study)),
                false => Played::Part(partial),
            };
            let outcome = (seeds, played, columns);
            match fault {
                None => Ok(outcome),
                // The batches before the fault are kept.
                Some(fault) => Err((Some(Box::new((task.clone(), outcome))), Err(fault.into()))),
            }
        };
        let mut take = |task: &Task, (seeds, played, columns): (Range<u64>, Played, Vec<_>)| {
            if let Some(rows) = &mut rows {
                rows.add(task.point, seeds.clone(), &columns, 0)?;
            }
            match played {
                Played::Point(point) => self.points.push(point),
                Played::Part(partial) => self.add(study, partial),
            }
            self.played.end += u128::from((seeds.end - seeds.start).div_ceil(job.batch_seeds));
            after_each(self, rows.as_deref_mut())?;
            Ok(seeds == task.seeds)
        };
        let flow = job.run_part(left, play, |task, outcome| match take(task, outcome) {
            Ok(true) => ControlFlow::Continue(()),
            stop => ControlFlow::Break((None, stop.map(drop))),
        });
        let (cut_short, end) = flow.break_value().unwrap_or((None, Ok(())));
        if let Some((task, outcome)) = cut_short.map(|boxed| *boxed) {
            take(&task, outcome)?;
        }
        end
    }

    fn add(&mut self, study: &Study, partial: PartialSummary) {
        match &mut self.open {
            Some(open) => open.append(partial),
            None => self.open = Some(partial).filter(|partial| !partial.seeds.is_empty()),
        }
        match self.open.take_if(|open| open.seeds.end == study.seeds.end) {
            Some(whole) if whole.seeds == study.seeds => self.points.push(whole.summarise(study)),
            Some(head) => self.head = Some(head),
            None => {}
        }
    }

    /// Adds the finished shard that starts where this has got to.
    pub fn append(&mut self, study: &Study, later: Self) -> Result<(), BadInput> {
        if later.played.start != self.played.end || !later.is_done() {
            return Err(BadInput::new(
                "this shard does not hold the runs that it should.".to_owned(),
            ));
        }
        self.played.end = later.played.end;
        later.head.into_iter().for_each(|head| self.add(study, head));
        self.points.extend(later.points);
        later.open.into_iter().for_each(|open| self.add(study, open));
        Ok(())
    }

    /// The result so far. A point that is partly played is summarised from the seeds that it has.
    pub fn into_result(mut self, study: &Study) -> RunResult {
        self.points.extend(self.open.map(|open| open.summarise(study)));
        RunResult { study: study.clone(), points: self.points, features: OnceLock::new() }
    }
}
