//! The report: one HTML file that needs no script and no network.

mod compose;
pub mod live;

use std::io;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use starbalance_analysis::RunResult;

use crate::answers::Answer;
use crate::charts::{self, Picture, Wanted};
use crate::document::{Block, Document, Table};
use crate::invocation::Invocation;

/// The style sheet that every report embeds.
pub const STYLE: &str = include_str!("style.css");

/// Nothing in a page may run or load, whatever a stored result holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/// The parts of a report, in the order in which they are shown.
#[derive(Default, Serialize, Deserialize)]
pub struct Page {
    /// The heading, which is also the name of the browser's tab.
    pub title: String,
    /// The conclusion.
    pub lead: String,
    /// What must be read before the charts.
    pub opening: Document,
    /// The charts.
    pub pictures: Vec<Picture>,
    /// The tables and notes after the charts.
    pub body: Document,
}

/// The report of a run, without a folder.
pub fn of_run(result: &RunResult, invocation: &Invocation) -> io::Result<String> {
    let schema = result.study.schema();
    let count = if result.study.wants_timelines() {
        charts::names(schema).len()
    } else {
        schema.metrics.len()
    };
    let picture =
        |index| Ok(charts::draw(result, index, Wanted::Picture).map_err(io::Error::other)?.picture);
    let pictures: io::Result<_> = (0..count).into_par_iter().map(picture).collect();
    Ok(Page::of_run(result, invocation, pictures?).html())
}

/// The report of an analysis as HTML, with its charts drawn.
pub fn of_answer(answer: &dyn Answer, invocation: &Invocation) -> io::Result<String> {
    let picture = |(_, figure): &(_, charts::Figure)| {
        Ok(figure.render(Wanted::Picture).map_err(io::Error::other)?.picture)
    };
    let pictures: io::Result<_> = answer.figures().par_iter().map(picture).collect();
    Ok(Page::of_answer(answer, invocation, pictures?).html())
}

/// A document as an HTML page with no charts.
pub fn of_document(body: Document) -> String {
    Page { title: "starbalance".to_owned(), body, ..Page::default() }.html()
}

impl Page {
    /// Its title and body, without the charts.
    pub fn into_text(self) -> Document {
        let mut text = Document::default();
        text.heading(self.title);
        text.blocks.extend(self.opening.blocks.into_iter().chain(self.body.blocks));
        text
    }

    /// Renders the page as one self-contained file.
    pub fn html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (self.title) }
                    style { (PreEscaped(STYLE)) }
                }
                body { main {
                    h1 { (self.title) }
                    p.lead { (self.lead) }
                    (blocks(&self.opening))
                    @for picture in &self.pictures { (figure(picture)) }
                    (blocks(&self.body))
                } }
            }
        };
        page.into_string() + "\n"
    }
}

fn figure(picture: &Picture) -> Markup {
    html! {
        figure {
            figcaption { b { (picture.title) } @for note in &picture.notes { span { (note) } } }
            div.wide role="img" aria-label=(picture.title) { (PreEscaped(&picture.wide)) }
            div.narrow role="img" aria-label=(picture.title) { (PreEscaped(&picture.narrow)) }
        }
    }
}

fn blocks(document: &Document) -> Markup {
    html! {
        @for block in &document.blocks {
            @match block {
                Block::Lead(text) => p.lead { (text) },
                Block::Heading(text) => h2 { (text) },
                Block::Text(text) => p { (text) },
                Block::Table(rows) => div.scroll tabindex="0" { (table(rows)) },
                Block::Verbatim(lines) => pre { @for line in lines { @for word in line.split_inclusive(' ') { span { (word) } } "\n" } },
                Block::Links(links) => ul { @for [text, file] in links { li { a href={ "./" (file) } { (text) } } } },
            }
        }
    }
}

fn table(table: &Table) -> Markup {
    let class = |column: usize, cell: &str| match (table.header[column].as_str(), cell) {
        ("verdict", "pass" | "met") => Some("good"),
        ("verdict", "fail" | "missed") => Some("bad"),
        ("verdict", "undecided" | "known miss" | "known, undecided" | "now holds") => Some("warn"),
        _ if table.is_numeric[column] => Some("number"),
        _ if cell.starts_with(['·', '░', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█']) => {
            Some("blocks")
        }
        _ => (cell.chars().count() > 28).then_some("prose"),
    };
    html! {
        table.cards[!table.is_numeric.contains(&true)] {
            thead { tr { @for (name, &is_numeric) in table.header.iter().zip(&table.is_numeric) { th.number[is_numeric] { (name) } } } }
            tbody { @for row in &table.rows { tr { @for (column, cell) in row.iter().enumerate().take(table.header.len()) { td class=[class(column, cell)] data-label=[(!table.is_numeric.contains(&true)).then_some(&table.header[column])] { (cell) } } } } }
        }
    }
}
