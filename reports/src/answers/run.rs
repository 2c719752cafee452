//! A run's result as a designer reads it.

use starbalance_analysis::histogram::Bars;
use starbalance_analysis::run::Examples;
use starbalance_analysis::study::LABEL;
use starbalance_analysis::summary::{Distribution, RareEffect, Sample};
use starbalance_analysis::target::Stat;
use starbalance_analysis::{PointResult, RunResult, Study, Summary, grouped};
use starbalance_sim::{Better, Metric, MetricKind};

use super::caveats::{self, RareOutcome};
use crate::document::{Document, Table};
use crate::invocation::Invocation;
use crate::numbers::{NULL, Rounded, digits_against, exactly, roughly, significant, with_unit};
use crate::phrases::{self, labelled};

const HISTOGRAM_BARS: usize = 12;
const SPARE_COLUMNS: [&str; 4] = ["p05", "p95", "median", "spread"];
const SHOWN_QUANTILES: [&str; 3] = ["p05", "p50", "p95"];

/// The answer of `run` for a terminal or for Markdown.
pub fn answer(result: &RunResult, invocation: &Invocation) -> Document {
    let mut page = Document::default();
    page.heading(title(&result.study));
    introduce(&mut page, result);
    figures(&mut page, result, invocation);
    page
}

pub(crate) fn figures(page: &mut Document, result: &RunResult, invocation: &Invocation) {
    match &result.points[..] {
        [] => return,
        [point] if result.study.axes().is_empty() => page.table(one_point(&result.study, point)),
        _ => sweep(page, result),
    }
    qualify(page, result, Some(invocation), |_| true);
    let may_hide = (0..result.study.schema().metrics.len())
        .any(|metric| result.study.may_hide_outcomes(metric));
    page.texts(may_hide.then(|| caveats::could_be_missed(&result.study, result.points[0].runs)));
    super::features::name_features(page, result);
    offer_replays(page, result, invocation);
}

/// Says which of the `wanted` means have not settled, and which owe something to a rare outcome.
fn qualify(
    page: &mut Document,
    result: &RunResult,
    invocation: Option<&Invocation>,
    wanted: impl Fn(usize) -> bool,
) {
    const MOST_RARE_OUTCOMES: usize = 5;
    let (study, metrics) = (&result.study, &result.study.schema().metrics);
    let summaries = result.points.iter().flat_map(|point| point.summaries.iter().enumerate());
    let unsettled = summaries.filter_map(|(metric, summary)| Some((metric, summary.unsettled?)));
    let unsettled: Vec<_> = unsettled.filter(|&(metric, _)| wanted(metric)).collect();
    page.texts(caveats::all_unsettled(
        unsettled.iter().map(|&(metric, cause)| (metrics[metric].name.as_str(), Some(cause))),
    ));
    // For each metric, the point where rare outcomes do most.
    let strongest = |metric: usize| {
        let effects = result.points.iter().enumerate().flat_map(|(number, point)| {
            point
                .rare_effects
                .iter()
                .filter(move |(own, _)| *own == metric)
                .map(move |(_, effect)| (number, effect))
        });
        let size = |effect: &RareEffect| effect.adds.map_or(0.0, f64::abs);
        effects
            .min_by(|a, b| size(b.1).total_cmp(&size(a.1)))
            .map(|(point, effect)| (metric, point, effect))
    };
    let mut effects: Vec<_> =
        (0..metrics.len()).filter(|&metric| wanted(metric)).filter_map(strongest).collect();
    effects.sort_by_key(|&(metric, ..)| !metrics[metric].headline);
    let mut outcomes: Vec<RareOutcome> = Vec::new();
    for &(metric, point, effect) in &effects {
        match outcomes
            .iter_mut()
            .find(|each| each.point == point && each.example().site == effect.example.site)
        {
            Some(outcome) => outcome.effects.push((&metrics[metric], effect)),
            None => outcomes.push(RareOutcome::new(study, point, &metrics[metric], effect)),
        }
    }
    page.texts(outcomes.iter().take(MOST_RARE_OUTCOMES).map(|outcome| match invocation {
        Some(invocation) => outcome.line(invocation, None),
        None => outcome.told() + ".",
    }));
    if outcomes.len() > MOST_RARE_OUTCOMES {
        page.text(format!(
            "These are {MOST_RARE_OUTCOMES} of {}; --format json names them all.",
            outcomes.len()
        ));
    }
    if !effects.is_empty() {
        page.text("Rare outcomes were played on purpose and weighed into the means. The quantiles and histograms are of the plain runs.");
    }
}

