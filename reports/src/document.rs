//! Headings, text and tables, written once and rendered for a terminal, as Markdown or in a report.

use comfy_table::{CellAlignment, ContentArrangement, presets};
use serde::{Deserialize, Serialize};

/// A sequence of headings, paragraphs and tables that is not yet tied to a format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Document {
    pub(crate) blocks: Vec<Block>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Block {
    /// The conclusion.
    Lead(String),
    Heading(String),
    Text(String),
    Table(Table),
    /// Lines that must stay as they are, such as commands.
    Verbatim(Vec<String>),
    /// Each a text and a file beside the report.
    Links(Vec<[String; 2]>),
}

/// Rows of text under a header, with a cell for each column.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Table {
    pub(crate) header: Vec<String>,
    pub(crate) is_numeric: Vec<bool>,
    pub(crate) rows: Vec<Vec<String>>,
    /// The columns to leave out, in this order, where a terminal is too narrow.
    #[serde(skip)]
    spare: &'static [&'static str],
}

impl Table {
    /// Adds columns of words, set flush left.
    pub fn words(self, names: &[&str]) -> Self {
        self.columns(names, false)
    }

    /// Adds columns of numbers, set flush right.
    pub fn numbers(self, names: &[&str]) -> Self {
        self.columns(names, true)
    }

    fn columns(mut self, names: &[&str], is_numeric: bool) -> Self {
        self.header.extend(names.iter().map(|&name| name.to_owned()));
        self.is_numeric.resize(self.header.len(), is_numeric);
        self
    }

    /// Adds rows, each with a cell for every column.
    pub fn rows(mut self, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        self.rows.extend(rows);
        self
    }

    /// Takes out the columns of this name if no row has anything in them.
    pub fn unless_empty(mut self, name: &str) -> Self {
        let is_empty = |&column: &usize| {
            self.header[column] == name && self.rows.iter().all(|row| row[column].is_empty())
        };
        let empty: Vec<usize> = (0..self.header.len()).rev().filter(is_empty).collect();
        empty.into_iter().for_each(|column| self.remove(column));
        self
    }

    fn remove(&mut self, column: usize) {
        self.is_numeric.remove(column);
        for row in self.rows.iter_mut().chain([&mut self.header]) {
            row.remove(column);
        }
    }

    /// Names the columns to leave out, in this order, where a terminal is too narrow.
    pub fn sparing(self, spare: &'static [&'static str]) -> Self {
        Self { spare, ..self }
    }

    fn for_terminal(&self, width: Option<u16>) -> String {
        let text = self.laid_out(width);
        let is_too_wide =
            width.is_some_and(|width| text.lines().any(|line| line.chars().count() > width.into()));
        let spare =
            self.spare.iter().find_map(|name| self.header.iter().position(|own| own == name));
        let Some(column) = spare.filter(|_| is_too_wide) else { return text };
        let mut narrower = self.clone();
        narrower.remove(column);
        narrower.for_terminal(width)
    }

    fn laid_out(&self, width: Option<u16>) -> String {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(&self.header).add_rows(self.rows.clone());
        // Only a table of prose wraps well.
        if let Some(width) = width.filter(|_| !self.is_numeric.contains(&true)) {
            table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width);
            if let Some(names) = table.column_mut(0) {
                names.set_constraint(comfy_table::ColumnConstraint::ContentWidth);
            }
        }
        for (column, &is_numeric) in table.column_iter_mut().zip(&self.is_numeric) {
            column.set_padding((2, 0));
            column.set_cell_alignment(if is_numeric {
                CellAlignment::Right
            } else {
                CellAlignment::Left
            });
        }
        table.trim_fmt()
    }

    fn for_markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let escaped_line =
            |cells: &Vec<String>| line(cells.iter().map(|cell| escaped(cell)).collect());
        let rule =
            self.is_numeric.iter().map(|&right| (if right { "---:" } else { "---" }).to_owned());
        let top = [escaped_line(&self.header), line(rule.collect())];
        top.into_iter().chain(self.rows.iter().map(escaped_line)).collect::<Vec<_>>().join("\n")
    }

    /// Writes the header and the rows as CSV, with each cell as it stands.
    pub fn write_csv(&self, out: impl std::io::Write) -> std::io::Result<()> {
        write_csv([&self.header].into_iter().chain(&self.rows), out)
    }
}

