//! Estimation: the figures and intervals that the runs of one metric at one setting support. Every
//! command gets its estimates here.

use serde::{Deserialize, Serialize};
use starbalance_sim::{Metric, MetricKind};

use super::censoring::Censoring;
use super::interval::{Confidence, Estimate};
use super::sums::Sums;
use super::tail::{TailShape, Tails};
use super::{Distribution, Merge, Moments, Tally, Tree, rank};
use crate::RunError;
use crate::rare::{RareRun, Runs};
use crate::target::Stat;

/// With fewer runs, the true mean may well lie beyond all of them.
const FEWEST_TO_ENCLOSE: u64 = 30;
/// Rare outcomes are worth naming if they spread the runs by this share of what all else does.
const NOTABLE_SPREAD: f64 = 0.25;

/// Builds a [`Measured`] batch by batch.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Accumulator {
    sums: Tree<Sums>,
    tails: Tails,
    distribution: Distribution,
}

impl Accumulator {
    pub fn from_batch(first: u64) -> Self {
        Self { sums: Tree::from_batch(first), ..Self::default() }
    }

    /// Adds one column of the next batch, and returns the moments of its scores.
    /// With a `tally`, call [`Self::drain`] before that counts anything else.
    pub fn add(
        &mut self,
        runs: &Runs,
        column: usize,
        metric: &Metric,
        tally: Option<&mut Tally>,
    ) -> Result<Moments, RunError> {
        let (sums, is_flag) = (Sums::of(runs, column, metric)?, metric.kind == MetricKind::Flag);
        if let Some(tally) = tally {
            tally.add(runs.batch.column(column), &sums.runs, is_flag);
        }
        if !is_flag && runs.is_metric(column) {
            self.tails.add(runs.scores(column), sums.scores());
        }
        let scores = *sums.scores();
        self.sums.push(sums);
        Ok(scores)
    }

    /// Takes in what a tally has counted, from `first_seed` on.
    pub fn drain(&mut self, tally: &mut Tally, first_seed: u64) {
        self.distribution.append(tally.drain(first_seed));
    }

    /// Adds the seeds that follow its own.
    pub fn append(&mut self, later: Self) {
        self.sums.append(later.sums);
        self.tails.append(later.tails);
        self.distribution.append(later.distribution);
    }

    pub fn finish(self) -> Measured {
        Measured { sums: self.sums.total(), tails: self.tails, distribution: self.distribution }
    }
}

/// Why an end of an interval is open.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unsettled {
    /// A few extreme runs carry the mean.
    HeavyTail,
    /// Runs met a limit before their end.
    Unfinished,
}

/// What rare outcomes do to the mean of a metric.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RareEffect {
    /// What they add to the mean. None if the metric applies to no run without them.
    pub adds: Option<f64>,
    /// The run that adds most.
    pub example: RareRun,
    /// Whether other outcomes than the example's are part of it.
    pub has_others: bool,
}

/// All that is kept of the runs of one metric at one setting.
#[derive(Clone, Debug, Default)]
pub struct Measured {
    /// The counts and moments, from which the mean comes.
    pub sums: Sums,
    tails: Tails,
    /// The distribution of the plain runs, without importance sampling. It is empty unless it was asked
    /// for.
    pub distribution: Distribution,
}

impl Measured {
    /// Adds the runs of later seeds.
    pub fn append(&mut self, later: Self) {
        self.sums = std::mem::take(&mut self.sums).merge(later.sums);
        self.tails.append(later.tails);
        self.distribution.append(later.distribution);
    }

    /// The figure without its interval. None if the metric applied to no run.
    pub fn value(&self, metric: &Metric, stat: Stat) -> Option<f64> {
        let [min, max] = self.sums.extremes();
        match stat {
            Stat::Mean => {
                let known = self.sums.mean()?.max(min).min(max);
                Some(
                    Censoring::of(&self.sums, metric)
                        .map_or(known, |censoring| censoring.mean(known)),
                )
            }
            Stat::Min => Some(min).filter(|min| min.is_finite()),
            Stat::Max => Some(max).filter(|max| max.is_finite()),
            Stat::Quantile(percent) => {
                let ranks = [rank(percent, self.ranked(metric)); 3];
                self.quantiles(metric, [ranks])[0].map(|quantile| quantile.value)
            }
        }
    }

