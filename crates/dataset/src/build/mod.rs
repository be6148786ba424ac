//! `redden dataset build`: from CUDA sources to checked pairs.

mod file;
mod native;
mod nvidia;
mod sources;
mod workshop;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use redden_target::Target;
use serde::{Deserialize, Serialize};

use self::file::File;
pub use self::native::find_hipcc;
use self::native::{Hipcc, Port};
use self::nvidia::Nvidia;
pub use self::sources::{Source, Sources};
use self::workshop::Workshop;
use crate::Run;
use crate::journal::{Job, Product, Written};
use crate::judge::Judge;
use crate::shape::Shape;

/// Where a pair's AMD side comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Amd {
    /// redden's translation of the SASS.
    Translated,
    /// hipcc's build of the ported source.
    Native,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Options {
    pub shape: Shape,
    pub amd: Amd,
    pub architecture: String,
    #[serde(skip)]
    pub target: Target,
    /// Those of ptxas, from 0 to 3.
    pub levels: Vec<u8>,
    /// Add both sides' host assembly.
    pub host: bool,
    pub include: Vec<PathBuf>,
    pub nvcc: Option<PathBuf>,
    pub nvcc_flags: Vec<String>,
    pub hipcc: Option<PathBuf>,
    /// In seconds, for each run of a compiler.
    pub timeout: u64,
    pub seed: u64,
}

#[derive(Debug, Serialize)]
pub struct Built {
    /// All that were found: the sum of the next four.
    pub files: u64,
    pub duplicates: u64,
    pub with_rows: u64,
    pub without_kernels: u64,
    pub failed: u64,
    /// Those of the failed that nvcc itself does not compile.
    pub not_compiled: u64,
    #[serde(flatten)]
    pub written: Written,
}

pub fn build(paths: &[PathBuf], output: &Path, options: Options, run: Run) -> Result<Built> {
    let builder @ Builder { options, nvidia, hipcc, judge } = &Builder::new(options)?;
    let Sources { distinct, duplicates, mut unreadable } = builder.sources(paths)?;
    if options.host && hipcc.is_none() {
        run.observer.tell("hipcc was not found, so there will be no hip_host column; --hipcc names it");
    }
    let hipcc = hipcc.as_ref().map(|hipcc| &hipcc.program);
    unreadable.iter().for_each(|problem| run.observer.tell(&problem.to_string()));
    let settings = format!("build {options:?} {hipcc:?} {} {}", nvidia.identity(), judge.compiler.identity());
    let job = Job { output, base: None, settings, total: distinct.len() as u64, lead: 1024, run };
    let identify =
        |source: &&Source| Ok(format!("{} {:?} {}", source.id, source.path, builder.headers_digest(source)));
    let mut written = job.run(distinct.iter().map(Ok), identify, |source| Ok(builder.rows(source)))?;
    let files = (distinct.len() + unreadable.len()) as u64 + duplicates;
    let failed = written.failed + unreadable.len() as u64;
    written.problems.append(&mut unreadable);
    let (with_rows, not_compiled) = (written.productive, written.rejected);
    let without_kernels = files - duplicates - with_rows - failed;
    Ok(Built { files, duplicates, with_rows, without_kernels, failed, not_compiled, written })
}

pub struct Builder {
    options: Options,
    nvidia: Nvidia,
    hipcc: Option<Hipcc>,
    judge: Judge,
}

impl Builder {
    pub fn new(mut options: Options) -> Result<Self> {
        options.architecture.parse::<redden_sass::Arch>().map_err(|cause| anyhow!(cause))?;
        options.levels.sort_unstable();
        options.levels.dedup();
        ensure!(options.levels.last().is_some_and(|&level| level <= 3), "the levels of ptxas are 0 to 3");
        for folder in &mut options.include {
            *folder = folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))?;
        }
        let hipcc = if options.amd == Amd::Native || options.hipcc.is_some() {
            Some(Hipcc::find(&options)?)
        } else {
            Hipcc::find(&options).ok().filter(|_| options.host)
        };
        Ok(Self {
            nvidia: Nvidia::find(&options)?,
            hipcc,
            judge: Judge::with_timeout(options.seed, options.target, options.timeout)?,
            options,
        })
    }

    pub fn sources(&self, paths: &[PathBuf]) -> Result<Sources> {
        Sources::find(paths, |source| self.headers_digest(source))
    }

    /// Stands for the contents of all that a source includes. It is empty if those cannot be found.
    fn headers_digest(&self, source: &Source) -> String {
        let digest = || {
            let bytes = sources::read(&source.root.join(&source.path)).ok()?;
            self.nvidia.headers_digest(&Workshop::new(source, &bytes, &self.options).ok()?)
        };
        digest().unwrap_or_default()
    }

    /// The rows of one source, and the cause of each that it did not give.
    pub fn rows(&self, source: &Source) -> Product {
        File::new(self, source).product()
    }

    fn port<'a>(
        &self,
        hipcc: &'a Hipcc,
        source: &Source,
        workshop: &'a Workshop,
    ) -> Result<Port<'a>, String> {
        let port = || {
            let own = source.root.join(&source.path).canonicalize()?;
            hipcc.port(workshop, &[vec![own], self.nvidia.headers(workshop)?].concat())
        };
        port().map_err(|error| format!("it does not port: {error:#}"))
    }
}
