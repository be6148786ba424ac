//! `redden run`

use std::ffi::OsString;
use std::fs::File;
use std::num::NonZeroU8;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Error, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use redden_devices::{DeviceKind, Settings};

use super::output::{ensure_apart, ensure_replaceable, print, replace};
use super::source::is_dash;
use crate::run::stats::Stats;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    device: DeviceArgs,
    /// Write JSON with the launches and executed instructions, in total and for each kernel
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// Write each launched kernel's SASS, IR after each pass, LLVM IR and assembly into a folder [env: REDDEN_DUMP]
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
    /// Multiply matrices of floats without the matrix unit, which is slow, but exact wherever NVIDIA's is [env: REDDEN_EXACT_MATRICES=1]
    #[arg(long)]
    exact_matrices: bool,
    /// Log each call and launch to a file, for a bug report [env: REDDEN_TRACE]
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Run nothing; print the flags that link nvcc's host objects against redden's runtime
    #[arg(long, exclusive = true)]
    link_flags: bool,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required_unless_present = "link_flags", trailing_var_arg = true)]
    program: Vec<OsString>,
}

#[derive(clap::Args)]
pub struct DeviceArgs {
    /// What runs the kernels [default: auto, an AMD GPU or else the emulator] [env: REDDEN_DEVICE]
    #[arg(long, value_parser = device_names())]
    device: Option<DeviceKind>,
    /// How many devices the emulator or the interpreter shows [default: 1] [env: REDDEN_DEVICE_COUNT]
    #[arg(long, value_name = "N")]
    device_count: Option<NonZeroU8>,
    /// Have the emulator check waits, hazards, uninitialised values and cache coherence [env: REDDEN_STRICT=1]
    #[arg(long)]
    strict: bool,
    /// Vary the order of execution, and approximate results within their error [env: REDDEN_SEED]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The chip that the emulator stands in for [default: gfx1100] [env: REDDEN_TARGET]
    #[arg(long)]
    target: Option<String>,
}

fn device_names() -> impl TypedValueParser<Value = DeviceKind> {
    PossibleValuesParser::new(DeviceKind::ALL.map(DeviceKind::name))
        .try_map(|name| name.parse::<DeviceKind>())
}

impl DeviceArgs {
    /// Flags win over the environment.
    pub fn settings(self) -> Result<Settings> {
        let inherited = Settings::from_environment()?;
        Ok(Settings {
            device: self.device.unwrap_or(inherited.device),
            count: self.device_count.or(inherited.count),
            strict: self.strict || inherited.strict,
            seed: self.seed.or(inherited.seed),
            target: self
                .target
                .map(|name| name.parse())
                .transpose()
                .map_err(Error::msg)?
                .or(inherited.target),
            ..inherited
        })
    }
}

/// Replaces only an earlier log, since `--trace ./program ARGUMENT` is an easy slip.
fn start_trace(log: &Path) -> Result<()> {
    const TITLE: &str = "# redden's trace: process, thread, call\n";
    ensure_replaceable(log, TITLE, "it exists, and is no trace; give --trace another name")?;
    Ok(replace(log, TITLE.as_bytes())?)
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.link_flags {
        let folder = crate::run::unpack()?;
        print(format!("-L{0} -Wl,-rpath,{0} -lredden_runtime\n", folder.display()))?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut settings = args.device.settings()?;
    // The program may change its working folder.
    settings.dump = args.dump.or(settings.dump).map(std::path::absolute).transpose()?;
    settings.exact_matrices |= args.exact_matrices;
    settings.check()?;
    settings.locate_driver()?;
    let program = which::which(&args.program[0]).ok().map(PathBuf::into_os_string);
    if let Some(log) = &args.trace {
        ensure_apart("--trace", log, args.program.iter().chain(&program))?;
        start_trace(log).with_context(|| format!("cannot write {}", log.display()))?;
    }
    settings.trace = args.trace.or(settings.trace).map(std::path::absolute).transpose()?;
    let cannot_start = || format!("cannot start {}", args.program[0].display());
    let Some(report) = &args.stats else {
        return Err(crate::run::command(&args.program, &settings)?.exec()).with_context(cannot_start);
    };
    // A bad path should be found before a long run, and not after it.
    let cannot_write = || format!("cannot write {}", report.display());
    let is_placeable = !report.is_dir() && std::path::absolute(report)?.parent().is_some_and(Path::is_dir);
    ensure!(is_placeable, "{}: it is a folder, or its folder does not exist", cannot_write());
    ensure_apart("--stats", report, args.program.iter().chain(&program))?;
    let scratch = redden_process::Scratch::new().context("cannot make a temporary folder")?;
    let tally = File::create_new(settings.tally.insert(scratch.path.join("tally")))?;
    let status = crate::run::supervise(&mut crate::run::command(&args.program, &settings)?)
        .with_context(cannot_start)?;
    let json = serde_json::to_string_pretty(&Stats::from_tally(tally)?)? + "\n";
    if is_dash(report) {
        print(json)?;
    } else {
        replace(report, json.as_bytes()).with_context(cannot_write)?;
    }
    Ok(crate::run::exit_code(status))
}
