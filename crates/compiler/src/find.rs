//! Where compilers are, and which comes first.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use redden_cache::path_variable;
use redden_rocm::{Installation, installations};
use redden_target::Target;

use crate::{Error, Kind};

/// The release of LLVM that comes with redden. `tools/setup` reads this line.
pub const PINNED_VERSION: &str = "21.1.8";
const PINNED_PACKAGE: &str = "libllvm21";
const PINNED_LIBRARY: &str = "libLLVM.so.21.1";
/// Tells the runtime, which lies elsewhere, of the library that came with the command.
const PINNED_VARIABLE: &str = "REDDEN_PINNED_LLVM";

/// Those that qualify come first.
const CLANGS: [&str; 6] = ["clang-21", "clang-20", "clang", "clang-23", "clang-22", "clang-19"];

pub(crate) struct Found {
    pub kind: Kind,
    pub path: PathBuf,
    pub chosen_by: Option<&'static str>,
}

pub(crate) fn first(target: Target) -> Result<Found, Error> {
    // ROCm's library has no NVPTX back end.
    let serves = |kind| kind != Kind::Comgr || target.is_amd();
    let variables =
        [("REDDEN_CLANG", Kind::Clang), ("REDDEN_LLVM", Kind::Library), ("REDDEN_COMGR", Kind::Comgr)];
    for (variable, kind) in variables.into_iter().filter(|&(_, kind)| serves(kind)) {
        if let Some(name) = path_variable(variable) {
            let path = if kind == Kind::Clang { program(&name) } else { fs::canonicalize(&name).ok() };
            let path = path.ok_or(Error::NoSuchFile { variable, name: name.display().to_string() })?;
            return Ok(Found { kind, path, chosen_by: Some(variable) });
        }
    }
    let found = |kind| move |path| Found { kind, path, chosen_by: None };
    pinned()
        .map(found(Kind::Pinned))
        .or_else(|| comgr().filter(|_| serves(Kind::Comgr)).map(found(Kind::Comgr)))
        .or_else(|| clangs().next().map(found(Kind::Clang)))
        .ok_or(Error::NotFound)
}

/// The real file: clang finds its libraries and lld beside that, and not beside a link to it.
fn program(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    fs::canonicalize(which::which(name).ok()?).ok()
}

fn clangs() -> impl Iterator<Item = PathBuf> {
    let own = |rocm: Installation| rocm.file("llvm/bin/clang").or_else(|| rocm.file("lib/llvm/bin/clang"));
    CLANGS
        .into_iter()
        .map(PathBuf::from)
        .chain(installations().into_iter().filter_map(own))
        .filter_map(program)
}

fn comgr() -> Option<PathBuf> {
    let names = ["libamd_comgr.so.3", "libamd_comgr.so.2"];
    installations().iter().find_map(|rocm| fs::canonicalize(rocm.library(&names)?).ok())
}

/// Where [`remedy`] has it installed.
fn pinned_prefix() -> Option<PathBuf> {
    let data =
        path_variable("XDG_DATA_HOME").or_else(|| Some(path_variable("HOME")?.join(".local/share")))?;
    Some(data.join(format!("redden/llvm-{PINNED_VERSION}")))
}

/// The shared library that holds this code, as the loader names it. In an executable, it is the first argument.
fn own_library() -> Option<PathBuf> {
    let mut info = std::mem::MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: where dladdr succeeds it fills `info`, whose name lasts while this code is loaded.
    let name = unsafe {
        let is_found = libc::dladdr(own_library as *const libc::c_void, info.as_mut_ptr()) != 0;
        is_found.then(|| CStr::from_ptr(info.assume_init().dli_fname))?
    };
    Some(PathBuf::from(OsStr::from_bytes(name.to_bytes()))).filter(|path| path.is_absolute())
}

fn pinned() -> Option<PathBuf> {
    let in_wheel = own_library().map(|library| library.with_file_name("llvm"));
    let in_tarball =
        env::current_exe().ok().and_then(|path| Some(path.parent()?.parent()?.join("lib/redden")));
    let folders = [in_wheel, in_tarball, pinned_prefix().map(|prefix| prefix.join("lib"))];
    let libraries = folders.into_iter().flatten().map(|folder| folder.join(PINNED_LIBRARY));
    path_variable(PINNED_VARIABLE).into_iter().chain(libraries).find(|path| path.is_file())
}

/// Lets a program that runs under the runtime find the pinned LLVM where this process does.
pub fn pass_pinned_to(command: &mut Command) {
    command.envs(pinned().map(|library| (PINNED_VARIABLE, library)));
}

/// How to get the pinned LLVM.
pub(crate) fn remedy() -> String {
    let is_installed = |name: &&str| which::which(name).is_ok();
    let installer = ["micromamba", "mamba", "conda"].into_iter().find(is_installed).unwrap_or("micromamba");
    let prefix =
        pinned_prefix().unwrap_or_else(|| format!("$HOME/.local/share/redden/llvm-{PINNED_VERSION}").into());
    let (prefix, package) = (shell_words::quote(&prefix.to_string_lossy()).into_owned(), PINNED_PACKAGE);
    format!(
        "this command gets redden's own LLVM: \
         {installer} create --yes --override-channels --channel conda-forge --prefix {prefix} {package}={PINNED_VERSION}"
    )
}

/// What to do about a compiler that is refused.
pub(crate) fn remedy_for(chosen_by: Option<&str>) -> String {
    match chosen_by {
        Some(variable) if pinned().is_some() => format!("unset {variable}, and redden uses its own LLVM"),
        Some(variable) => format!("unset {variable}, and then {}", remedy()),
        None => remedy(),
    }
}

/// The clangs to try on other people's assembly. The newest knows the most syntax, but rejects some that the
/// oldest writes.
pub fn assemblers() -> Vec<PathBuf> {
    let numbered = |major| program(format!("clang-{major}"));
    // Assembly is linked by lld, which is installed apart from clang.
    let has_linker = |clang: &PathBuf| clang.with_file_name("ld.lld").exists();
    let mut paths = match path_variable("REDDEN_CLANG").and_then(program).filter(has_linker) {
        Some(chosen) => vec![chosen],
        None => Vec::from_iter((19..=23).rev().filter_map(numbered).filter(has_linker)),
    };
    if paths.len() > 2 {
        paths.drain(1..paths.len() - 1);
    }
    if paths.is_empty() {
        paths.extend(clangs().next());
    }
    paths
}
