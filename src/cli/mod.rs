//! The command line. Each command is one file with an `Args` and a `run`.

mod cache;
mod dataset;
mod doctor;
mod inspect;
mod manual;
mod output;
mod port;
mod port_check;
mod run;
mod source;
mod translate;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Parser, Subcommand};
use redden_process::Scratch;

/// Takes CUDA programs to AMD GPUs.
#[derive(Parser)]
#[command(name = "redden", version, after_help = EXIT_STATUSES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUSES: &str = "Exit status: 0 success, 1 refused or different, 2 usage, 3 inconclusive (verify).\n\
                             `run` passes on the program's own status.";

#[derive(Subcommand)]
enum Command {
    /// Translate NVIDIA machine code to a code object, assembly or LLVM IR for an AMD GPU
    Translate(translate::Args),
    /// List a file's kernels, and whether each translates
    Inspect(inspect::Args),
    /// Run an unmodified CUDA program
    Run(run::Args),
    /// Check a translation against the original, with no GPU
    Verify(verify::Args),
    /// Port source and build files from CUDA to HIP, or back
    Port(port::Args),
    /// Build, translate or score a dataset of SASS and AMD assembly, for training models
    Dataset(dataset::Args),
    /// Check what redden needs, and with --self-test that a device computes rightly
    Doctor(doctor::Args),
    /// Fill, show or clear the cache of translated kernels
    Cache(cache::Args),
    /// Print completions for a shell
    Completions(manual::Completions),
    /// Print the man page
    Man(manual::Man),
}

impl Command {
    /// An `Err` is a refusal: it is printed with its causes, and the status is 1.
    fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Translate(args) => translate::run(args),
            Self::Inspect(args) => inspect::run(args),
            Self::Run(args) => run::run(args),
            Self::Port(args) => port::run(args),
            Self::Dataset(args) => gather_temporary_files().and_then(|_scratch| dataset::run(args)),
            Self::Doctor(args) => doctor::run(args),
            Self::Cache(args) => cache::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Completions(args) => manual::completions(args),
            Self::Man(args) => manual::man(args),
        }
    }
}

/// Puts all later temporary files into one folder, which no signal can leave behind.
fn gather_temporary_files() -> anyhow::Result<Scratch> {
    let scratch = Scratch::new().context("cannot make a temporary folder")?;
    _ = tempfile::env::override_temp_dir(&scratch.path);
    Ok(scratch)
}

/// Runs the command. The first argument is the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    Cli::parse_from(arguments).command.run().unwrap_or_else(|error| {
        output::tell("error", format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}
