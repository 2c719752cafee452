//! A ship under way, watch by watch.

use super::super::HOURS_PER_DAY;
use super::super::aliens::Alien;
use super::super::cargo::Artifact;
use super::super::crew::Skill;
use super::super::damage::apply_wear;
use super::super::encounter::{Conduct, Meeting};
use super::super::experience::Deed;
use super::super::galaxy::{Flux, Galaxy, Sector};
use super::super::hyperspace::Position;
use super::super::party::Party;
use super::super::planet::Planet;
use super::super::ship::{Extra, System};
use super::{Alert, VoyageRules};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrival {
    Arrived,
    /// Out of fuel, or without engines.
    Stranded,
    /// The player gave up the goal after being driven off.
    TurnedBack,
    /// The ship is lost, or play has stopped.
    Ended,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Log {
    pub distance: f64,
    pub fuel: f64,
    pub engine_failures: u32,
    pub fluxes_seen: u32,
    pub fluxes_entered: u32,
    pub nebula_damage: f64,
}

/// The player's way of flying, and what lasts from one leg to the next.
pub struct Flight<'a> {
    pub rules: &'a VoyageRules,
    pub galaxy: Galaxy<'a>,
    pub conduct: Conduct,
    pub makes_repairs: bool,
    /// Whether the player dives into any flux that the navigator sees.
    pub enters_fluxes: bool,
    pub log: Log,
    pursuers: Vec<Alien>,
    /// Whether repairs wait for the pursuers to be gone.
    owes_repairs: bool,
    /// The sectors whose flux has been seen or fallen into.
    charted: Vec<usize>,
    sector: Sector,
    dice: Dice,
    fleets: Arrivals,
    nebula_hits: Arrivals,
}

impl<'a> Flight<'a> {
    pub fn new(rules: &'a VoyageRules, seed: u64, conduct: Conduct) -> Self {
        let galaxy = Galaxy { chart: &rules.chart, seed };
        let mut dice = Dice::new(seed, const { Stream::named("voyage") });
        Self {
            rules,
            galaxy,
            conduct,
            makes_repairs: true,
            enters_fluxes: false,
            log: Log::default(),
            pursuers: Vec::new(),
            owes_repairs: false,
            charted: Vec::new(),
            sector: galaxy.sector(0),
            fleets: Arrivals::new(dice.roll()),
            nebula_hits: Arrivals::new(dice.roll()),
            dice,
        }
    }

    pub fn fuel_per_coordinate(&self, party: &Party) -> f64 {
        self.rules.encounters.masses.fuel_per_coordinate(&self.rules.fuel_use, &party.ship)
    }

    /// The fuel that the star map shows for a distance, by jump if that is cheaper.
    pub fn fuel_for(&self, party: &Party, distance: f64) -> f64 {
        let (hazards, per_coordinate) = (&self.rules.hazards, self.fuel_per_coordinate(party));
        if party.ship.count(Extra::JumpPods) == 0 {
            return distance * per_coordinate;
        }
        let error = hazards.jump_error * hazards.clumsiness(self.navigation(party));
        (distance * per_coordinate).min(hazards.jump_fuel + error * per_coordinate)
    }

    fn navigation(&self, party: &Party) -> f64 {
        party.skill(&self.rules.on_board.crew, Skill::Navigation)
    }

    fn sector_at(&mut self, position: Position) -> Sector {
        let number = self.galaxy.number_at(position);
        if number != self.sector.number {
            self.sector = self.galaxy.sector(number);
        }
        self.sector
    }

    /// Flies straight to `goal`. With `may_turn_back`, the player gives up once driven off.
    pub fn travel(
        &mut self,
        party: &mut Party,
        goal: Position,
        may_turn_back: bool,
        trace: &mut impl Tracer,
    ) -> Arrival {
        let hazards = &self.rules.hazards;
        let per_coordinate = self.fuel_per_coordinate(party);
        let per_hour =
            1.0 / (HOURS_PER_DAY * self.rules.speed.days(1.0, party.ship[System::Engines].class));
        let (mut is_under_way, mut may_jump) = (false, true);
        while party.plays_on() {
            let left = party.position.distance_to(goal);
            if left == 0.0 {
                return Arrival::Arrived;
            }
            if !is_under_way && !self.start_engines(party, trace) {
                return if party.plays_on() { Arrival::Stranded } else { Arrival::Ended };
            }
            let jump_pays = may_jump
                && self.fuel_for(party, left) < left * per_coordinate
                && hazards.jump_fuel <= party.hold.fuel;
            may_jump = false;
            if jump_pays {
                self.jump(party, goal, trace);
                is_under_way = true;
                continue;
            }
            let wanted = left.min(per_hour * hazards.watch_hours);
            let runs_dry = exact::less(party.hold.fuel, wanted * per_coordinate);
            let distance = if runs_dry { party.hold.fuel / per_coordinate } else { wanted };
            let from = party.position;
            party.position = from.toward(goal, distance);
            self.log.distance += distance;
            self.log.fuel += party.hold.burn(distance * per_coordinate);
            party.deeds.add(Deed::DayUnderWay, distance / per_hour / HOURS_PER_DAY);
            let meeting = self.stand_watch(party, distance / per_hour, trace);
            let was_thrown = party.plays_on() && self.pass_flux(party, from, trace);
            may_jump |= was_thrown;
            is_under_way = meeting.is_none() && !was_thrown;
            if runs_dry && party.plays_on() && party.hold.fuel == 0.0 {
                tell!(trace, "stranded", "Out of fuel at {}.", party.position);
                return Arrival::Stranded;
            }
            if may_turn_back && party.plays_on() && (was_thrown || meeting == Some(Meeting::Fled)) {
                return Arrival::TurnedBack;
            }
        }
        Arrival::Ended
    }

