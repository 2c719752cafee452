//! The trait that a model in Rust implements, and its bridge to the batch interface.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use crate::batch::{Batch, Column, Conflict, Prepared, Replay, Schema, Simulator};
use crate::metric::Outcome;
use crate::parameter::{Parameters, Reader};
use crate::timeline::{Sampler, Timeline, times_up_to};
use crate::trace::{Silent, Story, Tracer};

/// A situation in a game, played once for each seed. The type holds one prepared setting.
pub trait Model: Sized + Send + Sync + 'static {
    /// What users type to choose the model.
    const NAME: &'static str;
    /// The game that it belongs to, by which lists are grouped.
    const GAME: &'static str;
    /// One sentence on what a run plays out.
    const DOC: &'static str;
    /// A model with slow runs takes a smaller number, so that a few of them fill every core.
    const BATCH_SEEDS: u64 = Batch::CAPACITY as u64;

    /// Every input and constant that it reads; see [`bundle!`](crate::bundle).
    type Setting: Parameters;
    /// What a run reports; see [`metrics!`](crate::metrics).
    type Outcome: Outcome;

    /// Checks a setting, and works out whatever is the same for every seed.
    fn prepare(setting: Self::Setting) -> Result<Self, Conflict>;

    /// A model with a timeline declares it here, and reports to [`Tracer::observe`] from time 0 on.
    fn timeline() -> Option<Timeline> {
        None
    }

    /// The time at which the timeline ends.
    fn duration(&self) -> u32 {
        0
    }

    /// Plays one run, which must depend on nothing but the setting and `seed`.
    ///
    /// Mark it `#[inline(always)]` if it is short, so that it is compiled for the CPU at hand.
    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Self::Outcome;

    /// Records the outcomes of `runs` seeds from `first_seed`, each with its index among them.
    /// A model overrides this only to play seeds side by side, with the code that `play` uses.
    #[inline(always)]
    fn play_many(
        &self,
        first_seed: u64,
        runs: usize,
        mut record: impl FnMut(usize, Self::Outcome),
    ) {
        for run in 0..runs {
            record(run, self.play(first_seed + run as u64, &mut Silent));
        }
    }
}

/// Wraps a model in the batch interface, through which every analysis plays it.
pub fn simulator<M: Model>() -> Arc<dyn Simulator> {
    let mut declared = Vec::new();
    M::Setting::declare(&mut declared);
    let mut parameters = Vec::new();
    let mut indices = HashMap::new();
    let index_of = |parameter: crate::Parameter| {
        *indices.entry(parameter.name.clone()).or_insert_with(|| {
            parameters.push(parameter);
            parameters.len() - 1
        })
    };
    let order = declared.into_iter().map(index_of).collect();
    let schema = Schema {
        name: M::NAME.to_owned(),
        game: M::GAME.to_owned(),
        doc: M::DOC.to_owned(),
        parameters,
        metrics: M::Outcome::declare(),
        timeline: M::timeline(),
        batch_seeds: M::BATCH_SEEDS,
    };
    Arc::new(RustSimulator::<M> { schema, order, model: PhantomData })
}

struct RustSimulator<M> {
    schema: Schema,
    order: Vec<usize>,
    model: PhantomData<M>,
}

impl<M: Model> Simulator for RustSimulator<M> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn prepare(&self, values: &[f64]) -> Result<Box<dyn Prepared>, Conflict> {
        let mut reader = Reader::new(&self.schema.parameters, values, &self.order);
        let setting = M::Setting::read(&mut reader);
        reader.finish()?;
        Ok(Box::new(PreparedModel(M::prepare(setting)?)))
    }
}

/// Compiled once for each set of vector instructions. Rust never fuses or reorders floating-point
/// operations, so all of them give the same bits.
#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512dq+avx512vl+avx512vbmi2+bmi2",
    "x86_64+avx2+bmi2"
))]
fn fill<M: Model>(model: &M, first_seed: u64, runs: usize, columns: &mut [Column]) {
    let columns = &mut columns[..metric_count::<M>()];
    model.play_many(
        first_seed,
        runs.min(Batch::CAPACITY),
        #[inline(always)]
        |run, outcome| {
            for (column, &value) in columns.iter_mut().zip(outcome.row().as_ref()) {
                column[run] = value;
            }
        },
    );
}

const fn metric_count<M: Model>() -> usize {
    size_of::<<M::Outcome as Outcome>::Row>() / size_of::<f64>()
}

struct PreparedModel<M>(M);

impl<M: Model> Prepared for PreparedModel<M> {
    fn play(&self, seeds: Range<u64>, batch: &mut Batch) {
        let runs = (seeds.end - seeds.start) as usize;
        fill(&self.0, seeds.start, runs, batch.start(seeds, metric_count::<M>()));
    }

    fn times(&self) -> Vec<u32> {
        M::timeline().map_or_else(Vec::new, |_| times_up_to(self.0.duration()))
    }

    fn play_with_timeline(&self, seeds: Range<u64>, batch: &mut Batch) {
        let (times, metrics) = (self.times(), metric_count::<M>());
        let series = M::timeline().map_or(0, |timeline| timeline.series.len());
        let columns = batch.start(seeds.clone(), metrics + times.len() * series);
        for (run, seed) in seeds.enumerate() {
            let mut sampler = Sampler::new(&times);
            let row = self.0.play(seed, &mut sampler).row();
            let values = row.as_ref().iter().copied().chain(sampler.finish());
            columns.iter_mut().zip(values).for_each(|(column, value)| column[run] = value);
        }
    }

    fn replay(&self, seed: u64) -> Replay {
        let mut story = Story::default();
        let metrics = self.0.play(seed, &mut story).row().as_ref().to_vec();
        Replay { events: story.events, metrics, fault: None }
    }
}
