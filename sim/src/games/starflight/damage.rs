//! What a hit does to the player's ship, and how damaged parts fail.

use super::crew::{Crew, CrewRules};
use super::ship::{Class, Part, Ship, System};
use super::{FULL, STARFLIGHT_1, share_of};
use crate::prelude::*;

parameters! {
    pub struct Failure in "damage" {
        /// Chance that engines fail when started, as a share of their damage.
        engine_failure: f64 = 0.2 => share().source(design());
        /// Chance that any other system fails when used, as a share of its damage.
        system_failure: f64 = 1.0 => share().source(STARFLIGHT_1);
    }

    pub struct Defences in "ship" {
        /// Points that charged shields hold.
        shield_points: Per<Class, f64> = &[500.0, 1000.0, 1500.0, 2000.0, 2500.0]
            => range(0, 1e7, "points").source(STARFLIGHT_1);
        /// Points that whole armor holds.
        armor_points: Per<Class, f64> = &[500.0, 750.0, 1000.0, 1250.0, 1500.0]
            => range(0, 1e7, "points").source(STARFLIGHT_1);
        /// Share of a hit that shields or armor of a class turn aside at no cost.
        deflection: Per<Class, f64> = &[0.0, 0.2, 0.4, 0.6, 0.8] => range(0, 0.99, "share").source(STARFLIGHT_1);
        /// Points that destroy the hull, or any other part.
        part_points: f64 = 250.0 => range(1, 1e7, "points").source(STARFLIGHT_1);
    }

    pub struct Breach in "damage" {
        /// What gets past the armor is dealt out in blows of this size, each to a random target.
        blow_percent: u32 = 10 => range(1, 100, "percent")
            .source(assumed("one hit harms several parts and destroys none"));
        /// Health that a blow takes from a member for each percent, before durability.
        crew_harm: f64 = 15.0 => range(0, 10_000, "points").source(assumed("four blows kill a human"));
    }
}

bundle! {
    /// The constants that decide where a hit on the ship goes, and what it breaks.
    pub struct DamageRules { failure: Failure, defences: Defences, breach: Breach, crew: CrewRules }
}

impl Failure {
    #[inline]
    pub fn chance(&self, system: System, part: Part) -> f64 {
        let factor =
            if system == System::Engines { self.engine_failure } else { self.system_failure };
        factor * share_of(part.damage)
    }

    /// Uses a part, which may fail for it. Returns whether it did its job.
    pub fn operate(
        &self,
        ship: &mut Ship,
        system: System,
        dice: &mut Dice,
        trace: &mut impl Tracer,
    ) -> bool {
        let part = &mut ship[system];
        if dice.chance(self.chance(system, *part)) && part.works() {
            part.has_failed = true;
            tell!(trace, "failure", "The {system}, {}% damaged, fail.", part.damage);
        }
        part.works()
    }
}

impl Defences {
    pub fn armor_left(&self, ship: &Ship) -> f64 {
        (self.armor_points.of(ship.armor_class) - ship.armor_lost).max(0.0)
    }

    /// The charge of working shields, raised or not.
    pub fn shields_left(&self, ship: &Ship) -> f64 {
        let shields = ship[System::Shields];
        if shields.works() {
            (self.shield_points.of(shields.class) - ship.shields_lost).max(0.0)
        } else {
            0.0
        }
    }

    /// What is left of armor and hull together.
    pub fn integrity(&self, ship: &Ship) -> f64 {
        let hull_left = self.part_points * share_of(FULL - ship[System::Hull].damage);
        (self.armor_left(ship) + hull_left)
            / (self.armor_points.of(ship.armor_class) + self.part_points)
    }

    fn percent_of_a_part(&self, points: f64) -> u32 {
        exact::ceil(points * f64::from(FULL) / self.part_points)
    }

    /// Returns the points that a layer loses to a hit, and what goes on through it.
    fn absorb(&self, class: u32, points_left: f64, hit: f64) -> (f64, f64) {
        let felt_share = 1.0 - self.deflection.of(class);
        let stopped = hit.min(points_left / felt_share);
        let lost = if stopped < hit { points_left } else { hit * felt_share };
        (lost, exact::subtract(hit, stopped))
    }
}

/// A hit goes to raised shields, then to the armor, then to the parts and the crew.
pub fn take_hit(
    rules: &DamageRules,
    (ship, crew): (&mut Ship, &mut Crew),
    mut hit: f64,
    dice: &mut Dice,
    trace: &mut impl Tracer,
) {
    let defences = &rules.defences;
    if ship.shields_up && rules.failure.operate(ship, System::Shields, dice, trace) {
        let lost;
        (lost, hit) =
            defences.absorb(ship[System::Shields].class, defences.shields_left(ship), hit);
        ship.shields_lost += lost;
        if lost > 0.0 {
            tell!(
                trace,
                "damage",
                "The shields lose {lost:.0} points, and have {:.0} left.",
                defences.shields_left(ship)
            );
        }
    }
    let (lost, breach) = defences.absorb(ship.armor_class, defences.armor_left(ship), hit);
    ship.armor_lost += lost;
    if lost > 0.0 {
        tell!(
            trace,
            "damage",
            "The armor loses {lost:.0} points, and has {:.0} left.",
            defences.armor_left(ship)
        );
    }
    let percent = defences.percent_of_a_part(breach);
    if percent > 0 {
        wreck(rules, (ship, crew), percent, dice, trace);
    }
}

/// Wear that passes the shields, and goes to the armor and then the hull alone.
pub fn apply_wear(defences: &Defences, ship: &mut Ship, hit: f64) {
    let (lost, breach) = defences.absorb(ship.armor_class, defences.armor_left(ship), hit);
    ship.armor_lost += lost;
    let hull = &mut ship[System::Hull];
    hull.damage = hull.damage.saturating_add(defences.percent_of_a_part(breach)).min(FULL);
}

/// Deals out blows, each as likely to strike any part that is left as to strike the crew.
fn wreck(
    rules: &DamageRules,
    (ship, crew): (&mut Ship, &mut Crew),
    mut percent: u32,
    dice: &mut Dice,
    trace: &mut impl Tracer,
) {
    let before = *ship;
    while percent > 0 && !ship.is_destroyed() {
        let blow = percent.min(rules.breach.blow_percent);
        percent -= blow;
        let mut parts = System::ALL.iter().filter(|&&system| ship[system].exists());
        let target = dice.index(parts.clone().count() + usize::from(crew.living() > 0));
        if let Some(&system) = parts.nth(target) {
            ship[system].damage = (ship[system].damage + blow).min(FULL);
        } else {
            crew.strike(&rules.crew, f64::from(blow) * rules.breach.crew_harm, dice, trace);
        }
    }
    let harmed = System::ALL.iter().filter(|&&system| ship[system] != before[system]);
    if harmed.clone().next().is_some() {
        tell!(
            trace,
            "damage",
            "Damage now stands at: {}.",
            harmed
                .map(|&system| format!("{system} {}%", ship[system].damage))
                .collect::<Vec<_>>()
                .join(", "),
        );
    }
}
