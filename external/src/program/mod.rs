//! A model that is another program, spoken to in JSON Lines.

mod named_files;
mod process;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use starbalance_sim::{Batch, Conflict, Fault, Luck, Prepared, Replay, Schema, Simulator};

use crate::Source;
use crate::declared::{Declared, Reported, at_seed, logged, measured, plain, setting};
use named_files::NamedFiles;
use process::Process;
pub use process::exit;

/// What comes before the command, where a model is named.
pub const PREFIX: &str = "program:";
const PROTOCOL: u32 = 1;
const BATCH_SEEDS: u64 = 64;
const USUAL_SECONDS: f64 = 30.0;

/// The program's first line.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Declaration {
    protocol: u32,
    about: Option<String>,
    #[serde(default)]
    parameters: Map<String, Value>,
    metrics: Map<String, Value>,
    timeout: Option<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reply {
    seed: u64,
    metrics: Map<String, Value>,
    #[serde(default)]
    events: Vec<String>,
}

struct Shared {
    /// As the user wrote it.
    command: String,
    /// Its words and the folder to start it in. None if it may not be started.
    launch: Option<(Vec<String>, PathBuf)>,
    files: NamedFiles,
    declaration: Vec<u8>,
    schema: Schema,
    seconds: f64,
    source: String,
    /// The processes that wait for work. A thread takes one for each batch, so there are never more than
    /// threads.
    idle: Mutex<Vec<Process>>,
}

/// A model that runs in other processes, which read requests and write results as JSON Lines.
pub struct Program(Arc<Shared>);

fn parse<T: DeserializeOwned>(line: &[u8]) -> Result<T, String> {
    serde_json::from_slice(line).map_err(|error| {
        format!(
            "the program wrote `{}`, which is not of the protocol: {error}.",
            plain(&String::from_utf8_lossy(line), 80)
        )
    })
}

fn launched((words, folder): &(Vec<String>, PathBuf)) -> Result<(Process, Vec<u8>), String> {
    let mut process = Process::start(words, folder)
        .map_err(|error| format!("cannot start `{}`: {error}.", words[0]))?;
    let declaration = process.reply(USUAL_SECONDS)?;
    Ok((process, declaration))
}

impl Program {
    /// Starts the program in `folder` and reads its declaration. `command` is split as a shell would
    /// split it, but no shell runs it.
    pub fn start(command: &str, folder: &Path) -> Result<Self, String> {
        let start = || {
            let words = shlex::split(command)
                .filter(|words| !words.is_empty())
                .ok_or("this is not a command.")?;
            let files = NamedFiles::of(&words, folder);
            let launch = (words, folder.to_owned());
            let (process, declaration) = launched(&launch)?;
            Self::declared(command, declaration, Some(launch), files, vec![process])
        };
        start().map_err(|why| format!("{PREFIX}{command}: {why}"))
    }

    /// A program that is known only by its declaration. That is enough to read its stored results, but
    /// not to play it.
    pub(crate) fn absent(command: &str, declaration: &str) -> Result<Self, String> {
        Self::declared(command, declaration.into(), None, NamedFiles::default(), Vec::new())
    }

    fn declared(
        command: &str,
        declaration: Vec<u8>,
        launch: Option<(Vec<String>, PathBuf)>,
        files: NamedFiles,
        idle: Vec<Process>,
    ) -> Result<Self, String> {
        let Declaration { protocol, about, parameters, metrics, timeout } = parse(&declaration)?;
        if protocol != PROTOCOL {
            return Err(format!(
                "the program speaks protocol {protocol}, and this version knows {PROTOCOL}."
            ));
        }
        let mut declared = Declared::new(&format!("{PREFIX}{command}"), "a program", BATCH_SEEDS);
        about.iter().for_each(|text| declared.about(text));
        parameters.iter().try_for_each(|(name, fields)| declared.parameter(name, fields))?;
        metrics.iter().try_for_each(|(name, fields)| declared.metric(name, fields))?;
        let source = Source::Program {
            command: command.to_owned(),
            declaration: String::from_utf8_lossy(&declaration).into(),
        };
        Ok(Self(Arc::new(Shared {
            command: command.to_owned(),
            schema: declared.finish()?,
            seconds: timeout.unwrap_or(USUAL_SECONDS),
            source: source.text(),
            idle: Mutex::new(idle),
            launch,
            files,
            declaration,
        })))
    }
}

impl Simulator for Program {
    fn schema(&self) -> &Schema {
        &self.0.schema
    }

