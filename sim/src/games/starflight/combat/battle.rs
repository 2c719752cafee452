//! The course of one battle.

use super::super::aliens::Role;
use super::super::crew::{Crew, Skill};
use super::super::damage::take_hit;
use super::super::share_of;
use super::super::ship::{Handling, Ship, System};
use super::{CombatRules, Fleet, Foe, Stance, Weapon};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    AliensDestroyed,
    AliensFled,
    AliensSurrendered,
    Escaped,
    /// The hull gave way, or the whole crew is dead.
    Lost,
    Unfinished,
}

impl Verdict {
    pub fn is_won(self) -> bool {
        matches!(self, Self::AliensDestroyed | Self::AliensFled | Self::AliensSurrendered)
    }

    fn sentence(self) -> &'static str {
        match self {
            Self::AliensDestroyed => "The last alien ship is gone: the player wins.",
            Self::AliensFled => "The aliens get away, and leave the player the field.",
            Self::AliensSurrendered => "The aliens surrender.",
            Self::Escaped => "The player gets away.",
            Self::Lost => "The ship is lost with all hands.",
            Self::Unfinished => "The last round passes with nothing decided.",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Report {
    pub verdict: Verdict,
    pub rounds: u32,
    pub kills: u32,
    /// Cubic metres of fuel taken from wrecks, which only a winner can stay to do.
    pub salvage: f64,
}

/// Who meets whom, and how bravely.
pub struct Encounter<'a> {
    pub ship: &'a mut Ship,
    pub crew: &'a mut Crew,
    pub handling: Handling,
    pub fleet: Fleet,
    /// Whether the player opens fire, so that the aliens have no first strike.
    pub has_initiative: bool,
    /// The player flees once armor and hull together are down to this percent.
    pub flee_at: u32,
}

pub struct Battle<'a> {
    rules: &'a CombatRules,
    ship: &'a mut Ship,
    crew: &'a mut Crew,
    handling: Handling,
    fleet: Fleet,
    flee_at: u32,
    player_is_fleeing: bool,
    stance: Stance,
    rounds_in_flight: u32,
    help_is_coming: bool,
    report: Report,
    // Each side has its own stream, so that a longer volley does not shift the other's draws.
    player_dice: Dice,
    alien_dice: Dice,
    morale_dice: Dice,
}

impl<'a> Battle<'a> {
    pub fn fight(
        rules: &'a CombatRules,
        Encounter { ship, crew, handling, fleet, has_initiative, flee_at }: Encounter<'a>,
        dice: &mut Dice,
        trace: &mut impl Tracer,
    ) -> Report {
        let mut battle = Self {
            rules,
            ship,
            crew,
            handling,
            fleet,
            flee_at,
            player_is_fleeing: false,
            stance: Stance::Fight,
            rounds_in_flight: 0,
            help_is_coming: false,
            report: Report { verdict: Verdict::Unfinished, rounds: 0, kills: 0, salvage: 0.0 },
            player_dice: dice.roll().follow_up(),
            alien_dice: dice.roll().follow_up(),
            morale_dice: dice.roll().follow_up(),
        };
        let mut verdict = battle.open(has_initiative, trace);
        while verdict.is_none() && battle.report.rounds < rules.tactics.max_rounds {
            verdict = battle.play_round(trace);
        }
        let verdict = verdict.unwrap_or(Verdict::Unfinished);
        tell!(trace, "end", "{}", verdict.sentence());
        let salvage = if verdict.is_won() { battle.report.salvage } else { 0.0 };
        if salvage > 0.0 {
            tell!(trace, "salvage", "The wrecks yield {salvage} m³ of fuel.");
        }
        Report { verdict, salvage, ..battle.report }
    }

    fn player_strength(&self) -> f64 {
        self.rules.player_strength(self.ship, self.fleet.in_nebula)
    }

