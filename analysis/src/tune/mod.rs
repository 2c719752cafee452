//! Simulation optimisation: finding values of the varied parameters that meet the targets.
//!
//! A pilot sets an aim inside each band. Successive linear programming then searches with cheap trials
//! under common random numbers. Longer measurements refine the best setting, and its values are rounded.
//! Last, it is confirmed on seeds that no earlier step saw.

mod confirm;
mod evaluator;
mod goal;
mod jacobian;
mod refinement;
mod search;
mod shapes;
mod variable;

use std::collections::HashMap;
use std::ops::Range;

use starbalance_sim::{MetricKind, Value};

use crate::BadInput;
use crate::Estimate;
use crate::RunError;
use crate::compare::{CompareOptions, Comparison, compare};
use crate::control::Control;
use crate::measure::MetricRequest;
use crate::measure::index_or_push;
use crate::study::{DEFAULT_SEEDS, Stage, Study};
use crate::summary::Measured;
use crate::summary::interval::Confidence;
use crate::target::{Outcome, Stat};
pub use confirm::Confirmed;
use confirm::{Seeds, confirm};
use evaluator::{BLOCKS, Evaluator, Setting};
use goal::Goal;
pub use refinement::FeasibleRange;
use refinement::{NEGLIGIBLE_NOISE, Refinement};
use search::Candidate;
pub use shapes::Shape;
use variable::Variable;

/// The most targets that can be tuned for, with each point of a sweep counted.
pub const MAX_GOALS: usize = 500;
/// A trial has this many seeds even if no run differs from another, because a rare outcome may not have
/// been seen yet.
const FEWEST_TRIAL_SEEDS: u64 = 256;
/// Judging the shapes takes at most one part in this many of the budget, before and again after.
const SHAPES_PART: u64 = 10;
/// The pilot takes at most one part in this many of the budget.
const PILOT_PART: u64 = 100;
/// A trial is kept so small that one part in this many of the budget pays for the expected trials.
const TRIALS_PART: u64 = 6;
/// A search is expected to take this many trials, and [`TRIALS_PER_VARIABLE`] more for each variable.
const BASE_TRIALS: u64 = 10;
const TRIALS_PER_VARIABLE: u64 = 30;
/// A coarse trial may have one part in this many of the seeds that a fine one may have.
const COARSE_TRIAL_PART: u64 = 4;
/// That division does not take the limit below this many seeds.
const LEAST_COARSE_LIMIT: u64 = 128;
/// The standard errors that coarse and fine trials should have, in half-widths of the band.
const COARSE_NOISE: f64 = 0.2;
const FINE_NOISE: f64 = 0.1;
/// The percent of the budget that each step may spend.
const COARSE_PERCENT: u64 = 14;
const RELAXING_PERCENT: u64 = 4;
const FINE_PERCENT: u64 = 8;
const ROUNDING_PERCENT: u64 = 6;
const RANGES_PERCENT: u64 = 7;
/// The share of the budget that is expected to be left for the confirmation.
const CONFIRMATION_SHARE: f64 = 0.4;

/// The result of [`tune`].
#[derive(Clone)]
pub struct Tuning {
    /// With the values before tuning, and the seeds of the confirmation.
    pub study: Study,
    /// One for each varied parameter.
    pub values: Vec<Tuned>,
    /// By target, then by point.
    pub results: Vec<Confirmed>,
    /// The targets without a band, which `study` leaves out.
    pub shapes: Vec<Shape>,
    /// Every metric before and after, at one point.
    pub side_effects: Comparison,
    /// The point at which those were compared.
    pub side_effects_point: usize,
    /// The runs played in all steps together.
    pub runs: u64,
}

/// One varied parameter, before and after tuning.
#[derive(Clone, Debug)]
pub struct Tuned {
    /// The parameter's index in the schema.
    pub parameter: usize,
    /// Its value in the study.
    pub before: f64,
    /// The value that was found.
    pub after: f64,
    /// The values that meet the targets too, while the other parameters stay. None unless the targets are
    /// met.
    pub feasible_range: Option<FeasibleRange>,
    /// Whether it stands at an end of its range.
    pub is_at_end: bool,
}

impl Tuning {
    /// The worst outcome of a target with a band.
    pub fn outcome(&self) -> Outcome {
        self.results.iter().map(|result| result.outcome).max().unwrap_or(Outcome::Undecided)
    }

    /// The name and tuned value of each varied parameter.
    pub fn setting(&self) -> impl Iterator<Item = (&str, Value<'_>)> {
        self.values.iter().map(|tuned| {
            let parameter = &self.study.schema().parameters[tuned.parameter];
            (parameter.name.as_str(), parameter.value(tuned.after))
        })
    }

