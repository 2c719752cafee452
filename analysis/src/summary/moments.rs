//! Count, extremes, mean and variance, formed batch by batch and merged on a fixed tree.

use serde::{Deserialize, Serialize};

/// Sums are kept as distances from the minimum. That makes them exact for whole numbers, and
/// keeps the variance of large values that differ little.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    pub n: u64,
    pub min: f64,
    pub max: f64,
    /// The sum of each value less the minimum.
    pub excess: f64,
    /// The sum of squared distances from the mean.
    pub squares: f64,
}

/// The sums run in this many lanes on every CPU, so vector width never changes a digit.
const LANES: usize = 16;

/// Calls `add` with each value and its lane. The last group is filled up with nulls.
#[inline(always)]
fn in_lanes(values: &[f64], mut add: impl FnMut(usize, f64)) {
    let (groups, rest) = values.as_chunks::<LANES>();
    let mut last = [f64::NAN; LANES];
    last[..rest.len()].copy_from_slice(rest);
    for group in groups {
        (0..LANES).for_each(|lane| add(lane, group[lane]));
    }
    (0..LANES).for_each(|lane| add(lane, last[lane]));
}

#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512dq+avx512vl+avx512vbmi2",
    "x86_64+avx2"
))]
fn measure(values: &[f64]) -> Moments {
    // Every comparison with a null is false, which skips it without a branch.
    let (mut lows, mut highs, mut counts) =
        ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES], [0_u64; LANES]);
    in_lanes(values, |lane, value| {
        lows[lane] = if value < lows[lane] { value } else { lows[lane] };
        highs[lane] = if value > highs[lane] { value } else { highs[lane] };
        counts[lane] += u64::from(!value.is_nan());
    });
    let min = lows.into_iter().fold(f64::INFINITY, f64::min);
    let max = highs.into_iter().fold(f64::NEG_INFINITY, f64::max);
    let mut moments = Moments { n: counts.iter().sum(), min, max, ..Moments::EMPTY };
    if min < max {
        let (mut sums, mut squares) = ([0.0; LANES], [0.0; LANES]);
        in_lanes(values, |lane, value| {
            let excess = value - min;
            let excess = if excess > 0.0 { excess } else { 0.0 };
            sums[lane] += excess;
            squares[lane] += excess * excess;
        });
        moments.excess = sums.iter().sum();
        // The mean is within √n deviations of the minimum, so little cancels.
        moments.squares =
            squares.iter().sum::<f64>() - moments.excess * moments.excess / moments.n as f64;
    }
    moments
}

impl Moments {
    pub const EMPTY: Self =
        Self { n: 0, min: f64::INFINITY, max: f64::NEG_INFINITY, excess: 0.0, squares: 0.0 };

    /// Of one batch, leaving out the nulls.
    pub fn of(values: &[f64]) -> Self {
        measure(values)
    }

    /// The pairwise update of Chan, Golub and LeVeque (1979).
    pub fn merge(self, other: Self) -> Self {
        if self.n == 0 || other.n == 0 {
            return if self.n == 0 { other } else { self };
        }
        let (ours, theirs) = (self.n as f64, other.n as f64);
        let min = self.min.min(other.min);
        let between_means = (other.min - self.min) + (other.excess / theirs - self.excess / ours);
        Self {
            n: self.n + other.n,
            min,
            max: self.max.max(other.max),
            excess: (self.excess + ours * (self.min - min))
                + (other.excess + theirs * (other.min - min)),
            squares: self.squares
                + other.squares
                + between_means * between_means * ours * theirs / (ours + theirs),
        }
    }

    pub fn mean(&self) -> Option<f64> {
        let n = self.n as f64;
        let mean = if self.excess == 0.0 { self.min } else { (self.min * n + self.excess) / n };
        (self.n > 0).then(|| mean.clamp(self.min, self.max))
    }

    /// The sample standard deviation.
    pub fn sd(&self) -> Option<f64> {
        (self.n > 1).then(|| (self.squares / (self.n - 1) as f64).sqrt())
    }
}

/// Merges consecutive batches pairwise, as a binary counter carries. However the batches are shared
/// out among trees, appending those gives the very same digits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MomentTree {
    next_batch: u64,
    /// Each with its height.
    subtrees: Vec<(u32, Moments)>,
}

impl MomentTree {
    /// The default will do if `first` is a multiple of a power of two that holds all its batches.
    pub fn from_batch(first: u64) -> Self {
        Self { next_batch: first, subtrees: Vec::new() }
    }

    pub fn push(&mut self, batch: Moments) {
        self.graft(0, batch);
    }

    pub fn append(&mut self, later: &Self) {
        later.subtrees.iter().for_each(|&(height, moments)| self.graft(height, moments));
    }

    fn graft(&mut self, mut height: u32, mut moments: Moments) {
        let first = self.next_batch;
        self.next_batch += 1 << height;
        while let Some((_, sibling)) =
            self.subtrees.pop_if(|(last, _)| *last == height && first >> height & 1 == 1)
        {
            moments = sibling.merge(moments);
            height += 1;
        }
        self.subtrees.push((height, moments));
    }

    pub fn total(&self) -> Moments {
        self.subtrees.iter().rfold(Moments::EMPTY, |later, &(_, earlier)| earlier.merge(later))
    }
}
