//! The progress bar of a long job.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use starbalance_analysis::Control;

const QUIET_START: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);
const LAYOUT: &str = "{wide_bar} {percent:>3}%  {human_pos} of {human_len} runs, {msg} left";

/// Does `job`, with a bar on standard error if that is a terminal and the job takes a while.
pub fn watching<T>(control: &Control, runs: u64, job: impl FnOnce() -> T) -> T {
    let (job_is_running, job_ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let outlasts = |wait| job_ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            let (start, before) = (Instant::now(), control.runs_played());
            if outlasts(QUIET_START) {
                let style = ProgressStyle::with_template(LAYOUT).expect("the layout is valid");
                let bar = ProgressBar::new(runs).with_style(style);
                while outlasts(REDRAW) {
                    let played = (control.runs_played() - before).max(1);
                    let seconds_left = start.elapsed().as_secs_f64()
                        * runs.saturating_sub(played) as f64
                        / played as f64;
                    bar.set_message(
                        HumanDuration(Duration::from_secs(seconds_left.ceil().min(1e12) as u64))
                            .to_string(),
                    );
                    bar.set_position(played);
                }
                bar.finish_and_clear();
            }
        });
        let _until_the_job_ends = job_is_running;
        job()
    })
}
