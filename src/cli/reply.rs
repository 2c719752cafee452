//! What a command comes back with, and its forms.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use crate::publish::Published;
use starbalance_analysis::{Control, RunError, RunResult, Settings, Study};
use starbalance_reports::answers::{self, Answer};
use starbalance_reports::invocation::Invocation;
use starbalance_reports::story::Story;
use starbalance_reports::{Document, json, listing, page};
use starbalance_sim::{Catalog, Fault, Simulator};
use starbalance_store::frames::{into_io_error, write_csv};
use starbalance_store::polars::frame::DataFrame;

use super::args::Format;
use crate::scenarios;

pub enum Reply {
    /// With its rows, if the session keeps them.
    Run(Box<RunResult>, Option<DataFrame>),
    /// A run that `--resume` found finished: its `summary.csv`, and the text of its report.
    Finished(String, Document),
    Answer(Box<dyn Answer + Send>),
    Story(Box<Story>),
    Model(Arc<dyn Simulator>),
    Models(Catalog),
    Text(String),
}

pub struct Done {
    pub reply: Reply,
    pub invocation: Invocation,
    /// Where the report went.
    pub folder: Option<PathBuf>,
    /// What to add after the answer.
    pub notes: Vec<String>,
    pub status: u8,
}

impl From<Reply> for Done {
    fn from(reply: Reply) -> Self {
        Self {
            reply,
            invocation: Invocation::default(),
            folder: None,
            notes: Vec::new(),
            status: 0,
        }
    }
}

impl Done {
    /// For a command that a run of its model has cut short.
    pub(super) fn ended_by(mut self, fault: Option<Fault>) -> Self {
        if let Some(fault) = fault {
            self.notes.push(format!("error: {fault}"));
            self.status = super::status_of(&fault.into());
        }
        self
    }

    pub(super) fn stored_in(mut self, folder: Option<Published>) -> Self {
        if let Some(Published { path, notes }) = folder {
            self.folder = Some(path);
            self.notes.extend(notes);
        }
        self
    }

    /// Plays the further runs that this form of the answer needs, so that they too can be stopped.
    pub fn prepare(&self, format: Format, control: &Control) -> Result<(), RunError> {
        match &self.reply {
            Reply::Run(result, _) if format != Format::Csv => {
                result.find_features(control).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// `width` is that of the terminal, if there is one.
    pub fn write(&self, format: Format, width: Option<u16>, mut out: impl Write) -> io::Result<()> {
        match (&self.reply, format) {
            (Reply::Text(text), _) | (Reply::Finished(text, _), Format::Csv) => {
                out.write_all(text.as_bytes())
            }
            (Reply::Run(result, _), Format::Csv) => {
                write_csv(&starbalance_store::frames::summary(result).map_err(into_io_error)?, out)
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
                    let scenario = starbalance_store::parse_scenario(path.as_ref(), text).ok()?;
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

    /// The report, as one page of HTML.
    pub fn html(&self) -> io::Result<String> {
        match &self.reply {
            Reply::Run(result, _) => page::of_run(result, &self.invocation),
            Reply::Answer(answer) => page::of_answer(&**answer, &self.invocation),
            _ => Ok(page::of_document(self.document())),
        }
    }
}
