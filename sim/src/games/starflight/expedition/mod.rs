//! Landing on a planet, and driving the terrain vehicle out and back until the hold is full.

mod finds;
mod sortie;
mod terrain;
mod vehicle;

pub use finds::{Endowment, Geology, Ruins, Sentients, Wildlife};
pub use terrain::{Spot, Terrain, Terrains};

use super::STARFLIGHT_1;
use super::healing::VehicleCare;
use super::minerals::MineralPrices;
use super::outfit::{Landing, Masses};
use super::party::{OnBoardRules, Party};
use super::planet::{Planet, Surface};
use super::weather::WeatherRules;
use crate::prelude::*;

parameters! {
    pub struct Driving in "expedition" {
        /// No ship lands at this gravity or more.
        crushing_gravity: f64 = 8.0 => range(0, 1000, "g").source(STARFLIGHT_1);
        /// Time to land and to launch again.
        landing_hours: u32 = 4 => range(1, 1000, "hours").source(assumed("two hours each way"));
        /// Room in the vehicle.
        vehicle_hold: f64 = 50.0 => range(1, 1000, "m³").source(STARFLIGHT_1);
        /// Squares in an hour for each point of speed.
        pace: f64 = 4.0 => range(0.1, 20, "squares").source(assumed("two squares a second of play on good ground"));
        /// Width of the strip in which the crew picks things up.
        search_width: f64 = 1.5 => range(0, 10, "squares").source(assumed("a vehicle fills in about one tank on a fair planet"));
        /// Deposits or lifeforms in a square, on the best ground of a planet with density 100%.
        density: f64 = 0.03 => range(0, 0.5, "per square").source(design());
        /// Squares within reach of one landing site. What has been searched is empty.
        site_squares: f64 = 8000.0 => range(1, 1e9, "squares").source(assumed("a dozen drives"));
        /// Whether a site is full again once the ship has left orbit.
        deposits_return: bool = true => options().source(design());
        /// Share of the squares driven that lead away from the ship.
        wander: f64 = 0.2 => share().source(assumed("the crew circles the ship"));
        /// Chance, at each stretch of deadly ground, of driving into it.
        blunder_chance: f64 = 0.001 => chance().source(assumed("lava is easy to see"));
        /// Squares in an hour on foot.
        walking_pace: f64 = 4.0 => range(0.1, 100, "squares").source(assumed("as the vehicle in mud"));
    }
}

bundle! {
    pub struct ExpeditionRules {
        driving: Driving, terrains: Terrains, geology: Geology, wildlife: Wildlife, ruins: Ruins,
        sentients: Sentients, prices: MineralPrices, weather: WeatherRules, on_board: OnBoardRules,
        care: VehicleCare, masses: Masses, landing: Landing,
    }
}

parameters! {
    /// How a player's caution, from 0 to 1, turns into orders on the ground.
    pub struct Prudence in "player" {
        /// Vehicle fuel kept for the way back, over what it would take in fair weather: from no caution to full.
        vehicle_reserve: Span<f64> = (2.0, 3.0) => range(0, 100, "times").source(assumed("a storm doubles the need"));
        /// At full caution, the crew turns back when a member is down to this.
        least_health: f64 = 70.0 => range(0, 99, "percent").source(assumed("two bad hits from death"));
        /// The same in a storm.
        least_storm_health: f64 = 99.0 => range(0, 99, "percent").source(assumed("leaves at the first hit"));
        /// The player leaves a site once this share of it is searched.
        site_patience: f64 = 0.5 => range(0.01, 1, "share").source(assumed("a new site is then twice as rich"));
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orders {
    pub takes_minerals: bool,
    pub takes_artifacts: bool,
    pub are_natives_hostile: bool,
    pub most_hours: f64,
    /// How much of each repair mineral to set aside for the engineer, rather than for sale.
    pub stock_goal: u32,
    vehicle_reserve: f64,
    least_health: f64,
    least_storm_health: f64,
    site_patience: f64,
}

impl Prudence {
    pub fn orders(&self, caution: f64, most_hours: f64) -> Orders {
        Orders {
            takes_minerals: true,
            takes_artifacts: true,
            are_natives_hostile: false,
            stock_goal: 0,
            most_hours,
            vehicle_reserve: self.vehicle_reserve.at(caution),
            least_health: caution * self.least_health,
            least_storm_health: caution * self.least_storm_health,
            site_patience: self.site_patience,
        }
    }
}

/// What came of landings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Haul {
    pub landings: u32,
    pub sorties: u32,
    pub squares: f64,
    pub ship_fuel: f64,
    pub endurium: f64,
    pub damage: f64,
    pub lost_vehicle: bool,
}

/// What the player remembers of a planet's surface.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SurfaceKnowledge {
    richest: Option<Spot>,
}

impl ExpeditionRules {
    pub fn can_land(&self, planet: &Planet) -> bool {
        planet.surface != Surface::Gas && planet.gravity < self.driving.crushing_gravity
    }

    /// The fuel to land and launch; none where no ship can.
    pub fn landing_fuel(&self, party: &Party, planet: &Planet) -> Option<f64> {
        self.can_land(planet)
            .then(|| self.masses.landing_fuel(&self.landing, &party.ship, planet.gravity))
    }

    /// Goes down, if the ship can and has the fuel to come back up. Returns the fuel that it takes.
    pub fn touch_down(
        &self,
        party: &mut Party,
        planet: &Planet,
        trace: &mut impl Tracer,
    ) -> Option<f64> {
        let fuel = self
            .landing_fuel(party, planet)
            .filter(|&fuel| exact::at_most(fuel, party.hold.fuel))?;
        party.pass_on_board(&self.on_board, self.driving.landing_hours.into(), trace);
        Some(party.hold.burn(fuel))
    }

    /// Hours on the road after a landing, under the weather and among the natives.
    pub fn drive_to_town(
        &self,
        (party, planet): (&mut Party, &Planet),
        orders: &Orders,
        hours: f64,
        dice: &mut Dice,
        trace: &mut impl Tracer,
    ) {
        let spot = Spot::anywhere(dice);
        sortie::LandingSite::new(self, planet, spot, orders, dice).cross_country(
            party,
            hours,
            &mut Haul::default(),
            trace,
        );
    }

    /// One landing, from orbit to orbit. Returns whether it took place.
    pub fn land(
        &self,
        (party, planet): (&mut Party, &Planet),
        (orders, knowledge): (&Orders, &mut SurfaceKnowledge),
        haul: &mut Haul,
        dice: &mut Dice,
        trace: &mut impl Tracer,
    ) -> bool {
        let mut dice = dice.roll().follow_up();
        let can_go = party.has_vehicle && party.plays_on();
        let Some(fuel) = can_go.then(|| self.touch_down(party, planet, trace)).flatten() else {
            return false;
        };
        // A site that fills up again is worth going back to, if it beats an unknown one.
        let unknown = Spot::anywhere(&mut dice);
        let spot = knowledge
            .richest
            .filter(|known| self.driving.deposits_return && known.elevation > 0.5)
            .unwrap_or(unknown);
        let is_known = knowledge.richest.replace(spot) == Some(spot);
        tell!(
            trace,
            "landing",
            "Landed at {} {} site.",
            if is_known { "the same" } else { "a new" },
            spot.temperature(planet)
        );
        haul.landings += 1;
        haul.ship_fuel += fuel;
        sortie::LandingSite::new(self, planet, spot, orders, &mut dice).work(party, haul, trace);
        true
    }
}
