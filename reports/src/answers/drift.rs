//! What has changed since the baseline.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use starbalance_analysis::Study;
use starbalance_analysis::check::{Checked, Drift, Moved, Suite};

use super::check::verdicts;
use super::{caveats, estimate_fields, joined};
use crate::document::{Document, Table};
use crate::numbers::{Rounded, SharedRounding};
use crate::phrases::{self, counted, listed};
use crate::record::object;

const MOST_ROWS: usize = 40;

fn drifts(suite: &Suite) -> impl Iterator<Item = (&Checked, &Study, &Drift)> {
    suite.scenarios.iter().filter_map(|scenario| {
        let findings = scenario.findings()?;
        Some((scenario, &findings.study, findings.drift.as_ref()?))
    })
}

fn changes(suite: &Suite) -> BTreeSet<&[String; 3]> {
    drifts(suite).flat_map(|(_, _, drift)| &drift.changes).collect()
}

/// Scenario, target, verdict then and verdict now. A target whose band was edited is one gone and one new.
fn flips(suite: &Suite) -> Vec<[String; 4]> {
    let (earlier, now) = (suite.earlier.as_deref().unwrap_or_default(), verdicts(suite));
    let verdict = |among: &[starbalance_analysis::check::Verdict],
                   (folder, target): (&String, &String),
                   absent: &str| {
        among
            .iter()
            .find(|each| (&each.folder, &each.target) == (folder, target))
            .map_or(absent.to_owned(), |each| each.verdict.clone())
    };
    let keys: BTreeSet<_> = earlier
        .iter()
        .chain(&now)
        .map(|each| (&each.folder, &each.target))
        .filter(|_| !earlier.is_empty())
        .collect();
    let flip = |key: (&String, &String)| {
        [
            key.0.clone(),
            key.1.clone(),
            verdict(earlier, key, "not there"),
            verdict(&now, key, "not checked"),
        ]
    };
    keys.into_iter().map(flip).filter(|flip| flip[2] != flip[3]).collect()
}

fn size(moved: &Moved) -> f64 {
    let relative =
        |[before, after]: [f64; 2]| (after - before).abs() / before.abs().max(after.abs());
    moved
        .before
        .zip(moved.after)
        .map_or(1.0, |means| relative(means.into()))
        .max(relative(moved.shares))
}

pub(super) fn tell(page: &mut Document, suite: &Suite) {
    if suite.earlier.is_none() {
        return;
    }
    let (changes, flips) = (changes(suite), flips(suite));
    // One row for each metric of a scenario: the point where it moved most.
    let mut moves = Vec::new();
    for (scenario, study, drift) in drifts(suite) {
        for metric in 0..study.schema().metrics.len() {
            let all = drift.moves.iter().filter(|moved| moved.metric == metric);
            moves.extend(
                all.clone()
                    .max_by(|a, b| size(a).total_cmp(&size(b)))
                    .map(|most| (scenario, study, most, all.count())),
            );
        }
    }
    moves.sort_by(|a, b| size(b.2).total_cmp(&size(a.2)));
    page.heading("Since the baseline");
    let (changed, moved, flipped) = (
        counted(changes.len(), "parameter"),
        counted(moves.len(), "metric"),
        counted(flips.len(), "verdict"),
    );
    page.text(format!("{changed} changed, {moved} moved beyond noise, and {flipped} flipped."));
    let is_new = |scenario: &&Checked| {
        scenario
            .findings()
            .is_some_and(|findings| findings.drift.as_ref().is_none_or(|drift| drift.compared == 0))
    };
    let new = listed(suite.scenarios.iter().filter(is_new).map(|scenario| &scenario.path), 12);
    if !new.is_empty() {
        page.text(format!("Not compared, as the baseline has no figures for their points: {new}."));
    }
    let row = |&(scenario, study, moved, points): &(&Checked, &Study, &Moved, usize)| {
        let metric = &study.schema().metrics[moved.metric];
        let (means, rounding) =
            ([moved.before, moved.after], SharedRounding::new(metric, None, moved.diff));
        let [before, after] = means.map(|mean| rounding.mean(mean));
        let Rounded { mean: change, interval, .. } = rounding.change(means, moved.diff);
        let has_nulls = moved.shares != [1.0; 2];
        vec![
            scenario.folder.clone(),
            metric.name.clone() + &phrases::place(study, moved.point),
            before,
            after,
            change,
            interval,
            points.to_string(),
            if has_nulls { caveats::share_change(moved.shares) } else { String::new() },
        ]
    };
    let moves_table = Table::default()
        .words(&["scenario", "largest move"])
        .numbers(&["before", "now", "change"])
        .words(&["95% interval"])
        .numbers(&["points moved"])
        .words(&["runs"]);
    let tables = [
        (
            Table::default().words(&["parameter"]).numbers(&["before", "now"]),
            changes.into_iter().map(|change| change.to_vec()).collect(),
        ),
        (
            Table::default().words(&["scenario", "target", "before", "verdict"]),
            flips.into_iter().map(Vec::from).collect(),
        ),
        (moves_table, moves.iter().map(row).collect::<Vec<_>>()),
    ];
    for (table, rows) in tables.into_iter().filter(|(_, rows)| !rows.is_empty()) {
        let count = rows.len();
        page.table(table.rows(rows.into_iter().take(MOST_ROWS)).unless_empty("runs"));
        if count > MOST_ROWS {
            page.text(format!("These are {MOST_ROWS} of {count}. --format json gives them all."));
        }
    }
}

pub(super) fn json(suite: &Suite) -> Option<Value> {
    suite.earlier.as_ref()?;
    let moves = drifts(suite).flat_map(|(scenario, study, drift)| {
        drift.moves.iter().map(move |moved| {
            let metric = &study.schema().metrics[moved.metric].name;
            let start = json!({ "scenario": scenario.path, "metric": metric, "where": object(study.swept(moved.point)), "before": moved.before, "now": moved.after });
            joined([start, estimate_fields(["diff", "ci_low", "ci_high"], moved.diff), json!({ "share_before": moved.shares[0], "share_now": moved.shares[1] })])
        })
    });
    let change = |[name, before, now]: &[String; 3]| json!({ "parameter": name, "before": before, "now": now });
    let flip = |[scenario, target, before, now]: [String; 4]| json!({ "scenario": scenario, "target": target, "before": before, "now": now });
    Some(json!({
        "changed": changes(suite).into_iter().map(change).collect::<Vec<_>>(),
        "moved": moves.collect::<Vec<_>>(),
        "flipped": flips(suite).into_iter().map(flip).collect::<Vec<_>>(),
    }))
}
