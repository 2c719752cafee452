//! The `run` command.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use starbalance_analysis::frames::{into_io_error, write_csv};
use starbalance_analysis::input::Entry;
use starbalance_analysis::{Control, Settings, run_with};
use starbalance_reports::folder::{RawFormat, ResultFolder};
use starbalance_reports::{answer, json};
use starbalance_sim::Catalog;

use super::args::{Format, Raw, RunArgs};
use super::{Failure, INTERRUPTED, note, print, progress};

pub(super) fn run(
    catalog: &Catalog,
    args: &RunArgs,
    format: Format,
    out: &mut (impl Write + Send),
) -> Result<ExitCode, Failure> {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(args.threads.unwrap_or(0) as usize).build();
    let pool =
        pool.map_err(|error| Failure::System(format!("cannot start the threads: {error}")))?;
    pool.install(|| run_on_pool(catalog, args, format, out))
}

fn run_on_pool(
    catalog: &Catalog,
    args: &RunArgs,
    format: Format,
    out: &mut impl Write,
) -> Result<ExitCode, Failure> {
    let entry = |flag: &str, text: &Option<String>| {
        text.as_ref().map(|text| Entry::new(flag, text, &format!("{flag} {text}")))
    };
    let seeds = Settings {
        seeds: entry("--seeds", &args.seeds),
        first_seed: entry("--first-seed", &args.first_seed),
        ..Settings::default()
    };
    let mut study = args.study.study(catalog, seeds)?;
    study.wants_timelines = args.out.is_some();
    let raw = match args.raw {
        None | Some(Raw::Csv) => Some(RawFormat::Csv),
        Some(Raw::Parquet) => Some(RawFormat::Parquet),
        Some(Raw::None) => None,
    };
    let control = stopped_by_ctrl_c()?;
    let folder =
        args.out.as_deref().map(|path| ResultFolder::claim(path, &study, raw)).transpose()?;
    let cannot_write =
        |error: io::Error| Failure::System(format!("cannot write the result: {error}"));
    let mut rows =
        folder.as_ref().map(ResultFolder::open_rows).transpose().map_err(cannot_write)?.flatten();
    let sink = rows.as_deref_mut().map(|sink| sink as _);
    let result = progress::watching(&control, study.runs(), || run_with(&study, &control, sink))?;
    let late_columns = rows.map(|sink| sink.late_columns().join(", ")).unwrap_or_default();

    // The folder comes first, so that a reader who stops early does not cost the result.
    let written = folder
        .filter(|_| result.runs() > 0)
        .map(|folder| folder.publish(&result))
        .transpose()
        .map_err(cannot_write)?;
    match format {
        Format::Csv => write_csv(&mut result.summary().map_err(into_io_error)?, &mut *out)?,
        Format::Json => json::write(&json::answer(&result), &mut *out)?,
        _ => print(&answer::answer(&result, &args.study.replay_words()), format, out)?,
    }
    out.flush()?;
    if let Some(path) = written {
        note(&format!("Tables and charts are in {}.", path.display()));
    }
    if !late_columns.is_empty() {
        note(&format!(
            "runs.csv starts with 100 nulls in: {late_columns}. Polars needs infer_schema_length=None to read those as numbers; --raw parquet needs nothing."
        ));
    }
    if !result.is_complete() {
        note("Stopped early: the result is not complete.");
        return Ok(ExitCode::from(INTERRUPTED));
    }
    Ok(ExitCode::SUCCESS)
}

/// The first Ctrl-C keeps what is finished; a second leaves at once.
fn stopped_by_ctrl_c() -> Result<Arc<Control>, Failure> {
    let control = Arc::new(Control::default());
    let shared = Arc::clone(&control);
    let on_signal = move || {
        if shared.stop() {
            std::process::exit(INTERRUPTED.into());
        }
    };
    ctrlc::set_handler(on_signal)
        .map_err(|error| Failure::System(format!("cannot watch for Ctrl-C: {error}")))?;
    Ok(control)
}
