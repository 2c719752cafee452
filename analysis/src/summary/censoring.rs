//! Worst-case bounds for censored data: what unfinished runs could still do to a mean or a quantile.

use starbalance_sim::{Better, Metric, MetricKind};

use super::sums::{Censored, Sums};

/// Under this share of the runs, the unfinished ones widen the interval of an amount instead of opening it.
const NEGLIGIBLE: f64 = 0.001;

pub struct Censoring<'a> {
    censored: Censored,
    sums: &'a Sums,
    metric: &'a Metric,
}

impl<'a> Censoring<'a> {
    /// None if every run finished.
    pub fn of(sums: &'a Sums, metric: &'a Metric) -> Option<Self> {
        Some(Self { censored: **sums.censored.as_ref()?, sums, metric })
    }

    /// The runs that have a value, or would have one if they had finished.
    pub fn runs(&self) -> u64 {
        self.sums.runs.n + self.censored.nulls
    }

    /// Whether no finished run is above an unfinished one, as with the turns that a run takes.
    fn are_on_top(&self) -> bool {
        self.censored.values.min >= self.sums.runs.max
    }

    /// Whether the value of an unfinished run might have fallen. An amount can always grow while a run
    /// goes on. It counts as able to fall too, unless it only counts up, like the turns taken, or a fall
    /// would only make the result better than reported.
    fn may_fall(&self) -> bool {
        match self.metric.better {
            _ if self.metric.kind == MetricKind::Flag => true,
            Better::Lower => false,
            Better::Neither => !self.are_on_top(),
            Better::Higher => !self.are_on_top() || self.censored.nulls > 0,
        }
    }

    /// A run without a value counts as the worst one, so that leaving it out cannot improve the mean.
    pub fn mean(&self, known: f64) -> f64 {
        let worst = match (self.metric.kind, self.metric.better) {
            (MetricKind::Flag, Better::Higher) => 0.0,
            (MetricKind::Flag, Better::Lower) => 1.0,
            (MetricKind::Flag, Better::Neither) => known,
            (_, Better::Higher) => self.sums.runs.min.min(known),
            _ => self.sums.runs.max.max(known),
        };
        known + (worst - known) * (self.censored.nulls as f64 / self.runs() as f64)
    }

    /// How far below and above the mean of the `known` values the true mean may be.
    pub fn reach(&self, known: f64) -> [f64; 2] {
        let (Censored { values, nulls }, runs) = (self.censored, self.runs() as f64);
        if self.metric.kind == MetricKind::Flag {
            let yes = values.mean().unwrap_or(0.0) * values.n as f64;
            let (no, nulls) = (values.n as f64 - yes, nulls as f64);
            return [(yes + nulls * known) / runs, (no + nulls * (1.0 - known)) / runs];
        }
        let (share, [min, max]) = (self.censored.runs() as f64 / runs, self.sums.extremes());
        // A few such runs are each allowed to go as far again as the furthest run went.
        let reach =
            if share < NEGLIGIBLE { share * (max - min).max(max.abs()) } else { f64::INFINITY };
        [if self.may_fall() { reach } else { 0.0 }, reach]
    }

    /// Turns the ranks of a quantile and its interval among [`Self::runs`] into ranks among the
    /// runs that have a value. An end that unfinished runs leave open gets a rank that no run has.
    pub fn ranks(&self, [low, middle, high]: [u64; 3]) -> [u64; 3] {
        let (Censored { values, nulls }, n) = (self.censored, self.sums.runs.n);
        let nulls_below = if self.metric.better == Better::Higher { nulls } else { 0 };
        let is_clear_of_them = self.are_on_top() && high + values.n <= n;
        [
            low.saturating_sub(if self.may_fall() { values.n + nulls } else { 0 }).min(n),
            middle.saturating_sub(nulls_below).clamp(1, n.max(1)),
            if is_clear_of_them { high } else { high + values.n },
        ]
    }
}
