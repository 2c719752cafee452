//! One-at-a-time robustness: whether a verdict survives when one assumed constant is off.

use super::plan::Plan;
use super::sequential::{Allowance, SequentialTest};
use crate::RunError;
use crate::control::Control;
use crate::measure::{Blocks, MetricRequest, measure};
use crate::sensitivity::moves::Move;
use crate::study::spread;
use crate::summary::Sums;
use crate::target::Outcome;

/// The tests of all the changed values together may spend this many times the scenario's budget.
const BUDGETS: u64 = 4;

/// The changes that put one target's verdict in doubt. Each is a constant's index and the value that it
/// was tried at.
#[derive(Clone, Debug, Default)]
pub struct Doubts {
    /// The changes that turn a pass into a failure, or a failure into a pass.
    pub overturned_by: Vec<(usize, f64)>,
    /// The changes under which the runs could not decide the target.
    pub undecided: Vec<(usize, f64)>,
}

pub(super) fn doubts(
    plan: &Plan,
    base: &SequentialTest,
    around: f64,
    allowance: Allowance,
    control: &Control,
) -> Result<Vec<Doubts>, RunError> {
    let study = plan.study;
    let assumed: Vec<&str> = study
        .assumed()
        .filter(|each| each.value_type.is_numeric())
        .map(|each| each.name.as_str())
        .collect();
    let mut changes = Vec::new();
    let unchanged = fingerprint(plan, None, control)?;
    for each in Move::all(study, around, |parameter| assumed.contains(&parameter.name.as_str())) {
        for change in
            (0..2).filter(|&side| each.moves(side)).map(|side| (each.parameter, each.ends[side]))
        {
            if fingerprint(plan, Some(change), control)? != unchanged {
                changes.push(change);
            }
        }
    }
    let share = (BUDGETS * allowance.budget / changes.len().max(1) as u64).min(allowance.budget);
    let allowance = Allowance { budget: share, intervals: allowance.intervals * changes.len() };
    let mut doubts = vec![Doubts::default(); study.targets.len()];
    for change in changes {
        let test = SequentialTest::run(plan, Some(change), allowance, control)?;
        for (target, doubts) in doubts.iter_mut().enumerate() {
            match (base.outcome(target), test.outcome(target)) {
                (Outcome::Undecided, _) => {}
                (_, Outcome::Undecided) => doubts.undecided.push(change),
                (before, after) if before != after => doubts.overturned_by.push(change),
                _ => {}
            }
        }
    }
    Ok(doubts)
}

/// The sums of every metric over one batch of seeds at each point. Under common random numbers, a change
/// that leaves them all the same very likely does nothing here, and is not tested.
fn fingerprint(
    plan: &Plan,
    change: Option<(usize, f64)>,
    control: &Control,
) -> Result<Vec<Sums>, RunError> {
    let (study, schema) = (plan.study, plan.study.schema());
    let requests = MetricRequest::for_moments(0..schema.metrics.len());
    let settings: Vec<_> = spread(plan.points.len(), 100)
        .into_iter()
        .map(|index| study.values_with(plan.points[index], change))
        .collect();
    let blocks = Blocks::whole(study.seeds.start..study.seeds.start + schema.batch_seeds);
    Ok(measure(study, &settings, blocks, &requests, control)?
        .into_iter()
        .flatten()
        .flatten()
        .map(|each| each.sums)
        .collect())
}
