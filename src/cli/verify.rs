//! `redden verify`

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use anyhow::{Context, Result, bail};
use redden_device::Settings;
use redden_sass::{Arch, FunctionId, Module, ReadOptions};
use redden_translate::{Target, Toolchain};
use redden_verify::{Candidate, Comparing, Error, Examination, KernelReport, Pins, Verdict};
use serde_json::json;

const STACK_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
#[command(override_usage = "redden verify [OPTIONS] <INPUT>\n       redden verify [OPTIONS] -- <PROGRAM>...")]
pub struct Args {
    /// A cubin, fatbin, executable or listing, whose kernels are run on made-up launches
    #[arg(required_unless_present = "program", conflicts_with = "program")]
    input: Option<PathBuf>,
    /// Judge this RDNA3 assembly or code object, instead of redden's own translation
    #[arg(long, value_name = "FILE", conflicts_with_all = ["program", "target"])]
    candidate: Option<PathBuf>,
    /// Only this kernel, by its mangled or plain name; may be repeated
    #[arg(long, value_name = "NAME", conflicts_with = "program")]
    kernel: Vec<String>,
    /// JSON that fixes the grid, block, parameters or buffers of the launches
    #[arg(long, value_name = "FILE", conflicts_with = "program")]
    launch: Option<PathBuf>,
    /// The machine code to take from a fatbin, or to assume for a listing that names none
    #[arg(long, conflicts_with = "program")]
    arch: Option<Arch>,
    /// The chip to translate for [default: gfx1100]
    #[arg(long, value_parser = emulated_target)]
    target: Option<Target>,
    /// Decides the made-up launches and the order of waves
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print the verdicts as JSON. A program's own output then goes to standard error
    #[arg(long)]
    json: bool,
    /// A program and its arguments, whose real launches are compared
    #[arg(last = true, value_name = "PROGRAM")]
    program: Vec<OsString>,
}

fn emulated_target(name: &str) -> Result<Target, String> {
    let target: Target = name.parse()?;
    if target.is_emulated() { Ok(target) } else { Err("the emulator runs only gfx11 code".into()) }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut reports = Vec::new();
    let mut tell = |mut report: KernelReport| {
        if let Some(difference) = &mut report.difference {
            difference.repeat = Some(args.repeat(&report.name));
        }
        let told = if args.json { Ok(()) } else { writeln!(std::io::stdout(), "{report}") };
        reports.push(report);
        told
    };
    let doubt = match &args.input {
        Some(input) => examine(&args, input, &mut tell).map(|()| None)?,
        None => watch(&args, &mut tell)?,
    };

    let doubt = doubt.or_else(|| reports.is_empty().then(|| "no kernel was launched".into()));
    let least = if doubt.is_some() { Verdict::Inconclusive } else { Verdict::Agree };
    let verdict = reports.iter().map(|report| report.verdict).fold(least, Verdict::max);
    let mut counts = BTreeMap::<Verdict, usize>::new();
    reports.iter().for_each(|report| *counts.entry(report.verdict).or_default() += 1);
    if args.json {
        writeln!(
            std::io::stdout(),
            "{:#}",
            json!({ "verdict": verdict, "reason": doubt, "kernels": reports })
        )?;
    } else if reports.len() > 1 || doubt.is_some() {
        let counts = counts.iter().map(|(verdict, count)| format!("{count} {verdict}"));
        writeln!(
            std::io::stdout(),
            "verdict: {verdict} ({})",
            counts.chain(doubt).collect::<Vec<_>>().join(", ")
        )?;
    }
    Ok(ExitCode::from(match verdict {
        Verdict::Agree => 0,
        Verdict::Differ | Verdict::Refused => 1,
        Verdict::Inconclusive => 3,
    }))
}

type Tell<'a> = &'a mut dyn FnMut(KernelReport) -> std::io::Result<()>;

/// Runs the program. Gives a reason for doubt if it did not end well.
fn watch(args: &Args, tell: Tell) -> Result<Option<String>> {
    let settings = Settings {
        seed: Some(args.seed),
        target: args.target.map(|target| target.to_string()),
        ..Settings::default()
    };
    settings.check()?;
    let folder = tempfile::tempdir()?;
    let mut command = crate::run::command(&args.program, &settings)?;
    command.env(Comparing::VARIABLE, std::path::absolute(folder.path())?);
    if args.json {
        command.stdout(std::io::stderr());
    }
    let status = command.status().with_context(|| format!("cannot start {}", args.program[0].display()))?;
    redden_verify::read_reports(folder.path())?.into_iter().try_for_each(tell)?;
    Ok((!status.success()).then(|| format!("the program ended with {status}")))
}