    /// Engines fail only when they start. The engineer then has one go at them.
    fn start_engines(&mut self, party: &mut Party, trace: &mut impl Tracer) -> bool {
        let failure = &self.rules.encounters.diplomacy.combat.damage.failure;
        let worked = party.ship[System::Engines].works();
        if failure.operate(&mut party.ship, System::Engines, &mut self.dice, trace) {
            return true;
        }
        self.log.engine_failures += u32::from(worked);
        self.mend(party, trace);
        let works = party.ship[System::Engines].works();
        if !works && party.plays_on() {
            tell!(trace, "stranded", "Adrift at {} with dead engines.", party.position);
        }
        works && party.plays_on()
    }

    fn mend(&mut self, party: &mut Party, trace: &mut impl Tracer) {
        self.owes_repairs = false;
        if self.makes_repairs {
            party.mend((&self.rules.field_repair, &self.rules.on_board), &mut self.dice, trace);
        }
    }

    fn jump(&mut self, party: &mut Party, goal: Position, trace: &mut impl Tracer) {
        let hazards = &self.rules.hazards;
        let error = hazards.jump_error * hazards.clumsiness(self.navigation(party));
        let [across, up] = [(); 2].map(|()| self.dice.uniform(Span { low: -error, high: error }));
        party.position = Position { x: goal.x + across, y: goal.y + up };
        self.log.fuel += party.hold.burn(hazards.jump_fuel);
        self.pursuers.clear();
        party.pass_on_board(&self.rules.on_board, 1.0, trace);
        tell!(trace, "jump", "Jumped to {}.", party.position);
    }

    /// Some hours in hyperspace, moving or not. Returns how a meeting went, if there was one.
    pub fn stand_watch(
        &mut self,
        party: &mut Party,
        hours: f64,
        trace: &mut impl Tracer,
    ) -> Option<Meeting> {
        let (rules, hazards) = (self.rules, &self.rules.hazards);
        party.pass_on_board(&rules.on_board, hours, trace);
        let sector = self.sector_at(party.position);
        self.nebula_hits.expect(f64::from(sector.is_harmful) * hazards.nebula_rate * hours);
        while let Some(mut dice) = self.nebula_hits.take().filter(|_| party.plays_on()) {
            let hit = dice.uniform(hazards.nebula_damage);
            tell!(trace, "nebula", "The nebula does {hit:.0} points of damage.");
            self.log.nebula_damage += hit;
            apply_wear(&rules.encounters.diplomacy.combat.damage.defences, &mut party.ship, hit);
            if party.ship.is_destroyed() {
                tell!(trace, "end", "The nebula eats through the last of the hull.");
            }
        }
        if !party.plays_on() {
            return None;
        }
        let Some(race) = self.pursuer(party.position).or_else(|| self.newcomer(party, hours))
        else {
            if self.owes_repairs && self.pursuers.is_empty() {
                self.mend(party, trace);
            }
            return None;
        };
        let meeting = self.meet(party, race, false, trace);
        if meeting == Meeting::Fled {
            self.pursuers.push(race);
        }
        Some(meeting)
    }

    /// A fleet that the player fled from, if it catches up again.
    fn pursuer(&mut self, position: Position) -> Option<Alien> {
        if self.pursuers.is_empty() {
            return None;
        }
        let (hazards, spheres) = (&self.rules.hazards, &self.rules.chart.spheres);
        self.pursuers.retain(|&race| {
            spheres.around(position, hazards.chase_margin).any(|realm| realm.race() == race)
        });
        let hopelessness = self.pursuers.len() as f64 / f64::from(hazards.inescapable);
        let (is_shaken, catches_up) =
            (self.dice.chance(hazards.shake_chance), self.dice.chance(hopelessness));
        if hopelessness < 1.0 && is_shaken {
            self.pursuers.clear();
        }
        self.pursuers.pop_if(|_| catches_up)
    }

