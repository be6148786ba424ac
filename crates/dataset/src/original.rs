//! The NVIDIA side of a row.

use redden_compiler::{Compiler, Emit};
use redden_sass::{FunctionId, Module, ReadOptions};
use redden_translate::Options;

use crate::listing;

/// The chip of the published datasets.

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
    units: Units,
    /// The same with guesses for the NaNs whose bits the row lacks, and their lines. An answer can be judged on that,
    /// with those values left open; a translation cannot be made from it.
    guessed: Option<(Units, Vec<u32>)>,
}

type Units = Vec<(Module, Vec<FunctionId>)>;

impl Original {
    pub fn read(sass: Sass) -> Result<Self, String> {
        if sass.listing.trim().is_empty() {
            return Err("the SASS is empty".into());
        }
        let options = ReadOptions { arch: sass.architecture.map(str::parse).transpose()?, module: None };
        let text = listing::join(sass.listing, sass.data);
        let (whole, lines) = listing::with_guessed_nans(&text);
        let guessed = (!lines.is_empty()).then(|| Self::units(&whole, &options).map(|units| (units, lines)));
        Ok(Self { units: Self::units(&text, &options)?, guessed: guessed.transpose()? })
    }

    fn units(text: &str, options: &ReadOptions) -> Result<Units, String> {
        let input = redden_sass::read("SASS", text.as_bytes(), options).map_err(|error| error.to_string())?;
        let unit = |module: Module| {
            let kernels =
                module.kernels().filter(|&id| !listing::is_library_filler(&module.function(id).name));
            let kernels: Vec<_> = kernels.collect();
            (!kernels.is_empty()).then_some((module, kernels))
        };
        let units: Vec<_> = input.modules.into_iter().filter_map(unit).collect();
        if units.is_empty() { Err("the SASS has no kernel of its own".into()) } else { Ok(units) }
    }

    pub fn guessed_lines(&self) -> &[u32] {
        self.guessed.as_ref().map_or(&[], |(_, lines)| lines)
    }

    /// What answers are held against.
    pub fn kernels(&self) -> impl Iterator<Item = (&Module, FunctionId)> {
        self.guessed
            .as_ref()
            .map_or(&self.units, |(units, _)| units)
            .iter()
            .flat_map(|(module, kernels)| kernels.iter().map(move |&id| (module, id)))
    }

    /// redden's assembly for all the kernels, or the first refusal.
    pub fn translate(&self, compiler: &Compiler) -> Result<String, String> {
        let units = Vec::from_iter(self.units.iter().map(|(module, kernels)| (module, &kernels[..])));
        let lifted = redden_translate::lift_together(
            &units,
            &Options { target: compiler.target(), ..Options::default() },
        );
        if let Some(refusal) = lifted.refused.first() {
            return Err(refusal.error.to_string());
        }
        let assembly = compiler.compile(&lifted, Emit::Assembly).map_err(|error| error.to_string())?;
        Ok(String::from_utf8_lossy(&assembly).into_owned())
    }
}
