//! Measuring a few metrics at settings that an analysis chooses as it goes.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};

use starbalance_sim::runner::{Job, Task};
use starbalance_sim::{Batch, Metric, MetricKind, Prepared};

use crate::control::Control;
use crate::run::{RunError, checked_moments};
use crate::study::Study;
use crate::summary::interval::Confidence;
use crate::summary::{Distribution, MomentTree, Moments, Tally};
use crate::target::Stat;

/// A figure with its interval. An end that the runs cannot bound is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub fn around(value: f64, reach: f64) -> Self {
        Self { value, low: value - reach, high: value + reach }
    }

    pub fn interval(self) -> [f64; 2] {
        [self.low, self.high]
    }

    pub fn half_width(self) -> f64 {
        (self.high - self.low) / 2.0
    }

    pub fn of_mean(moments: &Moments, metric: &Metric, confidence: Confidence) -> Option<Self> {
        let value = moments.mean()?;
        if metric.kind == MetricKind::Flag {
            let [low, high] = confidence.wilson(value, moments.n);
            return Some(Self { value, low, high });
        }
        let reach = confidence.t_factor(moments.n).zip(moments.sd());
        let root = (moments.n as f64).sqrt();
        Some(Self::around(value, reach.map_or(f64::INFINITY, |(factor, sd)| factor * sd / root)))
    }
}

/// A metric to measure. Quantiles need its distribution, which takes longer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gauge {
    pub metric: usize,
    pub keeps_distribution: bool,
}

impl Gauge {
    /// For metrics whose moments are enough.
    pub fn for_moments(metrics: impl IntoIterator<Item = usize>) -> Vec<Self> {
        metrics.into_iter().map(|metric| Self { metric, keeps_distribution: false }).collect()
    }
}

/// One metric at one setting.
#[derive(Clone, Debug)]
pub struct Measured {
    pub moments: Moments,
    pub distribution: Distribution,
}

impl Measured {
    pub fn empty() -> Self {
        Self { moments: Moments::EMPTY, distribution: Distribution::default() }
    }

    /// Adds the runs of later seeds.
    pub fn append(&mut self, later: Self) {
        self.moments = self.moments.merge(later.moments);
        self.distribution.append(later.distribution);
    }

    /// None if the metric applied to no run.
    pub fn value(&self, stat: Stat) -> Option<f64> {
        let Moments { n, min, max, .. } = self.moments;
        match stat {
            _ if n == 0 => None,
            Stat::Mean => self.moments.mean(),
            Stat::Min => Some(min),
            Stat::Max => Some(max),
            Stat::Quantile(percent) => {
                let rank = (percent * n as f64 / 100.0 * (1.0 - 1e-14)).ceil() as u64;
                self.distribution.at_ranks([rank])[0].map(|run| run.value)
            }
        }
    }

    /// An extreme is that of the runs seen, and has no width.
    pub fn estimate(
        &self,
        metric: &Metric,
        stat: Stat,
        confidence: Confidence,
    ) -> Option<Estimate> {
        let value = self.value(stat)?;
        match stat {
            Stat::Mean => Estimate::of_mean(&self.moments, metric, confidence),
            Stat::Min | Stat::Max => Some(Estimate::around(value, 0.0)),
            Stat::Quantile(percent) => {
                let ranks = confidence.quantile_ranks(percent / 100.0, self.moments.n);
                let [low, high] = self.distribution.at_ranks(ranks);
                Some(Estimate {
                    value,
                    low: low.map_or(f64::NEG_INFINITY, |run| run.value),
                    high: high.map_or(f64::INFINITY, |run| run.value),
                })
            }
        }
    }
}

/// A setting's seeds, cut into blocks of equal size. The spread between the blocks shows the noise
/// in any figure, a difference between settings included.
#[derive(Clone, Copy, Debug)]
pub struct Blocks {
    pub first_seed: u64,
    pub count: usize,
    pub seeds_each: u64,
}

impl Blocks {
    pub fn whole(seeds: Range<u64>) -> Self {
        Self { first_seed: seeds.start, count: 1, seeds_each: seeds.end - seeds.start }
    }

    pub fn seeds(self) -> u64 {
        self.count as u64 * self.seeds_each
    }
}

thread_local! {
    static WORKSPACE: RefCell<(Batch, Vec<Tally>)> = RefCell::default();
}

/// For each of `settings`, each block and each gauge, what was measured. Where a setting's values
/// conflict, nothing is.
pub fn measure(
    study: &Study,
    settings: &[Vec<f64>],
    blocks: Blocks,
    gauges: &[Gauge],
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
            play(study, &*model, task, first, gauges, control)
        }
        Err(_) => Ok(Vec::new()),
    };
    let mut cells = vec![vec![Piece::default(); gauges.len()]; job.points];
    fold(&job, play, |task, pieces| {
        for (sum, piece) in cells[task.point].iter_mut().zip(pieces) {
            sum.0.append(&piece.0);
            sum.1.append(piece.1);
        }
    })?;
    let total =
        |(moments, distribution): Piece| Measured { moments: moments.total(), distribution };
    let mut cells = cells.into_iter().map(|cell| cell.into_iter().map(total).collect());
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

type Piece = (MomentTree, Distribution);

fn play(
    study: &Study,
    model: &dyn Prepared,
    task: &Task,
    first_seed: u64,
    gauges: &[Gauge],
    control: &Control,
) -> Result<Vec<Piece>, RunError> {
    // Taken rather than borrowed: after a failure the half-filled tallies must not be used again.
    let (mut batch, mut tallies) = WORKSPACE.take();
    tallies.resize_with(tallies.len().max(gauges.len()), Tally::default);
    let mut trees = vec![MomentTree::default(); gauges.len()];
    for seeds in task.batches() {
        control.play(model, first_seed + seeds.start..first_seed + seeds.end, &mut batch)?;
        for ((gauge, tree), tally) in gauges.iter().zip(&mut trees).zip(&mut tallies) {
            let (metric, values) =
                (&study.schema().metrics[gauge.metric], batch.column(gauge.metric));
            let moments = checked_moments(metric, values, batch.seeds().start)?;
            if gauge.keeps_distribution {
                tally.add(values, &moments, metric.kind == MetricKind::Flag);
            }
            tree.push(moments);
        }
    }
    let distributions = tallies.iter_mut().map(|tally| tally.drain(first_seed + task.seeds.start));
    let pieces = trees.into_iter().zip(distributions).collect();
    WORKSPACE.set((batch, tallies));
    Ok(pieces)
}
