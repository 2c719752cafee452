//! Hiring a recruit, and training one at starport.

use super::crew::{Race, Skill};
use super::{STARFLIGHT_1, credits};
use crate::prelude::*;

parameters! {
    /// How gifted each race is at each skill, and how fast it learns.
    pub struct Talents in "race" {
        /// Skill that a day of training adds. A race with 0 never trains.
        learn_rate: Per<Race, u32> = &[9, 6, 7, 10, 0] => range(0, 1000, "skill per day").usual(0, 20)
            .source(STARFLIGHT_1).except(&["velox"], design());
        /// The race's initial value in a skill.
        initial: Per<Race, Per<Skill, u32>> = &[
            // science, navigation, engineering, communications, medicine
            &[50, 30, 30, 30, 30],   // human
            &[30, 50, 50, 0, 0],     // velox
            &[30, 30, 30, 50, 0],    // thrynn
            &[10, 30, 10, 50, 50],   // elowan
            &[50, 150, 100, 0, 20],  // android
        ] => range(0, 10_000, "skill").usual(0, 150)
            .source(STARFLIGHT_1).except(&["velox.navigation"], design());
        /// The race's maximum value in a skill.
        maximum: Per<Race, Per<Skill, u32>> = &[
            &[250, 200, 200, 200, 200],
            &[200, 250, 250, 100, 100],
            &[200, 200, 200, 250, 100],
            &[150, 200, 150, 250, 250],
            &[50, 150, 100, 0, 20],
        ] => range(0, 10_000, "skill").usual(0, 250)
            .source(STARFLIGHT_1).except(&["velox.navigation"], design());
    }

    /// What training costs, and how far recruits differ from their race.
    pub struct TrainingRules in "training" {
        /// Price of a day of training.
        daily_cost: f64 = 300.0 => credits().source(STARFLIGHT_1);
        /// A recruit's ceiling, as a multiple of the race's maximum.
        ceiling: Span<f64> = (0.9, 1.1) => range(0, 10, "times").source(design());
        /// No ceiling is higher than this.
        skill_cap: u32 = 250 => range(0, 10_000, "skill").source(design());
        /// How far starport can train a recruit, as a multiple of the race's maximum.
        limit: Span<f64> = (0.7, 0.9) => range(0, 10, "times").source(design());
        /// A recruit's initial skill is at most this multiple of the race's initial value.
        initial_multiple: f64 = 3.0 => range(1, 100, "times").source(design());
        /// However low that multiple comes out, the initial skill may reach this.
        initial_reach: u32 = 70 => range(0, 10_000, "skill").source(design());
        /// How far a recruit's learn rate may lie from the race's.
        rate_spread: u32 = 1 => range(0, 1000, "skill per day").source(design());
    }
}

/// The bands from which one race's recruits roll one skill.
#[derive(Clone, Copy, Debug)]
pub struct Prospects {
    initial: Span<u32>,
    limit: Span<u32>,
    ceiling: Span<u32>,
    skill_cap: u32,
}

/// One recruit's gift for one skill. The player sees only `initial`.
#[derive(Clone, Copy, Debug)]
pub struct Aptitude {
    pub initial: u32,
    /// Where training at starport ends.
    pub limit: u32,
    /// Where experience ends.
    pub ceiling: u32,
}

impl Prospects {
    pub fn new(rules: &TrainingRules, talents: &Talents, race: Race, skill: Skill) -> Self {
        let (start, top) = (talents.initial[race][skill], talents.maximum[race][skill]);
        let times = |value: u32, factor: f64| exact::round(f64::from(value) * factor);
        let band = |of: Span<f64>| Span { low: times(top, of.low), high: times(top, of.high) };
        let best_start = times(start, rules.initial_multiple).max(rules.initial_reach);
        Self {
            initial: Span { low: start, high: best_start },
            limit: band(rules.limit),
            ceiling: band(rules.ceiling),
            skill_cap: rules.skill_cap,
        }
    }

    #[inline(always)]
    pub fn aptitude(&self, [for_ceiling, for_initial, for_limit]: [Roll; 3]) -> Aptitude {
        let ceiling = for_ceiling.whole(self.ceiling).min(self.skill_cap);
        let initial = for_initial.whole(self.initial).min(ceiling);
        Aptitude { initial, limit: for_limit.whole(self.limit).min(ceiling), ceiling }
    }

    /// The highest limit that a recruit could have: what starport books a course up to.
    pub fn best_limit(&self) -> u32 {
        self.limit.high
    }
}

/// A recruit's own learn rate: 0 for a race that never trains, and otherwise at least 1.
#[inline]
pub fn learn_rate(rules: &TrainingRules, race_rate: u32, roll: Roll) -> u32 {
    let raised = race_rate + roll.whole(Span { low: 0, high: 2 * rules.rate_spread });
    if race_rate == 0 { 0 } else { raised.saturating_sub(rules.rate_spread).max(1) }
}

/// Days to get from `skill` to `goal`.
#[inline]
pub fn days_to_reach(goal: u32, skill: u32, learn_rate: u32) -> u32 {
    if learn_rate == 0 { 0 } else { exact::divide_up(goal.saturating_sub(skill), learn_rate) }
}

/// Days of training, paid for in advance.
#[derive(Clone, Copy, Debug)]
pub struct Course {
    /// The days that were paid for. Those that go unused are refunded.
    pub booked_days: u32,
    /// The day after which the player calls the trainee back.
    pub cancelled_after: u32,
}

/// What a course came to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Graduation {
    /// The trainee's skill at the end.
    pub skill: u32,
    /// The days that were used.
    pub days: u32,
    /// After the refund.
    pub cost: f64,
    /// The credits that are paid back for the unused days.
    pub refund: f64,
}

/// Trains until the course ends, is cancelled or meets the hidden limit, and refunds the rest.
#[inline(always)]
pub fn train(
    rules: &TrainingRules,
    (skill, limit): (u32, u32),
    learn_rate: u32,
    course: Course,
    trace: &mut impl Tracer,
) -> Graduation {
    let needed_days = days_to_reach(limit, skill, learn_rate);
    let days = needed_days.min(course.booked_days).min(course.cancelled_after);
    let graduation = Graduation {
        skill: (skill + days * learn_rate).min(limit).max(skill),
        days,
        cost: f64::from(days) * rules.daily_cost,
        refund: f64::from(course.booked_days - days) * rules.daily_cost,
    };
    tell!(
        trace,
        "training",
        "Of {} booked, {days} are used: skill {skill} becomes {}. That costs {:.0} credits, after a refund of {:.0}.",
        counted(course.booked_days, "day"),
        graduation.skill,
        graduation.cost,
        graduation.refund,
    );
    graduation
}
