//! The commands that are no requests, and the help of the whole program.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueHint};

use crate::api::{Figure, Format};

/// Balance a game by playing its rules over thousands of seeds.
#[derive(Args)]
#[command(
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
pub struct Shared {
    /// How to print the answer
    #[arg(long, global = true, value_enum, ignore_case = true, default_value_t = Format::Table, display_order = 50)]
    pub format: Format,
}

#[derive(Subcommand)]
pub enum Tool {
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
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub threads: Option<Figure>,
}
