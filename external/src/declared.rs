//! The parameters and metrics that a script or a program declares, and the values that are passed to it
//! and back.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use starbalance_sim::metric::{LARGEST_AMOUNT, neutral};
use starbalance_sim::prelude::{Span, design};
use starbalance_sim::trace::Event;
use starbalance_sim::{
    Better, Metric, MetricKind, Parameter, Schema, ValueType, conformance, names,
};

const MOST_PARAMETERS: usize = 2000;
const MOST_METRICS: usize = 100;
const MOST_OPTIONS: usize = 1000;
const LONGEST_NAME: usize = 100;
const LONGEST_TEXT: usize = 500;
const LONGEST_EVENT: usize = 1000;
/// Counts keep every digit below this.
const LARGEST_COUNT: f64 = 1e15;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ParameterFields {
    default: Value,
    min: Option<f64>,
    max: Option<f64>,
    usual: Option<[f64; 2]>,
    #[serde(default)]
    whole: bool,
    #[serde(default)]
    options: Vec<String>,
    #[serde(default)]
    unit: String,
    #[serde(default)]
    help: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct MetricFields {
    r#type: Option<String>,
    better: Option<String>,
    #[serde(default)]
    nullable: bool,
    censored: Option<bool>,
    #[serde(default)]
    unit: String,
    #[serde(default)]
    help: String,
}

/// A user's text as one line for a table or a terminal, cut to the `longest` number of letters.
pub fn plain(text: &str, longest: usize) -> String {
    text.trim()
        .chars()
        .take(longest)
        .map(|letter| if letter.is_control() { ' ' } else { letter })
        .collect()
}

pub fn logged(text: &str) -> Event {
    Event { kind: "log", text: plain(text, LONGEST_EVENT) }
}

fn check_name(name: &str) -> Result<(), String> {
    let is_word = |word: &str| {
        word.starts_with(|first: char| first.is_ascii_lowercase())
            && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    if name.len() <= LONGEST_NAME && name.split('.').all(is_word) && names::normalise(name) == name
    {
        return Ok(());
    }
    Err(format!(
        "`{}` cannot be a name. Write words of the letters a to z and digits, with `_` between them.",
        plain(name, LONGEST_NAME)
    ))
}

fn read<'a, T: Deserialize<'a>>(name: &str, fields: &'a Value) -> Result<T, String> {
    check_name(name)?;
    T::deserialize(fields).map_err(|error| format!("in `{name}`: {error}."))
}

/// A schema that is being built from declarations, each checked as it comes.
pub struct Declared(Schema);

impl Declared {
    pub fn new(name: &str, game: &str, batch_seeds: u64) -> Self {
        let (name, game, doc) =
            (plain(name, LONGEST_TEXT), game.to_owned(), "A game of your own.".to_owned());
        Self(Schema {
            name,
            game,
            doc,
            parameters: Vec::new(),
            metrics: Vec::new(),
            timeline: None,
            batch_seeds,
        })
    }

    pub fn about(&mut self, text: &str) {
        self.0.doc = plain(text, LONGEST_TEXT);
    }

    /// Declares a parameter. A name with a dot makes it a constant.
    pub fn parameter(&mut self, name: &str, fields: &Value) -> Result<(), String> {
        let ParameterFields { default, min, max, usual, whole, options, unit, help } =
            read(name, fields)?;
        let (value_type, legal) = match (&default, min.zip(max)) {
            (Value::Number(_), Some((low, high))) if options.is_empty() => {
                (if whole { ValueType::Whole } else { ValueType::Number }, Span { low, high })
            }
            (Value::Bool(_), None) if options.is_empty() => {
                (ValueType::Flag, Span { low: 0.0, high: 1.0 })
            }
            (Value::String(_), None) if (2..=MOST_OPTIONS).contains(&options.len()) => {
                options.iter().try_for_each(|option| check_name(option))?;
                let high = options.len() as f64 - 1.0;
                (ValueType::Choice(options), Span { low: 0.0, high })
            }
            _ => {
                return Err(format!(
                    "the default of `{name}` must be a number with `min` and `max`, true or false, or a word with two or more `options`."
                ));
            }
        };
        let mut parameter = Parameter {
            name: name.to_owned(),
            doc: plain(&help, LONGEST_TEXT),
            may_be_random: false,
            default: 0.0,
            usual: usual.map_or(legal, |[low, high]| Span { low, high }),
            unit: plain(&unit, LONGEST_NAME),
            basis: name.contains('.').then(design),
            value_type,
            legal,
        };
        parameter.default = parameter
            .parse(&default.as_str().map_or_else(|| default.to_string(), str::to_owned))?;
        let holds = |outer: &str, inner: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'))
        };
        if let Some(other) = self
            .0
            .parameters
            .iter()
            .find(|other| holds(&other.name, name) || holds(name, &other.name))
        {
            return Err(format!(
                "`{name}` and `{}` cannot both be parameters, since one is the start of the other.",
                other.name
            ));
        }
        if self.0.parameters.len() == MOST_PARAMETERS {
            return Err(format!("a model has at most {MOST_PARAMETERS} parameters."));
        }
        conformance::check_parameter(&parameter)?;
        conformance::check_name_is_free(&self.0, name)?;
        self.0.parameters.push(parameter);
        Ok(())
    }

    /// Declares a metric. The first one is the headline.
    pub fn metric(&mut self, name: &str, fields: &Value) -> Result<(), String> {
        let MetricFields { r#type, better, nullable, censored, unit, help } = read(name, fields)?;
        let kind = names::find(
            r#type.as_deref().unwrap_or("amount"),
            &["flag", "count", "amount"],
            "a type of metric",
        )?;
        let better = names::find(
            better.as_deref().unwrap_or("neither"),
            &["higher", "lower", "neither"],
            "a value of `better`",
        )?;
        if name.contains('.') || self.0.metrics.len() == MOST_METRICS {
            return Err(format!(
                "a model has at most {MOST_METRICS} metrics, and their names have no dot."
            ));
        }
        conformance::check_name_is_free(&self.0, name)?;
        self.0.metrics.push(Metric {
            name: name.to_owned(),
            kind: [MetricKind::Flag, MetricKind::Count, MetricKind::Amount][kind],
            better: [Better::Higher, Better::Lower, Better::Neither][better],
            headline: self.0.metrics.is_empty(),
            doc: plain(&help, LONGEST_TEXT),
            nullable,
            censored: censored.unwrap_or(true),
            ..neutral(&plain(&unit, LONGEST_NAME))
        });
        Ok(())
    }

    pub fn finish(self) -> Result<Schema, String> {
        if self.0.metrics.is_empty() {
            Err("the model declares no metric.".to_owned())
        } else {
            Ok(self.0)
        }
    }
}

/// What a run gave for a metric.
#[derive(Clone, Copy)]
pub enum Reported {
    Nothing,
    Flag(bool),
    Number(f64),
    Other,
}

/// Checks a reported value against its metric's type, and gives the number that a batch stores for it.
#[inline]
pub fn measured(metric: &Metric, reported: Reported) -> Result<f64, String> {
    let wanted = match (metric.kind, reported) {
        (_, Reported::Nothing) if metric.nullable => return Ok(f64::NAN),
        (MetricKind::Flag, Reported::Flag(flag)) => return Ok(u8::from(flag).into()),
        // Adding 0 turns -0 into 0.
        (MetricKind::Count, Reported::Number(count))
            if count.abs() < LARGEST_COUNT && count as i64 as f64 == count =>
        {
            return Ok(count + 0.0);
        }
        (MetricKind::Amount, Reported::Number(amount)) if amount.abs() < LARGEST_AMOUNT => {
            return Ok(amount + 0.0);
        }
        (MetricKind::Flag, _) => "true or false",
        (MetricKind::Count, _) => "a whole number below 1e15 (an amount may be larger)",
        (MetricKind::Amount, _) => "a number below 1e305",
    };
    let (name, kind) = (&metric.name, metric.kind.name());
    Err(match reported {
        Reported::Nothing => {
            format!("the run gave no `{name}`. If it may have none, declare it nullable.")
        }
        Reported::Number(number) => {
            format!("`{name}` has the type {kind}, so it must be {wanted}, not {number:?}.")
        }
        Reported::Flag(flag) => {
            format!("`{name}` has the type {kind}, so it must be {wanted}, not {flag}.")
        }
        Reported::Other => format!("`{name}` has the type {kind}, so it must be {wanted}."),
    })
}

/// The parameters' values by name, with a flag as true or false and an option as its word.
pub fn setting(schema: &Schema, values: &[f64]) -> Map<String, Value> {
    let pair = |(parameter, &value): (&Parameter, &f64)| {
        (parameter.name.clone(), json!(parameter.value(value)))
    };
    schema.parameters.iter().zip(values).map(pair).collect()
}

/// The end of the message about a run that failed: its seed, and how to see it again.
pub fn at_seed(folder: &Path, study: &str, schema: &Schema, values: &[f64], seed: u64) -> String {
    let changed = schema
        .parameters
        .iter()
        .zip(values)
        .filter(|(parameter, value)| !parameter.is_default(**value));
    let pins: String = changed
        .map(|(parameter, &value)| format!(" --set {}={}", parameter.name, parameter.value(value)))
        .collect();
    let quoted = |word: &str| shlex::try_quote(word).unwrap_or(word.into()).into_owned();
    let (study, folder) = (quoted(study), folder.to_string_lossy());
    let go_there =
        if folder.is_empty() { String::new() } else { format!("cd {} && ", quoted(&folder)) };
    format!(
        "This was at seed {seed}. To see the run: {go_there}{} replay {study}{pins} --seed {seed}",
        names::program()
    )
}
