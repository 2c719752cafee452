//! The `sensitivity` command.

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use starbalance_analysis::precision::parse_percentage;
use starbalance_analysis::sensitivity::{SensitivityOptions, sensitivity};

use super::context::Context;
use super::error::Error;
use super::publish::files_of_answer;
use super::request::{Cost, JobOptions, Plan, Request, exclusive, parse_budget};
use super::study::{StudyName, StudyOptions, metrics};
use super::values::{self, Figure, Texts};

/// Find the parameters that matter most
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[command(after_help = "\
Without --vary, every constant is screened.

Examples:
  starbalance sensitivity campaign --metric net_worth
  starbalance sensitivity repair --vary damage=10:90 --vary engineer_skill=0:250 --metric completed")]
pub struct SensitivityRequest {
    /// The model or scenario
    #[command(flatten)]
    #[serde(flatten)]
    pub name: StudyName,

    /// Its ranges, and what else to change in it
    #[command(flatten)]
    #[serde(flatten)]
    pub options: StudyOptions,

    /// The metrics to explain (default: the model's headline)
    #[arg(long)]
    #[serde(deserialize_with = "values::texts")]
    #[schemars(with = "Option<Texts>")]
    pub metric: Vec<String>,

    /// How far screening moves each constant (default: 20%)
    #[arg(long, value_name = "PERCENT")]
    pub around: Option<Figure>,

    /// The most runs to spend (default: 4000000, fewer for slow models)
    #[arg(long, value_name = "RUNS", allow_negative_numbers = true)]
    pub budget: Option<Figure>,

    /// Threads and folder
    #[command(flatten)]
    #[serde(flatten)]
    pub job: JobOptions,
}

impl Request for SensitivityRequest {
    const NAME: &'static str = "sensitivity";
    const WITHOUT_FLAG: &'static [&'static str] = &["samples", "seeds", "target"];

    fn job(&self) -> Option<&JobOptions> {
        Some(&self.job)
    }

    fn plan(mut self, context: &Context) -> Result<Plan, Error> {
        exclusive(["around", "vary"], self.around.is_some() && !self.options.vary.is_empty())?;
        let loaded = self.options.load(&self.name, context)?;
        (self.name, self.options) = (loaded.name.clone(), loaded.options.clone());
        let invocation = loaded.invocation(self.command_line());
        let study =
            if self.around.is_some() { loaded.study.without_ranges() } else { loaded.study };
        let options = SensitivityOptions {
            metrics: metrics(study.schema(), &self.metric, context)?,
            budget: context.read("budget", &self.budget, parse_budget)?,
            around: context.read("around", &self.around, parse_percentage)?,
        };
        let files = files_of_answer(Self::NAME, &study.metric_names(&options.metrics));
        let cost = Cost::of(&study, options.budget.unwrap_or(study.default_budget()));
        let analysis = move |control: &_| sensitivity(&study, &options, control);
        Ok(Plan::answering(cost, invocation, self.job.claim(context, files)?, analysis))
    }
}
