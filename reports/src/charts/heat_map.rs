//! Two axes: the mean as colour. With more, a panel for each setting of the others.

use plotters::prelude::*;
use starbalance_analysis::grouped;
use starbalance_analysis::study::{equations, spread};

use super::canvas::{
    Area, Axes, Drawn, GRID, INK, LABEL_SIZE, centred, flush_left, flush_right, frame, is_narrow,
    shortened, shrunk, text, text_width, widest,
};
use super::scale::{Scale, Ticks, extent, spans_orders};
use super::{HEIGHT, Plot, Subject, Sweep};
use crate::numbers::Rounded;

const MOST_PANELS: usize = 12;

pub(super) struct HeatMap<'a> {
    subject: &'a Subject<'a>,
    across: Sweep<'a>,
    up: Sweep<'a>,
    /// Each panel's caption, and what it adds to the number of the point.
    panels: Vec<(String, usize)>,
    left_out: String,
}

impl<'a> HeatMap<'a> {
    pub fn new(subject: &'a Subject<'a>, mut sweeps: Vec<Sweep<'a>>) -> Self {
        sweeps.sort_by_key(|sweep| std::cmp::Reverse(sweep.stops.len()));
        let (mut across, mut up) = (sweeps.remove(0), sweeps.remove(0));
        // Words read best down the side.
        if !across.is_numeric {
            std::mem::swap(&mut across, &mut up);
        }
        if !up.is_numeric {
            up.stops.reverse();
        }
        let settings: usize = sweeps.iter().map(|sweep| sweep.stops.len()).product();
        let panel = |mut setting: usize| {
            let mut chosen = Vec::new();
            for sweep in sweeps.iter().rev() {
                chosen.insert(0, (&*sweep.parameter, sweep.stops[setting % sweep.stops.len()]));
                setting /= sweep.stops.len();
            }
            let pairs = chosen
                .iter()
                .map(|(parameter, (value, _))| (parameter.name.as_str(), parameter.value(*value)));
            (equations(pairs), chosen.iter().map(|(_, (_, offset))| offset).sum())
        };
        let panels: Vec<_> = spread(settings, MOST_PANELS).into_iter().map(panel).collect();
        let most = if panels.len() == 1 { 101 } else { 41 };
        let mut left_out = across.thin(most) + &up.thin(most);
        if settings > MOST_PANELS {
            left_out += &format!(" {MOST_PANELS} of the {} panels are drawn.", grouped(settings));
        }
        Self { subject, across, up, panels, left_out }
    }

    /// Each cell's column, row and point.
    fn cells(&self, panel_offset: usize) -> impl Iterator<Item = (f64, f64, usize)> {
        self.across.stops.iter().enumerate().flat_map(move |(column, &(_, across))| {
            let rows = self.up.stops.iter().enumerate();
            rows.map(move |(row, &(_, up))| (column as f64, row as f64, panel_offset + across + up))
        })
    }

