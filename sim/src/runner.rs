//! Spreads the seeds of many points over rayon's threads, and hands the results back in order.

use std::ops::{ControlFlow, Range};

use rayon::prelude::*;

/// Seeds of one point, played by one thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub point: usize,
    pub seeds: Range<u64>,
    batch_seeds: u64,
}

impl Task {
    pub fn batches(&self) -> impl Iterator<Item = Range<u64>> {
        pieces(self.seeds.clone(), self.batch_seeds)
    }
}

fn pieces(seeds: Range<u64>, size: u64) -> impl Iterator<Item = Range<u64>> {
    seeds.clone().step_by(size as usize).map(move |start| start..seeds.end.min(start + size))
}

/// The same seeds at each of a number of points.
#[derive(Clone, Debug)]
pub struct Job {
    pub points: usize,
    pub seeds: Range<u64>,
    pub batch_seeds: u64,
    /// Whether a task's result grows with its seeds, so that few may wait in memory.
    pub has_large_results: bool,
}

impl Job {
    /// Calls `play` for each task in parallel, and `take` with each result in the order of points
    /// and seeds, until it breaks. A point's tasks hold the same power of two of batches, apart
    /// from the last, so that sums merged pairwise do not depend on the number of threads.
    pub fn run<T: Send, Stop: Send>(
        &self,
        play: impl Fn(&Task) -> T + Sync,
        mut take: impl FnMut(&Task, T) -> ControlFlow<Stop> + Send,
    ) -> ControlFlow<Stop> {
        let threads = rayon::current_num_threads() as u64;
        // A wave has about as many tasks on many cores as on two, so that memory stays as small.
        let (most_batches, tasks_per_thread) = if self.has_large_results {
            (8, (8 / threads).max(1))
        } else {
            (64, (96 / threads).max(3))
        };
        let batches = (self.seeds.end - self.seeds.start).div_ceil(self.batch_seeds);
        let fair_share = batches.saturating_mul(self.points as u64) / (16 * threads);
        let task_seeds = self.batch_seeds << fair_share.clamp(1, most_batches).ilog2();
        let mut tasks = (0..self.points).flat_map(|point| {
            let task = move |seeds| Task { point, seeds, batch_seeds: self.batch_seeds };
            pieces(self.seeds.clone(), task_seeds).map(task)
        });

        // Two waves are in memory: one is taken while the next is played.
        let smallest_task = task_seeds.min(self.seeds.end - self.seeds.start).max(1);
        let wave_seeds = most_batches * self.batch_seeds * tasks_per_thread;
        let wave_tasks = (threads * (wave_seeds / smallest_task).min(256)) as usize;
        let mut played: Vec<(Task, T)> = Vec::new();
        loop {
            let wave: Vec<Task> = tasks.by_ref().take(wave_tasks).collect();
            if wave.is_empty() && played.is_empty() {
                return ControlFlow::Continue(());
            }
            let play_one = |task: Task| {
                let result = play(&task);
                (task, result)
            };
            let (flow, next) = rayon::join(
                || played.into_iter().try_for_each(|(task, result)| take(&task, result)),
                || wave.into_par_iter().with_max_len(1).map(play_one).collect(),
            );
            flow?;
            played = next;
        }
    }
}
