//! The work of a `run` in its folder: starting it, taking it up again, and leaving it as a shard.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;
use starbalance_analysis::rows::RawFormat;
use starbalance_analysis::run::checkpoint::{Checkpoint, DURABLE, POINTS, PROGRESS, Workplace};
use starbalance_analysis::{BadInput, Study};

use super::contents::raw_file;
use super::{Published, ResultFolder, UNFINISHED, WORKSHOP, clear_result, origin};
use crate::invocation::Invocation;
use crate::manifest::{self, Order};

/// What the work in the workshop is for.
pub(super) const ORDER: &str = "order.json";
pub(super) const STUDY: &str = "shard.study";
pub(super) const COMMAND: &str = "shard.command";
pub(super) const ROWS: &str = "shard.rows";

pub fn files_of_shard(raw: Option<RawFormat>) -> Vec<String> {
    [STUDY, COMMAND, PROGRESS, POINTS]
        .into_iter()
        .chain(raw.map(|_| ROWS))
        .map(str::to_owned)
        .collect()
}

fn rows_file(order: &Order) -> Option<&'static str> {
    order.raw.map(|format| if order.shard.is_some() { ROWS } else { raw_file(format) })
}

/// What `--resume` finds in a folder.
pub enum Earlier {
    Nothing,
    Work(Box<Checkpoint>),
    Finished,
    /// It was finished, but this file is gone or has another size.
    Spoilt(String),
}

/// The seeds that `--precision` chose for the work in a folder, if it was asked for the same.
pub fn chosen_seeds(path: &Path, precision: &[String]) -> Option<u64> {
    let stored = manifest::read(&path.join(WORKSHOP).join(ORDER))?;
    stored["seeds"].as_u64().filter(|_| stored["precision"] == serde_json::json!(precision))
}

impl ResultFolder {
    /// Refuses work that was done for another order.
    pub fn earlier(&self, order: &Order) -> Result<Earlier, BadInput> {
        let refuse = |stored: &Value| {
            match order.differences(stored) {
            changes if changes.is_empty() => Ok(()),
            changes => Err(origin(&self.path).fault(format!(
                "cannot resume, because the study has changed: {changes}. Change it back, or leave out --resume."
            ))),
        }
        };
        let finished = manifest::read(&self.path.join(manifest::FILE)).filter(manifest::is_whole);
        let ordered = manifest::read(&self.aside(ORDER));
        ordered.as_ref().or(finished.as_ref()).map(refuse).transpose()?;
        let same = finished.filter(|stored| order.differences(stored).is_empty());
        match (same.map(|stored| manifest::spoilt_file(&stored, &self.path)), &ordered) {
            (Some(None), _) => {
                self.forget_work().map_err(|error| self.cannot_write(error))?;
                return Ok(Earlier::Finished);
            }
            (Some(Some(file)), None) => return Ok(Earlier::Spoilt(file)),
            (None, None) => return Ok(Earlier::Nothing),
            (_, Some(_)) => {}
        }
        // A job that was stopped, or killed while it moved its files in, has left some of them there.
        let places = [self.path.join(WORKSHOP), self.path.join(UNFINISHED), self.path.clone()];
        let holds = |place: &&PathBuf, file: &str| {
            let is_open = manifest::read(&place.join(manifest::FILE))
                .is_some_and(|stored| !manifest::is_whole(&stored));
            place.join(file).exists() && (**place == places[0] || is_open)
        };
        let find = |file: &str| {
            places.iter().find(|place| holds(place, file)).unwrap_or(&places[0]).join(file)
        };
        let move_back = |file: &str| match find(file) {
            found if found == self.aside(file) => Ok(()),
            found => fs::rename(found, self.aside(file)).map_err(|error| self.cannot_write(error)),
        };
        [PROGRESS, POINTS].into_iter().try_for_each(move_back)?;
        let rows = rows_file(order);
        let checkpoint =
            Checkpoint::read(&places[0], rows.map(find).as_deref(), &order.json().to_string())
                .map_err(|why| {
                    origin(&self.path).fault(format!(
                        "cannot resume: {why} To start anew, delete {}.",
                        places[0].display()
                    ))
                })?;
        let Some(checkpoint) = checkpoint else { return Ok(Earlier::Nothing) };
        rows.map(move_back).transpose()?;
        clear_result(&places[1]).map_err(|error| self.cannot_write(error))?;
        Ok(Earlier::Work(Box::new(checkpoint)))
    }

    pub(super) fn forget_work(&self) -> io::Result<()> {
        // The order goes last: a save must never be taken for that of a later one.
        let files = [PROGRESS, DURABLE, ORDER].map(|file| self.aside(file));
        files.iter().filter(|file| file.exists()).try_for_each(fs::remove_file)
    }

    /// Unless it `goes_on` with earlier work, that is dropped.
    pub fn workplace(&self, order: &Order, goes_on: bool) -> io::Result<Workplace> {
        if !goes_on {
            self.forget_work()?;
            self.put_json(ORDER, &order.json())?;
        }
        let rows = rows_file(order).map(|file| self.aside(file)).zip(order.raw);
        Ok(Workplace { folder: self.path.join(WORKSHOP), order: order.json().to_string(), rows })
    }

    pub fn publish_shard(
        self,
        order: &Order,
        study: &Study,
        invocation: &Invocation,
    ) -> io::Result<Published> {
        self.put(STUDY, study.recipe())?;
        self.put_json(COMMAND, &serde_json::to_value(invocation)?)?;
        self.publish(order.json())
    }
}
