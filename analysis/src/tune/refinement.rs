//! Closing in on the middle. A few long measurements on fresh seeds say where we are, and the slopes
//! and the cheap trials say what a small step from there would do.

use super::evaluator::{Evaluator, Setting};
use super::goal::{CENTRED, Goal};
use super::jacobian::{Jacobian, with};
use super::search::Found;
use crate::RunError;
use crate::study::Lane;

/// The percent of the budget that each measurement takes at most.
const MEASUREMENTS: [u64; 5] = [1, 2, 4, 8, 18];
/// The percent of the budget, the search's included, past which there is no more hopping, and no more aiming.
const HOPPED_BY: u64 = 52;
const AIMED_BY: u64 = 64;
/// Distances along a variable's scale.
const HOPS: [f64; 7] = [0.0, -0.2, 0.2, -0.4, 0.4, -0.08, 0.08];
const MOST_HOPS_MEASURED: usize = 4;
/// A standard error, in half-widths of the band, past which more runs decide nothing.
pub(super) const SHARP: f64 = 1.0 / 30.0;

/// What we take the goals' offsets to be at a setting.
#[derive(Clone)]
pub(super) struct Belief {
    pub setting: Setting,
    offsets: Vec<f64>,
    variances: Vec<f64>,
}

impl Belief {
    /// Each goal gets the benefit of `doubt` standard errors.
    fn cost(&self, evaluator: &Evaluator, doubt: f64) -> f64 {
        let slacks = self.variances.iter().map(|variance| SHARP.max(doubt * variance.sqrt()));
        evaluator.cost(&self.setting, self.offsets.iter().copied().zip(slacks))
    }
}

/// The values of one variable that do as well as the one that it has.
#[derive(Clone, Debug, PartialEq)]
pub enum FeasibleRange {
    Between(f64, f64),
    Options(Vec<f64>),
}

/// Weighs two estimates by their variances, but takes the second if they cannot both be right.
/// The bar for that is high, because a variance from a few blocks is itself rough.
fn blend((guess, doubt): (f64, f64), (seen, noise): (f64, f64)) -> (f64, f64) {
    if doubt.is_finite() && doubt + noise > 0.0 && (guess - seen).powi(2) <= 25.0 * (doubt + noise)
    {
        let weight = doubt / (doubt + noise);
        (guess + weight * (seen - guess), weight * noise)
    } else {
        (seen, noise)
    }
}

pub(super) struct Refinement<'a, 'study> {
    pub evaluator: &'a mut Evaluator<'study>,
    slopes: Jacobian,
    pub belief: Belief,
    next_seed: u64,
}

impl<'a, 'study> Refinement<'a, 'study> {
    /// `budget` and `most_seeds` are for each point.
    pub fn take(
        evaluator: &'a mut Evaluator<'study>,
        found: Found,
        budget: u64,
        most_seeds: u64,
    ) -> Result<Self, RunError> {
        let unknown = vec![f64::INFINITY; evaluator.goals.len()];
        let belief =
            Belief { setting: found.setting, offsets: unknown.clone(), variances: unknown };
        let mut aim = Self {
            next_seed: evaluator.study.lane(Lane::Refinement),
            evaluator,
            slopes: found.slopes,
            belief,
        };
        let points = aim.evaluator.points.len() as u64;
        let left_of = |percent: u64, evaluator: &Evaluator| {
            (budget * percent / 100).saturating_sub(evaluator.spent / points)
        };
        for (round, percent) in MEASUREMENTS.into_iter().enumerate() {
            aim.measure(
                (budget * percent / 100).min(left_of(AIMED_BY, aim.evaluator)).clamp(2, most_seeds),
            )?;
            // Later steps stay short, because less is left to check them with.
            let mut has_moved = aim.step(round < 2, None)?;
            while (1..=2).contains(&round)
                && aim.is_stuck()
                && left_of(HOPPED_BY, aim.evaluator) > 0
            {
                let limit = aim.evaluator.spent + left_of(HOPPED_BY, aim.evaluator) * points;
                if !aim.hop((budget / 60).clamp(2, most_seeds), limit)? {
                    break;
                }
                has_moved = true;
            }
            if !has_moved && aim.belief.variances.iter().all(|&variance| variance <= SHARP * SHARP)
            {
                break;
            }
        }
        Ok(aim)
    }

