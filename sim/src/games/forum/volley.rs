//! The damage that one ship does to another in one round.

use crate::parameter::Spec;
use crate::prelude::*;

pub fn statistic() -> Spec {
    range(0, 1e6, "points").usual(0, 50)
}

parameters! {
    pub struct VolleyRules in "duel" {
        /// Damage of a volley before any adjustment.
        base_damage: f64 = 15.0 => range(0, 1e6, "hull points").source(design());
        /// Added to the edge (firepower less the target's shields) before its logarithm is taken.
        edge_offset: i32 = 10 => range(-1e6, 1e6, "points").source(design());
        /// Base of the logarithm that flattens a large edge.
        log_base: f64 = 10.0 => range(1.01, 1e6, "").source(design());
        /// Flat damage for each point of a positive edge.
        edge_damage: f64 = 0.6 => range(0, 1000, "hull points").source(design());
        /// Damage for each point of lead in engineering.
        engineering_damage: f64 = 0.5 => range(0, 1000, "hull points").source(design());
        /// The most that engineering adds to a volley or takes from it.
        engineering_cap: f64 = 5.0 => range(0, 1e6, "hull points").source(design());
        /// Chance of a critical strike between ships of equal luck.
        critical_chance: f64 = 0.05 => chance().source(design());
        /// Added to that chance for each point of lead in luck.
        critical_per_luck: f64 = 0.005 => chance()
            .source(assumed("a lead of ten doubles the chance"));
        /// Extra damage of a critical strike, as a multiple of the base damage.
        critical_size: Span<f64> = (0.5, 1.0) => range(0, 1000, "times")
            .source(assumed("felt, but rarely the whole fight"));
        /// Random factor on every volley.
        scatter: Span<f64> = (0.8, 1.2) => range(0, 1000, "times").source(design());
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Stats {
    pub firepower: u32,
    pub shields: u32,
    pub engineering: u32,
    pub luck: u32,
}

/// One ship's fire against one target: all of it that no roll changes.
#[derive(Clone, Copy, Debug)]
pub struct Attack {
    base: f64,
    flat: f64,
    critical_chance: f64,
    critical_size: Span<f64>,
    scatter: Span<f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Volley {
    pub damage: f64,
    pub is_critical: bool,
}

impl Attack {
    pub fn new(rules: &VolleyRules, shooter: Stats, target: Stats) -> Self {
        let lead = |ours: u32, theirs: u32| f64::from(ours) - f64::from(theirs);
        let edge = lead(shooter.firepower, target.shields);
        let shifted = edge + f64::from(rules.edge_offset);
        let logarithm = libm::log10(shifted.abs().max(1.0)) / libm::log10(rules.log_base);
        let engineering = rules.engineering_damage * lead(shooter.engineering, target.engineering);
        let luck = rules.critical_per_luck * lead(shooter.luck, target.luck);
        Self {
            base: rules.base_damage * (1.0 + logarithm.copysign(shifted))
                + engineering.clamp(-rules.engineering_cap, rules.engineering_cap),
            flat: (rules.edge_damage * edge).max(0.0),
            critical_chance: (rules.critical_chance + luck).clamp(0.0, 1.0),
            critical_size: rules.critical_size,
            scatter: rules.scatter,
        }
    }

    #[inline(always)]
    pub fn volley(&self, roll: Roll) -> Volley {
        let is_critical = roll.slice(0, 24) < self.critical_chance;
        let critical = if is_critical { self.critical_size.at(roll.slice(24, 20)) } else { 0.0 };
        let damage = (self.base * (1.0 + critical) + self.flat).max(0.0);
        Volley { damage: damage * self.scatter.at(roll.slice(44, 20)), is_critical }
    }
}
