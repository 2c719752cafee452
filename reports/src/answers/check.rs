//! The balance report: every target's verdict, the failures first.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use starbalance_analysis::check::{Checked, Findings, Status, Suite, Verdict};
use starbalance_analysis::target::Stat;

use super::verdict::Line;
use super::{Answer, Record, Records, caveats, drift, joined};
use crate::charts::{Figure, Hue};
use crate::document::{Document, Table};
use crate::invocation::Invocation;
use crate::numbers::significant;
use crate::phrases::{counted, listed};

const MOST_EXPLAINED: usize = 20;

pub(crate) fn lines_of<'a>(
    scenario: &'a Checked,
    findings: &'a Findings,
) -> impl Iterator<Item = Line<'a>> + Clone {
    findings.study.targets().iter().zip(&findings.judgements).map(move |(target, judgement)| Line {
        scenario,
        study: &findings.study,
        target,
        judgement,
    })
}

/// The worst first.
pub(crate) fn lines(suite: &Suite) -> Vec<Line<'_>> {
    let of_scenario = |scenario| {
        Checked::findings(scenario)
            .into_iter()
            .flat_map(move |findings| lines_of(scenario, findings))
    };
    let mut lines: Vec<Line> = suite.scenarios.iter().flat_map(of_scenario).collect();
    lines.sort_by_key(|line| std::cmp::Reverse(line.judgement.status));
    lines
}

/// `2 targets fail, 1 is undecided and 40 pass`
pub(crate) fn tally(lines: &[Line]) -> Vec<String> {
    let kinds = [
        (Status::Fail, ["fails", "fail"]),
        (Status::Undecided, ["is undecided", "are undecided"]),
        (Status::Pass, ["passes", "pass"]),
        (Status::KnownMiss, ["is a known miss", "are known misses"]),
        (
            Status::KnownOpen,
            ["is marked as a known miss but undecided", "are marked as known misses but undecided"],
        ),
        (
            Status::NowHolds,
            ["is marked as a known miss but now holds", "are marked as known misses but now hold"],
        ),
    ];
    let counts = kinds.map(|(status, verbs)| {
        (lines.iter().filter(|line| line.judgement.status == status).count(), verbs)
    });
    let told = |(index, (count, verbs)): (usize, (usize, [&str; 2]))| {
        format!(
            "{} {}",
            if index == 0 { counted(count, "target") } else { count.to_string() },
            verbs[usize::from(count > 1)]
        )
    };
    counts.into_iter().filter(|&(count, _)| count > 0).enumerate().map(told).collect()
}

pub(crate) fn explain(page: &mut Document, lines: &[Line], invocation: &Invocation) {
    let needs_a_look = lines.iter().filter(|line| line.judgement.status >= Status::NowHolds);
    for line in needs_a_look.take(MOST_EXPLAINED) {
        page.heading(format!(
            "{}: {} ({})",
            line.judgement.status.name().to_uppercase(),
            line.title(),
            line.scenario.path
        ));
        line.explanation().into_iter().for_each(|text| page.text(text));
        Some(line.commands(invocation))
            .filter(|commands| !commands.is_empty())
            .into_iter()
            .for_each(|commands| page.verbatim(commands));
    }
}

pub(crate) fn table(lines: &[Line]) -> Table {
    let row = |line: &Line| {
        vec![
            line.judgement.status.name().to_owned(),
            line.scenario.folder.clone(),
            line.title(),
            line.wanted(),
            line.measured(),
        ]
    };
    Table::default()
        .words(&["verdict", "scenario", "target", "wanted", "measured"])
        .rows(lines.iter().map(row))
}

pub(crate) fn figure(lines: &[Line]) -> Figure {
    Figure {
        title: "The targets and what was measured".to_owned(),
        notes: ["Each row has its own scale, and shows the point that is nearest to a miss. Whisker: the interval that it was judged by.".to_owned(), String::new()],
        has_row_scales: true,
        rows: lines.iter().map(Line::row).collect(),
        legend: [(Hue::Band, "wanted"), (Hue::Main, "holds"), (Hue::Accent, "does not hold"), (Hue::Faint, "what a shape or spread is measured against")]
            .map(|(hue, name)| (hue, name.to_owned()))
            .into(),
        ..Figure::default()
    }
}

/// Each target's verdict, in the form that a later check reads as its baseline.
pub fn verdicts(suite: &Suite) -> Vec<Verdict> {
    let verdict = |line: &Line| Verdict {
        folder: line.scenario.folder.clone(),
        target: line.wanted(),
        verdict: line.judgement.status.name().to_owned(),
    };
    lines(suite).iter().map(verdict).collect()
}

fn describe_robustness(page: &mut Document, lines: &[Line], share: f64) {
    page.heading(format!("If one assumed constant is {}% off", significant(100.0 * share, 6)));
    if lines.iter().all(|line| line.study.schema().parameters.iter().all(|own| !own.is_assumed())) {
        return page.text("These models mark no constant as assumed, so none was moved.");
    }
    let row = |line: &Line| {
        let doubts =
            line.judgement.doubts.as_ref().filter(|doubts| {
                !doubts.overturned_by.is_empty() || !doubts.undecided.is_empty()
            })?;
        let [overturning, undecided] = [(&doubts.overturned_by, 6), (&doubts.undecided, 2)]
            .map(|(changes, most)| listed(line.named(changes), most));
        Some(vec![
            line.judgement.status.name().to_owned(),
            line.scenario.folder.clone(),
            line.title(),
            overturning,
            undecided,
        ])
    };
    let rows: Vec<_> = lines.iter().filter_map(row).collect();
    let decided = lines
        .iter()
        .filter(|line| !matches!(line.judgement.status, Status::Undecided | Status::KnownOpen))
        .count();
    page.text(format!(
        "Verdicts that survive each assumed constant, moved alone: {} of {decided}.",
        decided - rows.len()
    ));
    let set = lines
        .iter()
        .flat_map(|line| line.study.fixed())
        .filter(|(constant, value)| constant.is_assumed() && !constant.is_default(*value));
    let set: BTreeSet<&str> = set.map(|(constant, _)| constant.name.as_str()).collect();
    if !set.is_empty() {
        page.text(format!("Not doubted, since you have set them: {}.", listed(set, 12)));
    }
    if !rows.is_empty() {
        page.table(
            Table::default()
                .words(&["verdict", "scenario", "target", "overturned by", "undecided with"])
                .rows(rows),
        );
    }
}

