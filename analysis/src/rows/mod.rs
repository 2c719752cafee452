//! The raw rows, one for each run, on their way to a file or a DataFrame.

mod buffer;

use std::io;
use std::ops::Range;

use crate::study::Study;
pub use buffer::{LooseRows, RowBuffer};

/// Where rows go.
pub trait RowSink: Send {
    /// Takes the next rows. It is called at least once.
    fn write(&mut self, study: &Study, frames: &[Rows]) -> io::Result<()>;

    /// Completes the output after the last rows.
    fn finish(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl RowSink for Vec<Rows> {
    fn write(&mut self, _: &Study, frames: &[Rows]) -> io::Result<()> {
        self.extend_from_slice(frames);
        Ok(())
    }
}

impl<Sink: RowSink + ?Sized> RowSink for &mut Sink {
    fn write(&mut self, study: &Study, frames: &[Rows]) -> io::Result<()> {
        (**self).write(study, frames)
    }

    fn finish(&mut self) -> io::Result<()> {
        (**self).finish()
    }
}

/// The rows of at most one frame.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Rows {
    /// The seeds of each point.
    pub stretches: Vec<(usize, Range<u64>)>,
    /// A column for each metric.
    pub metrics: Vec<Vec<f64>>,
}

impl Rows {
    /// No rows yet, with a column for each of the study's metrics.
    pub fn new(study: &Study) -> Self {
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

    /// The number of rows.
    pub fn count(&self) -> usize {
        self.metrics[0].len()
    }

    fn clear(&mut self) {
        self.stretches.clear();
        self.metrics.iter_mut().for_each(Vec::clear);
    }
}
