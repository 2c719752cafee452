//! A name and a value as the user wrote them, with the file or flag where they stand.

use std::collections::HashMap;
use std::fmt;

use starbalance_sim::parameter::parse_number;
use starbalance_sim::{Catalog, Schema, names};

use crate::{BadInput, Origin, grouped};

/// A name with a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The name as written, before it is normalised.
    pub name: String,
    /// The value as written, before it is parsed.
    pub value: Given,
    /// Where it was written, for messages.
    pub origin: Origin,
}

/// The text of an entry's value.
#[derive(Clone, Debug, PartialEq)]
pub enum Given {
    /// A single text, which may still spell a range or a list with commas.
    One(String),
    /// The items of a list, as a scenario file can give them.
    List(Vec<String>),
}

/// As on the command line.
impl fmt::Display for Given {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::One(text) => out.write_str(text),
            Self::List(items) => out.write_str(&items.join(",")),
        }
    }
}

impl Entry {
    /// An entry with a single value.
    pub fn new(name: &str, value: impl ToString, origin: &str) -> Self {
        Self {
            name: name.to_owned(),
            value: Given::One(value.to_string()),
            origin: Origin(origin.to_owned()),
        }
    }

    /// Reads the `NAME=VALUE` that follows a flag.
    pub fn from_flag(flag: &str, text: &str) -> Result<Self, BadInput> {
        let origin = format!("{flag} {}", text.chars().take(80).collect::<String>());
        match text.split_once('=') {
            Some((name, value)) => Ok(Self::new(name.trim(), value.trim(), &origin)),
            None => Err(Origin(origin).fault("write NAME=VALUE, with an equals sign.")),
        }
    }

    /// Its single value as text. A list is refused.
    pub fn text(&self) -> Result<String, BadInput> {
        self.parse(|text| Ok(text.to_owned()))
    }

    /// Its single value, read by `parse`.
    pub fn parse<T>(&self, parse: impl FnOnce(&str) -> Result<T, String>) -> Result<T, BadInput> {
        match &self.value {
            Given::One(text) => parse(text),
            Given::List(_) => {
                Err(format!("`{}` takes one value here; a list belongs under [sweep].", self.name))
            }
        }
        .map_err(|why| self.origin.fault(why))
    }
}

/// The names that one level has given a value, so that a second value is not silently preferred.
#[derive(Default)]
pub(crate) struct Seen<'a>(pub HashMap<String, (&'a Entry, &'static str)>);

impl<'a> Seen<'a> {
    pub fn once(&mut self, entry: &'a Entry, verb: &'static str) -> Result<(), BadInput> {
        let name = names::normalise(&entry.name);
        let Some((first, first_verb)) = self.0.insert(name.clone(), (entry, verb)) else {
            return Ok(());
        };
        let how = if verb == first_verb {
            format!("{verb} twice")
        } else {
            format!("both {first_verb} and {verb}")
        };
        Err(entry
            .origin
            .fault(format!("`{name}` is {how} (see {}). Keep one of the two.", first.origin.0)))
    }
}

/// The index of the parameter that an entry names.
pub fn find_parameter(
    catalog: &Catalog,
    schema: &Schema,
    entry: &Entry,
) -> Result<usize, BadInput> {
    let (name, model) = (names::normalise(&entry.name), &schema.name);
    schema.parameter_index(&name).ok_or_else(|| {
        let readers = catalog.readers(&name);
        let guess = names::guess(&entry.name, schema.parameters.iter().map(|known| known.name.as_str()));
        let what = if !readers.is_empty() {
            let guess = if name.contains('.') { "" } else { &guess };
            format!("`{model}` does not use `{name}`, which belongs to: {}.{guess}", readers.join(", "))
        } else if ["seeds", "first_seed"].contains(&name.as_str()) {
            format!("`{name}` is not a parameter. Use its own flag, or put it above a scenario's first table.")
        } else {
            format!("`{model}` has no parameter `{}`.{guess}", entry.name)
        };
        entry.origin.fault(format!("{what} `{} describe {model}` lists its parameters.", names::program()))
    })
}

/// Reads a whole number from `least` to `most`, both included.
pub fn parse_whole(typed: &str, least: u64, most: u64) -> Result<u64, String> {
    match parse_number(typed)? {
        number if number.fract() == 0.0 && (least as f64..=most as f64).contains(&number) => {
            Ok(number as u64)
        }
        _ => Err(format!(
            "this must be a whole number from {least} to {}, not {typed}.",
            grouped(most)
        )),
    }
}
