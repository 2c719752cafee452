//! The `check` command.

use std::io::Write;
use std::process::ExitCode;

use starbalance_analysis::check::{Baseline, Case, CheckOptions, check};
use starbalance_analysis::input::read_rules;
use starbalance_analysis::{Scenario, Settings, Study};
use starbalance_reports::folder::files_of_check;
use starbalance_reports::invocation::Invocation;
use starbalance_sim::Catalog;

use super::args::{CheckArgs, Format};
use super::job::{analysed, cannot_write, show};
use super::study::command_line;
use super::{Failure, MISSED, note, status_of};
use crate::scenarios;

pub(super) fn run(
    catalog: &Catalog,
    args: &CheckArgs,
    format: Format,
    out: &mut impl Write,
) -> Result<ExitCode, Failure> {
    let rules = args.rules.as_deref().map(read_rules).transpose()?.unwrap_or_default();
    let overrides = args.job.settings(Settings { rules, ..Settings::default() });
    // A fault in the flags is no fault of any scenario.
    if let Some(schema) = catalog.schemas().next() {
        Study::check_rules(catalog, &overrides.rules)?;
        Study::new(
            catalog,
            &Scenario::of_model(&schema.name),
            &Settings { rules: Vec::new(), ..overrides.clone() },
        )?;
    }
    let case = |(path, folder): (std::path::PathBuf, String)| Case {
        study: Scenario::read(&path)
            .and_then(|scenario| Study::new(catalog, &scenario, &overrides)),
        path: path.display().to_string(),
        folder,
    };
    let cases: Vec<Case> = scenarios::under(&args.paths)?.into_iter().map(case).collect();
    let baseline = args.baseline.as_deref().map(Baseline::open).transpose()?;
    let options = CheckOptions {
        budget: args.budget,
        assumed: args.assumed,
        baseline,
        wants_results: args.job.out.is_some(),
    };
    let folder = args.job.claim(|| files_of_check(&cases))?;
    let runs = cases
        .iter()
        .flat_map(|case| &case.study)
        .map(|study| options.budget(study))
        .fold(0, u64::saturating_add);
    let suite = analysed(runs, |control| check(&cases, &options, control))?;

    let invocation = Invocation {
        rules: args.rules.as_ref().map(|file| file.display().to_string()),
        line: command_line(),
        ..Invocation::default()
    };
    let written = folder
        .map(|folder| folder.publish_check(&suite, &invocation))
        .transpose()
        .map_err(cannot_write)?;
    show(&suite, &invocation, written, format, out)?;
    suite.faults().for_each(|(path, fault)| {
        note(&format!(
            "error: {}",
            if fault.to_string().starts_with(path) {
                fault.to_string()
            } else {
                format!("{path}: {fault}")
            }
        ))
    });
    let fault = suite.faults().map(|(_, fault)| status_of(fault)).max();
    Ok(ExitCode::from(fault.unwrap_or(if suite.passes() { 0 } else { MISSED })))
}
