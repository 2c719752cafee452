//! Results as polars DataFrames.

use std::io;
use std::ops::Range;

use polars::prelude::*;
use rayon::prelude::*;
use starbalance_analysis::rows::{RowSink, Rows};
use starbalance_analysis::study::LABEL;
use starbalance_analysis::summary::STATISTICS;
use starbalance_analysis::text::as_text;
use starbalance_analysis::{BadInput, RunResult, Study, Summary, grouped};
use starbalance_sim::timeline::Timeline;
use starbalance_sim::{Metric, MetricKind, ValueType};

/// One row for each point and metric.
pub fn summary(result: &RunResult) -> PolarsResult<DataFrame> {
    let RunResult { study, points, .. } = result;
    let metrics = &study.schema().metrics;
    let repeats: Vec<_> = (0..points.len()).map(|point| (point, metrics.len())).collect();
    let rows = points.iter().flat_map(|point| metrics.iter().zip(&point.summaries));
    with_statistics(point_columns(study, &repeats), rows)
}

/// One row for each point, time and series; none for a model without a timeline.
pub fn timeline(result: &RunResult) -> Option<PolarsResult<DataFrame>> {
    let RunResult { study, points, .. } = result;
    let Timeline { unit, series } = study.schema().timeline.as_ref()?;
    let lengths = points.iter().map(|point| point.timeline.len() * series.len());
    let mut columns = point_columns(study, &lengths.enumerate().collect::<Vec<_>>());
    let instants = || points.iter().flat_map(|point| &point.timeline);
    let times = instants().flat_map(|instant| series.iter().map(|_| f64::from(instant.time)));
    columns.push(wholes(unit, &times.collect::<Vec<_>>()));
    let rows = instants().flat_map(|instant| series.iter().zip(&instant.summaries));
    Some(with_statistics(columns, rows))
}

fn with_statistics<'a>(
    mut columns: Vec<Column>,
    rows: impl Iterator<Item = (&'a Metric, &'a Summary)> + Clone,
) -> PolarsResult<DataFrame> {
    let names = rows.clone().map(|(metric, _)| metric.name.as_str());
    columns.push(StringChunked::from_iter_values("metric".into(), names).into_column());
    columns.push(Column::new(
        "n".into(),
        rows.clone().map(|(_, summary)| summary.n as i64).collect::<Vec<_>>(),
    ));
    let mut statistics = STATISTICS.map(|_| Vec::with_capacity(columns[0].len()));
    for (_, summary) in rows {
        for (column, value) in statistics.iter_mut().zip(summary.statistics()) {
            column.push(value.unwrap_or(f64::NAN));
        }
    }
    columns.extend(STATISTICS.iter().zip(statistics).map(|(name, values)| amounts(name, &values)));
    DataFrame::new_infer_height(columns)
}

/// 8 GB of them.
pub const MAX_CELLS_IN_MEMORY: u64 = 1_000_000_000;

/// Refuses a study whose rows are too many to keep in memory.
pub fn check_fits_memory(study: &Study) -> Result<(), BadInput> {
    let columns = 2 + study.axes().len() + study.schema().metrics.len();
    if study.runs().saturating_mul(columns as u64) <= MAX_CELLS_IN_MEMORY {
        return Ok(());
    }
    Err(BadInput::new(format!(
        "{} runs of {columns} columns are over the limit of {} cells in memory. Write them to a folder as Parquet, and scan that.",
        grouped(study.runs()),
        grouped(MAX_CELLS_IN_MEMORY)
    )))
}

/// Gathers one row for each run in memory.
#[derive(Default)]
pub struct RowFrame(pub DataFrame);

impl RowSink for RowFrame {
    fn write(&mut self, study: &Study, frames: &[Rows]) -> io::Result<()> {
        let made: Vec<_> = frames.par_iter().map(|rows| of_rows(study, rows)).collect();
        let stack = |frame: PolarsResult<_>| self.0.vstack_mut(&frame?).map(drop);
        made.into_iter().try_for_each(stack).map_err(into_io_error)
    }
}

/// The point, its swept parameters and the seed.
pub(crate) fn leading_columns(study: &Study, rows: &Rows) -> Vec<Column> {
    let runs = |(point, seeds): &(usize, Range<u64>)| (*point, (seeds.end - seeds.start) as usize);
    let mut columns = point_columns(study, &rows.stretches.iter().map(runs).collect::<Vec<_>>());
    let mut seeds = Vec::with_capacity(rows.count());
    for (_, own) in &rows.stretches {
        seeds.extend(own.start as i64..own.end as i64);
    }
    columns.push(Int64Chunked::from_vec("seed".into(), seeds).into_column());
    columns
}

