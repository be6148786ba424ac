//! `redden dataset`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::Architecture;
use anyhow::{Result, ensure};
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use redden_dataset::build::Amd;
use redden_dataset::{Format, Judge, Observer, Run, Shape, Written, build, score, translate};
use serde_json::{Value, json};

use super::output::{print, print_json, tell};
use super::source::is_dash;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// How many files or rows to work on at once [default: one for each core]
    #[arg(short, long, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// The chip that the AMD side is for. Assembly that names another is judged for that
    #[arg(long, global = true, default_value_t, value_parser = super::verify::emulated_target)]
    target: redden_target::Target,
    /// Decides the launches on which each pair is checked
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print the summary as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Turn CUDA sources into checked pairs of SASS and AMD assembly. Run it again to resume
    Build(Build),
    /// Fill in or replace the AMD side of a dataset. Run it again to resume
    Translate(Translate),
    /// Judge a dataset's AMD side, or a model's answers, by assembling and running them
    Score(Score),
}

#[derive(clap::Args)]
struct Build {
    /// CUDA files, and folders to search for *.cu
    #[arg(required = true)]
    sources: Vec<PathBuf>,
    /// A .parquet or .jsonl file; - is JSON Lines on standard output
    #[arg(short, long, value_name = "FILE", value_parser = table_name())]
    output: PathBuf,
    /// A row for each file and level, or a two-turn conversation for each kernel and level
    #[arg(long, default_value = "pairs",
        value_parser = PossibleValuesParser::new(["pairs", "conversations"]).try_map(|name| name.parse::<Shape>()))]
    shape: Shape,
    /// The AMD side: redden's translation, or hipcc's build of the ported source
    #[arg(long, default_value = "translated",
        value_parser = PossibleValuesParser::new(["translated", "native"]).map(|name| if name == "native" { Amd::Native } else { Amd::Translated }))]
    amd: Amd,
    /// The NVIDIA architecture to compile for
    #[arg(long, value_name = "sm_NN", default_value = "sm_89")]
    arch: Architecture,
    /// The optimisation levels of ptxas
    #[arg(long, value_name = "N,...", value_delimiter = ',', default_value = "0,1,2,3",
        value_parser = clap::value_parser!(u8).range(0..=3))]
    levels: Vec<u8>,
    /// Add both sides' host assembly, in columns of their own
    #[arg(long)]
    host: bool,
    /// A folder of headers, besides each file's own and the one that was searched. May be repeated
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// The nvcc to use [default: the one on the PATH]
    #[arg(long, value_name = "PROGRAM")]
    nvcc: Option<PathBuf>,
    /// One more argument for nvcc, such as -DN=64. May be repeated
    #[arg(long = "nvcc-flag", value_name = "FLAG", allow_hyphen_values = true)]
    nvcc_flags: Vec<String>,
    /// The hipcc to use for --amd native and --host [default: the one on the PATH]
    #[arg(long, value_name = "PROGRAM")]
    hipcc: Option<PathBuf>,
    /// How long a compiler may take over one file; 0 is no limit
    #[arg(long, value_name = "SECONDS", default_value_t = redden_dataset::TIMEOUT)]
    timeout: u64,
}

#[derive(clap::Args)]
struct Dataset {
    /// Parquet or JSON Lines, of either shape, or a folder of such files; - is standard input
    file: PathBuf,
    /// The architecture of rows that name none [default: sm_89]
    #[arg(long, value_name = "sm_NN")]
    arch: Option<Architecture>,
}

#[derive(clap::Args)]
struct Translate {
    #[command(flatten)]
    dataset: Dataset,
    /// A .parquet or .jsonl file; - is JSON Lines on standard output
    #[arg(short, long, value_name = "FILE", value_parser = table_name())]
    output: PathBuf,
    /// Keep, and check, each AMD side that assembles
    #[arg(long)]
    only_missing: bool,
}

#[derive(clap::Args)]
struct Score {
    #[command(flatten)]
    dataset: Dataset,
    /// Judge this column, each cell an answer or a list of answers, instead of the AMD side
    #[arg(long, visible_alias = "column", value_name = "COLUMN")]
    answers: Option<String>,
    /// Write a row for each answer to this .parquet or .jsonl file; - is standard output
    #[arg(short, long, value_name = "FILE", value_parser = table_name())]
    output: Option<PathBuf>,
    /// Where the HTML report goes [default: FILE's name with .score.html, in the current folder]
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write no HTML report
    #[arg(long, conflicts_with = "report")]
    no_report: bool,
}

