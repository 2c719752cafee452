//! Which option is best.

use serde_json::{Value, json};
use starbalance_analysis::compare::ranking::{Contest, Ranking, Standing};
use starbalance_analysis::study::equations;
use starbalance_analysis::{Study, grouped};
use starbalance_sim::{Better, Metric};

use super::{Answer, Records, caveats, estimate_fields, joined};
use crate::charts::{Figure, Hue, Mark, Row, Ticks, value_label};
use crate::document::{Document, Table};
use crate::invocation::Invocation;
use crate::numbers::{NULL, Rounded, SharedRounding, with_unit};
use crate::phrases::{self, bar, counted, listed};
use crate::record::object;

const MOST_CONTESTS: usize = 24;

fn name(ranking: &Ranking, option: usize) -> String {
    match &ranking.option(option).collect::<Vec<_>>()[..] {
        [(_, starbalance_sim::Value::Word(word))] => (*word).to_owned(),
        [_] => equations(ranking.option(option)),
        _ => format!("({})", equations(ranking.option(option))),
    }
}

fn metric<'a>(ranking: &'a Ranking, contest: &Contest) -> &'a Metric {
    &ranking.study.schema().metrics[contest.metric]
}

fn place(ranking: &Ranking, contest: &Contest) -> String {
    Some(equations(ranking.context(contest.context)))
        .filter(|place| !place.is_empty())
        .map(|place| format!(" where {place}"))
        .unwrap_or_default()
}

fn metrics(ranking: &Ranking) -> impl Iterator<Item = &Metric> {
    ranking
        .contests
        .iter()
        .take_while(|contest| contest.context == 0)
        .map(|contest| metric(ranking, contest))
}

fn is_tied(contest: &Contest, standing: &Standing) -> bool {
    contest.standings.iter().filter(|other| other.rank == standing.rank).count() > 1
}

fn rank_text(contest: &Contest, standing: &Standing) -> String {
    standing.rank.map_or(NULL.to_owned(), |rank| {
        format!("{}{rank}", if is_tied(contest, standing) { "=" } else { "" })
    })
}

fn rounding<'a>(ranking: &'a Ranking, contest: &Contest) -> SharedRounding<'a> {
    let means = contest.standings.iter().filter_map(|standing| standing.side.mean);
    // A gap that is only noise would add digits to every mean.
    let gaps =
        contest.standings.iter().filter_map(|standing| standing.gap.filter(|gap| gap.is_proven()));
    SharedRounding::new(metric(ranking, contest), means, gaps)
}

/// The inputs that had one value throughout, those that name an option first.
fn held_inputs(ranking: &Ranking) -> Vec<String> {
    let mut held: Vec<_> =
        ranking.study.fixed().filter(|(input, _)| !input.is_constant()).collect();
    held.sort_by_key(|(input, value)| (input.is_default(*value), input.value_type.is_numeric()));
    held.iter().map(|(input, value)| format!("{} = {}", input.name, input.value(*value))).collect()
}

/// "highest" or "lowest": the end that comes first in a ranking.
fn first_end(metric: &Metric) -> &'static str {
    if metric.better == Better::Lower { "lowest" } else { "highest" }
}

/// `golem has the highest win (61%)`
fn leaders(ranking: &Ranking, contest: &Contest) -> String {
    let (metric, first) = (metric(ranking, contest), &contest.standings[0].side);
    let leaders: Vec<_> =
        contest.standings.iter().filter(|standing| standing.rank == Some(1)).collect();
    let names = listed(leaders.iter().map(|standing| name(ranking, standing.option)), 3);
    let (what, place) =
        (format!("the {} {}", first_end(metric), metric.name), place(ranking, contest));
    match leaders.len() {
        0 => format!("no option has a {}{place}", metric.name),
        1 => {
            let mean = with_unit(rounding(ranking, contest).mean(first.value()), metric);
            format!("{names} has {what}{place} ({mean}{})", caveats::count(first.n, first.seeds))
        }
        _ => format!("the runs cannot tell which of {names} has {what}{place}"),
    }
}

