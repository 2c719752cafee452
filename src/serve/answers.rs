//! The endpoints that are commands.

use axum::http::header;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Deserialize;
use starbalance_analysis::Origin;
use starbalance_analysis::check::{Case, CheckOptions, check as judge};
use starbalance_analysis::compare::ranking::rank;
use starbalance_analysis::compare::{self, CompareOptions, planned_runs};
use starbalance_analysis::precision::parse_percentage;
use starbalance_analysis::rare::parse_rarity;
use starbalance_analysis::sensitivity::{self, SensitivityOptions};
use starbalance_analysis::settings::{Entry, Settings, parse_whole};
use starbalance_analysis::study::parse_seed;
use starbalance_analysis::{BadInput, Control, RunError, run_with, tune};
use starbalance_reports::answers::Answer;
use starbalance_reports::invocation::Invocation;

use super::Service;
use super::error::ApiError;
use super::jobs::Job;
use super::requests::{
    self, CheckRequest, CompareRequest, Figure, MAX_POINTS, ReplayRequest, Resolved, RunRequest,
    SensitivityRequest, TuneRequest, entries, pairs,
};
use crate::cli::{
    Done, Format, Reply, compare::ranked, replay::story, study::metrics, study::names_or_entries,
};

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    #[default]
    Json,
    Csv,
    Markdown,
    /// The report.
    Html,
}

impl Form {
    pub const ALL: [Self; 4] = [Self::Json, Self::Csv, Self::Markdown, Self::Html];

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Csv => "text/csv; charset=utf-8",
            Self::Markdown => "text/markdown; charset=utf-8",
            Self::Html => "text/html; charset=utf-8",
        }
    }

    fn of(self, reply: Reply, invocation: Invocation) -> Result<Response, ApiError> {
        let (done, mut body) = (Done { invocation, ..reply.into() }, Vec::new());
        match self {
            Self::Json => done.write(Format::Json, None, &mut body)?,
            Self::Csv => done.write(Format::Csv, None, &mut body)?,
            Self::Markdown => done.write(Format::Markdown, None, &mut body)?,
            Self::Html => body = done.html()?.into_bytes(),
        }
        Ok(([(header::CONTENT_TYPE, self.media_type())], body).into_response())
    }
}

fn read<T>(
    field: &str,
    given: &Option<Figure>,
    parse: impl FnOnce(&str) -> Result<T, String>,
) -> Result<Option<T>, BadInput> {
    given.as_ref().map(|figure| figure.entry(field).parse(parse)).transpose()
}

fn budget(given: &Option<Figure>) -> Result<Option<u64>, BadInput> {
    read("budget", given, crate::cli::args::parse_budget)
}

fn percentage(field: &str, given: &Option<String>) -> Result<Option<f64>, BadInput> {
    given
        .as_deref()
        .map(parse_percentage)
        .transpose()
        .map_err(|why| Origin(field.to_owned()).fault(why))
}

impl Resolved {
    /// With the command that gives the same. `flags` are the command's own, each with its values.
    pub fn invoked(&self, verb: &str, flags: &[(&str, Vec<String>)]) -> Invocation {
        let given = &self.levels[1];
        let one =
            |entry: &Option<Entry>| entry.iter().map(|entry| entry.value.to_string()).collect();
        let takes = |verbs: &[&str], values: Vec<String>| {
            if verbs.contains(&verb) { values } else { Vec::new() }
        };
        let ranges = pairs(&given.vary)
            .into_iter()
            .map(|pair| pair.trim_end_matches('=').to_owned())
            .collect();
        let shared = [
            (
                "--vary",
                if given.samples.is_some() && verb == "run" {
                    ranges
                } else {
                    takes(&["sensitivity", "tune"], ranges)
                },
            ),
            ("--samples", takes(&["run"], one(&given.samples))),
            ("--seeds", takes(&["run", "compare"], one(&given.seeds))),
            ("--first-seed", one(&given.first_seed)),
        ];
        let flags = shared.iter().chain(flags);
        let tail = flags.flat_map(|(flag, values)| {
            values.iter().flat_map(|value| [(*flag).to_owned(), value.clone()])
        });
        Invocation {
            line: self.invocation.command(verb, std::iter::empty(), &tail.collect::<Vec<_>>()),
            ..self.invocation.clone()
        }
    }
}

fn shown<T: ToString>(value: &Option<T>) -> Vec<String> {
    value.iter().map(T::to_string).collect()
}

/// A job that ends in an [`Answer`].
fn answering<A: Answer + Send + 'static>(
    resolved: &Resolved,
    (form, invocation, runs): (Form, Invocation, u64),
    analysis: impl FnOnce(&starbalance_analysis::Study, &Control) -> Result<A, RunError>
    + Send
    + 'static,
) -> Result<Job, ApiError> {
    let study = resolved.study.clone();
    let work = move |control: &Control| {
        form.of(Reply::Answer(Box::new(analysis(&study, control)?)), invocation)
    };
    Ok(Job::of(&resolved.study, runs, work)?)
}

pub fn run(service: &Service, request: RunRequest, form: Form) -> Result<Job, ApiError> {
    let resolved = request.scenario.resolve(&service.library)?;
    let study = resolved.study.clone().with_timelines(matches!(form, Form::Html));
    let invocation = resolved.invoked("run", &[]);
    let work = move |control: &Control| {
        let result = run_with(&study, control, None)?;
        if !matches!(form, Form::Csv) {
            result.find_features(control)?;
        }
        control.go_on()?;
        form.of(Reply::Run(Box::new(result), None), invocation)
    };
    Ok(Job::of(&resolved.study, resolved.study.runs(), work)?)
}