/// Writes rows as CSV. They go through a buffer, because the csv crate hides the kind of a failed write,
/// such as a closed pipe.
pub(crate) fn write_csv(
    mut rows: impl Iterator<Item: IntoIterator<Item: AsRef<[u8]>>>,
    mut out: impl std::io::Write,
) -> std::io::Result<()> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.try_for_each(|row| writer.write_record(row))?;
    out.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
}

/// Escapes text for Markdown. An underscore inside a word has no meaning there, and stays bare.
fn escaped(text: &str) -> String {
    let letters: Vec<char> = text.chars().collect();
    let is_in_word = |at: usize| {
        at > 0
            && letters[at - 1].is_alphanumeric()
            && letters.get(at + 1).is_some_and(|next| next.is_alphanumeric())
    };
    let mut safe = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        if "\\`*[]<>|&~#$!".contains(letter) || (letter == '_' && !is_in_word(at)) {
            safe.push('\\');
        }
        safe.push(if letter.is_control() { ' ' } else { letter });
        // A word joiner, so that a comment on a pull request mentions nobody.
        if letter == '@' {
            safe.push('\u{2060}');
        }
    }
    safe
}

impl Document {
    /// Adds the conclusion, which Markdown and HTML set off from the rest.
    pub fn lead(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Lead(text.into()));
    }

    /// Starts a section. In Markdown, a heading that comes first is the title.
    pub fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Heading(text.into()));
    }

    /// Adds a paragraph, which is escaped as each format needs.
    pub fn text(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Text(text.into()));
    }

    /// Adds a paragraph for each, and so nothing for `None`.
    pub fn texts(&mut self, texts: impl IntoIterator<Item = String>) {
        self.blocks.extend(texts.into_iter().map(Block::Text));
    }

    /// Adds a table after what is there.
    pub fn table(&mut self, table: Table) {
        self.blocks.push(Block::Table(table));
    }

    /// Adds lines that must stay as they are, such as commands.
    pub fn verbatim(&mut self, lines: impl IntoIterator<Item = String>) {
        self.blocks.push(Block::Verbatim(lines.into_iter().collect()));
    }

    /// Adds links, each a text and the path of a file beside the report. Only HTML shows them.
    pub fn links(&mut self, links: impl IntoIterator<Item = [String; 2]>) {
        self.blocks.push(Block::Links(links.into_iter().collect()));
    }

    /// Renders it as Markdown of at most so many `bytes`. A longer text is cut at the end of a line, with
    /// a note.
    pub fn for_markdown_within(&self, bytes: usize) -> String {
        const NOTE: &str = "\n\nThe rest is in the full report.\n";
        let mut text = self.for_markdown();
        if text.len() > bytes {
            let room = text.floor_char_boundary(bytes - NOTE.len());
            text.truncate(text[..room].rfind('\n').unwrap_or(room));
            text += NOTE;
        }
        text
    }

    /// Renders it as plain text. Tables of prose wrap at `width`.
    pub fn for_terminal(&self, width: Option<u16>) -> String {
        let mut page = String::new();
        for (index, block) in self.blocks.iter().enumerate() {
            let before = index.checked_sub(1).map(|before| &self.blocks[before]);
            let stands_apart = match (before, block) {
                (None, _)
                | (Some(Block::Heading(_)), _)
                | (Some(Block::Text(_)), Block::Text(_)) => false,
                (Some(_), _) => true,
            };
            if stands_apart {
                page.push('\n');
            }
            page += &match block {
                Block::Lead(text) | Block::Heading(text) | Block::Text(text) => text.clone(),
                Block::Table(table) => table.for_terminal(width),
                Block::Links(_) => continue,
                Block::Verbatim(lines) => {
                    lines.iter().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
                }
            };
            page.push('\n');
        }
        page
    }

    /// Renders it as Markdown, with a first heading as the title.
    pub fn for_markdown(&self) -> String {
        let render = |(index, block): (usize, &Block)| match block {
            Block::Heading(text) => {
                format!("{} {}\n", if index == 0 { "#" } else { "##" }, escaped(text))
            }
            Block::Lead(text) => format!("**{}**\n", escaped(text)),
            Block::Text(text) => escaped(text) + "\n",
            Block::Table(table) => table.for_markdown() + "\n",
            Block::Links(_) => String::new(),
            // Unlike a fence, an indent cannot be closed by the text inside it.
            Block::Verbatim(lines) => lines
                .iter()
                .flat_map(|line| line.lines())
                .map(|line| format!("    {line}\n"))
                .collect(),
        };
        self.blocks.iter().enumerate().map(render).collect::<Vec<_>>().join("\n")
    }
}
