//! The files of each kind of result: `reports` renders them, and `store` puts them in their folder.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;
use starbalance_analysis::check::{Case, Suite};
use starbalance_analysis::{BadInput, Origin, RunResult};
use starbalance_reports::answers::{Answer, check};
use starbalance_reports::charts::{Chart, ChartError, Picture, Wanted};
use starbalance_reports::invocation::Invocation;
use starbalance_reports::page::Page;
use starbalance_reports::{Document, charts, json, junit};
use starbalance_sim::Schema;
use starbalance_store::folder::ResultFolder;
use starbalance_store::frames::{self, into_io_error, write_csv};
use starbalance_store::manifest::{JUNIT, MANIFEST, Manifest, PAGE, REPORT, SUMMARY};
use starbalance_store::rows::RawFormat;

const TIMELINE: &str = "timeline.csv";
const INDEX: &str = "index.html";
const COMMENT: &str = "summary.md";
/// A comment on GitHub takes 65,536 characters, and a job summary more.
const COMMENT_BYTES: usize = 60_000;

fn chart_files(name: &str) -> [String; 2] {
    ["svg", "png"].map(|ending| format!("charts/{name}.{ending}"))
}

pub fn files_of_run(schema: &Schema, raw: Option<RawFormat>) -> Vec<String> {
    let timeline = schema.timeline.as_ref().map(|_| TIMELINE);
    let tables = [SUMMARY]
        .into_iter()
        .chain(timeline)
        .chain(raw.map(RawFormat::file_name))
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
        let own = files_of_run(study.schema(), None).into_iter().chain([MANIFEST.to_owned()]);
        files.extend(own.map(|file| format!("{}/{file}", case.folder)));
    }
    files
}

/// A result that is in its place.
pub struct Published {
    pub path: PathBuf,
    /// What the user should know about its files.
    pub notes: Vec<String>,
}

/// Fills a result folder. In each method, `within` is empty, or an inner folder with its slash.
struct Publisher {
    folder: ResultFolder,
    lacks_letters: AtomicBool,
}

impl Publisher {
    fn new(folder: ResultFolder) -> Self {
        Self { folder, lacks_letters: false.into() }
    }

    fn put_chart(
        &self,
        within: &str,
        name: &str,
        chart: Result<Chart, ChartError>,
    ) -> io::Result<Picture> {
        let chart = chart.map_err(io::Error::other)?;
        self.lacks_letters.fetch_or(chart.lacks_letters, Relaxed);
        for (file, bytes) in chart_files(name).iter().zip(chart.files.into_iter().flatten()) {
            self.folder.put(&format!("{within}{file}"), bytes)?;
        }
        Ok(chart.picture)
    }

    fn put_page(&self, within: &str, page: &Page) -> io::Result<()> {
        self.folder.put(&format!("{within}{REPORT}"), page.html())?;
        self.folder.put(&format!("{within}{PAGE}"), serde_json::to_vec(page)?)
    }

    /// Writes the tables and charts of a run, and returns its page and its manifest.
    fn put_run(
        &self,
        within: &str,
        result: &RunResult,
        invocation: &Invocation,
    ) -> io::Result<(Page, Manifest)> {
        let timeline = frames::timeline(result).map(|table| (TIMELINE, table));
        for (file, table) in [(SUMMARY, frames::summary(result))].into_iter().chain(timeline) {
            write_csv(
                &table.map_err(into_io_error)?,
                self.folder.create(&format!("{within}{file}"))?,
            )?;
        }
        let names = charts::names(result.study.schema());
        let pictures = names.par_iter().enumerate().map(|(index, name)| {
            self.put_chart(within, name, charts::draw(result, index, Wanted::FilesToo))
        });
        let page = Page::of_run(result, invocation, pictures.collect::<io::Result<_>>()?);
        let mut study = json::of_study(&result.study);
        study.shift_insert(0, "runs".to_owned(), result.runs().into());
        let mut manifest = Manifest::new("run", study);
        manifest.complete = result.is_complete();
        Ok((page, manifest))
    }

    /// Writes the tables and charts of an answer, and returns its pictures and its manifest.
    fn put_answer(&self, answer: &dyn Answer) -> io::Result<(Vec<Picture>, Manifest)> {
        let name = answer.name();
        answer.write_csv(&mut self.folder.create(&format!("{name}.csv"))?)?;
        self.folder.put_json(&format!("{name}.json"), &answer.json())?;
        let figures = answer.figures();
        let pictures = figures
            .par_iter()
            .map(|(name, figure)| self.put_chart("", name, figure.render(Wanted::FilesToo)));
        let mut manifest =
            Manifest::new(name, answer.study().map(json::of_study).unwrap_or_default());
        manifest.complete = true;
        Ok((pictures.collect::<io::Result<_>>()?, manifest))
    }

