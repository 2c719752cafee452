//! The hypotheses of a check, and the decision rule for each.
//!
//! Each target becomes one or more *claims* about points of the study. A claim passes or fails once its
//! confidence intervals lie wholly on one side of what it asks.

use std::collections::BTreeMap;

use starbalance_sim::{Metric, MetricKind};

use crate::BadInput;
use crate::Estimate;
use crate::measure::MetricRequest;
use crate::study::{DEFAULT_SEEDS, Study};
use crate::summary::interval::Confidence;
use crate::summary::{Measured, Unsettled};
use crate::target::{Band, Form, Outcome, Stat, Target};

pub const MAX_CHECKED_POINTS: usize = 100_000;
/// A study of up to this many points keeps every distribution, so that a run to replay can be found.
const FEW_POINTS: usize = 1000;

/// Student's t means little with fewer values.
const FEWEST_VALUES: u64 = 30;
/// With fewer equal values, an outcome that one run in a hundred has may not have been seen.
const FEWEST_EQUAL_VALUES: u64 = 300;

/// One interim analysis of the sequential test.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub confidence: Confidence,
    pub seeds: u64,
    /// Whether no more runs will come.
    pub is_last: bool,
}

/// One target at one point or, for a trend or a spread, along one curve.
pub(super) struct Claim {
    pub target: usize,
    pub request: usize,
    /// Indices into the plan's points.
    pub point_indices: Vec<usize>,
}

/// The claims of one study, and the points and metrics that must be measured to judge them.
pub(super) struct Plan<'a> {
    pub study: &'a Study,
    pub claims: Vec<Claim>,
    pub points: Vec<usize>,
    pub requests: Vec<MetricRequest>,
}

/// The decision on one claim at one look.
#[derive(Clone, Debug)]
pub(super) struct Ruling {
    pub outcome: Outcome,
    /// The points that decide it or come nearest to breaking it, as indices into the plan's points.
    /// A point without data has no estimate.
    pub evidence: Vec<(usize, Option<Estimate>)>,
    /// How far the figures are on the wrong side; below 0 on the right one.
    pub excess: f64,
    /// The seeds at each point that it rests on.
    pub seeds: u64,
}

/// Gives the change in the mean from one of the plan's points to another, if that has been measured
/// seed by seed. Its interval is narrower than those of the two points would suggest.
pub(super) type PairedChange<'a> = &'a dyn Fn([usize; 2]) -> Option<Estimate>;

/// The points at which a target holds, in groups that are judged together.
fn groups(study: &Study, target: &Target) -> Vec<Vec<usize>> {
    let points = target.points(study);
    let Some(parameter) = target.form.parameter() else {
        return points.into_iter().map(|point| vec![point]).collect();
    };
    let Some(axis) =
        study.axes.iter().position(|axis| axis.parameter == parameter && !axis.is_sampled)
    else {
        return Vec::new();
    };
    let (stride, count) = (study.stride(axis), study.axes[axis].values.len());
    let mut curves: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    points.into_iter().for_each(|point| {
        curves.entry(point - point / stride % count * stride).or_default().push(point)
    });
    if study.schema().parameters[parameter].value_type.is_numeric() {
        for curve in curves.values_mut() {
            curve.retain(|&point| !study.coordinate(point, axis).is_nan());
            curve.sort_by(|&a, &b| study.coordinate(a, axis).total_cmp(&study.coordinate(b, axis)));
        }
    }
    curves.into_values().filter(|curve| curve.len() > 1).collect()
}

impl<'a> Plan<'a> {
    pub fn new(study: &'a Study) -> Result<Self, BadInput> {
        if study.points().saturating_mul(study.targets.len()) > 10 * MAX_CHECKED_POINTS
            || study.points() > MAX_CHECKED_POINTS
        {
            let most = crate::grouped(MAX_CHECKED_POINTS);
            return Err(BadInput::new(format!(
                "`check` takes at most {most} points, and ten times as many points times targets."
            )));
        }
        let (mut claims, mut indices, mut requests) = (Vec::new(), BTreeMap::new(), Vec::new());
        for (index, target) in study.targets.iter().enumerate() {
            let keeps_distribution = target.stat != Stat::Mean || study.points() <= FEW_POINTS;
            let request = crate::measure::index_or_push(
                &mut requests,
                MetricRequest { metric: target.metric, keeps_distribution },
            );
            for group in groups(study, target) {
                let index_of = |point| {
                    let next = indices.len();
                    *indices.entry(point).or_insert(next)
                };
                claims.push(Claim {
                    target: index,
                    request,
                    point_indices: group.into_iter().map(index_of).collect(),
                });
            }
        }
        let mut points = vec![0; indices.len()];
        indices.into_iter().for_each(|(point, index)| points[index] = point);
        Ok(Self { study, claims, points, requests })
    }

