//! `redden cache`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::Target;
use anyhow::{Context, Result};
use rayon::prelude::*;
use redden_cache::Cache;
use redden_device::Image;
use redden_devices::{DeviceKind, Settings};
use redden_jit::Translator;

use super::output::{print, tell};

const MEBIBYTE: f64 = (1 << 20) as f64;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Translate every kernel of some programs or libraries now, so that running them needs no compiler
    Fill {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The GPU that will run them [default: the AMD GPU of this machine, or else the emulator's]
        #[arg(long)]
        target: Option<Target>,
    },
    /// Say where the cache is and how full
    Show,
    /// Remove every translation
    Clear,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let cache = Cache::from_environment()?;
    let folder = cache.folder().context("there is no cache folder; set HOME or REDDEN_CACHE")?.display();
    match args.action {
        Action::Fill { files, target } => return fill(&files, target),
        Action::Show => print(format!("{folder}: {}\n", describe(&cache)))?,
        Action::Clear => cache.clear().with_context(|| format!("cannot clear {folder}"))?,
    }
    Ok(ExitCode::SUCCESS)
}

pub fn describe(cache: &Cache) -> String {
    let usage = cache.usage();
    let (used, limit) = (usage.bytes as f64 / MEBIBYTE, cache.limit() as f64 / MEBIBYTE);
    format!("{} entries, {used:.1} of {limit} MiB", usage.entries)
}

fn images_in(file: &Path) -> Result<Vec<Image>> {
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    let input = redden_sass::read(&file.display().to_string(), &bytes, &Default::default())?;
    Ok(input.modules.into_iter().map(Image::from).collect())
}

fn fill(files: &[PathBuf], target: Option<Target>) -> Result<ExitCode> {
    let settings = Settings { device: DeviceKind::Auto, ..Settings::from_environment()? };
    let target = match target {
        Some(Target(target)) => target,
        None => redden_devices::open(&settings)?.devices[0].properties().target.unwrap_or_default(),
    };
    let translator = Translator::new(target, settings.dump)?;
    let mut failures = 0;
    for file in files {
        let images = images_in(file)?;
        let kernels: Vec<_> =
            images.iter().flat_map(|image| image.kernel_names().map(move |name| (image, name))).collect();
        let translate = |&(image, name): &(&Image, &str)| translator.fill_cache(image, name).err();
        let title = format!("translating the {} kernels of {}", kernels.len(), file.display());
        let refusals: Vec<_> =
            redden_jit::while_doing(&title, || kernels.par_iter().filter_map(translate).collect());
        refusals.iter().for_each(|refusal| tell("error", refusal));
        let cached = kernels.len() - refusals.len();
        print(format!(
            "{}: {cached} of {} kernels are cached for {target}\n",
            file.display(),
            kernels.len()
        ))?;
        failures += refusals.len();
    }
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
