//! Successive linear programming (Griffith and Stewart, 1961) with a trust region. It starts from the
//! designer's own values and, if that fails, from the best points of a Sobol' sequence.

use super::evaluator::{Evaluator, Residuals, Setting};
use super::goal::Goal;
use super::jacobian::{Jacobian, Trial, TrustRegion};
use crate::RunError;
use crate::varied::sobol;

const MOST_ROUNDS: usize = 30;
/// The steps that are taken on one estimate of the Jacobian.
const STEPS_PER_ROUND: usize = 3;
/// A round has stalled unless it brings the cost below this share of what it was.
const LEAST_GAIN: f64 = 0.98;
const MOST_STALLS: usize = 3;
/// After each scan, the descent starts again from this many of the best settings.
const RESTARTS: usize = 3;
const SCANS: usize = 4;
/// The first scan tries this many settings for each variable.
const SCAN_PER_VARIABLE: usize = 16;

/// A setting that has been tried, with the slopes last estimated on the way to it.
#[derive(Clone)]
pub(super) struct Candidate {
    pub setting: Setting,
    pub residuals: Residuals,
    pub jacobian: Jacobian,
}

fn cost(evaluator: &Evaluator, setting: &[f64], residuals: &Residuals) -> f64 {
    evaluator
        .cost(setting, residuals.iter().map(|residual| (residual.offset, residual.noise / 4.0)))
}

impl Candidate {
    fn cost(&self, evaluator: &Evaluator) -> f64 {
        cost(evaluator, &self.setting, &self.residuals)
    }

    /// Goes downhill until the goals are centred and no smaller change does as well.
    pub fn descend(mut self, evaluator: &mut Evaluator) -> Result<Self, RunError> {
        let (mut radius, mut stalls) = (1.0_f64, 0);
        for _ in 0..MOST_ROUNDS {
            let mut settings = self.jacobian.neighbours(evaluator, &self.setting);
            let Some(mut residuals) = evaluator.evaluate_all(&settings)? else { break };
            let is_local = self.jacobian.update(
                evaluator,
                Trial { setting: &self.setting, residuals: &self.residuals },
                &settings,
                &residuals,
            );
            // Each further step corrects the one before for the error of the linear model.
            let (mut from, mut at, mut length) =
                (self.setting.clone(), self.residuals.clone(), radius);
            for step in 0..STEPS_PER_ROUND {
                let offsets: Vec<f64> = at.iter().map(|residual| residual.offset).collect();
                let origin = if step == 0 { evaluator.original() } else { from.clone() };
                let region = TrustRegion { centre: &from, offsets: &offsets, radius: length };
                let to = self.jacobian.propose(evaluator, region, &origin, None);
                let Some(residual) = evaluator.evaluate(&to)? else { break };
                let moved = evaluator.longest_move(&from, &to);
                (from, at, length) = (to, residual, moved / 2.0);
                if step == 0 {
                    radius = radius.min(moved.max(1e-9));
                }
                settings.push(from.clone());
                residuals.push(at.clone());
                if moved == 0.0 || evaluator.is_centred(&at) {
                    break;
                }
            }
            let before = self.cost(evaluator);
            for (setting, residuals) in settings.into_iter().zip(residuals) {
                if cost(evaluator, &setting, &residuals) < self.cost(evaluator) {
                    (self.setting, self.residuals) = (setting, residuals);
                }
            }
            let has_gained = self.cost(evaluator) < LEAST_GAIN * before - 1e-4;
            (radius, stalls) = if has_gained {
                ((4.0 * radius).clamp(0.05, 1.0), 0)
            } else {
                (radius / 3.0, stalls + 1)
            };
            let is_settled = evaluator.is_centred(&self.residuals)
                && is_local
                && (stalls > 0 || evaluator.variables.len() == 1);
            if is_settled || stalls > MOST_STALLS {
                break;
            }
        }
        Ok(self)
    }
}

/// The best setting found from several starts, or none if the limit allows no trial at all.
pub(super) fn explore(evaluator: &mut Evaluator) -> Result<Option<Candidate>, RunError> {
    let (original, unknown) = (evaluator.original(), Jacobian::unknown(evaluator));
    let Some(residuals) = evaluator.evaluate(&original)? else { return Ok(None) };
    // Under heavy noise a descent can wander, and it must leave room for a scan.
    let limit = evaluator.limit;
    evaluator.limit = evaluator.spent.midpoint(limit);
    let mut best =
        Candidate { setting: original, residuals, jacobian: unknown.clone() }.descend(evaluator)?;
    evaluator.limit = limit;
    let mut scanned = 0;
    for _ in 0..SCANS {
        if evaluator.is_centred(&best.residuals) {
            break;
        }
        let affordable = (limit.saturating_sub(evaluator.spent) / evaluator.trial_runs()) as usize;
        let count = scanned
            .max(SCAN_PER_VARIABLE * evaluator.variables.len())
            .min(affordable.saturating_sub(2));
        let sample = |index| {
            evaluator
                .variables
                .iter()
                .enumerate()
                .map(|(at, variable)| variable.sample(sobol(index, at, 0)))
                .collect()
        };
        let ends = [0.0, 1.0]
            .map(|end| evaluator.variables.iter().map(|variable| variable.value(end)).collect());
        let settings: Vec<Setting> = (scanned..scanned + count).map(sample).chain(ends).collect();
        scanned += count;
        let Some(residuals) = evaluator.evaluate_all(&settings)? else { break };
        let start =
            |(setting, residuals)| Candidate { setting, residuals, jacobian: unknown.clone() };
        let mut starts: Vec<Candidate> = settings.into_iter().zip(residuals).map(start).collect();
        starts.sort_by(|a, b| a.cost(evaluator).total_cmp(&b.cost(evaluator)));
        for start in starts.into_iter().take(RESTARTS) {
            let found = start.descend(evaluator)?;
            if found.cost(evaluator) < best.cost(evaluator) {
                best = found;
            }
            if evaluator.is_centred(&best.residuals) {
                break;
            }
        }
    }
    Ok(Some(best))
}

/// Lowers the weight of the missed targets, one at a time, so that they do not pull the others out of
/// their bands. One that no trial came near goes first.
pub(super) fn relax_unreachable_targets(
    evaluator: &mut Evaluator,
    mut found: Candidate,
) -> Result<Candidate, RunError> {
    loop {
        let goals = || evaluator.goals.iter().zip(found.residuals.iter()).enumerate();
        let is_out_of_reach = |index: usize, goal: &Goal| {
            goal.sides().any(|side| {
                evaluator
                    .cache
                    .values()
                    .all(|residuals| (side * residuals[index].offset).min(2.0) > 1.0)
            })
        };
        let missed = goals().filter(|(_, (goal, residual))| {
            goal.weight == 1.0 && goal.miss(residual.offset) > 1.0 + residual.noise
        });
        let ranked = missed.map(|(index, (goal, residual))| {
            (is_out_of_reach(index, goal), goal.miss(residual.offset), goal.target)
        });
        let Some((_, _, target)) = ranked.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
        else {
            return Ok(found);
        };
        if evaluator.goals.iter().all(|goal| goal.target == target) {
            return Ok(found);
        }
        let ours = goals().filter(|(_, (goal, _))| goal.target == target);
        let loss: f64 =
            ours.map(|(_, (goal, residual))| goal.loss(goal.miss(residual.offset))).sum();
        evaluator
            .goals
            .iter_mut()
            .filter(|goal| goal.target == target)
            .for_each(|goal| goal.weight = (2.0 / loss).min(0.5));
        found = found.descend(evaluator)?;
    }
}
