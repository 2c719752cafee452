//! Away from starport: mining, surveying or raiding, and the way home.

use super::super::HOURS_PER_DAY;

use super::super::cargo::Artifact;
use super::super::crew::Skill;
use super::super::encounter::Meeting;
use super::super::expedition::{Haul, Orders};
use super::super::experience::Deed;
use super::super::hyperspace::Position;
use super::super::planet::Planet;
use super::super::ship::System;
use super::super::shopping::Calling;
use super::super::towing::tow;

use super::super::voyage::{Alert, Arrival};
use super::plan::Plan;
use super::{Career, Expense, Mechanic};
use crate::prelude::*;

impl Career<'_> {
    pub(super) fn make_trip(&mut self, plan: Plan, trace: &mut impl Tracer) {
        match plan {
            Plan::Mine(world) => {
                if self.reach(world, trace) {
                    self.work(world, self.game.plans.stay_days * HOURS_PER_DAY, true, trace);
                }
            }
            Plan::Trade(world) => self.make_rounds(world, trace),
            Plan::Survey => self.survey(trace),
            Plan::Raid(place) => self.raid(place, trace),
        }
        self.come_home(trace);
    }

    fn fly(&mut self, goal: Position, trace: &mut impl Tracer) -> bool {
        let arrival = self.flight.travel(&mut self.party, goal, true, trace);
        self.observe(trace);
        arrival == Arrival::Arrived
    }

    fn approach(&mut self, trace: &mut impl Tracer) {
        self.party.pass_on_board(
            &self.game.voyage.on_board,
            self.game.start.approach_hours.into(),
            trace,
        );
    }

    /// The fuel beyond what the player keeps to get home by way of `place`.
    pub(super) fn spare_fuel(&self, place: Position) -> f64 {
        let there = self.flight.fuel_for(&self.party, self.party.position.distance_to(place));
        exact::subtract(
            self.party.hold.fuel,
            there + self.fuel_kept_for(place.distance_to(self.home())),
        )
    }

    /// A player stays out while armor and hull are at least as whole as the player is cautious.
    pub(super) fn is_fit(&self) -> bool {
        let integrity = self.game.dealer.yard.defences.integrity(&self.party.ship);
        self.party.plays_on() && exact::at_most(self.game.player.caution, integrity)
    }

    fn come_home(&mut self, trace: &mut impl Tracer) {
        let (game, home) = (self.game, self.home());
        if self.flight.travel(&mut self.party, home, false, trace) == Arrival::Stranded {
            let (distance, class) =
                (self.party.position.distance_to(home), self.party.ship[System::Engines].class);
            let tow = tow(&game.towing, distance, class, &mut { self.ledger.credits }, trace);
            self.ledger.spend(Expense::Tows, tow.cost);
            self.tows += 1;
            self.party.position = home;
            self.observe(trace);
            self.party.skip(tow.days * HOURS_PER_DAY, trace);
        }
        if self.party.plays_on() {
            self.approach(trace);
        }
        if !self.party.plays_on() {
            return;
        }
        if self.may_use(Mechanic::Experience) {
            game.experience.learn(&mut self.party.crew, &mut self.party.deeds, trace);
        }
        self.unload(trace);
        while self.flight.conduct.record.news
            >= f64::from(self.atlas.tips_used + 1) * game.start.answers_per_tip
        {
            self.atlas.tips_used += 1;
            // An explorer wants to see for itself: only a scan can be logged.
            if let Some(star) =
                self.atlas.nearest_unknown(home, |_| game.player.strategy != Calling::Explorer)
            {
                tell!(
                    trace,
                    "tip",
                    "What the aliens told describes the system at {}.",
                    self.atlas.unknown[star].1
                );
                self.atlas.reveal(game, self.flight.galaxy, star);
            }
        }
    }

    /// Flies to a world, and into orbit.
    pub(super) fn reach(&mut self, world: usize, trace: &mut impl Tracer) -> bool {
        let (position, planet) =
            (self.atlas.worlds[world].position, self.atlas.worlds[world].planet);
        if !self.fly(position, trace) {
            return false;
        }
        self.approach(trace);
        let is_in_orbit = self.party.plays_on()
            && self.flight.enter_orbit(&mut self.party, Some(&planet), &mut Alert::Neutral, trace);
        self.atlas.worlds[world].is_given_up = !is_in_orbit;
        is_in_orbit
    }

    pub(super) fn orders(&self, planet: &Planet, hours: f64) -> Orders {
        let (game, voyage) = (self.game, &self.game.voyage);
        let mut rulers = voyage.chart.spheres.around(self.party.position, 0.0);
        let is_at_war = rulers.any(|realm| {
            voyage.encounters.diplomacy.is_on_hostile_terms(&self.party, realm.race())
        });
        let mut orders = game.prudence.orders(game.player.caution, hours);
        // This player never fires on natives.
        orders.are_natives_hostile = planet.natives.is_some_and(|natives| {
            game.expedition.sentients.attack(natives, f64::INFINITY, is_at_war)
        });
        orders.takes_artifacts = self.may_use(Mechanic::Artifacts);
        orders.stock_goal = self.stock_goal();
        orders
    }

    /// Lands again and again, while there is room, time and fuel to spare.
    fn work(&mut self, world: usize, hours: f64, takes_minerals: bool, trace: &mut impl Tracer) {
        let (planet, rules) = (self.atlas.worlds[world].planet, &self.game.expedition);
        let mut orders = self.orders(&planet, hours);
        orders.takes_minerals = takes_minerals;
        let (start, held, mut haul) = (self.party.hours, self.party.hold.value(), Haul::default());
        let landing = rules.landing_fuel(&self.party, &planet).unwrap_or(f64::INFINITY);
        let has_room =
            |career: &Self| career.party.hold.room(career.capacity()) >= rules.geology.deposit.high;
        while orders.most_hours > 0.0
            && exact::at_most(landing, self.spare_fuel(self.party.position))
            && has_room(self)
        {
            if !rules.land(
                (&mut self.party, &planet),
                (&orders, &mut self.atlas.worlds[world].knowledge),
                &mut haul,
                &mut self.dice,
                trace,
            ) {
                break;
            }
            orders.most_hours = start + hours - self.party.hours;
            self.observe(trace);
        }
        self.lost_vehicles += u32::from(haul.lost_vehicle);
        if haul.landings > 0 && !self.party.is_lost() {
            let (drives, value) = (haul.sorties, self.party.hold.value() - held);
            tell!(
                trace,
                "haul",
                "{} on orbit {} at {} brought cargo worth {value:.0} credits.",
                counted(drives, "drive"),
                planet.orbit,
                self.party.position
            );
        }
    }

    /// Scans the unknown star at `index`, where the ship is. Returns its worlds' indices in the atlas.
    pub(super) fn scan(&mut self, index: usize, trace: &mut impl Tracer) -> std::ops::Range<usize> {
        let (game, known) = (self.game, self.atlas.worlds.len());
        let system = self.atlas.reveal(game, self.flight.galaxy, index);
        tell!(
            trace,
            "scan",
            "The system at {} has {}.",
            self.party.position,
            counted(system.planets.len() as u32, "planet")
        );
        let clarity = if self.flight.galaxy.is_in_nebula(self.party.position) {
            game.start.nebula_clarity
        } else {
            1.0
        };
        let mut alert = Alert::Neutral;
        for (visited, planet) in system.planets.iter().enumerate() {
            // Starport knows its own system, and wants no recommendations from it.
            let is_abroad = self.trips > 0;
            if is_abroad && (visited == 0 || !self.party.has(Artifact::SystemScanner)) {
                self.approach(trace);
                if !self.party.plays_on()
                    || !self.flight.enter_orbit(&mut self.party, Some(planet), &mut alert, trace)
                {
                    self.atlas.worlds.truncate(known);
                    break;
                }
            }
            tell!(trace, "scan", "Orbit {}: {planet}.", planet.orbit);
            self.party.deeds.add(Deed::Scan, 1);
            let science = clarity * self.party.skill(&game.voyage.on_board.crew, Skill::Science);
            let is_worth_the_risk =
                game.colony.fine(self.recommendations.mistakes) <= game.colony.reward.low;
            if game.colony.looks_fit(planet, science, &mut self.dice)
                && is_abroad
                && is_worth_the_risk
                && self.may_use(Mechanic::Colonies)
            {
                self.recommendations.log(&game.colony, planet, trace);
            }
        }
        known..self.atlas.worlds.len()
    }

    fn survey(&mut self, trace: &mut impl Tracer) {
        let is_explorer = self.game.player.strategy == Calling::Explorer;
        loop {
            let Some(star) =
                self.atlas.nearest_unknown(self.party.position, |star| self.dares(star))
            else {
                return;
            };
            let position = self.atlas.unknown[star].1;
            if self.spare_fuel(position) < 0.0 || !self.fly(position, trace) {
                return;
            }
            let failure = &self.game.voyage.encounters.diplomacy.combat.damage.failure;
            if !failure.operate(&mut self.party.ship, System::Sensors, &mut self.dice, trace) {
                return;
            }
            for world in self.scan(star, trace) {
                let planet = self.atlas.worlds[world].planet;
                if is_explorer
                    && (planet.has_ancient_ruins
                        || planet.has_recent_ruins
                        || planet.life > self.game.star_systems.planets.life_tolerance)
                {
                    self.work(world, self.game.plans.visit_hours, false, trace);
                }
            }
            if !self.is_fit() {
                return;
            }
        }
    }

    /// Lies in wait, since fleets come to the player.
    fn raid(&mut self, place: Position, trace: &mut impl Tracer) {
        let game = self.game;
        let leave_at = self.party.hours + game.plans.stay_days * HOURS_PER_DAY;
        if !self.fly(place, trace) {
            return;
        }
        tell!(trace, "raid", "Lying in wait at {place}.");
        while self.is_fit()
            && self.party.hours < leave_at
            && self.party.hold.room(self.capacity()) > game.voyage.encounters.fleets.debris
        {
            let meeting =
                self.flight.stand_watch(&mut self.party, game.voyage.hazards.watch_hours, trace);
            self.observe(trace);
            if meeting == Some(Meeting::Fled) {
                return;
            }
        }
    }
}
