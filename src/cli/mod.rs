//! The command line: flags in, one call to the library, text out.

mod args;
mod check;
mod compare;
mod files;
mod job;
mod progress;
mod run;
mod sensitivity;
mod study;
mod tune;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use starbalance_analysis::{BadInput, RunError, Scenario, Settings, Study, grouped};
use starbalance_reports::story::Story;
use starbalance_reports::{Document, json, listing};
use starbalance_sim::Catalog;

use crate::scenarios;
use args::{Cli, Command, Format, ReplayArgs};

const MISSED: u8 = 1;
const BAD_INPUT: u8 = 2;
const BROKEN: u8 = 3;
const INTERRUPTED: u8 = 130;

#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    BadInput(#[from] BadInput),
    #[error(transparent)]
    Run(#[from] RunError),
    #[error("cannot print the answer: {0}")]
    Output(#[from] io::Error),
    #[error("{0}")]
    System(String),
}

/// Runs the command in the process's arguments on the models of `catalog`.
pub fn main(catalog: &Catalog) -> ExitCode {
    let cli = Cli::parse();
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
    match execute(catalog, cli, &mut out)
        .and_then(|status| Ok(unless_closed(out.flush()).map(|()| status)?))
    {
        Ok(status) => status,
        Err(failure) => {
            note(&format!("error: {failure}"));
            ExitCode::from(match failure {
                Failure::BadInput(_) => BAD_INPUT,
                Failure::Run(error) => status_of(&error),
                _ => BROKEN,
            })
        }
    }
}

fn status_of(error: &RunError) -> u8 {
    match error {
        RunError::BadInput(_) => BAD_INPUT,
        RunError::Stopped => INTERRUPTED,
        _ => BROKEN,
    }
}

/// A reader such as `head` may leave once it has seen enough. That must not change the exit status.
fn unless_closed(printed: io::Result<()>) -> io::Result<()> {
    printed.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) },
    )
}

/// Writes a line to standard error, with any control character from a user's file made visible.
fn note(message: &str) {
    let visible = |letter: char| {
        if letter.is_control() { letter.escape_default().to_string() } else { letter.to_string() }
    };
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", message.chars().map(visible).collect::<String>());
}

fn execute(
    catalog: &Catalog,
    Cli { command, format }: Cli,
    out: &mut (impl Write + Send),
) -> Result<ExitCode, Failure> {
    match command {
        Command::Run(args) => return args.job.on_threads(|| run::run(catalog, &args, format, out)),
        Command::Tune(args) => {
            return args.job.on_threads(|| tune::run(catalog, &args, format, out));
        }
        Command::Compare(args) => {
            args.job.on_threads(|| compare::run(catalog, &args, format, out))?
        }
        Command::Sensitivity(args) => {
            args.job.on_threads(|| sensitivity::run(catalog, &args, format, out))?
        }
        Command::Check(args) => {
            return args.job.on_threads(|| check::run(catalog, &args, format, out));
        }
        Command::Init { folder } => files::init(catalog, &folder, out)?,
        Command::Report { folder } => files::report(&folder, out)?,
        Command::Replay(args) => replay(catalog, &args, format, out)?,
        Command::List => list(catalog, format, out)?,
        Command::Describe { model } => {
            let model = catalog.find(&model).map_err(BadInput)?;
            unless_closed(match format {
                Format::Csv => listing::description_table(model.schema()).write_csv(out),
                Format::Json => json::write(&listing::description_json(model.schema()), out),
                _ => print(&listing::description(model.schema()), format, out),
            })?;
        }
        Command::Completions { shell } => {
            let models = clap::builder::PossibleValuesParser::new(
                catalog.schemas().map(|schema| schema.name.clone()),
            );
            let mut command = Cli::command().mut_subcommand("describe", |describe| {
                describe.mut_arg("model", |model| model.value_parser(models))
            });
            // Through a buffer, because clap_complete panics on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command, "starbalance", &mut script);
            unless_closed(out.write_all(&script))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn print(page: &Document, format: Format, out: &mut impl Write) -> io::Result<()> {
    let width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0);
    out.write_all(
        if format == Format::Markdown { page.for_markdown() } else { page.for_terminal(width) }
            .as_bytes(),
    )
}

fn list(catalog: &Catalog, format: Format, out: &mut impl Write) -> Result<(), Failure> {
    let study = |(path, text): (String, &str)| {
        let scenario = Scenario::parse(path.as_ref(), text)?;
        Ok((path, Study::new(catalog, &scenario, &Settings::default())?))
    };
    Ok(unless_closed(match format {
        Format::Csv => listing::models(catalog).write_csv(out),
        Format::Json => json::write(&listing::models_json(catalog), out),
        _ => {
            let studies: Vec<_> =
                scenarios::shipped().map(study).collect::<Result<_, BadInput>>()?;
            print(&listing::overview(catalog, &studies), format, out)
        }
    })?)
}

fn replay(
    catalog: &Catalog,
    args: &ReplayArgs,
    format: Format,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let study = args.study.study(catalog, args.design.settings()?)?;
    let last = study.points() - 1;
    let point = match args.point.map(|point| point as usize) {
        Some(point) if point > last => {
            return Err(BadInput(format!(
                "--point {point}: the points of this study go from 0 to {last}."
            ))
            .into());
        }
        None if last > 0 => {
            let pins: Vec<String> =
                study.swept(0).map(|(name, value)| format!("--set {name}={value}")).collect();
            let (count, pins) = (grouped(study.points()), pins.join(" "));
            return Err(BadInput(format!(
                "this study has {count} points, and a replay needs one. Choose it with --point 0 to {last}, or by its values, as in {pins}."
            ))
            .into());
        }
        point => point.unwrap_or(0),
    };
    let story = Story {
        study: &study,
        point,
        seed: args.seed,
        replay: study.prepare(point)?.replay(args.seed),
    };
    Ok(unless_closed(match format {
        Format::Csv => story.events().write_csv(out),
        Format::Json => json::write(&story.json(), out),
        _ => print(&story.document(), format, out),
    })?)
}
