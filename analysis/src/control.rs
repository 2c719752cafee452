//! Progress and cancellation: watching a job from another thread, and stopping it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use starbalance_sim::caller::Caller;

use crate::RunError;

/// The handle that a job shares with those who may watch or stop it.
#[derive(Debug, Default)]
pub struct Control {
    played: AtomicU64,
    caller: Caller,
}

impl Control {
    /// The runs that the job has started so far.
    pub fn runs_played(&self) -> u64 {
        self.played.load(Relaxed)
    }

    /// Tells the job to end soon, and returns whether it had been told already.
    pub fn stop(&self) -> bool {
        self.caller.stop()
    }

    /// Whether the job has been told to end.
    pub fn is_stopped(&self) -> bool {
        self.caller.is_stopped()
    }

    /// Fails with [`RunError::Stopped`] once the job has been told to end.
    pub fn go_on(&self) -> Result<(), RunError> {
        if self.is_stopped() { Err(RunError::Stopped) } else { Ok(()) }
    }

    /// Calls `work` so that a stop interrupts the runs that it plays on this thread. An interrupted run
    /// ends with a fault, so after a stop this returns [`RunError::Stopped`] whatever `work` gave.
    pub fn attend<T>(&self, work: impl FnOnce() -> T) -> Result<T, RunError> {
        self.go_on()?;
        let outcome = self.linked(work);
        self.go_on().map(|()| outcome)
    }

    /// As [`Self::attend`], but returns what `work` gave even after a stop.
    pub fn linked<T>(&self, work: impl FnOnce() -> T) -> T {
        self.caller.during(work)
    }

    /// Takes the warnings that the model has raised for the user since the last call.
    pub fn take_notes(&self) -> Vec<String> {
        self.caller.take_notes()
    }

    /// A handle that stops with this one, for extra runs that should not count as progress.
    pub(crate) fn uncounted(&self) -> Self {
        Self { caller: self.caller.clone(), ..Self::default() }
    }

    pub(crate) fn count(&self, runs: u64) {
        self.played.fetch_add(runs, Relaxed);
    }
}
