//! Looking between two stops of a sweep.

use std::collections::HashMap;

use starbalance_sim::ValueType;

use super::Feature;
use crate::control::Control;
use crate::measure::{Blocks, Gauge, measure};
use crate::study::{DEFAULT_SEEDS, Study};
use crate::summary::Moments;

const HALVINGS: usize = 7;
/// The settings that may be played beyond a quarter of the sweep's points.
const SPARE_SETTINGS: usize = 100;

pub(super) struct Zoom<'a> {
    study: &'a Study,
    control: &'a Control,
    /// By point, axis and value.
    seen: HashMap<(usize, usize, u64), Vec<Moments>>,
}

impl<'a> Zoom<'a> {
    pub fn new(study: &'a Study, control: &'a Control) -> Self {
        Self { study, control, seen: HashMap::new() }
    }

    /// A feature's metric elsewhere on its curve. None if that cannot be played, or would take too long.
    fn at(&mut self, feature: &Feature, value: f64) -> Option<Moments> {
        let (study, key) = (self.study, (feature.point, feature.axis, value.to_bits()));
        if !self.seen.contains_key(&key) && self.seen.len() < SPARE_SETTINGS + study.points() / 4 {
            let values =
                study.values_with(feature.point, Some((study.axes[feature.axis].parameter, value)));
            let gauges = Gauge::for_moments(0..study.schema().metrics.len());
            let blocks = Blocks::whole(
                study.seeds.start..study.seeds.end.min(study.seeds.start + 2 * DEFAULT_SEEDS),
            );
            let measured = measure(study, &[values], blocks, &gauges, self.control).ok()?;
            self.seen.insert(
                key,
                measured.into_iter().flatten().flatten().map(|each| each.moments).collect(),
            );
        }
        Some(self.seen.get(&key)?[feature.metric])
    }

    fn mean(&mut self, feature: &Feature, value: f64) -> Option<f64> {
        self.at(feature, value)?.mean()
    }

    /// None if no value lies between.
    fn between(&self, feature: &Feature, from: f64, to: f64, share: f64) -> Option<f64> {
        let value = from + share * (to - from);
        let is_whole =
            self.study.parameter(&self.study.axes[feature.axis]).value_type == ValueType::Whole;
        let value = if is_whole { value.round() } else { crate::to_digits(value, 10) };
        Some(value).filter(|&value| value != from && value != to)
    }

    /// A true cliff keeps most of its height however closely one looks.
    pub fn cliff(&mut self, mut cliff: Feature) -> Option<Feature> {
        let height = (cliff.means[1] - cliff.means[0]).abs();
        for _ in 0..HALVINGS {
            let Some(middle) = self.between(&cliff, cliff.from, cliff.to, 0.5) else { break };
            let [before, between, after] =
                [cliff.from, middle, cliff.to].map(|value| self.mean(&cliff, value));
            let [before, between, after] = [before?, between?, after?];
            if (between - before).abs() > (after - between).abs() {
                (cliff.to, cliff.means) = (middle, [before, between]);
            } else {
                (cliff.from, cliff.means) = (middle, [between, after]);
            }
            if (cliff.means[1] - cliff.means[0]).abs() < 0.6 * height {
                return None;
            }
        }
        Some(cliff)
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
