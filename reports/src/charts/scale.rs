//! An axis of a chart: its range, its ticks and their labels.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use starbalance_analysis::histogram::needs_logarithm;
use starbalance_sim::{Metric, MetricKind};

use crate::numbers::{fixed, significant};

/// Where the ticks of an axis may stand, and how they are written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ticks {
    /// At any round number.
    #[default]
    Any,
    /// At whole numbers only.
    Whole,
    /// At round shares, written as percentages.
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
    pub is_log: bool,
}

/// The least and the greatest of some values.
pub fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    values.into_iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| {
        [low.min(value), high.max(value)]
    })
}

/// Whether the figures that a chart is about call for a logarithmic scale.
pub fn spans_orders(values: impl IntoIterator<Item = f64>) -> bool {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let last = values.len().saturating_sub(1);
    last > 0 && needs_logarithm([0, last / 2, last].map(|index| values[index]))
}

impl Scale {
    /// Over the `values` above 0, with ticks at powers of ten, and this share of `padding` at each end.
    pub fn logarithmic(
        values: impl IntoIterator<Item = f64>,
        kind: Ticks,
        padding: [f64; 2],
    ) -> Self {
        let drawn = values.into_iter().filter(|&value| value > 0.0 && value.is_finite());
        let [low, high] = extent(drawn.map(f64::log10));
        let ends = [
            (low - padding[0] * (high - low)).max(-307.0),
            (high + padding[1] * (high - low)).min(308.0),
        ];
        let tick = |(power, _): (f64, String)| {
            let value = 10_f64.powf(power);
            let label = match kind {
                Ticks::Percent if power >= -6.0 => significant(100.0 * value, 1) + "%",
                Ticks::Percent => format!("1e{}%", power + 2.0),
                _ if (-3.0..=6.0).contains(&power) => significant(value, 1),
                _ => format!("1e{power}"),
            };
            (kind != Ticks::Percent || power <= 0.0).then_some((value, label))
        };
        let ticks = Self::between(ends, Ticks::Whole).ticks.into_iter().filter_map(tick).collect();
        let [start, end] = ends.map(|power| 10_f64.powf(power));
        Self { start, end, ticks, is_continuous: true, is_log: true }
    }

    /// For some `means` and all that is `drawn` with them: as [`Self::around`], or else by logarithm.
    pub fn for_means(
        means: impl IntoIterator<Item = f64>,
        drawn: impl IntoIterator<Item = f64>,
        kind: Ticks,
    ) -> Self {
        let drawn = drawn.into_iter().filter(|value| value.is_finite());
        match spans_orders(means) {
            true => Self::logarithmic(drawn, kind, [0.05; 2]),
            false => Self::around(
                Some(extent(drawn)).filter(|[low, high]| low <= high).unwrap_or([0.0; 2]),
                kind,
            ),
        }
    }

    /// For the values of a parameter, with this share of `padding` at each end.
    pub fn for_stops(values: &[f64], kind: Ticks, padding: f64) -> Self {
        let [low, high] = extent(values.iter().copied());
        match spans_orders(values.iter().copied()) {
            true => Self::logarithmic([low, high], kind, [padding; 2]),
            false => {
                Self::between([low - padding * (high - low), high + padding * (high - low)], kind)
            }
        }
    }

    /// The name of an axis with this scale.
    pub fn named(&self, name: &str) -> String {
        if self.is_log { format!("{name}, log scale") } else { name.to_owned() }
    }

    /// A value's position on a linear scale.
    fn linear(&self, value: f64) -> f64 {
        if self.is_log { value.max(0.0).log10() } else { value }
    }

    /// The value that lies a share of the way along the scale.
    pub fn at(&self, share: f64) -> f64 {
        let position =
            self.linear(self.start) + share * (self.linear(self.end) - self.linear(self.start));
        if self.is_log { 10_f64.powf(position) } else { position }
    }

    /// From `low` to `high`, with ticks at 1, 2 or 5 times a power of ten.
    pub fn between([mut low, mut high]: [f64; 2], kind: Ticks) -> Self {
        if high - low <= 1e-9 * high.abs().max(low.abs()) {
            let reach = if low == 0.0 { 1.0 } else { low.abs() / 10.0 };
            (low, high) = (if low == 0.0 { 0.0 } else { low - reach }, high + reach);
        }
        let rough_step = ((high - low) / 8.0).max(if kind == Ticks::Whole { 1.0 } else { 1e-307 });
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
        Self { start: low, end: high, ticks, is_continuous: true, is_log: false }
    }

    /// As [`Self::between`], with some padding at each end that is not a natural bound, and reaching
    /// down to 0 if that is near.
    pub fn around([low, high]: [f64; 2], kind: Ticks) -> Self {
        let padding = (high - low) * 0.05;
        let low = if low >= 0.0 && low < high / 3.0 { 0.0 } else { low - padding };
        let high = if kind == Ticks::Percent { (high + padding).min(1.0) } else { high + padding };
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
        Self { start: -0.5, end, ticks, is_continuous: false, is_log: false }
    }

    /// Keeps the ticks at even multiples of the step, which are the rounder ones.
    pub fn drop_every_other_tick(&mut self) {
        let positions: Vec<f64> = self.ticks.iter().map(|&(tick, _)| self.linear(tick)).collect();
        let mut are_even = positions
            .iter()
            .map(|position| (position / (positions[1] - positions[0])).round() % 2.0 == 0.0);
        self.ticks.retain(|_| are_even.next() == Some(true));
    }

    pub fn labels(&self) -> impl Iterator<Item = &String> {
        self.ticks.iter().map(|(_, label)| label)
    }

    /// How far along the scale a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let [value, start, end] = [value, self.start, self.end].map(|each| self.linear(each));
        ((value - start) / (end - start)).clamp(0.0, 1.0)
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
