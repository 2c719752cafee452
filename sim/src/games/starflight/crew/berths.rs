//! A set of the crew's berths.

use super::BERTHS;
use crate::prelude::*;

/// It iterates from the lowest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Berths(u32);

const SETS: usize = 1 << BERTHS;

/// The berths of each set, so that a pick needs no loop.
const LISTS: [[u8; BERTHS]; SETS] = {
    let (mut lists, mut set) = ([[0; BERTHS]; SETS], 0);
    while set < SETS {
        let (mut left, mut place) = (set, 0);
        while left > 0 {
            lists[set][place] = left.trailing_zeros() as u8;
            (left, place) = (left & (left - 1), place + 1);
        }
        set += 1;
    }
    lists
};

impl Berths {
    pub const ALL: Self = Self(SETS as u32 - 1);

    #[inline(always)]
    pub(super) fn those(flags: impl Iterator<Item = bool>) -> Self {
        Self(flags.enumerate().fold(0, |set, (berth, flag)| set | u32::from(flag) << berth))
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn without_if(self, berth: usize, is_out: bool) -> Self {
        Self(self.0 & !(u32::from(is_out) << berth))
    }

    /// One of them, each as likely.
    #[inline(always)]
    pub fn pick(self, roll: Roll) -> Option<usize> {
        let place = roll.index(self.0.count_ones() as usize);
        (!self.is_empty()).then(|| LISTS[self.0 as usize % SETS][place].into())
    }
}

impl std::ops::BitAnd for Berths {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Iterator for Berths {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let berth = (!self.is_empty()).then_some(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(berth)
    }
}
