//! A sheet with a column for each parameter and a row for each point.

use starbalance_sim::{Catalog, Schema, names};

use super::resolve::find_parameter;
use super::sheet::{Cell, Row, Sheet, Table, is_for_notes};
use super::sweep::too_many;
use super::{BadInput, Entry, Origin};
use crate::study::{Axis, LABEL, MAX_POINTS};
use crate::{grouped, one_line};

const LONGEST_LABEL: usize = 200;

pub(super) struct Points {
    /// Each with its heading.
    pub axes: Vec<(Entry, Axis)>,
    pub labels: Option<Vec<String>>,
    /// One for each row that was passed over.
    pub notes: Vec<String>,
}

/// The name in a heading such as `Damage (percent)`, and what is in the brackets.
fn name_and_unit(heading: &str) -> (&str, Option<&str>) {
    let bracketed = heading.strip_suffix([')', ']']).and_then(|rest| rest.rsplit_once(['(', '[']));
    bracketed.map_or((heading, None), |(name, unit)| (name.trim(), Some(unit.trim())))
}

impl Points {
    pub fn read(sheet: &Sheet, catalog: &Catalog, schema: &Schema) -> Result<Self, BadInput> {
        let known =
            || schema.parameters.iter().map(|parameter| parameter.name.as_str()).chain([LABEL]);
        let is_known = |cell: &&Cell| {
            let name = names::normalise(name_and_unit(&cell.text).0);
            known().any(|known| known == name)
        };
        // Without one known name the widest row will do, so that the message can offer the right ones.
        let table = match sheet.table(|row| row.cells.iter().filter(is_known).count())? {
            Some(table) => Some(table),
            None => sheet.table(|row| row.cells.len())?,
        };
        let mut table =
            table.ok_or_else(|| Origin(sheet.name().to_owned()).fault("the sheet is empty."))?;
        let header = table.rows[0].clone();
        let (mut axes, mut label_column) = (Vec::new(), None);
        for Cell { column, text, .. } in
            header.cells.iter().filter(|cell| is_known(cell) || !is_for_notes(&cell.text))
        {
            let (origin, (name, unit)) = (table.origin(&header, *column), name_and_unit(text));
            if names::normalise(name) == LABEL {
                if label_column.replace(*column).is_some() {
                    return Err(origin.fault("there are two columns of labels."));
                }
                continue;
            }
            let heading = Entry::new(name, "", &origin.0);
            let parameter = find_parameter(catalog, schema, &heading)?;
            let own = &schema.parameters[parameter].unit;
            let is_own =
                |unit: &&str| unit.eq_ignore_ascii_case(own) || (*unit == "%" && own == "percent");
            if let Some(unit) = unit.filter(|unit| !is_own(unit)) {
                return Err(origin.fault(format!(
                    "the unit of `{name}` is not `{unit}` but `{own}`. Leave out the brackets."
                )));
            }
            axes.push((*column, heading, Axis { parameter, values: Vec::new(), is_sampled: true }));
        }
        let columns: Vec<u32> = axes.iter().map(|(column, ..)| *column).collect();
        table.learn_marks(&columns);
        let (rows, notes) = without_totals(&table, label_column, &columns);
        if axes.is_empty() || rows.is_empty() {
            return Err(table.whole().fault("the sheet needs a header with a parameter's name, and a row for each point below it."));
        }
        if rows.len() > MAX_POINTS {
            return Err(table.whole().fault(too_many(&grouped(rows.len()), MAX_POINTS)));
        }
        for &row in &rows {
            if let Some(stray) = row.cells.iter().find(|cell| header.cell(cell.column).is_none()) {
                return Err(table.origin(row, stray.column).fault(format!(
                    "`{}` is in a column without a name. If it is part of a number, write decimals with a point and thousands without a comma.",
                    stray.text
                )));
            }
            for (column, _, axis) in &mut axes {
                let parameter = &schema.parameters[axis.parameter];
                let is_suspect = |next: &Cell| &*next.text == "000";
                row.cell(*column)
                    .map(|cell| table.check_unsplit(row, cell, is_suspect))
                    .transpose()?;
                let missing = || format!("the value of `{}` is missing.", parameter.name);
                let value = row
                    .cell(*column)
                    .ok_or_else(missing)
                    .and_then(|cell| parameter.parse(&table.value(cell)?));
                axis.values.push(value.map_err(|why| table.origin(row, *column).fault(why))?);
            }
        }
        let labels =
            label_column.map(|column| rows.iter().map(|row| label(&table, row, column)).collect());
        Ok(Self {
            axes: axes.into_iter().map(|(_, heading, axis)| (heading, axis)).collect(),
            labels: labels.transpose()?,
            notes,
        })
    }
}

/// The rows below the header, and a note on each that is left out as a row of totals. Such a row is
/// labelled as one, and in some column has the sum of all the rows above it, or of those since the last.
fn without_totals<'a>(
    table: &'a Table,
    labels: Option<u32>,
    columns: &[u32],
) -> (Vec<&'a Row>, Vec<String>) {
    let number = |row: &Row, column: u32| -> Option<f64> {
        table.value(row.cell(column)?).ok()?.trim_end_matches('%').parse().ok()
    };
    let is_called_total = |row: &Row| {
        let label = labels.and_then(|column| row.cell(column)).map(|cell| cell.text.to_lowercase());
        let is_word = |word: &str| ["total", "totals", "subtotal", "sum"].contains(&word);
        label.is_some_and(|label| label.split(|letter: char| !letter.is_alphabetic()).any(is_word))
    };
    if !table.rows[1..].iter().any(is_called_total) {
        return (table.rows[1..].iter().collect(), Vec::new());
    }
    let (mut kept, mut notes, mut sums) = (Vec::new(), Vec::new(), vec![[0.0; 2]; columns.len()]);
    for row in &table.rows[1..] {
        let numbers: Vec<Option<f64>> = columns.iter().map(|&column| number(row, column)).collect();
        let adds_up = |(number, sums): (&Option<f64>, &[f64; 2])| {
            number.is_some_and(|number| {
                sums.iter().any(|sum| (sum - number).abs() < 1e-6 * number.abs())
            })
        };
        if is_called_total(row) && numbers.iter().zip(&sums).any(adds_up) {
            notes.push(format!(
                "{}, row {} holds totals, and is passed over.",
                table.whole().0,
                row.number
            ));
            sums.iter_mut().for_each(|[_, since_last]| *since_last = 0.0);
            continue;
        }
        kept.push(row);
        for (sums, number) in sums.iter_mut().zip(numbers) {
            *sums = sums.map(|sum| sum + number.unwrap_or(0.0));
        }
    }
    (kept, notes)
}

fn label(table: &Table, row: &Row, column: u32) -> Result<String, BadInput> {
    let text = row.cell(column).map(Cell::sound_text).transpose();
    let label =
        one_line(text.map_err(|why| table.origin(row, column).fault(why))?.unwrap_or_default());
    if label.chars().count() > LONGEST_LABEL {
        return Err(table
            .origin(row, column)
            .fault(format!("a label has at most {LONGEST_LABEL} letters.")));
    }
    Ok(label)
}
