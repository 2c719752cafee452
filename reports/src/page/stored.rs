//! The page of a result folder, without simulating.

use std::path::Path;

use super::Page;
use crate::folder::PAGE;

impl Page {
    pub(crate) fn stored(folder: &Path) -> Result<Self, String> {
        let text = std::fs::read_to_string(folder.join(PAGE))
            .map_err(|error| format!("cannot read {PAGE}: {}.", error.kind()))?;
        serde_json::from_str(&text).map_err(|error| format!("{PAGE} is damaged: {error}."))
    }
}
