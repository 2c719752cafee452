//! What tells two runs apart, in words, for `--resume` and `merge` to refuse a mix of them.

use serde_json::{Value, json};
use starbalance_analysis::text::listed;

use crate::manifest::Manifest;
use crate::rows::RawFormat;

/// All that decides the bytes of a run's folder, by name.
fn particulars(manifest: &Manifest) -> Vec<(String, Value)> {
    let mut formats = [RawFormat::Csv, RawFormat::Parquet].into_iter();
    let raw = manifest.raw.or_else(|| formats.find(|format| manifest.lists(format.file_name())));
    let own = [
        ("--raw", json!(raw)),
        ("--shard", json!(manifest.shard.map(|shard| shard.to_string()))),
        ("version", json!(manifest.version)),
        ("command", json!(manifest.command)),
    ];
    let keys = ["model", "source_checksum", "title", "first_seed", "seeds", "samples", "derived"];
    let of_study = keys.map(|key| (key, json!(manifest.study.get(key))));
    let mut found: Vec<_> =
        own.into_iter().chain(of_study).map(|(name, value)| (name.to_owned(), value)).collect();
    let table =
        |key: &str| manifest.study.get(key).and_then(Value::as_object).into_iter().flatten();
    let values = ["parameters", "sweep", "listed", "vary"].into_iter().flat_map(table);
    found.extend(values.map(|(name, value)| (name.clone(), value.clone())));
    let checksums = table("program_checksums");
    found.extend(checksums.map(|(name, sum)| (format!("the checksum of {name}"), sum.clone())));
    let names = |key: &str| table(key).map(|(name, _)| name).collect::<Vec<_>>();
    found.push(("the order of the axes".to_owned(), json!(["sweep", "listed", "vary"].map(names))));
    found
}

/// Empty if there are none.
pub(crate) fn differences(before: &Manifest, after: &Manifest) -> String {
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
