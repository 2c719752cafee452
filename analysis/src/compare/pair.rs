//! The paired difference in one metric between two settings under common random numbers.
//!
//! The interval is Student's t on the differences seed by seed, corrected for skew. For flags it is the
//! adjusted Wald interval of Bonett and Price (2012).

use starbalance_sim::{Metric, MetricKind};

use crate::Estimate;
use crate::rare::Runs;
use crate::summary::interval::Confidence;
use crate::summary::{
    Measured, Moments, RareEffect, Sample, TailShape, Tails, Tree, Unsettled, unit_for,
};

const SEEDS_KEPT: usize = 3;

/// The runs that moved one way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Moves {
    /// How many there are.
    pub runs: u64,
    /// The largest moves, with the earliest seed first among equals.
    pub largest: Vec<Sample>,
}

impl Moves {
    fn offer(&mut self, run: Sample) {
        let index = self.largest.partition_point(|kept| kept.value.abs() >= run.value.abs());
        if index < SEEDS_KEPT {
            self.largest.insert(index, run);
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

/// One metric in one side's batch of runs.
#[derive(Clone, Copy)]
pub(super) struct SideBatch<'a> {
    pub runs: &'a Runs,
    pub column: usize,
    /// The moments of that column's scores.
    pub scores: Moments,
}

/// Sums over the seeds where the metric applies to both sides.
#[derive(Clone, Debug, Default)]
pub(super) struct PairSums {
    /// The moments of the differences in the scores, which are the runs with rare outcomes weighed in.
    change: Tree<Moments>,
    tails: Tails,
    changed_scores: u64,
    /// Each side's moments over just these seeds. They are kept only for a nullable metric.
    shared: [Tree<Moments>; 2],
    /// The moves of the plain runs, without importance sampling.
    rises: Moves,
    falls: Moves,
}

impl PairSums {
    /// Adds the next batch, whose seeds both sides have played.
    pub fn add(&mut self, sides: [SideBatch; 2], metric: &Metric, scratch: &mut Vec<f64>) {
        let [a, b] = sides.map(|side| side.runs.batch.column(side.column));
        let (first_seed, before) =
            (sides[0].runs.batch.seeds().start, self.rises.runs + self.falls.runs);
        scratch.resize(a.len(), 0.0);
        combine([b, a], scratch, |b, a| b - a);
        let mut change = Moments::of(scratch);
        if change.min < 0.0 || change.max > 0.0 {
            self.rises.add(scratch, change.max, 1.0, first_seed);
            self.falls.add(scratch, change.min, -1.0, first_seed);
        }
        let [a, b] = sides.map(|side| side.runs.scores(side.column));
        if sides.iter().any(|side| side.runs.is_weighed(side.column)) {
            combine([b, a], scratch, |b, a| b - a);
            change = Moments::of(scratch);
            self.changed_scores += moved_by(scratch, 1.0) + moved_by(scratch, -1.0);
        } else {
            self.changed_scores += self.rises.runs + self.falls.runs - before;
        }
        if metric.kind != MetricKind::Flag {
            self.tails.add(scratch, &change);
        }
        self.change.push(change);
        if metric.nullable {
            let scores = sides.map(|side| side.scores);
            for ((shared, values), all) in self.shared.iter_mut().zip([[a, b], [b, a]]).zip(scores)
            {
                if all.n == change.n {
                    shared.push(all);
                    continue;
                }
                combine(values, scratch, |ours, theirs| ours + 0.0 * theirs);
                shared.push(Moments::of(scratch));
            }
        }
    }

    pub fn append(&mut self, later: Self) {
        self.change.append(later.change);
        self.tails.append(later.tails);
        self.changed_scores += later.changed_scores;
        self.shared.iter_mut().zip(later.shared).for_each(|(ours, later)| ours.append(later));
        self.rises.append(later.rises);
        self.falls.append(later.falls);
    }

    pub fn finish(self, metric: &Metric, sides: [Side; 2]) -> Pair {
        let change = self.change.total();
        Pair {
            is_yes_or_no: metric.kind == MetricKind::Flag
                && !sides.iter().any(|side| side.is_weighed),
            sides,
            tails: self.tails.shapes(&change),
            change,
            changed_scores: self.changed_scores,
            shared: self.shared.map(Tree::total),
            rises: self.rises,
            falls: self.falls,
        }
    }
}

/// One metric on one side of a comparison.
#[derive(Clone, Debug)]
pub struct Side {
    /// The runs that the metric applies to.
    pub n: u64,
    /// All the runs.
    pub seeds: u64,
    /// The mean, with its plain 95% interval.
    pub mean: Option<Estimate>,
    /// Why that interval has an open end, if it has one.
    pub unsettled: Option<Unsettled>,
    /// What rare outcomes do to the mean, if that is worth telling.
    pub rare_effect: Option<Box<RareEffect>>,
    /// The runs that met a limit before the metric was final.
    pub unfinished: u64,
    /// The unfinished runs that have no value.
    pub unfinished_nulls: u64,
    scores: Moments,
    is_weighed: bool,
    /// The mean before anything is done about unfinished runs, and how far they could move it.
    known_mean: Option<f64>,
    unfinished_reach: [f64; 2],
    applying: f64,
    error_of_gained: f64,
    tails: [TailShape; 2],
}

impl Side {
    pub(super) fn of(measured: &Measured, metric: &Metric) -> Self {
        let sums = &measured.sums;
        Self {
            n: sums.runs.n,
            seeds: sums.seeds,
            mean: measured.mean(metric, Confidence::PLAIN),
            unsettled: measured.unsettled(metric),
            rare_effect: measured.rare_effect().map(Box::new),
            unfinished: sums.unfinished(),
            unfinished_nulls: sums.censored.as_ref().map_or(0, |censored| censored.nulls),
            scores: *sums.scores(),
            is_weighed: sums.weighed.is_some(),
            known_mean: sums.mean(),
            unfinished_reach: measured.unfinished_reach(metric),
            applying: sums.applying(),
            error_of_gained: measured.error_of_gained(),
            tails: measured.tails(),
        }
    }

    /// The mean without its interval.
    pub fn value(&self) -> Option<f64> {
        self.mean.map(|mean| mean.value)
    }

    /// The share of runs that the metric applies to.
    pub fn share(&self) -> f64 {
        self.applying / self.seeds as f64
    }
}

/// One metric at two settings that played the same seeds.
#[derive(Clone, Debug)]
pub struct Pair {
    /// A and B, each by itself.
    pub sides: [Side; 2],
    change: Moments,
    tails: [TailShape; 2],
    changed_scores: u64,
    shared: [Moments; 2],
    /// The seeds whose value is higher on B than on A.
    pub rises: Moves,
    /// The seeds whose value is lower on B than on A.
    pub falls: Moves,
    /// Whether every score is 0 or 1.
    is_yes_or_no: bool,
}

impl Pair {
    /// The seeds in which the metric applies to just one side.
    fn lone_seeds(&self) -> u64 {
        self.sides[0].scores.n + self.sides[1].scores.n - 2 * self.change.n
    }

    /// Whether every seed gave the same on both sides, with and without its rare outcomes.
    pub fn is_identical(&self) -> bool {
        let [a, b] = &self.sides;
        self.differing() + self.rises.runs + self.falls.runs == 0
            && (a.known_mean, a.applying, a.unfinished) == (b.known_mean, b.applying, b.unfinished)
    }

    fn differing(&self) -> u64 {
        self.changed_scores + self.lone_seeds()
    }

    /// The standard error of the difference if the sides had played different seeds.
    fn unpaired_error(&self) -> f64 {
        libm::hypot(self.sides[0].scores.standard_error(), self.sides[1].scores.standard_error())
    }

    /// Where the metric applies to different seeds, each mean is a ratio of two sums, and this is
    /// the delta method's standard error of their difference.
    fn error(&self) -> f64 {
        if self.lone_seeds() == 0 {
            return self.change.standard_error();
        }
        let ([a, b], unit) =
            (self.sides.each_ref().map(|side| side.scores), unit_for(self.unpaired_error()));
        let offset = |side: usize| {
            let means = self.shared[side].mean().zip(self.sides[side].scores.mean());
            means.map_or(0.0, |(part, all)| (part - all) / unit)
        };
        let [of_a, of_b, of_change] =
            [self.shared[0], self.shared[1], self.change].map(|each| each.squares_in(unit));
        let within = (of_a + of_b - of_change) / 2.0;
        let covariance =
            (within + self.change.n as f64 * offset(0) * offset(1)) / (a.n as f64 * b.n as f64);
        ((self.unpaired_error() / unit).powi(2) - 2.0 * covariance).max(0.0).sqrt() * unit
    }

    /// How many times as many runs independent seeds would need for as narrow an interval. None if
    /// too few seeds differ to say.
    pub fn saving(&self) -> Option<f64> {
        Some((self.unpaired_error() / self.error()).powi(2))
            .filter(|saving| saving.is_finite() && self.differing() >= 30 && !self.is_exact())
    }

    /// Whether every seed moved by the same amount, short of rounding error.
    fn is_exact(&self) -> bool {
        self.error() <= 1e-13 * self.change.mean().unwrap_or(0.0).abs()
    }

    /// The change in the share of runs that the metric applies to, after Bonett and Price (2012).
    /// None if it applies to the very same seeds.
    pub fn change_in_share(&self, confidence: Confidence) -> Option<Estimate> {
        let ([a, b], lone) = (&self.sides, self.lone_seeds() as f64);
        let (value, n) = (b.share() - a.share(), a.seeds as f64 + 2.0);
        let variance = ((lone + 2.0) / n - value * value).max(0.0) / n;
        (lone > 0.0 || value != 0.0)
            .then(|| Estimate::around(value, confidence.z * variance.sqrt()))
    }

    /// Why the difference has an open end, if it has one for any reason but too few runs.
    pub fn unsettled(&self) -> Option<Unsettled> {
        if self.sides.iter().any(|side| side.unsettled == Some(Unsettled::Unfinished)) {
            Some(Unsettled::Unfinished)
        } else {
            self.tails().contains(&TailShape::Heavy).then_some(Unsettled::HeavyTail)
        }
    }

    /// The shapes of the low and the high tail of the difference. It can be heavy only where a side has a
    /// long tail. What the sides share of that cancels, if the metric applies to the same seeds.
    fn tails(&self) -> [TailShape; 2] {
        let [a, b] = self.sides.each_ref().map(|side| side.tails);
        [0, 1].map(|end| match (b[end].max(a[1 - end]), self.tails[end]) {
            (TailShape::Heavy, _) if self.lone_seeds() > 0 => TailShape::Heavy,
            (TailShape::Light, own) => own.min(TailShape::Long),
            (_, own) => own,
        })
    }

    /// The mean of B less the mean of A, each over the runs where the metric applies.
    ///
    /// With few seeds that differ, the variance says too little. So the interval counts two more
    /// that moved as far as can be expected, one each way: for a flag, that is the adjustment of
    /// Bonett and Price (2012).
    pub fn difference(&self, confidence: Confidence) -> Option<Estimate> {
        let [a, b] = &self.sides;
        let ([before, after], gained) =
            ([a.known_mean?, b.known_mean?], a.error_of_gained + b.error_of_gained);
        let is_paired = self.lone_seeds() == 0
            && self.sides.iter().all(|side| side.known_mean == side.scores.mean());
        let known = if is_paired { self.change.mean()? } else { after - before };
        // Rounding error in a sum is no change.
        let known = if known.abs() <= 1e-13 * before.abs() { 0.0 } else { known };
        let fewest = a.scores.n.min(b.scores.n);
        let range = |moments: Moments| (moments.max - moments.min).max(0.0);
        let unseen = range(a.scores).max(range(b.scores)) / (1 + self.differing()).isqrt() as f64;
        let far = if self.is_yes_or_no { 1.0 } else { range(self.change).max(unseen) };
        let error = libm::hypot(self.error(), std::f64::consts::SQRT_2 * far / fewest as f64);
        // The two added seeds are symmetric, so they reduce the skew.
        let skew = match is_paired && !self.is_yes_or_no && error > 0.0 {
            true => self.change.skew_of_mean() * (self.error() / error).powi(3),
            false => 0.0,
        };
        let reach = match a.scores.n.max(b.scores.n) {
            0 => [confidence.z * gained; 2],
            _ => confidence.reach(fewest, libm::hypot(error, gained), skew, self.tails()),
        };
        let unfinished = |end: usize| b.unfinished_reach[end] + a.unfinished_reach[1 - end];
        let estimate = Estimate::reaching(known, [0, 1].map(|end| reach[end] + unfinished(end)));
        let value = known + (b.value()? - after) - (a.value()? - before);
        Some(Estimate { value, low: estimate.low.min(value), high: estimate.high.max(value) })
    }
}
