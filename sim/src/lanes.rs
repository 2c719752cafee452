//! Playing several seeds side by side with the CPU's vector instructions (SIMD).
//!
//! Each seed has a *lane*. A rule is written for the state of one run and applied to every lane in a
//! loop. Because each field of the state is kept in an array of its own (a structure of arrays), the
//! compiler can turn that loop into vector instructions. A single run is the same code with one lane.

use crate::dice::{Dice, DiceRow, Roll};

/// For [`Model::play_many`](crate::Model::play_many): plays `width` seeds at a time with
/// `play_from`, which gets the first of them, and then records the `outcome` of each lane.
#[inline(always)]
pub fn side_by_side<Played, O>(
    (first_seed, runs, width): (u64, usize, usize),
    play_from: impl Fn(u64) -> Played,
    outcome: impl Fn(&Played, usize) -> O,
    mut record: impl FnMut(usize, O),
) {
    for group in 0..runs.div_ceil(width) {
        let first = group * width;
        let played = play_from(first_seed + first as u64);
        for lane in 0..width.min(runs - first) {
            record(first + lane, outcome(&played, lane));
        }
    }
}

/// Dice for `N` lanes. Ordinary [`Dice`] serve a single lane.
pub(crate) trait LaneDice<const N: usize> {
    fn roll_for(&mut self, lane: usize) -> Roll;
}

impl LaneDice<1> for Dice {
    #[inline(always)]
    fn roll_for(&mut self, _: usize) -> Roll {
        self.roll()
    }
}

impl<const N: usize> LaneDice<N> for DiceRow<N> {
    #[inline(always)]
    fn roll_for(&mut self, lane: usize) -> Roll {
        self.roll(lane)
    }
}

/// Declares the state of one run and, under the name after `in`, that of `N` runs side by side.
macro_rules! lanes {
    ($(#[$about:meta])* pub struct $name:ident in $lanes:ident {
        $($(#[$doc:meta])* $field:ident: $type:ty,)+
    }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name { $($(#[$doc])* pub $field: $type),+ }

        pub(crate) struct $lanes<const N: usize> { $($field: [$type; N]),+ }

        impl<const N: usize> $lanes<N> {
            /// Every lane starts in the same state.
            #[inline(always)]
            pub fn all(state: $name) -> Self {
                Self { $($field: [state.$field; N]),+ }
            }

            #[inline(always)]
            pub fn lane(&self, lane: usize) -> $name {
                $name { $($field: self.$field[lane]),+ }
            }

            /// Applies a rule to each lane. Returns whether it returned `true` for any.
            #[inline(always)]
            pub fn each(&mut self, mut rule: impl FnMut(&mut $name, usize) -> bool) -> bool {
                let mut count = 0;
                for lane in 0..N {
                    let mut state = self.lane(lane);
                    count += u32::from(rule(&mut state, lane));
                    $(self.$field[lane] = state.$field;)+
                }
                count > 0
            }
        }
    };
}
pub(crate) use lanes;
