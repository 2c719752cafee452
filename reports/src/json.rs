//! A run's result for programs.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};
use starbalance_analysis::summary::{PERCENTILES, STATISTICS};
use starbalance_analysis::{RunResult, Study};

use crate::answers::features::features_json;
use crate::answers::joined;

pub fn write(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)
}

pub(crate) fn object<'a>(
    pairs: impl Iterator<Item = (&'a str, impl Serialize)>,
) -> Map<String, Value> {
    pairs.map(|(name, value)| (name.to_owned(), json!(value))).collect()
}

/// What it takes to repeat a study, beyond the model's defaults.
pub(crate) fn design(study: &Study) -> Value {
    let sweep = study.axes.iter().filter(|axis| !axis.is_sampled).map(|axis| {
        let parameter = study.parameter(axis);
        (
            parameter.name.as_str(),
            axis.values.iter().map(|&value| parameter.value(value)).collect::<Vec<_>>(),
        )
    });
    let vary = study.varied.iter().map(|varied| {
        let parameter = &study.schema().parameters[varied.parameter];
        (parameter.name.as_str(), varied.levels.text(parameter))
    });
    json!({
        "title": study.title,
        "model": study.schema().name,
        "first_seed": study.seeds.start,
        "seeds": study.seed_count(),
        "points": study.points(),
        "set": object(study.changed()),
        "sweep": object(sweep),
        "vary": object(vary),
        "samples": study.samples(),
        "derived": study.derived,
        "metrics": study.schema().metrics,
    })
}

/// What the JSON answer and the manifest both say of a run's result.
pub(crate) fn extent(result: &RunResult) -> Value {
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
struct Answer<Rows, Examples> {
    #[serde(flatten)]
    header: Value,
    summary: Rows,
    examples: Examples,
}

pub(crate) fn place(study: &Study, point: usize) -> Map<String, Value> {
    let number = ("point", starbalance_sim::Value::Whole(point as i64));
    object([number].into_iter().chain(study.swept(point)))
}

pub fn answer(result: &RunResult) -> impl Serialize {
    let study = &result.study;
    let rows = move || {
        result.points.iter().enumerate().flat_map(move |(number, point)| {
            study.schema().metrics.iter().zip(&point.summaries).map(move |(metric, summary)| {
                let mut row = place(study, number);
                row.extend([
                    ("metric".to_owned(), json!(metric.name)),
                    ("n".to_owned(), json!(summary.n)),
                ]);
                row.extend(object(STATISTICS.into_iter().zip(summary.statistics())));
                let intervals = PERCENTILES.iter().zip(summary.quantile_intervals());
                row.extend(
                    intervals.map(|(percent, ends)| (format!("p{percent:02}_ci"), json!(ends))),
                );
                row
            })
        })
    };
    let headline = &study.schema().metrics[study.schema().headline()].name;
    let examples = move || {
        result.points.iter().enumerate().filter_map(move |(number, point)| {
            let runs = point.examples?;
            Some(json!({ "point": number, "metric": headline, "worst": runs.worst, "median": runs.median, "best": runs.best }))
        })
    };
    Answer {
        header: joined([extent(result), design(study), features_json(result)]).into(),
        summary: Streamed(rows),
        examples: Streamed(examples),
    }
}
