//! A group sequential test of the targets of many scenarios. A Bonferroni correction over all intervals
//! and looks keeps the chance of any wrong verdict, the family-wise error rate, at 5%.

mod assumed;
mod baseline;
mod plan;
mod remedy;
mod sequential;

use crate::BadInput;
use crate::Estimate;
use crate::RunError;
use crate::control::Control;
use crate::run::{RunResult, run_with};
use crate::study::Study;
use crate::summary::{Measured, RareEffect, Unsettled};
use crate::target::{Form, Outcome, Stat, Target};
use crate::varied::Varied;
pub use assumed::Doubts;
pub use baseline::{Baseline, Drift, EarlierRun, Figures, Moved, Verdict};
use plan::Plan;
use sequential::{Allowance, SequentialTest};

/// Finding a constant to tune takes runs, so only the first failures of a scenario get one.
const MOST_REMEDIES: usize = 5;

/// A scenario to check.
pub struct Case {
    /// The scenario's path, as the user would type it.
    pub path: String,
    /// Its name in a result folder, and so in a baseline.
    pub folder: String,
    /// Its study, or why the scenario could not be read.
    pub study: Result<Study, BadInput>,
}

/// What [`check`] may spend, and what it does beyond judging the targets.
#[derive(Default)]
pub struct CheckOptions {
    /// The most runs for each scenario, if not the default.
    pub budget: Option<u64>,
    /// If given, each assumed constant is moved by this share of itself, to see which verdicts change.
    pub assumed: Option<f64>,
    /// An earlier result to compare with.
    pub baseline: Option<Box<dyn Baseline>>,
    /// Whether to play each scenario as `run` does too. A baseline needs that anyway.
    pub wants_results: bool,
    /// Whether to spare the runs that find a constant to tune for a failure.
    pub skips_remedies: bool,
}

/// The result of [`check`].
pub struct Suite {
    /// One for each case, in the order given.
    pub scenarios: Vec<Checked>,
    /// The share by which the assumed constants were moved, if they were.
    pub assumed: Option<f64>,
    /// The verdicts of the baseline, if there is one.
    pub earlier: Option<Vec<Verdict>>,
    /// The runs played for all scenarios together.
    pub runs: u64,
}

/// One scenario after the check.
pub struct Checked {
    /// As in [`Case::path`].
    pub path: String,
    /// As in [`Case::folder`].
    pub folder: String,
    /// What was found, or why the scenario is broken.
    pub findings: Result<Findings, RunError>,
}

/// What the check found in a scenario that could be played.
pub struct Findings {
    /// The study that was judged, which holds the targets.
    pub study: Study,
    /// One for each target.
    pub judgements: Vec<Judgement>,
    /// The summaries that `run` would give, if they were wanted or a baseline needed them.
    pub result: Option<RunResult>,
    /// How those differ from the baseline, if it has this scenario.
    pub drift: Option<Drift>,
}

/// The verdict on one target, with its grounds.
#[derive(Clone, Debug)]
pub struct Judgement {
    /// The verdict.
    pub status: Status,
    /// The point or two that decide it, or come nearest to breaking it. Empty if it matches no point.
    pub evidence: Vec<Evidence>,
    /// The number of points, or for a trend or a spread of curves, at which it was judged.
    pub claims: usize,
    /// How many of those have the same outcome as the target as a whole.
    pub alike: usize,
    /// The seeds at each point that the evidence rests on.
    pub seeds: u64,
    /// A constant and a range of it in which `tune` could mend a failure.
    pub remedy: Option<Varied>,
    /// How the verdict depends on the assumed constants, if that was asked.
    pub doubts: Option<Doubts>,
}

/// A target's statistic at one point.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// The point's number in the study.
    pub point: usize,
    /// The statistic with the interval that it was judged by. None if the metric applied to no run.
    pub estimate: Option<Estimate>,
    /// The runs that the metric applied to.
    pub n: u64,
    /// The runs that met a limit before the metric was final.
    pub unfinished: u64,
    /// All the runs at this point.
    pub seeds: u64,
    /// Why the interval has an open end, if it has one.
    pub unsettled: Option<Unsettled>,
    /// What rare outcomes do to the statistic, if that is a mean.
    pub rare_effect: Option<RareEffect>,
    /// The seed of a run that shows the statistic.
    pub seed: u64,
    /// If that run had a rare outcome forced, the number that `replay --rare` takes.
    pub rarity: Option<u64>,
}

