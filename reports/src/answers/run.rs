//! A run's result as a designer reads it.

use starbalance_analysis::histogram::Bars;
use starbalance_analysis::run::Examples;
use starbalance_analysis::study::LABEL;
use starbalance_analysis::summary::{Distribution, Sample};
use starbalance_analysis::target::Stat;
use starbalance_analysis::{PointResult, RunResult, Study, Summary, grouped};
use starbalance_sim::{Better, Metric, MetricKind};

use crate::document::{Document, Table};
use crate::invocation::Invocation;
use crate::numbers::{NULL, Rounded, exactly, significant, with_unit};
use crate::phrases;

const HISTOGRAM_BARS: usize = 12;
const SPARE_COLUMNS: [&str; 4] = ["p05", "p95", "median", "spread"];
const SHOWN_QUANTILES: [&str; 3] = ["p05", "p50", "p95"];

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
        [point] if result.study.axes.is_empty() => page.table(one_point(&result.study, point)),
        _ => sweep(page, result),
    }
    super::features::name_features(page, result);
    offer_replays(page, result, invocation);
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
    let at = |(point, _): (usize, f64)| {
        with_unit(figure(point).mean, metric) + "," + &phrases::place(study, point)
    };
    let start = if metric.kind == MetricKind::Flag {
        format!("The share of runs with {name}")
    } else {
        format!("The {name}")
    };
    match figure(lowest.0).interval {
        _ if lowest.1 < highest.1 => {
            format!("{start} is lowest, {}, and highest, {}.", at(lowest), at(highest))
        }
        interval if interval.contains(" to ") => format!(
            "{start} is {} (95% interval {interval}).",
            with_unit(figure(lowest.0).mean, metric)
        ),
        _ => format!("{start} is {}.", with_unit(figure(lowest.0).mean, metric)),
    }
}

pub(crate) fn title(study: &Study) -> String {
    study
        .title
        .clone()
        .unwrap_or_else(|| format!("{}: {}", study.schema().name, study.schema().doc))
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
    for target in study.targets.iter().filter(|target| target.applies_to(study)) {
        page.text(format!("Wanted (`check` judges it): {}.", phrases::wish(study, target)));
    }
}

fn one_point(study: &Study, point: &PointResult) -> Table {
    let row = |(index, metric): (usize, &Metric)| {
        let (summary, distribution) = (&point.summaries[index], &point.distributions[index]);
        let bars = Bars::covering(&[distribution], HISTOGRAM_BARS);
        let Rounded { mean, interval } = Rounded::of(metric, summary);
        let mut cells = vec![metric.name.clone(), mean, metric.unit.clone(), interval];
        cells.extend(quantiles(metric, summary));
        let mut spread = histogram(metric, summary, distribution, bars);
        if let Some(bars) = bars.filter(|bars| metric.kind != MetricKind::Flag && bars.count > 1) {
            spread += &format!(" {}", extent(bars));
        }
        cells.push(spread + &applying(summary, point));
        cells
    };
    Table::default()
        .words(&["metric"])
        .numbers(&["mean"])
        .words(&["unit", "95% interval"])
        .numbers(&["p05", "median", "p95"])
        .words(&["spread"])
        .sparing(&SPARE_COLUMNS)
        .rows(study.schema().metrics.iter().enumerate().map(row))
}

/// All metrics of a single point, or one metric over a sweep.
pub(crate) fn table_of(page: &mut Document, result: &RunResult, metric: usize) {
    page.heading("With these rules");
    let table = match &result.points[..] {
        [point] if result.study.axes.is_empty() => one_point(&result.study, point),
        _ => metric_by_point(&result.study, metric, &shown_points(page, result)),
    };
    page.table(table);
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
            && (first.is_none() || summary.n == point.runs)
    })
}

/// `cost (credits)`
pub(crate) fn labelled(metric: &Metric) -> String {
    label(&metric.name, &metric.unit)
}

