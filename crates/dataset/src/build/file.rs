//! The work on one source: compiling it at each level, and pairing what comes out.

use std::collections::HashMap;

use redden_port::Platform;

use super::native::{self, Port};
use super::sources::{self, Source};
use super::workshop::Workshop;
use super::{Amd, Builder};
use crate::contained;
use crate::journal::{Problem, Product};
use crate::judge::{Mark, Score};
use crate::listing::{Listing, Part};
use crate::original::{Original, Sass};
use crate::shape::{ARCHITECTURE, DATA, Layout, Shape};
use crate::table::Row;

/// The AMD side and its score, or why there is none.
type Pairing = Result<(String, Score), String>;

pub struct File<'a> {
    builder: &'a Builder,
    source: &'a Source,
    product: Product,
    /// What to tell the user, each once, with the levels at which it happened.
    causes: Vec<(String, Vec<u8>)>,
    /// Two levels often give the same code.
    paired: HashMap<(Part, Option<String>), Pairing>,
}

impl<'a> File<'a> {
    pub fn new(builder: &'a Builder, source: &'a Source) -> Self {
        Self { builder, source, product: Product::default(), causes: Vec::new(), paired: HashMap::new() }
    }

    pub fn product(mut self) -> Product {
        if let Err(cause) = contained(|| self.build()) {
            self.fail(None, cause);
        } else if self.product.rows.is_empty() && !self.product.failed {
            self.note(None, "it has no kernel of its own".into());
        }
        let problem = |(cause, levels): (String, Vec<u8>)| {
            let levels = Vec::from_iter(levels.iter().map(|level| format!("-O{level}"))).join(", ");
            let cause = if levels.is_empty() { cause } else { format!("at {levels}: {cause}") };
            Problem { place: self.source.path.display().to_string(), cause }
        };
        Product { problems: self.causes.into_iter().map(problem).collect(), ..self.product }
    }

    fn note(&mut self, level: Option<u8>, cause: String) {
        match self.causes.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, levels)) => levels.extend(level.filter(|level| !levels.contains(level))),
            None => self.causes.push((cause, Vec::from_iter(level))),
        }
    }

    fn fail(&mut self, level: Option<u8>, cause: String) {
        self.note(level, cause);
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
        if !nvidia.compile(&workshop).inspect_err(|_| self.product.rejected = true)? {
            return Ok(());
        }
        let port = hipcc.as_ref().map(|hipcc| self.builder.port(hipcc, source, &workshop));
        let common = self.common_columns(&bytes, &workshop, port.as_ref())?;
        let port = port.filter(|_| options.amd == Amd::Native).transpose()?;
        let mut assembled = false;
        for &level in &options.levels {
            let sides = nvidia.assemble(&workshop, level).inspect(|()| assembled = true).and_then(|()| {
                let native = port.as_ref().map(|port| port.device_assembly(level)).transpose()?;
                Ok((nvidia.disassemble(&workshop)?, native))
            });
            match sides {
                Ok((text, native)) => self.add_level(level, &Listing::new(&text), native.as_deref(), &common),
                Err(cause) => self.fail(Some(level), cause),
            }
        }
        self.product.rejected = !assembled;
        Ok(())
    }

    /// The columns that are the same in all of its rows.
    fn common_columns(
        &mut self,
        bytes: &[u8],
        workshop: &Workshop,
        port: Option<&Result<Port, String>>,
    ) -> Result<Row, String> {
        let (Builder { options, nvidia, .. }, path) = (self.builder, &self.source.path);
        let mut common = Row::default();
        common.set("path", path.to_string_lossy());
        common.set(ARCHITECTURE, options.architecture.as_str());
        common.set("cuda_source", String::from_utf8_lossy(bytes));
        let ported = redden_port::port_text(path, bytes, Platform::Hip);
        let hip_source = if ported.is_complete() { ported.self_contained() } else { Vec::new() };
        common.set("hip_source", String::from_utf8_lossy(&hip_source));
        if options.host {
            common.set("cuda_host", nvidia.host_assembly(workshop)?);
            if let Some(port) = port {
                let assembly = port.as_ref().map_err(String::clone).and_then(Port::host_assembly);
                let assembly =
                    assembly.map_err(|cause| self.note(None, format!("hip_host is empty: {cause}")));
                common.set("hip_host", assembly.unwrap_or_default());
            }
        }
        Ok(common)
    }

    fn add_level(&mut self, level: u8, listing: &Listing, native: Option<&str>, common: &Row) {
        let (builder, kernels) = (self.builder, listing.kernels());
        let shape = builder.options.shape;
        let per_row = if shape == Shape::Pairs { kernels.len().max(1) } else { 1 };
        for (number, kernels) in kernels.chunks(per_row).enumerate() {
            let part = listing.part(kernels);
            let native = native.map(|whole| match shape {
                Shape::Pairs => Ok(whole.to_owned()),
                Shape::Conversations => native::only_kernel(whole, kernels[0]),
            });
            let pairing = native.transpose().and_then(|native| {
                let entry = self.paired.entry((part.clone(), native));
                entry.or_insert_with_key(|(part, native)| pair(builder, part, native.clone())).clone()
            });
            let (assembly, score) = match pairing {
                Ok(pair) => pair,
                Err(cause) => {
                    self.fail(Some(level), cause);
                    continue;
                }
            };
            if score.verdict == Mark::Differ {
                self.note(Some(level), format!("differ: {}", score.reason));
            }
            let (mut row, layout) = (Row::default(), Layout::from(shape));
            let suffix = if shape == Shape::Pairs { String::new() } else { format!("_{number}") };
            row.set("id", format!("{}_O{level}{suffix}", self.source.id));
            layout.set_sass(&mut row, &part.code, self.builder.options.target);
            layout.set_amd(&mut row, &assembly);
            if shape == Shape::Conversations {
                row.set("kernel", kernels[0]);
            }
            row.set(DATA, part.data);
            Score::COLUMNS.into_iter().zip(score.cells()).for_each(|(column, cell)| row.set(column, cell));
            self.product.verdicts.push(score.verdict.to_string());
            row.0.extend(common.0.iter().cloned());
            self.product.rows.push(row);
        }
    }
}

/// It starts from the row's own text, not from the cubin, so that the verdict is what scoring the row will give.
fn pair(builder: &Builder, part: &Part, native: Option<String>) -> Pairing {
    let Builder { options, judge, .. } = builder;
    let sass = Sass { listing: &part.code, data: &part.data, architecture: Some(&options.architecture) };
    let original = Original::read(sass)?;
    let assembly = native.map_or_else(|| original.translate(&judge.compiler), Ok)?;
    match judge.check(&original, &assembly) {
        Score { verdict: Mark::Invalid, reason, .. } => Err(format!("the AMD side is of no use: {reason}")),
        score => Ok((assembly, score)),
    }
}
