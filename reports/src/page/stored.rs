//! The page of a result folder, without simulating.

use std::path::Path;

use serde_json::Value;

use super::Page;
use crate::charts::Picture;
use crate::document::Table;
use crate::folder::{PAGE, SUMMARY};

const MOST_ROWS: usize = 500;

impl Page {
    pub(crate) fn stored(
        folder: &Path,
        manifest: &Value,
        files: &[String],
    ) -> Result<Self, String> {
        let read = |file: &str| {
            std::fs::read_to_string(folder.join(file))
                .map_err(|error| format!("cannot read {file}: {}.", error.kind()))
        };
        if files.iter().any(|file| file == PAGE) {
            return serde_json::from_str(&read(PAGE)?)
                .map_err(|error| format!("{PAGE} is damaged: {error}."));
        }
        // A result of version 0.1.0 has no page, so one is made of its charts, its summary and its manifest.
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut page = Self {
            title: text(if manifest["title"].is_null() {
                &manifest["model"]
            } else {
                &manifest["title"]
            }),
            lead: format!(
                "{} runs of {}.",
                starbalance_analysis::grouped(&manifest["runs"]),
                text(&manifest["model"])
            ),
            ..Self::default()
        };
        for file in files.iter().filter(|file| file.ends_with(".svg")) {
            let title = file.trim_start_matches("charts/").trim_end_matches(".svg").to_owned();
            let wide = read(file)?;
            page.pictures.push(Picture { title, notes: Vec::new(), narrow: wide.clone(), wide });
        }
        let summary = read(SUMMARY)?;
        let mut reader = csv::Reader::from_reader(summary.as_bytes());
        let damaged = |error: csv::Error| format!("{SUMMARY} is damaged: {error}.");
        let header = reader.headers().map_err(damaged)?.clone();
        let rows: Vec<Vec<String>> =
            reader.deserialize().take(MOST_ROWS).collect::<Result<_, _>>().map_err(damaged)?;
        page.body.heading(format!("Summary, up to row {MOST_ROWS}"));
        page.body.table(Table::default().numbers(&header.iter().collect::<Vec<_>>()).rows(rows));
        let set = manifest["set"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, value)| vec![name.clone(), text(value)]);
        page.body.heading("Parameters that differ from the defaults");
        page.body.table(Table::default().words(&["parameter"]).numbers(&["value"]).rows(set));
        Ok(page)
    }
}
