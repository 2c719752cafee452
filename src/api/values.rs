//! The kinds of value in a request. Each is read from the text after a flag and from JSON, and is
//! written as that text.

use std::convert::Infallible;
use std::fmt::{self, Display};
use std::path::PathBuf;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Number, Value};
use starbalance_analysis::settings::Given;

const LONGEST_NAME: usize = 200;

/// For a type that has `From<&str>` and `Display`: clap reads it, and the repeating command shows it.
macro_rules! as_text {
    ($($type:ty),+) => {$(
        impl FromStr for $type {
            type Err = Infallible;

            fn from_str(typed: &str) -> Result<Self, Infallible> {
                Ok(typed.into())
            }
        }

        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }
    )+};
}

as_text!(Figure, Assignment, Derived);

/// A number, or text as on the command line, such as `7%`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number or a string")]
pub enum Figure {
    /// As JSON gives it.
    Number(Number),
    /// As it was typed.
    Text(String),
}

impl From<&str> for Figure {
    fn from(typed: &str) -> Self {
        Self::Text(typed.to_owned())
    }
}

impl From<u64> for Figure {
    fn from(number: u64) -> Self {
        Self::Number(number.into())
    }
}

impl Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

/// `NAME=VALUE`, or a name alone.
#[derive(Clone, Debug)]
pub struct Assignment {
    /// Of a parameter or a metric.
    pub name: String,
    /// Not yet checked against what it is for.
    pub value: Option<Given>,
}

impl From<&str> for Assignment {
    fn from(typed: &str) -> Self {
        let (name, value) =
            typed.split_once('=').map_or((typed, None), |(name, value)| (name, Some(value)));
        Self {
            name: name.trim().to_owned(),
            value: value.map(|value| Given::One(value.trim().to_owned())),
        }
    }
}

impl<T: Display> From<(&str, T)> for Assignment {
    fn from((name, value): (&str, T)) -> Self {
        Self { name: name.to_owned(), value: Some(Given::One(value.to_string())) }
    }
}

impl Display for Assignment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        self.value.iter().try_for_each(|value| write!(out, "={value}"))
    }
}

/// One text, or a list of them.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub(crate) enum Texts {
    One(String),
    Several(Vec<String>),
}

impl Texts {
    fn each<T: for<'a> From<&'a str>>(&self) -> Vec<T> {
        match self {
            Self::One(text) => vec![text.as_str().into()],
            Self::Several(texts) => texts.iter().map(|text| text.as_str().into()).collect(),
        }
    }
}

pub(super) fn texts<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<String>, D::Error> {
    Ok(Option::<Texts>::deserialize(json)?.as_ref().map(Texts::each).unwrap_or_default())
}

/// Values by name, or texts as on the command line.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected an object of names and values")]
pub(crate) enum Named {
    Object(Map<String, Value>),
    Texts(Texts),
}

/// An object inside stands for dotted names, as a table does in TOML. A value or a name that can be
/// no parameter's is kept as text, and refused with its place when the study is made.
pub(super) fn flatten(prefix: &str, object: &Map<String, Value>) -> Vec<Assignment> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let assignments = |(key, value): (&String, &Value)| {
        let name: String = prefix.chars().chain(key.chars()).take(LONGEST_NAME).collect();
        let value = match value {
            Value::Object(inner) if name.len() < LONGEST_NAME => {
                return flatten(&format!("{name}."), inner);
            }
            Value::Array(items) => Given::List(items.iter().map(text).collect()),
            one => Given::One(text(one)),
        };
        vec![Assignment { name, value: Some(value) }]
    };
    object.iter().flat_map(assignments).collect()
}

pub(crate) fn assignments<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<Assignment>, D::Error> {
    Ok(match Option::<Named>::deserialize(json)? {
        Some(Named::Object(object)) => flatten("", &object),
        Some(Named::Texts(texts)) => texts.each(),
        None => Vec::new(),
    })
}

