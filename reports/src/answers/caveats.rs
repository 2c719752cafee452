//! What a reader must know about a mean: its rare outcomes, why it has not settled, and what may be missing.

use serde_json::{Value, json};
use starbalance_analysis::summary::{RareEffect, RareRun, Unsettled};
use starbalance_analysis::{Study, grouped};
use starbalance_sim::{Metric, MetricKind};

use crate::invocation::Invocation;
use crate::numbers::{percent, roughly, significant, with_unit};
use crate::phrases::{listed, place};

fn file<'a>(study: &'a Study, run: &'a RareRun) -> &'a str {
    run.site.file.as_deref().unwrap_or(&study.schema().name)
}

/// `The rare outcome at slot.luau:7 (1 in 20,000 rolls) adds 0.2 coins to the mean payout`
pub(crate) fn rare_outcome(study: &Study, metric: &Metric, effect: &RareEffect) -> String {
    let run = &effect.example;
    let others = if effect.has_other_sites { ", with others," } else { "" };
    let (verb, to) = match effect.adds {
        Some(adds) if adds < 0.0 => ("takes", "from"),
        _ => ("adds", "to"),
    };
    let does = match (effect.adds.map(f64::abs), metric.kind) {
        (None, _) => format!("gives {} its only values", metric.name),
        (Some(size), MetricKind::Flag) => {
            format!("{verb} {}% of runs {to} {}", significant(100.0 * size, 2), metric.name)
        }
        (Some(size), _) => {
            format!(
                "{verb} {} {to} the mean {}",
                with_unit(significant(size, 3), metric),
                metric.name
            )
        }
    };
    format!(
        "The rare outcome at {}:{} (1 in {} rolls){others} {does}",
        file(study, run),
        run.site.line,
        roughly(1.0 / run.chance, 2)
    )
}

/// The same at a point of a study, with the command that replays a run that has the outcome.
pub(crate) fn rare_line(
    study: &Study,
    metric: &Metric,
    point: usize,
    effect: &RareEffect,
    invocation: &Invocation,
) -> String {
    let RareRun { seed, rarity, .. } = effect.example;
    let command = invocation.replay_rare(study.swept(point), seed, Some(rarity));
    format!("{}{}. To see it: {command}", rare_outcome(study, metric, effect), place(study, point))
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

/// By the rule of three: `seeds` runs miss a likelier outcome than this less than once in twenty.
pub fn could_be_missed(subject: &str, seeds: u64) -> String {
    format!(
        "{subject} makes luck that the dice cannot weigh, so an outcome rarer than 1 in {} runs could have been missed.",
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
