//! What users ask for, still as text, and the checks that turn it into a [`Study`](crate::Study).

mod edit;
mod files;
mod points;
mod resolve;
mod rewrite;
mod rules;
mod sheet;
mod sweep;
mod targets;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use starbalance_sim::{Catalog, Simulator};

use crate::derived::Derivation;
pub use edit::with_constants;
pub use files::{MAX_FILE_BYTES, has_ending, is_scenario, read_text};
pub use resolve::{parse_seed, parse_whole};
pub use rewrite::RulesFile;
pub use rules::{DESCRIBED, Rules, is_rules_sheet};
pub use sheet::Sheet;
pub use targets::TargetText;

/// A fault in what the user gave us, found before any run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);

/// Where a piece of input stands: a file and line, or a flag.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin(pub String);

impl Origin {
    pub fn of(path: &Path) -> Self {
        Self(path.display().to_string())
    }

    pub fn fault(&self, message: impl fmt::Display) -> BadInput {
        BadInput(if self.0.is_empty() {
            message.to_string()
        } else {
            format!("{}: {message}", self.0)
        })
    }
}

/// A name with a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    pub value: Given,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Given {
    One(String),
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

/// One level of settings: a scenario's, or the command line's.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub rules: Rules,
    pub set: Vec<Entry>,
    pub sweep: Vec<Entry>,
    pub vary: Vec<Entry>,
    pub samples: Option<Entry>,
    /// A row for each point.
    pub points: Option<Arc<Sheet>>,
    pub derived: Vec<Derivation>,
    /// A level that has any replaces those of the level below.
    pub targets: Vec<TargetText>,
    pub seeds: Option<Entry>,
    pub first_seed: Option<Entry>,
    /// A lower limit than that of every study.
    pub most_points: Option<usize>,
}

impl Settings {
    pub fn set(mut self, name: &str, value: impl ToString) -> Self {
        self.set.push(Entry::new(name, value, "set"));
        self
    }

    /// `values` is `A,B,C` or `FROM:TO:STEP`.
    pub fn sweep(mut self, name: &str, values: &str) -> Self {
        self.sweep.push(Entry::new(name, values, "sweep"));
        self
    }

    /// `levels` is `LOW:HIGH`, `A,B,C`, `all`, or empty for the usual range.
    pub fn vary(mut self, name: &str, levels: &str) -> Self {
        self.vary.push(Entry::new(name, levels, "vary"));
        self
    }

    /// `text` is `METRIC.STAT=LOW:HIGH`.
    pub fn target(mut self, text: &str) -> Result<Self, BadInput> {
        self.targets.push(TargetText::of(&Entry::from_flag("--target", text)?)?);
        Ok(self)
    }

    /// `text` is `NAME=FORMULA` or `NAME=FORMULA when CONDITION`.
    pub fn derive(mut self, text: &str) -> Result<Self, BadInput> {
        self.derived.push(Derivation::of(&Entry::from_flag("--derive", text)?)?);
        Ok(self)
    }

    pub fn points(self, sheet: Sheet) -> Self {
        Self { points: Some(Arc::new(sheet)), ..self }
    }

    pub fn seeds(self, seeds: u64) -> Self {
        Self { seeds: Some(Entry::new("seeds", seeds, "seeds")), ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Scenario {
    pub title: Option<String>,
    pub model: Entry,
    /// Where a model that is a file or a program is looked for.
    pub folder: PathBuf,
    pub settings: Settings,
}

impl Scenario {
    pub fn open_model(&self, catalog: &Catalog) -> Result<Arc<dyn Simulator>, BadInput> {
        self.model.parse(|name| catalog.open(name, &self.folder))
    }

    /// A model at its defaults.
    pub fn of_model(name: &str) -> Self {
        Self {
            title: None,
            model: Entry::new("model", name, ""),
            folder: PathBuf::new(),
            settings: Settings::default(),
        }
    }
}
