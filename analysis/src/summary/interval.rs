//! Intervals, at 95% or at any other confidence.

use std::cell::RefCell;
use std::collections::HashMap;

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Confidence {
    /// The chance that the truth lies beyond one given end.
    pub tail: f64,
    /// The normal quantile that leaves that tail.
    pub z: f64,
}

thread_local! {
    /// Each takes a search, and a sweep asks for the same one at every point.
    static T_FACTORS: RefCell<HashMap<(u64, u64), Option<f64>>> = RefCell::default();
}

/// statrs uses the platform's logarithm, whose last bits differ between machines.
fn portable(value: f64) -> f64 {
    (value * 1e9).round() / 1e9
}

impl Confidence {
    /// 95%.
    pub const PLAIN: Self = Self { tail: 0.025, z: 1.959_963_984_540_054 };

    pub fn with_tail(tail: f64) -> Self {
        Self { tail, z: portable(-Normal::standard().inverse_cdf(tail)) }
    }

    /// So that `count` intervals all hold with 95% (Bonferroni).
    pub fn shared_by(count: usize) -> Self {
        Self::with_tail(Self::PLAIN.tail / count.max(1) as f64)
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
