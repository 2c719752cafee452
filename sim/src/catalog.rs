//! The list of models that users can name.

use std::path::Path;
use std::sync::Arc;

use crate::batch::{Schema, Simulator};
use crate::games::galarchy::models as galarchy;
use crate::games::{forum, outer_space, starflight::models as starflight};
use crate::model::{Model, simulator};
use crate::names;
use crate::parameter::Parameter;

/// A model, or a message for the user on why it could not be opened.
pub type Opened = Result<Arc<dyn Simulator>, String>;

/// Makes the models that are not compiled in.
pub trait Loader: Send + Sync {
    /// Loads a model, or returns none if the name is not of a kind that it loads. A path is relative to `folder`.
    fn open(&self, name: &str, folder: &Path) -> Option<Opened>;

    /// Loads the models in the working directory and in `folder` that may declare `constant`.
    fn neighbours(&self, constant: &str, folder: Option<&Path>) -> Vec<Opened>;

    /// Makes a model again from its [`Simulator::source`].
    fn restore(&self, source: &str) -> Opened;
}

/// The models that a command can choose from, and a way to load others.
#[derive(Clone, Default)]
pub struct Catalog {
    models: Vec<Arc<dyn Simulator>>,
    loader: Option<Arc<dyn Loader>>,
}

impl Catalog {
    /// All the built-in models.
    pub fn shipped() -> Self {
        Self::default()
            .with::<starflight::training::Training>()
            .with::<starflight::repair::Repair>()
            .with::<starflight::weather::Weather>()
            .with::<starflight::barter::Barter>()
            .with::<starflight::combat::Combat>()
            .with::<starflight::towing::Towing>()
            .with::<starflight::healing::Healing>()
            .with::<starflight::outfit::Outfit>()
            .with::<starflight::star_system::Survey>()
            .with::<starflight::expedition::Expedition>()
            .with::<starflight::diplomacy::Diplomacy>()
            .with::<starflight::voyage::Voyage>()
            .with::<starflight::campaign::Campaign>()
            .with::<galarchy::fleet_battle::FleetBattle>()
            .with::<galarchy::galactic_war::GalacticWar>()
            .with::<outer_space::galaxy::Galaxy>()
            .with::<forum::duel::Duel>()
            .with::<forum::skirmish::Skirmish>()
            .with::<forum::cargo_run::CargoRun>()
    }

    /// Adds a model that is written in Rust.
    pub fn with<M: Model>(mut self) -> Self {
        self.models.push(simulator::<M>());
        self
    }

    /// Lets [`Self::open`] hand names such as a script's path to `loader`.
    pub fn with_loader(self, loader: Arc<dyn Loader>) -> Self {
        Self { loader: Some(loader), ..self }
    }

    /// A copy that lists `model` first if it was loaded, so that a rules file may set its constants
    /// and is checked against its ranges.
    pub fn knowing(&self, model: &Arc<dyn Simulator>) -> Self {
        let mut catalog = self.clone();
        catalog.models.splice(..0, model.source().map(|_| Arc::clone(model)));
        catalog
    }

    /// Adds [`Loader::neighbours`] last, so that one rules file can serve them all. Returns why one did not load.
    pub fn add_neighbours(&mut self, constant: &str, folder: Option<&Path>) -> Option<String> {
        let found = self.loader.as_ref()?.neighbours(constant, folder);
        self.models.extend(found.iter().flatten().cloned());
        found.into_iter().find_map(Result::err)
    }

    /// Asks the loader for a model, and falls back on [`Self::find`] if the name is not of its kind.
    pub fn open(&self, typed: &str, folder: &Path) -> Opened {
        self.loader
            .as_ref()
            .and_then(|loader| loader.open(typed, folder))
            .unwrap_or_else(|| self.find(typed))
    }

    /// The model that had this name and this source.
    pub fn restore(&self, name: &str, source: Option<&str>) -> Opened {
        source
            .zip(self.loader.as_ref())
            .map_or_else(|| self.find(name), |(source, loader)| loader.restore(source))
    }

    /// The models in the order in which they were added.
    pub fn models(&self) -> &[Arc<dyn Simulator>] {
        &self.models
    }

    /// The schema of each of [`Self::models`].
    pub fn schemas(&self) -> impl Iterator<Item = &Schema> {
        self.models.iter().map(|model| model.schema())
    }

    /// A listed model, by its name as a user typed it. The error suggests the nearest name.
    pub fn find(&self, typed: &str) -> Result<Arc<dyn Simulator>, String> {
        let known: Vec<&str> = self.schemas().map(|schema| schema.name.as_str()).collect();
        names::find(typed, &known, "a model").map(|index| Arc::clone(&self.models[index]))
    }

    /// The parameters of every model; one that several read comes once for each.
    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.schemas().flat_map(|schema| &schema.parameters)
    }

    /// The names of the models that read a parameter.
    pub fn readers(&self, name: &str) -> Vec<&str> {
        let reading = self.schemas().filter(|schema| schema.parameter_index(name).is_some());
        reading.map(|schema| schema.name.as_str()).collect()
    }
}
