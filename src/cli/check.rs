//! The `check` command.

use std::path::PathBuf;

use crate::publish::files_of_check;
use starbalance_analysis::check::{Case, CheckOptions, check};
use starbalance_analysis::settings::Rules;
use starbalance_analysis::{RunError, Scenario, Settings, Study};
use starbalance_reports::invocation::Invocation;

use super::args::CheckArgs;
use super::{Done, Failure, MISSED, Reply, Session, cannot_write, status_of};
use crate::{external, scenarios};

pub(super) fn run(session: &Session, args: &CheckArgs) -> Result<Done, Failure> {
    let mut catalog = external::with_external_models(session.catalog, args.allow_programs);
    let open = |(path, folder): (PathBuf, String)| {
        let opened = starbalance_store::read_scenario(&path)
            .and_then(|scenario| Ok((scenario.open_model(&catalog)?, scenario)));
        (path, folder, opened)
    };
    let opened: Vec<_> = scenarios::under(&args.paths)?.into_iter().map(open).collect();
    // One rules file serves them all, so it may hold the constants of any.
    for (model, _) in opened.iter().flat_map(|(.., opened)| opened) {
        catalog = catalog.knowing(model);
    }
    let catalog = &catalog;
    let rules =
        args.rules.as_deref().map(starbalance_store::read_rules).transpose()?.unwrap_or_default();
    let overrides = args.job.settings(Settings { rules, ..Settings::default() });
    // A fault in the flags is no fault of any scenario. But a script that is broken may have had those constants.
    if let Some(model) = session.catalog.models().first() {
        if opened.iter().all(|(.., opened)| opened.is_ok()) {
            overrides.rules.values(catalog)?;
        }
        let flags = Settings { rules: Rules::default(), ..overrides.clone() };
        Study::on(model.clone(), catalog, &Scenario::of_model(""), &flags)?;
    }
    let case = |(path, folder, opened): (PathBuf, String, Result<_, _>)| Case {
        study: opened
            .and_then(|(model, scenario)| Study::on(model, catalog, &scenario, &overrides)),
        path: path.display().to_string(),
        folder,
    };
    let cases: Vec<Case> = opened.into_iter().map(case).collect();
    let baseline = args
        .baseline
        .as_deref()
        .map(starbalance_store::BaselineFolder::open)
        .transpose()?
        .map(|found| Box::new(found) as _);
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
        allows_programs: args.allow_programs,
        ..Invocation::default()
    };
    let written = folder
        .map(|folder| crate::publish::check(folder, &suite, &invocation))
        .transpose()
        .map_err(cannot_write)?;
    let message = |(path, fault): (&str, &RunError)| match fault.to_string() {
        fault if fault.starts_with(path) => format!("error: {fault}"),
        fault => format!("error: {path}: {fault}"),
    };
    let notes = suite.faults().map(message).collect();
    let fault = suite.faults().map(|(_, fault)| status_of(fault)).max();
    let status = fault.unwrap_or(if suite.passes() { 0 } else { MISSED });
    Ok(Done { invocation, notes, status, ..Reply::Answer(Box::new(suite)).into() }
        .stored_in(written))
}
