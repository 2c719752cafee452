//! What the place of a battle does to it.

use super::gunnery::Weapon;
use crate::prelude::*;

choice! {
    pub enum Terrain { Open = "open_space", Nebula = "nebula", NearStar = "near_star" }
}

parameters! {
    pub struct TerrainRules in "battlefield" {
        /// The power of energy weapons in a nebula.
        nebula_energy: f64 = 0.5 => share().source(design());
        /// What is left of detection in a nebula.
        nebula_detection: f64 = 0.25 => share().source(assumed("the design says only that it is reduced"));
        /// Taken from the chance to hit in a nebula, for each unit of distance.
        nebula_blur: f64 = 0.04 => chance().source(assumed("felt at long range alone"));
        /// Particle damage to every craft in each round in a nebula, at the rated speed.
        nebula_damage: f64 = 1.0 => range(0, 1e6, "hull points").source(assumed("a fighter lasts 100 rounds"));
        /// Heat damage to every craft in each round near a star.
        heat_damage: f64 = 3.0 => range(0, 1e6, "hull points").source(assumed("a fighter lasts little more than one battle"));
    }
}

impl TerrainRules {
    pub fn power(&self, terrain: Terrain, weapon: Weapon) -> f64 {
        if (terrain, weapon) == (Terrain::Nebula, Weapon::Energy) {
            self.nebula_energy
        } else {
            1.0
        }
    }

    pub fn detection(&self, terrain: Terrain) -> f64 {
        if terrain == Terrain::Nebula { self.nebula_detection } else { 1.0 }
    }

    pub fn blur(&self, terrain: Terrain, distance: f64) -> f64 {
        if terrain == Terrain::Nebula { self.nebula_blur * distance } else { 0.0 }
    }

    /// The damage in one round to a craft at some multiple of its rated speed, and what it counts as.
    pub fn hazard(&self, terrain: Terrain, speed: f64) -> Option<(f64, Weapon)> {
        match terrain {
            Terrain::Open => None,
            Terrain::Nebula => Some((self.nebula_damage * speed, Weapon::Particle)),
            Terrain::NearStar => Some((self.heat_damage, Weapon::Energy)),
        }
    }
}
