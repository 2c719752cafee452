//! The result folder. Files are written aside and moved in once all are whole; an earlier result of
//! ours is replaced, and nothing else is touched.

mod exchange;
mod shards;
mod work;

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use serde::Serialize;
use starbalance_analysis::{BadInput, Origin};

use crate::checkpoint::{DURABLE, PROGRESS};
use crate::manifest::{MANIFEST, Manifest, STAGING_DIR};
use crate::rows::{RawFormat, RowFile};
use exchange::{Exchange, about};
pub use shards::Shards;
pub use work::{ResumeState, chosen_seeds, files_of_shard};

const LOCK: &str = "lock";
/// Where a stopped run leaves what it finished, so that it never replaces a whole result.
const UNFINISHED: &str = "unfinished";

/// A folder that one job may write its result to.
pub struct ResultFolder {
    path: PathBuf,
    files: Vec<String>,
    /// Keeps a second job out of the folder; the system frees it if we are killed.
    _lock: File,
    /// Those on its path that were not there before.
    new_folders: Vec<PathBuf>,
    /// Whether the staging folder holds the only copy of some old files.
    holds_backups: bool,
}

/// The folders that a file is in, innermost first.
fn folders_of(file: &str) -> impl Iterator<Item = &str> {
    file.rmatch_indices('/').map(|(slash, _)| &file[..slash])
}

/// Whether something other than a real folder is there. A link is one such thing: it leads to files that are not ours.
fn is_no_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| !found.is_dir())
}

fn in_the_way(path: &Path) -> String {
    format!(
        "{} is not part of a starbalance result, and would be replaced. Move it, or choose another folder.",
        path.display()
    )
}

/// Whether a folder holds a finished result, or a shard.
fn holds_whole_result(folder: &Path) -> bool {
    Manifest::of_folder(folder).is_ok_and(|found| found.is_whole())
}

/// Refuses if one of `files` is in `folder` and is not ours.
fn check_free(folder: &Path, files: &[String]) -> Result<(), String> {
    let owned = Manifest::of_folder(folder);
    let is_foreign = |file: &&str| {
        let is_ours = owned.as_ref().is_ok_and(|owned| *file == MANIFEST || owned.lists(file));
        folder.join(file).symlink_metadata().is_ok_and(|found| !is_ours || found.is_dir())
    };
    let is_no_folder = |inner: &&str| is_no_folder(&folder.join(inner));
    let mut wanted = files.iter().map(String::as_str).chain([MANIFEST]);
    match wanted
        .find(is_foreign)
        .or_else(|| files.iter().flat_map(|file| folders_of(file)).find(is_no_folder))
    {
        Some(file) => Err(in_the_way(&folder.join(file))),
        None => Ok(()),
    }
}

/// The folder of the check that keeps one of its scenarios in `folder`, and would replace it.
fn outer_result(folder: &Path) -> Option<PathBuf> {
    let folder = folder.canonicalize().ok()?;
    let (outer, own) = (folder.parent()?, format!("{}/{MANIFEST}", folder.file_name()?.to_str()?));
    Manifest::of_folder(outer).ok()?.lists(&own).then(|| outer.to_owned())
}

impl ResultFolder {
    /// Makes sure, before any run, that the result can go to `path`, and that no long work is lost by it.
    pub fn claim(path: &Path, files: Vec<String>) -> Result<Self, BadInput> {
        let folder = Self::claim_to_resume(path, files)?;
        if folder.aside(DURABLE).exists() {
            let hint = format!(
                "Go on with <resume> on its run, or delete {STAGING_DIR} in it to drop it."
            );
            return Err(Origin::of(path)
                .fault("this folder holds over a minute of unfinished work.")
                .with_hint(hint));
        }
        Ok(folder)
    }

