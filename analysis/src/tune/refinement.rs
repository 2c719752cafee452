//! Refinement of the best setting on fresh seeds, which removes the bias of having chosen it on the
//! search's own.
//!
//! A few long measurements give each goal's offset. The Jacobian and cheap trials predict what a small
//! step would change, and estimates are combined by inverse-variance weighting.

use super::evaluator::{Evaluator, Setting};
use super::goal::{CENTRED, Goal};
use super::jacobian::{Jacobian, TrustRegion, with};
use super::search::Candidate;
use super::variable::Variable;
use crate::RunError;
use crate::study::Stage;

/// The percent of the budget that each measurement takes at most.
const MEASUREMENT_PERCENTS: [u64; 5] = [1, 2, 4, 8, 18];
/// Jumps end once this percent of the budget is spent, the search's runs included.
const JUMPS_END_PERCENT: u64 = 52;
/// The measurements end at this percent.
const REFINEMENT_END_PERCENT: u64 = 64;
/// The lengths of the jumps, along a variable's scale from 0 to 1.
const JUMPS: [f64; 7] = [0.0, -0.2, 0.2, -0.4, 0.4, -0.08, 0.08];
const MOST_JUMPS_MEASURED: usize = 4;
/// Measuring one jump takes one part in this many of the budget.
const JUMP_PART: u64 = 60;
/// Jumping goes on while it brings the cost below this share of what it was.
const JUMP_GAIN: f64 = 0.9;
/// The radius of the trust region for early steps and after a jump, and for later steps.
const LONG_RADIUS: f64 = 0.5;
const SHORT_RADIUS: f64 = 0.15;
/// Two estimates conflict if their squared gap is over this many times its variance. That is five
/// standard errors, because a variance from a few blocks is itself rough.
const CONFLICT_VARIANCES: f64 = 25.0;
/// A standard error, in half-widths of the band, past which more runs decide nothing.
pub(super) const NEGLIGIBLE_NOISE: f64 = 1.0 / 30.0;

/// The estimated offset of each goal at a setting, with its variance.
#[derive(Clone)]
pub(super) struct Prediction {
    pub setting: Setting,
    offsets: Vec<f64>,
    variances: Vec<f64>,
}

impl Prediction {
    fn region(&self, radius: f64) -> TrustRegion<'_> {
        TrustRegion { centre: &self.setting, offsets: &self.offsets, radius }
    }

    /// The cost if each goal's miss were smaller by so many standard `errors`.
    fn cost(&self, evaluator: &Evaluator, errors: f64) -> f64 {
        let slacks =
            self.variances.iter().map(|variance| NEGLIGIBLE_NOISE.max(errors * variance.sqrt()));
        evaluator.cost(&self.setting, self.offsets.iter().copied().zip(slacks))
    }
}

/// The values of one variable that do as well as the one that it has.
#[derive(Clone, Debug, PartialEq)]
pub enum FeasibleRange {
    /// From the first value to the second, both included.
    Between(f64, f64),
    /// These options of a category.
    Options(Vec<f64>),
}

/// An estimate of one offset, or of a change in it.
#[derive(Clone, Copy)]
struct Uncertain {
    value: f64,
    variance: f64,
}

/// Combines two estimates by inverse-variance weighting, but takes `seen` alone if they conflict.
fn blend(prior: Uncertain, seen: Uncertain) -> Uncertain {
    let (gap, variance) = (seen.value - prior.value, prior.variance + seen.variance);
    if prior.variance.is_finite() && variance > 0.0 && gap.powi(2) <= CONFLICT_VARIANCES * variance
    {
        let weight = prior.variance / variance;
        Uncertain { value: prior.value + weight * gap, variance: weight * seen.variance }
    } else {
        seen
    }
}

pub(super) struct Refinement<'a, 'study> {
    pub evaluator: &'a mut Evaluator<'study>,
    jacobian: Jacobian,
    pub current: Prediction,
    next_seed: u64,
}

