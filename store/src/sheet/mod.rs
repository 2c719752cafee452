//! Tables as people save them: CSV in its dialects, and workbooks.

mod delimited;
mod numbers;
mod totals;
mod workbook;

use std::path::{Path, PathBuf};

use crate::text::{decode, has_ending, read_bytes};
use numbers::Marks;
use starbalance_analysis::{BadInput, Origin, grouped};
pub(crate) use totals::without_totals;

pub const MAX_SHEET_BYTES: u64 = 128 << 20;
pub const MAX_CELLS: usize = 20_000_000;
/// The header is looked for in this many rows that are not empty.
const HEADER_REACH: usize = 100;

/// A table that a user gave, whose header is still to be found.
#[derive(Clone, Debug)]
pub struct Sheet {
    name: String,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    Text(String),
    Tables(Vec<Table>),
    /// Its first row is its header.
    Headed(Table),
}

/// One worksheet, or one reading of a text file.
#[derive(Clone, Debug)]
pub(super) struct Table {
    name: String,
    /// Only those that are not empty.
    pub rows: Vec<Row>,
    marks: Marks,
    /// If so, a comma that was typed in a number splits it.
    pub splits_at_commas: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Row {
    /// From 1, as a spreadsheet shows it.
    pub number: usize,
    /// Only those that are not empty, from left to right.
    pub cells: Vec<Cell>,
    /// In a text file, its cells with the empty ones.
    pub width: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Cell {
    /// From 0.
    pub column: u32,
    pub text: Box<str>,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// As somebody typed it, with whichever decimal mark.
    Typed,
    /// A number that a workbook or a program holds as one.
    Exact,
    /// A formula that no spreadsheet has worked out yet.
    Unsaved,
}

/// The file and the worksheet of `book.xlsx#Ships`.
fn split_worksheet(path: &Path) -> (PathBuf, Option<&str>) {
    let parts = path.to_str().filter(|_| !path.exists()).and_then(|text| text.rsplit_once('#'));
    match parts.filter(|(file, _)| is_workbook(file.as_ref())) {
        Some((file, worksheet)) => (file.into(), Some(worksheet)),
        None => (path.to_owned(), None),
    }
}

fn is_workbook(path: &Path) -> bool {
    has_ending(path, &["xlsx", "xlsm", "xls", "xlsb", "ods", "numbers"])
}

/// Whether a file's name says that it is a sheet.
pub fn is_named_as_sheet(path: &Path) -> bool {
    is_workbook(&split_worksheet(path).0) || has_ending(path, &["csv", "tsv", "tab"])
}

impl Sheet {
    /// Reads a file of delimited text, or a workbook. `book.xlsx#Ships` names one worksheet.
    pub fn read(path: &Path) -> Result<Self, BadInput> {
        let (file, worksheet) = split_worksheet(path);
        let origin = Origin::of(&file);
        let bytes = read_bytes(&file, MAX_SHEET_BYTES)?;
        let content = if has_ending(&file, &["xlsx", "xlsm"]) {
            Content::Tables(workbook::tables(&bytes, &origin, worksheet)?)
        } else if is_workbook(&file) {
            return Err(origin.fault("save this workbook as .xlsx or CSV."));
        } else {
            Content::Text(decode(&bytes, &origin)?)
        };
        Ok(Self { name: origin.0, content })
    }

    /// From a program: the header, then the rows, with numbers written as on the command line.
    pub fn of_rows(name: &str, rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let row = |(number, texts): (usize, Vec<String>)| Row {
            number,
            width: texts.len(),
            cells: (0..)
                .zip(texts)
                .map(|(column, text)| Cell { column, text: text.into(), kind: Kind::Exact })
                .collect(),
        };
        // The header is row 0, so that the first row of data is row 1.
        let rows = rows.into_iter().enumerate().map(row).collect();
        let table =
            Table { name: name.to_owned(), rows, marks: Marks::default(), splits_at_commas: false };
        Self { name: name.to_owned(), content: Content::Headed(table) }
    }

    /// As messages name it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The table from its header on: the row with the highest `score`, which is 0 for no header at all.
    /// None if there is no header.
    pub(super) fn table(&self, score: impl Fn(&Row) -> usize) -> Result<Option<Table>, BadInput> {
        let header = |rows: &[Row]| {
            let scored = rows.iter().take(HEADER_REACH).map(&score).enumerate().rev();
            scored.max_by_key(|&(_, score)| score).filter(|&(_, score)| score > 0)
        };
        let mut table = match &self.content {
            Content::Headed(table) => {
                return Ok(Some(table.clone()).filter(|table| !table.rows.is_empty()));
            }
            Content::Text(text) => {
                delimited::table(&self.name, text, |rows| header(rows).map(|(_, score)| score))?
            }
            Content::Tables(tables) => {
                let headed: Vec<_> =
                    tables.iter().filter(|table| header(&table.rows).is_some()).collect();
                match headed[..] {
                    [] => return Ok(None),
                    [only] => only.clone(),
                    [first, second, ..] => {
                        return Err(Origin(self.name.clone()).fault(format!(
                            "more than one worksheet could be meant. Choose one, as in `{}` or `{}`.",
                            first.name, second.name
                        )));
                    }
                }
            }
        };
        let Some((place, _)) = header(&table.rows) else { return Ok(None) };
        let has_number = |row: &Row| {
            row.cells.iter().any(|cell| cell.text.replace(',', ".").parse::<f64>().is_ok())
        };
        if let Some(pair) =
            table.rows[..place].windows(2).find(|pair| score(&pair[0]) > 0 && has_number(&pair[1]))
        {
            return Err(table.whole().fault(format!(
                "rows {} and {} both look like the header. Keep one table in a sheet.",
                pair[0].number, table.rows[place].number
            )));
        }
        table.rows.drain(..place);
        Ok(Some(table))
    }
}

impl Row {
    pub fn cell(&self, column: u32) -> Option<&Cell> {
        let place = self.cells.binary_search_by_key(&column, |cell| cell.column).ok()?;
        Some(&self.cells[place]).filter(|cell| !cell.text.is_empty())
    }
}

impl Cell {
    /// Its text, unless that stands for a formula which has no result.
    pub fn sound_text(&self) -> Result<&str, String> {
        match self.kind {
            Kind::Unsaved => Err(format!(
                "the formula `{}` was never calculated. Open the workbook in a spreadsheet, and save it.",
                self.text
            )),
            _ if is_error(&self.text) => {
                Err(format!("the cell holds the error `{}`. Mend its formula.", self.text))
            }
            _ => Ok(&self.text),
        }
    }

    fn typed(column: u32, text: &str) -> Option<Self> {
        // A byte-order mark is left inside a file that was joined from two.
        let text = text.trim_matches(|letter: char| {
            letter.is_whitespace() || ['\u{feff}', '\u{200b}'].contains(&letter)
        });
        (!text.is_empty()).then(|| Self { column, text: text.into(), kind: Kind::Typed })
    }
}

/// Whether a text is what a spreadsheet shows for a formula that failed, in any language: `#REF!`, `#NAME?`, `#N/A`.
fn is_error(text: &str) -> bool {
    let is_code = |code: &str| {
        let is_shouted =
            !code.contains(|letter: char| letter.is_lowercase() || letter.is_whitespace());
        (is_shouted && code.len() > 2 && code.ends_with(['!', '?']))
            || ["N/A", "N/D", "N/B", "NV"].contains(&code)
    };
    text.strip_prefix('#').is_some_and(is_code)
}

/// Whether a heading or a name marks its column or row as the user's own.
pub(super) fn is_comment(text: &str) -> bool {
    text.starts_with('#') && !is_error(text)
}

/// Whether a column is the user's own, by its heading.
pub(super) fn is_for_notes(heading: &str) -> bool {
    let word = heading.to_lowercase();
    is_comment(heading)
        || ["note", "comment", "remark", "description"].contains(&word.trim_end_matches('s'))
}

impl Table {
    /// Refuses what looks like the two halves of `12,000` or `1,5`.
    pub fn check_unsplit(
        &self,
        row: &Row,
        cell: &Cell,
        is_suspect: impl Fn(&Cell) -> bool,
    ) -> Result<(), BadInput> {
        let is_digits = |cell: &Cell| {
            cell.text.trim_end_matches(['%', ' ']).bytes().all(|byte| byte.is_ascii_digit())
        };
        let is_half = |next: &&Cell| {
            self.splits_at_commas && is_digits(cell) && is_digits(next) && is_suspect(next)
        };
        row.cell(cell.column + 1).filter(is_half).map_or(Ok(()), |next| {
            Err(self.origin(row, cell.column).fault(format!(
                "`{},{}` is ambiguous: it may be one number or two cells. Write decimals with a point and thousands without a comma.",
                cell.text, next.text
            )))
        })
    }

    pub fn origin(&self, row: &Row, column: u32) -> Origin {
        let (mut letters, mut rest) = (String::new(), column + 1);
        while rest > 0 {
            letters.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
            rest = (rest - 1) / 26;
        }
        Origin(format!("{}, row {}, column {letters}", self.name, row.number))
    }

    pub fn whole(&self) -> Origin {
        Origin(self.name.clone())
    }

    /// Learns from the values in some columns which decimal mark the file uses.
    pub fn learn_marks(&mut self, columns: &[u32]) {
        let values = self.rows[1..]
            .iter()
            .flat_map(|row| columns.iter().filter_map(|&column| row.cell(column)));
        values
            .filter(|cell| cell.kind == Kind::Typed)
            .for_each(|cell| self.marks.learn(&cell.text));
    }

    /// A cell as it would be typed on the command line.
    pub fn value(&self, cell: &Cell) -> Result<String, String> {
        let text = cell.sound_text()?;
        if cell.kind == Kind::Typed { self.marks.plain(text) } else { Ok(text.to_owned()) }
    }
}

fn too_many_cells(origin: &Origin) -> BadInput {
    origin.fault(format!("the sheet is over the limit of {} cells.", grouped(MAX_CELLS)))
}
