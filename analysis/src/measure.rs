//! Measuring a few metrics at settings that an analysis chooses as it goes.
//!
//! Every setting plays the same seeds (common random numbers). The seeds may be cut into blocks, whose
//! spread gives a standard error as in the method of batch means.

use std::ops::{ControlFlow, Range};

use starbalance_sim::runner::{Job, Task};

use crate::RunError;
use crate::accumulate::{Accumulation, Column};
use crate::control::Control;
use crate::study::Study;
use crate::summary::{Accumulator, Measured};

/// A metric to measure. Quantiles need its distribution, which takes longer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MetricRequest {
    /// The metric's index in the schema.
    pub metric: usize,
    /// Whether to keep its distribution as well as its moments.
    pub keeps_distribution: bool,
}

impl MetricRequest {
    /// For metrics whose moments are enough.
    pub fn for_moments(metrics: impl IntoIterator<Item = usize>) -> Vec<Self> {
        metrics.into_iter().map(|metric| Self { metric, keeps_distribution: false }).collect()
    }
}

/// A setting's seeds, cut into blocks of equal size. The spread between the blocks shows the noise
/// in any figure, a difference between settings included.
#[derive(Clone, Copy, Debug)]
pub struct Blocks {
    /// The first seed of the first block. The blocks follow each other without gaps.
    pub first_seed: u64,
    /// The number of blocks.
    pub count: usize,
    /// The number of seeds in one block.
    pub seeds_each: u64,
}

impl Blocks {
    /// One block that holds all these seeds.
    pub fn whole(seeds: Range<u64>) -> Self {
        Self { first_seed: seeds.start, count: 1, seeds_each: seeds.end - seeds.start }
    }

    /// The number of seeds in all blocks together.
    pub fn seeds(self) -> u64 {
        self.count as u64 * self.seeds_each
    }
}

/// Plays the same blocks at each of `settings`. The result is indexed by setting, block and request. A
/// setting whose values conflict is not played, and its results have no runs.
pub fn measure(
    study: &Study,
    settings: &[Vec<f64>],
    blocks: Blocks,
    requests: &[MetricRequest],
    control: &Control,
) -> Result<Vec<Vec<Vec<Measured>>>, RunError> {
    let job = Job {
        points: settings.len() * blocks.count,
        seeds: 0..blocks.seeds_each,
        batch_seeds: study.schema().batch_seeds,
        has_large_results: false,
    };
    let play = |task: &Task| match study.model.prepare(&settings[task.point / blocks.count]) {
        Ok(model) => {
            let first = blocks.first_seed + (task.point % blocks.count) as u64 * blocks.seeds_each;
            let batches = task.batches().map(|seeds| first + seeds.start..first + seeds.end);
            let mut sums = vec![Accumulator::default(); requests.len()];
            let column = |request: &MetricRequest| Column {
                index: request.metric,
                metric: &study.schema().metrics[request.metric],
                keeps_distribution: request.keeps_distribution,
            };
            let columns = requests.iter().map(column).collect();
            Accumulation { study, model: &*model, columns, control }.add(
                batches,
                &mut sums,
                |_| {},
            )?;
            Ok(sums)
        }
        Err(_) => Ok(Vec::new()),
    };
    let mut cells = vec![vec![Accumulator::default(); requests.len()]; job.points];
    fold(&job, play, |task, later| {
        cells[task.point].iter_mut().zip(later).for_each(|(sum, later)| sum.append(later));
    })?;
    let mut cells =
        cells.into_iter().map(|cell| cell.into_iter().map(Accumulator::finish).collect());
    Ok(settings.iter().map(|_| cells.by_ref().take(blocks.count).collect()).collect())
}

/// Plays a job and takes its results in order, up to the first failure.
pub(crate) fn fold<T: Send>(
    job: &Job,
    play: impl Fn(&Task) -> Result<T, RunError> + Sync,
    mut take: impl FnMut(&Task, T) + Send,
) -> Result<(), RunError> {
    let flow = job.run(play, |task, played| {
        take(task, played);
        ControlFlow::Continue(())
    });
    flow.break_value().map_or(Ok(()), Err)
}

/// The index of an item in a list. An item that is not there yet is added at the end.
pub(crate) fn index_or_push<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|own| *own == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