impl<'a, 'study> Refinement<'a, 'study> {
    /// Measures and steps in turn, with longer measurements each round. `budget` and `most_seeds` are for
    /// each point.
    pub fn run(
        evaluator: &'a mut Evaluator<'study>,
        found: Candidate,
        budget: u64,
        most_seeds: u64,
    ) -> Result<Self, RunError> {
        let unknown = vec![f64::INFINITY; evaluator.goals.len()];
        let current =
            Prediction { setting: found.setting, offsets: unknown.clone(), variances: unknown };
        let mut refinement = Self {
            next_seed: evaluator.study.first_seed_of(Stage::Refinement),
            evaluator,
            jacobian: found.jacobian,
            current,
        };
        let points = refinement.evaluator.points.len() as u64;
        let left_of = |percent: u64, evaluator: &Evaluator| {
            (budget * percent / 100).saturating_sub(evaluator.spent / points)
        };
        for (round, percent) in MEASUREMENT_PERCENTS.into_iter().enumerate() {
            refinement.measure(
                (budget * percent / 100)
                    .min(left_of(REFINEMENT_END_PERCENT, refinement.evaluator))
                    .clamp(2, most_seeds),
            )?;
            // Later steps stay short, because fewer runs are left to check them with.
            let mut has_moved = refinement.step(round < 2, None)?;
            while (1..=2).contains(&round)
                && refinement.is_stuck()
                && left_of(JUMPS_END_PERCENT, refinement.evaluator) > 0
            {
                let limit = refinement.evaluator.spent
                    + left_of(JUMPS_END_PERCENT, refinement.evaluator) * points;
                if !refinement.jump((budget / JUMP_PART).clamp(2, most_seeds), limit)? {
                    break;
                }
                has_moved = true;
            }
            if !has_moved
                && refinement
                    .current
                    .variances
                    .iter()
                    .all(|&variance| variance <= NEGLIGIBLE_NOISE * NEGLIGIBLE_NOISE)
            {
                break;
            }
        }
        Ok(refinement)
    }

    /// Whether some goal is still well off its aim, and there are other variables to make up for a jump.
    fn is_stuck(&self) -> bool {
        let Prediction { offsets, variances, .. } = &self.current;
        let is_off = |(index, goal): (usize, &Goal)| {
            goal.miss(offsets[index]) > 0.5 + variances[index].sqrt()
        };
        self.evaluator.variables.len() > 1 && self.evaluator.goals.iter().enumerate().any(is_off)
    }

    /// Rounding rules can make a metric flat, so that no small step helps. This tries larger jumps: each
    /// variable in turn is moved and fixed while the others make up for it, and the most promising
    /// settings are measured. Returns whether that lowered the cost enough to go on.
    fn jump(&mut self, seeds: u64, limit: u64) -> Result<bool, RunError> {
        self.evaluator.limit = self.evaluator.spent.midpoint(limit);
        let mut jumps: Vec<(usize, Prediction)> = Vec::new();
        for distance in JUMPS {
            for (at, variable) in self.evaluator.variables.clone().iter().enumerate() {
                let value = variable.value(variable.position(self.current.setting[at]) + distance);
                let mut jump = self.predict(&with(&self.current.setting, at, value))?;
                for _ in 0..2 {
                    let Some(from) = &jump else { break };
                    let region = from.region(LONG_RADIUS);
                    let to = self.jacobian.propose(self.evaluator, region, &from.setting, Some(at));
                    jump = self.predict(&to)?;
                }
                let is_new = |jump: &Prediction| {
                    jump.offsets != self.current.offsets
                        && jumps.iter().all(|(_, known)| known.offsets != jump.offsets)
                };
                jumps.extend(jump.filter(is_new).map(|jump| (at, jump)));
            }
        }
        jumps.sort_by(|(_, a), (_, b)| {
            a.cost(self.evaluator, 1.0).total_cmp(&b.cost(self.evaluator, 1.0))
        });
        let (start, mut best) = (self.current.cost(self.evaluator, 0.5), self.current.clone());
        for (fixed, jump) in jumps.into_iter().take(MOST_JUMPS_MEASURED) {
            if self.evaluator.spent + 2 * seeds * self.evaluator.points.len() as u64 > limit
                || jump.cost(self.evaluator, 2.0) > start
            {
                break;
            }
            self.current = jump;
            self.measure(seeds)?;
            if self.step(false, Some(fixed))? {
                self.measure(seeds)?;
                self.step(false, Some(fixed))?;
            }
            if self.current.cost(self.evaluator, 0.5) < best.cost(self.evaluator, 0.5) {
                best = self.current.clone();
                if !self.is_stuck() {
                    break;
                }
            }
        }
        self.current = best;
        Ok(self.current.cost(self.evaluator, 0.5) < JUMP_GAIN * start)
    }

