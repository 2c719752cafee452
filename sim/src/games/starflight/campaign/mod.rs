//! The whole game, played by a computer player. Everything here is the player's judgement; the
//! rules that it plays by are those of the single systems.

mod atlas;
mod ledger;
mod plan;
mod roster;
mod settings;
mod starport;
mod trading;
mod trip;

pub use ledger::{Expense, Income, Ledger};
pub use settings::{Berth, Game, Mechanic};

use super::HOURS_PER_DAY;
use super::cargo::Cargo;
use super::colony::Recommendations;
use super::crew::Crew;
use super::encounter::Conduct;
use super::hyperspace::Position;
use super::party::Party;
use super::ship::{Loadout, Ship};
use super::shopping::Calling;
use super::voyage::Flight;
use crate::prelude::*;

metrics! {
    pub struct Standing {
        /// Money, and what ship, cargo and fuel would sell for. A lost ship is worth nothing.
        net_worth: f64 => higher_is_better("credits");
        /// The ship still flies.
        alive: bool => higher_is_better("");
        /// The player has bought a better class of anything, or a bigger hull.
        upgraded: bool => higher_is_better("");
    }
}

/// One game in progress.
pub struct Career<'a> {
    game: &'a Game,
    /// The ship, its crew and cargo, and the clock.
    pub party: Party,
    /// The galaxy, and the record of travel through it.
    pub flight: Flight<'a>,
    /// The player's money, and where it came from and went.
    pub ledger: Ledger,
    atlas: atlas::Atlas,
    roster: roster::Roster,
    /// The colony rewards and fines that starport has yet to settle.
    pub recommendations: Recommendations,
    /// How often the ship has left starport.
    pub trips: u32,
    /// How often it had to be towed home.
    pub tows: u32,
    /// How many terrain vehicles were lost on planets.
    pub lost_vehicles: u32,
    /// The day on which the player first bought a better class or hull, if that has happened.
    pub first_upgrade_day: Option<f64>,
    /// Whether the game ended because the player could make no further trip.
    pub is_bankrupt: bool,
    dice: Dice,
}

impl<'a> Career<'a> {
    /// A new game at starport, with a fresh crew and a ship that has only class 1 engines.
    pub fn new(game: &'a Game, seed: u64) -> Self {
        let player = &game.player;
        let mut party =
            Party::new(Ship::new(Loadout { engines: 1, ..Loadout::default() }), Crew::default());
        party.position = game.voyage.chart.map.starport();
        party.last_hour = f64::from(player.days) * HOURS_PER_DAY;
        party
            .hold
            .load_fuel(game.start.starting_fuel, game.expedition.masses.capacity(&party.ship));
        let conduct = Conduct::new(
            player.caution,
            player.strategy == Calling::Raider,
            player.barred == Mechanic::Talking,
        );
        let mut flight = Flight::new(&game.voyage, seed, conduct);
        flight.makes_repairs = player.barred != Mechanic::FieldRepairs;
        let mut roster = roster::Roster::new(seed);
        roster.muster(game, &mut party, &mut Silent);
        Self {
            game,
            atlas: atlas::Atlas::new(game, flight.galaxy),
            party,
            flight,
            ledger: Ledger { credits: player.starting_credits, ..Ledger::default() },
            roster,
            recommendations: Recommendations::default(),
            trips: 0,
            tows: 0,
            lost_vehicles: 0,
            first_upgrade_day: None,
            is_bankrupt: false,
            dice: Dice::new(seed, const { Stream::named("campaign") }),
        }
    }

    /// One stay at starport and the trip after it. Returns whether the game goes on.
    pub fn play_a_trip(&mut self, trace: &mut impl Tracer) -> bool {
        self.observe(trace);
        // Each trip has its own stream, so that a longer trip does not shift the next one's draws.
        self.dice = Dice::new(
            self.flight.galaxy.seed,
            const { Stream::named("trip") }.of(self.trips.into()),
        );
        let plan = self.fit_out(trace);
        self.observe(trace);
        if let Some(plan) = plan {
            self.trips += 1;
            self.make_trip(plan, trace);
        }
        self.is_bankrupt = plan.is_none();
        if self.party.is_lost() {
            tell!(trace, "end", "Nothing more is heard of the ship.");
        }
        self.observe(trace);
        self.party.plays_on() && !self.is_bankrupt
    }

    fn may_use(&self, mechanic: Mechanic) -> bool {
        self.game.player.barred != mechanic
    }

    fn home(&self) -> Position {
        self.game.voyage.chart.map.starport()
    }

    /// The volume that the ship can carry, in cubic metres.
    pub fn capacity(&self) -> f64 {
        self.game.expedition.masses.capacity(&self.party.ship)
    }

    fn fuel_value(&self) -> f64 {
        self.game.towing.fuel_price.price / self.game.expedition.prices.starport_markup
    }

    /// How the player is doing at this moment.
    pub fn standing(&self) -> Standing {
        let (party, alive) = (&self.party, !self.party.is_lost());
        let goods = self.game.dealer.worth(&party.ship)
            + party.hold.value()
            + party.hold.fuel * self.fuel_value();
        Standing {
            net_worth: self.ledger.credits + if alive { goods.round() } else { 0.0 },
            alive,
            upgraded: self.first_upgrade_day.is_some(),
        }
    }

    /// Books what aliens have paid, and reports to the timeline.
    fn observe(&mut self, trace: &mut impl Tracer) {
        for (&cargo, payment) in
            Cargo::ALL.iter().zip(std::mem::take(&mut self.flight.conduct.record.sales))
        {
            self.ledger.earn(cargo.into(), payment);
        }
        trace.observe(self.party.days(), || self.standing());
    }

    /// How many of the members who were ever hired have died.
    pub fn crew_deaths(&self) -> u32 {
        self.roster.deaths(&self.party)
    }

    /// How many star systems the player has scanned.
    pub fn systems_known(&self) -> u32 {
        self.atlas.scanned
    }
}
