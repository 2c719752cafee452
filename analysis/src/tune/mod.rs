//! Finding values that meet targets: search, aim, tidy, and confirm on seeds that none of those saw.

mod confirm;
mod evaluator;
mod goal;
mod jacobian;
mod refinement;
mod search;
mod shapes;
mod variable;

use std::collections::HashMap;

use starbalance_sim::{MetricKind, Value};

use crate::BadInput;
use crate::Estimate;
use crate::RunError;
use crate::compare::{CompareOptions, Comparison, compare};
use crate::control::Control;
use crate::measure::MetricRequest;
use crate::measure::place_in;
use crate::study::{DEFAULT_SEEDS, Lane, Study};
use crate::summary::Measured;
use crate::summary::interval::Confidence;
use crate::target::{Outcome, Stat};
pub use confirm::Confirmed;
use confirm::{Seeds, confirm};
use evaluator::{BLOCKS, Evaluator};
use goal::Goal;
pub use refinement::FeasibleRange;
use refinement::{Refinement, SHARP};
pub use shapes::Shape;
use variable::Variable;

pub const MAX_GOALS: usize = 500;
/// Even where no run differs from another, a rare outcome may not have been seen yet.
const FEWEST_TRIAL_SEEDS: u64 = 256;
/// Judging the shapes takes at most one part in this many of the budget, before and again after.
const SHAPES_PART: u64 = 10;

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
    pub side_effects_point: usize,
    pub runs: u64,
}

