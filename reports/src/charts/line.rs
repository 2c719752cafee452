//! One numeric axis: the mean as a line, inside its interval and the spread of the runs.

use plotters::prelude::*;
use starbalance_sim::ValueType;

use super::canvas::{ACCENT, Area, BAND, Drawn, Frame, INK, LABEL_SIZE, MAIN, frame};
use super::scale::{Scale, Ticks, extent};
use super::{Plot, Subject, Sweep};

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
            "{marks}{}{}{}",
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
        let (means, interval) = (self.band("mean", "mean"), self.band("ci_low", "ci_high"));
        let runs = if is_flag { Vec::new() } else { self.band("p05", "p95") };
        let start_at = |&(x, point): &(f64, usize)| Some((x, [self.subject.start_mean(point)?; 2]));
        let start: Vec<Slice> = self.sweep.stops.iter().map(start_at).collect();
        let drawn = [&means, &interval, &runs, &start]
            .into_iter()
            .flatten()
            .flatten()
            .flat_map(|&(_, ends)| ends);
        let y = Scale::around(
            extent(drawn.chain(self.subject.wanted_ends())),
            Ticks::of(self.subject.metric),
        );
        let [first, last] = extent(self.sweep.stops.iter().map(|&(value, _)| value));
        let air = (last - first) * 0.02;
        let is_whole = self.sweep.parameter.value_type == ValueType::Whole;
        let x = Scale::between(
            [first - air, last + air],
            if is_whole { Ticks::Whole } else { Ticks::Any },
        );
        let mut frame =
            frame(area, (x, &self.sweep.label()), (y, &self.subject.value_label()), LABEL_SIZE)?;
        let wanted = self.subject.wanted();
        for stops in self.sweep.stops.chunk_by(|a, b| wanted.get(&a.1) == wanted.get(&b.1)) {
            let corners = |&[low, high]: &[f64; 2]| {
                [(stops[0].0 - air, low), (stops[stops.len() - 1].0 + air, high)]
            };
            frame.draw_series(
                wanted.get(&stops[0].1).map(|band| Rectangle::new(corners(band), BAND.filled())),
            )?;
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
