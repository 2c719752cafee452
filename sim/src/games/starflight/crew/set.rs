//! A set of crew members, held as one bit for each berth.

use super::BERTHS;
use crate::prelude::*;

/// Some of the crew. Iterating gives their berths, from the lowest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CrewSet(u32);

const SETS: usize = 1 << BERTHS;

/// The berths of each set, so that a pick needs no loop.
const LISTS: [[u8; BERTHS]; SETS] = {
    let (mut lists, mut set) = ([[0; BERTHS]; SETS], 0);
    while set < SETS {
        let (mut left, mut position) = (set, 0);
        while left > 0 {
            lists[set][position] = left.trailing_zeros() as u8;
            (left, position) = (left & (left - 1), position + 1);
        }
        set += 1;
    }
    lists
};

impl CrewSet {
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

    /// The member for whom `value` is lowest; among equals, the first. The set must not be empty.
    #[inline(always)]
    pub fn lowest(self, value: impl Fn(usize) -> u32) -> usize {
        // With the berth in the low bits of one number, finding the minimum takes no branch.
        let keys = self.map(|berth| u64::from(value(berth)) << u32::BITS | berth as u64);
        keys.fold(u64::MAX, u64::min) as u32 as usize
    }

    /// One of them, each as likely.
    #[inline(always)]
    pub fn pick(self, roll: Roll) -> Option<usize> {
        let position = roll.index(self.0.count_ones() as usize);
        (!self.is_empty()).then(|| LISTS[self.0 as usize % SETS][position].into())
    }
}

impl Iterator for CrewSet {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let berth = (!self.is_empty()).then_some(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(berth)
    }
}