    fn draw_panel(&self, area: &Area, offset: usize, colours: &Scale, size: f64) -> Drawn {
        let (x_names, y_names) = (self.across.names(), self.up.names());
        let (width, height) = area.dim_in_pixel();
        let cell_width =
            (f64::from(width as i32 - widest(&y_names, size)) - 2.4 * size) / x_names.len() as f64;
        let cell_height = (f64::from(height) - 3.0 * size) / y_names.len() as f64;
        let label_width = widest(&x_names, size) + 12;
        // Numbers can be skipped and still be read off; every word needs its label, on its side if need be.
        let is_turned = !self.across.is_numeric && f64::from(label_width) > cell_width;
        let stride = |needed: f64, cell: f64| {
            [1, 2, 5, 10, 20, 25]
                .into_iter()
                .find(|&every| every as f64 * cell >= needed)
                .unwrap_or(50)
        };
        let x_stride =
            if self.across.is_numeric { stride(label_width.into(), cell_width) } else { 1 };
        let y_stride = if self.up.is_numeric { stride(1.3 * size, cell_height) } else { 1 };
        let turned = |name: &String| shortened(name, size.min(cell_width), 120);
        let turned: Vec<String> = x_names.iter().filter(|_| is_turned).map(turned).collect();
        let below = widest(&turned, size.min(cell_width));
        let (mut x, y) = (Scale::slots(x_names, x_stride), Scale::slots(y_names, y_stride));
        x.ticks.retain(|_| !is_turned);
        let (map, x_label) =
            (area.margin(0, (below - size as i32).max(0), 0, 6), self.across.label());
        let axes = Axes {
            x,
            x_label: if is_turned { "" } else { &x_label },
            y,
            y_label: &self.up.label(),
        };
        let mut frame = frame(&map, axes, size)?;
        let upright =
            flush_right(text(size.min(cell_width), INK)).transform(FontTransform::Rotate270);
        let label = |(slot, name): (u32, &String)| {
            EmptyElement::at((f64::from(slot), -0.5))
                + Text::new(name.clone(), (0, 6), upright.clone())
        };
        frame.draw_series((0..).zip(&turned).map(label))?;

        let share = |point: usize| self.subject.mean(point).map(|mean| colours.share(mean));
        frame.draw_series(self.cells(offset).map(|(x, y, point)| {
            Rectangle::new(
                [(x - 0.5, y - 0.5), (x + 0.5, y + 0.5)],
                share(point).map_or(GRID, colour).filled(),
            )
        }))?;
        let ink = |point: usize| {
            share(point).map_or(INK, |share| if share < 0.43 { WHITE } else { BLACK })
        };
        let has_nulls = self.subject.has_nulls();
        frame.draw_series(self.cells(offset).filter(|_| has_nulls).map(|(x, y, point)| {
            let length = 0.9 * self.subject.applying(point).1;
            let thickness = (4.0 / cell_height).min(0.25);
            Rectangle::new(
                [(x - 0.45, y - 0.47), (x - 0.45 + length, y - 0.47 + thickness)],
                ink(point).mix(0.7).filled(),
            )
        }))?;
        let figure_size = size.min(17.0);
        if cell_height < 1.2 * figure_size {
            return Ok(());
        }
        let figure = |point: usize| {
            let summary = self.subject.summary(point)?;
            Some(
                Rounded::of(self.subject.metric, summary).mean
                    + summary.unsettled.map_or("", |_| "?"),
            )
        };
        let figures: Vec<String> =
            self.cells(offset).map(|(_, _, point)| figure(point).unwrap_or_default()).collect();
        if f64::from(widest(&figures, figure_size) + 4) <= cell_width {
            frame.draw_series(self.cells(offset).zip(figures).map(|((x, y, point), figure)| {
                Text::new(figure, (x, y), centred(text(figure_size, ink(point))))
            }))?;
        }
        let counts: Vec<String> = self
            .cells(offset)
            .map(|(_, _, point)| format!("n = {}", grouped(self.subject.applying(point).0)))
            .collect();

        if has_nulls
            && cell_height > 4.0 * figure_size
            && f64::from(widest(&counts, figure_size) + 4) <= cell_width
        {
            frame.draw_series(self.cells(offset).zip(counts).map(|((x, y, point), count)| {
                EmptyElement::at((x, y))
                    + Text::new(
                        count,
                        (0, (1.15 * figure_size) as i32),
                        centred(text(figure_size, ink(point))),
                    )
            }))?;
        }
        Ok(())
    }

    /// Rows and columns of panels.
    fn grid(&self, is_narrow: bool) -> (usize, usize) {
        if is_narrow { (self.panels.len(), 1) } else { (self.panels.len().div_ceil(2), 2) }
    }
}

/// The colour for a share of the scale. There are only 64, which the eye cannot tell from more, so that
/// many cells share a colour.
fn colour(share: f64) -> RGBColor {
    ViridisRGB.get_color((share * 63.0).round() / 63.0)
}

