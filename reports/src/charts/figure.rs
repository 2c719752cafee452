//! Named rows along one scale: forest plots, rankings, tornadoes and targets.

use plotters::prelude::*;
use starbalance_analysis::Estimate;
use starbalance_analysis::target::Band;

use super::canvas::{
    ACCENT, Area, BAND, Drawn, FAINT, GRID, INK, MAIN, MUTED, centred, flush_left, flush_right,
    is_narrow, shortened, text, text_width, under_legend, widest,
};
use super::scale::{Scale, Ticks, extent, spans_orders};
use super::{Chart, ChartError, Plot, render};

/// A colour, named for its role in a chart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hue {
    /// Blue, for the figures that the chart is about.
    Main,
    /// Orange, for a contrast or a miss.
    Accent,
    /// Grey, for a figure that is there for reference.
    Faint,
    /// Green, for what a target allows.
    Band,
}

impl Hue {
    fn colour(self) -> RGBColor {
        match self {
            Self::Main => MAIN,
            Self::Accent => ACCENT,
            Self::Faint => MUTED,
            Self::Band => BAND,
        }
    }
}

/// One thing that is drawn in a row.
#[derive(Clone, Copy, Debug)]
pub enum Mark {
    /// A bar from 0, with a whisker for its interval. The bars and gaps of a row share its height.
    Bar(Estimate, Hue),
    /// An empty space where a bar would be.
    Gap,
    /// A dot, with a whisker for its interval.
    Dot(Estimate, Hue),
    /// A shaded range. An open end is infinite.
    Band([f64; 2]),
}

impl Mark {
    /// The range that a target allows.
    pub fn band(band: Band) -> Self {
        Self::Band([band.min.unwrap_or(f64::NEG_INFINITY), band.max.unwrap_or(f64::INFINITY)])
    }

    fn ends(self) -> Vec<f64> {
        match self {
            Self::Bar(bar, _) => vec![0.0, bar.value, bar.low, bar.high],
            Self::Dot(dot, _) => vec![dot.value, dot.low, dot.high],
            Self::Band(ends) => ends.to_vec(),
            Self::Gap => Vec::new(),
        }
    }
}

/// One line of a [`Figure`].
#[derive(Clone, Debug)]
pub struct Row {
    /// The name to the left of the marks.
    pub label: String,
    /// Drawn in order, so later ones cover earlier ones.
    pub marks: Vec<Mark>,
    /// The numbers to the right of the marks.
    pub figure: String,
}

/// A chart of named rows along a horizontal scale.
#[derive(Clone, Debug, Default)]
pub struct Figure {
    /// The heading above the chart.
    pub title: String,
    /// Two lines under the title: what the marks mean, and what was played.
    pub notes: [String; 2],
    /// The name of the scale, and the kind of its ticks.
    pub axis: (String, Ticks),
    /// Where an upright line stands.
    pub line: Option<f64>,
    /// For rows in different units: each has its own scale, and there is no axis.
    pub has_row_scales: bool,
    /// From top to bottom.
    pub rows: Vec<Row>,
    /// What each colour stands for.
    pub legend: Vec<(Hue, String)>,
}

impl Figure {
    /// Rows beyond this many are left out, with a note.
    pub const MOST_ROWS: usize = 40;
    const SIZE: f64 = 17.0;

    /// Draws it for a report and, if they are `wanted`, as files.
    pub fn render(&self, wanted: super::Wanted) -> Result<Chart, ChartError> {
        let mut notes = self.notes.clone();
        if self.rows.len() > Self::MOST_ROWS {
            notes[1] = format!(
                "The first {} of {} rows  ·  {}",
                Self::MOST_ROWS,
                self.rows.len(),
                notes[1]
            );
        }
        render(
            &self.title,
            &notes.map(|note| note.trim_end_matches([' ', '·']).to_owned()),
            self,
            wanted,
        )
    }

    fn shown(&self) -> &[Row] {
        &self.rows[..self.rows.len().min(Self::MOST_ROWS)]
    }

    fn scale(&self, rows: &[Row]) -> Scale {
        let ends =
            rows.iter().flat_map(|row| &row.marks).flat_map(|mark| mark.ends()).chain(self.line);
        let marks = rows.iter().flat_map(|row| &row.marks);
        let middles = marks.filter_map(|mark| match mark {
            Mark::Bar(middle, _) | Mark::Dot(middle, _) => Some(middle.value),
            Mark::Band(_) | Mark::Gap => None,
        });
        // An upright line marks 0, which a logarithmic scale does not have.
        if self.line.is_none() && spans_orders(middles) {
            return Scale::logarithmic(ends, self.axis.1, [0.1; 2]);
        }
        let [low, high] = Some(extent(ends.filter(|end| end.is_finite())))
            .filter(|[low, high]| low <= high)
            .unwrap_or([0.0; 2]);
        let padding = (high - low) * if self.has_row_scales { 0.15 } else { 0.04 };
        let starts_at_bars = low == 0.0
            && !self.has_row_scales
            && rows.iter().flat_map(|row| &row.marks).any(|mark| matches!(mark, Mark::Bar(..)));
        Scale::between(
            [if starts_at_bars { 0.0 } else { low - padding }, high + padding],
            self.axis.1,
        )
    }
}

/// On a phone the words of a row stand above its marks.
const STACKED_ROW: u32 = 72;

impl Plot for Figure {
    fn key(&self) -> String {
        String::new()
    }

    fn height(&self, is_narrow: bool) -> u32 {
        let rows = self.shown().len().max(1) as u32;
        if is_narrow { 310 + rows * STACKED_ROW } else { 280 + (rows * 56).min(420).max(rows * 30) }
    }

