//! Importance sampling of rare outcomes: playing the further runs that a batch needs.
//!
//! A seed whose run rolls for a rare outcome is also played without any, and with one forced;
//! [`starbalance_sim::dice::rare`] has the method. The seed's *score* weighs the two together, and
//! stands for its run wherever a mean is wanted. So every analysis gets rare outcomes in the same
//! way, and two settings stay paired seed by seed (common random numbers).

mod pilot;
mod weighing;

use std::ops::Range;

use starbalance_sim::dice::rare::{Forced, Rates, Sampling};
use starbalance_sim::dice::{Dice, Stream};
use starbalance_sim::{Batch, Fault, Prepared, Replay, Schema};

use crate::BadInput;
use crate::RunError;
use crate::control::Control;
use crate::settings::parse_whole;
use crate::study::Study;
use crate::summary::Moments;
pub use weighing::{RareRun, Weighing};

const MOST_RARITY: u64 = 1 << 40;

/// Adds `--rare` to the replay command at the end of a fault's message, so that it forces the same
/// outcome.
fn with_flag(fault: Fault, rarity: u64) -> Fault {
    Fault { message: format!("{fault} --rare {rarity}"), ..fault }
}

/// One seed of one setting, which can be played under any sampling.
#[derive(Clone, Copy)]
struct Seed<'a> {
    model: &'a dyn Prepared,
    seed: u64,
    rarity: u64,
}

impl Seed<'_> {
    fn play(self, sampling: Sampling, into: &mut Batch) -> Result<Sampling, Fault> {
        let play = || self.model.play(self.seed..self.seed + 1, into);
        let (sampling, ()) = sampling.during(1.0 / self.rarity as f64, play);
        into.fault.take().map_or(Ok(sampling), |fault| Err(with_flag(fault, self.rarity)))
    }

    /// Plays it without any rare outcome.
    fn base(self, into: &mut Batch) -> Result<Rates, Fault> {
        Ok(self.play(Sampling::suppressing(self.seed), into)?.rates)
    }

    /// Plays it with one rare outcome forced, given the `rates` of its base run.
    fn forced(self, rates: &Rates, into: &mut Batch) -> Result<Option<Forced>, Fault> {
        let Some(forcing) = Sampling::forcing(self.seed, rates) else { return Ok(None) };
        Ok(self.play(forcing, into)?.forced())
    }
}

/// Reads the N of "rarer than 1 in N".
pub fn parse_rarity(typed: &str) -> Result<u64, String> {
    parse_whole(typed, 3, MOST_RARITY)
}

/// Replays a seed with one outcome forced that is rarer than 1 in `rarity`.
pub fn replay(model: &dyn Prepared, seed: u64, rarity: u64) -> Result<Replay, BadInput> {
    let told = |sampling: Sampling| {
        let (sampling, replay) = sampling.during(1.0 / rarity as f64, || model.replay(seed));
        (sampling, Replay { fault: replay.fault.map(|fault| with_flag(fault, rarity)), ..replay })
    };
    let (base, story) = told(Sampling::suppressing(seed));
    match Sampling::forcing(seed, &base.rates) {
        _ if story.fault.is_some() => Ok(story),
        Some(forcing) => Ok(told(forcing).1),
        None => Err(BadInput::new(format!(
            "seed {seed} rolls for no outcome that is rarer than 1 in {rarity}, so none can be made to come."
        ))),
    }
}

/// The share of seeds that get a forced run. A model with slow runs has small batches, and gets
/// fewer: but never so few that a forced run would weigh as much as a plain one.
fn forced_share(schema: &Schema, rates: &Rates) -> f64 {
    (schema.batch_seeds as f64 / 256.0).powi(4).max(1.0 / 64.0).max(4.0 * rates.total()).min(1.0)
}

/// A batch of runs, with the base and forced runs of its seeds. A thread keeps and reuses it.
#[derive(Default)]
pub(crate) struct Runs {
    /// The plain runs, in which nothing is suppressed or forced.
    pub batch: Batch,
    base: Batch,
    forced: Batch,
    scores: Batch,
    single: Batch,
    /// For each seed that has a forced run, how that came about. Empty if no seed rolled for anything rare.
    origins: Vec<Option<Forced>>,
    /// For each metric, whether any base or forced run differs from the plain one.
    is_weighed: Vec<bool>,
    rarity: u64,
    /// The column that marks unfinished runs, if it marks any.
    unfinished: Option<usize>,
    /// Whether a forced run is unfinished.
    pub has_rare_unfinished: bool,
}

impl Runs {
    /// Plays one batch for the job of `control`. After an error, nothing here is of use.
    pub fn play(
        &mut self,
        study: &Study,
        model: &dyn Prepared,
        seeds: Range<u64>,
        with_timeline: bool,
        control: &Control,
    ) -> Result<(), RunError> {
        control.count(seeds.end - seeds.start);
        Ok(control.attend(|| self.fill(study, model, seeds, with_timeline))??)
    }

