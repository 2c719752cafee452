//! Detecting the discontinuities (cliffs) and plateaus (dead zones) of a sweep.
//!
//! Every point plays the same seeds (common random numbers), so on a true plateau the results are not
//! merely close but identical. That tells a plateau from noise. A coarse sweep makes any steep curve look
//! like a cliff, so each candidate is then bisected.

mod bisection;

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::Estimate;
use crate::RunError;
use crate::control::Control;
use crate::run::RunResult;
use crate::summary::Summary;
use bisection::Bisection;

/// A cliff is this many times as steep as the curve on either side.
const STEEPNESS: f64 = 8.0;
/// The standard errors that a step must exceed: enough for the many steps of a large sweep.
const LEAST_ERRORS: f64 = 5.0;
/// The share of the curve's height below which a step is not worth naming.
const LEAST_HEIGHT: f64 = 0.02;

/// The kinds of [`Feature`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    /// The mean jumps between two values that are close together.
    Cliff,
    /// The parameter changes nothing over a range.
    DeadZone,
}

/// A stretch of one axis, in one metric.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// Whether it is a cliff or a dead zone.
    pub shape: Shape,
    /// The metric's index in the schema.
    pub metric: usize,
    /// The index of the axis in the study.
    pub axis: usize,
    /// The parameter's value at the lower end.
    pub from: f64,
    /// The parameter's value at the upper end.
    pub to: f64,
    /// The metric's mean at those two ends, on the first curve that has the feature.
    pub means: [f64; 2],
    /// A point of that curve.
    pub point: usize,
    /// How many curves have it. There is one for each setting of the other axes.
    pub curves: usize,
}

#[derive(Clone, Copy)]
struct Step {
    width: f64,
    /// NaN where either end has no data.
    height: f64,
    error: f64,
    is_flat: bool,
}

impl Step {
    fn between(before: &Summary, after: &Summary, width: f64) -> Self {
        let mean = |end: &Summary| end.mean().unwrap_or(f64::NAN);
        let error = |end: &Summary| {
            end.estimate().and_then(Estimate::margin).map_or(f64::NAN, |margin| margin / 1.96)
        };
        let is_same = |[ours, theirs]: [Option<f64>; 2]| {
            ours.zip(theirs).is_some_and(|(a, b)| (a - b).abs() <= 1e-12 * mean(before).abs())
        };
        Self {
            width,
            height: (mean(after) - mean(before)).abs(),
            error: libm::hypot(error(before), error(after)),
            is_flat: before.n == after.n
                && is_same([before.mean(), after.mean()])
                && is_same([before.get("sd"), after.get("sd")])
                && is_same([before.get("min"), after.get("min")])
                && is_same([before.get("max"), after.get("max")]),
        }
    }

    fn is_proven(self) -> bool {
        !self.is_flat && self.height > LEAST_ERRORS * self.error
    }

    /// Whether this step is both much taller and much steeper than its neighbour. Asking for both keeps
    /// unevenly spaced values from making a cliff.
    fn is_much_steeper_than(self, other: Self) -> bool {
        let most = (other.height + 2.0 * other.error) * (self.width / other.width).max(1.0);
        other.is_flat || self.height > STEEPNESS * most
    }
}

/// What looks like a feature at the sweep's own values, which are called its stops. For a dead zone,
/// `edges` has the stop beyond each end at which the curve seems to leave it sharply.
struct Candidate {
    shape: Shape,
    from: usize,
    to: usize,
    edges: [Option<usize>; 2],
}

