//! A rules file of either kind: TOML, or a sheet of names and values.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use starbalance_sim::{Catalog, Parameter, names};

use super::files::{MAX_FILE_BYTES, has_ending, read_toml_rules};
use super::resolve::Seen;
use super::sheet::{Cell, Row, Sheet, Table, is_comment, is_for_notes, is_named_as_sheet};
use super::{BadInput, Entry, Origin};
use crate::grouped;

const MAX_RULES: usize = 100_000;
/// The columns of `describe --format csv`.
pub const DESCRIBED: [&str; 9] =
    ["name", "kind", "type", "default", "min", "max", "unit", "source", "doc"];

/// The constants that a rules file changes.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub entries: Vec<Entry>,
    /// The `default` column of a sheet that `describe` wrote. Only what was edited in it counts.
    pub described: Vec<Entry>,
    /// Where a sheet has each name; an entry's own origin is that of its value.
    name_places: HashMap<String, Origin>,
    file: Option<PathBuf>,
}

fn named(entry: &Entry) -> String {
    names::normalise(&entry.name)
}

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

pub fn is_rules_sheet(path: &Path) -> bool {
    is_named_as_sheet(path) || rules_table(path).is_ok_and(|table| table.is_some())
}

impl Rules {
    pub fn read(path: &Path) -> Result<Self, BadInput> {
        let rules = match rules_table(path)? {
            Some(table) => Self::of_table(table)?,
            None => Self::of_entries(read_toml_rules(path)?),
        };
        Ok(Self { file: Some(path.to_owned()), ..rules })
    }

    /// Where they were read from.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    pub fn of_entries(entries: Vec<Entry>) -> Self {
        Self { entries, ..Self::default() }
    }

    fn of_table(mut table: Table) -> Result<Self, BadInput> {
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
        let (name, mut rules) = (name.expect("the header has it"), Self::default());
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

    /// The catalog, with the models nearby whose constants these are; and why one did not load.
    fn readers(&self, catalog: &Catalog) -> (Catalog, Option<String>) {
        let mut catalog = catalog.clone();
        for name in self.entries.iter().chain(&self.described).map(named) {
            if name.contains('.') && catalog.readers(&name).is_empty() {
                let fault = catalog.add_neighbours(&name, self.file().and_then(Path::parent));
                // This one is an error, so the rest need no search.
                if catalog.readers(&name).is_empty() {
                    return (catalog, fault);
                }
            }
        }
        (catalog, None)
    }

    /// Each constant with its value. A rules file may hold any game's, and each is checked.
    pub fn values(&self, loaded: &Catalog) -> Result<Vec<(Parameter, f64)>, BadInput> {
        let (catalog, unloaded) = self.readers(loaded);
        // Models share the names of inputs, but not their defaults.
        let inputs: Vec<String> =
            self.described.iter().map(named).filter(|name| !name.contains('.')).collect();
        let described: Vec<_> = catalog
            .schemas()
            .filter(|schema| inputs.iter().all(|name| schema.parameter_index(name).is_some()))
            .collect();
        let is_unedited = |entry: &Entry, parameter: &Parameter| {
            entry
                .parse(|typed| parameter.parse(typed))
                .is_ok_and(|value| parameter.is_default(value))
        };
        let is_edited = |entry: &&Entry| {
            let name = named(entry);
            let mut own = described.iter().flat_map(|schema| &schema.parameters);
            let constant =
                catalog.parameters().find(|known| known.is_constant() && known.name == name);
            !constant.is_some_and(|constant| is_unedited(entry, constant))
                && !own.any(|known| known.name == name && is_unedited(entry, known))
        };
        let (mut seen, mut values) = (Seen::default(), Vec::new());
        for entry in self.entries.iter().chain(self.described.iter().filter(is_edited)) {
            let name = named(entry);
            let is_named = |known: &&Parameter| known.name == name;
            let allows = |known: &&Parameter| entry.parse(|typed| known.parse(typed)).is_ok();
            // An old copy of a script nearby may allow less than the script.
            let nearby = || catalog.parameters().filter(is_named);
            let found = loaded
                .parameters()
                .find(is_named)
                .or_else(|| nearby().find(allows).or(nearby().next()));
            let Some(parameter) = found else {
                let constants = catalog.parameters().filter(|known| known.is_constant());
                let guess = names::guess(&entry.name, constants.map(|known| known.name.as_str()));
                let origin = self.name_places.get(&entry.name).unwrap_or(&entry.origin);
                let hint = match unloaded {
                    Some(why) => format!(" A script that names it does not load: {why}"),
                    None if guess.is_empty() && name.contains('.') => " No script in or under this file's folder or the working one declares it. A program's constants need a rules file of their own.".to_owned(),
                    None => guess,
                };
                return Err(origin.fault(format!("there is no constant `{}`.{hint}", entry.name)));
            };
            if !parameter.is_constant() {
                return Err(entry.origin.fault(format!(
                    "`{name}` is an input, and a rules file holds only constants. Give it with --set, or under a scenario's [set]."
                )));
            }
            seen.once(entry, "set")?;
            values.push((parameter.clone(), entry.parse(|typed| parameter.parse(typed))?));
        }
        Ok(values)
    }
}
