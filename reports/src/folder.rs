//! The result folder. Files are written aside and moved in once all are whole; an earlier result of
//! ours is replaced, and nothing else is touched.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::json;
use starbalance_analysis::frames::{into_io_error, write_csv};
use starbalance_analysis::input::Origin;
use starbalance_analysis::rows::{CsvRows, ParquetRows, RowSink};
use starbalance_analysis::{BadInput, RunResult, Study};
use starbalance_sim::Schema;

use crate::answers::{Answer, joined};
use crate::charts::{Chart, ChartError};
use crate::{charts, json, manifest};

const WORKSHOP: &str = ".starbalance-work";
const LOCK: &str = "lock";
const SUMMARY: &str = "summary.csv";
const TIMELINE: &str = "timeline.csv";
const CHARTS: &str = "charts";
/// Where a stopped run leaves what it finished, so that it never replaces a whole result.
const UNFINISHED: &str = "unfinished";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RawFormat {
    Csv,
    Parquet,
}

impl RawFormat {
    fn file(self) -> &'static str {
        match self {
            Self::Csv => "runs.csv",
            Self::Parquet => "runs.parquet",
        }
    }
}

pub struct ResultFolder {
    path: PathBuf,
    files: Vec<String>,
    /// Keeps a second job out of the folder; the system frees it if we are killed.
    _lock: File,
}

fn chart_files(name: &str) -> [String; 2] {
    ["svg", "png"].map(|ending| format!("{CHARTS}/{name}.{ending}"))
}

pub fn files_of_run(schema: &Schema, raw: Option<RawFormat>) -> Vec<String> {
    let timeline = schema.timeline.as_ref().map(|_| TIMELINE);
    let tables =
        [SUMMARY].into_iter().chain(timeline).chain(raw.map(RawFormat::file)).map(str::to_owned);
    tables.chain(charts::names(schema).iter().flat_map(|name| chart_files(name))).collect()
}

pub fn files_of_answer(name: &str, charts: &[&str]) -> Vec<String> {
    let tables = ["csv", "json"].map(|ending| format!("{name}.{ending}"));
    tables.into_iter().chain(charts.iter().flat_map(|name| chart_files(name))).collect()
}

/// Refuses if one of `files` is in `folder` and is not ours.
fn check_free(folder: &Path, files: &[String]) -> Result<(), String> {
    let owned = manifest::owned_files(folder);
    let is_foreign = |file: &&str| {
        let is_ours = owned
            .as_ref()
            .is_some_and(|owned| *file == manifest::FILE || owned.iter().any(|own| own == file));
        folder.join(file).symlink_metadata().is_ok_and(|found| !is_ours || found.is_dir())
    };
    let blocks_charts = folder.join(CHARTS).exists() && !folder.join(CHARTS).is_dir();
    let mut wanted = files.iter().map(String::as_str).chain([manifest::FILE]);
    match wanted.find(is_foreign).or(blocks_charts.then_some(CHARTS)) {
        Some(file) => Err(format!(
            "{} is not part of a starbalance result, and would be replaced. Move it, or choose another folder.",
            folder.join(file).display()
        )),
        None => Ok(()),
    }
}

