//! All that is on disk or in polars: users' scenarios, rules and sheets; DataFrames and files of
//! rows; and result folders, with their checkpoints and shards.

#![warn(missing_docs)]

mod appended;
mod baseline;
pub mod checkpoint;
mod differences;
mod edit;
pub mod folder;
pub mod frames;
pub mod manifest;
mod points;
mod rewrite;
pub mod rows;
mod rules;
mod scenario;
mod sheet;
mod text;
mod toml_file;
mod whole;

pub use baseline::BaselineFolder;
pub use edit::with_constants;
pub use polars;
pub use rewrite::RulesFile;
pub use rules::{is_rules_sheet, read_rules};
pub use scenario::{is_scenario, parse_scenario, read_scenario};
pub use sheet::Sheet;
pub use text::{MAX_FILE_BYTES, has_ending, read_text};
pub use whole::{WriteMode, write_whole};
