//! `redden dataset build`: from CUDA sources to checked pairs.

mod native;
mod nvidia;
mod sources;
mod workshop;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use redden_port::Platform;
use serde::{Deserialize, Serialize};

use self::native::{Hipcc, Port};
use self::nvidia::Nvidia;
pub use self::sources::{Source, Sources};
use self::workshop::Workshop;
use crate::journal::{Job, Problem, Product, Written};
use crate::judge::{Judge, Mark, Score};
use crate::listing::{Listing, Part};
use crate::original::{Original, Sass};
use crate::shape::{ARCHITECTURE, DATA, Layout, Shape};
use crate::table::{Columns, Row};
use crate::{Run, contained};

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
    /// All that were found: the next three, and those with no kernel.
    pub files: u64,
    pub duplicates: u64,
    pub with_rows: u64,
    pub failed: u64,
    #[serde(flatten)]
    pub written: Written,
}

pub fn build(paths: &[PathBuf], output: &Path, options: Options, run: Run) -> Result<Built> {
    let Sources { distinct, duplicates, mut unreadable } = Sources::find(paths)?;
    let builder @ Builder { options, nvidia, hipcc, judge } = &Builder::new(options)?;
    if options.host && hipcc.is_none() {
        run.observer.tell("hipcc was not found, so there will be no hip_host column; --hipcc names it");
    }
    let hipcc = hipcc.as_ref().map(|hipcc| &hipcc.program);
    judge.warning().into_iter().for_each(|warning| run.observer.tell(warning));
    unreadable.iter().for_each(|problem| run.observer.tell(&problem.to_string()));
    let settings =
        format!("build {options:?} {hipcc:?} {} {}", nvidia.identity(), judge.toolchain.identity());
    let job =
        Job { output, columns: Columns::default(), settings, total: distinct.len() as u64, lead: 1024, run };
    let inputs = distinct.iter().map(|source| Ok((format!("{} {:?}", source.sha1, source.path), source)));
    let mut written = job.run(inputs, |source| builder.rows(source))?;
    let files = (distinct.len() + unreadable.len()) as u64 + duplicates;
    let failed = written.failed + unreadable.len() as u64;
    written.problems.append(&mut unreadable);
    Ok(Built { files, duplicates, with_rows: written.productive, failed, written })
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
        Ok(Self { nvidia: Nvidia::find(&options)?, hipcc, judge: Judge::new(options.seed)?, options })
    }

    /// The rows of one source, and the cause of each that it did not give.
    pub fn rows(&self, source: &Source) -> Product {
        let mut file = File { builder: self, source, product: Product::default() };
        if let Err(cause) = contained(|| file.build()) {
            file.fail(cause);
        }
        file.product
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

/// The work on one source.
struct File<'a> {
    builder: &'a Builder,
    source: &'a Source,
    product: Product,
}

