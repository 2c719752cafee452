//! How a run unfolds: a few metrics, sampled at even times.

use crate::metric::{Metric, Outcome};
use crate::trace::Tracer;

/// A longer run is sampled at wider steps, so that a timeline's size is bounded.
pub const MOST_STEPS: u32 = 400;

/// The declaration of what a model reports over time.
#[derive(Clone, Debug)]
pub struct Timeline {
    /// What time is counted in, such as `day`.
    pub unit: String,
    /// The metrics that are sampled at each time.
    pub series: Vec<Metric>,
}

impl Timeline {
    /// A timeline with one series for each metric of `State`, and time counted in `unit`.
    pub fn of<State: Outcome>(unit: &str) -> Self {
        Self { unit: unit.to_owned(), series: State::declare() }
    }
}

/// From 0 to `duration`, both included.
pub(crate) fn times_up_to(duration: u32) -> Vec<u32> {
    let step = duration.div_ceil(MOST_STEPS).max(1);
    (0..duration).step_by(step as usize).chain([duration]).collect()
}

/// Turns the states that a run reports, whenever it likes, into one for each time.
pub(crate) struct Sampler<'a> {
    times_left: &'a [u32],
    state: Vec<f64>,
    samples: Vec<f64>,
}

impl<'a> Sampler<'a> {
    pub fn new(times: &'a [u32]) -> Self {
        Self { times_left: times, state: Vec::new(), samples: Vec::new() }
    }

    fn sample_before(&mut self, time: f64) {
        while self.times_left.first().is_some_and(|&next| f64::from(next) < time) {
            self.samples.extend(&self.state);
            self.times_left = &self.times_left[1..];
        }
    }

    pub fn finish(mut self) -> Vec<f64> {
        self.sample_before(f64::INFINITY);
        self.samples
    }
}

impl Tracer for Sampler<'_> {
    const OBSERVING: bool = true;

    fn observe<O: Outcome>(&mut self, time: f64, state: impl FnOnce() -> O) {
        self.sample_before(time);
        self.state.clear();
        self.state.extend(state().row().as_ref());
    }
}
