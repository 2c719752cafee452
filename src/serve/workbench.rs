//! The endpoints that only the page needs.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::{Arc, Mutex};

use axum::response::IntoResponse;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use starbalance_analysis::Origin;
use starbalance_analysis::check::{CheckOptions, check};
use starbalance_analysis::compare::{CompareOptions, compare};
use starbalance_analysis::{Control, RunError, RunResult, Study, run_with};
use starbalance_reports::{export, listing, page};
use starbalance_store::{MAX_FILE_BYTES, is_rules_sheet, read_text};

use super::commands;
use super::error::{ApiError, json};
use super::jobs::{Job, most_runs};
use crate::api::{
    Assignment, Context, Cost, Format, Loaded, Request, RunRequest, StudyName, StudyOptions,
    TuneRequest, assignments,
};

type Named = serde_json::Map<String, Value>;

/// A study, and what the page has done with it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BenchRequest {
    #[serde(flatten)]
    name: StudyName,
    #[serde(flatten)]
    options: StudyOptions,
    /// The controls that have been moved.
    #[serde(default, deserialize_with = "assignments")]
    #[schemars(with = "Option<crate::api::Named>")]
    change: Vec<Assignment>,
    /// For the scenario file: what `tune` may change.
    ranges: Option<Named>,
    /// The one to chart.
    metric: Option<String>,
}

