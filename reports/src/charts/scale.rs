//! An axis of a chart: its range, its ticks and their labels.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use starbalance_sim::{Metric, MetricKind};

use crate::numbers::fixed;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ticks {
    #[default]
    Any,
    Whole,
    Percent,
}

impl Ticks {
    /// For a metric's mean.
    pub fn of(metric: &Metric) -> Self {
        if metric.kind == MetricKind::Flag { Self::Percent } else { Self::Any }
    }
}

#[derive(Clone)]
pub struct Scale {
    pub start: f64,
    pub end: f64,
    pub ticks: Vec<(f64, String)>,
    pub is_continuous: bool,
}

/// The least and the greatest of some values.
pub fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| {
        [low.min(value), high.max(value)]
    })
}

impl Scale {
    /// From `low` to `high`, with ticks at 1, 2 or 5 times a power of ten.
    pub fn between([mut low, mut high]: [f64; 2], kind: Ticks) -> Self {
        if high - low <= 1e-9 * high.abs().max(low.abs()) {
            let reach = if low == 0.0 { 1.0 } else { low.abs() / 10.0 };
            (low, high) = (if low == 0.0 { 0.0 } else { low - reach }, high + reach);
        }
        let rough_step = ((high - low) / 8.0).max(if kind == Ticks::Whole { 1.0 } else { 1e-300 });
        let power = 10_f64.powf(rough_step.log10().floor());
        let step = [1.0, 2.0, 5.0]
            .map(|digit| digit * power)
            .into_iter()
            .find(|&step| step >= rough_step)
            .unwrap_or(10.0 * power);
        let decimals = -(step.log10() + 1e-9).floor() as i32;
        let label = |value: f64| match kind {
            Ticks::Percent => format!("{}%", fixed(100.0 * value, decimals - 2)),
            Ticks::Any | Ticks::Whole => fixed(value, decimals),
        };
        let steps = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        let ticks =
            steps.map(|count| count as f64 * step).map(|value| (value, label(value))).collect();
        Self { start: low, end: high, ticks, is_continuous: true }
    }

    /// As [`Self::between`], with some air at each end that is not a natural bound, and reaching
    /// down to 0 if that is near.
    pub fn around([low, high]: [f64; 2], kind: Ticks) -> Self {
        let air = (high - low) * 0.05;
        let low = if low >= 0.0 && low < high / 3.0 { 0.0 } else { low - air };
        let high = if kind == Ticks::Percent { (high + air).min(1.0) } else { high + air };
        Self::between([low, high], kind)
    }

    /// A slot for each name, centred on its position, and a label on every `stride`th.
    pub fn slots(names: Vec<String>, stride: usize) -> Self {
        let end = names.len() as f64 - 0.5;
        let ticks = names
            .into_iter()
            .enumerate()
            .step_by(stride)
            .map(|(at, name)| (at as f64, name))
            .collect();
        Self { start: -0.5, end, ticks, is_continuous: false }
    }

    /// Keeps the ticks at even multiples of the step, which are the rounder ones.
    pub fn drop_every_other_tick(&mut self) {
        let step = self.ticks[1].0 - self.ticks[0].0;
        self.ticks.retain(|&(tick, _)| (tick / step).round() % 2.0 == 0.0);
    }

    pub fn labels(&self) -> impl Iterator<Item = &String> {
        self.ticks.iter().map(|(_, label)| label)
    }

    /// How far along the scale a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        ((value - self.start) / (self.end - self.start)).clamp(0.0, 1.0)
    }
}

impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (f64::from(to - from) * self.share(*value)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let is_for_minor_lines = hint.weight().allow_light_points();
        self.ticks.iter().filter(|_| !is_for_minor_lines).map(|&(value, _)| value).collect()
    }

    fn range(&self) -> Range<f64> {
        self.start..self.end
    }
}

impl ValueFormatter<f64> for Scale {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks
            .iter()
            .find(|(tick, _)| tick == value)
            .map(|(_, label)| label.clone())
            .unwrap_or_default()
    }
}
