//! Stars, and which of their eight orbits hold planets.

use super::STARFLIGHT_1;
use super::planet::{Planet, PlanetRules, Zone};
use crate::prelude::*;

choice! {
    /// From the coolest to the hottest.
    pub enum StarClass { M = "m", K = "k", G = "g", F = "f", A = "a", B = "b", O = "o" }
}

parameters! {
    /// How common each star is, and where its planets orbit.
    pub struct Stars in "star" {
        /// How common each class is.
        weight: Per<StarClass, f64> = &[55.0, 33.0, 53.0, 79.0, 19.0, 22.0, 9.0] => range(0, 1e6, "weight").source(STARFLIGHT_1);
        /// The orbits of the ecosphere.
        ecosphere: Per<StarClass, Span<u32>> = &[(1, 3), (2, 4), (3, 5), (4, 6), (5, 7), (6, 8), (7, 8)]
            => range(1, 100, "orbit").source(STARFLIGHT_1);
        /// Orbits around a star.
        orbits: u32 = 8 => range(1, 32, "orbits").source(design());
        /// Chance that an orbit holds a planet.
        planet_chance: f64 = 0.25 => chance().source(design());
        /// Chance that a system has two stars.
        binary_chance: f64 = 0.1 => chance().source(assumed("the design hopes for a few"));
        /// Inner orbits that a pair keeps empty.
        binary_clears: u32 = 2 => range(0, 32, "orbits").source(assumed("the design's 'first few'"));
        /// Stars this many classes apart, or fewer, are twins.
        twin_gap: u32 = 1 => range(0, 6, "classes").source(design());
        /// Classes by which twins outshine the brighter of them.
        twin_bonus: u32 = 2 => range(0, 6, "classes").source(design());
        /// Classes by which any other pair does.
        pair_bonus: u32 = 1 => range(0, 6, "classes").source(design());
    }
}

bundle! {
    /// All the constants that it takes to roll one star system.
    pub struct StarSystemRules { stars: Stars, planets: PlanetRules }
}

#[derive(Clone, Debug)]
pub struct StarSystem {
    /// For a pair, the class of one star as bright as both.
    pub class: StarClass,
    pub is_binary: bool,
    pub planets: Vec<Planet>,
}

impl Stars {
    /// The class of one star as bright as both: that of the brighter, raised by a bonus.
    pub fn class_of_pair(&self, first: StarClass, second: StarClass) -> StarClass {
        let are_twins = first.index().abs_diff(second.index()) <= self.twin_gap as usize;
        let bonus = if are_twins { self.twin_bonus } else { self.pair_bonus };
        StarClass::ALL[(first.max(second).index() + bonus as usize).min(StarClass::ALL.len() - 1)]
    }
}

impl StarSystemRules {
    /// With `class`, the system is a single star of that class.
    pub fn system(&self, class: Option<StarClass>, dice: &mut Dice) -> StarSystem {
        let stars = &self.stars;
        let [first, second] =
            [(); 2].map(|()| dice.weighted(|class| stars.weight[class]).unwrap_or_default());
        let is_binary = dice.chance(stars.binary_chance) && class.is_none();
        let class =
            class.unwrap_or(if is_binary { stars.class_of_pair(first, second) } else { first });
        let ecosphere = stars.ecosphere[class];
        let planet = |orbit: u32| {
            let roll = dice.roll();
            let is_cleared = is_binary && orbit <= stars.binary_clears;
            (roll.is_under(stars.planet_chance) && !is_cleared).then(|| {
                let zone = match orbit {
                    _ if orbit < ecosphere.low => Zone::Near,
                    _ if orbit > ecosphere.high => Zone::Far,
                    _ => Zone::Ecosphere,
                };
                // Light falls with the square of the distance, and is 1 in the middle of the ecosphere.
                let nearness = f64::from(ecosphere.low + ecosphere.high) / 2.0 / f64::from(orbit);
                self.planets.planet(orbit, zone, nearness * nearness, &mut roll.follow_up())
            })
        };
        StarSystem { class, is_binary, planets: (1..=stars.orbits).filter_map(planet).collect() }
    }
}
