//! A run's result for programs.

use std::io::{self, Write};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};
use starbalance_analysis::run::Examples;
use starbalance_analysis::study::LABEL;
use starbalance_analysis::summary::{PERCENTILES, STATISTICS};
use starbalance_analysis::{Axis, RunResult, Study, Summary};
use starbalance_sim::Metric;

use crate::answers::caveats::rare_json;
use crate::answers::features::features_json;
use crate::record::{joined, object};

/// Writes a value as indented JSON, with a line break at the end.
pub fn write(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)
}

/// What it takes to repeat a study, beyond the model's defaults.
pub(crate) fn design<'a>(study: &'a Study) -> Value {
    let values = |axis: &'a Axis| {
        let parameter = study.parameter(axis);
        let values = axis.values.iter().map(|&value| parameter.value(value));
        (parameter.name.as_str(), json!(values.collect::<Vec<_>>()))
    };
    let sweep = study.axes().iter().filter(|axis| !axis.is_sampled).map(values);
    let listed =
        study.axes().iter().filter(|axis| axis.is_sampled && study.has_listed_points()).map(values);
    let labels = study.labels().into_iter().map(|labels| (LABEL, json!(labels)));
    let vary = study.varied().iter().map(|varied| {
        let parameter = &study.schema().parameters[varied.parameter];
        (parameter.name.as_str(), varied.levels.text(parameter))
    });
    json!({
        "title": study.title(),
        "model": study.schema().name,
        "first_seed": study.seeds().start,
        "seeds": study.seed_count(),
        "points": study.points(),
        "set": object(study.changed()),
        "sweep": object(sweep),
        "listed": object(labels.chain(listed)),
        "vary": object(vary),
        "samples": study.samples(),
        "derived": study.derived(),
        "metrics": study.schema().metrics,
    })
}

/// What the JSON answer and the manifest both say of a run's result.
pub fn extent(result: &RunResult) -> Value {
    json!({ "complete": result.is_complete(), "runs": result.runs() })
}

/// A list that is written as it is made, since a sweep may have millions of rows.
struct Streamed<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

#[derive(Serialize)]
struct Answer<Summaries, Examples> {
    #[serde(flatten)]
    header: Value,
    summary: Summaries,
    examples: Examples,
}

/// Written field by field: building a map for each would take longer than the runs.
struct SummaryRow<'a> {
    study: &'a Study,
    point: usize,
    metric: &'a Metric,
    summary: &'a Summary,
}

impl Serialize for SummaryRow<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        const INTERVALS: [&str; PERCENTILES.len()] =
            ["p05_ci", "p25_ci", "p50_ci", "p75_ci", "p95_ci"];
        let mut row = serializer.serialize_map(None)?;
        row.serialize_entry("point", &self.point)?;
        for (name, value) in self.study.place(self.point) {
            row.serialize_entry(name, &value)?;
        }
        row.serialize_entry("metric", &self.metric.name)?;
        row.serialize_entry("n", &self.summary.n)?;
        for (name, value) in STATISTICS.iter().zip(self.summary.statistics()) {
            row.serialize_entry(name, &value)?;
        }
        for (name, ends) in INTERVALS.iter().zip(self.summary.quantile_intervals()) {
            row.serialize_entry(name, &ends)?;
        }
        row.end()
    }
}

#[derive(Serialize)]
struct ExampleRow<'a> {
    point: usize,
    metric: &'a str,
    #[serde(flatten)]
    runs: Examples,
}

/// The JSON answer of `run`. Its rows are made as they are written, so a large sweep needs no copy in
/// memory.
pub fn answer(result: &RunResult) -> impl Serialize {
    let study = &result.study;
    let rows = move || {
        result.points.iter().enumerate().flat_map(move |(point, found)| {
            let summaries = study.schema().metrics.iter().zip(&found.summaries);
            summaries.map(move |(metric, summary)| SummaryRow { study, point, metric, summary })
        })
    };
    let metric = &study.schema().metrics[study.schema().headline()].name;
    let examples = move || {
        let points = result.points.iter().enumerate();
        points.filter_map(move |(point, found)| {
            Some(ExampleRow { point, metric, runs: found.examples? })
        })
    };
    let rare = result.points.iter().enumerate().flat_map(|(point, found)| {
        found.rare_effects.iter().map(move |(metric, effect)| {
            let start = json!({ "point": point, "metric": study.schema().metrics[*metric].name });
            joined([start, rare_json(study, effect)])
        })
    });
    let rare = json!({ "rare_outcomes": rare.collect::<Vec<_>>() });
    Answer {
        header: joined([extent(result), design(study), features_json(result), rare]).into(),
        summary: Streamed(rows),
        examples: Streamed(examples),
    }
}

/// All that a manifest says of a study.
pub fn of_study(study: &Study) -> Map<String, Value> {
    let fixed =
        study.fixed().map(|(parameter, value)| (parameter.name.as_str(), parameter.value(value)));
    let units = study
        .schema()
        .parameters
        .iter()
        .map(|parameter| (parameter.name.as_str(), &parameter.unit));
    let script = study
        .source_checksum()
        .map(|checksum| json!({ "source_checksum": checksum }))
        .unwrap_or_default();
    let program = match study.program_checksums() {
        checksums if checksums.is_empty() => Value::Null,
        checksums => json!({ "program_checksums": checksums }),
    };
    joined([
        design(study),
        script,
        program,
        json!({ "parameters": object(fixed), "units": object(units) }),
    ])
}
