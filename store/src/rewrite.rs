//! Writing tuned constants to a rules file, so that it is never found half written.

use std::io;
use std::path::{Path, PathBuf};

use starbalance_analysis::{BadInput, Origin};
use starbalance_sim::Parameter;

use crate::edit::with_constants;
use crate::text::{MAX_FILE_BYTES, decode, read_bytes};
use crate::whole::{WriteMode, draft, write_whole};

const BYTE_ORDER_MARK: &str = "\u{feff}";
const MOST_LINKS: usize = 40;

/// A TOML rules file that tuned values are to be written to.
pub struct RulesFile {
    path: PathBuf,
    /// What a new file starts from.
    template: Option<PathBuf>,
}

impl RulesFile {
    /// Makes sure, before any run, that the file can be written.
    pub fn claim(path: &Path, template: Option<&Path>) -> Result<Self, BadInput> {
        let origin = Origin::of(path);
        // Through a link, it is the file behind it that changes, or that is made.
        let behind = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let real = std::iter::successors(Some(path.to_owned()), behind).take(MOST_LINKS).last();
        let real = real.filter(|real| !real.is_symlink());
        let path = real.ok_or_else(|| origin.fault("this link leads in a circle."))?;
        let file = Self { path, template: template.map(Path::to_owned) };
        if file.path.metadata().is_ok_and(|found| found.permissions().readonly()) {
            return Err(origin.fault("the file is read-only."));
        }
        draft(&file.path)
            .map_err(|error| origin.fault(format!("cannot write there: {}.", error.kind())))?;
        Ok(file)
    }

    /// Reads the file now, so that an edit made during a long search is kept.
    pub fn update(&self, constants: &[(&Parameter, f64)]) -> io::Result<()> {
        let source = Some(&self.path).filter(|path| path.exists()).or(self.template.as_ref());
        let bytes = source.map(|path| read_bytes(path, MAX_FILE_BYTES)).transpose();
        let bytes = bytes.map_err(io::Error::other)?.unwrap_or_default();
        let old = decode(&bytes, &Origin::default()).map_err(io::Error::other)?;
        let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
        let new = mark.to_owned() + &with_constants(&old, constants).map_err(io::Error::other)?;
        write_whole(&self.path, new.as_bytes(), WriteMode::ReplaceDurably)
    }
}
