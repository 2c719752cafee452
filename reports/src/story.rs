//! One run, event by event.

use serde_json::{Map, Value, json};
use starbalance_analysis::Study;
use starbalance_analysis::study::equations;
use starbalance_analysis::text::as_text;
use starbalance_sim::{MetricKind, Replay};

use crate::document::{Document, Table};
use crate::numbers::{exactly, with_unit};

pub struct Story {
    pub study: Study,
    pub point: usize,
    pub seed: u64,
    /// If there is one, an outcome rarer than one in so many rolls was made to come.
    pub rarity: Option<u64>,
    pub replay: Replay,
}

impl Story {
    fn settings(&self) -> impl Iterator<Item = (&str, starbalance_sim::Value<'_>)> {
        self.study.changed().chain(self.study.swept(self.point))
    }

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

    pub fn events(&self) -> Table {
        let rows = self
            .replay
            .events
            .iter()
            .map(|event| vec![event.kind.to_owned(), as_text(&event.text).into_owned()]);
        Table::default().words(&["kind", "text"]).rows(rows)
    }

    /// Its metrics are written as in the run's row: flags as 0 and 1.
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
            "set": crate::json::object(self.settings()),
            "events": self.replay.events,
            "metrics": metrics.collect::<Map<_, _>>(),
        })
    }
}
