//! Small models whose true answers are known.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use starbalance_analysis::settings::Entry;
use starbalance_analysis::{Scenario, Settings, Study};
use starbalance_sim::dice::{Dice, Stream};
use starbalance_sim::metric::higher_is_better;
use starbalance_sim::parameter::{design, range};
use starbalance_sim::{
    Batch, Catalog, Conflict, Metric, MetricKind, Prepared, Replay, Schema, Simulator, ValueType,
};

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::shipped);

type Rule = fn(&[f64], &mut Dice) -> f64;

/// Has the constants `toy.x0` and so on, each 1 by default, and one metric, `y`.
#[derive(Clone)]
pub struct Toy {
    schema: Arc<Schema>,
    rule: Rule,
    values: Vec<f64>,
}

impl Toy {
    pub fn new(constants: usize, kind: MetricKind, rule: Rule) -> Self {
        let constant = |at| {
            range(-1e6, 1e6, "").source(design()).describe(
                &format!("toy.x{at}"),
                ValueType::Number,
                1.0,
            )
        };
        let schema = Schema {
            name: "toy".into(),
            game: "".into(),
            doc: "".into(),
            parameters: (0..constants).map(constant).collect(),
            metrics: vec![Metric {
                name: "y".into(),
                kind,
                nullable: true,
                ..higher_is_better("")
            }],
            timeline: None,
            batch_seeds: 1024,
        };
        Self { schema: Arc::new(schema), rule, values: Vec::new() }
    }

    pub fn amount(constants: usize, rule: Rule) -> Self {
        Self::new(constants, MetricKind::Amount, rule)
    }

    /// Comes with the chance `toy.x0`.
    pub fn coin() -> Self {
        Self::new(2, MetricKind::Flag, |x, dice| dice.chance(x[0]).into())
    }

    pub fn study(&self, settings: Settings) -> Study {
        Study::on(Arc::new(self.clone()), &CATALOG, &Scenario::of_model("toy"), &settings).unwrap()
    }
}

impl Simulator for Toy {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn prepare(&self, values: &[f64]) -> Result<Box<dyn Prepared>, Conflict> {
        Ok(Box::new(Self { values: values.to_vec(), ..self.clone() }))
    }
}

impl Prepared for Toy {
    fn play(&self, seeds: Range<u64>, batch: &mut Batch) {
        for (cell, seed) in batch.start(seeds.clone(), 1)[0].iter_mut().zip(seeds) {
            *cell = (self.rule)(&self.values, &mut Dice::new(seed, const { Stream::named("toy") }));
        }
    }

    fn replay(&self, _: u64) -> Replay {
        unreachable!("no test replays a toy")
    }
}

pub fn study(model: &str, settings: Settings) -> Study {
    Study::new(&CATALOG, &Scenario::of_model(model), &settings).unwrap()
}

pub fn with() -> Settings {
    Settings::default()
}

pub fn changed(study: &Study, name: &str, value: f64) -> Study {
    study.changed_by(&CATALOG, &[Entry::new(name, value, "")]).unwrap()
}

/// The study on seeds that no other repeat plays.
pub fn repeat(study: &Study, index: u64) -> Study {
    let first = index * 1_000_000_000;
    study.clone().with_first_seed(first)
}

/// With an empty hold, a repair is completed only if none of its points needs a mineral.
pub fn empty_hold(damage: i32, chance: f64) -> (Settings, f64) {
    let settings = with().set("mineral_stock", 0).set("engineer_skill", 0).set("damage", damage);
    (settings.set("repair.mineral_chance", chance), (1.0 - chance).powi(damage))
}
