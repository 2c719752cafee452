//! The `replay` command.

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use starbalance_analysis::rare::{self, parse_rarity};
use starbalance_analysis::settings::parse_whole;
use starbalance_analysis::study::{MAX_POINTS, parse_seed};
use starbalance_analysis::{BadInput, Study, grouped};
use starbalance_reports::story::Story;

use super::context::Context;
use super::error::Error;
use super::outcome::{Outcome, Reply};
use super::request::{Cost, Plan, Request};
use super::study::{StudyName, StudyOptions};
use super::values::Figure;

/// Tell the story of one run
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[command(after_help = "\
Examples:
  starbalance replay combat --seed 7
  starbalance replay scenarios/weather.toml --point 3 --seed 42 --format json")]
pub struct ReplayRequest {
    /// The model or scenario
    #[command(flatten)]
    #[serde(flatten)]
    pub name: StudyName,

    /// What to change in it
    #[command(flatten)]
    #[serde(flatten)]
    pub options: StudyOptions,

    /// The seed of the run
    #[arg(long, required = true, allow_negative_numbers = true)]
    pub seed: Option<Figure>,

    /// Make an outcome come that is rarer than 1 in N rolls; an answer that names one gives the N
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub rare: Option<Figure>,

    /// Which point of a sweep, as numbered in the result's `point` column
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub point: Option<Figure>,
}

impl Request for ReplayRequest {
    const NAME: &'static str = "replay";
    const WITHOUT_FLAG: &'static [&'static str] = &["target", "seeds", "first_seed"];

    fn plan(mut self, context: &Context) -> Result<Plan, Error> {
        let seed = context.read("seed", &self.seed, parse_seed)?.unwrap_or(0);
        let rarity = context.read("rare", &self.rare, parse_rarity)?;
        self.options.sample_ranges(&self.name);
        let study = self.options.load(&self.name, context)?.study;
        let point = self.chosen_point(&study, context)?;
        Ok(Plan::new(Cost::default(), move |_| {
            let model = study.prepare(point)?;
            let replay = rarity.map_or_else(
                || Ok(model.replay(seed)),
                |rarity| rare::replay(&*model, seed, rarity),
            )?;
            let fault = replay.fault.clone();
            let story = Story { study, point, seed, rarity, replay };
            Ok(Outcome::from(Reply::Story(Box::new(story))).ended_by(fault))
        }))
    }
}

impl ReplayRequest {
    fn chosen_point(&self, study: &Study, context: &Context) -> Result<usize, BadInput> {
        let last = study.points() - 1;
        let parse = |typed: &str| match parse_whole(typed, 0, MAX_POINTS as u64)? as usize {
            point if point > last => Err(format!("the points of this study go from 0 to {last}.")),
            point => Ok(point),
        };
        context.read("point", &self.point, parse)?.or((last == 0).then_some(0)).ok_or_else(|| {
            let pins: Vec<String> =
                study.swept(0).map(|(name, value)| format!("<set {name}={value}>")).collect();
            let by_values = match study.has_listed_points() {
                true => String::new(),
                false => format!(", or by its values, as in {}", pins.join(" ")),
            };
            BadInput::new(format!(
                "this study has {} points, and a replay needs one.",
                grouped(study.points())
            ))
            .with_hint(format!("Choose it with <point 0 to {last}>{by_values}."))
        })
    }
}
