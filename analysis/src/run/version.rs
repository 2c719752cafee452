//! Telling two versions of a program apart, so that shards and resumed runs never blend two games.

use std::collections::BTreeMap;

use starbalance_sim::Batch;

use crate::RunError;
use crate::control::Control;
use crate::study::{Study, spread};

const PROBE_POINTS: usize = 3;
const PROBE_SEEDS: u64 = 8;

/// A checksum of each file that the program's command names, and one of the results of a few seeds,
/// which shows an edit to any other file. It is empty for a model whose source holds its rules.
pub fn program_checksums(
    study: &Study,
    control: &Control,
) -> Result<BTreeMap<String, String>, RunError> {
    if study.model.folder().is_none() {
        return Ok(BTreeMap::new());
    }
    let (mut results, mut batch) = (crc32fast::Hasher::new(), Batch::default());
    let seeds = study.seeds.start..study.seeds.end.min(study.seeds.start + PROBE_SEEDS);
    for point in spread(study.points(), PROBE_POINTS) {
        let model = study.prepare(point)?;
        control.attend(|| model.play(seeds.clone(), &mut batch))?;
        match batch.fault.take() {
            Some(fault) if point == 0 => return Err(fault.into()),
            // The job will meet this fault itself, and keep the runs before it.
            Some(_) => {}
            // A null is a NaN, whose bits differ between CPUs.
            None => batch
                .columns()
                .flatten()
                .for_each(|value| results.update(format!("{value},").as_bytes())),
        }
    }
    let probes = ("the probe seeds' results".to_owned(), results.finalize());
    let all = study.model.file_checksums().into_iter().chain([probes]);
    Ok(all.map(|(name, checksum)| (name, format!("{checksum:08x}"))).collect())
}
