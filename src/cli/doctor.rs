//! `redden doctor`

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use redden_cache::Cache;
use redden_compiler::Compiler;
use redden_device::Device;
use redden_devices::{DeviceKind, Settings};

use super::output::{ensure_replaceable, print, printable, replace, tell};
use super::run::DeviceArgs;
use crate::run::needs::{Finding, Survey, Weight};
use crate::run::self_test::SelfTest;
use crate::run::self_test::wide::{TIMED, Wide};

const TITLE: &str = "# redden's self-test\n";

#[derive(clap::Args)]
pub struct Args {
    /// Also run built-in kernels with known answers on the device, for a bug report
    #[arg(long)]
    self_test: bool,
    /// With --self-test, also hold many more kernels against the emulator, time a few, and write a report. It sends nothing
    #[arg(long, requires = "self_test")]
    full: bool,
    /// Where that report goes
    #[arg(long, value_name = "FILE", requires = "full", default_value = "redden-report.txt")]
    report: PathBuf,
    #[command(flatten)]
    device: DeviceArgs,
    /// Say instead what a program and its libraries need that redden lacks. A folder stands for all the libraries in it
    #[arg(value_name = "PROGRAM", conflicts_with = "self_test")]
    program: Option<PathBuf>,
}

#[derive(Default)]
struct Report {
    problems: usize,
    text: String,
}

impl Report {
    fn line(&mut self, mark: &str, subject: &str, finding: impl Display) -> Result<()> {
        let line = printable(&format!("{mark:<6}{subject:<16}{finding}\n")).to_string();
        self.text += &line;
        print(line)
    }

    /// Something that redden cannot work without.
    fn require(&mut self, subject: &str, finding: Result<impl Display>) -> Result<()> {
        self.problems += usize::from(finding.is_err());
        match finding {
            Ok(finding) => self.line("ok", subject, finding),
            Err(error) => self.line("FAIL", subject, format_args!("{error:#}")),
        }
    }

    fn tool(&mut self, name: &str, path: Option<PathBuf>, purpose: &str) -> Result<()> {
        match path {
            Some(path) => self.line("ok", name, path.display()),
            None => self.line("-", name, format_args!("not found; {purpose}")),
        }
    }
}

/// Compiles as well as asks, since the pinned compiler is otherwise taken on trust.
fn compiler() -> Result<String> {
    let compiler = Compiler::find(Default::default())?;
    let passed = compiler.examine()?;
    Ok(format!("{}; it gets {passed} built-in kernels right", compiler.describe()?))
}

fn describe(device: &dyn Device) -> String {
    let properties = device.properties();
    let gibibytes = properties.total_memory as f64 / f64::from(1 << 30);
    let (name, units) = (&properties.name, properties.multiprocessors);
    let target = properties.target.map_or("no translation", |target| target.name);
    format!("{name}: {target}, {units} multiprocessors, {gibibytes:.1} GiB")
}

fn system() -> String {
    let kernel = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    format!("{} on Linux {}, {}", env!("CARGO_PKG_VERSION"), kernel.trim(), std::env::consts::ARCH)
}

