//! The worksheets of an xlsx file.

use std::collections::HashSet;
use std::error::Error;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Style, Xlsx};

use super::numbers::Marks;
use super::{Cell, Kind, MAX_CELLS, Row, Table, too_many_cells};
use crate::input::{BadInput, Origin};

const MAX_UNPACKED_BYTES: u128 = 1 << 30;

/// The worksheet that is `wanted`, or else all that are not hidden.
pub(super) fn tables(
    bytes: &[u8],
    origin: &Origin,
    wanted: Option<&str>,
) -> Result<Vec<Table>, BadInput> {
    let damaged =
        |error: &dyn Error| origin.fault(format!("cannot read this as an xlsx workbook: {error}"));
    let archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    if archive.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES) {
        return Err(origin.fault(format!(
            "unpacked, the workbook is over the limit of {} GiB.",
            MAX_UNPACKED_BYTES >> 30
        )));
    }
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
        while !blanks.is_empty()
            && let Some(formula) = reader.next_formula().map_err(|error| damaged(&error))?
        {
            let ((row, column), text) = (formula.get_position(), formula.get_value());
            if blanks.remove(&(row, column)) && !text.is_empty() {
                let text = format!("={}", text.chars().take(60).collect::<String>()).into();
                found.push((row as usize + 1, Cell { column, text, kind: Kind::Unsaved }));
            }
        }
        found.sort_by_key(|(row, cell)| (*row, cell.column));
        let mut rows: Vec<Row> = Vec::new();
        for (number, cell) in found {
            match rows.last_mut().filter(|row| row.number == number) {
                Some(row) => row.cells.push(cell),
                None => rows.push(Row { number, cells: vec![cell], width: 0 }),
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

/// A percent sign in quotes or after a backslash is only printed, and scales nothing.
fn shows_percent(style: &Style) -> bool {
    let code = style.number_format.as_ref().map_or("", |format| &format.format_code);
    code.split('"').step_by(2).any(|part| part.replace("\\%", "").contains('%'))
}

fn cell(column: u32, value: &DataRef, is_share: bool) -> Option<Cell> {
    // A spreadsheet shows 15 digits; any beyond are the rounding error of a formula.
    let number = |number: f64| {
        let text = match is_share {
            true => format!("{}%", crate::to_digits(100.0 * number, 15)),
            false => crate::to_digits(number, 15).to_string(),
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