/// The range of one metric over the points.
pub(crate) fn sentence(result: &RunResult, index: usize) -> String {
    let (study, metric) = (&result.study, &result.study.schema().metrics[index]);
    let means = || {
        result
            .points
            .iter()
            .enumerate()
            .filter_map(|(point, found)| Some((point, found.summaries[index].mean()?)))
    };
    let name = phrases::statistic(metric, Stat::Mean);
    let (Some(lowest), Some(highest)) =
        (means().min_by(|a, b| a.1.total_cmp(&b.1)), means().min_by(|a, b| b.1.total_cmp(&a.1)))
    else {
        return format!("None of the runs has a {}.", metric.name);
    };
    let figure = |point: usize| Rounded::of(metric, &result.points[point].summaries[index]);
    let qualified = |point: usize| {
        let (found, summary) = (&result.points[point], &result.points[point].summaries[index]);
        caveats::applying(summary.n, found.runs)
            + summary.unsettled.map_or("", |_| " (not settled)")
    };
    let at = |(point, _): (usize, f64)| {
        with_unit(figure(point).mean, metric)
            + &qualified(point)
            + ","
            + &phrases::place(study, point)
    };
    let start = if metric.kind == MetricKind::Flag {
        format!("The share of runs with {name}")
    } else {
        format!("The {name}")
    };
    if lowest.1 < highest.1 {
        return format!("{start} is lowest, {}, and highest, {}.", at(lowest), at(highest));
    }
    let Rounded { mean, interval, has_ends } = figure(lowest.0);
    let interval = if has_ends { format!(" (95% interval {interval})") } else { String::new() };
    format!("{start} is {}{interval}{}.", with_unit(mean, metric), qualified(lowest.0))
}

pub(crate) fn title(study: &Study) -> String {
    study
        .title()
        .map_or_else(|| format!("{}: {}", study.schema().name, study.schema().doc), str::to_owned)
}

pub(crate) fn introduce(page: &mut Document, result: &RunResult) {
    let study = &result.study;
    let seeds = phrases::seeds(study);
    let points = if study.points() > 1 {
        format!(" at each of {} points", grouped(study.points()))
    } else {
        String::new()
    };
    let runs = if study.runs() == 1 { "run" } else { "runs" };
    page.text(format!(
        "{} {runs} of {}: {seeds}{points}.",
        grouped(study.runs()),
        study.schema().name
    ));
    if !result.is_complete() {
        page.text(format!(
            "Stopped early: these figures cover only the first {} runs.",
            grouped(result.runs())
        ));
    }
    phrases::changes(study).into_iter().for_each(|changes| page.text(changes));
    for target in study.targets().iter().filter(|target| target.applies_to(study)) {
        page.text(format!("Wanted (`check` judges it): {}.", phrases::requirement(study, target)));
    }
}

fn one_point(study: &Study, point: &PointResult) -> Table {
    let row = |(index, metric): (usize, &Metric)| {
        let (summary, distribution) = (&point.summaries[index], &point.distributions[index]);
        let bars = Bars::covering(&[distribution], HISTOGRAM_BARS);
        let Rounded { mean, interval, .. } = Rounded::of(metric, summary);
        let mut cells = vec![
            metric.name.clone(),
            mean,
            metric.unit.clone(),
            interval,
            applying(summary, point),
        ];
        cells.extend(quantiles(metric, summary));
        let mut spread = histogram(metric, summary, distribution, bars);
        if let Some(bars) = bars.filter(|bars| metric.kind != MetricKind::Flag && bars.count > 1) {
            spread += &format!(" {}", extent(bars));
        }
        cells.push(spread);
        cells
    };
    Table::default()
        .words(&["metric"])
        .numbers(&["mean"])
        .words(&["unit", "95% interval"])
        .numbers(&["n", "p05", "median", "p95"])
        .words(&["spread"])
        .sparing(&SPARE_COLUMNS)
        .rows(study.schema().metrics.iter().enumerate().map(row))
        .unless_empty("n")
}

