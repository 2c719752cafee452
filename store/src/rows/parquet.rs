//! Joining Parquet row groups that were encoded apart. Polars' writer cannot take up a file that it
//! did not start, so the footer that lists the groups is kept here.

use std::io;

use polars::prelude::*;
use polars_arrow::array::{DictionaryArray, PrimitiveArray};
use polars_arrow::record_batch::RecordBatchT;
use polars_parquet::write::{
    CompressionOptions, Encoding, FileWriter, Version, WriteOptions, row_group_iter,
};
use polars_parquet_format::FileMetaData;
use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TCompactOutputProtocol};
use starbalance_analysis::Study;
use starbalance_analysis::rows::Rows;

use starbalance_sim::Metric;

use super::dictionary::Dictionary;
use crate::frames::{leading_columns, metric_column, of_rows};

pub(super) const MAGIC: &[u8; 4] = b"PAR1";

/// Empty for a file that is not Parquet.
#[derive(Clone, Default)]
pub(crate) struct Footer(Option<FileMetaData>);

fn damaged(error: impl ToString) -> io::Error {
    io::Error::other(error.to_string())
}

fn array_of(column: &Column) -> ArrayRef {
    column.as_materialized_series().to_arrow(0, CompatLevel::newest())
}

/// Polars would spend longer on finding out whether a dictionary pays than on writing one.
fn stored(metric: &Metric, column: &[f64]) -> PolarsResult<ArrayRef> {
    let any = column.iter().find(|value| !value.is_nan());
    let Some((Dictionary { mut values, indices }, &any)) = Dictionary::of(column).zip(any) else {
        return Ok(array_of(&metric_column(metric, column)));
    };
    let mut validity = None;
    for null in values.iter_mut().filter(|value| value.is_nan()) {
        *null = any;
        validity = Some(column.iter().map(|value| !value.is_nan()).collect());
    }
    let indices = PrimitiveArray::from_vec(indices).with_validity(validity);
    Ok(DictionaryArray::try_from_keys(indices, array_of(&metric_column(metric, &values)), false)?
        .boxed())
}

/// The bytes of a row group, and where its columns are in them.
pub(super) fn encode(study: &Study, rows: &Rows) -> PolarsResult<(Vec<u8>, Footer)> {
    let options = WriteOptions {
        statistics: StatisticsOptions::default(),
        compression: CompressionOptions::Snappy,
        version: Version::V1,
        data_page_size: None,
    };
    // Readers take their types from this, and pyarrow cannot filter the newer `string_view`.
    let schema = of_rows(study, &Rows::new(study))?.schema().to_arrow(CompatLevel::oldest());
    let mut writer = FileWriter::try_new(Vec::new(), schema, options)?;
    if rows.count() > 0 {
        let mut arrays: Vec<_> = leading_columns(study, rows).iter().map(array_of).collect();
        let mut encodings = vec![vec![Encoding::RleDictionary]; arrays.len() - 1];
        // Seeds count up, which takes next to no room or time this way.
        encodings.push(vec![Encoding::DeltaBinaryPacked]);
        for (metric, column) in study.schema().metrics.iter().zip(&rows.metrics) {
            let array = stored(metric, column)?;
            let is_dictionary = matches!(array.dtype(), ArrowDataType::Dictionary(..));
            encodings.push(vec![if is_dictionary {
                Encoding::RleDictionary
            } else {
                Encoding::Plain
            }]);
            arrays.push(array);
        }
        let group = RecordBatchT::try_new(rows.count(), Arc::new(writer.schema().clone()), arrays)?;
        let fields = writer.parquet_schema().fields().to_vec();
        writer
            .write(rows.count() as u64, row_group_iter(group, encodings.into(), fields, options))?;
    }
    writer.end(None)?;
    let (mut bytes, file) = writer.into_inner_and_metadata();
    let mut footer = Footer(Some(file));
    // The index of pages follows the columns, and holds offsets that would be wrong in the whole file.
    let mut end = if rows.count() == 0 { MAGIC.len() } else { bytes.len() };
    for column in footer.groups().flat_map(|group| &mut group.columns) {
        let indexes = [column.column_index_offset.take(), column.offset_index_offset.take()];
        end = indexes.into_iter().flatten().fold(end, |end, index| end.min(index as usize));
        (column.column_index_length, column.offset_index_length) = (None, None);
    }
    bytes.truncate(end);
    bytes.drain(..MAGIC.len());
    footer.shift(-(MAGIC.len() as i64));
    Ok((bytes, footer))
}

impl Footer {
    fn groups(&mut self) -> impl Iterator<Item = &mut polars_parquet_format::RowGroup> {
        self.0.iter_mut().flat_map(|file| &mut file.row_groups)
    }

    fn shift(&mut self, by: i64) {
        for group in self.groups() {
            group.ordinal = None;
            group.file_offset.iter_mut().for_each(|offset| *offset += by);
            for column in &mut group.columns {
                column.file_offset += by;
                if let Some(chunk) = &mut column.meta_data {
                    chunk.data_page_offset += by;
                    chunk.dictionary_page_offset.iter_mut().for_each(|offset| *offset += by);
                }
            }
        }
    }

    /// Adds the groups of bytes that were put at `offset`.
    pub fn append(&mut self, mut later: Self, offset: u64) {
        later.shift(offset as i64);
        match (&mut self.0, later.0) {
            (Some(ours), Some(theirs)) => {
                ours.num_rows += theirs.num_rows;
                ours.row_groups.extend(theirs.row_groups);
            }
            (None, theirs) => self.0 = theirs,
            (Some(_), None) => {}
        }
    }

    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if let Some(file) = &self.0 {
            file.write_to_out_protocol(&mut TCompactOutputProtocol::new(&mut bytes))
                .map_err(damaged)?;
        }
        Ok(bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> io::Result<Self> {
        let read = || {
            FileMetaData::read_from_in_protocol(&mut TCompactInputProtocol::new(bytes, usize::MAX))
        };
        Ok(Self((!bytes.is_empty()).then(read).transpose().map_err(damaged)?))
    }

    /// What follows the last group.
    pub fn ending(&self) -> io::Result<Vec<u8>> {
        let mut bytes = self.to_bytes()?;
        if !bytes.is_empty() {
            bytes.extend(u32::try_from(bytes.len()).map_err(damaged)?.to_le_bytes());
            bytes.extend(MAGIC);
        }
        Ok(bytes)
    }
}
