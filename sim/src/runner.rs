//! Spreads the seeds of many points over the threads, and hands the results back in order.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use rayon::prelude::*;

/// Seeds of one point, played by one thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    /// The index of the point (one setting of the parameters) within the job.
    pub point: usize,
    /// Consecutive seeds, starting at the first of a batch.
    pub seeds: Range<u64>,
    batch_seeds: u64,
}

impl Task {
    /// The seeds of each batch in turn. Only the last may be short.
    pub fn batches(&self) -> impl Iterator<Item = Range<u64>> {
        let (size, end) = (self.batch_seeds, self.seeds.end);
        self.seeds.clone().step_by(size as usize).map(move |start| start..end.min(start + size))
    }
}

/// The same seeds at each of a number of points.
#[derive(Clone, Debug)]
pub struct Job {
    /// The number of points, that is, of settings of the parameters.
    pub points: usize,
    /// The seeds that every point plays.
    pub seeds: Range<u64>,
    /// The model's [`Schema::batch_seeds`](crate::Schema::batch_seeds).
    pub batch_seeds: u64,
    /// Whether a task's result grows with its seeds, so that few may wait in memory.
    pub has_large_results: bool,
}

/// Results are taken between waves of tasks, so a killed job loses about two of these.
const WAVE_TIME: Duration = Duration::from_millis(500);

impl Job {
    /// The number of batches that a point's seeds fill, counting a short last one.
    pub fn batches_per_point(&self) -> u64 {
        (self.seeds.end - self.seeds.start).div_ceil(self.batch_seeds)
    }

    /// The number of batches over all points. They are numbered point by point, from 0.
    pub fn batches(&self) -> u128 {
        u128::from(self.batches_per_point()) * self.points as u128
    }

    /// The task that plays `batches` batches from `first_batch` on, or as many as its point has left.
    pub fn task(&self, first_batch: u128, batches: u64) -> Task {
        let per_point = u128::from(self.batches_per_point());
        let start = self.seeds.start + (first_batch % per_point) as u64 * self.batch_seeds;
        let seeds = start..self.seeds.end.min(start + batches * self.batch_seeds);
        Task { point: (first_batch / per_point) as usize, seeds, batch_seeds: self.batch_seeds }
    }

    /// The number of runs, over all points, in the batches before this one.
    pub fn runs_before(&self, batch: u128) -> u128 {
        let Task { point, seeds, .. } = self.task(batch, 0);
        point as u128 * u128::from(self.seeds.end - self.seeds.start)
            + u128::from(seeds.start - self.seeds.start)
    }

    /// Calls `play` for each task in parallel, and `take` with each result in the order of points
    /// and seeds, until either fails. A task is a power of two of a point's batches that starts at a
    /// multiple of it, or the start of one, so sums merged pairwise do not depend on the tasks.
    pub fn run<T: Send, Stop: Send>(
        &self,
        play: impl Fn(&Task) -> Result<T, Stop> + Sync,
        take: impl FnMut(&Task, T) -> ControlFlow<Stop> + Send,
    ) -> ControlFlow<Stop> {
        self.run_part(0..self.batches(), play, take)
    }

    /// As [`Self::run`], for some of the batches.
    pub fn run_part<T: Send, Stop: Send>(
        &self,
        mut left: Range<u128>,
        play: impl Fn(&Task) -> Result<T, Stop> + Sync,
        mut take: impl FnMut(&Task, T) -> ControlFlow<Stop> + Send,
    ) -> ControlFlow<Stop> {
        let threads = rayon::current_num_threads() as u64;
        // A wave has about as many tasks on many cores as on two, so that memory stays as small.
        let (most_batches, tasks_per_thread) = if self.has_large_results {
            (8, (8 / threads).max(1))
        } else {
            (256, (48 / threads).max(3))
        };
        // Two waves are in memory: one is taken while the next is played.
        let (mut played, mut task_batches) = (Vec::<(Task, Result<T, Stop>)>::new(), 1);
        while !(left.is_empty() && played.is_empty()) {
            let wave = self.wave(&mut left, task_batches, threads, tasks_per_thread);
            // A failure can be slow, so the tasks after one are skipped. The earliest is still reported.
            let first_failure = AtomicUsize::new(usize::MAX);
            let play_one = |(index, task): (usize, Task)| {
                let result = (index < first_failure.load(Relaxed)).then(|| play(&task))?;
                if result.is_err() {
                    first_failure.fetch_min(index, Relaxed);
                }
                Some((task, result))
            };
            let take_one = |(task, result)| match result {
                Ok(result) => take(&task, result),
                Err(failure) => ControlFlow::Break(failure),
            };
            let start = Instant::now();
            let (flow, next) = rayon::join(
                || played.into_iter().try_for_each(take_one),
                || wave.into_par_iter().enumerate().with_max_len(1).filter_map(play_one).collect(),
            );
            flow?;
            played = next;
            if first_failure.into_inner() < usize::MAX {
                left.start = left.end;
            }
            let in_time = task_batches as f64 * WAVE_TIME.div_duration_f64(start.elapsed());
            let fair_share = (left.end - left.start) / u128::from(16 * threads);
            task_batches = 1 << (in_time as u128).min(fair_share).clamp(1, most_batches).ilog2();
        }
        ControlFlow::Continue(())
    }

    /// Takes the next tasks off the batches that are `left`.
    fn wave(
        &self,
        left: &mut Range<u128>,
        task_batches: u64,
        threads: u64,
        tasks_per_thread: u64,
    ) -> Vec<Task> {
        const MOST_TASKS_PER_THREAD: u64 = 256;
        let (mut wave, mut seeds) = (Vec::new(), 0);
        let per_point = u128::from(self.batches_per_point());
        while !left.is_empty()
            && seeds < threads * tasks_per_thread * task_batches * self.batch_seeds
            && (wave.len() as u64) < threads * MOST_TASKS_PER_THREAD
        {
            let first = left.start % per_point;
            let aligned = 1 << (first | u128::from(task_batches)).trailing_zeros();
            let batches = (per_point - first).min(left.end - left.start).min(aligned);
            let task = self.task(left.start, batches as u64);
            seeds += task.seeds.end - task.seeds.start;
            left.start += batches;
            wave.push(task);
        }
        wave
    }
}