    /// As [`Self::claim`], where unfinished work is welcome.
    pub fn claim_to_resume(path: &Path, files: Vec<String>) -> Result<Self, BadInput> {
        let origin = Origin::of(path);
        if path.exists() && !path.is_dir() {
            return Err(origin.fault("this is a file, and a result needs a folder."));
        }
        check_free(path, &files).map_err(|why| origin.fault(why))?;
        let staging = path.join(STAGING_DIR);
        // Our lock is the first file in that folder, and the last.
        let holds_files = fs::read_dir(&staging).is_ok_and(|mut files| files.next().is_some());
        if is_no_folder(&staging) || (holds_files && !staging.join(LOCK).exists()) {
            return Err(origin.fault(in_the_way(&staging)));
        }
        if let Some(outer) = outer_result(path) {
            let why = format!(
                "this folder is part of the result in {}. Choose another.",
                outer.display()
            );
            return Err(origin.fault(why));
        }
        let is_new = |folder: &&Path| !folder.exists();
        let new_folders = path.ancestors().take_while(is_new).map(Path::to_owned).collect();
        let lock_path = path.join(STAGING_DIR).join(LOCK);
        let cannot_write = |error: io::Error| origin.fault(format!("cannot write there: {error}"));
        fs::create_dir_all(path.join(STAGING_DIR)).map_err(cannot_write)?;
        let lock =
            File::options().append(true).create(true).open(&lock_path).map_err(cannot_write)?;
        // A job that ends removes its lock, and the hold on a removed file keeps nobody out.
        let is_current = || {
            let ours = lock.try_clone().and_then(Handle::from_file).ok();
            ours.is_some_and(|ours| Handle::from_path(&lock_path).is_ok_and(|there| there == ours))
        };
        let is_free = match lock.try_lock() {
            Ok(()) => is_current(),
            Err(TryLockError::WouldBlock) => false,
            // Some network file systems have no locks.
            Err(TryLockError::Error(_)) => true,
        };
        if !is_free {
            return Err(origin.fault("another job is writing to this folder."));
        }
        Ok(Self { path: path.to_owned(), files, _lock: lock, new_folders, holds_backups: false })
    }

    /// As the user named it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    fn cannot_write(&self, error: io::Error) -> BadInput {
        Origin::of(&self.path).fault(format!("cannot write there: {error}"))
    }

    fn aside(&self, file: &str) -> PathBuf {
        self.path.join(STAGING_DIR).join(file)
    }

    /// Opens one of the result's files.
    pub fn create(&self, file: &str) -> io::Result<File> {
        folders_of(file).take(1).try_for_each(|folder| fs::create_dir_all(self.aside(folder)))?;
        about(&self.aside(file), File::create(self.aside(file)))
    }

    /// Writes one of the result's files.
    pub fn put(&self, file: &str, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        about(&self.aside(file), self.create(file)?.write_all(bytes.as_ref()))
    }

    /// As [`Self::put`], for a value as JSON.
    pub fn put_json(&self, file: &str, value: &impl Serialize) -> io::Result<()> {
        self.put(file, serde_json::to_string_pretty(value)? + "\n")
    }

    /// Opens the file of single runs.
    pub fn open_rows(&self, format: RawFormat) -> io::Result<RowFile> {
        Ok(RowFile::new(self.create(format.file_name())?, format))
    }

    /// Writes the manifest of a result inside this one, whose `files` have been written to the folder `inner`.
    pub fn put_inner_manifest(
        &self,
        inner: &str,
        manifest: Manifest,
        files: &[String],
    ) -> io::Result<()> {
        self.put_json(&format!("{inner}/{MANIFEST}"), &manifest.listing(files, &self.aside(inner)))
    }

    /// Takes the files in the folder `inner` off the list of those to be written.
    pub fn leave_out(&mut self, inner: &str) {
        self.files.retain(|file| folders_of(file).last() != Some(inner));
    }

    /// Moves the files in, and returns the folder that holds them. If that fails, an earlier result is put back.
    pub fn publish(mut self, manifest: Manifest) -> io::Result<PathBuf> {
        let is_complete = manifest.is_whole();
        let target = if is_complete { self.path.clone() } else { self.path.join(UNFINISHED) };
        if !is_complete && (is_no_folder(&target) || holds_whole_result(&target)) {
            return Err(io::Error::other(format!(
                "{} is yours, and a stopped run would replace it.",
                target.display()
            )));
        }
        check_free(&target, &self.files).map_err(io::Error::other)?;
        fs::create_dir_all(&target)?;
        let mut exchange = Exchange::new(self.path.join(STAGING_DIR));
        if let Err(error) = self.move_in(&target, manifest, &mut exchange) {
            let undone = exchange.undo();
            self.holds_backups = undone.is_err();
            let outcome = match undone {
                Ok(()) => {
                    "The folder is as it was. Is the file open in another program?".to_owned()
                }
                Err(next) => format!(
                    "Nor can the earlier files be put back ({next}); they are in {STAGING_DIR}."
                ),
            };
            remove_empty_folders(&target, &self.files);
            return Err(io::Error::new(error.kind(), format!("{error}. {outcome}")));
        }
        if is_complete {
            clear_result(&self.path.join(UNFINISHED))?;
            self.forget_work()?;
        }
        Ok(target)
    }

    fn move_in(
        &self,
        target: &Path,
        manifest: Manifest,
        exchange: &mut Exchange,
    ) -> io::Result<()> {
        let old = Manifest::of_folder(target).unwrap_or_default();
        // A file that the user has changed is theirs now.
        let is_stale = |file: &&String| !self.files.contains(file) && old.is_intact(target, file);
        let stale: Vec<String> = old.files.iter().filter(is_stale).cloned().collect();
        let finished = manifest.listing(&self.files, &self.path.join(STAGING_DIR));
        let (place, draft) = (target.join(MANIFEST), self.aside(MANIFEST));
        // While old and new files stand side by side, the manifest says that they are no result.
        self.put_json(MANIFEST, &Manifest::claiming([&stale[..], &self.files].concat()))?;
        exchange.replace(&place, &draft)?;
        present(target, &stale).try_for_each(|file| exchange.remove(&file))?;
        for file in &self.files {
            folders_of(file)
                .take(1)
                .try_for_each(|folder| fs::create_dir_all(target.join(folder)))?;
            exchange.replace(&target.join(file), &self.aside(file))?;
        }
        self.put_json(MANIFEST, &finished)?;
        exchange.replace(&place, &draft)?;
        remove_empty_folders(target, &stale);
        Ok(())
    }
}

