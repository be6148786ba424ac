//! `redden doctor`

use std::fmt::Display;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use redden_cache::Cache;
use redden_compiler::Compiler;
use redden_device::Device;
use redden_devices::{DeviceKind, Settings};

use super::output::{print, printable};
use super::run::DeviceArgs;
use crate::run::self_test::SelfTest;

#[derive(clap::Args)]
pub struct Args {
    /// Also run built-in kernels with known answers on the device, for a bug report
    #[arg(long)]
    self_test: bool,
    #[command(flatten)]
    device: DeviceArgs,
}

#[derive(Default)]
struct Report {
    problems: usize,
}

impl Report {
    fn line(&self, mark: &str, subject: &str, finding: impl Display) -> Result<()> {
        print(printable(&format!("{mark:<6}{subject:<16}{finding}\n")))
    }

    /// Something that redden cannot work without.
    fn require(&mut self, subject: &str, finding: Result<impl Display>) -> Result<()> {
        self.problems += usize::from(finding.is_err());
        match finding {
            Ok(finding) => self.line("ok", subject, finding),
            Err(error) => self.line("FAIL", subject, format_args!("{error:#}")),
        }
    }

    fn tool(&self, name: &str, path: Option<PathBuf>, purpose: &str) -> Result<()> {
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

pub fn run(args: Args) -> Result<ExitCode> {
    let (mut report, mut settings, cache) =
        (Report::default(), args.device.settings()?, Cache::from_environment()?);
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
            }
        }
    }
    Ok(if report.problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
