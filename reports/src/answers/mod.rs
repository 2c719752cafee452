//! The answer to each command: a document for people, records for programs, and charts.

pub mod caveats;
pub mod check;
pub(crate) mod compare;
mod drift;
pub(crate) mod features;
mod ranking;
pub mod run;
mod sensitivity;
mod tune;
pub(crate) mod verdict;

use std::io::{self, Write};

use serde_json::{Value, json};
use starbalance_analysis::text::as_text;
use starbalance_analysis::{Estimate, Study};

use crate::charts::Figure;
use crate::document::{self, Document};
use crate::invocation::Invocation;
pub use crate::record::Record;
use crate::record::{joined, object};

/// The rows of an answer. They are made one at a time, since a sweep may have very many.
pub type Records<'a> = Box<dyn Iterator<Item = Record> + 'a>;

/// The result of an analysis other than `run`.
pub trait Answer: Sync {
    /// The name that its files get.
    fn name(&self) -> &'static str;

    /// The study that was analysed, or none if there were many.
    fn study(&self) -> Option<&Study>;

    /// The conclusion.
    fn sentence(&self) -> String;

    /// What follows the conclusion.
    fn details(&self, page: &mut Document, invocation: &Invocation);

    /// The rows of its CSV.
    fn records(&self) -> Records<'_>;

    /// The columns of its CSV, in case it has no rows.
    fn columns(&self) -> &'static [&'static str] {
        &[]
    }

    /// What its JSON has beyond the sentence, the study and the assumptions.
    fn fields(&self) -> Value;

    /// Its charts, each with the name of its file.
    fn figures(&self) -> Vec<(String, Figure)>;

    /// The whole answer for people: the conclusion, the details and the assumptions.
    fn document(&self, invocation: &Invocation) -> Document {
        let mut page = Document::default();
        page.lead(self.sentence());
        self.details(&mut page, invocation);
        page.texts(self.study().and_then(crate::phrases::assumptions));
        page
    }

    /// Writes the records under a header, with flags as 0 and 1 and nulls as empty cells.
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut records = self.records().peekable();
        let columns = || self.columns().iter().map(|&name| name.to_owned()).collect();
        let header = records.peek().map_or_else(columns, |record| record.keys().cloned().collect());
        let cell = |value: &Value| match value {
            Value::Null => String::new(),
            Value::Bool(flag) => u8::from(*flag).to_string(),
            Value::String(text) => as_text(text).into_owned(),
            other => other.to_string(),
        };
        document::write_csv(
            [header]
                .into_iter()
                .chain(records.map(|record| record.values().map(cell).collect::<Vec<_>>())),
            out,
        )
    }

    /// The whole answer for programs.
    fn json(&self) -> Value {
        let about = |study: &Study| {
            let assumed: Vec<&str> =
                study.assumed().map(|parameter| parameter.name.as_str()).collect();
            json!({ "model": study.schema().name, "first_seed": study.seeds().start, "set": object(study.changed()), "assumed": assumed })
        };
        joined([
            json!({ "answer": self.sentence() }),
            self.fields(),
            self.study().map(about).unwrap_or_default(),
        ])
        .into()
    }
}

/// An estimate as three fields. What is unknown or unbounded is null.
pub(crate) fn estimate_fields([value, low, high]: [&str; 3], estimate: Option<Estimate>) -> Value {
    let part = |part: fn(Estimate) -> f64| estimate.map(part);
    json!({ value: part(|all| all.value), low: part(|all| all.low), high: part(|all| all.high) })
}

/// `point` and the swept parameters; nothing without a sweep.
pub(crate) fn point_fields(study: &Study, point: usize) -> Value {
    if study.axes().is_empty() { Value::Null } else { crate::record::place(study, point).into() }
}
