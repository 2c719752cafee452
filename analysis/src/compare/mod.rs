//! Paired comparison under common random numbers: two settings play the same seeds, so the luck that they
//! share cancels in the difference.
//!
//! Verdicts use a Bonferroni correction over all rows. "Same" is a test of equivalence: the whole
//! interval of the difference must lie within a tolerance.

mod pair;
mod play;
pub mod ranking;

use std::collections::HashMap;

use starbalance_sim::{Metric, MetricKind, Value};

use crate::BadInput;
use crate::Estimate;
use crate::RunError;
use crate::control::Control;
use crate::derived::Derivation;
use crate::study::{Axis, SEED_LIMIT, Study};
use crate::summary::Unsettled;
use crate::summary::interval::Confidence;
pub use pair::{Moves, Pair, Side};
use play::PairedRuns;

/// The most points that a comparison or a ranking may have.
pub const MAX_COMPARED_POINTS: usize = 100_000;
const DEFAULT_TOLERANCE: f64 = 0.01;
/// With fewer runs, an outcome that one run in twenty has may not have been seen at all.
const FEWEST_FOR_SAME: u64 = 100;

/// How the mean of side B stands to that of side A.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// B's mean is proven higher.
    Higher,
    /// B's mean is proven lower.
    Lower,
    /// The difference is proven to lie within the tolerance.
    Same,
    /// The runs prove none of those, for this reason.
    Undecided(Doubt),
}

/// Why a difference is undecided.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    /// The metric applies to no run on one side, or on either.
    NoData,
    /// It applies to another share of the runs, which is a change whatever its mean does.
    ShareChanged,
    /// The interval of the difference has an open end.
    Unsettled(Unsettled),
    /// Its plain interval leaves out 0, but the wider one that allows for all the rows does not.
    ManyRows,
    /// The interval is still too wide, and more runs would narrow it.
    TooFewRuns,
}

impl Verdict {
    /// The word that reports use for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Higher => "higher",
            Self::Lower => "lower",
            Self::Same => "same",
            Self::Undecided(_) => "undecided",
        }
    }

    /// Whether the mean is proven to have changed.
    pub fn is_a_move(self) -> bool {
        matches!(self, Self::Higher | Self::Lower)
    }
}

/// What to compare, and how closely.
#[derive(Clone, Debug, Default)]
pub struct CompareOptions {
    /// The indices of the metrics. If it is empty, a comparison takes all and a ranking the headline.
    pub metrics: Vec<usize>,
    /// A share of each metric's [`size`]. If given, a proven change within it counts as none.
    pub tolerance: Option<f64>,
    /// Sets the number of seeds, unless the study states it.
    pub budget: Option<u64>,
}

impl CompareOptions {
    /// The study with as many seeds as the budget allows at each of so many `settings`, rounded down to
    /// two digits.
    fn sized(&self, study: &Study, settings: usize) -> Result<Study, BadInput> {
        let mut study = study.clone();
        if self.budget.is_some() || !study.has_stated_seeds {
            let least = if self.budget.is_some() { 0 } else { FEWEST_FOR_SAME * settings as u64 };
            let budget = self.budget.unwrap_or(study.default_budget() / 2).max(least);
            let seeds = study.seeds_within(budget, settings, 2)?;
            let round = seeds - seeds % 10_u64.pow(seeds.ilog10().saturating_sub(1));
            study.seeds.end = (study.seeds.start + round).min(SEED_LIMIT);
        }
        Ok(study)
    }
}

/// The result of [`compare`].
#[derive(Clone)]
pub struct Comparison {
    /// The study before the change, with the seeds that were played.
    pub a: Study,
    /// The study after the change, with the same seeds.
    pub b: Study,
    /// The share of each metric's [`size`] within which a change counted as none.
    pub tolerance: f64,
    /// By point, then by metric.
    pub rows: Vec<Difference>,
}

/// One metric at one point of a comparison.
#[derive(Clone, Debug)]
pub struct Difference {
    /// The point's number, which is the same in both studies.
    pub point: usize,
    /// The metric's index in A's schema.
    pub metric: usize,
    /// The figures of each side, and of the differences seed by seed.
    pub pair: Pair,
    /// B's mean less A's, with its plain 95% interval. None unless the metric applies on both sides.
    pub diff: Option<Estimate>,
    /// Judged by a wider interval, which allows for all the rows.
    pub verdict: Verdict,
    /// Whether the metric is proven to apply to another share of the runs.
    pub has_share_changed: bool,
}

