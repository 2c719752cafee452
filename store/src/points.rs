//! A sheet with a column for each parameter and a row for each point.

use starbalance_analysis::settings::{Entry, PointSource, Points, find_parameter, too_many};
use starbalance_analysis::study::{LABEL, MAX_POINTS};
use starbalance_analysis::text::one_line;
use starbalance_analysis::{BadInput, Origin, grouped};
use starbalance_sim::{Catalog, Schema, names};

use crate::sheet::{Cell, Row, Sheet, Table, is_for_notes, without_totals};

const LONGEST_LABEL: usize = 200;

/// The name in a heading such as `Damage (percent)`, and what is in the brackets.
fn name_and_unit(heading: &str) -> (&str, Option<&str>) {
    let bracketed = heading.strip_suffix([')', ']']).and_then(|rest| rest.rsplit_once(['(', '[']));
    bracketed.map_or((heading, None), |(name, unit)| (name.trim(), Some(unit.trim())))
}

impl PointSource for Sheet {
    fn name(&self) -> &str {
        self.name()
    }

    fn read(&self, catalog: &Catalog, schema: &Schema) -> Result<Points, BadInput> {
        let known =
            || schema.parameters.iter().map(|parameter| parameter.name.as_str()).chain([LABEL]);
        let is_known = |cell: &&Cell| {
            let name = names::normalise(name_and_unit(&cell.text).0);
            known().any(|known| known == name)
        };
        // Without one known name the widest row will do, so that the message can offer the right ones.
        let table = match self.table(|row| row.cells.iter().filter(is_known).count())? {
            Some(table) => Some(table),
            None => self.table(|row| row.cells.len())?,
        };
        let mut table =
            table.ok_or_else(|| Origin(self.name().to_owned()).fault("the sheet is empty."))?;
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
            axes.push((*column, (heading, parameter, Vec::new())));
        }
        let columns: Vec<u32> = axes.iter().map(|(column, ..)| *column).collect();
        table.learn_marks(&columns);
        let (rows, notes) = without_totals(&table, &columns);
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
            for (column, (_, parameter, values)) in &mut axes {
                let parameter = &schema.parameters[*parameter];
                let is_suspect = |next: &Cell| &*next.text == "000";
                row.cell(*column)
                    .map(|cell| table.check_unsplit(row, cell, is_suspect))
                    .transpose()?;
                let missing = || format!("the value of `{}` is missing.", parameter.name);
                let value = row
                    .cell(*column)
                    .ok_or_else(missing)
                    .and_then(|cell| parameter.parse(&table.value(cell)?));
                values.push(value.map_err(|why| table.origin(row, *column).fault(why))?);
            }
        }
        let labels =
            label_column.map(|column| rows.iter().map(|row| label(&table, row, column)).collect());
        Ok(Points {
            columns: axes.into_iter().map(|(_, column)| column).collect(),
            labels: labels.transpose()?,
            notes,
        })
    }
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
