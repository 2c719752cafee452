//! The parts of a page that the workbench swaps in as its controls move.

use std::io;

use maud::html;
use starbalance_analysis::RunResult;
use starbalance_analysis::check::Suite;
use starbalance_analysis::compare::Comparison;

use super::{blocks, figure};
use crate::answers::{Answer, check, compare, run};
use crate::charts;
use crate::document::Document;
use crate::phrases;

/// One metric of a result, with the result of the starting rules and their paired difference if they differ.
pub fn result(
    result: &RunResult,
    start: Option<(&RunResult, &Comparison)>,
    metric: usize,
) -> io::Result<String> {
    let pictures = charts::against(result, start.map(|(before, _)| before), metric)
        .map_err(io::Error::other)?;
    let (mut lead, mut body) = (run::sentence(result, metric), Document::default());
    if let Some((_, paired)) = start {
        let rows = paired.rows.iter().filter(|row| row.metric == metric).cloned().collect();
        lead = Comparison { rows, ..paired.clone() }.sentence();
        body.heading("Against the starting rules, on the same seeds");
        compare::differences(paired, &mut body);
    }
    run::table_of(&mut body, result, metric);
    body.texts(phrases::assumptions(&result.study));
    Ok(html! { p.lead { (lead) } @for picture in &pictures { (figure(picture)) } (blocks(&body)) }
        .into_string())
}

/// For each target in order: its verdict, what it wants, and what was measured.
pub fn verdicts(suite: &Suite) -> Vec<[String; 3]> {
    let sound =
        suite.scenarios.iter().filter_map(|scenario| Some((scenario, scenario.findings()?)));
    let lines = sound.flat_map(|(scenario, findings)| check::lines_of(scenario, findings));
    lines
        .map(|line| [line.judgement.status.name().to_owned(), line.wanted(), line.measured()])
        .collect()
}