impl Comparison {
    /// The runs of both sides together.
    pub fn runs(&self) -> u64 {
        2 * self.a.runs()
    }

    /// Whether the sides are two models, such as a script before and after an edit.
    pub fn has_two_models(&self) -> bool {
        are_two_models(&self.a, &self.b)
    }

    /// Each parameter that differs, with its value before and after. One that is new counts if it is off its default.
    pub fn changes(&self) -> impl Iterator<Item = (&str, Option<Value<'_>>, Value<'_>)> {
        let before: HashMap<_, _> = self
            .a
            .fixed()
            .map(|(parameter, value)| (&parameter.name, parameter.value(value)))
            .collect();
        self.b.fixed().filter_map(move |(parameter, value)| {
            let (before, after) = (before.get(&parameter.name).copied(), parameter.value(value));
            let is_same = before.map_or(parameter.is_default(value), |before| {
                before.to_string() == after.to_string()
            });
            (!is_same).then_some((parameter.name.as_str(), before, after))
        })
    }
}

fn are_two_models(a: &Study, b: &Study) -> bool {
    a.schema().name != b.schema().name
        || a.model.source() != b.model.source()
        || a.model.folder() != b.model.folder()
}

/// What a change is a share of: the mean before, or for a flag the share of its rarer side.
pub fn size(metric: &Metric, pair: &Pair) -> f64 {
    let before = pair.sides[0].value().unwrap_or(0.0);
    if metric.kind == MetricKind::Flag { before.min(1.0 - before) } else { before.abs() }
}

/// How the pairs of one answer are judged.
#[derive(Clone, Copy)]
struct Test {
    /// Wide enough for all of them together.
    confidence: Confidence,
    tolerance: Option<f64>,
}

impl Test {
    /// Whether a change counts as none. A proven one does only within a tolerance that the user gave.
    fn is_none(self, change: Estimate, size: f64) -> bool {
        let allowed = self.tolerance.unwrap_or(DEFAULT_TOLERANCE) * size;
        -change.low <= allowed
            && change.high <= allowed
            && (self.tolerance.is_some() || !change.is_proven())
    }

    fn has_share_changed(self, pair: &Pair) -> bool {
        pair.change_in_share(self.confidence).is_some_and(|change| {
            change.is_proven() && !self.is_none(change, pair.sides[0].share())
        })
    }

    fn is_same(self, metric: &Metric, pair: &Pair, change: Estimate) -> bool {
        let has_same_share = pair
            .change_in_share(self.confidence)
            .is_none_or(|change| self.is_none(change, pair.sides[0].share()));
        let has_runs =
            |count: fn(&Side) -> u64| pair.sides.iter().all(|side| count(side) >= FEWEST_FOR_SAME);
        if pair.is_identical() && pair.unsettled().is_none() {
            return has_runs(|side| side.seeds);
        }
        has_runs(|side| side.n) && has_same_share && self.is_none(change, size(metric, pair))
    }

    fn verdict(self, metric: &Metric, pair: &Pair) -> Verdict {
        let Some(change) = pair.difference(self.confidence) else {
            return Verdict::Undecided(Doubt::NoData);
        };
        let is_plainly_proven =
            || pair.difference(Confidence::PLAIN).is_some_and(Estimate::is_proven);
        match pair.unsettled() {
            _ if self.is_same(metric, pair, change) => Verdict::Same,
            _ if change.low > 0.0 => Verdict::Higher,
            _ if change.high < 0.0 => Verdict::Lower,
            _ if self.has_share_changed(pair) => Verdict::Undecided(Doubt::ShareChanged),
            _ if is_plainly_proven() => Verdict::Undecided(Doubt::ManyRows),
            Some(cause) => Verdict::Undecided(Doubt::Unsettled(cause)),
            None => Verdict::Undecided(Doubt::TooFewRuns),
        }
    }
}

/// The runs that [`compare`] will play.
pub fn planned_runs(a: &Study, options: &CompareOptions, sides: usize) -> Result<u64, BadInput> {
    Ok(options.sized(a, sides * a.points())?.runs().saturating_mul(sides as u64))
}

