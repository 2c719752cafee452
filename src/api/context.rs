//! What a command has of the front end that called it.

use std::path::{Path, PathBuf};

use starbalance_analysis::run::shard::Cluster;
use starbalance_analysis::settings::{Entry, Given};
use starbalance_analysis::{BadInput, Control, Hint, Origin, RunError};
use starbalance_sim::Catalog;

use super::error::{Error, FrontEnd};
use super::outcome::Format;
use super::progress;
use super::served::ServedFolder;
use super::values::{Assignment, Figure};
use crate::external;

/// The models, the files and the user that a request is answered for.
#[derive(Clone)]
pub struct Context<'a> {
    /// The models that are compiled in.
    pub catalog: &'a Catalog,
    /// Stops the job from another thread.
    pub control: &'a Control,
    /// Decides how messages name the request's fields.
    pub front_end: FrontEnd,
    /// The form in which the answer will be shown first.
    pub format: Format,
    /// Takes what the user should know before the answer comes.
    pub tell: &'a (dyn Fn(&str) + Sync),
    /// Whether `run` keeps its rows in memory, when it has no folder for them.
    pub keeps_runs: bool,
    /// Where `run` plays, if not here.
    pub cluster: Option<&'a dyn Cluster>,
    /// With this, a request may read only the files in it, and may write none and start no program.
    pub served: Option<&'a ServedFolder>,
}

/// 0 threads are all cores.
pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Error::broken(format!("cannot start the threads: {error}")))
}

impl<'a> Context<'a> {
    /// For a caller in Rust, with the user's own rights.
    pub fn new(catalog: &'a Catalog, control: &'a Control) -> Self {
        Self {
            catalog,
            control,
            front_end: FrontEnd::Fields,
            format: Format::Table,
            tell: &|_| {},
            keeps_runs: false,
            cluster: None,
            served: None,
        }
    }

    /// The catalog, with scripts and perhaps programs as models too.
    pub(crate) fn models(&self, allows_programs: bool) -> Catalog {
        match self.served {
            Some(served) => served.catalog.clone(),
            None => external::with_external_models(self.catalog, allows_programs),
        }
    }

    /// Advice in the form of a [`Hint`], worded for this front end.
    pub(super) fn advice(&self, hint: impl Into<String>) -> String {
        self.front_end.word(&Hint(hint.into()))
    }

    pub(super) fn origin(&self, field: &str, typed: impl ToString) -> Origin {
        self.front_end.origin(field, None, &typed.to_string())
    }

    /// For a fault of the file that `field` names: says which field it was.
    pub(super) fn blame(&self, field: &str, path: &Path, fault: BadInput) -> BadInput {
        let is_about_it =
            fault.place == Origin::of(path) && self.front_end == FrontEnd::CommandLine;
        BadInput {
            place: if is_about_it { self.origin(field, path.display()) } else { fault.place },
            ..fault
        }
    }

    pub(super) fn entry(&self, field: &str, given: &Option<Figure>) -> Option<Entry> {
        given.as_ref().map(|figure| Entry::new(field, figure, &self.origin(field, figure).0))
    }

    /// The value of a field, if it has one, as `parse` reads it.
    pub(super) fn read<T>(
        &self,
        field: &str,
        given: &Option<Figure>,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Result<Option<T>, BadInput> {
        self.entry(field, given).map(|entry| entry.parse(parse)).transpose()
    }

    /// A name alone gets an empty value.
    pub(super) fn names_or_entries(&self, field: &str, given: &[Assignment]) -> Vec<Entry> {
        let entry = |each: &Assignment| Entry {
            name: each.name.clone(),
            value: each.value.clone().unwrap_or(Given::One(String::new())),
            origin: self.front_end.origin(field, Some(&each.name), &each.to_string()),
        };
        given.iter().map(entry).collect()
    }

    /// Refuses a name alone.
    pub(crate) fn entries(
        &self,
        field: &str,
        given: &[Assignment],
    ) -> Result<Vec<Entry>, BadInput> {
        match given.iter().find(|each| each.value.is_none()) {
            Some(bare) => {
                Err(self.origin(field, bare).fault("write NAME=VALUE, with an equals sign."))
            }
            None => Ok(self.names_or_entries(field, given)),
        }
    }

    /// The path at which to read a file that a request names.
    pub(super) fn readable(&self, field: &str, path: &Path) -> Result<PathBuf, BadInput> {
        self.served.map_or(Ok(path.to_owned()), |served| served.file(field, path))
    }

    /// Refuses a field that the service must not obey, if it `is_given`.
    pub(super) fn expect_local(&self, field: &str, is_given: bool) -> Result<(), BadInput> {
        match self.served.filter(|_| is_given) {
            Some(_) => Err(self.origin(field, "").fault("the service does not take this field.")),
            None => Ok(()),
        }
    }

    /// Does a job of at most about `runs`, with a progress bar on the command line.
    pub(super) fn watched<T>(
        &self,
        runs: u64,
        job: impl FnOnce(&Control) -> Result<T, RunError>,
    ) -> Result<T, Error> {
        let (job, has_bar) = (|| job(self.control), self.front_end == FrontEnd::CommandLine);
        Ok(if has_bar { progress::watching(self.control, runs, job) } else { job() }?)
    }
}
