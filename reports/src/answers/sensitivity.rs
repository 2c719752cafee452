//! Which parameters matter.

use serde_json::{Value, json};
use starbalance_analysis::sensitivity::{Influence, Influences, Method, Response, Sensitivity};
use starbalance_analysis::study::equations;
use starbalance_analysis::{Estimate, Study, grouped};
use starbalance_sim::{Metric, MetricKind, Parameter};

use super::{Answer, Record, Records, caveats, estimate_fields, joined};
use crate::charts::{Figure, Hue, Mark, Row, Ticks};
use crate::document::{Document, Table};
use crate::invocation::Invocation;
use crate::numbers::{NULL, Rounded, fixed, level, percent, significant};
use crate::phrases::{self, bar, counted, listed};

const MOST_SCREENED: usize = 16;

/// One metric of the result.
#[derive(Clone, Copy)]
struct Part<'a> {
    whole: &'a Sensitivity,
    metric: &'a Metric,
    found: &'a Influences,
}

fn parts(whole: &Sensitivity) -> impl Iterator<Item = Part<'_>> {
    whole.metrics.iter().map(move |found| Part {
        whole,
        metric: &whole.study.schema().metrics[found.metric],
        found,
    })
}

fn share(index: Option<Estimate>) -> [String; 2] {
    let one = |share: f64| fixed(100.0 * share, 1) + "%";
    index.map_or([NULL.to_owned(), String::new()], |index| {
        [one(index.value), format!("{} to {}", one(index.low), one(index.high))]
    })
}

fn has_effect(each: &Influence) -> bool {
    each.swing
        .iter()
        .flatten()
        .any(|shift| shift.change.is_none_or(|change| change.interval() != [0.0; 2]))
}

