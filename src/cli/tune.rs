//! The `tune` command.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use starbalance_analysis::input::{RulesFile, TargetText, is_scenario};
use starbalance_analysis::tune::tune;
use starbalance_analysis::{BadInput, Settings, Study};
use starbalance_reports::folder::files_of_answer;
use starbalance_reports::invocation::Invocation;
use starbalance_sim::{Catalog, names};

use super::args::{Format, TuneArgs};
use super::job::{analysed, deliver};
use super::study::{entries, names_or_entries};
use super::{Failure, MISSED, note};

pub(super) fn run(
    catalog: &Catalog,
    args: &TuneArgs,
    format: Format,
    out: &mut impl Write,
) -> Result<ExitCode, Failure> {
    let more = args.job.settings(Settings {
        vary: names_or_entries("--vary", &args.vary)?,
        targets: entries("--target", &args.target)?
            .iter()
            .map(TargetText::of)
            .collect::<Result<_, _>>()?,
        ..Settings::default()
    });
    let rules = rules_in_force(args)?;
    let study = args.study.study_of(catalog, &args.study.study, rules, more)?;
    if study.targets.iter().any(|target| target.band().is_none()) {
        note("Targets on a shape or a spread are left out; `check` judges them.");
    }
    let file = args.write.as_deref().map(|path| claim(&study, path, rules)).transpose()?;
    let folder = args.job.claim(|| files_of_answer("tune", &["tune"]))?;
    let tuning = analysed(args.budget.unwrap_or(study.default_budget()), |control| {
        tune(&study, args.budget, control)
    })?;

    // The values hold only beside the constants that --set gave.
    let set: Vec<String> = entries("--set", &args.study.set)?
        .iter()
        .map(|entry| names::normalise(&entry.name))
        .collect();
    let given = study
        .fixed()
        .filter(|(parameter, _)| parameter.is_constant() && set.contains(&parameter.name));
    let constants: Vec<_> = given
        .map(|(parameter, value)| (parameter.name.as_str(), parameter.value(value)))
        .chain(tuning.setting())
        .collect();
    let written = file.map(|file| tuning.is_met().then(|| file.update(&constants)).transpose());
    let invocation = Invocation {
        rules: rules.map(|file| file.display().to_string()),
        ..args.study.invocation()
    };
    deliver(&tuning, &invocation, folder, format, out)?;
    if let Some((path, written)) = args.write.as_ref().zip(written) {
        let path = path.display();
        match written.map_err(|error| Failure::System(format!("cannot write {path}: {error}")))? {
            Some(()) => note(&format!("The values are in {path}.")),
            None => note(&format!("{path} was not written, because not every target is met.")),
        }
    }
    Ok(if tuning.is_met() { ExitCode::SUCCESS } else { ExitCode::from(MISSED) })
}

/// The values must be tuned under the very rules that they will stand among.
fn rules_in_force(args: &TuneArgs) -> Result<Option<&Path>, BadInput> {
    let Some(written) = args.write.as_deref().filter(|path| path.exists()) else {
        return Ok(args.study.rules.as_deref());
    };
    let fault = |why: &str| Err(BadInput(format!("--write {}: {why}", written.display())));
    if is_scenario(written)? {
        return fault("this is a scenario. Name a rules file.");
    }
    match &args.study.rules {
        Some(rules) if rules.canonicalize().ok() != written.canonicalize().ok() => fault(
            "this file has rules of its own, so the values would not hold there. Leave out --rules to tune under them, or write to a new file.",
        ),
        _ => Ok(Some(written)),
    }
}

fn claim(study: &Study, path: &Path, rules: Option<&Path>) -> Result<RulesFile, BadInput> {
    let mut varied = study.varied.iter().map(|varied| &study.schema().parameters[varied.parameter]);
    match varied.find(|parameter| !parameter.is_constant()) {
        Some(input) => Err(BadInput(format!(
            "--write {}: `{}` is an input, and a rules file holds only constants.",
            path.display(),
            input.name
        ))),
        None => RulesFile::claim(path, rules),
    }
}
