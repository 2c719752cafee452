//! What all requests share: their plans, their jobs, and the command that repeats them.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use starbalance_analysis::settings::parse_whole;
use starbalance_analysis::study::SEED_LIMIT;
use starbalance_analysis::{BadInput, Control, RunError, Study};
use starbalance_reports::answers::Answer;
use starbalance_reports::invocation::{Invocation, shell_line};
use starbalance_sim::{Catalog, names};
use starbalance_store::folder::ResultFolder;

use super::context::{Context, thread_pool};
use super::error::{Error, ErrorKind};
use super::outcome::{Outcome, Reply};
use super::publish;
use super::values::Figure;

const MAX_THREADS: u64 = 1024;
/// These change no result, so the repeating command leaves them out, and a report is the same whatever they are.
const NO_PART_OF_RESULT: [&str; 5] = ["threads", "out", "raw", "shard", "resume"];

/// One command. Its doc comments are the help of its flags and the description of its JSON.
pub trait Request: Args + Serialize + DeserializeOwned + JsonSchema + Send + 'static {
    /// The command's word, and the end of its path in the service.
    const NAME: &'static str;
    /// The fields of a study that are no flags of this command. A scenario may still have them.
    const WITHOUT_FLAG: &'static [&'static str] = &[];

    /// None for a command that plays at most one run.
    fn job(&self) -> Option<&JobOptions> {
        None
    }

    /// Checks the request and reads its files. No run is played yet.
    fn plan(self, context: &Context) -> Result<Plan, Error>;

    /// Plans the request and executes the plan, on rayon's current pool.
    fn execute(self, context: &Context) -> Result<Outcome, Error> {
        match context.control.linked(|| self.plan(context)) {
            // A script or program that is stopped as it loads would seem to be at fault.
            Err(error) if error.kind == ErrorKind::BadInput && context.control.is_stopped() => {
                Err(RunError::Stopped.into())
            }
            plan => plan?.execute(context),
        }
    }

    /// The threads that it asks for, with 0 for all cores. None if it plays at most one run.
    fn threads(&self, context: &Context) -> Result<Option<usize>, Error> {
        Ok(self.job().map(|job| job.thread_count(context)).transpose()?)
    }

    /// The command line that gives the same result.
    fn command_line(&self) -> String {
        let fields = serde_json::to_value(self).unwrap_or_default();
        let command = Self::augment_args(clap::Command::new(Self::NAME));
        let mut arguments: Vec<_> = command.get_arguments().collect();
        arguments.sort_by_key(|argument| !argument.is_positional());
        let mut words = vec![names::program().to_owned(), Self::NAME.to_owned()];
        for argument in arguments {
            let field = argument.get_id().as_str();
            if NO_PART_OF_RESULT.contains(&field) || Self::WITHOUT_FLAG.contains(&field) {
                continue;
            }
            let flag = argument.get_long().map(|long| format!("--{long}"));
            for value in
                fields[field].as_array().map_or(std::slice::from_ref(&fields[field]), Vec::as_slice)
            {
                match value {
                    Value::Bool(true) => words.extend(flag.clone()),
                    // On its own, this value would be taken for a flag.
                    Value::String(text) if text.starts_with('-') => {
                        words.push(
                            flag.as_ref()
                                .map_or(format!("./{text}"), |flag| format!("{flag}={text}")),
                        );
                    }
                    Value::String(text) => words.extend(flag.iter().chain([text]).cloned()),
                    _ => {}
                }
            }
        }
        shell_line(words.into_iter())
    }
}

/// Answers a request from Rust, with the user's own rights.
pub fn answer(request: impl Request, catalog: &Catalog) -> Result<Outcome, Error> {
    let control = Control::default();
    let context = Context::new(catalog, &control);
    let threads = request.threads(&context)?.filter(|&threads| threads > 0);
    let execute = || {
        let outcome = request.execute(&context)?;
        outcome.prepare(context.format, &control).map(|()| outcome)
    };
    match threads {
        Some(threads) => thread_pool(threads)?.install(execute),
        None => execute(),
    }
}

