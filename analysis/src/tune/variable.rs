//! A decision variable: a parameter that the search may move, scaled to run from 0 to 1.

use starbalance_sim::Parameter;

use crate::varied::{Levels, Varied, between};

/// A range whose upper end is over this many times its lower end is searched on a logarithmic scale.
const LOG_SCALE_RATIO: f64 = 50.0;

#[derive(Clone, Debug)]
pub(super) struct Variable {
    pub parameter: usize,
    /// The value in the designer's rules, or the nearest that the range allows.
    pub original: f64,
    /// Sorted, if they are numbers.
    levels: Levels,
    /// Whether its values lie on a scale; a category's do not.
    pub is_ordered: bool,
}

impl Variable {
    pub fn new(varied: &Varied, parameter: &Parameter, current: f64) -> Self {
        let (mut levels, mut is_ordered) =
            (varied.levels.clone(), parameter.value_type.is_numeric());
        match &mut levels {
            Levels::Listed(values) => {
                is_ordered &= values.iter().all(|value| !value.is_nan());
                values.sort_by(f64::total_cmp);
            }
            Levels::Between { low, high, is_log, .. } => {
                *is_log |= *low > 0.0 && *high > LOG_SCALE_RATIO * *low
            }
        }
        let mut variable =
            Self { parameter: varied.parameter, original: current, levels, is_ordered };
        if !variable.allows(current) {
            variable.original =
                variable.value(if current.is_nan() { 0.5 } else { variable.position(current) });
        }
        variable
    }

    fn allows(&self, value: f64) -> bool {
        match &self.levels {
            Levels::Between { low, high, .. } => (low..=high).contains(&&value),
            Levels::Listed(values) => values.iter().any(|own| own.total_cmp(&value).is_eq()),
        }
    }

    pub fn is_continuous(&self) -> bool {
        matches!(self.levels, Levels::Between { is_whole: false, .. })
    }

    pub fn options(&self) -> &[f64] {
        match &self.levels {
            Levels::Listed(values) => values,
            Levels::Between { .. } => &[],
        }
    }

    pub fn position(&self, value: f64) -> f64 {
        let share = match self.levels {
            Levels::Between { low, high, is_log: true, .. } => {
                (libm::log(value.max(low)) - libm::log(low)) / (libm::log(high) - libm::log(low))
            }
            Levels::Between { low, high, .. } => (value - low) / (high - low),
            Levels::Listed(ref values) => {
                values.partition_point(|own| own.total_cmp(&value).is_lt()) as f64
                    / (values.len() - 1) as f64
            }
        };
        share.clamp(0.0, 1.0)
    }

    /// The nearest value that it can take.
    pub fn value(&self, position: f64) -> f64 {
        let share = position.clamp(0.0, 1.0);
        match self.levels {
            Levels::Between { low, high, is_whole, is_log } => {
                let value = between([low, high], share, is_log);
                let value =
                    if is_whole { value.round() } else { crate::text::to_digits(value, 12) };
                value.clamp(low, high) + 0.0
            }
            Levels::Listed(ref values) => {
                values[(share * (values.len() - 1) as f64).round() as usize]
            }
        }
    }

    /// As [`Self::value`], with an equal part of the scale for every option.
    pub fn sample(&self, share: f64) -> f64 {
        if self.options().is_empty() { self.value(share) } else { self.levels.at(share) }
    }

    /// The value `distance` along the scale, or at least the next one that way.
    pub fn step(&self, from: f64, distance: f64) -> f64 {
        let to = self.value(self.position(from) + distance);
        match self.levels {
            _ if to != from => to,
            Levels::Between { low, high, is_whole: true, .. } => {
                (from + distance.signum()).clamp(low, high)
            }
            Levels::Between { .. } => to,
            Levels::Listed(ref values) => {
                self.value(self.position(from) + distance.signum() / (values.len() - 1) as f64)
            }
        }
    }

    pub fn distance(&self, a: f64, b: f64) -> f64 {
        if self.is_ordered {
            (self.position(a) - self.position(b)).abs()
        } else {
            a.total_cmp(&b).is_ne().into()
        }
    }

    /// The value from `near` to `far` with the fewest digits, and of those the nearest.
    pub fn roundest(&self, near: f64, far: f64) -> f64 {
        let (low, high) = (near.min(far), near.max(far));
        if low == high || !self.options().is_empty() {
            return near;
        }
        let top = libm::log10(low.abs().max(high.abs())).floor() as i32 + 1;
        let finest = if self.is_continuous() { top - 13 } else { 0 };
        let multiple = |(digit, power): (f64, i32)| {
            let steps = near / (digit * libm::exp10(power.into()));
            let steps = if far > near { (steps - 1e-9).ceil() } else { (steps + 1e-9).floor() };
            format!("{}e{power}", steps * digit)
                .parse::<f64>()
                .ok()
                .filter(|value| (low..=high).contains(value))
        };
        (finest..=top)
            .rev()
            .flat_map(|power| [(5.0, power), (1.0, power)])
            .find_map(multiple)
            .unwrap_or(near)
            + 0.0
    }
}
