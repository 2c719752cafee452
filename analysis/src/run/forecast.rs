//! Extrapolating a job's time and disk space from a small sample of its batches.

use std::ops::Range;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::partial::PartialSummary;
use super::progress::{Progress, job};
use crate::RunError;
use crate::control::Control;
use crate::rows::Rows;
use crate::study::Study;

/// The sample is at most one part in this many of the job.
const TRIAL_PART: u128 = 200;
const MOST_BATCHES: u128 = 64;
const TIME_LIMIT: Duration = Duration::from_millis(300);
/// In `summary.csv`, and once more while the job runs.
const BYTES_PER_SUMMARY: f64 = 300.0;

/// A chart's two files, and its copy in the report.
const BYTES_PER_CHART: f64 = 180_000.0;

type RowBytes<'a> = &'a dyn Fn(&Rows) -> std::io::Result<usize>;

/// What is left of a job, and what it is expected to take.
pub struct Forecast {
    /// The runs still to be played.
    pub runs: u64,
    /// None for a job of too few batches to try some.
    pub cost: Option<Cost>,
}

/// The expected time and disk space of a job.
pub struct Cost {
    /// Wall-clock time, with the threads that the job will have.
    pub seconds: f64,
    /// The size of the result folder.
    pub bytes: f64,
}

impl Forecast {
    /// Forecasts what is left to play, on rayon's current pool. `row_bytes` must encode rows as the job
    /// will.
    pub fn of(study: &Study, progress: &Progress, row_bytes: RowBytes, control: &Control) -> Self {
        let left = progress.batches_left();
        let [first, end] = [left.start, left.end].map(|batch| job(study, false).runs_before(batch));
        let runs = u64::try_from(end - first).unwrap_or(u64::MAX);
        let trials = ((left.end - left.start) / TRIAL_PART).min(MOST_BATCHES);
        // An error is ignored here, because the job will meet it again and keep the runs before it.
        let cost = (trials > 0).then(|| {
            cost(study, left, trials, (end - first) as f64, row_bytes, &control.uncounted()).ok()
        });
        Self { runs, cost: cost.flatten() }
    }
}

fn cost(
    study: &Study,
    left: Range<u128>,
    trials: u128,
    runs: f64,
    row_bytes: RowBytes,
    control: &Control,
) -> Result<Cost, RunError> {
    let (job, start) = (job(study, false), Instant::now());
    // Steps of the golden ratio are evenly spread however few are taken, and never line up with an axis
    // of the grid.
    let batch_of = |trial: u64| {
        let share = ((trial as f64 + 0.5) * 0.618_033_988_749_895).fract();
        (left.start + (share * (left.end - left.start) as f64) as u128).min(left.end - 1)
    };
    let play = |trial: u64| {
        let (task, begun) = (job.task(batch_of(trial), 1), Instant::now());
        let mut columns = vec![Vec::new(); study.schema().metrics.len()];
        let (partial, fault) = PartialSummary::play(study, &task, control, &mut columns)?;
        control.go_on()?;
        fault.map_or(Ok(partial), Err)?.summarise(study);
        Ok::<_, RunError>((task, columns, begun.elapsed()))
    };
    // Each batch is timed twice, because a script's start or a stall of the machine would otherwise be
    // multiplied by thousands.
    let best_of_two = |trial: u64| {
        let ((.., first), (task, columns, second)) = (play(trial)?, play(trial)?);
        Ok((task, columns, first.min(second)))
    };
    let in_time = |&trial: &u64| trial == 0 || start.elapsed() < TIME_LIMIT;
    let played: Vec<_> = (0..trials as u64)
        .into_par_iter()
        .filter(in_time)
        .map(best_of_two)
        .collect::<Result<_, RunError>>()?;
    let (mut rows, mut busy) = (Rows::new(study), Duration::ZERO);
    for (task, columns, taken) in played {
        rows.add(task.point, task.seeds, &columns, 0);
        busy += taken;
    }
    let begun = Instant::now();
    let row_bytes = row_bytes(&rows).map_err(RunError::Rows)?;
    busy += begun.elapsed();
    let (times, threads) = (runs / rows.count() as f64, rayon::current_num_threads());
    let cores =
        std::thread::available_parallelism().map_or(threads, |cores| threads.min(cores.get()));
    let summaries = runs / study.seed_count() as f64 * study.schema().metrics.len() as f64;
    Ok(Cost {
        seconds: busy.as_secs_f64() * times / cores as f64,
        bytes: row_bytes as f64 * times
            + summaries * BYTES_PER_SUMMARY
            + study.schema().metrics.len() as f64 * BYTES_PER_CHART,
    })
}
