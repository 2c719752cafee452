//! An earlier result, and how today's differs from it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};
use starbalance_sim::MetricKind;

use crate::input::{BadInput, Origin};
use crate::measure::Estimate;
use crate::run::RunResult;
use crate::study::Study;
use crate::summary::interval::Confidence;

#[derive(Deserialize)]
struct Manifest {
    program: String,
    complete: bool,
    #[serde(default)]
    model: String,
    #[serde(default)]
    parameters: Map<String, Value>,
    #[serde(default)]
    files: Vec<String>,
    /// Only that of a check has these.
    #[serde(default)]
    verdicts: Vec<Verdict>,
}

/// What a check's manifest keeps of one target.
#[derive(Clone, Debug, Deserialize, serde::Serialize)]
pub struct Verdict {
    pub folder: String,
    pub target: String,
    pub verdict: String,
}

pub struct Baseline {
    path: PathBuf,
    manifest: Manifest,
}

/// How one scenario differs from the baseline.
#[derive(Clone, Debug, Default)]
pub struct Drift {
    /// Each parameter's name, its value then, and its value now.
    pub changes: Vec<[String; 3]>,
    pub moves: Vec<Moved>,
    /// The figures that both results have.
    pub compared: usize,
}

/// A mean that moved beyond noise, or that only one of the two results has.
#[derive(Clone, Debug)]
pub struct Moved {
    pub point: usize,
    pub metric: usize,
    pub before: Option<f64>,
    pub after: Option<f64>,
    /// With its plain 95% interval, as if the seeds were independent.
    pub diff: Option<Estimate>,
}

fn read_manifest(folder: &Path) -> Result<Manifest, String> {
    let bytes = std::fs::read(folder.join("manifest.json"))
        .map_err(|error| format!("cannot read manifest.json: {}.", error.kind()))?;
    match serde_json::from_slice::<Manifest>(&bytes) {
        Ok(manifest) if manifest.program == "starbalance" && manifest.complete => Ok(manifest),
        Ok(_) => Err("this is no finished result of starbalance.".to_owned()),
        Err(error) => Err(format!("manifest.json is not that of a result: {error}.")),
    }
}

/// The size, mean and standard deviation of one metric at one point.
type Figures = (f64, Option<f64>, Option<f64>);

impl Baseline {
    /// The folder of a check, or of one run.
    pub fn open(path: &Path) -> Result<Self, BadInput> {
        let origin = Origin(format!("--baseline {}", path.display()));
        let manifest = read_manifest(path).map_err(|why| origin.fault(why))?;
        if !manifest.files.iter().any(|file| file == "summary.csv" || file == "junit.xml") {
            return Err(origin.fault("give the result of `check` or `run`."));
        }
        Ok(Self { path: path.to_owned(), manifest })
    }

    pub fn verdicts(&self) -> &[Verdict] {
        &self.manifest.verdicts
    }

    /// None if the baseline does not have this scenario, whole. `intervals` share the 5% chance of a false move.
    pub(super) fn drift(
        &self,
        folder: &str,
        result: &RunResult,
        intervals: usize,
    ) -> Option<Drift> {
        let study = &result.study;
        let has = |file: &str| self.manifest.files.iter().any(|own| own == file);
        let path = match has("summary.csv") {
            true => self.path.clone(),
            false if has(&format!("{folder}/summary.csv")) => self.path.join(folder),
            false => return None,
        };
        let manifest = read_manifest(&path).ok()?;
        if manifest.model != study.schema().name {
            return None;
        }
        let mut drift = Drift::default();
        for (parameter, value) in study.fixed() {
            let now = parameter.value(value);
            if let Some(then) = manifest
                .parameters
                .get(&parameter.name)
                .filter(|&then| *then != serde_json::json!(now))
            {
                let then = then
                    .as_str()
                    .map(str::to_owned)
                    .or(then.as_f64().map(|number| number.to_string()))
                    .unwrap_or(then.to_string());
                drift.changes.push([parameter.name.clone(), then, now.to_string()]);
            }
        }
        let earlier = read_summary(&path.join("summary.csv"), study).ok()?;
        let strict = Confidence::shared_by(intervals);
        for (point, found) in result.points.iter().enumerate() {
            let place: Vec<u64> =
                (0..study.axes.len()).map(|axis| study.coordinate(point, axis).to_bits()).collect();
            for (index, (metric, summary)) in
                study.schema().metrics.iter().zip(&found.summaries).enumerate()
            {
                let Some(&then) = earlier.get(&(place.clone(), metric.name.clone())) else {
                    continue;
                };
                let now = (summary.n as f64, summary.mean(), summary.get("sd"));
                let diff =
                    |confidence| difference(then, now, metric.kind == MetricKind::Flag, confidence);
                let has_moved = match diff(strict) {
                    Some(diff) => {
                        diff.value.abs() > diff.half_width() + 1e-12 * now.1.map_or(0.0, f64::abs)
                    }
                    // A few runs more or less to which a metric applies are noise.
                    None => (then.0 - now.0).abs() > strict.z * strict.z,
                };
                drift.compared += 1;
                drift.moves.extend(has_moved.then(|| Moved {
                    point,
                    metric: index,
                    before: then.1,
                    after: now.1,
                    diff: diff(Confidence::PLAIN),
                }));
            }
        }
        Some(drift)
    }
}

fn difference(
    then: Figures,
    now: Figures,
    is_flag: bool,
    confidence: Confidence,
) -> Option<Estimate> {
    let variance = |(n, mean, sd): Figures| match mean? {
        // Agresti and Caffo (2000): one more run each way.
        share if is_flag => Some((share * n + 1.0) * ((1.0 - share) * n + 1.0) / (n + 2.0).powi(3)),
        _ => sd.map(|sd| sd * sd / n),
    };
    let factor = confidence.t_factor(then.0.min(now.0) as u64)?;
    Some(Estimate::around(now.1? - then.1?, factor * (variance(then)? + variance(now)?).sqrt()))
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
        study.axes.iter().map(|axis| column(&study.parameter(axis).name)).collect();
    let mut found = HashMap::new();
    let Some(swept) = swept.filter(|swept| column("metric") == Some(1 + swept.len())) else {
        return Ok(found);
    };
    #[derive(Deserialize)]
    struct Row {
        metric: String,
        n: f64,
        mean: Option<f64>,
        sd: Option<f64>,
    }
    for record in reader.records() {
        let record = record?;
        let Row { metric, n, mean, sd } = record.deserialize(Some(&header))?;
        let value = |(axis, &column): (_, &usize)| match &record[column] {
            "" => Some(f64::NAN.to_bits()),
            cell => study.parameter(axis).parse(cell).ok().map(f64::to_bits),
        };
        found.extend(
            study
                .axes
                .iter()
                .zip(&swept)
                .map(value)
                .collect::<Option<_>>()
                .map(|place| ((place, metric), (n, mean, sd))),
        );
    }
    Ok(found)
}