pub(crate) fn of_rows(study: &Study, rows: &Rows) -> PolarsResult<DataFrame> {
    let mut columns = leading_columns(study, rows);
    let measured = study.schema().metrics.iter().zip(&rows.metrics);
    columns.extend(measured.map(|(metric, values)| metric_column(metric, values)));
    DataFrame::new_infer_height(columns)
}

/// `point`, the label and the swept parameters, with each of `repeats` a point and its number of rows.
pub(crate) fn point_columns(study: &Study, repeats: &[(usize, usize)]) -> Vec<Column> {
    let expand = |of_point: &dyn Fn(usize) -> f64| {
        let mut values = Vec::new();
        repeats
            .iter()
            .for_each(|&(point, rows)| values.extend(std::iter::repeat_n(of_point(point), rows)));
        values
    };
    let mut columns = vec![wholes("point", &expand(&|point| point as f64))];
    if study.labels().is_some() {
        let rows =
            repeats.iter().flat_map(|&(point, rows)| std::iter::repeat_n(study.label(point), rows));
        columns.push(StringChunked::from_iter_options(LABEL.into(), rows).into_column());
    }
    for (index, axis) in study.axes().iter().enumerate() {
        let parameter = study.parameter(axis);
        let values = expand(&|point| study.coordinate(point, index));
        columns.push(match parameter.value_type {
            ValueType::Number => amounts(&parameter.name, &values),
            ValueType::Whole | ValueType::Flag => wholes(&parameter.name, &values),
            ValueType::Choice(_) => {
                let options = parameter.options();
                // The word for "left to the dice" comes last.
                let word = |value: &f64| {
                    options[if value.is_nan() { options.len() - 1 } else { *value as usize }]
                };
                StringChunked::from_iter_values(
                    parameter.name.as_str().into(),
                    values.iter().map(word),
                )
                .into_column()
            }
        });
    }
    columns
}

pub(crate) fn metric_column(metric: &Metric, values: &[f64]) -> Column {
    match metric.kind {
        MetricKind::Amount => amounts(&metric.name, values),
        MetricKind::Flag | MetricKind::Count => wholes(&metric.name, values),
    }
}

fn amounts(name: &str, values: &[f64]) -> Column {
    numbers::<Float64Type>(name, values, |value| value)
}

fn wholes(name: &str, values: &[f64]) -> Column {
    numbers::<Int64Type>(name, values, |value| value as i64)
}

fn numbers<T: PolarsNumericType>(
    name: &str,
    values: &[f64],
    convert: impl Fn(f64) -> T::Native,
) -> Column
where
    ChunkedArray<T>: IntoColumn,
{
    let has_nulls = values.iter().fold(false, |any, value| any | value.is_nan());
    let validity = has_nulls.then(|| values.iter().map(|value| !value.is_nan()).collect());
    ChunkedArray::<T>::from_vec_validity(
        name.into(),
        values.iter().copied().map(convert).collect(),
        validity,
    )
    .into_column()
}

pub(crate) fn with_labels_as_text(frame: &DataFrame) -> PolarsResult<DataFrame> {
    let mut frame = frame.clone();
    if let Ok(labels) = frame.column(LABEL).and_then(|column| column.str()) {
        frame.with_column(labels.apply_values(as_text).into_column())?;
    }
    Ok(frame)
}

/// Polars' own threads are not used: a process that has started them hangs if it is forked.
pub fn write_csv(frame: &DataFrame, mut out: impl std::io::Write) -> std::io::Result<()> {
    const PART_ROWS: usize = 4096;
    let frame = with_labels_as_text(frame).map_err(into_io_error)?;
    let encode = |&first: &usize| {
        let (mut part, mut bytes) = (frame.slice(first as i64, PART_ROWS), Vec::new());
        let mut writer = CsvWriter::new(&mut bytes).include_header(first == 0).n_threads(1);
        writer.finish(&mut part).map_err(into_io_error).map(|()| bytes)
    };
    let firsts: Vec<usize> = (0..frame.height().max(1)).step_by(PART_ROWS).collect();
    for wave in firsts.chunks(4 * rayon::current_num_threads()) {
        for bytes in wave.par_iter().map(encode).collect::<Vec<_>>() {
            out.write_all(&bytes?)?;
        }
    }
    Ok(())
}

/// Keeps the kind of a failed write, so that a closed pipe is still known for one.
pub fn into_io_error(error: PolarsError) -> std::io::Error {
    match error {
        PolarsError::IO { error, .. } => std::io::Error::new(error.kind(), error.to_string()),
        other => std::io::Error::other(other),
    }
}