    /// Whether every band is confirmed, and no trend or spread is broken.
    pub fn is_met(&self) -> bool {
        self.outcome() == Outcome::Pass && !self.shapes.iter().any(Shape::is_broken)
    }
}

/// Moves the study's varied parameters to meet those of its targets that have a band, and judges the others.
pub fn tune(study: &Study, budget: Option<u64>, control: &Control) -> Result<Tuning, RunError> {
    let budget = budget.unwrap_or(study.default_budget());
    let study = study.unsampled().piloted(budget, control);
    let (bands, others): (Vec<_>, Vec<_>) =
        study.targets.iter().cloned().partition(|target| target.band().is_some());
    let mut shaped = Study { targets: others, ..study.clone() };
    let study = Study { targets: bands, ..study };
    // A study that cannot be tuned is refused before the shapes take any runs.
    evaluator_for(&study, control)?;
    let for_shapes = if shaped.targets.is_empty() { 0 } else { budget / SHAPES_PART };
    let (before, spent) = shapes::judge(shaped.clone(), for_shapes, control)?;
    let mut tuning = meet_bands(study, budget.saturating_sub(spent + for_shapes), budget, control)?;
    tuning.values.iter().for_each(|tuned| shaped.base[tuned.parameter] = tuned.after);
    let (after, spent_after) = shapes::judge(shaped.clone(), for_shapes, control)?;
    let shape = |(target, (before, after))| Shape { target, before, after };
    tuning.shapes =
        shaped.targets.into_iter().zip(before.into_iter().zip(after)).map(shape).collect();
    tuning.runs += spent + spent_after;
    for tuned in tuning.values.iter_mut().filter(|_| tuning.shapes.iter().any(Shape::is_broken)) {
        tuned.feasible_range = None;
    }
    Ok(tuning)
}

/// The runs that the targets with a band may take.
#[derive(Clone, Copy)]
struct Budget {
    runs: u64,
    points: u64,
    /// The seeds that `runs` pay for at each point.
    seeds: u64,
    /// The seeds at each point of the pilot. The comparison of side effects takes as many.
    pilot_seeds: u64,
    most_trial_seeds: u64,
}

impl Budget {
    fn new(evaluator: &Evaluator, runs: u64) -> Result<Self, BadInput> {
        let points = evaluator.points.len();
        let trials = BASE_TRIALS + TRIALS_PER_VARIABLE * evaluator.variables.len() as u64;
        let seeds =
            evaluator.study.seeds_within(runs, points, TRIALS_PART * trials * BLOCKS as u64)?;
        let pilot_seeds = (seeds / PILOT_PART).clamp(2, DEFAULT_SEEDS);
        let most_trial_seeds = seeds / TRIALS_PART / trials;
        Ok(Self { runs, points: points as u64, seeds, pilot_seeds, most_trial_seeds })
    }

    /// So many percent of the budget, in runs.
    fn percent(self, percent: u64) -> u64 {
        self.seeds * percent / 100 * self.points
    }
}

/// Tunes a study whose targets all have a band. It may play so many `runs` of the `whole_budget`.
fn meet_bands(
    mut study: Study,
    runs: u64,
    whole_budget: u64,
    control: &Control,
) -> Result<Tuning, RunError> {
    let mut evaluator = evaluator_for(&study, control)?;
    let budget = Budget::new(&evaluator, runs)?;
    let current: Setting =
        evaluator.variables.iter().map(|variable| study.base[variable.parameter]).collect();
    let noises = run_pilot(&mut evaluator, &current, budget)?;
    let found = coarse_search(&mut evaluator, &noises, budget)?;
    let noises: Vec<f64> = found.residuals.iter().map(|residual| residual.noise).collect();
    let ample = seeds_for_noise(&evaluator, &noises, evaluator.trial_seeds, NEGLIGIBLE_NOISE)
        .max(DEFAULT_SEEDS);
    let found = fine_search(&mut evaluator, found, &noises, budget)?;
    let (setting, ranges) = refine(&mut evaluator, found, ample, budget)?;

    // The steps above leave at least a fifth of the budget.
    let left = (budget.runs - evaluator.spent - 2 * budget.pilot_seeds) / budget.points;
    let (results, seeds) =
        confirm(&mut evaluator, [&current, &setting], Seeds { left, ample, budget: whole_budget })?;
    let is_met = results.iter().all(|result| result.outcome == Outcome::Pass);
    let tuned = |((variable, &after), range): ((&Variable, &f64), FeasibleRange)| Tuned {
        parameter: variable.parameter,
        before: study.base[variable.parameter],
        after,
        feasible_range: is_met.then_some(range),
        is_at_end: variable.is_ordered && [0.0, 1.0].contains(&variable.position(after)),
    };
    let values = evaluator.variables.iter().zip(&setting).zip(ranges).map(tuned).collect();
    let first_seeds = seeds.start..seeds.end.min(seeds.start + budget.pilot_seeds);
    let (side_effects_point, side_effects) = side_effects(&evaluator, &setting, first_seeds)?;
    let runs = evaluator.spent + side_effects.runs();
    study.seeds = seeds;
    Ok(Tuning {
        study,
        values,
        results,
        shapes: Vec::new(),
        side_effects,
        side_effects_point,
        runs,
    })
}

