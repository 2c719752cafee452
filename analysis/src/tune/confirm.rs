//! Hold-out validation: the tuned and the old setting are judged on seeds that the search never saw.
//!
//! A target is met if each end of its band is cleared with 95% confidence. This is an intersection-union
//! test (Berger, 1982): success takes every target, so more targets need no stricter level.

use std::ops::Range;

use super::evaluator::{Evaluator, Setting};
use super::goal::Goal;
use crate::Estimate;
use crate::RunError;
use crate::study::SEED_LIMIT;
use crate::summary::interval::Confidence;
use crate::summary::{Measured, RareEffect, Unsettled};
use crate::target::{Outcome, Stat};

/// The one-sided error rate if the targets are judged once.
const ONLY_LOOK: f64 = 0.05;
/// The rates if they may be judged again on more seeds. The two looks share most of their runs, so
/// together they are wrong less often than [`ONLY_LOOK`].
const TWO_LOOKS: [f64; 2] = [0.035, 0.025];

/// One target at one point.
#[derive(Clone, Debug)]
pub struct Confirmed {
    /// The target's index in [`Tuning::study`](super::Tuning::study).
    pub target: usize,
    /// The point's number in the study.
    pub point: usize,
    /// The statistic under the old values, with its plain 95% interval.
    pub before: Option<Estimate>,
    /// The statistic under the tuned values, with its plain 95% interval.
    pub after: Option<Estimate>,
    /// Whether the tuned values meet the target here.
    pub outcome: Outcome,
    /// The runs that the metric applies to, after tuning.
    pub n: u64,
    /// Why the interval of a tuned mean has an open end, if it has one.
    pub unsettled: Option<Unsettled>,
    /// What rare outcomes do to the tuned statistic, if that is a mean.
    pub rare_effect: Option<RareEffect>,
}

/// What the confirmation may spend.
pub(super) struct Seeds {
    /// The seeds at each point that the budget still pays for.
    pub left: u64,
    /// The seeds beyond which more would decide nothing about one setting.
    pub ample: u64,
    /// The runs of the whole tuning.
    pub budget: u64,
}

fn outcome(evaluator: &Evaluator, goal: &Goal, measured: &Measured, tail: f64) -> Outcome {
    let judged = evaluator.estimate(goal, measured, Confidence::with_tail(tail).exact());
    judged.map_or(Outcome::Fail, |estimate| goal.band.judge(estimate.interval()))
}

/// Returns a result for each goal, and the seeds that the tuned setting played. The old setting plays
/// them all too, unless the budget is so tight that the tuned one needs those runs to decide a target.
pub(super) fn confirm(
    evaluator: &mut Evaluator,
    [old, tuned]: [&Setting; 2],
    Seeds { left, ample, budget }: Seeds,
) -> Result<(Vec<Confirmed>, Range<u64>), RunError> {
    let study = evaluator.study;
    let means = study.targets.iter().filter(|target| target.stat == Stat::Mean);
    let trusted =
        means.map(|target| study.seeds_to_trust(target.metric, budget, evaluator.points.len()));
    let wanted = trusted.fold(ample, u64::max);
    let first = |count: u64| study.seeds.start..(study.seeds.start + count).min(SEED_LIMIT);
    let mut seeds = first(wanted.min(if old == tuned { left } else { left / 2 }));
    let longest = first(wanted.min(left - left / 16));
    let mut tail = if longest.end > seeds.end { TWO_LOOKS[0] } else { ONLY_LOOK };
    let mut after = evaluator.measure(tuned, seeds.clone())?;
    let outcomes = evaluator
        .goals
        .iter()
        .zip(&after)
        .map(|(goal, after)| outcome(evaluator, goal, after, tail));
    if longest.end > seeds.end && outcomes.max() == Some(Outcome::Undecided) {
        let more = evaluator.measure(tuned, seeds.end..longest.end)?;
        after.iter_mut().zip(more).for_each(|(all, more)| all.append(more));
        (seeds, tail) = (longest, TWO_LOOKS[1]);
    }
    let played = seeds.end - seeds.start;
    let before = if old == tuned {
        after.clone()
    } else {
        evaluator.measure(old, first(played.min(left - played)))?
    };
    let result = |(goal, (before, after)): (&Goal, (&Measured, &Measured))| Confirmed {
        target: goal.target,
        point: evaluator.points[goal.point_index],
        before: evaluator.estimate(goal, before, Confidence::PLAIN),
        after: evaluator.estimate(goal, after, Confidence::PLAIN),
        outcome: outcome(evaluator, goal, after, tail),
        n: after.sums.runs.n,
        unsettled: after.unsettled(evaluator.metric(goal)).filter(|_| goal.stat == Stat::Mean),
        rare_effect: after.rare_effect().filter(|_| goal.stat == Stat::Mean),
    };
    Ok((evaluator.goals.iter().zip(before.iter().zip(&after)).map(result).collect(), seeds))
}
