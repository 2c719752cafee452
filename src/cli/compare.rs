//! The `compare` command: before and after, or a ranking.

use crate::publish::files_of_answer;
use starbalance_analysis::compare::ranking::rank;
use starbalance_analysis::compare::{CompareOptions, compare, planned_runs};
use starbalance_analysis::settings::{Entry, Given};
use starbalance_analysis::{BadInput, Settings, Study};
use starbalance_sim::names;
use starbalance_store::is_scenario;

use super::args::CompareArgs;
use super::session::delivered;
use super::study::{entries, flag_entry, metrics, names_or_entries};
use super::{Done, Failure, Session};
use crate::external::is_script;

pub(super) fn run(session: &Session, args: &CompareArgs) -> Result<Done, Failure> {
    let more = args
        .job
        .settings(Settings { seeds: flag_entry("--seeds", &args.seeds), ..Settings::default() });
    let a = args.study.study(session, more.clone())?;
    let options = CompareOptions {
        metrics: metrics(a.schema(), "--metric", &args.metric)?,
        tolerance: args.tolerance,
        budget: args.budget,
    };
    let mut invocation = args.study.invocation(session);
    if args.other.is_none() && args.change.is_empty() {
        let over = names_or_entries("--over", &args.over)?;
        let swept = |sweep| args.study.study(session, Settings { sweep, ..more });
        let (a, ranked) = ranked(&a, &over, swept)?;
        let folder =
            args.job.claim(|| files_of_answer("ranking", &a.metric_names(&options.metrics)))?;
        let ranking = session.watched(planned_runs(&a, &options, 1)?, |control| {
            rank(&a, &ranked, &options, control)
        })?;
        return delivered(ranking, invocation, folder);
    }
    let b = match &args.other {
        Some(other) if other.exists() && !is_script(other) && !is_scenario(other)? => {
            args.study.study_of(session, &args.study.study, Some(other), more)?
        }
        Some(other) => {
            invocation.other = Some(other.display().to_string());
            args.study.study_of(session, other, args.study.rules.as_deref(), more)?
        }
        None => a.clone(),
    };
    let b = b.changed_by(session.catalog, &entries("--change", &args.change)?)?;
    let folder = args.job.claim(|| files_of_answer("compare", &["compare"]))?;
    let comparison = session
        .watched(planned_runs(&a, &options, 2)?, |control| compare(&a, &b, &options, control))?;
    delivered(comparison, invocation, folder)
}

/// The study that `swept` makes with the axes of `over`, and the parameters to rank in it.
pub(crate) fn ranked(
    study: &Study,
    over: &[Entry],
    swept: impl FnOnce(Vec<Entry>) -> Result<Study, BadInput>,
) -> Result<(Study, Vec<usize>), BadInput> {
    let study = swept(over.iter().filter_map(|entry| as_sweep(study, entry)).collect())?;
    let parameters = ranked_parameters(&study, over)?;
    Ok((study, parameters))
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

/// Without `--over`, the last category of the sweep, or its only axis.
fn ranked_parameters(study: &Study, over: &[Entry]) -> Result<Vec<usize>, BadInput> {
    if !over.is_empty() {
        return Ok(over
            .iter()
            .filter_map(|entry| study.schema().parameter_index(&names::normalise(&entry.name)))
            .collect());
    }
    let category = study.axes().iter().rfind(|axis| !study.parameter(axis).value_type.is_numeric());
    let axis = category.or(study.axes().first().filter(|_| study.axes().len() == 1)).ok_or_else(|| {
        BadInput::new("there is nothing to compare. Give --change NAME=VALUE, a second rules file or scenario, or --over NAME to rank its options.".to_owned())
    })?;
    Ok(vec![axis.parameter])
}