/// Measures the current rules briefly to set each goal's aim, and returns each goal's standard error.
fn run_pilot(
    evaluator: &mut Evaluator,
    current: &Setting,
    budget: Budget,
) -> Result<Vec<f64>, RunError> {
    let first = evaluator.study.first_seed_of(Stage::Pilot);
    let pilot = evaluator.measure(current, first..first + budget.pilot_seeds)?;
    set_aims(
        evaluator,
        &pilot,
        budget.pilot_seeds as f64 / (CONFIRMATION_SHARE * budget.seeds as f64),
    );
    let noise = |(goal, measured)| evaluator.offset(goal, measured).1;
    Ok(evaluator.goals.iter().zip(&pilot).map(noise).collect())
}

/// Searches the whole range with cheap trials. `noises` are the standard errors of the pilot.
fn coarse_search(
    evaluator: &mut Evaluator,
    noises: &[f64],
    budget: Budget,
) -> Result<Candidate, RunError> {
    let needed = seeds_for_noise(evaluator, noises, budget.pilot_seeds, COARSE_NOISE);
    let most = budget.most_trial_seeds;
    let most = (most / COARSE_TRIAL_PART).max(most.min(LEAST_COARSE_LIMIT));
    evaluator.set_trial_seeds(trial_seeds(needed, most));
    evaluator.limit = evaluator.spent + budget.percent(COARSE_PERCENT);
    let found = search::explore(evaluator)?.ok_or_else(no_trial_fits)?;
    evaluator.limit += budget.percent(RELAXING_PERCENT);
    search::relax_unreachable_targets(evaluator, found)
}

/// Descends again with more exact trials. `noises` are the standard errors of the coarse search.
fn fine_search(
    evaluator: &mut Evaluator,
    mut found: Candidate,
    noises: &[f64],
    budget: Budget,
) -> Result<Candidate, RunError> {
    let needed = seeds_for_noise(evaluator, noises, evaluator.trial_seeds, FINE_NOISE);
    evaluator.set_trial_seeds(trial_seeds(needed, budget.most_trial_seeds));
    evaluator.limit = evaluator.spent + budget.percent(FINE_PERCENT);
    found.residuals = evaluator.evaluate(&found.setting)?.ok_or_else(no_trial_fits)?;
    found.descend(evaluator)
}

/// Centres the goals on fresh seeds, rounds the values, and finds how far each value may move.
fn refine(
    evaluator: &mut Evaluator,
    found: Candidate,
    most_seeds: u64,
    budget: Budget,
) -> Result<(Setting, Vec<FeasibleRange>), RunError> {
    let mut refinement = Refinement::run(evaluator, found, budget.seeds, most_seeds)?;
    refinement.evaluator.limit = refinement.evaluator.spent + budget.percent(ROUNDING_PERCENT);
    refinement.round_values()?;
    refinement.evaluator.limit += budget.percent(RANGES_PERCENT);
    let ranges = refinement.feasible_ranges()?;
    Ok((refinement.current.setting, ranges))
}

/// Compares every metric before and after tuning at the middle point, and returns that point too.
fn side_effects(
    evaluator: &Evaluator,
    setting: &Setting,
    seeds: Range<u64>,
) -> Result<(usize, Comparison), RunError> {
    let point = evaluator.points[evaluator.points.len() / 2];
    let before = Study { seeds, has_stated_seeds: true, ..evaluator.study.at(point) };
    let after = Study { base: evaluator.values(point, setting), ..before.clone() };
    Ok((point, compare(&before, &after, &CompareOptions::default(), evaluator.control)?))
}

