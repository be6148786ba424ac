//! `redden verify`

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use redden_compiler::Compiler;
use redden_devices::Settings;
use redden_target::Target;
use redden_verify::{Batch, Candidate, KernelReport, Pins, Subject, Verdict};
use serde_json::json;

use super::output::{self, print, print_json, printable};
use super::source::{Source, is_dash};

const MOST_FILE_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
#[command(
    override_usage = "redden verify [OPTIONS] <INPUT>\n       redden verify [OPTIONS] -- <PROGRAM>...",
    mut_arg("input", |input| input.index(1).required(false).required_unless_present("program"))
)]
pub struct Args {
    #[command(flatten)]
    source: Option<Source>,
    /// Judge this AMD assembly or code object, instead of redden's own translation
    #[arg(long, value_name = "FILE")]
    candidate: Option<PathBuf>,
    /// JSON that fixes the grid, block, parameters or buffers of the made-up launches
    #[arg(long, value_name = "FILE")]
    launch: Option<PathBuf>,
    /// The chip to translate for, or that of a candidate that names none [default: gfx1100]
    #[arg(long, value_parser = emulated_target)]
    target: Option<Target>,
    /// Decides the made-up launches and the order of waves
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print the verdicts as JSON. A program's own output then goes to standard error
    #[arg(long)]
    json: bool,
    /// A program and its arguments, whose real launches are compared
    #[arg(index = 2, last = true, value_name = "PROGRAM", conflicts_with_all = ["input", "arch", "kernels", "module", "candidate", "launch"])]
    program: Vec<OsString>,
}

pub fn emulated_target(name: &str) -> Result<Target, String> {
    name.parse().and_then(redden_emulator::emulated)
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut reports = Vec::new();
    let mut tell = |mut report: KernelReport| {
        if let Some(difference) = &mut report.difference {
            difference.repeat = Some(args.repeat(&report.name));
        }
        let told = if args.json { Ok(()) } else { print(printable(&format!("{report}\n"))) };
        reports.push(report);
        told
    };
    let doubt = match &args.source {
        Some(source) => examine(&args, source, &mut tell).map(|()| None)?,
        None => watch(&args, &mut tell)?,
    };

    let doubt = doubt.or_else(|| reports.is_empty().then(|| "no kernel was launched".into()));
    let least = if doubt.is_some() { Verdict::Inconclusive } else { Verdict::Agree };
    let verdict = reports.iter().map(|report| report.verdict).fold(least, Verdict::max);
    let mut counts = BTreeMap::<Verdict, usize>::new();
    reports.iter().for_each(|report| *counts.entry(report.verdict).or_default() += 1);
    if args.json {
        print_json(&json!({ "verdict": verdict, "reason": doubt, "kernels": reports }))?;
    } else if reports.len() > 1 || doubt.is_some() {
        let counts = counts.iter().map(|(verdict, count)| format!("{count} {verdict}"));
        let is_partial = |report: &&KernelReport| {
            report.verdict == Verdict::Agree && report.stores.reached < report.stores.total
        };
        let partial = Some(reports.iter().filter(is_partial).count()).filter(|&count| count > 0);
        let counts =
            counts.chain(partial.map(|count| format!("stores never reached in {count} of those that agree")));
        print(format!("verdict: {verdict} ({})\n", counts.chain(doubt).collect::<Vec<_>>().join(", ")))?;
    }
    Ok(ExitCode::from(match verdict {
        Verdict::Agree => 0,
        Verdict::Differ | Verdict::Refused => 1,
        Verdict::Inconclusive => 3,
    }))
}

type Tell<'a> = &'a mut dyn FnMut(KernelReport) -> Result<()>;

/// Runs the program. Gives a reason for doubt if it did not end well.
fn watch(args: &Args, tell: Tell) -> Result<Option<String>> {
    let folder = redden_process::Scratch::new().context("cannot make a temporary folder")?;
    let settings = Settings {
        verdicts: Some(folder.path.clone()),
        seed: Some(args.seed),
        target: args.target,
        ..Settings::default()
    };
    settings.check()?;
    let mut command = crate::run::command(&args.program, &settings)?;
    if args.json {
        command.stdout(std::io::stderr());
    }
    let status = crate::run::supervise(&mut command)
        .with_context(|| format!("cannot start {}", args.program[0].display()))?;
    redden_verify::read_reports(&folder.path)?.into_iter().try_for_each(tell)?;
    Ok((!status.success()).then(|| format!("the program ended with {status}")))
}

fn examine(args: &Args, source: &Source, tell: Tell) -> Result<()> {
    let input = source.read()?;
    let kernels = input.selected_kernels(&source.selection())?;
    ensure!(!kernels.is_empty(), "{} has no kernels", input.name());
    let pins = args.launch.as_deref().map(read_pins).transpose()?.unwrap_or_default();
    let _scratch = args.candidate.as_ref().map(|_| super::gather_temporary_files()).transpose()?;
    let subject = match &args.candidate {
        Some(path) => Subject::Given(Candidate::read(
            &path.display().to_string(),
            &read(path)?,
            args.target.unwrap_or_default(),
        )?),
        None => Subject::Own(Compiler::find(args.target.unwrap_or_default())?),
    };
    let batch = Batch::new(&kernels, subject, args.seed)?;
    if batch.has_made_up_banks() {
        output::tell("note", "the listing omits constant banks, so their contents are made up");
    }
    batch.judge(&pins, tell)
}

/// Reads a candidate or a launch file.
fn read(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let reader: Box<dyn Read> =
            if is_dash(path) { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        reader.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() as u64 <= MOST_FILE_BYTES,
            "it is larger than the limit of {} MiB",
            MOST_FILE_BYTES >> 20
        );
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

fn read_pins(path: &Path) -> Result<Pins> {
    let bytes = read(path)?;
    let parse = || anyhow::Ok(Pins::parse(str::from_utf8(&bytes)?)?);
    parse().with_context(|| format!("{} is not a launch file", path.display()))
}

impl Args {
    /// The command that shows a kernel's difference again. Everything follows from the seed, so it is this one.
    fn repeat(&self, kernel: &str) -> String {
        let mut words = Vec::from_iter(std::env::args_os().map(|word| word.to_string_lossy().into_owned()));
        if self.source.as_ref().is_some_and(|source| source.selection().kernels.is_empty()) {
            words.extend(["--kernel".into(), kernel.into()]);
        }
        shell_words::join(words)
    }
}
