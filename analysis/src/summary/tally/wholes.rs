//! Counting whole numbers.

use std::ops::Range;

use super::DECOYS;

/// A counter for each whole number that fits 16 bits, as most metrics do.
pub struct Wholes {
    /// The counts go down from 0, so that the overflow marks a number's first run at no extra cost.
    runs: Box<[u32; 1 << 16]>,
    /// Each number that has come, with the offset of its first run.
    seen: Vec<(i16, u32)>,
}

/// The whole numbers that can be counted here. The counters below them are the [`DECOYS`].
pub const WHOLES: Range<f64> = i16::MIN as f64 + DECOYS as f64..i16::MAX as f64;

/// Returns the runs at each end, and whether those between are all whole numbers.
#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512dq+avx512vl+avx512vbmi2",
    "x86_64+avx2"
))]
pub fn narrow(values: &[f64], [min, max]: [f64; 2], numbers: &mut [u16]) -> ([u32; 2], bool) {
    // Adding this leaves the nearest whole number in the low bits.
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let (mut lows, mut highs, mut misfits) = (0_u64, 0_u64, 0);
    for (index, (number, &value)) in numbers.iter_mut().zip(values).enumerate() {
        let (shifted, is_between) = (value + SHIFT, (min < value) & (value < max));
        let decoy = (1 << 15) + index as u64 % u64::from(DECOYS);
        *number = if is_between { shifted.to_bits() } else { decoy } as u16;
        misfits |= if is_between { (shifted - SHIFT).to_bits() ^ value.to_bits() } else { 0 };
        lows += u64::from(value == min);
        highs += u64::from(value == max);
    }
    ([lows as u32, highs as u32], misfits == 0)
}

impl Wholes {
    pub fn new() -> Self {
        let runs = vec![0; 1 << 16].try_into().expect("the lengths are equal");
        Self { runs, seen: Vec::new() }
    }

    pub fn add(&mut self, numbers: &[u16], first_offset: u32) {
        let runs = &mut *self.runs;
        let mut count = |offset: usize, number: u16| {
            let is_first;
            (runs[usize::from(number)], is_first) = runs[usize::from(number)].overflowing_sub(1);
            if is_first {
                std::hint::cold_path();
                self.seen.push((number as i16, first_offset + offset as u32));
            }
        };
        let (groups, rest) = numbers.as_chunks::<8>();
        for (group, numbers) in groups.iter().enumerate() {
            (0..8).for_each(|index| count(8 * group + index, numbers[index]));
        }
        rest.iter()
            .enumerate()
            .for_each(|(index, &number)| count(8 * groups.len() + index, number));
    }

    pub fn drain(&mut self, mut take: impl FnMut(f64, u32, u32)) {
        for (number, offset) in self.seen.drain(..) {
            let runs = std::mem::take(&mut self.runs[usize::from(number as u16)]).wrapping_neg();
            if WHOLES.contains(&number.into()) {
                take(number.into(), runs, offset);
            }
        }
    }
}
