//! `redden port`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use redden_port::{Destination, Options, Platform, Tree};

use super::output::{print, print_json, printable, replace, tell};
use super::port_check;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("destination").required(true))]
pub struct Args {
    /// Files and folders. A file's local headers go with it
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What to port to
    #[arg(long, default_value = "hip",
        value_parser = PossibleValuesParser::new(["hip", "cuda"]).map(|name| if name == "hip" { Platform::Hip } else { Platform::Cuda }))]
    to: Platform,
    /// Write the whole tree into this folder
    #[arg(short, long, value_name = "DIR", group = "destination")]
    output: Option<PathBuf>,
    /// Change and rename the files where they are
    #[arg(long, group = "destination")]
    in_place: bool,
    /// Print a patch, and change nothing
    #[arg(long, group = "destination", conflicts_with = "json")]
    diff: bool,
    /// The GPU that build files are to name [default: gfx1100, or sm_89]
    #[arg(long, value_name = "GPU")]
    target: Option<String>,
    /// A folder in which to look for included files. May be repeated
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Replace files in the output folder that redden did not write, or that have been changed
    #[arg(long, requires = "output")]
    force: bool,
    /// Rename no file
    #[arg(long)]
    keep_names: bool,
    #[command(flatten)]
    check: port_check::Args,
    /// Print the changed files and the diagnostics as JSON
    #[arg(long)]
    json: bool,
    /// Also write the diagnostics to this file, as SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
}

pub fn run(
    Args { paths, to, output, in_place, diff: _, target, include, force, keep_names, check, json, sarif }: Args,
) -> Result<ExitCode> {
    let destination =
        output.map_or(if in_place { Destination::InPlace } else { Destination::Diff }, Destination::Folder);
    if let Some(earlier) =
        sarif.as_ref().and_then(|path| path.canonicalize().ok()).filter(|path| path.is_file())
    {
        let is_report = earlier.extension().is_some_and(|ending| ending == "sarif" || ending == "json");
        ensure!(
            is_report
                || earlier.metadata()?.len() == 0
                || std::fs::read(&earlier)?.starts_with(b"{\n  \"$schema\""),
            "{}: the report would replace an input, or a file of another kind; give --sarif another name",
            earlier.display()
        );
    }
    ensure!(!check.check || to == Platform::Hip, "--check is for ports to HIP");
    let options = Options { to, target, include_folders: include.clone(), keep_names, force };
    let tree = Tree::open(&paths, options, &destination)?;
    let checked = if check.check { port_check::check(&check, &tree, &include)? } else { Vec::new() };
    let mut report = tree.port(&destination)?;
    report.diagnostics.extend(checked);
    print(&report.diff)?;
    if let Some(path) = sarif {
        replace(&path, &serde_json::to_vec_pretty(&report.sarif())?)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    if json {
        print_json(&report)?;
    } else {
        let lines = report.diagnostics.iter().map(|diagnostic| printable(&diagnostic.to_string()) + "\n");
        // There is nowhere left to report that standard error is closed.
        _ = std::io::Write::write_all(&mut std::io::stderr(), String::from_iter(lines).as_bytes());
        let header =
            report.header.map(|name| format!(", and {name} is needed beside them")).unwrap_or_default();
        tell("note", format_args!("files that change: {}{header}", report.changed.len()));
    }
    Ok(if report.is_complete() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