    fn is_stuck(&self) -> bool {
        let Belief { offsets, variances, .. } = &self.belief;
        let is_off = |(index, goal): (usize, &Goal)| {
            goal.miss(offsets[index]) > 0.5 + variances[index].sqrt()
        };
        self.evaluator.variables.len() > 1 && self.evaluator.goals.iter().enumerate().any(is_off)
    }

    /// No small step leaves a stair. So each variable in turn is put elsewhere and held there while the
    /// others make up for it, and the most promising of those settings are measured.
    fn hop(&mut self, seeds: u64, limit: u64) -> Result<bool, RunError> {
        self.evaluator.limit = self.evaluator.spent.midpoint(limit);
        let mut hops: Vec<(usize, Belief)> = Vec::new();
        for distance in HOPS {
            for (at, variable) in self.evaluator.variables.clone().iter().enumerate() {
                let value = variable.value(variable.position(self.belief.setting[at]) + distance);
                let mut hop = self.expect(&with(&self.belief.setting, at, value))?;
                for _ in 0..2 {
                    let Some(from) = &hop else { break };
                    hop = self.expect(&self.slopes.propose(
                        self.evaluator,
                        (&from.setting, &from.offsets),
                        &from.setting,
                        0.5,
                        Some(at),
                    ))?;
                }
                let is_new = |hop: &Belief| {
                    hop.offsets != self.belief.offsets
                        && hops.iter().all(|(_, known)| known.offsets != hop.offsets)
                };
                hops.extend(hop.filter(is_new).map(|hop| (at, hop)));
            }
        }
        hops.sort_by(|(_, a), (_, b)| {
            a.cost(self.evaluator, 1.0).total_cmp(&b.cost(self.evaluator, 1.0))
        });
        let (start, mut best) = (self.belief.cost(self.evaluator, 0.5), self.belief.clone());
        for (held, hop) in hops.into_iter().take(MOST_HOPS_MEASURED) {
            if self.evaluator.spent + 2 * seeds * self.evaluator.points.len() as u64 > limit
                || hop.cost(self.evaluator, 2.0) > start
            {
                break;
            }
            self.belief = hop;
            self.measure(seeds)?;
            if self.step(false, Some(held))? {
                self.measure(seeds)?;
                self.step(false, Some(held))?;
            }
            if self.belief.cost(self.evaluator, 0.5) < best.cost(self.evaluator, 0.5) {
                best = self.belief.clone();
                if !self.is_stuck() {
                    break;
                }
            }
        }
        self.belief = best;
        Ok(self.belief.cost(self.evaluator, 0.5) < 0.9 * start)
    }

    fn measure(&mut self, seeds: u64) -> Result<(), RunError> {
        self.next_seed += seeds;
        let seeds = self.next_seed - seeds..self.next_seed;
        let measured = self.evaluator.measure(&self.belief.setting, seeds)?;
        let Belief { offsets, variances, .. } = &mut self.belief;
        for (index, (goal, measured)) in self.evaluator.goals.iter().zip(&measured).enumerate() {
            let (offset, noise) = self.evaluator.offset(goal, measured);
            (offsets[index], variances[index]) =
                blend((offsets[index], variances[index]), (offset, noise * noise));
        }
        // A target that was given up counts in full again once it is near.
        for goals in self
            .evaluator
            .goals
            .iter_mut()
            .zip(offsets.iter())
            .collect::<Vec<_>>()
            .chunk_by_mut(|a, b| a.0.target == b.0.target)
        {
            if goals.iter().all(|(goal, offset)| goal.miss(**offset) < 1.0) {
                goals.iter_mut().for_each(|(goal, _)| goal.weight = 1.0);
            }
        }
        Ok(())
    }