    /// The seeds at each point for the first look.
    pub fn first_seeds(&self) -> u64 {
        let study = self.study;
        if study.has_stated_seeds {
            study.seed_count()
        } else {
            DEFAULT_SEEDS.min(study.default_budget() / 100)
        }
    }

    /// The fewest seeds at each point that a verdict may rest on, if the model can have rare outcomes
    /// that importance sampling does not see.
    pub fn seeds_to_trust(&self, budget: u64) -> u64 {
        let targets = self.study.targets.iter().filter(|target| target.stat == Stat::Mean);
        let seeds = targets
            .map(|target| self.study.seeds_to_trust(target.metric, budget, self.points.len()));
        seeds.max().unwrap_or(0)
    }

    /// The intervals that one look needs.
    pub fn intervals(&self) -> usize {
        self.claims.iter().map(|claim| claim.point_indices.len()).sum()
    }

    pub fn target(&self, claim: &Claim) -> &Target {
        &self.study.targets[claim.target]
    }

    /// Judges a claim by what has been `seen`, which is indexed by point and then by request.
    pub fn rule(
        &self,
        claim: &Claim,
        seen: &[Vec<Measured>],
        look: Look,
        paired: PairedChange,
    ) -> Ruling {
        let Look { confidence, seeds, is_last } = look;
        let target = self.target(claim);
        let metric = &self.study.schema().metrics[target.metric];
        // A minimum or maximum is final after the seeds that the scenario states, or else after the
        // whole budget. No look is final if the budget could not even pay for the first one in full.
        let is_last = (is_last || (target.stat.is_extreme() && self.study.has_stated_seeds))
            && seeds >= self.first_seeds();
        let measured: Vec<_> =
            claim.point_indices.iter().map(|&index| &seen[index][claim.request]).collect();
        let mut estimates = Vec::new();
        for (&index, measured) in claim.point_indices.iter().zip(&measured) {
            let Some(estimate) = bounds(measured, metric, target.stat, confidence, is_last) else {
                let evidence = vec![(index, None)];
                return Ruling {
                    outcome: Outcome::Undecided,
                    evidence,
                    excess: f64::INFINITY,
                    seeds,
                };
            };
            estimates.push(estimate);
        }
        let curve = Curve { claim, metric, measured, estimates, look: Look { is_last, ..look } };
        match target.form {
            Form::Band(band) => curve.rule_on_band(band),
            Form::Trend { is_rising, .. } => curve.rule_on_trend(is_rising, paired),
            Form::Spread { max_ratio, .. } => curve.rule_on_spread(max_ratio),
        }
    }
}

/// The figures at the points of one claim, in the claim's order. A band has just one point.
struct Curve<'a> {
    claim: &'a Claim,
    metric: &'a Metric,
    measured: Vec<&'a Measured>,
    estimates: Vec<Estimate>,
    look: Look,
}

