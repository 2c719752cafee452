//! The difference in one metric between two settings that played the same seeds.

use starbalance_sim::{Metric, MetricKind};

use crate::measure::Estimate;
use crate::summary::interval::Confidence;
use crate::summary::{MomentTree, Moments, Sample};

const SEEDS_KEPT: usize = 3;

/// The runs that moved one way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Moves {
    pub runs: u64,
    /// The largest moves, with the earliest seed first among equals.
    pub largest: Vec<Sample>,
}

impl Moves {
    fn offer(&mut self, run: Sample) {
        let place = self.largest.partition_point(|kept| kept.value.abs() >= run.value.abs());
        if place < SEEDS_KEPT {
            self.largest.insert(place, run);
            self.largest.truncate(SEEDS_KEPT);
        }
    }

    fn add(&mut self, changes: &[f64], furthest: f64, sign: f64, first_seed: u64) {
        self.runs += moved_by(changes, sign);
        let bar = self.largest.get(SEEDS_KEPT - 1).map_or(0.0, |kept| kept.value.abs());
        if sign * furthest > bar {
            let moved = (first_seed..).zip(changes).filter(|&(_, change)| sign * change > bar);
            moved.for_each(|(seed, &value)| self.offer(Sample { seed, value }));
        }
    }

    fn append(&mut self, later: Self) {
        self.runs += later.runs;
        later.largest.into_iter().for_each(|run| self.offer(run));
    }
}

#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512dq+avx512vl+avx512vbmi2",
    "x86_64+avx2"
))]
fn moved_by(changes: &[f64], sign: f64) -> u64 {
    changes.iter().map(|&change| u64::from(sign * change > 0.0)).sum()
}

#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512dq+avx512vl+avx512vbmi2",
    "x86_64+avx2"
))]
fn combine<F: Fn(f64, f64) -> f64>(sides: [&[f64]; 2], results: &mut [f64], operation: F) {
    for ((result, &first), &second) in results.iter_mut().zip(sides[0]).zip(sides[1]) {
        *result = operation(first, second);
    }
}

/// Sums over the seeds where the metric applies to both sides.
#[derive(Clone, Debug, Default)]
pub(super) struct PairSums {
    change: MomentTree,
    /// Kept only for a nullable metric.
    shared: [MomentTree; 2],
    rises: Moves,
    falls: Moves,
}

impl PairSums {
    pub fn add(
        &mut self,
        [a, b]: [&[f64]; 2],
        sides: [Moments; 2],
        is_nullable: bool,
        first_seed: u64,
        scratch: &mut Vec<f64>,
    ) {
        scratch.resize(a.len(), 0.0);
        combine([b, a], scratch, |b, a| b - a);
        let change = Moments::of(scratch);
        self.change.push(change);
        if change.min < 0.0 || change.max > 0.0 {
            self.rises.add(scratch, change.max, 1.0, first_seed);
            self.falls.add(scratch, change.min, -1.0, first_seed);
        }
        if is_nullable {
            for (side, (ours, theirs)) in [(a, b), (b, a)].into_iter().enumerate() {
                if sides[side].n == change.n {
                    self.shared[side].push(sides[side]);
                    continue;
                }
                combine([ours, theirs], scratch, |ours, theirs| ours + 0.0 * theirs);
                self.shared[side].push(Moments::of(scratch));
            }
        }
    }

    pub fn append(&mut self, later: Self) {
        self.change.append(&later.change);
        self.shared.iter_mut().zip(&later.shared).for_each(|(ours, later)| ours.append(later));
        self.rises.append(later.rises);
        self.falls.append(later.falls);
    }

    pub fn finish(self, metric: &Metric, sides: [Moments; 2]) -> Pair {
        let shared = self.shared.map(|tree| tree.total());
        let is_flag = metric.kind == MetricKind::Flag;
        Pair {
            sides,
            change: self.change.total(),
            shared,
            rises: self.rises,
            falls: self.falls,
            is_flag,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Pair {
    pub sides: [Moments; 2],
    change: Moments,
    shared: [Moments; 2],
    pub rises: Moves,
    pub falls: Moves,
    is_flag: bool,
}

impl Pair {
    fn has_same_nulls(&self) -> bool {
        self.sides.iter().all(|side| side.n == self.change.n)
    }

    /// Whether every seed gave the same on both sides.
    pub fn is_identical(&self) -> bool {
        self.differing() == 0
    }

    fn differing(&self) -> u64 {
        self.rises.runs + self.falls.runs + self.sides[0].n + self.sides[1].n - 2 * self.change.n
    }

    /// The variance of the difference if the sides had played different seeds.
    fn unpaired_variance(&self) -> f64 {
        self.sides.iter().map(|side| side.squares / (side.n as f64 * (side.n as f64 - 1.0))).sum()
    }

    /// Where the metric applies to different seeds, each mean is a ratio of two sums, and this is
    /// the delta method's variance of their difference.
    fn variance(&self) -> f64 {
        let (n, [a, b]) = (self.change.n as f64, self.sides);
        if self.has_same_nulls() {
            return self.change.squares / (n * (n - 1.0));
        }
        let offset = |side: usize| {
            self.shared[side]
                .mean()
                .zip(self.sides[side].mean())
                .map_or(0.0, |(part, all)| part - all)
        };
        let within = (self.shared[0].squares + self.shared[1].squares - self.change.squares) / 2.0;
        let covariance = (within + n * offset(0) * offset(1)) / (a.n as f64 * b.n as f64);
        (self.unpaired_variance() - 2.0 * covariance).max(0.0)
    }

    /// How many times as many runs independent seeds would need for as narrow an interval. None if
    /// too few seeds differ to say.
    pub fn saving(&self) -> Option<f64> {
        Some(self.unpaired_variance() / self.variance())
            .filter(|saving| saving.is_finite() && self.differing() >= 30)
    }

    /// The mean of B less the mean of A, each over the runs where the metric applies.
    ///
    /// With few seeds that differ, the variance says too little. So the interval counts two more
    /// that moved as far as can be expected, one each way: for a flag, that is the adjustment of
    /// Bonett and Price (2012).
    pub fn difference(&self, confidence: Confidence) -> Option<Estimate> {
        let [a, b] = self.sides;
        let value =
            if self.has_same_nulls() { self.change.mean()? } else { b.mean()? - a.mean()? };
        let fewest = a.n.min(b.n);
        let Some(factor) = confidence.t_factor(fewest) else {
            return Some(Estimate::around(value, f64::INFINITY));
        };
        let unseen = (a.max - a.min).max(b.max - b.min) / (1 + self.differing()).isqrt() as f64;
        let seen = (self.change.max - self.change.min).max(0.0);
        let far = if self.is_flag { 1.0 } else { seen.max(unseen) };
        let variance = self.variance() + 2.0 * (far / fewest as f64).powi(2);
        // Rounding error in a sum is no change.
        let rounding = if value == 0.0 { 0.0 } else { 1e-13 * a.mean()?.abs() };
        let reach = factor * variance.sqrt();
        Some(if value.abs() <= rounding {
            Estimate::around(0.0, reach)
        } else {
            Estimate::around(value, reach)
        })
    }
}
