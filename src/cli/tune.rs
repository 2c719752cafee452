//! The `tune` command.

use std::path::Path;

use crate::publish::files_of_answer;
use starbalance_analysis::settings::{Entry, TargetText};
use starbalance_analysis::tune::tune;
use starbalance_analysis::{BadInput, Settings};
use starbalance_reports::invocation::Invocation;
use starbalance_sim::{Parameter, names};
use starbalance_store::{RulesFile, is_rules_sheet, is_scenario};

use super::args::TuneArgs;
use super::session::delivered;
use super::study::{entries, names_or_entries};
use super::{BROKEN, Done, Failure, MISSED, Session};
use crate::scenarios;

pub(super) fn run(session: &Session, args: &TuneArgs) -> Result<Done, Failure> {
    let more = args.job.settings(Settings {
        vary: names_or_entries("--vary", &args.vary)?,
        targets: entries("--target", &args.target)?
            .iter()
            .map(TargetText::of)
            .collect::<Result<_, _>>()?,
        keeps_samples: true,
        ..Settings::default()
    });
    let scenario = scenarios::find(session.catalog, &args.study.study)?;
    let own_rules = scenario.settings.rules.file.as_deref();
    let writes_own = own_rules.zip(args.write.as_deref()).is_some_and(|(a, b)| is_same_file(a, b));
    // A scenario's own file ranks below its [set], where `check` will find it too.
    let rules = rules_in_force(args)?.filter(|_| !writes_own);
    let Settings { rules: own, set: pinned, .. } = &scenario.settings;
    let in_both = own.entries.iter().find(|entry| names_it(pinned, &names::normalise(&entry.name)));
    if let Some(entry) = in_both.filter(|_| writes_own && args.study.rules.is_some()) {
        let why = "the scenario's [set] has this constant too, so its value depends on whether --rules is given. Leave out --rules, or keep it in one place.";
        return Err(entry.origin.fault(why).into());
    }
    let study = args.study.study_of(session, &args.study.study, rules, more)?;
    // The values hold only beside the constants that --set gave.
    let set = entries("--set", &args.study.set)?;
    let given: Vec<_> = study
        .fixed()
        .filter(|(parameter, _)| parameter.is_constant() && names_it(&set, &parameter.name))
        .collect();
    let parameters = &study.schema().parameters;
    let varied = study.varied().iter().map(|varied| &parameters[varied.parameter]);
    let claim = |path| {
        let written = given.iter().map(|&(parameter, _)| parameter).chain(varied);
        check_writable(session, path, written, &scenario.settings, writes_own)?;
        RulesFile::claim(path, rules)
    };
    let file = args.write.as_deref().map(claim).transpose()?;
    let folder = args.job.claim(|| files_of_answer("tune", &["tune"]))?;
    let tuning = session.watched(args.budget.unwrap_or(study.default_budget()), |control| {
        tune(&study, args.budget, control)
    })?;

    let tuned = tuning.values.iter().map(|tuned| (&parameters[tuned.parameter], tuned.after));
    let constants: Vec<_> = given.into_iter().chain(tuned).collect();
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
        return Err(BadInput::new(format!(
            "--write keeps rules in TOML, and {} is a sheet. Leave out --write, and copy the values into it.",
            sheet.display()
        )));
    }
    let Some(written) = args.write.as_deref().filter(|path| path.exists()) else {
        return Ok(args.study.rules.as_deref());
    };
    let fault = |why: &str| Err(BadInput::new(format!("--write {}: {why}", written.display())));
    if is_scenario(written)? {
        return fault("this is a scenario. Name a rules file.");
    }
    match &args.study.rules {
        Some(rules) if !is_same_file(rules, written) => fault(
            "this file has rules of its own, so the values would not hold there. Leave out --rules to tune under them, or write to a new file.",
        ),
        _ => Ok(Some(written)),
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().ok() == other.canonicalize().ok()
}

fn names_it(entries: &[Entry], name: &str) -> bool {
    entries.iter().any(|entry| names::normalise(&entry.name) == name)
}

/// Refuses a value that would have no effect in the file, or says that it has none in this `scenario`.
fn check_writable<'a>(
    session: &Session,
    path: &Path,
    written: impl Iterator<Item = &'a Parameter>,
    scenario: &Settings,
    is_own_file: bool,
) -> Result<(), BadInput> {
    for parameter in written {
        let about = |why: &str| format!("--write {}: `{}` {why}", path.display(), parameter.name);
        let is_spread = names_it(&scenario.sweep, &parameter.name)
            || (scenario.samples.is_some() && names_it(&scenario.vary, &parameter.name));
        let spread =
            "is swept or sampled by the scenario, so a value in a rules file has no effect there.";
        if !parameter.is_constant() {
            return Err(BadInput::new(about(
                "is an input, and a rules file holds only constants.",
            )));
        } else if is_own_file && names_it(&scenario.set, &parameter.name) {
            return Err(BadInput::new(about(
                "is under the scenario's [set], which overrides this file. Move it from there to this file.",
            )));
        } else if is_own_file && is_spread {
            return Err(BadInput::new(about(spread)));
        } else if is_spread {
            (session.tell)(&about(spread));
        }
    }
    Ok(())
}
