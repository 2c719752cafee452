//! Recommending a planet for a colony: the criteria, the reward and the fine.

use super::planet::{Planet, Surface};
use super::weather::Climate;
use super::{STARFLIGHT_1, credits};
use crate::prelude::*;

parameters! {
    /// What makes a planet fit for a colony, and what a recommendation earns or costs.
    pub struct ColonyRules in "colony" {
        /// The most gravity that colonists bear.
        most_gravity: f64 = 2.0 => range(0, 100, "g").source(design());
        /// The gravity that they like best.
        best_gravity: Span<f64> = (0.7, 1.3) => range(0, 100, "g").source(design());
        /// The worst weather that they bear.
        worst_climate: Climate = Climate::Moderate => options().source(design());
        /// The reward, from the barest colony to the best.
        reward: Span<f64> = (30_000.0, 55_000.0) => credits().source(design());
        /// The reward rises in steps of this.
        reward_step: f64 = 5000.0 => range(1, 1e9, "credits").source(STARFLIGHT_1);
        /// The fine for the first bad recommendation.
        first_fine: f64 = 100.0 => credits().source(STARFLIGHT_1);
        /// The fine for a later one, for each before it.
        repeat_fine: f64 = 10_000.0 => credits().source(STARFLIGHT_1);
        /// No fine is higher.
        most_fine: f64 = 80_000.0 => credits().source(STARFLIGHT_1);
        /// Chance that a science officer without skill misreads one of the five criteria.
        misread_chance: f64 = 0.5 => chance().source(assumed("the design has fines, so scans must be able to err"));
        /// Effective skill at which the officer never does.
        sure_skill: f64 = 250.0 => range(1, 10_000, "skill").source(assumed("the top of the scale"));
    }
}

impl ColonyRules {
    fn criteria(&self, planet: &Planet) -> [bool; 5] {
        [
            planet.is_warm(),
            planet.gravity <= self.most_gravity,
            planet.has_oxygen,
            planet.has_water,
            planet.climate <= self.worst_climate,
        ]
    }

    /// None if the planet fails any criterion.
    pub fn reward(&self, planet: &Planet) -> Option<f64> {
        let has_best_gravity =
            (self.best_gravity.low..=self.best_gravity.high).contains(&planet.gravity);
        let merits = [
            f64::from(has_best_gravity),
            f64::from(planet.climate < self.worst_climate),
            planet.life,
            planet.minerals,
        ];
        let bonus =
            (self.reward.high - self.reward.low) * merits.iter().sum::<f64>() / merits.len() as f64;
        let reward =
            self.reward.low + self.reward_step * f64::from(exact::round(bonus / self.reward_step));
        (!self.criteria(planet).contains(&false)).then(|| reward.min(self.reward.high))
    }

    /// The fine for a bad recommendation, which grows with the number of earlier ones.
    pub fn fine(&self, earlier_mistakes: u32) -> f64 {
        let fine = if earlier_mistakes == 0 {
            self.first_fine
        } else {
            self.repeat_fine * f64::from(earlier_mistakes)
        };
        fine.min(self.most_fine)
    }

    /// What the science officer makes of a scan.
    #[inline(always)]
    pub fn looks_fit(&self, planet: &Planet, science_skill: f64, dice: &mut Dice) -> bool {
        let mut reading = self.criteria(planet);
        let misreads = dice.chance(self.misread_chance * (1.0 - science_skill / self.sure_skill));
        reading[dice.index(reading.len())] ^= misreads;
        planet.surface != Surface::Gas && !reading.contains(&false)
    }
}

/// The recommendations that starport has yet to pay or fine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Recommendations {
    pub rewards: f64,
    pub fines: f64,
    pub mistakes: u32,
}

impl Recommendations {
    pub fn log(&mut self, rules: &ColonyRules, planet: &Planet, trace: &mut impl Tracer) {
        if let Some(reward) = rules.reward(planet) {
            tell!(
                trace,
                "colony",
                "Logged orbit {} for a colony, which will earn {reward:.0} credits.",
                planet.orbit
            );
            self.rewards += reward;
        } else {
            let fine = rules.fine(self.mistakes);
            tell!(
                trace,
                "colony",
                "Logged orbit {} for a colony on a misread scan, which will cost {fine:.0} credits.",
                planet.orbit
            );
            self.fines += fine;
            self.mistakes += 1;
        }
    }
}
