//! The pilot study for importance sampling: a few runs on seeds of their own choose which outcomes count
//! as rare.
//!
//! A small chance that a run rolls hundreds of times is not rare, and is best left to the dice. Three
//! chances of 2% that must all come are rare together, though none of them is alone.

use std::collections::BTreeMap;

use rayon::prelude::*;
use starbalance_sim::dice::rare::{Forced, Rates};
use starbalance_sim::{Batch, Luck, MetricKind, Prepared};

use super::Seed;
use super::weighing::{USUAL_RARITY, Weighing};
use crate::control::Control;
use crate::study::{DEFAULT_SEEDS, Stage, Study, spread};
use crate::summary::Moments;

/// The rarities to try for a game in which likelier outcomes combine into rare ones.
const LOW_RARITIES: [u64; 2] = [8, 3];
/// With fewer seeds in a study, the pilot would cost as much as they do.
const FEWEST_SEEDS: u64 = 100;
/// The search for combinations takes one seed for so many runs of the job, at each rarity.
const RUNS_PER_TRIAL: u64 = 50;
const MOST_TRIALS: u64 = 2048;
const MOST_POINTS: usize = 4;
/// A model with smaller batches has runs that are too slow and too long to look for combinations in.
const LEAST_BATCH: u64 = 256;
/// Plain runs give a sound interval if they are this many times the kurtosis, which for a jackpot
/// is one over its chance.
const RUNS_PER_KURTOSIS: f64 = 20.0;
const LEAST_KURTOSIS: f64 = 20.0;
/// An outcome that the seeds of a study will see this often is not rare.
const OFTEN: f64 = 100.0;
/// Forced runs must cut the variance that they stand for by this factor to be worth playing.
const LEAST_VARIANCE_REDUCTION: f64 = 4.0;
const LEAST_EFFECTIVE_RUNS: f64 = 2.5;

/// One seed of the pilot.
struct Trial {
    rates: Rates,
    base: Vec<f64>,
    forced: Option<(Forced, Vec<f64>)>,
}

impl Trial {
    /// Plays one seed. A fault gives none, and is left for the study itself to meet and report.
    fn play(seed: Seed, forces: bool, batch: &mut Batch) -> Option<Self> {
        let row = |batch: &Batch| batch.columns().map(|column| column[0]).collect();
        let (rates, base) = (seed.base(batch).ok()?, row(batch));
        let forced = if forces { seed.forced(&rates, batch).ok()? } else { None };
        Some(Self { rates, base, forced: forced.map(|forced| (forced, row(batch))) })
    }
}

