//! `manifest.json`: all that it takes to repeat a result, and the list of the files that are ours.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use starbalance_analysis::check::Verdict;
use starbalance_analysis::run::Shard;
use starbalance_analysis::{BadInput, Origin};

use crate::rows::RawFormat;

/// The manifest's own file.
pub const MANIFEST: &str = "manifest.json";
/// The summary of a run.
pub const SUMMARY: &str = "summary.csv";
/// The verdicts of a check, for CI.
pub const JUNIT: &str = "junit.xml";
/// The report.
pub const REPORT: &str = "report.html";
/// All that the report shows, for `report` to rebuild it from.
pub const PAGE: &str = "report.json";
/// Where a job keeps its files until all are whole.
pub(crate) const STAGING_DIR: &str = ".starbalance-work";

const PROGRAM: &str = "starbalance";
const FORMAT_VERSION: u64 = 1;

/// What a folder holds. Before a run has any files, it says what the run is for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Manifest {
    program: String,
    pub(crate) version: String,
    format_version: u64,
    /// False for a stopped run, for a shard, and while files are moved in.
    pub complete: bool,
    /// The files that we wrote, and may delete.
    pub files: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<String>,
    /// The part of the study that a shard holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// The format of the rows, for a shard or for work in progress.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<RawFormat>,
    /// What chose the number of seeds, for work in progress.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub precision: Vec<String>,
    /// Only that of a check has these.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdicts: Option<Vec<Verdict>>,
    /// The model, its seeds and its parameters.
    #[serde(flatten)]
    pub(crate) study: Map<String, Value>,
    /// The size of each file but the pages.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    bytes: BTreeMap<String, u64>,
}

fn size(file: &Path) -> Option<u64> {
    Some(file.metadata().ok()?.len())
}

impl Manifest {
    /// For a result of `command` that is not complete yet.
    pub fn new(command: &str, study: Map<String, Value>) -> Self {
        Self { command: Some(command.to_owned()), study, ..Self::claiming(Vec::new()) }
    }

    /// One that says only which files are ours, and that they are no result.
    pub(crate) fn claiming(files: Vec<String>) -> Self {
        let (program, version) = (PROGRAM.to_owned(), env!("CARGO_PKG_VERSION").to_owned());
        Self { program, version, format_version: FORMAT_VERSION, files, ..Self::default() }
    }

    /// With the list of these files, and the sizes that they have in `folder`.
    pub(crate) fn listing(self, files: &[String], folder: &Path) -> Self {
        // The pages depend on how the command was typed, and `report` may make them anew.
        let data = files.iter().filter(|file| !file.ends_with(".html") && !file.ends_with(PAGE));
        let bytes = data.filter_map(|file| Some((file.clone(), size(&folder.join(file))?)));
        Self { files: files.to_vec(), bytes: bytes.collect(), ..self }
    }

    pub(crate) fn read(file: &Path) -> Result<Self, String> {
        let bytes =
            fs::read(file).map_err(|error| format!("cannot read {MANIFEST}: {}.", error.kind()))?;
        let mut found: Self = serde_json::from_slice(&bytes)
            .map_err(|error| format!("{MANIFEST} is not that of a result: {error}."))?;
        // These files get deleted, so an edited list must not reach outside the folder.
        found.files.retain(|file| {
            Path::new(file).components().all(|part| matches!(part, Component::Normal(_)))
        });
        let is_ours = found.program == PROGRAM;
        is_ours.then_some(found).ok_or_else(|| "this is no result of starbalance.".to_owned())
    }

    pub(crate) fn of_folder(folder: &Path) -> Result<Self, String> {
        Self::read(&folder.join(MANIFEST))
    }

    /// That of a result which this version can read, whole or stopped early.
    pub fn of_result(folder: &Path) -> Result<Self, BadInput> {
        let why = match Self::of_folder(folder) {
            Err(_) if folder.join(STAGING_DIR).exists() => {
                "the job in this folder is not finished."
            }
            Err(_) => {
                "this folder holds no result of starbalance: it has no manifest.json of ours."
            }
            Ok(found) if found.format_version > FORMAT_VERSION => {
                "a later version of starbalance wrote this result."
            }
            Ok(found) if found.shard.is_some() => {
                "this is one shard of a run. `starbalance merge` makes a result of them all."
            }
            Ok(found) => return Ok(found),
        };
        Err(Origin::of(folder).fault(why))
    }

    /// As [`Self::of_result`], for a whole result only.
    pub fn of_complete_result(folder: &Path) -> Result<Self, BadInput> {
        let whole = Some(Self::of_result(folder)?).filter(|found| found.complete);
        whole.ok_or_else(|| Origin::of(folder).fault("this result is not complete."))
    }

    /// Whether a file is part of the result.
    pub fn lists(&self, file: &str) -> bool {
        self.files.iter().any(|own| own == file)
    }

    /// Whether it is that of a complete result, or of a shard.
    pub(crate) fn is_whole(&self) -> bool {
        self.complete || self.shard.is_some()
    }

    /// Whether a file of the result is still in its folder, at the size that we wrote.
    pub(crate) fn is_intact(&self, folder: &Path, file: &str) -> bool {
        size(&folder.join(file))
            .is_some_and(|found| self.bytes.get(file).is_none_or(|&own| own == found))
    }
}