fn table(ranking: &Ranking, contest: &Contest) -> Table {
    let metric = metric(ranking, contest);
    let means = || {
        contest.standings.iter().filter_map(|standing| standing.side.mean).map(|mean| mean.value)
    };
    let (low, high) = (means().fold(0.0, f64::min), means().fold(0.0, f64::max));
    let row = |standing: &Standing| {
        let (side, mean) = (&standing.side, Rounded::new(metric, standing.side.mean));
        let gap = rounding(ranking, contest)
            .change([contest.standings[0].side.value(), side.value()], standing.gap);
        let length = standing.side.mean.map_or(0.0, |mean| (mean.value - low) / (high - low));
        vec![
            rank_text(contest, standing),
            name(ranking, standing.option),
            rounding(ranking, contest).mean(side.value()),
            mean.interval,
            if side.n < side.seeds { grouped(side.n) } else { String::new() },
            gap.mean,
            gap.interval,
            bar(length),
        ]
    };
    Table::default()
        .numbers(&["rank"])
        .words(&["option"])
        .numbers(&["mean"])
        .words(&["95% interval"])
        .numbers(&["n", "gap to first"])
        .words(&["its 95% interval", "size"])
        .sparing(&["size", "its 95% interval"])
        .rows(contest.standings.iter().map(row))
        .unless_empty("n")
}

