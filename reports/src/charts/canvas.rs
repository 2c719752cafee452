//! The look that all charts share: colours, text, the heading and the axes.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::scale::Scale;

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Frame<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Scale, Scale>>;
pub type Drawn = Result<(), ChartError>;

pub const WIDTH: u32 = 1100;
/// The width of a chart for a phone.
pub const NARROW: u32 = 480;
pub const FONT: &str = "DejaVu Sans";
pub const LABEL_SIZE: f64 = 19.0;
pub const MARGIN: i32 = 28;
pub const INK: RGBColor = RGBColor(33, 37, 41);
pub const FAINT: RGBColor = RGBColor(96, 103, 112);
pub const GRID: RGBColor = RGBColor(230, 233, 236);
// Blue and vermilion from Okabe and Ito's palette, which colour-blind readers can tell apart.
pub const MAIN: RGBColor = RGBColor(0, 114, 178);
pub const ACCENT: RGBColor = RGBColor(213, 94, 0);
pub const MUTED: RGBColor = RGBColor(150, 157, 165);
/// What a target allows.
pub const BAND: RGBColor = RGBColor(198, 234, 220);

pub fn is_narrow(area: &Area) -> bool {
    area.dim_in_pixel().0 <= NARROW
}

pub fn text(size: f64, colour: RGBColor) -> TextStyle<'static> {
    (FONT, size).into_font().color(&colour)
}

pub fn centred(style: TextStyle<'static>) -> TextStyle<'static> {
    style.pos(Pos::new(HPos::Center, VPos::Center))
}

pub fn flush_left(style: TextStyle<'static>) -> TextStyle<'static> {
    style.pos(Pos::new(HPos::Left, VPos::Center))
}

pub fn flush_right(style: TextStyle<'static>) -> TextStyle<'static> {
    style.pos(Pos::new(HPos::Right, VPos::Center))
}

/// Takes letters out of the middle until the words fit: names tend to differ at their ends.
pub fn shortened(words: &str, size: f64, room: i32) -> String {
    let letters: Vec<char> = words.chars().collect();
    let cut = |kept: usize| {
        letters[..kept / 2]
            .iter()
            .chain(&['…'])
            .chain(&letters[letters.len() - kept.div_ceil(2)..])
            .collect()
    };
    let mut tries =
        [words.to_owned()].into_iter().chain((0..letters.len().min(120)).rev().map(cut));
    tries.find(|words| text_width(words, size) <= room).unwrap_or_default()
}

/// Names the colours above a chart, where that hides nothing, and returns the rest of the page.
pub fn under_legend<'a>(
    area: &Area<'a>,
    entries: impl Iterator<Item = (RGBColor, String)>,
) -> Result<Area<'a>, ChartError> {
    const LINE: i32 = 26;
    let (mut x, mut y, room) = (0, LINE / 2, area.dim_in_pixel().0 as i32);
    for (colour, name) in entries {
        let name = shortened(&name, LABEL_SIZE, room - 60);
        let width = text_width(&name, LABEL_SIZE) + 60;
        if x > 0 && x + width > room {
            (x, y) = (0, y + LINE);
        }
        area.draw(&Rectangle::new([(x, y - 5), (x + 22, y + 5)], colour.filled()))?;
        area.draw_text(&name, &flush_left(text(LABEL_SIZE, INK)), (x + 30, y))?;
        x += width;
    }
    Ok(area.margin(if x > 0 { y + LINE } else { 0 }, 0, 0, 0))
}

/// How many letters the embedded font lacks, such as those of Chinese and Japanese.
pub fn missing_letters(words: &str) -> usize {
    static EMBEDDED: LazyLock<FontRef> = LazyLock::new(|| {
        FontRef::try_from_slice(dejavu::sans::regular()).expect("the embedded font is sound")
    });
    words.chars().filter(|&letter| !letter.is_ascii() && EMBEDDED.glyph_id(letter).0 == 0).count()
}

pub fn text_width(words: &str, size: f64) -> i32 {
    // A viewer takes those letters from another font, where they are wider than our box for them.
    let more = 0.35 * size * missing_letters(words) as f64;
    (FONT, size).into_font().box_size(words).map_or(0, |(width, _)| width as i32) + more as i32
}

pub fn widest<'a>(labels: impl IntoIterator<Item = &'a String>, size: f64) -> i32 {
    labels.into_iter().map(|label| text_width(label, size)).max().unwrap_or(0)
}

