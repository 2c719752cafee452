//! How many planets a star has, and in which zones.

use super::LATER_GENERATOR;
use super::star::{Class, Size, Star};
use crate::prelude::*;

choice! {
    /// How far from its star a planet orbits.
    pub enum Zone { Inner = "inner", Middle = "middle", Outer = "outer" }
}

choice! {
    /// Stars that share a count of planets. A remnant is a neutron star or a black hole.
    pub enum Family {
        Giant = "giant", Ob = "o_b", A = "a", Fg = "f_g", K = "k", M = "m",
        Dwarf = "dwarf", Remnant = "remnant",
    }
}

parameters! {
    pub struct Accretion in "accretion" {
        /// Chance that a star rolls for planets at all.
        chance: Per<Family, f64> = &[0.25, 0.25, 0.75, 0.95, 0.95, 0.95, 0.95, 0.05]
            => chance().source(LATER_GENERATOR).except(&["dwarf"], assumed("as for the common stars"));
        /// Planets of a star that does, each count as likely.
        planets: Per<Family, Span<u32>> = &[(1, 3), (1, 5), (1, 5), (2, 8), (1, 7), (1, 3), (0, 1), (0, 1)]
            => range(0, 16, "planets").source(design());
        /// Every star but a dim one shifts its planets outward, not only those of class F, G and K.
        all_shift_outward: bool = false => options().source(assumed("the other reading, which the later generator takes"));
        /// A shifted system of this many planets has one in the inner zone.
        inner_from: u32 = 4 => range(1, 17, "planets").source(LATER_GENERATOR);
        /// A shifted system of this many has two in the middle zone instead of one.
        second_middle_from: u32 = 6 => range(1, 17, "planets").source(LATER_GENERATOR);
    }
}

impl Family {
    /// Size comes before class.
    pub fn of(star: Star) -> Self {
        match star {
            Star::Neutron | Star::BlackHole => Self::Remnant,
            Star::Shining(Size::Supergiant | Size::Giant, _) => Self::Giant,
            Star::Shining(Size::Dwarf, _) => Self::Dwarf,
            Star::Shining(Size::Standard, Class::O | Class::B) => Self::Ob,
            Star::Shining(Size::Standard, Class::A) => Self::A,
            Star::Shining(Size::Standard, Class::F | Class::G) => Self::Fg,
            Star::Shining(Size::Standard, Class::K) => Self::K,
            Star::Shining(Size::Standard, Class::M) => Self::M,
        }
    }
}

impl Accretion {
    pub fn count(&self, star: Star, dice: &mut Dice) -> u32 {
        let family = Family::of(star);
        let has_disc = dice.chance(self.chance[family]);
        let count = dice.whole(self.planets[family]);
        if has_disc { count } else { 0 }
    }

    /// The zone of the planet at `index`, from 0, among `count`.
    pub fn zone(&self, star: Star, index: u32, count: u32, dice: &mut Dice) -> Zone {
        let anywhere = dice.any();
        if star.is_dim() {
            Zone::Outer
        } else if self.all_shift_outward || matches!(Family::of(star), Family::Fg | Family::K) {
            self.shifted_zone(index, count)
        } else {
            anywhere
        }
    }

    fn shifted_zone(&self, index: u32, count: u32) -> Zone {
        let inner = u32::from(count >= self.inner_from);
        let middle = 1 + u32::from(count >= self.second_middle_from);
        match index {
            _ if index < inner => Zone::Inner,
            _ if index < inner + middle => Zone::Middle,
            _ => Zone::Outer,
        }
    }
}
