//! A study: one model, a grid of points, and the seeds to play at each. It is valid once built.

mod fields;
mod recipe;
mod resolve;
mod targets;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use starbalance_sim::{Luck, MetricKind, Parameter, Prepared, Schema, Simulator, Value};

use crate::BadInput;
use crate::derived::Derivation;
use crate::grouped;
use crate::rare::Weighing;
use crate::target::Target;
use crate::varied::Varied;
pub use resolve::parse_seed;

/// The most points that one study may have.
pub const MAX_POINTS: usize = 1_000_000;
/// Seeds stay below this, so that spreadsheets and JSON keep every digit.
pub const SEED_LIMIT: u64 = 1_000_000_000_000_000;
/// Pilots and searches play seeds up to this, and those can be replayed too.
pub const STAGE_SEED_LIMIT: u64 = 5 * SEED_LIMIT;
/// The seeds at each point, unless the user states a number.
pub const DEFAULT_SEEDS: u64 = 10_000;
/// The column that names the rows of a sheet of points.
pub const LABEL: &str = "label";

/// A model, its points and its seeds. It is checked as it is built, and each field is described at its method.
#[derive(Clone)]
pub struct Study {
    pub(crate) title: Option<String>,
    pub(crate) model: Arc<dyn Simulator>,
    pub(crate) base: Vec<f64>,
    pub(crate) axes: Vec<Axis>,
    pub(crate) has_listed_points: bool,
    pub(crate) labels: Option<Arc<Vec<String>>>,
    pub(crate) varied: Vec<Varied>,
    pub(crate) seeds: Range<u64>,
    /// Whether the user gave the number of seeds, so that no command may choose it.
    pub(crate) has_stated_seeds: bool,
    pub(crate) derived: Vec<Derivation>,
    pub(crate) targets: Vec<Target>,
    pub(crate) wants_timelines: bool,
    pub(crate) notes: Vec<String>,
    /// Which outcomes count as rare. Each analysis chooses that as it starts.
    pub(crate) weighing: Option<Weighing>,
    pub(crate) program_checksums: BTreeMap<String, String>,
}

/// A swept parameter and its values.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Axis {
    /// The parameter's index in the schema.
    pub parameter: usize,
    /// In the order in which the points take them.
    pub values: Vec<f64>,
    /// Sampled axes come last. They move together, and so count as one axis of the grid.
    pub is_sampled: bool,
}

/// The stages of an analysis that have seeds of their own. What a stage chooses is partly luck, which
/// would bias an answer that was measured on the same seeds.
#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Pilot = 1,
    Search = 2,
    Refinement = 3,
}

impl Study {
    /// A model at its defaults.
    pub fn of(model: Arc<dyn Simulator>) -> Self {
        Self {
            title: None,
            base: model.schema().defaults(),
            model,
            axes: Vec::new(),
            has_listed_points: false,
            labels: None,
            varied: Vec::new(),
            seeds: 0..DEFAULT_SEEDS,
            has_stated_seeds: false,
            derived: Vec::new(),
            targets: Vec::new(),
            wants_timelines: false,
            notes: Vec::new(),
            weighing: None,
            program_checksums: BTreeMap::new(),
        }
    }

    /// The parameters and metrics of the model, with the derived metrics.
    pub fn schema(&self) -> &Schema {
        self.model.schema()
    }

    /// Tells one version of a script from another. None for a model that is compiled in.
    pub fn source_checksum(&self) -> Option<String> {
        self.model.source().map(|source| format!("{:08x}", crc32fast::hash(source.as_bytes())))
    }

    /// The parameter that an axis sweeps.
    pub fn parameter(&self, axis: &Axis) -> &Parameter {
        &self.schema().parameters[axis.parameter]
    }

    /// The number of points, which is 1 without a sweep.
    pub fn points(&self) -> usize {
        combinations(&self.axes)
    }

    /// Whether a point is among the few that a table or a timeline shows.
    pub(crate) fn shows(&self, point: usize) -> bool {
        let points = self.points();
        points <= 40 || spread(points, 12).contains(&point)
    }

    pub(crate) fn has_timelines(&self) -> bool {
        self.wants_timelines && self.schema().timeline.is_some()
    }

    /// The number of seeds at each point.
    pub fn seed_count(&self) -> u64 {
        self.seeds.end - self.seeds.start
    }

    /// The number of runs at all points together.
    pub fn runs(&self) -> u64 {
        self.seed_count().saturating_mul(self.points() as u64)
    }

    /// The runs that an analysis may spend unless told otherwise. A model with slower runs has
    /// smaller batches, and gets fewer.
    pub fn default_budget(&self) -> u64 {
        let runs = 4000 * self.schema().batch_seeds;
        runs - runs % 10_u64.pow(runs.ilog10())
    }

    /// Whether a rare outcome could move the mean of a metric far, with neither the dice nor the
    /// interval knowing. The interval of a flag allows for what has not been seen.
    pub fn may_hide_outcomes(&self, metric: usize) -> bool {
        self.model.luck() != Luck::Rules && self.schema().metrics[metric].kind != MetricKind::Flag
    }

    /// The fewest seeds at each of some settings on which a claim about the mean of a metric may rest.
    pub(crate) fn seeds_to_trust(&self, metric: usize, budget: u64, settings: usize) -> u64 {
        if self.may_hide_outcomes(metric) {
            budget.div_ceil(10 * settings.max(1) as u64)
        } else {
            0
        }
    }

