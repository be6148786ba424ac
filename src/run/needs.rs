//! What a program and its libraries need that redden lacks, found without running them.

use std::ffi::{CString, OsStr, c_char};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};
use redden_cache::Cache;
use redden_host::HostObject;

use super::libraries::{HIP_FOLDER, RUNTIME, unpack};
use crate::{Input, Selection};

/// The kernels of a larger file take too long to try.
const LARGEST_INSPECTED: u64 = 64 << 20;
const MOST_NAMED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// It cannot work.
    Stops,
    /// It fails only if it gets that far.
    Risk,
}

pub struct Finding {
    pub weight: Weight,
    pub text: String,
}

pub struct Survey {
    folder: PathBuf,
    cache: Cache,
    lack_of: unsafe extern "C" fn(*const c_char) -> u32,
}

fn some_of(names: &[String]) -> String {
    let more =
        names.len().checked_sub(MOST_NAMED).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
    names[..names.len().min(MOST_NAMED)].join(", ") + &more.unwrap_or_default()
}

impl Survey {
    pub fn new() -> Result<Self> {
        let folder = unpack()?;
        // SAFETY: it is this executable's own runtime, which has that function and is never unloaded.
        let lack_of = unsafe {
            let runtime =
                Box::leak(Box::new(Library::open(Some(folder.join(RUNTIME)), RTLD_LAZY | RTLD_LOCAL)?));
            *runtime.get(b"redden_lack_of")?
        };
        Ok(Self { folder, cache: Cache::from_environment()?, lack_of })
    }

    /// The files that the loader would bring with a program, but for redden's own; and the names that it would not find.
    pub fn libraries_of(&self, program: &Path) -> Result<(Vec<PathBuf>, Vec<String>)> {
        let (hip, elsewhere) = (self.folder.join(HIP_FOLDER), std::env::var_os("LD_LIBRARY_PATH"));
        let folders = [Some(self.folder.as_os_str()), Some(hip.as_os_str()), elsewhere.as_deref()];
        let mut ldd = Command::new("ldd");
        ldd.arg("--")
            .arg(program)
            .env("LD_LIBRARY_PATH", super::joined(folders.into_iter()))
            .env("LC_ALL", "C");
        let listing = ldd.output().context("cannot run ldd")?.stdout;
        let (mut files, mut missing) = (Vec::new(), Vec::new());
        for (name, place) in
            String::from_utf8_lossy(&listing).lines().filter_map(|line| line.trim().split_once(" => "))
        {
            match place.rsplit_once(" (0x") {
                // A stand-in takes its place, wherever NVIDIA's own may be.
                _ if self.folder.join(name).exists() || hip.join(name).exists() => {}
                Some((path, _)) => files.push(path.into()),
                None => missing.push(name.into()),
            }
        }
        Ok((files, missing))
    }

    /// Whether a file is one that a stand-in replaces.
    pub fn replaces(&self, name: &OsStr) -> bool {
        self.folder.join(name).exists()
    }

    /// `None` if the file is no executable or library.
    pub fn examine(&self, path: &Path) -> Result<Option<Vec<Finding>>> {
        let open = || File::open(path).with_context(|| format!("cannot read {}", path.display()));
        ensure!(path.is_file(), "{}: there is no such file", path.display());
        let Some(object) = HostObject::read(open()?, &self.cache) else { return Ok(None) };
        if let Some(text) = object.obstacle() {
            return Ok(Some(vec![Finding { weight: Weight::Stops, text }]));
        }
        let calls = object.calls(open()?);
        let is_cudas = |name: &&String| {
            ["cu", "__cuda", "nccl", "nv", "hip"].iter().any(|start| name.starts_with(start))
        };
        // SAFETY: the name is a C string.
        let lack =
            |name: &String| CString::new(&**name).map_or(0, |name| unsafe { (self.lack_of)(name.as_ptr()) });
        let mut findings = Vec::new();
        for (code, how) in
            [(1, "which redden does not serve"), (2, "which only ROCm's libraries serve, on an AMD GPU")]
        {
            let names: Vec<_> =
                calls.iter().filter(is_cudas).filter(|name| lack(name) == code).cloned().collect();
            if !names.is_empty() {
                findings.push(Finding {
                    weight: Weight::Risk,
                    text: format!("it may call {}, {how}", some_of(&names)),
                });
            }
        }
        if object.has_kernels {
            findings.extend(kernels_of(path).map(|text| Finding { weight: Weight::Risk, text }));
        }
        Ok(Some(findings))
    }
}

fn kernels_of(path: &Path) -> Option<String> {
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_INSPECTED) {
        return Some("its kernels are too many to try now; `redden inspect` does that".into());
    }
    let kernels = match Input::open(path, None).and_then(|input| input.inspect(&Selection::default())) {
        Ok(kernels) => kernels,
        Err(error) => return Some(format!("its kernels were not tried: {error}")),
    };
    let refused: Vec<_> = kernels.iter().filter_map(|kernel| kernel.refusal.as_ref()).collect();
    let (first, all) = (refused.first()?, kernels.len());
    Some(format!(
        "{} of its {all} kernels are refused, which `redden inspect` lists; the first: {first}",
        refused.len()
    ))
}
