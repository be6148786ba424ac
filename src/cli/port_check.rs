//! `redden port --check`: compiles a port, and holds each of its kernels against the original.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use redden_port::{Destination, Diagnostic, Finding, Rule, Tree, Unit};
use redden_process::{Limits, Scratch};
use redden_verify::{Batch, Candidate, KernelReport, Pins, Subject, Verdict, Workers};

use super::output::tell;
use crate::Input;

const LIMITS: Limits = Limits { seconds: 600, memory_bytes: 0 };
const MOST_ERRORS: usize = 5;

#[derive(clap::Args)]
#[group(id = "checking")]
pub struct Args {
    /// Compile the result, and with nvcc at hand hold each kernel against the original
    #[arg(long)]
    pub check: bool,
    /// The compiler for --check [default: hipcc]
    #[arg(long, value_name = "FILE", requires = "check")]
    hipcc: Option<PathBuf>,
    /// A flag that --check gives both compilers, such as -DNAME. May be repeated
    #[arg(long = "flag", value_name = "FLAG", requires = "check", allow_hyphen_values = true)]
    flags: Vec<OsString>,
}

struct Checker<'a> {
    hipcc: PathBuf,
    nvcc: Option<PathBuf>,
    flags: Vec<OsString>,
    tree: &'a Tree,
    /// The port, and a folder for what is built from it.
    ported: PathBuf,
    built: PathBuf,
}

/// Works on a port of its own, so the tree must not have been changed yet.
pub fn check(args: &Args, tree: &Tree, include_folders: &[PathBuf]) -> Result<Vec<Diagnostic>> {
    let hipcc = redden_dataset::build::find_hipcc(args.hipcc.as_deref())?;
    let scratch = Scratch::new().context("cannot make a temporary folder")?;
    let (ported, nvcc) = (scratch.path.join("port"), which::which("nvcc").ok());
    tree.port(&Destination::Temporary(ported.clone()))?;
    if nvcc.is_none() {
        tell("note", "nvcc was not found, so the port is compiled and its kernels are not compared");
    }
    let outside = include_folders.iter().map(|folder| Ok(flag_for(&std::path::absolute(folder)?)));
    let flags = outside.chain(args.flags.iter().cloned().map(Ok)).collect::<Result<_>>()?;
    let checker = Checker { hipcc, nvcc, flags, tree, ported, built: scratch.path.clone() };
    let units = Vec::from_iter(tree.units().into_iter().filter(|unit| unit.concerns_gpu).enumerate());
    let mut diagnostics = Vec::new();
    let gather = |found: Result<Vec<_>>| found.map(|found| diagnostics.extend(found));
    Workers { count: None, lead: 64 }.in_order(
        &units,
        |(number, unit)| checker.unit(*number, unit),
        gather,
    )?;
    Ok(diagnostics)
}

fn flag_for(folder: &Path) -> OsString {
    OsString::from_iter(["-I".as_ref(), folder.as_os_str()])
}

