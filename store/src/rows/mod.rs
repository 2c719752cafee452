//! The raw rows, one for each run, as CSV or Parquet.

mod csv;
mod dictionary;
mod file;
mod parquet;

pub(crate) use file::RowMark;
pub use file::{RawFormat, RowFile};