/// A metric that is worked out from the others.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Derived {
    /// The metric's own.
    #[serde(skip)]
    pub name: String,
    /// Over the run's metrics and the parameters. It may end with `when CONDITION`.
    pub formula: Option<String>,
    /// Where this is false, the metric is null.
    pub when: Option<String>,
    /// What it is counted in.
    pub unit: Option<String>,
    /// `higher`, `lower` or `neither`.
    pub better: Option<String>,
    /// What it means.
    pub doc: Option<String>,
}

impl From<&str> for Derived {
    fn from(typed: &str) -> Self {
        let Assignment { name, value } = typed.into();
        Self { name, formula: value.map(|formula| formula.to_string()), ..Self::default() }
    }
}

impl Display for Derived {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)?;
        self.formula.iter().try_for_each(|formula| write!(out, "={formula}"))?;
        self.when.iter().try_for_each(|when| write!(out, " when {when}"))
    }
}

/// The schema of what [`derived`] reads.
pub(super) fn derived_schema(schemas: &mut SchemaGenerator) -> Schema {
    let each =
        json_schema!({ "anyOf": [{ "type": "string" }, schemas.subschema_for::<Derived>()] });
    json_schema!({ "anyOf": [{ "type": "object", "additionalProperties": each }, schemas.subschema_for::<Texts>()] })
}

pub(super) fn derived<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<Derived>, D::Error> {
    let read = |(name, given): (String, Value)| match given {
        Value::String(formula) => {
            Ok(Derived { name, formula: Some(formula), ..Derived::default() })
        }
        fields => Ok(Derived { name, ..Derived::deserialize(fields).map_err(D::Error::custom)? }),
    };
    match Named::deserialize(json)? {
        Named::Object(object) => object.into_iter().map(read).collect(),
        Named::Texts(texts) => Ok(texts.each()),
    }
}

/// A rules file, or the constants themselves.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected `rules` to be a file's name or an object of constants")]
pub enum RulesGiven {
    /// TOML or a sheet.
    File(PathBuf),
    /// By name.
    Constants(Map<String, Value>),
}

/// A sheet's file, or its header and rows.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected `points` to be a file's name or a list of rows of strings")]
pub enum PointsGiven {
    /// CSV or xlsx.
    File(PathBuf),
    /// The header comes first.
    Rows(Vec<Vec<String>>),
}

impl From<std::ffi::OsString> for RulesGiven {
    fn from(typed: std::ffi::OsString) -> Self {
        Self::File(typed.into())
    }
}

impl From<std::ffi::OsString> for PointsGiven {
    fn from(typed: std::ffi::OsString) -> Self {
        Self::File(typed.into())
    }
}

/// What is wanted of a metric.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Target {
    /// `METRIC.STAT=LOW:HIGH`.
    Text(String),
    /// With every field that a scenario file has.
    Table(Box<TargetTable>),
}

impl From<&str> for Target {
    fn from(typed: &str) -> Self {
        Self::Text(typed.to_owned())
    }
}

/// Written out so that an error names the field of the table that is wrong.
impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        match Value::deserialize(json)? {
            Value::String(text) => Ok(Self::Text(text)),
            fields => serde_json::from_value(fields).map(Self::Table).map_err(D::Error::custom),
        }
    }
}

/// As a `[[target]]` of a scenario file.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TargetTable {
    /// A metric of the model, or a derived one.
    pub metric: String,
    /// `mean`, `min`, `max`, or a quantile such as `p95`.
    pub stat: Option<String>,
    /// The points at which it holds. Without it, all.
    #[serde(default, rename = "where", deserialize_with = "assignments")]
    #[schemars(with = "Option<Named>")]
    pub at: Vec<Assignment>,
    /// The low end of the band.
    pub min: Option<Figure>,
    /// The high end of the band.
    pub max: Option<Figure>,
    /// The intent, in your words.
    pub title: Option<String>,
    /// Why the rules are known to miss it.
    pub known: Option<String>,
    /// A swept parameter along which the figure rises.
    pub rises_with: Option<String>,
    /// A swept parameter along which the figure falls.
    pub falls_with: Option<String>,
    /// A swept parameter across which `max_ratio` holds.
    pub across: Option<String>,
    /// No figure is over this many times another.
    pub max_ratio: Option<Figure>,
}
