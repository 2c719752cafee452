//! Confidence intervals: Wilson's (1927) or Clopper and Pearson's (1934) for a share, Student's t with a
//! correction for skew for a mean, and order statistics for a quantile.

use std::cell::RefCell;
use std::collections::HashMap;

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};

use super::binomial;
use super::distribution::rank;
use super::tail::TailShape;

/// A figure with its interval. An end that the runs cannot bound is infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The point estimate.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end of the interval.
    pub high: f64,
}

impl Estimate {
    /// With an interval that reaches equally far to each side.
    pub fn around(value: f64, reach: f64) -> Self {
        Self::reaching(value, [reach; 2])
    }

    /// With an interval that reaches so far below and above.
    pub fn reaching(value: f64, [below, above]: [f64; 2]) -> Self {
        Self { value, low: value - below, high: value + above }
    }

    /// The lower and the upper end.
    pub fn interval(self) -> [f64; 2] {
        [self.low, self.high]
    }

    /// Half the distance between the ends, which is infinite if either is open.
    pub fn half_width(self) -> f64 {
        (self.high - self.low) / 2.0
    }

    /// How far the interval reaches, by the ends that it has. None if both are open.
    pub fn margin(self) -> Option<f64> {
        [self.half_width(), self.high - self.value, self.value - self.low]
            .into_iter()
            .find(|reach| reach.is_finite())
    }

    /// Whether the interval leaves out 0.
    pub fn is_proven(self) -> bool {
        self.low > 0.0 || self.high < 0.0
    }

    /// The estimate of this figure times a factor, which may be below 0.
    pub fn times(self, factor: f64) -> Self {
        let [value, a, b] = [self.value, self.low, self.high].map(|each| each * factor + 0.0);
        Self { value, low: a.min(b), high: a.max(b) }
    }
}

/// A confidence level, with the methods that make intervals at that level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Confidence {
    /// The chance that the truth lies beyond one given end.
    pub tail: f64,
    /// The normal quantile that leaves that tail.
    pub z: f64,
    /// Whether the interval of a share keeps to `tail` at every count, and not just on average.
    is_exact: bool,
}

thread_local! {
    /// Each takes a search, and a sweep asks for the same one at every point.
    static T_FACTORS: RefCell<HashMap<(u64, u64), Option<f64>>> = RefCell::default();
}

/// Rounds a quantile from statrs, which uses the platform's logarithm and so differs between machines in
/// its last bits.
fn portable(value: f64) -> f64 {
    (value * 1e9).round() / 1e9
}

impl Confidence {
    /// The usual two-sided 95%, with no correction for many intervals.
    pub const PLAIN: Self = Self { tail: 0.025, z: 1.959_963_984_540_054, is_exact: false };

    /// The level at which the truth lies beyond each end with the chance `tail`.
    pub fn with_tail(tail: f64) -> Self {
        Self { tail, z: portable(-Normal::standard().inverse_cdf(tail)), is_exact: false }
    }

    /// For a verdict, where small counts must raise no false alarm.
    pub fn exact(self) -> Self {
        Self { is_exact: true, ..self }
    }

    /// So that `count` intervals all hold with 95% (Bonferroni).
    pub fn shared_by(count: usize) -> Self {
        Self::with_tail(Self::PLAIN.tail / count.max(1) as f64)
    }

    /// The interval of a share of `yes` in `n`: Clopper and Pearson's (1934) if it must be exact, and
    /// otherwise Wilson's. That covers too seldom next to a count of 1 to 3, so such an end is always
    /// exact, as Brown, Cai and DasGupta (2001) advise.
    pub fn share(self, yes: u64, n: u64) -> [f64; 2] {
        let [low, high] = self.wilson(yes as f64 / n as f64, n);
        let exact_end = |count: u64| {
            let is_needed = self.is_exact || (count <= 3 && count < n);
            (count > 0 && is_needed).then(|| binomial::least_chance(count, n, self.tail))
        };
        [exact_end(yes).unwrap_or(low), exact_end(n - yes).map_or(high, |end| 1.0 - end)]
    }

