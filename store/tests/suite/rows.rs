//! Files of rows, against the same rows in a DataFrame.

use std::fs::File;

use starbalance_analysis::{Control, Scenario, Settings, Study, run_with};
use starbalance_sim::Catalog;
use starbalance_store::frames::RowFrame;
use starbalance_store::polars::prelude::*;
use starbalance_store::rows::{RawFormat, RowFile};

/// Between them: whole frames and a part of one; few values, many, and none; words and tiny numbers.
fn studies() -> Vec<Study> {
    let tiny = Settings::default()
        .derive("tiny=hours / 1e25")
        .unwrap()
        .derive("huge=0 - hours * 1e25")
        .unwrap();
    let studies = [
        (
            "barter",
            Settings::default().sweep("strategy", "all").sweep("mood", "red,green").seeds(20_000),
        ),
        ("repair", tiny.set("system", "hull").seeds(1 << 16)),
    ];
    let study =
        |(model, settings)| Study::new(&Catalog::shipped(), &Scenario::of_model(model), &settings);
    studies.into_iter().map(|each| study(each).unwrap()).collect()
}

fn in_memory(study: &Study) -> DataFrame {
    let mut rows = RowFrame::default();
    run_with(study, &Control::default(), Some(&mut rows)).unwrap();
    rows.0
}

fn written(study: &Study, format: RawFormat) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut rows = RowFile::new(file.reopen().unwrap(), format);
    run_with(study, &Control::default(), Some(&mut rows)).unwrap();
    file
}

#[test]
fn the_csv_is_byte_for_byte_what_polars_writes() {
    for study in studies() {
        let mut expected = Vec::new();
        CsvWriter::new(&mut expected).finish(&mut in_memory(&study)).unwrap();
        assert!(std::fs::read(written(&study, RawFormat::Csv)).unwrap() == expected);
    }
}

#[test]
fn the_parquet_reads_back_as_the_frame() {
    for study in studies() {
        let file = written(&study, RawFormat::Parquet);
        let found = ParquetReader::new(File::open(&file).unwrap()).finish().unwrap();
        let expected = in_memory(&study);
        assert_eq!(found.schema(), expected.schema());
        assert!(found.equals_missing(&expected));
    }
}
