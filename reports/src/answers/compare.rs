//! What a change did.

use serde_json::{Value, json};
use starbalance_analysis::compare::{Comparison, Difference, Doubt, Side, Verdict, size};
use starbalance_analysis::study::equations;
use starbalance_analysis::summary::Unsettled;
use starbalance_analysis::{Estimate, Study, grouped};
use starbalance_sim::{Metric, MetricKind};

use super::{Answer, Record, Records, caveats, estimate_fields, joined, point_fields};
use crate::charts::{Figure, Hue, Mark, Row, Ticks};
use crate::document::{Document, Table};
use crate::invocation::Invocation;
use crate::numbers::{NULL, Rounded, SharedRounding, significant, with_unit};
use crate::phrases::{self, counted, listed, two_way_bar};
use crate::record::object;

const MOST_ROWS: usize = 60;
const MOST_NOTES: usize = 6;
/// A chart shows no change as more than this many times the size before, which may be 0.
const MOST_TIMES: f64 = 3.0;

/// One row of a comparison.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    study: &'a Study,
    pub metric: &'a Metric,
    pub row: &'a Difference,
}

impl Line<'_> {
    fn values(self) -> [Option<f64>; 2] {
        self.row.pair.sides.each_ref().map(Side::value)
    }

    /// Before, after and the change, rounded so that they agree.
    fn figures(self) -> ([String; 2], Rounded) {
        let means = self.row.pair.sides.iter().filter_map(|side| side.mean);
        let rounding = SharedRounding::new(self.metric, means, self.row.diff);
        (
            self.values().map(|mean| rounding.mean(mean)),
            rounding.change(self.values(), self.row.diff),
        )
    }

    /// The runs that the metric applies to, unless that is all of them on both sides.
    fn counts(self) -> String {
        match &self.row.pair.sides {
            [a, b] if a.n == a.seeds && b.n == b.seeds => String::new(),
            [a, b] if a.n == b.n => grouped(a.n),
            [a, b] => format!("{} → {}", grouped(a.n), grouped(b.n)),
        }
    }

    fn share_change(self) -> String {
        caveats::share_change(self.row.pair.sides.each_ref().map(Side::share))
    }

    /// What its figures do not show: another share of the runs, or why it is undecided.
    fn note(self) -> Option<String> {
        Some(match self.row.verdict {
            _ if self.row.has_share_changed => self.share_change(),
            Verdict::Undecided(Doubt::ManyRows) => {
                "leaves out 0, but not by enough for one of so many rows".to_owned()
            }
            Verdict::Undecided(Doubt::Unsettled(Unsettled::HeavyTail)) => {
                "a few extreme runs carry the change".to_owned()
            }
            Verdict::Undecided(Doubt::Unsettled(Unsettled::Unfinished)) => {
                "some runs were unfinished".to_owned()
            }
            _ => return None,
        })
    }

    /// The difference as a share of the metric's size, up to [`MOST_TIMES`] that.
    fn relative(self) -> Option<Estimate> {
        let (diff, size) = (self.row.diff?, size(self.metric, &self.row.pair));
        let size =
            size.max(diff.value.abs() / MOST_TIMES).max(diff.margin().unwrap_or(0.0) / MOST_TIMES);
        Some(if size > 0.0 { diff.times(1.0 / size) } else { diff })
    }

    fn strength(self) -> f64 {
        self.relative()
            .filter(|_| self.row.verdict.is_a_move())
            .map_or(0.0, |change| change.value.abs())
    }

    fn label(self) -> String {
        format!("{}{}", self.metric.name, phrases::place(self.study, self.row.point))
    }

    pub fn record(self) -> Record {
        let ([a, b], diff) =
            (&self.row.pair.sides, estimate_fields(["diff", "ci_low", "ci_high"], self.row.diff));
        let means = json!({ "metric": self.metric.name, "mean_a": a.value(), "mean_b": b.value() });
        joined([
            point_fields(self.study, self.row.point),
            means,
            diff,
            json!({ "verdict": self.row.verdict.name(), "n_a": a.n, "n_b": b.n, "note": self.note() }),
        ])
    }
}

