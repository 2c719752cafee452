//! The raw rows, one for each run, on their way to a file or a DataFrame.

mod buffer;
mod csv;
mod file;
mod palette;
mod parquet;

use std::ops::Range;

use polars::prelude::*;
use rayon::prelude::*;

use crate::frames::{metric_column, point_columns};
use crate::study::Study;
pub(crate) use buffer::{LooseRows, RowBuffer};
pub(crate) use file::RowMark;
pub use file::{RawFormat, RowFile};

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

impl RowSink for Vec<Rows> {
    fn write(&mut self, _: &Study, frames: &[Rows]) -> PolarsResult<()> {
        self.extend_from_slice(frames);
        Ok(())
    }
}

impl<Sink: RowSink + ?Sized> RowSink for &mut Sink {
    fn write(&mut self, study: &Study, frames: &[Rows]) -> PolarsResult<()> {
        (**self).write(study, frames)
    }

    fn finish(&mut self) -> PolarsResult<()> {
        (**self).finish()
    }
}

/// The rows of at most one frame.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Rows {
    /// The seeds of each point.
    stretches: Vec<(usize, Range<u64>)>,
    metrics: Vec<Vec<f64>>,
}

impl Rows {
    pub(crate) fn new(study: &Study) -> Self {
        Self { stretches: Vec::new(), metrics: vec![Vec::new(); study.schema().metrics.len()] }
    }

    /// Adds some seeds of a point, whose values are in `columns` from row `first` on.
    pub(crate) fn add(
        &mut self,
        point: usize,
        seeds: Range<u64>,
        columns: &[Vec<f64>],
        first: usize,
    ) {
        for (own, column) in self.metrics.iter_mut().zip(columns) {
            own.extend_from_slice(&column[first..][..(seeds.end - seeds.start) as usize]);
        }
        // Joined, so that a shard's file does not show how the threads cut the seeds.
        match self.stretches.last_mut() {
            Some((own, last)) if *own == point && last.end == seeds.start => last.end = seeds.end,
            _ => self.stretches.push((point, seeds)),
        }
    }

    pub(crate) fn len(&self) -> usize {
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
