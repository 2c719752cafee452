//! Streaming moments: count, extremes, mean, variance and skew, merged batch by batch (Chan, Golub and
//! LeVeque, 1979; Pébay, 2008).

use serde::{Deserialize, Serialize};

use super::Merge;

/// The moments of some values.
///
/// Sums are kept as distances from the minimum. That makes them exact for whole numbers, and keeps the
/// variance of large values that differ little. They are in the [`unit_for`] the range, so that they
/// neither overflow nor vanish.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    /// The number of values, without the nulls.
    pub n: u64,
    /// The lowest value, or infinity if there is none.
    pub min: f64,
    /// The highest value, or minus infinity if there is none.
    pub max: f64,
    /// The sum of each value less the minimum.
    pub excess: f64,
    /// The sum of squared distances from the mean.
    squares: f64,
    /// The sum of cubed distances from the mean.
    cubes: f64,
}

/// A power of two in which numbers of this size can be cubed and summed. It is 1 from 1e-38 to 1e38.
#[inline]
pub fn unit_for(size: f64) -> f64 {
    let exponent = (size.abs().to_bits() >> 52) as i64 - 1023;
    let rounded = ((exponent + 128) >> 8 << 8).clamp(-1000, 1000);
    f64::from_bits(((rounded + 1023) as u64) << 52)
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
        let (mut powers, scale) = ([[0.0; LANES]; 3], 1.0 / moments.unit());
        in_lanes(values, |lane, value| {
            let excess = (value - min) * scale;
            let excess = if excess > 0.0 { excess } else { 0.0 };
            powers[0][lane] += excess;
            powers[1][lane] += excess * excess;
            powers[2][lane] += excess * excess * excess;
        });
        // Without `black_box` the compiler puts the three sums in one vector instead of their
        // lanes, which is four times as slow.
        let [sums, squares, cubes] = std::hint::black_box(powers);
        moments =
            moments.with_powers([sums.iter().sum(), squares.iter().sum(), cubes.iter().sum()]);
    }
    moments
}

/// The runs that are not null, and those that are 1.
#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512dq+avx512vl+avx512vbmi2",
    "x86_64+avx2"
))]
fn count_flags(values: &[f64]) -> (u64, u64) {
    let (mut n, mut yes) = (0, 0);
    for &value in values {
        n += u64::from(!value.is_nan());
        yes += u64::from(value == 1.0);
    }
    (n, yes)
}

impl Default for Moments {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Moments {
    /// The moments of no values.
    pub const EMPTY: Self = Self { min: f64::INFINITY, max: f64::NEG_INFINITY, ..Self::ZERO };
    const ZERO: Self = Self { n: 0, min: 0.0, max: 0.0, excess: 0.0, squares: 0.0, cubes: 0.0 };

    /// The moments of one batch, leaving out the nulls.
    pub fn of(values: &[f64]) -> Self {
        measure(values)
    }

    /// The same, but faster, for values that are all 0, 1 or null.
    pub fn of_flags(values: &[f64]) -> Self {
        match count_flags(values) {
            (n, 0) => Self::zeros(n),
            (n, yes) if yes == n => Self { n, min: 1.0, max: 1.0, ..Self::ZERO },
            (n, yes) => Self { n, max: 1.0, ..Self::ZERO }.with_powers([yes as f64; 3]),
        }
    }

    /// Given the sums of the first three powers of each value less the minimum.
    #[inline]
    fn with_powers(self, [sum, squares, cubes]: [f64; 3]) -> Self {
        // The mean is within √n deviations of the minimum, so little cancels.
        let mean = sum / self.n as f64;
        Self {
            excess: sum,
            squares: squares - sum * sum / self.n as f64,
            cubes: cubes - mean * (3.0 * squares - 2.0 * mean * sum),
            ..self
        }
    }

    /// The moments of `n` values that are all 0.
    pub fn zeros(n: u64) -> Self {
        if n == 0 { Self::EMPTY } else { Self { n, ..Self::ZERO } }
    }

    #[inline]
    fn unit(&self) -> f64 {
        unit_for(self.max - self.min)
    }

    /// The arithmetic mean, or none without values.
    pub fn mean(&self) -> Option<f64> {
        let (n, unit) = (self.n as f64, self.unit());
        // One division of an exact sum gives whole numbers their nearest mean, if that sum is finite.
        let mean = match (self.min * n + self.excess * unit) / n {
            mean if mean.is_finite() && self.excess > 0.0 => mean,
            _ => self.min + self.excess / n * unit,
        };
        (self.n > 0).then(|| mean.clamp(self.min, self.max))
    }

    /// The sample standard deviation.
    pub fn sd(&self) -> Option<f64> {
        (self.n > 1).then(|| (self.squares / (self.n - 1) as f64).sqrt() * self.unit())
    }

    /// The standard error of the mean, or 0 for fewer than two values.
    pub fn standard_error(&self) -> f64 {
        self.sd().map_or(0.0, |sd| sd / (self.n as f64).sqrt())
    }

    /// The skewness of the mean, which is that of the values over √n.
    pub fn skew_of_mean(&self) -> f64 {
        if self.squares > 0.0 { self.cubes / self.squares / self.squares.sqrt() } else { 0.0 }
    }

    /// The root of the mean of the squared values, or 0 without values.
    pub fn root_mean_square(&self) -> f64 {
        let spread = (self.squares / self.n as f64).sqrt() * self.unit();
        self.mean().map_or(0.0, |mean| libm::hypot(mean, spread))
    }

    /// The sum of squared distances from the mean, with those measured in `unit`.
    pub fn squares_in(&self, unit: f64) -> f64 {
        if self.squares > 0.0 { self.squares * (self.unit() / unit).powi(2) } else { 0.0 }
    }
}

impl Merge for Moments {
    /// The pairwise update of Chan, Golub and LeVeque (1979), with Pébay's (2008) for the cubes.
    fn merge(self, later: Self) -> Self {
        if self.n == 0 || later.n == 0 {
            return if self.n == 0 { later } else { self };
        }
        let (min, max) = (self.min.min(later.min), self.max.max(later.max));
        if min == max {
            return Self { n: self.n + later.n, ..self };
        }
        let scale = 1.0 / unit_for(max - min);
        let [a, b] = [self, later].map(|part| {
            // Equal values have no sums, and a unit so small that multiplying by it is slow.
            let ratio = if part.min < part.max { part.unit() * scale } else { 0.0 };
            let (squares, cubes) = (part.squares * ratio * ratio, part.cubes * ratio.powi(3));
            Self { excess: part.excess * ratio, squares, cubes, ..part }
        });
        let (ours, theirs, all) = (a.n as f64, b.n as f64, (a.n + b.n) as f64);
        let gap = (b.min - a.min) * scale + (b.excess / theirs - a.excess / ours);
        let between = gap * gap * ours * theirs / all;
        let lean = between * (ours - theirs) + 3.0 * (ours * b.squares - theirs * a.squares);
        Self {
            n: a.n + b.n,
            min,
            max,
            excess: (a.excess + ours * ((a.min - min) * scale))
                + (b.excess + theirs * ((b.min - min) * scale)),
            squares: a.squares + b.squares + between,
            cubes: a.cubes + b.cubes + gap * lean / all,
        }
    }
}