impl Answer for Ranking {
    fn name(&self) -> &'static str {
        "ranking"
    }

    fn study(&self) -> Option<&Study> {
        Some(&self.study)
    }

    fn sentence(&self) -> String {
        // Combinations have long names.
        let names = |options: &[usize]| match options.len() {
            count if self.ranked_axes > 1 && count > 1 => counted(count, "option"),
            _ => listed(options.iter().map(|&option| name(self, option)), 5),
        };
        let by = listed(metrics(self).map(|metric| &metric.name), 5);
        if self
            .contests
            .iter()
            .flat_map(|contest| &contest.standings)
            .all(|standing| standing.side.mean.is_none())
        {
            return format!("There is nothing to rank: {by} applies to none of the runs.");
        }
        let judged: Vec<_> =
            metrics(self).filter(|metric| metric.better != Better::Neither).collect();
        let held = Some(listed(held_inputs(self), 3)).filter(|held| !held.is_empty());
        let held = held.map(|held| format!(" This holds with {held}.")).unwrap_or_default();
        if judged.is_empty() || !self.has_several_contexts() {
            let first = self.contests.iter().take_while(|contest| contest.context == 0).take(3);
            let told: Vec<_> = first.map(|contest| leaders(self, contest)).collect();
            let neither =
                if judged.is_empty() { "; neither more nor less counts as better" } else { "" };
            return format!("On average, {}{neither}.{held}", told.join("; "));
        }
        let (by, out) = (listed(judged.iter().map(|metric| &metric.name), 5), self.never_best());
        let standings = || self.contests_with_winners().flat_map(|contest| &contest.standings);
        let has_data = |option: usize| {
            standings().any(|standing| standing.option == option && standing.side.mean.is_some())
        };
        let left: Vec<usize> = (0..self.options)
            .filter(|&option| !out.contains(&option) && has_data(option))
            .collect();
        let start = match self.dominant() {
            Some(option) => format!("By {by}, {} is dominant at every point", name(self, option)),
            None => format!(
                "By {by}, no option is proven dominant: {} may each be best somewhere",
                names(&left)
            ),
        };
        match out.len() {
            0 => format!("{start}.{held}"),
            count => format!(
                "{start}; {} {} never best.{held}",
                names(&out),
                if count == 1 { "is" } else { "are" }
            ),
        }
    }

    fn details(&self, page: &mut Document, invocation: &Invocation) {
        for contest in self.contests.iter().take(MOST_CONTESTS) {
            let metric = metric(self, contest);
            let first = first_end(metric);
            page.heading(format!(
                "{}{}, {first} first",
                crate::phrases::labelled(metric),
                place(self, contest)
            ));
            page.table(table(self, contest));
        }
        if self.contests.len() > MOST_CONTESTS {
            page.text(format!(
                "These are the first {MOST_CONTESTS} of {} rankings. --format csv gives them all.",
                grouped(self.contests.len())
            ));
        }
        let standings = || {
            self.contests.iter().flat_map(|contest| {
                contest.standings.iter().map(move |standing| (contest, standing))
            })
        };
        page.texts(caveats::all_unsettled(standings().map(|(contest, standing)| {
            (metric(self, contest).name.as_str(), standing.side.unsettled)
        })));
        if standings().any(|(_, standing)| standing.side.unfinished_nulls > 0) {
            page.text(
                "An unfinished run that has no value counts as worse than any that finished.",
            );
        }
        page.texts(standings().find_map(|(contest, standing)| {
            let (effect, point) = (
                standing.side.rare_effect.as_ref()?,
                contest.context * self.options + standing.option,
            );
            Some(
                caveats::RareOutcome::new(&self.study, point, metric(self, contest), effect)
                    .line(invocation, None),
            )
        }));
        let out = self.never_best();
        if self.ranked_axes > 1 && !out.is_empty() {
            page.text(format!(
                "Never best: {}.",
                listed(out.into_iter().map(|option| name(self, option)), 40)
            ));
        }
        page.text(format!(
            "{} of {}: {} for each option. Options share a rank where the runs cannot tell them apart.",
            counted(self.study.runs(), "run"),
            self.study.schema().name,
            phrases::seeds(&self.study)
        ));
        let held = Some(listed(held_inputs(self), 40)).filter(|held| !held.is_empty());
        page.texts(held.map(|held| format!("Held fixed: {held}.")));
        page.texts(phrases::with(
            self.study.changed().filter(|(name, _)| name.contains('.')).collect(),
        ));
    }

    fn records(&self) -> Records<'_> {
        let (dominant, out) = (self.dominant(), self.never_best());
        let record = move |contest: &Contest, standing: &Standing| {
            let verdict = match standing.option {
                option if dominant == Some(option) => "dominant",
                option if out.contains(&option) => "never_best",
                _ if self.has_several_contexts() => "contender",
                _ if standing.rank == Some(1) => first_end(metric(self, contest)),
                _ => "behind",
            };
            joined([
                object(self.context(contest.context).chain(self.option(standing.option))).into(),
                json!({ "metric": metric(self, contest).name, "rank": standing.rank, "n": standing.side.n }),
                estimate_fields(["mean", "ci_low", "ci_high"], standing.side.mean),
                estimate_fields(["gap", "gap_low", "gap_high"], standing.gap),
                json!({ "verdict": verdict }),
            ])
        };
        Box::new(
            self.contests
                .iter()
                .flat_map(|contest| {
                    contest.standings.iter().map(move |standing| (contest, standing))
                })
                .map(move |(contest, standing)| record(contest, standing)),
        )
    }

    fn fields(&self) -> Value {
        let option = |option: usize| object(self.option(option));
        json!({
            "dominant": self.dominant().map(option),
            "never_best": self.never_best().into_iter().map(option).collect::<Vec<_>>(),
            "held": object(self.study.fixed().filter(|(input, _)| !input.is_constant()).map(|(input, value)| (input.name.as_str(), input.value(value)))),
            "runs": self.study.runs(),
            "seeds": self.study.seed_count(),
            "ranking": self.records().collect::<Vec<_>>(),
        })
    }

    fn figures(&self) -> Vec<(String, Figure)> {
        let over = listed(self.option(0).map(|(name, _)| name), 3);
        let figure = |ranked: &Metric| {
            let contests =
                self.contests.iter().filter(|contest| metric(self, contest).name == ranked.name);
            let row = |contest: &Contest, standing: &Standing| Row {
                label: name(self, standing.option) + &place(self, contest),
                marks: standing
                    .side
                    .mean
                    .map(|mean| {
                        Mark::Bar(
                            mean,
                            if standing.rank == Some(1) { Hue::Main } else { Hue::Faint },
                        )
                    })
                    .into_iter()
                    .collect(),
                figure: standing.side.mean.map_or("no data".to_owned(), |_| {
                    format!(
                        "{}, rank {}{}",
                        rounding(self, contest).mean(standing.side.value()),
                        rank_text(contest, standing),
                        caveats::count(standing.side.n, standing.side.seeds)
                    )
                }),
            };
            let rows = contests.flat_map(|contest| {
                contest.standings.iter().map(move |standing| row(contest, standing))
            });
            let figure = Figure {
                title: format!("{}: {over} ranked by {}", self.study.schema().name, ranked.name),
                notes: [
                    format!("{} Bar: mean. Whisker: its 95% interval.", ranked.doc),
                    format!(
                        "Runs for each option: {}  ·  {}",
                        grouped(self.study.seed_count()),
                        equations(self.study.changed())
                    ),
                ],
                axis: (value_label(ranked), Ticks::of(ranked)),
                rows: rows.collect(),
                legend: vec![
                    (Hue::Main, "first, or tied for it".into()),
                    (Hue::Faint, "beaten".into()),
                ],
                ..Figure::default()
            };
            (ranked.name.clone(), figure)
        };
        metrics(self).map(figure).collect()
    }
}
