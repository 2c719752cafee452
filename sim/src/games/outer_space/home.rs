//! The players' home systems, added in the outer region.

use super::accretion::Zone;
use super::disc::{Disc, Place};
use super::formation::PlanetType;
use super::planet::{Conditions, Planet};
use crate::prelude::*;

parameters! {
    pub struct HomeRules in "homeworld" {
        /// How far out the homes lie, evenly spaced, as a share of the galaxy's radius.
        ring: f64 = 0.75 => share().source(assumed("in the outer region, with room before the rim"));
        /// Chance that a home's third planet is cold and not rock.
        cold_chance: f64 = 0.5 => chance().source(assumed("the guide names both"));
        /// Every player gets a copy of one home system.
        identical: bool = false => options().source(assumed("the guide fixes only the types"));
    }
}

#[derive(Clone, Debug)]
pub struct Home {
    pub place: Place,
    pub planets: [Planet; 3],
}

impl HomeRules {
    pub fn homes(
        &self,
        players: u32,
        disc: &Disc,
        conditions: &Conditions,
        seed: u64,
    ) -> Vec<Home> {
        let home = |player: u32| {
            let owner = if self.identical { 0 } else { player };
            let mut dice = Dice::new(seed, const { Stream::named("homeworld") }.of(owner.into()));
            let is_cold = dice.chance(self.cold_chance);
            let planets = [
                (PlanetType::Terrestrial, Zone::Middle),
                (PlanetType::Hostile, Zone::Inner),
                (if is_cold { PlanetType::Cold } else { PlanetType::Rock }, Zone::Outer),
            ];
            Home {
                place: disc.place(self.ring, f64::from(player) / f64::from(players)),
                planets: planets.map(|(kind, zone)| conditions.planet(kind, zone, &mut dice)),
            }
        };
        (0..players).map(home).collect()
    }
}
