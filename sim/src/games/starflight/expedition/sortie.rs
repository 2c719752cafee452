//! The vehicle's drives from one landing site, hour by hour.

use super::super::FULL;
use super::super::cargo::{Artifact, Cargo, Lot};
use super::super::healing::Ward;
use super::super::minerals::RepairMineral;
use super::super::party::Party;
use super::super::planet::Planet;
use super::super::weather::{Pattern, Site, Sky, WeatherOdds};
use super::finds::{Curio, Endowment, Ruin, Veins};
use super::terrain::{Spot, Terrain, TerrainMix};
use super::vehicle::Vehicle;
use super::{ExpeditionRules, Haul, Orders};
use crate::dice::TurnMask;
use crate::prelude::*;
use crate::trace::is_listening;

pub(super) struct LandingSite<'a> {
    rules: &'a ExpeditionRules,
    planet: &'a Planet,
    orders: &'a Orders,
    terrain_mix: TerrainMix,
    endowment: Endowment,
    veins: Veins,
    /// Finds in a fresh square: deposits and creatures on the best ground, and ruins.
    deposit_density: f64,
    creature_density: f64,
    ruin_density: [f64; Ruin::ALL.len()],
    vehicle_care: Ward<'a>,
    /// Outside, healing waits until somebody's health matters. This is the hour that it has reached.
    healed_until: f64,
    /// The crew's lowest health at that hour. The healing that is due can only raise it.
    lowest_health: u32,
    site: Site,
    odds: WeatherOdds,
    sky: Sky,
    /// Counted from the start of the sky's block.
    hour: u32,
    searched: f64,
    /// What a square takes on this ground in fair weather, on average.
    fair_fuel_per_square: f64,
    ground_dice: Dice,
    /// Rolled an hour early, so that the hour need not wait for the pick.
    next_ground: (Terrain, Roll),
    deposits: Arrivals,
    creatures: Arrivals,
    ruins: [Arrivals; Ruin::ALL.len()],
    ambushes: Arrivals,
}

/// A stretch of ground, and the roll that it came from.
#[inline(always)]
fn roll_ground(terrain_mix: &TerrainMix, dice: &mut Dice) -> (Terrain, Roll) {
    let roll = dice.roll();
    (terrain_mix.stretch(roll), roll)
}