/// What it takes to lay out the controls of a study.
#[derive(Serialize, JsonSchema)]
pub struct Setup {
    model: String,
    title: String,
    /// As `describe --format json` has them.
    items: Value,
    /// The parameters that start away from their defaults.
    start: Named,
    /// Each axis and range, as it was written.
    sweep: Named,
    vary: Named,
    target: Vec<Value>,
    points: usize,
    seeds: u64,
    /// About as many runs as take a few milliseconds.
    quick_runs: u64,
    most_runs: u64,
    /// The parameters that the scenario samples.
    sampled: Vec<String>,
    /// Changes when a script is edited.
    source_checksum: Option<String>,
    /// The name of the rules file that the scenario itself names.
    own_rules: Option<String>,
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn setup(request: BenchRequest, context: &Context, _: &Arc<Starts>) -> Result<Job, ApiError> {
    let Loaded { study, scenario, given, .. } = request.options.load(&request.name, context)?;
    let levels = [scenario.settings, given];
    let [sweep, mut vary] = export::axes_and_ranges(&study, &levels);
    // A range that is sampled stands for many situations, and is tuned only if the user asks.
    vary.retain(|_, _| study.samples().is_none());
    let values = study.schema().parameters.iter().zip(study.base());
    let setup = Setup {
        model: study.schema().name.clone(),
        title: study.title().unwrap_or(&study.schema().doc).to_owned(),
        items: listing::description_json(study.schema()),
        start: values
            .filter(|(parameter, value)| !parameter.is_default(**value))
            .map(|(parameter, &value)| {
                (parameter.name.clone(), serde_json::json!(parameter.value(value)))
            })
            .collect(),
        target: study.targets().iter().map(|target| export::target(&study, target)).collect(),
        points: study.points(),
        seeds: study.seed_count(),
        most_runs: most_runs(study.default_budget()),
        sampled: study
            .axes()
            .iter()
            .filter(|axis| axis.is_sampled)
            .map(|axis| study.parameter(axis).name.clone())
            .collect(),
        source_checksum: study.source_checksum(),
        own_rules: levels[0].rules.file.as_deref().map(file_name),
        quick_runs: 10 * study.schema().batch_seeds,
        sweep,
        vary,
    };
    Ok(Job::done(json(&setup)))
}

/// The starting study, and the same with the controls applied.
fn before_and_after(
    request: &BenchRequest,
    context: &Context,
) -> Result<(Study, Loaded), ApiError> {
    let (mut after, change) = (request.options.load(&request.name, context)?, &request.change);
    let changed = after.study.changed_by(context.catalog, &context.entries("change", change)?)?;
    after.options.set.retain(|set| change.iter().all(|moved| moved.name != set.name));
    after.options.set.extend(change.iter().cloned());
    Ok((std::mem::replace(&mut after.study, changed), after))
}

type Recipe = Vec<u8>;
type Kept = VecDeque<(Recipe, Arc<RunResult>)>;

/// The latest results of starting rules, since a drag asks for the same again and again.
#[derive(Default)]
pub struct Starts(Mutex<Kept>);

impl Starts {
    fn result(&self, study: &Study, control: &Control) -> Result<Arc<RunResult>, RunError> {
        const KEPT: usize = 6;
        let (recipe, kept) =
            (study.recipe(), || self.0.lock().expect("nothing panics with the lock"));
        if let Some((_, result)) = kept().iter().find(|(known, _)| *known == recipe) {
            return Ok(Arc::clone(result));
        }
        let result = Arc::new(run_with(study, control, None)?);
        control.go_on()?;
        let mut kept = kept();
        kept.truncate(KEPT - 1);
        kept.push_front((recipe, Arc::clone(&result)));
        Ok(result)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct View {
    /// The conclusion, the chart and the tables.
    html: String,
    /// The worst, median and best run by the headline metric.
    examples: Vec<Example>,
}

#[derive(Serialize, JsonSchema)]
struct Example {
    rank: String,
    /// Its headline metric, in words.
    value: String,
    point: usize,
    seed: u64,
}

pub fn view(
    request: BenchRequest,
    context: &Context,
    starts: &Arc<Starts>,
) -> Result<Job, ApiError> {
    let (before, Loaded { study: after, .. }) = before_and_after(&request, context)?;
    let metric = request.metric.as_ref().map(|name| after.schema().metric_index(name)).transpose();
    let metric = metric
        .map_err(|why| Origin("metric".to_owned()).fault(why))?
        .unwrap_or(after.schema().headline());
    let is_changed = before.base().iter().zip(after.base()).any(|(a, b)| a.total_cmp(b).is_ne());
    let (starts, study) = (Arc::clone(starts), after.clone());
    let before = before.with_seeds(after.seeds());
    let work = move |&Context { control, .. }: &Context| {
        let start = starts.result(&before, control)?;
        let result = if is_changed {
            Arc::new(run_with(&after, control, None)?)
        } else {
            Arc::clone(&start)
        };
        let options = CompareOptions {
            metrics: if after.axes().is_empty() { Vec::new() } else { vec![metric] },
            ..CompareOptions::default()
        };
        let paired = is_changed.then(|| compare(&before, &after, &options, control)).transpose()?;
        result.find_features(control)?;
        control.go_on()?;
        let example = |run: starbalance_reports::answers::run::Example| Example {
            rank: run.rank.to_owned(),
            value: run.value,
            point: run.point,
            seed: run.seed,
        };
        let view = View {
            html: page::live::result(
                &result,
                paired.as_ref().map(|paired| (&*start, paired)),
                metric,
            )?,
            examples: starbalance_reports::answers::run::examples(&result)
                .into_iter()
                .map(example)
                .collect(),
        };
        Ok(json(&view).into_response())
    };
    Job::of(&Cost::of(&study, study.runs().saturating_mul(if is_changed { 4 } else { 1 })), work)
}

#[derive(Serialize, JsonSchema)]
pub struct Verdict {
    /// `pass`, `fail` or `undecided`, or one of those of a known miss.
    verdict: String,
    wanted: String,
    measured: String,
}

pub fn verdicts(
    request: BenchRequest,
    context: &Context,
    _: &Arc<Starts>,
) -> Result<Job, ApiError> {
    let (_, after) = before_and_after(&request, context)?;
    let (case, options) =
        (after.case(), CheckOptions { skips_remedies: true, ..CheckOptions::default() });
    let runs = options.budget(&after.study);
    let work = move |&Context { control, .. }: &Context| {
        let verdict =
            |[verdict, wanted, measured]: [String; 3]| Verdict { verdict, wanted, measured };
        let suite = check(&[case], &options, control)?.unbroken()?;
        Ok(json(&page::live::verdicts(&suite).into_iter().map(verdict).collect::<Vec<_>>())
            .into_response())
    };
    Job::of(&Cost::of(&after.study, runs), work)
}

#[derive(Serialize, JsonSchema)]
pub struct Tuned {
    /// The report.
    html: String,
    met: bool,
    parameters: Value,
}

pub fn tuned(request: TuneRequest, context: &Context, _: &Arc<Starts>) -> Result<Job, ApiError> {
    commands::job(request, Format::Html, context, |outcome, page| {
        let (html, parameters) =
            (String::from_utf8_lossy(&page).into(), outcome.json()?["parameters"].take());
        Ok(json(&Tuned { html, met: outcome.is_met, parameters }).into_response())
    })
}

#[derive(Serialize, JsonSchema)]
pub struct Export {
    /// A rules file, and the name to save it under.
    rules: String,
    rules_name: String,
    /// The flags that give what that file cannot.
    rules_flags: Vec<String>,
    /// A scenario file that needs no other.
    scenario: String,
    command: String,
}

pub fn export(request: BenchRequest, context: &Context, _: &Arc<Starts>) -> Result<Job, ApiError> {
    let (before, after) = before_and_after(&request, context)?;
    let folder = context.served.expect("the service has its folder");
    let levels = [after.scenario.settings, after.given];
    let [own, given] = &levels;
    let model = match after.study.model().source() {
        Some(_) => {
            after.scenario.folder.join(after.scenario.model.value.to_string()).display().to_string()
        }
        None => after.study.schema().name.clone(),
    };
    let is_own = request.options.rules.is_none() && own.rules.file.as_deref().is_some();
    let start = if is_own { &own.rules } else { &given.rules };
    // A file that no request may name is not handed out.
    let file = start
        .file
        .as_deref()
        .filter(|path| !is_rules_sheet(path) && folder.name_of(path).is_some());
    let text = file.map(|path| read_text(path, MAX_FILE_BYTES)).transpose()?;
    let moves = export::Moves::between(&before, &after.study, given, is_own.then_some(own));
    let text = match text {
        Some(text) => text,
        None => moves.new_file(&start.values(&folder.catalog.knowing(before.model()))?),
    };
    let export = Export {
        rules: starbalance_store::with_constants(&text, &moves.constants)
            .map_err(std::io::Error::other)?,
        rules_name: file.map_or_else(|| folder.unused_rules_name(), file_name),
        rules_flags: moves.flags,
        scenario: export::scenario(&after.study, &levels, &model, request.ranges)?,
        command: RunRequest { name: after.name, options: after.options, ..RunRequest::default() }
            .command_line(),
    };
    Ok(Job::done(json(&export)))
}
