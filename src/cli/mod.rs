//! The command line: flags in, one request to the [`api`], text out.

mod args;
mod files;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::Arc;

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches, Subcommand};
use starbalance_analysis::{BadInput, Control};
use starbalance_sim::{Catalog, names};

use crate::api::{
    self, Context, Error, ErrorKind, Format, FrontEnd, JobOptions, Outcome, Reply, Request,
};
use crate::serve;
use args::{ServeArgs, Shared, Tool};

const MISSED: u8 = 1;
const INTERRUPTED: u8 = 130;

type Answerer = fn(&ArgMatches, &Context, Arc<Control>) -> Result<u8, Error>;

/// The commands that are requests, in the order of the help.
fn requests() -> Vec<(Command, Answerer)> {
    vec![
        offer::<api::ListRequest>(),
        offer::<api::DescribeRequest>(),
        offer::<api::RunRequest>(),
        offer::<api::MergeRequest>(),
        offer::<api::CompareRequest>(),
        offer::<api::SensitivityRequest>(),
        offer::<api::TuneRequest>(),
        offer::<api::CheckRequest>(),
        offer::<api::ReplayRequest>(),
    ]
}

fn offer<R: Request>() -> (Command, Answerer) {
    let hide = |flag: clap::Arg| {
        let is_hidden = R::WITHOUT_FLAG.contains(&flag.get_id().as_str());
        flag.hide(is_hidden)
    };
    (R::augment_args(Command::new(R::NAME)).mut_args(hide), answer::<R>)
}

fn program(requests: impl Iterator<Item = Command>) -> Command {
    let commands = Command::new(names::program()).subcommands(requests);
    Shared::augment_args(Tool::augment_subcommands(commands))
        .subcommand_required(true)
        .arg_required_else_help(true)
}

fn answer<R: Request>(
    flags: &ArgMatches,
    context: &Context,
    control: Arc<Control>,
) -> Result<u8, Error> {
    let is_given = |field: &&&str| flags.value_source(field) == Some(ValueSource::CommandLine);
    if let Some(field) = R::WITHOUT_FLAG.iter().find(is_given) {
        let fault = BadInput::new(format!("`{}` has no such flag.", R::NAME));
        return Err(fault.with_hint(format!("Leave out <{field}>.")).into());
    }
    let request = R::from_arg_matches(flags).map_err(BadInput::new)?;
    let threads = request.threads(context)?;
    stop_at_ctrl_c(threads.map(|_| control))?;
    let execute = || show(request.execute(context)?, context);
    match threads {
        Some(threads) => api::thread_pool(threads)?.install(execute),
        None => execute(),
    }
}

fn use_tool(tool: Tool, context: &Context) -> Result<u8, Error> {
    stop_at_ctrl_c(None)?;
    let text = match tool {
        Tool::Serve(ServeArgs { folder, port, host, token, threads }) => {
            let threads = JobOptions { threads, out: None }.thread_count(context)?;
            let options = serve::Options { folder, address: (host, port).into(), token, threads };
            let announce = |url: &str| {
                // With standard output closed, the service is still of use.
                let _ = writeln!(io::stdout(), "{url}");
                note("Open this address in a browser. Ctrl-C ends the service.");
            };
            match serve::serve(context.catalog, options, announce)? {}
        }
        Tool::Init { folder, script } => files::init(context.catalog, &folder, script)?,
        Tool::Report { folder } => files::report(&folder)?,
        Tool::Completions { shell } => {
            let commands = requests().into_iter().map(|(command, _)| command);
            files::completions(program(commands), context.catalog, shell)
        }
    };
    show(Reply::Text(text).into(), context)
}

/// Runs the command in the process's arguments on the models of `catalog`.
pub fn main(catalog: &Catalog) -> ExitCode {
    main_with(catalog, std::env::args_os().skip(1).collect()).into()
}

/// As [`main`], for a program of another name, which the commands that it suggests then have.
pub fn main_as(name: &'static str, catalog: &Catalog) -> ExitCode {
    names::PROGRAM.get_or_init(|| name);
    main(catalog)
}

/// As [`main`], with the words that follow the program's name. Returns the exit status.
pub fn main_with(catalog: &Catalog, words: Vec<OsString>) -> u8 {
    let (commands, answerers): (Vec<_>, Vec<_>) = requests().into_iter().unzip();
    let names: Vec<String> = commands.iter().map(|command| command.get_name().to_owned()).collect();
    let flags = program(commands.into_iter())
        .no_binary_name(true)
        .bin_name(names::program())
        .get_matches_from(words);
    let (name, own_flags) = flags.subcommand().expect("a command is required");
    let control = Arc::new(Control::default());
    let context = Context {
        front_end: FrontEnd::CommandLine,
        format: Shared::from_arg_matches(&flags).unwrap_or_else(|error| error.exit()).format,
        tell: &note,
        ..Context::new(catalog, &control)
    };
    let status = match names.iter().position(|own| own == name) {
        Some(index) => answerers[index](own_flags, &context, Arc::clone(&control)),
        None => {
            use_tool(Tool::from_arg_matches(&flags).unwrap_or_else(|error| error.exit()), &context)
        }
    };
    status.unwrap_or_else(|error| tell_error(&error))
}

/// Returns the exit status that the error stands for.
fn tell_error(error: &Error) -> u8 {
    note(&format!("error: {}", error.worded(FrontEnd::CommandLine)));
    match error.kind {
        ErrorKind::BadInput => 2,
        ErrorKind::Broken => 3,
        ErrorKind::Stopped => INTERRUPTED,
    }
}

/// The first Ctrl-C stops the job, if there is one. Any other leaves at once.
fn stop_at_ctrl_c(job: Option<Arc<Control>>) -> Result<(), Error> {
    let on_signal = move || {
        if job.as_ref().is_none_or(|control| control.stop()) {
            starbalance_external::exit(INTERRUPTED.into());
        }
    };
    ctrlc::set_handler(on_signal)
        .map_err(|error| Error::broken(format!("cannot watch for Ctrl-C: {error}")))
}

/// Prints an outcome, and returns its exit status.
fn show(mut outcome: Outcome, context: &Context) -> Result<u8, Error> {
    if outcome.prepare(context.format, context.control).is_err() {
        outcome.notes.push("Stopped early: cliffs and dead zones were not looked for.".to_owned());
        outcome.is_stopped = true;
    }
    let width = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0);
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout());
    unless_closed(outcome.write(context.format, width, &mut out).and_then(|()| out.flush()))
        .map_err(|error| Error::broken(format!("cannot print the answer: {error}")))?;
    if let (Reply::Answer(answer), Format::Csv) = (&outcome.reply, context.format) {
        note(&answer.sentence());
    }
    if let Some(path) = &outcome.folder {
        note(&format!("The report, tables and charts are in {}.", path.display()));
    }
    outcome.notes.iter().for_each(|line| note(line));
    let status =
        outcome.errors.iter().map(tell_error).max().or(outcome.is_stopped.then_some(INTERRUPTED));
    Ok(status.unwrap_or(if outcome.is_met { 0 } else { MISSED }))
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