    /// Plays the current setting on so many fresh seeds, and blends the result into its offsets.
    fn measure(&mut self, seeds: u64) -> Result<(), RunError> {
        self.next_seed += seeds;
        let seeds = self.next_seed - seeds..self.next_seed;
        let measured = self.evaluator.measure(&self.current.setting, seeds)?;
        let Prediction { offsets, variances, .. } = &mut self.current;
        for (index, (goal, measured)) in self.evaluator.goals.iter().zip(&measured).enumerate() {
            let (offset, noise) = self.evaluator.offset(goal, measured);
            let prior = Uncertain { value: offsets[index], variance: variances[index] };
            let blended = blend(prior, Uncertain { value: offset, variance: noise * noise });
            (offsets[index], variances[index]) = (blended.value, blended.variance);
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

    /// The offsets expected at another setting, or none if the budget allows no more trials.
    fn predict(&mut self, setting: &Setting) -> Result<Option<Prediction>, RunError> {
        let from = &self.current;
        let Some(trials) = self.evaluator.evaluate_all(&[from.setting.clone(), setting.clone()])?
        else {
            return Ok(None);
        };
        let is_switch = |(at, variable): (usize, &Variable)| {
            !variable.is_ordered && variable.distance(from.setting[at], setting[at]) > 0.0
        };
        let unknown = if self.evaluator.variables.iter().enumerate().any(is_switch) {
            f64::INFINITY
        } else {
            0.0
        };
        let predict = |goal: usize| {
            let (value, variance) =
                self.jacobian.effect(self.evaluator, goal, &from.setting, setting);
            let (before, after) = (&trials[0][goal], &trials[1][goal]);
            let noise = after.noise_against(before);
            let by_trials =
                Uncertain { value: after.offset - before.offset, variance: noise.powi(2) };
            let change = blend(Uncertain { value, variance: unknown + variance }, by_trials);
            (from.offsets[goal] + change.value, from.variances[goal] + change.variance)
        };
        let (offsets, variances) = (0..from.offsets.len()).map(predict).unzip();
        Ok(Some(Prediction { setting: setting.clone(), offsets, variances }))
    }

    /// Tries up to three steps, and takes the first that lowers the cost. If it `may_revert`, the first
    /// step also leads back towards the original values.
    fn step(&mut self, may_revert: bool, fixed: Option<usize>) -> Result<bool, RunError> {
        self.evaluator.limit = self.evaluator.spent + 3 * self.evaluator.trial_runs();
        let mut radius = if may_revert { LONG_RADIUS } else { SHORT_RADIUS };
        for attempt in 0..3 {
            let from = &self.current.setting;
            let origin =
                if may_revert && attempt == 0 { self.evaluator.original() } else { from.clone() };
            let to =
                self.jacobian.propose(self.evaluator, self.current.region(radius), &origin, fixed);
            if attempt > 0 || !may_revert {
                radius = self.evaluator.longest_move(from, &to) / 2.0;
            }
            if let Some(next) = self.predict(&to)?.filter(|next| {
                next.cost(self.evaluator, 0.0) < self.current.cost(self.evaluator, 0.0) - 1e-6
            }) {
                self.current = next;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Puts each value back where it was if that does as well, and otherwise makes it round.
    pub fn round_values(&mut self) -> Result<(), RunError> {
        let allow = |(goal, &offset): (&Goal, &f64)| match goal.miss(offset) {
            miss if miss > 1.0 => miss * 1.001,
            miss => (miss + 0.01).max(CENTRED).min(1.0 - goal.slack + 1e-9).max(miss),
        };
        let allowed: Vec<f64> =
            self.evaluator.goals.iter().zip(&self.current.offsets).map(allow).collect();
        for at in 0..self.evaluator.variables.len() {
            let original = self.evaluator.variables[at].original;
            self.adopt(at, original, &allowed)?;
        }
        for at in 0..self.evaluator.variables.len() {
            let (variable, value) =
                (self.evaluator.variables[at].clone(), self.current.setting[at]);
            if variable.is_ordered && value != variable.original {
                let backward = (variable.original - value).signum();
                let (near, far) =
                    (self.edge(at, backward, &allowed)?, self.edge(at, -backward, &allowed)?);
                // On a wide plateau, the far side would be more change than is needed.
                let is_wide = (far - near).abs() > (near - variable.original).abs();
                let far = if is_wide {
                    variable.value(variable.position(near).midpoint(variable.position(far)))
                } else {
                    far
                };
                // If a band has only one end, every value past it does as well, so the value stays near
                // that end.
                let is_open = self.evaluator.goals.iter().any(Goal::is_one_sided);
                let furthest = near
                    - backward * (0.1 * (near - variable.original).abs()).max(0.02 * near.abs());
                let far = if is_open && backward * (furthest - far) > 0.0 {
                    variable.value(variable.position(furthest))
                } else {
                    far
                };
                // The edges are only estimates, so the roundest value between them may fail. Then a
                // narrower range is tried.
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

    /// Gives a variable this value if every goal's miss stays within what is `allowed`, and returns
    /// whether it did.
    fn adopt(&mut self, variable: usize, value: f64, allowed: &[f64]) -> Result<bool, RunError> {
        Ok(self
            .within(variable, value, allowed)?
            .map(|predicted| self.current = predicted)
            .is_some())
    }

    /// What a value would give, if every goal's miss stays within what is allowed.
    fn within(
        &mut self,
        variable: usize,
        value: f64,
        allowed: &[f64],
    ) -> Result<Option<Prediction>, RunError> {
        let predicted = self.predict(&with(&self.current.setting, variable, value))?;
        Ok(predicted.filter(|predicted| {
            (0..allowed.len()).all(|goal| {
                self.evaluator.goals[goal].miss(predicted.offsets[goal]) <= allowed[goal]
            })
        }))
    }

    /// How far one variable can go one way: the slopes give the first guess, and bisection the rest.
    fn edge(&mut self, at: usize, way: f64, allowed: &[f64]) -> Result<f64, RunError> {
        let (variable, start) = (self.evaluator.variables[at].clone(), self.current.setting[at]);
        let room = |(index, goal): (usize, &Goal)| {
            let slope = way * self.jacobian.slopes[at][index];
            let side = goal.sides().find(|side| side * slope > 0.0)?;
            Some((allowed[index] + goal.slack - side * self.current.offsets[index]) / slope.abs())
        };
        let guess =
            self.evaluator.goals.iter().enumerate().filter_map(room).fold(1.0, f64::min).max(1e-12);
        let is_exact = self.current.variances.iter().all(|&variance| variance < 1e-12);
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
    pub fn feasible_ranges(&mut self) -> Result<Vec<FeasibleRange>, RunError> {
        let band: Vec<f64> =
            self.evaluator.goals.iter().map(|goal| 1.0 + 1e-9 - goal.slack).collect();
        let mut all = Vec::new();
        for (at, variable) in self.evaluator.variables.clone().into_iter().enumerate() {
            all.push(if variable.is_ordered {
                FeasibleRange::Between(self.edge(at, -1.0, &band)?, self.edge(at, 1.0, &band)?)
            } else {
                let mut options = Vec::new();
                for &option in variable.options() {
                    let is_chosen = variable.distance(option, self.current.setting[at]) == 0.0;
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
