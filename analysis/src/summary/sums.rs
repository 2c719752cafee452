//! The sufficient statistics for the mean of one metric: sums over its runs, its importance-sampled rare
//! outcomes and its unfinished runs.

use serde::{Deserialize, Serialize};
use starbalance_sim::dice::rare::{Forced, Site, class_of};
use starbalance_sim::{Batch, Metric};

use super::{Merge, Moments};
use crate::RunError;
use crate::rare::{RareRun, Runs};
use crate::summary::checked_moments;

impl RareRun {
    /// Whether its outcome is rolled on another line, or with a chance of another class.
    fn is_other_than(&self, site: &Site, chance: f64) -> bool {
        self.site != *site || class_of(self.chance) != class_of(chance)
    }
}

/// Of some forced runs, the first with the greatest key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Greatest(pub Option<(f64, RareRun)>);

impl Greatest {
    fn offer(&mut self, key: f64, run: impl FnOnce() -> RareRun) {
        if self.0.as_ref().map_or(!key.is_nan(), |(own, _)| key > *own) {
            self.0 = Some((key, run()));
        }
    }

    fn merge(mut self, later: Self) -> Self {
        later.0.into_iter().for_each(|(key, run)| self.offer(key, || run));
        self
    }
}

/// The sums of a metric that rare outcomes move. Each has one value for each seed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Weighed {
    /// The base run, plus what is `added`.
    pub scores: Moments,
    /// The weight of the forced run, times the difference that it makes.
    pub added: Moments,
    /// That difference times the root of the weight. Its mean square is the variance that rare outcomes make.
    pub scaled_differences: Moments,
    /// The weight where only the forced run has the metric, and minus it where only the base run has.
    pub gained_weight: Moments,
    /// That, times the metric's value.
    pub gained_value: Moments,
    /// The extremes of the forced runs. The lowest has its sign turned.
    pub lowest: Greatest,
    pub highest: Greatest,
    /// The forced run that does most to the mean.
    pub strongest: Greatest,
    /// Whether other outcomes than that run's move the metric too.
    pub has_others: bool,
}

impl Weighed {
    fn of(runs: &Runs, column: usize) -> Self {
        let (mut sums, scores) = (Self::default(), runs.scores(column));
        let mut terms = [(); 4].map(|()| vec![0.0; scores.len()]);
        let [added, scaled_differences, gained_weight, gained_value] = &mut terms;
        for (run, [base, forced], weight) in runs.forced(column) {
            let example = || runs.example(run);
            sums.lowest.offer(-forced, example);
            sums.highest.offer(forced, example);
            match (base.is_nan(), forced.is_nan()) {
                (false, false) if base != forced => {
                    (added[run], scaled_differences[run]) =
                        (weight * (forced - base), weight.sqrt() * (forced - base));
                }
                (true, false) => {
                    (gained_weight[run], gained_value[run]) = (weight, weight * forced)
                }
                (false, true) => {
                    (gained_weight[run], gained_value[run]) = (-weight, -weight * base)
                }
                _ => continue,
            }
            let Forced { site, chance, .. } = runs.origin(run);
            sums.has_others |= sums
                .strongest
                .0
                .as_ref()
                .is_some_and(|(_, other)| other.is_other_than(site, *chance));
            sums.strongest.offer((added[run] + gained_value[run]).abs(), example);
        }
        for (run, _) in scores.iter().enumerate().filter(|(_, score)| score.is_nan()) {
            (added[run], scaled_differences[run]) = (f64::NAN, f64::NAN);
        }
        let [added, scaled_differences, gained_weight, gained_value] =
            terms.map(|term| Moments::of(&term));
        Self {
            scores: Moments::of(scores),
            added,
            scaled_differences,
            gained_weight,
            gained_value,
            ..sums
        }
    }

    /// The sums that plain runs amount to when no rare outcome has moved them.
    fn unmoved(sums: &Sums) -> Box<Self> {
        let (applying, all) = (Moments::zeros(sums.runs.n), Moments::zeros(sums.seeds));
        Box::new(Self {
            scores: sums.runs,
            added: applying,
            scaled_differences: applying,
            gained_weight: all,
            gained_value: all,
            ..Self::default()
        })
    }

    fn merge(self, later: Self) -> Self {
        let strongest = self.strongest.0.as_ref().zip(later.strongest.0.as_ref());
        let are_two = strongest.is_some_and(|((_, ours), (_, theirs))| {
            ours.is_other_than(&theirs.site, theirs.chance)
        });
        Self {
            scores: self.scores.merge(later.scores),
            added: self.added.merge(later.added),
            scaled_differences: self.scaled_differences.merge(later.scaled_differences),
            gained_weight: self.gained_weight.merge(later.gained_weight),
            gained_value: self.gained_value.merge(later.gained_value),
            lowest: self.lowest.merge(later.lowest),
            highest: self.highest.merge(later.highest),
            strongest: self.strongest.merge(later.strongest),
            has_others: self.has_others || later.has_others || are_two,
        }
    }
}

/// What a metric was in the unfinished runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Censored {
    pub values: Moments,
    pub nulls: u64,
}

