//! What a file's name says about it, and what it is called after the port.

use std::path::{Path, PathBuf};

use crate::Platform;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Source,
    /// A Makefile or a shell script.
    Commands,
    CMake,
    /// The `setup.py` of an extension for PyTorch.
    Setup,
    /// A build file of a kind that is not ported.
    OtherBuild,
    Other,
}

/// CUDA's endings, and HIP's. The first that fits is taken.
const ENDINGS: [(&str, &str); 4] =
    [(".cuh", ".hip.h"), (".cuh", ".hip.hpp"), (".cu", ".hip"), (".cu", ".hip.cpp")];
const HEADERS: [&str; 11] = ["cuh", "h", "hh", "hpp", "hxx", "h++", "inl", "inc", "ipp", "tpp", "tcc"];
const PLAIN_CPP: [&str; 4] = ["cpp", "cc", "cxx", "c++"];

pub fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// A template for `configure` is in the language of what it becomes.
pub fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".in").unwrap_or(&name);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).to_ascii_lowercase()
}

pub fn language(path: &Path) -> Language {
    let name = name(path).to_ascii_lowercase();
    match extension(path).as_str() {
        "cu" | "hip" | "c" => Language::Source,
        extension if HEADERS.contains(&extension) || PLAIN_CPP.contains(&extension) => Language::Source,
        "mk" | "mak" | "make" | "sh" | "bash" => Language::Commands,
        "cmake" => Language::CMake,
        "vcxproj" | "bazel" | "bzl" | "ninja" | "bat" | "ac" | "pro" => Language::OtherBuild,
        _ if name == "setup.py" => Language::Setup,
        _ if name.starts_with("cmakelists.txt") => Language::CMake,
        _ if ["makefile", "gnumakefile", "make."].iter().any(|start| name.starts_with(start)) => {
            Language::Commands
        }
        _ if ["meson.build", "build", "sconstruct", "xmake.lua"].contains(&&*name) => Language::OtherBuild,
        _ => Language::Other,
    }
}

/// Whether it is given to a compiler, rather than included.
pub fn is_compiled(path: &Path) -> bool {
    is_for_gpu(path)
        || path.extension().is_some_and(|ours| ours == "c" || PLAIN_CPP.iter().any(|plain| ours == *plain))
}

/// Whether it is given to the GPU's compiler.
pub fn is_for_gpu(path: &Path) -> bool {
    path.extension().is_some_and(|ours| ours == "cu" || ours == "hip")
}

/// The endings that change, each with what it becomes.
pub fn endings(to: Platform) -> impl Iterator<Item = (&'static str, &'static str)> {
    ENDINGS.into_iter().map(move |(cuda, hip)| to.pick((cuda, hip), (hip, cuda)))
}

/// hipcc takes kernels in any C++ file, but nvcc only in a `.cu`.
pub fn renamed(path: &Path, to: Platform, has_kernels: bool) -> PathBuf {
    let mut plain = PLAIN_CPP.iter().filter(|_| has_kernels && to == Platform::Cuda);
    match endings(to).find_map(|(old, new)| Some([name(path).strip_suffix(old)?, new].concat())) {
        Some(name) => path.with_file_name(name),
        None if plain.any(|plain| path.extension().is_some_and(|ours| ours == *plain)) => {
            path.with_extension("cu")
        }
        None => path.into(),
    }
}
