//! Counter-based random numbers: each roll is computed from the number of its turn. A run can then
//! skip the turns in which nothing happens, and still share its rolls with a run that does not.

use super::{GOLDEN_RATIO, Roll, if_else, scramble};

/// A set of turns within one block, held as one bit for each. Iterating starts at the earliest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TurnMask(u64);

impl TurnMask {
    /// The number of turns in a block.
    pub const BLOCK: u32 = u64::BITS;
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// Every turn of the block.
    pub const ALL: Self = Self(u64::MAX);

    /// The turns from 0 up to, but not including, `end`.
    #[inline(always)]
    pub fn before(end: u32) -> Self {
        Self(!u64::MAX.unbounded_shl(end))
    }

    /// `count` turns in a row, starting at `first`.
    #[inline(always)]
    pub fn stretch(first: u32, count: u32) -> Self {
        Self(Self::before(count).0 << first)
    }

    /// Adds all the turns after `turn` if `are_in`, and otherwise removes them.
    #[inline(always)]
    pub fn with_all_after(self, turn: u32, are_in: bool) -> Self {
        let later = !1 << turn;
        Self(if_else(are_in, self.0 | later, self.0 & !later))
    }

    /// Each turn in order, with `false`; a turn that is also in `twice` comes again, with `true`.
    /// This is one flat loop, because the CPU would mispredict a loop within a loop.
    #[inline(always)]
    pub fn with_repeats(mut self, twice: Self) -> impl Iterator<Item = (u32, bool)> {
        let mut is_repeat = false;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let (turn, was_repeat) = (self.first()?, is_repeat);
                is_repeat = !is_repeat & twice.has(turn);
                self.0 &= !(u64::from(!is_repeat) << turn);
                Some((turn, was_repeat))
            },
        )
    }

    #[inline(always)]
    fn first(self) -> Option<u32> {
        (self.0 != 0).then_some(self.0.trailing_zeros())
    }

    /// Whether the set contains `turn`.
    #[inline(always)]
    pub fn has(self, turn: u32) -> bool {
        (self.0 >> turn) & 1 == 1
    }

    /// The number of turns in the set.
    #[inline(always)]
    pub fn size(self) -> u32 {
        self.0.count_ones()
    }

    /// The earliest turn of the set from `turn` on, or [`Self::BLOCK`] if there is none.
    #[inline(always)]
    pub fn next_from(self, turn: u32) -> u32 {
        (self.0 & (u64::MAX << turn)).trailing_zeros()
    }
}

impl std::ops::BitAnd for TurnMask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Iterator for TurnMask {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        let turn = self.first()?;
        self.0 &= self.0 - 1;
        Some(turn)
    }
}

/// The rolls of one block of turns, which can be read in any order.
///
/// Each roll is the output of SplitMix64 at a fixed offset from the start of the block.
#[derive(Clone, Copy, Debug)]
pub struct CounterRng(u64);

impl CounterRng {
    const ROLLS_PER_TURN: u32 = 2;
    /// Binary digits that `under` compares between two tests for a tie. Ten rarely leave one.
    const DIGITS: u32 = 10;

    /// A generator that is seeded by `roll`. Each `index` gives an independent one.
    #[inline(always)]
    pub fn new(roll: Roll, index: u64) -> Self {
        Self(scramble(roll.0.wrapping_add(index.wrapping_mul(GOLDEN_RATIO))))
    }

    #[inline(always)]
    fn counter(self, offset: u32) -> u64 {
        self.0.wrapping_add(u64::from(offset).wrapping_mul(GOLDEN_RATIO))
    }

    /// Moves on to the rolls of the next block.
    #[inline(always)]
    pub fn next_block(&mut self) {
        self.0 = self.counter(u64::BITS + TurnMask::BLOCK * Self::ROLLS_PER_TURN);
    }

    /// A turn's first or second roll.
    #[inline(always)]
    pub fn roll(self, turn: u32, nth: u32) -> Roll {
        debug_assert!(turn < TurnMask::BLOCK && nth < Self::ROLLS_PER_TURN);
        Roll(scramble(self.counter(u64::BITS + turn * Self::ROLLS_PER_TURN + nth)))
    }

    /// Rolls for all the turns `among` these at once. For each chance, returns those that succeed.
    ///
    /// All chances are held against the same roll of a turn, which is independent of [`Self::roll`].
    #[inline(always)]
    pub fn under<const N: usize>(self, chances: [f64; N], among: TurnMask) -> [TurnMask; N] {
        // This is bit slicing: one draw holds one binary digit of every turn's roll. The first
        // digit that differs from the chance's decides whether the roll is under it.
        let chances = chances.map(|chance| (chance * u64::MAX as f64) as u64);
        let (mut under, mut tied) = ([0; N], [among.0; N]);
        for group in 0..u64::BITS / Self::DIGITS {
            for digit in (0..Self::DIGITS).map(|digit| group * Self::DIGITS + digit) {
                let draw = scramble(self.counter(digit));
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
        under.map(TurnMask)
    }
}
