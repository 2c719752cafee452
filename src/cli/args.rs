//! The commands and flags, and their help.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use starbalance_analysis::precision::parse_percentage;
use starbalance_analysis::rare::parse_rarity;
use starbalance_analysis::run::Shard;
use starbalance_analysis::settings::parse_whole;
use starbalance_analysis::study::parse_seed;
use starbalance_analysis::study::{MAX_POINTS, SEED_LIMIT};

const MAX_THREADS: u64 = 1024;

fn parse_threads(typed: &str) -> Result<u64, String> {
    parse_whole(typed, 1, MAX_THREADS)
}

pub fn parse_budget(typed: &str) -> Result<u64, String> {
    parse_whole(typed, 1, SEED_LIMIT / 1000)
}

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
  starbalance compare repair --change repair.mineral_chance=0.1
  starbalance sensitivity towing
  starbalance tune repair --vary repair.mineral_chance --target completed.mean=0.89:0.91
  starbalance check scenarios --out balance-report
  starbalance replay combat --seed 7

Exit status: 0 done; 1 a target is missed, undecided or out of reach; 2 bad input; 130 stopped by Ctrl-C; 3 a failure of the program or the system."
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
        /// A model's name, a .luau script, or program:COMMAND
        model: String,
    },

    /// Play a model over many seeds, and summarise the runs
    #[command(after_help = "\
Examples:
  starbalance run duel
  starbalance run repair --set damage=80 --sweep engineer_skill=0:250:25
  starbalance run weather --sweep climate=all --sweep race=human,elowan --seeds 1e5
  starbalance run scenarios/repair.toml --rules house-rules.toml --out results
  starbalance run duel --points ships.xlsx --out results --resume
  starbalance run duel --precision a_wins=0.001
  starbalance run repair --vary damage=10:90 --vary engineer_skill --samples 200 --out results")]
    Run(RunArgs),

    /// Join the shards of a run into its result
    #[command(after_help = "\
Examples:
  starbalance run campaign --seeds 1e6 --shard 1/2 --out part-1
  starbalance run campaign --seeds 1e6 --shard 2/2 --out part-2
  starbalance merge part-1 part-2 --out results")]
    Merge(MergeArgs),

    /// Show what a change does, or rank the options of a category
    #[command(after_help = "\
Examples:
  starbalance compare repair --change repair.mineral_chance=0.1
  starbalance compare weather --rules old.toml new.toml
  starbalance compare barter --over strategy --metric price_gap,deal")]
    Compare(CompareArgs),

    /// Find the parameters that matter most
    #[command(after_help = "\
Examples:
  starbalance sensitivity campaign --metric net_worth
  starbalance sensitivity repair --vary damage=10:90 --vary engineer_skill=0:250 --metric completed")]
    Sensitivity(SensitivityArgs),

    /// Find values that meet targets
    #[command(after_help = "\
Examples:
  starbalance tune repair --vary repair.mineral_chance=0:0.2 --target completed.mean=89%:91%
  starbalance tune duel --vary duel.base_damage --target rounds.p95=:5 --write house-rules.toml
  starbalance tune scenarios/towing.toml --vary towing.cost_factor=1:20")]
    Tune(TuneArgs),

    /// Judge the targets of scenarios, as a gate for CI
    #[command(after_help = "\
Examples:
  starbalance check scenarios
  starbalance check scenarios --rules rules.toml --baseline last-week --out balance-report
  starbalance check scenarios/towing.toml --assumed 30%")]
    Check(CheckArgs),

    /// Open the workbench, where results follow sliders, and its HTTP service
    #[command(after_help = "Examples:\n  starbalance serve\n  starbalance serve my-game --port 0")]
    Serve(ServeArgs),

    /// Start a project: scenarios, a rules file, CI workflows and schemas for editors
    #[command(after_help = "Examples:\n  starbalance init my-game\n  starbalance init . --script")]
    Init {
        /// Write only my_game.luau, a model of your own to start from
        #[arg(long)]
        script: bool,

        /// No file in it is replaced
        #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
        folder: PathBuf,
    },

    /// Rebuild a result's report.html, without simulating
    #[command(after_help = "Examples:\n  starbalance report results")]
    Report {
        /// A folder that --out wrote
        #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
        folder: PathBuf,
    },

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
    /// A model's name, a scenario file, a .luau script, or program:COMMAND
    #[arg(value_hint = ValueHint::FilePath)]
    pub study: PathBuf,

    /// Give one parameter a value; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<String>,

    /// A TOML file or a sheet of changed constants: your own version of the game
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub rules: Option<PathBuf>,

    /// Try several values: A,B,C, or FROM:TO:STEP with its end, or `all`; repeat it for a grid
    #[arg(long, value_name = "NAME=VALUES")]
    pub sweep: Vec<String>,

    /// A CSV or xlsx sheet with a column for each parameter, a row for each point, and optionally a `label`
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub points: Option<PathBuf>,

    /// Let a scenario start the program that it names as its model
    #[arg(long)]
    pub allow_programs: bool,

    /// Add a metric, such as "per_day=cost / days" or "kept=net_worth when not destroyed"; repeatable
    #[arg(long, value_name = "NAME=FORMULA")]
    pub derive: Vec<String>,
}

