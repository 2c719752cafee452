//! The answer to each command: a document for people, records for programs, and charts.

mod compare;
pub(crate) mod features;
mod ranking;
pub mod run;
mod sensitivity;
mod tune;

use serde_json::{Map, Value, json};
use starbalance_analysis::{Estimate, Study};

use crate::charts::Figure;
use crate::document::{Document, Table};
use crate::invocation::Invocation;
use crate::json::object;

/// A row of a CSV file, and an object in JSON.
pub type Record = Map<String, Value>;

/// The result of an analysis other than `run`.
pub trait Answer: Sync {
    /// Names its files.
    fn name(&self) -> &'static str;

    fn study(&self) -> &Study;

    /// The conclusion.
    fn sentence(&self) -> String;

    /// What follows the conclusion.
    fn details(&self, page: &mut Document, invocation: &Invocation);

    /// The rows of its CSV.
    fn records(&self) -> Vec<Record>;

    /// What its JSON has beyond the sentence, the study and the assumptions.
    fn fields(&self) -> Value;

    /// Each with the name of its file.
    fn figures(&self) -> Vec<(String, Figure)>;

    fn document(&self, invocation: &Invocation) -> Document {
        let mut page = Document::default();
        page.lead(self.sentence());
        self.details(&mut page, invocation);
        page.text(crate::phrases::assumptions(self.study()));
        page
    }

    fn table(&self) -> Table {
        let records = self.records();
        let header: Vec<&str> = records
            .first()
            .into_iter()
            .flat_map(|record| record.keys().map(String::as_str))
            .collect();
        let cell = |value: &Value| match value {
            Value::Null => String::new(),
            Value::Bool(flag) => u8::from(*flag).to_string(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        Table::default()
            .words(&header)
            .rows(records.iter().map(|record| record.values().map(cell).collect()))
    }

    fn json(&self) -> Value {
        let study = self.study();
        let assumed: Vec<&str> = study.assumed().map(|parameter| parameter.name.as_str()).collect();
        let start = json!({ "answer": self.sentence(), "model": study.schema().name });
        let end = json!({ "first_seed": study.seeds.start, "set": object(study.changed()), "assumed": assumed });
        joined([start, self.fields(), end]).into()
    }
}

/// The fields of some JSON objects, in order.
pub(crate) fn joined(objects: impl IntoIterator<Item = Value>) -> Record {
    let fields = |value| if let Value::Object(fields) = value { fields } else { Map::new() };
    objects.into_iter().flat_map(fields).collect()
}

/// An estimate as three fields. What is unknown or unbounded is null.
pub(crate) fn spelt_out([value, low, high]: [&str; 3], estimate: Option<Estimate>) -> Value {
    let part = |part: fn(Estimate) -> f64| estimate.map(part);
    json!({ value: part(|all| all.value), low: part(|all| all.low), high: part(|all| all.high) })
}

/// `point` and the swept parameters; nothing without a sweep.
pub(crate) fn point_fields(study: &Study, point: usize) -> Value {
    if study.axes.is_empty() { Value::Null } else { crate::json::place(study, point).into() }
}