impl File<'_> {
    fn note(&mut self, cause: String) {
        self.product.problems.push(Problem { place: self.source.path.display().to_string(), cause });
    }

    fn fail(&mut self, cause: String) {
        self.note(cause);
        self.product.failed = true;
    }

    fn build(&mut self) -> Result<(), String> {
        let (Builder { options, nvidia, hipcc, .. }, source) = (self.builder, self.source);
        let bytes = sources::read(&source.root.join(&source.path)).map_err(|error| error.to_string())?;
        if crate::sha1(&bytes) != source.sha1 {
            return Err("it changed during the run".into());
        }
        let workshop =
            Workshop::new(source, &bytes, options).map_err(|error| format!("cannot copy it: {error}"))?;
        if nvidia.compile(&workshop)? {
            let mut common = Row::default();
            common.set("path", source.path.to_string_lossy());
            common.set(ARCHITECTURE, options.architecture.as_str());
            common.set("cuda_source", String::from_utf8_lossy(&bytes));
            let ported = redden_port::port_text(&source.path, &bytes, Platform::Hip);
            let hip_source = if ported.is_complete() { ported.self_contained() } else { Vec::new() };
            common.set("hip_source", String::from_utf8_lossy(&hip_source));
            let port = hipcc.as_ref().map(|hipcc| self.builder.port(hipcc, source, &workshop));
            if options.host {
                common.set("cuda_host", nvidia.host_assembly(&workshop)?);
                if let Some(port) = &port {
                    let assembly = port.as_ref().map_err(String::clone).and_then(Port::host_assembly);
                    let assembly = assembly.map_err(|cause| self.note(format!("hip_host is empty: {cause}")));
                    common.set("hip_host", assembly.unwrap_or_default());
                }
            }
            let port = port.filter(|_| options.amd == Amd::Native).transpose()?;
            // Two levels often give the same code.
            let mut done = HashMap::new();
            for &level in &options.levels {
                let native = port.as_ref().map(|port| port.device_assembly(level)).transpose();
                match native.and_then(|native| Ok((nvidia.disassemble(&workshop, level)?, native))) {
                    Ok((text, native)) => {
                        self.add_level(level, &Listing::new(&text), native.as_deref(), &common, &mut done)
                    }
                    Err(cause) => self.fail(format!("at -O{level}: {cause}")),
                }
            }
        }
        if self.product.rows.is_empty() && !self.product.failed {
            self.note("it has no kernel of its own".into());
        }
        Ok(())
    }

    fn add_level(
        &mut self,
        level: u8,
        listing: &Listing,
        native: Option<&str>,
        common: &Row,
        done: &mut HashMap<(Part, Option<String>), Pairing>,
    ) {
        let (shape, kernels) = (self.builder.options.shape, listing.kernels());
        let per_row = if shape == Shape::Pairs { kernels.len().max(1) } else { 1 };
        for (number, kernels) in kernels.chunks(per_row).enumerate() {
            let part = listing.part(kernels);
            let native = native.map(|whole| match shape {
                Shape::Pairs => Ok(whole.to_owned()),
                Shape::Conversations => native::only_kernel(whole, kernels[0]),
            });
            let pairing = native.transpose().and_then(|native| {
                let entry = done.entry((part.clone(), native));
                entry.or_insert_with_key(|(part, native)| self.pair(part, native.clone())).clone()
            });
            let (assembly, score) = match pairing {
                Ok(pair) => pair,
                Err(cause) => {
                    self.fail(format!("at -O{level}: {cause}"));
                    continue;
                }
            };
            if score.verdict == Mark::Differ {
                self.note(format!("at -O{level}: differ: {}", score.reason));
            }
            let (mut row, layout) = (Row::default(), Layout::from(shape));
            let suffix = if shape == Shape::Pairs { String::new() } else { format!("_{number}") };
            row.set("id", format!("{}_O{level}{suffix}", self.source.sha1));
            layout.set_sass(&mut row, &part.code);
            layout.set_amd(&mut row, &assembly);
            if shape == Shape::Conversations {
                row.set("kernel", kernels[0]);
            }
            row.set(DATA, part.data);
            score.record(&mut row);
            row.0.extend(common.0.iter().cloned());
            self.product.rows.push(row);
        }
    }

    /// It starts from the row's own text, not from the cubin, so that the verdict is what scoring the row will give.
    fn pair(&self, part: &Part, native: Option<String>) -> Pairing {
        let Builder { options, judge, .. } = self.builder;
        let sass = Sass { listing: &part.code, data: &part.data, architecture: Some(&options.architecture) };
        let original = Original::read(sass)?;
        let assembly = native.map_or_else(|| original.translate(&judge.toolchain), Ok)?;
        match judge.check(&original, &assembly) {
            Score { verdict: Mark::Invalid, reason, .. } => {
                Err(format!("the AMD side is of no use: {reason}"))
            }
            score => Ok((assembly, score)),
        }
    }
}

/// The AMD side and its score, or why there is none.
type Pairing = Result<(String, Score), String>;
