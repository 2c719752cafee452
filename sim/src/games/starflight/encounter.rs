//! Meeting a fleet: who comes, the talk, the battle if there is one, and the spoils.

use super::STARFLIGHT_1;
use super::aliens::{Alien, Role};
use super::cargo::{Cargo, Lot};
use super::combat::{Battle, CombatRules, Encounter, Fleet, Verdict};
use super::diplomacy::{Attitude, DiplomacyRules, Manner, Parting, Posture, Reply, converse};
use super::outfit::{Manoeuvre, Masses};
use super::party::Party;
use crate::prelude::*;

choice! {
    pub enum Formation { Warships = "warships", Scouts = "scouts", Mixed = "mixed" }
}

parameters! {
    pub struct Fleets in "fleet" {
        /// How common each kind of fleet is.
        weight: Per<Formation, f64> = &[1.0, 4.0, 2.0] => range(0, 1e6, "weight").source(assumed("most fleets are scouts"));
        /// Ships in a fleet of scouts.
        scouts: Span<u32> = (1, 2) => range(1, 30, "ships").source(design());
        /// Ships in any other fleet.
        ships: Span<u32> = (1, 8) => range(1, 30, "ships").source(STARFLIGHT_1);
        /// Debris that a ship leaves or gives up, besides its fuel.
        debris: f64 = 12.0 => range(0, 1e6, "m³").source(assumed("lets a raider live by it"));
        /// What starport pays for debris.
        debris_value: f64 = 450.0 => range(0, 1e9, "credits per m³").source(assumed("as the dearest minerals"));
    }

    /// How a player's caution, from 0 to 1, turns into conduct in space.
    pub struct Wariness in "player" {
        /// The player flees at this percent of armor and hull: from no caution to full.
        flee_at: Span<f64> = (30.0, 100.0) => range(0, 100, "percent").source(assumed("from the last of the armor to the first dent"));
        /// A raider attacks if this many times as strong as the fleet: from no caution to full.
        attack_odds: Span<f64> = (0.2, 0.9) => range(0, 100, "times").source(assumed("the player's shields and armor are worth more than their points"));
        /// From this caution on, the player keeps the shields up and yields to demands.
        guarded_from: f64 = 0.3 => share().source(assumed("all but the reckless"));
        /// Share of the player's phrases that are questions.
        curiosity: f64 = 0.5 => share().source(assumed("as many questions as statements"));
    }
}

bundle! {
    pub struct EncounterRules {
        fleets: Fleets, diplomacy: DiplomacyRules, masses: Masses, manoeuvre: Manoeuvre, wariness: Wariness,
    }
}

impl Fleets {
    pub fn roll(
        &self,
        combat: &CombatRules,
        race: Alien,
        in_nebula: bool,
        dice: &mut Dice,
    ) -> Fleet {
        let mut fleet = Fleet::new(race, in_nebula);
        let formation =
            dice.weighted(|formation| self.weight[formation]).unwrap_or(Formation::Scouts);
        match formation {
            Formation::Warships => fleet.add(combat, Role::Warship, dice.whole(self.ships)),
            Formation::Scouts => fleet.add(combat, Role::Scout, dice.whole(self.scouts)),
            Formation::Mixed => {
                (0..dice.whole(self.ships)).for_each(|_| fleet.add(combat, dice.any(), 1))
            }
        }
        fleet
    }
}