#[derive(Args)]
pub struct DesignArgs {
    /// Sample a range: LOW:HIGH, a list, or the name alone for its usual range; repeatable
    #[arg(long, value_name = "NAME=LOW:HIGH")]
    pub vary: Vec<String>,

    /// Points that fill the varied ranges evenly [default: 256]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub samples: Option<String>,
}

#[derive(Args)]
pub struct JobArgs {
    /// The first of the seeds, which are the same at every point [default: 0]
    #[arg(long, value_name = "SEED", allow_negative_numbers = true)]
    pub first_seed: Option<String>,

    /// Threads to use; they never change a result [default: all cores]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = parse_threads)]
    pub threads: Option<u64>,

    /// Write a report, tables and charts to this folder; without it nothing is written
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out: Option<PathBuf>,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub study: StudyArgs,

    #[command(flatten)]
    pub design: DesignArgs,

    /// Runs at each point; with --precision, the fewest [default: 10000]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seeds: Option<String>,

    /// Add seeds until the 95% interval is this narrow: 0.005, or 1% of the mean; repeatable
    #[arg(long, value_name = "METRIC=HALF_WIDTH")]
    pub precision: Vec<String>,

    /// The most runs that --precision may spend [default: 4000000, fewer for slow models]
    #[arg(long, value_name = "RUNS", requires = "precision", allow_negative_numbers = true, value_parser = parse_budget)]
    pub budget: Option<u64>,

    #[command(flatten)]
    pub job: JobArgs,

    /// The format of the folder's file of single runs [default: csv]
    #[arg(long, value_enum, ignore_case = true, requires_ifs = [("csv", "out"), ("parquet", "out")])]
    pub raw: Option<Raw>,

    /// Play only part I of N, from 1, for `merge` to join
    #[arg(long, value_name = "I/N", requires = "out", conflicts_with = "precision", allow_hyphen_values = true, value_parser = Shard::parse)]
    pub shard: Option<Shard>,

    /// Go on with the interrupted job in --out; without one, start it
    #[arg(long, requires = "out")]
    pub resume: bool,
}

#[derive(Args)]
pub struct ServeArgs {
    /// Its scenarios and rules files are offered; none is changed
    #[arg(value_name = "DIR", default_value = ".", value_hint = ValueHint::DirPath)]
    pub folder: PathBuf,

    /// 0 picks a free one
    #[arg(long, default_value_t = 7827)]
    pub port: u16,

    /// The address to listen at; any but a loopback address needs a token
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    pub host: std::net::IpAddr,

    /// What every client must then show; other users of the machine can read a flag, but not the variable
    #[arg(long, env = "STARBALANCE_TOKEN", hide_env_values = true)]
    pub token: Option<String>,

    /// Threads for each job [default: all cores]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = parse_threads)]
    pub threads: Option<u64>,
}

#[derive(Args)]
pub struct MergeArgs {
    /// The folder of each shard, in any order
    #[arg(required = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub shards: Vec<PathBuf>,

    /// Write the result to this folder; without it nothing is written
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub out: Option<PathBuf>,

    /// Threads to use [default: all cores]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = parse_threads)]
    pub threads: Option<u64>,
}

#[derive(Args)]
pub struct CompareArgs {
    #[command(flatten)]
    pub study: StudyArgs,

    /// The game after the change: a rules file in place of --rules, or a second scenario or script
    #[arg(value_hint = ValueHint::FilePath)]
    pub other: Option<PathBuf>,

