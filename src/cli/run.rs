//! The `run` command.

use crate::publish::{files_of_run, stored_run};
use starbalance_analysis::precision::{Precision, run_to_precision};
use starbalance_analysis::rows::{RowSink, Rows};
use starbalance_analysis::run::shard::run_on;
use starbalance_analysis::run::{Forecast, Progress, Shard, program_checksums, run_until_fault};
use starbalance_analysis::{BadInput, RunError, RunResult, Settings, Study, grouped, run_with};
use starbalance_reports::answers::caveats::could_be_missed;
use starbalance_reports::invocation::Invocation;
use starbalance_sim::Fault;
use starbalance_store::checkpoint::{Checkpoint, SavedRun};
use starbalance_store::folder::{
    ResultFolder, ResumeState, chosen_seeds, files_of_shard, has_save,
};
use starbalance_store::frames::{RowFrame, check_fits_memory};
use starbalance_store::manifest::Manifest;
use starbalance_store::polars::frame::DataFrame;
use starbalance_store::rows::RawFormat;

use super::args::{Format, Raw, RunArgs};
use super::forecast::announce;
use super::study::{entries, flag_entry};
use super::{Done, Failure, INTERRUPTED, MISSED, Reply, Session, cannot_write};

pub(super) fn run(session: &Session, args: &RunArgs, format: Format) -> Result<Done, Failure> {
    let more = Settings {
        seeds: flag_entry("--seeds", &args.seeds),
        ..args.job.settings(args.design.settings()?)
    };
    let mut study = args.study.study(session, more)?;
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
    if session.cluster.is_some() && (args.shard.is_some() || args.resume || !precisions.is_empty())
    {
        return Err(BadInput::new(
            "a run on a cluster takes no shard, resume or precision.".to_owned(),
        )
        .into());
    }
    let files =
        if args.shard.is_some() { files_of_shard(raw) } else { files_of_run(study.schema(), raw) };
    let claim = if args.resume { ResultFolder::claim_to_resume } else { ResultFolder::claim };
    let folder = args.job.out.as_deref().map(|path| claim(path, files)).transpose()?;
    let (budget, invocation) =
        (args.budget.unwrap_or(study.default_budget()), args.study.invocation(session));

    // A folder needs the single runs, and they cannot be written before their number is known.
    let mut found = None;
    let asked: Vec<String> = match precisions.is_empty() {
        true => Vec::new(),
        false => {
            [&args.precision[..], &[format!("{budget} runs, from {} seeds", study.seed_count())]]
                .concat()
        }
    };
    let chosen =
        args.job.out.as_deref().filter(|_| args.resume).and_then(|out| chosen_seeds(out, &asked));
    match chosen {
        _ if precisions.is_empty() => {}
        Some(seeds) => {
            let first = study.seeds().start;
            study = study.with_seeds(first..first + seeds);
        }
        None => {
            let result = session.watched(budget, |control| {
                run_to_precision(&study, &precisions, budget, control)
            })?;
            study = study.with_seeds(result.study.seeds());
            found = Some(result);
        }
    }
    study = study.with_timelines(folder.is_some());
    if folder.is_some() && !session.control.is_stopped() {
        let checksums = program_checksums(&study, session.control)?;
        study = study.with_program_checksums(checksums);
    }
    let mut done = match (found, folder) {
        (Some(result), folder)
            if !result.is_complete() || (folder.is_none() && !session.keeps_runs) =>
        {
            published(session, result, &[], invocation, None)?
        }
        (_, None) => in_memory(session, &study, invocation)?,
        (_, Some(folder)) if session.cluster.is_some() => {
            let mut rows =
                raw.map(|raw| folder.open_rows(raw)).transpose().map_err(cannot_write)?;
            let result = session.play(&study, rows.as_mut().map(|rows| rows as _))?;
            published(
                session,
                result,
                rows.as_ref().map_or(&[], |rows| rows.late_columns()),
                invocation,
                Some(folder),
            )?
        }
        (found, Some(folder)) => {
            let mut spec = Manifest::new("run", starbalance_reports::json::of_study(&study));
            (spec.raw, spec.shard, spec.precision) = (raw, args.shard, asked);
            match if args.resume { folder.resume_state(&spec)? } else { ResumeState::Nothing } {
                ResumeState::Nothing => in_folder(session, &study, spec, None, invocation, folder)?,
                ResumeState::Spoilt(file) => {
                    (session.tell)(&format!(
                        "{file} is not as it was written, so the job starts anew."
                    ));
                    in_folder(session, &study, spec, None, invocation, folder)?
                }
                ResumeState::Saved(checkpoint) => {
                    in_folder(session, &study, spec, Some(*checkpoint), invocation, folder)?
                }
                ResumeState::Finished => {
                    (session.tell)(&format!(
                        "This job is finished already, and is in {}.",
                        folder.path().display()
                    ));
                    match found {
                        _ if args.shard.is_some() => Reply::Text(String::new()).into(),
                        Some(result) => published(session, result, &[], invocation, None)?,
                        // The folder lacks some of what the JSON holds, and a precision is judged on.
                        None if format == Format::Json || !precisions.is_empty() => {
                            in_memory(session, &study, invocation)?
                        }
                        None => stored_run(folder.path())
                            .map(|(summary, report)| Reply::Finished(summary, report))
                            .map_err(cannot_write)?
                            .into(),
                    }
                }
            }
        }
    };
    if let (Reply::Run(result, _), 0) = (&done.reply, done.status) {
        let (notes, are_reached) = judge_precisions(result, &precisions, budget);
        done.status = if are_reached { 0 } else { MISSED };
        done.notes.extend(notes);
    }
    Ok(done)
}

