//! One judged target, in words, as a record and as a row of a chart.

use serde_json::json;
use starbalance_analysis::check::{Checked, Evidence, Judgement, Status};
use starbalance_analysis::study::equations;
use starbalance_analysis::target::{Band, Form, Stat, Target};
use starbalance_analysis::{Estimate, Study, grouped};
use starbalance_sim::{Metric, MetricKind, Value};

use super::caveats::RareOutcome;
use super::{Record, caveats, estimate_fields, joined};
use crate::charts::{Hue, Mark, Row};
use crate::invocation::Invocation;
use crate::numbers::{Rounded, significant};
use crate::phrases::{self, counted};

#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub scenario: &'a Checked,
    pub study: &'a Study,
    pub target: &'a Target,
    pub judgement: &'a Judgement,
}

impl Line<'_> {
    pub const COLUMNS: [&'static str; 15] = [
        "scenario", "target", "metric", "stat", "min", "max", "where", "estimate", "ci_low",
        "ci_high", "seeds", "verdict", "wanted", "note", "n",
    ];

    fn metric(&self) -> &Metric {
        &self.study.schema().metrics[self.target.metric]
    }

    pub fn title(&self) -> String {
        self.target
            .title
            .clone()
            .unwrap_or_else(|| phrases::statistic(self.metric(), self.target.stat))
    }

    pub fn wanted(&self) -> String {
        phrases::requirement(self.study, self.target)
    }

    /// The swept values of a point that the target's own `where` does not give.
    fn place(&self, point: usize) -> String {
        let parameters = &self.study.schema().parameters;
        let unsaid = self
            .study
            .swept(point)
            .filter(|(name, _)| self.target.at.iter().all(|&(at, _)| parameters[at].name != *name));
        Some(equations(unsaid))
            .filter(|place| !place.is_empty())
            .map(|place| format!(" at {place}"))
            .unwrap_or_default()
    }

    fn figure(&self, evidence: &Evidence) -> Rounded {
        let mut figure = Rounded::new(self.metric(), evidence.estimate);
        if evidence.estimate.is_none() {
            figure.mean = "no data".to_owned();
        }
        figure
    }

    fn joined(&self, each: impl Fn(&Evidence) -> String) -> String {
        let parts: Vec<String> = self.judgement.evidence.iter().map(each).collect();
        if parts.is_empty() {
            return "matches no point".to_owned();
        }
        parts.join(if matches!(self.target.form, Form::Spread { .. }) {
            " against "
        } else {
            ", then "
        })
    }

    pub fn measured(&self) -> String {
        self.joined(|evidence| {
            self.figure(evidence).mean
                + &self.place(evidence.point)
                + &caveats::count(evidence.n, evidence.seeds)
        })
    }

    pub fn explanation(&self) -> Vec<String> {
        let Judgement { status, evidence, claims, alike, seeds, .. } = self.judgement;
        let wanted = format!("Wanted: {}.", self.wanted());
        if evidence.is_empty() {
            let cause = match self.target.form.parameter() {
                Some(parameter) => format!(
                    "It needs a sweep of {} with two values or more that its `where` matches.",
                    self.study.schema().parameters[parameter].name
                ),
                None => "Its `where` matches no point of the scenario.".to_owned(),
            };
            return vec![wanted, cause];
        }
        let measured = self.joined(|evidence| {
            let Rounded { mean, interval, has_ends } = self.figure(evidence);
            let interval = if has_ends { format!(" ({interval})") } else { String::new() };
            let few = if (1..evidence.seeds).contains(&evidence.n) {
                format!(" in the {} where it applies", counted(evidence.n, "run"))
            } else {
                String::new()
            };
            format!("{mean}{interval}{}{few}", self.place(evidence.point))
        });
        let mut texts =
            vec![wanted, format!("Measured: {measured}, over {}.", counted(*seeds, "seed"))];
        texts.extend(self.rare_outcome().map(|outcome| outcome.told() + "."));
        if self.target.stat.is_extreme() && evidence.iter().any(|each| each.rarity.is_some()) {
            texts.push("That is a run in which a rare outcome was made to come.".to_owned());
        }
        let unfinished = evidence.iter().map(|each| each.unfinished).max().filter(|&runs| runs > 0);
        texts.extend(unfinished.map(|runs| {
            format!(
                "{} of the runs were unfinished, and cannot count in its favour.",
                grouped(runs)
            )
        }));
        let unsettled = evidence.iter().find_map(|each| each.unsettled);
        let noun = if matches!(self.target.form, Form::Band(_)) { "point" } else { "curve" };
        let is_absolute = self.metric().kind == MetricKind::Flag
            && self
                .target
                .band()
                .is_some_and(|band| band.max == Some(0.0) || band.min == Some(1.0));
        let lacks_ratio = matches!(self.target.form, Form::Spread { .. })
            && evidence.iter().flat_map(|each| each.estimate).any(|figure| figure.value <= 0.0);
        texts.extend(match status {
            _ if lacks_ratio => Some("A spread needs figures above 0.".to_owned()),
            Status::Undecided if is_absolute => Some("No runs can prove never or always. Allow a small share, or judge the runs seen with stat = \"max\" or \"min\".".to_owned()),
            Status::Fail if *claims > 1 => {
                Some(format!("It is proven to fail at {alike} of {}.", counted(*claims, noun)))
            }
            Status::Undecided if evidence.iter().any(|each| each.estimate.is_none()) => {
                Some("The metric applied to none of the runs.".to_owned())
            }
            Status::Undecided if unsettled.is_some() && self.target.stat != Stat::Mean => {
                Some("A rare outcome leaves a run unfinished, and it might have gone further.".to_owned())
            }
            Status::Undecided if let Some(cause) = unsettled => caveats::unsettled(vec![&self.metric().name], cause),
            Status::Undecided if unfinished.is_some() => Some("A higher limit on a run, or a larger --budget, may settle it.".to_owned()),
            Status::Undecided => Some(
                "The runs are too few to tell. A larger --budget may settle it.".to_owned(),
            ),
            Status::NowHolds => {
                Some("It holds now. Remove its `known`, so that the gate protects it.".to_owned())
            }
            _ => None,
        });
        texts
    }

    /// The rare outcome that adds most to the figure.
    pub fn rare_outcome(&self) -> Option<RareOutcome<'_>> {
        self.judgement.evidence.iter().find_map(|each| {
            Some(RareOutcome::new(
                self.study,
                each.point,
                self.metric(),
                each.rare_effect.as_ref()?,
            ))
        })
    }

    /// The suite's invocation, pointed at this target's scenario.
    pub fn invocation(&self, of_suite: &Invocation) -> Invocation {
        Invocation { study: self.scenario.path.clone(), ..of_suite.clone() }
    }

    /// The commands that replay a run which shows the miss, and that help to mend it.
    pub fn commands(&self, invocation: &Invocation) -> Vec<String> {
        let invocation = self.invocation(invocation);
        let evidence =
            self.judgement.evidence.iter().filter(|_| self.judgement.status.stops_the_gate());
        let mut commands: Vec<String> = evidence
            .map(|each| {
                invocation.replay_rare(self.study.swept(each.point), each.seed, each.rarity)
            })
            .collect();
        let Some(first) =
            self.judgement.evidence.first().filter(|_| self.judgement.status == Status::Fail)
        else {
            return commands;
        };
        let (parameters, name) = (&self.study.schema().parameters, &self.metric().name);
        commands.push(match (self.target.form, &self.judgement.remedy) {
            (Form::Band(band), Some(remedy)) => {
                let constant = &parameters[remedy.parameter];
                let [min, max] = [band.min, band.max]
                    .map(|end| end.map(|end| Value::Number(end).to_string()).unwrap_or_default());
                let at: String = self
                    .target
                    .at
                    .iter()
                    .map(|&(at, value)| {
                        format!("@{}={}", parameters[at].name, parameters[at].value(value))
                    })
                    .collect();
                let (vary, target) = (
                    format!("{}={}", constant.name, remedy.levels.text(constant)),
                    format!("{name}.{}={min}:{max}{at}", self.target.stat),
                );
                invocation.command(
                    "tune",
                    std::iter::empty(),
                    &["--vary".to_owned(), vary, "--target".to_owned(), target],
                )
            }
            _ => invocation.command(
                "sensitivity",
                self.study.swept(first.point),
                &["--around", "20%", "--metric", name].map(str::to_owned),
            ),
        });
        commands
    }

    pub fn named(&self, changes: &[(usize, f64)]) -> Vec<String> {
        let parameters = &self.study.schema().parameters;
        changes
            .iter()
            .map(|&(index, value)| {
                format!("{} = {}", parameters[index].name, parameters[index].value(value))
            })
            .collect()
    }

    pub fn record(&self) -> Record {
        let (first, band) = (self.judgement.evidence.first(), self.target.band());
        let note = self
            .target
            .known
            .clone()
            .or((self.judgement.evidence.len() != 1).then(|| self.measured()));
        joined([
            json!({
                "scenario": self.scenario.path,
                "target": self.title(),
                "metric": self.metric().name,
                "stat": self.target.stat.to_string(),
                "min": band.and_then(|band| band.min),
                "max": band.and_then(|band| band.max),
                "where": first.map(|first| equations(self.study.swept(first.point))),
            }),
            estimate_fields(
                ["estimate", "ci_low", "ci_high"],
                first.and_then(|first| first.estimate),
            ),
            json!({ "seeds": self.judgement.seeds, "verdict": self.judgement.status.name(), "wanted": self.wanted(), "note": note, "n": first.map(|first| first.n) }),
        ])
    }

    pub fn row(&self) -> Row {
        let status = self.judgement.status;
        let hue =
            if matches!(status, Status::Pass | Status::NowHolds) { Hue::Main } else { Hue::Accent };
        let estimates: Vec<Estimate> =
            self.judgement.evidence.iter().filter_map(|each| each.estimate).collect();
        let (marks, figure) = match (self.target.form, &estimates[..]) {
            (Form::Band(band), &[only]) => (
                vec![Mark::band(band), Mark::Dot(only, hue)],
                Rounded::new(self.metric(), Some(only)).mean,
            ),
            (Form::Trend { is_rising, .. }, &[from, to]) => {
                let band = Band {
                    min: is_rising.then_some(from.value),
                    max: (!is_rising).then_some(from.value),
                };
                let figure =
                    [from, to].map(|end| Rounded::new(self.metric(), Some(end)).mean).join(" → ");
                (vec![Mark::band(band), Mark::Dot(from, Hue::Faint), Mark::Dot(to, hue)], figure)
            }
            (Form::Spread { max_ratio, .. }, &[high, low]) => {
                let marks = vec![
                    Mark::Band([low.value, max_ratio * low.value]),
                    Mark::Dot(low, Hue::Faint),
                    Mark::Dot(high, hue),
                ];
                (
                    marks,
                    if low.value > 0.0 {
                        format!("{} times", significant(high.value / low.value, 3))
                    } else {
                        "no ratio".to_owned()
                    },
                )
            }
            _ => (Vec::new(), "no data".to_owned()),
        };
        let fewest = self.judgement.evidence.iter().min_by_key(|each| each.n);
        Row {
            label: self.target.title.clone().unwrap_or_else(|| self.wanted()),
            marks,
            figure: format!(
                "{figure}, {}{}",
                status.name(),
                fewest.map(|each| caveats::count(each.n, each.seeds)).unwrap_or_default()
            ),
        }
    }
}
