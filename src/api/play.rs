//! Playing the study of a `run`: in memory, on a cluster, or in a folder that keeps its progress.

use starbalance_analysis::rows::{RowSink, Rows};
use starbalance_analysis::run::shard::run_on;
use starbalance_analysis::run::{Forecast, Progress, Shard, program_checksums, run_until_fault};
use starbalance_analysis::{Hint, RunError, RunResult, Study, grouped, run_with};
use starbalance_reports::invocation::Invocation;
use starbalance_reports::json;
use starbalance_sim::Fault;
use starbalance_store::checkpoint::{Checkpoint, SavedRun};
use starbalance_store::folder::{ResultFolder, ResumeState, has_save};
use starbalance_store::frames::{RowFrame, check_fits_memory};
use starbalance_store::manifest::Manifest;
use starbalance_store::polars::frame::DataFrame;
use starbalance_store::rows::RawFormat;

use super::context::Context;
use super::error::Error;
use super::forecast::announce;
use super::outcome::{Format, Outcome, Reply};
use super::publish;

/// What a folder is to keep of a run.
pub(super) struct Keeping {
    pub raw: Option<RawFormat>,
    pub shard: Option<Shard>,
    pub resumes: bool,
    /// What chose the number of seeds.
    pub precision: Vec<String>,
}

/// Where the result of a run goes.
pub(super) struct Delivery {
    pub invocation: Invocation,
    pub folder: Option<ResultFolder>,
}

fn play(
    study: &Study,
    rows: Option<&mut dyn RowSink>,
    context: &Context,
) -> Result<RunResult, Error> {
    match context.cluster {
        Some(cluster) => Ok(run_on(cluster, study, rows)?),
        None => context.watched(study.runs(), |control| run_with(study, control, rows)),
    }
}

/// Plays a study for its rows too, which must fit in memory.
pub fn rows(study: &Study, context: &Context) -> Result<(RunResult, DataFrame), Error> {
    check_fits_memory(study)?;
    let mut rows = RowFrame::default();
    Ok((play(study, Some(&mut rows), context)?, rows.0))
}

impl Delivery {
    /// `known` is the result, if a search for a precision has played these seeds already.
    pub fn play(
        mut self,
        study: Study,
        keeping: Keeping,
        known: Option<RunResult>,
        context: &Context,
    ) -> Result<Outcome, Error> {
        let study = study.with_timelines(self.folder.is_some() || context.format == Format::Html);
        let Some(folder) = self.folder.take() else { return self.in_memory(&study, context) };
        let checksums = program_checksums(&study, context.control)?;
        let study = &study.with_program_checksums(checksums);
        if context.cluster.is_some() {
            let open_rows = |raw| folder.open_rows(raw);
            let mut rows = keeping.raw.map(open_rows).transpose().map_err(Error::cannot_write)?;
            let result = play(study, rows.as_mut().map(|rows| rows as _), context)?;
            let late_columns = rows.map(|rows| rows.late_columns().to_vec()).unwrap_or_default();
            return Self { folder: Some(folder), ..self }.of(result, &late_columns, context);
        }
        let mut spec = Manifest::new("run", json::of_study(study));
        (spec.raw, spec.shard, spec.precision) = (keeping.raw, keeping.shard, keeping.precision);
        let state =
            if keeping.resumes { folder.resume_state(&spec) } else { Ok(ResumeState::Nothing) };
        let path = folder.path().to_owned();
        let checkpoint = match state.map_err(|fault| context.blame("out", &path, fault))? {
            ResumeState::Nothing => None,
            ResumeState::Saved(checkpoint) => Some(*checkpoint),
            ResumeState::Spoilt(file) => {
                (context.tell)(&format!(
                    "{file} is not as it was written, so the job starts anew."
                ));
                None
            }
            ResumeState::Finished => {
                (context.tell)(&format!(
                    "This job is finished already, and is in {}.",
                    path.display()
                ));
                return match known {
                    _ if spec.shard.is_some() => Ok(Reply::Text(String::new()).into()),
                    Some(result) => self.of(result, &[], context),
                    // The folder lacks some of what the JSON holds, and of what a precision is judged on.
                    None if context.format == Format::Json || !spec.precision.is_empty() => {
                        self.in_memory(study, context)
                    }
                    None => {
                        let (summary, report) =
                            publish::stored_run(&path).map_err(Error::broken)?;
                        Ok(Reply::Finished(summary, report).into())
                    }
                };
            }
        };
        self.in_folder(folder, study, spec, checkpoint, context)
    }

