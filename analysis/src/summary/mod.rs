//! Streaming summaries of a metric: moments, quantiles and intervals in memory that does not grow with
//! the runs.

mod binomial;
mod censoring;
mod checked;
mod distribution;
pub mod interval;
mod measured;
mod moments;
mod sums;
mod tail;
mod tally;
mod tree;

use std::collections::HashMap;

pub(crate) use checked::checked_moments;
pub use distribution::{Bucket, Distribution, Sample, rank};
use interval::{Confidence, Estimate};
pub(crate) use measured::Accumulator;
pub use measured::{Measured, RareEffect, Unsettled};
pub use moments::{Moments, unit_for};
use starbalance_sim::Metric;
pub use sums::Sums;
pub use tail::{TailShape, Tails};
pub use tally::Tally;
pub use tree::{Merge, Tree};

/// The quantiles that a summary holds, in percent.
pub const PERCENTILES: [u64; 5] = [5, 25, 50, 75, 95];

/// The columns of a summary after `n`.
pub const STATISTICS: [&str; 12] = [
    "mean",
    "sd",
    "ci_low",
    "ci_high",
    "min",
    "p05",
    "p25",
    "p50",
    "p75",
    "p95",
    "max",
    "mean_of_runs",
];

/// The statistics of one metric at one point. A missing figure is stored as a number that is not finite,
/// which keeps large sweeps small.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Summary {
    /// Runs in which the metric was not null.
    pub n: u64,
    /// Why the interval of the mean has an open end.
    pub unsettled: Option<Unsettled>,
    statistics: [f64; STATISTICS.len()],
    quantile_intervals: [[f64; 2]; PERCENTILES.len()],
}

fn known(value: f64) -> Option<f64> {
    Some(value).filter(|value| value.is_finite())
}

impl Summary {
    /// In the order of [`STATISTICS`].
    pub fn statistics(&self) -> [Option<f64>; STATISTICS.len()] {
        self.statistics.map(known)
    }

    /// One of [`STATISTICS`] by name, if it is known. This is inlined, so that a literal name is looked
    /// up while compiling.
    #[inline(always)]
    pub fn get(&self, statistic: &str) -> Option<f64> {
        known(self.statistics[STATISTICS.iter().position(|&name| name == statistic)?])
    }

    /// The mean with rare outcomes weighed in. None if the metric applies to no run.
    pub fn mean(&self) -> Option<f64> {
        let [mean, ..] = self.statistics;
        known(mean)
    }

    /// The mean with its 95% interval, whose ends may be open.
    pub fn estimate(&self) -> Option<Estimate> {
        let [_, _, low, high, ..] = self.statistics;
        Some(Estimate { value: self.mean()?, low, high })
    }

    /// The 95% interval of the mean; none if either end is open.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let [_, _, low, high, ..] = self.statistics;
        Some([known(low)?, known(high)?])
    }

    /// The 95% interval of each of [`PERCENTILES`]; an end is none if the runs are too few.
    pub fn quantile_intervals(&self) -> [[Option<f64>; 2]; PERCENTILES.len()] {
        self.quantile_intervals.map(|ends| ends.map(known))
    }
}

/// Makes summaries. It remembers the ranks of the quantiles for each number of runs, since those take a search.
#[derive(Default)]
pub struct Summariser(HashMap<u64, [[u64; 3]; PERCENTILES.len()]>);

impl Summariser {
    /// The statistics of what was measured, with their 95% intervals.
    pub fn summarise(&mut self, measured: &Measured, metric: &Metric) -> Summary {
        const MOST_REMEMBERED: usize = 50_000;
        if self.0.len() > MOST_REMEMBERED {
            self.0.clear();
        }
        let ranks = self.0.entry(measured.ranked(metric)).or_insert_with_key(|&n| {
            PERCENTILES.map(|percent| Confidence::PLAIN.ranks(percent as f64, n))
        });
        let or_null =
            |estimate: Option<Estimate>| estimate.unwrap_or(Estimate::around(f64::NAN, 0.0));
        let quantiles = measured.quantiles(metric, *ranks).map(or_null);
        let [p05, p25, p50, p75, p95] = quantiles.map(|quantile| quantile.value);
        let Estimate { value: mean, low, high } = or_null(measured.mean(metric, Confidence::PLAIN));
        let runs @ Moments { n, min, max, .. } = measured.sums.runs;
        let [sd, mean_of_runs] = [runs.sd(), runs.mean()].map(|figure| figure.unwrap_or(f64::NAN));
        Summary {
            n,
            unsettled: (high - low).is_infinite().then(|| measured.unsettled(metric)).flatten(),
            statistics: [mean, sd, low, high, min, p05, p25, p50, p75, p95, max, mean_of_runs],
            quantile_intervals: quantiles.map(Estimate::interval),
        }
    }
}