impl Curve<'_> {
    /// A ruling whose `evidence` is given as positions along this curve.
    fn ruling(&self, outcome: Outcome, excess: f64, evidence: &[usize]) -> Ruling {
        let cite = |&at: &usize| (self.claim.point_indices[at], Some(self.estimates[at]));
        Ruling {
            outcome,
            excess,
            evidence: evidence.iter().map(cite).collect(),
            seeds: self.look.seeds,
        }
    }

    fn rule_on_band(&self, band: Band) -> Ruling {
        let estimate = self.estimates[0];
        let beyond =
            [band.min.map(|min| min - estimate.value), band.max.map(|max| estimate.value - max)];
        let excess = beyond.into_iter().flatten().fold(f64::MIN, f64::max);
        self.ruling(band.judge(estimate.interval()), excess, &[0])
    }

    /// A trend holds if no step goes the wrong way, and the last point is beyond the first.
    fn rule_on_trend(&self, is_rising: bool, paired: PairedChange) -> Ruling {
        let step = |from, to, may_be_flat| {
            self.rule_on_step(Step { from, to, is_rising, may_be_flat }, paired)
        };
        let whole = step(0, self.estimates.len() - 1, false);
        let steps = worst((1..self.estimates.len()).map(|to| step(to - 1, to, true)));
        if steps.outcome == Outcome::Pass { whole } else { steps.or_worse(whole) }
    }

    fn rule_on_step(&self, step: Step, paired: PairedChange) -> Ruling {
        let Step { from, to, is_rising, may_be_flat } = step;
        let [low, high] =
            if is_rising { [from, to] } else { [to, from] }.map(|at| self.estimates[at]);
        let is_flat = self.is_flat(from, to);
        let outcome = match (at_most(low, high), at_most(high, low)) {
            _ if is_flat && may_be_flat => Outcome::Pass,
            _ if is_flat && self.look.is_last => Outcome::Fail,
            (Outcome::Pass, Outcome::Pass) if !may_be_flat => Outcome::Fail,
            (Outcome::Pass, Outcome::Undecided) if !may_be_flat => Outcome::Undecided,
            (outcome, _) => outcome,
        };
        let change = Some([from, to].map(|at| self.claim.point_indices[at]))
            .filter(|_| outcome == Outcome::Undecided)
            .and_then(paired);
        let outcome = match change.filter(|change| change.is_proven()) {
            Some(change) if (change.value > 0.0) == is_rising => Outcome::Pass,
            Some(_) => Outcome::Fail,
            None => outcome,
        };
        self.ruling(outcome, low.value - high.value, &[from, to])
    }

    /// Under common random numbers, two points of a true plateau give identical runs.
    fn is_flat(&self, from: usize, to: usize) -> bool {
        let scores = self.measured[from].sums.scores();
        scores == self.measured[to].sums.scores()
            && (self.look.is_last || scores.min < scores.max)
            && self.measured[from].unsettled(self.metric) != Some(Unsettled::Unfinished)
    }

    /// A spread holds if no point is above `max_ratio` times another. Only the points that may be
    /// the lowest need to be compared with all the others.
    fn rule_on_spread(&self, max_ratio: f64) -> Ruling {
        let all = &self.estimates;
        let lowest = |end: fn(&Estimate) -> f64| {
            (0..all.len()).min_by(|&a, &b| end(&all[a]).total_cmp(&end(&all[b]))).unwrap_or(0)
        };
        let against = |low: usize| {
            let limit = all[low].times(max_ratio);
            (0..all.len()).filter(move |&high| high != low).map(move |high| {
                self.ruling(at_most(all[high], limit), all[high].value - limit.value, &[high, low])
            })
        };
        let (by_low_end, by_high_end) = (lowest(|each| each.low), lowest(|each| each.high));
        // The third candidate makes sure that the first is also tried as the higher of a pair.
        worst([by_low_end, by_high_end, (by_low_end + 1) % all.len()].into_iter().flat_map(against))
    }
}

/// Two positions along a curve, and the way that a trend must go between them.
struct Step {
    from: usize,
    to: usize,
    is_rising: bool,
    may_be_flat: bool,
}

fn worst(rulings: impl Iterator<Item = Ruling>) -> Ruling {
    rulings.reduce(Ruling::or_worse).expect("a curve has two points")
}

impl Ruling {
    pub fn is_worse_than(&self, other: &Self) -> bool {
        (self.outcome, self.excess) > (other.outcome, other.excess)
    }

    fn or_worse(self, other: Self) -> Self {
        if other.is_worse_than(&self) { other } else { self }
    }
}

/// Whether the first figure is proven to be no greater than the second, or proven to be greater.
fn at_most(small: Estimate, large: Estimate) -> Outcome {
    let rounding = 1e-12 * small.value.abs();
    if small.high <= large.low + rounding {
        Outcome::Pass
    } else if small.low > large.high + rounding {
        Outcome::Fail
    } else {
        Outcome::Undecided
    }
}

/// An interval that is safe to act on at this look. An end that later runs could still move is open.
fn bounds(
    measured: &Measured,
    metric: &Metric,
    stat: Stat,
    confidence: Confidence,
    is_last: bool,
) -> Option<Estimate> {
    let (estimate, scores) = (measured.estimate(metric, stat, confidence)?, measured.sums.scores());
    Some(match stat {
        Stat::Max if !is_last => Estimate { high: f64::INFINITY, ..estimate },
        Stat::Min if !is_last => Estimate { low: f64::NEG_INFINITY, ..estimate },
        Stat::Mean if metric.kind != MetricKind::Flag => {
            // If every run gave the same value, a rare outcome may not have been seen yet.
            let is_constant = scores.max - scores.min <= 1e-12 * estimate.value.abs();
            // A metric that only rare outcomes give a value rests on their runs.
            let values = if scores.n == 0 { measured.sums.seeds } else { scores.n };
            let is_too_few = values < FEWEST_VALUES
                || (is_constant && !(is_last && values >= FEWEST_EQUAL_VALUES));
            if is_too_few { Estimate::around(estimate.value, f64::INFINITY) } else { estimate }
        }
        _ => estimate,
    })
}
