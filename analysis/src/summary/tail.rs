//! Hill's (1975) estimator of the Pareto shape of each tail, which tells whether a few runs carry a mean.
//! From a shape of ½ on, the variance is infinite.
//!
//! The estimate is averaged over the depth of the tail as Resnick and Stărică (1997) propose, which
//! steadies it for payouts that come in steps. The depth, and the use of the shape as a warning, follow
//! Vehtari and others (2024).

use serde::{Deserialize, Serialize};

use super::Moments;

/// The most values that are kept at each end.
const KEPT: usize = 256;
const LEAST_DEPTH: usize = 8;
/// Above this shape, the runs understate their own skew.
const LONG_SHAPE: f64 = 0.45;
/// The standard errors by which a shape must pass that to be heavy.
const HEAVY_ERRORS: f64 = 4.0;
/// The least shape that the outermost quarter of a heavy tail shows.
const OUTER_SHAPE: f64 = 0.4;
/// While the furthest run makes less than this share of the variance, no few runs carry the mean.
const LEAST_SHARE: f64 = 0.02;
/// If one gap makes this share of the estimate, the tail is a prize of one size, with no more beyond it.
const LONE_GAP: f64 = 0.75;

/// How far one tail of a distribution undermines the interval of its mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TailShape {
    /// The usual interval holds.
    Light,
    /// The mean has settled, but more slowly than its skew suggests.
    Long,
    /// Runs that have not been seen yet may move the mean by any amount.
    Heavy,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Tail {
    /// The furthest first. Those of the low tail have their signs turned.
    values: Vec<f64>,
    /// The runs that these were chosen from.
    candidates: u64,
}

impl Tail {
    fn add(&mut self, values: &[f64], sign: f64, floor: f64) {
        let (bar, before) =
            (self.values.get(KEPT - 1).copied().unwrap_or(floor), self.values.len());
        self.candidates += values.iter().filter(|&value| sign * value > floor).count() as u64;
        let turned = values.iter().map(|value| sign * value + 0.0);
        self.values.extend(turned.filter(|&value| value > bar.max(floor)));
        if self.values.len() > before {
            self.trim();
        }
    }

    fn trim(&mut self) {
        if self.values.len() > 2 * KEPT {
            self.values.select_nth_unstable_by(KEPT, |a, b| b.total_cmp(a));
            self.values.truncate(KEPT);
        }
        self.values.sort_by(|a, b| b.total_cmp(a));
        self.values.truncate(KEPT);
    }

    /// `mean` has the sign of this tail's values.
    fn shape(&self, mean: f64, all: &Moments) -> TailShape {
        let (n, candidates) = (all.n as f64, self.candidates as usize);
        let depth = (3 * candidates.isqrt()).min(candidates / 5).min(KEPT - 1);
        let carries =
            |top: &f64| all.sd().is_some_and(|sd| ((top - mean) / sd).powi(2) > LEAST_SHARE * n);
        if depth < LEAST_DEPTH || !self.values.first().is_some_and(carries) {
            return TailShape::Light;
        }
        // The tail is measured from the mean of the other runs, so that adding a constant changes nothing.
        let pull: f64 = self.values[..depth].iter().map(|value| value - mean).sum();
        let centre = mean - pull / (n - depth as f64);
        let beyond = self.values[..=depth].iter().take_while(|&&value| value > centre);
        let logs: Vec<f64> = beyond.map(|value| libm::log(value - centre)).collect();
        let (mut sum, mut widest, mut estimates) = (0.0, 0.0_f64, Vec::new());
        for (rank, pair) in (1..).map(f64::from).zip(logs.windows(2)) {
            let gap = rank * (pair[0] - pair[1]);
            (sum, widest) = (sum + gap, widest.max(gap));
            estimates.push(sum / rank);
        }
        let mean_over = |part: &[f64]| part.iter().sum::<f64>() / part.len() as f64;
        let (outer, inner) = estimates.split_at(estimates.len() / 4);
        let shape = mean_over(inner);
        // A tail that ends, such as that of a prize with a cap, has no such shape far out.
        let goes_on =
            outer.len() < LEAST_DEPTH || mean_over(&outer[outer.len() / 4..]) > OUTER_SHAPE;
        if widest >= LONE_GAP * sum || shape <= LONG_SHAPE {
            TailShape::Light
        } else if !goes_on || shape <= LONG_SHAPE * (1.0 + HEAVY_ERRORS / (depth as f64).sqrt()) {
            TailShape::Long
        } else {
            TailShape::Heavy
        }
    }
}

/// The lowest and the highest values of a metric.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tails([Tail; 2]);

impl Tails {
    /// Adds a batch. One without an outlier is passed over, which spares most metrics any work.
    pub fn add(&mut self, values: &[f64], batch: &Moments) {
        let Some(mean) =
            batch.mean().filter(|_| batch.min < batch.max || batch.n < LEAST_DEPTH as u64)
        else {
            return;
        };
        let deviations = if batch.n > 256 { 8.0 } else { (0.4 * (batch.n as f64).sqrt()).min(4.0) };
        let outlying = deviations * batch.sd().unwrap_or(0.0);
        let ends = [(-1.0, batch.min, batch.max), (1.0, batch.max, batch.min)];
        for (tail, (sign, end, other_end)) in self.0.iter_mut().zip(ends) {
            if batch.n < LEAST_DEPTH as u64 {
                tail.add(values, sign, f64::NEG_INFINITY);
            } else if sign * (end - mean) > outlying {
                // Runs at the other end, such as those that win nothing, are no part of this tail.
                tail.add(values, sign, sign * other_end);
            }
        }
    }

    /// Adds the extreme values of other runs.
    pub fn append(&mut self, later: Self) {
        for (tail, later) in
            self.0.iter_mut().zip(later.0).filter(|(_, later)| later.candidates > 0)
        {
            tail.candidates += later.candidates;
            tail.values.extend(later.values);
            tail.trim();
        }
    }

    /// The shapes of the low and the high tail, given the moments of `all` the values.
    pub fn shapes(&self, all: &Moments) -> [TailShape; 2] {
        let mean = all.mean().unwrap_or(0.0);
        [self.0[0].shape(-mean, all), self.0[1].shape(mean, all)]
    }
}
