//! The worksheets of an xlsx file.

use std::collections::HashSet;
use std::error::Error;
use std::io::{self, Cursor};

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Style, Xlsx};

use super::numbers::Marks;
use super::{Cell, Kind, MAX_CELLS, Row, Table, too_many_cells};
use starbalance_analysis::text::to_digits;
use starbalance_analysis::{BadInput, Origin};

const MAX_UNPACKED_BYTES: u128 = 1 << 30;

/// The worksheet that is `wanted`, or else all that are not hidden.
pub(super) fn tables(
    bytes: &[u8],
    origin: &Origin,
    wanted: Option<&str>,
) -> Result<Vec<Table>, BadInput> {
    let damaged =
        |error: &dyn Error| origin.fault(format!("cannot read this as an xlsx workbook: {error}"));
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    if archive.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES) {
        return Err(origin.fault(format!(
            "unpacked, the workbook is over the limit of {} GiB.",
            MAX_UNPACKED_BYTES >> 30
        )));
    }
    let is_uncalculated = is_uncalculated(&mut archive).map_err(|error| damaged(&error))?;
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    let is_meant = |sheet: &&calamine::Sheet| match wanted {
        Some(name) => sheet.name.to_lowercase() == name.to_lowercase(),
        None => sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible,
    };
    let names: Vec<String> =
        book.sheets_metadata().iter().filter(is_meant).map(|sheet| sheet.name.clone()).collect();
    if let Some(name) = wanted.filter(|_| names.is_empty()) {
        return Err(origin.fault(format!(
            "there is no worksheet `{name}`. Choose from: {}.",
            book.sheet_names().join(", ")
        )));
    }
    let (mut tables, mut cells) = (Vec::new(), 0);
    for name in names {
        let mut reader = book.worksheet_cells_reader(&name).map_err(|error| damaged(&error))?;
        let are_shares: Vec<bool> = reader.styles().iter().map(shows_percent).collect();
        let (mut found, mut blanks) = (Vec::new(), HashSet::new());
        while let Some((stored, style)) =
            reader.next_cell_with_style_id().map_err(|error| damaged(&error))?
        {
            let (row, column) = stored.get_position();
            let cell = cell(column, stored.get_value(), are_shares.get(style) == Some(&true));
            if *stored.get_value() == DataRef::Empty && blanks.len() < MAX_CELLS {
                blanks.insert((row, column));
            }
            // A long text may be stored once and used in every cell.
            cells += cell.as_ref().map_or(0, |cell| 1 + cell.text.len() / 64);
            if cells > MAX_CELLS {
                return Err(too_many_cells(origin));
            }
            found.extend(cell.map(|cell| (row as usize + 1, cell)));
        }
        drop(reader);
        let mut reader = book.worksheet_cells_reader(&name).map_err(|error| damaged(&error))?;
        let mut unsaved = Vec::new();
        while (is_uncalculated || !blanks.is_empty())
            && let Some(formula) = reader.next_formula().map_err(|error| damaged(&error))?
        {
            let ((row, column), text) = (formula.get_position(), formula.get_value());
            if (blanks.remove(&(row, column)) || is_uncalculated) && !text.is_empty() {
                let text = format!("={}", text.chars().take(60).collect::<String>()).into();
                unsaved.push((row as usize + 1, Cell { column, text, kind: Kind::Unsaved }));
            }
        }
        drop(reader);
        // Such a formula takes the place of the value that was stored for it.
        found.splice(..0, unsaved);
        found.sort_by_key(|(row, cell)| (*row, cell.column));
        found.dedup_by_key(|(row, cell)| (*row, cell.column));
        let mut rows: Vec<Row> = Vec::new();
        for (number, cell) in found {
            match rows.last_mut().filter(|row| row.number == number) {
                Some(row) => row.cells.push(cell),
                None => rows.push(Row { number, cells: vec![cell], width: 0 }),
            }
        }
        for merged in book.merge_cells_by_sheet_name(&name).map_err(|error| damaged(&error))? {
            cells += fill_down(&mut rows, merged);
            if cells > MAX_CELLS {
                return Err(too_many_cells(origin));
            }
        }
        tables.push(Table {
            name: format!("{}#{name}", origin.0),
            rows,
            marks: Marks::default(),
            splits_at_commas: false,
        });
    }
    Ok(tables)
}