    /// The seeds that a budget buys at each of some settings, if that is at least `fewest`.
    pub(crate) fn seeds_within(
        &self,
        budget: u64,
        settings: usize,
        fewest: u64,
    ) -> Result<u64, BadInput> {
        let seeds = budget / settings as u64;
        if seeds < fewest {
            let why = format!("a budget of {} runs is too small for this study.", grouped(budget));
            return Err(BadInput::new(why)
                .with_hint(format!("Give <budget {}> or more.", fewest * settings as u64)));
        }
        Ok(seeds)
    }

    /// The first seed of a stage, which lies beyond every seed that a study can have.
    pub(crate) fn first_seed_of(&self, stage: Stage) -> u64 {
        self.seeds.start + stage as u64 * SEED_LIMIT
    }

    /// Some metrics, or if there are none the headline.
    pub(crate) fn or_headline(&self, metrics: &[usize]) -> Vec<usize> {
        if metrics.is_empty() { vec![self.schema().headline()] } else { metrics.to_vec() }
    }

    /// The names of some metrics, or if there are none of the headline.
    pub fn metric_names(&self, metrics: &[usize]) -> Vec<&str> {
        self.or_headline(metrics)
            .into_iter()
            .map(|metric| self.schema().metrics[metric].name.as_str())
            .collect()
    }

    /// The number of quasi-random samples, if the study takes any.
    pub fn samples(&self) -> Option<usize> {
        self.axes
            .last()
            .filter(|axis| axis.is_sampled && !self.has_listed_points)
            .map(|axis| axis.values.len())
    }

    /// This study without its quasi-random samples, for an analysis that moves the varied parameters in
    /// its own way.
    pub(crate) fn unsampled(&self) -> Self {
        let mut study = self.clone();
        study.axes.retain(|axis| !axis.is_sampled || self.has_listed_points);
        study
    }

    /// This study with one point, and no sweep.
    pub fn at(&self, point: usize) -> Self {
        Self {
            base: self.values(point),
            axes: Vec::new(),
            has_listed_points: false,
            labels: None,
            ..self.clone()
        }
    }

    /// The assumed constants that the model reads, and that still have our values.
    pub fn assumed(&self) -> impl Iterator<Item = &Parameter> {
        let is_varied = |parameter: &Parameter| {
            self.varied
                .iter()
                .any(|varied| self.schema().parameters[varied.parameter].name == parameter.name)
        };
        let ours = self
            .fixed()
            .filter(|(parameter, value)| parameter.is_assumed() && parameter.is_default(*value));
        ours.map(|(parameter, _)| parameter).filter(move |parameter| !is_varied(parameter))
    }

    /// How far apart two points are that differ by one step along an axis.
    pub fn stride(&self, axis: usize) -> usize {
        if self.axes[axis].is_sampled { 1 } else { combinations(&self.axes[axis + 1..]) }
    }

    /// The value of an axis at a point.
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

    /// The label of a point's row, if the points come from a sheet that has labels.
    pub fn label(&self, point: usize) -> Option<&str> {
        self.labels.as_ref().map(|labels| labels[point % labels.len()].as_str())
    }

    /// All that tells a point from the others: its label, if it has one, and what is swept.
    pub fn place(&self, point: usize) -> impl Iterator<Item = (&str, Value<'_>)> {
        self.label(point)
            .map(|label| (LABEL, Value::Word(label)))
            .into_iter()
            .chain(self.swept(point))
    }

    /// As [`Self::place`], but as text for a sentence, where a label replaces the values of its row.
    pub fn short_place(&self, point: usize) -> String {
        let label = self.label(point).filter(|label| !label.is_empty());
        let swept = self
            .swept(point)
            .zip(&self.axes)
            .filter(|(_, axis)| label.is_none() || !axis.is_sampled);
        equations(
            label
                .map(|label| (LABEL, Value::Word(label)))
                .into_iter()
                .chain(swept.map(|(pair, _)| pair)),
        )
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

    /// The value of every parameter at a point, in the order of the schema.
    pub fn values(&self, point: usize) -> Vec<f64> {
        let mut values = self.base.clone();
        for (index, axis) in self.axes.iter().enumerate() {
            values[axis.parameter] = self.coordinate(point, index);
        }
        values
    }

    /// As [`Self::values`], with one parameter at another value if `change` says so.
    pub(crate) fn values_with(&self, point: usize, change: Option<(usize, f64)>) -> Vec<f64> {
        let mut values = self.values(point);
        change.into_iter().for_each(|(parameter, value)| values[parameter] = value);
        values
    }

    /// The model, ready to play at a point. It fails if the values there conflict.
    pub fn prepare(&self, point: usize) -> Result<Box<dyn Prepared>, BadInput> {
        self.model.prepare(&self.values(point)).map_err(|conflict| {
            if self.axes.is_empty() {
                BadInput::new(conflict.0)
            } else {
                BadInput::new(format!("at {}: {conflict}", equations(self.place(point))))
            }
        })
    }
}

fn combinations(axes: &[Axis]) -> usize {
    let crossed = axes
        .iter()
        .filter(|axis| !axis.is_sampled)
        .chain(axes.last().filter(|axis| axis.is_sampled));
    crossed.map(|axis| axis.values.len()).product()
}

/// Writes names and values as in `damage = 80, system = hull`.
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
