//! The design of one-at-a-time screening: the lower and the higher value at which each constant is tried.

use starbalance_sim::{Parameter, ValueType};

use crate::study::Study;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub parameter: usize,
    pub current: f64,
    /// Either may be the current value, where a bound or another constant is in the way.
    pub ends: [f64; 2],
    is_whole: bool,
}

/// Rounds away the digits that floating-point error adds.
fn tidy(value: f64) -> f64 {
    crate::text::to_digits(value, 12) + 0.0
}

fn ends(parameter: &Parameter, current: f64, around: f64) -> [f64; 2] {
    let usual = parameter.usual;
    let reach = match parameter.value_type {
        _ if current.is_nan() => return [usual.low, usual.high],
        ValueType::Flag | ValueType::Choice(_) => 1.0,
        // A constant at 0 cannot move by a share of itself, so its usual range sets the scale. If that
        // is just the legal range, which may be huge, the scale is at most 1.
        _ if current == 0.0 => {
            around
                * if usual == parameter.legal {
                    usual.high.min(1.0)
                } else {
                    usual.high - usual.low
                }
        }
        _ => around * current.abs(),
    };
    let reach =
        if parameter.value_type == ValueType::Number { reach } else { reach.round().max(1.0) };
    [current - reach, current + reach]
        .map(|end| tidy(end).clamp(parameter.legal.low, parameter.legal.high))
}

impl Move {
    /// One for each constant that the study neither sweeps nor varies, legal at every point.
    pub fn all(study: &Study, around: f64, is_wanted: impl Fn(&Parameter) -> bool) -> Vec<Self> {
        let points: Vec<Vec<f64>> = (0..study.points()).map(|point| study.values(point)).collect();
        let constants =
            study.schema().parameters.iter().enumerate().filter(|&(index, parameter)| {
                is_wanted(parameter) && study.axes.iter().all(|axis| axis.parameter != index)
            });
        let fitted = |(index, parameter): (usize, &Parameter)| {
            let current = study.base[index];
            let is_whole = parameter.value_type != ValueType::Number;
            let mut fitted = Self {
                parameter: index,
                current,
                ends: ends(parameter, current, around),
                is_whole,
            };
            for side in 0..2 {
                while points
                    .iter()
                    .any(|values| study.model.prepare(&fitted.applied(side, values)).is_err())
                {
                    fitted.shorten(side);
                }
            }
            fitted
        };
        constants.map(fitted).collect()
    }

    pub fn applied(&self, side: usize, values: &[f64]) -> Vec<f64> {
        let mut values = values.to_vec();
        values[self.parameter] = self.ends[side];
        values
    }

    pub fn moves(&self, side: usize) -> bool {
        self.ends[side].total_cmp(&self.current).is_ne()
    }

    /// Halves one side, down to no move at all.
    pub fn shorten(&mut self, side: usize) {
        let half = (self.ends[side] - self.current) / 2.0;
        let half = if self.is_whole { half.trunc() } else { half };
        let is_left =
            half.abs() > if self.current == 0.0 { 1e-8 } else { 0.01 * self.current.abs() };
        self.ends[side] = if is_left { tidy(self.current + half) } else { self.current };
    }
}
