//! The vehicle's drives from one landing site, hour by hour.

use super::super::FULL;
use super::super::cargo::{Artifact, Cargo, Hold, Lot};
use super::super::healing::Ward;
use super::super::minerals::RepairMineral;
use super::super::party::Party;
use super::super::planet::Planet;
use super::super::weather::{Pattern, Site};
use super::finds::{Curio, Endowment, Ruin};
use super::terrain::{Country, Spot, Terrain};
use super::{ExpeditionRules, Haul, Orders};
use crate::prelude::*;

pub(super) struct Camp<'a> {
    rules: &'a ExpeditionRules,
    planet: &'a Planet,
    spot: Spot,
    orders: &'a Orders,
    country: Country,
    endowment: Endowment,
    site: Site,
    pattern: Pattern,
    searched: f64,
    /// What a square takes on this ground in fair weather, on average.
    fair_fuel_per_square: f64,
    sky_dice: Dice,
    hit_dice: Dice,
    ground_dice: Dice,
    deposits: Arrivals,
    creatures: Arrivals,
    ruins: [Arrivals; Ruin::ALL.len()],
    ambushes: Arrivals,
}

struct Vehicle {
    hold: Hold,
    capacity: f64,
    /// In percent.
    fuel: f64,
    /// Squares from the ship.
    distance: f64,
}

impl<'a> Camp<'a> {
    pub fn new(
        rules: &'a ExpeditionRules,
        planet: &'a Planet,
        spot: Spot,
        orders: &'a Orders,
        dice: &mut Dice,
    ) -> Self {
        let temperature = spot.temperature(planet);
        let site = Site {
            climate: planet.climate,
            temperature,
            gravity: planet.gravity,
            terrain_efficiency: FULL.into(),
        };
        let country = Country::new(&rules.terrains, planet, temperature);
        let mut sky_dice = dice.roll().follow_up();
        Self {
            rules,
            planet,
            spot,
            orders,
            fair_fuel_per_square: country.mean(|terrain_efficiency| {
                rules.weather.exposure(&Site { terrain_efficiency, ..site }, Pattern::Clear)
            }),
            country,
            endowment: Endowment::of(&rules.geology, planet),
            site,
            pattern: rules.weather.roll_pattern(&site, &mut sky_dice),
            searched: 0.0,
            sky_dice,
            hit_dice: dice.roll().follow_up(),
            ground_dice: dice.roll().follow_up(),
            deposits: Arrivals::new(dice.roll()),
            creatures: Arrivals::new(dice.roll()),
            ruins: [(); _].map(|()| Arrivals::new(dice.roll())),
            ambushes: Arrivals::new(dice.roll()),
        }
    }

    /// Drives out again and again, and waits on board while the weather or the wounds forbid it.
    pub fn work(&mut self, party: &mut Party, haul: &mut Haul, trace: &mut impl Tracer) {
        let rules = self.rules;
        let leave_at = party.hours + self.orders.most_hours;
        let capacity = rules.masses.capacity(&party.ship);
        while party.plays_on() && party.has_vehicle && party.hours < leave_at {
            let room = party.hold.room(capacity).min(rules.driving.vehicle_hold);
            if room < rules.geology.deposit.low
                || self.searched >= self.orders.site_patience * rules.driving.site_squares
            {
                return;
            }
            if self.is_too_risky(party) {
                party.pass_on_board(&rules.quarters, 1.0, trace);
                self.shift_weather(trace);
                continue;
            }
            haul.sorties += 1;
            let mut vehicle =
                Vehicle { hold: Hold::default(), capacity: room, fuel: FULL.into(), distance: 0.0 };
            if self.drive(party, &mut vehicle, leave_at, haul, trace) {
                tell!(
                    trace,
                    "sortie",
                    "The vehicle is back with {:.0} m³, and {:.0}% of its fuel.",
                    vehicle.hold.volume(),
                    vehicle.fuel
                );
                party
                    .hold
                    .stock
                    .iter_mut()
                    .zip(vehicle.hold.stock)
                    .for_each(|(held, found)| *held += found);
                haul.endurium += party.hold.load_fuel(vehicle.hold.fuel, capacity);
                Cargo::ALL
                    .iter()
                    .for_each(|&cargo| party.hold.load(cargo, vehicle.hold.lot(cargo), capacity));
            } else if party.plays_on() {
                (party.has_vehicle, haul.lost_vehicle) = (false, true);
                self.cross_country(
                    party,
                    vehicle.distance / rules.driving.walking_pace,
                    haul,
                    trace,
                );
            }
        }
    }

    #[inline]
    fn is_too_risky(&self, party: &Party) -> bool {
        let is_storm = self.rules.weather.is_damaging(self.pattern);
        let least =
            if is_storm { self.orders.least_storm_health } else { self.orders.least_health };
        let health = party.crew.lowest_health();
        health < FULL && f64::from(health) <= least
    }