pub(super) fn lines(comparison: &Comparison) -> impl Iterator<Item = Line<'_>> + Clone {
    let study = &comparison.a;
    comparison.rows.iter().map(move |row| Line {
        study,
        metric: &study.schema().metrics[row.metric],
        row,
    })
}

/// All of them in order or, if they are too many, those that moved most.
fn shown(comparison: &Comparison, most: usize) -> Vec<Line<'_>> {
    let mut all: Vec<Line> = lines(comparison).collect();
    if all.len() > most {
        all.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
        all.truncate(most);
    }
    all.sort_by_key(|line| (line.row.metric, line.row.point));
    all
}

/// The row to speak of: the headline metric if it moved, or else whatever moved most.
fn lead(comparison: &Comparison) -> Option<Line<'_>> {
    let key = |line: &Line| (line.row.verdict.is_a_move(), line.metric.headline);
    lines(comparison).min_by(|a, b| key(b).cmp(&key(a)).then(b.strength().total_cmp(&a.strength())))
}

pub(super) fn table<'a>(lines: impl Iterator<Item = Line<'a>> + Clone) -> Table {
    let strongest = lines.clone().map(Line::strength).fold(0.0, f64::max);
    let row = |line: Line| {
        let ([before, after], Rounded { mean: change, interval, .. }) = line.figures();
        let verdict = match (line.row.verdict, line.values()) {
            (_, [None, None]) => "never applies",
            (Verdict::Same, _) if line.row.pair.is_identical() => "same, in every run",
            (verdict, _) => verdict.name(),
        };
        let lean =
            line.row.diff.map_or(0.0, |diff| line.strength().copysign(diff.value) / strongest);
        let unit = if line.metric.kind == MetricKind::Flag { "points" } else { &line.metric.unit };
        vec![
            line.label(),
            before,
            after,
            change,
            unit.to_owned(),
            interval,
            line.counts(),
            verdict.to_owned(),
            two_way_bar(lean),
        ]
    };
    Table::default()
        .words(&["metric"])
        .numbers(&["before", "after", "change"])
        .words(&["unit", "95% interval"])
        .numbers(&["n"])
        .words(&["verdict", "size"])
        .sparing(&["size", "unit"])
        .rows(lines.map(row))
        .unless_empty("n")
}

fn subject(comparison: &Comparison) -> String {
    let [before, after] = [&comparison.a, &comparison.b].map(|side| &side.schema().name);
    let model = comparison.has_two_models().then(|| match before == after {
        true => format!("the version of {before}"),
        false => format!("the model from {before} to {after}"),
    });
    let values = comparison.changes().map(|(name, a, b)| {
        format!("{name}{} to {b}", a.map(|a| format!(" from {a}")).unwrap_or_default())
    });
    format!("Changing {}", listed(model.into_iter().chain(values), 2))
}

/// "duel", or "old.luau and new.luau".
fn models(comparison: &Comparison) -> String {
    let mut names = vec![&comparison.a.schema().name, &comparison.b.schema().name];
    names.dedup();
    listed(names, 2)
}

fn pairing(comparison: &Comparison, line: Line) -> Option<String> {
    let (name, saving) = (&line.metric.name, line.row.pair.saving()?);
    Some(if saving < 1.05 {
        format!("Pairing the seeds saved no runs for {name}.")
    } else {
        format!(
            "Pairing the seeds saved about {} runs: for {name}, independent seeds would need {} times as many.",
            crate::numbers::roughly(comparison.runs() as f64 * (saving - 1.0), 2),
            significant(saving, 2)
        )
    })
}

