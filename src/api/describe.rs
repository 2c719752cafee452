//! The `list` and `describe` commands.

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use starbalance_analysis::BadInput;

use super::context::Context;
use super::error::Error;
use super::outcome::Reply;
use super::request::{Cost, Plan, Request};

/// List the models and the shipped scenarios
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[command(after_help = "Examples:\n  starbalance list\n  starbalance list --format csv")]
pub struct ListRequest {}

impl Request for ListRequest {
    const NAME: &'static str = "list";

    fn plan(self, _: &Context) -> Result<Plan, Error> {
        Ok(Plan::new(Cost::default(), |context| Ok(Reply::Models(context.catalog.clone()).into())))
    }
}

/// Show a model's inputs, constants and metrics
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[command(
    after_help = "Examples:\n  starbalance describe towing\n  starbalance describe combat --format csv"
)]
pub struct DescribeRequest {
    /// A model's name, a .luau script, or program:COMMAND
    pub model: String,
}

impl Request for DescribeRequest {
    const NAME: &'static str = "describe";

    fn plan(self, context: &Context) -> Result<Plan, Error> {
        context.expect_local("model", true)?;
        let model = context.models(true).open(&self.model, "".as_ref()).map_err(BadInput::new)?;
        Ok(Plan::new(Cost::default(), |_| Ok(Reply::Model(model).into())))
    }
}
