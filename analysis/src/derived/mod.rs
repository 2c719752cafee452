//! Derived metrics: formulas over a run's metrics and parameters. They wrap the model, so every analysis
//! treats them like the model's own metrics.

mod formula;
mod operators;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use starbalance_sim::metric::neutral;
use starbalance_sim::{
    Batch, Better, Conflict, Luck, Metric, MetricKind, Prepared, Replay, Schema, Simulator, names,
};

use crate::settings::Entry;
use crate::summary::STATISTICS;
use crate::{BadInput, Origin};
use formula::Formula;

/// The most derived metrics that one study may have.
pub const MAX_DERIVED: usize = 100;
const FIXED_COLUMNS: [&str; 4] = ["point", "seed", "metric", "n"];
const KEYWORDS: [&str; 6] = ["and", "or", "not", "when", "true", "false"];

/// A derived metric as the user wrote it.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Derivation {
    /// The new metric's name, before it is normalised.
    pub name: String,
    /// The expression that gives its value in each run.
    pub formula: String,
    /// Where this is false the metric is null.
    pub when: Option<String>,
    /// Its unit, which may be empty.
    #[serde(skip)]
    pub unit: String,
    /// Its description. Without one, the formula describes it.
    #[serde(skip)]
    pub doc: Option<String>,
    /// Which end is better: `higher`, `lower` or `neither`.
    #[serde(skip)]
    pub better: Option<Entry>,
    /// Where it was written, for messages.
    #[serde(skip)]
    pub origin: Origin,
}

/// As [`Derivation::of`] takes it.
impl std::fmt::Display for Derivation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}={}", self.name, self.formula)?;
        self.when.iter().try_for_each(|when| write!(out, " when {when}"))
    }
}

impl Derivation {
    /// From `NAME = FORMULA` or `NAME = FORMULA when CONDITION`.
    pub fn of(entry: &Entry) -> Result<Self, BadInput> {
        let text = entry.text()?;
        let split = text.to_ascii_lowercase().find(" when ");
        Ok(Self {
            name: entry.name.clone(),
            formula: text[..split.unwrap_or(text.len())].trim().to_owned(),
            when: split.map(|at| text[at + " when ".len()..].trim().to_owned()),
            origin: entry.origin.clone(),
            ..Self::default()
        })
    }

    /// With one more condition, if there is one.
    pub fn only_when(self, condition: Option<String>) -> Self {
        let when = match (self.when, condition) {
            (Some(first), Some(second)) => Some(format!("({first}) and ({second})")),
            (first, second) => first.or(second),
        };
        Self { when, ..self }
    }

    fn metric(&self, schema: &Schema, is_flag: bool) -> Result<Metric, BadInput> {
        let name = names::normalise(&self.name);
        let is_plain = name.starts_with(|first: char| first.is_ascii_lowercase())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_plain || name.len() > 60 {
            return Err(self.origin.fault(format!(
                "`{}` cannot name a metric. Use up to 60 of the letters a to z, digits and underscores, with a letter first.",
                self.name
            )));
        }
        let series = schema.timeline.iter().flat_map(|timeline| &timeline.series);
        let is_taken = schema.metric_index(&name).is_ok()
            || schema.parameter_index(&name).is_some()
            || series.map(|series| format!("timeline_{}", series.name)).any(|chart| chart == name)
            || [&FIXED_COLUMNS[..], &STATISTICS, &KEYWORDS].concat().contains(&name.as_str());
        if is_taken {
            return Err(self.origin.fault(format!("the name `{name}` is taken. Choose another.")));
        }
        let better = |typed: &str| {
            let way = names::find(typed, &["higher", "lower", "neither"], "a value of `better`")?;
            Ok([Better::Higher, Better::Lower, Better::Neither][way])
        };
        let when = self.when.as_ref().map(|when| format!(", when {when}")).unwrap_or_default();
        let doc = self.doc.clone().unwrap_or_else(|| format!("{}{when}.", self.formula));
        Ok(Metric {
            name,
            kind: if is_flag { MetricKind::Flag } else { MetricKind::Amount },
            nullable: true,
            better: self
                .better
                .as_ref()
                .map_or(Ok(Better::Neither), |entry| entry.parse(better))?,
            doc: crate::text::one_line(&doc),
            ..neutral(&crate::text::one_line(&self.unit))
        })
    }
}

