//! A study: one model, a grid of points, and the seeds to play at each. It is valid once built.

use std::ops::Range;
use std::sync::Arc;

use starbalance_sim::{Parameter, Prepared, Schema, Simulator, Value};

use crate::input::BadInput;

pub const MAX_POINTS: usize = 1_000_000;
/// Seeds stay below this, so that spreadsheets and JSON keep every digit.
pub const SEED_LIMIT: u64 = 1_000_000_000_000_000;
pub const DEFAULT_SEEDS: u64 = 10_000;

#[derive(Clone)]
pub struct Study {
    pub title: Option<String>,
    pub model: Arc<dyn Simulator>,
    /// A value for each parameter of the model, before the axes apply.
    pub base: Vec<f64>,
    /// The last axis changes fastest.
    pub axes: Vec<Axis>,
    pub seeds: Range<u64>,
    pub targets: Vec<Target>,
    /// Whether to summarise the model's timeline too, which takes longer.
    pub wants_timelines: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// Its place in the schema.
    pub parameter: usize,
    pub values: Vec<f64>,
}

/// What the designer wants a statistic to be.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub metric: usize,
    /// `mean`, `min`, `max`, or a quantile such as `p95`.
    pub stat: String,
    /// Parameters and the values at which it holds; empty for every point.
    pub at: Vec<(usize, f64)>,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Study {
    pub fn schema(&self) -> &Schema {
        self.model.schema()
    }

    pub fn parameter(&self, axis: &Axis) -> &Parameter {
        &self.schema().parameters[axis.parameter]
    }

    pub fn points(&self) -> usize {
        self.axes.iter().map(|axis| axis.values.len()).product()
    }

    pub fn seed_count(&self) -> u64 {
        self.seeds.end - self.seeds.start
    }

    pub fn runs(&self) -> u64 {
        self.seed_count().saturating_mul(self.points() as u64)
    }

    /// How far apart two points are that differ by one step along an axis.
    pub fn stride(&self, axis: usize) -> usize {
        self.axes[axis + 1..].iter().map(|later| later.values.len()).product()
    }

    pub fn coordinate(&self, point: usize, axis: usize) -> f64 {
        let values = &self.axes[axis].values;
        values[point / self.stride(axis) % values.len()]
    }

    /// The name and value of each swept parameter at a point.
    pub fn swept(&self, point: usize) -> impl Iterator<Item = (&str, Value<'_>)> {
        self.axes.iter().enumerate().map(move |(index, axis)| {
            let parameter = self.parameter(axis);
            (parameter.name.as_str(), parameter.value(self.coordinate(point, index)))
        })
    }

    /// The parameters that are not swept, with their values.
    pub fn fixed(&self) -> impl Iterator<Item = (&Parameter, f64)> {
        let all = self.schema().parameters.iter().zip(self.base.iter().copied()).enumerate();
        all.filter(|&(index, _)| self.axes.iter().all(|axis| axis.parameter != index))
            .map(|(_, pair)| pair)
    }

    /// The fixed parameters that differ from their defaults.
    pub fn changed(&self) -> impl Iterator<Item = (&str, Value<'_>)> {
        let changed = self.fixed().filter(|(parameter, value)| !parameter.is_default(*value));
        changed.map(|(parameter, value)| (parameter.name.as_str(), parameter.value(value)))
    }

    pub fn values(&self, point: usize) -> Vec<f64> {
        let mut values = self.base.clone();
        for (index, axis) in self.axes.iter().enumerate() {
            values[axis.parameter] = self.coordinate(point, index);
        }
        values
    }

    pub fn prepare(&self, point: usize) -> Result<Box<dyn Prepared>, BadInput> {
        self.model.prepare(&self.values(point)).map_err(|conflict| {
            if self.axes.is_empty() {
                BadInput(conflict.0)
            } else {
                BadInput(format!("at {}: {conflict}", equations(self.swept(point))))
            }
        })
    }
}

/// `damage = 80, system = hull`
pub fn equations<'a>(pairs: impl Iterator<Item = (&'a str, Value<'a>)>) -> String {
    pairs.map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}

/// At most `most` of the positions up to `count`, evenly spread, with both ends.
pub fn spread(count: usize, most: usize) -> Vec<usize> {
    if count <= most {
        return (0..count).collect();
    }
    (0..most).map(|step| step * (count - 1) / (most - 1)).collect()
}
