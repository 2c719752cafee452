//! One axis of categories: a bar for each mean, with its interval.

use plotters::prelude::*;

use super::canvas::{
    ACCENT, Area, Axes, BAND, Drawn, INK, LABEL_SIZE, MAIN, flush_left, frame, is_narrow, text,
};
use super::scale::{Scale, Ticks, extent, spans_orders};
use super::{HEIGHT, Plot, Subject, Sweep};
use crate::answers::caveats;
use crate::numbers::Rounded;

pub(super) const MOST_BARS: usize = 40;

pub(super) struct Bars<'a> {
    subject: &'a Subject<'a>,
    sweep: Sweep<'a>,
    left_out: String,
}

impl<'a> Bars<'a> {
    pub fn new(subject: &'a Subject<'a>, mut sweep: Sweep<'a>) -> Self {
        // The first category goes on top.
        sweep.stops.reverse();
        Self { subject, left_out: sweep.thin(MOST_BARS), sweep }
    }
}

impl Plot for Bars<'_> {
    fn key(&self) -> String {
        let what = if self.subject.is_flag() { "share of runs" } else { "mean" };
        format!(
            "Bar: {what}. Whisker: its 95% interval.{}{}{}{}",
            self.subject.unsettled_key("Question mark"),
            self.subject.start_key("Orange bar"),
            self.subject.wanted_key(),
            self.left_out
        )
    }

    fn height(&self, _: bool) -> u32 {
        (240 + 70 * self.sweep.stops.len() as u32)
            .min(HEIGHT)
            .max(240 + 26 * self.sweep.stops.len() as u32)
    }

    fn shows_start(&self) -> bool {
        true
    }

    fn draw(&self, area: &Area) -> Drawn {
        let subject = self.subject;
        let summaries: Vec<_> =
            self.sweep.stops.iter().map(|&(_, point)| subject.summary(point)).collect();
        let ends = summaries
            .iter()
            .flatten()
            .flat_map(|summary| ["mean", "ci_low", "ci_high"].map(|name| summary.get(name)));
        let start: Vec<_> =
            self.sweep.stops.iter().map(|&(_, point)| subject.start_mean(point)).collect();
        let drawn = ends.chain(start.clone()).flatten().chain([0.0]).chain(subject.wanted_ends());
        // The figures stand to the right of the bars.
        let room =
            if is_narrow(area) { 0.7 } else { 0.16 } * if subject.has_nulls() { 2.4 } else { 1.0 };
        let mut x = if spans_orders(summaries.iter().flatten().filter_map(|summary| summary.mean()))
        {
            Scale::logarithmic(drawn, Ticks::of(subject.metric), [0.1, room])
        } else {
            let [low, high] = extent(drawn);
            Scale::between([low, high + (high - low) * room], Ticks::of(subject.metric))
        };
        x.ticks.retain(|&(tick, _)| !subject.is_flag() || tick < 1.001);
        let y = Scale::slots(self.sweep.names(), 1);
        let axes = Axes { x, x_label: &subject.value_label(), y, y_label: &self.sweep.label() };
        let mut frame = frame(area, axes, LABEL_SIZE)?;
        let wanted = subject.wanted();
        let bands = (0..)
            .zip(&self.sweep.stops)
            .filter_map(|(slot, (_, point))| Some((f64::from(slot), wanted.get(point)?)));
        frame.draw_series(bands.map(|(y, &[low, high])| {
            Rectangle::new([(low, y - 0.5), (high, y + 0.5)], BAND.filled())
        }))?;
        for (slot, summary) in summaries.into_iter().enumerate() {
            let (y, mean) = (slot as f64, summary.and_then(|summary| summary.mean()));
            let (mut figure, mut right_end) = ("no data".to_owned(), 0.0_f64);
            if let Some((summary, mean)) = summary.zip(mean) {
                frame.draw_series([Rectangle::new(
                    [(0.0, y - 0.32), (mean, y + 0.32)],
                    MAIN.mix(0.8).filled(),
                )])?;
                let [low, high] = ["ci_low", "ci_high"].map(|end| summary.get(end));
                let caps: Vec<f64> = low.into_iter().chain(high).filter(|_| low != high).collect();
                let [low, high] = [low, high].map(|end| end.unwrap_or(mean));
                frame
                    .draw_series([PathElement::new([(low, y), (high, y)], INK.stroke_width(2))])?;
                let cap =
                    |x: f64| PathElement::new([(x, y - 0.12), (x, y + 0.12)], INK.stroke_width(2));
                frame.draw_series(caps.into_iter().map(cap))?;
                let runs = subject.result.points[self.sweep.stops[slot].1].runs;
                let open = summary.unsettled.map_or("", |_| "?");
                figure = Rounded::of(subject.metric, summary).mean
                    + open
                    + &caveats::count(summary.n, runs);
                right_end = high.max(0.0);
            }
            frame.draw_series(start[slot].map(|mean| {
                Rectangle::new([(0.0, y - 0.46), (mean, y - 0.35)], ACCENT.filled())
            }))?;
            let label = Text::new(figure, (10, 0), flush_left(text(LABEL_SIZE, INK)));
            frame.draw_series([EmptyElement::at((right_end, y)) + label])?;
        }
        Ok(())
    }
}