    /// The figure with its interval. An extreme is that of the runs seen, and has no width.
    pub fn estimate(
        &self,
        metric: &Metric,
        stat: Stat,
        confidence: Confidence,
    ) -> Option<Estimate> {
        match stat {
            Stat::Mean => self.mean(metric, confidence),
            Stat::Min | Stat::Max => {
                let mut extreme = Estimate::around(self.value(metric, stat)?, 0.0);
                // An unfinished run might have gone further, had it gone on.
                let reach = Censoring::of(&self.sums, metric).map(|censoring| censoring.reach(0.5));
                match (stat, reach) {
                    _ if metric.kind == MetricKind::Flag => {}
                    (Stat::Max, _) if reach.is_some() || self.sums.is_rarely_censored => {
                        extreme.high = f64::INFINITY
                    }
                    (_, Some([below, _])) if below > 0.0 => extreme.low = f64::NEG_INFINITY,
                    _ => {}
                }
                Some(extreme)
            }
            Stat::Quantile(percent) => {
                self.quantiles(metric, [confidence.ranks(percent, self.ranked(metric))])[0]
            }
        }
    }

    /// The number of runs among which a quantile is ranked.
    pub(super) fn ranked(&self, metric: &Metric) -> u64 {
        Censoring::of(&self.sums, metric).map_or(self.sums.runs.n, |censoring| censoring.runs())
    }

    /// Each quantile is given by three ranks: the low end of its interval, itself, and the high end.
    /// The interval takes in the whole of the two buckets that hold its ends.
    pub(super) fn quantiles<const N: usize>(
        &self,
        metric: &Metric,
        mut ranks: [[u64; 3]; N],
    ) -> [Option<Estimate>; N] {
        if let Some(censoring) = Censoring::of(&self.sums, metric) {
            ranks = ranks.map(|ranks| censoring.ranks(ranks));
        }
        let buckets = self.distribution.at_ranks(ranks.as_flattened());
        std::array::from_fn(|index| {
            Some(Estimate {
                low: buckets[3 * index].map_or(f64::NEG_INFINITY, |bucket| bucket.lowest.value),
                value: buckets[3 * index + 1]?.lowest.value,
                high: buckets[3 * index + 2].map_or(f64::INFINITY, |bucket| bucket.highest),
            })
        })
    }

    /// The mean with its interval.
    pub fn mean(&self, metric: &Metric, confidence: Confidence) -> Option<Estimate> {
        let (value, known) = (self.value(metric, Stat::Mean)?, self.sums.mean()?);
        let scores = self.sums.scores();
        let mut reach = match metric.kind {
            _ if scores.n == 0 => [0.0; 2],
            MetricKind::Flag => self.flag_reach(confidence),
            _ => confidence.reach(
                scores.n,
                scores.standard_error(),
                scores.skew_of_mean(),
                self.tails(),
            ),
        };
        if self.sums.weighed.is_some() {
            let part = scores.n as f64 / self.sums.applying();
            let gained = confidence.z * self.error_of_gained();
            reach = reach.map(|reach| libm::hypot(part * reach, gained));
        }
        let [below, above] = self.unfinished_reach(metric);
        let [least, most] = self.possible(metric);
        // An open end stays open, to show that the mean has not settled.
        let within = |end: f64| if end.is_finite() { end.max(least).min(most) } else { end };
        Some(Estimate {
            value,
            low: within(known - reach[0] - below).min(value),
            high: within(known + reach[1] + above).max(value),
        })
    }

