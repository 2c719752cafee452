//! A statistic counts for as much as it stands out among the players.

use crate::prelude::*;

choice! { pub enum Widening { Points = "points", Widths = "widths" } }

parameters! {
    pub struct CommunityRules in "community" {
        /// What most players have in a statistic.
        typical: Span<u32> = (15, 20) => range(0, 1e6, "points").source(design());
        /// Whether the range of a check passes the typical band by a number of points or by a multiple of its width.
        widening: Widening = Widening::Points => options()
            .source(assumed("the account's one example fits both"));
        /// The margin at each end, if it is in points.
        margin_points: f64 = 5.0 => range(0, 1e6, "points").source(design());
        /// The margin at each end, if it is in widths of the typical band.
        margin_widths: f64 = 1.0 => range(0, 100, "times").source(design());
        /// Whether a statistic outside the range counts in full. If not, it counts as the nearer end.
        keeps_outliers: bool = true => options().source(design());
    }
}

/// The range against which a statistic is measured.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub range: Span<f64>,
    keeps_outliers: bool,
}

impl Scale {
    pub fn new(rules: &CommunityRules) -> Result<Self, Conflict> {
        let (low, high) = (f64::from(rules.typical.low), f64::from(rules.typical.high));
        let margin = match rules.widening {
            Widening::Points => rules.margin_points,
            Widening::Widths => rules.margin_widths * (high - low),
        };
        let range = Span { low: low - margin, high: high + margin };
        if exact::less(range.high - range.low, 1.0) {
            return Err(Conflict(
                "the range of a check is under one point wide: widen community.typical or its margin"
                    .to_owned(),
            ));
        }
        Ok(Self { range, keeps_outliers: rules.keeps_outliers })
    }

    /// 0 at the bottom of the range and 1 at the top. An outlier lies beyond them.
    pub fn standing(self, statistic: u32) -> f64 {
        let standing = (f64::from(statistic) - self.range.low) / (self.range.high - self.range.low);
        if self.keeps_outliers { standing } else { standing.clamp(0.0, 1.0) }
    }

    /// The number that a statistic must exceed to pass a check.
    pub fn difficulty(self, roll: Roll) -> f64 {
        self.range.at(roll.unit())
    }
}