type Formulas = Arc<Vec<(Formula, Option<Formula>)>>;

/// The model with more metrics. Each formula may use those before it.
pub(crate) fn extended(
    model: Arc<dyn Simulator>,
    derivations: &[Derivation],
) -> Result<Arc<dyn Simulator>, BadInput> {
    if derivations.is_empty() {
        return Ok(model);
    }
    if let Some(extra) = derivations.get(MAX_DERIVED) {
        return Err(extra
            .origin
            .fault(format!("a study has at most {MAX_DERIVED} derived metrics.")));
    }
    let (mut schema, mut formulas) = (model.schema().clone(), Vec::new());
    for derivation in derivations {
        let parse = |text: &String| {
            Formula::parse(&schema, text).map_err(|why| derivation.origin.fault(why))
        };
        let (formula, when) =
            (parse(&derivation.formula)?, derivation.when.as_ref().map(parse).transpose()?);
        // A formula that reads `unfinished` deals with those runs itself, so it is not censored.
        let read = || formula.metrics().chain(when.iter().flat_map(Formula::metrics));
        let censored = read().any(|metric| schema.metrics[metric].censored)
            && read().all(|metric| Some(metric) != schema.unfinished());
        schema.metrics.push(Metric { censored, ..derivation.metric(&schema, formula.is_flag)? });
        formulas.push((formula, when));
    }
    Ok(Arc::new(Extended { model, schema, formulas: Arc::new(formulas) }))
}

struct Extended {
    model: Arc<dyn Simulator>,
    schema: Schema,
    formulas: Formulas,
}

impl Simulator for Extended {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn source(&self) -> Option<&str> {
        self.model.source()
    }

    fn folder(&self) -> Option<PathBuf> {
        self.model.folder()
    }

    fn file_checksums(&self) -> Vec<(String, u32)> {
        self.model.file_checksums()
    }

    fn luck(&self) -> Luck {
        self.model.luck()
    }

    fn prepare(&self, values: &[f64]) -> Result<Box<dyn Prepared>, Conflict> {
        Ok(Box::new(Ready {
            model: self.model.prepare(values)?,
            own_metrics: self.model.schema().metrics.len(),
            parameters: values.to_vec(),
            formulas: Arc::clone(&self.formulas),
        }))
    }
}

struct Ready {
    model: Box<dyn Prepared>,
    own_metrics: usize,
    parameters: Vec<f64>,
    formulas: Formulas,
}

impl Ready {
    fn derive(&self, batch: &mut Batch) {
        if batch.fault.is_some() {
            return;
        }
        for (index, (formula, when)) in self.formulas.iter().enumerate() {
            let mut result = formula.evaluate(batch, &self.parameters);
            if let Some(when) = when {
                let applies = when.evaluate(batch, &self.parameters);
                result = result.zip(
                    applies,
                    |value, applies| if applies.abs() > 0.0 { value } else { f64::NAN },
                );
            }
            let column = batch.insert(self.own_metrics + index);
            match result.values[..] {
                [same] => column.fill(same),
                _ => column.copy_from_slice(&result.values),
            }
        }
    }
}

impl Prepared for Ready {
    fn play(&self, seeds: Range<u64>, batch: &mut Batch) {
        self.model.play(seeds, batch);
        self.derive(batch);
    }

    fn times(&self) -> Vec<u32> {
        self.model.times()
    }

    fn play_with_timeline(&self, seeds: Range<u64>, batch: &mut Batch) {
        self.model.play_with_timeline(seeds, batch);
        self.derive(batch);
    }

    fn replay(&self, seed: u64) -> Replay {
        let (replay, mut batch) = (self.model.replay(seed), Batch::default());
        let columns = batch.start(seed..seed + 1, self.own_metrics);
        columns.iter_mut().zip(&replay.metrics).for_each(|(column, &value)| column[0] = value);
        self.derive(&mut batch);
        Replay { metrics: batch.columns().map(|column| column[0]).collect(), ..replay }
    }
}
