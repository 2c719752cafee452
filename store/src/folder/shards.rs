//! The folders that `merge` is given.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use starbalance_analysis::text::listed;
use starbalance_analysis::{BadInput, Origin, Study};
use starbalance_sim::Catalog;

use super::work::{COMMAND, ROWS, STUDY};
use crate::checkpoint::unreadable;
use crate::differences::differences;
use crate::manifest::{Manifest, STAGING_DIR};
use crate::rows::RawFormat;

/// Every shard of one study, once.
pub struct Shards<Command> {
    /// The whole study.
    pub study: Study,
    /// The format of their rows.
    pub raw: Option<RawFormat>,
    /// What [`ResultFolder::publish_shard`](super::ResultFolder::publish_shard) was given.
    pub command: Command,
    /// In order, each folder with its file of rows.
    pub parts: Vec<(PathBuf, PathBuf)>,
}

impl<Command: DeserializeOwned> Shards<Command> {
    /// Refuses shards that are missing, repeated, unfinished or of different studies.
    pub fn gather(catalog: &Catalog, folders: &[PathBuf]) -> Result<Self, BadInput> {
        let (mut found, mut first) = (BTreeMap::new(), None);
        for folder in folders {
            let origin = Origin::of(folder);
            let stored = Manifest::of_folder(folder).ok();
            let shard = stored.as_ref().and_then(|stored| stored.shard);
            let Some((mut stored, shard)) = stored.zip(shard) else {
                return Err(origin.fault(match folder.join(STAGING_DIR).exists() {
                    _ if !folder.is_dir() => "there is no such folder.",
                    true => "the job in this folder is not finished. Let it end, or run it again with --resume.",
                    false => "this is not a shard. Give the folders that `run --shard I/N --out DIR` wrote.",
                }));
            };
            stored.shard = None;
            let (model, model_folder, count) =
                first.get_or_insert_with(|| (stored.clone(), folder, shard.count));
            let changes = match differences(model, &stored) {
                none if none.is_empty() && *count != shard.count => {
                    format!("--shard from {count} to {}", shard.count)
                }
                changes => changes,
            };
            if !changes.is_empty() {
                return Err(origin.fault(format!(
                    "this shard is of another study than {}: {changes}.",
                    model_folder.display()
                )));
            }
            if let Some(other) = found.insert(shard.index, folder) {
                return Err(origin.fault(format!(
                    "shard {shard} is repeated: {} holds it too.",
                    other.display()
                )));
            }
        }
        let (stored, _, count) =
            first.ok_or_else(|| BadInput::new("there are no shards to merge.".to_owned()))?;
        let missing: Vec<u64> = (1..=count).filter(|index| !found.contains_key(index)).collect();
        if !missing.is_empty() {
            let (noun, verb) = if missing.len() == 1 { ("shard", "is") } else { ("shards", "are") };
            return Err(BadInput::new(format!(
                "{noun} {} of {count} {verb} missing.",
                listed(missing, 20)
            )));
        }
        let read = |file: &str| {
            let path = found[&1].join(file);
            std::fs::read(&path).map_err(|error| unreadable(&path, error.kind()))
        };
        let origin = Origin::of(found[&1]);
        Ok(Self {
            study: Study::of_recipe(catalog, &read(STUDY)?).map_err(|why| origin.fault(why))?,
            raw: stored.raw,
            command: serde_json::from_slice(&read(COMMAND)?)
                .map_err(|error| origin.fault(format!("{COMMAND} is damaged: {error}.")))?,
            parts: found.into_values().map(|folder| (folder.clone(), folder.join(ROWS))).collect(),
        })
    }
}