    #[inline]
    fn shift_weather(&mut self, trace: &mut impl Tracer) {
        let next = self.rules.weather.shift(&self.site, self.pattern, &mut self.sky_dice);
        if std::mem::replace(&mut self.pattern, next) != next {
            tell!(trace, "weather", "The weather is now: {next}.");
        }
    }

    /// Returns whether the vehicle gets back to the ship.
    fn drive(
        &mut self,
        party: &mut Party,
        vehicle: &mut Vehicle,
        leave_at: f64,
        haul: &mut Haul,
        trace: &mut impl Tracer,
    ) -> bool {
        let (rules, mut is_homeward) = (self.rules, false);
        while party.plays_on() {
            let [ahead, aside] = [(); 2].map(|()| self.country.stretch(&mut self.ground_dice));
            // With nothing to search for on the way home, the driver picks the easier ground.
            let (terrain, efficiency) =
                if is_homeward && aside.1 > ahead.1 { aside } else { ahead };
            self.site.terrain_efficiency = efficiency;
            let speed = rules.terrains.speed[terrain];
            if self.ground_dice.chance(rules.driving.blunder_chance) && speed == 0 {
                tell!(
                    trace,
                    "vehicle",
                    "The vehicle drives into {terrain}, and is lost with its load."
                );
                return false;
            }
            let fuel_per_square = rules.weather.exposure(&self.site, self.pattern);
            // The driver watches the gauge, and turns where the rest is what the way back may take.
            let kept_per_square = self.fair_fuel_per_square * self.orders.vehicle_reserve;
            let until_turning = (vehicle.fuel - vehicle.distance * kept_per_square)
                / (fuel_per_square + rules.driving.wander * kept_per_square);
            let reach = f64::from(speed) * rules.driving.pace;
            let wanted =
                reach.min(if is_homeward { vehicle.distance } else { until_turning.max(0.0) });
            let runs_dry = wanted * fuel_per_square > vehicle.fuel;
            let squares = if runs_dry { vehicle.fuel / fuel_per_square } else { wanted };
            vehicle.fuel = (vehicle.fuel - squares * fuel_per_square).max(0.0);
            haul.squares += squares;
            if is_homeward {
                vehicle.distance -= squares;
            } else {
                vehicle.distance += squares * rules.driving.wander;
                self.search(party, vehicle, terrain, squares, haul, trace);
            }
            self.spend_an_hour_outside(party, haul, trace);
            if runs_dry {
                tell!(
                    trace,
                    "vehicle",
                    "The vehicle runs dry {:.0} squares from the ship, and is lost with its load.",
                    vehicle.distance
                );
                return false;
            }
            is_homeward = is_homeward
                || wanted < reach
                || vehicle.hold.room(vehicle.capacity) < rules.geology.deposit.low
                || party.hours >= leave_at
                || self.is_too_risky(party);
            if is_homeward && vehicle.distance <= 0.0 {
                return !party.is_lost();
            }
        }
        false
    }

    pub fn cross_country(
        &mut self,
        party: &mut Party,
        hours: f64,
        haul: &mut Haul,
        trace: &mut impl Tracer,
    ) {
        let until = party.hours + hours;
        while party.plays_on() && party.hours < until {
            self.site.terrain_efficiency = self.country.stretch(&mut self.ground_dice).1;
            self.spend_an_hour_outside(party, haul, trace);
        }
    }

    #[inline]
    fn spend_an_hour_outside(
        &mut self,
        party: &mut Party,
        haul: &mut Haul,
        trace: &mut impl Tracer,
    ) {
        let (rules, quarters) = (self.rules, &self.rules.quarters);
        let harm = rules.weather.batter(
            (&self.site, self.pattern),
            (&quarters.crew, &mut party.crew),
            &mut self.hit_dice,
            trace,
        );
        haul.damage += harm.damage;
        if let Some(natives) = self.planet.natives.filter(|_| self.orders.are_natives_hostile) {
            self.ambushes.expect(rules.sentients.attack_rate);
            while let Some(mut dice) = self.ambushes.take() {
                tell!(trace, "attack", "The natives attack.");
                self.suffer_attack(
                    party,
                    rules.sentients.force[natives.tech],
                    &mut dice,
                    haul,
                    trace,
                );
            }
        }
        party.pass(&quarters.crew, Ward::vehicle(&quarters.medicine, &rules.care), 1.0, trace);
        self.shift_weather(trace);
    }

    fn suffer_attack(
        &self,
        party: &mut Party,
        force: f64,
        dice: &mut Dice,
        haul: &mut Haul,
        trace: &mut impl Tracer,
    ) {
        let wildlife = &self.rules.wildlife;
        let is_shielded = party.has(Artifact::FlatDevice);
        if dice.chance(if is_shielded { wildlife.shielded_hit_chance } else { wildlife.hit_chance })
        {
            haul.damage +=
                f64::from(party.crew.strike(&self.rules.quarters.crew, force, dice, trace));
        }
    }

