//! What lies on a planet: deposits, lifeforms, ruins and sentients.

use super::super::cargo::{Artifact, Lot};
use super::super::minerals::{Mineral, MineralPrices};
use super::super::planet::{Natives, Planet, Tech};
use super::super::{LOST_COLONY, STARFLIGHT_1, credits};
use crate::dice::Weights;
use crate::prelude::*;

choice! {
    pub enum Species {
        PopBerry = "pop_berry", RocketMelon = "rocket_melon", GreenBalloon = "green_balloon",
        FunnelTree = "funnel_tree", VacuumSlug = "vacuum_slug", BrassHarpooner = "brass_harpooner",
        SpinningCrab = "spinning_crab", EightLeggedRhino = "eight_legged_rhino",
        AcidSquirter = "acid_squirter", PoisonGlider = "poison_glider",
    }
}

choice! {
    /// A planet's three listed minerals, and any other.
    pub enum Vein { First = "first", Second = "second", Third = "third", Other = "other" }
}

choice! {
    pub enum Ruin { Ancient = "ancient", Recent = "recent" }
}

parameters! {
    pub struct Geology in "mineral" {
        /// Each mineral is this share as common as the next cheaper one.
        rarity: f64 = 0.85 => range(0.01, 1, "share").source(assumed("the dearest is 1 in 160"));
        /// How often a deposit is of each of the planet's three listed minerals, or of any.
        vein_weight: Per<Vein, f64> = &[50.0, 25.0, 15.0, 10.0] => range(0, 1e6, "weight").source(STARFLIGHT_1);
        /// Size of a deposit, of endurium too.
        deposit: Span<f64> = (1.0, 9.9) => range(0.01, 1000, "m³").source(design());
        /// Factor on the density of minerals, from sea level to the peaks.
        elevation_factor: Span<f64> = (0.5, 1.5) => range(0, 10, "times").source(assumed("the design says only that it matters"));
    }

    pub struct Wildlife in "lifeform" {
        /// What starport pays for one.
        value: Per<Species, f64> = &[400.0, 300.0, 175.0, 300.0, 1230.0, 1800.0, 560.0, 1165.0, 335.0, 345.0] => credits().source(LOST_COLONY);
        /// The room that one takes.
        size: Per<Species, f64> = &[1.0, 3.0, 6.0, 16.0, 2.0, 8.0, 1.0, 7.0, 2.0, 2.0] => range(0.01, 1000, "m³").source(LOST_COLONY);
        /// How fast it runs.
        speed: Per<Species, u32> = &[0, 0, 2, 0, 2, 3, 3, 3, 1, 3] => range(0, 10, "").source(LOST_COLONY);
        /// How dangerous it is. One with any danger attacks, and must be stunned.
        danger: Per<Species, u32> = &[0, 0, 0, 0, 0, 4, 5, 6, 7, 9] => range(0, 100, "").usual(0, 10).source(LOST_COLONY);
        /// Species on one planet.
        species: u32 = 5 => range(1, 10, "species").source(design());
        /// Force of an attack for each point of danger, before durability.
        force: f64 = 10.0 => range(0, 10_000, "points").source(LOST_COLONY);
        /// Chance that an attack hits.
        hit_chance: f64 = 0.8 => chance().source(design());
        /// The same with the flat device, which shields the vehicle.
        shielded_hit_chance: f64 = 0.2 => chance().source(design());
        /// Chance that a shot stuns. After each miss the creature attacks.
        stun_chance: f64 = 0.6 => range(0.01, 1, "chance").source(assumed("two attacks in three catches"));
        /// Chance for each point of speed that a harmless creature gets away.
        flight_chance: f64 = 0.1 => chance().source(assumed("most are caught"));
    }

    pub struct Ruins in "ruin" {
        /// Ruins in a square, on a planet that has them. Recent ones thin out to none on the peaks.
        density: Per<Ruin, f64> = &[0.0006, 0.0012] => range(0, 0.1, "per square").source(assumed("about one in a day's drive"));
        /// Chance that a ruin holds a curio.
        curio_chance: Per<Ruin, f64> = &[0.1, 0.2] => chance().source(design());
        /// What starport pays for a curio.
        curio_value: Span<f64> = (2000.0, 12_000.0) => credits().source(assumed("a vehicle's load of minerals"));
        /// The room that a curio takes.
        curio_size: f64 = 1.0 => range(0.01, 1000, "m³").source(assumed("small"));
        /// Chance that a curio is one of the five artifacts that have a use.
        artifact_chance: f64 = 0.3 => chance().source(assumed("an explorer finds a few in a year"));
    }

    pub struct Sentients in "native" {
        /// Days for which natives attack after they were fired on.
        grudge_days: f64 = 5.0 => range(0, 1e6, "days").source(design());
        /// Attacks in an hour on a vehicle among hostile natives.
        attack_rate: f64 = 0.15 => range(0, 10, "per hour").source(assumed("a few in a day's drive"));
        /// Force of an attack, before durability.
        force: Per<Tech, f64> = &[30.0, 60.0, 120.0, 240.0] => range(0, 10_000, "points").source(assumed("doubles with each age"));
    }
}

