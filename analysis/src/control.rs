//! Watching a job from another thread, and stopping it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use starbalance_sim::caller::Caller;

use crate::RunError;

#[derive(Debug, Default)]
pub struct Control {
    played: AtomicU64,
    caller: Caller,
}

impl Control {
    pub fn runs_played(&self) -> u64 {
        self.played.load(Relaxed)
    }

    /// The job ends soon. Tells whether it was stopped already.
    pub fn stop(&self) -> bool {
        self.caller.stop()
    }

    pub fn is_stopped(&self) -> bool {
        self.caller.is_stopped()
    }

    /// An error once the job is stopped.
    pub fn go_on(&self) -> Result<(), RunError> {
        if self.is_stopped() { Err(RunError::Stopped) } else { Ok(()) }
    }

    /// Lets a stop reach into the runs that `work` plays on this thread. They then end with a fault,
    /// which is why a stop counts for more than what `work` returns.
    pub fn attend<T>(&self, work: impl FnOnce() -> T) -> Result<T, RunError> {
        self.go_on()?;
        let outcome = self.linked(work);
        self.go_on().map(|()| outcome)
    }

    /// As [`Self::attend`], for work that has something to keep after a stop.
    pub fn linked<T>(&self, work: impl FnOnce() -> T) -> T {
        self.caller.during(work)
    }

    /// What the model has had to say to the user so far.
    pub fn take_notes(&self) -> Vec<String> {
        self.caller.take_notes()
    }

    /// For runs of the same job that are no part of its progress.
    pub(crate) fn uncounted(&self) -> Self {
        Self { caller: self.caller.clone(), ..Self::default() }
    }

    pub(crate) fn count(&self, runs: u64) {
        self.played.fetch_add(runs, Relaxed);
    }
}
