//! A command as a call, for the command line and for other hosts such as Python.

use std::io::Write;
use std::sync::Arc;

use clap::Parser;
use starbalance_analysis::run::shard::Cluster;
use starbalance_analysis::{BadInput, Control, RunError};
use starbalance_reports::answers::Answer;
use starbalance_reports::invocation::{Invocation, shell_line};
use starbalance_sim::{Catalog, names};
use starbalance_store::Sheet;
use starbalance_store::folder::ResultFolder;

use super::args::{Cli, Command, JobArgs, ServeArgs};
use super::reply::{Done, Reply};
use super::{
    Failure, cannot_write, check, compare, files, merge, progress, replay, run, sensitivity, tune,
};
use crate::{external, serve};

/// What a command has of its host.
#[derive(Clone)]
pub struct Session<'a> {
    pub catalog: &'a Catalog,
    pub control: &'a Control,
    /// The command, without the program's name.
    pub words: &'a [String],
    /// Takes what the user should know before the answer comes.
    pub tell: &'a (dyn Fn(&str) + Sync),
    pub shows_progress: bool,
    /// Stands in for the file of `--points`.
    pub points: Option<Arc<Sheet>>,
    /// Whether `run` keeps its rows in memory, when it has no folder for them.
    pub keeps_runs: bool,
    /// Where `run` plays, if not here.
    pub cluster: Option<&'a dyn Cluster>,
}

/// A command that has been read.
pub struct Call(pub(super) Cli);

impl Call {
    /// The error is the message that the command line prints, without its advice on `--help`.
    pub fn parse(words: &[String]) -> Result<Self, BadInput> {
        let words = ["starbalance"].into_iter().chain(words.iter().map(String::as_str));
        Cli::try_parse_from(words).map(Self).map_err(|error| {
            let text = error.to_string();
            BadInput::new(
                text.trim_start_matches("error: ")
                    .split("\n\n")
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
            )
        })
    }

    /// The threads that it asks for, with 0 for all cores. None if it plays at most one run.
    pub fn threads(&self) -> Option<usize> {
        let threads = match &self.0.command {
            Command::Run(args) => args.job.threads,
            Command::Compare(args) => args.job.threads,
            Command::Sensitivity(args) => args.job.threads,
            Command::Tune(args) => args.job.threads,
            Command::Check(args) => args.job.threads,
            Command::Merge(args) => args.threads,
            _ => return None,
        };
        Some(threads.unwrap_or(0) as usize)
    }
}

impl<'a> Session<'a> {
    pub fn new(catalog: &'a Catalog, control: &'a Control, words: &'a [String]) -> Self {
        Self {
            catalog,
            control,
            words,
            tell: &|_| {},
            shows_progress: false,
            points: None,
            keeps_runs: false,
            cluster: None,
        }
    }

    /// Works on rayon's current pool.
    pub fn answer(&self, call: &Call) -> Result<Done, Failure> {
        let outcome = self.control.linked(|| self.dispatch(call));
        self.control.take_notes().iter().for_each(|note| (self.tell)(note));
        match outcome {
            // A script or program that is stopped as it loads would seem to be at fault.
            Err(Failure::BadInput(_)) if self.control.is_stopped() => Err(RunError::Stopped.into()),
            other => other,
        }
    }

    fn dispatch(&self, call: &Call) -> Result<Done, Failure> {
        match &call.0.command {
            Command::Run(args) => run::run(self, args, call.0.format),
            Command::Merge(args) => merge::run(self, args),
            Command::Compare(args) => compare::run(self, args),
            Command::Sensitivity(args) => sensitivity::run(self, args),
            Command::Tune(args) => tune::run(self, args),
            Command::Check(args) => check::run(self, args),
            Command::Replay(args) => replay::run(self, args),
            Command::Serve(ServeArgs { folder, port, host, token, threads }) => {
                let (address, threads) = ((*host, *port).into(), threads.unwrap_or(0) as usize);
                let options = serve::Options {
                    folder: folder.clone(),
                    address,
                    token: token.clone(),
                    threads,
                };
                let announce = |url: &str| {
                    // With standard output closed, the service is still of use.
                    let _ = writeln!(std::io::stdout(), "{url}");
                    (self.tell)("Open this address in a browser. Ctrl-C ends the service.");
                };
                match serve::serve(self.catalog, options, announce)? {}
            }
            Command::Init { folder, script } => files::init(self.catalog, folder, *script),
            Command::Report { folder } => files::report(folder),
            Command::Completions { shell } => Ok(files::completions(self.catalog, *shell)),
            Command::List => Ok(Reply::Models(self.catalog.clone()).into()),
            Command::Describe { model } => Ok(Reply::Model(
                external::with_external_models(self.catalog, true)
                    .open(model, "".as_ref())
                    .map_err(BadInput::new)?,
            )
            .into()),
        }
    }

    /// This very command, without the flags that change no result, so that a report is the same whatever they are.
    pub(super) fn command_line(&self) -> String {
        let (mut words, mut kept) = (self.words.iter(), vec![names::program().to_owned()]);
        while let Some(word) = words.next() {
            match word.split('=').next() {
                Some("--resume") => {}
                Some("--threads" | "--out" | "--format" | "--raw" | "--shard") => {
                    if !word.contains('=') {
                        words.next();
                    }
                }
                _ => kept.push(word.clone()),
            }
        }
        shell_line(kept.into_iter())
    }

    /// Does a job of at most about `runs`.
    pub(super) fn watched<T>(
        &self,
        runs: u64,
        job: impl FnOnce(&Control) -> Result<T, RunError>,
    ) -> Result<T, Failure> {
        let job = || job(self.control);
        Ok(if self.shows_progress { progress::watching(self.control, runs, job) } else { job() }?)
    }
}

impl JobArgs {
    pub(super) fn claim(
        &self,
        files: impl FnOnce() -> Vec<String>,
    ) -> Result<Option<ResultFolder>, Failure> {
        Ok(self.out.as_deref().map(|path| ResultFolder::claim(path, files())).transpose()?)
    }
}

pub(super) fn delivered(
    answer: impl Answer + Send + 'static,
    invocation: Invocation,
    folder: Option<ResultFolder>,
) -> Result<Done, Failure> {
    let folder = folder
        .map(|folder| crate::publish::answer(folder, &answer, &invocation))
        .transpose()
        .map_err(cannot_write)?;
    Ok(Done { invocation, ..Reply::Answer(Box::new(answer)).into() }.stored_in(folder))
}
