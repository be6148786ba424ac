//! `redden run`

use std::ffi::OsString;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use redden_device::{DeviceKind, Settings};

use crate::run::stats::Stats;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    device: DeviceArgs,
    /// Write JSON with the launches and executed instructions, in total and for each kernel
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// Write the LLVM IR and assembly of each launched kernel into a folder [env: REDDEN_DUMP]
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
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
    #[arg(long, value_parser = PossibleValuesParser::new(DeviceKind::ALL.map(DeviceKind::name)).try_map(|name| name.parse::<DeviceKind>()))]
    device: Option<DeviceKind>,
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

impl DeviceArgs {
    /// Flags win over the environment.
    pub fn settings(self) -> Result<Settings> {
        let inherited = Settings::from_environment()?;
        Ok(Settings {
            device: self.device.unwrap_or(inherited.device),
            strict: self.strict || inherited.strict,
            seed: self.seed.or(inherited.seed),
            target: self.target.or(inherited.target),
            ..inherited
        })
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.link_flags {
        let folder = crate::run::unpack()?;
        writeln!(std::io::stdout(), "-L{0} -Wl,-rpath,{0} -lredden_runtime", folder.display())?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut settings = args.device.settings()?;
    // The program may change its working folder.
    settings.dump = args.dump.or(settings.dump).map(std::path::absolute).transpose()?;
    settings.check()?;
    let cannot_start = || format!("cannot start {}", args.program[0].display());
    let Some(report) = &args.stats else {
        return Err(crate::run::command(&args.program, &settings)?.exec()).with_context(cannot_start);
    };
    // Made first, so that a bad path is found before a long run and not after it.
    let cannot_write = || format!("cannot write {}", report.display());
    let folder = report.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft = (report != "-")
        .then(|| tempfile::NamedTempFile::new_in(folder))
        .transpose()
        .with_context(cannot_write)?;
    let tally = tempfile::NamedTempFile::new()?;
    settings.tally = Some(tally.path().into());
    let status = crate::run::command(&args.program, &settings)?.status().with_context(cannot_start)?;
    let json = serde_json::to_string_pretty(&Stats::from_tally(tally)?)? + "\n";
    match draft {
        Some(mut draft) => {
            draft.write_all(json.as_bytes()).with_context(cannot_write)?;
            draft.persist(report).with_context(cannot_write)?;
        }
        None => std::io::stdout().write_all(json.as_bytes())?,
    }
    Ok(crate::run::exit_code(status))
}
