//! `manifest.json`: all that it takes to repeat a result, and the list of the files that are ours.

use std::path::{Component, Path};

use serde::Deserialize;
use serde_json::{Value, json};
use starbalance_analysis::Study;
use starbalance_analysis::rows::RawFormat;
use starbalance_analysis::run::Shard;

use crate::answers::joined;
use crate::folder::{PAGE, raw_file};
use crate::json::{design, object};
use crate::phrases::listed;

pub const FILE: &str = "manifest.json";
const PROGRAM: &str = "starbalance";
pub const FORMAT_VERSION: u64 = 1;

/// `about` says which command it was, whether it is complete, and what it takes to repeat it.
/// The files are in `folder`.
pub fn manifest(about: Value, files: &[String], folder: &Path) -> Value {
    // The pages depend on how the command was typed, and `report` may make them anew.
    let is_page = |file: &str| file.ends_with(".html") || file.ends_with(PAGE);
    let data = files.iter().filter(|file| !is_page(file));
    let sizes = data.map(|file| (file.as_str(), size(&folder.join(file))));
    joined([claim(files), about, json!({ "bytes": object(sizes) })]).into()
}

fn size(file: &Path) -> Option<u64> {
    Some(file.metadata().ok()?.len())
}

pub fn of_study(study: &Study) -> Value {
    let fixed =
        study.fixed().map(|(parameter, value)| (parameter.name.as_str(), parameter.value(value)));
    let units = study
        .schema()
        .parameters
        .iter()
        .map(|parameter| (parameter.name.as_str(), &parameter.unit));
    let script = study
        .source_checksum()
        .map(|checksum| json!({ "source_checksum": checksum }))
        .unwrap_or_default();
    let program = (!study.program_checksums.is_empty())
        .then(|| json!({ "program_checksums": study.program_checksums }))
        .unwrap_or_default();
    joined([
        design(study),
        script,
        program,
        json!({ "parameters": object(fixed), "units": object(units) }),
    ])
    .into()
}

/// A manifest that says only which files are ours, and that they are no finished result.
pub fn claim(files: &[String]) -> Value {
    json!({
        "program": PROGRAM,
        "version": env!("CARGO_PKG_VERSION"),
        "format_version": FORMAT_VERSION,
        "complete": false,
        "files": files,
    })
}

/// The files of the result in a folder; none if it holds no manifest of ours.
pub fn owned_files(folder: &Path) -> Option<Vec<String>> {
    #[derive(Deserialize)]
    struct Ownership {
        program: String,
        files: Vec<String>,
    }
    let found: Ownership = serde_json::from_slice(&std::fs::read(folder.join(FILE)).ok()?).ok()?;
    // These files get deleted, so an edited list must not reach outside the folder.
    let stays_inside = |file: &String| {
        Path::new(file).components().all(|part| matches!(part, Component::Normal(_)))
    };
    (found.program == PROGRAM).then(|| found.files.into_iter().filter(stays_inside).collect())
}

/// None unless it is a manifest of ours.
pub fn read(path: &Path) -> Option<Value> {
    let manifest: Value = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
    Some(manifest).filter(|manifest| manifest["program"] == PROGRAM)
}

/// Whether it is that of a complete result, or of a shard.
pub fn is_whole(manifest: &Value) -> bool {
    manifest["complete"] == true || !manifest["shard"].is_null()
}

/// A file that the manifest lists, and that is gone from the folder or has another size there.
pub fn spoilt_file(manifest: &Value, folder: &Path) -> Option<String> {
    let mut files = manifest["files"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let is_spoilt = |file: &&str| {
        let (written, found) = (manifest["bytes"][file].as_u64(), size(&folder.join(file)));
        found.is_none() || written.is_some_and(|written| found != Some(written))
    };
    files.find(is_spoilt).map(str::to_owned)
}

/// All that decides the bytes of a run's folder.
pub struct Order<'a> {
    pub study: &'a Study,
    pub raw: Option<RawFormat>,
    pub shard: Option<Shard>,
    /// What chose the number of seeds.
    pub precision: Vec<String>,
}

impl Order<'_> {
    pub(crate) fn json(&self) -> Value {
        let own = json!({ "command": "run", "shard": self.shard, "raw": self.raw, "precision": self.precision });
        let mut order = joined([claim(&[]), own, of_study(self.study)]);
        order.shift_remove("files");
        order.into()
    }

    /// In words, from a stored order or manifest to this.
    pub(crate) fn differences(&self, stored: &Value) -> String {
        differences(stored, &self.json())
    }
}

/// What tells two runs apart, by name.
fn particulars(stored: &Value) -> Vec<(String, Value)> {
    let has_file = |&format: &RawFormat| {
        stored["files"].as_array().is_some_and(|files| files.contains(&raw_file(format).into()))
    };
    let raw = stored
        .get("raw")
        .cloned()
        .unwrap_or_else(|| json!([RawFormat::Csv, RawFormat::Parquet].into_iter().find(has_file)));
    let shard = match Shard::deserialize(&stored["shard"]) {
        Ok(shard) => shard.to_string().into(),
        Err(_) => stored["shard"].clone(),
    };
    let mut found = vec![("--raw".to_owned(), raw), ("--shard".to_owned(), shard)];
    for key in [
        "version",
        "command",
        "model",
        "source_checksum",
        "title",
        "first_seed",
        "seeds",
        "samples",
        "derived",
    ] {
        found.push((key.to_owned(), stored[key].clone()));
    }
    for key in ["parameters", "sweep", "listed", "vary"] {
        found.extend(
            stored[key]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, value)| (name.clone(), value.clone())),
        );
    }
    let checksums = stored["program_checksums"].as_object().into_iter().flatten();
    found.extend(checksums.map(|(name, sum)| (format!("the checksum of {name}"), sum.clone())));
    let names = |key: &str| {
        stored[key].as_object().into_iter().flat_map(|values| values.keys()).collect::<Vec<_>>()
    };
    found.push(("the order of the axes".to_owned(), json!(["sweep", "listed", "vary"].map(names))));
    found
}

/// Empty if there are none.
pub(crate) fn differences(before: &Value, after: &Value) -> String {
    let [before, after] = [before, after].map(particulars);
    let shown = |value: &Value| match value {
        Value::Null => "none".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let change = |(name, new): &(String, Value)| {
        let old = before.iter().find(|(own, _)| own == name).map_or(&Value::Null, |(_, old)| old);
        let [from, to] = (old != new).then(|| [old, new].map(shown))?;
        Some(match from.len().max(to.len()) {
            ..=60 => format!("{name} from {from} to {to}"),
            _ => format!("the values of {name}"),
        })
    };
    let gone = before.iter().filter(|(name, _)| after.iter().all(|(own, _)| own != name));
    let gone: Vec<_> = gone.map(|(name, _)| (name.clone(), Value::Null)).collect();
    let mut changes: Vec<String> = after.iter().chain(&gone).filter_map(change).collect();
    // Another model changes every parameter, and another axis their order.
    let says_all = |change: &String| {
        ["version ", "command ", "model "].iter().any(|key| change.starts_with(key))
    };
    if changes.iter().any(says_all) {
        changes.retain(says_all);
    } else if changes.len() > 1 {
        changes.retain(|change| !change.contains("the order of the axes"));
    }
    listed(changes, 8)
}
