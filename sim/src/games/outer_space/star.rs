//! What shines at the centre of a system.

use std::fmt;

use super::LATER_GENERATOR;
use crate::prelude::*;

choice! {
    /// How large a star is, from the largest to the smallest.
    pub enum Size { Supergiant = "supergiant", Giant = "giant", Standard = "standard", Dwarf = "dwarf" }
}

choice! {
    /// From the hottest to the coolest.
    pub enum Class { O = "o", B = "b", A = "a", F = "f", G = "g", K = "k", M = "m" }
}

/// What lies at the centre of a system.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Star {
    /// An ordinary star, with its size and spectral class.
    Shining(Size, Class),
    /// A collapsed star, which rarely has a planet.
    Neutron,
    /// A black hole other than the galaxy's central one. It counts as a star.
    BlackHole,
}

parameters! {
    /// How common each kind of star is.
    pub struct StarRules in "stellar" {
        /// How common each size and class of star is.
        weight: Per<Size, Per<Class, f64>> = &[
            &[0.0, 9.0, 10.0, 20.0, 20.0, 20.0, 20.0],
            &[0.0, 0.0, 0.0, 400.0, 500.0, 4500.0, 4500.0],
            &[10_000.0, 10_000.0, 10_000.0, 80_000.0, 105_000.0, 240_000.0, 465_000.0],
            &[0.0, 10_000.0, 20_000.0, 20_000.0, 10_000.0, 9500.0, 0.0],
        ] => range(0, 1e6, "weight").source(LATER_GENERATOR);
        /// Chance that a star is rolled as a black hole.
        black_hole_chance: f64 = 0.000_05 => chance().usual(0, 0.01).source(design());
        /// Chance that any other is rolled as a neutron star.
        neutron_chance: f64 = 0.000_495 => chance().usual(0, 0.01).source(LATER_GENERATOR);
    }
}

impl StarRules {
    /// Refuses weights under which no star could be rolled.
    pub fn check(&self) -> Result<(), Conflict> {
        if Size::ALL.iter().all(|&size| self.weight_of(size) == 0.0) {
            return Err(Conflict("Every `stellar.weight` is 0: give some star a weight.".into()));
        }
        Ok(())
    }

    fn weight_of(&self, size: Size) -> f64 {
        self.weight[size].rows().iter().sum()
    }

    /// Rolls for a black hole, then for a neutron star, and otherwise for a size and class.
    pub fn star(&self, dice: &mut Dice) -> Star {
        let is_black_hole = dice.chance(self.black_hole_chance);
        let is_neutron = dice.chance(self.neutron_chance);
        let size = dice.weighted(|size| self.weight_of(size)).unwrap_or_default();
        let class = dice.weighted(|class| self.weight[size][class]).unwrap_or_default();
        match (is_black_hole, is_neutron) {
            (true, _) => Star::BlackHole,
            (_, true) => Star::Neutron,
            _ => Star::Shining(size, class),
        }
    }
}

impl Star {
    /// Only these stars have marginal and terrestrial planets.
    pub fn is_sunlike(self) -> bool {
        matches!(self, Self::Shining(_, Class::F | Class::G | Class::K))
    }

    /// Dwarfs and collapsed stars are dim: all their planets lie in the outer zone.
    pub fn is_dim(self) -> bool {
        matches!(self, Self::Shining(Size::Dwarf, _) | Self::Neutron | Self::BlackHole)
    }
}

impl fmt::Display for Star {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shining(size, class) => write!(out, "{size} {class:?} star"),
            Self::Neutron => out.write_str("neutron star"),
            Self::BlackHole => out.write_str("black hole"),
        }
    }
}
