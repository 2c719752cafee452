//! Ranking by all pairwise comparisons, under common random numbers and with a Bonferroni correction.
//!
//! An *option* is one setting of the ranked parameters. A *context* is one setting of the other swept
//! parameters, and the options are ranked within each context.

use starbalance_sim::{Better, Metric, Value};

use super::play::{PairedRuns, pair_index};
use super::{CompareOptions, Pair, Side, Test, too_many_points};
use crate::BadInput;
use crate::Estimate;
use crate::RunError;
use crate::control::Control;
use crate::study::Study;
use crate::summary::interval::Confidence;

/// The most options that can be ranked. The work grows with the square of their number.
pub const MAX_OPTIONS: usize = 100;

/// The result of [`rank`].
#[derive(Clone)]
pub struct Ranking {
    /// The study with the ranked axes last, so that point = context × options + option.
    pub study: Study,
    /// How many axes are ranked. The others make the contexts.
    pub ranked_axes: usize,
    /// The number of options.
    pub options: usize,
    /// By context, then by metric.
    pub contests: Vec<Contest>,
}

/// The order of the options by one metric in one context.
#[derive(Clone, Debug)]
pub struct Contest {
    /// The context's number, as [`Ranking::context`] takes it.
    pub context: usize,
    /// The metric's index in the schema.
    pub metric: usize,
    /// Best first; an option without data comes last.
    pub standings: Vec<Standing>,
}

/// How one option did in one contest.
#[derive(Clone, Debug)]
pub struct Standing {
    /// The option's number, as [`Ranking::option`] takes it.
    pub option: usize,
    /// From 1. Options that cannot be told from the first of their group share its rank.
    pub rank: Option<usize>,
    /// The option's own mean and counts.
    pub side: Side,
    /// Its mean less the leader's, with the plain 95% interval of the pair.
    pub gap: Option<Estimate>,
    /// A bit for each option that is proven better, and for each that is proven no worse. One whose
    /// metric applies to another share of the runs is neither, since the two means are of different things.
    beaten_by: u128,
    matched_by: u128,
}

impl Ranking {
    /// The name and value of each ranked parameter in an option.
    pub fn option(&self, option: usize) -> impl Iterator<Item = (&str, Value<'_>)> {
        self.study.swept(option).skip(self.study.axes.len() - self.ranked_axes)
    }

    /// The name and value of each other swept parameter in a context.
    pub fn context(&self, context: usize) -> impl Iterator<Item = (&str, Value<'_>)> {
        self.study.swept(context * self.options).take(self.study.axes.len() - self.ranked_axes)
    }

    /// The contests whose metric has a better and a worse end. The others have no winner.
    pub fn contests_with_winners(&self) -> impl Iterator<Item = &Contest> {
        self.contests
            .iter()
            .filter(|contest| self.study.schema().metrics[contest.metric].better != Better::Neither)
    }

    /// Whether the options were ranked at more than one setting of the other parameters.
    pub fn has_several_contexts(&self) -> bool {
        self.study.points() > self.options
    }

    /// The options that are beaten in every contest, or that one other option matches in all and beats in
    /// one. It is empty if there is only one context, which is too little to say "never".
    pub fn never_best(&self) -> Vec<usize> {
        let is_out = |&option: &usize| {
            let standings = self
                .contests_with_winners()
                .flat_map(|contest| &contest.standings)
                .filter(|standing| standing.option == option);
            let fold = |(always, beaten, matched): (bool, u128, u128), each: &Standing| {
                (always && each.beaten_by != 0, beaten | each.beaten_by, matched & each.matched_by)
            };
            let (is_always_beaten, beaten_by, matched_by) =
                standings.fold((true, 0, u128::MAX), fold);
            beaten_by != 0 && (is_always_beaten || beaten_by & matched_by != 0)
        };
        (0..self.options).filter(|_| self.has_several_contexts()).filter(is_out).collect()
    }

    /// The only option that is not among [`Self::never_best`], if there is just one.
    pub fn dominant(&self) -> Option<usize> {
        let out = self.never_best();
        (0..self.options)
            .find(|option| !out.contains(option))
            .filter(|_| out.len() + 1 == self.options)
    }
}

