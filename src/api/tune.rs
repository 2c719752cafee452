//! The `tune` command.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use starbalance_analysis::settings::Entry;
use starbalance_analysis::tune::tune;
use starbalance_analysis::{BadInput, Settings, Study};
use starbalance_sim::{Parameter, names};
use starbalance_store::{RulesFile, is_rules_sheet, is_scenario};

use super::context::Context;
use super::error::Error;
use super::publish::files_of_answer;
use super::request::{Cost, JobOptions, Plan, Request, delivered, parse_budget};
use super::study::{Loaded, StudyName, StudyOptions};
use super::values::{Figure, RulesGiven};

/// Find values that meet targets
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[command(after_help = "\
Examples:
  starbalance tune repair --vary repair.mineral_chance=0:0.2 --target completed.mean=89%:91%
  starbalance tune duel --vary duel.base_damage --target rounds.p95=:5 --write house-rules.toml
  starbalance tune scenarios/towing.toml --vary towing.cost_factor=1:20")]
pub struct TuneRequest {
    /// The model or scenario
    #[command(flatten)]
    #[serde(flatten)]
    pub name: StudyName,

    /// Its ranges and targets, and what else to change in it
    #[command(flatten)]
    #[serde(flatten)]
    pub options: StudyOptions,

    /// Put the values in this rules file if they meet the targets; its comments stay, and its other rules apply
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[schemars(skip)]
    pub write: Option<PathBuf>,

    /// The most runs to spend, confirmation included (default: 4000000, fewer for slow models)
    #[arg(long, value_name = "RUNS", allow_negative_numbers = true)]
    pub budget: Option<Figure>,

    /// Threads and folder
    #[command(flatten)]
    #[serde(flatten)]
    pub job: JobOptions,
}

impl Request for TuneRequest {
    const NAME: &'static str = "tune";
    const WITHOUT_FLAG: &'static [&'static str] = &["samples", "seeds"];

    fn job(&self) -> Option<&JobOptions> {
        Some(&self.job)
    }

    fn plan(mut self, context: &Context) -> Result<Plan, Error> {
        context.expect_local("write", self.write.is_some())?;
        let budget = context.read("budget", &self.budget, parse_budget)?;
        let writes_own =
            self.write.clone().map(|path| self.tune_under(&path, context)).transpose()?;
        let loaded =
            self.options.load_with(&self.name, context, |given| given.keeps_samples = true)?;
        (self.name, self.options) = (loaded.name.clone(), loaded.options.clone());
        let invocation = loaded.invocation(self.command_line());
        let claim = |(path, is_own): (PathBuf, bool)| {
            check_writable(&loaded, &path, is_own, context)?;
            let file = RulesFile::claim(&path, self.options.rules_file());
            Ok::<_, BadInput>((file.map_err(|fault| context.blame("write", &path, fault))?, path))
        };
        let file = self.write.clone().zip(writes_own).map(claim).transpose()?;
        let folder = self.job.claim(context, files_of_answer(Self::NAME, &[Self::NAME]))?;
        let Loaded { study, given, .. } = loaded;
        let runs = budget.unwrap_or(study.default_budget());
        Ok(Plan::new(Cost::of(&study, runs), move |context| {
            let tuning = context.watched(runs, |control| tune(&study, budget, control))?;
            let (parameters, is_met) = (&study.schema().parameters, tuning.is_met());
            let tuned =
                tuning.values.iter().map(|tuned| (&parameters[tuned.parameter], tuned.after));
            let constants: Vec<_> = set_constants(&study, &given).chain(tuned).collect();
            let written = file.map(|(file, path)| (is_met.then(|| file.update(&constants)), path));
            let mut outcome = delivered(tuning, invocation, folder)?;
            outcome.is_met = is_met;
            match written.as_ref().map(|(written, path)| (written, path.display())) {
                Some((Some(Ok(())), path)) => {
                    outcome.notes.push(format!("The values are in {path}."))
                }
                Some((Some(Err(error)), path)) => {
                    outcome.errors.push(Error::broken(format!("cannot write {path}: {error}")))
                }
                Some((None, path)) => outcome
                    .notes
                    .push(format!("{path} was not written, because not every target is met.")),
                None => {}
            }
            Ok(outcome)
        }))
    }
}

impl TuneRequest {
    /// Puts in force the very rules that the values will stand among once they are `written`.
    /// Tells whether that file is the scenario's own.
    fn tune_under(&mut self, written: &Path, context: &Context) -> Result<bool, BadInput> {
        let fault = |why: &str| context.origin("write", written.display()).fault(why);
        let rules = self.options.rules_file();
        if let Some(sheet) = [written].into_iter().chain(rules).find(|path| is_rules_sheet(path)) {
            let why = format!("tuned rules are kept in TOML, and {} is a sheet.", sheet.display());
            return Err(fault(&why).with_hint("Leave out <write>, and copy the values into it."));
        } else if rules.is_none() && self.options.rules.is_some() {
            return Err(
                fault("these rules are in no file.").with_hint("Give their constants with <set>.")
            );
        } else if !written.exists() {
            return Ok(false);
        } else if is_scenario(written)? {
            return Err(fault("this is a scenario. Name a rules file."));
        } else if rules.is_some_and(|rules| !is_same_file(rules, written)) {
            return Err(fault(
                "this file has rules of its own, so the values would not hold there.",
            )
            .with_hint("Leave out <rules> to tune under them, or write to a new file."));
        }
        let Settings { rules: own, set, .. } = self.name.open(context)?.0.settings;
        let is_own = own.file.is_some_and(|own| is_same_file(&own, written));
        let in_both =
            own.entries.iter().find(|entry| names_it(&set, &names::normalise(&entry.name)));
        if let Some(entry) = in_both.filter(|_| is_own && rules.is_some()) {
            let why = "the scenario's [set] has this constant too, so its value depends on how this file is named.";
            return Err(entry
                .origin
                .fault(why)
                .with_hint("Leave out <rules>, or keep it in one place."));
        }
        // A scenario's own file ranks below its [set], where `check` will find it too.
        self.options.rules = (!is_own).then(|| RulesGiven::File(written.to_owned()));
        Ok(is_own)
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().ok() == other.canonicalize().ok()
}

fn names_it(entries: &[Entry], name: &str) -> bool {
    entries.iter().any(|entry| names::normalise(&entry.name) == name)
}

/// The constants that the request sets. The tuned values hold only beside them, so they are written too.
fn set_constants<'a>(
    study: &'a Study,
    given: &Settings,
) -> impl Iterator<Item = (&'a Parameter, f64)> {
    study
        .fixed()
        .filter(|(parameter, _)| parameter.is_constant() && names_it(&given.set, &parameter.name))
}

/// Refuses a value that would have no effect in the file, or says that it has none in this scenario.
fn check_writable(
    loaded: &Loaded,
    path: &Path,
    is_own_file: bool,
    context: &Context,
) -> Result<(), BadInput> {
    let (study, scenario) = (&loaded.study, &loaded.scenario.settings);
    let varied = study.varied().iter().map(|varied| &study.schema().parameters[varied.parameter]);
    for parameter in
        set_constants(study, &loaded.given).map(|(parameter, _)| parameter).chain(varied)
    {
        let name = &parameter.name;
        let fault =
            |why: &str| context.origin("write", path.display()).fault(format!("`{name}` {why}"));
        if !parameter.is_constant() {
            return Err(fault("is an input, and a rules file holds only constants."));
        } else if is_own_file && names_it(&scenario.set, name) {
            return Err(fault(
                "is under the scenario's [set], which overrides this file. Move it from there to this file.",
            ));
        } else if names_it(&scenario.sweep, name)
            || (scenario.samples.is_some() && names_it(&scenario.vary, name))
        {
            let fault = fault(
                "is swept or sampled by the scenario, so a value in a rules file has no effect there.",
            );
            if is_own_file {
                return Err(fault);
            }
            (context.tell)(&fault.to_string());
        }
    }
    Ok(())
}
