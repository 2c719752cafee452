//! The `tune` command.

use std::path::Path;

use starbalance_analysis::input::{RulesFile, TargetText, is_rules_sheet, is_scenario};
use starbalance_analysis::tune::tune;
use starbalance_analysis::{BadInput, Settings, Study};
use starbalance_reports::folder::files_of_answer;
use starbalance_reports::invocation::Invocation;
use starbalance_sim::names;

use super::args::TuneArgs;
use super::session::delivered;
use super::study::{entries, names_or_entries};
use super::{BROKEN, Done, Failure, MISSED, Session};

pub(super) fn run(session: &Session, args: &TuneArgs) -> Result<Done, Failure> {
    let more = args.job.settings(Settings {
        vary: names_or_entries("--vary", &args.vary)?,
        targets: entries("--target", &args.target)?
            .iter()
            .map(TargetText::of)
            .collect::<Result<_, _>>()?,
        ..Settings::default()
    });
    let rules = rules_in_force(args)?;
    let study = args.study.study_of(session, &args.study.study, rules, more)?;
    if study.targets.iter().any(|target| target.band().is_none()) {
        (session.tell)("Targets on a shape or a spread are left out; `check` judges them.");
    }
    let file = args.write.as_deref().map(|path| claim(&study, path, rules)).transpose()?;
    let folder = args.job.claim(|| files_of_answer("tune", &["tune"]))?;
    let tuning = session.watched(args.budget.unwrap_or(study.default_budget()), |control| {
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
        ..args.study.invocation(session)
    };
    let status = if tuning.is_met() { 0 } else { MISSED };
    let mut done = Done { status, ..delivered(tuning, invocation, folder)? };
    if let Some((path, written)) = args.write.as_ref().zip(written) {
        let path = path.display();
        done.notes.push(match written {
            Ok(Some(())) => format!("The values are in {path}."),
            Ok(None) => format!("{path} was not written, because not every target is met."),
            Err(error) => {
                done.status = BROKEN;
                format!("error: cannot write {path}: {error}")
            }
        });
    }
    Ok(done)
}

/// The values must be tuned under the very rules that they will stand among.
fn rules_in_force(args: &TuneArgs) -> Result<Option<&Path>, BadInput> {
    let sheets = [args.write.as_deref(), args.write.as_ref().and(args.study.rules.as_deref())];
    if let Some(sheet) = sheets.into_iter().flatten().find(|path| is_rules_sheet(path)) {
        return Err(BadInput(format!(
            "--write keeps rules in TOML, and {} is a sheet. Leave out --write, and copy the values into it.",
            sheet.display()
        )));
    }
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
