//! Mending a part: by the engineer on board, or in dry dock.

use super::minerals::{MineralPrices, RepairMineral, Stock};
use super::ship::{Part, System};
use super::{FULL, LOST_COLONY};
use crate::dice::Geometric;
use crate::prelude::*;

parameters! {
    pub struct RepairRules in "repair" {
        /// Hours that the best engineer would take for 100 points.
        optimum_hours: Per<System, f64> = &[25.0, 10.0, 6.0, 6.0, 10.0, 8.0, 8.0]
            => range(0, 1e6, "hours").source(LOST_COLONY)
                .except(&["sensors", "comms"], assumed("lighter work than a weapon"));
        /// An engineer without skill takes this many times the optimum.
        slowest_factor: u32 = 6 => range(1, 1000, "times").source(design());
        /// Skill for each step up: a step takes 1 off that factor, and lowers the need for minerals.
        skill_step: f64 = 50.0 => range(1, 10_000, "skill").source(design());
        /// Chance that a point needs a mineral, for an engineer without skill.
        mineral_chance: f64 = 0.07 => chance().source(design());
        /// Taken off that chance for each step of skill.
        mineral_chance_drop: f64 = 0.01 => chance().source(design());
        /// The most steps of skill that lower that chance.
        mineral_chance_steps: u32 = 5 => range(0, 1000, "steps").source(design());
        /// How much of a mineral a point needs, when it needs one.
        mineral_amount: Span<u32> = (1, 10) => range(0, 10_000, "m³").source(design());
        /// Chance that an inoperative system restarts, for each point repaired.
        restart_chance: f64 = 0.05 => chance().source(design());
    }

    pub struct DryDock in "repair" {
        /// Dry dock charges this multiple of the damaged share of a part's price.
        drydock_factor: f64 = 1.25 => range(0, 1000, "times").source(design());
    }
}

pub fn drydock_cost(rules: &DryDock, price: f64, damaged_share: f64) -> f64 {
    price * damaged_share * rules.drydock_factor
}

const _: () = assert!(FULL <= Geometric::HORIZON);

/// One engineer at work on one system.
#[derive(Clone, Debug)]
pub struct Engineer {
    hours_for_all: f64,
    pub mineral_chance: f64,
    mineral_odds: Geometric,
    mineral_amount: Span<u32>,
    restart_odds: Geometric,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Work {
    pub points: u32,
    pub hours: f64,
    pub minerals_used: u32,
    /// At starport's prices.
    pub mineral_cost: f64,
}

impl Engineer {
    pub fn new(rules: &RepairRules, system: System, effective_skill: f64) -> Self {
        // The design rounds 6 - skill / 50 up, which is the same as rounding skill / 50 down.
        let steps = exact::floor(effective_skill / rules.skill_step);
        let slowness = rules.slowest_factor.saturating_sub(steps).max(1);
        let drop = rules.mineral_chance_drop * f64::from(steps.min(rules.mineral_chance_steps));
        let mineral_chance = exact::subtract(rules.mineral_chance, drop).max(0.0);
        Self {
            hours_for_all: rules.optimum_hours[system] * f64::from(slowness),
            mineral_chance,
            mineral_odds: Geometric::new(mineral_chance),
            mineral_amount: rules.mineral_amount,
            restart_odds: Geometric::new(rules.restart_chance),
        }
    }

    #[inline]
    pub fn hours_for(&self, points: u32) -> f64 {
        self.hours_for_all * f64::from(points) / f64::from(FULL)
    }

    /// Repairs a part point by point, until it is whole or the hold lacks a mineral.
    #[inline(always)]
    pub fn repair(
        &self,
        part: &mut Part,
        stock: &mut Stock,
        prices: &MineralPrices,
        dice: &mut Dice,
        trace: &mut impl Tracer,
    ) -> Work {
        let mut work = Work::default();
        if part.is_destroyed() {
            tell!(trace, "stop", "It is destroyed: only dry dock can mend it.");
            return work;
        }
        let restart_roll = dice.roll();
        loop {
            work.points += dice.misses(&self.mineral_odds);
            if work.points >= part.damage {
                work.points = part.damage;
                break;
            }
            let mineral: RepairMineral = dice.any();
            let amount = dice.whole(self.mineral_amount);
            let (point, held) = (work.points + 1, stock[mineral.index()]);
            if held < amount {
                tell!(
                    trace,
                    "stop",
                    "Point {point} needs {amount} m³ of {mineral}, but the hold has {held}."
                );
                break;
            }
            tell!(
                trace,
                "mineral",
                "Point {point} takes {amount} m³ of {mineral}, leaving {}.",
                held - amount
            );
            stock[mineral.index()] -= amount;
            work.minerals_used += amount;
            work.mineral_cost += f64::from(amount) * prices.at_starport(mineral);
            work.points = point;
        }
        part.damage -= work.points;
        work.hours = self.hours_for(work.points);
        tell!(
            trace,
            "repair",
            "The engineer has repaired {} in {:.1} hours, which leaves {}% damage.",
            counted(work.points, "point"),
            work.hours,
            part.damage,
        );
        if part.has_failed {
            let failed_restarts = restart_roll.follow_up().misses(&self.restart_odds);
            part.has_failed = failed_restarts >= work.points;
            if part.has_failed {
                tell!(trace, "restart", "The system is still inoperative.");
            } else {
                tell!(trace, "restart", "The system restarted at point {}.", failed_restarts + 1);
            }
        }
        work
    }
}