impl Answer for Suite {
    fn name(&self) -> &'static str {
        "check"
    }

    fn study(&self) -> Option<&starbalance_analysis::Study> {
        None
    }

    fn sentence(&self) -> String {
        let broken = Some(self.faults().count()).filter(|&count| count > 0);
        let broken = broken.map(|count| {
            format!(
                "{} broken",
                counted(count, "scenario") + if count == 1 { " is" } else { " are" }
            )
        });
        let parts: Vec<String> = broken.into_iter().chain(tally(&lines(self))).collect();
        let told =
            if parts.is_empty() { "no target was found".to_owned() } else { listed(parts, 9) };
        format!("The balance check {}: {told}.", if self.passes() { "passes" } else { "fails" })
    }

    fn details(&self, page: &mut Document, invocation: &Invocation) {
        let lines = lines(self);
        for (path, fault) in self.faults() {
            page.heading(format!("BROKEN: {path}"));
            page.text(fault.to_string());
        }
        explain(page, &lines, invocation);
        drift::tell(page, self);
        self.assumed.into_iter().for_each(|share| describe_robustness(page, &lines, share));
        if !lines.is_empty() {
            page.heading("All targets");
            page.table(table(&lines));
        }
        let passing = lines.iter().filter(|line| line.judgement.status < Status::NowHolds);
        page.texts(
            passing
                .filter_map(|line| {
                    Some(line.rare_outcome()?.line(&line.invocation(invocation), None))
                })
                .take(MOST_EXPLAINED),
        );
        let known = lines
            .iter()
            .filter(|line| matches!(line.judgement.status, Status::KnownMiss | Status::KnownOpen));
        let known: Vec<_> = known
            .map(|line| {
                vec![
                    line.scenario.folder.clone(),
                    line.title(),
                    line.target.known.clone().unwrap_or_default(),
                ]
            })
            .collect();
        if !known.is_empty() {
            page.heading("Known misses");
            page.table(Table::default().words(&["scenario", "target", "why"]).rows(known));
        }
        let idle = self.scenarios.iter().filter(|scenario| {
            scenario.findings().is_some_and(|findings| findings.judgements.is_empty())
        });
        let idle = listed(idle.map(|scenario| &scenario.path), 12);
        if !idle.is_empty() {
            page.text(format!("Without a target: {idle}."));
        }
        page.text(format!(
            "{} of {}. The intervals are wide enough that all verdicts together have at most a 5% chance of a wrong one.",
            counted(self.runs, "run"),
            counted(self.scenarios.len(), "scenario")
        ));
        // Each model is named once, with the fewest seeds that one of its verdicts rests on.
        let may_miss = |line: &&Line| {
            let is_quantile = matches!(line.target.stat, Stat::Quantile(_));
            line.judgement.seeds > 0
                && !is_quantile
                && line.study.may_hide_outcomes(line.target.metric)
        };
        let mut open: Vec<_> = lines.iter().filter(may_miss).collect();
        open.sort_by_key(|line| (&line.study.schema().name, line.judgement.seeds));
        open.dedup_by_key(|line| &line.study.schema().name);
        page.texts(
            open.iter().map(|line| caveats::could_be_missed(line.study, line.judgement.seeds)),
        );
    }

    fn columns(&self) -> &'static [&'static str] {
        &Line::COLUMNS
    }

    fn records(&self) -> Records<'_> {
        let broken = self.faults().map(|(path, fault)| {
            let blank = Line::COLUMNS
                .iter()
                .map(|&name| (name.to_owned(), Value::Null))
                .collect::<Record>();
            joined([
                blank.into(),
                json!({ "scenario": path, "verdict": "broken", "note": fault.to_string() }),
            ])
        });
        Box::new(broken.chain(lines(self).into_iter().map(|line| line.record())))
    }

    fn fields(&self) -> Value {
        let target = |line: &Line| {
            let doubts = line.judgement.doubts.as_ref();
            let doubts = doubts.map(|doubts| json!({ "overturned_by": line.named(&doubts.overturned_by), "undecided_with": line.named(&doubts.undecided) }));
            let rare = line.judgement.evidence.iter().find_map(|each| each.rare_effect.as_ref());
            let rare = json!({ "rare_outcome": rare.map(|effect| caveats::rare_json(line.study, effect)) });
            joined([line.record().into(), rare, doubts.unwrap_or_default()])
        };
        json!({
            "passed": self.passes(),
            "runs": self.runs,
            "broken": self.faults().map(|(path, fault)| json!({ "scenario": path, "error": fault.to_string() })).collect::<Vec<_>>(),
            "targets": lines(self).iter().map(target).collect::<Vec<_>>(),
            "baseline": drift::json(self),
        })
    }

    fn figures(&self) -> Vec<(String, Figure)> {
        vec![("targets".to_owned(), figure(&lines(self)))]
    }
}