/// All metrics of a single point, or one metric over a sweep.
pub(crate) fn table_of(page: &mut Document, result: &RunResult, metric: usize) {
    page.heading("With these rules");
    let table = match &result.points[..] {
        [point] if result.study.axes().is_empty() => one_point(&result.study, point),
        _ => metric_by_point(&result.study, metric, &shown_points(page, result)),
    };
    page.table(table);
    qualify(page, result, None, |own| own == metric || result.study.axes().is_empty());
}

fn shown_points<'a>(page: &mut Document, result: &'a RunResult) -> Vec<(usize, &'a PointResult)> {
    let shown: Vec<(usize, &PointResult)> = result
        .points
        .iter()
        .enumerate()
        .filter(|(_, point)| !point.distributions.is_empty())
        .collect();
    if shown.len() < result.points.len() {
        page.text(format!(
            "The tables show {} points, evenly spread. --format csv or --out gives them all.",
            shown.len()
        ));
    }
    shown
}

fn sweep(page: &mut Document, result: &RunResult) {
    let (schema, shown) = (result.study.schema(), shown_points(page, result));
    let mut order: Vec<usize> = (0..schema.metrics.len()).collect();
    order.sort_by_key(|&index| index != schema.headline());
    let mut constants = Vec::new();
    for index in order {
        let metric = &schema.metrics[index];
        let first = result.points[0].summaries[index].get("min");
        if index != schema.headline() && is_constant(result, index) {
            let value = first.map_or("never applies".to_owned(), |value| {
                with_unit(exactly(metric, value), metric)
            });
            constants.push(format!("{}: {value}", metric.name));
        } else {
            page.heading(format!("{}. {}", labelled(metric), metric.doc));
            page.table(metric_by_point(&result.study, index, &shown));
        }
    }
    if !constants.is_empty() {
        page.text(format!("The same in every run: {}.", constants.join("; ")));
    }
}

/// Whether a metric is the same in every run, or applies to none.
pub(crate) fn is_constant(result: &RunResult, index: usize) -> bool {
    let first = result.points[0].summaries[index].get("min");
    result.points.iter().all(|point| {
        let summary = &point.summaries[index];
        summary.get("min") == first
            && summary.get("max") == first
            && summary.mean() == first
            && summary.unsettled.is_none()
            && (first.is_none() || summary.n == point.runs)
    })
}

fn metric_by_point(study: &Study, index: usize, shown: &[(usize, &PointResult)]) -> Table {
    let metric = &study.schema().metrics[index];
    let distributions: Vec<&Distribution> =
        shown.iter().map(|(_, point)| &point.distributions[index]).collect();
    let bars = Bars::covering(&distributions, HISTOGRAM_BARS);
    let has_quantiles = metric.kind != MetricKind::Flag;
    let row = |&(number, point): &(usize, &PointResult)| {
        let summary = &point.summaries[index];
        let Rounded { mean, interval, .. } = Rounded::of(metric, summary);
        let mut cells: Vec<String> =
            study.place(number).map(|(_, value)| value.to_string()).collect();
        cells.extend([mean, interval, applying(summary, point)]);
        cells.extend(quantiles(metric, summary).into_iter().filter(|_| has_quantiles));
        cells.push(histogram(metric, summary, &point.distributions[index], bars));
        cells
    };
    let add_axis = |table: Table, axis| match study.parameter(axis) {
        parameter if parameter.value_type.is_numeric() => table.numbers(&[&parameter.name]),
        parameter => table.words(&[&parameter.name]),
    };
    let table = study
        .axes()
        .iter()
        .fold(Table::default().words(study.labels().map_or(&[], |_| &[LABEL])), add_axis)
        .numbers(&["mean"])
        .words(&["95% interval"])
        .numbers(&["n"]);
    let table = if has_quantiles {
        table.numbers(&["p05", "median", "p95"]).words(&[&bars.map_or_else(String::new, extent)])
    } else {
        table.words(&["share of runs"])
    };
    table.sparing(&SPARE_COLUMNS).rows(shown.iter().map(row)).unless_empty("n")
}

