//! Streaming summaries of a metric.

mod distribution;
pub mod interval;
mod moments;
mod tally;

use std::collections::HashMap;

pub use distribution::{Bucket, Distribution, Sample};
use interval::Confidence;
pub use moments::{MomentTree, Moments};
pub use tally::Tally;

/// The quantiles that a summary holds, in percent.
pub const PERCENTILES: [u64; 5] = [5, 25, 50, 75, 95];

/// The columns of a summary after `n`.
pub const STATISTICS: [&str; 11] =
    ["mean", "sd", "ci_low", "ci_high", "min", "p05", "p25", "p50", "p75", "p95", "max"];

/// One metric at one point. NaN stands for null inside, to keep large sweeps small.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Summary {
    /// Runs in which the metric was not null.
    pub n: u64,
    statistics: [f64; STATISTICS.len()],
    quantile_intervals: [[f64; 2]; PERCENTILES.len()],
}

fn known(value: f64) -> Option<f64> {
    Some(value).filter(|value| !value.is_nan())
}

impl Summary {
    /// In the order of [`STATISTICS`].
    pub fn statistics(&self) -> [Option<f64>; STATISTICS.len()] {
        self.statistics.map(known)
    }

    /// Inlined, so that a literal name is looked up while compiling.
    #[inline(always)]
    pub fn get(&self, statistic: &str) -> Option<f64> {
        known(self.statistics[STATISTICS.iter().position(|&name| name == statistic)?])
    }

    pub fn mean(&self) -> Option<f64> {
        let [mean, ..] = self.statistics;
        known(mean)
    }

    /// The 95% interval of the mean.
    pub fn interval(&self) -> Option<[f64; 2]> {
        let [_, _, low, high, ..] = self.statistics;
        Some([known(low)?, known(high)?])
    }

    /// The 95% interval of each of [`PERCENTILES`]; an end is none if the runs are too few.
    pub fn quantile_intervals(&self) -> [[Option<f64>; 2]; PERCENTILES.len()] {
        self.quantile_intervals.map(|ends| ends.map(known))
    }
}

/// What depends on the number of runs alone.
struct Yardstick {
    t_factor: Option<f64>,
    /// For each percentile: the low end of its interval, itself, and the high end.
    ranks: [u64; 3 * PERCENTILES.len()],
}

/// Makes summaries, and remembers the yardstick for each number of runs that it meets.
#[derive(Default)]
pub struct Summariser(HashMap<u64, Yardstick>);

/// The rank of the smallest value with at least `percent` of `n` runs at or below it.
pub fn rank(percent: u64, n: u64) -> u64 {
    (percent * n).div_ceil(100)
}

impl Summariser {
    pub fn summarise(
        &mut self,
        moments: &Moments,
        distribution: &Distribution,
        is_flag: bool,
    ) -> Summary {
        const MOST_YARDSTICKS: usize = 50_000;
        if self.0.len() > MOST_YARDSTICKS {
            self.0.clear();
        }
        let n = moments.n;
        let yardstick = self.0.entry(n).or_insert_with(|| {
            let ranks = PERCENTILES.map(|percent| {
                let [low, high] = Confidence::PLAIN.quantile_ranks(percent as f64 / 100.0, n);
                [low, rank(percent, n), high]
            });
            Yardstick {
                t_factor: Confidence::PLAIN.t_factor(n),
                ranks: std::array::from_fn(|at| ranks[at / 3][at % 3]),
            }
        });
        let number = |value: Option<f64>| value.unwrap_or(f64::NAN);
        let value = |sample: Option<Sample>| number(sample.map(|sample| sample.value));
        let (mean, sd) = (number(moments.mean()), number(moments.sd()));
        let reach = number(yardstick.t_factor) * sd / (n as f64).sqrt();
        let [low, high] =
            if is_flag { Confidence::PLAIN.wilson(mean, n) } else { [mean - reach, mean + reach] };
        let at_rank = distribution.at_ranks(yardstick.ranks).map(value);
        let [p05, p25, p50, p75, p95] = std::array::from_fn(|index| at_rank[3 * index + 1]);
        let (min, max) = (value(distribution.lowest()), value(distribution.highest()));
        Summary {
            n,
            statistics: [mean, sd, low, high, min, p05, p25, p50, p75, p95, max],
            quantile_intervals: std::array::from_fn(|index| {
                [at_rank[3 * index], at_rank[3 * index + 2]]
            }),
        }
    }
}
