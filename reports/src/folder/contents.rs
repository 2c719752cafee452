//! The files of each kind of result.

use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::json;
use starbalance_analysis::check::{Case, Suite};
use starbalance_analysis::frames::{into_io_error, write_csv};
use starbalance_analysis::input::Origin;
use starbalance_analysis::rows::{RawFormat, RowFile};
use starbalance_analysis::{BadInput, RunResult};
use starbalance_sim::Schema;

use super::{CHARTS, Published, ResultFolder, WORKSHOP};
use crate::answers::{Answer, check, joined};
use crate::charts::{Chart, ChartError, Picture, Wanted};
use crate::invocation::Invocation;
use crate::page::Page;
use crate::{Document, charts, json, junit, manifest};

pub(crate) const SUMMARY: &str = "summary.csv";
const TIMELINE: &str = "timeline.csv";
pub(crate) const REPORT: &str = "report.html";
/// All that the report shows, for `report` to rebuild it from.
pub(crate) const PAGE: &str = "report.json";
const INDEX: &str = "index.html";
const COMMENT: &str = "summary.md";
const JUNIT: &str = "junit.xml";
/// A comment on GitHub takes 65,536 characters, and a job summary more.
const COMMENT_BYTES: usize = 60_000;

pub(crate) fn raw_file(format: RawFormat) -> &'static str {
    match format {
        RawFormat::Csv => "runs.csv",
        RawFormat::Parquet => "runs.parquet",
    }
}

fn chart_files(name: &str) -> [String; 2] {
    ["svg", "png"].map(|ending| format!("{CHARTS}/{name}.{ending}"))
}

pub fn files_of_run(schema: &Schema, raw: Option<RawFormat>) -> Vec<String> {
    let timeline = schema.timeline.as_ref().map(|_| TIMELINE);
    let tables = [SUMMARY]
        .into_iter()
        .chain(timeline)
        .chain(raw.map(raw_file))
        .chain([REPORT, PAGE])
        .map(str::to_owned);
    tables.chain(charts::names(schema).iter().flat_map(|name| chart_files(name))).collect()
}

pub fn files_of_answer(name: &str, charts: &[&str]) -> Vec<String> {
    let tables =
        [format!("{name}.csv"), format!("{name}.json"), REPORT.to_owned(), PAGE.to_owned()];
    tables.into_iter().chain(charts.iter().flat_map(|name| chart_files(name))).collect()
}

pub fn files_of_check(cases: &[Case]) -> Vec<String> {
    let mut files = files_of_answer("check", &["targets"]);
    files.extend([INDEX, COMMENT, JUNIT].map(str::to_owned));
    for (case, study) in cases.iter().filter_map(|case| Some((case, case.study.as_ref().ok()?))) {
        let own = files_of_run(study.schema(), None).into_iter().chain([manifest::FILE.to_owned()]);
        files.extend(own.map(|file| format!("{}/{file}", case.folder)));
    }
    files
}

impl ResultFolder {
    pub fn open_rows(&self, format: RawFormat) -> io::Result<RowFile> {
        Ok(RowFile::new(self.create(raw_file(format))?, format))
    }

    /// The `summary.csv` and the text of the report that are there now.
    pub fn stored_run(&self) -> io::Result<(String, Document)> {
        let page: Page = serde_json::from_slice(&std::fs::read(self.path.join(PAGE))?)?;
        let mut report = Document::default();
        report.heading(page.title);
        report.blocks.extend(page.opening.blocks.into_iter().chain(page.body.blocks));
        Ok((std::fs::read_to_string(self.path.join(SUMMARY))?, report))
    }

    /// `within` is empty, or a folder with its slash.
    fn put_chart(
        &self,
        within: &str,
        name: &str,
        chart: Result<Chart, ChartError>,
    ) -> io::Result<Picture> {
        let chart = chart.map_err(io::Error::other)?;
        if chart.lacks_letters {
            self.lacks_letters.get_or_init(|| ());
        }
        for (file, bytes) in chart_files(name).iter().zip(chart.files.into_iter().flatten()) {
            self.put(&format!("{within}{file}"), bytes)?;
        }
        Ok(chart.picture)
    }

    fn put_page(&self, within: &str, page: &Page) -> io::Result<()> {
        self.put(&format!("{within}{REPORT}"), page.html())?;
        self.put(&format!("{within}{PAGE}"), serde_json::to_vec(page)?)
    }

    /// Returns its page, and what its manifest says of it.
    fn put_run(
        &self,
        within: &str,
        result: &RunResult,
        invocation: &Invocation,
    ) -> io::Result<(Page, serde_json::Value)> {
        write_csv(
            &result.summary().map_err(into_io_error)?,
            self.create(&format!("{within}{SUMMARY}"))?,
        )?;
        if let Some(timeline) = result.timeline() {
            write_csv(
                &timeline.map_err(into_io_error)?,
                self.create(&format!("{within}{TIMELINE}"))?,
            )?;
        }
        let names = charts::names(result.study.schema());
        let pictures = names.par_iter().enumerate().map(|(index, name)| {
            self.put_chart(within, name, charts::draw(result, index, Wanted::FilesToo))
        });
        let page = Page::of_run(result, invocation, pictures.collect::<io::Result<_>>()?);
        Ok((
            page,
            joined([
                json!({ "command": "run" }),
                json::extent(result),
                manifest::of_study(&result.study),
            ])
            .into(),
        ))
    }

