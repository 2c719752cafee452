//! Rows in a file. Each frame is encoded on a thread of its own, and they are joined here.

use std::fs::File;
use std::io::Write;

use polars::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::parquet::{self, Footer};
use super::{RowSink, Rows, csv};
use crate::study::Study;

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
    /// Encoded, and written while the next frames are.
    waiting: Vec<(Vec<u8>, Footer)>,
}

impl RowFile {
    pub fn new(file: File, format: RawFormat) -> Self {
        Self {
            file,
            format,
            length: 0,
            footer: Footer::default(),
            late_columns: Vec::new(),
            waiting: Vec::new(),
        }
    }

    /// The columns whose type a reader cannot guess from the first rows.
    pub fn late_columns(&self) -> &[String] {
        &self.late_columns
    }

    fn put_waiting(&mut self) -> PolarsResult<()> {
        for (bytes, footer) in std::mem::take(&mut self.waiting) {
            self.footer.append(footer, self.length);
            self.put(&bytes)?;
        }
        Ok(())
    }

    fn put(&mut self, bytes: &[u8]) -> PolarsResult<()> {
        self.file.write_all(bytes)?;
        self.length += bytes.len() as u64;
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
    fn write(&mut self, study: &Study, frames: &[Rows]) -> PolarsResult<()> {
        match self.format {
            _ if self.length > 0 => {}
            RawFormat::Csv => {
                self.late_columns = late_columns(study, &frames[0]);
                self.put(&csv::header(study)?)?;
            }
            RawFormat::Parquet => self.put(parquet::MAGIC)?,
        }
        let format = self.format;
        let encode = |rows| match format {
            RawFormat::Csv => Ok((csv::encode(study, rows)?, Footer::default())),
            RawFormat::Parquet => parquet::encode(study, rows),
        };
        self.waiting = std::thread::scope(|scope| {
            let writer = scope.spawn(|| self.put_waiting());
            let encoded = frames.par_iter().map(encode).collect::<PolarsResult<_>>();
            writer.join().expect("writing does not panic").and(encoded)
        })?;
        Ok(())
    }

    fn finish(&mut self) -> PolarsResult<()> {
        self.put_waiting()?;
        self.put(&self.footer.ending()?)
    }
}