/// The seeds that bring every goal's standard error down to `wanted`, given its error at so many `seeds`.
fn seeds_for_noise(evaluator: &Evaluator, noises: &[f64], seeds: u64, wanted: f64) -> u64 {
    let of_goal = |(goal, &noise): (&Goal, &f64)| {
        // A flag that is never true under the current rules may be true half the time under the tuned ones.
        let variance_at_aim = match evaluator.metric(goal).kind {
            MetricKind::Flag => (goal.aim * (1.0 - goal.aim)).abs() / goal.half_width.powi(2),
            _ => 0.0,
        };
        // An extreme grows with the seeds, so it is tried on as many as will confirm it.
        if goal.stat.is_extreme() {
            DEFAULT_SEEDS as f64
        } else {
            variance_at_aim.max(noise * noise * seeds as f64) / (wanted * wanted)
        }
    };
    evaluator.goals.iter().zip(noises).map(of_goal).fold(0.0, f64::max) as u64
}

/// The seeds of one trial, which must fill its blocks evenly.
fn trial_seeds(needed: u64, most: u64) -> u64 {
    (needed.max(FEWEST_TRIAL_SEEDS).min(most) / BLOCKS as u64).max(1) * BLOCKS as u64
}

fn no_trial_fits() -> BadInput {
    BadInput::new("the budget is too small for one trial.")
}

fn evaluator_for<'a>(study: &'a Study, control: &'a Control) -> Result<Evaluator<'a>, BadInput> {
    if study.varied.is_empty() {
        return Err(BadInput::new("there is nothing to tune.")
            .with_hint("Name a parameter with <vary NAME=LOW:HIGH>."));
    }
    if study.targets.is_empty() {
        return Err(BadInput::new("there is no target with a band.")
            .with_hint("Give <target METRIC.STAT=LOW:HIGH>, or a scenario with a [[target]]."));
    }
    let schema = study.schema();
    let (mut goals, mut points, mut requests) = (Vec::new(), Vec::new(), Vec::new());
    let bands = study.targets.iter().filter_map(|target| Some((target, target.band()?)));
    for (index, (target, band)) in bands.enumerate() {
        let name = &schema.metrics[target.metric].name;
        if let Some(&(tuned, _)) = target
            .at
            .iter()
            .find(|(parameter, _)| study.varied.iter().any(|varied| varied.parameter == *parameter))
        {
            return Err(BadInput::new(format!(
                "the target on `{name}` holds at one value of `{}`, so that cannot be tuned.",
                schema.parameters[tuned].name
            )));
        }
        let target_points = target.points(study);
        if target_points.is_empty() {
            return Err(BadInput::new(format!(
                "the target on `{name}` matches no point of the study."
            )));
        }
        if goals.len() + target_points.len() > MAX_GOALS {
            return Err(BadInput::new(format!(
                "`tune` takes at most {MAX_GOALS} targets, with each point of a sweep counted."
            )));
        }
        let request = MetricRequest {
            metric: target.metric,
            keeps_distribution: matches!(target.stat, Stat::Quantile(_)),
        };
        let request = index_or_push(&mut requests, request);
        let goal = |point| Goal {
            target: index,
            point_index: index_or_push(&mut points, point),
            request,
            stat: target.stat,
            band,
            aim: 0.0,
            half_width: 1.0,
            slack: 0.0,
            weight: 1.0,
        };
        goals.extend(target_points.into_iter().map(goal));
    }
    let variable = |varied: &crate::varied::Varied| {
        Variable::new(varied, &schema.parameters[varied.parameter], study.base[varied.parameter])
    };
    let variables = study.varied.iter().map(variable).collect();
    Ok(Evaluator {
        study,
        variables,
        goals,
        points,
        requests,
        control,
        spent: 0,
        limit: 0,
        trial_seeds: 0,
        cache: HashMap::new(),
    })
}

/// Sets each goal's aim from the pilot. `share` is the size of the pilot over that of the confirmation.
fn set_aims(evaluator: &mut Evaluator, before: &[Measured], share: f64) {
    for (index, measured) in before.iter().enumerate() {
        let goal = &evaluator.goals[index];
        let metric = &evaluator.study.schema().metrics[evaluator.requests[goal.request].metric];
        let now = evaluator.estimate(goal, measured, Confidence::PLAIN);
        let value = now.map_or(f64::NAN, |now| now.value);
        let noise = now.and_then(Estimate::margin).unwrap_or(0.0) / Confidence::PLAIN.z;
        let noise = match goal.band.min.or(goal.band.max) {
            Some(end) if metric.kind == MetricKind::Flag => {
                (end * (1.0 - end) / measured.sums.runs.n.max(1) as f64).sqrt()
            }
            _ => noise,
        };
        let holds = now
            .filter(|now| goal.is_one_sided() && goal.band.judge(now.interval()) == Outcome::Pass);
        let goal = &mut evaluator.goals[index];
        goal.set_aim(metric, value.abs(), noise * share.sqrt());
        goal.slack = holds.map_or(0.0, |now| {
            goal.miss(goal.offset(now.low)).max(goal.miss(goal.offset(now.high)))
        });
    }
}
