//! Finding the script or the program that a user names as a model.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use starbalance_external::{MAX_SCRIPT_BYTES, PREFIX, Program, Script};
use starbalance_sim::Catalog;
use starbalance_sim::catalog::{Loader, Opened};
use starbalance_store::{has_ending, read_text};

use crate::scenarios;

const SCRIPT_ENDINGS: [&str; 2] = ["luau", "lua"];

struct ExternalModels {
    allows_programs: bool,
    /// The folder that the user works in.
    home: PathBuf,
}

/// Whether a file's ending is that of a script.
pub fn is_script(path: &Path) -> bool {
    has_ending(path, &SCRIPT_ENDINGS)
}

/// Whether a model's name is the command of a program.
pub fn is_program(name: &str) -> bool {
    name.starts_with(PREFIX)
}

/// The catalog, with scripts as models too. Programs run with all the user's rights, so only the user may allow them.
pub fn with_external_models(catalog: &Catalog, allows_programs: bool) -> Catalog {
    catalog.clone().with_loader(Arc::new(ExternalModels { allows_programs, home: ".".into() }))
}

/// As [`with_external_models`], for the service: with no programs, and no look outside its folder.
pub fn serving(catalog: &Catalog, folder: &Path) -> Catalog {
    catalog
        .clone()
        .with_loader(Arc::new(ExternalModels { allows_programs: false, home: folder.to_owned() }))
}

fn script(path: &Path) -> Result<Script, String> {
    match scenarios::shipped_text(path).filter(|_| !path.exists()) {
        Some(text) => Script::load(path, text),
        None => Script::load(
            path,
            &read_text(path, MAX_SCRIPT_BYTES).map_err(|fault| fault.to_string())?,
        ),
    }
}

impl Loader for ExternalModels {
    fn open(&self, name: &str, folder: &Path) -> Option<Opened> {
        match name.strip_prefix(PREFIX) {
            Some(command) if self.allows_programs => {
                Some(Program::start(command, folder).map(|program| Arc::new(program) as _))
            }
            Some(command) => Some(Err(format!(
                "this would start `{command}` with all your rights. If you trust it, allow programs: with --allow-programs on the command line, or allow_programs in Python. The service never starts one."
            ))),
            None => is_script(name.as_ref())
                .then(|| script(&folder.join(name)).map(|script| Arc::new(script) as _)),
        }
    }

    fn neighbours(&self, constant: &str, folder: Option<&Path>) -> Vec<Opened> {
        let system = constant.split('.').next().unwrap_or(constant);
        let elsewhere = folder.filter(|&folder| folder != self.home);
        let files = elsewhere.into_iter().chain([&*self.home]).flat_map(scenarios::nearby);
        let scripts: BTreeSet<PathBuf> = files
            .filter(|file| file.file_type().is_file() && is_script(file.path()))
            .map(walkdir::DirEntry::into_path)
            .collect();
        let own = scripts
            .into_iter()
            .filter_map(|path| Some((read_text(&path, MAX_SCRIPT_BYTES).ok()?, path)));
        let shipped =
            scenarios::shipped_scripts().map(|(path, text)| (text.to_owned(), path.into()));
        let load = |(text, path): (String, PathBuf)| {
            let opened = Script::load(&path, &text).map(|script| Arc::new(script) as _);
            (opened.is_ok() || text.contains(constant)).then_some(opened)
        };
        // A game's own source may be thousands of Luau files, and few are worth loading.
        own.chain(shipped)
            .filter(|(text, _)| text.contains(system) && text.contains("constant"))
            .filter_map(load)
            .collect()
    }

    fn restore(&self, source: &str) -> Opened {
        starbalance_external::restore(source)
    }
}
