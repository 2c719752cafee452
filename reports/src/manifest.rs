//! `manifest.json`: all that it takes to repeat a result, and the list of the files that are ours.

use std::path::{Component, Path};

use serde::Deserialize;
use serde_json::{Value, json};
use starbalance_analysis::Study;

use crate::answers::joined;
use crate::json::{design, object};

pub const FILE: &str = "manifest.json";
const PROGRAM: &str = "starbalance";
pub const FORMAT_VERSION: u64 = 1;

/// `about` says which command it was, whether it is complete, and what it takes to repeat it.
pub fn manifest(about: Value, files: &[String]) -> Value {
    joined([claim(files), about]).into()
}

pub fn of_study(study: &Study) -> Value {
    let fixed =
        study.fixed().map(|(parameter, value)| (parameter.name.as_str(), parameter.value(value)));
    let units = study
        .schema()
        .parameters
        .iter()
        .map(|parameter| (parameter.name.as_str(), &parameter.unit));
    joined([design(study), json!({ "parameters": object(fixed), "units": object(units) })]).into()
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
