//! A rules file of either kind: TOML, or a sheet of names and values.

use std::path::Path;

use starbalance_analysis::settings::{DESCRIBED, Entry, Rules};
use starbalance_analysis::{BadInput, Origin, grouped};
use starbalance_sim::names;

use crate::sheet::{Cell, Row, Sheet, Table, is_comment, is_for_notes, is_named_as_sheet};
use crate::text::{MAX_FILE_BYTES, has_ending};
use crate::toml_file::read_toml_rules;

const MAX_RULES: usize = 100_000;

fn column(header: &Row, name: &str) -> Option<u32> {
    header.cells.iter().find(|cell| names::normalise(&cell.text) == name).map(|cell| cell.column)
}

fn rules_table(path: &Path) -> Result<Option<Table>, BadInput> {
    let is_header = |row: &Row| {
        column(row, "name").is_some() && column(row, "value").or(column(row, "default")).is_some()
    };
    if is_named_as_sheet(path) {
        let no_header = "a sheet of rules needs a header with the columns `name` and `value`.";
        let table = Sheet::read(path)?.table(|row| is_header(row).into())?;
        return table.map(Some).ok_or_else(|| Origin::of(path).fault(no_header));
    }
    // Excel saves tabs as .txt. A pipe can be read only once, so it is taken for TOML.
    let may_be_either = !has_ending(path, &["toml"])
        && path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_FILE_BYTES);
    if may_be_either { Sheet::read(path)?.table(|row| is_header(row).into()) } else { Ok(None) }
}

/// Whether a rules file is a sheet, by its name or its header, and not TOML.
pub fn is_rules_sheet(path: &Path) -> bool {
    is_named_as_sheet(path) || rules_table(path).is_ok_and(|table| table.is_some())
}

/// Reads a rules file. Its constants are checked once a study is made with it.
pub fn read_rules(path: &Path) -> Result<Rules, BadInput> {
    let rules = match rules_table(path)? {
        Some(table) => of_table(table)?,
        None => Rules::of_entries(read_toml_rules(path)?),
    };
    Ok(Rules { file: Some(path.to_owned()), ..rules })
}

fn of_table(mut table: Table) -> Result<Rules, BadInput> {
    let header = table.rows[0].clone();
    let wanted = ["name", "kind", "value", "default"];
    let [name, kind, value, default] = wanted.map(|name| column(&header, name));
    let is_repeat = |cell: &&Cell| {
        let name = names::normalise(&cell.text);
        wanted.contains(&name.as_str()) && column(&header, &name) != Some(cell.column)
    };
    if let Some(repeat) = header.cells.iter().find(is_repeat) {
        return Err(table
            .origin(&header, repeat.column)
            .fault(format!("there are two columns `{}`.", repeat.text)));
    }
    // Beside `default`, a column of another name may well hold the values that are meant.
    let is_strange = |cell: &&Cell| {
        !DESCRIBED.contains(&names::normalise(&cell.text).as_str()) && !is_for_notes(&cell.text)
    };
    if let Some(strange) = header.cells.iter().find(is_strange).filter(|_| value.is_none()) {
        return Err(table.origin(&header, strange.column).fault(format!(
            "the column `{}` would be passed over. Call it `value` if it holds your values, and else `notes`.",
            strange.text
        )));
    }
    if table.rows.len() > MAX_RULES {
        return Err(table
            .whole()
            .fault(format!("a sheet of rules has at most {} rows.", grouped(MAX_RULES))));
    }
    let sources: Vec<u32> = value.into_iter().chain(default).collect();
    table.learn_marks(&sources);
    let (name, mut rules) = (name.expect("the header has it"), Rules::default());
    for row in &table.rows[1..] {
        let is_metric = kind
            .and_then(|kind| row.cell(kind))
            .is_some_and(|cell| names::normalise(&cell.text) == "metric");
        let (named, given) =
            match (row.cell(name), sources.iter().find_map(|&source| row.cell(source))) {
                (None, None) => continue,
                (Some(named), _) if is_metric || is_comment(&named.text) => continue,
                (Some(named), Some(given)) => (named, given),
                (None, Some(_)) => {
                    return Err(table.origin(row, name).fault("the name is missing."));
                }
                (Some(named), None) => {
                    return Err(table
                        .origin(row, sources[0])
                        .fault(format!("the value of `{}` is missing.", named.text)));
                }
            };
        named.sound_text().map_err(|why| table.origin(row, name).fault(why))?;
        let origin = table.origin(row, given.column);
        let is_suspect = |next: &Cell| {
            let is_padded = next.text.len() > 1 && next.text.starts_with('0');
            is_padded
                || row.width > header.width
                || header.cell(next.column).is_none_or(|heading| is_for_notes(&heading.text))
        };
        table.check_unsplit(row, given, is_suspect)?;
        rules.name_places.insert(named.text.to_string(), table.origin(row, name));
        let text = table.value(given).map_err(|why| origin.fault(why))?;
        let list =
            if Some(given.column) == value { &mut rules.entries } else { &mut rules.described };
        list.push(Entry::new(&named.text, text, &origin.0));
    }
    Ok(rules)
}
