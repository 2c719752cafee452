//! One run, event by event.

use serde_json::{Map, Value, json};
use starbalance_analysis::Study;
use starbalance_analysis::study::equations;
use starbalance_analysis::text::as_text;
use starbalance_sim::{MetricKind, Replay};

use crate::document::{Document, Table};
use crate::numbers::{exactly, with_unit};

/// The replay of one run, with what it takes to describe it.
pub struct Story {
    /// The study that the run belongs to.
    pub study: Study,
    /// The number of the point that was played.
    pub point: usize,
    /// The seed that was played.
    pub seed: u64,
    /// If there is one, an outcome rarer than one in so many rolls was made to come.
    pub rarity: Option<u64>,
    /// The run's events and metrics, or its fault.
    pub replay: Replay,
}

impl Story {
    fn settings(&self) -> impl Iterator<Item = (&str, starbalance_sim::Value<'_>)> {
        self.study.changed().chain(self.study.swept(self.point))
    }

    /// The events in order, then the metrics unless the run failed.
    pub fn document(&self) -> Document {
        let schema = self.study.schema();
        let mut page = Document::default();
        let forced = if self.rarity.is_some() { ", with a rare outcome made to come" } else { "" };
        page.heading(format!("{}, seed {}{forced}", schema.name, self.seed));
        if self.settings().next().is_some() {
            page.text(format!("With {}.", equations(self.settings())));
        }
        page.verbatim(self.replay.events.iter().map(|event| event.text.clone()));
        if self.replay.fault.is_some() {
            return page;
        }
        let rows = schema.metrics.iter().zip(&self.replay.metrics);
        let rows = rows.map(|(metric, &value)| {
            vec![metric.name.clone(), with_unit(exactly(metric, value), metric)]
        });
        page.table(Table::default().words(&["metric", "value"]).rows(rows));
        page
    }

    /// The kind and text of each event, for a CSV file.
    pub fn events(&self) -> Table {
        let rows = self
            .replay
            .events
            .iter()
            .map(|event| vec![event.kind.to_owned(), as_text(&event.text).into_owned()]);
        Table::default().words(&["kind", "text"]).rows(rows)
    }

    /// The run for programs. Its metrics are written as in the run's row, with flags as 0 and 1.
    pub fn json(&self) -> Value {
        let schema = self.study.schema();
        let metrics = schema.metrics.iter().zip(&self.replay.metrics).map(|(metric, &value)| {
            let is_whole = metric.kind != MetricKind::Amount && !value.is_nan();
            (metric.name.clone(), if is_whole { json!(value as i64) } else { json!(value) })
        });
        json!({
            "model": schema.name,
            "seed": self.seed,
            "rare": self.rarity,
            "set": crate::record::object(self.settings()),
            "events": self.replay.events,
            "metrics": metrics.collect::<Map<_, _>>(),
        })
    }
}