    /// The aliens size the player up, and those who attack may strike first.
    fn open(&mut self, has_initiative: bool, trace: &mut impl Tracer) -> Option<Verdict> {
        let rules = self.rules;
        self.ship.shields_up &= !self.fleet.in_nebula;
        tell!(
            trace,
            "start",
            "The player, of strength {:.0}, meets {} of strength {:.0}{}.",
            self.player_strength(),
            counted(self.fleet.ships.len() as u32, &format!("{} ship", self.fleet.race)),
            self.fleet.strength(),
            if self.fleet.in_nebula { ", in a nebula where no shields work" } else { "" },
        );
        let would_call = self.morale_dice.chance(rules.tempers.help_chance[self.fleet.race]);
        let strikes_first =
            self.morale_dice.chance(rules.tactics.first_strike_chance) && !has_initiative;
        let is_outmatched = self.fleet.stance(rules, self.player_strength(), 0) == Stance::Flee;
        self.help_is_coming = would_call && is_outmatched && self.fleet.is_armed();
        if self.help_is_coming {
            tell!(trace, "morale", "Outmatched, the aliens call for help.");
        }
        if let Some(verdict) = self.test_morale(trace) {
            return Some(verdict);
        }
        if self.stance == Stance::Fight && strikes_first {
            let shields = if self.ship.shields_up { "raised" } else { "lowered" };
            tell!(trace, "round", "The aliens strike first, at {shields} shields.");
            for index in self.front_line() {
                self.suffer_volley(self.fleet.ships[index], trace);
            }
        }
        self.is_lost().then_some(Verdict::Lost)
    }

    fn play_round(&mut self, trace: &mut impl Tracer) -> Option<Verdict> {
        let tactics = &self.rules.tactics;
        self.report.rounds += 1;
        tell!(trace, "round", "Round {}.", self.report.rounds);
        self.ship.shields_lost = (self.ship.shields_lost - tactics.shield_recharge).max(0.0);
        let gets_away = self.take_players_turn(trace);
        if self.fleet.ships.is_empty() && self.fleet.is_endless {
            self.fleet.add(self.rules, Role::Warship, tactics.help_ships.max(1));
            tell!(trace, "morale", "More warships take the place of the fallen.");
        } else if self.fleet.ships.is_empty() {
            return Some(Verdict::AliensDestroyed);
        }
        if self.help_is_coming && self.report.rounds >= tactics.help_rounds {
            self.help_is_coming = false;
            self.fleet.add(self.rules, Role::Warship, tactics.help_ships);
            tell!(trace, "morale", "Help arrives: {}.", counted(tactics.help_ships, "more ship"));
        }
        if let Some(verdict) = self.test_morale(trace) {
            return Some(verdict);
        }
        let aliens_get_away = self.morale_dice.chance(tactics.alien_escape_chance);
        if self.stance == Stance::Fight {
            self.rounds_in_flight = 0;
            self.take_aliens_turn(trace);
        } else if aliens_get_away {
            return Some(Verdict::AliensFled);
        } else {
            self.rounds_in_flight += 1;
        }
        if self.is_lost() {
            return Some(Verdict::Lost);
        }
        (gets_away && self.ship[System::Engines].works()).then_some(Verdict::Escaped)
    }

    fn front_line(&self) -> std::ops::Range<usize> {
        let ships = self.fleet.ships.len();
        ships.saturating_sub(self.rules.tactics.ships_at_once as usize)..ships
    }

    fn is_lost(&self) -> bool {
        self.ship.is_destroyed() || self.crew.living() == 0
    }

    fn test_morale(&mut self, trace: &mut impl Tracer) -> Option<Verdict> {
        let stance =
            match self.fleet.stance(self.rules, self.player_strength(), self.rounds_in_flight) {
                _ if self.fleet.is_endless => Stance::Fight,
                Stance::Surrender => return Some(Verdict::AliensSurrendered),
                _ if self.help_is_coming => Stance::Fight,
                stance => stance,
            };
        if stance != self.stance {
            tell!(
                trace,
                "morale",
                "The aliens turn to {}.",
                if stance == Stance::Flee { "flee" } else { "fight" }
            );
        }
        self.stance = stance;
        None
    }

