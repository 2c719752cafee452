//! The spread of a metric in bounded memory. Values that share their sign, exponent and first ten
//! bits share a bucket, so a bucket is under 0.1% wide, and holds one whole number up to 2,048.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

pub(super) const DROPPED_BITS: u32 = 42;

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

    /// The runs at some ranks, from 1; none for a rank that no run has.
    pub fn at_ranks<const N: usize>(&self, ranks: [u64; N]) -> [Option<Sample>; N] {
        let mut order: [usize; N] = std::array::from_fn(|index| index);
        order.sort_unstable_by_key(|&index| ranks[index]);
        let (mut found, mut buckets, mut passed, mut current) =
            ([None; N], self.buckets.iter(), 0, None);
        for index in order {
            while passed < ranks[index] {
                let Some(bucket) = buckets.next() else { return found };
                passed += bucket.runs;
                current = Some(bucket.lowest);
            }
            found[index] = current;
        }
        found
    }

    /// Adds the runs of later seeds.
    pub fn append(&mut self, later: Self) {
        if self.buckets.is_empty() {
            *self = later;
            return;
        }
        let (ours, theirs) = (&self.buckets, &later.buckets);
        let mut merged = Vec::with_capacity(ours.len().max(theirs.len()) + 16);
        let (mut i, mut j) = (0, 0);
        while let (Some(&a), Some(&b)) = (ours.get(i), theirs.get(j)) {
            let order = rank_of(a.lowest.value).cmp(&rank_of(b.lowest.value));
            let lower = if b.lowest.value < a.lowest.value { b } else { a };
            merged.push(if order == Ordering::Equal {
                Bucket { runs: a.runs + b.runs, ..lower }
            } else {
                lower
            });
            i += usize::from(order != Ordering::Greater);
            j += usize::from(order != Ordering::Less);
        }
        merged.extend(ours[i..].iter().chain(&theirs[j..]));
        self.buckets = merged;
        if later.highest.map(|sample| sample.value) > self.highest.map(|sample| sample.value) {
            self.highest = later.highest;
        }
    }
}

/// The place of a value's bucket among all buckets.
pub(super) fn rank_of(value: f64) -> i32 {
    let size = (value.abs().to_bits() >> DROPPED_BITS) as i32;
    if value < 0.0 { -1 - size } else { size }
}