    fn finish(self, page: &Page, manifest: Manifest) -> io::Result<Published> {
        self.put_page("", page)?;
        let note = "The PNG charts show boxes for some letters, which their font lacks. The report and the SVG charts have them.";
        let notes = Vec::from_iter(self.lacks_letters.into_inner().then(|| note.to_owned()));
        Ok(Published { path: self.folder.publish(manifest)?, notes })
    }
}

/// Writes all of a run's result but its rows, which are there already.
pub fn run(
    folder: ResultFolder,
    result: &RunResult,
    invocation: &Invocation,
) -> io::Result<Published> {
    let publisher = Publisher::new(folder);
    let (page, manifest) = publisher.put_run("", result, invocation)?;
    publisher.finish(&page, manifest)
}

pub fn answer(
    folder: ResultFolder,
    answer: &dyn Answer,
    invocation: &Invocation,
) -> io::Result<Published> {
    let publisher = Publisher::new(folder);
    let (pictures, manifest) = publisher.put_answer(answer)?;
    publisher.finish(&Page::of_answer(answer, invocation, pictures), manifest)
}

/// Each scenario gets the result of a run, in a folder of its own.
pub fn check(
    folder: ResultFolder,
    suite: &Suite,
    invocation: &Invocation,
) -> io::Result<Published> {
    let mut publisher = Publisher::new(folder);
    for scenario in &suite.scenarios {
        let played =
            scenario.findings().and_then(|findings| Some((findings, findings.result.as_ref()?)));
        let Some((findings, result)) = played else {
            publisher.folder.leave_out(&scenario.folder);
            continue;
        };
        let within = format!("{}/", scenario.folder);
        let mut own = Invocation { study: scenario.path.clone(), ..invocation.clone() };
        let first_seed = ["--first-seed".to_owned(), result.study.seeds().start.to_string()];
        own.line = own.command("run", std::iter::empty(), &first_seed);
        let (page, manifest) = publisher.put_run(&within, result, &own)?;
        publisher.put_page(&within, &page.judged(scenario, findings, invocation))?;
        let files = files_of_run(result.study.schema(), None);
        publisher.folder.put_inner_manifest(&scenario.folder, manifest, &files)?;
    }
    let (pictures, mut manifest) = publisher.put_answer(suite)?;
    manifest.verdicts = Some(check::verdicts(suite));
    let (page, folder) = (Page::of_suite(suite, invocation, pictures), &publisher.folder);
    folder.put(INDEX, page.html())?;
    folder.put(COMMENT, suite.document(invocation).for_markdown_within(COMMENT_BYTES))?;
    folder.put(JUNIT, junit::xml(suite, invocation).map_err(io::Error::other)?)?;
    publisher.finish(&page, manifest)
}

fn stored_page(folder: &Path) -> Result<Page, BadInput> {
    let fault = |why: String| Origin::of(folder).fault(why);
    let bytes = fs::read(folder.join(PAGE))
        .map_err(|error| fault(format!("cannot read {PAGE}: {}.", error.kind())))?;
    serde_json::from_slice(&bytes).map_err(|error| fault(format!("{PAGE} is damaged: {error}.")))
}

/// The `summary.csv` of a finished run, and the text of its report.
pub fn stored_run(folder: &Path) -> io::Result<(String, Document)> {
    let report = stored_page(folder).map_err(io::Error::other)?.into_text();
    Ok((fs::read_to_string(folder.join(SUMMARY))?, report))
}

/// The pages of a result, made anew, each with the path that it goes to. The main page comes first.
pub fn rebuilt_pages(folder: &Path) -> Result<Vec<(PathBuf, String)>, BadInput> {
    let manifest = Manifest::of_result(folder)?;
    if !manifest.lists(REPORT) {
        return Err(Origin::of(folder).fault("this result has no report."));
    }
    let html = stored_page(folder)?.html();
    let names = [INDEX, REPORT].into_iter().filter(|name| manifest.lists(name));
    let mut pages: Vec<_> = names.map(|name| (folder.join(name), html.clone())).collect();
    for inner in manifest.files.iter().filter_map(|file| file.strip_suffix(&format!("/{PAGE}"))) {
        pages.extend(rebuilt_pages(&folder.join(inner))?);
    }
    Ok(pages)
}
