//! One series over time: a fan of quantiles, or for a flag its share as a curve.

use plotters::prelude::*;
use starbalance_analysis::study::spread;

use super::canvas::{ACCENT, Area, Axes, Drawn, INK, LABEL_SIZE, MAIN, MUTED, frame, under_legend};
use super::line::{Slice, fill};
use super::scale::{Scale, Ticks, extent};
use super::{Plot, Subject};

const COLOURS: [RGBColor; 6] =
    [MAIN, ACCENT, RGBColor(0, 158, 115), RGBColor(204, 121, 167), MUTED, INK];

pub(super) struct TimelinePlot<'a> {
    pub subject: &'a Subject<'a>,
    pub unit: &'a str,
}

impl TimelinePlot<'_> {
    /// As many of the points with a timeline as there are colours.
    fn points(&self) -> Vec<usize> {
        let all = &self.subject.result.points;
        let timed: Vec<usize> =
            (0..all.len()).filter(|&point| !all[point].timeline.is_empty()).collect();
        spread(timed.len(), COLOURS.len()).into_iter().map(|at| timed[at]).collect()
    }

    fn band(&self, point: usize, [low, high]: [&str; 2]) -> Vec<Slice> {
        let instants = self.subject.result.points[point].timeline.iter();
        let slice = |instant: &starbalance_analysis::run::Instant| {
            let summary = &instant.summaries[self.subject.index];
            Some((f64::from(instant.time), [summary.get(low)?, summary.get(high)?]))
        };
        instants.map(slice).collect()
    }

    /// The statistic on the line, the bands from the outermost in, and all that in words.
    fn marks(&self) -> (&'static str, &'static [[&'static str; 2]], &'static str) {
        match (self.subject.is_flag(), self.points().len()) {
            (true, _) => {
                ("mean", &[["ci_low", "ci_high"]], "Line: share of runs. Band: its 95% interval.")
            }
            (false, 1) => (
                "p50",
                &[["p05", "p95"], ["p25", "p75"]],
                "Line: median. Bands: the middle 50% and 90% of runs.",
            ),
            (false, _) => ("p50", &[["p25", "p75"]], "Line: median. Band: the middle 50% of runs."),
        }
    }
}

impl Plot for TimelinePlot<'_> {
    fn key(&self) -> String {
        let (drawn, all) = (self.points().len(), self.subject.result.study.points());
        format!(
            "{}{}",
            self.marks().2,
            if drawn < all {
                format!(" {drawn} of the {all} points are drawn.")
            } else {
                String::new()
            }
        )
    }

    fn draw(&self, area: &Area) -> Drawn {
        let (points, (middle, bands, _)) = (self.points(), self.marks());
        let outermost: Vec<_> =
            points.iter().flat_map(|&point| self.band(point, bands[0])).flatten().collect();
        // The time axis ends soon after the last change, since nothing moves once all runs have ended.
        let changes = outermost
            .windows(2)
            .filter(|pair| pair[0].0 < pair[1].0 && pair[0].1 != pair[1].1)
            .map(|pair| pair[1].0);
        let [_, end] = extent(outermost.iter().map(|&(time, _)| time).chain([0.0]));
        let x = Scale::between(
            [0.0, changes.reduce(f64::max).map_or(end, |last| (1.1 * last).min(end))],
            Ticks::Whole,
        );
        let ticks = Ticks::of(self.subject.metric);
        let y = Scale::around(
            extent(
                outermost
                    .iter()
                    .flat_map(|&(_, ends)| ends)
                    .chain(outermost.is_empty().then_some(0.0)),
            ),
            ticks,
        );
        let names = points
            .iter()
            .filter(|_| points.len() > 1)
            .map(|&point| self.subject.result.study.short_place(point));
        let area = &under_legend(area, COLOURS.into_iter().zip(names))?;
        let axes = Axes { x, x_label: self.unit, y, y_label: &self.subject.value_label() };
        let mut frame = frame(area, axes, LABEL_SIZE)?;
        for (&point, colour) in points.iter().zip(COLOURS) {
            bands.iter().try_for_each(|&ends| {
                fill(&mut frame, &self.band(point, ends), colour.mix(0.16))
            })?;
        }
        // Each line is thinner than the one before, so that it cannot hide it.
        for ((&point, colour), width) in
            points.iter().zip(COLOURS).zip((2..points.len().max(2) as u32 + 2).rev())
        {
            let line = self
                .band(point, [middle; 2])
                .into_iter()
                .flatten()
                .map(|(time, [value, _])| (time, value));
            frame.draw_series(LineSeries::new(line, colour.stroke_width(width)))?;
        }
        Ok(())
    }
}
