//! The shipped scenarios, and finding the study that a user names.

use std::path::Path;

use include_dir::{Dir, include_dir};
use starbalance_analysis::{BadInput, Scenario};
use starbalance_sim::{Catalog, names};

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenarios");

/// The path and text of each.
pub fn shipped() -> impl Iterator<Item = (String, &'static str)> {
    SHIPPED.files().filter_map(|file| {
        Some((format!("scenarios/{}", file.path().display()), file.contents_utf8()?))
    })
}

/// A model's name, a scenario file or, where there is no such file, a shipped scenario's path.
pub fn find(catalog: &Catalog, study: &Path) -> Result<Scenario, BadInput> {
    let name = study.to_string_lossy();
    let not_a_model = match catalog.find(&name) {
        Ok(_) => return Ok(Scenario::of_model(&name)),
        Err(why) => why,
    };
    if study.exists() {
        return Scenario::read(study);
    }
    let plain_path = study.strip_prefix(".").unwrap_or(study);
    if let Some((_, text)) = shipped().find(|(path, _)| Path::new(path) == plain_path) {
        return Scenario::parse(study, text);
    }
    if study.extension().is_none() && study.components().count() == 1 {
        return Err(BadInput(format!("{not_a_model} Or give the path of a scenario file.")));
    }
    let paths: Vec<String> = shipped().map(|(path, _)| path).collect();
    let guess = names::nearest(&name, paths.iter().map(String::as_str))
        .map(|path| format!(" Did you mean `{path}`?"));
    Err(BadInput(format!("{name}: there is no such file.{}", guess.unwrap_or_default())))
}