impl Censored {
    fn of(values: &[f64], unfinished: &[f64]) -> Self {
        let (mut kept, mut runs) = ([0.0; Batch::CAPACITY], 0);
        for (&value, _) in values.iter().zip(unfinished).filter(|&(_, &flag)| flag == 1.0) {
            (kept[runs], runs) = (value, runs + 1);
        }
        let values = Moments::of(&kept[..runs]);
        Self { values, nulls: runs as u64 - values.n }
    }

    pub fn runs(&self) -> u64 {
        self.values.n + self.nulls
    }
}

/// The sums of one metric over some seeds. The two parts that are seldom needed are boxed, which keeps
/// the rest small.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sums {
    /// The number of runs, with those where the metric is null.
    pub seeds: u64,
    /// The moments of the runs as the dice played them.
    pub runs: Moments,
    /// The sums of importance sampling, if a rare outcome moves the metric.
    pub weighed: Option<Box<Weighed>>,
    /// The sums of the unfinished runs, if there are any.
    pub censored: Option<Box<Censored>>,
    /// Whether a rare outcome leaves a run unfinished, which only an extreme need allow for.
    pub is_rarely_censored: bool,
}

impl Sums {
    /// The sums of one column of a batch.
    pub(crate) fn of(runs: &Runs, column: usize, metric: &Metric) -> Result<Self, RunError> {
        let values = runs.batch.column(column);
        let unfinished = runs.unfinished(column).filter(|_| metric.censored);
        Ok(Self {
            seeds: values.len() as u64,
            runs: checked_moments(metric, values, runs.batch.seeds().start)?,
            weighed: runs.is_weighed(column).then(|| Weighed::of(runs, column).into()),
            is_rarely_censored: runs.has_rare_unfinished && metric.censored,
            censored: unfinished.map(|unfinished| Censored::of(values, unfinished).into()),
        })
    }

    /// The moments of each seed's estimate of the mean: its run, with the rare outcomes weighed in.
    pub fn scores(&self) -> &Moments {
        self.weighed.as_ref().map_or(&self.runs, |weighed| &weighed.scores)
    }

    /// The runs that the metric applies to, with the weight of those that a rare outcome adds or takes away.
    pub fn applying(&self) -> f64 {
        let gained = self.weighed.as_ref().and_then(|weighed| weighed.gained_weight.mean());
        self.scores().n as f64 + gained.unwrap_or(0.0) * self.seeds as f64
    }

    /// The mean with rare outcomes weighed in, before anything is done about unfinished runs.
    pub fn mean(&self) -> Option<f64> {
        let gained = self
            .weighed
            .as_ref()
            .and_then(|weighed| weighed.gained_weight.mean().zip(weighed.gained_value.mean()));
        match (self.scores().mean(), gained.filter(|&gained| gained != (0.0, 0.0))) {
            (mean, None) => mean,
            (mean, Some((weight, value))) => {
                let mean = mean.unwrap_or(0.0);
                let shift = (value - mean * weight) * (self.seeds as f64 / self.applying());
                (self.applying() > 0.0).then_some(mean + shift)
            }
        }
    }

    /// The root of the variance that rare outcomes add to single runs.
    pub fn rare_sd(&self) -> f64 {
        self.weighed.as_ref().map_or(0.0, |weighed| weighed.scaled_differences.root_mean_square())
    }

    /// The lowest and the highest value of any run, the forced ones included.
    pub fn extremes(&self) -> [f64; 2] {
        let key =
            |greatest: &Greatest| greatest.0.as_ref().map_or(f64::NEG_INFINITY, |(key, _)| *key);
        match &self.weighed {
            Some(weighed) => {
                [self.runs.min.min(-key(&weighed.lowest)), self.runs.max.max(key(&weighed.highest))]
            }
            None => [self.runs.min, self.runs.max],
        }
    }

    /// The forced run that goes furthest one way, if it goes beyond every plain run.
    pub fn forced_extreme(&self, is_high: bool) -> Option<&RareRun> {
        let weighed = self.weighed.as_ref()?;
        let (forced, plain) = if is_high {
            (&weighed.highest, self.runs.max)
        } else {
            (&weighed.lowest, -self.runs.min)
        };
        forced.0.as_ref().filter(|(key, _)| *key > plain).map(|(_, run)| run)
    }

    /// The unfinished runs in which the metric was not final.
    pub fn unfinished(&self) -> u64 {
        self.censored.as_ref().map_or(0, |censored| censored.runs())
    }
}

impl Merge for Sums {
    fn merge(mut self, mut later: Self) -> Self {
        if self.weighed.is_some() || later.weighed.is_some() {
            let [ours, theirs] = [&mut self, &mut later]
                .map(|sums| sums.weighed.take().unwrap_or_else(|| Weighed::unmoved(sums)));
            self.weighed = Some(ours.merge(*theirs).into());
        }
        if let Some(theirs) = later.censored {
            let ours = self.censored.get_or_insert_default();
            (ours.values, ours.nulls) =
                (ours.values.merge(theirs.values), ours.nulls + theirs.nulls);
        }
        self.is_rarely_censored |= later.is_rarely_censored;
        Self { seeds: self.seeds + later.seeds, runs: self.runs.merge(later.runs), ..self }
    }
}