/// The largest size up to `size` at which something `width` wide at that size fits in `room`.
pub fn shrunk(size: f64, width: i32, room: i32) -> f64 {
    size * (f64::from(room) / f64::from(width.max(1))).min(1.0)
}

/// Breaks text into at most two lines, the second cut short if need be.
fn wrapped(words: &str, size: f64, room: i32) -> Vec<String> {
    let (mut lines, mut used) = (vec![String::new()], 0);
    for word in words.split_inclusive(' ') {
        let word: String = word.chars().take(60).collect();
        let width = text_width(&word, size);
        if used + width > room {
            if lines.len() == 2 {
                lines[1].push('…');
                break;
            }
            lines.push(String::new());
            used = 0;
        }
        used += width;
        lines.last_mut().into_iter().for_each(|line| line.push_str(&word));
    }
    lines
}

/// Writes a title and notes at the top of a page, and returns the rest of it.
pub fn headed<'a>(page: &Area<'a>, title: &str, notes: &[String]) -> Result<Area<'a>, ChartError> {
    page.fill(&WHITE)?;
    let room = page.dim_in_pixel().0 as i32 - 3 * MARGIN;
    let title_size = shrunk(30.0, text_width(title, 30.0), room);
    page.draw_text(title, &flush_left(text(title_size, INK)), (MARGIN, 34))?;
    let mut top = 66;
    for line in notes.iter().flat_map(|note| wrapped(note, LABEL_SIZE, room)) {
        page.draw_text(&line, &flush_left(text(LABEL_SIZE, FAINT)), (MARGIN, top))?;
        top += 23;
    }
    Ok(page.margin(top + 8, MARGIN / 2, MARGIN, MARGIN))
}

/// The scale and the name of each axis of a plot.
pub struct Axes<'a> {
    pub x: Scale,
    pub x_label: &'a str,
    pub y: Scale,
    pub y_label: &'a str,
}

/// Draws two labelled axes, with grid lines at the ticks of each continuous one.
pub fn frame<'a, 'b>(
    area: &'a Area<'b>,
    Axes { mut x, x_label, mut y, y_label }: Axes,
    size: f64,
) -> Result<Frame<'a, 'b>, ChartError> {
    let (x_has_grid, y_has_grid) = (x.is_continuous, y.is_continuous);
    let (width, height) = area.dim_in_pixel();
    y.ticks.iter_mut().for_each(|(_, label)| *label = shortened(label, size, width as i32 * 2 / 5));
    let room = width as i32 - widest(y.labels(), size) - (2.4 * size) as i32;
    while x_has_grid
        && x.ticks.len() > 2
        && (widest(x.labels(), size) + 10) * x.ticks.len() as i32 > room
    {
        x.drop_every_other_tick();
    }
    let (x_label, y_label) = (
        shortened(&x.named(x_label), size, room),
        shortened(&y.named(y_label), size, height as i32 - (2.0 * size) as i32),
    );
    let mut frame = ChartBuilder::on(area)
        .x_label_area_size(3.0 * size)
        .y_label_area_size(widest(y.labels(), size) + (2.4 * size) as i32)
        .margin_right(if x_has_grid { widest(x.labels(), size) / 2 } else { 0 })
        .build_cartesian_2d(x, y)?;
    let mut mesh = frame.configure_mesh();
    if !x_has_grid {
        mesh.disable_x_mesh();
    }
    if !y_has_grid {
        mesh.disable_y_mesh();
    }
    mesh.x_desc(x_label)
        .y_desc(y_label)
        .label_style(text(size, INK))
        .axis_desc_style(text(size, INK))
        .axis_style(FAINT)
        .bold_line_style(GRID)
        .max_light_lines(0)
        .draw()?;
    Ok(frame)
}

/// Any failure to draw or encode a chart.
pub type ChartError = Box<dyn std::error::Error + Send + Sync>;

/// The usual height of a chart.
pub const HEIGHT: u32 = 660;

/// A kind of chart, ready to draw.
pub trait Plot {
    /// What the marks mean.
    fn key(&self) -> String;

    /// The height in pixels, with the heading.
    fn height(&self, is_narrow: bool) -> u32 {
        if is_narrow { 520 } else { HEIGHT }
    }

    fn draw(&self, area: &Area) -> Drawn;

    fn shows_start(&self) -> bool {
        false
    }
}
