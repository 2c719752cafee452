//! Models that are not compiled in: a Luau script, or another program. Both are a
//! [`Simulator`] like any other.

#![warn(missing_docs)]

mod declared;
mod program;
mod script;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use starbalance_sim::Simulator;

pub use program::{PREFIX, Program, exit};
pub use script::{MAX_SCRIPT_BYTES, Script};

/// What [`Simulator::source`] holds.
#[derive(Serialize, Deserialize)]
enum Source {
    Script { name: String, text: String },
    Program { command: String, declaration: String },
}

impl Source {
    fn text(&self) -> String {
        serde_json::to_string(self).expect("it is only text")
    }
}

/// Rebuilds a model from its [`Simulator::source`]. A program is rebuilt from its declaration alone, and
/// is never started.
pub fn restore(source: &str) -> Result<Arc<dyn Simulator>, String> {
    match serde_json::from_str(source).map_err(|error| format!("the model is damaged: {error}."))? {
        Source::Script { name, text } => Ok(Arc::new(Script::load(name.as_ref(), &text)?)),
        Source::Program { command, declaration } => {
            Ok(Arc::new(Program::absent(&command, &declaration)?))
        }
    }
}
