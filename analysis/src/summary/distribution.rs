//! A mergeable log-linear histogram, which gives quantiles in bounded memory. Values that share their
//! leading bits share a bucket.
//!
//! A bucket is under 0.1% of its values wide, and under 0.4% of the range of all the values. So whole
//! numbers are exact up to 2,048, and at any size if they lie within 256 of each other. That range leaves
//! out 0, which is what a lost or empty run is often worth.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

/// The widest buckets keep a value's sign, its exponent and ten more bits.
pub(super) const MOST_DROPPED_BITS: u32 = 42;

/// A number's bits, changed so that they sort as the numbers do.
#[inline]
pub(super) fn sortable(value: f64) -> u64 {
    // Adding 0 turns -0 into 0.
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

/// The trailing bits in which the values of one bucket may differ, if all but 0 lie in this range.
/// It never falls as the range grows, so buckets only ever join, in whatever order the runs come.
pub(super) fn dropped_bits([min, max]: [f64; 2]) -> u32 {
    let span = sortable(max).saturating_sub(sortable(min)).max(1);
    // Steps of three bits make the buckets change seldom.
    (span.ilog2().saturating_sub(9) / 3 * 3).min(MOST_DROPPED_BITS)
}

/// A value, and the first seed that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// The seed to replay to see the value.
    pub seed: u64,
    /// The metric's value in that run.
    pub value: f64,
}

/// The runs whose values are too close together to be kept apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bucket {
    /// Stands for all its runs, so a quantile is always a value that some run had.
    pub lowest: Sample,
    /// The highest value in it.
    pub highest: f64,
    /// The number of runs in it.
    pub runs: u64,
}

impl Bucket {
    /// The leading bits that all its values share, if so many are `dropped`.
    fn key(&self, dropped: u32) -> u64 {
        sortable(self.lowest.value) >> dropped
    }
}

/// The values of one metric over some runs, without the nulls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    /// From low to high.
    pub(super) buckets: Vec<Bucket>,
    pub(super) highest: Option<Sample>,
}

impl Distribution {
    /// The buckets that have runs, from low to high.
    pub fn buckets(&self) -> &[Bucket] {
        &self.buckets
    }

    /// The number of runs that have a value.
    pub fn runs(&self) -> u64 {
        self.buckets.iter().map(|bucket| bucket.runs).sum()
    }

    /// The first run with the lowest value, if any run has a value.
    pub fn lowest(&self) -> Option<Sample> {
        self.buckets.first().map(|bucket| bucket.lowest)
    }

    /// The first run with the highest value, if any run has a value.
    pub fn highest(&self) -> Option<Sample> {
        self.highest
    }

    /// The buckets that hold the runs at some ranks, from 1; none for a rank that no run has.
    pub fn at_ranks(&self, ranks: &[u64]) -> Vec<Option<&Bucket>> {
        let mut order: Vec<usize> = (0..ranks.len()).collect();
        order.sort_unstable_by_key(|&index| ranks[index]);
        let (mut found, mut buckets, mut passed, mut current) =
            (vec![None; ranks.len()], self.buckets.iter(), 0, None);
        for index in order {
            while passed < ranks[index] {
                let Some(bucket) = buckets.next() else { return found };
                passed += bucket.runs;
                current = Some(bucket);
            }
            found[index] = current;
        }
        found
    }

    /// A run at a quantile.
    pub fn run_at(&self, percent: f64) -> Option<Sample> {
        self.at_ranks(&[rank(percent, self.runs()).max(1)])[0].map(|bucket| bucket.lowest)
    }

    /// The lowest and the highest value other than 0. The first is above the second if there are none.
    fn range(&self) -> [f64; 2] {
        let mut others = self
            .buckets
            .iter()
            .filter(|bucket| bucket.lowest.value != 0.0 || bucket.highest != 0.0);
        let first = others.next();
        let last = others.next_back().or(first);
        [
            first.map_or(f64::INFINITY, |bucket| bucket.lowest.value),
            last.map_or(f64::NEG_INFINITY, |bucket| bucket.highest),
        ]
    }

    /// Joins the buckets that differ only in their `dropped` bits.
    fn widen(&mut self, dropped: u32) {
        if dropped_bits(self.range()) < dropped {
            self.buckets.dedup_by(|next, kept| {
                let is_one = next.key(dropped) == kept.key(dropped);
                if is_one {
                    (kept.highest, kept.runs) = (next.highest, kept.runs + next.runs);
                }
                is_one
            });
        }
    }

    /// Adds the runs of later seeds.
    pub fn append(&mut self, mut later: Self) {
        if self.buckets.is_empty() {
            *self = later;
            return;
        }
        let ([min, max], [later_min, later_max]) = (self.range(), later.range());
        let dropped = dropped_bits([min.min(later_min), max.max(later_max)]);
        self.widen(dropped);
        later.widen(dropped);
        let (ours, theirs) = (&self.buckets, &later.buckets);
        let mut merged = Vec::with_capacity(ours.len().max(theirs.len()) + 16);
        let (mut i, mut j) = (0, 0);
        while let (Some(a), Some(b)) = (ours.get(i), theirs.get(j)) {
            let order = a.key(dropped).cmp(&b.key(dropped));
            // Either is as likely to be the lower, so a branch would often be mispredicted.
            let lower = *select_unpredictable(b.lowest.value < a.lowest.value, b, a);
            merged.push(if order == Ordering::Equal {
                let highest = if a.highest > b.highest { a.highest } else { b.highest };
                Bucket { runs: a.runs + b.runs, highest, ..lower }
            } else {
                lower
            });
            i += usize::from(order != Ordering::Greater);
            j += usize::from(order != Ordering::Less);
        }
        merged.extend(ours[i..].iter().chain(&theirs[j..]));
        self.buckets = merged;
        if later.highest.map(|run| run.value) > self.highest.map(|run| run.value) {
            self.highest = later.highest;
        }
    }
}

/// The rank of the smallest value with at least `percent` of `n` runs at or below it.
pub fn rank(percent: f64, n: u64) -> u64 {
    // Rounding error must not carry a whole number up to the next.
    (percent * n as f64 / 100.0 * (1.0 - 1e-15)).ceil() as u64
}
