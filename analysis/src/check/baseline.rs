//! Regression testing against an earlier result: two-sample tests of each mean, with a Bonferroni
//! correction over all the figures.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value};
use starbalance_sim::MetricKind;

use crate::Estimate;
use crate::run::RunResult;
use crate::study::Study;
use crate::summary::Summary;
use crate::summary::interval::Confidence;

/// What a check's manifest keeps of one target.
#[derive(Clone, Debug, Deserialize, serde::Serialize)]
pub struct Verdict {
    /// The folder name of the target's scenario.
    pub folder: String,
    /// What the target asks, in words. This identifies it from one check to the next.
    pub target: String,
    /// The [name](super::Status::name) of its status.
    pub verdict: String,
}

/// An earlier result of `check` or `run`.
pub trait Baseline: Send + Sync {
    /// The verdict on each target. A result of `run` has none.
    fn verdicts(&self) -> &[Verdict];

    /// Its result for the scenario of this folder name, if that is complete and of this study's model.
    fn earlier(&self, folder: &str, study: &Study) -> Option<EarlierRun>;
}

/// One scenario of a baseline.
pub struct EarlierRun {
    /// Runs at each point.
    pub seeds: u64,
    /// The value of each parameter that was not swept.
    pub parameters: Map<String, Value>,
    /// The figures at each point. The key is the bits of the point's value on each axis, and the metric's
    /// name.
    pub figures: HashMap<(Vec<u64>, String), Figures>,
}

/// How one scenario differs from the baseline.
#[derive(Clone, Debug, Default)]
pub struct Drift {
    /// Each parameter's name, its value then, and its value now.
    pub changes: Vec<[String; 3]>,
    /// The figures that differ by more than noise.
    pub moves: Vec<Moved>,
    /// The number of figures that both results have.
    pub compared: usize,
}

/// A metric whose mean moved beyond noise, or that applies to another share of the runs.
#[derive(Clone, Debug)]
pub struct Moved {
    /// The point's number in today's study.
    pub point: usize,
    /// The metric's index in today's schema.
    pub metric: usize,
    /// The mean in the baseline, if the metric applied to any run.
    pub before: Option<f64>,
    /// The mean today, if the metric applies to any run.
    pub after: Option<f64>,
    /// The change in the mean with its plain 95% interval, as if the seeds were independent.
    pub diff: Option<Estimate>,
    /// The share of runs that it applies to, before and after.
    pub shares: [f64; 2],
}

/// One metric at one point, as a row of `summary.csv` has it.
#[derive(Clone, Copy, Deserialize)]
pub struct Figures {
    n: u64,
    mean: Option<f64>,
    sd: Option<f64>,
    ci_low: Option<f64>,
    ci_high: Option<f64>,
    /// A summary without this column has the plain mean of its runs as `mean`.
    mean_of_runs: Option<f64>,
}

impl Figures {
    fn of(summary: &Summary) -> Self {
        let [mean, sd, ci_low, ci_high, mean_of_runs] =
            ["mean", "sd", "ci_low", "ci_high", "mean_of_runs"].map(|name| summary.get(name));
        Self { n: summary.n, mean, sd, ci_low, ci_high, mean_of_runs }
    }

    /// The mean of the runs alone, with their standard error.
    fn plain(self) -> Self {
        let mean = self.mean_of_runs.or(self.mean);
        let reach = self.sd.map(|sd| Confidence::PLAIN.z * sd / (self.n as f64).sqrt());
        let end = |sign: f64| Some(mean? + sign * reach?);
        Self { mean, ci_low: end(-1.0), ci_high: end(1.0), ..self }
    }

    /// The standard error below and above the mean, which is infinite at an open end.
    fn errors(self, is_flag: bool) -> Option<[f64; 2]> {
        let mean = self.mean?;
        if is_flag && self.mean_of_runs.is_none_or(|plain| plain == mean) {
            return Some([error_of_share(mean, self.n); 2]);
        }
        let error = |end: Option<f64>| {
            end.map_or(f64::INFINITY, |end| (end - mean).abs() / Confidence::PLAIN.z)
        };
        Some([self.ci_low, self.ci_high].map(error))
    }
}

/// The standard error of a share, with one success and one failure added (Agresti and Caffo, 2000).
fn error_of_share(share: f64, n: u64) -> f64 {
    let n = n as f64;
    ((share * n + 1.0) * ((1.0 - share) * n + 1.0) / (n + 2.0).powi(3)).sqrt()
}

impl EarlierRun {
    /// How today's result differs. So many `intervals` share the 5% chance of a false move.
    pub(super) fn drift(&self, result: &RunResult, intervals: usize) -> Drift {
        let study = &result.study;
        let mut drift = Drift::default();
        for (parameter, value) in study.fixed() {
            let now = parameter.value(value);
            if let Some(then) =
                self.parameters.get(&parameter.name).filter(|&then| *then != serde_json::json!(now))
            {
                let then = then
                    .as_str()
                    .map(str::to_owned)
                    .or(then.as_f64().map(|number| number.to_string()))
                    .unwrap_or(then.to_string());
                drift.changes.push([parameter.name.clone(), then, now.to_string()]);
            }
        }
        let strict = Confidence::shared_by(intervals);
        for (point, found) in result.points.iter().enumerate() {
            let coordinates: Vec<u64> =
                (0..study.axes.len()).map(|axis| study.coordinate(point, axis).to_bits()).collect();
            for (index, (metric, summary)) in
                study.schema().metrics.iter().zip(&found.summaries).enumerate()
            {
                let Some(&then) = self.figures.get(&(coordinates.clone(), metric.name.clone()))
                else {
                    continue;
                };
                let now = Figures::of(summary);
                // A baseline that did not weigh rare outcomes in is compared with the plain runs.
                let is_plain = then.n > 0 && then.mean_of_runs.is_none();
                let [then, now] =
                    [then, now].map(|each| if is_plain { each.plain() } else { each });
                let diff =
                    |confidence| difference(then, now, metric.kind == MetricKind::Flag, confidence);
                let rounding = 1e-12 * now.mean.map_or(0.0, f64::abs);
                let has_moved =
                    diff(strict).is_some_and(|diff| diff.low > rounding || diff.high < -rounding);
                let seeds = [self.seeds, found.runs];
                let shares = [then.n as f64 / seeds[0] as f64, now.n as f64 / seeds[1] as f64];
                let [before, after] = [0, 1].map(|side| error_of_share(shares[side], seeds[side]));
                let has_share_moved =
                    (shares[1] - shares[0]).abs() > strict.z * libm::hypot(before, after);
                drift.compared += 1;
                drift.moves.extend((has_moved || has_share_moved).then(|| Moved {
                    point,
                    metric: index,
                    before: then.mean,
                    after: now.mean,
                    diff: diff(Confidence::PLAIN),
                    shares,
                }));
            }
        }
        drift
    }
}

fn difference(
    then: Figures,
    now: Figures,
    is_flag: bool,
    confidence: Confidence,
) -> Option<Estimate> {
    let (before, after) = (then.errors(is_flag)?, now.errors(is_flag)?);
    let factor = confidence.t_factor(then.n.min(now.n))?;
    let reach = [0, 1].map(|end| factor * libm::hypot(after[end], before[1 - end]));
    Some(Estimate::reaching(now.mean? - then.mean?, reach))
}
