//! The shipped scenarios, and finding the study that a user names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use starbalance_analysis::{BadInput, Scenario};
use starbalance_sim::{Catalog, names};
use starbalance_store::{has_ending, is_scenario};
use walkdir::{DirEntry, WalkDir};

use crate::external::{is_program, is_script};

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/scenarios");

/// Whether a file's name starts with a dot.
pub fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

fn is_shown(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !is_hidden(entry.file_name())
}

/// What is in a folder and not far under it, with no link followed. It may be a whole home directory.
pub fn nearby(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    const DEEPEST: usize = 4;
    const MOST_ENTRIES: usize = 20_000;
    let walk = WalkDir::new(folder).max_depth(DEEPEST).sort_by_file_name().into_iter();
    walk.filter_entry(is_shown).take(MOST_ENTRIES).flatten()
}

fn files_of(folder: &'static Dir) -> impl Iterator<Item = (String, &'static str)> {
    folder.files().filter_map(|file| {
        Some((format!("scenarios/{}", file.path().display()), file.contents_utf8()?))
    })
}

/// The path and text of each scenario.
pub fn shipped() -> impl Iterator<Item = (String, &'static str)> {
    files_of(&SHIPPED)
}

/// The path and text of each script that is built in.
pub fn shipped_scripts() -> impl Iterator<Item = (String, &'static str)> {
    SHIPPED.dirs().flat_map(files_of)
}

/// Of the scenario or script that is shipped at this path.
pub fn shipped_text(path: &Path) -> Option<&'static str> {
    let plain_path = path.strip_prefix(".").unwrap_or(path);
    shipped()
        .chain(shipped_scripts())
        .find(|(own, _)| Path::new(own) == plain_path)
        .map(|(_, text)| text)
}

/// A model, a script, a program, a scenario file or, where there is no such file, a shipped scenario's path.
pub fn find(catalog: &Catalog, study: &Path) -> Result<Scenario, BadInput> {
    let name = study.to_string_lossy();
    let not_a_model = match catalog.find(&name) {
        Err(why) if !is_script(study) && !is_program(&name) => why,
        _ => return Ok(Scenario::of_model(&name)),
    };
    if study.exists() {
        return starbalance_store::read_scenario(study);
    }
    if let Some(text) = shipped_text(study) {
        return starbalance_store::parse_scenario(study, text);
    }
    if study.extension().is_none() && study.components().count() == 1 {
        return Err(BadInput::new(format!("{not_a_model} Or give the path of a scenario file.")));
    }
    let paths: Vec<String> = shipped().map(|(path, _)| path).collect();
    let guess = names::guess(&name, paths.iter().map(String::as_str));
    Err(BadInput::new(format!("{name}: there is no such file.{guess}")))
}

/// The scenario files among some paths, each once, with a name for its result folder. In a folder,
/// hidden files and other TOML are passed over, but not a file that is empty or unreadable. The
/// shipped scenarios never stand in: a gate must not pass for a file that is gone.
pub fn under(paths: &[PathBuf]) -> Result<Vec<(PathBuf, String)>, BadInput> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut taken: HashSet<String> = ["charts", "unfinished"].map(str::to_owned).into();
    for root in paths {
        for entry in WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_shown)
        {
            let (path, depth, is_wanted) = match &entry {
                Ok(entry) => {
                    let is_empty = || entry.metadata().is_ok_and(|file| file.len() == 0);
                    let is_ours = || {
                        has_ending(entry.path(), &["toml"])
                            && (is_empty() || is_scenario(entry.path()).unwrap_or(true))
                    };
                    (
                        entry.path(),
                        entry.depth(),
                        entry.file_type().is_file() && (entry.depth() == 0 || is_ours()),
                    )
                }
                // It shows as a broken scenario, and hides no other.
                Err(error) if error.depth() > 0 => {
                    (error.path().unwrap_or(root), error.depth(), true)
                }
                Err(error) => {
                    let cause = error
                        .io_error()
                        .map_or_else(|| error.to_string(), |error| error.kind().to_string());
                    return Err(BadInput::new(format!("{}: {cause}.", root.display())));
                }
            };
            if is_wanted && seen.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
                let inside = path
                    .strip_prefix(root)
                    .ok()
                    .filter(|_| depth > 0)
                    .or(path.file_name().map(Path::new));
                let plain = |letter: char| {
                    if letter.is_alphanumeric() || letter == '_' { letter } else { '-' }
                };
                let name: String = inside
                    .unwrap_or(path)
                    .with_extension("")
                    .to_string_lossy()
                    .chars()
                    .take(60)
                    .map(plain)
                    .collect();
                let mut names =
                    [name.clone()].into_iter().chain((2..).map(|count| format!("{name}-{count}")));
                found.extend(
                    names
                        .find(|name| taken.insert(name.to_lowercase()))
                        .map(|name| (path.to_owned(), name)),
                );
            }
        }
    }
    Ok(found)
}
