//! The raw rows, one for each run, on their way to a file or a DataFrame.

mod csv;
mod file;
mod palette;
mod parquet;

use std::ops::Range;

use polars::prelude::*;
use rayon::prelude::*;

use crate::frames::{metric_column, point_columns};
use crate::study::Study;
pub use file::{RawFormat, RowFile};

/// Frames end at multiples of this, whatever the threads did, so Parquet's row groups do too.
const FRAME_ROWS: usize = 1 << 16;
/// Each takes some megabytes while it waits to be encoded beside the others.
const MOST_FRAMES: usize = 16;

pub trait RowSink: Send {
    /// Takes the next rows. It is called at least once.
    fn write(&mut self, study: &Study, frames: &[Rows]) -> PolarsResult<()>;

    fn finish(&mut self) -> PolarsResult<()> {
        Ok(())
    }
}

impl RowSink for DataFrame {
    fn write(&mut self, study: &Study, frames: &[Rows]) -> PolarsResult<()> {
        let made: Vec<_> = frames.par_iter().map(|rows| rows.frame(study)).collect();
        made.into_iter().try_for_each(|frame| self.vstack_mut(&frame?).map(drop))
    }
}

/// The rows of at most one frame.
pub struct Rows {
    /// The seeds of each point.
    stretches: Vec<(usize, Range<u64>)>,
    metrics: Vec<Vec<f64>>,
}

impl Rows {
    fn new(study: &Study) -> Self {
        Self { stretches: Vec::new(), metrics: vec![Vec::new(); study.schema().metrics.len()] }
    }

    fn len(&self) -> usize {
        self.metrics[0].len()
    }

    /// The point, its swept parameters and the seed.
    fn leading_columns(&self, study: &Study) -> Vec<Column> {
        let runs =
            |(point, seeds): &(usize, Range<u64>)| (*point, (seeds.end - seeds.start) as usize);
        let mut columns =
            point_columns(study, &self.stretches.iter().map(runs).collect::<Vec<_>>());
        let mut seeds = Vec::with_capacity(self.len());
        for (_, own) in &self.stretches {
            seeds.extend(own.start as i64..own.end as i64);
        }
        columns.push(Int64Chunked::from_vec("seed".into(), seeds).into_column());
        columns
    }

    fn frame(&self, study: &Study) -> PolarsResult<DataFrame> {
        let mut columns = self.leading_columns(study);
        let measured = study.schema().metrics.iter().zip(&self.metrics);
        columns.extend(measured.map(|(metric, values)| metric_column(metric, values)));
        DataFrame::new_infer_height(columns)
    }

    fn clear(&mut self) {
        self.stretches.clear();
        self.metrics.iter_mut().for_each(Vec::clear);
    }
}

/// Gathers the rows of tasks into frames of a fixed size.
pub(crate) struct RowBuffer<'a> {
    study: &'a Study,
    sink: &'a mut dyn RowSink,
    /// The first `full` are ready, and the next is being filled. They are used again and again,
    /// since fresh memory costs more than the copy.
    frames: Vec<Rows>,
    full: usize,
}

impl<'a> RowBuffer<'a> {
    pub fn new(study: &'a Study, sink: &'a mut dyn RowSink) -> Self {
        let count = rayon::current_num_threads().min(MOST_FRAMES);
        Self { study, sink, frames: (0..count).map(|_| Rows::new(study)).collect(), full: 0 }
    }

    pub fn add(
        &mut self,
        point: usize,
        seeds: Range<u64>,
        columns: &[Vec<f64>],
    ) -> PolarsResult<()> {
        let (mut done, runs) = (0, (seeds.end - seeds.start) as usize);
        while done < runs {
            let open = &mut self.frames[self.full];
            let rows = done..runs.min(done + FRAME_ROWS - open.len());
            open.stretches.push((point, seeds.start + done as u64..seeds.start + rows.end as u64));
            for (buffer, column) in open.metrics.iter_mut().zip(columns) {
                buffer.extend_from_slice(&column[rows.clone()]);
            }
            done = rows.end;
            self.full += usize::from(open.len() == FRAME_ROWS);
            if self.full == self.frames.len() {
                self.flush()?;
            }
        }
        Ok(())
    }

    /// Writes the full frames.
    fn flush(&mut self) -> PolarsResult<()> {
        let full = std::mem::take(&mut self.full);
        self.sink.write(self.study, &self.frames[..full])?;
        self.frames[..full].iter_mut().for_each(Rows::clear);
        self.frames.rotate_left(full);
        Ok(())
    }

    pub fn finish(mut self) -> PolarsResult<()> {
        self.full += 1;
        self.flush()?;
        self.sink.finish()
    }
}
