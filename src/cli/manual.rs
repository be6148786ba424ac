//! `redden completions` and `redden man`, both made from the definitions of the arguments.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::Cli;
use super::output::print;

#[derive(clap::Args)]
pub struct Completions {
    /// The shell that is to read them
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub struct Man {
    /// Write a page for every command into this folder, instead of printing the main one
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub fn completions(Completions { shell }: Completions) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "redden", &mut script);
    print(script).map(|()| ExitCode::SUCCESS)
}

pub fn man(Man { output }: Man) -> Result<ExitCode> {
    if let Some(folder) = output {
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(Cli::command()).render(&mut page)?;
        print(page)?;
    }
    Ok(ExitCode::SUCCESS)
}
