//! The `check` command.

use starbalance_analysis::check::{Baseline, Case, CheckOptions, check};
use starbalance_analysis::input::Rules;
use starbalance_analysis::{RunError, Scenario, Settings, Study};
use starbalance_reports::folder::files_of_check;
use starbalance_reports::invocation::Invocation;

use super::args::CheckArgs;
use super::{Done, Failure, MISSED, Reply, Session, cannot_write, status_of};
use crate::scenarios;

pub(super) fn run(session: &Session, args: &CheckArgs) -> Result<Done, Failure> {
    let catalog = session.catalog;
    let rules = args.rules.as_deref().map(Rules::read).transpose()?.unwrap_or_default();
    let overrides = args.job.settings(Settings { rules, ..Settings::default() });
    // A fault in the flags is no fault of any scenario.
    if let Some(schema) = catalog.schemas().next() {
        overrides.rules.values(catalog)?;
        Study::new(
            catalog,
            &Scenario::of_model(&schema.name),
            &Settings { rules: Rules::default(), ..overrides.clone() },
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
        skips_remedies: false,
        wants_results: args.job.out.is_some(),
    };
    let folder = args.job.claim(|| files_of_check(&cases))?;
    let runs = cases
        .iter()
        .flat_map(|case| &case.study)
        .map(|study| options.budget(study))
        .fold(0, u64::saturating_add);
    let suite = session.watched(runs, |control| check(&cases, &options, control))?;

    let invocation = Invocation {
        rules: args.rules.as_ref().map(|file| file.display().to_string()),
        line: session.command_line(),
        ..Invocation::default()
    };
    let written = folder
        .map(|folder| folder.publish_check(&suite, &invocation))
        .transpose()
        .map_err(cannot_write)?;
    let message = |(path, fault): (&str, &RunError)| match fault.to_string() {
        fault if fault.starts_with(path) => format!("error: {fault}"),
        fault => format!("error: {path}: {fault}"),
    };
    let notes = suite.faults().map(message).collect();
    let fault = suite.faults().map(|(_, fault)| status_of(fault)).max();
    let status = fault.unwrap_or(if suite.passes() { 0 } else { MISSED });
    Ok(Done { reply: Reply::Answer(Box::new(suite)), invocation, folder: written, notes, status })
}
