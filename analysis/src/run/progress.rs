//! A study on its way: what has been played, and what is left.

use std::ops::{ControlFlow, Range};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use starbalance_sim::runner::{Job, Task};

use super::piece::Piece;
use super::{PointResult, RunError, RunResult};
use crate::control::Control;
use crate::rows::RowBuffer;
use crate::study::Study;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// The batches still to play, numbered through all points.
    left: Range<u128>,
    pub points: Vec<PointResult>,
    /// The point whose seeds are still coming in.
    open: Option<Piece>,
}

enum Played {
    /// Summarised by the thread that played it, since a sweep of small points is mostly summaries.
    Point(PointResult),
    Piece(Piece),
}

fn job(study: &Study, keeps_rows: bool) -> Job {
    Job {
        points: study.points(),
        seeds: study.seeds.clone(),
        batch_seeds: study.schema().batch_seeds,
        has_large_results: keeps_rows || study.has_timelines(),
    }
}

impl Progress {
    pub fn new(study: &Study) -> Self {
        Self { left: 0..job(study, false).batches(), points: Vec::new(), open: None }
    }

    /// Plays what is left, or until `control` stops it.
    pub fn advance(
        &mut self,
        study: &Study,
        control: &Control,
        mut rows: Option<&mut RowBuffer>,
    ) -> Result<(), RunError> {
        let width = if rows.is_some() { study.schema().metrics.len() } else { 0 };
        let (job, left) = (job(study, rows.is_some()), self.left.clone());
        let play = |task: &Task| {
            let runs = (task.seeds.end - task.seeds.start) as usize;
            let mut columns: Vec<_> = (0..width).map(|_| Vec::with_capacity(runs)).collect();
            let piece = Piece::play(study, task, control, &mut columns)?;
            let seeds = piece.seeds.clone();
            let played = match seeds == study.seeds {
                true => Played::Point(piece.summarise(study)),
                false => Played::Piece(piece),
            };
            Ok((seeds, played, columns))
        };
        let mut take = |task: &Task, outcome: Result<(Range<u64>, Played, Vec<_>), RunError>| {
            let (seeds, played, columns) = outcome?;
            if let Some(rows) = &mut rows {
                rows.add(task.point, seeds.clone(), &columns)?;
            }
            match played {
                Played::Point(point) => self.points.push(point),
                Played::Piece(piece) => self.add(study, piece),
            }
            self.left.start += u128::from((seeds.end - seeds.start).div_ceil(job.batch_seeds));
            Ok(seeds == task.seeds)
        };
        let flow = job.run_part(left, play, |task, outcome| match take(task, outcome) {
            Ok(true) => ControlFlow::Continue(()),
            stop => ControlFlow::Break(stop.map(drop)),
        });
        flow.break_value().unwrap_or(Ok(()))
    }

    fn add(&mut self, study: &Study, piece: Piece) {
        match &mut self.open {
            Some(open) => open.append(piece),
            None => self.open = Some(piece).filter(|piece| !piece.seeds.is_empty()),
        }
        if let Some(whole) = self.open.take_if(|open| open.seeds.end == study.seeds.end) {
            self.points.push(whole.summarise(study));
        }
    }

    pub fn into_result(mut self, study: &Study) -> RunResult {
        self.points.extend(self.open.map(|open| open.summarise(study)));
        RunResult { study: study.clone(), points: self.points, features: OnceLock::new() }
    }
}