fn examine(args: &Args, input: &Path, tell: Tell) -> Result<()> {
    let (name, bytes) = read(input)?;
    let input = redden_sass::read(&name, &bytes, &ReadOptions { arch: args.arch })?;
    input.notes.iter().for_each(|note| eprintln!("redden: note: {note}"));
    let pins = args.launch.as_deref().map(read_pins).transpose()?.unwrap_or_default();
    let candidate = args.candidate.as_deref().map(read).transpose()?;
    let candidate = candidate.map(|(name, bytes)| Candidate::read(&name, &bytes)).transpose()?;
    let kernels = choose(&name, &input.modules, &args.kernel)?;
    let toolchain = candidate.is_none().then(Toolchain::find).transpose()?;

    let judge = |&(module, kernel): &(&Module, FunctionId)| {
        let own = toolchain
            .iter()
            .map(|tools| Candidate::translate(module, kernel, tools, args.target.unwrap_or_default()));
        let own = own.collect::<Result<Vec<_>, _>>();
        let report = own.and_then(|own| {
            let examination = Examination::new(module, kernel, &pins, args.seed)?;
            Ok(examination.judge(candidate.as_ref().unwrap_or_else(|| &own[0])))
        });
        let untried = |verdict, cause: Error| {
            KernelReport::untried(module.function(kernel), verdict, Some(cause.to_string()))
        };
        match report {
            Err(cause @ Error::Refused(_)) => Ok(untried(Verdict::Refused, cause)),
            Err(cause @ Error::Sass(_)) => Ok(untried(Verdict::Inconclusive, cause)),
            other => other,
        }
    };
    in_order(&kernels, judge, |report| Ok(tell(report?)?))
}

/// Works on every core, and hands over each result as soon as those before it are done.
fn in_order<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<()>,
) -> Result<()> {
    let (next, work) = (&AtomicUsize::new(0), &work);
    std::thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, std::thread::available_parallelism().map_or(1, usize::from))
        {
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                indices.map_while(|index| sender.send((index, work(items.get(index)?))).ok()).count()
            })?;
        }
        let (mut waiting, mut taken) = (BTreeMap::new(), 0);
        for (index, result) in results {
            waiting.insert(index, result);
            while let Some(result) = waiting.remove(&taken) {
                take(result)?;
                taken += 1;
            }
        }
        Ok(())
    })
}

fn read(path: &Path) -> Result<(String, Vec<u8>)> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    let mut from = |reader: &mut dyn Read| reader.read_to_end(&mut bytes);
    let done = if path == "-" {
        from(&mut std::io::stdin())
    } else {
        std::fs::File::open(path).and_then(|mut file| from(&mut file))
    };
    done.with_context(|| format!("cannot read {name}"))?;
    Ok((name, bytes))
}

fn read_pins(path: &Path) -> Result<Pins> {
    let (name, bytes) = read(path)?;
    let parse = || anyhow::Ok(Pins::parse(str::from_utf8(&bytes)?)?);
    parse().with_context(|| format!("{name} is not a launch file"))
}

fn choose<'m>(input: &str, modules: &'m [Module], names: &[String]) -> Result<Vec<(&'m Module, FunctionId)>> {
    let all: Vec<_> =
        modules.iter().flat_map(|module| module.kernels().map(move |kernel| (module, kernel))).collect();
    if all.is_empty() {
        bail!("{input} has no kernels");
    }
    let is_named = |&(module, kernel): &(&Module, FunctionId), name: &String| {
        let function = module.function(kernel);
        let demangled = function.demangled_name();
        [&function.name, &demangled, demangled.split('(').next().unwrap_or_default()].contains(&name.as_str())
    };
    if let Some(name) = names.iter().find(|name| !all.iter().any(|kernel| is_named(kernel, name))) {
        bail!("{input} has no kernel named {name}; `redden inspect` lists those that it has");
    }
    Ok(all
        .into_iter()
        .filter(|kernel| names.is_empty() || names.iter().any(|name| is_named(kernel, name)))
        .collect())
}

impl Args {
    /// The command that shows a kernel's difference again.
    fn repeat(&self, kernel: &str) -> String {
        let path = |path: &PathBuf| path.to_string_lossy().into_owned();
        let mut words = vec!["redden".to_owned(), "verify".to_owned()];
        words.extend(self.input.as_ref().map(path));
        for (flag, value) in [
            ("--candidate", self.candidate.as_ref().map(path)),
            ("--kernel", self.input.as_ref().map(|_| kernel.to_owned())),
            ("--launch", self.launch.as_ref().map(path)),
            ("--arch", self.arch.map(|arch| arch.to_string())),
            ("--target", self.target.map(|target| target.to_string())),
            ("--seed", Some(self.seed.to_string())),
        ] {
            words.extend(value.into_iter().flat_map(|value| [flag.to_owned(), value]));
        }
        words.extend((!self.program.is_empty()).then(|| "--".to_owned()));
        words.extend(self.program.iter().map(|word| word.to_string_lossy().into_owned()));
        shell_words::join(words)
    }
}