fn offer_replays(comparison: &Comparison, page: &mut Document, invocation: &Invocation) {
    const MOST_FLIPS: usize = 6;
    let moves = |line: &Line| line.row.pair.rises.runs + line.row.pair.falls.runs;
    let mut flipped: Vec<Line> = lines(comparison)
        .filter(|line| line.metric.kind == MetricKind::Flag && moves(line) > 0)
        .collect();
    flipped.sort_by_key(|line| (!line.metric.headline, std::cmp::Reverse(moves(line))));
    let Some(first) = flipped.first().copied().or(lead(comparison).filter(|line| moves(line) > 0))
    else {
        return;
    };
    let ways = |line: Line<'_>| {
        [(line.row.pair.rises.clone(), "no to yes"), (line.row.pair.falls.clone(), "yes to no")]
    };
    if !flipped.is_empty() {
        page.heading("Seeds whose outcome flipped");
        let rows = flipped.iter().take(MOST_FLIPS).flat_map(|&line| {
            ways(line).into_iter().filter(|(moves, _)| moves.runs > 0).map(move |(moves, way)| {
                let seeds: Vec<String> =
                    moves.largest.iter().map(|run| run.seed.to_string()).collect();
                vec![line.label(), way.to_owned(), grouped(moves.runs), seeds.join(", ")]
            })
        });
        page.table(
            Table::default()
                .words(&["metric", "from"])
                .numbers(&["runs"])
                .words(&["first seeds"])
                .rows(rows),
        );
    }
    let [(rises, _), (falls, _)] = ways(first);
    let seed = if rises.runs >= falls.runs { rises } else { falls }.largest[0].seed;
    page.heading(format!("One run whose {} changed, before and after:", first.metric.name));
    page.verbatim(replays(comparison, invocation, first, seed, None));
}

pub(crate) fn differences(comparison: &Comparison, page: &mut Document) {
    page.table(table(shown(comparison, MOST_ROWS).into_iter()));
    if comparison.rows.len() > MOST_ROWS {
        page.text(format!(
            "These are the {MOST_ROWS} largest changes of {}. --format csv gives them all.",
            grouped(comparison.rows.len())
        ));
    }
    let with =
        |is_wanted: fn(&Line) -> bool| shown(comparison, MOST_ROWS).into_iter().filter(is_wanted);
    let shares = with(|line| line.row.has_share_changed).take(MOST_NOTES);
    page.texts(shares.map(|line| format!("{} now {}.", line.label(), line.share_change())));
    let borderline = listed(
        with(|line| line.row.verdict == Verdict::Undecided(Doubt::ManyRows)).map(Line::label),
        MOST_NOTES,
    );
    page.texts((!borderline.is_empty()).then(|| format!(
        "Undecided, although the interval leaves out 0: {borderline}. Of {} rows one may do that by luck, so a verdict needs a wider interval.",
        grouped(comparison.rows.len())
    )));
    page.texts(caveats::all_unsettled(lines(comparison).map(|line| {
        let of_sides = line.row.pair.sides.iter().find_map(|side| side.unsettled);
        (line.metric.name.as_str(), line.row.pair.unsettled().or(of_sides))
    })));
}

/// The rare outcome of the first row that has one, on each side.
fn name_rare_outcomes(comparison: &Comparison, page: &mut Document, invocation: &Invocation) {
    let has_one = |line: &Line| line.row.pair.sides.iter().any(|side| side.rare_effect.is_some());
    let Some(line) = lead(comparison).into_iter().chain(lines(comparison)).find(has_one) else {
        return;
    };
    for (index, (study, when)) in
        [(&comparison.a, "before"), (&comparison.b, "after")].into_iter().enumerate()
    {
        let Some(effect) = &line.row.pair.sides[index].rare_effect else { continue };
        let example = &effect.example;
        page.text(format!(
            "{} {when} the change. To see it: {}",
            caveats::RareOutcome::new(study, line.row.point, line.metric, effect).told(),
            replays(comparison, invocation, line, example.seed, Some(example.rarity))[index]
        ));
    }
}