    fn fill(
        &mut self,
        study: &Study,
        model: &dyn Prepared,
        seeds: Range<u64>,
        with_timeline: bool,
    ) -> Result<(), Fault> {
        let (schema, weighing) = (study.schema(), &study.weighing.clone().unwrap_or_default());
        let observe = |seeds: Range<u64>, into: &mut Batch| {
            let play = || match with_timeline {
                true => model.play_with_timeline(seeds, into),
                false => model.play(seeds, into),
            };
            let (seen, ()) = Sampling::observing().during(1.0 / weighing.rarity as f64, play);
            into.fault.take().map_or(Ok(seen), Err)
        };
        self.rarity = weighing.rarity;
        self.origins.clear();
        self.is_weighed.clear();
        self.is_weighed.resize(schema.metrics.len(), false);
        if weighing.expects_rare_rolls || !observe(seeds.clone(), &mut self.batch)?.rates.is_empty()
        {
            for batch in [&mut self.base, &mut self.forced] {
                batch.start(seeds.clone(), schema.metrics.len());
            }
            for (run, seed) in seeds.clone().enumerate() {
                let seen = observe(seed..seed + 1, &mut self.single)?;
                self.batch.start(seeds.clone(), self.single.width());
                self.batch.set_run(run, &self.single);
                self.add_runs_of(Seed { model, seed, rarity: weighing.rarity }, run, seen, schema)?;
            }
            self.score(seeds);
            for (is_weighed, metric) in self.is_weighed.iter_mut().zip(&schema.metrics) {
                *is_weighed &= !weighing.left_plain.contains(&metric.name);
            }
        }
        let marks_any = |&column: &usize| Moments::of_flags(self.batch.column(column)).max > 0.0;
        self.unfinished = schema.unfinished().filter(marks_any);
        let is_unfinished = |column| self.forced(column).any(|(_, [_, forced], _)| forced == 1.0);
        self.has_rare_unfinished = schema.unfinished().is_some_and(is_unfinished);
        Ok(())
    }

    /// Fills in the base and the forced run of a seed, whose plain run is in `single`.
    fn add_runs_of(
        &mut self,
        seed: Seed,
        run: usize,
        seen: Sampling,
        schema: &Schema,
    ) -> Result<(), Fault> {
        // If no rare outcome came in the plain run, it serves as the base run too.
        let rates = if seen.has_come { seed.base(&mut self.single)? } else { seen.rates };
        self.base.set_run(run, &self.single);
        let (share, mut origin) = (forced_share(schema, &rates), None);
        if Dice::new(seed.seed, const { Stream::named("forced share") }).roll().is_under(share) {
            origin = seed.forced(&rates, &mut self.single)?;
        }
        self.forced.set_run(run, &self.single);
        self.origins.push(origin.map(|origin| Forced { weight: origin.weight / share, ..origin }));
        Ok(())
    }

    fn score(&mut self, seeds: Range<u64>) {
        let columns = self.scores.start(seeds, self.is_weighed.len());
        for (column, (scores, is_weighed)) in
            columns.iter_mut().zip(&mut self.is_weighed).enumerate()
        {
            let [plain, base, forced] =
                [&self.batch, &self.base, &self.forced].map(|batch| batch.column(column));
            let is_same = |a: f64, b: f64| a == b || (a.is_nan() && b.is_nan());
            for (run, origin) in self.origins.iter().enumerate() {
                let weight = origin.as_ref().map_or(0.0, |origin| origin.weight);
                let added = weight * (forced[run] - base[run]);
                scores[run] = if added.is_nan() { base[run] } else { base[run] + added };
                *is_weighed |= !(is_same(plain[run], base[run]) && is_same(base[run], forced[run]));
            }
        }
    }

    /// The columns after the metrics are those of a timeline.
    pub fn is_metric(&self, column: usize) -> bool {
        column < self.is_weighed.len()
    }

    pub fn is_weighed(&self, column: usize) -> bool {
        self.is_weighed.get(column) == Some(&true)
    }

    /// Each seed's estimate of the mean.
    pub fn scores(&self, column: usize) -> &[f64] {
        if self.is_weighed(column) { &self.scores } else { &self.batch }.column(column)
    }

    /// For each seed with a forced run: its index in the batch, its base and forced value, and the
    /// weight.
    pub fn forced(&self, column: usize) -> impl Iterator<Item = (usize, [f64; 2], f64)> {
        let origins = if self.is_weighed(column) { &self.origins[..] } else { &[] };
        origins.iter().enumerate().filter_map(move |(run, origin)| {
            let values = [&self.base, &self.forced].map(|batch| batch.column(column)[run]);
            Some((run, values, origin.as_ref()?.weight))
        })
    }

    pub fn origin(&self, run: usize) -> &Forced {
        self.origins[run].as_ref().expect("only forced runs are asked about")
    }

    pub fn example(&self, run: usize) -> RareRun {
        let Forced { site, chance, .. } = self.origin(run).clone();
        RareRun { seed: self.batch.seeds().start + run as u64, rarity: self.rarity, site, chance }
    }

    /// The marks of the unfinished runs, if there are any and `column` is another metric.
    pub fn unfinished(&self, column: usize) -> Option<&[f64]> {
        let marks = self.unfinished.filter(|&marks| marks != column && self.is_metric(column))?;
        Some(self.batch.column(marks))
    }
}