    #[inline]
    fn search(
        &mut self,
        party: &mut Party,
        vehicle: &mut Vehicle,
        terrain: Terrain,
        squares: f64,
        haul: &mut Haul,
        trace: &mut impl Tracer,
    ) {
        let (rules, planet) = (self.rules, self.planet);
        let area = squares * rules.driving.search_width;
        let fresh = area * (1.0 - self.searched / rules.driving.site_squares).max(0.0);
        self.searched += area;
        if self.orders.takes_minerals {
            let richness = planet.minerals * rules.geology.elevation_factor.at(self.spot.elevation);
            self.deposits.expect(
                fresh * rules.driving.density * rules.terrains.minerals[terrain] * richness,
            );
        }
        while let Some(mut dice) = self.deposits.take() {
            let (mineral, lot) =
                rules.geology.roll_deposit(&rules.prices, &self.endowment, &mut dice);
            tell!(trace, "find", "Found {:.1} m³ of {mineral}.", lot.volume);
            let mut kept = 0;
            if let Some(kind) = RepairMineral::MINERALS.iter().position(|&useful| useful == mineral)
            {
                let short = self
                    .orders
                    .stock_goal
                    .saturating_sub(party.hold.stock[kind] + vehicle.hold.stock[kind]);
                kept = short.min(lot.volume.min(vehicle.hold.room(vehicle.capacity)) as u32);
                vehicle.hold.stock[kind] += kept;
            }
            vehicle.hold.load(
                Cargo::Minerals,
                lot.up_to(lot.volume - f64::from(kept)),
                vehicle.capacity,
            );
        }
        self.creatures
            .expect(fresh * rules.driving.density * rules.terrains.life[terrain] * planet.life);
        while let Some(mut dice) = self.creatures.take() {
            self.meet_creature(party, vehicle, &mut dice, haul, trace);
        }
        let presence = [
            f64::from(planet.has_ancient_ruins),
            f64::from(planet.has_recent_ruins) * (1.0 - self.spot.elevation),
        ];
        for &ruin in Ruin::ALL {
            self.ruins[ruin.index()]
                .expect(fresh * rules.ruins.density[ruin] * presence[ruin.index()]);
            while let Some(mut dice) = self.ruins[ruin.index()].take() {
                self.enter_ruin(party, vehicle, ruin, &mut dice, trace);
            }
        }
    }

    fn meet_creature(
        &self,
        party: &mut Party,
        vehicle: &mut Vehicle,
        dice: &mut Dice,
        haul: &mut Haul,
        trace: &mut impl Tracer,
    ) {
        let wildlife = &self.rules.wildlife;
        let species = self.endowment.any_species(wildlife, dice);
        let danger = wildlife.danger[species];
        let gets_away =
            dice.chance(wildlife.flight_chance * f64::from(wildlife.speed[species])) && danger == 0;
        while danger > 0 && !party.is_lost() && !dice.chance(wildlife.stun_chance) {
            tell!(trace, "attack", "The stunner misses, and the {species} attacks.");
            self.suffer_attack(party, wildlife.force * f64::from(danger), dice, haul, trace);
        }
        // A creature is taken whole or not at all.
        let size = wildlife.size[species];
        if !gets_away && size <= vehicle.hold.room(vehicle.capacity) {
            tell!(trace, "find", "Caught one {species}.");
            vehicle.hold.load(
                Cargo::Lifeforms,
                Lot { volume: size, value: wildlife.value[species] },
                vehicle.capacity,
            );
        }
    }

    fn enter_ruin(
        &self,
        party: &mut Party,
        vehicle: &mut Vehicle,
        ruin: Ruin,
        dice: &mut Dice,
        trace: &mut impl Tracer,
    ) {
        match self.rules.ruins.search(ruin, dice) {
            Some(Curio::Useful(artifact)) if self.orders.takes_artifacts && party.plays_on() => {
                tell!(trace, "artifact", "One {ruin} ruin holds a {artifact}.");
                party.artifacts[artifact.index()] = true;
            }
            Some(Curio::ForSale(lot)) if lot.volume <= vehicle.hold.room(vehicle.capacity) => {
                tell!(
                    trace,
                    "find",
                    "One {ruin} ruin holds a curio worth {:.0} credits.",
                    lot.value
                );
                vehicle.hold.load(Cargo::Curios, lot, vehicle.capacity);
            }
            _ => {}
        }
        if ruin == Ruin::Ancient {
            let endurium =
                vehicle.hold.load_fuel(dice.uniform(self.rules.geology.deposit), vehicle.capacity);
            tell!(trace, "find", "Took {endurium:.1} m³ of endurium from beside an ancient ruin.");
        }
    }
}
