//! The NVIDIA side of a row.

use redden_compiler::{Compiler, Emit};
use redden_sass::{FunctionId, Module, ReadOptions};
use redden_translate::{Options, Target};

use crate::listing;

/// The chip of the published datasets.
pub const TARGET: Target = Target::Gfx1100;

#[derive(Clone, Copy, Debug, Default)]
pub struct Sass<'a> {
    /// Words may surround it, as in a prompt.
    pub listing: &'a str,
    /// What the listing lacks, or nothing.
    pub data: &'a str,
    /// For a listing that names none.
    pub architecture: Option<&'a str>,
}

pub struct Original {
    /// Each module, and those of its kernels that count. There is at least one.
    units: Vec<(Module, Vec<FunctionId>)>,
}

impl Original {
    pub fn read(sass: Sass) -> Result<Self, String> {
        if sass.listing.trim().is_empty() {
            return Err("the SASS is empty".into());
        }
        let options = ReadOptions { arch: sass.architecture.map(str::parse).transpose()? };
        let text = listing::join(sass.listing, sass.data);
        let input =
            redden_sass::read("SASS", text.as_bytes(), &options).map_err(|error| error.to_string())?;
        let unit = |module: Module| {
            let kernels =
                module.kernels().filter(|&id| !listing::is_library_filler(&module.function(id).name));
            let kernels: Vec<_> = kernels.collect();
            (!kernels.is_empty()).then_some((module, kernels))
        };
        let units: Vec<_> = input.modules.into_iter().filter_map(unit).collect();
        if units.is_empty() { Err("the SASS has no kernel of its own".into()) } else { Ok(Self { units }) }
    }

    pub fn kernels(&self) -> impl Iterator<Item = (&Module, FunctionId)> {
        self.units.iter().flat_map(|(module, kernels)| kernels.iter().map(move |&id| (module, id)))
    }

    /// redden's assembly for all the kernels, or the first refusal.
    pub fn translate(&self, compiler: &Compiler) -> Result<String, String> {
        let units = Vec::from_iter(self.units.iter().map(|(module, kernels)| (module, &kernels[..])));
        let lifted =
            redden_translate::lift_together(&units, &Options { target: TARGET, ..Options::default() });
        if let Some(refusal) = lifted.refused.first() {
            return Err(refusal.error.to_string());
        }
        let assembly = compiler.compile(&lifted, Emit::Assembly).map_err(|error| error.to_string())?;
        Ok(String::from_utf8_lossy(&assembly).into_owned())
    }
}
