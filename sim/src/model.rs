//! The trait that a model in Rust implements, and its bridge to the batch interface.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use crate::batch::{Batch, Prepared, Replay, Schema, Simulator};
use crate::metric::Outcome;
use crate::parameter::{Parameters, Reader};
use crate::trace::{Silent, Tracer};

/// Values that are each legal but make no sense together.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Conflict(pub String);

pub trait Model: Sized + Send + Sync + 'static {
    const NAME: &'static str;
    const GAME: &'static str;
    const DOC: &'static str;
    /// A model with slow runs takes a smaller number, so that a few of them fill every core.
    const BATCH_SEEDS: u64 = Batch::CAPACITY as u64;

    type Setting: Parameters;
    type Outcome: Outcome;

    /// Checks a setting, and works out whatever is the same for every seed.
    fn prepare(setting: Self::Setting) -> Result<Self, Conflict>;

    fn play(&self, seed: u64, trace: &mut impl Tracer) -> Self::Outcome;
}

/// The model behind the batch interface.
pub fn simulator<M: Model>() -> Arc<dyn Simulator> {
    let mut declared = Vec::new();
    M::Setting::declare(&mut declared);
    let mut parameters = Vec::new();
    let mut places = HashMap::new();
    let place_of = |parameter: crate::Parameter| {
        *places.entry(parameter.name.clone()).or_insert_with(|| {
            parameters.push(parameter);
            parameters.len() - 1
        })
    };
    let order = declared.into_iter().map(place_of).collect();
    let schema = Schema {
        name: M::NAME.to_owned(),
        game: M::GAME.to_owned(),
        doc: M::DOC.to_owned(),
        parameters,
        metrics: M::Outcome::declare(),
        batch_seeds: M::BATCH_SEEDS,
    };
    Arc::new(Bridge::<M> { schema, order, model: PhantomData })
}

struct Bridge<M> {
    schema: Schema,
    order: Vec<usize>,
    model: PhantomData<M>,
}

impl<M: Model> Simulator for Bridge<M> {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn prepare(&self, values: &[f64]) -> Result<Box<dyn Prepared>, Conflict> {
        let mut reader = Reader::new(&self.schema.parameters, values, &self.order);
        let setting = M::Setting::read(&mut reader);
        reader.finish()?;
        Ok(Box::new(Ready(M::prepare(setting)?)))
    }
}

struct Ready<M>(M);

impl<M: Model> Prepared for Ready<M> {
    fn play(&self, seeds: Range<u64>, batch: &mut Batch) {
        let metrics = size_of::<<M::Outcome as Outcome>::Row>() / size_of::<f64>();
        let columns = &mut batch.start(seeds.clone(), metrics)[..metrics];
        for (run, seed) in (0..Batch::CAPACITY).zip(seeds) {
            let row = self.0.play(seed, &mut Silent).row();
            for (column, &value) in columns.iter_mut().zip(row.as_ref()) {
                column[run] = value;
            }
        }
    }

    fn replay(&self, seed: u64) -> Replay {
        let mut events = Vec::new();
        let metrics = self.0.play(seed, &mut events).row().as_ref().to_vec();
        Replay { events, metrics }
    }
}
