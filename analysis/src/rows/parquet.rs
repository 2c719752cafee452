//! Joining Parquet row groups that were encoded apart. Polars' writer cannot take up a file that it
//! did not start, so the footer that lists the groups is kept here.

use polars::prelude::*;
use polars_parquet::write::{
    CompressionOptions, Encoding, FileWriter, Version, WriteOptions, ZstdLevel, row_group_iter,
};
use polars_parquet_format::FileMetaData;
use polars_parquet_format::thrift::protocol::TCompactOutputProtocol;

const MAGIC: &[u8; 4] = b"PAR1";

/// Empty for a file that is not Parquet.
#[derive(Clone, Default)]
pub(super) struct Footer(Option<FileMetaData>);

fn damaged(error: impl ToString) -> PolarsError {
    PolarsError::ComputeError(error.to_string().into())
}

/// The bytes of a row group, after the start of the file if it `is_first`, and where its columns are in them.
pub(super) fn encode(rows: &DataFrame, is_first: bool) -> PolarsResult<(Vec<u8>, Footer)> {
    let options = WriteOptions {
        statistics: StatisticsOptions::default(),
        compression: CompressionOptions::Zstd(Some(ZstdLevel::try_new(1)?)),
        version: Version::V1,
        data_page_size: None,
    };
    let schema = rows.schema().to_arrow(CompatLevel::newest());
    let mut encodings = get_encodings(&schema).to_vec();
    // Seeds count up, which takes next to no room or time this way.
    encodings[rows.try_get_column_index("seed")?] = vec![Encoding::DeltaBinaryPacked];
    let mut writer = FileWriter::try_new(Vec::new(), schema, options)?;
    for group in rows.iter_chunks(CompatLevel::newest(), false).filter(|group| !group.is_empty()) {
        let (height, fields) = (group.len() as u64, writer.parquet_schema().fields().to_vec());
        writer.write(height, row_group_iter(group, encodings.clone().into(), fields, options))?;
    }
    writer.end(None)?;
    let (mut bytes, file) = writer.into_inner_and_metadata();
    let mut footer = Footer(Some(file));
    // The index of pages follows the columns, and holds offsets that would be wrong in the whole file.
    let mut end = if rows.height() == 0 { MAGIC.len() } else { bytes.len() };
    for column in footer.groups().flat_map(|group| &mut group.columns) {
        let indexes = [column.column_index_offset.take(), column.offset_index_offset.take()];
        end = indexes.into_iter().flatten().fold(end, |end, index| end.min(index as usize));
        (column.column_index_length, column.offset_index_length) = (None, None);
    }
    bytes.truncate(end);
    if !is_first {
        bytes.drain(..MAGIC.len());
        footer.shift(-(MAGIC.len() as i64));
    }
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

    /// What follows the last group.
    pub fn ending(&self) -> PolarsResult<Vec<u8>> {
        let mut bytes = Vec::new();
        if let Some(file) = &self.0 {
            file.write_to_out_protocol(&mut TCompactOutputProtocol::new(&mut bytes))
                .map_err(damaged)?;
            bytes.extend(u32::try_from(bytes.len()).map_err(damaged)?.to_le_bytes());
            bytes.extend(MAGIC);
        }
        Ok(bytes)
    }
}
