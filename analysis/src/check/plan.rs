//! A scenario's targets as claims about points, and the ruling on a claim from what was measured.

use std::collections::BTreeMap;

use starbalance_sim::{Metric, MetricKind};

use crate::BadInput;
use crate::Estimate;
use crate::measure::MetricRequest;
use crate::study::{DEFAULT_SEEDS, Study};
use crate::summary::interval::Confidence;
use crate::summary::{Measured, Unsettled};
use crate::target::{Form, Outcome, Stat, Target};

pub const MAX_CHECKED_POINTS: usize = 100_000;
/// Up to here every distribution is kept, to find a run to replay.
const FEW_POINTS: usize = 1000;

/// Student's t means little with fewer values.
const FEWEST_VALUES: u64 = 30;
/// With fewer equal values, an outcome that one run in a hundred has may not have been seen.
const FEWEST_EQUAL_VALUES: u64 = 300;

/// How far a test has got.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub confidence: Confidence,
    pub seeds: u64,
    /// Whether no more runs will come.
    pub is_last: bool,
}

/// One target at one point or, for a shape or a spread, along one curve.
pub(super) struct Claim {
    pub target: usize,
    pub request: usize,
    /// Places in the plan's points.
    pub places: Vec<usize>,
}

pub(super) struct Plan<'a> {
    pub study: &'a Study,
    pub claims: Vec<Claim>,
    pub points: Vec<usize>,
    pub requests: Vec<MetricRequest>,
}

