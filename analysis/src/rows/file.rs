//! Rows in a file. Polars encodes each frame on a thread of its own, and they are joined here.

use std::fs::File;
use std::io::Write;

use polars::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::parquet::Footer;
use super::{Frames, RowSink};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RawFormat {
    Csv,
    Parquet,
}

pub struct RowFile {
    file: File,
    format: RawFormat,
    length: u64,
    footer: Footer,
    late_columns: Vec<String>,
}

impl RowFile {
    pub fn new(file: File, format: RawFormat) -> Self {
        Self { file, format, length: 0, footer: Footer::default(), late_columns: Vec::new() }
    }

    /// The columns whose type a reader cannot guess from the first rows.
    pub fn late_columns(&self) -> &[String] {
        &self.late_columns
    }

    fn put(&mut self, bytes: &[u8]) -> PolarsResult<()> {
        self.file.write_all(bytes)?;
        self.length += bytes.len() as u64;
        Ok(())
    }
}

struct Encoded {
    bytes: Vec<u8>,
    footer: Footer,
    late_columns: Vec<String>,
}

fn encode(mut rows: DataFrame, format: RawFormat, is_first: bool) -> PolarsResult<Encoded> {
    const ROWS_FOR_A_GUESS: usize = 100;
    if format == RawFormat::Parquet {
        let (bytes, footer) = super::parquet::encode(&rows, is_first)?;
        return Ok(Encoded { bytes, footer, late_columns: Vec::new() });
    }
    let mut bytes = Vec::with_capacity(8 * rows.height() * rows.width());
    CsvWriter::new(&mut bytes).include_header(is_first).n_threads(1).finish(&mut rows)?;
    let is_late = |column: &&Column| {
        is_first
            && column.len() > ROWS_FOR_A_GUESS
            && column.head(Some(ROWS_FOR_A_GUESS)).null_count() == ROWS_FOR_A_GUESS
    };
    let late = rows.columns().iter().filter(is_late).map(|column| column.name().to_string());
    Ok(Encoded { bytes, footer: Footer::default(), late_columns: late.collect() })
}

impl RowSink for RowFile {
    fn write(&mut self, frames: Frames) -> PolarsResult<()> {
        let (format, is_empty) = (self.format, self.length == 0);
        let encode = |index| encode(frames.get(index)?, format, is_empty && index == 0);
        let encoded: PolarsResult<Vec<_>> = (0..frames.len()).into_par_iter().map(encode).collect();
        for Encoded { bytes, footer, late_columns } in encoded? {
            self.footer.append(footer, self.length);
            self.late_columns.extend(late_columns);
            self.put(&bytes)?;
        }
        Ok(())
    }

    fn finish(&mut self) -> PolarsResult<()> {
        self.put(&self.footer.ending()?)
    }
}
