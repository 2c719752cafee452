//! What a command comes back with, and its forms.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::ValueEnum;
use starbalance_analysis::{Control, RunError, RunResult, Settings, Study};
use starbalance_reports::answers::{self, Answer};
use starbalance_reports::invocation::Invocation;
use starbalance_reports::story::Story;
use starbalance_reports::{Document, json, listing, page};
use starbalance_sim::{Catalog, Fault, Simulator};
use starbalance_store::frames::{into_io_error, summary, write_csv};
use starbalance_store::parse_scenario;
use starbalance_store::polars::frame::DataFrame;

use super::error::Error;
use super::publish::Published;
use crate::scenarios;

/// A form of an answer.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Format {
    /// Sentences and tables, for a terminal
    #[value(help = None)]
    Table,
    /// The main table
    #[value(help = None)]
    Csv,
    /// Every figure, for programs
    #[value(help = None)]
    Json,
    /// Sentences and tables, for a pull request
    #[value(help = None)]
    Markdown,
    /// The report, as one page
    #[value(skip)]
    Html,
}

/// The answer itself.
pub enum Reply {
    /// Of a run, with its rows if the context keeps them.
    Run(Box<RunResult>, Option<DataFrame>),
    /// Of a run that was found finished: its `summary.csv`, and the text of its report.
    Finished(String, Document),
    /// Of `compare`, `sensitivity`, `tune` or `check`.
    Answer(Box<dyn Answer + Send>),
    /// Of `replay`.
    Story(Box<Story>),
    /// Of `describe`.
    Model(Arc<dyn Simulator>),
    /// Of `list`.
    Models(Catalog),
    /// The same in every form.
    Text(String),
}

/// What executing a request gives.
pub struct Outcome {
    /// The answer.
    pub reply: Reply,
    /// The commands that repeat it and look further into it.
    pub invocation: Invocation,
    /// Where the report went.
    pub folder: Option<PathBuf>,
    /// What to add after the answer.
    pub notes: Vec<String>,
    /// False if a target or a precision is missed, undecided or out of reach.
    pub is_met: bool,
    /// Whether the job ended before all of its runs.
    pub is_stopped: bool,
    /// What went wrong, though there is an answer: a run that failed, or a scenario that is broken.
    pub errors: Vec<Error>,
}

impl From<Reply> for Outcome {
    fn from(reply: Reply) -> Self {
        Self::new(reply, Invocation::default())
    }
}

impl Outcome {
    pub(super) fn new(reply: Reply, invocation: Invocation) -> Self {
        Self {
            reply,
            invocation,
            folder: None,
            notes: Vec::new(),
            is_met: true,
            is_stopped: false,
            errors: Vec::new(),
        }
    }

    /// For a command that a run of its model has cut short.
    pub(super) fn ended_by(mut self, fault: Option<Fault>) -> Self {
        self.errors.extend(fault.map(|fault| RunError::from(fault).into()));
        self
    }

    pub(super) fn stored_in(mut self, folder: Option<Published>) -> Self {
        if let Some(Published { path, notes }) = folder {
            self.folder = Some(path);
            self.notes.extend(notes);
        }
        self
    }

    pub(super) fn is_whole(&self) -> bool {
        !self.is_stopped && self.errors.is_empty()
    }

    /// For a front end that has no use for a part of an answer: the first thing that went wrong, if any did.
    pub fn into_whole(mut self) -> Result<Self, Error> {
        match std::mem::take(&mut self.errors).into_iter().next() {
            Some(error) => Err(error),
            None if self.is_stopped => Err(RunError::Stopped.into()),
            None => Ok(self),
        }
    }

    /// Plays the further runs that a form of the answer needs, which are those that find cliffs.
    pub fn prepare(&self, format: Format, control: &Control) -> Result<(), Error> {
        if let (Reply::Run(result, _), false) = (&self.reply, format == Format::Csv) {
            result.find_features(control)?;
        }
        Ok(())
    }

    /// What `--format json` prints.
    pub fn json(&self) -> io::Result<serde_json::Value> {
        let mut bytes = Vec::new();
        self.write(Format::Json, None, &mut bytes)?;
        Ok(serde_json::from_slice(&bytes)?)
    }

    /// Writes one form of the answer, after [`Self::prepare`]. `width` is that of the terminal, if there is one.
    pub fn write(&self, format: Format, width: Option<u16>, mut out: impl Write) -> io::Result<()> {
        match (&self.reply, format) {
            (Reply::Text(text), _) | (Reply::Finished(text, _), Format::Csv) => {
                out.write_all(text.as_bytes())
            }
            (Reply::Run(result, _), Format::Csv) => {
                write_csv(&summary(result).map_err(into_io_error)?, out)
            }
            (Reply::Run(result, _), Format::Json) => json::write(&json::answer(result), out),
            (Reply::Answer(answer), Format::Csv) => answer.write_csv(&mut out),
            (Reply::Answer(answer), Format::Json) => json::write(&answer.json(), out),
            (Reply::Story(story), Format::Csv) => story.events().write_csv(out),
            (Reply::Story(story), Format::Json) => json::write(&story.json(), out),
            (Reply::Model(model), Format::Csv) => {
                listing::description_table(model.schema()).write_csv(out)
            }
            (Reply::Model(model), Format::Json) => {
                json::write(&listing::description_json(model.schema()), out)
            }
            (Reply::Models(catalog), Format::Csv) => listing::models(catalog).write_csv(out),
            (Reply::Models(catalog), Format::Json) => {
                json::write(&listing::models_json(catalog), out)
            }
            (Reply::Finished(..), Format::Json) => {
                Err(io::Error::other("the folder holds no JSON"))
            }
            (_, Format::Html) => out.write_all(self.html()?.as_bytes()),
            (_, Format::Markdown) => out.write_all(self.document().for_markdown().as_bytes()),
            (_, Format::Table) => out.write_all(self.document().for_terminal(width).as_bytes()),
        }
    }

    fn document(&self) -> Document {
        match &self.reply {
            Reply::Run(result, _) => answers::run::answer(result, &self.invocation),
            Reply::Answer(answer) => answer.document(&self.invocation),
            Reply::Story(story) => story.document(),
            Reply::Model(model) => listing::description(model.schema()),
            Reply::Models(catalog) => {
                // A catalog of other models has no use for our scenarios.
                let study = |(path, text): (String, &str)| {
                    let scenario = parse_scenario(path.as_ref(), text).ok()?;
                    Some((path, Study::new(catalog, &scenario, &Settings::default()).ok()?))
                };
                listing::overview(
                    catalog,
                    &scenarios::shipped().filter_map(study).collect::<Vec<_>>(),
                )
            }
            Reply::Finished(_, report) => report.clone(),
            Reply::Text(_) => Document::default(),
        }
    }

    fn html(&self) -> io::Result<String> {
        match &self.reply {
            Reply::Run(result, _) => page::of_run(result, &self.invocation),
            Reply::Answer(answer) => page::of_answer(&**answer, &self.invocation),
            _ => Ok(page::of_document(self.document())),
        }
    }
}
