//! Two-stage sampling for an interval of a given width (Stein, 1945).
//!
//! Stopping at the first narrow interval favours runs that happen to have a small variance, so that
//! interval covers too seldom. Here a pilot on other seeds fixes the number of seeds first.

use starbalance_sim::parameter::parse_number;
use starbalance_sim::{Metric, MetricKind, Schema};

use crate::BadInput;
use crate::RunError;
use crate::control::Control;
use crate::measure::{Blocks, MetricRequest, measure};
use crate::run::{RunResult, run_with};
use crate::settings::Entry;
use crate::study::{DEFAULT_SEEDS, SEED_LIMIT, Stage, Study};
use crate::summary::Measured;
use crate::summary::interval::Confidence;

const FEWEST_SEEDS: u64 = 1000;
/// Student's t covers too seldom until the rarest kind of run has come about this often.
const RARE_RUNS: f64 = 60.0;

/// How narrow the 95% interval of one metric's mean should be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Precision {
    /// The metric's index in the schema.
    pub metric: usize,
    /// How far the interval may reach to either side of the mean.
    pub half_width: f64,
    /// Whether the half-width is a share of the mean.
    pub is_relative: bool,
}

/// A number above 0, or a percentage as a share, and whether it was a percentage.
fn parse_margin(typed: &str) -> Result<(f64, bool), String> {
    let digits = typed.trim().strip_suffix('%');
    match parse_number(digits.unwrap_or(typed))? {
        number if number <= 0.0 => Err(format!("this must be above 0, not {typed}.")),
        number if digits.is_some() => Ok((number / 100.0, true)),
        number => Ok((number, false)),
    }
}

/// A percentage above 0, as a share.
pub fn parse_percentage(typed: &str) -> Result<f64, String> {
    match parse_margin(typed)? {
        (share, true) => Ok(share),
        _ => Err("write a percentage, such as 5%.".to_owned()),
    }
}

impl Precision {
    /// Reads an entry that names a metric and gives a number or a percentage.
    pub fn new(schema: &Schema, entry: &Entry) -> Result<Self, BadInput> {
        let metric = schema.metric_index(&entry.name).map_err(|why| entry.origin.fault(why))?;
        let (half_width, is_relative) = entry.parse(parse_margin)?;
        Ok(Self { metric, half_width, is_relative })
    }

    fn allowed(&self, mean: f64) -> f64 {
        if self.is_relative { self.half_width * mean.abs() } else { self.half_width }
    }

    /// The widest interval of a result, as a multiple of what is allowed. Infinite without data.
    pub fn excess(&self, result: &RunResult) -> f64 {
        let excess = |summary: &crate::Summary| {
            let ([low, high], mean) = summary.interval().zip(summary.mean())?;
            // If every run gave 0, an outcome that has not been seen could make up the whole mean. A
            // relative precision is then not met.
            let is_exact = low == high
                && !(mean == 0.0
                    && self.is_relative
                    && result.study.may_hide_outcomes(self.metric));
            Some(if is_exact { 0.0 } else { (high - mean).max(mean - low) / self.allowed(mean) })
                .filter(|excess| !excess.is_nan())
        };
        let summaries = result.points.iter().map(|point| &point.summaries[self.metric]);
        summaries.map(|summary| excess(summary).unwrap_or(f64::INFINITY)).fold(0.0, f64::max)
    }

