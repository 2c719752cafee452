//! Choosing the next trip, from what a player can know.

use super::super::HOURS_PER_DAY;
use super::super::aliens::Alien;
use super::super::galaxy::Realm;
use super::super::hyperspace::Position;
use super::super::ship::System;
use super::super::shopping::Calling;
use super::Career;
use super::atlas::World;
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Plan {
    /// A world, by its index in the atlas.
    Mine(usize),
    Trade(usize),
    Survey,
    Raid(Position),
}

impl Career<'_> {
    pub(super) fn has_stake(&self) -> bool {
        self.ledger.credits + self.game.dealer.worth(&self.party.ship)
            >= self.game.plans.stake[self.game.player.strategy]
    }

    /// Whether the player dares to go there. Only the spheres of races that were met are on the map.
    pub(super) fn dares(&self, place: Position) -> bool {
        let (conduct, voyage) = (&self.flight.conduct, &self.game.voyage);
        let is_feared = |realm: Realm| conduct.fears[realm.race().index()];
        conduct.caution < voyage.encounters.wariness.guarded_from
            || !conduct.fears.contains(&true)
            || !voyage.chart.spheres.around(place, 0.0).any(is_feared)
    }

    /// The fuel that the player keeps for a distance.
    pub(super) fn fuel_kept_for(&self, distance: f64) -> f64 {
        self.flight.fuel_for(&self.party, distance)
            * self.game.plans.fuel_reserve.at(self.game.player.caution)
    }

    fn round_trip(&self, place: Position) -> f64 {
        let distance = place.distance_to(self.home());
        self.flight.fuel_for(&self.party, distance) + self.fuel_kept_for(distance)
    }

    fn hours_for(&self, distance: f64) -> f64 {
        self.game.towing.speed.days(distance, self.party.ship[System::Engines].class)
            * HOURS_PER_DAY
    }

    /// The least fuel with which a trip is worth starting.
    fn least_fuel(&self, plan: Plan) -> f64 {
        match plan {
            Plan::Mine(world) | Plan::Trade(world) => {
                let World { position, planet, .. } = &self.atlas.worlds[world];
                self.round_trip(*position)
                    + self.game.expedition.landing_fuel(&self.party, planet).unwrap_or(0.0)
            }
            Plan::Survey if !self.party.ship[System::Sensors].works() => f64::INFINITY,
            Plan::Survey => {
                let star = self.atlas.nearest_unknown(self.home(), |star| self.dares(star));
                star.map_or(f64::INFINITY, |index| self.round_trip(self.atlas.unknown[index].1))
            }
            Plan::Raid(place) => self.round_trip(place),
        }
    }

    pub(super) fn fuel_needed(&self, plan: Plan) -> f64 {
        let plans = &self.game.plans;
        let roaming = f64::from(plan == Plan::Survey)
            * plans.range[self.game.player.strategy]
            * self.flight.fuel_per_coordinate(&self.party);
        (self.least_fuel(plan) + roaming + plans.landing_fuel).min(self.capacity())
    }

    /// The best trip that `fuel` allows.
    pub(super) fn plan(&self, fuel: f64) -> Option<Plan> {
        let is_curious = self.atlas.scanned < self.game.plans.survey;
        let calling = match self.game.player.strategy {
            _ if !self.has_stake() => None,
            Calling::Miner => is_curious.then_some(Plan::Survey),
            Calling::Trader => Some(
                self.best_market(self.home(), fuel)
                    .filter(|_| !is_curious)
                    .map_or(Plan::Survey, Plan::Trade),
            ),
            Calling::Explorer => Some(Plan::Survey),
            Calling::Raider => Some(self.hunting_ground().map_or(Plan::Survey, Plan::Raid)),
        };
        let is_in_reach = |plan: &Plan| exact::at_most(self.least_fuel(*plan), fuel);
        let plan = calling.filter(is_in_reach).or_else(|| self.best_mine(fuel).map(Plan::Mine));
        plan.or_else(|| Some(Plan::Survey).filter(is_in_reach))
            .filter(|_| self.party.ship[System::Engines].works())
    }

    fn best_world(&self, fuel: f64, merit: impl Fn(&World) -> f64) -> Option<usize> {
        let (mut best, mut highest) = (None, 0.0);
        for (index, world) in
            self.atlas.worlds.iter().enumerate().filter(|(_, world)| !world.is_given_up)
        {
            let merit = merit(world);
            if merit > highest
                && self.least_fuel(Plan::Mine(index)) <= fuel
                && self.dares(world.position)
            {
                (best, highest) = (Some(index), merit);
            }
        }
        best
    }

    /// By profit for each hour, as far as a scan lets a player guess it.
    fn best_mine(&self, fuel: f64) -> Option<usize> {
        let (game, rules) = (self.game, &self.game.expedition);
        let (capacity, per_coordinate) =
            (self.capacity(), self.flight.fuel_per_coordinate(&self.party));
        let (speeds, grounds) = (rules.terrains.speed.rows(), rules.terrains.minerals.rows());
        let yield_of_ground = speeds
            .iter()
            .zip(grounds)
            .map(|(&speed, ground)| f64::from(speed) * ground)
            .sum::<f64>()
            / speeds.len() as f64;
        let per_hour = yield_of_ground
            * rules.driving.pace
            * rules.driving.search_width
            * rules.driving.density
            * rules.geology.deposit.at(0.5);
        let per_g = rules.masses.landing_fuel(&rules.landing, &self.party.ship, 1.0);
        self.best_world(fuel, |world| {
            let (way, per_hour) =
                (2.0 * world.position.distance_to(self.home()), per_hour * world.planet.minerals);
            let digging = (capacity / per_hour).min(game.plans.stay_days * HOURS_PER_DAY);
            let flying = self.hours_for(way) + 2.0 * f64::from(game.start.approach_hours);
            let fuel = way * per_coordinate + per_g * world.planet.gravity;
            (digging * per_hour * world.ore_value - fuel * game.towing.fuel_price.price)
                / (digging + flying)
        })
    }

    /// The centre that promises most for the detour. One never visited is hoped to have a bargain.
    pub(super) fn best_market(&self, from: Position, fuel: f64) -> Option<usize> {
        let (game, home) = (self.game, self.home());
        let per_coordinate =
            self.flight.fuel_per_coordinate(&self.party) * game.towing.fuel_price.price;
        self.best_world(fuel, |world| {
            let (Some(centre), way) = (&world.centre, from.distance_to(world.position)) else {
                return 0.0;
            };
            let detour = way + world.position.distance_to(home) - from.distance_to(home);
            let margin = world
                .margin
                .or(world.planet.natives.map(|natives| game.commerce.value[natives.tech].high));
            let gain = margin.unwrap_or(0.0)
                * centre.stock(&game.commerce, self.party.hours + self.hours_for(way));
            (gain - detour * per_coordinate)
                / (self.hours_for(detour) + f64::from(game.start.approach_hours))
        })
    }

    /// The nearest place outside nebulae in the sphere of a race that the player has met and dares to raid.
    fn hunting_ground(&self) -> Option<Position> {
        const STEPS_INWARD: u32 = 10;
        let (spheres, combat) =
            (&self.game.voyage.chart.spheres, &self.game.voyage.encounters.diplomacy.combat);
        let (galaxy, home) = (self.flight.galaxy, self.home());
        let is_prey = |race: Alien| {
            self.party.relations[race.index()].is_some() && combat.can_harm(&self.party.ship, race)
        };
        let ambush = |&realm: &Realm| {
            let edge = (spheres.radius[realm] - 1.0).max(0.0);
            let mut places = (1..=STEPS_INWARD).rev().map(|step| {
                spheres.centre(realm).toward(home, edge * f64::from(step) / f64::from(STEPS_INWARD))
            });
            places.find(|&place| !galaxy.is_in_nebula(place) && self.dares(place))
        };
        let places = Realm::ALL.iter().filter(|realm| is_prey(realm.race())).filter_map(ambush);
        places.min_by(|a, b| a.distance_to(home).total_cmp(&b.distance_to(home)))
    }
}