impl ResultFolder {
    /// Makes sure, before any run, that the result can go to `path`.
    pub fn claim(path: &Path, files: Vec<String>) -> Result<Self, BadInput> {
        let origin = Origin(format!("--out {}", path.display()));
        if path.exists() && !path.is_dir() {
            return Err(origin.fault("this is a file, and a result needs a folder."));
        }
        check_free(path, &files).map_err(|why| origin.fault(why))?;
        let workshop = path.join(WORKSHOP);
        let cannot_write = |error: io::Error| origin.fault(format!("cannot write there: {error}"));
        fs::create_dir_all(workshop.join(CHARTS)).map_err(cannot_write)?;
        let lock = File::create(workshop.join(LOCK)).map_err(cannot_write)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_owned(), files, _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                Err(origin.fault("another job is writing to this folder."))
            }
            Err(TryLockError::Error(error)) => Err(cannot_write(error)),
        }
    }

    fn aside(&self, file: &str) -> PathBuf {
        self.path.join(WORKSHOP).join(file)
    }

    pub fn open_rows(&self, format: RawFormat) -> io::Result<Box<dyn RowSink>> {
        let file = File::create(self.aside(format.file()))?;
        Ok(match format {
            RawFormat::Csv => Box::new(CsvRows::new(file)),
            RawFormat::Parquet => Box::new(ParquetRows::new(file)),
        })
    }

    fn put_chart(&self, name: &str, chart: Result<Chart, ChartError>) -> io::Result<()> {
        let (chart, [svg, png]) = (chart.map_err(io::Error::other)?, chart_files(name));
        fs::write(self.aside(&svg), chart.svg)?;
        fs::write(self.aside(&png), chart.png)
    }

    fn put_json(&self, file: &str, value: &serde_json::Value) -> io::Result<()> {
        let mut file = BufWriter::new(File::create(self.aside(file))?);
        json::write(value, &mut file)?;
        file.flush()
    }

    pub fn publish_answer(self, answer: &dyn Answer) -> io::Result<PathBuf> {
        let name = answer.name();
        answer.table().write_csv(File::create(self.aside(&format!("{name}.csv")))?)?;
        self.put_json(&format!("{name}.json"), &answer.json())?;
        answer
            .figures()
            .par_iter()
            .try_for_each(|(name, figure)| self.put_chart(name, figure.render()))?;
        self.publish(answer.study(), json!({ "command": name, "complete": true }))
    }

    /// Writes the rest of the result, and returns the folder that holds it.
    pub fn publish_run(self, result: &RunResult) -> io::Result<PathBuf> {
        write_csv(
            &mut result.summary().map_err(into_io_error)?,
            File::create(self.aside(SUMMARY))?,
        )?;
        if let Some(timeline) = result.timeline() {
            write_csv(&mut timeline.map_err(into_io_error)?, File::create(self.aside(TIMELINE))?)?;
        }
        let names = charts::names(result.study.schema());
        names
            .par_iter()
            .enumerate()
            .try_for_each(|(index, name)| self.put_chart(name, charts::draw(result, index)))?;
        self.publish(
            &result.study,
            joined([json!({ "command": "run" }), json::extent(result)]).into(),
        )
    }

    fn publish(self, study: &Study, outcome: serde_json::Value) -> io::Result<PathBuf> {
        let is_complete = outcome["complete"] == true;
        let target = if is_complete { self.path.clone() } else { self.path.join(UNFINISHED) };
        check_free(&target, &self.files).map_err(io::Error::other)?;
        fs::create_dir_all(target.join(CHARTS))?;
        let mut stale = manifest::owned_files(&target).unwrap_or_default();
        stale.retain(|file| !self.files.contains(file));
        // While old and new files stand side by side, the manifest says that they are no result.
        self.place_manifest(&target, &manifest::claim(&[&stale[..], &self.files].concat()))?;
        remove(&target, &stale)?;
        for file in &self.files {
            fs::rename(self.aside(file), target.join(file))?;
        }
        self.place_manifest(&target, &manifest::manifest(study, outcome, &self.files))?;
        if is_complete {
            clear_result(&self.path.join(UNFINISHED))?;
        }
        Ok(target)
    }

    fn place_manifest(&self, target: &Path, manifest: &serde_json::Value) -> io::Result<()> {
        self.put_json(manifest::FILE, manifest)?;
        fs::rename(self.aside(manifest::FILE), target.join(manifest::FILE))
    }
}

/// Removes a result of ours, and its folders unless the user has put something there.
fn clear_result(folder: &Path) -> io::Result<()> {
    if let Some(files) = manifest::owned_files(folder) {
        remove(folder, &[files, vec![manifest::FILE.to_owned()]].concat())?;
        let _ = fs::remove_dir(folder.join(CHARTS)).and_then(|()| fs::remove_dir(folder));
    }
    Ok(())
}

fn remove(folder: &Path, files: &[String]) -> io::Result<()> {
    let mut present = files.iter().map(|file| folder.join(file)).filter(|path| path.is_file());
    present.try_for_each(fs::remove_file)
}

impl Drop for ResultFolder {
    fn drop(&mut self) {
        // Whatever cannot be cleared away now, the next job in this folder clears.
        let _ = fs::remove_dir_all(self.path.join(WORKSHOP));
    }
}
