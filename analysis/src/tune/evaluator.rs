//! Sample average approximation: all trials of one size play the same seeds (common random numbers), so
//! the search sees a deterministic function of the setting.

use std::collections::HashMap;
use std::rc::Rc;

use starbalance_sim::Metric;

use super::goal::{CENTRED, CHANGE_COST, Goal};
use super::variable::Variable;
use crate::Estimate;
use crate::RunError;
use crate::control::Control;
use crate::measure::{Blocks, MetricRequest, measure};
use crate::study::{Stage, Study};
use crate::summary::interval::Confidence;
use crate::summary::{Measured, Moments};

pub(super) const BLOCKS: usize = 8;

/// A value for each variable.
pub(super) type Setting = Vec<f64>;

/// How far one goal is from its aim at one setting. It is NaN where there are no data.
#[derive(Clone, Copy, Debug)]
pub(super) struct Residual {
    pub offset: f64,
    /// The standard error of the offset.
    pub noise: f64,
    /// The offset in each block of seeds.
    blocks: [f64; BLOCKS],
    /// The error that one differing run would cause. No difference is taken to be more exact than this.
    least_noise: f64,
}

pub(super) type Residuals = Rc<[Residual]>;

impl Residual {
    /// The standard error of the difference from a residual on the same seeds.
    pub fn noise_against(&self, other: &Self) -> f64 {
        let gaps = Moments::of(&std::array::from_fn::<_, BLOCKS, _>(|block| {
            self.blocks[block] - other.blocks[block]
        }));
        match gaps.sd() {
            Some(sd) if gaps.n == BLOCKS as u64 => {
                (sd / (BLOCKS as f64).sqrt()).max(self.least_noise).max(other.least_noise)
            }
            _ => self.noise + other.noise,
        }
    }
}

/// Plays settings within a budget, and remembers what each trial gave.
pub(super) struct Evaluator<'a> {
    pub study: &'a Study,
    pub variables: Vec<Variable>,
    pub goals: Vec<Goal>,
    /// The points of the study that have a goal.
    pub points: Vec<usize>,
    pub requests: Vec<MetricRequest>,
    pub control: &'a Control,
    /// The runs played so far.
    pub spent: u64,
    /// No trial may take `spent` past this.
    pub limit: u64,
    /// The seeds that one trial plays at each point.
    pub trial_seeds: u64,
    /// The trials of the present size, by the bits of their settings.
    pub cache: HashMap<Vec<u64>, Residuals>,
}

