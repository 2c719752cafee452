//! The progress bar of a long job.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use starbalance_analysis::Control;

const QUIET_START: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);
const LAYOUT: &str = "{wide_bar} {percent:>3}%  {human_pos} of {human_len} runs, {eta} left";

/// Does `job`, with a bar on standard error if that is a terminal and the job takes a while.
pub fn watching<T>(control: &Control, runs: u64, job: impl FnOnce() -> T) -> T {
    let (job_is_running, job_ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let outlasts = |wait| job_ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if outlasts(QUIET_START) {
                let style = ProgressStyle::with_template(LAYOUT).expect("the layout is valid");
                let bar =
                    ProgressBar::new(runs).with_style(style).with_position(control.runs_played());
                bar.reset_eta();
                while outlasts(REDRAW) {
                    bar.set_position(control.runs_played());
                }
                bar.finish_and_clear();
            }
        });
        let _until_the_job_ends = job_is_running;
        job()
    })
}
