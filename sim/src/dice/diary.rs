//! Luck that belongs to a turn, so that a run can skip the turns in which nothing happens and
//! still be paired turn by turn with a run that does not.

use super::{GOLDEN_RATIO, Roll, scramble};

/// A set of the numbers under [`Turns::PAGE`]. It iterates from the lowest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turns(u64);

impl Turns {
    pub const PAGE: u32 = u64::BITS;
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    #[inline(always)]
    pub fn before(end: u32) -> Self {
        Self(!u64::MAX.unbounded_shl(end))
    }

    #[inline(always)]
    pub fn only(turn: u32) -> Self {
        Self(1 << turn)
    }

    /// With all the turns after `turn` put in, or else taken out.
    #[inline(always)]
    pub fn with_all_after(self, turn: u32, are_in: bool) -> Self {
        let later = !1 << turn;
        Self(std::hint::select_unpredictable(are_in, self.0 | later, self.0 & !later))
    }

    #[inline(always)]
    pub fn without_if(self, turn: u32, is_out: bool) -> Self {
        Self(self.0 & !(u64::from(is_out) << turn))
    }

    #[inline(always)]
    pub fn first(self) -> Option<u32> {
        (self.0 != 0).then_some(self.0.trailing_zeros())
    }

    #[inline(always)]
    pub fn has(self, turn: u32) -> bool {
        (self.0 >> turn) & 1 == 1
    }

    #[inline(always)]
    pub fn size(self) -> u32 {
        self.0.count_ones()
    }

    /// The lowest that is at least `turn`, or else [`Self::PAGE`].
    #[inline(always)]
    pub fn next_from(self, turn: u32) -> u32 {
        (self.0 & (u64::MAX << turn)).trailing_zeros()
    }
}

impl std::ops::BitAnd for Turns {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Iterator for Turns {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        let turn = self.first()?;
        self.0 &= self.0 - 1;
        Some(turn)
    }
}

/// The rolls of one page of turns, to be read in any order: places in the sequence of SplitMix64.
#[derive(Clone, Copy, Debug)]
pub struct Diary(u64);

impl Diary {
    const ROLLS_PER_TURN: u32 = 2;
    /// Binary digits compared at a go. So many rarely leave a tie, which costs a branch.
    const DIGITS: u32 = 10;

    /// One of the diaries that a roll sets off.
    #[inline(always)]
    pub fn new(roll: Roll, index: u64) -> Self {
        Self(scramble(roll.0.wrapping_add(index.wrapping_mul(GOLDEN_RATIO))))
    }

    #[inline(always)]
    fn place(self, line: u32) -> u64 {
        self.0.wrapping_add(u64::from(line).wrapping_mul(GOLDEN_RATIO))
    }

    #[inline(always)]
    pub fn turn_page(&mut self) {
        self.0 = self.place(u64::BITS + Turns::PAGE * Self::ROLLS_PER_TURN);
    }

    /// A turn's first or second roll.
    #[inline(always)]
    pub fn roll(self, turn: u32, nth: u32) -> Roll {
        debug_assert!(turn < Turns::PAGE && nth < Self::ROLLS_PER_TURN);
        Roll(scramble(self.place(u64::BITS + turn * Self::ROLLS_PER_TURN + nth)))
    }

    /// Each turn has one more roll, of 60 bits. For each chance, the turns `among` these in which
    /// that roll is under it.
    #[inline(always)]
    pub fn under<const N: usize>(self, chances: [f64; N], among: Turns) -> [Turns; N] {
        // A draw is one binary digit of every turn's roll, and the first that differs from the
        // chance's digit decides.
        let chances = chances.map(|chance| (chance * u64::MAX as f64) as u64);
        let (mut under, mut tied) = ([0; N], [among.0; N]);
        for group in 0..u64::BITS / Self::DIGITS {
            for digit in (0..Self::DIGITS).map(|digit| group * Self::DIGITS + digit) {
                let draw = scramble(self.place(digit));
                for (index, chance) in chances.iter().enumerate() {
                    let bound = ((chance << digit).cast_signed() >> 63).cast_unsigned();
                    let decided = tied[index] & (draw ^ bound);
                    under[index] |= decided & bound;
                    tied[index] ^= decided;
                }
            }
            if tied.iter().fold(0, |any, tied| any | tied) == 0 {
                break;
            }
        }
        under.map(Turns)
    }
}