    /// How far the interval of a mean of `n` values reaches below and above it.
    ///
    /// Without skew this is Student's t. With it, the mean is taken for a count of equal events that
    /// has the same skew, and gets Garwood's (1936) interval, as in Fay and Feuer (1997).
    pub fn reach(self, n: u64, error: f64, skew: f64, tails: [TailShape; 2]) -> [f64; 2] {
        let Some(factor) = self.t_factor(n) else { return [f64::INFINITY; 2] };
        let (events, event) = (1.0 / (skew * skew), error * skew.abs());
        // Wilson and Hilferty's (1931) quantile of a gamma distribution.
        let gamma = |shape: f64, z: f64| {
            shape * (1.0 - 1.0 / (9.0 * shape) + z / (3.0 * shape.sqrt())).max(0.0).powi(3)
        };
        // With few values, the sample's skew is mostly noise, and must not narrow either side.
        let least = if n < 30 { factor * error } else { 0.0 };
        let [short, long] = if events > 1e8 {
            [factor * error; 2]
        } else {
            let long = gamma(events + 1.0, self.z) - events + (factor - self.z) * events.sqrt();
            [(event * (events - gamma(events, -factor))).max(least), event * long]
        };
        let reach = if skew > 0.0 { [short, long] } else { [long, short] };
        [0, 1].map(|side| match tails[side] {
            TailShape::Light => reach[side],
            TailShape::Long => reach[side] + 2.0 * event,
            TailShape::Heavy => f64::INFINITY,
        })
    }

    /// The ranks among `n` runs of a quantile's low end, itself, and its high end.
    pub fn ranks(self, percent: f64, n: u64) -> [u64; 3] {
        let [low, high] = self.quantile_ranks(percent / 100.0, n);
        [low, rank(percent, n), high]
    }

    /// Wilson's score interval (1927) for a share.
    pub fn wilson(self, share: f64, n: u64) -> [f64; 2] {
        let weight = self.z * self.z / n as f64;
        let centre = share + weight / 2.0;
        let reach = (weight * (share * (1.0 - share) + weight / 4.0)).sqrt();
        let low = if share == 0.0 { 0.0 } else { (centre - reach) / (1.0 + weight) };
        let high = if share == 1.0 { 1.0 } else { (centre + reach) / (1.0 + weight) };
        [low, high]
    }

    /// The factor on a standard error, from Student's t.
    pub fn t_factor(self, n: u64) -> Option<f64> {
        let freedom = n.saturating_sub(1) as f64;
        if freedom < 1000.0 {
            let exact = || {
                Some(portable(StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(1.0 - self.tail)))
            };
            return T_FACTORS.with_borrow_mut(|known| {
                *known.entry((self.tail.to_bits(), n)).or_insert_with(exact)
            });
        }
        // statrs loses digits from here on, while this series (Abramowitz and Stegun, 26.7.5) gains them.
        let square = self.z * self.z;
        let first = (square + 1.0) / 4.0;
        let second = ((5.0 * square + 16.0) * square + 3.0) / 96.0;
        let third = (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0;
        Some(self.z * (1.0 + (first + (second + third / freedom) / freedom) / freedom))
    }

    /// The ranks, from 1, of the two runs that enclose a quantile. One is 0 or above `n` where the
    /// runs are too few to bound that side.
    pub fn quantile_ranks(self, share: f64, n: u64) -> [u64; 2] {
        // With few runs beyond the quantile, their number is far from normal.
        let is_lopsided = n <= 1000 || n as f64 * share.min(1.0 - share) < 50.0;
        match Binomial::new(share, n) {
            Ok(runs_below) if is_lopsided => {
                let first_reaching = |tail: f64| {
                    let (mut below, mut reaching) = (0, n);
                    while below < reaching {
                        let middle = below.midpoint(reaching);
                        if runs_below.cdf(middle) < tail {
                            below = middle + 1;
                        } else {
                            reaching = middle;
                        }
                    }
                    reaching
                };
                [first_reaching(self.tail), first_reaching(1.0 - self.tail) + 1]
            }
            _ => {
                let centre = n as f64 * share;
                let reach = self.z * (centre * (1.0 - share)).sqrt();
                [(centre - reach).floor() as u64, (centre + reach).ceil() as u64 + 1]
            }
        }
    }
}
