//! Compiles one module of LLVM IR through a library, `libLLVM` or ROCm's `libamd_comgr`.
//!
//! It is a process of its own so that this LLVM never shares symbols with the one that a program's ROCm has
//! loaded, and so that a crash or an endless compilation cannot take the program along.
//!
//! ```text
//! worker llvm  LIBRARY version
//! worker llvm  LIBRARY object|assembly TRIPLE CPU FEATURES PASSES [OPTION...]
//! worker comgr LIBRARY version
//! worker comgr LIBRARY object|assembly ISA [OPTION...]
//! ```
//!
//! In place of `llvm`, a version such as `LLVM 21.1.8` insists on that one.
//! It reads the IR from its standard input and writes the result to its standard output.

#[macro_use]
mod library;
mod comgr;
mod llvm;
#[path = "../src/shield.rs"]
mod shield;

use std::ffi::{CString, NulError};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStringExt;
use std::process::ExitCode;

use library::Library;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Emit {
    Object,
    Assembly,
}

fn run() -> Result<Vec<u8>> {
    let words = std::env::args_os().skip(1).map(|word| CString::new(word.into_vec()));
    let words = words.collect::<std::result::Result<Vec<_>, NulError>>()?;
    let [interface, path, request, settings @ ..] = &words[..] else {
        return Err("too few arguments".into());
    };
    let (library, is_comgr) = (Library::open(path)?, interface.as_c_str() == c"comgr");
    let emit = match request.to_bytes() {
        b"version" if is_comgr => return Ok(comgr::version(&library)?.into()),
        b"version" => return Ok(llvm::version(&library)?.into()),
        b"assembly" => Emit::Assembly,
        _ => Emit::Object,
    };
    if interface.to_bytes().starts_with(b"LLVM ")
        && llvm::version(&library)?.as_bytes() != interface.to_bytes()
    {
        return Err(
            format!("it is {}, and not {}", llvm::version(&library)?, interface.to_string_lossy()).into()
        );
    }
    let mut ir = Vec::new();
    io::stdin().read_to_end(&mut ir)?;
    let compile = if is_comgr { comgr::compile } else { llvm::compile };
    compile(&library, &ir, emit, settings)
}

fn main() -> ExitCode {
    match run().and_then(|output| Ok(io::stdout().write_all(&output)?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
