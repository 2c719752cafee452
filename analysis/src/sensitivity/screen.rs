//! One-at-a-time screening: each constant is set a little lower and a little higher, on the same seeds as
//! the current rules (common random numbers).

use starbalance_sim::Parameter;

use super::jackknife::{BLOCKS, as_share, jackknife, without};
use super::moves::Move;
use super::shortlist::{rough_swings, shorten_until_legal};
use super::{Influence, Influences, Shift, Variances};
use crate::RunError;
use crate::control::Control;
use crate::measure::{Blocks, MetricRequest, measure};
use crate::study::Study;
use crate::summary::{Merge, Sums, unit_for};
use crate::varied::{Levels, Varied};

/// With fewer seeds for each value, a first round picks the constants that get them.
const AMPLE_SEEDS: u64 = 400;
const SHORTLIST: usize = 16;

/// In each block, the change in a metric's mean at a constant's lower and at its higher value.
#[derive(Clone, Copy)]
struct Changes([[f64; 2]; BLOCKS]);

impl Changes {
    /// NaN in a block that has no data.
    fn known(&self, left_out: Option<usize>) -> impl Iterator<Item = &[f64; 2]> + Clone {
        without(&self.0, left_out).filter(|[low, high]| !(low + high).is_nan())
    }

    fn mean(&self, side: usize, left_out: Option<usize>) -> f64 {
        let known =
            without(&self.0, left_out).map(|block| block[side]).filter(|change| !change.is_nan());
        known.clone().sum::<f64>() / known.count() as f64
    }

    /// The variance of the mean, in the square of `unit`, if the constant were uniform between its two
    /// values and the mean were linear on each side of the current one. Only products of different blocks
    /// count, so that luck does not bias it.
    fn variance(&self, left_out: Option<usize>, unit: f64) -> f64 {
        let form = |ends: [f64; 2]| {
            let [low, high] = ends.map(|end| end / unit);
            (low * low + high * high) / 6.0 - ((low + high) / 4.0).powi(2)
        };
        let count = self.known(left_out).count() as f64;
        let sums = [0, 1].map(|side| self.known(left_out).map(|block| block[side]).sum());
        let own: f64 = self.known(left_out).map(|&block| form(block)).sum();
        if count < 2.0 { 0.0 } else { (form(sums) - own) / (count * (count - 1.0)) }
    }
}

fn largest(changes: &[Changes]) -> f64 {
    changes
        .iter()
        .flat_map(|each| each.0.as_flattened())
        .map(|change| change.abs())
        .fold(0.0, f64::max)
}

pub(super) fn screen(
    study: &Study,
    metrics: &[usize],
    around: f64,
    budget: u64,
    control: &Control,
) -> Result<Vec<Influences>, RunError> {
    let points = study.points();
    study.seeds_within(budget, (1 + 2 * SHORTLIST * metrics.len()) * points, 4 * BLOCKS as u64)?;
    let mut moves = Move::all(study, around, Parameter::is_constant);
    let mut changes = vec![vec![Changes([[0.0; 2]; BLOCKS]); moves.len()]; metrics.len()];
    let (mut listed, mut left): (Vec<usize>, _) = ((0..moves.len()).collect(), budget);
    if moves.len() > SHORTLIST * metrics.len()
        && budget / ((1 + 2 * moves.len() * points) as u64) < AMPLE_SEEDS
    {
        shorten_until_legal(study, &mut moves);
        left -= budget / 2;
        listed.clear();
        for (changes, swings) in
            changes.iter_mut().zip(rough_swings(study, &moves, metrics, budget / 2, control)?)
        {
            for ((changes, swing), each) in changes.iter_mut().zip(swings).zip(&moves) {
                let part = |end: f64| {
                    Some((end - each.current) / (each.ends[1] - each.ends[0]))
                        .filter(|part| part.is_finite())
                };
                *changes = Changes(
                    swing.map(|swing| each.ends.map(|end| swing * part(end).unwrap_or(0.0))),
                );
            }
            let mut order: Vec<usize> = (0..moves.len()).collect();
            let unit = unit_for(largest(changes));
            order.sort_by(|&a, &b| {
                changes[b].variance(None, unit).total_cmp(&changes[a].variance(None, unit))
            });
            listed.extend(&order[..SHORTLIST]);
        }
        listed.sort_unstable();
        listed.dedup();
    }

    let tried: Vec<(usize, usize)> = listed
        .iter()
        .flat_map(|&at| [(at, 0), (at, 1)])
        .filter(|&(at, side)| moves[at].moves(side))
        .collect();
    let seeds_each = (left / ((1 + tried.len()) * points * BLOCKS) as u64).max(2);
    let blocks = Blocks { first_seed: study.seeds.start, count: BLOCKS, seeds_each };
    let requests = MetricRequest::for_moments(metrics.iter().copied());
    // The current rules come first. Each has every block and metric, over all points of the sweep.
    let mut pooled = vec![vec![vec![Sums::default(); metrics.len()]; BLOCKS]; 1 + tried.len()];
    // For each metric and point, the runs that it applies to and their deviation.
    let mut luck = vec![Vec::new(); metrics.len()];
    for point in 0..points {
        let values = study.values(point);
        let moved = tried.iter().map(|&(at, side)| moves[at].applied(side, &values));
        let settings: Vec<Vec<f64>> = [values.clone()].into_iter().chain(moved).collect();
        let measured = measure(study, &settings, blocks, &requests, control)?;
        for (metric, luck) in luck.iter_mut().enumerate() {
            let all = pooled_sums(measured[0].iter().map(|block| &block[metric].sums));
            luck.extend(all.scores().sd().map(|sd| (all.scores().n as f64, sd)));
        }
        for (sum, more) in
            pooled.iter_mut().flatten().flatten().zip(measured.into_iter().flatten().flatten())
        {
            *sum = std::mem::take(sum).merge(more.sums);
        }
    }

    let influences = |(slot, (&metric, mut changes)): (usize, (&usize, Vec<Changes>))| {
        let mean =
            |setting: usize, block: usize| pooled[setting][block][slot].mean().unwrap_or(f64::NAN);
        listed.iter().for_each(|&at| changes[at] = Changes([[0.0; 2]; BLOCKS]));
        for (setting, &(at, side)) in tried.iter().enumerate() {
            (0..BLOCKS).for_each(|block| {
                changes[at].0[block][side] = mean(setting + 1, block) - mean(0, block)
            });
        }
        let current = pooled_sums(pooled[0].iter().map(|block| &block[slot]));
        let unfinished = pooled.iter().map(|setting| {
            let all = pooled_sums(setting.iter().map(|block| &block[slot]));
            all.unfinished() as f64 / all.seeds.max(1) as f64
        });
        ranked(
            metric,
            &moves,
            &changes,
            &listed,
            CurrentRules { sums: &current, luck: &luck[slot] },
            unfinished.fold(0.0, f64::max),
        )
    };
    Ok(metrics.iter().zip(changes).enumerate().map(influences).collect())
}

