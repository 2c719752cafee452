//! What users ask for, still as text, and the checks that turn it into a [`Study`](crate::Study).

mod entry;
mod rules;
pub(crate) mod sweep;
mod targets;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use starbalance_sim::{Catalog, Schema, Simulator};

use crate::BadInput;
use crate::derived::Derivation;
pub(crate) use entry::Seen;
pub use entry::{Entry, Given, find_parameter, parse_whole};
pub use rules::{DESCRIBED, Rules};
pub use sweep::too_many;
pub use targets::TargetText;

/// A list of points, such as a sheet with a row for each.
pub trait PointSource: fmt::Debug + Send + Sync {
    /// Names it in messages.
    fn name(&self) -> &str;

    /// Its points, as settings of this model.
    fn read(&self, catalog: &Catalog, schema: &Schema) -> Result<Points, BadInput>;
}

/// What a [`PointSource`] holds.
pub struct Points {
    /// The heading of each column, the index of its parameter, and its values.
    pub columns: Vec<(Entry, usize, Vec<f64>)>,
    /// One for each point.
    pub labels: Option<Vec<String>>,
    /// One for each row that was passed over.
    pub notes: Vec<String>,
}

/// One level of settings: a scenario's, or the command line's.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The constants of a rules file, which the rest of this level overrides.
    pub rules: Rules,
    /// Parameters that are given one value.
    pub set: Vec<Entry>,
    /// Parameters that each make an axis of the grid.
    pub sweep: Vec<Entry>,
    /// Parameters that are given a range to move in.
    pub vary: Vec<Entry>,
    /// How many quasi-random points to take from those ranges.
    pub samples: Option<Entry>,
    /// A row for each point.
    pub points: Option<Arc<dyn PointSource>>,
    /// Metrics to add to those of the model and of the level below.
    pub derived: Vec<Derivation>,
    /// A level that has any replaces those of the level below.
    pub targets: Vec<TargetText>,
    /// How many seeds to play at each point.
    pub seeds: Option<Entry>,
    /// The seed to start from.
    pub first_seed: Option<Entry>,
    /// Whether a scenario's samples stay its points, so that only this level's `vary` is left to move.
    pub keeps_samples: bool,
    /// A lower limit than that of every study.
    pub most_points: Option<usize>,
}

impl Settings {
    /// Gives a parameter one value.
    pub fn set(mut self, name: &str, value: impl ToString) -> Self {
        self.set.push(Entry::new(name, value, "set"));
        self
    }

    /// Adds an axis. `values` is `A,B,C` or `FROM:TO:STEP`.
    pub fn sweep(mut self, name: &str, values: &str) -> Self {
        self.sweep.push(Entry::new(name, values, "sweep"));
        self
    }

    /// Lets a parameter move. `levels` is `LOW:HIGH`, `A,B,C`, `all`, or empty for the usual range.
    pub fn vary(mut self, name: &str, levels: &str) -> Self {
        self.vary.push(Entry::new(name, levels, "vary"));
        self
    }

    /// Adds a target, written `METRIC.STAT=LOW:HIGH`.
    pub fn target(mut self, text: &str) -> Result<Self, BadInput> {
        self.targets.push(TargetText::of(&Entry::from_flag("target", text)?)?);
        Ok(self)
    }

    /// Adds a metric, written `NAME=FORMULA` or `NAME=FORMULA when CONDITION`.
    pub fn derive(mut self, text: &str) -> Result<Self, BadInput> {
        self.derived.push(Derivation::of(&Entry::from_flag("derive", text)?)?);
        Ok(self)
    }

    /// Takes the study's points from a list.
    pub fn points(self, sheet: impl PointSource + 'static) -> Self {
        Self { points: Some(Arc::new(sheet)), ..self }
    }

    /// States how many seeds to play at each point.
    pub fn seeds(self, seeds: u64) -> Self {
        Self { seeds: Some(Entry::new("seeds", seeds, "seeds")), ..self }
    }
}

/// A model and its settings, as a scenario file gives them.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// The question that it asks.
    pub title: Option<String>,
    /// The name of a built-in model, the path of a script, or a program's command.
    pub model: Entry,
    /// Where a model that is a file or a program is looked for.
    pub folder: PathBuf,
    /// The level that lies over the model's defaults.
    pub settings: Settings,
}

impl Scenario {
    /// Finds the model in the catalog, or loads it from [`Self::folder`].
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
