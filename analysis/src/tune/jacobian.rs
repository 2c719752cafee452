//! A linear model of the goals around a setting, by central finite differences, and the linear program
//! that chooses a step within a trust region.

use microlp::{ComparisonOp, OptimizationDirection, Problem};

use super::evaluator::{Evaluator, Residuals, Setting};
use super::goal::{CHANGE_COST, LOSS_HINGES};
use super::variable::Variable;

/// The error that curvature is assumed to cause in a slope, as a share of that slope.
const CURVATURE: f64 = 0.25;
const WIDEST_PROBE: f64 = 0.25;
/// A probe is wide enough when it moves a goal by this many standard errors.
const CLEAR_ERRORS: f64 = 10.0;
/// A rise of no more than this many standard errors counts as no slope.
const SLOPE_ERRORS: f64 = 1.5;

/// A setting, and what it gave for each goal.
#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub setting: &'a Setting,
    pub residuals: &'a Residuals,
}

/// The settings around a centre within which the linear model is trusted.
#[derive(Clone, Copy)]
pub(super) struct TrustRegion<'a> {
    pub centre: &'a Setting,
    /// Each goal's offset at the centre.
    pub offsets: &'a [f64],
    /// How far each variable may move, on its scale from 0 to 1.
    pub radius: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Jacobian {
    /// For each variable and goal, the change in offset over the whole scale.
    pub slopes: Vec<Vec<f64>>,
    /// The standard errors of those.
    errors: Vec<Vec<f64>>,
    /// How far to either side each variable is probed next.
    probes: Vec<f64>,
    /// The width of the probe that gave each variable's slopes.
    widths: Vec<f64>,
}

impl Jacobian {
    pub fn unknown(evaluator: &Evaluator) -> Self {
        let variables = evaluator.variables.len();
        Self {
            slopes: vec![vec![0.0; evaluator.goals.len()]; variables],
            errors: vec![vec![0.0; evaluator.goals.len()]; variables],
            probes: vec![WIDEST_PROBE; variables],
            widths: vec![0.0; variables],
        }
    }

    /// Two settings for each ordered variable, and after those one for each option of the others.
    pub fn neighbours(&self, evaluator: &Evaluator, setting: &Setting) -> Vec<Setting> {
        let variables = || evaluator.variables.iter().enumerate();
        let probed =
            variables().filter(|(_, variable)| variable.is_ordered).flat_map(|(at, variable)| {
                [-1.0, 1.0]
                    .map(|way| with(setting, at, variable.step(setting[at], way * self.probes[at])))
            });
        let switched =
            variables().filter(|(_, variable)| !variable.is_ordered).flat_map(|(at, variable)| {
                variable.options().iter().map(move |&option| with(setting, at, option))
            });
        probed.chain(switched).collect()
    }

    /// Estimates the slopes from the residuals of [`Self::neighbours`]. Returns whether the probes were
    /// about as narrow as the noise allows.
    pub fn update(
        &mut self,
        evaluator: &Evaluator,
        centre: Trial,
        neighbours: &[Setting],
        residuals: &[Residuals],
    ) -> bool {
        let mut is_local = true;
        let ordered =
            evaluator.variables.iter().enumerate().filter(|(_, variable)| variable.is_ordered);
        for (pair, (at, variable)) in ordered.enumerate() {
            let [below, above] = [0, 1]
                .map(|side| Trial {
                    setting: &neighbours[2 * pair + side],
                    residuals: &residuals[2 * pair + side],
                })
                .map(|end| {
                    if end.residuals.iter().any(|residual| residual.offset.is_nan()) {
                        centre
                    } else {
                        end
                    }
                });
            let width = variable.distance(above.setting[at], below.setting[at]);
            let (mut rises, mut errors, mut excess) = (Vec::new(), Vec::new(), 0.0_f64);
            for ((goal, here), (low, high)) in evaluator
                .goals
                .iter()
                .zip(centre.residuals.iter())
                .zip(below.residuals.iter().zip(above.residuals.iter()))
            {
                let (rise, noise) = (high.offset - low.offset, high.noise_against(low));
                rises.push(if rise.abs() > SLOPE_ERRORS * noise { rise } else { 0.0 });
                errors.push(noise / width);
                excess = excess.max(
                    rise.abs() / (CLEAR_ERRORS * noise).max(2.0).max(2.0 * goal.miss(here.offset)),
                );
            }
            // Rounding rules can make a metric flat over a short range, so a narrow probe that shows
            // nothing does not replace the slopes of a wider one.
            if width > 0.0 && (excess > 0.4 || width >= self.widths[at]) {
                self.slopes[at] = rises.iter().map(|rise| rise / width).collect();
                (self.errors[at], self.widths[at]) = (errors, width);
            }
            is_local &= excess < 3.0 || width > 3.0 * self.probes[at];
            self.probes[at] = (self.probes[at] / excess.clamp(0.5, 16.0)).min(WIDEST_PROBE);
        }
        is_local
    }

