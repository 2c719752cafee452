//! The work of a `run` in its folder: starting it, taking it up again, and leaving it as a shard.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use starbalance_analysis::{BadInput, Origin, Study};

use super::{ResultFolder, UNFINISHED, clear_result};
use crate::checkpoint::{Checkpoint, DURABLE, POINTS, PROGRESS, Workplace};
use crate::differences::differences;
use crate::manifest::{Manifest, STAGING_DIR};
use crate::rows::RawFormat;

/// The manifest that says what the work in the staging folder is for.
const SPEC: &str = "order.json";
pub(super) const STUDY: &str = "shard.study";
pub(super) const COMMAND: &str = "shard.command";
pub(super) const ROWS: &str = "shard.rows";

/// The files in the folder of one shard.
pub fn files_of_shard(raw: Option<RawFormat>) -> Vec<String> {
    let files = [STUDY, COMMAND, PROGRESS, POINTS].into_iter().chain(raw.map(|_| ROWS));
    files.map(str::to_owned).collect()
}

fn rows_file(spec: &Manifest) -> Option<&'static str> {
    spec.raw.map(|format| if spec.shard.is_some() { ROWS } else { format.file_name() })
}

fn spec_text(spec: &Manifest) -> String {
    serde_json::to_string(spec).expect("every key is a string")
}

/// What `--resume` finds in a folder.
pub enum ResumeState {
    /// No work on this study.
    Nothing,
    /// Work to go on with.
    Saved(Box<Checkpoint>),
    /// The whole result.
    Finished,
    /// It was finished, but this file is gone or has another size.
    Spoilt(String),
}

/// The seeds that `--precision` chose for the work in a folder, if it was asked for the same.
pub fn chosen_seeds(path: &Path, precision: &[String]) -> Option<u64> {
    let stored = Manifest::read(&path.join(STAGING_DIR).join(SPEC)).ok()?;
    stored.study.get("seeds")?.as_u64().filter(|_| stored.precision == precision)
}

impl ResultFolder {
    /// Refuses work that was done for another run than that of `spec`.
    pub fn resume_state(&self, spec: &Manifest) -> Result<ResumeState, BadInput> {
        let finished = Manifest::of_folder(&self.path).ok().filter(Manifest::is_whole);
        let begun = Manifest::read(&self.aside(SPEC)).ok();
        let changes = begun.as_ref().or(finished.as_ref()).map(|stored| differences(stored, spec));
        if let Some(changes) = changes.filter(|changes| !changes.is_empty()) {
            let why = format!("cannot resume, because the study has changed: {changes}.");
            return Err(Origin::of(&self.path)
                .fault(why)
                .with_hint("Change it back, or leave out <resume>."));
        }
        let same = finished.filter(|stored| differences(stored, spec).is_empty());
        let spoilt_file = |stored: Manifest| {
            stored.files.iter().find(|file| !stored.is_intact(&self.path, file)).cloned()
        };
        match (same.map(spoilt_file), begun) {
            (Some(None), _) => {
                self.forget_work().map_err(|error| self.cannot_write(error))?;
                Ok(ResumeState::Finished)
            }
            (_, Some(_)) => self.saved_work(spec),
            (Some(Some(file)), None) => Ok(ResumeState::Spoilt(file)),
            (None, None) => Ok(ResumeState::Nothing),
        }
    }

    /// A job that was stopped, or killed while it moved its files in, has left some of them outside the staging folder.
    fn find_work(&self, file: &str) -> PathBuf {
        let is_open =
            |folder: &PathBuf| Manifest::of_folder(folder).is_ok_and(|found| !found.is_whole());
        let others = [self.path.join(UNFINISHED), self.path.clone()].into_iter().filter(is_open);
        let mut paths =
            [self.aside(file)].into_iter().chain(others.map(|folder| folder.join(file)));
        paths.find(|path| path.exists()).unwrap_or_else(|| self.aside(file))
    }

    fn saved_work(&self, spec: &Manifest) -> Result<ResumeState, BadInput> {
        let move_back = |file: &str| match self.find_work(file) {
            found if found == self.aside(file) => Ok(()),
            found => fs::rename(found, self.aside(file)).map_err(|error| self.cannot_write(error)),
        };
        [PROGRESS, POINTS].into_iter().try_for_each(move_back)?;
        let (staging, rows) = (self.path.join(STAGING_DIR), rows_file(spec));
        let rows_path = rows.map(|file| self.find_work(file));
        let checkpoint = Checkpoint::read(&staging, rows_path.as_deref(), &spec_text(spec))
            .map_err(|why| {
                let advice = format!("To start anew, delete {}.", staging.display());
                Origin::of(&self.path).fault(format!("cannot resume: {why} {advice}"))
            })?;
        let Some(checkpoint) = checkpoint else { return Ok(ResumeState::Nothing) };
        rows.map(move_back).transpose()?;
        clear_result(&self.path.join(UNFINISHED)).map_err(|error| self.cannot_write(error))?;
        Ok(ResumeState::Saved(Box::new(checkpoint)))
    }

    pub(super) fn forget_work(&self) -> io::Result<()> {
        // The spec goes last, since a save must never be taken for that of a later run.
        let files = [PROGRESS, DURABLE, SPEC].map(|file| self.aside(file));
        files.iter().filter(|file| file.exists()).try_for_each(fs::remove_file)
    }

    /// Where the run of `spec` keeps its work. Unless it `goes_on` with earlier work, that is dropped.
    pub fn workplace(&self, spec: &Manifest, goes_on: bool) -> io::Result<Workplace> {
        if !goes_on {
            self.forget_work()?;
            self.put_json(SPEC, spec)?;
        }
        let rows = rows_file(spec).map(|file| self.aside(file)).zip(spec.raw);
        Ok(Workplace { folder: self.path.join(STAGING_DIR), spec: spec_text(spec), rows })
    }

    /// Leaves a finished shard, with the `command` that the merged report will name.
    pub fn publish_shard(
        self,
        spec: Manifest,
        study: &Study,
        command: &impl Serialize,
    ) -> io::Result<PathBuf> {
        self.put(STUDY, study.recipe())?;
        self.put_json(COMMAND, command)?;
        self.publish(spec)
    }
}
