//! The driver's linker, as programs use it to assemble one piece of PTX.

use std::sync::{Arc, OnceLock};

use redden_device::assemble_if_needed;

use super::modules::{clear_logs, read_file};
use crate::context::Context;
use crate::entry::{fail, unsupported};
use crate::ffi::{In, Out};
use crate::handles::{Handle, Handles};
use crate::status::{Result, Status};

/// Each holds the cubin of its only input.
static LINKS: Handles<Arc<OnceLock<Vec<u8>>>> = Handles::new(Status::INVALID_HANDLE);

fn add(link: Handle, kind: u32, source: &str, bytes: &[u8]) -> Result<()> {
    const CUBIN: u32 = 0;
    const PTX: u32 = 1;
    let link = LINKS.get(link)?;
    let cubin = match kind {
        CUBIN if bytes.starts_with(b"\x7fELF") => bytes.to_vec(),
        CUBIN => return Err(fail(Status::INVALID_IMAGE, format_args!("{source} is not a cubin"))),
        PTX => assemble_if_needed(bytes, source)
            .map_err(|error| fail(Status::of(&error), error))?
            .ok_or_else(|| fail(Status::INVALID_IMAGE, format_args!("{source} is not PTX")))?,
        _ => return unsupported("linking anything but PTX or a cubin"),
    };
    link.set(cubin).or_else(|_| unsupported("linking several inputs"))
}

entry_points! { "The linker":
    /// Options are not passed on, and logs are left empty.
    cuLinkCreate | cuLinkCreate_v2(count: u32, options: In<u32>, values: In<Out<u8>>, link: Out<Handle>) {
        Context::current()?;
        clear_logs(count, options, values)?;
        link.set_with(|| Ok(LINKS.add(Arc::default())))
    }
    /// Takes one input: a cubin, or PTX if ptxas is installed.
    cuLinkAddData | cuLinkAddData_v2(link: Handle, kind: u32, data: In<u8>, size: usize) {
        add(link, kind, "an input in memory", data.bytes(size)?)
    }
    cuLinkAddFile | cuLinkAddFile_v2(link: Handle, kind: u32, path: In<u8>) {
        read_file(path).and_then(|(source, bytes)| add(link, kind, &source, &bytes))
    }
    cuLinkComplete(link: Handle, start: Out<*const u8>, size: Out<usize>) {
        let link = LINKS.get(link)?;
        let cubin = link.get().ok_or(Status::INVALID_VALUE)?;
        size.set_if_wanted(cubin.len());
        start.set(cubin.as_ptr())
    }
    cuLinkDestroy(link: Handle) { LINKS.remove(link).map(drop) }
}
