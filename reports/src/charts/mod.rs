//! One chart for each metric, chosen by the shape of the sweep, and the figures of the other commands.

mod bars;
mod canvas;
mod distribution;
mod figure;
mod heat_map;
mod line;
mod render;
mod scale;
mod scatter;
mod timeline;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use starbalance_analysis::study::{LABEL, equations, spread};
use starbalance_analysis::target::Stat;
use starbalance_analysis::{RunResult, Study, Summary, grouped};
use starbalance_sim::{Metric, MetricKind, Parameter, Schema, ValueType};

use crate::phrases::{label, labelled};
pub use canvas::ChartError;
use canvas::{Area, Drawn};
use canvas::{HEIGHT, Plot};
pub use figure::{Figure, Hue, Mark, Row};
use render::render;
pub use render::{Chart, Picture, Wanted};
pub use scale::Ticks;

/// One metric of one result.
struct Subject<'a> {
    result: &'a RunResult,
    /// The result under the starting rules, at the same points.
    start: Option<&'a RunResult>,
    index: usize,
    metric: &'a Metric,
}

impl Subject<'_> {
    /// None for a point that a stopped run did not reach.
    fn summary(&self, point: usize) -> Option<&Summary> {
        self.result.points.get(point).map(|point| &point.summaries[self.index])
    }

    fn start_mean(&self, point: usize) -> Option<f64> {
        self.start?.points.get(point)?.summaries[self.index].mean()
    }

    fn start_key(&self, mark: &str) -> String {
        self.start.map(|_| format!(" {mark}: the starting rules.")).unwrap_or_default()
    }

    fn mean(&self, point: usize) -> Option<f64> {
        self.summary(point)?.mean()
    }

    /// The runs at a point that the metric applies to, and their share of all.
    fn applying(&self, point: usize) -> (u64, f64) {
        let found = self.result.points.get(point);
        found.map_or((0, 0.0), |found| {
            let n = found.summaries[self.index].n;
            (n, n as f64 / found.runs as f64)
        })
    }

    /// Whether the metric is null in any run, so that the chart must show how many runs each point has.
    fn has_nulls(&self) -> bool {
        (0..self.result.points.len()).any(|point| self.applying(point).1 < 1.0)
    }

    fn nulls_key(&self, mark: &str) -> String {
        if self.has_nulls() {
            format!(" {mark}: the runs where it applies (n).")
        } else {
            String::new()
        }
    }

    fn unsettled_key(&self, mark: &str) -> String {
        let is_unsettled =
            |point| self.summary(point).is_some_and(|summary| summary.unsettled.is_some());
        if (0..self.result.points.len()).any(is_unsettled) {
            format!(" {mark}: the mean has not settled.")
        } else {
            String::new()
        }
    }

    /// What the targets on its mean allow at each point that has any. An open end is infinite.
    fn wanted(&self) -> HashMap<usize, [f64; 2]> {
        let (study, mut wanted) = (&self.result.study, HashMap::new());
        for target in study
            .targets()
            .iter()
            .filter(|target| target.metric == self.index && target.stat == Stat::Mean)
        {
            for (point, band) in
                target.points(study).into_iter().filter_map(|point| Some((point, target.band()?)))
            {
                let [low, high] = wanted.entry(point).or_insert([f64::NEG_INFINITY, f64::INFINITY]);
                (*low, *high) =
                    (band.min.unwrap_or(*low).max(*low), band.max.unwrap_or(*high).min(*high));
            }
        }
        wanted
    }

    /// The finite ends of those, for a scale to reach.
    fn wanted_ends(&self) -> impl Iterator<Item = f64> + use<> {
        self.wanted().into_values().flatten().filter(|end| end.is_finite())
    }

    fn wanted_key(&self) -> &'static str {
        if self.wanted().is_empty() { "" } else { " Green: the target." }
    }

    fn is_flag(&self) -> bool {
        self.metric.kind == MetricKind::Flag
    }

    fn value_label(&self) -> String {
        value_label(self.metric)
    }

    fn render(&self, title: &str, plot: &dyn Plot, wanted: Wanted) -> Result<Chart, ChartError> {
        render(
            title,
            &[format!("{} {}", self.metric.doc, plot.key()), setting(self.result)],
            plot,
            wanted,
        )
    }
}

