//! Rendering a plot as files and as a picture for a report. In the files the letters are outlines of an
//! embedded font, so no viewer needs one. They stay text in a report, whose style sheet recolours them,
//! and in an SVG file with letters that the font lacks.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::LazyLock;

use plotters::prelude::*;
use resvg::{tiny_skia, usvg};
use serde::{Deserialize, Serialize};

use super::canvas::{self, Area, Drawn, FONT, NARROW, WIDTH};
use super::{ChartError, Plot};
use crate::phrases::fit_for_xml;

/// A chart in each form that was asked for.
pub struct Chart {
    /// The form that a report embeds.
    pub picture: Picture,
    /// As SVG and as PNG, if they were wanted.
    pub files: Option<[Vec<u8>; 2]>,
    /// Whether the PNG has boxes in place of some letters.
    pub lacks_letters: bool,
}

/// Which forms of a chart to make. Files take ten times as long as a picture.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    /// Only the picture for a report.
    Picture,
    /// The SVG and PNG files as well.
    FilesToo,
}

/// A chart in a report: its caption, and SVG for a wide screen and for a phone.
#[derive(Clone, Serialize, Deserialize)]
pub struct Picture {
    /// The first line of the caption.
    pub title: String,
    /// The rest of the caption.
    pub notes: Vec<String>,
    /// The SVG for a wide screen.
    pub wide: String,
    /// The SVG for a phone.
    pub narrow: String,
}

/// What a heading takes of a plot's height.
const HEADING: u32 = 130;

pub(super) fn render(
    title: &str,
    notes: &[String],
    plot: &dyn Plot,
    wanted: Wanted,
) -> Result<Chart, ChartError> {
    LazyLock::force(&FONTS);
    let inline = |width: u32| {
        let svg = drawn((width, plot.height(width == NARROW) - HEADING), |page| {
            plot.draw(&page.margin(12, 8, 6, 10))
        })?;
        Ok::<_, ChartError>(
            svg.replace(" font-family=\"DejaVu Sans\"", "").replace(" opacity=\"1\"", ""),
        )
    };
    let made = (wanted == Wanted::FilesToo).then(|| files(title, notes, plot)).transpose()?;
    Ok(Chart {
        lacks_letters: made.as_ref().is_some_and(|(_, lacks_letters)| *lacks_letters),
        files: made.map(|(files, _)| files),
        picture: Picture {
            title: title.to_owned(),
            notes: notes.to_vec(),
            wide: inline(WIDTH)?,
            narrow: inline(NARROW)?,
        },
    })
}

fn files(
    title: &str,
    notes: &[String],
    plot: &dyn Plot,
) -> Result<([Vec<u8>; 2], bool), ChartError> {
    let height = plot.height(false);
    let svg = drawn((WIDTH, height), |page| plot.draw(&canvas::headed(page, title, notes)?))?;
    let resolvers = usvg::Resolvers { font: &*FONTS, ..Default::default() };
    let tree = usvg::Tree::from_str(&svg, &usvg::Options::default(), &resolvers)?;
    let mut pixels = tiny_skia::Pixmap::new(WIDTH, height).ok_or("the chart has no size")?;
    resvg::render(&tree, tiny_skia::Transform::default(), &mut pixels.as_mut());
    let options = usvg::WriteOptions {
        coordinates_precision: 2,
        indent: usvg::Indent::None,
        ..Default::default()
    };
    let lacks_letters = canvas::missing_letters(&svg) > 0;
    let svg = match lacks_letters {
        true => svg.replace(&format!("\"{FONT}\""), &format!("\"{FONT}, Verdana, sans-serif\"")),
        false => tree.to_string(&options).replacen(
            '>',
            &format!(r#" viewBox="0 0 {WIDTH} {height}">"#),
            1,
        ),
    };
    Ok(([titled(&svg, title, &notes.join(" ")).into_bytes(), pixels.encode_png()?], lacks_letters))
}

fn drawn(size: (u32, u32), draw: impl FnOnce(&Area) -> Drawn) -> Result<String, ChartError> {
    let mut svg = String::new();
    {
        let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        draw(&page)?;
        page.present()?;
    }
    Ok(fit_for_xml(&with_cells_merged(&svg)))
}

/// Makes one path of each colour out of a long run of boxes, such as the cells of a heat map, which
/// leaves a fifth of the bytes.
fn with_cells_merged(svg: &str) -> String {
    const FEWEST: usize = 50;
    let is_box = |line: &str| line.starts_with("<rect ") && line.contains(r#" opacity="1" "#);
    let mut merged = String::new();
    for run in svg.lines().collect::<Vec<_>>().chunk_by(|a, b| is_box(a) == is_box(b)) {
        if run.len() < FEWEST || !is_box(run[0]) {
            merged.extend(run.iter().flat_map(|&line| [line, "\n"]));
            continue;
        }
        let mut paths: BTreeMap<&str, String> = BTreeMap::new();
        for line in run {
            let values: Vec<&str> = line.split('"').skip(1).step_by(2).collect();
            if let [x, y, width, height, _, fill, ..] = values[..] {
                let _ =
                    write!(paths.entry(fill).or_default(), "M{x} {y}h{width}v{height}h-{width}z");
            }
        }
        merged.extend(paths.iter().map(|(fill, path)| {
            format!("<path fill=\"{fill}\" shape-rendering=\"crispEdges\" d=\"{path}\"/>\n")
        }));
    }
    merged
}

/// Outlines are no text, so screen readers and searches get the words in a title and a description.
fn titled(svg: &str, title: &str, description: &str) -> String {
    let words = maud::html! { title { (title) } desc { (description) } };
    svg.replacen('>', &format!(r#" role="img">{}"#, fit_for_xml(&words.into_string())), 1)
}

static FONTS: LazyLock<usvg::FontdbResolver> = LazyLock::new(|| {
    // plotters measures text with the same font that resvg draws.
    let is_registered =
        plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular()).is_ok();
    assert!(is_registered, "the embedded font is broken");
    usvg::FontdbResolver::new(|| {
        let mut fonts = usvg::fontdb::Database::new();
        fonts.load_font_source(usvg::fontdb::Source::Binary(std::sync::Arc::new(
            dejavu::sans::regular(),
        )));
        fonts
    })
});