/// Draws the colour scale above the map, for a phone that has no room beside it.
fn draw_colour_strip(area: &Area, colours: &Scale, label: &str) -> Drawn {
    const SIZE: f64 = 16.0;
    let (mut colours, width) = (colours.clone(), area.dim_in_pixel().0 as i32);
    let margin = widest(colours.labels(), SIZE) / 2 + 4;
    while colours.ticks.len() > 2
        && (2 * margin + 6) * colours.ticks.len() as i32 > width - 2 * margin
    {
        colours.drop_every_other_tick();
    }
    let x = |share: f64| margin + (f64::from(width - 2 * margin) * share).round() as i32;
    for step in (0..64).map(f64::from) {
        area.draw(&Rectangle::new(
            [(x(step / 64.0), 24), (x((step + 1.0) / 64.0), 42)],
            colour(step / 63.0).filled(),
        ))?;
    }
    for (value, name) in &colours.ticks {
        area.draw_text(name, &centred(text(SIZE, INK)), (x(colours.share(*value)), 56))?;
    }
    Ok(area.draw_text(&shortened(label, SIZE, width), &centred(text(SIZE, INK)), (width / 2, 8))?)
}

fn draw_colour_bar(area: &Area, colours: &Scale, label: &str) -> Drawn {
    const STEPS: i32 = 100;
    let (top, height) = (10, (area.dim_in_pixel().1 as i32 - 70).min(500));
    let y = |share: f64| top + (f64::from(height) * (1.0 - share)).round() as i32;
    for step in 0..STEPS {
        let [low, high] = [step, step + 1].map(|edge| f64::from(edge) / f64::from(STEPS));
        area.draw(&Rectangle::new(
            [(24, y(high)), (46, y(low))],
            colour((low + high) / 2.0).filled(),
        ))?;
    }
    for (value, name) in &colours.ticks {
        area.draw_text(name, &flush_left(text(LABEL_SIZE, INK)), (52, y(colours.share(*value))))?;
    }
    let upright = centred(text(LABEL_SIZE, INK).transform(FontTransform::Rotate270));
    Ok(area.draw_text(label, &upright, (area.dim_in_pixel().0 as i32 - 10, y(0.5)))?)
}

impl Plot for HeatMap<'_> {
    fn key(&self) -> String {
        let what = if self.subject.is_flag() { "share of runs" } else { "mean" };
        let has_gaps =
            (0..self.subject.result.study.points()).any(|point| self.subject.mean(point).is_none());
        format!(
            "Colour: {what}.{}{}{}{}",
            self.subject.nulls_key("Line in a cell"),
            self.subject.unsettled_key("Question mark"),
            if has_gaps { " Grey: no data." } else { "" },
            self.left_out
        )
    }

    fn height(&self, is_narrow: bool) -> u32 {
        let rows = self.up.stops.len() as u32;
        let panel = if self.up.is_numeric { 300 } else { (100 + 22 * rows).max(300) };
        (if is_narrow { 230 } else { 140 } + panel * self.grid(is_narrow).0 as u32).max(HEIGHT)
    }

    fn draw(&self, area: &Area) -> Drawn {
        let means =
            (0..self.subject.result.points.len()).filter_map(|point| self.subject.mean(point));
        let colours = match spans_orders(means.clone()) {
            true => Scale::logarithmic(means, Ticks::of(self.subject.metric), [0.0; 2]),
            false => Scale::between(extent(means), Ticks::of(self.subject.metric)),
        };
        let label = colours.named(&self.subject.value_label());
        let maps = if is_narrow(area) {
            let (legend, maps) = area.split_vertically(80);
            draw_colour_strip(&legend, &colours, &label)?;
            maps
        } else {
            let legend_width = 84 + widest(colours.labels(), LABEL_SIZE);
            let (maps, legend) =
                area.split_horizontally(area.dim_in_pixel().0 as i32 - legend_width);
            draw_colour_bar(&legend, &colours, &label)?;
            maps
        };
        if let [(_, offset)] = self.panels[..] {
            return self.draw_panel(&maps, offset, &colours, LABEL_SIZE);
        }
        for (area, (caption, offset)) in
            maps.split_evenly(self.grid(is_narrow(area))).iter().zip(&self.panels)
        {
            let width = area.dim_in_pixel().0 as i32;
            let size = shrunk(LABEL_SIZE, text_width(caption, LABEL_SIZE), width - 20);
            area.draw_text(caption, &centred(text(size, INK)), (width / 2, 12))?;
            self.draw_panel(&area.margin(28, 8, 0, 14), *offset, &colours, 16.0)?;
        }
        Ok(())
    }
}
