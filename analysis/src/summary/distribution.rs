//! The spread of a metric in bounded memory. Values that share their leading bits share a bucket.
//! A bucket is under 0.1% of its values wide, and under 0.4% of the range of all the values, so
//! whole numbers are exact up to 2,048, and at any size if they lie within 256 of each other.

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

/// The trailing bits in which the values of one bucket may differ, if all values lie in this range.
/// It never falls as the range grows, so buckets only ever join, in whatever order the runs come.
pub(super) fn dropped_bits([min, max]: [f64; 2]) -> u32 {
    let span = sortable(max).saturating_sub(sortable(min)).max(1);
    // Steps of three bits make the buckets change seldom.
    (span.ilog2().saturating_sub(9) / 3 * 3).min(MOST_DROPPED_BITS)
}

/// A value, and the first seed that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub seed: u64,
    pub value: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bucket {
    /// Stands for all its runs, so a quantile is always a value that some run had.
    pub lowest: Sample,
    pub highest: f64,
    pub runs: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    /// From low to high.
    pub(super) buckets: Vec<Bucket>,
    pub(super) highest: Option<Sample>,
}

impl Distribution {
    pub fn buckets(&self) -> &[Bucket] {
        &self.buckets
    }

    pub fn runs(&self) -> u64 {
        self.buckets.iter().map(|bucket| bucket.runs).sum()
    }

    pub fn lowest(&self) -> Option<Sample> {
        self.buckets.first().map(|bucket| bucket.lowest)
    }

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
        self.at_ranks(&[super::rank(percent, self.runs()).max(1)])[0].map(|bucket| bucket.lowest)
    }

    /// Adds the runs of later seeds.
    pub fn append(&mut self, later: Self) {
        let (Some(ours), Some(theirs)) =
            (self.lowest().zip(self.highest), later.lowest().zip(later.highest))
        else {
            if self.buckets.is_empty() {
                *self = later;
            }
            return;
        };
        self.highest = Some(if theirs.1.value > ours.1.value { theirs.1 } else { ours.1 });
        let dropped =
            dropped_bits([ours.0.value.min(theirs.0.value), ours.1.value.max(theirs.1.value)]);
        let place = |bucket: &Bucket| sortable(bucket.lowest.value) >> dropped;
        let (ours, theirs) = (&self.buckets, &later.buckets);
        let mut merged: Vec<Bucket> = Vec::with_capacity(ours.len().max(theirs.len()) + 16);
        let (mut i, mut j) = (0, 0);
        while i + j < ours.len() + theirs.len() {
            // Of two equal values, ours has the earlier seed.
            let is_ours = j == theirs.len()
                || (i < ours.len() && ours[i].lowest.value <= theirs[j].lowest.value);
            let next = if is_ours { &ours[i] } else { &theirs[j] };
            (i, j) = (i + usize::from(is_ours), j + usize::from(!is_ours));
            match merged.last_mut().filter(|last| place(last) == place(next)) {
                Some(last) => {
                    (last.highest, last.runs) =
                        (last.highest.max(next.highest), last.runs + next.runs)
                }
                None => merged.push(*next),
            }
        }
        self.buckets = merged;
    }
}