    /// The seeds that are almost sure to be enough, judged by what a pilot has `measured`.
    fn seeds_needed(&self, metric: &Metric, measured: &Measured) -> f64 {
        let (cautious, pilot, seeds) =
            (Confidence::with_tail(0.002), measured.sums.scores(), measured.sums.seeds);
        let mean = measured.mean(metric, cautious).filter(|mean| mean.half_width().is_finite());
        let Some((mean, sd)) = mean.zip(pilot.sd()) else { return f64::INFINITY };
        let (n, plain) = (pilot.n as f64, Confidence::PLAIN.z);
        let allowed = self.allowed(0_f64.clamp(mean.low, mean.high));
        let values = if metric.kind == MetricKind::Flag {
            let share = 0.5_f64.clamp(mean.low, mean.high);
            (share * (1.0 - share) / allowed + 1.1) * plain * plain / allowed
        } else if sd == 0.0 {
            // A rare outcome may not have been seen yet.
            DEFAULT_SEEDS as f64
        } else {
            // For a rare outcome this is one over its chance, and it bounds the kurtosis of any.
            let rarity = ((pilot.max - mean.value).max(mean.value - pilot.min) / sd).powi(2);
            let doubt = 1.0 + cautious.z * (rarity / n).sqrt();
            (doubt * (plain * sd / allowed).powi(2)).max(RARE_RUNS * rarity)
        };
        let applies =
            if pilot.n < seeds { cautious.wilson(n / seeds as f64, seeds)[0] } else { 1.0 };
        values / applies
    }
}

/// Plays as many seeds as the precisions need, or as the budget allows. The result is that of a plain
/// run of those seeds, and the budget counts the pilot too.
pub fn run_to_precision(
    study: &Study,
    precisions: &[Precision],
    budget: u64,
    control: &Control,
) -> Result<RunResult, RunError> {
    let fewest = if study.has_stated_seeds { study.seed_count() } else { FEWEST_SEEDS };
    let trusted =
        precisions.iter().map(|each| study.seeds_to_trust(each.metric, budget, study.points()));
    let fewest = trusted.fold(fewest, u64::max);
    let mut left =
        study.seeds_within(budget, study.points(), 2)?.min(SEED_LIMIT - study.seeds.start);
    let (needed, spent) =
        pilot(&study.piloted(budget / 10, control), precisions, left / 16, control)?;
    left -= spent;
    let mut seeds = rounded_up(needed).max(fewest);
    loop {
        let mut sized = study.clone();
        sized.seeds.end = sized.seeds.start + seeds.min(left);
        let result = run_with(&sized, control, None)?;
        left -= sized.seed_count();
        let excess = precisions.iter().map(|each| each.excess(&result)).fold(0.0, f64::max);
        if excess <= 1.0 || left <= sized.seed_count() || !result.is_complete() {
            return Ok(result);
        }
        seeds = rounded_up(seeds as f64 * excess * excess * 1.5);
    }
}

/// Doubles the pilot until it has a tenth of the seeds that it finds to be needed. Returns the seeds
/// needed and the seeds spent.
fn pilot(
    study: &Study,
    precisions: &[Precision],
    most: u64,
    control: &Control,
) -> Result<(f64, u64), RunError> {
    let requests = MetricRequest::for_moments(precisions.iter().map(|each| each.metric));
    let settings: Vec<Vec<f64>> = (0..study.points()).map(|point| study.values(point)).collect();
    let mut seen = vec![vec![Measured::default(); requests.len()]; settings.len()];
    let (first, mut spent, mut needed) = (study.first_seed_of(Stage::Pilot), 0, f64::INFINITY);
    while spent < most && (spent as f64) < needed / 10.0 {
        let end = (2 * spent).max(FEWEST_SEEDS).min(most);
        let blocks = Blocks::whole(first + spent..first + end);
        (spent, needed) = (end, 0.0);
        for (point, measured) in
            seen.iter_mut().zip(measure(study, &settings, blocks, &requests, control)?)
        {
            for ((all, more), precision) in
                point.iter_mut().zip(measured.into_iter().flatten()).zip(precisions)
            {
                all.append(more);
                let metric = &study.schema().metrics[precision.metric];
                needed = needed.max(precision.seeds_needed(metric, all));
            }
        }
    }
    Ok((needed, spent))
}

/// Rounds a number of seeds up to two significant digits.
fn rounded_up(seeds: f64) -> u64 {
    let seeds = (seeds.ceil() as u64).clamp(1, SEED_LIMIT);
    seeds.next_multiple_of(10_u64.pow(seeds.ilog10().saturating_sub(1)))
}
