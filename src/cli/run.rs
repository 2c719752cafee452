//! The `run` command.

use std::io::Write;
use std::process::ExitCode;

use starbalance_analysis::frames::{into_io_error, write_csv};
use starbalance_analysis::precision::{Precision, run_to_precision};
use starbalance_analysis::rows::RawFormat;
use starbalance_analysis::{RunResult, Settings, grouped, run_with};
use starbalance_reports::folder::files_of_run;
use starbalance_reports::{answers, json};
use starbalance_sim::Catalog;

use super::args::{Format, Raw, RunArgs};
use super::job::{cannot_write, point_to, stopped_by_ctrl_c};
use super::study::{entries, flag_entry};
use super::{Failure, INTERRUPTED, MISSED, note, print, progress, unless_closed};

pub(super) fn run(
    catalog: &Catalog,
    args: &RunArgs,
    format: Format,
    out: &mut impl Write,
) -> Result<ExitCode, Failure> {
    let more = Settings {
        seeds: flag_entry("--seeds", &args.seeds),
        ..args.job.settings(args.design.settings()?)
    };
    let mut study = args.study.study(catalog, more)?;
    let precisions = entries("--precision", &args.precision)?;
    let precisions: Vec<_> = precisions
        .iter()
        .map(|entry| Precision::new(study.schema(), entry))
        .collect::<Result<_, _>>()?;
    let raw = match args.raw {
        None | Some(Raw::Csv) => Some(RawFormat::Csv),
        Some(Raw::Parquet) => Some(RawFormat::Parquet),
        Some(Raw::None) => None,
    };
    let control = stopped_by_ctrl_c()?;
    let folder = args.job.claim(|| files_of_run(study.schema(), raw))?;
    let budget = args.budget.unwrap_or(study.default_budget());
    let mut found = None;
    if !precisions.is_empty() {
        let result = progress::watching(&control, budget, || {
            run_to_precision(&study, &precisions, budget, &control)
        })?;
        study.seeds = result.study.seeds.clone();
        // A folder needs the single runs, and they could not be written before their number was known.
        found = Some(result).filter(|result| folder.is_none() || !result.is_complete());
    }
    study.wants_timelines = folder.is_some();
    let mut rows = folder
        .as_ref()
        .zip(raw)
        .map(|(folder, raw)| folder.open_rows(raw))
        .transpose()
        .map_err(cannot_write)?;
    let folder = folder.filter(|_| found.is_none());
    let sink = rows.as_mut().map(|sink| sink as _);
    let result = match found {
        Some(result) => result,
        None => progress::watching(&control, study.runs(), || run_with(&study, &control, sink))?,
    };
    let late_columns = rows.map(|sink| sink.late_columns().join(", ")).unwrap_or_default();

    // The folder comes first, so that a reader who stops early does not cost the result.
    let written = folder
        .filter(|_| result.runs() > 0)
        .map(|folder| folder.publish_run(&result, &args.study.invocation()))
        .transpose()
        .map_err(cannot_write)?;
    let printed = match format {
        Format::Csv => write_csv(&mut result.summary().map_err(into_io_error)?, &mut *out),
        Format::Json => json::write(&json::answer(&result), &mut *out),
        _ => print(&answers::run::answer(&result, &args.study.invocation()), format, out),
    };
    unless_closed(printed.and_then(|()| out.flush()))?;
    point_to(written);
    if !late_columns.is_empty() {
        note(&format!(
            "runs.csv starts with 100 nulls in: {late_columns}. Polars needs infer_schema_length=None to read those as numbers; --raw parquet needs nothing."
        ));
    }
    if !result.is_complete() {
        note("Stopped early: the result is not complete.");
        return Ok(ExitCode::from(INTERRUPTED));
    }
    Ok(judge_precision(&result, &precisions, budget))
}

fn judge_precision(result: &RunResult, precisions: &[Precision], budget: u64) -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for precision in precisions.iter().filter(|precision| precision.excess(result) > 1.0) {
        let (name, excess) =
            (&result.study.schema().metrics[precision.metric].name, precision.excess(result));
        let remedy = match (1.5 * excess * excess * result.runs() as f64).ceil() {
            runs if runs < 1e15 => format!("It needs a --budget of about {runs:.1e}."),
            _ => "It has no value, or a mean of 0, at some point.".to_owned(),
        };
        note(&format!(
            "The precision of {name} was not reached within the budget of {} runs. {remedy}",
            grouped(budget)
        ));
        status = ExitCode::from(MISSED);
    }
    status
}
