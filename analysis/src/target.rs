//! What the designer wants a statistic to be.

use std::fmt;

use serde::{Deserialize, Serialize};
use starbalance_sim::names;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stat {
    Mean,
    /// In percent.
    Quantile(f64),
    Min,
    Max,
}

impl Stat {
    pub fn is_extreme(self) -> bool {
        matches!(self, Self::Min | Self::Max)
    }

    pub fn parse(typed: &str) -> Result<Self, String> {
        let word = names::normalise(typed);
        let percent = word.strip_prefix('p').filter(|_| !typed.contains('-'));
        match (word.as_str(), percent.and_then(|digits| digits.parse::<f64>().ok())) {
            ("mean", _) => Ok(Self::Mean),
            ("median", _) => Ok(Self::Quantile(50.0)),
            ("min", _) => Ok(Self::Min),
            ("max", _) => Ok(Self::Max),
            (_, Some(percent)) if percent > 0.0 && percent < 100.0 => Ok(Self::Quantile(percent)),
            _ => Err(format!(
                "`{typed}` is not a statistic. Write mean, min, max, or a quantile such as p95."
            )),
        }
    }
}

impl fmt::Display for Stat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mean => out.write_str("mean"),
            Self::Quantile(percent) => write!(out, "p{percent:02}"),
            Self::Min => out.write_str("min"),
            Self::Max => out.write_str("max"),
        }
    }
}

/// Both ends are included, and either may be open.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Pass,
    Undecided,
    Fail,
}

impl Band {
    /// Whether an interval lies wholly inside or wholly outside. Rounding error in a sum does not
    /// carry a value over an end.
    pub fn judge(self, [low, high]: [f64; 2]) -> Outcome {
        let min = self.min.map_or(f64::NEG_INFINITY, |min| min - 1e-12 * min.abs());
        let max = self.max.map_or(f64::INFINITY, |max| max + 1e-12 * max.abs());
        if low >= min && high <= max {
            Outcome::Pass
        } else if high < min || low > max {
            Outcome::Fail
        } else {
            Outcome::Undecided
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    Band(Band),
    /// Along a swept parameter the figure never moves the other way, and ends beyond its start.
    Trend {
        along: usize,
        is_rising: bool,
    },
    /// Across a swept parameter no figure is over this many times another.
    Spread {
        across: usize,
        max_ratio: f64,
    },
}

impl Form {
    /// The parameter whose values it compares.
    pub fn parameter(self) -> Option<usize> {
        match self {
            Self::Band(_) => None,
            Self::Trend { along: parameter, .. } | Self::Spread { across: parameter, .. } => {
                Some(parameter)
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub title: Option<String>,
    pub metric: usize,
    pub stat: Stat,
    /// Parameters and the values at which it holds; empty for every point.
    pub at: Vec<(usize, f64)>,
    pub form: Form,
    /// Why the rules are known to miss it.
    pub known: Option<String>,
}

impl Target {
    pub fn band(&self) -> Option<Band> {
        if let Form::Band(band) = self.form { Some(band) } else { None }
    }
}
