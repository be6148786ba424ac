//! The command line. Each command is one file with an `Args` and a `run`.

mod run;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Takes CUDA programs to AMD GPUs.
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUSES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUSES: &str = "Exit status: 0 success, 1 refused or different, 2 usage, 3 inconclusive (verify).\n\
                             `run` passes on the program's own status.";

#[derive(Subcommand)]
enum Command {
    /// Run an unmodified CUDA program
    Run(run::Args),
}

impl Command {
    /// An `Err` is a refusal: it is printed with its causes, and the status is 1.
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Run(args) => run::run(args),
        }
    }
}

pub fn main() -> ExitCode {
    Cli::try_parse().map_or_else(|usage| usage.exit(), |cli| cli.command.run()).unwrap_or_else(|error| {
        eprintln!("redden: error: {error:#}");
        ExitCode::FAILURE
    })
}
