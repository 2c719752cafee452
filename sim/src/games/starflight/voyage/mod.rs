//! Crossing hyperspace, and getting into orbit at the far end.

mod flight;

pub use flight::{Arrival, Flight};

use super::aliens::Alien;
use super::encounter::EncounterRules;
use super::galaxy::Chart;
use super::hyperspace::{FuelUse, Speed};
use super::party::{FieldRepairRules, OnBoardRules};
use crate::prelude::*;

choice! {
    /// How the fleets in a system stand toward the player, after the last encounter there.
    pub enum Alert { Neutral = "neutral", Hostile = "hostile", Friendly = "friendly" }
}

parameters! {
    /// What a ship can run into in hyperspace, such as nebulae and fluxes.
    pub struct Hazards in "voyage" {
        /// Time between two looks at where the ship is.
        watch_hours: f64 = 6.0 => range(1, 24, "hours").source(assumed("a fifth of a sector"));
        /// Hits in an hour inside a harmful nebula.
        nebula_rate: f64 = 0.05 => range(0, 10, "per hour").source(assumed("about one in a crossing"));
        /// Size of such a hit, which goes to the armor and then the hull.
        nebula_damage: Span<f64> = (5.0, 30.0) => range(0, 10_000, "points").source(assumed("the design's 'minor'"));
        /// Effective skills at which a navigator first sees a flux, and sees it farthest.
        flux_skill: Span<f64> = (200.0, 250.0) => range(0, 10_000, "skill").source(design());
        /// How far a flux is seen at those two skills. The ring device gives the high end.
        flux_sight: Span<f64> = (1.0, 4.0) => range(0, 100, "coordinates").source(assumed("up to the edge of the local view"));
        /// A ship that passes this near an unseen flux falls in.
        flux_radius: f64 = 0.05 => range(0, 100, "coordinates").usual(0, 1).source(assumed("once in a few years of travel"));
        /// Chance that a navigator without skill is lost after a flux. It falls to 0 at full skill.
        lost_chance: f64 = 0.9 => chance().source(assumed("the design gives no figure"));
        /// Time that it takes to find the ship's place again.
        lost_hours: f64 = 24.0 => range(0, 10_000, "hours").source(assumed("a day"));
        /// Fuel for one jump, of any length.
        jump_fuel: f64 = 15.0 => range(0, 1e6, "m³").source(assumed("pays from 30 to 90 coordinates on, by engine"));
        /// How far a navigator without skill may miss by, each way. It falls to 0 at full skill.
        jump_error: f64 = 20.0 => range(0, 1000, "coordinates").source(assumed("a sector or two"));
        /// Fleets that set out after the player in an hour, inside a sphere of influence.
        launch_rate: f64 = 2.0 => range(0, 10, "per hour").source(design());
        /// Share of them that catch a ship no faster than they are.
        intercept_share: f64 = 0.012 => share().source(assumed("a meeting every two days"));
        /// A race's speed against class 1 engines.
        alien_speed: Per<Alien, f64> = &[0.8, 0.9, 1.0, 1.05, 0.95, 1.1, 1.2] => range(0, 10, "times")
            .source(assumed("a little under the player's at the same class"));
        /// How far beyond its sphere a fleet gives chase.
        chase_margin: f64 = 10.0 => range(0, 1e6, "coordinates").source(assumed("two radar views"));
        /// Pursuers that no ship shakes off.
        inescapable: u32 = 3 => range(1, 100, "fleets").source(design());
        /// Chance in a watch that fewer pursuers lose the ship.
        shake_chance: f64 = 0.6 => chance().source(assumed("a fleet catches up once in several escapes"));
        /// Chance of meeting a fleet on the way to a planet in alien space.
        patrol_chance: Per<Alert, f64> = &[0.15, 1.0, 0.05] => chance()
            .source(assumed("the design's moderate and reduced chase radius")).except(&["hostile"], design());
        /// Chance that a planet in alien space is blockaded.
        blockade_chance: f64 = 0.05 => chance().source(assumed("a few in each sphere"));
        /// Chance that a blockade has endless reinforcements.
        endless_chance: f64 = 0.3 => chance().source(assumed("home worlds and the like"));
    }
}

bundle! {
    pub struct VoyageRules {
        hazards: Hazards, chart: Chart, speed: Speed, fuel_use: FuelUse, encounters: EncounterRules,
        field_repair: FieldRepairRules, on_board: OnBoardRules,
    }
}

impl Hazards {
    /// How far a flux is seen.
    pub fn sight(&self, navigation: f64, has_ring: bool) -> f64 {
        let Span { low, high } = self.flux_skill;
        match navigation {
            _ if has_ring || exact::at_most(high, navigation) => self.flux_sight.high,
            _ if exact::less(navigation, low) => 0.0,
            _ => self.flux_sight.at((navigation - low) / (high - low)),
        }
    }

    /// From 1 without skill to 0 at the skill that sees farthest.
    fn clumsiness(&self, navigation: f64) -> f64 {
        if navigation < self.flux_skill.high {
            1.0 - navigation / self.flux_skill.high
        } else {
            0.0
        }
    }
}
