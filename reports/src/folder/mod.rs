//! The result folder. Files are written aside and moved in once all are whole; an earlier result of
//! ours is replaced, and nothing else is touched.

mod contents;

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use starbalance_analysis::BadInput;
use starbalance_analysis::input::Origin;

use crate::{json, manifest};
pub(crate) use contents::{PAGE, REPORT, SUMMARY};
pub use contents::{files_of_answer, files_of_check, files_of_run, rebuilt_pages};

const WORKSHOP: &str = ".starbalance-work";
const LOCK: &str = "lock";
const CHARTS: &str = "charts";
/// Where a stopped run leaves what it finished, so that it never replaces a whole result.
const UNFINISHED: &str = "unfinished";

pub struct ResultFolder {
    path: PathBuf,
    files: Vec<String>,
    /// Keeps a second job out of the folder; the system frees it if we are killed.
    _lock: File,
}

/// The folders that a file is in, innermost first.
fn folders_of(file: &str) -> impl Iterator<Item = &str> {
    file.rmatch_indices('/').map(|(slash, _)| &file[..slash])
}

/// Refuses if one of `files` is in `folder` and is not ours.
fn check_free(folder: &Path, files: &[String]) -> Result<(), String> {
    let owned = manifest::owned_files(folder);
    let is_foreign = |file: &&str| {
        let is_ours = owned
            .as_ref()
            .is_some_and(|owned| *file == manifest::FILE || owned.iter().any(|own| own == file));
        folder.join(file).symlink_metadata().is_ok_and(|found| !is_ours || found.is_dir())
    };
    let is_no_folder = |inner: &&str| folder.join(inner).exists() && !folder.join(inner).is_dir();
    let mut wanted = files.iter().map(String::as_str).chain([manifest::FILE]);
    match wanted
        .find(is_foreign)
        .or_else(|| files.iter().flat_map(|file| folders_of(file)).find(is_no_folder))
    {
        Some(file) => Err(format!(
            "{} is not part of a starbalance result, and would be replaced. Move it, or choose another folder.",
            folder.join(file).display()
        )),
        None => Ok(()),
    }
}

impl ResultFolder {
    /// Makes sure, before any run, that the result can go to `path`.
    pub fn claim(path: &Path, files: Vec<String>) -> Result<Self, BadInput> {
        let origin = Origin(format!("--out {}", path.display()));
        if path.exists() && !path.is_dir() {
            return Err(origin.fault("this is a file, and a result needs a folder."));
        }
        check_free(path, &files).map_err(|why| origin.fault(why))?;
        let workshop = path.join(WORKSHOP);
        let cannot_write = |error: io::Error| origin.fault(format!("cannot write there: {error}"));
        fs::create_dir_all(&workshop).map_err(cannot_write)?;
        let lock = File::create(workshop.join(LOCK)).map_err(cannot_write)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_owned(), files, _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                Err(origin.fault("another job is writing to this folder."))
            }
            Err(TryLockError::Error(error)) => Err(cannot_write(error)),
        }
    }

    fn aside(&self, file: &str) -> PathBuf {
        self.path.join(WORKSHOP).join(file)
    }

    fn create(&self, file: &str) -> io::Result<File> {
        folders_of(file).take(1).try_for_each(|folder| fs::create_dir_all(self.aside(folder)))?;
        File::create(self.aside(file))
    }

    fn put(&self, file: &str, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.create(file)?.write_all(bytes.as_ref())
    }

    fn put_json(&self, file: &str, value: &serde_json::Value) -> io::Result<()> {
        let mut file = BufWriter::new(self.create(file)?);
        json::write(value, &mut file)?;
        file.flush()
    }

    /// Moves the files in, and returns the folder that holds them.
    fn publish(self, about: serde_json::Value) -> io::Result<PathBuf> {
        let is_complete = about["complete"] == true;
        let target = if is_complete { self.path.clone() } else { self.path.join(UNFINISHED) };
        check_free(&target, &self.files).map_err(io::Error::other)?;
        fs::create_dir_all(&target)?;
        let mut stale = manifest::owned_files(&target).unwrap_or_default();
        stale.retain(|file| !self.files.contains(file));
        // While old and new files stand side by side, the manifest says that they are no result.
        self.place_manifest(&target, &manifest::claim(&[&stale[..], &self.files].concat()))?;
        remove(&target, &stale)?;
        for file in &self.files {
            folders_of(file)
                .take(1)
                .try_for_each(|folder| fs::create_dir_all(target.join(folder)))?;
            fs::rename(self.aside(file), target.join(file))?;
        }
        self.place_manifest(&target, &manifest::manifest(about, &self.files))?;
        if is_complete {
            clear_result(&self.path.join(UNFINISHED))?;
        }
        Ok(target)
    }

    fn place_manifest(&self, target: &Path, manifest: &serde_json::Value) -> io::Result<()> {
        self.put_json(manifest::FILE, manifest)?;
        fs::rename(self.aside(manifest::FILE), target.join(manifest::FILE))
    }
}

/// Removes a result of ours, and its folders unless the user has put something there.
fn clear_result(folder: &Path) -> io::Result<()> {
    if let Some(files) = manifest::owned_files(folder) {
        remove(folder, &[files, vec![manifest::FILE.to_owned()]].concat())?;
        let _ = fs::remove_dir(folder);
    }
    Ok(())
}

fn remove(folder: &Path, files: &[String]) -> io::Result<()> {
    let mut present = files.iter().map(|file| folder.join(file)).filter(|path| path.is_file());
    present.try_for_each(fs::remove_file)?;
    // This fails, as it should, for a folder that still holds something.
    files
        .iter()
        .flat_map(|file| folders_of(file))
        .for_each(|inner| drop(fs::remove_dir(folder.join(inner))));
    Ok(())
}

impl Drop for ResultFolder {
    fn drop(&mut self) {
        // Whatever cannot be cleared away now, the next job in this folder clears.
        let _ = fs::remove_dir_all(self.path.join(WORKSHOP));
    }
}
