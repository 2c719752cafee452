//! A sampled design: a panel for each parameter, with a dot for each point's mean.

use plotters::prelude::*;
use starbalance_analysis::study::spread;
use starbalance_analysis::{Axis, grouped};
use starbalance_sim::ValueType;

use super::canvas::{Area, Axes, Drawn, MAIN, frame, is_narrow, shrunk, widest};
use super::scale::{Scale, Ticks};
use super::{HEIGHT, Plot, Subject};
use crate::phrases::label;

const MOST_PANELS: usize = 12;
const MOST_DOTS: usize = 600;

pub(super) struct Scatter<'a>(pub &'a Subject<'a>);

impl Scatter<'_> {
    fn axes(&self) -> impl Iterator<Item = (usize, &Axis)> {
        self.0
            .result
            .study
            .axes()
            .iter()
            .enumerate()
            .filter(|(_, axis)| axis.is_sampled || axis.values.len() > 1)
    }

    /// Rows and columns of panels.
    fn grid(&self, is_narrow: bool) -> (usize, usize) {
        let panels = self.axes().count().min(MOST_PANELS);
        if is_narrow { (panels, 1) } else { (panels.div_ceil(2), panels.min(2)) }
    }
}

impl Plot for Scatter<'_> {
    fn key(&self) -> String {
        let (points, panels) = (self.0.result.points.len(), self.axes().count());
        let mut key = format!(
            "Dot: the mean at one point.{}{}",
            self.0.nulls_key("Its area"),
            self.0.unsettled_key("Ring")
        );
        if points > MOST_DOTS {
            key += &format!(" {MOST_DOTS} of the {} points are drawn.", grouped(points));
        }
        if panels > MOST_PANELS {
            key += &format!(" {MOST_PANELS} of the {panels} parameters are drawn.");
        }
        key
    }

    fn height(&self, is_narrow: bool) -> u32 {
        (140 + 320 * self.grid(is_narrow).0 as u32).max(HEIGHT)
    }

    fn draw(&self, area: &Area) -> Drawn {
        const SIZE: f64 = 16.0;
        let (subject, study) = (self.0, &self.0.result.study);
        // The first samples of a Sobol' sequence are evenly spread, but every nth sample is not, so the
        // first are drawn.
        let (all, samples) = (subject.result.points.len(), study.samples().unwrap_or(1));
        let settings = spread(all.div_ceil(samples), MOST_DOTS);
        let each = samples.min(MOST_DOTS / settings.len());
        let points = settings
            .iter()
            .flat_map(|setting| (0..each).map(move |sample| setting * samples + sample));
        let dots: Vec<(usize, f64)> =
            points.filter_map(|point| Some((point, subject.mean(point)?))).collect();
        let means = dots.iter().map(|&(_, mean)| mean);
        let y = Scale::for_means(means.clone(), means, Ticks::of(subject.metric));
        let widest_dot = if subject.has_nulls() { 6.0 } else { 3.0 };
        for (panel, (index, axis)) in
            area.split_evenly(self.grid(is_narrow(area))).iter().zip(self.axes())
        {
            let (parameter, panel) = (study.parameter(axis), panel.margin(4, 8, 0, 14));
            let width = panel.dim_in_pixel().0;
            let mut options = axis.values.clone();
            options.sort_by(f64::total_cmp);
            options.dedup_by_key(|value| value.to_bits());
            let is_numeric =
                parameter.value_type.is_numeric() && options.iter().all(|value| !value.is_nan());
            let x = if is_numeric {
                let ticks = if parameter.value_type == ValueType::Whole {
                    Ticks::Whole
                } else {
                    Ticks::Any
                };
                Scale::for_stops(&options, ticks, 0.03)
            } else {
                Scale::slots(
                    options.iter().map(|&value| parameter.value(value).to_string()).collect(),
                    1,
                )
            };
            let needed = (widest(x.labels(), SIZE) + 8) * x.ticks.len() as i32;
            let size = if is_numeric { SIZE } else { shrunk(SIZE, needed, width as i32 - 110) };
            let position = |point: usize| match study.coordinate(point, index) {
                value if is_numeric => value,
                value => options.partition_point(|option| option.total_cmp(&value).is_lt()) as f64,
            };
            let axes = Axes {
                x,
                x_label: &label(&parameter.name, &parameter.unit),
                y: y.clone(),
                y_label: &subject.value_label(),
            };
            let mut frame = frame(&panel, axes, size)?;
            frame.draw_series(dots.iter().map(|&(point, mean)| {
                let radius =
                    (widest_dot * subject.applying(point).1.sqrt()).round().max(1.0) as i32;
                let is_settled =
                    subject.summary(point).is_some_and(|summary| summary.unsettled.is_none());
                Circle::new(
                    (position(point), mean),
                    radius,
                    ShapeStyle { filled: is_settled, ..MAIN.mix(0.75).into() },
                )
            }))?;
        }
        Ok(())
    }
}
