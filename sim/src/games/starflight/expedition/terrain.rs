//! The kinds of ground, and the mix of them at a landing site.

use super::super::STARFLIGHT_1;
use super::super::planet::{Heat, Planet, Surface};
use super::super::weather::Temperature;
use crate::dice::Weights;
use crate::prelude::*;

choice! {
    /// The kinds of ground that the vehicle can meet.
    pub enum Terrain {
        Liquid = "liquid", Ice = "ice", Lava = "lava", Rock = "rock", CarpetLife = "carpet_life",
        Snow = "snow", Sand = "sand", Mud = "mud", Crystal = "crystal",
    }
}

parameters! {
    /// Each row runs: liquid, ice, lava, rock, carpet life, snow, sand, mud, crystal.
    pub struct Terrains in "terrain" {
        /// The vehicle's speed. Ground with 0 destroys a vehicle that blunders into it.
        speed: Per<Terrain, u32> = &[3, 4, 0, 5, 5, 3, 3, 1, 5] => range(0, 5, "").usual(0, 5).source(STARFLIGHT_1);
        /// Efficiency, from amid worse ground to amid better.
        efficiency: Per<Terrain, Span<f64>> = &[
            (14.0, 14.0), (50.0, 80.0), (14.0, 14.0), (35.0, 70.0), (60.0, 99.0), (25.0, 45.0), (35.0, 60.0), (17.0, 30.0), (50.0, 90.0),
        ] => range(1, 100, "percent").source(assumed("within Starflight's 14 to 99")).except(&["liquid"], design());
        /// Density of minerals against the best ground.
        minerals: Per<Terrain, f64> = &[0.0, 0.4, 0.0, 1.0, 0.3, 0.4, 0.6, 0.3, 1.0] => share().usual(0, 1).source(assumed("bare, high ground is richest"));
        /// Density of life against the best ground.
        life: Per<Terrain, f64> = &[0.2, 0.1, 0.0, 0.4, 1.0, 0.2, 0.5, 0.9, 0.1] => share().usual(0, 1).source(assumed("low, soft ground is richest"));
        /// How common each ground is. Liquid needs water, lava a molten planet, and carpet life needs life.
        weight: Per<Temperature, Per<Terrain, f64>> = &[
            &[0.0, 30.0, 10.0, 35.0, 0.0, 30.0, 0.0, 0.0, 5.0],
            &[10.0, 0.0, 10.0, 35.0, 25.0, 0.0, 18.0, 10.0, 2.0],
            &[2.0, 0.0, 25.0, 45.0, 2.0, 0.0, 35.0, 0.0, 8.0],
        ] => range(0, 1e6, "weight").usual(0, 50).source(assumed("after the design's examples for cold and tropical sites"));
    }
}

/// The place where the ship comes down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// From 0 at sea level to 1 on the peaks. Minerals lie high, and recent ruins low.
    pub elevation: f64,
    /// From 0 at the equator to 1 at a pole.
    pub latitude: f64,
}

impl Spot {
    pub fn anywhere(dice: &mut Dice) -> Self {
        Self { elevation: dice.roll().unit(), latitude: dice.roll().unit() }
    }

    /// It is coldest at the poles and on the peaks.
    pub fn temperature(self, planet: &Planet) -> Temperature {
        let (coldest, grades) =
            (planet.heat.low.index(), planet.heat.high.index() - planet.heat.low.index());
        let warmth = 1.0 - (self.latitude + self.elevation) / 2.0;
        Heat::ALL[coldest + exact::round(warmth * grades as f64) as usize].temperature()
    }
}

/// The ground around one landing site.
pub struct TerrainMix {
    weights: [f64; Terrain::ALL.len()],
    efficiency: [f64; Terrain::ALL.len()],
    mix: Weights<{ Terrain::ALL.len() }>,
}

impl TerrainMix {
    pub fn new(rules: &Terrains, planet: &Planet, temperature: Temperature) -> Self {
        let weight = |index: usize| match Terrain::ALL[index] {
            Terrain::Liquid if !planet.has_water => 0.0,
            Terrain::Lava if planet.surface != Surface::Molten => 0.0,
            Terrain::CarpetLife if planet.life == 0.0 => 0.0,
            terrain => rules.weight[temperature][terrain],
        };
        let weights: [f64; Terrain::ALL.len()] = std::array::from_fn(weight);
        let efficiency =
            std::array::from_fn(|index| rules.efficiency_amid(Terrain::ALL[index], &weights));
        let mut mix = weights;
        if weights.iter().all(|&weight| weight == 0.0) {
            mix[Terrain::Rock.index()] = 1.0;
        }
        Self { weights, efficiency, mix: Weights::new(mix) }
    }

    /// The mean over the ground of something that depends on its efficiency.
    pub fn mean(&self, of_efficiency: impl Fn(f64) -> f64) -> f64 {
        let all: f64 = self.weights.iter().sum();
        let weighted = self
            .weights
            .iter()
            .zip(self.efficiency)
            .map(|(weight, efficiency)| weight * of_efficiency(efficiency));
        if all > 0.0 {
            weighted.sum::<f64>() / all
        } else {
            of_efficiency(self.efficiency[Terrain::Rock.index()])
        }
    }

    /// The next stretch of ground.
    #[inline(always)]
    pub fn stretch(&self, roll: Roll) -> Terrain {
        Terrain::ALL[self.mix.pick(roll)]
    }

    #[inline(always)]
    pub fn efficiency(&self, terrain: Terrain) -> f64 {
        self.efficiency[terrain.index()]
    }

    /// Of equals, the one ahead.
    #[inline(always)]
    pub fn easier(&self, ahead: Terrain, aside: Terrain) -> Terrain {
        let is_easier = self.efficiency(aside) > self.efficiency(ahead);
        std::hint::select_unpredictable(is_easier, aside, ahead)
    }
}

impl Terrains {
    /// A square lies as high in its range as the share of its neighbours that are better than it.
    /// Water and lava count as the best; its own kind counts half.
    pub fn efficiency_amid(&self, terrain: Terrain, neighbours: &[f64; Terrain::ALL.len()]) -> f64 {
        let own = self.efficiency[terrain];
        let better = |(&other, weight): (&Terrain, &f64)| match other {
            _ if other == terrain => weight / 2.0,
            Terrain::Liquid | Terrain::Lava => *weight,
            _ => weight * f64::from(self.efficiency[other].at(0.5) > own.at(0.5)),
        };
        let all: f64 = neighbours.iter().sum();
        if all > 0.0 {
            own.at(Terrain::ALL.iter().zip(neighbours).map(better).sum::<f64>() / all)
        } else {
            own.low
        }
    }
}