/// Whether the workbook asks to be calculated when it is opened, or was not calculated when it was
/// saved. A program that writes formulas without calculating them says one or the other, and stores 0 for each.
fn is_uncalculated(archive: &mut zip::ZipArchive<Cursor<&[u8]>>) -> io::Result<bool> {
    let asks =
        regex::Regex::new(r#"fullCalcOnLoad *= *["'](1|true)["']|calcMode *= *["']manual["'][^>]*calcOnSave *= *["'](0|false)["']"#).expect("the pattern is valid");
    match archive.by_name("xl/workbook.xml") {
        Ok(part) => Ok(asks.is_match(&io::read_to_string(part)?)),
        Err(_) => Ok(false),
    }
}

/// A merged cell is stored in its first row, and holds for all of its rows. Returns the cells added, by size.
fn fill_down(
    rows: &mut [Row],
    Dimensions { start: (top, column), end: (bottom, _) }: Dimensions,
) -> usize {
    let start = rows.partition_point(|row| row.number <= top as usize);
    let Some((first, below)) = rows[start..].split_first_mut() else { return 0 };
    let Some(cell) = first.cell(column).filter(|_| first.number == top as usize + 1) else {
        return 0;
    };
    let covered = below.partition_point(|row| row.number <= bottom as usize + 1);
    for row in &mut below[..covered] {
        match row.cells.binary_search_by_key(&column, |own| own.column) {
            Ok(hidden) => row.cells[hidden] = cell.clone(),
            Err(place) => row.cells.insert(place, cell.clone()),
        }
    }
    covered * (1 + cell.text.len() / 64)
}

/// A percent sign scales nothing if it is in quotes or brackets, or if the letter before it makes
/// it a literal (`\`), a space of its width (`_`) or a filler (`*`).
fn shows_percent(style: &Style) -> bool {
    let mut letters = style.number_format.as_ref().map_or("", |format| &format.format_code).chars();
    while let Some(letter) = letters.next() {
        match letter {
            '%' => return true,
            '"' => letters.find(|&next| next == '"'),
            '[' => letters.find(|&next| next == ']'),
            '\\' | '_' | '*' => letters.next(),
            _ => None,
        };
    }
    false
}

fn cell(column: u32, value: &DataRef, is_share: bool) -> Option<Cell> {
    // A spreadsheet shows 15 digits; any beyond are the rounding error of a formula.
    let number = |number: f64| {
        let text = match is_share {
            true => format!("{}%", to_digits(100.0 * number, 15)),
            false => to_digits(number, 15).to_string(),
        };
        Some(Cell { column, text: text.into(), kind: Kind::Exact })
    };
    match value {
        DataRef::Int(whole) => number(*whole as f64),
        DataRef::Float(value) => number(*value),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            Cell::typed(column, text)
        }
        DataRef::SharedString(text) => Cell::typed(column, text),
        DataRef::Bool(flag) => Cell::typed(column, if *flag { "TRUE" } else { "FALSE" }),
        DataRef::DateTime(date) => {
            let (year, month, day, hour, minute, ..) = date.to_ymd_hms_milli();
            let text = match date.as_f64() {
                ..1.0 => format!("{hour:02}:{minute:02}"),
                _ => format!("{year}-{month:02}-{day:02}"),
            };
            Cell::typed(column, &text)
        }
        DataRef::Error(error) => Cell::typed(column, &error.to_string()),
        DataRef::Empty => None,
    }
}
