//! Reading a user's text file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use starbalance_analysis::{BadInput, Origin};

/// The limit for a scenario or a rules file.
pub const MAX_FILE_BYTES: u64 = 4 << 20;

/// Whether a file's name has one of these endings, in any letter case.
pub fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// Reads UTF-8, or what a byte-order mark says, and refuses a file of over `most_bytes`.
pub fn read_text(path: &Path, most_bytes: u64) -> Result<String, BadInput> {
    decode(&read_bytes(path, most_bytes)?, &Origin::of(path))
}

pub(crate) fn read_bytes(path: &Path, most: u64) -> Result<Vec<u8>, BadInput> {
    let origin = Origin::of(path);
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(most + 1).read_to_end(&mut bytes))
        .map_err(|error| origin.fault(format!("cannot read the file: {error}")))?;
    if bytes.len() as u64 > most {
        return Err(origin.fault(format!("the file is over the limit of {} MiB.", most >> 20)));
    }
    Ok(bytes)
}

/// UTF-8, or whatever a byte-order mark says.
pub(crate) fn decode(bytes: &[u8], origin: &Origin) -> Result<String, BadInput> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(origin.fault("the file is not UTF-8 text. Save it again as UTF-8.")),
    }
}