impl Session<'_> {
    fn play(&self, study: &Study, rows: Option<&mut dyn RowSink>) -> Result<RunResult, Failure> {
        match self.cluster {
            Some(cluster) => Ok(run_on(cluster, study, rows)?),
            None => self.watched(study.runs(), |control| run_with(study, control, rows)),
        }
    }

    /// Plays a study for its rows too, which must fit in memory.
    pub fn rows(&self, study: &Study) -> Result<(RunResult, DataFrame), Failure> {
        check_fits_memory(study)?;
        let mut rows = RowFrame::default();
        Ok((self.play(study, Some(&mut rows))?, rows.0))
    }
}

fn in_memory(session: &Session, study: &Study, invocation: Invocation) -> Result<Done, Failure> {
    if session.cluster.is_none() {
        announce(
            session,
            &Forecast::of(study, &Progress::new(study, Shard::WHOLE), &|_| Ok(0), session.control),
            None,
        )?;
    }
    let (result, rows) = match session.keeps_runs {
        true => session.rows(study).map(|(result, rows)| (result, Some(rows)))?,
        false if session.cluster.is_some() => (session.play(study, None)?, None),
        false => {
            let (result, fault) =
                session.watched(study.runs(), |control| run_until_fault(study, control, None))?;
            return published_until(session, fault, result, &[], invocation, None);
        }
    };
    let mut done = published(session, result, &[], invocation, None)?;
    if let Reply::Run(_, kept) = &mut done.reply {
        *kept = rows;
    }
    Ok(done)
}

