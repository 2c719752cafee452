//! Putting new files in the place of old ones, in steps that can all be taken back.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// Names the file in an error.
pub(super) fn about<T>(path: &Path, outcome: io::Result<T>) -> io::Result<T> {
    outcome.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}

pub(super) struct Exchange {
    /// A folder for the old files, on the same disk.
    backups: PathBuf,
    /// The renames that undo the steps so far, to be made from the last to the first.
    undoing: Vec<(PathBuf, PathBuf)>,
}

impl Exchange {
    pub fn new(backups: PathBuf) -> Self {
        Self { backups, undoing: Vec::new() }
    }

    fn next_backup(&self) -> io::Result<PathBuf> {
        let backup = self.backups.join(format!("old-{}", self.undoing.len()));
        // A job that was killed may have left one, which could be a second name of a file in use.
        backup.exists().then(|| fs::remove_file(&backup)).transpose()?;
        Ok(backup)
    }

    /// The old file stays in its place until the new one is there, so a failure changes nothing.
    pub fn replace(&mut self, place: &Path, new: &Path) -> io::Result<()> {
        let backup = place.exists().then(|| self.next_backup()).transpose()?;
        if let Some(backup) = &backup {
            // Some file systems cannot give a file a second name.
            let copy = |_| fs::copy(place, backup).map(drop);
            about(place, fs::hard_link(place, backup).or_else(copy))?;
        }
        about(place, fs::rename(new, place))?;
        self.undoing.extend(backup.map(|backup| (backup, place.to_owned())));
        self.undoing.push((place.to_owned(), new.to_owned()));
        Ok(())
    }

    pub fn remove(&mut self, place: &Path) -> io::Result<()> {
        let backup = self.next_backup()?;
        about(place, fs::rename(place, &backup))?;
        self.undoing.push((backup, place.to_owned()));
        Ok(())
    }

    pub fn undo(self) -> io::Result<()> {
        self.undoing.iter().rev().try_for_each(|(from, to)| about(to, fs::rename(from, to)))
    }
}
