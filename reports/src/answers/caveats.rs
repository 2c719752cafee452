//! What a reader must know about a mean: its rare outcomes, why it has not settled, and what may be missing.

use serde_json::{Value, json};
use starbalance_analysis::rare::RareRun;
use starbalance_analysis::summary::{RareEffect, Unsettled};
use starbalance_analysis::{Study, grouped};
use starbalance_sim::{Luck, Metric, MetricKind, Value as Pin};

use crate::invocation::Invocation;
use crate::numbers::{percent, roughly, significant, with_unit};
use crate::phrases::{listed, place};

fn file<'a>(study: &'a Study, run: &'a RareRun) -> &'a str {
    run.site.file.as_deref().unwrap_or(&study.schema().name)
}

/// `adds 0.2 coins to the mean payout`
fn does(metric: &Metric, effect: &RareEffect) -> String {
    let (verb, to) =
        if effect.adds.is_some_and(|adds| adds < 0.0) { ("takes", "from") } else { ("adds", "to") };
    match (effect.adds.map(f64::abs), metric.kind) {
        (None, _) => format!("gives {} its only values", metric.name),
        (Some(size), MetricKind::Flag) => {
            format!("{verb} {}% of runs {to} {}", significant(100.0 * size, 2), metric.name)
        }
        (Some(size), _) => format!(
            "{verb} {} {to} the mean {}",
            with_unit(significant(size, 3), metric),
            metric.name
        ),
    }
}

/// One rare outcome at one point of a study, with each metric that it moves.
pub(crate) struct RareOutcome<'a> {
    pub study: &'a Study,
    pub point: usize,
    /// There is at least one, and the first gives the run to replay.
    pub effects: Vec<(&'a Metric, &'a RareEffect)>,
}

impl<'a> RareOutcome<'a> {
    pub fn new(study: &'a Study, point: usize, metric: &'a Metric, effect: &'a RareEffect) -> Self {
        Self { study, point, effects: vec![(metric, effect)] }
    }

    pub fn example(&self) -> &RareRun {
        &self.effects[0].1.example
    }

    /// `The rare outcome at slot.luau:7 (1 in 20,000 rolls) adds 0.2 coins to the mean payout`
    pub fn told(&self) -> String {
        let run = self.example();
        let has_others = self.effects.iter().any(|(_, effect)| effect.has_others);
        format!(
            "The rare outcome at {}:{} (1 in {} rolls){} {}{}",
            file(self.study, run),
            run.site.line,
            roughly(1.0 / run.chance, 2),
            if has_others { ", with others," } else { "" },
            listed(self.effects.iter().map(|(metric, effect)| does(metric, effect)), 2),
            place(self.study, self.point)
        )
    }

    /// The same as a sentence, with the command that replays a run that has it. That sets `pins` too.
    pub fn line(
        &self,
        invocation: &Invocation,
        pins: impl IntoIterator<Item = (&'a str, Pin<'a>)>,
    ) -> String {
        let (pins, run) = (self.study.swept(self.point).chain(pins), self.example());
        format!(
            "{}. To see it: {}",
            self.told(),
            invocation.replay_rare(pins, run.seed, Some(run.rarity))
        )
    }
}

pub(crate) fn rare_json(study: &Study, effect: &RareEffect) -> Value {
    let run = &effect.example;
    json!({
        "file": file(study, run),
        "line": run.site.line,
        "chance": run.chance,
        "adds": effect.adds,
        "seed": run.seed,
        "rare": run.rarity,
    })
}

/// Why the intervals of some metrics have an open end; none if there are no such metrics.
pub(crate) fn unsettled(names: Vec<&str>, cause: Unsettled) -> Option<String> {
    let why = match cause {
        Unsettled::HeavyTail => {
            "a few extreme runs carry it, and runs not yet seen may move it far. Quantiles are still sound"
        }
        Unsettled::Unfinished => {
            "some runs were unfinished, and would have moved it had they gone on. Raise the limit that stopped them"
        }
    };
    (!names.is_empty()).then(|| {
        format!("The mean of {} has not settled, so its interval is open: {why}.", listed(names, 6))
    })
}

/// The same for each cause, given each metric's.
pub(crate) fn all_unsettled<'a>(
    metrics: impl Iterator<Item = (&'a str, Option<Unsettled>)> + Clone,
) -> impl Iterator<Item = String> {
    [Unsettled::Unfinished, Unsettled::HeavyTail].into_iter().filter_map(move |cause| {
        let mut names = Vec::new();
        for (name, _) in metrics.clone().filter(|(_, own)| *own == Some(cause)) {
            names.extend(Some(name).filter(|name| !names.contains(name)));
        }
        unsettled(names, cause)
    })
}

/// A warning of how rare an outcome so many `seeds` could have missed. By the rule of three, n runs miss
/// an outcome with a chance of 3/n only once in twenty times.
pub fn could_be_missed(study: &Study, seeds: u64) -> String {
    let unless = match study.model().luck() {
        Luck::Unknown => "",
        _ => ", unless it is one roll of `chance` or `weighted`",
    };
    format!(
        "An outcome of {} that is rarer than 1 in {} runs could have been missed{unless}.",
        study.schema().name,
        roughly((seeds / 3).max(1) as f64, 2)
    )
}

/// ` (in 1,234 runs)`, or nothing if a metric applies to all the runs.
pub(crate) fn applying(n: u64, runs: u64) -> String {
    if n == runs {
        String::new()
    } else {
        format!(" (in {} of {} runs)", grouped(n), grouped(runs))
    }
}

/// The same where room is short.
pub(crate) fn count(n: u64, runs: u64) -> String {
    if n == runs { String::new() } else { format!(", n = {}", grouped(n)) }
}

/// `applies to 1% of runs, not 90%`
pub(crate) fn share_change([before, after]: [f64; 2]) -> String {
    if before == after {
        return format!("applies to {} of runs", percent(after, 0));
    }
    let gap = (100.0 * (after - before)).abs();
    let decimals = (-gap.log10().floor()).clamp(0.0, 9.0) as i32;
    format!("applies to {} of runs, not {}", percent(after, decimals), percent(before, decimals))
}
