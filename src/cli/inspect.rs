//! `redden inspect`

use std::process::ExitCode;

use crate::{Input, Kernel};
use serde_json::json;

use super::output::{print, print_json, printable};
use super::source::Source;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,

    /// Print the machine code in nvdisasm's syntax
    #[arg(long)]
    sass: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let input = args.source.read()?;
    let selection = &args.source.selection();
    if args.json {
        let mut report = json!({
            "input": input.name(),
            "kind": input.kind(),
            "architectures": input.architectures(),
            "notes": input.notes(),
            "kernels": input.inspect(selection)?,
        });
        if args.sass {
            report["sass"] = input.sass(selection)?.into();
        }
        print_json(&report)?;
    } else if args.sass {
        print(input.sass(selection)?)?;
    } else {
        print(printable(&summary(&input, &input.inspect(selection)?)))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn summary(input: &Input, kernels: &[Kernel]) -> String {
    let head = format!("{}: {} with {}\n", input.name(), input.kind(), input.architectures().join(", "));
    let translating = kernels.iter().filter(|kernel| kernel.translates).count();
    let foot = format!("{translating} of {} kernels translate\n", kernels.len());
    [vec![head], kernels.iter().map(describe).collect(), vec![foot]].concat().join("\n")
}

fn describe(kernel: &Kernel) -> String {
    let parameters: Vec<_> =
        kernel.parameters.iter().map(|p| format!("{} bytes at {}", p.size, p.offset)).collect();
    let stack = kernel.stack_bytes.map_or("unbounded".into(), |bytes| format!("{bytes} bytes"));
    let shared = kernel.shared_bytes.map_or("unknown".into(), |bytes| format!("{bytes} bytes"));
    let mut rows = vec![
        ("symbol", kernel.symbol.clone()),
        (
            "code",
            format!(
                "module {}, {}, {} instructions, {} registers",
                kernel.module, kernel.architecture, kernel.instructions, kernel.registers
            ),
        ),
        ("parameters", if parameters.is_empty() { "none".into() } else { parameters.join(", ") }),
        ("memory", format!("shared {shared}, stack {stack}")),
    ];
    rows.extend(kernel.max_threads.map(|threads| ("block", format!("at most {threads} threads"))));
    rows.push(("translates", kernel.refusal.as_ref().map_or("yes".into(), |error| format!("no: {error}"))));
    rows.extend(kernel.warnings.iter().map(|warning| ("warning", warning.clone())));
    let rows = rows.iter().map(|(label, text)| format!("  {label:11} {text}\n"));
    format!("{}\n{}", kernel.name, rows.collect::<String>())
}
