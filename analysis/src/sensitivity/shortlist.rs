//! Simultaneous perturbation (Spall, 1992): the first round of screening, for a model with more constants
//! than the budget can try in turn.
//!
//! Every constant moves at once, each up or down at random, and then all move the other way on the same
//! seeds (common random numbers). So every run tells a little about every constant.

use starbalance_sim::dice::{Dice, Stream};
use starbalance_sim::runner::{Job, Task};

use super::jackknife::BLOCKS;
use super::moves::Move;
use crate::RunError;
use crate::control::Control;
use crate::measure::fold;
use crate::rare::Runs;
use crate::study::{Stage, Study};
use crate::summary::Sums;

const LEGALITY_TRIALS: u64 = 200;

/// The side that each constant takes in a trial.
fn sides(trial: u64, count: usize) -> Vec<usize> {
    let mut dice = Dice::new(trial, const { Stream::named("screening") });
    (0..count).map(|_| dice.index(2)).collect()
}

fn setting(
    study: &Study,
    point: usize,
    moves: &[Move],
    sides: impl Iterator<Item = usize>,
) -> Vec<f64> {
    let mut values = study.values(point);
    moves.iter().zip(sides).for_each(|(each, side)| values[each.parameter] = each.ends[side]);
    values
}

/// Shortens moves that are legal alone but not together.
pub(super) fn shorten_until_legal(study: &Study, moves: &mut [Move]) {
    for trial in 0..LEGALITY_TRIALS {
        let (sides, point) = (sides(trial, moves.len()), trial as usize % study.points());
        let is_legal = |moves: &[Move]| {
            study.model.prepare(&setting(study, point, moves, sides.iter().copied())).is_ok()
        };
        while !is_legal(moves) {
            let counts: Vec<usize> = (1..=moves.len()).collect();
            let culprit = counts.partition_point(|&count| is_legal(&moves[..count]));
            moves[culprit].shorten(sides[culprit]);
        }
    }
}

/// For each metric, constant and block: the change in the mean from its lower to its higher value.
pub(super) fn rough_swings(
    study: &Study,
    moves: &[Move],
    metrics: &[usize],
    budget: u64,
    control: &Control,
) -> Result<Vec<Vec<[f64; BLOCKS]>>, RunError> {
    let schema = study.schema();
    let seeds_each = (schema.batch_seeds / 64).max(1);
    let trials = (budget / (2 * seeds_each * BLOCKS as u64)).max(1);
    let job = Job { points: BLOCKS, seeds: 0..trials, batch_seeds: 8, has_large_results: true };
    let play_trial = |trial: u64, runs: &mut Runs| {
        let first = study.first_seed_of(Stage::Search) + trial * seeds_each;
        let (sides, mut gaps) = (sides(first, moves.len()), vec![0.0; metrics.len()]);
        for (flip, sign) in [(0, 1.0), (1, -1.0)] {
            let values = setting(
                study,
                trial as usize % study.points(),
                moves,
                sides.iter().map(|side| side ^ flip),
            );
            let Ok(model) = study.model.prepare(&values) else { return Ok((sides, Vec::new())) };
            runs.play(study, &*model, first..first + seeds_each, false, control)?;
            for (gap, &metric) in gaps.iter_mut().zip(metrics) {
                *gap += sign
                    * Sums::of(runs, metric, &schema.metrics[metric])?.mean().unwrap_or(f64::NAN);
            }
        }
        Ok((sides, gaps))
    };
    let play = |task: &Task| {
        let (first, mut runs) = (task.point as u64 * trials, Runs::default());
        task.seeds
            .clone()
            .map(|trial| play_trial(first + trial, &mut runs))
            .collect::<Result<Vec<_>, RunError>>()
    };
    let mut swings = vec![vec![[0.0; BLOCKS]; moves.len()]; metrics.len()];
    let mut counts = vec![[0.0; BLOCKS]; metrics.len()];
    fold(&job, play, |task, trials| {
        for (sides, gaps) in trials {
            for (metric, gap) in gaps.into_iter().enumerate().filter(|(_, gap)| !gap.is_nan()) {
                counts[metric][task.point] += 1.0;
                for (swing, &side) in swings[metric].iter_mut().zip(&sides) {
                    swing[task.point] += if side == 1 { gap } else { -gap };
                }
            }
        }
    })?;
    for (swings, counts) in swings.iter_mut().zip(counts) {
        swings
            .iter_mut()
            .for_each(|swing| *swing = std::array::from_fn(|block| swing[block] / counts[block]));
    }
    Ok(swings)
}