fn pooled_sums<'a>(blocks: impl Iterator<Item = &'a Sums>) -> Sums {
    blocks.cloned().fold(Sums::default(), Merge::merge)
}

/// One metric under the current rules.
struct CurrentRules<'a> {
    sums: &'a Sums,
    /// For each point, the number of runs that the metric applies to, and their standard deviation.
    luck: &'a [(f64, f64)],
}

fn ranked(
    metric: usize,
    moves: &[Move],
    changes: &[Changes],
    listed: &[usize],
    CurrentRules { sums: current, luck }: CurrentRules,
    unfinished: f64,
) -> Influences {
    let unit = unit_for(luck.iter().map(|&(_, sd)| sd).fold(largest(changes), f64::max));
    // The shortlist took the constants whose estimates were high by luck, so the estimates of the others
    // can sum to less than 0.
    let sum = |left_out| {
        let mut sums = [0.0_f64; 2];
        for (at, each) in changes.iter().enumerate() {
            sums[usize::from(listed.binary_search(&at).is_ok())] += each.variance(left_out, unit);
        }
        sums[0].max(0.0) + sums[1]
    };
    let (whole, partial): (f64, [f64; BLOCKS]) =
        (sum(None), std::array::from_fn(|block| sum(Some(block))));
    let all = |left_out: Option<usize>| left_out.map_or(whole, |block| partial[block]);
    let influence = |(at, (each, changes)): (usize, (&Move, &Changes))| {
        let share =
            jackknife(|left_out| changes.variance(left_out, unit) / all(left_out)).map(as_share);
        let shift = |side: usize| Shift {
            value: each.ends[side],
            change: jackknife(|left_out| changes.mean(side, left_out)),
        };
        Influence {
            varied: Varied {
                parameter: each.parameter,
                levels: Levels::Listed(each.ends.to_vec()),
            },
            first_order: share,
            total: share,
            swing: Some([0, 1].map(shift)),
            is_rough: !listed.contains(&at),
        }
    };
    let parameters = moves.iter().zip(changes).enumerate().map(influence).collect();
    match current.mean() {
        Some(mean) => {
            let squares: f64 = luck.iter().map(|(n, sd)| (n - 1.0) * (sd / unit).powi(2)).sum();
            let (luck, applies) = (
                squares / (current.scores().n as f64 - 1.0),
                current.applying() / current.seeds as f64,
            );
            Influences::new(
                metric,
                Variances {
                    mean,
                    unit,
                    explained: jackknife(all),
                    luck,
                    rare_luck: (current.rare_sd() / unit).powi(2),
                    applies,
                    unfinished,
                },
                parameters,
            )
        }
        None => Influences::missing(metric, 1.0, parameters),
    }
}