    fn in_memory(self, study: &Study, context: &Context) -> Result<Outcome, Error> {
        // Nobody would hear a forecast from the service, and a cluster has other machines than this.
        if context.cluster.is_none() && context.served.is_none() {
            let fresh = Progress::new(study, Shard::WHOLE);
            announce(context, &Forecast::of(study, &fresh, &|_| Ok(0), context.control), None)?;
        }
        if context.keeps_runs {
            let (result, rows) = rows(study, context)?;
            let mut outcome = self.of(result, &[], context)?;
            if let Reply::Run(_, kept) = &mut outcome.reply {
                *kept = Some(rows);
            }
            return Ok(outcome);
        }
        let (result, fault) = match context.cluster {
            Some(_) => (play(study, None, context)?, None),
            None => {
                context.watched(study.runs(), |control| run_until_fault(study, control, None))?
            }
        };
        self.until(fault, result, &[], context)
    }

    fn in_folder(
        self,
        folder: ResultFolder,
        study: &Study,
        spec: Manifest,
        checkpoint: Option<Checkpoint>,
        context: &Context,
    ) -> Result<Outcome, Error> {
        let (path, fresh) =
            (folder.path().to_owned(), Progress::new(study, spec.shard.unwrap_or(Shard::WHOLE)));
        let row_bytes = |rows: &Rows| spec.raw.map_or(Ok(0), |format| format.size(study, rows));
        let progress = checkpoint.as_ref().map_or(&fresh, Checkpoint::progress);
        let forecast = Forecast::of(study, progress, &row_bytes, context.control);
        if checkpoint.is_some() {
            (context.tell)(&format!("Going on, with {} runs left.", grouped(forecast.runs)));
        }
        announce(context, &forecast, Some(&path))?;
        let place = folder.workplace(&spec, checkpoint.is_some()).map_err(Error::cannot_write)?;
        // Resuming would only meet a fault of the model again.
        let mut has_fault = false;
        let play = || {
            let mut run = SavedRun::open(study, spec.shard, place, checkpoint)?;
            let fault = context.watched(forecast.runs, |control| run.play(control))?;
            has_fault = fault.is_some();
            let Some(shard) = spec.shard else {
                let (result, late_columns) = run.finish()?;
                return Self { folder: Some(folder), ..self }.until(
                    fault,
                    result,
                    &late_columns,
                    context,
                );
            };
            if !run.is_done() {
                return Err(fault.map_or(RunError::Stopped, RunError::from).into());
            }
            run.save()?;
            drop(run);
            folder.publish_shard(spec, study, &self.invocation).map_err(Error::cannot_write)?;
            let note = format!(
                "Shard {shard} is in {}. `starbalance merge` joins all {}.",
                path.display(),
                shard.count
            );
            Ok(Outcome { notes: vec![note], ..Reply::Text(String::new()).into() })
        };
        play().map_err(|error: Error| match has_save(&path) && !has_fault {
            true => Error {
                message: format!("{}.", error.message.trim_end_matches(['.', '?'])),
                hint: Some(Hint("Add <resume> to go on from the last save.".to_owned())),
                ..error
            },
            false => error,
        })
    }

    /// What was finished before a `fault` is kept.
    fn until(
        self,
        fault: Option<Fault>,
        result: RunResult,
        late_columns: &[String],
        context: &Context,
    ) -> Result<Outcome, Error> {
        match fault {
            Some(fault) if result.runs() == 0 => Err(RunError::from(fault).into()),
            fault => Ok(self.of(result, late_columns, context)?.ended_by(fault)),
        }
    }

    /// The folder is written before anything is shown, so that a reader who stops early does not cost the result.
    pub fn of(
        self,
        result: RunResult,
        late_columns: &[String],
        context: &Context,
    ) -> Result<Outcome, Error> {
        let Self { invocation, folder } = self;
        let publish = |folder| {
            result.find_features(context.control)?;
            publish::run(folder, &result, &invocation).map_err(Error::cannot_write)
        };
        let folder = folder.filter(|_| result.runs() > 0).map(publish).transpose()?;
        let (mut notes, is_stopped) = (Vec::new(), !result.is_complete());
        if !late_columns.is_empty() {
            notes.push(context.advice(format!(
                "runs.csv starts with 100 nulls in: {}. Polars needs infer_schema_length=None to read those as numbers; Parquet, with <raw parquet>, needs nothing.",
                late_columns.join(", ")
            )));
        }
        if is_stopped {
            let advice = if folder.is_some() { " Add <resume> to go on." } else { "" };
            notes.push(
                context.advice(format!("Stopped early: the result is not complete.{advice}")),
            );
        }
        let outcome = Outcome::new(Reply::Run(Box::new(result), None), invocation);
        Ok(Outcome { notes, is_stopped, ..outcome }.stored_in(folder))
    }
}
