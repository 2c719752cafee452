//! A star with its planets, rolled again until it has some.

use super::accretion::Accretion;
use super::formation::Formation;
use super::planet::{Conditions, Planet};
use super::star::{Star, StarRules};
use crate::prelude::*;

parameters! {
    pub struct Regeneration in "regeneration" {
        /// Stars rolled for one system before it is left empty.
        max_tries: u32 = 50 => range(1, 200, "stars").source(assumed("a cap that the default odds never meet"));
    }
}

bundle! {
    /// All the constants that it takes to roll one star system.
    pub struct Generator {
        stars: StarRules,
        accretion: Accretion,
        formation: Formation,
        conditions: Conditions,
        regeneration: Regeneration,
    }
}

#[derive(Clone, Debug)]
pub struct System {
    pub star: Star,
    /// Empty only if the tries ran out.
    pub planets: Vec<Planet>,
    /// Stars that were rolled here and had no planets.
    pub barren_stars: u32,
}

impl Generator {
    /// Refuses weights under which no star or no planet could be rolled.
    pub fn check(&self) -> Result<(), Conflict> {
        self.stars.check().and(self.formation.check())
    }

    /// Rolls the planets of a star, of which there may be none.
    pub fn planets(&self, star: Star, dice: &mut Dice) -> Vec<Planet> {
        let count = self.accretion.count(star, dice);
        let mut dice = dice.roll().follow_up();
        let planet = |index| {
            let zone = self.accretion.zone(star, index, count, &mut dice);
            let kind = self.formation.planet_type(star, zone, &mut dice);
            self.conditions.planet(kind, zone, &mut dice)
        };
        (0..count).map(planet).collect()
    }

    /// Rolls stars until one has planets, or until the tries run out.
    pub fn system(&self, dice: &mut Dice) -> System {
        let mut barren_stars = 0;
        loop {
            let star = self.stars.star(dice);
            let planets = self.planets(star, dice);
            barren_stars += u32::from(planets.is_empty());
            if !planets.is_empty() || barren_stars >= self.regeneration.max_tries {
                return System { star, planets, barren_stars };
            }
        }
    }
}

impl System {
    pub fn is_habitable(&self) -> bool {
        self.planets.iter().any(|planet| planet.kind.is_habitable())
    }
}
