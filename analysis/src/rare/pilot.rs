//! Choosing which outcomes of a study count as rare, from a few runs on seeds of their own.
//!
//! A small chance that a run rolls hundreds of times is not rare, and is best left to the dice.
//! Three chances of 2% that must all come are rare, though none of them is.

use rayon::prelude::*;
use starbalance_sim::dice::rare::{Forced, Rates};
use starbalance_sim::{Batch, Luck, MetricKind, Prepared};

use super::{Seed, Weighing};
use crate::control::Control;
use crate::study::{Lane, Study, spread};
use crate::summary::Moments;

/// The rarity for a game in which likelier outcomes combine into rare ones.
const LOW_RARITY: u64 = 8;
/// With fewer seeds in a study, the pilot would cost as much as they do.
const FEWEST_SEEDS: u64 = 100;
const MOST_POINTS: usize = 4;
/// A model with smaller batches has runs that are too slow and too long to look for combinations in.
const LEAST_BATCH: u64 = 256;
/// Plain runs give a sound interval if they are this many times the kurtosis, which for a jackpot
/// is one over its chance.
const RUNS_PER_KURTOSIS: f64 = 100.0;
const LEAST_KURTOSIS: f64 = 50.0;
/// Forced runs must cut the variance that they stand for by this factor to be worth playing.
const LEAST_SAVING: f64 = 4.0;

/// One seed of the pilot.
struct Trial {
    rates: Rates,
    base: Vec<f64>,
    forced: Option<(Forced, Vec<f64>)>,
}

impl Trial {
    /// None after a fault, which is for the study itself to meet and report.
    fn play(seed: Seed, forces: bool, batch: &mut Batch) -> Option<Self> {
        let row = |batch: &Batch| batch.columns().map(|column| column[0]).collect();
        let (rates, base) = (seed.base(batch).ok()?, row(batch));
        let forced = if forces { seed.forced(&rates, batch).ok()? } else { None };
        Some(Self { rates, base, forced: forced.map(|forced| (forced, row(batch))) })
    }
}

impl Study {
    /// This study with its [`Weighing`] chosen, unless it is already.
    pub(crate) fn piloted(&self, control: &Control) -> Self {
        let weighing = self.weighing.or_else(|| choose(self, control)).unwrap_or_default();
        Self { weighing: Some(weighing), ..self.clone() }
    }
}

/// A few of the points, and the two ends of the varied ranges.
fn settings(study: &Study) -> Vec<Vec<f64>> {
    let corner = |share: f64| {
        let mut values = study.values(0);
        study.varied.iter().for_each(|varied| values[varied.parameter] = varied.levels.at(share));
        values
    };
    let corners = [0.0, 1.0].into_iter().filter(|_| !study.varied.is_empty()).map(corner);
    let points = spread(study.points(), MOST_POINTS).into_iter().map(|point| study.values(point));
    points.chain(corners).collect()
}

fn choose(study: &Study, control: &Control) -> Option<Weighing> {
    let (seeds, batch_seeds) = (study.seed_count(), study.schema().batch_seeds);
    if study.model.luck() == Luck::Unknown || seeds < FEWEST_SEEDS {
        return None;
    }
    let (forces, first) = (batch_seeds >= LEAST_BATCH, study.lane(Lane::Pilot));
    let count = match forces {
        true => (seeds / 20).clamp(32, 256).max((seeds / 200).min(2048)),
        false => batch_seeds / 4 + 4,
    };
    let trials_of = |model: &dyn Prepared| -> Option<Vec<Trial>> {
        let play = |batch: &mut Batch, seed| {
            control.go_on().ok()?;
            Trial::play(Seed { model, seed, rarity: LOW_RARITY }, forces, batch)
        };
        (first..first + count).into_par_iter().map_init(Batch::default, play).collect()
    };
    let (usual, mut classes) = (Weighing::default(), Vec::new());
    for model in settings(study).iter().flat_map(|values| study.model.prepare(values)) {
        let trials = trials_of(&*model)?;
        let metrics = study.schema().metrics.iter().enumerate();
        // The interval of a flag allows for outcomes that have not been seen.
        let mut amounts = metrics.filter(|(_, metric)| metric.kind != MetricKind::Flag);
        if amounts.any(|(metric, _)| needs_low_rarity(&trials, metric, seeds)) {
            return Some(Weighing { rarity: LOW_RARITY, expects_rare_rolls: true });
        }
        classes.extend(trials.iter().flat_map(|trial| trial.rates.fullness()));
    }
    classes.retain(|&(chance, _)| chance < 1.0 / usual.rarity as f64);
    let likeliest_rare =
        classes.iter().filter(|(_, is_full)| !is_full).map(|&(chance, _)| chance).reduce(f64::max);
    let common =
        classes.iter().map(|&(chance, _)| chance).filter(|&chance| Some(chance) > likeliest_rare);
    Some(Weighing {
        rarity: common.map(|chance| (1.0 / chance) as u64).max().unwrap_or(usual.rarity),
        expects_rare_rolls: likeliest_rare.is_some(),
    })
}

/// Whether outcomes that are not rare by the usual measure give a metric a tail that `seeds` plain runs would misjudge.
fn needs_low_rarity(trials: &[Trial], metric: usize, seeds: u64) -> bool {
    let usual_limit = 1.0 / Weighing::default().rarity as f64;
    let swing = |trial: &Trial| {
        let (forced, row) =
            trial.forced.as_ref().filter(|(forced, _)| forced.chance >= usual_limit)?;
        Some((forced.weight, row[metric] - trial.base[metric]))
            .filter(|(_, swing)| swing.is_finite())
    };
    let swings: Vec<(f64, f64)> = trials.iter().filter_map(swing).collect();
    let largest = swings.iter().map(|(_, swing)| swing.abs()).fold(0.0, f64::max);
    let mean = |weight_power: i32, swing_power: i32| {
        let term = |&(weight, swing): &(f64, f64)| {
            weight.powi(weight_power) * (swing / largest).powi(swing_power)
        };
        swings.iter().map(term).sum::<f64>() / trials.len() as f64
    };
    let base = Moments::of(&trials.iter().map(|trial| trial.base[metric]).collect::<Vec<_>>());
    let variance = mean(1, 2) + (base.sd().unwrap_or(0.0) / largest).powi(2);
    mean(1, 4) / variance.powi(2) > (seeds as f64 / RUNS_PER_KURTOSIS).max(LEAST_KURTOSIS)
        && LEAST_SAVING * mean(2, 2) < mean(1, 2)
}