#[derive(Clone, Debug)]
pub struct Tuned {
    pub parameter: usize,
    pub before: f64,
    pub after: f64,
    /// None unless the targets are met.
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

/// `budget` is what is left for this of the `whole_budget`.
fn meet_bands(
    mut study: Study,
    budget: u64,
    whole_budget: u64,
    control: &Control,
) -> Result<Tuning, RunError> {
    let mut evaluator = evaluator_for(&study, control)?;
    let (points, variables) = (evaluator.points.len() as u64, evaluator.variables.len() as u64);
    // A sixth of the budget buys about this many trials.
    let trials = 10 + 30 * variables;
    let each = study.seeds_within(budget, evaluator.points.len(), 6 * trials * BLOCKS as u64)?;
    let percent = |percent: u64| each * percent / 100 * points;
    let brief = (each / 100).clamp(2, DEFAULT_SEEDS);

    let current: Vec<f64> =
        evaluator.variables.iter().map(|variable| study.base[variable.parameter]).collect();
    let first = study.lane(Lane::Pilot);
    let before = evaluator.measure(&current, first..first + brief)?;
    set_aims(&mut evaluator, &before, brief as f64 / (0.4 * each as f64));
    // A flag that never comes under the current rules may come half the time under the tuned ones.
    let seeds_for =
        |evaluator: &Evaluator, noises: &mut dyn Iterator<Item = f64>, seeds: u64, wanted: f64| {
            let of_goal = |(goal, noise): (&Goal, f64)| {
                let is_flag = study.schema().metrics[evaluator.requests[goal.request].metric].kind
                    == MetricKind::Flag;
                let at_aim = if is_flag {
                    (goal.aim * (1.0 - goal.aim)).abs() / goal.half_width.powi(2)
                } else {
                    0.0
                };
                // An extreme grows with the seeds, so it is tried on as many as will confirm it.
                if goal.stat.is_extreme() {
                    DEFAULT_SEEDS as f64
                } else {
                    at_aim.max(noise * noise * seeds as f64) / (wanted * wanted)
                }
            };
            evaluator.goals.iter().zip(noises).map(of_goal).fold(0.0, f64::max) as u64
        };
    let trial_seeds = |needed: u64, most: u64| {
        (needed.max(FEWEST_TRIAL_SEEDS).min(most) / BLOCKS as u64).max(1) * BLOCKS as u64
    };
    let most_trial_seeds = each / 6 / trials;

    let noises = &mut evaluator
        .goals
        .iter()
        .zip(&before)
        .map(|(goal, measured)| evaluator.offset(goal, measured).1);
    evaluator.set_trial_seeds(trial_seeds(
        seeds_for(&evaluator, noises, brief, 0.2),
        (most_trial_seeds / 4).max(most_trial_seeds.min(128)),
    ));
    evaluator.limit = evaluator.spent + percent(14);
    let too_small = || BadInput::new("the budget is too small for one trial.".to_owned());
    let found = search::explore(&mut evaluator)?.ok_or_else(too_small)?;
    evaluator.limit += percent(4);
    let mut found = search::give_up_the_hopeless(&mut evaluator, found)?;

    let noises = || found.residuals.iter().map(|residual| residual.noise);
    let ample =
        seeds_for(&evaluator, &mut noises(), evaluator.trial_seeds, SHARP).max(DEFAULT_SEEDS);
    evaluator.set_trial_seeds(trial_seeds(
        seeds_for(&evaluator, &mut noises(), evaluator.trial_seeds, 0.1),
        most_trial_seeds,
    ));
    evaluator.limit = evaluator.spent + percent(8);
    found.residuals = evaluator.read(&found.setting)?.ok_or_else(too_small)?;
    let found = found.descend(&mut evaluator)?;

    let mut aim = Refinement::take(&mut evaluator, found, each, ample)?;
    aim.evaluator.limit = aim.evaluator.spent + percent(6);
    aim.tidy()?;
    aim.evaluator.limit += percent(7);
    let feasible_range = aim.feasible_range()?;
    let setting = aim.belief.setting;

    // All that leaves at least a fifth of the budget.
    let left = (budget - evaluator.spent - 2 * brief) / points;
    let (results, seeds) =
        confirm(&mut evaluator, [&current, &setting], Seeds { left, ample, budget: whole_budget })?;
    let is_met = results.iter().all(|result| result.outcome == Outcome::Pass);
    let tuned = |((variable, &after), feasible_range): ((&Variable, &f64), FeasibleRange)| Tuned {
        parameter: variable.parameter,
        before: study.base[variable.parameter],
        after,
        feasible_range: is_met.then_some(feasible_range),
        is_at_end: variable.is_ordered && [0.0, 1.0].contains(&variable.position(after)),
    };
    let values = evaluator.variables.iter().zip(&setting).zip(feasible_range).map(tuned).collect();

    let point = evaluator.points[evaluator.points.len() / 2];
    let unchanged = Study {
        seeds: seeds.start..seeds.end.min(seeds.start + brief),
        has_stated_seeds: true,
        ..study.at(point)
    };
    let changed = Study { base: evaluator.values(point, &setting), ..unchanged.clone() };
    let side_effects = compare(&unchanged, &changed, &CompareOptions::default(), control)?;
    let runs = evaluator.spent + side_effects.runs();
    study.seeds = seeds;
    Ok(Tuning {
        study,
        values,
        results,
        shapes: Vec::new(),
        side_effects,
        side_effects_point: point,
        runs,
    })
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
        let places = target.points(study);
        if places.is_empty() {
            return Err(BadInput::new(format!(
                "the target on `{name}` matches no point of the study."
            )));
        }
        if goals.len() + places.len() > MAX_GOALS {
            return Err(BadInput::new(format!(
                "`tune` takes at most {MAX_GOALS} targets, with each point of a sweep counted."
            )));
        }
        let request = MetricRequest {
            metric: target.metric,
            keeps_distribution: matches!(target.stat, Stat::Quantile(_)),
        };
        let request = place_in(&mut requests, request);
        let goal = |point| Goal {
            target: index,
            place: place_in(&mut points, point),
            request,
            stat: target.stat,
            band,
            aim: 0.0,
            half_width: 1.0,
            slack: 0.0,
            weight: 1.0,
        };
        goals.extend(places.into_iter().map(goal));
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
        tried: HashMap::new(),
    })
}

/// `share` is the size of the measurement `before` over that of the confirmation.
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
