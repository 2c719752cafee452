//! The commands and flags, and their help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use starbalance_analysis::input::{parse_seed, parse_whole};
use starbalance_analysis::study::MAX_POINTS;

const MAX_THREADS: u64 = 1024;

/// Balance a game by playing its rules over thousands of seeds.
#[derive(Parser)]
#[command(
    name = "starbalance",
    version,
    after_help = "\
Examples:
  starbalance list
  starbalance describe repair
  starbalance run repair --sweep engineer_skill=0:250:25 --out results
  starbalance replay combat --seed 7

Exit status: 0 done; 2 bad input; 130 stopped by Ctrl-C; 3 a failure of the program or the system."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// How to print the answer
    #[arg(long, global = true, value_enum, ignore_case = true, default_value_t = Format::Table, display_order = 50)]
    pub format: Format,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the models and the shipped scenarios
    #[command(after_help = "Examples:\n  starbalance list\n  starbalance list --format csv")]
    List,

    /// Show a model's inputs, constants and metrics
    #[command(
        after_help = "Examples:\n  starbalance describe towing\n  starbalance describe combat --format csv"
    )]
    Describe {
        /// A model's name
        model: String,
    },

    /// Play a model over many seeds, and summarise the runs
    #[command(after_help = "\
Examples:
  starbalance run duel
  starbalance run repair --set damage=80 --sweep engineer_skill=0:250:25
  starbalance run weather --sweep climate=all --sweep race=human,elowan --seeds 1e5
  starbalance run scenarios/repair.toml --rules house-rules.toml --out results")]
    Run(RunArgs),

    /// Tell the story of one run
    #[command(after_help = "\
Examples:
  starbalance replay combat --seed 7
  starbalance replay scenarios/weather.toml --point 3 --seed 42 --format json")]
    Replay(ReplayArgs),

    /// Print a completion script for a shell
    #[command(after_help = "\
Examples:
  source <(starbalance completions bash)
  starbalance completions fish > ~/.config/fish/completions/starbalance.fish")]
    Completions {
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct StudyArgs {
    /// A model's name, or a scenario file
    #[arg(value_hint = ValueHint::FilePath)]
    pub study: PathBuf,

    /// Give one parameter a value; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,

    /// A TOML file of changed constants: your own version of the game
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub rules: Option<PathBuf>,

    /// Try several values: A,B,C, or FROM:TO:STEP with its end, or `all`; repeat it for a grid
    #[arg(long, value_name = "NAME=VALUES")]
    pub sweep: Vec<String>,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub study: StudyArgs,

    /// Runs at each point [default: 10000]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seeds: Option<String>,

    /// The first of the seeds, which are the same at every point [default: 0]
    #[arg(long, value_name = "SEED", allow_negative_numbers = true)]
    pub first_seed: Option<String>,

    /// Threads to use; they never change a result [default: all cores]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = |typed: &str| parse_whole(typed, 1, MAX_THREADS))]
    pub threads: Option<u64>,

    /// Write tables and charts to this folder; without it nothing is written
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out: Option<PathBuf>,

    /// The format of the folder's file of single runs [default: csv]
    #[arg(long, value_enum, ignore_case = true, requires_ifs = [("csv", "out"), ("parquet", "out")])]
    pub raw: Option<Raw>,
}

#[derive(Args)]
pub struct ReplayArgs {
    #[command(flatten)]
    pub study: StudyArgs,

    /// The seed of the run
    #[arg(long, allow_negative_numbers = true, value_parser = parse_seed)]
    pub seed: u64,

    /// Which point of a sweep, as numbered in the result's `point` column
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = |typed: &str| parse_whole(typed, 0, MAX_POINTS as u64))]
    pub point: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Json,
    Markdown,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Raw {
    Csv,
    Parquet,
    None,
}
