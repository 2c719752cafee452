//! The constants of a rules file, checked against every model that may read them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use starbalance_sim::{Catalog, Parameter, names};

use super::{Entry, Seen};
use crate::{BadInput, Origin};

/// The columns of `describe --format csv`.
pub const DESCRIBED: [&str; 9] =
    ["name", "kind", "type", "default", "min", "max", "unit", "source", "doc"];

/// The constants that a rules file changes.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Each constant with its new value.
    pub entries: Vec<Entry>,
    /// The `default` column of a sheet that `describe` wrote. Only what was edited in it counts.
    pub described: Vec<Entry>,
    /// Where a sheet has each name; an entry's own origin is that of its value.
    pub name_places: HashMap<String, Origin>,
    /// Where they were read from.
    pub file: Option<PathBuf>,
}

fn named(entry: &Entry) -> String {
    names::normalise(&entry.name)
}

impl Rules {
    /// Rules that come from no file.
    pub fn of_entries(entries: Vec<Entry>) -> Self {
        Self { entries, ..Self::default() }
    }

    /// The catalog, with the models nearby whose constants these are; and why one did not load.
    fn readers(&self, catalog: &Catalog) -> (Catalog, Option<String>) {
        let mut catalog = catalog.clone();
        for name in self.entries.iter().chain(&self.described).map(named) {
            if name.contains('.') && catalog.readers(&name).is_empty() {
                let fault =
                    catalog.add_neighbours(&name, self.file.as_deref().and_then(Path::parent));
                // This name will be refused, so there is no need to search for the rest.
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
                return Err(entry
                    .origin
                    .fault(format!("`{name}` is an input, and a rules file holds only constants."))
                    .with_hint("Give it with <set>, or under a scenario's [set]."));
            }
            seen.once(entry, "set")?;
            values.push((parameter.clone(), entry.parse(|typed| parameter.parse(typed))?));
        }
        Ok(values)
    }
}