impl Study {
    /// This study with its [`Weighing`] chosen for a job of about so many `runs`, unless it is already.
    pub(crate) fn piloted(&self, runs: u64, control: &Control) -> Self {
        let weighing =
            self.weighing.clone().or_else(|| choose(self, runs, control)).unwrap_or_default();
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

/// For each setting, its trials. Only those at a low rarity have forced runs.
fn play(study: &Study, rarity: u64, count: u64, control: &Control) -> Option<Vec<Vec<Trial>>> {
    let first = study.first_seed_of(Stage::Pilot);
    let trials_of = |model: Box<dyn Prepared>| {
        let play = |batch: &mut Batch, seed| {
            let seed = Seed { model: &*model, seed, rarity };
            control.attend(|| Trial::play(seed, rarity < USUAL_RARITY, batch)).ok()?
        };
        (first..first + count).into_par_iter().map_init(Batch::default, play).collect()
    };
    settings(study).iter().flat_map(|values| study.model.prepare(values)).map(trials_of).collect()
}

/// A weighing with this low `rarity`, if a pilot of `count` seeds shows that some metric needs it. The
/// evidence must amount to so many `effective_runs`.
fn for_combinations(
    study: &Study,
    rarity: u64,
    count: u64,
    effective_runs: f64,
    control: &Control,
) -> Option<Weighing> {
    let (settings, metrics) = (play(study, rarity, count, control)?, &study.schema().metrics);
    let at_any = |metric: usize, holds: &dyn Fn(ForcedEffects) -> bool| {
        settings.iter().any(|trials| holds(ForcedEffects::of(trials, metric)))
    };
    let needs_it = |effects: ForcedEffects| {
        effects.need_low_rarity(study.seed_count()) && effects.effective_runs() >= effective_runs
    };
    // The interval of a flag allows for outcomes that have not been seen.
    let mut amounts = (0..metrics.len()).filter(|&metric| metrics[metric].kind != MetricKind::Flag);
    let plain =
        (0..metrics.len()).filter(|&metric| !at_any(metric, &ForcedEffects::are_worth_weighing));
    amounts.any(|metric| at_any(metric, &needs_it)).then(|| Weighing {
        rarity,
        expects_rare_rolls: true,
        left_plain: plain.map(|metric| metrics[metric].name.clone()).collect(),
    })
}

fn choose(study: &Study, runs: u64, control: &Control) -> Option<Weighing> {
    let (seeds, schema) = (study.seed_count(), study.schema());
    if study.model.luck() == Luck::Unknown || seeds < FEWEST_SEEDS {
        return None;
    }
    let count = (runs / RUNS_PER_TRIAL / settings(study).len() as u64).clamp(32, MOST_TRIALS);
    for rarity in LOW_RARITIES.into_iter().filter(|_| schema.batch_seeds >= LEAST_BATCH) {
        // One such run may be luck, so a larger pilot must confirm it.
        if for_combinations(study, rarity, count, 0.0, control).is_some()
            && let Some(weighing) = for_combinations(
                study,
                rarity,
                (16 * count).min(4 * MOST_TRIALS),
                LEAST_EFFECTIVE_RUNS,
                control,
            )
        {
            return Some(weighing);
        }
    }
    // A minimum or maximum may need an outcome to come several times in one run. That is rare even if
    // once is common, so such a study keeps the usual rarity.
    if study.targets.iter().any(|target| target.stat.is_extreme()) {
        return None;
    }
    let settings = play(study, USUAL_RARITY, (schema.batch_seeds / 4).clamp(4, 32), control)?;
    let classes: Vec<_> = settings.iter().flat_map(|trials| mean_rates(trials)).collect();
    let is_rare = |rate: f64| rate < (OFTEN / seeds.min(DEFAULT_SEEDS) as f64).min(0.099);
    let rarity =
        classes.iter().filter(|&&(_, rate)| is_rare(rate)).map(|&(rarity, _)| rarity).min();
    let common = classes
        .iter()
        .map(|&(rarity, _)| rarity)
        .filter(|&own| rarity.is_none_or(|rare| own < rare));
    Some(Weighing {
        rarity: common.max().unwrap_or(USUAL_RARITY),
        expects_rare_rolls: rarity.is_some(),
        left_plain: Vec::new(),
    })
}

/// By the rarity at which a class of chances ends, how many of its outcomes a run can expect.
fn mean_rates(trials: &[Trial]) -> BTreeMap<u64, f64> {
    let mut rates = BTreeMap::new();
    for (chance, rate) in trials.iter().flat_map(|trial| trial.rates.each()) {
        *rates.entry((1.0 / chance) as u64).or_default() += rate / trials.len() as f64;
    }
    rates
}

/// What the forced runs of one setting do to one metric.
struct ForcedEffects {
    /// Each run's weight, and the difference that it makes as a share of the largest.
    weighted: Vec<(f64, f64)>,
    trials: f64,
    base_variance: f64,
    /// Whether a run with an outcome that is rare by the usual measure differs from its base run.
    has_rare: bool,
}

impl ForcedEffects {
    fn of(trials: &[Trial], metric: usize) -> Self {
        let (mut weighted, mut has_rare) = (Vec::new(), false);
        for Trial { rates, base, forced } in trials {
            let Some((forced, row)) = forced else { continue };
            let is_rare = forced.chance < 1.0 / USUAL_RARITY as f64;
            has_rare |= is_rare && row[metric].total_cmp(&base[metric]).is_ne();
            // The usual rarity finds a rare outcome that the base run rolls for.
            if !(is_rare && rates.has(forced.chance)) && (row[metric] - base[metric]).is_finite() {
                weighted.push((forced.weight, row[metric] - base[metric]));
            }
        }
        let largest = weighted.iter().map(|(_, difference)| difference.abs()).fold(0.0, f64::max);
        weighted.iter_mut().for_each(|(_, difference)| *difference /= largest);
        let base = Moments::of(&trials.iter().map(|trial| trial.base[metric]).collect::<Vec<_>>());
        let base_variance = (base.sd().unwrap_or(0.0) / largest).powi(2);
        Self { weighted, trials: trials.len() as f64, base_variance, has_rare }
    }

    fn mean(&self, weight_power: i32, difference_power: i32) -> f64 {
        let term = |(weight, difference): &(f64, f64)| {
            weight.powi(weight_power) * difference.powi(difference_power)
        };
        self.weighted.iter().map(term).sum::<f64>() / self.trials
    }

    /// How many times less variance the forced runs have than the plain runs that they stand for.
    fn variance_reduction(&self) -> f64 {
        self.mean(1, 2) / self.mean(2, 2)
    }

    /// The effective number of forced runs that make up the variance.
    fn effective_runs(&self) -> f64 {
        self.trials * self.mean(1, 2).powi(2) / self.mean(2, 4)
    }

    /// Whether the rare outcomes give the metric a tail that so many plain runs would misjudge.
    fn need_low_rarity(&self, seeds: u64) -> bool {
        let kurtosis = self.mean(1, 4) / (self.mean(1, 2) + self.base_variance).powi(2);
        kurtosis > (seeds as f64 / RUNS_PER_KURTOSIS).max(LEAST_KURTOSIS)
            && self.variance_reduction() > LEAST_VARIANCE_REDUCTION
    }

    /// A metric that no forced run has moved is weighed, since that costs it nothing.
    fn are_worth_weighing(self) -> bool {
        self.has_rare || self.variance_reduction().is_nan() || self.variance_reduction() > 1.0
    }
}