    /// The change in one goal's offset that a move would make, and its variance. A slope that was lost in
    /// the noise adds nothing to the change, but does add to the variance.
    pub fn effect(
        &self,
        evaluator: &Evaluator,
        goal: usize,
        from: &[f64],
        to: &[f64],
    ) -> (f64, f64) {
        let add = |(change, variance): (f64, f64), (at, variable): (usize, &Variable)| {
            let (slope, step) =
                (self.slopes[at][goal], variable.position(to[at]) - variable.position(from[at]));
            (
                change + slope * step,
                variance
                    + (CURVATURE * slope * step).powi(2)
                    + (self.errors[at][goal] * step).powi(2),
            )
        };
        evaluator.variables.iter().enumerate().fold((0.0, 0.0), add)
    }

    /// The setting in the trust region that centres the goals with the least change from `origin`, by the
    /// linear model. The `fixed` variable does not move. Whole numbers are rounded one by one, the
    /// coarsest first, and the other variables make up for it.
    pub fn propose(
        &self,
        evaluator: &Evaluator,
        TrustRegion { centre: from, offsets, radius }: TrustRegion,
        origin: &Setting,
        fixed: Option<usize>,
    ) -> Setting {
        let mut is_free: Vec<bool> = evaluator
            .variables
            .iter()
            .enumerate()
            .map(|(at, variable)| variable.is_ordered && fixed != Some(at))
            .collect();
        let mut setting = from.clone();
        loop {
            let moved =
                |goal: usize| offsets[goal] + self.effect(evaluator, goal, from, &setting).0;
            let offsets: Vec<f64> = (0..offsets.len()).map(moved).collect();
            let region = TrustRegion { centre: &setting, offsets: &offsets, radius };
            let Some(steps) = self.solve(evaluator, region, origin, &is_free) else {
                return setting;
            };
            let landing = |at: usize| {
                let variable = &evaluator.variables[at];
                let position = variable.position(setting[at]) + steps[at];
                let known = [variable.original, setting[at]]
                    .into_iter()
                    .find(|&value| (variable.position(value) - position).abs() < 1e-10);
                if is_free[at] {
                    known.unwrap_or_else(|| variable.value(position))
                } else {
                    setting[at]
                }
            };
            let coarseness = |&at: &usize| {
                let variable = &evaluator.variables[at];
                let gap = [-1e-12, 1e-12]
                    .map(|way| variable.distance(setting[at], variable.step(setting[at], way)));
                self.slopes[at].iter().map(|slope| slope.abs()).fold(0.0, f64::max)
                    * gap[0].max(gap[1])
            };
            let whole = (0..steps.len())
                .filter(|&at| is_free[at] && !evaluator.variables[at].is_continuous());
            match whole.max_by(|a, b| coarseness(a).total_cmp(&coarseness(b))) {
                Some(at) => (setting[at], is_free[at]) = (landing(at), false),
                None => return (0..steps.len()).map(landing).collect(),
            }
        }
    }

    /// The step of each variable that minimises the cost. That cost is piecewise linear, so under the
    /// linear model this is a linear program.
    fn solve(
        &self,
        evaluator: &Evaluator,
        TrustRegion { centre: from, offsets, radius }: TrustRegion,
        origin: &Setting,
        is_free: &[bool],
    ) -> Option<Vec<f64>> {
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        let mut steps = Vec::new();
        for (at, variable) in evaluator.variables.iter().enumerate() {
            let (position, radius) =
                (variable.position(from[at]), if is_free[at] { radius } else { 0.0 });
            let step = problem.add_var(0.0, (-radius.min(position), radius.min(1.0 - position)));
            // Moving a constant that still has its original value costs double, so that few are touched.
            let price = CHANGE_COST * if origin[at] == variable.original { 2.0 } else { 1.0 };
            let change = problem.add_var(price, (0.0, f64::INFINITY));
            let away = position - variable.position(origin[at]);
            for side in [-1.0, 1.0] {
                problem.add_constraint(
                    [(step, side), (change, -1.0)],
                    ComparisonOp::Le,
                    -side * away,
                );
            }
            steps.push(step);
        }
        for (index, goal) in
            evaluator.goals.iter().enumerate().filter(|&(index, _)| offsets[index].is_finite())
        {
            let scale = self.slopes.iter().map(|slopes| slopes[index].abs()).fold(1.0, f64::max);
            let piece = |at: usize| {
                let length = LOSS_HINGES
                    .get(at + 1)
                    .map_or(f64::INFINITY, |next| next.0 - LOSS_HINGES[at].0);
                let slope: f64 = LOSS_HINGES[..=at].iter().map(|(_, slope)| slope).sum();
                (problem.add_var(goal.weight * slope * scale, (0.0, length / scale)), -1.0)
            };
            let pieces: Vec<_> = (0..LOSS_HINGES.len()).map(piece).collect();
            for side in goal.sides() {
                let terms = steps
                    .iter()
                    .zip(&self.slopes)
                    .map(|(&step, slopes)| (step, side * slopes[index] / scale));
                problem.add_constraint(
                    terms.chain(pieces.iter().copied()),
                    ComparisonOp::Le,
                    (goal.slack - side * offsets[index]) / scale,
                );
            }
        }
        let solution = problem.solve().ok()?.into_solution().ok()?;
        Some(steps.into_iter().map(|step| solution.var_value(step)).collect())
    }
}

/// A copy of a setting, with one variable at another value.
pub(super) fn with(setting: &Setting, variable: usize, value: f64) -> Setting {
    let mut setting = setting.clone();
    setting[variable] = value;
    setting
}