fn candidates(curve: &[(f64, &Summary)]) -> Vec<Candidate> {
    let steps: Vec<Step> = curve
        .windows(2)
        .map(|pair| Step::between(pair[0].1, pair[1].1, pair[1].0 - pair[0].0))
        .collect();
    let means = || curve.iter().filter_map(|(_, summary)| summary.mean());
    let height = means().fold(f64::NEG_INFINITY, f64::max) - means().fold(f64::INFINITY, f64::min);
    let tallest = steps.iter().map(|step| step.height).fold(0.0, f64::max);
    let around =
        |from: usize, to: usize| [from.checked_sub(1), Some(to).filter(|&to| to < steps.len())];
    let is_cliff = |at: usize| {
        let (step, sides) = (steps[at], around(at, at + 1));
        // At the end of a sweep, a curve such as 1/x drops as sharply as a cliff.
        let is_interior_or_by_plateau = sides.iter().all(Option::is_some)
            || sides.iter().flatten().any(|&side| steps[side].is_flat);
        step.is_proven()
            && step.height >= LEAST_HEIGHT * height
            && is_interior_or_by_plateau
            && sides.iter().flatten().all(|&side| step.is_much_steeper_than(steps[side]))
    };
    let cliff =
        |at: usize| Candidate { shape: Shape::Cliff, from: at, to: at + 1, edges: [None; 2] };
    let mut found: Vec<_> = (0..steps.len()).filter(|&at| is_cliff(at)).map(cliff).collect();
    let mut from = 0;
    for stretch in steps.chunk_by(|a, b| a.is_flat == b.is_flat) {
        let to = from + stretch.len();
        // A curve that only levels out, as a chance does towards 0, has no edge to its plateau.
        let is_edge = |&at: &usize| {
            is_cliff(at)
                || (to - from > 1 && steps[at].is_proven() && steps[at].height >= tallest / 2.0)
        };
        let [before, after] = around(from, to).map(|step| step.filter(is_edge));
        if stretch[0].is_flat && before.or(after).is_some() {
            found.push(Candidate {
                shape: Shape::DeadZone,
                from,
                to,
                edges: [before, after.map(|step| step + 1)],
            });
        }
        from = to;
    }
    found
}

impl RunResult {
    /// What [`Self::find_features`] has found; nothing before that.
    pub fn features(&self) -> &[Feature] {
        self.features.get().map_or(&[], Vec::as_slice)
    }

    /// The cliffs and dead zones, by axis, metric and position. The first call that is not stopped plays
    /// the few runs that bisection needs.
    pub fn find_features(&self, control: &Control) -> Result<&[Feature], RunError> {
        if let Some(found) = self.features.get() {
            return Ok(found);
        }
        let (control, candidates) = (&control.uncounted(), self.candidates());
        let mut bisection = Bisection::new(&self.study, control);
        let confirm = |(feature, edges): &(Feature, [Option<f64>; 2])| match feature.shape {
            Shape::Cliff => bisection.cliffs(feature.clone()),
            Shape::DeadZone => Vec::from_iter(bisection.dead_zone(feature.clone(), *edges)),
        };
        let found = candidates.iter().flat_map(confirm).collect();
        if !candidates.is_empty() {
            control.go_on()?;
        }
        Ok(self.features.get_or_init(|| found))
    }

    fn candidates(&self) -> Vec<(Feature, [Option<f64>; 2])> {
        let study = &self.study;
        let mut found = BTreeMap::new();
        for (axis, swept) in study.axes.iter().enumerate() {
            if swept.is_sampled
                || !study.parameter(swept).value_type.is_numeric()
                || !self.is_complete()
            {
                continue;
            }
            let (stride, count) = (study.stride(axis), swept.values.len());
            let mut stops: Vec<usize> =
                (0..count).filter(|&stop| !swept.values[stop].is_nan()).collect();
            stops.sort_by(|&a, &b| swept.values[a].total_cmp(&swept.values[b]));
            let starts_curve =
                |point: &usize| stops.len() > 2 && (point / stride).is_multiple_of(count);
            let starts = (0..study.points()).into_par_iter().filter(starts_curve);
            let on_curves = starts.flat_map_iter(|point| self.candidates_from(point, axis, &stops));
            for (ends, feature, edges) in on_curves.collect::<Vec<_>>() {
                let key = (axis, feature.metric, ends, feature.shape);
                found.entry(key).or_insert((feature, edges)).0.curves += 1;
            }
        }
        found.into_values().collect()
    }

    /// The candidates on each metric's curve that starts at `point`, each with the indices of its ends
    /// among `stops`.
    fn candidates_from(
        &self,
        point: usize,
        axis: usize,
        stops: &[usize],
    ) -> Vec<([usize; 2], Feature, [Option<f64>; 2])> {
        let (values, stride) = (&self.study.axes[axis].values, self.study.stride(axis));
        let mut found = Vec::new();
        for metric in 0..self.study.schema().metrics.len() {
            let at = |&stop: &usize| {
                (values[stop], &self.points[point + stop * stride].summaries[metric])
            };
            let curve: Vec<_> = stops.iter().map(at).collect();
            for Candidate { shape, from, to, edges } in candidates(&curve) {
                let ends = [from, to];
                let means = ends.map(|end| curve[end].1.mean().unwrap_or(f64::NAN));
                let [from, to] = ends.map(|end| curve[end].0);
                let feature = Feature { shape, metric, axis, from, to, means, point, curves: 0 };
                found.push((ends, feature, edges.map(|edge| edge.map(|stop| curve[stop].0))));
            }
        }
        found
    }
}