fn in_folder(
    session: &Session,
    study: &Study,
    spec: Manifest,
    checkpoint: Option<Checkpoint>,
    invocation: Invocation,
    folder: ResultFolder,
) -> Result<Done, Failure> {
    let path = folder.path().to_owned();
    let fresh = Progress::new(study, spec.shard.unwrap_or(Shard::WHOLE));
    let row_bytes = |rows: &Rows| spec.raw.map_or(Ok(0), |format| format.size(study, rows));
    let progress = checkpoint.as_ref().map_or(&fresh, Checkpoint::progress);
    let forecast = Forecast::of(study, progress, &row_bytes, session.control);
    if checkpoint.is_some() {
        (session.tell)(&format!("Going on, with {} runs left.", grouped(forecast.runs)));
    }
    announce(session, &forecast, Some(&path))?;
    let place = folder.workplace(&spec, checkpoint.is_some()).map_err(cannot_write)?;
    let play = || {
        let mut run = SavedRun::open(study, spec.shard, place, checkpoint)?;
        let fault = session.watched(forecast.runs, |control| run.play(control))?;
        let Some(shard) = spec.shard else {
            let (result, late_columns) = run.finish()?;
            return published_until(
                session,
                fault,
                result,
                &late_columns,
                invocation,
                Some(folder),
            );
        };
        if !run.is_done() {
            return Err(fault.map_or(RunError::Stopped, RunError::from).into());
        }
        run.save()?;
        drop(run);
        folder.publish_shard(spec, study, &invocation).map_err(cannot_write)?;
        let notes = vec![format!(
            "Shard {shard} is in {}. `starbalance merge` joins all {}.",
            path.display(),
            shard.count
        )];
        Ok(Done { notes, ..Reply::Text(String::new()).into() })
    };
    play().map_err(|failure| match failure {
        Failure::Run(RunError::Fault(_)) => failure,
        _ if has_save(&path) => Failure::Resumable(Box::new(failure)),
        _ => failure,
    })
}

/// What was finished before a `fault` is kept.
fn published_until(
    session: &Session,
    fault: Option<Fault>,
    result: RunResult,
    late_columns: &[String],
    invocation: Invocation,
    folder: Option<ResultFolder>,
) -> Result<Done, Failure> {
    match fault {
        Some(fault) if result.runs() == 0 => Err(RunError::from(fault).into()),
        fault => Ok(published(session, result, late_columns, invocation, folder)?.ended_by(fault)),
    }
}

/// The folder comes first, so that a reader who stops early does not cost the result.
pub(super) fn published(
    session: &Session,
    result: RunResult,
    late_columns: &[String],
    invocation: Invocation,
    folder: Option<ResultFolder>,
) -> Result<Done, Failure> {
    if folder.is_some() {
        result.find_features(session.control)?;
    }
    let publish = |folder: ResultFolder| crate::publish::run(folder, &result, &invocation);
    let folder =
        folder.filter(|_| result.runs() > 0).map(publish).transpose().map_err(cannot_write)?;
    let (mut notes, mut status) = (Vec::new(), 0);
    if !late_columns.is_empty() {
        notes.push(format!(
            "runs.csv starts with 100 nulls in: {}. Polars needs infer_schema_length=None to read those as numbers; --raw parquet needs nothing.",
            late_columns.join(", ")
        ));
    }
    if !result.is_complete() {
        let advice = if folder.is_some() { " Add --resume to go on." } else { "" };
        notes.push(format!("Stopped early: the result is not complete.{advice}"));
        status = INTERRUPTED;
    }
    let done = Done { invocation, notes, status, ..Reply::Run(Box::new(result), None).into() };
    Ok(done.stored_in(folder))
}

/// What a reader must know about each precision, and whether all were reached.
fn judge_precisions(
    result: &RunResult,
    precisions: &[Precision],
    budget: u64,
) -> (Vec<String>, bool) {
    let study = &result.study;
    let missed = |precision: &Precision| {
        let (name, excess) =
            (&study.schema().metrics[precision.metric].name, precision.excess(result));
        let is_unsettled =
            result.points.iter().any(|point| point.summaries[precision.metric].unsettled.is_some());
        let remedy = match (1.5 * excess * excess * result.runs() as f64).ceil() {
            _ if is_unsettled => "Its mean has not settled.".to_owned(),
            runs if runs < 1e15 => format!("It needs a --budget of about {runs:.1e}."),
            _ => "It has no value, or a mean of 0, at some point.".to_owned(),
        };
        format!(
            "The precision of {name} was not reached within the budget of {} runs. {remedy}",
            grouped(budget)
        )
    };
    let misses: Vec<_> =
        precisions.iter().filter(|precision| precision.excess(result) > 1.0).map(missed).collect();
    if !misses.is_empty() {
        return (misses, false);
    }
    let may_hide = precisions.iter().any(|precision| study.may_hide_outcomes(precision.metric));
    (Vec::from_iter(may_hide.then(|| could_be_missed(study, study.seed_count()))), true)
}
