//! The files that a program's command names, which tell one version of it from another.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Each with its name in the command, and the time of its last change before the program started.
#[derive(Default)]
pub struct NamedFiles(Vec<(String, PathBuf, SystemTime)>);

fn last_change(path: &Path) -> Option<SystemTime> {
    path.metadata().ok().filter(|found| found.is_file())?.modified().ok()
}

/// It leaves out carriage returns, since Git may have changed the line ends on another machine.
fn checksum(path: &Path) -> io::Result<u32> {
    let mut sum = crc32fast::Hasher::new();
    for part in BufReader::new(File::open(path)?).split(b'\r') {
        sum.update(&part?);
    }
    Ok(sum.finalize())
}

impl NamedFiles {
    pub fn of(words: &[String], folder: &Path) -> Self {
        let file = |word: &String| {
            let value = word.strip_prefix('-').and_then(|flag| flag.split_once('='));
            let name = value.map_or(word.as_str(), |(_, value)| value);
            let path = folder.join(name);
            last_change(&path).map(|changed| (name.to_owned(), path, changed))
        };
        // A word may be a whole command, as after `sh -c`.
        let inner =
            words.iter().filter_map(|word| shlex::split(word).filter(|inner| inner.len() > 1));
        Self(words.iter().cloned().chain(inner.flatten()).filter_map(|word| file(&word)).collect())
    }

    /// The name and checksum of each file. One that has changed since the start is left out, because the
    /// program must be writing it, as it would a log.
    pub fn checksums(&self) -> Vec<(String, u32)> {
        let read = self.0.iter().filter(|(_, path, changed)| last_change(path) == Some(*changed));
        read.filter_map(|(name, path, _)| Some((name.clone(), checksum(path).ok()?))).collect()
    }
}
