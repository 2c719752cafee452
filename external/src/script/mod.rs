//! A model in a Luau file.

mod loops;
mod machine;
mod math;
mod plain_syntax;
mod upvalues;
mod watchdog;

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use starbalance_sim::dice::rare;
use starbalance_sim::{Batch, Conflict, Fault, Luck, Prepared, Replay, Schema, Simulator, caller};

use crate::Source;
use crate::declared::{at_seed, plain};
use machine::{CHUNK, MAX_MEMORY_BYTES, Machine, compile};
use watchdog::stopped;

/// The size of the largest script file that is read.
pub const MAX_SCRIPT_BYTES: u64 = 1 << 20;
const LONGEST_MESSAGE: usize = 1000;

struct Code {
    /// As the user named it.
    path: String,
    bytecode: Vec<u8>,
    schema: Schema,
    play_line: usize,
    source: String,
}

/// A model written in Luau. Each thread plays it in a sandboxed virtual machine of its own.
pub struct Script(Arc<Code>);

thread_local! {
    /// The machine of the script that this thread played last, with its source.
    static MACHINE: RefCell<Option<(Arc<Code>, Box<Machine>)>> = const { RefCell::new(None) };
}

fn cause(error: &mlua::Error) -> &mlua::Error {
    match error {
        mlua::Error::CallbackError { cause: inner, .. } => cause(inner),
        own => own,
    }
}

/// `file:line: what went wrong`
fn explained(path: &str, error: &mlua::Error, play_line: Option<usize>) -> String {
    let whole = error.to_string();
    let said = match cause(error) {
        mlua::Error::MemoryError(_) => format!(
            "this needs more than the {} MiB of memory that a run has.",
            MAX_MEMORY_BYTES >> 20
        ),
        mlua::Error::RuntimeError(text) | mlua::Error::SyntaxError { message: text, .. } => {
            text.clone()
        }
        other => other.to_string(),
    };
    let said = said.split("\nstack traceback").next().unwrap_or_default();
    let (place, rest) = said.split_once(": ").unwrap_or_default();
    // A message starts with a file and a line. If that file is not the script, the script's first line
    // in the traceback is used instead.
    let own =
        place.strip_prefix(CHUNK).unwrap_or(place).trim_start_matches(':').parse::<usize>().ok();
    let traced = whole
        .split(&format!("{CHUNK}:"))
        .skip(1)
        .find_map(|rest| rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok());
    let said = match if own.is_some() || place.starts_with("starbalance:") { rest } else { said } {
        "attempt to modify a readonly table" => {
            "a run cannot change a global, a parameter or a table from outside `play`, since the next run would see it. Use a local, or table.clone."
        }
        said if said.starts_with("table: 0x") => "`error` was given a table. Give it text.",
        said => said,
    };
    let line = own.or(traced).or(play_line).map(|line| format!(":{line}")).unwrap_or_default();
    let stop = if said.ends_with(['.', '?', '!']) { "" } else { "." };
    format!("{path}{line}: {}{stop}", plain(said, LONGEST_MESSAGE))
}

impl Script {
    /// Compiles a script and runs its declarations. `path` is not read; it only names the model and its
    /// errors.
    pub fn load(path: &Path, text: &str) -> Result<Self, String> {
        let shown = path.display().to_string();
        let failed = |error| explained(&shown, &error, None);
        let bytecode = compile(text).map_err(failed)?;
        let Machine { schema, play_line, .. } =
            Machine::start(&bytecode, &shown).map_err(failed)?;
        // Git may have changed the line ends on another machine, and a merge must not mind.
        let source =
            Source::Script { name: schema.name.clone(), text: text.replace("\r\n", "\n") }.text();
        Ok(Self(Arc::new(Code { path: shown, bytecode, schema, play_line, source })))
    }
}

impl Simulator for Script {
    fn schema(&self) -> &Schema {
        &self.0.schema
    }

    fn source(&self) -> Option<&str> {
        Some(&self.0.source)
    }

    fn luck(&self) -> Luck {
        Luck::Script
    }

    fn prepare(&self, values: &[f64]) -> Result<Box<dyn Prepared>, Conflict> {
        Ok(Box::new(Ready { code: Arc::clone(&self.0), values: values.to_vec() }))
    }
}

struct Ready {
    code: Arc<Code>,
    values: Vec<f64>,
}

impl Ready {
    /// Calls `run` for each seed, on a machine that is set up for it.
    fn each_seed(
        &self,
        seeds: Range<u64>,
        mut run: impl FnMut(&Machine, u64) -> mlua::Result<()>,
    ) -> Result<(), Fault> {
        let Code { path, bytecode, schema, play_line, .. } = &*self.code;
        let (mut current_seed, restore_sampling) = (seeds.start, rare::restorer());
        let mut run = |machine: &Machine, seed| {
            current_seed = seed;
            run(machine, seed)
        };
        let mut played = self
            .on_threads_machine(|machine| seeds.clone().try_for_each(|seed| run(machine, seed)));
        // Garbage from earlier runs may have used up the memory, so each seed is tried again on a new
        // machine.
        if matches!(played.as_ref().map_err(cause), Err(mlua::Error::MemoryError(_))) {
            restore_sampling();
            played = seeds.into_iter().try_for_each(|seed| {
                // These machines live too briefly for their watchdogs to notice a stop, so it is checked
                // here.
                if caller::is_stopped() {
                    return Err(stopped());
                }
                let mut machine = Machine::start(bytecode, path)?;
                machine.set_up(&self.values).and_then(|()| run(&machine, seed))
            });
        }
        played.map_err(|error| Fault {
            message: format!(
                "{} {}",
                explained(path, &error, Some(*play_line)),
                at_seed("".as_ref(), path, schema, &self.values, current_seed)
            ),
            is_bad_input: true,
        })
    }

    /// Calls `job` with this thread's machine, which is started if need be. A machine that failed is not
    /// used again.
    fn on_threads_machine(
        &self,
        job: impl FnOnce(&Machine) -> mlua::Result<()>,
    ) -> mlua::Result<()> {
        let Code { path, bytecode, source, .. } = &*self.code;
        let is_ours =
            |(code, _): &(Arc<Code>, _)| Arc::ptr_eq(code, &self.code) || code.source == *source;
        let (code, mut machine) = match MACHINE.take().filter(is_ours) {
            Some(loaded) => loaded,
            None => (Arc::clone(&self.code), Machine::start(bytecode, path)?.for_many_runs()?),
        };
        machine.set_up(&self.values)?;
        job(&machine)?;
        MACHINE.set(Some((code, machine)));
        Ok(())
    }
}

impl Prepared for Ready {
    fn play(&self, seeds: Range<u64>, batch: &mut Batch) {
        let mut row = vec![0.0; self.code.schema.metrics.len()];
        let (first, columns) = (seeds.start, batch.start(seeds.clone(), row.len()));
        let played = self.each_seed(seeds, |machine, seed| {
            machine.play(seed, false, &mut row)?;
            let run = (seed - first) as usize;
            columns.iter_mut().zip(&row).for_each(|(column, &value)| column[run] = value);
            Ok(())
        });
        batch.fault = played.err();
    }

    fn replay(&self, seed: u64) -> Replay {
        let (mut metrics, mut events) =
            (vec![f64::NAN; self.code.schema.metrics.len()], Vec::new());
        let played = self.each_seed(seed..seed + 1, |machine, seed| {
            let outcome = machine.play(seed, true, &mut metrics);
            events = machine.take_events();
            outcome
        });
        Replay { events, metrics, fault: played.err() }
    }
}