    fn put_answer(&self, answer: &dyn Answer) -> io::Result<Vec<Picture>> {
        let name = answer.name();
        answer.write_csv(&mut self.create(&format!("{name}.csv"))?)?;
        self.put_json(&format!("{name}.json"), &answer.json())?;
        answer
            .figures()
            .par_iter()
            .map(|(name, figure)| self.put_chart("", name, figure.render(Wanted::FilesToo)))
            .collect()
    }

    /// Writes the rest of the result.
    pub fn publish_run(self, result: &RunResult, invocation: &Invocation) -> io::Result<Published> {
        let (page, about) = self.put_run("", result, invocation)?;
        self.put_page("", &page)?;
        self.publish(about)
    }

    pub fn publish_answer(
        self,
        answer: &dyn Answer,
        invocation: &Invocation,
    ) -> io::Result<Published> {
        self.put_page("", &Page::of_answer(answer, invocation, self.put_answer(answer)?))?;
        let study = answer.study().map(manifest::of_study).unwrap_or_default();
        self.publish(joined([json!({ "command": answer.name(), "complete": true }), study]).into())
    }

    pub fn publish_check(
        mut self,
        suite: &Suite,
        invocation: &Invocation,
    ) -> io::Result<Published> {
        for scenario in &suite.scenarios {
            let within = format!("{}/", scenario.folder);
            let Some((findings, result)) = scenario
                .findings()
                .and_then(|findings| Some((findings, findings.result.as_ref()?)))
            else {
                self.files.retain(|file| !file.starts_with(&within));
                continue;
            };
            let mut own = Invocation { study: scenario.path.clone(), ..invocation.clone() };
            own.line = own.command(
                "run",
                std::iter::empty(),
                &["--first-seed".to_owned(), result.study.seeds.start.to_string()],
            );
            let (page, about) = self.put_run(&within, result, &own)?;
            self.put_page(&within, &page.judged(scenario, findings, invocation))?;
            let files = files_of_run(result.study.schema(), None);
            self.put_json(
                &format!("{within}{}", manifest::FILE),
                &manifest::manifest(about, &files, &self.aside(&within)),
            )?;
        }
        let page = Page::of_suite(suite, invocation, self.put_answer(suite)?);
        self.put_page("", &page)?;
        self.put(INDEX, page.html())?;
        self.put(COMMENT, suite.document(invocation).for_markdown_within(COMMENT_BYTES))?;
        self.put(JUNIT, junit::xml(suite, invocation).map_err(io::Error::other)?)?;
        self.publish(
            json!({ "command": "check", "complete": true, "verdicts": check::verdicts(suite) }),
        )
    }
}

/// The manifest of a result that this version can read, whole or stopped early, and its files.
fn stored_manifest(folder: &Path) -> Result<(serde_json::Value, Vec<String>), BadInput> {
    let stored = manifest::read(&folder.join(manifest::FILE)).zip(manifest::owned_files(folder));
    let why = match stored {
        None if folder.join(WORKSHOP).exists() => "the job in this folder is not finished.",
        None => "this folder holds no result of starbalance: it has no manifest.json of ours.",
        Some((stored, _)) if stored["format_version"].as_u64() > Some(manifest::FORMAT_VERSION) => {
            "a later version of starbalance wrote this result."
        }
        Some((stored, _)) if !stored["shard"].is_null() => {
            "this is one shard of a run. `starbalance merge` makes a result of them all."
        }
        Some(stored) => return Ok(stored),
    };
    Err(Origin::of(folder).fault(why))
}

pub fn finished_manifest(folder: &Path) -> Result<serde_json::Value, BadInput> {
    let unfinished = || Origin::of(folder).fault("this result is not complete.");
    Some(stored_manifest(folder)?.0)
        .filter(|stored| stored["complete"] == true)
        .ok_or_else(unfinished)
}

/// The pages of a result, made anew, each with the path that it goes to. The main page comes first.
pub fn rebuilt_pages(folder: &Path) -> Result<Vec<(PathBuf, String)>, BadInput> {
    let origin = Origin::of(folder);
    let (_, files) = stored_manifest(folder)?;
    let has = |name: &str| files.iter().any(|file| file == name);
    if !has(REPORT) {
        return Err(origin.fault("this result has no report."));
    }
    let html = Page::stored(folder).map_err(|why| origin.fault(why))?.html();
    let names = if has(INDEX) { &[INDEX, REPORT][..] } else { &[REPORT] };
    let mut pages: Vec<_> = names.iter().map(|name| (folder.join(name), html.clone())).collect();
    for inner in files.iter().filter_map(|file| file.strip_suffix(&format!("/{PAGE}"))) {
        pages.extend(rebuilt_pages(&folder.join(inner))?);
    }
    Ok(pages)
}