#[derive(Clone, Debug)]
pub(super) struct Ruling {
    pub outcome: Outcome,
    /// The places that decide it, or come nearest to breaking it. Without data, no estimate.
    pub evidence: Vec<(usize, Option<Estimate>)>,
    /// How far the figures are on the wrong side; below 0 on the right one.
    pub excess: f64,
}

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
        let (mut claims, mut places, mut requests) = (Vec::new(), BTreeMap::new(), Vec::new());
        for (index, target) in study.targets.iter().enumerate() {
            let keeps_distribution = target.stat != Stat::Mean || study.points() <= FEW_POINTS;
            let request = crate::measure::place_in(
                &mut requests,
                MetricRequest { metric: target.metric, keeps_distribution },
            );
            for group in groups(study, target) {
                let place = |point| {
                    let next = places.len();
                    *places.entry(point).or_insert(next)
                };
                claims.push(Claim {
                    target: index,
                    request,
                    places: group.into_iter().map(place).collect(),
                });
            }
        }
        let mut points = vec![0; places.len()];
        places.into_iter().for_each(|(point, place)| points[place] = point);
        Ok(Self { study, claims, points, requests })
    }

    /// At each point, for the first look.
    pub fn first_seeds(&self) -> u64 {
        let study = self.study;
        if study.has_stated_seeds {
            study.seed_count()
        } else {
            DEFAULT_SEEDS.min(study.default_budget() / 100)
        }
    }

    /// The fewest seeds at each point that a verdict may rest on, where the dice cannot know of every rare outcome.
    pub fn seeds_to_trust(&self, budget: u64) -> u64 {
        let targets = self.study.targets.iter().filter(|target| target.stat == Stat::Mean);
        let seeds = targets
            .map(|target| self.study.seeds_to_trust(target.metric, budget, self.points.len()));
        seeds.max().unwrap_or(0)
    }

    /// The intervals that one look needs.
    pub fn intervals(&self) -> usize {
        self.claims.iter().map(|claim| claim.places.len()).sum()
    }

    pub fn target(&self, claim: &Claim) -> &Target {
        &self.study.targets[claim.target]
    }

    /// `seen` has each place's requests. `paired` may know the change in the mean from one
    /// place to another better than their own intervals do.
    pub fn rule(
        &self,
        claim: &Claim,
        seen: &[Vec<Measured>],
        Look { confidence, seeds, is_last }: Look,
        paired: &dyn Fn([usize; 2]) -> Option<Estimate>,
    ) -> Ruling {
        let target = self.target(claim);
        let metric = &self.study.schema().metrics[target.metric];
        // An extreme is that of the seeds which the scenario asks for, or else of the whole budget.
        // A budget that does not even buy the first look settles nothing by running out.
        let is_last = (is_last || (target.stat.is_extreme() && self.study.has_stated_seeds))
            && seeds >= self.first_seeds();
        let measured = |at: usize| &seen[claim.places[at]][claim.request];
        let mut all = Vec::new();
        for at in 0..claim.places.len() {
            let Some(estimate) = bounds(measured(at), metric, target.stat, confidence, is_last)
            else {
                return Ruling {
                    outcome: Outcome::Undecided,
                    evidence: vec![(claim.places[at], None)],
                    excess: f64::INFINITY,
                };
            };
            all.push(estimate);
        }
        let ruling = |outcome, excess, evidence: &[usize]| Ruling {
            outcome,
            excess,
            evidence: evidence.iter().map(|&at| (claim.places[at], Some(all[at]))).collect(),
        };
        let worst = |rulings: &mut dyn Iterator<Item = Ruling>| {
            rulings.reduce(Ruling::or_worse).expect("a curve has two points")
        };
        match target.form {
            Form::Band(band) => {
                let beyond = [
                    band.min.map(|min| min - all[0].value),
                    band.max.map(|max| all[0].value - max),
                ];
                ruling(
                    band.judge(all[0].interval()),
                    beyond.into_iter().flatten().fold(f64::MIN, f64::max),
                    &[0],
                )
            }
            Form::Trend { is_rising, .. } => {
                // On the same seeds, a true plateau gives the very same runs.
                let is_flat = |a: usize, b: usize| {
                    let scores = measured(a).sums.scores();
                    scores == measured(b).sums.scores()
                        && (is_last || scores.min < scores.max)
                        && measured(a).unsettled(metric) != Some(Unsettled::Unfinished)
                };
                let step = |from: usize, to: usize, may_be_flat: bool| {
                    let (low, high) =
                        if is_rising { (all[from], all[to]) } else { (all[to], all[from]) };
                    let outcome = match at_most(low, high) {
                        _ if is_flat(from, to) && may_be_flat => Outcome::Pass,
                        _ if is_flat(from, to) && is_last => Outcome::Fail,
                        Outcome::Pass if !may_be_flat && at_most(high, low) == Outcome::Pass => {
                            Outcome::Fail
                        }
                        Outcome::Pass
                            if !may_be_flat && at_most(high, low) == Outcome::Undecided =>
                        {
                            Outcome::Undecided
                        }
                        outcome => outcome,
                    };
                    let change = Some([from, to].map(|at| claim.places[at]))
                        .filter(|_| outcome == Outcome::Undecided)
                        .and_then(paired);
                    let outcome = match change.filter(|change| change.is_proven()) {
                        Some(change) if (change.value > 0.0) == is_rising => Outcome::Pass,
                        Some(_) => Outcome::Fail,
                        None => outcome,
                    };
                    ruling(outcome, low.value - high.value, &[from, to])
                };
                let (whole, steps) = (
                    step(0, all.len() - 1, false),
                    worst(&mut (1..all.len()).map(|to| step(to - 1, to, true))),
                );
                if steps.outcome == Outcome::Pass { whole } else { steps.or_worse(whole) }
            }
            Form::Spread { max_ratio, .. } => {
                let places = || 0..all.len();
                let lowest = |end: fn(&Estimate) -> f64| {
                    places().min_by(|&a, &b| end(&all[a]).total_cmp(&end(&all[b]))).unwrap_or(0)
                };
                let against = |low: usize| {
                    let times = all[low].times(max_ratio);
                    let all = &all;
                    places().filter(move |&high| high != low).map(move |high| {
                        ruling(
                            at_most(all[high], times),
                            all[high].value - times.value,
                            &[high, low],
                        )
                    })
                };
                let lows = [
                    lowest(|each| each.low),
                    lowest(|each| each.high),
                    (lowest(|each| each.low) + 1) % all.len(),
                ];
                worst(&mut lows.into_iter().flat_map(against))
            }
        }
    }
}

impl Ruling {
    pub fn is_worse_than(&self, other: &Self) -> bool {
        (self.outcome, self.excess) > (other.outcome, other.excess)
    }

    fn or_worse(self, other: Self) -> Self {
        if other.is_worse_than(&self) { other } else { self }
    }
}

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

/// An interval that is safe to act on before the budget is spent.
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
            // A rare loss may not have been seen yet.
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
