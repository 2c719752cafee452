//! Watching a job from another thread, and stopping it.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use starbalance_sim::Prepared;

use crate::rare::Runs;
use crate::run::RunError;
use crate::study::Study;

#[derive(Debug, Default)]
pub struct Control {
    played: AtomicU64,
    stopped: AtomicBool,
}

impl Control {
    pub fn runs_played(&self) -> u64 {
        self.played.load(Relaxed)
    }

    /// The job ends soon. Tells whether it was stopped already.
    pub fn stop(&self) -> bool {
        self.stopped.swap(true, Relaxed)
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// An error once the job is stopped.
    pub fn go_on(&self) -> Result<(), RunError> {
        if self.is_stopped() { Err(RunError::Stopped) } else { Ok(()) }
    }

    pub(crate) fn count(&self, runs: u64) {
        self.played.fetch_add(runs, Relaxed);
    }

    /// Plays one batch of a job that has no answer unless it is played to its end.
    pub(crate) fn play(
        &self,
        study: &Study,
        model: &dyn Prepared,
        seeds: Range<u64>,
        runs: &mut Runs,
    ) -> Result<(), RunError> {
        self.go_on()?;
        self.count(seeds.end - seeds.start);
        Ok(runs.play(study, model, seeds, false)?)
    }
}