    /// Returns whether the player will be out of reach at the end of the round.
    fn take_players_turn(&mut self, trace: &mut impl Tracer) -> bool {
        let rules = self.rules;
        let mut dice = self.player_dice.roll().follow_up();
        let Some(navigator) = self.crew.skill(&rules.damage.crew.command, Skill::Navigation) else {
            tell!(trace, "crew", "Nobody is awake to fly the ship.");
            return false;
        };
        self.ship.shields_up = !self.fleet.in_nebula;
        let is_battered =
            exact::at_most(rules.damage.defences.integrity(self.ship), share_of(self.flee_at));
        let is_toothless = !rules.can_harm(self.ship, self.fleet.race);
        let is_under_fire = self.stance == Stance::Fight;
        let wants_to_flee = is_under_fire && self.flee_at > 0 && (is_battered || is_toothless);
        if wants_to_flee && !self.player_is_fleeing && self.ship[System::Engines].works() {
            tell!(trace, "flight", "The player turns to flee.");
            // Engines are checked only when they start, not while they thrust.
            rules.damage.failure.operate(self.ship, System::Engines, &mut dice, trace);
        }
        self.player_is_fleeing = wants_to_flee && self.ship[System::Engines].works();
        if self.player_is_fleeing {
            let chance = rules.tactics.escape_chance.of(self.ship[System::Engines].class);
            return dice.chance(chance * self.handling.pace);
        }
        let aims = Span { low: rules.tactics.unskilled_aim, high: 1.0 };
        let aim = aims.at((navigator / rules.tactics.full_aim_skill).min(1.0));
        for &weapon in Weapon::ALL {
            self.fire(weapon, aim, &mut dice, trace);
        }
        false
    }

    fn fire(&mut self, weapon: Weapon, aim: f64, dice: &mut Dice, trace: &mut impl Tracer) {
        let rules = self.rules;
        let roll = dice.roll();
        let can_harm = rules.is_of_use(self.ship, weapon, self.fleet.race);
        let Some(target) = self.fleet.ships.last_mut().filter(|_| can_harm) else { return };
        if !rules.damage.failure.operate(self.ship, weapon.system(), &mut roll.follow_up(), trace) {
            return;
        }
        let (vessel, damage) = (target.vessel, rules.player_damage(self.ship, weapon));
        if !roll.is_under(rules.tactics.hit_chance[weapon] * aim) {
            tell!(trace, "shot", "The player's {weapon} misses.");
        } else if target.take_hit(damage) {
            tell!(trace, "kill", "The player's {weapon} destroys the {vessel}.");
            self.fleet.ships.pop();
            self.report.kills += 1;
            self.report.salvage += rules.vessels.salvage[vessel];
        } else {
            tell!(
                trace,
                "shot",
                "The player's {weapon} hits the {vessel} for {damage:.0}: {:.0} shields and {:.0} armor left.",
                target.shields,
                target.armor,
            );
        }
    }

    fn take_aliens_turn(&mut self, trace: &mut impl Tracer) {
        for index in self.front_line() {
            let foe = &mut self.fleet.ships[index];
            let delay = self.rules.vessels.fire_delay[foe.vessel];
            let ticks = foe.reloading + self.rules.tactics.round_ticks;
            foe.reloading = ticks % delay;
            for _ in 0..ticks / delay {
                self.suffer_volley(self.fleet.ships[index], trace);
            }
        }
    }

    fn suffer_volley(&mut self, foe: Foe, trace: &mut impl Tracer) {
        let tactics = &self.rules.tactics;
        for &weapon in Weapon::ALL {
            let (roll, damage) = (self.alien_dice.roll(), foe.damage(weapon));
            if damage == 0.0 || self.is_lost() {
                continue;
            }
            let engines = self.ship[System::Engines];
            let can_dodge = weapon == Weapon::Missile
                && engines.works()
                && self.crew.officer(Skill::Navigation).is_some();
            let dodged = if can_dodge {
                tactics.dodge_per_class * f64::from(engines.class) * self.handling.agility
            } else {
                0.0
            };
            if roll.is_under(tactics.hit_chance[weapon] * (1.0 - dodged)) {
                tell!(
                    trace,
                    "hit",
                    "The {}'s {} hits for {damage:.0}.",
                    foe.vessel,
                    foe.shot_name(weapon)
                );
                take_hit(
                    &self.rules.damage,
                    (self.ship, self.crew),
                    damage,
                    &mut roll.follow_up(),
                    trace,
                );
            } else {
                tell!(trace, "shot", "The {}'s {} misses.", foe.vessel, foe.shot_name(weapon));
            }
        }
    }
}