pub(crate) fn label(name: &str, unit: &str) -> String {
    if unit.is_empty() || name.ends_with(unit) {
        name.to_owned()
    } else {
        format!("{name} ({unit})")
    }
}

fn metric_by_point(study: &Study, index: usize, shown: &[(usize, &PointResult)]) -> Table {
    let metric = &study.schema().metrics[index];
    let distributions: Vec<&Distribution> =
        shown.iter().map(|(_, point)| &point.distributions[index]).collect();
    let bars = Bars::covering(&distributions, HISTOGRAM_BARS);
    let has_quantiles = metric.kind != MetricKind::Flag;
    let row = |&(number, point): &(usize, &PointResult)| {
        let summary = &point.summaries[index];
        let Rounded { mean, interval } = Rounded::of(metric, summary);
        let mut cells: Vec<String> =
            study.place(number).map(|(_, value)| value.to_string()).collect();
        cells.extend([mean, interval]);
        cells.extend(quantiles(metric, summary).into_iter().filter(|_| has_quantiles));
        cells.push(
            histogram(metric, summary, &point.distributions[index], bars)
                + &applying(summary, point),
        );
        cells
    };
    let add_axis = |table: Table, axis| match study.parameter(axis) {
        parameter if parameter.value_type.is_numeric() => table.numbers(&[&parameter.name]),
        parameter => table.words(&[&parameter.name]),
    };
    let table = study
        .axes
        .iter()
        .fold(Table::default().words(study.labels.as_ref().map_or(&[], |_| &[LABEL])), add_axis)
        .numbers(&["mean"])
        .words(&["95% interval"]);
    let table = if has_quantiles {
        table.numbers(&["p05", "median", "p95"]).words(&[&bars.map_or_else(String::new, extent)])
    } else {
        table.words(&["share of runs"])
    };
    table.sparing(&SPARE_COLUMNS).rows(shown.iter().map(row))
}

fn quantiles(metric: &Metric, summary: &Summary) -> [String; SHOWN_QUANTILES.len()] {
    SHOWN_QUANTILES.map(|name| match summary.get(name) {
        _ if metric.kind == MetricKind::Flag => String::new(),
        Some(value) if summary.get("min") == summary.get("max") => significant(value, 6),
        Some(value) => roughly(value),
        None => NULL.to_owned(),
    })
}

/// Past the whole numbers that are exact, a quantile is good to 0.1%.
fn roughly(value: f64) -> String {
    if value.abs() < 2048.0 { significant(value, 3) } else { crate::numbers::roughly(value, 4) }
}

fn extent(bars: Bars) -> String {
    format!("{} to {}", significant(bars.lowest, 3), significant(bars.highest, 3))
}

fn applying(summary: &Summary, point: &PointResult) -> String {
    if summary.n == 0 || summary.n == point.runs {
        String::new()
    } else {
        format!(" (in {} runs)", grouped(summary.n))
    }
}

/// A flag fills a bar by its share; any other metric gets a block for each bar of its histogram.
fn histogram(
    metric: &Metric,
    summary: &Summary,
    distribution: &Distribution,
    bars: Option<Bars>,
) -> String {
    const BLOCKS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let (Some(bars), Some(mean)) = (bars, summary.mean()) else { return String::new() };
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
    pub rank: &'static str,
    /// Its headline metric, with the unit.
    pub value: String,
    pub point: usize,
    pub seed: u64,
}

/// The worst, median and best; none if the headline metric applies to no run.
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
    let picks = [
        ("worst", pick(|runs| runs.worst, 0.0)),
        ("median", pick(|runs| runs.median, 0.5)),
        ("best", pick(|runs| runs.best, 1.0)),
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
        page.verbatim([invocation.replay(study.swept(0), study.seeds.start)]);
        return;
    };
    page.heading(format!("Runs to replay, by {name}:"));
    page.verbatim(examples.iter().map(|Example { rank, value, point, seed }| {
        format!("{rank:6}  {value:>width$}  {}", invocation.replay(study.swept(*point), *seed))
    }));
}
