//! Sharing the machine out. Each job has threads of its own, so the system lets none hold up another.

use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use schemars::JsonSchema;
use serde::Serialize;
use starbalance_analysis::{BadInput, Control, Study, grouped};
use tokio::sync::Semaphore;

use super::error::ApiError;
use crate::cli::thread_pool;

/// The most runs of a job, and of a short one, in default budgets: fewer for a model with slow runs.
const MOST_BUDGETS: u64 = 100;
const SHORT_SHARE: u64 = 20;
/// Points times metrics, which is what takes memory.
const MOST_FIGURES: u64 = 100_000;
const LONGEST: Duration = Duration::from_secs(600);

pub fn most_runs(study: &Study) -> u64 {
    MOST_BUDGETS * study.default_budget()
}

pub type Work = Box<dyn FnOnce(&Control) -> Result<Response, ApiError> + Send>;

/// A request that has been checked.
pub struct Job {
    is_long: bool,
    work: Work,
}

impl Job {
    pub fn short(
        work: impl FnOnce(&Control) -> Result<Response, ApiError> + Send + 'static,
    ) -> Self {
        Self { is_long: false, work: Box::new(work) }
    }

    /// Refuses more `runs` of a study than the service plays.
    pub fn of(
        study: &Study,
        runs: u64,
        work: impl FnOnce(&Control) -> Result<Response, ApiError> + Send + 'static,
    ) -> Result<Self, BadInput> {
        let (most, figures) =
            (most_runs(study), (study.points() * study.schema().metrics.len()) as u64);
        if figures > MOST_FIGURES {
            return Err(BadInput::new(format!(
                "points times metrics come to {}, and the service takes at most {}.",
                grouped(figures),
                grouped(MOST_FIGURES)
            )));
        }
        if runs > most {
            return Err(BadInput::new(format!(
                "this takes {} runs of `{}`, and the service plays at most {}. The command line has no such limit.",
                grouped(runs),
                study.schema().name,
                grouped(most)
            )));
        }
        Ok(Self {
            is_long: runs > study.default_budget() / SHORT_SHARE
                || figures > MOST_FIGURES / SHORT_SHARE,
            work: Box::new(work),
        })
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
fn with_notes(work: Work, control: &Control) -> Result<Response, ApiError> {
    let mut response = work(control)?;
    let ascii = |letter: char| match letter {
        ' '..='~' => letter,
        _ => '?',
    };
    let notes: String = control.take_notes().join(" ").chars().map(ascii).collect();
    if let Ok(notes) = HeaderValue::from_str(&notes)
        && !notes.is_empty()
    {
        response.headers_mut().insert("starbalance-notes", notes);
    }
    Ok(response)
}

pub struct Jobs {
    short: Lane,
    long: Lane,
    threads: usize,
}

impl Jobs {
    pub fn new(threads: usize) -> Self {
        Self { short: Lane::new("short", 8, 128), long: Lane::new("long", 4, 16), threads }
    }

    pub fn status(&self) -> Status {
        Status { short: self.short.load(), long: self.long.load() }
    }

    /// Checks a request as a short job, and goes straight on with it unless it is a long one.
    pub async fn answer(
        &self,
        plan: impl FnOnce() -> Result<Job, ApiError> + Send + 'static,
    ) -> Result<Response, ApiError> {
        enum Begun {
            Answered(Response),
            Long(Work),
        }
        let begin = |control: &Control| match plan()? {
            Job { is_long: true, work } => Ok(Begun::Long(work)),
            Job { work, .. } => with_notes(work, control).map(Begun::Answered),
        };
        match self.short.run(self.threads, begin).await? {
            Begun::Answered(response) => Ok(response),
            Begun::Long(work) => {
                self.long.run(self.threads, |control| with_notes(work, control)).await
            }
        }
    }
}
