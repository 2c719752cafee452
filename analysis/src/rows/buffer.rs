//! Buffering the rows of runs into frames of a fixed size.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{RowSink, Rows};
use crate::RunError;
use crate::study::Study;

/// Frames end at multiples of this, whatever the threads and shards did, so Parquet's row groups do too.
const FRAME_ROWS: usize = 1 << 16;
/// Each takes some megabytes while it waits to be encoded beside the others.
const MOST_FRAMES: usize = 16;

/// The rows that make no whole frame.
#[derive(Serialize, Deserialize)]
pub struct LooseRows {
    /// Those that end a frame which an earlier shard began.
    pub head: Rows,
    head_rows: usize,
    /// Those that begin the next frame.
    pub tail: Rows,
}

/// Collects rows in order, and passes them to a sink in whole frames.
pub struct RowBuffer<'a, Sink> {
    study: &'a Study,
    /// Where the frames go.
    pub sink: Sink,
    /// The rows that a checkpoint must save, because the sink does not have them.
    pub loose: LooseRows,
    full: Vec<Rows>,
    /// Emptied frames, which are reused because allocating one costs more than filling it.
    spare: Vec<Rows>,
}

impl<'a, Sink: RowSink> RowBuffer<'a, Sink> {
    /// An empty buffer for a study that starts at its first row.
    pub fn new(study: &'a Study, sink: Sink) -> Self {
        Self::from_row(study, sink, 0)
    }

    /// For a shard that starts at row `first` of the whole study.
    pub fn from_row(study: &'a Study, sink: Sink, first: u128) -> Self {
        let head_rows = (first.next_multiple_of(FRAME_ROWS as u128) - first) as usize;
        Self::resume(
            study,
            sink,
            LooseRows { head: Rows::new(study), head_rows, tail: Rows::new(study) },
        )
    }

    /// Goes on from a checkpoint, with the `loose` rows that it saved.
    pub fn resume(study: &'a Study, sink: Sink, loose: LooseRows) -> Self {
        Self { study, sink, loose, full: Vec::new(), spare: Vec::new() }
    }

    /// Adds some seeds of a point, whose values are in `columns` from row `first` on.
    pub fn add(
        &mut self,
        point: usize,
        mut seeds: Range<u64>,
        columns: &[Vec<f64>],
        mut first: usize,
    ) -> Result<(), RunError> {
        while !seeds.is_empty() {
            let LooseRows { head, head_rows, tail } = &mut self.loose;
            let (open, size) = if head.count() < *head_rows {
                (head, *head_rows)
            } else {
                (&mut *tail, FRAME_ROWS)
            };
            let rows = (seeds.end - seeds.start).min((size - open.count()) as u64);
            open.add(point, seeds.start..seeds.start + rows, columns, first);
            (seeds.start, first) = (seeds.start + rows, first + rows as usize);
            if tail.count() == FRAME_ROWS {
                let next = self.spare.pop().unwrap_or_else(|| Rows::new(self.study));
                self.full.push(std::mem::replace(tail, next));
                if self.full.len() >= rayon::current_num_threads().min(MOST_FRAMES) {
                    self.flush()?;
                }
            }
        }
        Ok(())
    }

    /// Adds rows that were gathered elsewhere, such as by a shard.
    pub fn add_all(&mut self, rows: &Rows) -> Result<(), RunError> {
        let mut first = 0;
        for (point, seeds) in &rows.stretches {
            self.add(*point, seeds.clone(), &rows.metrics, first)?;
            first += (seeds.end - seeds.start) as usize;
        }
        Ok(())
    }

    /// Writes the full frames.
    pub fn flush(&mut self) -> Result<(), RunError> {
        if !self.full.is_empty() {
            self.sink.write(self.study, &self.full).map_err(RunError::Rows)?;
        }
        self.full.iter_mut().for_each(Rows::clear);
        self.spare.append(&mut self.full);
        Ok(())
    }

    /// Writes what is left as a last, shorter frame, then finishes the sink and returns it.
    pub fn finish(mut self) -> Result<Sink, RunError> {
        self.full.push(self.loose.tail);
        self.sink.write(self.study, &self.full).map_err(RunError::Rows)?;
        self.sink.finish().map_err(RunError::Rows)?;
        Ok(self.sink)
    }
}
