//! The AMD side as hipcc builds it from the ported source.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use redden_port::{Destination, Severity, Tree};

use super::Options;
use super::workshop::Workshop;

const SOURCE: &str = "source.hip";

pub struct Hipcc {
    pub program: PathBuf,
    /// The macros and the standard that nvcc is given.
    flags: Vec<String>,
}

/// A source and its headers, ported into a workshop.
pub struct Port<'a> {
    hipcc: &'a Hipcc,
    workshop: &'a Workshop<'a>,
    include_flags: Vec<String>,
}

/// The one that `--hipcc` names, or else ROCm's.
pub fn find_hipcc(named: Option<&Path>) -> Result<PathBuf> {
    match named {
        Some(named) => which::which(named).with_context(|| format!("cannot run {}", named.display())),
        None => which::which("hipcc")
            .ok()
            .or_else(|| redden_rocm::installations().iter().find_map(|rocm| rocm.file("bin/hipcc")))
            .context("hipcc was not found; install ROCm, or name it with --hipcc"),
    }
}

impl Hipcc {
    pub fn find(options: &Options) -> Result<Self> {
        let program = find_hipcc(options.hipcc.as_deref())?;
        let is_shared = |flag: &&String| ["-D", "-U", "-std="].iter().any(|start| flag.starts_with(start));
        let own = [format!("--offload-arch={}", options.target), "-std=c++17".into(), "-w".into()];
        let flags = own.into_iter().chain(options.nvcc_flags.iter().filter(is_shared).cloned()).collect();
        Ok(Self { program: std::path::absolute(program)?, flags })
    }

    /// `files` are the source and then the user's headers that it includes, with their links resolved.
    pub fn port<'a>(&'a self, workshop: &'a Workshop, files: &[PathBuf]) -> Result<Port<'a>> {
        let folders =
            Vec::from_iter(workshop.include_folders.iter().flat_map(|folder| folder.canonicalize()));
        let options = redden_port::Options { include_folders: folders.clone(), ..Default::default() };
        let copy = workshop.path("ported");
        let destination = Destination::Temporary(copy.clone());
        let report = Tree::open(files, options, &destination)?.port(&destination)?;
        if let Some(error) = report.diagnostics.iter().find(|found| found.severity == Severity::Error) {
            anyhow::bail!("{}:{}: {}", error.file.display(), error.line, error.message);
        }
        let root = Path::new(".").join(&report.root).canonicalize()?;
        let source = files[0].strip_prefix(&root)?;
        let renamed = report.changed.iter().find(|change| change.from == source);
        std::fs::copy(copy.join(renamed.map_or(source, |change| &change.to)), workshop.path(SOURCE))?;

        // A folder above the ported tree may still be how the source names the files in it.
        let mirror = workshop.path("mirror");
        let mirrored = |folder: &Path| mirror.join(folder.strip_prefix("/").unwrap_or(folder));
        std::fs::create_dir_all(mirrored(&root))?;
        std::fs::rename(&copy, mirrored(&root))?;
        let link = |(number, folder): (usize, &PathBuf)| {
            let name = format!("hip-include-{number}");
            std::os::unix::fs::symlink(mirrored(folder), workshop.path(&name)).map(|()| format!("-I{name}"))
        };
        let include_flags = folders.iter().enumerate().map(link).collect::<Result<_, _>>()?;
        Ok(Port { hipcc: self, workshop, include_flags })
    }
}

impl Port<'_> {
    fn assembly(&self, side: &str, level: u8) -> Result<String, String> {
        let arguments = [side, &format!("-O{level}"), "-S", SOURCE, "-o", "native.s"];
        let flags = [&self.include_flags[..], &self.hipcc.flags].concat();
        self.workshop.run(&self.hipcc.program, &arguments, &flags)?;
        let text = std::fs::read(self.workshop.path("native.s"))
            .map_err(|error| format!("hipcc wrote no assembly: {error}"))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    pub fn device_assembly(&self, level: u8) -> Result<String, String> {
        self.assembly("--cuda-device-only", level)
    }

    /// Unoptimised, as nvcc's is.
    pub fn host_assembly(&self) -> Result<String, String> {
        self.assembly("--cuda-host-only", 0)
    }
}

/// LLVM's `assembly` less the code, descriptors and metadata of the kernels that do not stand for `original`.
pub fn only_kernel(assembly: &str, original: &str) -> Result<String, String> {
    let declared = |line| str::trim(line).strip_prefix(".amdhsa_kernel ");
    let mut others = Vec::from_iter(assembly.lines().filter_map(declared));
    let lone = (others.len() == 1).then_some(0);
    let own = redden_verify::counterpart(original, &others).or(lone);
    others.remove(own.ok_or_else(|| format!("the native build has no kernel like {original}"))?);
    let names_other = |line: &str| line.split([' ', '\t', ',', '.', '\n']).any(|word| others.contains(&word));

    // Each function, with the comments after it, and each kernel's metadata is one piece.
    let lines = Vec::from_iter(assembly.split_inclusive('\n'));
    let mut in_function = false;
    let mut starts_piece = |line: &str| {
        let words = line.trim_start();
        let opens = line.contains("-- Begin function");
        let is_section = words.starts_with(".text") || words.starts_with(".section");
        let starts = opens
            || (!in_function && is_section && !words.contains(".AMDGPU.csdata"))
            || line.starts_with("  - ")
            || line.starts_with("amdhsa.");
        in_function = opens || (in_function && !line.contains("-- End function"));
        starts
    };
    let is_others = |piece: &&[&str]| {
        let name = piece.iter().find(|line| line.starts_with("    .symbol:") && piece[0].starts_with("  - "));
        let begun = piece[0].split_once("-- Begin function").map(|(_, name)| name);
        name.copied().or(begun).is_some_and(names_other)
    };
    let is_mention = |line: &&&str| {
        let rest =
            ["\t.section\t.text.", "\t.addrsig_sym "].iter().find_map(|start| line.strip_prefix(start));
        rest.is_some_and(names_other)
    };
    let pieces = lines.chunk_by(|_, next| !starts_piece(next));
    Ok(pieces.filter(|piece| !is_others(piece)).flatten().filter(|line| !is_mention(line)).copied().collect())
}