impl Evaluator<'_> {
    /// The setting of the designer's own rules.
    pub fn original(&self) -> Setting {
        self.variables.iter().map(|variable| variable.original).collect()
    }

    pub fn values(&self, point: usize, setting: &[f64]) -> Vec<f64> {
        let mut values = self.study.values(point);
        self.variables
            .iter()
            .zip(setting)
            .for_each(|(variable, &value)| values[variable.parameter] = value);
        values
    }

    /// The furthest that any one variable moves between two settings, on its scale from 0 to 1.
    pub fn longest_move(&self, from: &[f64], to: &[f64]) -> f64 {
        let moves = self.variables.iter().enumerate();
        moves.map(|(at, variable)| variable.distance(from[at], to[at])).fold(0.0, f64::max)
    }

    pub fn trial_runs(&self) -> u64 {
        self.trial_seeds * self.points.len() as u64
    }

    pub fn set_trial_seeds(&mut self, seeds: u64) {
        if std::mem::replace(&mut self.trial_seeds, seeds) != seeds {
            self.cache.clear();
        }
    }

    /// For each setting and goal, what each block measured.
    fn play(
        &mut self,
        settings: &[&Setting],
        blocks: Blocks,
    ) -> Result<Vec<Vec<Vec<Measured>>>, RunError> {
        let at_points = |setting| self.points.iter().map(move |&point| (point, setting));
        let all: Vec<Vec<f64>> = settings
            .iter()
            .flat_map(at_points)
            .map(|(point, setting)| self.values(point, setting))
            .collect();
        let before = self.control.runs_played();
        let measured = measure(self.study, &all, blocks, &self.requests, self.control)?;
        self.spent += self.control.runs_played() - before;
        let of_goal = |by_point: &[Vec<Vec<Measured>>], goal: &Goal| {
            by_point[goal.point_index].iter().map(|block| block[goal.request].clone()).collect()
        };
        Ok(measured
            .chunks(self.points.len())
            .map(|by_point| self.goals.iter().map(|goal| of_goal(by_point, goal)).collect())
            .collect())
    }

    /// Each goal's metric over some seeds. Unlike a trial, this is not held to the limit.
    pub fn measure(
        &mut self,
        setting: &Setting,
        seeds: std::ops::Range<u64>,
    ) -> Result<Vec<Measured>, RunError> {
        Ok(self.play(&[setting], Blocks::whole(seeds))?.into_iter().flatten().flatten().collect())
    }

    pub fn estimate(
        &self,
        goal: &Goal,
        measured: &Measured,
        confidence: Confidence,
    ) -> Option<Estimate> {
        measured.estimate(self.metric(goal), goal.stat, confidence)
    }

    pub fn metric(&self, goal: &Goal) -> &Metric {
        &self.study.schema().metrics[self.requests[goal.request].metric]
    }

    /// The offset and its standard error.
    pub fn offset(&self, goal: &Goal, measured: &Measured) -> (f64, f64) {
        self.estimate(goal, measured, Confidence::PLAIN).map_or((f64::NAN, 0.0), |estimate| {
            let error = estimate.margin().unwrap_or(goal.half_width) / Confidence::PLAIN.z;
            (goal.offset(estimate.value), goal.noise(estimate.value, error))
        })
    }

    /// A trial of each setting, or none at all if the limit does not allow those that are new.
    pub fn evaluate_all(
        &mut self,
        settings: &[Setting],
    ) -> Result<Option<Vec<Residuals>>, RunError> {
        let key =
            |setting: &Setting| setting.iter().map(|value| value.to_bits()).collect::<Vec<_>>();
        let mut fresh: Vec<&Setting> =
            settings.iter().filter(|setting| !self.cache.contains_key(&key(setting))).collect();
        fresh.sort_by_key(|setting| key(setting));
        fresh.dedup_by_key(|setting| key(setting));
        let blocks = Blocks {
            first_seed: self.study.first_seed_of(Stage::Search),
            count: BLOCKS,
            seeds_each: self.trial_seeds / BLOCKS as u64,
        };
        if !fresh.is_empty() && self.spent + fresh.len() as u64 * self.trial_runs() > self.limit {
            return Ok(None);
        }
        for (setting, goals) in fresh.iter().zip(self.play(&fresh, blocks)?) {
            let residuals = self
                .goals
                .iter()
                .zip(goals)
                .map(|(goal, blocks)| self.residual(goal, blocks))
                .collect();
            self.cache.insert(key(setting), residuals);
        }
        Ok(Some(settings.iter().map(|setting| Rc::clone(&self.cache[&key(setting)])).collect()))
    }

    pub fn evaluate(&mut self, setting: &Setting) -> Result<Option<Residuals>, RunError> {
        Ok(self.evaluate_all(std::slice::from_ref(setting))?.and_then(|mut all| all.pop()))
    }

    fn residual(&self, goal: &Goal, measured: Vec<Measured>) -> Residual {
        let blocks = std::array::from_fn(|block| {
            goal.offset(measured[block].value(self.metric(goal), goal.stat).unwrap_or(f64::NAN))
        });
        let mut all = Measured::default();
        measured.into_iter().for_each(|block| all.append(block));
        let (offset, noise) = self.offset(goal, &all);
        // The extremes of small blocks say nothing about the noise in the extreme of all the runs.
        let blocks = if goal.stat.is_extreme() { [offset; BLOCKS] } else { blocks };
        Residual {
            offset,
            noise,
            blocks,
            least_noise: 2.0 * noise / (all.sums.runs.n.max(1) as f64).sqrt(),
        }
    }

    /// The objective that the search minimises: the goals' losses, plus a price for changing the rules.
    /// Each offset comes with a slack, so that a miss within the noise is not worth a change.
    pub fn cost(&self, setting: &[f64], offsets: impl Iterator<Item = (f64, f64)>) -> f64 {
        let loss = |(goal, (offset, slack)): (&Goal, (f64, f64))| {
            goal.loss((goal.miss(offset) - slack).max(0.0))
        };
        let change: f64 = self
            .variables
            .iter()
            .zip(setting)
            .map(|(variable, &value)| variable.distance(value, variable.original))
            .sum();
        self.goals.iter().zip(offsets).map(loss).sum::<f64>() + CHANGE_COST * change
    }

    /// Whether every goal that has not been given up is at its aim, within its noise.
    pub fn is_centred(&self, residuals: &[Residual]) -> bool {
        let is_near = |(goal, residual): (&Goal, &Residual)| {
            goal.miss(residual.offset) <= CENTRED + residual.noise / 2.0
        };
        self.goals.iter().zip(residuals).filter(|(goal, _)| goal.weight == 1.0).all(is_near)
    }
}
