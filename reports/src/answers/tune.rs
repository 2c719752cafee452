//! What the values should be.

use serde_json::{Value, json};
use starbalance_analysis::check::Status;
use starbalance_analysis::study::equations;
use starbalance_analysis::target::{Band, Outcome, Target};
use starbalance_analysis::tune::{Confirmed, FeasibleRange, Shape, Tuned, Tuning};
use starbalance_analysis::{Estimate, Study, grouped};
use starbalance_sim::{Metric, Parameter};

use super::{Answer, Record, Records, caveats, compare, estimate_fields, joined, point_fields};
use crate::charts::{Figure, Hue, Mark, Row};
use crate::document::{Document, Table};
use crate::invocation::Invocation;
use crate::numbers::{NULL, Rounded};
use crate::phrases::{self, counted, listed};
use crate::record::object;

fn values(tuning: &Tuning) -> impl Iterator<Item = (&Parameter, &Tuned)> {
    tuning.values.iter().map(|tuned| (&tuning.study.schema().parameters[tuned.parameter], tuned))
}

#[derive(Clone, Copy)]
struct Line<'a> {
    study: &'a Study,
    target: &'a Target,
    band: Band,
    metric: &'a Metric,
    result: &'a Confirmed,
}

fn lines(tuning: &Tuning) -> impl Iterator<Item = Line<'_>> {
    let study = &tuning.study;
    tuning.results.iter().filter_map(move |result| {
        let target = &study.targets()[result.target];
        Some(Line {
            study,
            target,
            band: target.band()?,
            metric: &study.schema().metrics[target.metric],
            result,
        })
    })
}

impl Line<'_> {
    fn label(self) -> String {
        phrases::statistic(self.metric, self.target.stat)
            + &phrases::place(self.study, self.result.point)
    }

    fn wanted(self) -> String {
        phrases::band(self.metric, self.band)
    }

    fn outcome(self) -> &'static str {
        match self.result.outcome {
            Outcome::Pass => "met",
            Outcome::Undecided => "undecided",
            Outcome::Fail => "missed",
        }
    }

    fn record(self) -> Record {
        let (stat, band) = (self.target.stat, self.band);
        joined([
            point_fields(self.study, self.result.point),
            json!({ "metric": self.metric.name, "stat": stat.to_string(), "min": band.min, "max": band.max, "before": self.result.before.map(|before| before.value) }),
            estimate_fields(["estimate", "ci_low", "ci_high"], self.result.after),
            json!({ "met": self.result.outcome == Outcome::Pass, "verdict": self.outcome(), "n": self.result.n }),
        ])
    }
}

fn feasible_range_text(parameter: &Parameter, tuned: &Tuned) -> String {
    match &tuned.feasible_range {
        Some(FeasibleRange::Between(low, high)) if low == high => {
            format!("only {}", parameter.value(*low))
        }
        Some(FeasibleRange::Between(low, high)) => {
            format!("{} to {}", parameter.value(*low), parameter.value(*high))
        }
        Some(FeasibleRange::Options(options)) => {
            listed(options.iter().map(|&option| parameter.value(option)), 8)
        }
        None if tuned.is_at_end => "at the end of its range: try a wider one".to_owned(),
        None => String::new(),
    }
}

