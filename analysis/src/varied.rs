//! Parameters that range freely, and quasi-random samples of them from a Sobol' sequence with Owen
//! scrambling (Burley, 2020).

use starbalance_sim::{Parameter, ValueType};

/// The most points in one Sobol' sequence of `sobol_burley`.
pub(crate) const SEQUENCE_LENGTH: usize = 1 << 16;
/// The most parameters that one study may vary.
pub const MAX_VARIED: usize = 64;

/// A parameter that an analysis may move, and the values that it may take.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Varied {
    /// The parameter's index in the schema.
    pub parameter: usize,
    /// The values that it may take.
    pub levels: Levels,
}

/// The values of a varied parameter: a range or a list.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Levels {
    /// Both ends are included.
    Between {
        /// The lower end.
        low: f64,
        /// The upper end.
        high: f64,
        /// Whether only whole numbers are taken.
        is_whole: bool,
        /// Whether equal parts of the range are equal ratios. Then `low` is above 0.
        is_log: bool,
    },
    /// Just these values.
    Listed(Vec<f64>),
}

/// The value that lies a share of the way from one end to the other, by difference or by ratio.
pub(crate) fn between([from, to]: [f64; 2], share: f64, is_log: bool) -> f64 {
    match share {
        _ if !is_log => from + share * (to - from),
        0.0 => from,
        1.0 => to,
        _ => libm::exp10(libm::log10(from) + share * (libm::log10(to) - libm::log10(from))),
    }
}

impl Levels {
    /// The values from `low` to `high` that a parameter of this type can take.
    pub fn between(parameter: &Parameter, low: f64, high: f64) -> Self {
        match parameter.value_type {
            ValueType::Number => Self::Between { low, high, is_whole: false, is_log: false },
            ValueType::Whole => Self::Between { low, high, is_whole: true, is_log: false },
            _ => Self::Listed((low as u32..=high as u32).map(f64::from).collect()),
        }
    }

    /// The value for a share from 0 up to 1. Every whole number or option takes an equal part.
    pub fn at(&self, share: f64) -> f64 {
        match *self {
            Self::Between { low, high, is_whole: true, is_log } => {
                between([low, high + 1.0], share, is_log).floor().clamp(low, high)
            }
            Self::Between { low, high, is_log, .. } => {
                between([low, high], share, is_log).clamp(low, high)
            }
            Self::Listed(ref values) => {
                values[((share * values.len() as f64) as usize).min(values.len() - 1)]
            }
        }
    }

    /// As [`Self::at`], to a millionth of the range, so that the value is short enough to type.
    pub fn short_at(&self, share: f64) -> f64 {
        let value = self.at(share);
        match *self {
            Self::Between { low, high, is_whole: false, is_log }
                if is_log || value.abs() >= 1e15 =>
            {
                crate::text::to_digits(value, 7).clamp(low, high)
            }
            Self::Between { low, high, is_whole: false, .. } => {
                let decimals = (6.0 - libm::log10(high - low).floor()).max(0.0) as usize;
                format!("{value:.decimals$}").parse().unwrap_or(value).clamp(low, high) + 0.0
            }
            _ => value,
        }
    }

    /// As `--vary` takes them.
    pub fn text(&self, parameter: &Parameter) -> String {
        let word = |&value: &f64| parameter.value(value).to_string();
        match self {
            Self::Between { low, high, is_log, .. } => {
                format!("{}:{}{}", word(low), word(high), if *is_log { ":log" } else { "" })
            }
            Self::Listed(values) => values.iter().map(word).collect::<Vec<_>>().join(","),
        }
    }
}

/// One coordinate of one point of a Sobol' sequence with Owen's scrambling (Burley, 2020).
pub(crate) fn sobol(index: usize, dimension: usize, scramble: u64) -> f64 {
    let sequence = (index / SEQUENCE_LENGTH) as u64;
    // Folded, so that first seeds which differ only in their high bits still differ here.
    let key = scramble.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(sequence << 32) >> 32;
    sobol_burley::sample((index % SEQUENCE_LENGTH) as u32, dimension as u32, key as u32).into()
}
