//! The NVIDIA side, from nvcc and nvdisasm.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Options;
use super::workshop::{SOURCE, Workshop};

pub struct Nvidia {
    nvcc: PathBuf,
    nvdisasm: PathBuf,
    flags: Vec<String>,
}

impl Nvidia {
    pub fn find(options: &Options) -> Result<Self> {
        let nvdisasm = redden_sass::find_nvdisasm();
        let nvcc = match &options.nvcc {
            Some(named) => which::which(named).with_context(|| format!("cannot run {}", named.display()))?,
            None => (which::which("nvcc").ok())
                .or(nvdisasm.iter().map(|path| path.with_file_name("nvcc")).find(|path| path.is_file()))
                .context("nvcc was not found; install the CUDA toolkit and put it on the PATH, or name it with --nvcc")?,
        };
        // Each release prints its listings in its own way.
        let beside = Some(nvcc.with_file_name("nvdisasm")).filter(|path| path.is_file());
        let nvdisasm = beside
            .or(nvdisasm)
            .context("nvdisasm was not found; `pip install nvidia-cuda-nvdisasm` has it")?;
        let flags =
            [&[format!("-arch={}", options.architecture), "-w".into()], &options.nvcc_flags[..]].concat();
        Ok(Self { nvcc: std::path::absolute(nvcc)?, nvdisasm: std::path::absolute(nvdisasm)?, flags })
    }

    pub fn identity(&self) -> String {
        format!("{} {}", self.nvcc.display(), self.nvdisasm.display())
    }

    fn nvcc(&self, workshop: &Workshop, arguments: &[&str]) -> Result<String, String> {
        workshop.run(&self.nvcc, arguments, &[workshop.include_flags(), self.flags.clone()].concat())
    }

    /// Compiles as far as PTX, which all levels share. False if there is no kernel in it.
    pub fn compile(&self, workshop: &Workshop) -> Result<bool, String> {
        self.nvcc(workshop, &["-ptx", SOURCE, "-o", "source.ptx", "-MD", "-MF", "source.d"])?;
        let ptx = std::fs::read(workshop.path("source.ptx"))
            .map_err(|error| format!("nvcc wrote no PTX: {error}"))?;
        Ok(String::from_utf8_lossy(&ptx).contains(".entry"))
    }

    /// The user's own headers that [`compile`](Self::compile) read, with their links resolved.
    pub fn headers(&self, workshop: &Workshop) -> std::io::Result<Vec<PathBuf>> {
        let names = included(&std::fs::read_to_string(workshop.path("source.d"))?);
        names
            .iter()
            .filter(|name| name.starts_with("include-"))
            .map(|name| workshop.path(name).canonicalize())
            .collect()
    }

    /// A hash of the contents of every header that the source reads.
    pub fn headers_digest(&self, workshop: &Workshop) -> Option<String> {
        let mut digest = sha1_smol::Sha1::new();
        for name in included(&self.nvcc(workshop, &["-M", SOURCE]).ok()?) {
            digest.update(&std::fs::read(workshop.path(name)).ok()?);
            digest.update(&[0]);
        }
        Some(digest.digest().to_string())
    }

    /// Makes a cubin of that PTX, at one of ptxas's levels.
    pub fn assemble(&self, workshop: &Workshop, level: u8) -> Result<(), String> {
        let level = format!("-O{level}");
        self.nvcc(workshop, &["-cubin", "-Xptxas", &level, "source.ptx", "-o", "source.cubin"]).map(drop)
    }

    /// The full listing of the last cubin.
    pub fn disassemble(&self, workshop: &Workshop) -> Result<String, String> {
        workshop.run(&self.nvdisasm, &["-hex", "source.cubin"], &[])
    }

    /// The host's assembly, less the bytes of the device code that nvcc embeds in it.
    pub fn host_assembly(&self, workshop: &Workshop) -> Result<String, String> {
        self.nvcc(workshop, &["-c", "-Xcompiler", "-S", SOURCE, "-o", "host.s"])?;
        let text = std::fs::read(workshop.path("host.s"))
            .map_err(|error| format!("nvcc wrote no assembly: {error}"))?;
        let mut in_fatbin = false;
        let is_host = |line: &&str| {
            in_fatbin = line.starts_with("fatbinData:") || (in_fatbin && line.starts_with(".quad"));
            !(in_fatbin && line.starts_with(".quad"))
        };
        Ok(String::from_utf8_lossy(&text).split_inclusive('\n').filter(is_host).collect())
    }
}

/// The files of a rule for make, as nvcc writes it: one on each line after the first.
fn included(rule: &str) -> Vec<String> {
    let names = rule.lines().skip(1).map(|line| line.trim_end_matches('\\').trim().replace("\\ ", " "));
    names.filter(|name| !name.is_empty()).collect()
}