    fn source(&self) -> Option<&str> {
        Some(&self.0.source)
    }

    fn folder(&self) -> Option<PathBuf> {
        Path::new(".").join(&self.0.launch.as_ref()?.1).canonicalize().ok()
    }

    fn file_checksums(&self) -> Vec<(String, u32)> {
        self.0.files.checksums()
    }

    fn luck(&self) -> Luck {
        Luck::Unknown
    }

    fn prepare(&self, values: &[f64]) -> Result<Box<dyn Prepared>, Conflict> {
        Ok(Box::new(Ready { program: Arc::clone(&self.0), values: values.to_vec() }))
    }
}

impl Shared {
    fn idle(&self) -> std::sync::MutexGuard<'_, Vec<Process>> {
        self.idle.lock().expect("nothing panics with the lock")
    }

    fn process(&self) -> Result<Process, String> {
        if let Some(process) = self.idle().pop() {
            return Ok(process);
        }
        let (process, declaration) = launched(
            self.launch
                .as_ref()
                .ok_or("only a command line that names or allows a program starts it.")?,
        )?;
        let is_same = declaration == self.declaration;
        is_same.then_some(process).ok_or_else(|| {
            "the program's first line has changed since it was first started.".to_owned()
        })
    }

    fn row(&self, seed: u64, line: &[u8]) -> Result<(Vec<f64>, Vec<String>), String> {
        let Reply { seed: answered, metrics, events } = parse(line)?;
        if answered != seed {
            return Err(format!("the program answered for seed {answered} out of turn."));
        }
        if let Some(stray) = metrics
            .keys()
            .find(|name| self.schema.metrics.iter().all(|metric| metric.name != **name))
        {
            return Err(format!(
                "the program gave `{}`, which it has not declared as a metric.",
                plain(stray, 80)
            ));
        }
        let reported = |name: &str| match metrics.get(name) {
            None | Some(Value::Null) => Reported::Nothing,
            Some(Value::Bool(flag)) => Reported::Flag(*flag),
            Some(other) => other.as_f64().map_or(Reported::Other, Reported::Number),
        };
        let row = self.schema.metrics.iter().map(|metric| measured(metric, reported(&metric.name)));
        Ok((row.collect::<Result<_, _>>()?, events))
    }
}

struct Ready {
    program: Arc<Shared>,
    values: Vec<f64>,
}

impl Ready {
    /// Hands each run to `take`. A process that has failed is not used again.
    fn ask(
        &self,
        seeds: Range<u64>,
        log: bool,
        mut take: impl FnMut(u64, Vec<f64>, Vec<String>),
    ) -> Result<(), Fault> {
        let program = &*self.program;
        let failed = |seed: u64, why: String| {
            let study = format!("{PREFIX}{}", program.command);
            let folder =
                program.launch.as_ref().map_or("".as_ref(), |(_, folder)| folder.as_path());
            Fault {
                message: format!(
                    "{study}: {why} {}",
                    at_seed(folder, &study, &program.schema, &self.values, seed)
                ),
                is_bad_input: false,
            }
        };
        let mut process = program.process().map_err(|why| failed(seeds.start, why))?;
        let request = json!({ "parameters": setting(&program.schema, &self.values), "seeds": seeds.clone().collect::<Vec<_>>(), "log": log });
        process.request(request.to_string());
        for seed in seeds {
            let reply = process.reply(program.seconds).and_then(|line| program.row(seed, &line));
            let (row, events) = reply.map_err(|why| failed(seed, why))?;
            take(seed, row, events);
        }
        program.idle().push(process);
        Ok(())
    }
}

impl Prepared for Ready {
    fn play(&self, seeds: Range<u64>, batch: &mut Batch) {
        let (first, columns) =
            (seeds.start, batch.start(seeds.clone(), self.program.schema.metrics.len()));
        let record = |seed: u64, row: Vec<f64>, _| {
            columns
                .iter_mut()
                .zip(row)
                .for_each(|(column, value)| column[(seed - first) as usize] = value);
        };
        batch.fault = self.ask(seeds, false, record).err();
    }

    fn replay(&self, seed: u64) -> Replay {
        let (mut metrics, mut events) =
            (vec![f64::NAN; self.program.schema.metrics.len()], Vec::new());
        let keep = |_, row, told: Vec<String>| {
            metrics = row;
            events = told.iter().map(|text| logged(text)).collect();
        };
        let fault = self.ask(seed..seed + 1, true, keep).err();
        Replay { events, metrics, fault }
    }
}
