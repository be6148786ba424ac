//! `redden translate`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::{Emit, Error, Options, Refusal, Target};
use anyhow::{Context, ensure};
use serde::Serialize;

use super::output::{ensure_apart, print, print_json, replace, tell};
use super::source::{Source, is_dash};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,

    /// Where to write; - is standard output [default: standard output for text, else INPUT's name with .hsaco]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// What to write [default: asm if OUT ends in .s, llvm if in .ll, else code-object]
    #[arg(long)]
    emit: Option<Form>,

    /// The GPU to compile for
    #[arg(long, default_value_t)]
    target: Target,

    /// Refuse a kernel about which a listing leaves something out, instead of warning
    #[arg(long)]
    strict: bool,

    /// Multiply matrices of floats without the matrix unit, which is slow, but exact wherever NVIDIA's is
    #[arg(long)]
    exact_matrices: bool,

    /// Write the kernels that translate even if others are refused; the status is still 1
    #[arg(long)]
    keep_going: bool,

    /// Write redden's own IR after each pass into a folder, as KERNEL.ir
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,

    /// Print a report as JSON; text that has no OUT goes inside it
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    /// An ELF file that the HIP runtime loads
    CodeObject,
    /// Assembly, with kernel descriptors and metadata
    Asm,
    /// LLVM IR, before LLVM has optimised it
    Llvm,
}

enum Destination {
    File(PathBuf),
    Stdout,
    Report,
}

#[derive(Default, Serialize)]
struct Report {
    target: String,
    output: Option<String>,
    text: Option<String>,
    kernels: Vec<String>,
    refused: Vec<Refusal>,
    notes: Vec<String>,
    warnings: Vec<String>,
    error: Option<serde_json::Value>,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let destination = match args.destination() {
        Ok(destination) => destination,
        Err(usage) => {
            tell("error", usage);
            return Ok(ExitCode::from(2));
        }
    };
    let mut report = Report { target: args.target.to_string(), ..Report::default() };
    let result = translate(&args, &destination, &mut report);
    if args.json {
        report.error = result.as_ref().err().map(|error| match error.downcast_ref::<Error>() {
            Some(placed) => serde_json::json!(placed),
            None => serde_json::json!({ "message": format!("{error:#}") }),
        });
        print_json(&report)?;
    }
    result.map(|()| ExitCode::SUCCESS)
}

fn translate(args: &Args, destination: &Destination, report: &mut Report) -> anyhow::Result<()> {
    let input = args.source.read()?;
    report.notes = input.notes().to_vec();
    if let Destination::File(path) = destination {
        ensure_apart("-o", path, [&args.source.input])?;
    }
    if let Some(folder) = &args.dump {
        let options = redden_translate::Options {
            target: args.target.0,
            exact_matrices: args.exact_matrices,
            ..Default::default()
        };
        for (module, kernel) in input.selected_kernels(&args.source.selection())? {
            redden_jit::Dump::start(folder, module, kernel, &options)?;
        }
    }
    let translation = input.translate(&Options {
        target: args.target,
        emit: args.emit(),
        selection: args.source.selection(),
        strict: args.strict,
        exact_matrices: args.exact_matrices,
        keep_going: args.keep_going,
    })?;
    translation.warnings.iter().for_each(|warning| tell("warning", warning));
    translation.refused.iter().for_each(|refusal| tell("error", &refusal.error));
    let (translated, refused) = (translation.kernels.len(), translation.refused.len());
    (report.warnings, report.refused) = (translation.warnings, translation.refused);

    if let Some(bytes) = &translation.output {
        match destination {
            Destination::Stdout => print(bytes)?,
            Destination::Report => report.text = Some(String::from_utf8_lossy(bytes).into_owned()),
            Destination::File(path) => {
                replace(path, bytes).with_context(|| format!("{}: cannot write", path.display()))?;
                report.output = Some(path.display().to_string());
                if args.output.is_none() {
                    tell("note", format!("wrote {}", path.display()));
                }
            }
        }
        report.kernels = translation.kernels;
    }
    let outcome = match (translation.output, translated) {
        (Some(_), _) => "the others were written",
        (None, 0) => "nothing was written",
        (None, _) => "nothing was written; --keep-going writes the others",
    };
    ensure!(
        refused == 0,
        "{}: {refused} of {} kernels refused; {outcome}",
        input.name(),
        translated + refused
    );
    Ok(())
}

impl Args {
    fn emit(&self) -> Emit {
        let extension = self.output.as_deref().and_then(Path::extension).and_then(|text| text.to_str());
        match (self.emit, extension) {
            (Some(Form::Asm), _) | (None, Some("s")) => Emit::Assembly,
            (Some(Form::Llvm), _) | (None, Some("ll")) => Emit::Llvm,
            (Some(Form::CodeObject) | None, _) => Emit::CodeObject,
        }
    }

    fn destination(&self) -> Result<Destination, &'static str> {
        let binary = self.emit() == Emit::CodeObject;
        match &self.output {
            Some(path) if !is_dash(path) => Ok(Destination::File(path.clone())),
            None if binary && !is_dash(&self.source.input) => {
                let mut name = self.source.input.file_stem().unwrap_or_default().to_owned();
                name.push(".hsaco");
                Ok(Destination::File(name.into()))
            }
            _ if binary && self.json => Err("--json needs standard output, so a code object needs -o FILE"),
            _ if binary && std::io::stdout().is_terminal() => {
                Err("a code object is not for a terminal; use -o FILE or --emit asm")
            }
            _ if self.json => Ok(Destination::Report),
            _ => Ok(Destination::Stdout),
        }
    }
}