fn examine_program(program: &Path) -> Result<ExitCode> {
    let (survey, mut report) = (Survey::new()?, Report::default());
    let name = |path: &Path| format!("{} ", path.file_name().unwrap_or_default().display());
    let (files, is_whole) = if program.is_dir() {
        let entries = walkdir::WalkDir::new(program).sort_by_file_name().into_iter().flatten();
        let is_library = |entry: &walkdir::DirEntry| {
            let name = entry.file_name();
            entry.file_type().is_file() && name.to_string_lossy().contains(".so") && !survey.replaces(name)
        };
        (entries.filter(is_library).map(walkdir::DirEntry::into_path).collect(), false)
    } else {
        let found = if program.exists() {
            program.to_owned()
        } else {
            which::which(program).unwrap_or(program.into())
        };
        let (libraries, missing) = survey.libraries_of(&std::path::absolute(&found)?)?;
        for library in missing {
            report.require(
                &name(&found),
                Err::<&str, _>(anyhow!("it needs {library}, which is not installed")),
            )?;
        }
        ([vec![found], libraries].concat(), true)
    };
    let mut clear = 0;
    for (index, file) in files.iter().enumerate() {
        let Some(findings) = survey.examine(file)? else {
            let remedy = "for a script, give the folder of the packages that it uses";
            ensure!(index > 0 || !is_whole, "{} is no executable or library; {remedy}", file.display());
            continue;
        };
        clear += usize::from(findings.is_empty());
        for Finding { weight, text } in findings {
            // In a folder, a library may be one that nothing uses.
            if weight == Weight::Stops && is_whole {
                report.require(&name(file), Err::<&str, _>(anyhow!(text)))?;
            } else {
                report.line("warn", &name(file), text)?;
            }
        }
    }
    report.line("ok", "files", format_args!("{clear} of {} need nothing that redden lacks", files.len()))?;
    Ok(if report.problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn compare_and_time(device: &Arc<dyn Device>, settings: &Settings, report: &mut Report) -> Result<()> {
    ensure!(settings.device != DeviceKind::Emulator, "there is no GPU to hold against the emulator");
    let target = device.properties().target.filter(|target| target.is_amd()).or(settings.target);
    let emulator = redden_devices::emulator(&Settings { target, seed: None, ..settings.clone() })?;
    let (own, emulated) = (Wide::load(device)?, Wide::load(&emulator)?);
    for kernel in own.kernels() {
        report.require(&format!("  {kernel} "), own.compare(&emulated, &kernel))?;
    }
    report.require("  launch", own.time_launch())?;
    TIMED.into_iter().try_for_each(|timed| report.require(&format!("  {}", timed.0), own.time(timed)))
}

pub fn run(args: Args) -> Result<ExitCode> {
    if let Some(program) = &args.program {
        return examine_program(program);
    }
    let (mut report, mut settings, cache) =
        (Report::default(), args.device.settings()?, Cache::from_environment()?);
    let cannot_write = || format!("cannot write {}", args.report.display());
    if args.full {
        ensure_replaceable(&args.report, TITLE, "it exists, and is no report; give --report another name")
            .with_context(cannot_write)?;
    }
    report.line("ok", "redden", system())?;
    report.require("compiler", compiler())?;
    report.tool(
        "assembler",
        redden_compiler::assemblers().into_iter().next(),
        "only judging assembly needs clang and lld",
    )?;
    report.tool(
        "nvdisasm",
        redden_sass::find_nvdisasm(),
        "only machine code that the built-in decoder does not know needs it",
    )?;
    report.tool("ptxas", redden_ptxas::find(), "only programs that hold nothing but PTX need it")?;
    report.require("runtime", crate::run::unpack().map(|folder| folder.display().to_string()))?;
    match cache.folder() {
        Some(folder) => report.line(
            "ok",
            "cache",
            format_args!("{}: {}", folder.display(), super::cache::describe(&cache)),
        )?,
        None => report.line("-", "cache", "none, so every run translates again; set HOME or REDDEN_CACHE")?,
    }

    if settings.device == DeviceKind::Auto {
        let on_gpu = Settings { device: DeviceKind::Hip, ..settings.clone() };
        settings.device = match redden_devices::open(&on_gpu) {
            Ok(_) => DeviceKind::Hip,
            Err(reason) => report.line("-", "AMD GPU", reason).map(|()| DeviceKind::Emulator)?,
        };
    }
    match settings.locate_driver().and_then(|()| redden_devices::open(&settings)) {
        Err(error) => report.require("device", Err::<&str, _>(error.into()))?,
        Ok(opened) => {
            if let Some(hip) = redden_rocm::loaded_hip() {
                report.line("ok", "HIP", hip.canonicalize().unwrap_or(hip).display())?;
            }
            for device in &opened.devices {
                report.line("ok", "device", describe(&**device))?;
                if args.self_test {
                    let test = SelfTest::load(device)?;
                    redden_compiler::qualification::CASES
                        .iter()
                        .try_for_each(|case| report.require(&format!("  {}", case.kernel), test.run(case)))?;
                    report.require("  host_atomics", test.host_atomics())?;
                    report.require("  cooperative", test.cooperative_launch())?;
                }
                if args.full {
                    let outcome = compare_and_time(device, &settings, &mut report);
                    outcome.or_else(|error| report.require("  comparison", Err::<&str, _>(error)))?;
                }
            }
        }
    }
    if args.full {
        replace(&args.report, [TITLE, &report.text].concat().as_bytes()).with_context(cannot_write)?;
        tell(
            "note",
            format_args!("the report is in {}; attach it to a bug if anything failed", args.report.display()),
        );
    }
    Ok(if report.problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