    /// A parameter's value after the change; repeatable
    #[arg(long, value_name = "NAME=VALUE")]
    pub change: Vec<String>,

    /// Rank a parameter's options, or those listed; repeat it to rank their combinations
    #[arg(long, value_name = "NAME[=VALUES]", conflicts_with_all = ["change", "other"])]
    pub over: Vec<String>,

    /// The metrics to compare [default: all; for a ranking, the model's headline]
    #[arg(long, value_delimiter = ',')]
    pub metric: Vec<String>,

    /// Call a change the same if it is within this share of the metric's size, such as 5%
    #[arg(long, value_name = "PERCENT", value_parser = parse_percentage)]
    pub tolerance: Option<f64>,

    /// Runs on each side [default: the scenario's, or what the budget buys]
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with = "budget")]
    pub seeds: Option<String>,

    /// Runs in all [default: 2000000, fewer for slow models]
    #[arg(long, value_name = "RUNS", allow_negative_numbers = true, value_parser = parse_budget)]
    pub budget: Option<u64>,

    #[command(flatten)]
    pub job: JobArgs,
}

#[derive(Args)]
pub struct SensitivityArgs {
    #[command(flatten)]
    pub study: StudyArgs,

    /// A range: LOW:HIGH, a list, or the name alone for its usual range; repeatable. Without any, every constant is screened
    #[arg(long, value_name = "NAME=LOW:HIGH")]
    pub vary: Vec<String>,

    /// The metrics to explain [default: the model's headline]
    #[arg(long, value_delimiter = ',')]
    pub metric: Vec<String>,

    /// How far screening moves each constant [default: 20%]
    #[arg(long, value_name = "PERCENT", conflicts_with = "vary", value_parser = parse_percentage)]
    pub around: Option<f64>,

    /// The most runs to spend [default: 4000000, fewer for slow models]
    #[arg(long, value_name = "RUNS", allow_negative_numbers = true, value_parser = parse_budget)]
    pub budget: Option<u64>,

    #[command(flatten)]
    pub job: JobArgs,
}

#[derive(Args)]
pub struct TuneArgs {
    #[command(flatten)]
    pub study: StudyArgs,

    /// What may change: LOW:HIGH, a list, or the name alone for its usual range; repeatable
    #[arg(long, value_name = "NAME=LOW:HIGH")]
    pub vary: Vec<String>,

    /// What is wanted; either end may be left out, and @NAME=VALUE picks points of a sweep; repeatable [default: the scenario's]
    #[arg(long, value_name = "METRIC.STAT=LOW:HIGH")]
    pub target: Vec<String>,

    /// Put the values in this rules file if they meet the targets; its comments stay, and its other rules apply
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub write: Option<PathBuf>,

    /// The most runs to spend, confirmation included [default: 4000000, fewer for slow models]
    #[arg(long, value_name = "RUNS", allow_negative_numbers = true, value_parser = parse_budget)]
    pub budget: Option<u64>,

    #[command(flatten)]
    pub job: JobArgs,
}

#[derive(Args)]
pub struct CheckArgs {
    /// Scenario files, or folders of them
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub paths: Vec<PathBuf>,

    /// A TOML file or a sheet of changed constants, for every scenario
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub rules: Option<PathBuf>,

    /// Let a scenario start the program that it names as its model
    #[arg(long)]
    pub allow_programs: bool,

    /// An earlier result to compare with
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub baseline: Option<PathBuf>,

    /// Ask whether each verdict survives when an assumed constant is this far off, such as 30%
    #[arg(long, value_name = "PERCENT", value_parser = parse_percentage)]
    pub assumed: Option<f64>,

    /// The most runs to spend on one scenario's targets [default: 4000000, fewer for slow models]
    #[arg(long, value_name = "RUNS", allow_negative_numbers = true, value_parser = parse_budget)]
    pub budget: Option<u64>,

    #[command(flatten)]
    pub job: JobArgs,
}

#[derive(Args)]
pub struct ReplayArgs {
    #[command(flatten)]
    pub study: StudyArgs,

    #[command(flatten)]
    pub design: DesignArgs,

    /// The seed of the run
    #[arg(long, allow_negative_numbers = true, value_parser = parse_seed)]
    pub seed: u64,

    /// Make an outcome come that is rarer than 1 in N rolls; an answer that names one gives the N
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = parse_rarity)]
    pub rare: Option<u64>,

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
