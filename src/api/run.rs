//! The `run` command: its request, and its choice of seeds.

use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use starbalance_analysis::precision::{Precision, run_to_precision};
use starbalance_analysis::run::Shard;
use starbalance_analysis::{BadInput, RunResult, Study, grouped};
use starbalance_reports::answers::caveats::could_be_missed;
use starbalance_store::folder::{ResultFolder, chosen_seeds, files_of_shard};
use starbalance_store::rows::RawFormat;

use super::context::Context;
use super::error::Error;
use super::outcome::{Format, Outcome, Reply};
use super::play::{Delivery, Keeping};
use super::publish::files_of_run;
use super::request::{Cost, JobOptions, Plan, Request, exclusive, parse_budget};
use super::study::{StudyName, StudyOptions};
use super::values::{self, Assignment, Figure, Named};

/// Play a model over many seeds, and summarise the runs
#[derive(Clone, Debug, Default, Args, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[command(after_help = "\
Examples:
  starbalance run duel
  starbalance run repair --set damage=80 --sweep engineer_skill=0:250:25
  starbalance run weather --sweep climate=all --sweep race=human,elowan --seeds 1e5
  starbalance run scenarios/repair.toml --rules house-rules.toml --out results
  starbalance run duel --points ships.xlsx --out results --resume
  starbalance run duel --precision a_wins=0.001
  starbalance run repair --vary damage=10:90 --vary engineer_skill --samples 200 --out results")]
pub struct RunRequest {
    /// The model or scenario
    #[command(flatten)]
    #[serde(flatten)]
    pub name: StudyName,

    /// What to change in it
    #[command(flatten)]
    #[serde(flatten)]
    pub options: StudyOptions,

    /// Add seeds until the 95% interval is this narrow: 0.005, or 1% of the mean; repeatable
    #[arg(long, value_name = "METRIC=HALF_WIDTH")]
    #[serde(deserialize_with = "values::assignments")]
    #[schemars(with = "Option<Named>")]
    pub precision: Vec<Assignment>,

    /// The most runs that a precision may spend (default: 4000000, fewer for slow models)
    #[arg(long, value_name = "RUNS")]
    pub budget: Option<Figure>,

    /// Threads and folder
    #[command(flatten)]
    #[serde(flatten)]
    pub job: JobOptions,

    /// The format of the folder's file of single runs (default: csv)
    #[arg(long, value_enum, ignore_case = true)]
    #[schemars(skip)]
    pub raw: Option<Raw>,

    /// Play only part I of N, from 1, for `merge` to join
    #[arg(long, value_name = "I/N", allow_hyphen_values = true)]
    #[schemars(skip)]
    pub shard: Option<Figure>,

    /// Go on with the interrupted job in the folder; without one, start it
    #[arg(long)]
    #[schemars(skip)]
    pub resume: bool,
}

/// The format of a folder's file of single runs.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Raw {
    /// runs.csv
    #[value(help = None)]
    Csv,
    /// runs.parquet
    #[value(help = None)]
    Parquet,
    /// No such file
    #[value(help = None)]
    None,
}

impl Request for RunRequest {
    const NAME: &'static str = "run";
    const WITHOUT_FLAG: &'static [&'static str] = &["target"];

    fn job(&self) -> Option<&JobOptions> {
        Some(&self.job)
    }

    fn plan(mut self, context: &Context) -> Result<Plan, Error> {
        self.check_together(context)?;
        let shard = context.read("shard", &self.shard, Shard::parse)?;
        self.options.sample_ranges(&self.name);
        let loaded = self.options.load(&self.name, context)?;
        (self.name, self.options) = (loaded.name.clone(), loaded.options.clone());
        let invocation = loaded.invocation(self.command_line());
        let study = loaded.study;
        let wanted = context.entries("precision", &self.precision)?;
        let precisions = wanted.iter().map(|entry| Precision::new(study.schema(), entry));
        let precisions: Vec<_> = precisions.collect::<Result<_, _>>()?;
        let budget =
            context.read("budget", &self.budget, parse_budget)?.unwrap_or(study.default_budget());
        let raw = match self.raw {
            None | Some(Raw::Csv) => Some(RawFormat::Csv),
            Some(Raw::Parquet) => Some(RawFormat::Parquet),
            Some(Raw::None) => None,
        };
        let files =
            if shard.is_some() { files_of_shard(raw) } else { files_of_run(study.schema(), raw) };
        let claim = if self.resume { ResultFolder::claim_to_resume } else { ResultFolder::claim };
        let delivery = Delivery { invocation, folder: self.job.claim_by(claim, context, files)? };
        let mut precision: Vec<String> = self.precision.iter().map(Assignment::to_string).collect();
        let has_precision = !precision.is_empty();
        precision.extend(
            has_precision.then(|| format!("{budget} runs, from {} seeds", study.seed_count())),
        );
        let keeping = Keeping { raw, shard, resumes: self.resume, precision };
        let cost =
            Cost::of(&study, if has_precision { budget.max(study.runs()) } else { study.runs() });
        Ok(Plan::new(cost, move |context| match has_precision {
            true => PrecisionSearch { precisions, budget }.play(study, delivery, keeping, context),
            false => delivery.play(study, keeping, None, context),
        }))
    }
}

