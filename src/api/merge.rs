//! The `merge` command.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use starbalance_store::checkpoint::merge;
use starbalance_store::folder::{ResultFolder, Shards};

use super::context::Context;
use super::error::Error;
use super::play::Delivery;
use super::publish::files_of_run;
use super::request::{Cost, JobOptions, Plan, Request};

/// Join the shards of a run into its result
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[command(after_help = "\
Examples:
  starbalance run campaign --seeds 1e6 --shard 1/2 --out part-1
  starbalance run campaign --seeds 1e6 --shard 2/2 --out part-2
  starbalance merge part-1 part-2 --out results")]
pub struct MergeRequest {
    /// The folder of each shard, in any order
    #[arg(required = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub shards: Vec<PathBuf>,

    /// Threads and folder
    #[command(flatten)]
    #[serde(flatten)]
    pub job: JobOptions,
}

impl Request for MergeRequest {
    const NAME: &'static str = "merge";

    fn job(&self) -> Option<&JobOptions> {
        Some(&self.job)
    }

    fn plan(self, context: &Context) -> Result<Plan, Error> {
        context.expect_local("shards", true)?;
        let Shards { study, raw, command, parts } =
            Shards::gather(&context.models(false), &self.shards)?;
        let out = self.job.out.as_ref().and_then(|out| out.canonicalize().ok());
        if let Some(shard) =
            self.shards.iter().find(|shard| out.is_some() && shard.canonicalize().ok() == out)
        {
            let why = "the result would replace this shard. Choose another folder.";
            return Err(context.origin("out", shard.display()).fault(why).into());
        }
        let folder = self.job.claim(context, files_of_run(study.schema(), raw))?;
        Ok(Plan::new(Cost::of(&study, 0), move |context| {
            let open_rows = |(folder, raw): (&ResultFolder, _)| folder.open_rows(raw);
            let mut rows =
                folder.as_ref().zip(raw).map(open_rows).transpose().map_err(Error::cannot_write)?;
            let result = merge(&study, &parts, rows.as_mut(), context.control)?;
            let late_columns = rows.map(|rows| rows.late_columns().to_vec()).unwrap_or_default();
            Delivery { invocation: command, folder }.of(result, &late_columns, context)
        }))
    }
}