/// The minerals and species that one planet has.
pub struct Endowment {
    listed: [Mineral; Vein::ALL.len() - 1],
    species: [Species; Species::ALL.len()],
}

pub type Veins = Weights<{ Vein::ALL.len() }>;

impl Geology {
    fn any_mineral(&self, dice: &mut Dice) -> Mineral {
        let mut weights = [1.0; Mineral::ALL.len()];
        (1..weights.len()).for_each(|rank| weights[rank] = weights[rank - 1] * self.rarity);
        dice.weighted(|mineral: Mineral| weights[mineral.index()]).unwrap_or_default()
    }

    pub fn veins(&self) -> Veins {
        Weights::new(std::array::from_fn(|index| self.vein_weight[Vein::ALL[index]]))
    }

    #[inline]
    pub fn roll_deposit(
        &self,
        prices: &MineralPrices,
        (endowment, veins): (&Endowment, &Veins),
        roll: Roll,
    ) -> (Mineral, Lot) {
        let [size, vein] = roll.split();
        let volume = self.deposit.at(size.unit());
        let listed = endowment.listed.get(veins.pick(vein)).copied();
        let mineral = listed.unwrap_or_else(|| self.any_mineral(&mut roll.follow_up()));
        (mineral, Lot::of(volume, prices.value[mineral]))
    }

    /// The mean value of a cubic metre of the listed minerals, which a scan shows.
    pub fn listed_value(&self, prices: &MineralPrices, endowment: &Endowment) -> f64 {
        let veins = || self.vein_weight.rows().iter().zip(endowment.listed);
        let weight: f64 = veins().map(|(weight, _)| weight).sum();
        if weight > 0.0 {
            veins().map(|(share, mineral)| share * prices.value[mineral]).sum::<f64>() / weight
        } else {
            0.0
        }
    }
}

impl Endowment {
    pub fn of(geology: &Geology, planet: &Planet) -> Self {
        let mut dice = planet.key.follow_up();
        let listed = [(); _].map(|()| geology.any_mineral(&mut dice));
        let mut species: [Species; Species::ALL.len()] =
            std::array::from_fn(|index| Species::ALL[index]);
        (0..species.len())
            .for_each(|index| species.swap(index, index + dice.index(Species::ALL.len() - index)));
        Self { listed, species }
    }

    pub fn any_species(&self, wildlife: &Wildlife, dice: &mut Dice) -> Species {
        self.species[dice.index(wildlife.species as usize)]
    }
}

pub enum Curio {
    ForSale(Lot),
    Useful(Artifact),
}

impl Ruins {
    pub fn search(&self, ruin: Ruin, dice: &mut Dice) -> Option<Curio> {
        let holds_one = dice.chance(self.curio_chance[ruin]);
        let curio = match dice.chance(self.artifact_chance) {
            true => Curio::Useful(dice.any()),
            false => Curio::ForSale(Lot {
                volume: self.curio_size,
                value: dice.uniform(self.curio_value),
            }),
        };
        holds_one.then_some(curio)
    }
}

impl Sentients {
    /// `is_at_war` is whether the player is on hostile terms with the race that rules this space.
    pub fn attack(&self, natives: Natives, days_since_fired_on: f64, is_at_war: bool) -> bool {
        natives.are_hostile
            || days_since_fired_on <= self.grudge_days
            || (natives.tech == Tech::Space && is_at_war)
    }
}