    fn draw(&self, area: &Area) -> Drawn {
        let legend = self.legend.iter().map(|(hue, name)| (hue.colour(), name.clone()));
        let area = under_legend(area, legend)?;
        let (rows, (width, height)) = (self.shown(), area.dim_in_pixel());
        let (width, height) = (width as i32, height as i32);
        if rows.is_empty() {
            return Ok(area.draw_text(
                "Nothing to show.",
                &centred(text(24.0, FAINT)),
                (width / 2, height / 2),
            )?);
        }
        let is_stacked = is_narrow(&area);
        let (label_room, figure_room) =
            if is_stacked { (width, width) } else { (width * 9 / 20, width * 3 / 10) };
        let labels: Vec<String> =
            rows.iter().map(|row| shortened(&row.label, Self::SIZE, label_room)).collect();
        let figures: Vec<String> =
            rows.iter().map(|row| shortened(&row.figure, Self::SIZE, figure_room)).collect();
        let shared = self.scale(rows);
        let overhang =
            if self.has_row_scales { 8 } else { widest(shared.labels(), Self::SIZE) / 2 };
        let (left, right) = if is_stacked {
            (overhang, width - overhang)
        } else {
            (widest(&labels, Self::SIZE) + 14, width - widest(&figures, Self::SIZE) - 18)
        };
        let bottom = height - if self.has_row_scales { 0 } else { 56 };
        let x = |scale: &Scale, value: f64| {
            left + (f64::from(right - left) * scale.share(value)).round() as i32
        };
        let pitch = bottom / rows.len() as i32;
        // Where the words stand above the marks, a line must not strike through them.
        let pieces = (0..rows.len() as i32).map(|row| [pitch * row + 41, pitch * (row + 1)]);
        let pieces: Vec<[i32; 2]> = if is_stacked { pieces.collect() } else { vec![[0, bottom]] };
        let upright = |value: f64, colour: RGBColor| {
            pieces.iter().try_for_each(|ends| {
                area.draw(&PathElement::new(ends.map(|y| (x(&shared, value), y)), colour))
            })
        };
        if !self.has_row_scales {
            let room = (right - left) / shared.ticks.len().max(1) as i32;
            let stride = 1 + (widest(shared.labels(), Self::SIZE) + 10) / room.max(1);
            let zero = shared.ticks.iter().position(|&(tick, _)| tick == 0.0).unwrap_or(0) as i32;
            for (at, (tick, name)) in (0..).zip(&shared.ticks) {
                upright(*tick, GRID)?;
                if (at - zero) % stride == 0 {
                    area.draw_text(
                        name,
                        &centred(text(Self::SIZE, INK)),
                        (x(&shared, *tick), bottom + 14),
                    )?;
                }
            }
            let name = shortened(&shared.named(&self.axis.0), Self::SIZE, width);
            let half = text_width(&name, Self::SIZE) / 2;
            area.draw_text(
                &name,
                &centred(text(Self::SIZE, INK)),
                (((left + right) / 2).min(width - half).max(half), bottom + 42),
            )?;
        }
        if let Some(line) = self.line {
            upright(line, FAINT)?;
        }
        for (at, row) in rows.iter().enumerate() {
            let top = pitch * at as i32;
            let (y, room) = if is_stacked {
                (top + 54, 22)
            } else {
                (top + pitch / 2, (pitch * 3 / 4).min(44))
            };
            if is_stacked {
                area.draw_text(&labels[at], &flush_left(text(Self::SIZE, INK)), (0, top + 12))?;
                area.draw_text(&figures[at], &flush_left(text(Self::SIZE, FAINT)), (0, top + 31))?;
            } else {
                area.draw_text(&labels[at], &flush_right(text(Self::SIZE, INK)), (left - 12, y))?;
                area.draw_text(&figures[at], &flush_left(text(Self::SIZE, INK)), (right + 14, y))?;
            }
            let scale = if self.has_row_scales {
                self.scale(std::slice::from_ref(row))
            } else {
                shared.clone()
            };
            if self.has_row_scales {
                area.draw(&PathElement::new([(left, y), (right, y)], GRID))?;
            }
            draw_marks(&area, &row.marks, |value| x(&scale, value), y, room)?;
        }
        Ok(())
    }
}

fn draw_marks(
    area: &Area,
    marks: &[Mark],
    x: impl Fn(f64) -> i32,
    middle: i32,
    height: i32,
) -> Drawn {
    let lanes =
        marks.iter().filter(|mark| matches!(mark, Mark::Bar(..) | Mark::Gap)).count().max(1) as i32;
    let (mut top, lane) = (middle - height / 2, height / lanes);
    let whisker = |of: Estimate, y: i32, colour: RGBColor| {
        PathElement::new([(x(of.low), y), (x(of.high), y)], colour.stroke_width(2))
    };
    for &mark in marks {
        match mark {
            Mark::Band([low, high]) => {
                area.draw(&Rectangle::new(
                    [(x(low) - 1, top), (x(high) + 1, top + height)],
                    BAND.filled(),
                ))?;
            }
            Mark::Dot(dot, hue) => {
                area.draw(&whisker(dot, middle, hue.colour()))?;
                area.draw(&Circle::new((x(dot.value), middle), 6, hue.colour().filled()))?;
            }
            Mark::Bar(bar, hue) => {
                let ends = [x(0.0), x(bar.value)];
                let corners = [
                    (ends[0].min(ends[1]), top),
                    (ends[0].max(ends[1]).max(ends[0].min(ends[1]) + 2), top + lane - 1),
                ];
                area.draw(&Rectangle::new(corners, hue.colour().filled()))?;
                area.draw(&whisker(bar, top + lane / 2, INK))?;
                top += lane;
            }
            Mark::Gap => top += lane,
        }
    }
    Ok(())
}
