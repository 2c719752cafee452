//! Which option is best.

use serde_json::{Value, json};
use starbalance_analysis::compare::ranking::{Contest, Ranking, Standing};
use starbalance_analysis::study::equations;
use starbalance_analysis::{Study, grouped};
use starbalance_sim::{Better, Metric};

use super::{Answer, Records, joined, spelt_out};
use crate::charts::{Figure, Hue, Mark, Row, Ticks, value_label};
use crate::document::{Document, Table};
use crate::invocation::Invocation;
use crate::json::object;
use crate::numbers::{NULL, Rounded};
use crate::phrases::{self, bar, counted, listed};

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
    Some(equations(ranking.place(contest.place)))
        .filter(|place| !place.is_empty())
        .map(|place| format!(" where {place}"))
        .unwrap_or_default()
}

fn metrics(ranking: &Ranking) -> impl Iterator<Item = &Metric> {
    ranking
        .contests
        .iter()
        .take_while(|contest| contest.place == 0)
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

fn table(ranking: &Ranking, contest: &Contest) -> Table {
    let metric = metric(ranking, contest);
    let means =
        || contest.standings.iter().filter_map(|standing| standing.mean).map(|mean| mean.value);
    let (low, high) = (means().fold(0.0, f64::min), means().fold(0.0, f64::max));
    let row = |standing: &Standing| {
        let (mean, gap) =
            (Rounded::new(metric, standing.mean), Rounded::change(metric, standing.gap));
        let length = standing.mean.map_or(0.0, |mean| (mean.value - low) / (high - low));
        vec![
            rank_text(contest, standing),
            name(ranking, standing.option),
            mean.mean,
            mean.interval,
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
        .numbers(&["gap to first"])
        .words(&["its 95% interval", "size"])
        .sparing(&["size", "its 95% interval"])
        .rows(contest.standings.iter().map(row))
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
            .all(|standing| standing.mean.is_none())
        {
            return format!("There is nothing to rank: {by} applies to none of the runs.");
        }
        let judged: Vec<_> =
            metrics(self).filter(|metric| metric.better != Better::Neither).collect();
        if judged.is_empty() {
            let first = &self.contests[0];
            let highest = first.standings.iter().filter(|standing| standing.rank == Some(1));
            let highest: Vec<usize> = highest.map(|standing| standing.option).collect();
            let (name, place) = (&metric(self, first).name, place(self, first));
            return format!(
                "The highest {name}{place} is that of {}; neither more nor less of it counts as better.",
                names(&highest)
            );
        }
        let (by, out) = (listed(judged.iter().map(|metric| &metric.name), 5), self.never_best());
        let standings = || self.contests_with_winners().flat_map(|contest| &contest.standings);
        let has_data = |option: usize| {
            standings().any(|standing| standing.option == option && standing.mean.is_some())
        };
        let left: Vec<usize> = (0..self.options)
            .filter(|&option| !out.contains(&option) && has_data(option))
            .collect();
        let everywhere = if self.contests.iter().any(|contest| contest.place > 0) {
            " at every point"
        } else {
            ""
        };
        let start = match self.dominant() {
            Some(option) => format!("By {by}, {} is dominant{everywhere}", name(self, option)),
            None if self.contests_with_winners().count() == 1 => {
                format!("By {by}, no option is dominant: {} tie for best", names(&left))
            }
            None => format!(
                "By {by}, no option is dominant: {} are each best or tied somewhere",
                names(&left)
            ),
        };
        match out.len() {
            0 => format!("{start}."),
            count => format!(
                "{start}; {} {} never best.",
                names(&out),
                if count == 1 { "is" } else { "are" }
            ),
        }
    }

    fn details(&self, page: &mut Document, _: &Invocation) {
        for contest in self.contests.iter().take(MOST_CONTESTS) {
            let metric = metric(self, contest);
            let first = if metric.better == Better::Lower { "lowest" } else { "highest" };
            page.heading(format!(
                "{}{}, {first} first",
                super::run::labelled(metric),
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
        phrases::changes(&self.study).into_iter().for_each(|changes| page.text(changes));
    }

    fn records(&self) -> Records<'_> {
        let (dominant, out) = (self.dominant(), self.never_best());
        let record = move |contest: &Contest, standing: &Standing| {
            let verdict = match standing.option {
                option if dominant == Some(option) => "dominant",
                option if out.contains(&option) => "never_best",
                _ => "contender",
            };
            joined([
                object(self.place(contest.place).chain(self.option(standing.option))).into(),
                json!({ "metric": metric(self, contest).name, "rank": standing.rank, "n": standing.n }),
                spelt_out(["mean", "ci_low", "ci_high"], standing.mean),
                spelt_out(["gap", "gap_low", "gap_high"], standing.gap),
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
                    .mean
                    .map(|mean| {
                        Mark::Bar(mean, if standing.is_beaten() { Hue::Faint } else { Hue::Main })
                    })
                    .into_iter()
                    .collect(),
                figure: standing.mean.map_or("no data".to_owned(), |_| {
                    format!(
                        "{}, rank {}",
                        Rounded::new(ranked, standing.mean).mean,
                        rank_text(contest, standing)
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