/// The verdict on a target, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// It is proven to hold.
    Pass,
    /// It is marked as a known miss, and is proven to fail.
    KnownMiss,
    /// It is marked as a known miss, and the runs do not say whether it is one.
    KnownOpen,
    /// It is marked as a known miss, but holds.
    NowHolds,
    /// The runs do not say whether it holds.
    Undecided,
    /// It is proven to fail.
    Fail,
}

impl Status {
    /// The words that reports and baselines use for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::KnownMiss => "known miss",
            Self::KnownOpen => "known, undecided",
            Self::NowHolds => "now holds",
            Self::Undecided => "undecided",
            Self::Fail => "fail",
        }
    }

    /// Whether it makes the whole check fail.
    pub fn stops_the_gate(self) -> bool {
        self >= Self::Undecided
    }
}

impl Checked {
    /// What was found, or none if the scenario is broken.
    pub fn findings(&self) -> Option<&Findings> {
        self.findings.as_ref().ok()
    }
}

impl Suite {
    /// The judgements of all scenarios that are not broken.
    pub fn judgements(&self) -> impl Iterator<Item = &Judgement> + Clone {
        self.scenarios
            .iter()
            .flat_map(|scenario| &scenario.findings)
            .flat_map(|findings| &findings.judgements)
    }

    /// The path and the error of each broken scenario.
    pub fn faults(&self) -> impl Iterator<Item = (&str, &RunError)> {
        self.scenarios.iter().filter_map(|scenario| {
            Some((scenario.path.as_str(), scenario.findings.as_ref().err()?))
        })
    }

    /// The first fault as an error, for a caller that has only one scenario.
    pub fn unbroken(mut self) -> Result<Self, RunError> {
        match self.scenarios.iter().position(|scenario| scenario.findings.is_err()) {
            Some(broken) => self.scenarios.swap_remove(broken).findings.map(|_| self),
            None => Ok(self),
        }
    }

    /// Whether there is a target, no scenario is broken, and no verdict stops the gate.
    pub fn passes(&self) -> bool {
        let mut judgements = self.judgements().peekable();
        self.faults().next().is_none()
            && judgements.peek().is_some()
            && !judgements.any(|each| each.status.stops_the_gate())
    }
}

impl CheckOptions {
    /// The runs that one scenario may take. By default that is at least enough for the seeds it states.
    pub fn budget(&self, study: &Study) -> u64 {
        self.budget.unwrap_or(study.default_budget().max(if study.has_stated_seeds {
            study.runs()
        } else {
            0
        }))
    }
}

/// Judges every target of every case. A scenario that is broken, or that breaks as it runs, does not stop
/// the others.
pub fn check(cases: &[Case], options: &CheckOptions, control: &Control) -> Result<Suite, RunError> {
    let piloted = |case: &Case| {
        case.study.clone().map(|study| study.piloted(options.budget(&study) / 10, control))
    };
    let studies: Vec<_> = cases.iter().map(piloted).collect();
    let plans: Vec<_> = studies
        .iter()
        .map(|study| study.as_ref().map_err(BadInput::clone).and_then(Plan::new))
        .collect();
    let intervals = plans.iter().flatten().map(Plan::intervals).sum();
    let figures = plans
        .iter()
        .flatten()
        .map(|plan| plan.study.points() * plan.study.schema().metrics.len())
        .sum();
    let mut scenarios = Vec::new();
    for (case, plan) in cases.iter().zip(plans) {
        let findings = plan.map_err(RunError::from).and_then(|plan| {
            let judgements = judge(&plan, options, intervals, control)?;
            let study = Study { wants_timelines: options.wants_results, ..plan.study.clone() };
            let result = (options.wants_results || options.baseline.is_some())
                .then(|| run_with(&study, control, None))
                .transpose()?;
            if let Some(result) = result.as_ref().filter(|_| options.wants_results) {
                result.find_features(control)?;
            }
            let drift =
                options.baseline.as_ref().zip(result.as_ref()).and_then(|(baseline, result)| {
                    Some(baseline.earlier(&case.folder, &study)?.drift(result, figures))
                });
            Ok(Findings { drift, study, judgements, result })
        });
        control.go_on()?;
        scenarios.push(Checked { path: case.path.clone(), folder: case.folder.clone(), findings });
    }
    let earlier = options.baseline.as_ref().map(|baseline| baseline.verdicts().to_vec());
    Ok(Suite { scenarios, assumed: options.assumed, earlier, runs: control.runs_played() })
}