/// Removes what a stopped run left, and its folders unless the user has put something there. A
/// whole result in a folder of that name is the user's.
fn clear_result(folder: &Path) -> io::Result<()> {
    if is_no_folder(folder) || holds_whole_result(folder) {
        return Ok(());
    }
    if let Ok(Manifest { files, .. }) = Manifest::of_folder(folder) {
        let files = [files, vec![MANIFEST.to_owned()]].concat();
        present(folder, &files).try_for_each(|file| about(&file, fs::remove_file(&file)))?;
        remove_empty_folders(folder, &files);
        let _ = fs::remove_dir(folder);
    }
    Ok(())
}

/// Whether only real folders, and no links, are on the way to a file.
fn is_inside(folder: &Path, file: &str) -> bool {
    !folders_of(file).any(|inner| is_no_folder(&folder.join(inner)))
}

/// Those of `files` that are in a folder itself, and not behind a link.
fn present(folder: &Path, files: &[String]) -> impl Iterator<Item = PathBuf> {
    let inside = files.iter().filter(move |file| is_inside(folder, file));
    inside.map(move |file| folder.join(file)).filter(|path| path.is_file())
}

fn remove_empty_folders(folder: &Path, files: &[String]) {
    let inside = files.iter().filter(|file| is_inside(folder, file));
    // This fails, as it should, for a folder that still holds something.
    inside
        .flat_map(|file| folders_of(file))
        .for_each(|inner| drop(fs::remove_dir(folder.join(inner))));
}

/// Whether `--resume` would find saved work in a folder.
pub fn has_save(folder: &Path) -> bool {
    [PROGRESS, DURABLE].iter().any(|save| folder.join(STAGING_DIR).join(save).exists())
}

impl Drop for ResultFolder {
    fn drop(&mut self) {
        if self.holds_backups || has_save(&self.path) {
            return;
        }
        // Whatever cannot be cleared away now, the next job in this folder clears. The lock goes last.
        for entry in fs::read_dir(self.path.join(STAGING_DIR)).into_iter().flatten().flatten() {
            if entry.file_name() != LOCK {
                let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
            }
        }
        let _ = fs::remove_file(self.aside(LOCK));
        for folder in [&self.path.join(STAGING_DIR)].into_iter().chain(&self.new_folders) {
            // This fails, as it should, for a folder that holds something.
            let _ = fs::remove_dir(folder);
        }
    }
}