    /// Overlapping spheres send no more fleets than one does; they only share them.
    fn newcomer(&mut self, party: &Party, hours: f64) -> Option<Alien> {
        let (hazards, speed) = (&self.rules.hazards, &self.rules.speed);
        let race = self.rules.chart.spheres.ruler(party.position, &mut self.dice)?;
        let own_speed = speed.days(1.0, 1) / speed.days(1.0, party.ship[System::Engines].class);
        self.fleets.expect(
            hours
                * hazards.launch_rate
                * (hazards.intercept_share * hazards.alien_speed[race] / own_speed).min(1.0),
        );
        let arrives = self.fleets.take().is_some();
        self.fleets.pass();
        arrives.then_some(race)
    }

    fn meet(
        &mut self,
        party: &mut Party,
        race: Alien,
        is_endless: bool,
        trace: &mut impl Tracer,
    ) -> Meeting {
        let encounters = &self.rules.encounters;
        let number = u64::from(self.conduct.record.encounters);
        let mut dice = Dice::new(self.galaxy.seed, const { Stream::named("encounter") }.of(number));
        let in_nebula = self.sector_at(party.position).in_nebula;
        let mut fleet =
            encounters.fleets.roll(&encounters.diplomacy.combat, race, in_nebula, &mut dice);
        fleet.is_endless = is_endless;
        let meeting = encounters.meet(party, &mut self.conduct, fleet, &mut dice, trace);
        self.owes_repairs |= meeting != Meeting::Peaceful;
        meeting
    }

    /// Returns whether a flux beside the way from `from` has left the ship somewhere else.
    fn pass_flux(&mut self, party: &mut Party, from: Position, trace: &mut impl Tracer) -> bool {
        let hazards = &self.rules.hazards;
        let sector = self.sector_at(party.position);
        let Some(flux) = sector.flux.filter(|_| !self.charted.contains(&sector.number)) else {
            return false;
        };
        let nearest = flux.mouth.distance_to_way(from, party.position);
        let is_seen =
            nearest < hazards.sight(self.navigation(party), party.has(Artifact::RingDevice));
        if !is_seen && nearest >= hazards.flux_radius {
            return false;
        }
        self.charted.push(sector.number);
        if is_seen {
            tell!(trace, "flux", "The navigator charts a flux at {}.", flux.mouth);
            self.log.fluxes_seen += 1;
            party.deeds.add(Deed::FluxSeen, 1);
        }
        (!is_seen || self.enters_fluxes) && self.enter_flux(party, flux, is_seen, trace)
    }

    fn enter_flux(
        &mut self,
        party: &mut Party,
        flux: Flux,
        is_wanted: bool,
        trace: &mut impl Tracer,
    ) -> bool {
        let hazards = &self.rules.hazards;
        tell!(
            trace,
            "flux",
            "The ship {} a flux, and comes out at {}.",
            if is_wanted { "enters" } else { "falls into" },
            flux.exit
        );
        self.log.fluxes_entered += 1;
        party.deeds.add(Deed::FluxEntered, 1);
        self.pursuers.clear();
        let gets_lost =
            self.dice.chance(hazards.lost_chance * hazards.clumsiness(self.navigation(party)));
        if gets_lost && !party.has(Artifact::RingDevice) {
            party.pass_on_board(&self.rules.on_board, hazards.lost_hours, trace);
            tell!(trace, "flux", "The navigator was lost, and has found the ship's place again.");
        }
        let stays = is_wanted || flux.is_one_way;
        if stays {
            party.position = flux.exit;
        } else {
            tell!(trace, "flux", "The ship goes back through it.");
        }
        stays
    }

    /// Gets past the system's patrols and the planet's blockade, if any. Returns whether the ship is in orbit.
    pub fn enter_orbit(
        &mut self,
        party: &mut Party,
        planet: Option<&Planet>,
        alert: &mut Alert,
        trace: &mut impl Tracer,
    ) -> bool {
        let hazards = &self.rules.hazards;
        let Some(race) = self.rules.chart.spheres.ruler(party.position, &mut self.dice) else {
            return true;
        };
        if self.dice.chance(hazards.patrol_chance[*alert]) {
            let meeting = self.meet(party, race, false, trace);
            *alert = if meeting == Meeting::Peaceful { Alert::Friendly } else { Alert::Hostile };
            if matches!(meeting, Meeting::Fled | Meeting::Lost) {
                return false;
            }
        }
        // The roll belongs to the planet, so that every visit finds it blockaded or not alike.
        let roll = planet.map_or_else(|| self.dice.roll(), |planet| planet.key);
        if !roll.is_under(hazards.blockade_chance) {
            return true;
        }
        tell!(trace, "blockade", "The {race} blockade the planet.");
        let meeting = self.meet(
            party,
            race,
            roll.is_under(hazards.blockade_chance * hazards.endless_chance),
            trace,
        );
        meeting == Meeting::Won
    }
}
