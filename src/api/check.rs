//! The `check` command.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use starbalance_analysis::check::{Baseline, Case, CheckOptions, check};
use starbalance_analysis::precision::parse_percentage;
use starbalance_analysis::settings::Rules;
use starbalance_analysis::{BadInput, RunError, Scenario, Settings, Study};
use starbalance_reports::invocation::Invocation;
use starbalance_store::{BaselineFolder, read_scenario};

use super::context::Context;
use super::error::Error;
use super::outcome::{Outcome, Reply};
use super::publish::{self, files_of_check};
use super::request::{Cost, JobOptions, Plan, Request, parse_budget};
use super::study::{Loaded, StudyName, StudyOptions};
use super::values::Figure;
use crate::scenarios;

/// Judge the targets of scenarios, as a gate for CI
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[command(after_help = "\
Examples:
  starbalance check scenarios
  starbalance check scenarios --rules rules.toml --baseline last-week --out balance-report
  starbalance check scenarios/towing.toml --assumed 30%")]
pub struct CheckRequest {
    /// Scenario files, or folders of them
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    #[schemars(skip)]
    pub paths: Vec<PathBuf>,

    /// One model or scenario, in place of `paths`
    #[arg(skip)]
    #[serde(flatten)]
    pub name: StudyName,

    /// What to change in every scenario
    #[command(flatten)]
    #[serde(flatten)]
    pub options: StudyOptions,

    /// An earlier result to compare with
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    #[schemars(skip)]
    pub baseline: Option<PathBuf>,

    /// Ask whether each verdict survives when an assumed constant is this far off, such as 30%
    #[arg(long, value_name = "PERCENT")]
    pub assumed: Option<Figure>,

    /// The most runs to spend on one scenario's targets (default: 4000000, fewer for slow models)
    #[arg(long, value_name = "RUNS", allow_negative_numbers = true)]
    pub budget: Option<Figure>,

    /// Threads and folder
    #[command(flatten)]
    #[serde(flatten)]
    pub job: JobOptions,
}

impl Request for CheckRequest {
    const NAME: &'static str = "check";
    const WITHOUT_FLAG: &'static [&'static str] =
        &["points", "derived", "set", "sweep", "vary", "samples", "target", "seeds"];

    fn job(&self) -> Option<&JobOptions> {
        Some(&self.job)
    }

    fn plan(self, context: &Context) -> Result<Plan, Error> {
        context.expect_local("paths", !self.paths.is_empty())?;
        context.expect_local("baseline", self.baseline.is_some())?;
        let (cases, invocation) = match self.paths.is_empty() {
            true => self.named_case(context)?,
            false => (self.cases(context)?, self.invocation()),
        };
        let open = |path| match BaselineFolder::open(path) {
            Ok(found) => Ok(Box::new(found) as Box<dyn Baseline>),
            Err(fault) => Err(context.blame("baseline", path, fault)),
        };
        let options = CheckOptions {
            budget: context.read("budget", &self.budget, parse_budget)?,
            assumed: context.read("assumed", &self.assumed, parse_percentage)?,
            baseline: self.baseline.as_deref().map(open).transpose()?,
            skips_remedies: false,
            wants_results: self.job.out.is_some(),
        };
        let folder = self.job.claim(context, files_of_check(&cases))?;
        let studies = || cases.iter().flat_map(|case| &case.study);
        let runs = studies().map(|study| options.budget(study)).fold(0, u64::saturating_add);
        // Looking for a remedy, or doubting a constant, takes more than any small budget.
        let cost = studies().next().map(|study| Cost::of(study, runs.max(study.default_budget())));
        Ok(Plan::new(cost.unwrap_or_default(), move |context| {
            let suite = context.watched(runs, |control| check(&cases, &options, control))?;
            let publish = |folder| publish::check(folder, &suite, &invocation);
            let folder = folder.map(publish).transpose().map_err(Error::cannot_write)?;
            let (errors, is_met) = (suite.faults().map(error_of).collect(), suite.passes());
            Ok(Outcome {
                errors,
                is_met,
                ..Outcome::new(Reply::Answer(Box::new(suite)), invocation)
            }
            .stored_in(folder))
        }))
    }
}

/// The error of a broken scenario, which names it.
fn error_of((path, fault): (&str, &RunError)) -> Error {
    let mut error = Error::from(fault);
    if !fault.to_string().starts_with(path) {
        error.place = Some(error.place.map_or(path.to_owned(), |place| format!("{path}: {place}")));
    }
    error
}

impl Loaded {
    /// This study as the only scenario of a check.
    pub(crate) fn case(&self) -> Case {
        let path = self.name.study.clone().unwrap_or_default();
        let folder = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Case { path: path.display().to_string(), folder, study: Ok(self.study.clone()) }
    }
}

impl CheckRequest {
    fn invocation(&self) -> Invocation {
        Invocation {
            rules: self.options.rules_file().map(|file| file.display().to_string()),
            line: self.command_line(),
            allows_programs: self.options.allow_programs,
            ..Invocation::default()
        }
    }

    fn named_case(&self, context: &Context) -> Result<(Vec<Case>, Invocation), BadInput> {
        let loaded = self.options.load(&self.name, context)?;
        let fields = serde_json::json!(loaded.options);
        let is_given =
            |field: &&str| !fields[field].is_null() && fields[field] != serde_json::json!([]);
        let is_file = self.name.model.is_none() && !Self::WITHOUT_FLAG.iter().any(is_given);
        let path = loaded.name.study.clone().filter(|_| is_file).unwrap_or("scenario.toml".into());
        let flags = Self { paths: vec![path], options: loaded.options.clone(), ..self.clone() };
        let remark = if is_file { "" } else { "  # with this request saved as that scenario file" };
        Ok((vec![loaded.case()], loaded.invocation(flags.command_line() + remark)))
    }

    /// A scenario that is broken is a case too, so that it hides no other.
    fn cases(&self, context: &Context) -> Result<Vec<Case>, BadInput> {
        let mut catalog = context.models(self.options.allow_programs);
        let open = |(path, folder): (PathBuf, String)| {
            let opened = read_scenario(&path)
                .and_then(|scenario| Ok((scenario.open_model(&catalog)?, scenario)));
            (path, folder, opened)
        };
        let opened: Vec<_> = scenarios::under(&self.paths)?.into_iter().map(open).collect();
        // One rules file serves them all, so it may hold the constants of any.
        for (model, _) in opened.iter().flat_map(|(.., opened)| opened) {
            catalog = catalog.knowing(model);
        }
        let catalog = &catalog;
        let overrides = self.options.settings(context)?;
        // A fault in the flags is no fault of any scenario. But a script that is broken may have had those constants.
        if let Some(model) = context.catalog.models().first() {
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
        Ok(opened.into_iter().map(case).collect())
    }
}