/// Ranks the settings of the swept parameters in `over`, at each setting of the other axes.
pub fn rank(
    study: &Study,
    over: &[usize],
    options: &CompareOptions,
    control: &Control,
) -> Result<Ranking, RunError> {
    too_many_points(study)?;
    let mut study = options.sized(study, study.points())?;
    if study.axes.iter().any(|axis| axis.is_sampled) {
        return Err(BadInput::new(
            "a ranking needs a sweep, not samples or a sheet of points.".to_owned(),
        )
        .into());
    }
    study.axes.sort_by_key(|axis| over.contains(&axis.parameter));
    let study = study.piloted(study.runs(), control);
    let ranked = || study.axes.iter().filter(|axis| over.contains(&axis.parameter));
    let (ranked_axes, sides) = (ranked().count(), ranked().map(|axis| axis.values.len()).product());
    if !(2..=MAX_OPTIONS).contains(&sides) {
        return Err(BadInput::new(format!(
            "a ranking takes 2 to {MAX_OPTIONS} options, not {sides}."
        ))
        .into());
    }
    let metrics = study.or_headline(&options.metrics);
    let columns: Vec<[usize; 2]> = metrics.iter().map(|&metric| [metric; 2]).collect();
    let contexts = study.points() / sides;
    let confidence = Confidence::shared_by(contexts * metrics.len() * pair_index(0, sides));
    let prepare = |context: usize, side: usize| study.prepare(context * sides + side);
    let mut contests = Vec::new();
    PairedRuns {
        studies: [&study; 2],
        points: contexts,
        sides,
        prepare: &prepare,
        columns: &columns,
    }
    .play(control, |context, all| {
        for (&metric, pairs) in metrics.iter().zip(all) {
            let tests = PairwiseTests {
                metric: &study.schema().metrics[metric],
                pairs,
                test: Test { confidence, tolerance: options.tolerance },
            };
            contests.push(Contest { context, metric, standings: tests.standings(sides) });
        }
    })?;
    Ok(Ranking { study, ranked_axes, options: sides, contests })
}

/// The tests between every two options, for one metric in one context.
struct PairwiseTests<'a> {
    metric: &'a Metric,
    pairs: Vec<Pair>,
    test: Test,
}

impl PairwiseTests<'_> {
    fn sign(&self) -> f64 {
        if self.metric.better == Better::Lower { -1.0 } else { 1.0 }
    }

    fn pair(&self, one: usize, other: usize) -> &Pair {
        &self.pairs[pair_index(one.min(other), one.max(other))]
    }

    /// The mean of `one` less that of `other`.
    fn gap(&self, one: usize, other: usize, confidence: Confidence) -> Option<Estimate> {
        if one == other {
            return None;
        }
        let gap = self.pair(one, other).difference(confidence)?;
        Some(if one > other { gap } else { gap.times(-1.0) })
    }

    fn side(&self, option: usize) -> &Side {
        &self.pair(0, option.max(1)).sides[option.min(1)]
    }

    /// An unfinished run without a value counts as worse than any that finished.
    fn finishes_more(&self, one: usize, other: usize) -> bool {
        let lost = |option: usize| {
            let side = self.side(option);
            self.test
                .confidence
                .wilson(side.unfinished_nulls as f64 / side.seeds as f64, side.seeds)
        };
        self.metric.better != Better::Neither && lost(one)[1] < lost(other)[0]
    }

    fn beats(&self, one: usize, other: usize) -> bool {
        let leads = |gap: Estimate| {
            let slack = self.test.tolerance.unwrap_or(0.0)
                * super::size(self.metric, self.pair(one, other));
            let lead = gap.times(self.sign());
            lead.low > 0.0 && lead.high > slack
        };
        self.finishes_more(one, other)
            || (self.gap(one, other, self.test.confidence).is_some_and(leads)
                && !self.finishes_more(other, one))
    }

    fn ties(&self, one: usize, other: usize) -> bool {
        let is_same = |gap| self.test.is_same(self.metric, self.pair(one, other), gap);
        self.gap(one, other, self.test.confidence).is_some_and(is_same)
    }

    fn standings(&self, sides: usize) -> Vec<Standing> {
        let score = |option: usize| {
            self.side(option).value().map_or(f64::NEG_INFINITY, |mean| self.sign() * mean)
        };
        let mut order: Vec<usize> = (0..sides).collect();
        order.sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        order.sort_by_cached_key(|&option| {
            (0..sides).filter(|&other| self.finishes_more(other, option)).count()
        });
        let mut group = 0;
        let mut standing = |(at, &option): (usize, &usize)| {
            if self.beats(order[group], option) {
                group = at;
            }
            let is_comparable = |&other: &usize| {
                other != option
                    && (self.finishes_more(other, option)
                        || !self.test.has_share_changed(self.pair(other, option)))
            };
            let those = |holds: &dyn Fn(usize) -> bool| {
                (0..sides)
                    .filter(is_comparable)
                    .filter(|&other| holds(other))
                    .map(|other| 1_u128 << other)
                    .sum()
            };
            Standing {
                option,
                rank: self.side(option).mean.map(|_| group + 1),
                side: self.side(option).clone(),
                gap: self.gap(option, order[0], Confidence::PLAIN),
                beaten_by: those(&|other| self.beats(other, option)),
                matched_by: those(&|other| self.beats(other, option) || self.ties(other, option)),
            }
        };
        order.iter().enumerate().map(&mut standing).collect()
    }
}