fn table_name() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| Format::of(&path).map(|_| path))
}

/// A bar that is drawn only on a terminal.
struct Progress(ProgressBar);

impl Observer for Progress {
    fn start(&self, total: u64) {
        self.0.set_length(total);
        self.0.reset();
    }

    fn advance(&self) {
        self.0.inc(1);
    }

    fn tell(&self, message: &str) {
        self.0.suspend(|| tell("warning", message));
    }
}

pub fn run(Args { command, jobs, target, seed, json }: Args) -> Result<ExitCode> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")?;
    let progress = Progress(ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear));
    let run = Run { jobs, observer: &progress };
    // Standard output holds either the rows or the summary.
    let conclude = |summary: Value, text: String, outputs: &[Option<&Path>]| {
        progress.0.finish_and_clear();
        match (outputs.iter().flatten().any(|path| is_dash(path)), json) {
            (false, false) => print(text),
            (false, true) => print_json(&summary),
            (true, _) => {
                tell("note", if json { summary.to_string() } else { text.trim_end().into() });
                Ok(())
            }
        }
    };
    match command {
        Command::Build(args) => {
            let Build {
                sources,
                output,
                shape,
                amd,
                arch,
                levels,
                host,
                include,
                nvcc,
                nvcc_flags,
                hipcc,
                timeout,
            } = args;
            let architecture = arch.to_string();
            let options = build::Options {
                shape,
                amd,
                hipcc,
                architecture,
                target,
                levels,
                host,
                include,
                nvcc,
                nvcc_flags,
                timeout,
                seed,
            };
            let built = build::build(&sources, &output, options, run)?;
            let build::Built { files, duplicates, with_rows, without_kernels, failed, not_compiled, written } =
                &built;
            let kinds = [
                ("with rows", *with_rows),
                ("duplicate", *duplicates),
                ("without a kernel", *without_kernels),
                ("that nvcc does not compile", *not_compiled),
                ("failed", failed - not_compiled),
            ];
            conclude(json!(built), breakdown("files", *files, kinds) + &describe(written), &[Some(&output)])?;
            ensure!(written.rows > 0, "no file gave a pair, so nothing was written");
        }
        Command::Translate(Translate { dataset, output, only_missing }) => {
            let architecture = dataset.arch.map(|arch| arch.to_string());
            let options = translate::Options { architecture, only_missing, target, seed };
            let written = translate::translate(&dataset.file, &output, &options, run)?;
            conclude(json!(written), describe(&written), &[Some(&output)])?;
        }
        Command::Score(Score { dataset, answers, output, report, no_report }) => {
            let stem =
                dataset.file.file_stem().filter(|_| !is_dash(&dataset.file)).unwrap_or("stdin".as_ref());
            let report = report.or((!no_report).then(|| Path::new(stem).with_added_extension("score.html")));
            let options = score::Options { answers, architecture: dataset.arch.map(|arch| arch.to_string()) };
            let outputs = score::Outputs { results: output, report };
            let summary = score::score(&Judge::new(seed, target)?, &dataset.file, &options, &outputs, run)?;
            conclude(
                json!(summary),
                summary.to_string(),
                &[outputs.results.as_deref(), outputs.report.as_deref()],
            )?;
            outputs
                .report
                .iter()
                .for_each(|path| tell("note", format_args!("the report is in {}", path.display())));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A line with a total, and those of its parts that are not zero.
fn breakdown<'a>(name: &str, total: u64, parts: impl IntoIterator<Item = (&'a str, u64)>) -> String {
    let parts = parts.into_iter().filter(|&(_, count)| count > 0);
    let parts = Vec::from_iter(parts.map(|(kind, count)| format!("{count} {kind}"))).join(", ");
    if parts.is_empty() { format!("{name}: {total}\n") } else { format!("{name}: {total} ({parts})\n") }
}

fn describe(Written { rows, verdicts, resumed, .. }: &Written) -> String {
    let mut text = breakdown("rows", *rows, verdicts.iter().map(|(verdict, &count)| (&verdict[..], count)));
    text.extend((*resumed > 0).then(|| format!("taken over from an interrupted run: {resumed}\n")));
    text
}