pub(crate) fn value_label(metric: &Metric) -> String {
    if metric.kind == MetricKind::Flag {
        label(&metric.name, "share of runs")
    } else {
        labelled(metric)
    }
}

/// An axis of the sweep that has more than one value, as a chart lays it out.
#[derive(Clone)]
struct Sweep<'a> {
    parameter: Cow<'a, Parameter>,
    /// Each value, numbers from low to high, with what it adds to the number of the point.
    stops: Vec<(f64, usize)>,
    is_numeric: bool,
}

impl<'a> Sweep<'a> {
    fn all(result: &'a RunResult) -> Vec<Self> {
        let study = &result.study;
        let labelled = Self::of_labels(result);
        let is_own = |axis: &starbalance_analysis::Axis| !axis.is_sampled || labelled.is_none();
        let varying = study
            .axes()
            .iter()
            .enumerate()
            .filter(|(_, axis)| axis.values.len() > 1 && is_own(axis));
        let lay_out = |(index, axis): (usize, &starbalance_analysis::Axis)| {
            let (parameter, stride) = (study.parameter(axis), study.stride(index));
            let mut stops: Vec<_> =
                axis.values.iter().enumerate().map(|(at, &value)| (value, at * stride)).collect();
            if parameter.value_type.is_numeric() {
                stops.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
            let is_numeric = parameter.value_type.is_numeric()
                && !axis.values.iter().any(|value| value.is_nan());
            Self { parameter: Cow::Borrowed(parameter), stops, is_numeric }
        };
        varying.map(lay_out).chain(labelled.clone()).collect()
    }

    /// The rows of a sheet of points as one category, if they have labels and are few enough to name.
    fn of_labels(result: &RunResult) -> Option<Self> {
        let study = &result.study;
        let labels = study.labels().filter(|labels| labels.len() <= bars::MOST_BARS)?;
        let name = |(row, label): (usize, &String)| {
            if label.is_empty() { format!("point {row}") } else { label.clone() }
        };
        let parameter = Parameter {
            name: LABEL.to_owned(),
            unit: String::new(),
            value_type: ValueType::Choice(labels.iter().enumerate().map(name).collect()),
            ..study.parameter(study.axes().last()?).clone()
        };
        let stops = (0..labels.len()).map(|row| (row as f64, row)).collect();
        Some(Self { parameter: Cow::Owned(parameter), stops, is_numeric: false })
    }

    /// Keeps what a picture can resolve, and says so if that leaves values out.
    fn thin(&mut self, most: usize) -> String {
        let all = self.stops.len();
        self.stops = spread(all, most).into_iter().map(|at| self.stops[at]).collect();
        if all <= most {
            String::new()
        } else {
            format!(" {most} of the {} values of {} are drawn.", grouped(all), self.parameter.name)
        }
    }

    fn label(&self) -> String {
        label(&self.parameter.name, &self.parameter.unit)
    }

    fn names(&self) -> Vec<String> {
        self.stops.iter().map(|&(value, _)| self.parameter.value(value).to_string()).collect()
    }
}

/// The names of a model's charts: one for each metric, then one for each series of its timeline.
pub fn names(schema: &Schema) -> Vec<String> {
    let series = schema.timeline.iter().flat_map(|timeline| &timeline.series);
    let metrics = schema.metrics.iter().map(|metric| metric.name.clone());
    metrics.chain(series.map(|series| format!("timeline_{}", series.name))).collect()
}

/// The chart at `index` among [`names`].
pub fn draw(result: &RunResult, index: usize, wanted: Wanted) -> Result<Chart, ChartError> {
    let study = &result.study;
    if let (Some(index), Some(timeline)) =
        (index.checked_sub(study.schema().metrics.len()), &study.schema().timeline)
    {
        let subject = Subject { result, start: None, index, metric: &timeline.series[index] };
        let title =
            format!("{}: {} by {}", study.schema().name, subject.metric.name, timeline.unit);
        return subject.render(
            &title,
            &timeline::TimelinePlot { subject: &subject, unit: &timeline.unit },
            wanted,
        );
    }
    Ok(of_metric(result, None, index, wanted)?.0)
}

/// A metric's chart with the starting rules on it or, if it has no room for them, after it.
pub fn against(
    result: &RunResult,
    start: Option<&RunResult>,
    index: usize,
) -> Result<Vec<Picture>, ChartError> {
    let (chart, shows_start) = of_metric(result, start, index, Wanted::Picture)?;
    let mut pictures = vec![chart.picture];
    if let Some(start) = start.filter(|_| !shows_start) {
        let picture = draw(start, index, Wanted::Picture)?.picture;
        pictures.push(Picture {
            title: format!("{}, with the starting rules", picture.title),
            ..picture
        });
    }
    Ok(pictures)
}

/// A metric's chart, and whether it shows the starting rules.
fn of_metric(
    result: &RunResult,
    start: Option<&RunResult>,
    index: usize,
    wanted: Wanted,
) -> Result<(Chart, bool), ChartError> {
    let study = &result.study;
    let subject = Subject { result, start, index, metric: &study.schema().metrics[index] };
    let mut sweeps = Sweep::all(result);
    let names: Vec<&str> = sweeps.iter().map(|sweep| sweep.parameter.name.as_str()).collect();
    let by = if names.is_empty() {
        String::new()
    } else {
        format!(" by {}", crate::phrases::listed(names, 3))
    };
    let title = format!("{}: {}{by}", study.schema().name, subject.metric.name);
    let plot: Box<dyn Plot> = match sweeps.len() {
        _ if (0..result.points.len()).all(|point| subject.mean(point).is_none()) => {
            Box::new(Nothing)
        }
        1.. if is_scattered(study, &sweeps) => Box::new(scatter::Scatter(&subject)),
        0 if subject.applying(0).0 == 0 => Box::new(Nothing),
        0 => Box::new(distribution::Distribution(&subject)),
        1 if sweeps[0].is_numeric => Box::new(line::Line::new(&subject, sweeps.remove(0))),
        1 => Box::new(bars::Bars::new(&subject, sweeps.remove(0))),
        _ => Box::new(heat_map::HeatMap::new(&subject, sweeps)),
    };
    Ok((subject.render(&title, &*plot, wanted)?, plot.shows_start()))
}

/// Whether the points make no grid, as those of a sheet do if it has labels, or one column of distinct values.
fn is_scattered(study: &Study, sweeps: &[Sweep]) -> bool {
    let together: Vec<_> =
        study.axes().iter().filter(|axis| axis.is_sampled && axis.values.len() > 1).collect();
    let is_distinct = |values: &[f64]| {
        values.iter().map(|value| value.to_bits()).collect::<HashSet<_>>().len() == values.len()
    };
    match together[..] {
        _ if !study.has_listed_points() => study.samples().is_some(),
        _ if sweeps.iter().any(|sweep| sweep.parameter.name == LABEL) => false,
        [] => false,
        [only] => !is_distinct(&only.values),
        _ => true,
    }
}

/// The study's title, its size and what was changed.
fn setting(result: &RunResult) -> String {
    let study = &result.study;
    let is_pinned = |&(axis, _): &(usize, _)| study.axes()[axis].values.len() == 1;
    let pinned = study.swept(0).enumerate().filter(is_pinned).map(|(_, pair)| pair);
    let changes = equations(study.changed().chain(pinned));
    let size = match study.points() {
        _ if !result.is_complete() => format!(
            "Stopped early, after {} of {} runs",
            grouped(result.runs()),
            grouped(study.runs())
        ),
        1 => format!("Runs: {}", grouped(study.runs())),
        _ => format!("Runs at each point: {}", grouped(study.seed_count())),
    };
    let parts = [size, changes, study.title().unwrap_or_default().to_owned()];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("  ·  ")
}

struct Nothing;

impl Plot for Nothing {
    fn key(&self) -> String {
        String::new()
    }

    fn draw(&self, area: &Area) -> Drawn {
        let (width, height) = area.dim_in_pixel();
        let style = canvas::centred(canvas::text(canvas::LABEL_SIZE, canvas::FAINT));
        Ok(area.draw_text(
            "No data: this metric applies to none of the runs.",
            &style,
            (width as i32 / 2, height as i32 / 2),
        )?)
    }
}