impl<'a> Part<'a> {
    fn parameter(self, each: &Influence) -> &'a Parameter {
        &self.whole.study.schema().parameters[each.varied.parameter]
    }

    fn is_screening(self) -> bool {
        matches!(self.whole.method, Method::Screening { .. })
    }

    fn shown(self) -> impl Iterator<Item = &'a Influence> + Clone {
        let all = self
            .found
            .parameters
            .iter()
            .filter(move |each| !self.is_screening() || (has_effect(each) && !each.is_rough));
        all.take(if self.is_screening() { MOST_SCREENED } else { usize::MAX })
    }

    fn sentence(self) -> String {
        let (name, found) = (&self.metric.name, self.found);
        let scope = match self.whole.method {
            Method::Screening { around } => {
                format!("Within {}% of the current constants", significant(100.0 * around, 6))
            }
            Method::Sobol { .. } => "Over these ranges".to_owned(),
        };
        let mean = found.mean.map_or_else(String::new, |mean| level(self.metric, mean));
        let luck = match found.luck_share {
            Some(share) if share > 0.0 => {
                format!("luck makes {} of the difference between single runs", percent(share, 0))
            }
            _ => "luck plays no part".to_owned(),
        };
        match found.response {
            Response::Missing(share) => format!(
                "{scope}, {name} has no value at {} of the settings, so it has no shares.",
                percent(share, 0)
            ),
            Response::Unfinished(share) => format!(
                "{scope}, {} {} of the runs are unfinished, so {name} has not settled and has no shares.",
                if self.is_screening() { "up to" } else { "in all" },
                percent(share, 0)
            ),
            Response::Unclear => format!(
                "{scope}, the runs are too few to tell what moves {name} from luck; give a larger --budget."
            ),
            Response::Flat => format!(
                "{scope}, {name} barely varies: no change from its mean of {mean} stands out, and {luck}."
            ),
            Response::BarelyVaries => format!(
                "{scope}, {name} barely varies: its mean stays close to {mean}, and {luck}."
            ),
            Response::Varies => {
                let total = |each: &Influence| each.total.map_or(0.0, |total| total.value);
                let strong = found
                    .parameters
                    .iter()
                    .take(3)
                    .filter(|each| total(each) >= total(&found.parameters[0]) / 2.0);
                let named = strong.map(|each| {
                    format!("{} ({})", self.parameter(each).name, percent(total(each), 0))
                });
                format!("{scope}, {name} depends most on {}, and {luck}.", listed(named, 3))
            }
        }
    }

    fn table(self) -> Table {
        let table = Table::default().words(&["parameter"]);
        let length = |each: &Influence| bar(each.total.map_or(0.0, |total| total.value));
        if !self.is_screening() {
            let row = |each: &Influence| {
                let start = [
                    self.parameter(each).name.clone(),
                    each.varied.levels.text(self.parameter(each)),
                ];
                [&start[..], &share(each.first_order), &share(each.total), &[length(each)]].concat()
            };
            let table = table
                .words(&["range"])
                .numbers(&["alone"])
                .words(&["95% interval"])
                .numbers(&["in all"]);
            return table
                .words(&["95% interval", "share"])
                .sparing(&["share", "range"])
                .rows(self.shown().map(row));
        }
        let row = |each: &Influence| {
            let parameter = self.parameter(each);
            let source = parameter.basis.map_or("", |basis| basis.source.name());
            let shifts = each.swing.iter().flatten().flat_map(|shift| {
                [
                    parameter.value(shift.value).to_string(),
                    Rounded::change(self.metric, shift.change).mean,
                ]
            });
            [parameter.name.clone(), source.to_owned()]
                .into_iter()
                .chain(shifts)
                .chain(share(each.total))
                .chain([length(each)])
                .collect()
        };
        let table =
            table.words(&["source"]).numbers(&["lower", "change", "higher", "change", "share"]);
        table
            .words(&["95% interval", "size"])
            .sparing(&["size", "95% interval"])
            .rows(self.shown().map(row))
    }

    /// What became of the constants that the table leaves out.
    fn rest(self) -> Option<String> {
        let all = Some(&self.found.parameters).filter(|_| self.is_screening())?;
        let idle = all.iter().filter(|each| !has_effect(each)).count();
        let weak = all.len() - idle - self.shown().count();
        let parts = [(weak, "less effect"), (idle, "no effect on any run")];
        let told = parts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{} with {what}", counted(*count, "constant")));
        Some(listed(told, 2))
            .filter(|told| !told.is_empty())
            .map(|told| format!("Not shown: {told}. --format csv gives them all."))
    }

    fn figure(self) -> Figure {
        let (study, name) = (&self.whole.study, &self.metric.name);
        let setting =
            format!("Runs: {}  ·  {}", grouped(self.whole.runs), equations(study.changed()));
        let row = |each: &Influence| {
            let parameter = self.parameter(each);
            let (pair, figure) = match each.swing {
                Some(swing) => (
                    swing.map(|shift| shift.change),
                    swing.map(|shift| parameter.value(shift.value).to_string()).join(" or "),
                ),
                None => (
                    [each.first_order, each.total],
                    [each.first_order, each.total].map(|index| share(index)[0].clone()).join(", "),
                ),
            };
            let marks = pair
                .into_iter()
                .zip([Hue::Accent, Hue::Main])
                .map(|(bar, hue)| bar.map_or(Mark::Gap, |bar| Mark::Bar(bar, hue)));
            Row { label: parameter.name.clone(), marks: marks.collect(), figure }
        };
        let (axis, legend) = match (self.is_screening(), self.metric.kind) {
            (false, _) => (
                (format!("share of the variance in the expected {name}"), Ticks::Percent),
                ["alone (first order)", "with its interactions (total)"],
            ),
            (true, MetricKind::Flag) => (
                (format!("change in {name} (percentage points)"), Ticks::Percent),
                ["at the lower value", "at the higher value"],
            ),
            (true, _) => (
                (format!("change in mean {}", crate::phrases::labelled(self.metric)), Ticks::Any),
                ["at the lower value", "at the higher value"],
            ),
        };
        Figure {
            title: format!("{}: what moves {name}", study.schema().name),
            notes: [format!("{} Whisker: 95% interval.", self.sentence()), setting],
            axis,
            line: Some(0.0),
            rows: self.shown().map(row).collect(),
            legend: [Hue::Accent, Hue::Main].into_iter().zip(legend.map(str::to_owned)).collect(),
            ..Figure::default()
        }
    }

    fn record(self, each: &Influence) -> Record {
        joined([
            json!({ "metric": self.metric.name, "parameter": self.parameter(each).name }),
            estimate_fields(["first_order", "first_low", "first_high"], each.first_order),
            estimate_fields(["total", "total_low", "total_high"], each.total),
            json!({ "luck_share": self.found.luck_share }),
        ])
    }
}

