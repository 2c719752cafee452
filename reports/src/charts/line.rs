//! One numeric axis: the mean as a line, inside its interval and the spread of the runs.

use plotters::prelude::*;
use starbalance_analysis::grouped;
use starbalance_sim::ValueType;

use super::canvas::{
    ACCENT, Area, Axes, BAND, Drawn, FAINT, Frame, INK, LABEL_SIZE, MAIN, MUTED, centred, frame,
    text, text_width,
};
use super::scale::{Scale, Ticks};
use super::{Plot, Subject, Sweep};

/// The share of the plot that the bar of a point with no nulls takes.
const COUNTS_HEIGHT: f64 = 0.1;

/// The share of the sweep that is left free at each end.
const PADDING: f64 = 0.02;

/// A position along the axis, and the two ends of a band there.
pub(super) type Slice = Option<(f64, [f64; 2])>;

pub(super) struct Line<'a> {
    subject: &'a Subject<'a>,
    sweep: Sweep<'a>,
    left_out: String,
}

impl<'a> Line<'a> {
    pub fn new(subject: &'a Subject<'a>, mut sweep: Sweep<'a>) -> Self {
        Self { subject, left_out: sweep.thin(1000), sweep }
    }

    fn band(&self, low: &str, high: &str) -> Vec<Slice> {
        let slice = |&(x, point): &(f64, usize)| {
            let summary = self.subject.summary(point)?;
            Some((x, [summary.get(low)?, summary.get(high)?]))
        };
        self.sweep.stops.iter().map(slice).collect()
    }

    /// A grey bar at the foot of each point for its share of the runs, with their number where there is room.
    fn draw_counts(&self, frame: &mut Frame, x: &Scale, y: &Scale) -> Drawn {
        const SIZE: f64 = 16.0;
        let (width, mut free_from) = (f64::from(frame.plotting_area().dim_in_pixel().0), f64::MIN);
        let stroke = (width / self.sweep.stops.len() as f64 / 2.0).clamp(1.0, 14.0) as u32;
        for &(value, point) in &self.sweep.stops {
            let (n, share) = self.subject.applying(point);
            let top = (value, y.at(COUNTS_HEIGHT * share));
            frame.draw_series([PathElement::new(
                [(value, y.start), top],
                MUTED.mix(0.6).stroke_width(stroke),
            )])?;
            let (label, middle) = (grouped(n), width * x.share(value));
            let half = f64::from(text_width(&label, SIZE)) / 2.0;
            // The first and last labels move in, to stay clear of the axis and the edge.
            let shift = (half + 2.0 - middle).max(0.0) + (width - middle - half).min(0.0);
            if middle + shift - half > free_from {
                free_from = middle + shift + half + 8.0;
                let label = Text::new(label, (shift as i32, -10), centred(text(SIZE, FAINT)));
                frame.draw_series([EmptyElement::at(top) + label])?;
            }
        }
        Ok(())
    }
}

/// The unbroken stretches of a band: a point without data leaves a gap.
fn stretches(band: &[Slice]) -> impl Iterator<Item = Vec<(f64, [f64; 2])>> {
    band.split(Option::is_none)
        .filter(|part| !part.is_empty())
        .map(|part| part.iter().flatten().copied().collect())
}

pub(super) fn fill(frame: &mut Frame, band: &[Slice], colour: RGBAColor) -> Drawn {
    for stretch in stretches(band) {
        let lower = stretch.iter().map(|&(x, [low, _])| (x, low));
        let outline: Vec<_> =
            lower.chain(stretch.iter().rev().map(|&(x, [_, high])| (x, high))).collect();
        if stretch.len() == 1 {
            frame.draw_series([PathElement::new(outline, colour.stroke_width(8))])?;
        } else {
            frame.draw_series([Polygon::new(outline, colour)])?;
        }
    }
    Ok(())
}

impl Plot for Line<'_> {
    fn key(&self) -> String {
        let marks = if self.subject.is_flag() {
            "Line: share of runs. Band: its 95% interval."
        } else {
            "Line: mean. Strong band: its 95% interval. Faint band: the middle 90% of runs."
        };
        format!(
            "{marks}{}{}{}{}{}",
            self.subject.unsettled_key("Band to the edge"),
            self.subject.nulls_key("Grey"),
            self.subject.start_key("Orange"),
            self.subject.wanted_key(),
            self.left_out
        )
    }

    fn shows_start(&self) -> bool {
        true
    }

    fn draw(&self, area: &Area) -> Drawn {
        let is_flag = self.subject.is_flag();
        // An open end is infinite, and is drawn to the edge.
        let ends = |&(x, point): &(f64, usize)| {
            let summary =
                self.subject.summary(point).filter(|summary| summary.n != 1 || is_flag)?;
            Some((x, summary.estimate()?.interval()))
        };
        let (means, interval): (_, Vec<Slice>) =
            (self.band("mean", "mean"), self.sweep.stops.iter().map(ends).collect());
        let runs = if is_flag { Vec::new() } else { self.band("p05", "p95") };
        let start_at = |&(x, point): &(f64, usize)| Some((x, [self.subject.start_mean(point)?; 2]));
        let start: Vec<Slice> = self.sweep.stops.iter().map(start_at).collect();
        let drawn = [&means, &interval, &runs, &start]
            .into_iter()
            .flatten()
            .flatten()
            .flat_map(|&(_, ends)| ends);
        let middles = means.iter().flatten().map(|&(_, [mean, _])| mean);
        let y = Scale::for_means(
            middles,
            drawn.chain(self.subject.wanted_ends()),
            Ticks::of(self.subject.metric),
        );
        let is_whole = self.sweep.parameter.value_type == ValueType::Whole;
        let stops: Vec<f64> = self.sweep.stops.iter().map(|&(value, _)| value).collect();
        let x = Scale::for_stops(&stops, if is_whole { Ticks::Whole } else { Ticks::Any }, PADDING);
        let axes = Axes {
            x: x.clone(),
            x_label: &self.sweep.label(),
            y: y.clone(),
            y_label: &self.subject.value_label(),
        };
        let mut frame = frame(area, axes, LABEL_SIZE)?;
        let wanted = self.subject.wanted();
        for stops in self.sweep.stops.chunk_by(|a, b| wanted.get(&a.1) == wanted.get(&b.1)) {
            let corners = |&[low, high]: &[f64; 2]| {
                [
                    (x.at(x.share(stops[0].0) - PADDING), low),
                    (x.at(x.share(stops[stops.len() - 1].0) + PADDING), high),
                ]
            };
            frame.draw_series(
                wanted.get(&stops[0].1).map(|band| Rectangle::new(corners(band), BAND.filled())),
            )?;
        }
        if self.subject.has_nulls() {
            self.draw_counts(&mut frame, &x, &y)?;
        }
        fill(&mut frame, &runs, MAIN.mix(0.13))?;
        fill(&mut frame, &interval, MAIN.mix(0.45))?;
        for (line, colour) in [(&start, ACCENT), (&means, INK)] {
            for stretch in stretches(line) {
                let points = stretch.iter().map(|&(x, [mean, _])| (x, mean));
                frame.draw_series(LineSeries::new(points.clone(), colour.stroke_width(2)))?;
                if line.len() <= 60 || stretch.len() == 1 {
                    frame
                        .draw_series(points.map(|point| Circle::new(point, 3, colour.filled())))?;
                }
            }
        }
        Ok(())
    }
}