    /// How far the interval of a flag reaches below and above. The base runs give a binomial interval, to
    /// which the error of the rare outcomes is added.
    fn flag_reach(&self, confidence: Confidence) -> [f64; 2] {
        let (scores, weighed) = (self.sums.scores(), self.sums.weighed.as_ref());
        let (n, added) = (scores.n, weighed.map(|weighed| weighed.added));
        let base =
            scores.mean().unwrap_or(0.0) - added.and_then(|added| added.mean()).unwrap_or(0.0);
        let yes = ((base * n as f64).round() as u64).min(n);
        let ([low, high], share) = (confidence.share(yes, n), yes as f64 / n as f64);
        let rare = added.filter(|_| n > 1).map_or([0.0; 2], |added| {
            confidence.reach(n, added.standard_error(), added.skew_of_mean(), [TailShape::Light; 2])
        });
        [libm::hypot(share - low, rare[0]), libm::hypot(high - share, rare[1])]
    }

    /// The standard error that comes from rare outcomes which decide whether the metric applies.
    /// This is the delta method for a ratio, with the unknown covariance at its worst.
    pub(crate) fn error_of_gained(&self) -> f64 {
        let Some((weighed, mean)) = self.sums.weighed.as_ref().zip(self.sums.mean()) else {
            return 0.0;
        };
        let [value, weight] =
            [weighed.gained_value, weighed.gained_weight].map(|term| term.standard_error());
        let (seeds, scores) = (self.sums.seeds as f64, self.sums.scores());
        // The more base runs the metric applies to, the less the gained ones count, and that number is luck too.
        let count = (scores.n as f64 * (1.0 - scores.n as f64 / seeds)).sqrt();
        let of_count = (mean - scores.mean().unwrap_or(mean)).abs() * count;
        libm::hypot((value + mean.abs() * weight) * seeds, of_count) / self.sums.applying()
    }

    /// How much lower and higher the mean might be if the unfinished runs had gone on.
    pub(crate) fn unfinished_reach(&self, metric: &Metric) -> [f64; 2] {
        let censoring = Censoring::of(&self.sums, metric).zip(self.sums.mean());
        censoring.map_or([0.0; 2], |(censoring, known)| censoring.reach(known))
    }

    /// The range that the mean cannot leave, as far as the metric and its runs tell.
    fn possible(&self, metric: &Metric) -> [f64; 2] {
        let [min, max] = self.sums.extremes();
        let whole = match metric.unit.as_str() {
            "share" | "chance" if max <= 1.0 => 1.0,
            "percent" | "%" if max <= 100.0 => 100.0,
            _ if max <= 0.0 && min < 0.0 => 0.0,
            _ => f64::INFINITY,
        };
        match metric.kind {
            MetricKind::Flag => [0.0, 1.0],
            _ if self.sums.runs.n >= FEWEST_TO_ENCLOSE && self.sums.censored.is_none() => {
                [min, max]
            }
            _ => [if min >= 0.0 { 0.0 } else { f64::NEG_INFINITY }, whole],
        }
    }

    /// The shapes of the low and the high tail.
    pub(crate) fn tails(&self) -> [TailShape; 2] {
        self.tails.shapes(self.sums.scores())
    }

    /// Why the mean has an open end, if it has one for any reason but too few runs.
    pub fn unsettled(&self, metric: &Metric) -> Option<Unsettled> {
        if self.unfinished_reach(metric).contains(&f64::INFINITY) {
            Some(Unsettled::Unfinished)
        } else {
            self.tails().contains(&TailShape::Heavy).then_some(Unsettled::HeavyTail)
        }
    }

    /// None unless rare outcomes make a difference that is worth a reader's time.
    pub fn rare_effect(&self) -> Option<RareEffect> {
        let weighed = self.sums.weighed.as_ref()?;
        let (_, example) = weighed.strongest.0.clone()?;
        let base = weighed.scores.mean().zip(weighed.added.mean()).map(|(all, added)| all - added);
        let adds = self.sums.mean().zip(base).map(|(mean, base)| mean - base);
        let is_notable = self.sums.rare_sd() > NOTABLE_SPREAD * weighed.scores.sd().unwrap_or(0.0)
            || adds.is_none_or(|adds| adds.abs() > weighed.scores.standard_error());
        is_notable.then_some(RareEffect { adds, example, has_others: weighed.has_others })
    }
}
