//! Bisection between two values of a sweep, to tell a discontinuity from a steep slope and to find the
//! ends of a plateau.

use std::cell::OnceCell;
use std::collections::HashMap;

use starbalance_sim::ValueType;

use super::{Feature, STEEPNESS};
use crate::control::Control;
use crate::measure::{Blocks, MetricRequest, measure};
use crate::study::{DEFAULT_SEEDS, Study};
use crate::summary::Sums;

const HALVINGS: usize = 7;
/// The settings that may be played beyond a quarter of the sweep's points.
const SPARE_SETTINGS: usize = 200;
/// A half of a step is bisected further if it has this share of the step's height.
const LEAST_PART: f64 = 0.08;
/// A cliff keeps this share of its height over the last two halvings, where a slope keeps a quarter.
const LEAST_KEPT: f64 = 0.6;

pub(super) struct Bisection<'a> {
    study: &'a Study,
    /// Made only if a run is needed.
    piloted: OnceCell<Study>,
    control: &'a Control,
    /// By point, axis and value.
    seen: HashMap<(usize, usize, u64), Vec<Sums>>,
}

impl<'a> Bisection<'a> {
    pub fn new(study: &'a Study, control: &'a Control) -> Self {
        Self { study, piloted: OnceCell::new(), control, seen: HashMap::new() }
    }

    /// A feature's metric elsewhere on its curve. None if that cannot be played, or would take too long.
    fn at(&mut self, feature: &Feature, value: f64) -> Option<Sums> {
        let (study, key) = (self.study, (feature.point, feature.axis, value.to_bits()));
        if !self.seen.contains_key(&key) && self.seen.len() < SPARE_SETTINGS + study.points() / 4 {
            let values =
                study.values_with(feature.point, Some((study.axes[feature.axis].parameter, value)));
            let requests = MetricRequest::for_moments(0..study.schema().metrics.len());
            let blocks = Blocks::whole(
                study.seeds.start..study.seeds.end.min(study.seeds.start + 2 * DEFAULT_SEEDS),
            );
            let study = self.piloted.get_or_init(|| study.piloted(study.runs(), self.control));
            let measured = measure(study, &[values], blocks, &requests, self.control).ok()?;
            self.seen.insert(
                key,
                measured.into_iter().flatten().flatten().map(|each| each.sums).collect(),
            );
        }
        Some(self.seen.get(&key)?[feature.metric].clone())
    }

    fn mean(&mut self, feature: &Feature, value: f64) -> Option<f64> {
        self.at(feature, value)?.mean()
    }

    /// The value that lies a share of the way between two others. None if it would round to one of them.
    fn between(&self, feature: &Feature, from: f64, to: f64, share: f64) -> Option<f64> {
        let value = from + share * (to - from);
        let is_whole =
            self.study.parameter(&self.study.axes[feature.axis]).value_type == ValueType::Whole;
        let value = if is_whole { value.round() } else { crate::text::to_digits(value, 10) };
        Some(value).filter(|&value| value != from && value != to)
    }

    /// The cliffs in a step. A true one keeps most of its height however closely one looks.
    pub fn cliffs(&mut self, step: Feature) -> Vec<Feature> {
        let height = |step: &Feature| (step.means[1] - step.means[0]).abs();
        let least = LEAST_PART * height(&step);
        // Each part has the heights of the parts that it was halved from.
        let (mut parts, mut cliffs) = (vec![(step, Vec::new())], Vec::new());
        while let Some((part, mut heights)) = parts.pop() {
            heights.push(height(&part));
            let middle =
                self.between(&part, part.from, part.to, 0.5).filter(|_| heights.len() <= HALVINGS);
            let Some(middle) = middle else {
                let earlier = heights[heights.len().saturating_sub(3)];
                let is_sharp = height(&part) >= LEAST_KEPT * earlier || self.has_level_sides(&part);
                cliffs.extend(is_sharp.then_some(part));
                continue;
            };
            let ends = [part.from, middle, part.to];
            let [Some(before), Some(between), Some(after)] = ends.map(|end| self.mean(&part, end))
            else {
                continue;
            };
            let halves = [
                Feature { from: middle, means: [between, after], ..part.clone() },
                Feature { to: middle, means: [before, between], ..part },
            ];
            let tall = halves.into_iter().filter(|half| height(half) >= least);
            parts.extend(tall.map(|half| (half, heights.clone())));
        }
        cliffs
    }

    /// Whether the curve is nearly level just before and just after a step.
    fn has_level_sides(&mut self, step: &Feature) -> bool {
        let (width, height) = (step.to - step.from, (step.means[1] - step.means[0]).abs());
        let legal = self.study.parameter(&self.study.axes[step.axis]).legal;
        [step.from - width, step.to + width].into_iter().zip(step.means).all(|(beside, mean)| {
            let beside = self.mean(step, beside.clamp(legal.low, legal.high));
            beside.is_some_and(|beside| STEEPNESS * (beside - mean).abs() < height)
        })
    }

    /// Widens a zone to its true ends, and keeps it if the curve leaves one of them at once.
    pub fn dead_zone(&mut self, mut zone: Feature, edges: [Option<f64>; 2]) -> Option<Feature> {
        let [before, after] = [(zone.from, edges[0]), (zone.to, edges[1])]
            .map(|(end, beyond)| self.sharp_end(&zone, end, beyond?));
        (zone.from, zone.to) = (before.unwrap_or(zone.from), after.unwrap_or(zone.to));
        before.or(after).map(|_| zone)
    }

    fn sharp_end(&mut self, zone: &Feature, end: f64, beyond: f64) -> Option<f64> {
        let (mut inside, mut outside) = (end, beyond);
        if self.between(zone, inside, outside, 0.5).is_none() {
            return Some(end);
        }
        let plateau = self.at(zone, end)?;
        for _ in 0..HALVINGS {
            let Some(middle) = self.between(zone, inside, outside, 0.5) else { break };
            *(if self.at(zone, middle)? == plateau { &mut inside } else { &mut outside }) = middle;
        }
        let near = self.between(zone, outside, beyond, 1.0 / 8.0).unwrap_or(outside);
        let [at_near, at_beyond] = [near, beyond].map(|value| {
            Some(((self.mean(zone, value)? - plateau.mean()?) / (value - inside)).abs())
        });
        (at_near? >= at_beyond? / 2.0).then_some(inside)
    }
}
