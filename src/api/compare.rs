//! The `compare` command: before and after, or a ranking.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use starbalance_analysis::compare::ranking::rank;
use starbalance_analysis::compare::{CompareOptions, compare, planned_runs};
use starbalance_analysis::precision::parse_percentage;
use starbalance_analysis::settings::{Entry, Given};
use starbalance_analysis::{BadInput, Study};
use starbalance_reports::invocation::Invocation;
use starbalance_sim::names;
use starbalance_store::is_scenario;

use super::context::Context;
use super::error::Error;
use super::publish::files_of_answer;
use super::request::{Cost, JobOptions, Plan, Request, exclusive, parse_budget};
use super::study::{StudyName, StudyOptions, metrics};
use super::values::{self, Assignment, Figure, Named, RulesGiven, Texts};
use crate::external::is_script;

/// Show what a change does, or rank the options of a category
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[command(after_help = "\
Examples:
  starbalance compare repair --change repair.mineral_chance=0.1
  starbalance compare weather --rules old.toml new.toml
  starbalance compare barter --over strategy --metric price_gap,deal")]
pub struct CompareRequest {
    /// The model or scenario
    #[command(flatten)]
    #[serde(flatten)]
    pub name: StudyName,

    /// What to change in it
    #[command(flatten)]
    #[serde(flatten)]
    pub options: StudyOptions,

    /// The game after the change: a rules file in place of --rules, or a second scenario or script
    #[arg(value_hint = ValueHint::FilePath)]
    pub other: Option<PathBuf>,

    /// A parameter's value after the change; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    #[serde(deserialize_with = "values::assignments")]
    #[schemars(with = "Option<Named>")]
    pub change: Vec<Assignment>,

    /// Rank a parameter's options, or those listed; repeat it to rank their combinations
    #[arg(long, value_name = "NAME[=VALUES]")]
    #[serde(deserialize_with = "values::assignments")]
    #[schemars(with = "Option<Named>")]
    pub over: Vec<Assignment>,

    /// The metrics to compare (default: all; for a ranking, the model's headline)
    #[arg(long)]
    #[serde(deserialize_with = "values::texts")]
    #[schemars(with = "Option<Texts>")]
    pub metric: Vec<String>,

    /// Call a change the same if it is within this share of the metric's size, such as 5%
    #[arg(long, value_name = "PERCENT")]
    pub tolerance: Option<Figure>,

    /// Runs in all (default: 2000000, fewer for slow models)
    #[arg(long, value_name = "RUNS", allow_negative_numbers = true)]
    pub budget: Option<Figure>,

    /// Threads and folder
    #[command(flatten)]
    #[serde(flatten)]
    pub job: JobOptions,
}

impl Request for CompareRequest {
    const NAME: &'static str = "compare";
    const WITHOUT_FLAG: &'static [&'static str] = &["vary", "samples", "target"];

    fn job(&self) -> Option<&JobOptions> {
        Some(&self.job)
    }

    fn plan(self, context: &Context) -> Result<Plan, Error> {
        let is_ranking = self.other.is_none() && self.change.is_empty();
        if !self.over.is_empty() && !is_ranking {
            let fault = BadInput::new("a comparison ranks options or shows a change, not both.");
            return Err(fault
                .with_hint("Give <over> without <change> and without a second file.")
                .into());
        }
        // A scenario as JSON may state its seeds, as a scenario file may.
        exclusive(
            ["seeds", "budget"],
            self.name.study.is_some() && self.options.seeds.is_some() && self.budget.is_some(),
        )?;
        let loaded = self.options.load(&self.name, context)?;
        let flags =
            Self { name: loaded.name.clone(), options: loaded.options.clone(), ..self.clone() };
        let mut invocation = loaded.invocation(flags.command_line());
        let before = loaded.study;
        let options = CompareOptions {
            metrics: metrics(before.schema(), &self.metric, context)?,
            tolerance: context.read("tolerance", &self.tolerance, parse_percentage)?,
            budget: context.read("budget", &self.budget, parse_budget)?,
        };
        if is_ranking {
            return self.plan_ranking(&before, options, invocation, context);
        }
        let after = match &self.other {
            Some(other) => self.other_study(other, &mut invocation, context)?,
            None => before.clone(),
        };
        let after = after.changed_by(context.catalog, &context.entries("change", &self.change)?)?;
        let folder = self.job.claim(context, files_of_answer(Self::NAME, &[Self::NAME]))?;
        let cost = Cost::of(&before, planned_runs(&before, &options, 2)?);
        Ok(Plan::answering(cost, invocation, folder, move |control| {
            compare(&before, &after, &options, control)
        }))
    }
}

impl CompareRequest {
    /// The study under another rules file, or another study under the same options.
    fn other_study(
        &self,
        other: &Path,
        invocation: &mut Invocation,
        context: &Context,
    ) -> Result<Study, BadInput> {
        let path = context.readable("other", other)?;
        let (mut name, mut options) = (self.name.clone(), self.options.clone());
        if path.exists() && !is_script(&path) && !is_scenario(&path)? {
            options.rules = Some(RulesGiven::File(other.to_owned()));
        } else {
            name = StudyName { study: Some(other.to_owned()), ..StudyName::default() };
            invocation.other = Some(path.display().to_string());
        }
        Ok(options.load(&name, context)?.study)
    }

    fn plan_ranking(
        &self,
        study: &Study,
        options: CompareOptions,
        invocation: Invocation,
        context: &Context,
    ) -> Result<Plan, Error> {
        let over = context.names_or_entries("over", &self.over);
        let axes = over.iter().filter_map(|entry| as_sweep(study, entry));
        // Its notes have been told already.
        let quiet = Context { tell: &|_| {}, ..context.clone() };
        let study =
            self.options.load_with(&self.name, &quiet, |given| given.sweep.extend(axes))?.study;
        let ranked = ranked_parameters(&study, &over)?;
        let files = files_of_answer("ranking", &study.metric_names(&options.metrics));
        let cost = Cost::of(&study, planned_runs(&study, &options, 1)?);
        let analysis = move |control: &_| rank(&study, &ranked, &options, control);
        Ok(Plan::answering(cost, invocation, self.job.claim(context, files)?, analysis))
    }
}

/// A bare name means the values that the study sweeps, or else every option.
fn as_sweep(study: &Study, entry: &Entry) -> Option<Entry> {
    if entry.value != Given::One(String::new()) {
        return Some(entry.clone());
    }
    let is_swept =
        study.axes().iter().any(|axis| study.parameter(axis).name == names::normalise(&entry.name));
    (!is_swept).then(|| Entry { value: Given::One("all".to_owned()), ..entry.clone() })
}

/// Without `over`, the last category of the sweep, or its only axis.
fn ranked_parameters(study: &Study, over: &[Entry]) -> Result<Vec<usize>, BadInput> {
    if !over.is_empty() {
        return Ok(over
            .iter()
            .filter_map(|entry| study.schema().parameter_index(&names::normalise(&entry.name)))
            .collect());
    }
    let category = study.axes().iter().rfind(|axis| !study.parameter(axis).value_type.is_numeric());
    let axis = category.or(study.axes().first().filter(|_| study.axes().len() == 1)).ok_or_else(|| {
        BadInput::new("there is nothing to compare.").with_hint("Give <change NAME=VALUE>, a second rules file or scenario, or <over NAME> to rank its options.")
    })?;
    Ok(vec![axis.parameter])
}