/// Plays A's seeds on both studies, which must share their points.
pub fn compare(
    a: &Study,
    b: &Study,
    options: &CompareOptions,
    control: &Control,
) -> Result<Comparison, RunError> {
    let columns = shared_columns(a, b, options)?;
    let a = options.sized(a, 2 * a.points())?;
    let a = a.piloted(a.runs(), control);
    let b = Study { seeds: a.seeds.clone(), ..b.clone() }.piloted(a.runs(), control);
    let weighing = a.weighing.clone().zip(b.weighing.clone()).map(|(a, b)| a.shared(b));
    let [a, b] = [a, b].map(|side| Study { weighing: weighing.clone(), ..side });
    let confidence = Confidence::shared_by(columns.len() * a.points());
    let test = Test { confidence, tolerance: options.tolerance };
    let prepare = |point: usize, side: usize| [&a, &b][side].prepare(point);
    let is_one_game =
        !are_two_models(&a, &b) && a.base.iter().zip(&b.base).all(|(a, b)| a.total_cmp(b).is_eq());
    let mut rows = Vec::new();
    PairedRuns {
        studies: [&a, &b],
        points: a.points(),
        sides: 2,
        prepare: &prepare,
        columns: &columns,
    }
    .play(control, |point, pairs| {
        for (&[metric, _], pair) in columns.iter().zip(pairs.into_iter().flatten()) {
            let is_twin = is_one_game && pair.is_identical();
            let verdict = if is_twin {
                Verdict::Same
            } else {
                test.verdict(&a.schema().metrics[metric], &pair)
            };
            rows.push(Difference {
                point,
                metric,
                diff: pair.difference(Confidence::PLAIN),
                verdict,
                has_share_changed: test.has_share_changed(&pair),
                pair,
            });
        }
    })?;
    Ok(Comparison { a, b, tolerance: options.tolerance.unwrap_or(DEFAULT_TOLERANCE), rows })
}

fn shared_columns(
    a: &Study,
    b: &Study,
    options: &CompareOptions,
) -> Result<Vec<[usize; 2]>, BadInput> {
    let (ours, theirs) = (a.schema(), b.schema());
    // A user's model may be a new version of any other model, but two built-in models are never versions
    // of each other.
    if ours.name != theirs.name && a.model.source().or(b.model.source()).is_none() {
        return Err(BadInput::new(format!(
            "`{}` and `{}` are different models, and cannot share seeds.",
            ours.name, theirs.name
        )));
    }
    let axes = |study: &Study| -> Vec<(String, Vec<String>)> {
        let written = |axis: &Axis| {
            let parameter = study.parameter(axis);
            let values = axis.values.iter().map(|&value| parameter.value(value).to_string());
            (parameter.name.clone(), values.collect())
        };
        study.axes.iter().map(written).collect()
    };
    if axes(a) != axes(b) {
        return Err(BadInput::new("the two scenarios sweep different points.")
            .with_hint("List the same values for both with <sweep>, or pin it with <set>."));
    }
    let differs = |ours: &&Derivation| {
        b.derived.iter().any(|theirs| {
            theirs.name == ours.name
                && (&theirs.formula, &theirs.when) != (&ours.formula, &ours.when)
        })
    };
    if let Some(derived) = a.derived.iter().find(differs) {
        return Err(BadInput::new(format!(
            "the two scenarios derive `{}` differently, so it cannot be compared. Rename one.",
            derived.name
        )));
    }
    too_many_points(a)?;
    let column = |metric: usize| {
        theirs.metric_index(&ours.metrics[metric].name).map(|other| [metric, other])
    };
    let asked = |&metric: &usize| {
        column(metric).map_err(|why| BadInput::new(format!("on the second side, {why}")))
    };
    let columns: Vec<_> = match &options.metrics[..] {
        [] => (0..ours.metrics.len()).flat_map(column).collect(),
        metrics => metrics.iter().map(asked).collect::<Result<_, _>>()?,
    };
    let form = |metric: &Metric| (metric.kind, metric.nullable, metric.unit.clone());
    let is_recast = |&&[a, b]: &&[usize; 2]| form(&ours.metrics[a]) != form(&theirs.metrics[b]);
    match columns.iter().find(is_recast).filter(|_| are_two_models(a, b)) {
        Some(&[metric, _]) => Err(BadInput::new(format!(
            "the two sides declare `{}` with another type, unit or `nullable`.",
            ours.metrics[metric].name
        ))
        .with_hint("Make them agree, or pick others with <metric>.")),
        None if columns.is_empty() => Err(BadInput::new(format!(
            "`{}` and `{}` have no metric in common.",
            ours.name, theirs.name
        ))),
        None => Ok(columns),
    }
}

fn too_many_points(study: &Study) -> Result<(), BadInput> {
    if study.points() > MAX_COMPARED_POINTS {
        return Err(BadInput::new(format!(
            "a comparison has at most {} points.",
            crate::grouped(MAX_COMPARED_POINTS)
        )));
    }
    Ok(())
}
