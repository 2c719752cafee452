//! Common random numbers: playing several settings on the same seeds, and pairing their runs.

use starbalance_sim::Prepared;
use starbalance_sim::runner::{Job, Task};

use super::pair::{Pair, PairSums, Side, SideBatch};
use crate::BadInput;
use crate::RunError;
use crate::control::Control;
use crate::measure::fold;
use crate::rare::Runs;
use crate::study::Study;
use crate::summary::{Accumulator, Moments};

/// A job in which several settings, the sides, play the study's seeds at each of some points.
pub(super) struct PairedRuns<'a> {
    /// The study of the first side, and that of all the others.
    pub studies: [&'a Study; 2],
    pub points: usize,
    pub sides: usize,
    pub prepare: &'a (dyn Fn(usize, usize) -> Result<Box<dyn Prepared>, BadInput> + Sync),
    /// For each metric of the study, its column on the first side and on the others.
    pub columns: &'a [[usize; 2]],
}

/// The index of the pair of two sides among all pairs. `first` must be the lower.
pub(super) fn pair_index(first: usize, second: usize) -> usize {
    second * (second - 1) / 2 + first
}

/// The running sums of one metric at one point.
#[derive(Clone)]
struct Sums {
    sides: Vec<Accumulator>,
    pairs: Vec<PairSums>,
}

impl PairedRuns<'_> {
    fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        (1..self.sides).flat_map(|second| (0..second).map(move |first| [first, second]))
    }

    fn no_sums(&self) -> Vec<Sums> {
        let sides = vec![Accumulator::default(); self.sides];
        vec![
            Sums { sides, pairs: vec![PairSums::default(); self.pairs().count()] };
            self.columns.len()
        ]
    }

    /// Calls `take` for each point in turn, with every pair of sides for each metric.
    pub fn play(
        &self,
        control: &Control,
        mut take: impl FnMut(usize, Vec<Vec<Pair>>) + Send,
    ) -> Result<(), RunError> {
        let schema = self.studies[0].schema();
        let job = Job {
            points: self.points,
            seeds: self.studies[0].seeds.clone(),
            batch_seeds: schema.batch_seeds,
            has_large_results: self.sides > 8,
        };
        let mut open = self.no_sums();
        fold(
            &job,
            |task| self.play_task(task, control),
            |task, later| {
                for (sums, later) in open.iter_mut().zip(later) {
                    sums.sides
                        .iter_mut()
                        .zip(later.sides)
                        .for_each(|(ours, later)| ours.append(later));
                    sums.pairs
                        .iter_mut()
                        .zip(later.pairs)
                        .for_each(|(ours, later)| ours.append(later));
                }
                if task.seeds.end == job.seeds.end {
                    let finish = |(Sums { sides, pairs }, columns): (Sums, &[usize; 2])| {
                        let metric = &schema.metrics[columns[0]];
                        let sides: Vec<Side> = sides
                            .into_iter()
                            .map(|side| Side::of(&side.finish(), metric))
                            .collect();
                        let totals = |pair: [usize; 2]| pair.map(|side| sides[side].clone());
                        pairs
                            .into_iter()
                            .zip(self.pairs())
                            .map(|(sums, pair)| sums.finish(metric, totals(pair)))
                            .collect()
                    };
                    let whole = std::mem::replace(&mut open, self.no_sums());
                    take(task.point, whole.into_iter().zip(self.columns).map(finish).collect());
                }
            },
        )
    }

    fn play_task(&self, task: &Task, control: &Control) -> Result<Vec<Sums>, RunError> {
        let models: Vec<_> = (0..self.sides)
            .map(|side| (self.prepare)(task.point, side))
            .collect::<Result<_, _>>()?;
        let mut batches: Vec<Runs> = models.iter().map(|_| Runs::default()).collect();
        let (mut all, mut scratch) = (self.no_sums(), Vec::new());
        let mut scores = vec![Moments::EMPTY; self.sides];
        for seeds in task.batches() {
            for (side, (model, runs)) in models.iter().zip(&mut batches).enumerate() {
                runs.play(self.studies[side.min(1)], &**model, seeds.clone(), false, control)?;
            }
            for (sums, columns) in all.iter_mut().zip(self.columns) {
                let metric = &self.studies[0].schema().metrics[columns[0]];
                let column = |side: usize| columns[side.min(1)];
                for (side, sum) in sums.sides.iter_mut().enumerate() {
                    scores[side] = sum.add(&batches[side], column(side), metric, None)?;
                }
                let of_side = |side: usize| SideBatch {
                    runs: &batches[side],
                    column: column(side),
                    scores: scores[side],
                };
                for (sums, pair) in sums.pairs.iter_mut().zip(self.pairs()) {
                    sums.add(pair.map(of_side), metric, &mut scratch);
                }
            }
        }
        Ok(all)
    }
}
