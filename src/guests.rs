//! Finding the script or the program that a user names as a model.

use std::path::Path;
use std::sync::Arc;

use starbalance_analysis::input::read_text;
use starbalance_guests::{ENDING, MAX_SCRIPT_BYTES, PREFIX, Program, Script};
use starbalance_sim::Catalog;
use starbalance_sim::catalog::{Loader, Opened};

use crate::scenarios;

struct Guests {
    allows_programs: bool,
}

pub fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(ENDING))
}

pub fn is_program(name: &str) -> bool {
    name.starts_with(PREFIX)
}

/// The catalog, with scripts as models too. Programs run with all the user's rights, so only the user may allow them.
pub fn welcoming(catalog: &Catalog, allows_programs: bool) -> Catalog {
    catalog.clone().with_loader(Arc::new(Guests { allows_programs }))
}

fn script(path: &Path) -> Result<Script, String> {
    match scenarios::shipped_text(path).filter(|_| !path.exists()) {
        Some(text) => Script::load(path, text),
        None => Script::load(path, &read_text(path, MAX_SCRIPT_BYTES).map_err(|fault| fault.0)?),
    }
}

impl Loader for Guests {
    fn open(&self, name: &str, folder: &Path) -> Option<Opened> {
        match name.strip_prefix(PREFIX) {
            Some(command) if self.allows_programs => {
                Some(Program::start(command, folder).map(|program| Arc::new(program) as _))
            }
            Some(command) => Some(Err(format!(
                "this would start `{command}` with all your rights. If you trust it, add --allow-programs on the command line; the service never starts one."
            ))),
            None => is_script(name.as_ref())
                .then(|| script(&folder.join(name)).map(|script| Arc::new(script) as _)),
        }
    }

    fn restore(&self, source: &str) -> Opened {
        starbalance_guests::restore(source)
    }
}
