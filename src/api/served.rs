//! What a request may name: the models, and the files of the served folder.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use starbalance_analysis::Origin;
use starbalance_analysis::{BadInput, Scenario};
use starbalance_sim::Catalog;
use starbalance_store::{has_ending, is_scenario};

use crate::external::{self, is_script};
use crate::scenarios::{self, is_hidden};

const LARGEST_LISTED: u64 = 1 << 20;

/// The folder of the service. A request reaches no file outside it.
pub struct ServedFolder {
    pub(crate) catalog: Catalog,
    /// As the user typed it.
    folder: PathBuf,
    root: PathBuf,
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Files {
    /// Those in the served folder.
    scenarios: Vec<String>,
    scripts: Vec<String>,
    rules: Vec<String>,
    /// The scenarios and scripts that are built in, and that no file hides.
    shipped: Vec<String>,
}

fn has_our_ending(path: &Path) -> bool {
    is_script(path) || has_ending(path, &["toml", "csv", "tsv", "xlsx"])
}

impl ServedFolder {
    pub(crate) fn open(catalog: &Catalog, folder: PathBuf) -> Result<Self, BadInput> {
        let root = folder.canonicalize().ok().filter(|root| root.is_dir());
        let root = root.ok_or_else(|| Origin::of(&folder).fault("there is no such folder."))?;
        Ok(Self { catalog: external::serving(catalog, &folder), folder, root })
    }

    /// None for whatever is not a file of ours inside the folder, also by way of a link.
    fn find(&self, name: &str) -> Option<PathBuf> {
        let is_plain =
            |part: Component| matches!(part, Component::Normal(name) if !is_hidden(name));
        let is_fit = |path: &&Path| path.components().all(is_plain) && has_our_ending(path);
        let path = Some(Path::new(name)).filter(is_fit)?;
        let real = self.root.join(path).canonicalize().ok()?;
        let shown =
            if self.folder == Path::new(".") { path.to_owned() } else { self.folder.join(path) };
        (real.strip_prefix(&self.root).is_ok_and(|inner| is_fit(&inner)) && real.is_file())
            .then_some(shown)
    }

    /// The name by which a request could ask for a file, if it could.
    pub(crate) fn name_of(&self, path: &Path) -> Option<String> {
        let real = path.canonicalize().ok()?;
        let name = real.strip_prefix(&self.root).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/");
        self.find(&name).map(|_| name)
    }

    /// A name for a new rules file, which would replace none of the user's.
    pub(crate) fn unused_rules_name(&self) -> String {
        let numbered = (2..).map(|number| format!("rules-{number}.toml"));
        let mut names = ["rules.toml".to_owned()].into_iter().chain(numbered);
        names.find(|name| !self.root.join(name).exists()).expect("the names never end")
    }

    fn missing(field: &str, name: &str) -> BadInput {
        Origin(field.to_owned())
            .fault(format!("the served folder has no file `{name}` that a request may name."))
    }

    /// A model that is compiled in, or a script, with its name for a command line.
    pub(crate) fn model(&self, name: &str) -> Result<(Scenario, PathBuf), BadInput> {
        let is_shipped = || scenarios::shipped_scripts().any(|(path, _)| path == name);
        let name = match self.find(name) {
            _ if !is_script(name.as_ref()) => self
                .catalog
                .find(name)
                .map_err(|why| Origin("model".to_owned()).fault(why))?
                .schema()
                .name
                .clone(),
            Some(path) => path.display().to_string(),
            None if is_shipped() && !Path::new(name).exists() => name.to_owned(),
            None => return Err(Self::missing("model", name)),
        };
        Ok((Scenario::of_model(&name), name.into()))
    }

    /// With its path for a command line.
    pub(crate) fn scenario(&self, name: &str) -> Result<(Scenario, PathBuf), BadInput> {
        if let Some(path) = self.find(name) {
            return Ok((starbalance_store::read_scenario(&path)?, path));
        }
        let (path, text) = scenarios::shipped()
            .find(|(path, _)| path == name)
            .ok_or_else(|| Self::missing("scenario", name))?;
        Ok((starbalance_store::parse_scenario(path.as_ref(), text)?, path.into()))
    }

    /// A scenario if it is named as one, and else a model.
    pub(crate) fn study(&self, name: &str) -> Result<(Scenario, PathBuf), BadInput> {
        if has_ending(name.as_ref(), &["toml"]) { self.scenario(name) } else { self.model(name) }
    }

    /// The path of a file that the request's `field` names.
    pub(crate) fn file(&self, field: &str, name: &Path) -> Result<PathBuf, BadInput> {
        let name = name.to_string_lossy();
        self.find(&name).ok_or_else(|| Self::missing(field, &name))
    }

    pub(crate) fn files(&self) -> Files {
        let mut files = Files::default();
        for entry in scenarios::nearby(&self.root).filter(|entry| has_our_ending(entry.path())) {
            let name = entry
                .path()
                .strip_prefix(&self.root)
                .unwrap_or(entry.path())
                .to_string_lossy()
                .replace(MAIN_SEPARATOR, "/");
            let is_small =
                |path: &PathBuf| path.metadata().is_ok_and(|file| file.len() <= LARGEST_LISTED);
            let Some(path) = self.find(&name).filter(is_small) else { continue };
            // A file with a fault is listed too, so that choosing it tells the fault.
            if is_script(&path) {
                files.scripts.push(name);
            } else if is_scenario(&path).unwrap_or(true) {
                files.scenarios.push(name);
            } else if starbalance_store::read_rules(&path).is_ok_and(|rules| {
                let mut entries = rules.entries.iter().chain(&rules.described).peekable();
                entries.peek().is_none() || entries.any(|entry| entry.name.contains('.'))
            }) {
                files.rules.push(name);
            }
        }
        files.shipped = scenarios::shipped()
            .chain(scenarios::shipped_scripts())
            .map(|(path, _)| path)
            .filter(|path| self.find(path).is_none())
            .collect();
        files
    }
}