/// The commands for one run of a row, before and after.
fn replays(
    comparison: &Comparison,
    invocation: &Invocation,
    line: Line,
    seed: u64,
    rarity: Option<u64>,
) -> [String; 2] {
    let swept = || comparison.a.swept(line.row.point);
    let changed = comparison.changes().map(|(name, _, after)| (name, after));
    let other = invocation.other.as_ref().filter(|_| comparison.has_two_models());
    let after =
        Invocation { study: other.unwrap_or(&invocation.study).clone(), ..invocation.clone() };
    [
        invocation.replay_rare(swept(), seed, rarity),
        after.replay_rare(swept().chain(changed), seed, rarity),
    ]
}

impl Answer for Comparison {
    fn name(&self) -> &'static str {
        "compare"
    }

    fn study(&self) -> Option<&Study> {
        Some(&self.a)
    }

    fn sentence(&self) -> String {
        let metrics = |is_counted: &dyn Fn(&Line) -> bool| {
            let mut names: Vec<&str> =
                lines(self).filter(is_counted).map(|line| line.metric.name.as_str()).collect();
            names.sort_unstable();
            names.dedup();
            names
        };
        if self.changes().next().is_none() && !self.has_two_models() {
            return format!(
                "Both sides give {} the same values, so nothing changes.",
                self.a.schema().name
            );
        }
        let Some(line) = lead(self).filter(|line| line.row.verdict.is_a_move()) else {
            let applies = |line: &Line| line.values().map(|mean| mean.is_some());
            if let Some(line) = lines(self).find(|line| applies(line)[0] != applies(line)[1]) {
                let when = if applies(&line)[0] { "before" } else { "after" };
                return format!(
                    "{} makes no proven difference to a mean, but {} applies only {when} the change.",
                    subject(self),
                    line.label()
                );
            }
            if let Some(line) = lines(self).find(|line| line.row.has_share_changed) {
                return format!(
                    "{} makes no proven difference to a mean, but {} now {}.",
                    subject(self),
                    line.label(),
                    line.share_change()
                );
            }
            let open = metrics(&|line| line.row.verdict != Verdict::Same && applies(line)[0]);
            let unsettled = metrics(&|line| {
                matches!(line.row.verdict, Verdict::Undecided(Doubt::Unsettled(_)))
            });
            let same = metrics(&|line| applies(line)[0]);
            return if same.is_empty() {
                format!(
                    "There is nothing to compare: {} applies to none of the runs.",
                    listed(metrics(&|_| true), 3)
                )
            } else if open.is_empty() {
                let what = if same.len() == self.a.schema().metrics.len() {
                    "every metric".to_owned()
                } else {
                    listed(same, 3)
                };
                format!(
                    "{} leaves {what} the same, within {}%.",
                    subject(self),
                    significant(100.0 * self.tolerance, 6)
                )
            } else if !unsettled.is_empty() {
                format!(
                    "{} makes no proven difference, but the change in {} has not settled.",
                    subject(self),
                    listed(unsettled, 3)
                )
            } else {
                format!(
                    "{} makes no proven difference, but the runs are too few to call {} the same.",
                    subject(self),
                    listed(open, 3)
                )
            };
        };
        let ([before, after], _) = line.figures();
        let remark = match line.row.pair.sides.iter().find_map(|side| side.unsettled) {
            _ if line.row.has_share_changed => format!(" (it now {})", line.share_change()),
            Some(_) => " (not settled)".to_owned(),
            None => String::new(),
        };
        let others = metrics(&|other| other.row.verdict.is_a_move()).len() - 1;
        format!(
            "{} {} {} from {before} to {}{}{remark}{}.",
            subject(self),
            if line.row.verdict == Verdict::Higher { "raises" } else { "lowers" },
            line.metric.name,
            with_unit(after, line.metric),
            phrases::place(&self.a, line.row.point),
            if others == 0 {
                String::new()
            } else {
                format!(", and moves {}", counted(others, "other metric"))
            },
        )
    }

    fn details(&self, page: &mut Document, invocation: &Invocation) {
        differences(self, page);
        name_rare_outcomes(self, page, invocation);
        let is_hidden = |line: Line| {
            line.row.verdict == Verdict::Same && self.a.may_hide_outcomes(line.row.metric)
        };
        page.texts(
            lines(self)
                .any(is_hidden)
                .then(|| caveats::could_be_missed(&self.a, self.a.seed_count())),
        );
        offer_replays(self, page, invocation);
        page.text(format!(
            "{} of {}: {}, before and after.",
            counted(self.runs(), "run"),
            models(self),
            phrases::seeds(&self.a)
        ));
        let differing: Vec<_> = self.changes().map(|(name, ..)| name).collect();
        let shared = self.a.changed().filter(|(name, _)| !differing.contains(name));
        phrases::with(shared.collect()).into_iter().for_each(|changes| page.text(changes));
        lead(self)
            .and_then(|line| pairing(self, line))
            .into_iter()
            .for_each(|saving| page.text(saving));
    }

    fn records(&self) -> Records<'_> {
        Box::new(lines(self).map(Line::record))
    }

    fn fields(&self) -> Value {
        let record = |line: Line| {
            let pair = &line.row.pair;
            let moves = |moves: &starbalance_analysis::compare::Moves| json!({ "runs": moves.runs, "seeds": moves.largest.iter().map(|run| run.seed).collect::<Vec<_>>() });
            let more = json!({ "pairing_factor": pair.saving(), "rose": moves(&pair.rises), "fell": moves(&pair.falls) });
            joined([line.record().into(), more])
        };
        let changes = self.changes().map(|(name, a, b)| (name, json!({ "a": a, "b": b })));
        json!({
            "changes": object(changes),
            "model_b": self.b.schema().name,
            "runs": self.runs(),
            "seeds": self.a.seed_count(),
            "tolerance": self.tolerance,
            "differences": lines(self).map(record).collect::<Vec<_>>(),
        })
    }

    fn figures(&self) -> Vec<(String, Figure)> {
        let row = |line: Line| {
            let hue = match line.row.verdict {
                Verdict::Higher => Hue::Main,
                Verdict::Lower => Hue::Accent,
                Verdict::Same | Verdict::Undecided(_) => Hue::Faint,
            };
            let ([before, after], _) = line.figures();
            let figure = if before == NULL && after == NULL {
                "never applies".to_owned()
            } else {
                format!("{before} → {after}, {}", line.row.verdict.name())
            };
            let counts = Some(line.counts()).filter(|counts| !counts.is_empty());
            Row {
                label: line.label()
                    + &counts.map(|counts| format!(" (n = {counts})")).unwrap_or_default(),
                marks: line.relative().map(|change| Mark::Dot(change, hue)).into_iter().collect(),
                figure,
            }
        };
        let changed = match self.has_two_models() {
            true => subject(self),
            false => equations(self.changes().map(|(name, _, after)| (name, after))),
        };
        let figure = Figure {
            title: format!("{}: what changes", models(self)),
            notes: [
                "Dot: the change in the mean. Whisker: its 95% interval. A metric's size is its mean before, and a flag's is the share of its rarer side. A change past 300% is drawn there.".to_owned(),
                format!("Seeds on each side: {}  ·  {changed}", grouped(self.a.seed_count())),
            ],
            axis: ("change, as a share of the metric's size".to_owned(), Ticks::Percent),
            line: Some(0.0),
            rows: shown(self, Figure::MOST_ROWS).into_iter().map(row).collect(),
            legend: vec![(Hue::Main, "higher".into()), (Hue::Accent, "lower".into()), (Hue::Faint, "same or undecided".into())],
            ..Figure::default()
        };
        vec![(self.name().to_owned(), figure)]
    }
}