impl Checker<'_> {
    /// The compiler's messages, if it fails.
    fn compile(
        &self,
        compiler: &Path,
        root: &Path,
        unit: &Unit,
        arguments: &[OsString],
    ) -> Result<Result<(), String>> {
        let mut command = Command::new(compiler);
        command
            .args(["-std=c++17", "-w", "-O2"])
            .args(unit.include_folders.iter().map(|folder| flag_for(&root.join(folder))));
        let output = redden_process::run(command.args(&self.flags).args(arguments), b"", LIMITS)
            .with_context(|| format!("cannot run {}", compiler.display()))?;
        Ok(if output.status.success() {
            Ok(())
        } else {
            Err(String::from_utf8_lossy(&output.stderr).into_owned())
        })
    }

    fn unit(&self, number: usize, unit: &Unit) -> Result<Vec<Diagnostic>> {
        let (source, root) = (self.ported.join(&unit.ported), self.tree.root());
        let [code, cubin] = ["hsaco", "cubin"].map(|ending| self.built.join(format!("{number}.{ending}")));
        let arguments = |flags: &[&str], source: &Path, output: &Path| {
            Vec::from_iter(flags.iter().map(OsString::from).chain([
                source.into(),
                "-o".into(),
                output.into(),
            ]))
        };
        let hipcc = |flags: &[&str]| {
            let flags = [&["--offload-arch=gfx1100", "-x", "hip"], flags].concat();
            self.compile(&self.hipcc, &self.ported, unit, &arguments(&flags, &source, &code))
        };
        let built = match hipcc(&["--cuda-host-only", "-fsyntax-only"])? {
            Ok(()) if unit.is_for_gpu => hipcc(&["--cuda-device-only", "-c"])?,
            host => host,
        };
        let original = |nvcc| {
            self.compile(
                nvcc,
                root,
                unit,
                &arguments(&["-arch=sm_89", "-cubin", "-x", "cu"], &root.join(&unit.original), &cubin),
            )
        };
        let shown = self.tree.shown(&unit.original);
        let nvcc = self.nvcc.as_deref().filter(|_| unit.is_for_gpu || built.is_err());
        Ok(match (built, nvcc.map(original).transpose()?) {
            (_, Some(Err(messages))) => {
                let cause = messages.lines().find(|line| line.contains("error")).unwrap_or_default();
                let advice = "Give its include folders with -I, and its macros with --flag.";
                let message =
                    format!("it was not checked, since nvcc does not compile the original: {cause}");
                vec![Finding::error(Rule::Compilation, message, advice).at(&shown, 1, 1)]
            }
            (Err(messages), _) => self.errors(&messages, &shown),
            (Ok(()), Some(Ok(()))) => {
                let text = String::from_utf8_lossy(&std::fs::read(root.join(&unit.original))?).into_owned();
                let placed = |report: &KernelReport| {
                    Some(finding(report)?.at(&shown, line_of(&report.demangled, &text), 1))
                };
                judged(&cubin, &code)?.iter().filter_map(placed).collect()
            }
            (Ok(()), None) => Vec::new(),
        })
    }

    /// clang's errors, which name lines of the port and not of the original.
    fn errors(&self, messages: &str, shown: &Path) -> Vec<Diagnostic> {
        let folder = format!("{}/", self.ported.display());
        let errors = messages.lines().filter(|line| line.contains("error: ")).take(MOST_ERRORS);
        let errors = Vec::from_iter(errors.map(|line| line.replace(&folder, "")));
        let message = format!(
            "its port does not compile: {}",
            if errors.is_empty() { messages.trim().into() } else { errors.join("; ") }
        );
        vec![
            Finding::error(
                Rule::Compilation,
                message,
                "Those places are in the port. Mend the original, or the port.",
            )
            .at(shown, 1, 1),
        ]
    }
}

fn judged(cubin: &Path, code: &Path) -> Result<Vec<KernelReport>> {
    let input = Input::open(cubin, None)?;
    let kernels = input.selected_kernels(&Default::default())?;
    let mut reports = Vec::new();
    if !kernels.is_empty() {
        let candidate = Candidate::read("the port", &std::fs::read(code)?, Default::default())?;
        Batch::new(&kernels, Subject::Given(candidate), 0)?.judge(&Pins::default(), |report| {
            reports.push(report);
            anyhow::Ok(())
        })?;
    }
    Ok(reports)
}

fn finding(report: &KernelReport) -> Option<Finding> {
    let text = report.to_string();
    let text = Vec::from_iter(text.lines().map(str::trim)).join("; ");
    match report.verdict {
        Verdict::Agree => None,
        Verdict::Differ => Some(Finding::error(
            Rule::Difference,
            format!("the ported kernel does not compute the same: {text}"),
            "Mend the port, or run the CUDA build with `redden run`.",
        )),
        _ => Some(Finding::warning(
            Rule::Difference,
            format!("the ported kernel could not be compared: {text}"),
            "`redden verify --candidate` takes a launch file that says how it is called.",
        )),
    }
}

/// The first line that seems to declare a kernel.
fn line_of(demangled: &str, text: &str) -> usize {
    let name = demangled.split(['(', '<']).find(|part| !part.trim().is_empty()).unwrap_or_default();
    let name = name.rsplit([' ', ':']).next().unwrap_or_default();
    let names_it =
        |line: &str| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
    text.lines()
        .position(|line| names_it(line) && !line.trim_start().starts_with("//"))
        .map_or(1, |index| index + 1)
}