impl RunRequest {
    fn check_together(&self, context: &Context) -> Result<(), BadInput> {
        let (has_precision, has_shard) = (!self.precision.is_empty(), self.shard.is_some());
        exclusive(["shard", "precision"], has_shard && has_precision)?;
        let wants_rows = self.raw.is_some_and(|raw| raw != Raw::None);
        let for_folder = [("raw", wants_rows), ("shard", has_shard), ("resume", self.resume)];
        if let Some((field, _)) =
            for_folder.iter().find(|(_, is_given)| *is_given && self.job.out.is_none())
        {
            Err(context
                .origin(field, "")
                .fault("this needs a result folder.")
                .with_hint("Give <out DIR>."))
        } else if self.budget.is_some() && !has_precision {
            let why = "a run has a budget only while it looks for a precision.";
            Err(context
                .origin("budget", "")
                .fault(why)
                .with_hint("Give <precision METRIC=HALF_WIDTH>, or <seeds N>."))
        } else if context.cluster.is_some() && (has_shard || self.resume || has_precision) {
            Err(BadInput::new("a run on a cluster takes no shard, resume or precision."))
        } else {
            Ok(())
        }
    }
}

/// Adding seeds until some intervals are narrow enough.
struct PrecisionSearch {
    precisions: Vec<Precision>,
    budget: u64,
}

impl PrecisionSearch {
    fn play(
        &self,
        study: Study,
        delivery: Delivery,
        keeping: Keeping,
        context: &Context,
    ) -> Result<Outcome, Error> {
        let resumed = delivery.folder.as_ref().filter(|_| keeping.resumes);
        let mut outcome = match resumed
            .and_then(|folder| chosen_seeds(folder.path(), &keeping.precision))
        {
            Some(seeds) => {
                let first = study.seeds().start;
                delivery.play(study.with_seeds(first..first + seeds), keeping, None, context)?
            }
            None => {
                let search =
                    |control: &_| run_to_precision(&study, &self.precisions, self.budget, control);
                let found = context.watched(self.budget, search)?;
                // Single runs and timelines cannot be kept before their number is known, so they take a second play.
                let needs_more = delivery.folder.is_some()
                    || context.keeps_runs
                    || context.format == Format::Html;
                match found.is_complete() && needs_more {
                    true => delivery.play(
                        study.with_seeds(found.study.seeds()),
                        keeping,
                        Some(found),
                        context,
                    )?,
                    false => Delivery { folder: None, ..delivery }.of(found, &[], context)?,
                }
            }
        };
        if let (Reply::Run(result, _), true) = (&outcome.reply, outcome.is_whole()) {
            let notes;
            (notes, outcome.is_met) = self.judge(result, context);
            outcome.notes.extend(notes);
        }
        Ok(outcome)
    }

    /// What a reader must know about each precision, and whether all were reached.
    fn judge(&self, result: &RunResult, context: &Context) -> (Vec<String>, bool) {
        let (precisions, budget) = (&self.precisions, self.budget);
        let study = &result.study;
        let missed = |precision: &Precision| {
            let (name, excess) =
                (&study.schema().metrics[precision.metric].name, precision.excess(result));
            let is_unsettled = result
                .points
                .iter()
                .any(|point| point.summaries[precision.metric].unsettled.is_some());
            let remedy = match (1.5 * excess * excess * result.runs() as f64).ceil() {
                _ if is_unsettled => "Its mean has not settled.".to_owned(),
                runs if runs < 1e15 => {
                    context.advice(format!("It needs a <budget> of about {runs:.1e}."))
                }
                _ => "It has no value, or a mean of 0, at some point.".to_owned(),
            };
            format!(
                "The precision of {name} was not reached within the budget of {} runs. {remedy}",
                grouped(budget)
            )
        };
        let misses: Vec<_> = precisions
            .iter()
            .filter(|precision| precision.excess(result) > 1.0)
            .map(missed)
            .collect();
        if !misses.is_empty() {
            return (misses, false);
        }
        let may_hide = precisions.iter().any(|precision| study.may_hide_outcomes(precision.metric));
        (Vec::from_iter(may_hide.then(|| could_be_missed(study, study.seed_count()))), true)
    }
}
