//! The one way to write a single file: aside first, so that it appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// What to do about a file that is there already, and about a power cut.
#[derive(Clone, Copy, PartialEq)]
pub enum WriteMode {
    /// Such a file is kept, and the error is `AlreadyExists`.
    CreateNew,
    /// It is replaced, and its permissions stay.
    Replace,
    /// As `Replace`, once the bytes have reached the disk.
    ReplaceDurably,
}

/// An empty file beside `path`, which is deleted unless it is persisted.
pub(crate) fn draft(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    // Unlike tempfile's own, this file gets the usual permissions.
    let create = |path: &Path| File::create_new(path);
    tempfile::Builder::new().make_in(folder.unwrap_or(Path::new(".")), create)
}

/// Writes `bytes` to `path`, whose folder must exist.
pub fn write_whole(path: &Path, bytes: &[u8], mode: WriteMode) -> io::Result<()> {
    let mut draft = draft(path)?;
    draft.write_all(bytes)?;
    if let Ok(old) = fs::metadata(path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    if mode == WriteMode::ReplaceDurably {
        draft.as_file().sync_all()?;
    }
    let placed = match mode {
        WriteMode::CreateNew => draft.persist_noclobber(path),
        _ => draft.persist(path),
    };
    placed.map(drop).map_err(|failure| failure.error)
}