impl<'a> LandingSite<'a> {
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
        let terrain_mix = TerrainMix::new(&rules.terrains, planet, temperature);
        let odds = WeatherOdds::new(&rules.weather, &site);
        let mut sky = Sky::new(&odds, None, dice.roll());
        sky.next_block(&odds, TurnMask::BLOCK, |_, _| {});
        let mut ground_dice = dice.roll().follow_up();
        let next_ground = roll_ground(&terrain_mix, &mut ground_dice);
        let richness = planet.minerals * rules.geology.elevation_factor.at(spot.elevation);
        let presence = [
            f64::from(planet.has_ancient_ruins),
            f64::from(planet.has_recent_ruins) * (1.0 - spot.elevation),
        ];
        Self {
            rules,
            planet,
            orders,
            fair_fuel_per_square: terrain_mix.mean(|terrain_efficiency| {
                rules.weather.exposure(&Site { terrain_efficiency, ..site }, Pattern::Clear)
            }),
            terrain_mix,
            endowment: Endowment::of(&rules.geology, planet),
            veins: rules.geology.veins(),
            deposit_density: rules.driving.density * richness * f64::from(orders.takes_minerals),
            creature_density: rules.driving.density * planet.life,
            ruin_density: std::array::from_fn(|index| {
                rules.ruins.density[Ruin::ALL[index]] * presence[index]
            }),
            vehicle_care: Ward::vehicle(&rules.on_board.medicine, &rules.care),
            healed_until: 0.0,
            lowest_health: FULL,
            site,
            odds,
            sky,
            hour: 0,
            searched: 0.0,
            ground_dice,
            next_ground,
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
            if self.is_too_risky(party.crew.lowest_health()) {
                party.pass_on_board(&rules.on_board, 1.0, trace);
                self.shift_weather(trace);
                continue;
            }
            haul.sorties += 1;
            let mut vehicle = Vehicle::new(room);
            self.note_health(party);
            let is_back = self.drive(party, &mut vehicle, leave_at, haul, trace);
            self.catch_up_on_healing(party, trace);
            if is_back {
                tell!(
                    trace,
                    "sortie",
                    "The vehicle is back with {:.0} m³, and {:.0}% of its fuel.",
                    room - vehicle.room(),
                    vehicle.fuel
                );
                haul.endurium += vehicle.unload(&mut party.hold, capacity);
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
    fn is_too_risky(&self, health: u32) -> bool {
        let is_storm = self.sky.damaging.has(self.hour);
        let least =
            if is_storm { self.orders.least_storm_health } else { self.orders.least_health };
        (health < FULL) & (f64::from(health) <= least)
    }

    #[inline(always)]
    fn is_too_risky_outside(&mut self, party: &mut Party, trace: &mut impl Tracer) -> bool {
        self.is_too_risky(self.lowest_health) && {
            self.catch_up_on_healing(party, trace);
            self.is_too_risky(self.lowest_health)
        }
    }

    /// Call it on going outside and after each wound, when no healing is due.
    #[inline]
    fn note_health(&mut self, party: &Party) {
        (self.healed_until, self.lowest_health) = (party.hours, party.crew.lowest_health());
    }

    /// Call it before each wound, and on coming in.
    fn catch_up_on_healing(&mut self, party: &mut Party, trace: &mut impl Tracer) {
        if self.lowest_health < FULL {
            party.heal_since(
                &self.rules.on_board.crew,
                self.vehicle_care,
                self.healed_until,
                trace,
            );
        }
        self.note_health(party);
    }

    #[inline]
    fn shift_weather(&mut self, trace: &mut impl Tracer) {
        let last = self.sky.pattern(self.hour);
        self.hour = (self.hour + 1) % TurnMask::BLOCK;
        if self.hour == 0 {
            self.next_block();
        }
        let next = self.sky.pattern(self.hour);
        if next != last {
            tell!(trace, "weather", "The weather is now: {next}.");
        }
    }

    #[cold]
    fn next_block(&mut self) {
        self.sky.next_block(&self.odds, TurnMask::BLOCK, |_, _| {});
    }

    #[inline(always)]
    fn next_stretch(&mut self) -> (Terrain, Roll) {
        std::mem::replace(
            &mut self.next_ground,
            roll_ground(&self.terrain_mix, &mut self.ground_dice),
        )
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
            let (mut terrain, roll) = self.next_stretch();
            // With nothing to search for on the way home, the driver picks the easier ground.
            if is_homeward {
                let [_, aside] = roll.split();
                terrain = self.terrain_mix.easier(terrain, self.terrain_mix.stretch(aside));
            }
            self.site.terrain_efficiency = self.terrain_mix.efficiency(terrain);
            let speed = rules.terrains.speed[terrain];
            if speed == 0 && roll.follow_up().chance(rules.driving.blunder_chance) {
                tell!(
                    trace,
                    "vehicle",
                    "The vehicle drives into {terrain}, and is lost with its load."
                );
                return false;
            }
            let fuel_per_square = rules.weather.exposure(&self.site, self.sky.pattern(self.hour));
            // The driver turns back when the fuel that is left is just what the way home may take.
            let kept_per_square = self.fair_fuel_per_square * self.orders.vehicle_reserve;
            let spare = vehicle.fuel - vehicle.distance * kept_per_square;
            let spent_per_square = fuel_per_square + rules.driving.wander * kept_per_square;
            let reach = f64::from(speed) * rules.driving.pace;
            let wanted = if is_homeward {
                reach.min(vehicle.distance)
            } else if spare > reach * spent_per_square {
                reach
            } else {
                std::hint::cold_path();
                reach.min((spare / spent_per_square).max(0.0))
            };
            let runs_dry = wanted * fuel_per_square > vehicle.fuel;
            let squares = if runs_dry {
                std::hint::cold_path();
                vehicle.fuel / fuel_per_square
            } else {
                wanted
            };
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
                || vehicle.room() < rules.geology.deposit.low
                || party.hours >= leave_at
                || self.is_too_risky_outside(party, trace);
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
        self.note_health(party);
        while party.plays_on() && party.hours < until {
            let (terrain, _) = self.next_stretch();
            self.site.terrain_efficiency = self.terrain_mix.efficiency(terrain);
            self.spend_an_hour_outside(party, haul, trace);
        }
        self.catch_up_on_healing(party, trace);
    }

    #[inline(always)]
    fn spend_an_hour_outside(
        &mut self,
        party: &mut Party,
        haul: &mut Haul,
        trace: &mut impl Tracer,
    ) {
        let (rules, on_board) = (self.rules, &self.rules.on_board);
        if self.sky.first_hits.has(self.hour) {
            self.catch_up_on_healing(party, trace);
            let hits = self.sky.hits(TurnMask::stretch(self.hour, 1));
            let (site, crew) = (&self.site, &mut party.crew);
            let harm = rules.weather.strike(site, hits, &on_board.crew, crew, |_, _, _| {}, trace);
            haul.damage += harm.damage as f64;
            self.note_health(party);
        }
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
        party.skip(1.0, trace);
        if is_listening(trace) {
            self.catch_up_on_healing(party, trace);
        }
        self.shift_weather(trace);
    }

    fn suffer_attack(
        &mut self,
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
            self.catch_up_on_healing(party, trace);
            haul.damage +=
                f64::from(party.crew.strike(&self.rules.on_board.crew, force, dice, trace));
            self.note_health(party);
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
        let rules = self.rules;
        let area = squares * rules.driving.search_width;
        let fresh = area * (1.0 - self.searched / rules.driving.site_squares).max(0.0);
        self.searched += area;
        self.deposits.expect(fresh * (self.deposit_density * rules.terrains.minerals[terrain]));
        self.creatures.expect(fresh * (self.creature_density * rules.terrains.life[terrain]));
        while let Some(roll) = self.deposits.take_roll() {
            self.dig(party, vehicle, roll, trace);
        }
        while let Some(roll) = self.creatures.take_roll() {
            self.meet_creature(party, vehicle, &mut roll.follow_up(), haul, trace);
        }
        for &ruin in Ruin::ALL {
            self.ruins[ruin.index()].expect(fresh * self.ruin_density[ruin.index()]);
            while let Some(mut dice) = self.ruins[ruin.index()].take() {
                self.enter_ruin(party, vehicle, ruin, &mut dice, trace);
            }
        }
    }

    fn dig(&self, party: &Party, vehicle: &mut Vehicle, roll: Roll, trace: &mut impl Tracer) {
        let rules = self.rules;
        let (mineral, lot) =
            rules.geology.roll_deposit(&rules.prices, (&self.endowment, &self.veins), roll);
        tell!(trace, "find", "Found {:.1} m³ of {mineral}.", lot.volume);
        let short = |kind: usize| {
            self.orders.stock_goal.saturating_sub(party.hold.stock[kind] + vehicle.stock(kind))
        };
        // The product makes one test that is rarely true. The CPU would often mispredict a test
        // of the mineral alone.
        let wanted = (RepairMineral::MINERALS.iter().enumerate())
            .position(|(kind, &useful)| short(kind) * u32::from(useful == mineral) > 0);
        let wanted = wanted.map(|kind| (kind, lot.volume.min(short(kind).into())));
        let kept = wanted.map_or(0.0, |(kind, volume)| vehicle.load_stock(kind, volume));
        vehicle.load(Cargo::Minerals, lot.up_to(lot.volume - kept));
    }

    fn meet_creature(
        &mut self,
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
        if !gets_away && size <= vehicle.room() {
            tell!(trace, "find", "Caught one {species}.");
            vehicle.load(Cargo::Lifeforms, Lot { volume: size, value: wildlife.value[species] });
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
            Some(Curio::ForSale(lot)) if lot.volume <= vehicle.room() => {
                tell!(
                    trace,
                    "find",
                    "One {ruin} ruin holds a curio worth {:.0} credits.",
                    lot.value
                );
                vehicle.load(Cargo::Curios, lot);
            }
            _ => {}
        }
        if ruin == Ruin::Ancient {
            let endurium = vehicle.load_endurium(dice.uniform(self.rules.geology.deposit));
            tell!(trace, "find", "Took {endurium:.1} m³ of endurium from beside an ancient ruin.");
        }
    }
}