fn quantiles(metric: &Metric, summary: &Summary) -> [String; SHOWN_QUANTILES.len()] {
    SHOWN_QUANTILES.map(|name| match summary.get(name) {
        _ if metric.kind == MetricKind::Flag => String::new(),
        Some(value) if summary.get("min") == summary.get("max") => significant(value, 6),
        Some(value) => {
            let spread =
                summary.get("p95").zip(summary.get("p05")).map_or(0.0, |(high, low)| high - low);
            let digits = digits_against(value, spread);
            // Past the whole numbers that are exact, a quantile's last digits may be blurred.
            if (2048.0..1e15).contains(&value.abs()) && spread > 256.0 {
                roughly(value, digits.max(4))
            } else {
                significant(value, digits)
            }
        }
        None => NULL.to_owned(),
    })
}

fn extent(bars: Bars) -> String {
    let end = |end: f64| significant(end, digits_against(end, bars.highest - bars.lowest));
    format!(
        "{} to {}{}",
        end(bars.lowest),
        end(bars.highest),
        if bars.is_log { ", log scale" } else { "" }
    )
}

/// The runs that a metric applies to, unless that is all of them.
fn applying(summary: &Summary, point: &PointResult) -> String {
    if summary.n == point.runs { String::new() } else { grouped(summary.n) }
}

/// A flag fills a bar by its share; any other metric gets a block for each bar of its histogram.
fn histogram(
    metric: &Metric,
    summary: &Summary,
    distribution: &Distribution,
    bars: Option<Bars>,
) -> String {
    const BLOCKS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let (Some(bars), Some(mean)) = (bars, summary.get("mean_of_runs")) else {
        return String::new();
    };
    if metric.kind == MetricKind::Flag {
        return phrases::bar(mean);
    }
    let shares = bars.shares(distribution);
    let tallest = shares.iter().copied().fold(0.0, f64::max);
    let blocks: String =
        shares.iter().map(|share| BLOCKS[(share / tallest * 8.0).ceil() as usize]).collect();
    format!("{blocks:HISTOGRAM_BARS$}")
}

/// A run worth a replay.
pub struct Example {
    /// `worst`, `median` or `best`; or `lowest` and `highest` if the metric has no better end.
    pub rank: &'static str,
    /// Its headline metric, with the unit.
    pub value: String,
    /// The number of the point that it was played at.
    pub point: usize,
    /// The seed that replays it.
    pub seed: u64,
}

/// The worst, median and best or, without a better end, the lowest and highest. None if the headline metric applies to no run.
pub fn examples(result: &RunResult) -> Vec<Example> {
    let schema = result.study.schema();
    let metric = &schema.metrics[schema.headline()];
    let mut candidates: Vec<(usize, Examples)> = result
        .points
        .iter()
        .enumerate()
        .filter_map(|(number, point)| Some((number, point.examples?)))
        .collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let sign = if metric.better == Better::Lower { -1.0 } else { 1.0 };
    let mut pick = |run: fn(&Examples) -> Sample, share: f64| {
        candidates.sort_by(|a, b| {
            (sign * run(&a.1).value).total_cmp(&(sign * run(&b.1).value)).then(a.0.cmp(&b.0))
        });
        let (number, examples) = &candidates[((candidates.len() - 1) as f64 * share) as usize];
        (*number, run(examples))
    };
    let [worst, best] =
        if metric.better == Better::Neither { ["lowest", "highest"] } else { ["worst", "best"] };
    let picks = [
        (worst, pick(|runs| runs.worst, 0.0)),
        ("median", pick(|runs| runs.median, 0.5)),
        (best, pick(|runs| runs.best, 1.0)),
    ];
    let example = |(rank, (point, Sample { seed, value }))| Example {
        rank,
        value: with_unit(exactly(metric, value), metric),
        point,
        seed,
    };
    picks.map(example).into()
}

fn offer_replays(page: &mut Document, result: &RunResult, invocation: &Invocation) {
    let (study, examples) = (&result.study, examples(result));
    let name = &study.schema().metrics[study.schema().headline()].name;
    let Some(width) = examples.iter().map(|run| run.value.chars().count()).max() else {
        page.heading(format!("No run has a {name} to rank it by. To see why:"));
        page.verbatim([invocation.replay(study.swept(0), study.seeds().start)]);
        return;
    };
    let ranks = examples.iter().map(|run| run.rank.len()).max().unwrap_or(0);
    page.heading(format!("Runs to replay, by {name}:"));
    page.verbatim(examples.iter().map(|Example { rank, value, point, seed }| {
        format!("{rank:ranks$}  {value:>width$}  {}", invocation.replay(study.swept(*point), *seed))
    }));
}
