//! The command line: flags in, one call to the library, text out.

pub(crate) mod args;
mod check;
pub(crate) mod compare;
mod files;
mod forecast;
mod merge;
mod progress;
pub(crate) mod replay;
mod reply;
mod run;
mod sensitivity;
mod session;
pub(crate) mod study;
mod tune;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use starbalance_analysis::{BadInput, Control, RunError};
use starbalance_sim::Catalog;

use args::Cli;
pub use args::Format;
pub use reply::{Done, Reply};
pub use session::{Call, Session};

pub const MISSED: u8 = 1;
pub const BAD_INPUT: u8 = 2;
pub const BROKEN: u8 = 3;
pub const INTERRUPTED: u8 = 130;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    BadInput(#[from] BadInput),
    #[error(transparent)]
    Run(#[from] RunError),
    #[error("cannot print the answer: {0}")]
    Output(#[from] io::Error),
    #[error("{0}")]
    System(String),
    #[error("{}. Add --resume to go on from the last save.", .0.to_string().trim_end_matches('.'))]
    Resumable(Box<Failure>),
}

impl Failure {
    /// The exit status that it stands for.
    pub fn status(&self) -> u8 {
        match self {
            Self::BadInput(_) => BAD_INPUT,
            Self::Run(error) => status_of(error),
            Self::Output(_) | Self::System(_) => BROKEN,
            Self::Resumable(cause) => cause.status(),
        }
    }
}

fn status_of(error: &RunError) -> u8 {
    match error {
        RunError::BadInput(_) => BAD_INPUT,
        RunError::Fault(fault) if fault.is_bad_input => BAD_INPUT,
        RunError::Stopped => INTERRUPTED,
        _ => BROKEN,
    }
}

fn cannot_write(error: io::Error) -> Failure {
    Failure::System(format!("cannot write the result: {error}"))
}

/// Runs the command in the process's arguments on the models of `catalog`.
pub fn main(catalog: &Catalog) -> ExitCode {
    main_with(catalog, std::env::args_os().skip(1).collect()).into()
}

/// As [`main`], for a program of another name, which the commands that it suggests then have.
pub fn main_as(name: &'static str, catalog: &Catalog) -> ExitCode {
    starbalance_sim::names::PROGRAM.get_or_init(|| name);
    main(catalog)
}

/// As [`main`], with the words that follow the program's name. Returns the exit status.
pub fn main_with(catalog: &Catalog, words: Vec<OsString>) -> u8 {
    let call = Call(Cli::parse_from(
        [OsString::from(starbalance_sim::names::program())].iter().chain(&words),
    ));
    let words: Vec<String> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let control = Arc::new(Control::default());
    let session =
        Session { tell: &note, shows_progress: true, ..Session::new(catalog, &control, &words) };
    let answer = || show(session.answer(&call)?, call.0.format, &control);
    let outcome = stop_at_ctrl_c(call.threads().map(|_| Arc::clone(&control))).and_then(|()| {
        call.threads().map_or_else(answer, |threads| thread_pool(threads)?.install(answer))
    });
    outcome.unwrap_or_else(|failure| {
        note(&format!("error: {failure}"));
        failure.status()
    })
}

/// 0 threads are all cores.
pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool, Failure> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Failure::System(format!("cannot start the threads: {error}")))
}

/// The first Ctrl-C stops the job, if there is one. Any other leaves at once.
fn stop_at_ctrl_c(job: Option<Arc<Control>>) -> Result<(), Failure> {
    let on_signal = move || {
        if job.as_ref().is_none_or(|control| control.stop()) {
            starbalance_external::exit(INTERRUPTED.into());
        }
    };
    ctrlc::set_handler(on_signal)
        .map_err(|error| Failure::System(format!("cannot watch for Ctrl-C: {error}")))
}

fn show(mut done: Done, format: Format, control: &Control) -> Result<u8, Failure> {
    if done.prepare(format, control).is_err() {
        done.notes.push("Stopped early: cliffs and dead zones were not looked for.".to_owned());
        done.status = INTERRUPTED;
    }
    let width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0);
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
    unless_closed(done.write(format, width, &mut out).and_then(|()| out.flush()))?;
    if let (Reply::Answer(answer), Format::Csv) = (&done.reply, format) {
        note(&answer.sentence());
    }
    if let Some(path) = &done.folder {
        note(&format!("The report, tables and charts are in {}.", path.display()));
    }
    done.notes.iter().for_each(|line| note(line));
    Ok(done.status)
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