/// What a plan will take at most.
#[derive(Clone, Debug, Default)]
pub struct Cost {
    /// The name of the model.
    pub model: String,
    /// Runs of that model.
    pub runs: u64,
    /// The model's default budget, which is smaller where its runs are slow.
    pub default_budget: u64,
    /// Points times metrics, which is what takes memory.
    pub figures: u64,
}

impl Cost {
    /// Of so many runs of a study.
    pub fn of(study: &Study, runs: u64) -> Self {
        let figures = (study.points() * study.schema().metrics.len()) as u64;
        Self {
            model: study.schema().name.clone(),
            runs,
            default_budget: study.default_budget(),
            figures,
        }
    }
}

type Work = Box<dyn FnOnce(&Context) -> Result<Outcome, Error> + Send>;

/// A request that has been checked.
pub struct Plan {
    /// What executing it will take.
    pub cost: Cost,
    work: Work,
}

impl Plan {
    pub(super) fn new(
        cost: Cost,
        work: impl FnOnce(&Context) -> Result<Outcome, Error> + Send + 'static,
    ) -> Self {
        Self { cost, work: Box::new(work) }
    }

    /// For an `analysis` that ends in an [`Answer`], which also goes to the `folder` if there is one.
    pub(super) fn answering<A: Answer + Send + 'static>(
        cost: Cost,
        invocation: Invocation,
        folder: Option<ResultFolder>,
        analysis: impl FnOnce(&Control) -> Result<A, RunError> + Send + 'static,
    ) -> Self {
        let runs = cost.runs;
        Self::new(cost, move |context| {
            delivered(context.watched(runs, analysis)?, invocation, folder)
        })
    }

    /// Plays the runs on rayon's current pool, and writes what the request asked for.
    pub fn execute(self, context: &Context) -> Result<Outcome, Error> {
        let outcome = context.control.linked(|| (self.work)(context));
        context.control.take_notes().iter().for_each(|note| (context.tell)(note));
        outcome
    }
}

pub(super) fn delivered(
    answer: impl Answer + Send + 'static,
    invocation: Invocation,
    folder: Option<ResultFolder>,
) -> Result<Outcome, Error> {
    let publish = |folder| publish::answer(folder, &answer, &invocation);
    let folder = folder.map(publish).transpose().map_err(Error::cannot_write)?;
    Ok(Outcome::new(Reply::Answer(Box::new(answer)), invocation).stored_in(folder))
}

/// Where a job plays and writes. The service takes neither field.
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
pub struct JobOptions {
    /// Threads to use; they never change a result (default: all cores)
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[schemars(skip)]
    pub threads: Option<Figure>,

    /// Write a report, tables and charts to this folder; without it nothing is written
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    #[schemars(skip)]
    pub out: Option<PathBuf>,
}

impl JobOptions {
    pub(crate) fn thread_count(&self, context: &Context) -> Result<usize, BadInput> {
        context.expect_local("threads", self.threads.is_some())?;
        let threads =
            context.read("threads", &self.threads, |typed| parse_whole(typed, 1, MAX_THREADS))?;
        Ok(threads.unwrap_or(0) as usize)
    }

    /// Makes sure, before any run, that these files can go to `out`.
    pub(super) fn claim(
        &self,
        context: &Context,
        files: Vec<String>,
    ) -> Result<Option<ResultFolder>, BadInput> {
        self.claim_by(ResultFolder::claim, context, files)
    }

    pub(super) fn claim_by(
        &self,
        claim: fn(&std::path::Path, Vec<String>) -> Result<ResultFolder, BadInput>,
        context: &Context,
        files: Vec<String>,
    ) -> Result<Option<ResultFolder>, BadInput> {
        context.expect_local("out", self.out.is_some())?;
        let claim = |path| claim(path, files).map_err(|fault| context.blame("out", path, fault));
        self.out.as_deref().map(claim).transpose()
    }
}

pub(super) fn parse_budget(typed: &str) -> Result<u64, String> {
    parse_whole(typed, 1, SEED_LIMIT / 1000)
}

/// Refuses two fields together, if `are_given`.
pub(super) fn exclusive([one, other]: [&str; 2], are_given: bool) -> Result<(), BadInput> {
    let fault = || {
        BadInput::new("two options exclude each other.")
            .with_hint(format!("Give <{one}> or <{other}>, not both."))
    };
    if are_given { Err(fault()) } else { Ok(()) }
}
