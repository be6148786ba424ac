//! The driver's linker, as programs use it to assemble one piece of PTX.

use std::sync::{Arc, OnceLock};

use redden_abi::kernels::{JitInput, JitOption};
use redden_abi::{Handle, In, Out, Result, Status, unsupported};
use redden_ptxas::assemble_if_needed;

use super::modules::{clear_logs, read_file};
use crate::context::status_of;
use crate::handles::Handles;

/// Each holds the cubin of its only input.
static LINKS: Handles<Arc<OnceLock<Vec<u8>>>> = Handles::new(Status::INVALID_HANDLE);

fn add(link: Handle, kind: JitInput, source: &str, bytes: &[u8]) -> Result<()> {
    let link = LINKS.get(link)?;
    let cubin = match kind {
        JitInput::CUBIN if bytes.starts_with(b"\x7fELF") => bytes.to_vec(),
        JitInput::CUBIN => return Err(Status::INVALID_IMAGE.because(format_args!("{source} is not a cubin"))),
        JitInput::PTX => assemble_if_needed(bytes, source)
            .map_err(|error| status_of(&error).because(error))?
            .ok_or_else(|| Status::INVALID_IMAGE.because(format_args!("{source} is not PTX")))?,
        _ => return unsupported("linking anything but PTX or a cubin"),
    };
    link.set(cubin).or_else(|_| unsupported("linking several inputs"))
}

entry_points! { "The linker", |call|
    /// Options are not passed on, and logs are left empty.
    Driver[cuLinkCreate, cuLinkCreate_v2]
    (count: u32, options: In<JitOption>, values: In<Out<u8>>, link: Out<Handle>) {
        call.context()?;
        clear_logs(count, options, values)?;
        link.set_with(|| Ok(LINKS.add(Arc::default())))
    }
    /// Takes one input: a cubin, or PTX if ptxas is installed.
    Driver[cuLinkAddData, cuLinkAddData_v2]
    (link: Handle, kind: JitInput, data: In<u8>, size: usize) {
        add(link, kind, "an input in memory", data.bytes(size)?)
    }
    Driver[cuLinkAddFile, cuLinkAddFile_v2]
    (link: Handle, kind: JitInput, path: In<u8>) {
        read_file(path).and_then(|(source, bytes)| add(link, kind, &source, &bytes))
    }
    Driver[cuLinkComplete]
    (link: Handle, start: Out<*const u8>, size: Out<usize>) {
        let link = LINKS.get(link)?;
        let cubin = link.get().ok_or(Status::INVALID_VALUE)?;
        size.set_if_wanted(cubin.len());
        start.set(cubin.as_ptr())
    }
    Driver[cuLinkDestroy]
    (link: Handle) { LINKS.remove(link).map(drop) }
}
