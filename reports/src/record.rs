//! Building the JSON objects that answers, manifests and rows of CSV are made of.

use serde::Serialize;
use serde_json::{Map, Value, json};
use starbalance_analysis::Study;

/// A row of a CSV file, and an object in JSON.
pub type Record = Map<String, Value>;

pub(crate) fn object<'a>(
    pairs: impl Iterator<Item = (&'a str, impl Serialize)>,
) -> Map<String, Value> {
    pairs.map(|(name, value)| (name.to_owned(), json!(value))).collect()
}

/// The fields of some JSON objects, in order.
pub(crate) fn joined(objects: impl IntoIterator<Item = Value>) -> Record {
    let fields = |value| if let Value::Object(fields) = value { fields } else { Map::new() };
    objects.into_iter().flat_map(fields).collect()
}

pub(crate) fn place(study: &Study, point: usize) -> Map<String, Value> {
    let number = ("point", starbalance_sim::Value::Whole(point as i64));
    object([number].into_iter().chain(study.place(point)))
}
