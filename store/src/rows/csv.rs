//! Rows as the CSV that polars would write, in a third of its time: what repeats is formatted once.

use polars::prelude::*;
use starbalance_analysis::Study;
use starbalance_analysis::rows::Rows;
use starbalance_sim::{Metric, MetricKind};

use super::dictionary::Dictionary;
use crate::frames::{of_rows, point_columns, with_labels_as_text, write_csv};

/// A comma and a number. Copying all of it and then cutting is faster than copying a part.
#[derive(Clone, Copy)]
struct Cell {
    text: [u8; 31],
    length: u8,
}

impl Cell {
    #[inline]
    fn of(metric: &Metric, value: f64) -> Self {
        let (mut whole, mut amount) = (itoa::Buffer::new(), zmij::Buffer::new());
        let digits = match metric.kind {
            _ if value.is_nan() => "",
            MetricKind::Amount => amount.format_finite(value),
            MetricKind::Flag | MetricKind::Count => whole.format(value as i64),
        };
        let mut text = [b','; _];
        text[1..=digits.len()].copy_from_slice(digits.as_bytes());
        Self { text, length: 1 + digits.len() as u8 }
    }

    #[inline]
    fn write(&self, out: &mut Vec<u8>) {
        let end = out.len() + usize::from(self.length);
        out.extend_from_slice(&self.text);
        out.truncate(end);
    }
}

pub(super) fn header(study: &Study) -> PolarsResult<Vec<u8>> {
    let mut bytes = Vec::new();
    write_csv(&of_rows(study, &Rows::new(study))?, &mut bytes)?;
    Ok(bytes)
}

pub(super) fn encode(study: &Study, rows: &Rows) -> PolarsResult<Vec<u8>> {
    let once: Vec<_> = rows.stretches.iter().map(|&(point, _)| (point, 1)).collect();
    let mut points =
        with_labels_as_text(&DataFrame::new_infer_height(point_columns(study, &once))?)?;
    let mut openings = Vec::new();
    CsvWriter::new(&mut openings).include_header(false).n_threads(1).finish(&mut points)?;

    let encoded = |(metric, values): (&Metric, &Vec<f64>)| {
        let Dictionary { values, indices } = Dictionary::of(values)?;
        Some((values.iter().map(|&value| Cell::of(metric, value)).collect::<Vec<_>>(), indices))
    };
    let columns = || study.schema().metrics.iter().zip(&rows.metrics);
    let columns: Vec<_> = columns().zip(columns().map(encoded)).collect();
    let (mut out, mut row) = (Vec::with_capacity(8 * rows.count() * (2 + columns.len())), 0);
    for (opening, (_, seeds)) in openings.split(|&byte| byte == b'\n').zip(&rows.stretches) {
        for seed in seeds.clone() {
            out.extend_from_slice(opening);
            out.push(b',');
            out.extend_from_slice(itoa::Buffer::new().format(seed).as_bytes());
            for ((metric, values), encoded) in &columns {
                match encoded {
                    Some((cells, indices)) => cells[indices[row] as usize].write(&mut out),
                    None => Cell::of(metric, values[row]).write(&mut out),
                }
            }
            out.push(b'\n');
            row += 1;
        }
    }
    Ok(out)
}
