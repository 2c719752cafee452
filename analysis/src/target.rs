//! Targets: what the designer wants a statistic to be.

use std::fmt;

use serde::{Deserialize, Serialize};
use starbalance_sim::names;

/// A statistic of one metric over the runs at a point.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stat {
    /// The expected value, which for a flag is the share of runs.
    Mean,
    /// The value that so many percent of the runs do not exceed.
    Quantile(f64),
    /// The lowest value of any run played.
    Min,
    /// The highest value of any run played.
    Max,
}

impl Stat {
    /// Whether this is the minimum or the maximum, which more runs can only push further out.
    pub fn is_extreme(self) -> bool {
        matches!(self, Self::Min | Self::Max)
    }

    /// Reads `mean`, `median`, `min`, `max`, or a quantile such as `p95`.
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

/// A range of acceptable values. Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    /// The lower end, or none for no lower limit.
    pub min: Option<f64>,
    /// The upper end, or none for no upper limit.
    pub max: Option<f64>,
}

/// What the runs say about a target, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The whole interval meets the target.
    Pass,
    /// The interval holds values that meet it and values that do not, or there are no data.
    Undecided,
    /// The whole interval misses the target.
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

/// What a target asks of its statistic.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    /// At each point the figure lies in this band.
    Band(Band),
    /// Along a swept parameter the figure never moves the other way, and ends beyond its start.
    Trend {
        /// The index of the swept parameter.
        along: usize,
        /// Whether the figure must rise with the parameter, rather than fall.
        is_rising: bool,
    },
    /// Across a swept parameter no figure is over this many times another.
    Spread {
        /// The index of the swept parameter.
        across: usize,
        /// The most that the highest figure may be, as a multiple of the lowest.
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

/// One requirement on a study's results, which `check` judges and `tune` aims at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// The designer's name for it.
    pub title: Option<String>,
    /// The metric's index in the schema.
    pub metric: usize,
    /// The statistic of that metric which is judged.
    pub stat: Stat,
    /// Parameters and the values at which it holds; empty for every point.
    pub at: Vec<(usize, f64)>,
    /// What that statistic must do.
    pub form: Form,
    /// Why the rules are known to miss it.
    pub known: Option<String>,
}

impl Target {
    /// Its band, or none for a trend or a spread.
    pub fn band(&self) -> Option<Band> {
        if let Form::Band(band) = self.form { Some(band) } else { None }
    }
}
