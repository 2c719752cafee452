//! Sharing the machine out. Each job has threads of its own, so the system lets none hold up another.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use starbalance_analysis::{BadInput, Control, grouped};
use tokio::sync::Semaphore;

use super::error::ApiError;
use crate::api::served::ServedFolder;
use crate::api::{Context, Cost, thread_pool};

/// The most runs of a job, and of a short one, in default budgets: fewer for a model with slow runs.
const MOST_BUDGETS: u64 = 100;
const SHORT_SHARE: u64 = 20;
/// Points times metrics, which is what takes memory.
const MOST_FIGURES: u64 = 100_000;
const LONGEST: Duration = Duration::from_secs(600);

pub fn most_runs(default_budget: u64) -> u64 {
    MOST_BUDGETS * default_budget
}

type Work = Box<dyn FnOnce(&Context) -> Result<Response, ApiError> + Send>;

/// A request that has been checked.
pub struct Job {
    is_long: bool,
    work: Work,
}

impl Job {
    /// One whose response is ready.
    pub fn done(response: impl IntoResponse) -> Self {
        let response = response.into_response();
        Self { is_long: false, work: Box::new(|_| Ok(response)) }
    }

    /// Refuses a `cost` past the service's limits.
    pub fn of(
        cost: &Cost,
        work: impl FnOnce(&Context) -> Result<Response, ApiError> + Send + 'static,
    ) -> Result<Self, ApiError> {
        let (&Cost { runs, figures, default_budget, .. }, model) = (cost, &cost.model);
        let why = if figures > MOST_FIGURES {
            format!(
                "points times metrics come to {}, and the service takes at most {}.",
                grouped(figures),
                grouped(MOST_FIGURES)
            )
        } else if runs > most_runs(default_budget) {
            format!(
                "this takes {} runs of `{model}`, and the service plays at most {}. The command line has no such limit.",
                grouped(runs),
                grouped(most_runs(default_budget))
            )
        } else {
            let is_long =
                runs > default_budget / SHORT_SHARE || figures > MOST_FIGURES / SHORT_SHARE;
            return Ok(Self { is_long, work: Box::new(work) });
        };
        Err(BadInput::new(why).into())
    }
}

struct Lane {
    name: &'static str,
    most_running: usize,
    most_waiting: usize,
    running: Arc<Semaphore>,
    waiting: Semaphore,
}

#[derive(Serialize, JsonSchema)]
pub struct Load {
    running: usize,
    waiting: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Status {
    short: Load,
    long: Load,
}

/// A client that leaves drops its request, and this with it.
struct StopOnDrop(Arc<Control>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl Lane {
    fn new(name: &'static str, most_running: usize, most_waiting: usize) -> Self {
        let (running, waiting) =
            (Arc::new(Semaphore::new(most_running)), Semaphore::new(most_waiting));
        Self { name, most_running, most_waiting, running, waiting }
    }

    fn load(&self) -> Load {
        Load {
            running: self.most_running - self.running.available_permits(),
            waiting: self.most_waiting - self.waiting.available_permits(),
        }
    }

    async fn run<T: Send + 'static>(
        &self,
        threads: usize,
        work: impl FnOnce(&Control) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let broken = |why: String| ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, why);
        let in_queue = self.waiting.try_acquire().map_err(|_| {
            let why = format!(
                "{} {} jobs are waiting already. Try again soon.",
                self.most_waiting, self.name
            );
            ApiError::new(StatusCode::SERVICE_UNAVAILABLE, why)
        })?;
        let turn = Arc::clone(&self.running).acquire_owned().await;
        drop(in_queue);
        let control = Arc::new(Control::default());
        let _until_the_client_leaves = StopOnDrop(Arc::clone(&control));
        let job = tokio::task::spawn_blocking(move || {
            let _until_the_work_ends = turn;
            thread_pool(threads)
                .map_err(|failure| broken(failure.to_string()))?
                .install(|| control.linked(|| work(&control)))
        });
        let too_long =
            format!("the job was stopped at the limit of {} minutes.", LONGEST.as_secs() / 60);
        let ended = tokio::time::timeout(LONGEST, job).await;
        ended
            .map_err(|_| ApiError::new(StatusCode::SERVICE_UNAVAILABLE, too_long))?
            .map_err(|panic| broken(panic.to_string()))?
    }
}

/// What the command line tells on standard error goes in a header, since the body is its standard output.
fn with_notes(mut response: Response, notes: &[String]) -> Response {
    const LONGEST_HEADER: usize = 2000;
    let ascii = |letter: char| if (' '..='~').contains(&letter) { letter } else { '?' };
    let notes: String = notes.join(" ").chars().take(LONGEST_HEADER).map(ascii).collect();
    if let Ok(notes) = HeaderValue::from_str(&notes)
        && !notes.is_empty()
    {
        response.headers_mut().insert("starbalance-notes", notes);
    }
    response
}

pub struct Jobs {
    short: Lane,
    long: Lane,
    threads: usize,
    pub folder: Arc<ServedFolder>,
}

impl Jobs {
    pub fn new(folder: ServedFolder, threads: usize) -> Self {
        Self {
            short: Lane::new("short", 8, 128),
            long: Lane::new("long", 4, 16),
            threads,
            folder: folder.into(),
        }
    }

    pub fn status(&self) -> Status {
        Status { short: self.short.load(), long: self.long.load() }
    }

    /// Takes one step of a job in its lane, and adds what the step tells to `notes`.
    async fn step<T: Send + 'static>(
        &self,
        lane: &Lane,
        notes: &mut Vec<String>,
        work: impl FnOnce(&Context) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let folder = Arc::clone(&self.folder);
        let in_context = move |control: &Control| {
            let (sender, told) = mpsc::channel();
            let tell = |note: &str| drop(sender.send(note.to_owned()));
            let done = work(&Context {
                tell: &tell,
                served: Some(&folder),
                ..Context::new(&folder.catalog, control)
            })?;
            Ok((done, told.try_iter().chain(control.take_notes()).collect::<Vec<_>>()))
        };
        let (done, told) = lane.run(self.threads, in_context).await?;
        notes.extend(told);
        Ok(done)
    }

    /// Checks a request as a short job, and goes straight on with it unless it is a long one.
    pub async fn answer(
        &self,
        plan: impl FnOnce(&Context) -> Result<Job, ApiError> + Send + 'static,
    ) -> Result<Response, ApiError> {
        enum Begun {
            Answered(Response),
            Long(Work),
        }
        let begin = |context: &Context| match plan(context)? {
            Job { is_long: true, work } => Ok(Begun::Long(work)),
            Job { work, .. } => work(context).map(Begun::Answered),
        };
        let mut notes = Vec::new();
        let response = match self.step(&self.short, &mut notes, begin).await? {
            Begun::Answered(response) => response,
            Begun::Long(work) => self.step(&self.long, &mut notes, work).await?,
        };
        Ok(with_notes(response, &notes))
    }
}