impl Answer for Sensitivity {
    fn name(&self) -> &'static str {
        "sensitivity"
    }

    fn study(&self) -> Option<&Study> {
        Some(&self.study)
    }

    fn sentence(&self) -> String {
        parts(self).next().map(Part::sentence).unwrap_or_default()
    }

    fn details(&self, page: &mut Document, invocation: &Invocation) {
        for (index, part) in parts(self).enumerate() {
            if index > 0 {
                page.heading(part.sentence());
            }
            if let Response::Missing(_) = part.found.response {
                let name = &part.metric.name;
                page.text(format!("Narrow the ranges, or give it a value everywhere with --derive \"filled=if_null({name}, 0)\" --metric filled."));
            } else if let Response::Unfinished(_) = part.found.response {
                let name = &part.metric.name;
                page.text(format!("Raise the limit that stops them, or take it as it stands there with --derive \"capped={name} + 0 * unfinished\" --metric capped."));
            } else if part.shown().next().is_some()
                && (part.is_screening() || part.found.response.has_shares())
            {
                page.table(part.table());
            }
            page.texts(part.rest());
            if part.found.applies > 0.0 && part.found.applies < 1.0 - 1e-9 {
                let n = grouped((part.found.applies * self.runs as f64).round() as u64);
                page.text(format!(
                    "{} applies to {} of the runs (n is about {n}), and the figures are of those.",
                    part.metric.name,
                    percent(part.found.applies, 0)
                ));
            }
            let rare = part.found.rare_effect.as_ref();
            page.texts(rare.map(|effect| {
                caveats::RareOutcome::new(&self.study, 0, part.metric, effect)
                    .line(invocation, None)
            }));
        }
        let runs = format!("{} of {}", counted(self.runs, "run"), self.study.schema().name);
        let sweep =
            listed(self.study.axes().iter().map(|axis| &self.study.parameter(axis).name), 5);
        page.text(match self.method {
            Method::Sobol { settings } => format!(
                "{runs} at {}. A share is of the variance in the expected value, with luck taken out: by the parameter alone (first order), and with its interactions (total).",
                counted(settings, "setting")
            ),
            Method::Screening { .. } => format!(
                "{runs}{}. Each constant moved alone, so the shares leave out interactions; --vary finds those.",
                if sweep.is_empty() { sweep } else { format!(", pooled over the sweep of {sweep}") }
            ),
        });
        phrases::changes(&self.study).into_iter().for_each(|changes| page.text(changes));
    }

    fn records(&self) -> Records<'_> {
        Box::new(
            parts(self)
                .flat_map(|part| part.found.parameters.iter().map(move |each| part.record(each))),
        )
    }

    fn fields(&self) -> Value {
        let metric = |part: Part| {
            let response = match part.found.response {
                Response::Varies => "varies",
                Response::BarelyVaries | Response::Flat => "barely_varies",
                Response::Unclear => "unclear",
                Response::Missing(_) => "missing",
                Response::Unfinished(_) => "unfinished",
            };
            json!({ "metric": part.metric.name, "response": response, "mean": part.found.mean, "spread": part.found.spread, "luck_share": part.found.luck_share, "applies": part.found.applies })
        };
        let index = |part: Part, each: &Influence| {
            let parameter = part.parameter(each);
            let shift = |shift: starbalance_analysis::sensitivity::Shift| {
                joined([
                    json!({ "value": parameter.value(shift.value) }),
                    estimate_fields(["change", "ci_low", "ci_high"], shift.change),
                ])
            };
            let more = match each.swing.map(|swing| swing.map(shift)) {
                Some([lower, higher]) => {
                    json!({ "lower": lower, "higher": higher, "rough": each.is_rough })
                }
                None => json!({ "range": each.varied.levels.text(parameter) }),
            };
            joined([part.record(each).into(), more])
        };
        json!({
            "method": if matches!(self.method, Method::Sobol { .. }) { "sobol" } else { "screening" },
            "runs": self.runs,
            "metrics": parts(self).map(metric).collect::<Vec<_>>(),
            "indices": parts(self).flat_map(|part| part.found.parameters.iter().map(move |each| index(part, each))).collect::<Vec<_>>(),
        })
    }

    fn figures(&self) -> Vec<(String, Figure)> {
        parts(self).map(|part| (part.metric.name.clone(), part.figure())).collect()
    }
}
