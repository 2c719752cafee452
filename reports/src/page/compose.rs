//! What each kind of result puts on its page.

use starbalance_analysis::check::{Checked, Findings, Suite};
use starbalance_analysis::{RunResult, Study};

use super::Page;
use crate::answers::{Answer, check, run};
use crate::charts::Picture;
use crate::document::{Document, Table};
use crate::invocation::Invocation;
use crate::phrases::{self, listed};

const SUITE_TITLE: &str = "Balance report";

/// The parameters that differ from the defaults, and the command.
fn provenance<'a>(
    page: &mut Document,
    studies: impl Iterator<Item = &'a Study>,
    only_constants: bool,
    command: &str,
) {
    let changed = studies.flat_map(Study::fixed).filter(|(parameter, value)| {
        !parameter.is_default(*value) && (parameter.is_constant() || !only_constants)
    });
    let row = |(parameter, value): (&starbalance_sim::Parameter, f64)| {
        let source = parameter
            .basis
            .map_or("input".to_owned(), |basis| [basis.source.name(), basis.note].join(": "));
        let [value, default] =
            [value, parameter.default].map(|value| parameter.value(value).to_string());
        vec![
            parameter.name.clone(),
            value,
            default,
            parameter.unit.clone(),
            source.trim_end_matches(": ").to_owned(),
        ]
    };
    let rows: std::collections::BTreeSet<_> = changed.map(row).collect();
    page.heading(if only_constants {
        "Constants that differ from the defaults"
    } else {
        "Parameters that differ from the defaults"
    });
    if rows.is_empty() {
        page.text("None.");
    } else {
        page.table(
            Table::default()
                .words(&["parameter"])
                .numbers(&["value", "default"])
                .words(&["unit", "source of the default"])
                .rows(rows),
        );
    }
    page.heading("To repeat this");
    page.verbatim([command.to_owned()]);
}

impl Page {
    /// The report of `run`. `pictures` starts with one for each metric, in the order of the schema.
    pub fn of_run(result: &RunResult, invocation: &Invocation, pictures: Vec<Picture>) -> Self {
        let study = &result.study;
        let first =
            study.targets().first().map_or(study.schema().headline(), |target| target.metric);
        // Metrics with a target come first. A metric that never moves needs no chart, since the tables
        // give it.
        let is_aimed_at = |index: usize| {
            index == first || study.targets().iter().any(|target| target.metric == index)
        };
        let is_idle =
            |index: usize| index < study.schema().metrics.len() && run::is_constant(result, index);
        let mut pictures: Vec<_> = pictures
            .into_iter()
            .enumerate()
            .filter(|&(index, _)| is_aimed_at(index) || !is_idle(index))
            .collect();
        pictures.sort_by_key(|&(index, _)| (index != first, !is_aimed_at(index)));
        let pictures = pictures.into_iter().map(|(_, picture)| picture).collect();
        let mut body = Document::default();
        run::figures(&mut body, result, invocation);
        body.texts(phrases::assumptions(study));
        provenance(&mut body, [study].into_iter(), false, &invocation.line);
        let mut opening = Document::default();
        run::introduce(&mut opening, result);
        Self {
            title: run::title(study),
            lead: run::sentence(result, first),
            opening,
            pictures,
            body,
        }
    }

    /// The report of an analysis other than `run`, with the pictures of its figures.
    pub fn of_answer(answer: &dyn Answer, invocation: &Invocation, pictures: Vec<Picture>) -> Self {
        let mut body = Document::default();
        answer.details(&mut body, invocation);
        body.texts(answer.study().and_then(phrases::assumptions));
        provenance(&mut body, answer.study().into_iter(), false, &invocation.line);
        let title = answer.study().map_or_else(|| SUITE_TITLE.to_owned(), run::title);
        Self { title, lead: answer.sentence(), opening: Document::default(), pictures, body }
    }

    /// The front page of a check, which links to each scenario's report.
    pub fn of_suite(suite: &Suite, invocation: &Invocation, pictures: Vec<Picture>) -> Self {
        let mut body = Document::default();
        suite.details(&mut body, invocation);
        let sound = || {
            suite
                .scenarios
                .iter()
                .filter_map(|scenario| Some((scenario, &scenario.findings()?.study)))
        };
        body.heading("Each scenario's report");
        body.links(sound().map(|(scenario, study)| {
            [
                format!("{}: {}", scenario.folder, run::title(study)),
                format!("{}/report.html", scenario.folder),
            ]
        }));
        provenance(&mut body, sound().map(|(_, study)| study), true, &invocation.line);
        Self {
            title: SUITE_TITLE.to_owned(),
            lead: suite.sentence(),
            opening: Document::default(),
            pictures,
            body,
        }
    }

    /// Puts a scenario's verdicts at the top of the page of its run.
    pub fn judged(
        mut self,
        scenario: &Checked,
        findings: &Findings,
        invocation: &Invocation,
    ) -> Self {
        let lines: Vec<_> = check::lines_of(scenario, findings).collect();
        if !lines.is_empty() {
            self.lead = format!("{}.", listed(check::tally(&lines), 9));
            self.opening = Document::default();
            self.opening.table(check::table(&lines));
            check::explain(&mut self.opening, &lines, invocation);
        }
        self
    }
}
