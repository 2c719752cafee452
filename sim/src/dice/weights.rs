//! A weighted choice that is made again and again.

use super::Roll;

/// The weights of `N` options, prepared so that a pick has no branch to mispredict.
#[derive(Clone, Debug)]
pub struct Weights<const N: usize> {
    /// Where each option's share of the draws ends. They are signed because SSE2 compares only those.
    ends: [i32; N],
}

impl<const N: usize> Weights<N> {
    const BITS: u32 = 30;

    /// The weights may have any sum, but none may be negative.
    pub fn new(weights: [f64; N]) -> Self {
        let (total, mut reached) = (weights.iter().sum::<f64>(), 0.0);
        let end = |weight| {
            reached += weight;
            (reached / total * f64::from(1 << Self::BITS)) as i32
        };
        Self { ends: if total > 0.0 { weights.map(end) } else { [0; N] } }
    }

    /// The index of an option, drawn in proportion to its weight, or the last if all are 0.
    /// Each chance is right to one in a billion.
    #[inline(always)]
    pub fn pick(&self, roll: Roll) -> usize {
        let draw = (roll.0 >> (u64::BITS - Self::BITS)) as i32;
        self.ends[..N - 1].iter().map(|&end| u32::from(end <= draw)).sum::<u32>() as usize
    }
}
