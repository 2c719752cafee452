//! The raw rows, one for each run, on their way to a file or a DataFrame.

use std::fs::File;
use std::num::NonZeroUsize;
use std::ops::Range;

use polars::io::parquet::write::BatchedWriter;
use polars::prelude::*;

use crate::frames::{metric_column, point_columns};
use crate::study::Study;

/// Frames end at multiples of this, whatever the threads did, so Parquet's row groups do too.
const FRAME_ROWS: usize = 1 << 16;

pub trait RowSink: Send {
    /// Takes the next rows. It is called at least once.
    fn write(&mut self, rows: &mut DataFrame) -> PolarsResult<()>;

    fn finish(&mut self) -> PolarsResult<()> {
        Ok(())
    }

    /// The columns whose type a reader cannot guess from the first rows.
    fn late_columns(&self) -> &[String] {
        &[]
    }
}

impl RowSink for DataFrame {
    fn write(&mut self, rows: &mut DataFrame) -> PolarsResult<()> {
        self.vstack_mut(rows).map(drop)
    }
}

pub struct CsvRows {
    file: File,
    needs_header: bool,
    late_columns: Vec<String>,
}

impl CsvRows {
    pub fn new(file: File) -> Self {
        Self { file, needs_header: true, late_columns: Vec::new() }
    }
}

impl RowSink for CsvRows {
    fn late_columns(&self) -> &[String] {
        &self.late_columns
    }

    fn write(&mut self, rows: &mut DataFrame) -> PolarsResult<()> {
        const ROWS_FOR_A_GUESS: usize = 100;
        if self.needs_header && rows.height() > ROWS_FOR_A_GUESS {
            let is_late = |column: &&Column| {
                column.head(Some(ROWS_FOR_A_GUESS)).null_count() == ROWS_FOR_A_GUESS
            };
            self.late_columns = rows
                .columns()
                .iter()
                .filter(is_late)
                .map(|column| column.name().to_string())
                .collect();
        }
        let threads = rayon::current_num_threads();
        CsvWriter::new(&mut self.file)
            .include_header(std::mem::take(&mut self.needs_header))
            .n_threads(threads)
            .with_batch_size(NonZeroUsize::MIN.saturating_add(rows.height() / threads))
            .finish(rows)
    }
}

pub struct ParquetRows {
    file: File,
    writer: Option<BatchedWriter<File>>,
}

impl ParquetRows {
    pub fn new(file: File) -> Self {
        Self { file, writer: None }
    }
}

impl RowSink for ParquetRows {
    fn write(&mut self, rows: &mut DataFrame) -> PolarsResult<()> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => {
                let is_parallel = rayon::current_num_threads() > 1;
                let options = ParquetWriter::new(self.file.try_clone()?).set_parallel(is_parallel);
                self.writer.insert(options.batched(rows.schema())?)
            }
        };
        writer.write_batch(rows)
    }

    fn finish(&mut self) -> PolarsResult<()> {
        self.writer.take().map_or(Ok(()), |writer| writer.finish().map(drop))
    }
}

/// Gathers the rows of tasks into frames of a fixed size.
pub(crate) struct RowBuffer<'a, 'sink> {
    study: &'a Study,
    sink: &'sink mut dyn RowSink,
    /// Each point in the buffer, with its number of rows.
    repeats: Vec<(usize, usize)>,
    seeds: Vec<i64>,
    metrics: Vec<Vec<f64>>,
}

impl<'a, 'sink> RowBuffer<'a, 'sink> {
    pub fn new(study: &'a Study, sink: &'sink mut dyn RowSink) -> Self {
        let metrics = vec![Vec::new(); study.schema().metrics.len()];
        Self { study, sink, repeats: Vec::new(), seeds: Vec::new(), metrics }
    }

    pub fn add(
        &mut self,
        point: usize,
        seeds: Range<u64>,
        columns: &[Vec<f64>],
    ) -> PolarsResult<()> {
        let (mut done, runs) = (0, (seeds.end - seeds.start) as usize);
        while done < runs {
            if self.seeds.len() == FRAME_ROWS {
                self.flush()?;
            }
            let rows = done..runs.min(done + FRAME_ROWS - self.seeds.len());
            self.repeats.push((point, rows.len()));
            self.seeds.extend(rows.clone().map(|row| seeds.start as i64 + row as i64));
            for (buffer, column) in self.metrics.iter_mut().zip(columns) {
                buffer.extend_from_slice(&column[rows.clone()]);
            }
            done = rows.end;
        }
        Ok(())
    }

    fn flush(&mut self) -> PolarsResult<()> {
        let mut columns = point_columns(self.study, &std::mem::take(&mut self.repeats));
        columns.push(
            Int64Chunked::from_vec("seed".into(), std::mem::take(&mut self.seeds)).into_column(),
        );
        for (metric, values) in self.study.schema().metrics.iter().zip(&mut self.metrics) {
            columns.push(metric_column(metric, values));
            values.clear();
        }
        self.sink.write(&mut DataFrame::new_infer_height(columns)?)
    }

    pub fn finish(mut self) -> PolarsResult<()> {
        self.flush()?;
        self.sink.finish()
    }
}