impl Answer for Tuning {
    fn name(&self) -> &'static str {
        "tune"
    }

    fn study(&self) -> Option<&Study> {
        Some(&self.study)
    }

    fn sentence(&self) -> String {
        let moved = values(self).filter(|(_, tuned)| tuned.before.total_cmp(&tuned.after).is_ne());
        let moved = listed(
            moved.map(|(parameter, tuned)| {
                format!("{} to {}", parameter.name, parameter.value(tuned.after))
            }),
            8,
        );
        let do_shapes_hold = self.outcome() == Outcome::Pass
            && self.shapes.iter().all(|shape| shape.after == Status::Pass);
        let counted_shapes = if do_shapes_hold { self.shapes.len() } else { 0 };
        let targets = match self.study.targets().len() + counted_shapes {
            1 => "the target".to_owned(),
            2 => "both targets".to_owned(),
            count => format!("all {count} targets"),
        } + if counted_shapes < self.shapes.len() { " with a band" } else { "" };
        let worst = lines(self).filter(|line| line.result.outcome == self.outcome());
        let told = |line: Line| {
            format!(
                "{} is {}{} (wanted: {})",
                line.label(),
                line.result.after.map_or("never measured".to_owned(), |_| Rounded::new(
                    line.metric,
                    line.result.after
                )
                .mean),
                caveats::applying(line.result.n, self.study.seed_count()),
                line.wanted()
            )
        };
        let (told, closest) = (listed(worst.map(told), 2), equations(self.setting()));
        let broken = self.shapes.iter().filter(|shape| shape.is_broken());
        match self.outcome() {
            Outcome::Pass if !self.is_met() => format!(
                "Setting {moved} would meet {targets}, but break this: {}.",
                listed(broken.map(|shape| phrases::requirement(&self.study, &shape.target)), 2)
            ),
            Outcome::Pass if moved.is_empty() => format!("Keep {closest}: that meets {targets}."),
            Outcome::Pass => format!("Set {moved}: that meets {targets}, and {told}."),
            Outcome::Undecided if lines(self).any(|line| line.result.unsettled.is_some()) => {
                format!("The closest setting is {closest}, but its mean has not settled: {told}.")
            }
            Outcome::Undecided => format!(
                "The closest setting is {closest}, but the runs are too few to confirm it: {told}."
            ),
            Outcome::Fail => format!(
                "No setting was found that meets {targets}: at the closest ({closest}), {told}."
            ),
        }
    }

    fn details(&self, page: &mut Document, invocation: &Invocation) {
        let value = |(parameter, tuned): (&Parameter, &Tuned)| {
            let [before, after] =
                [tuned.before, tuned.after].map(|value| parameter.value(value).to_string());
            let range = self
                .study
                .varied()
                .iter()
                .filter(|varied| varied.parameter == tuned.parameter)
                .map(|varied| varied.levels.text(parameter));
            vec![
                parameter.name.clone(),
                range.collect(),
                before,
                after,
                feasible_range_text(parameter, tuned),
            ]
        };
        let last = if self.is_met() { "also meets the targets, if moved alone" } else { "note" };
        page.table(
            Table::default()
                .words(&["parameter", "searched"])
                .numbers(&["before", "after"])
                .words(&[last])
                .rows(values(self).map(value)),
        );
        let target = |line: Line| {
            let (before, after) = (
                Rounded::new(line.metric, line.result.before),
                Rounded::new(line.metric, line.result.after),
            );
            let [was, is] = [before.interval, after.interval].map(|interval| {
                if line.target.stat.is_extreme() { "of the runs seen".to_owned() } else { interval }
            });
            vec![
                line.label(),
                line.wanted(),
                before.mean,
                was,
                after.mean,
                is,
                if line.result.n < self.study.seed_count() {
                    grouped(line.result.n)
                } else {
                    String::new()
                },
                line.outcome().to_owned(),
            ]
        };
        let table = Table::default()
            .words(&["target", "wanted"])
            .numbers(&["before"])
            .words(&["95% interval"])
            .numbers(&["after"])
            .words(&["95% interval"])
            .numbers(&["n"])
            .words(&["verdict"])
            .sparing(&["95% interval"]);
        page.table(table.rows(lines(self).map(target)).unless_empty("n"));
        if !self.shapes.is_empty() {
            let row = |shape: &Shape| {
                let [before, after] =
                    [shape.before, shape.after].map(|status| status.name().to_owned());
                vec![phrases::requirement(&self.study, &shape.target), before, after]
            };
            let table = Table::default().words(&["judged, but not aimed at", "before", "after"]);
            page.table(table.rows(self.shapes.iter().map(row)));
        }
        let causes: Vec<_> =
            lines(self).map(|line| (line.metric.name.as_str(), line.result.unsettled)).collect();
        page.texts(caveats::all_unsettled(causes.iter().copied()));
        page.texts(lines(self).find_map(|line| {
            let (effect, point) = (line.result.rare_effect.as_ref()?, line.result.point);
            Some(
                caveats::RareOutcome::new(&self.study, point, line.metric, effect)
                    .line(invocation, self.setting()),
            )
        }));
        if self.study.targets().iter().any(|target| self.study.may_hide_outcomes(target.metric)) {
            page.text(caveats::could_be_missed(&self.study, self.study.seed_count()));
        }
        if self.outcome() == Outcome::Undecided && causes.iter().all(|(_, cause)| cause.is_none()) {
            page.text("A larger --budget, or a wider band, may settle it.");
        }
        let is_aimed_at =
            |metric: usize| self.study.targets().iter().any(|target| target.metric == metric);
        let moved = compare::lines(&self.side_effects)
            .filter(|line| line.row.verdict.is_a_move() && !is_aimed_at(line.row.metric));
        let place = phrases::place(&self.study, self.side_effects_point);
        if moved.clone().next().is_some() {
            page.heading(format!("Side effects{place}"));
            page.table(compare::table(moved));
        } else {
            page.text(format!("No side effect on another metric was found{place}."));
        }
        page.heading("To see the tuned game:");
        page.verbatim([invocation.command("run", self.setting(), &[])]);
        page.text(format!(
            "{} of {}. Confirmed on {}, which the search never saw.",
            counted(self.runs, "run"),
            self.study.schema().name,
            phrases::seeds(&self.study)
        ));
        phrases::changes(&self.study).into_iter().for_each(|changes| page.text(changes));
    }

    fn records(&self) -> Records<'_> {
        Box::new(
            lines(self).map(|line| joined([object(self.setting()).into(), line.record().into()])),
        )
    }

    fn fields(&self) -> Value {
        let feasible_range = |parameter: &Parameter, tuned: &Tuned| match &tuned.feasible_range {
            Some(FeasibleRange::Between(low, high)) => {
                json!({ "low": parameter.value(*low), "high": parameter.value(*high) })
            }
            Some(FeasibleRange::Options(options)) => {
                json!({ "options": options.iter().map(|&option| parameter.value(option)).collect::<Vec<_>>() })
            }
            None => Value::Null,
        };
        let shape = |shape: &Shape| json!({ "wanted": phrases::requirement(&self.study, &shape.target), "before": shape.before.name(), "after": shape.after.name() });
        json!({
            "met": self.is_met(),
            "parameters": object(self.setting()),
            "runs": self.runs,
            "targets": lines(self).map(Line::record).collect::<Vec<_>>(),
            "before": object(values(self).map(|(parameter, tuned)| (parameter.name.as_str(), parameter.value(tuned.before)))),
            "ranges": object(values(self).map(|(parameter, tuned)| (parameter.name.as_str(), feasible_range(parameter, tuned)))),
            "side_effects": self.side_effects.records().collect::<Vec<_>>(),
            "seeds": self.study.seed_count(),
            "shapes": self.shapes.iter().map(shape).collect::<Vec<_>>(),
        })
    }

    fn figures(&self) -> Vec<(String, Figure)> {
        let row = |line: Line| {
            let Confirmed { before, after, .. } = *line.result;
            let [from, to] = [before, after]
                .map(|end| end.map_or(NULL.to_owned(), |_| Rounded::new(line.metric, end).mean));
            let dots = [
                (before, Hue::Faint),
                (after, if line.result.outcome == Outcome::Pass { Hue::Main } else { Hue::Accent }),
            ];
            let dots = dots.into_iter().filter_map(|(estimate, hue): (Option<Estimate>, Hue)| {
                Some(Mark::Dot(estimate?, hue))
            });
            Row {
                label: format!("{}: {}", line.label(), line.wanted()),
                marks: [Mark::band(line.band)].into_iter().chain(dots).collect(),
                figure: format!(
                    "{from} → {to}, {}{}",
                    line.outcome(),
                    caveats::count(line.result.n, self.study.seed_count())
                ),
            }
        };
        let figure = Figure {
            title: format!("{}: the targets before and after tuning", self.study.schema().name),
            notes: [
                "Each row has its own scale. Whisker: 95% interval.".to_owned(),
                format!(
                    "Confirming runs: {}  ·  {}",
                    grouped(self.study.seed_count()),
                    equations(self.setting())
                ),
            ],

            has_row_scales: true,
            rows: lines(self).map(row).collect(),
            legend: vec![
                (Hue::Band, "wanted".into()),
                (Hue::Faint, "before".into()),
                (Hue::Main, "after: met".into()),
                (Hue::Accent, "after: not met".into()),
            ],
            ..Figure::default()
        };
        vec![(self.name().to_owned(), figure)]
    }
}
