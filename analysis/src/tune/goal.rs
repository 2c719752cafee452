//! Goal programming (Charnes and Cooper, 1961): each target at each point is a goal, with a piecewise
//! linear loss for missing it.
//!
//! The search sees a figure as its *offset*, which is 0 where it aims and ±1 at the ends of the band.

use starbalance_sim::{Metric, MetricKind};

use crate::target::{Band, Stat};

/// An offset within this counts as the middle.
pub(super) const CENTRED: f64 = 0.125;
/// Each is an offset, and the slope that the loss gains from there on. The steep outer slopes make
/// staying inside every band count for more than centring in any.
pub(super) const LOSS_HINGES: [(f64, f64); 3] = [(0.0, 1.0), (0.5, 10.0), (0.9, 100.0)];
/// The loss for moving one parameter across its whole range.
pub(super) const CHANGE_COST: f64 = 0.05;
/// A figure is far from its band if it is this many times too large or too small.
const FAR: f64 = 1000.0;
/// The miss of a setting that is illegal, or where the metric never applies.
const INFEASIBLE_MISS: f64 = 1e12;

/// One target at one point.
#[derive(Clone, Debug)]
pub(super) struct Goal {
    pub target: usize,
    /// An index into the evaluator's points.
    pub point_index: usize,
    /// An index into the evaluator's requests.
    pub request: usize,
    pub stat: Stat,
    pub band: Band,
    /// The figure at which the offset is 0.
    pub aim: f64,
    pub half_width: f64,
    /// The offset that costs nothing, where the current rules already meet a band with one end.
    pub slack: f64,
    /// Below 1 for a target that the search has given up.
    pub weight: f64,
}

impl Goal {
    /// Sets the aim to the middle of the band. For a band with one end, the aim is a little inside that
    /// end: by 5%, or by more if the confirmation's `noise` needs it. If the end is 0, the 5% are of
    /// `size`.
    pub fn set_aim(&mut self, metric: &Metric, size: f64, noise: f64) {
        let is_share = metric.kind == MetricKind::Flag;
        let or_tiny = |width: f64| if width > 0.0 { width } else { 1e-9 };
        let margin = |end: f64| {
            let scale = if is_share { end.min(1.0 - end) } else { end.abs() };
            or_tiny((0.05 * if scale > 0.0 { scale } else { size }).max(5.0 * noise))
        };
        (self.aim, self.half_width) = match (self.band.min, self.band.max) {
            (Some(min), Some(max)) => {
                (min.midpoint(max), or_tiny(((max - min) / 2.0).max(1e-6 * max.abs())))
            }
            (Some(min), None) => (min + margin(min), margin(min)),
            (None, max) => max.map_or((0.0, 1.0), |max| (max - margin(max), margin(max))),
        };
    }

    pub fn is_one_sided(&self) -> bool {
        self.sides().count() == 1
    }

    /// A figure's distance from the aim, in half-widths of the band. Far from a band above 0 the scale
    /// turns logarithmic, so that a figure that is many orders off still has a slope to follow.
    pub fn offset(&self, value: f64) -> f64 {
        let linear = |value: f64| (value - self.aim) / self.half_width;
        let orders =
            |end: f64| (end / self.half_width).max(1.0) * (libm::log(value) - libm::log(end));
        let offset = match (self.band.min.map(|min| min / FAR), self.band.max.map(|max| max * FAR))
        {
            (Some(low), _) if 0.0 < value && value < low => linear(value) + orders(low),
            (_, Some(high)) if 0.0 < high && high < value => linear(high) + orders(high),
            _ => linear(value),
        };
        offset.clamp(-INFEASIBLE_MISS / 2.0, INFEASIBLE_MISS / 2.0)
    }

    /// Turns the standard error of a figure into that of its offset.
    pub fn noise(&self, value: f64, error: f64) -> f64 {
        self.offset(value + error) - self.offset(value)
    }

    /// The signs of the offsets that count against it.
    pub fn sides(&self) -> impl Iterator<Item = f64> {
        [self.band.min.map(|_| -1.0), self.band.max.map(|_| 1.0)].into_iter().flatten()
    }

    /// How far an offset lies on a side that counts against the goal, beyond the slack.
    pub fn miss(&self, offset: f64) -> f64 {
        if offset.is_nan() {
            INFEASIBLE_MISS
        } else {
            self.sides().map(|side| side * offset - self.slack).fold(0.0, f64::max)
        }
    }

    pub fn loss(&self, miss: f64) -> f64 {
        self.weight
            * LOSS_HINGES.iter().map(|(from, slope)| slope * (miss - from).max(0.0)).sum::<f64>()
    }
}
