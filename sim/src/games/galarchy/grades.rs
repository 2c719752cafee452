//! Information warfare, boarding and field repair. The design names these and gives them no rules.

use super::craft::{Kind, Squadron, Support};
use crate::prelude::*;

parameters! {
    pub struct Grades in "grade" {
        /// Chance in a round that an information ship gets to try for control of an enemy craft.
        intrusion_chance: f64 = 0.1 => chance().source(assumed("a few tries in a battle"));
        /// Chance in a round that a transport gets to dock with an enemy craft other than a fighter.
        docking_chance: f64 = 0.15 => chance().source(assumed("more often, but only when close"));
        /// Transports can dock from this distance in.
        docking_distance: f64 = 1.0 => range(0, 1000, "units").usual(0, 4).source(assumed("where the fleets stop closing"));
        /// How well a craft of another grade resists either, for its value. One of the attacker's own grade resists in full.
        resistance: f64 = 0.25 => range(0, 1000, "times").source(assumed("each grade rules its own kind of fight"));
        /// Hull points that a platform mends in a round.
        repair: f64 = 20.0 => range(0, 1e9, "hull points").source(assumed("undoes the fire of a few fighters"));
    }
}

impl Grades {
    /// Chance in a round that one craft of `grade` takes one of `target` out of the battle.
    pub fn seizure(&self, grade: Support, value: f64, target: &Squadron) -> f64 {
        let tries = match grade {
            Support::Information => self.intrusion_chance,
            Support::Transport => self.docking_chance,
            Support::Platform => 0.0,
        };
        let resistance = if target.kind == Kind::Other(grade) { 1.0 } else { self.resistance };
        tries * value / (value + resistance * target.value)
    }

    pub fn mend(&self, fleet: &mut [Squadron]) {
        let platforms =
            fleet.iter().filter(|squadron| squadron.kind == Kind::Other(Support::Platform));
        let mut work =
            self.repair * f64::from(platforms.map(|squadron| squadron.count).sum::<u32>());
        for squadron in fleet {
            let mended = squadron.damage_to_first.min(work);
            squadron.damage_to_first -= mended;
            work -= mended;
        }
    }
}
