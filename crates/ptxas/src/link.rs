//! Linking several pieces of GPU code into one cubin, with NVIDIA's nvlink.

use std::path::{Path, PathBuf};
use std::process::Command;

use redden_cache::{Cache, Key, identity_of};
use redden_device::{Error, Result};

use super::{assemble, assemble_if_needed, best_architecture, candidates, choose};

/// NVIDIA's own is a closed library, so it is replaced.
const DEVICE_RUNTIME: &[u8] = include_bytes!("device_runtime.ptx");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Cubin,
    Ptx,
    Fatbin,
    /// A host object with GPU code in it.
    Object,
    Archive,
}

pub struct Piece {
    pub kind: Kind,
    /// For messages.
    pub source: String,
    pub bytes: Vec<u8>,
    /// For ptxas.
    pub flags: Vec<String>,
}

impl Piece {
    fn is_device_runtime(&self) -> bool {
        self.kind == Kind::Archive && memchr::memmem::find(&self.bytes, b"cuda_device_runtime.o").is_some()
    }

    /// The piece as a whole program, if it is one.
    fn alone(&self) -> Option<Vec<u8>> {
        const EXECUTABLE: &[u8] = &[2, 0];
        match self.kind {
            Kind::Cubin => (self.bytes.get(16..18) == Some(EXECUTABLE)).then(|| self.bytes.clone()),
            Kind::Ptx => assemble_if_needed(&self.bytes, &self.flags, &self.source).ok()?,
            _ => None,
        }
    }

    /// Its bytes as nvlink takes them, and the ending that their file must have.
    fn relocatable(&self, target: u32) -> Result<(Vec<u8>, &'static str)> {
        let flags = [&self.flags[..], &["-c".into()]].concat();
        let from_ptx = |text: &[u8]| Ok((assemble(text, target, &flags, &self.source)?, "cubin"));
        match (self.kind, choose(&self.bytes)) {
            _ if self.is_device_runtime() => from_ptx(DEVICE_RUNTIME),
            (Kind::Ptx | Kind::Fatbin, Some((text, _))) => from_ptx(&text),
            (Kind::Ptx, None) => Err(Error::BadImage(format!("{} is not PTX", self.source))),
            (Kind::Cubin, _) => Ok((self.bytes.clone(), "cubin")),
            (Kind::Fatbin, _) => Ok((self.bytes.clone(), "fatbin")),
            (Kind::Object, _) => Ok((self.bytes.clone(), "o")),
            (Kind::Archive, _) => Ok((self.bytes.clone(), "a")),
        }
    }
}

/// Machine code decides the architecture, since PTX can be assembled for any that is not older.
fn target_of(pieces: &[&Piece]) -> Option<u32> {
    let compiled =
        pieces.iter().filter_map(|piece| redden_sass::best_arch(&piece.bytes)).map(|arch| arch.number());
    compiled.max().or_else(|| pieces.iter().filter_map(|piece| best_architecture(&piece.bytes)).max())
}

pub fn link(pieces: &[Piece]) -> Result<Vec<u8>> {
    let own: Vec<_> = pieces.iter().filter(|piece| !piece.is_device_runtime()).collect();
    if let [piece] = own[..]
        && let Some(cubin) = piece.alone()
    {
        return Ok(cubin);
    }
    let target =
        target_of(&own).ok_or_else(|| Error::BadImage("no input holds code that redden reads".into()))?;
    let files = pieces.iter().map(|piece| piece.relocatable(target)).collect::<Result<Vec<_>>>()?;
    let tools: Vec<PathBuf> = candidates()
        .iter()
        .map(|ptxas| ptxas.with_file_name("nvlink"))
        .filter(|nvlink| nvlink.is_file())
        .collect();
    let identity = tools.iter().map(|tool| identity_of(tool)).reduce(|all, next| all + &next);
    let (title, contents) = (format!("link {target}"), files.iter().map(|(bytes, _)| &bytes[..]));
    let key = Key::new(&Vec::from_iter([title.as_bytes()].into_iter().chain(contents)), identity);
    Cache::from_environment()?.get_or_make(&key, || {
        let mut failure = Error::NoImage(
            "linking needs nvlink beside ptxas; `pip install nvidia-cuda-nvcc` brings both".into(),
        );
        for nvlink in &tools {
            match run(nvlink, &files, target) {
                Ok(cubin) => return Ok(cubin),
                Err(cause) => failure = Error::BadImage(format!("nvlink failed: {cause}")),
            }
        }
        Err(failure)
    })
}

fn run(nvlink: &Path, files: &[(Vec<u8>, &str)], target: u32) -> std::io::Result<Vec<u8>> {
    let scratch = redden_process::Scratch::new()?;
    let (mut command, output) = (Command::new(nvlink), scratch.path.join("linked.cubin"));
    command.arg(format!("-arch=sm_{target}")).arg("-o").arg(&output);
    for (number, (bytes, ending)) in files.iter().enumerate() {
        let path = scratch.path.join(format!("input{number}.{ending}"));
        std::fs::write(&path, bytes)?;
        command.arg(path);
    }
    let done = redden_process::run(&command, &[], Default::default())?;
    if !done.status.success() {
        return Err(std::io::Error::other(String::from_utf8_lossy(&done.stderr).trim().to_owned()));
    }
    std::fs::read(output)
}