pub fn compare(service: &Service, request: CompareRequest, form: Form) -> Result<Job, ApiError> {
    let (mut resolved, catalog) =
        (request.scenario.resolve(&service.library)?, &service.library.catalog);
    let (chosen, over) = (requests::names(&request.metric), requests::names(&request.over));
    let options = CompareOptions {
        metrics: metrics(resolved.study.schema(), "metric", chosen)?,
        tolerance: percentage("tolerance", &request.tolerance)?,
        budget: budget(&request.budget)?,
    };
    let change = entries("change", &request.change)?;
    let flags = [
        ("--change", pairs(&change)),
        ("--over", over.to_vec()),
        ("--metric", chosen.to_vec()),
        ("--tolerance", shown(&request.tolerance)),
        ("--budget", shown(&options.budget)),
    ];
    let invocation = resolved.invoked("compare", &flags);
    if change.is_empty() {
        let swept = |sweep| {
            let more = Settings { sweep, most_points: Some(MAX_POINTS), ..Settings::default() };
            resolved.study.under(catalog, &more)
        };
        let parameters;
        (resolved.study, parameters) =
            ranked(&resolved.study, &names_or_entries("over", over)?, swept)?;
        let runs = planned_runs(&resolved.study, &options, 1)?;
        return answering(&resolved, (form, invocation, runs), move |study, control| {
            rank(study, &parameters, &options, control)
        });
    }
    if !over.is_empty() {
        return Err(BadInput::new("give `change` or `over`, not both.".to_owned()).into());
    }
    let (after, runs) =
        (resolved.study.changed_by(catalog, &change)?, planned_runs(&resolved.study, &options, 2)?);
    answering(&resolved, (form, invocation, runs), move |before, control| {
        compare::compare(before, &after, &options, control)
    })
}

pub fn sensitivity(
    service: &Service,
    request: SensitivityRequest,
    form: Form,
) -> Result<Job, ApiError> {
    let mut resolved = request.scenario.resolve(&service.library)?;
    let chosen = requests::names(&request.metric);
    let options = SensitivityOptions {
        metrics: metrics(resolved.study.schema(), "metric", chosen)?,
        budget: budget(&request.budget)?,
        around: percentage("around", &request.around)?,
    };
    if options.around.is_some() {
        if !resolved.levels[1].vary.is_empty() {
            return Err(BadInput::new("give `around` or `vary`, not both.".to_owned()).into());
        }
        resolved.study = resolved.study.without_ranges();
    }
    let flags = [
        ("--metric", chosen.to_vec()),
        ("--around", shown(&request.around)),
        ("--budget", shown(&options.budget)),
    ];
    let plan = (
        form,
        resolved.invoked("sensitivity", &flags),
        options.budget.unwrap_or(resolved.study.default_budget()),
    );
    answering(&resolved, plan, move |study, control| {
        sensitivity::sensitivity(study, &options, control)
    })
}

pub fn tune(service: &Service, request: TuneRequest, form: Form) -> Result<Job, ApiError> {
    let (resolved, budget) =
        (request.scenario.resolve_for_tuning(&service.library)?, budget(&request.budget)?);
    let plan = (
        form,
        tune_invocation(&resolved, budget),
        budget.unwrap_or(resolved.study.default_budget()),
    );
    answering(&resolved, plan, move |study, control| tune::tune(study, budget, control))
}

pub fn tune_invocation(resolved: &Resolved, budget: Option<u64>) -> Invocation {
    let own = resolved.study.targets().iter().filter(|_| !resolved.levels[1].targets.is_empty());
    let targets =
        own.filter_map(|target| starbalance_reports::export::target_flag(&resolved.study, target));
    resolved.invoked("tune", &[("--target", targets.collect()), ("--budget", shown(&budget))])
}

pub fn case(resolved: &Resolved) -> Case {
    let path = resolved.invocation.study.clone();
    let folder =
        std::path::Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Case { path, folder, study: Ok(resolved.study.clone()) }
}

pub fn check(service: &Service, request: CheckRequest, form: Form) -> Result<Job, ApiError> {
    let resolved = request.scenario.resolve(&service.library)?;
    let options = CheckOptions {
        budget: budget(&request.budget)?,
        assumed: percentage("assumed", &request.assumed)?,
        ..CheckOptions::default()
    };
    let (case, runs) = (case(&resolved), options.budget(&resolved.study));
    // Looking for a remedy, or doubting a constant, takes more than any small budget.
    let plan = (form, resolved.invoked("run", &[]), runs.max(resolved.study.default_budget()));
    answering(&resolved, plan, move |_, control| judge(&[case], &options, control)?.unbroken())
}

pub fn replay(service: &Service, request: ReplayRequest, form: Form) -> Result<Job, ApiError> {
    let Resolved { study, invocation, .. } = request.scenario.resolve(&service.library)?;
    let seed = read("seed", &request.seed, parse_seed)?.unwrap_or(0);
    let point = read("point", &request.point, |typed| parse_whole(typed, 0, MAX_POINTS as u64))?;
    let rarity = read("rare", &request.rare, parse_rarity)?;
    Ok(Job::short(move |_| {
        let mut story = story(study, point, seed, rarity)?;
        story.replay.fault.take().map_or(Ok(()), |fault| Err(RunError::from(fault)))?;
        form.of(Reply::Story(Box::new(story)), invocation)
    }))
}
