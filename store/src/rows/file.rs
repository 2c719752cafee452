//! Rows in a file. Each frame is encoded on a thread of its own, and they are joined here.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use polars::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use starbalance_analysis::Study;
use starbalance_analysis::rows::{RowSink, Rows};

use super::csv;
use super::parquet::{self, Footer};
use crate::appended::{Appended, Extent};
use crate::frames::into_io_error;

/// The format of a file of single runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RawFormat {
    /// Text, with a header.
    Csv,
    /// Columns with their types, compressed with Snappy.
    Parquet,
}

impl RawFormat {
    /// The bytes that some rows take in a file.
    pub fn size(self, study: &Study, rows: &Rows) -> io::Result<usize> {
        Ok(self.encode(study, rows).map_err(into_io_error)?.0.len())
    }

    /// The name of the file in a result folder.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Csv => "runs.csv",
            Self::Parquet => "runs.parquet",
        }
    }

    fn encode(self, study: &Study, rows: &Rows) -> PolarsResult<(Vec<u8>, Footer)> {
        match self {
            Self::Csv => Ok((csv::encode(study, rows)?, Footer::default())),
            Self::Parquet => parquet::encode(study, rows),
        }
    }
}

/// A file of single runs that is being written.
pub struct RowFile {
    file: Appended,
    format: RawFormat,
    needs_header: bool,
    footer: Footer,
    /// Known once there are rows.
    late_columns: Option<Vec<String>>,
    /// Encoded, and written while the next frames are.
    waiting: Vec<(Vec<u8>, Footer)>,
}

/// Where a file of rows stood.
#[derive(Serialize, Deserialize)]
pub(crate) struct RowMark {
    pub extent: Extent,
    format: RawFormat,
    needs_header: bool,
    footer: Vec<u8>,
    late_columns: Option<Vec<String>>,
}

impl RowFile {
    /// Starts at the beginning of an empty file.
    pub fn new(file: File, format: RawFormat) -> Self {
        let (file, footer) = (Appended::new(file), Footer::default());
        Self { file, format, needs_header: true, footer, late_columns: None, waiting: Vec::new() }
    }

    /// For the middle of another file.
    pub(crate) fn bare(self) -> Self {
        Self { needs_header: false, ..self }
    }

    pub(crate) fn mark(&mut self) -> io::Result<RowMark> {
        self.put_waiting()?;
        let Self { format, needs_header, .. } = *self;
        let (extent, late_columns) = (self.file.extent, self.late_columns.clone());
        Ok(RowMark { extent, format, needs_header, footer: self.footer.to_bytes()?, late_columns })
    }

    pub(crate) fn reopen(path: &Path, mark: RowMark) -> io::Result<Self> {
        let RowMark { extent, format, needs_header, footer, late_columns } = mark;
        let (file, footer) = (Appended::reopen(path, extent)?, Footer::from_bytes(&footer)?);
        Ok(Self { file, format, needs_header, footer, late_columns, waiting: Vec::new() })
    }

    pub(crate) fn sync(&self) -> io::Result<()> {
        self.file.sync()
    }

    /// Adds the frames of a bare file. Tells whether they were as its mark has them.
    pub(crate) fn append(&mut self, study: &Study, path: &Path, mark: RowMark) -> io::Result<bool> {
        self.put_header(study)?;
        self.put_waiting()?;
        self.late_columns = self.late_columns.take().or(mark.late_columns);
        self.footer.append(Footer::from_bytes(&mark.footer)?, self.file.extent.length);
        mark.extent.copy(path, &mut self.file)
    }

    /// The columns whose type a reader of CSV cannot guess from the first rows.
    pub fn late_columns(&self) -> &[String] {
        self.late_columns.as_deref().filter(|_| self.format == RawFormat::Csv).unwrap_or_default()
    }

    fn put_header(&mut self, study: &Study) -> io::Result<()> {
        match self.format {
            _ if !std::mem::take(&mut self.needs_header) => {}
            RawFormat::Csv => self.file.write_all(&csv::header(study).map_err(into_io_error)?)?,
            RawFormat::Parquet => self.file.write_all(parquet::MAGIC)?,
        }
        Ok(())
    }

    fn put_waiting(&mut self) -> io::Result<()> {
        for (bytes, footer) in std::mem::take(&mut self.waiting) {
            self.footer.append(footer, self.file.extent.length);
            self.file.write_all(&bytes)?;
        }
        Ok(())
    }
}

fn late_columns(study: &Study, first: &Rows) -> Vec<String> {
    const ROWS_FOR_A_GUESS: usize = 100;
    let is_late = |values: &[f64]| {
        values.len() > ROWS_FOR_A_GUESS
            && values[..ROWS_FOR_A_GUESS].iter().all(|value| value.is_nan())
    };
    let metrics = study.schema().metrics.iter().zip(&first.metrics);
    metrics.filter(|(_, values)| is_late(values)).map(|(metric, _)| metric.name.clone()).collect()
}

impl RowSink for RowFile {
    fn write(&mut self, study: &Study, frames: &[Rows]) -> io::Result<()> {
        self.put_header(study)?;
        self.late_columns.get_or_insert_with(|| late_columns(study, &frames[0]));
        let format = self.format;
        let encode = |rows| format.encode(study, rows).map_err(into_io_error);
        self.waiting = std::thread::scope(|scope| {
            let writer = scope.spawn(|| self.put_waiting());
            let encoded = frames.par_iter().map(encode).collect::<io::Result<_>>();
            writer.join().expect("writing does not panic").and(encoded)
        })?;
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        self.put_waiting()?;
        self.file.write_all(&self.footer.ending()?)
    }
}
