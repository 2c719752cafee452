//! A result folder as the baseline of `check`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use starbalance_analysis::check::{Baseline, EarlierRun, Figures, Verdict};
use starbalance_analysis::study::LABEL;
use starbalance_analysis::{BadInput, Origin, Study};

use crate::manifest::{JUNIT, Manifest, SUMMARY};

/// The folder of a check, or of one run.
pub struct BaselineFolder {
    path: PathBuf,
    manifest: Manifest,
}

fn finished(folder: &Path) -> Result<Manifest, String> {
    let manifest = Some(Manifest::of_folder(folder)?).filter(|manifest| manifest.complete);
    manifest.ok_or_else(|| "this is no finished result of starbalance.".to_owned())
}

impl BaselineFolder {
    /// Refuses any other folder.
    pub fn open(path: &Path) -> Result<Self, BadInput> {
        let origin = Origin::of(path);
        let manifest = finished(path).map_err(|why| origin.fault(why))?;
        if !manifest.lists(SUMMARY) && !manifest.lists(JUNIT) {
            return Err(origin.fault("give the result of `check` or `run`."));
        }
        Ok(Self { path: path.to_owned(), manifest })
    }
}

impl Baseline for BaselineFolder {
    fn verdicts(&self) -> &[Verdict] {
        self.manifest.verdicts.as_deref().unwrap_or_default()
    }

    fn earlier(&self, folder: &str, study: &Study) -> Option<EarlierRun> {
        let path = match self.manifest.lists(SUMMARY) {
            true => self.path.clone(),
            false if self.manifest.lists(&format!("{folder}/{SUMMARY}")) => self.path.join(folder),
            false => return None,
        };
        let stored = finished(&path).ok()?.study;
        (*stored.get("model")? == study.schema().name).then_some(())?;
        Some(EarlierRun {
            seeds: stored.get("seeds")?.as_u64()?,
            parameters: stored.get("parameters")?.as_object()?.clone(),
            figures: read_summary(&path.join(SUMMARY), study).ok()?,
        })
    }
}

/// By the values of the study's axes and the metric. Empty if the file's sweep has other parameters.
fn read_summary(
    path: &Path,
    study: &Study,
) -> Result<HashMap<(Vec<u64>, String), Figures>, csv::Error> {
    let mut reader = csv::Reader::from_path(path)?;
    let header = reader.headers()?.clone();
    let column = |name: &str| header.iter().position(|own| own == name);
    let swept: Option<Vec<usize>> =
        study.axes().iter().map(|axis| column(&study.parameter(axis).name)).collect();
    let mut found = HashMap::new();
    let labels = usize::from(column(LABEL).is_some());
    let (Some(swept), Some(metric)) = (swept, column("metric")) else { return Ok(found) };
    if metric != 1 + labels + swept.len() {
        return Ok(found);
    }
    for record in reader.records() {
        let record = record?;
        let figures = record.deserialize(Some(&header))?;
        let value = |(axis, &column): (_, &usize)| match &record[column] {
            "" => Some(f64::NAN.to_bits()),
            cell => study.parameter(axis).parse(cell).ok().map(f64::to_bits),
        };
        found.extend(
            study
                .axes()
                .iter()
                .zip(&swept)
                .map(value)
                .collect::<Option<_>>()
                .map(|place| ((place, record[metric].to_owned()), figures)),
        );
    }
    Ok(found)
}