    /// None if the budget allows no more trials.
    fn expect(&mut self, setting: &Setting) -> Result<Option<Belief>, RunError> {
        let from = &self.belief;
        let Some(trials) = self.evaluator.read_all(&[from.setting.clone(), setting.clone()])?
        else {
            return Ok(None);
        };
        let is_switch = |(at, variable): (usize, &super::variable::Variable)| {
            !variable.is_ordered && variable.distance(from.setting[at], setting[at]) > 0.0
        };
        let unknown = if self.evaluator.variables.iter().enumerate().any(is_switch) {
            f64::INFINITY
        } else {
            0.0
        };
        let expect = |goal: usize| {
            let (change, doubt) = self.slopes.effect(self.evaluator, goal, &from.setting, setting);
            let by_slopes = (change, unknown + doubt);
            let (before, after) = (&trials[0][goal], &trials[1][goal]);
            let (change, variance) = blend(
                by_slopes,
                (after.offset - before.offset, after.noise_against(before).powi(2)),
            );
            (from.offsets[goal] + change, from.variances[goal] + variance)
        };
        let (offsets, variances) = (0..from.offsets.len()).map(expect).unzip();
        Ok(Some(Belief { setting: setting.clone(), offsets, variances }))
    }

    fn step(&mut self, may_go_home: bool, held: Option<usize>) -> Result<bool, RunError> {
        self.evaluator.limit = self.evaluator.spent + 3 * self.evaluator.trial_runs();
        let mut reach = if may_go_home { 0.5 } else { 0.15 };
        for attempt in 0..3 {
            let from = &self.belief.setting;
            let origin =
                if may_go_home && attempt == 0 { self.evaluator.home() } else { from.clone() };
            let to = self.slopes.propose(
                self.evaluator,
                (from, &self.belief.offsets),
                &origin,
                reach,
                held,
            );
            if attempt > 0 || !may_go_home {
                reach = self
                    .evaluator
                    .variables
                    .iter()
                    .enumerate()
                    .map(|(at, variable)| variable.distance(from[at], to[at]))
                    .fold(0.0, f64::max)
                    / 2.0;
            }
            if let Some(next) = self.expect(&to)?.filter(|next| {
                next.cost(self.evaluator, 0.0) < self.belief.cost(self.evaluator, 0.0) - 1e-6
            }) {
                self.belief = next;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Puts each value back where it was if that does as well, and otherwise makes it round.
    pub fn tidy(&mut self) -> Result<(), RunError> {
        let allow = |(goal, &offset): (&super::goal::Goal, &f64)| match goal.miss(offset) {
            miss if miss > 1.0 => miss * 1.001,
            miss => (miss + 0.01).max(CENTRED).min(1.0 - goal.slack + 1e-9).max(miss),
        };
        let allowed: Vec<f64> =
            self.evaluator.goals.iter().zip(&self.belief.offsets).map(allow).collect();
        for at in 0..self.evaluator.variables.len() {
            let home = self.evaluator.variables[at].home;
            self.adopt(at, home, &allowed)?;
        }
        for at in 0..self.evaluator.variables.len() {
            let (variable, value) = (self.evaluator.variables[at].clone(), self.belief.setting[at]);
            if variable.is_ordered && value != variable.home {
                let homeward = (variable.home - value).signum();
                let (near, far) =
                    (self.edge(at, homeward, &allowed)?, self.edge(at, -homeward, &allowed)?);
                // On a wide plateau, the far side would be more change than is needed.
                let is_wide = (far - near).abs() > (near - variable.home).abs();
                let far = if is_wide {
                    variable.value(variable.position(near).midpoint(variable.position(far)))
                } else {
                    far
                };
                // Past a band's only end, everything does as well.
                let is_open = self.evaluator.goals.iter().any(Goal::is_one_sided);
                let furthest =
                    near - homeward * (0.1 * (near - variable.home).abs()).max(0.02 * near.abs());
                let far = if is_open && homeward * (furthest - far) > 0.0 {
                    variable.value(variable.position(furthest))
                } else {
                    far
                };
                // The edges are estimates, so the roundest value between them may yet fail.
                let inward = |end: f64, part: f64| {
                    variable.value(
                        variable.position(value)
                            + part * (variable.position(end) - variable.position(value)),
                    )
                };
                for part in [1.0, 0.5, 0.1, 0.01] {
                    self.evaluator.limit = self
                        .evaluator
                        .limit
                        .max(self.evaluator.spent + self.evaluator.trial_runs());
                    if self.adopt(
                        at,
                        variable.roundest(inward(near, part), inward(far, part)),
                        &allowed,
                    )? {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    fn adopt(&mut self, variable: usize, value: f64, allowed: &[f64]) -> Result<bool, RunError> {
        Ok(self.within(variable, value, allowed)?.map(|belief| self.belief = belief).is_some())
    }

    /// What a value would give, if every goal's miss stays within what is allowed.
    fn within(
        &mut self,
        variable: usize,
        value: f64,
        allowed: &[f64],
    ) -> Result<Option<Belief>, RunError> {
        let belief = self.expect(&with(&self.belief.setting, variable, value))?;
        Ok(belief.filter(|belief| {
            (0..allowed.len())
                .all(|goal| self.evaluator.goals[goal].miss(belief.offsets[goal]) <= allowed[goal])
        }))
    }

    /// How far one variable can go one way: the slopes give the first guess, and bisection the rest.
    fn edge(&mut self, at: usize, way: f64, allowed: &[f64]) -> Result<f64, RunError> {
        let (variable, start) = (self.evaluator.variables[at].clone(), self.belief.setting[at]);
        let room = |(index, goal): (usize, &Goal)| {
            let slope = way * self.slopes.per_variable[at][index];
            let side = goal.sides().find(|side| side * slope > 0.0)?;
            Some((allowed[index] + goal.slack - side * self.belief.offsets[index]) / slope.abs())
        };
        let guess =
            self.evaluator.goals.iter().enumerate().filter_map(room).fold(1.0, f64::min).max(1e-12);
        let is_exact = self.belief.variances.iter().all(|&variance| variance < 1e-12);
        let (tolerance, tries) = if is_exact { (1e-4, 40) } else { (0.15, 12) };
        let (mut inside, mut outside, mut distance) = (start, None, 0.94 * guess);
        for attempt in 0..tries {
            let value = match outside {
                None => Some(variable.step(start, way * distance))
                    .filter(|value| way * (value - inside) > 0.0)
                    .unwrap_or(variable.step(inside, way * 1e-12)),
                Some(outside) => {
                    variable.step(inside, way * variable.distance(inside, outside) / 2.0)
                }
            };
            let is_close = |outside| {
                variable.is_continuous()
                    && variable.distance(inside, outside)
                        <= tolerance * variable.distance(start, inside)
            };
            if value == inside
                || outside.is_some_and(|outside| value == outside || is_close(outside))
            {
                break;
            }
            match self.within(at, value, allowed)? {
                Some(_) => inside = value,
                None => outside = Some(value),
            }
            distance *= if attempt == 0 { 1.13 } else { 3.0 };
        }
        let Some(outside) = outside.filter(|_| variable.is_continuous()) else { return Ok(inside) };
        let short = inside - (inside - start) * tolerance / 2.0;
        let round = variable.roundest(short, outside);
        Ok(if is_exact && self.within(at, round, allowed)?.is_some() {
            round
        } else {
            variable.roundest(inside, short)
        })
    }

    /// For each variable, the values that still meet the targets while the others stay.
    pub fn feasible_range(&mut self) -> Result<Vec<FeasibleRange>, RunError> {
        let band: Vec<f64> =
            self.evaluator.goals.iter().map(|goal| 1.0 + 1e-9 - goal.slack).collect();
        let mut all = Vec::new();
        for (at, variable) in self.evaluator.variables.clone().into_iter().enumerate() {
            all.push(if variable.is_ordered {
                FeasibleRange::Between(self.edge(at, -1.0, &band)?, self.edge(at, 1.0, &band)?)
            } else {
                let mut options = Vec::new();
                for &option in variable.options() {
                    let is_chosen = variable.distance(option, self.belief.setting[at]) == 0.0;
                    options.extend(
                        (is_chosen || self.within(at, option, &band)?.is_some()).then_some(option),
                    );
                }
                FeasibleRange::Options(options)
            });
        }
        Ok(all)
    }
}
