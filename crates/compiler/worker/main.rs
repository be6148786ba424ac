//! Compiles modules of LLVM IR through a library, `libLLVM` or ROCm's `libamd_comgr`.
//!
//! It is a process of its own so that this LLVM never shares symbols with the one that a program's ROCm has
//! loaded, and so that a crash or an endless compilation cannot take the program along.
//!
//! ```text
//! worker llvm  LIBRARY version
//! worker llvm  LIBRARY serve TRIPLE CPU FEATURES PASSES [OPTION...]
//! worker comgr LIBRARY version
//! worker comgr LIBRARY object|assembly ISA [OPTION...]
//! ```
//!
//! In place of `llvm`, a version such as `LLVM 21.1.8` insists on that one. A request to `serve` is the line `object` or
//! `assembly`, and then the IR. comgr reads one module from standard input, and writes the result to standard output.

#[macro_use]
mod library;
mod comgr;
mod llvm;
mod serve;
#[path = "../src/shield.rs"]
mod shield;
#[path = "../src/webs.rs"]
mod webs;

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

fn emit_of(word: &[u8]) -> Emit {
    if word == b"assembly" { Emit::Assembly } else { Emit::Object }
}

fn run() -> Result<()> {
    let words = std::env::args_os().skip(1).map(|word| CString::new(word.into_vec()));
    let words = words.collect::<std::result::Result<Vec<_>, NulError>>()?;
    let [interface, path, request, settings @ ..] = &words[..] else {
        return Err("too few arguments".into());
    };
    if request.to_bytes() == b"serve" {
        serve::detach()?;
    }
    let library = Library::open(path)?;
    let output = match (interface.to_bytes(), request.to_bytes()) {
        (b"comgr", b"version") => comgr::version(&library)?.into(),
        (_, b"version") => llvm::version(&library)?.into(),
        (b"comgr", emit) => {
            let mut ir = Vec::new();
            io::stdin().read_to_end(&mut ir)?;
            comgr::compile(&library, &ir, emit_of(emit), settings)?
        }
        (wanted, _) => return serve_llvm(&library, &String::from_utf8_lossy(wanted), settings),
    };
    Ok(io::stdout().write_all(&output)?)
}

fn serve_llvm(library: &Library, wanted: &str, settings: &[CString]) -> Result<()> {
    let version = llvm::version(library)?;
    if wanted != "llvm" && version != wanted {
        return Err(format!("it is {version}, and not {wanted}").into());
    }
    let compiler = llvm::Compiler::new(library, settings)?;
    serve::serve(|request| {
        let (emit, ir) = request.split_at(request.iter().position(|&byte| byte == b'\n').unwrap_or(0));
        compiler.compile(ir, emit_of(emit))
    })
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
