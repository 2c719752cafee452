//! One point: how the runs are spread.

use plotters::element::DashedPathElement;
use plotters::prelude::*;
use starbalance_analysis::histogram::Bars;
use starbalance_sim::MetricKind;

use super::canvas::{ACCENT, Area, Axes, BAND, Drawn, INK, LABEL_SIZE, MAIN, frame};
use super::scale::{Scale, Ticks, extent};
use super::{Plot, Subject};
use crate::numbers::{Rounded, with_unit};
use crate::phrases::labelled;

pub(super) struct Distribution<'a>(pub &'a Subject<'a>);

impl Plot for Distribution<'_> {
    fn key(&self) -> String {
        let (metric, point) = (self.0.metric, &self.0.result.points[0]);
        let summary = &point.summaries[self.0.index];
        let Rounded { mean, interval, has_ends } = Rounded::of(metric, summary);
        let rare = point.rare_effects.iter().any(|(metric, _)| *metric == self.0.index);
        let rare = if rare { " It weighs in rare outcomes, which the bars may lack." } else { "" };
        let interval = if has_ends { format!("95% interval {interval}") } else { interval };
        let of = if summary.n < point.runs {
            format!(" in the {} runs where it applies", starbalance_analysis::grouped(summary.n))
        } else {
            String::new()
        };
        let what = if self.0.is_flag() { "Yes:" } else { "The line marks the mean," };
        let start =
            self.0.start_key(if self.0.is_flag() { "Outline" } else { "Outline and dashed line" });
        format!(
            "{what} {}{of} ({interval}).{rare}{start}{}",
            with_unit(mean, metric),
            self.0.wanted_key()
        )
    }

    fn shows_start(&self) -> bool {
        true
    }

    fn draw(&self, area: &Area) -> Drawn {
        let subject = self.0;
        let distribution = &subject.result.points[0].distributions[subject.index];
        let start = subject.start.map(|start| &start.points[0].distributions[subject.index]);
        let mean = subject.mean(0).ok_or("no runs to draw")?;
        let (x, bars, shares) = if subject.is_flag() {
            let bars = Bars {
                start: -0.5,
                width: 1.0,
                count: 2,
                end: 1.5,
                lowest: 0.0,
                highest: 1.0,
                is_log: false,
            };
            (Scale::slots(vec!["no".into(), "yes".into()], 1), bars, bars.shares(distribution))
        } else {
            let bars =
                Bars::covering(&[distribution].into_iter().chain(start).collect::<Vec<_>>(), 36)
                    .ok_or("no runs to draw")?;
            let ticks =
                if subject.metric.kind == MetricKind::Count { Ticks::Whole } else { Ticks::Any };
            // A few bars would be huge if they filled the page.
            let padding = bars.width * (7.0 - bars.count as f64).max(0.5) / 2.0;
            let ends = [bars.start - padding, bars.edge(bars.count) + padding]
                .map(|position| bars.value_at(position));
            // A mean that weighs in rare outcomes may lie beyond every run.
            let marks = subject
                .wanted_ends()
                .chain([mean].into_iter().filter(|mean| !(ends[0]..ends[1]).contains(mean)));
            let x = match bars.is_log {
                true => Scale::logarithmic(marks.chain(ends), ticks, [0.01; 2]),
                false => Scale::between(
                    extent(marks.flat_map(|mark| [mark - padding, mark + padding]).chain(ends)),
                    ticks,
                ),
            };
            (x, bars, bars.shares(distribution))
        };
        let start_shares = start.map(|start| bars.shares(start)).unwrap_or_default();
        let [_, tallest] = extent(
            shares
                .iter()
                .chain(&start_shares)
                .copied()
                .chain(subject.wanted_ends().filter(|_| subject.is_flag())),
        );
        let y = Scale::around([0.0, tallest.min(1.0)], Ticks::Percent);
        let top = y.end;
        let axes = Axes { x, x_label: &labelled(subject.metric), y, y_label: "share of runs" };
        let mut frame = frame(area, axes, LABEL_SIZE)?;
        let corners = |&[low, high]: &[f64; 2]| {
            if subject.is_flag() { [(0.55, low), (1.45, high)] } else { [(low, 0.0), (high, top)] }
        };
        frame.draw_series(
            subject.wanted().get(&0).map(|band| Rectangle::new(corners(band), BAND.filled())),
        )?;
        let gap = (bars.edge(bars.count) - bars.edge(bars.count - 1))
            * if subject.is_flag() { 0.25 } else { 0.05 };
        let sides = |bar: usize| {
            [bars.edge(bar) + gap, bars.edge(bar + 1) - gap].map(|position| bars.value_at(position))
        };
        let filled = shares.iter().enumerate().filter(|&(_, &share)| share > 0.0);
        frame.draw_series(filled.map(|(bar, &share)| {
            // Even the rarest bar stays visible.
            let [left, right] = sides(bar);
            let corners = [(left, 0.0), (right, share.max(top / 300.0))];
            Rectangle::new(corners, MAIN.mix(if start.is_some() { 0.6 } else { 1.0 }).filled())
        }))?;
        let outline = |(bar, &share): (usize, &f64)| {
            let [left, right] = sides(bar);
            let corners = [(left, 0.0), (left, share), (right, share), (right, 0.0)];
            (share > 0.0).then(|| PathElement::new(corners, INK.stroke_width(2)))
        };
        frame.draw_series(start_shares.iter().enumerate().filter_map(outline))?;
        if !subject.is_flag() {
            let dashed = |mean| {
                DashedPathElement::new([(mean, 0.0), (mean, top)], 8, 6, INK.stroke_width(2))
            };
            frame.draw_series(subject.start_mean(0).map(dashed))?;
            frame.draw_series([PathElement::new(
                [(mean, 0.0), (mean, top)],
                ACCENT.stroke_width(3),
            )])?;
        }
        Ok(())
    }
}
