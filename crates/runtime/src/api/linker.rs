//! The driver's linker.

use std::sync::{Arc, Mutex};

use redden_abi::kernels::{JitInput, JitOption};
use redden_abi::{Handle, In, Out, Result, Status, unsupported};
use redden_ptxas::link::{Kind, Piece, link};

use super::jit_options::JitOptions;
use super::modules::read_file;
use crate::context::status_of;
use crate::handles::{Handles, lock};

static LINKS: Handles<Arc<Mutex<Link>>> = Handles::new(Status::INVALID_HANDLE);

#[derive(Default)]
struct Link {
    options: JitOptions,
    pieces: Vec<Piece>,
    /// Every result so far, since the program points into them.
    results: Vec<Vec<u8>>,
}

fn add(link: Handle, kind: JitInput, source: String, bytes: Vec<u8>, own: JitOptions) -> Result<()> {
    let link = LINKS.get(link)?;
    let (kind, is_right, name) = match kind {
        JitInput::CUBIN => (Kind::Cubin, bytes.starts_with(b"\x7fELF"), "a cubin"),
        // CuPy calls its cubins PTX, and the driver takes them.
        JitInput::PTX if bytes.starts_with(b"\x7fELF") => (Kind::Cubin, true, "a cubin"),
        JitInput::PTX => (Kind::Ptx, redden_ptxas::best_architecture(&bytes).is_some(), "PTX"),
        JitInput::FATBINARY => (Kind::Fatbin, redden_ptxas::best_architecture(&bytes).is_some(), "a fatbin"),
        JitInput::OBJECT => (Kind::Object, bytes.starts_with(b"\x7fELF"), "an object file"),
        JitInput::LIBRARY => (Kind::Archive, bytes.starts_with(b"!<arch>"), "an archive"),
        _ => return unsupported("linking NVVM's own form of code; link it with nvJitLink"),
    };
    if !is_right {
        return Err(Status::INVALID_IMAGE.because(format_args!("{source} is not {name}")));
    }
    let Link { options, pieces, .. } = &mut *lock(&link);
    let flags = if own.flags.is_empty() { options.flags.clone() } else { own.flags };
    pieces.push(Piece { kind, source, bytes, flags });
    Ok(())
}

entry_points! { "The linker", |call|
    /// The limit on registers and the level of optimisation reach `ptxas`, and a failure is put in the error log.
    Driver[cuLinkCreate, cuLinkCreate_v2]
    (count: u32, options: In<JitOption>, values: In<u64>, link: Out<Handle>) {
        call.context()?;
        let options = JitOptions::read(count, options, values)?;
        link.set_with(|| Ok(LINKS.add(Arc::new(Mutex::new(Link { options, ..Link::default() })))))
    }
    /// In place of `libcudadevrt.a`, redden links its own, which has only the synchronisation of a grid.
    Driver[cuLinkAddData, cuLinkAddData_v2]
    (link: Handle, kind: JitInput, data: In<u8>, size: usize, _name: In<u8>, count: u32, options: In<JitOption>, values: In<u64>) {
        add(link, kind, "an input in memory".into(), data.bytes(size)?.to_vec(), JitOptions::read(count, options, values)?)
    }
    Driver[cuLinkAddFile, cuLinkAddFile_v2]
    (link: Handle, kind: JitInput, path: In<u8>, count: u32, options: In<JitOption>, values: In<u64>) {
        let (source, bytes) = read_file(path)?;
        add(link, kind, source, bytes, JitOptions::read(count, options, values)?)
    }
    /// PTX needs `ptxas`, and several inputs need `nvlink`.
    Driver[cuLinkComplete]
    (state: Handle, start: Out<*const u8>, size: Out<usize>) {
        let state = LINKS.get(state)?;
        let Link { options, pieces, results } = &mut *lock(&state);
        Status::INVALID_VALUE.unless(!pieces.is_empty())?;
        let cubin = link(pieces).map_err(|error| status_of(&error).because(error)).inspect_err(|error| options.log(error))?;
        size.set_if_wanted(cubin.len());
        start.set(cubin.as_ptr()).map(|()| results.push(cubin))
    }
    Driver[cuLinkDestroy]
    (link: Handle) { LINKS.remove(link).map(drop) }
}