fn judge(
    plan: &Plan,
    options: &CheckOptions,
    intervals: usize,
    control: &Control,
) -> Result<Vec<Judgement>, RunError> {
    let study = plan.study;
    let allowance = Allowance { budget: options.budget(study), intervals };
    let test = SequentialTest::run(plan, None, allowance, control)?;
    let mut judgements: Vec<Judgement> =
        (0..study.targets.len()).map(|target| judgement(plan, &test, target)).collect();
    let failed =
        judgements.iter_mut().zip(&study.targets).filter(|(each, _)| each.status == Status::Fail);
    for (judgement, target) in failed.take(if options.skips_remedies { 0 } else { MOST_REMEDIES }) {
        judgement.remedy = match remedy::remedy(study, judgement.evidence[0].point, target, control)
        {
            // The user did not choose the values that were tried, so a fault at one of them does not
            // make the scenario broken.
            Err(RunError::Fault(_)) => None,
            found => found?,
        };
    }
    if let Some(around) = options.assumed.filter(|_| !plan.claims.is_empty()) {
        for (judgement, doubts) in
            judgements.iter_mut().zip(assumed::doubts(plan, &test, around, allowance, control)?)
        {
            judgement.doubts = Some(doubts);
        }
    }
    Ok(judgements)
}

fn judgement(plan: &Plan, test: &SequentialTest, index: usize) -> Judgement {
    let (target, outcome, rulings) =
        (&plan.study.targets[index], test.outcome(index), test.rulings_on(index));
    let worst = rulings
        .clone()
        .reduce(|worst, next| if next.1.is_worse_than(worst.1) { next } else { worst });
    let evidence = worst.into_iter().flat_map(|(claim, ruling)| {
        ruling.evidence.iter().map(move |&(point_index, estimate)| {
            let measured = &test.seen[point_index][claim.request];
            let metric = &plan.study.schema().metrics[target.metric];
            let (seed, rarity) =
                example_run(measured, target).unwrap_or((plan.study.seeds.start, None));
            Evidence {
                point: plan.points[point_index],
                estimate,
                n: measured.sums.runs.n,
                unfinished: measured.sums.unfinished(),
                seeds: measured.sums.seeds,
                unsettled: match target.stat {
                    Stat::Mean => measured.unsettled(metric),
                    Stat::Max => measured.sums.is_rarely_censored.then_some(Unsettled::Unfinished),
                    _ => None,
                },
                rare_effect: measured.rare_effect().filter(|_| target.stat == Stat::Mean),
                seed,
                rarity,
            }
        })
    });
    let evidence: Vec<Evidence> = evidence.collect();
    // A target that measures nothing is broken, whatever is known of the rules.
    let has_data = !evidence.is_empty() && evidence.iter().all(|each| each.estimate.is_some());
    let status = match (outcome, target.known.is_some() && has_data) {
        (Outcome::Pass, false) => Status::Pass,
        (Outcome::Pass, true) => Status::NowHolds,
        (Outcome::Undecided, true) => Status::KnownOpen,
        (Outcome::Fail, true) => Status::KnownMiss,
        (Outcome::Undecided, false) => Status::Undecided,
        (Outcome::Fail, false) => Status::Fail,
    };
    Judgement {
        status,
        evidence,
        claims: rulings.clone().count(),
        alike: rulings.filter(|(_, ruling)| ruling.outcome == outcome).count(),
        seeds: worst.map_or(0, |(_, ruling)| ruling.seeds),
        remedy: None,
        doubts: None,
    }
}

/// The seed and rarity of a run that shows the statistic. For a mean with a band, that is the furthest
/// run on the side to which the mean leans.
fn example_run(measured: &Measured, target: &Target) -> Option<(u64, Option<u64>)> {
    let (distribution, sums) = (&measured.distribution, &measured.sums);
    let at = |percent: f64| distribution.run_at(percent).map(|run| (run.seed, None));
    let is_high = match (target.stat, target.form) {
        (Stat::Max, _) => true,
        (Stat::Min, _) => false,
        (Stat::Quantile(percent), _) => return at(percent),
        (Stat::Mean, Form::Band(band)) => {
            let mean = sums.mean()?;
            band.max.is_some_and(|max| band.min.is_none_or(|min| mean > min.midpoint(max)))
        }
        (Stat::Mean, _) => return at(50.0),
    };
    let plain = if is_high { distribution.highest() } else { distribution.lowest() };
    let forced = sums.forced_extreme(is_high).map(|run| (run.seed, Some(run.rarity)));
    forced.or(plain.map(|run| (run.seed, None)))
}