/// The player's way with aliens, and what experience has taught.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conduct {
    pub caution: f64,
    pub raids: bool,
    pub is_silent: bool,
    /// The races with whom being friendly went badly.
    grovels_to: [bool; Alien::ALL.len()],
    /// The races that have driven the player off, or that no talk softens.
    pub fears: [bool; Alien::ALL.len()],
    pub record: Record,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Record {
    pub encounters: u32,
    pub battles: u32,
    pub news: f64,
    /// What aliens have paid for each kind of cargo.
    pub sales: [f64; Cargo::ALL.len()],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meeting {
    Peaceful,
    Won,
    /// The player got away, or the battle came to no end.
    Fled,
    Lost,
}

impl Conduct {
    pub fn new(caution: f64, raids: bool, is_silent: bool) -> Self {
        Self { caution, raids, is_silent, ..Self::default() }
    }
}

impl EncounterRules {
    pub fn meet(
        &self,
        party: &mut Party,
        conduct: &mut Conduct,
        fleet: Fleet,
        dice: &mut Dice,
        trace: &mut impl Tracer,
    ) -> Meeting {
        let (combat, wariness, race) = (&self.diplomacy.combat, &self.wariness, fleet.race);
        let strength = combat.player_strength(&party.ship, fleet.in_nebula);
        let is_armed = combat.can_harm(&party.ship, race);
        let has_the_odds = is_armed
            && !fleet.is_endless
            && strength >= wariness.attack_odds.at(conduct.caution) * fleet.strength();
        let is_guarded = conduct.caution >= wariness.guarded_from;
        let opens_fire = conduct.raids && has_the_odds;
        let grovels = &mut conduct.grovels_to[race.index()];
        let manner = Manner {
            posture: if *grovels { Posture::Obsequious } else { Posture::Friendly },
            reply: Reply::Please,
            curiosity: wariness.curiosity,
            weapons_armed: opens_fire,
            talks: !conduct.is_silent,
            gives: is_guarded && !opens_fire,
            opens_fire,
        };
        party.ship.shields_up = (is_guarded || opens_fire) && !fleet.in_nebula;
        conduct.record.encounters += 1;
        tell!(
            trace,
            "encounter",
            "Met {}{}.",
            counted(fleet.ships.len() as u32, &format!("{race} ship")),
            if opens_fire { ", and opened fire" } else { "" }
        );
        let talk = converse(&self.diplomacy, party, &fleet, manner, dice, trace);
        conduct.record.news += talk.news;
        if let Some((cargo, payment)) = talk.sale {
            conduct.record.sales[cargo.index()] += payment;
        }
        let went_badly =
            !opens_fire && talk.attitude.is_none_or(|attitude| attitude == Attitude::Hostile);
        // A hostile race is best avoided if it is far stronger, or if grovelling does not help.
        conduct.fears[race.index()] |= went_badly
            && !conduct.raids
            && (*grovels || strength < conduct.caution * fleet.strength());
        *grovels ^= went_badly && talk.took_place;
        if !opens_fire && talk.parting != Parting::Attack {
            return Meeting::Peaceful;
        }

        conduct.record.battles += 1;
        let flee_at = match has_the_odds || !is_guarded {
            true => exact::round(wariness.flee_at.at(conduct.caution)).min(super::FULL - 1),
            false => super::FULL,
        };
        let (handling, ships) =
            (self.manoeuvre.handling(&self.masses, &party.ship), fleet.ships.len() as u32);
        let encounter = Encounter {
            ship: &mut party.ship,
            crew: &mut party.crew,
            handling,
            fleet,
            has_initiative: opens_fire,
            flee_at,
        };
        let report = Battle::fight(combat, encounter, dice, trace);
        let is_battered = combat.damage.defences.integrity(&party.ship) < conduct.caution;
        party.ship.shields_lost = 0.0;
        if !report.verdict.is_won() {
            // A raider expects to be chased off now and then, and fears only a mauling.
            conduct.fears[race.index()] |= !conduct.raids || (is_battered && !opens_fire);
            return if report.verdict == Verdict::Lost { Meeting::Lost } else { Meeting::Fled };
        }
        let prizes = if report.verdict == Verdict::AliensSurrendered {
            ships.max(report.kills)
        } else {
            report.kills
        };
        let capacity = self.masses.capacity(&party.ship);
        party.hold.load_fuel(report.salvage, capacity);
        party.hold.load(
            Cargo::Debris,
            Lot::of(self.fleets.debris * f64::from(prizes), self.fleets.debris_value),
            capacity,
        );
        Meeting::Won
    }
}
