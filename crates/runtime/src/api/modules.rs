//! Modules and libraries.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use redden_abi::kernels::{JitOption, LoadingMode};
use redden_abi::{Handle, In, Out, Result, Status};
use redden_device::Image;

use super::jit_options::JitOptions;
use crate::context::{primary_contexts, status_of};
use crate::handles;
use crate::kernel::code::Code;
use crate::kernel::library::{LIBRARIES, Library};

/// The first words of the records with which nvcc wraps a fatbin, and clang a bundle. A pointer to that follows.
const WRAPPER_MAGICS: [u32; 2] = [0x4662_43B1, u32::from_be_bytes(*b"HIPF")];

/// The bytes of GPU code that is known only by its address.
pub fn image_at(start: &In<u8>) -> Result<&[u8]> {
    let (byte_at, prefix) = (|index| start.at(index).ok(), |length| start.bytes(length).unwrap_or_default());
    let length = if redden_device::is_native(byte_at) {
        redden_device::native_size(prefix)
    } else if Image::is_binary(byte_at) {
        redden_sass::image_size(prefix)
    } else {
        return Ok(start.c_string()?.to_bytes());
    };
    start.bytes(length.ok_or(Status::INVALID_IMAGE)?)
}

/// Looks through a wrapper, if there is one.
pub fn unwrapped(start: In<u8>) -> Result<In<u8>> {
    let starts_with = |magic: u32| (0..4).all(|index| start.at(index) == Ok(magic.to_le_bytes()[index]));
    let is_wrapper = WRAPPER_MAGICS.into_iter().any(starts_with);
    if is_wrapper { start.cast::<In<u8>>().at(1) } else { Ok(start) }
}

fn load(handle: Out<Handle>, source: String, bytes: Vec<u8>) -> Result<()> {
    primary_contexts()?;
    handle.set_with(|| {
        let library = Library::add(handles::fresh(), source, bytes);
        library.image().map(|_| library.handle).map_err(|error| {
            let _ = Library::remove(library.handle);
            status_of(&error).because(error)
        })
    })
}

fn load_data(handle: Out<Handle>, image: In<u8>, ptxas_flags: &[String]) -> Result<()> {
    let (source, start) = ("a module in memory", unwrapped(image)?);
    let bytes = image_at(&start)?;
    let assembled =
        (!ptxas_flags.is_empty()).then(|| redden_ptxas::assemble_if_needed(bytes, ptxas_flags, source));
    let assembled = assembled.transpose().map_err(|error| status_of(&error).because(error))?;
    load(handle, source.into(), assembled.flatten().unwrap_or_else(|| bytes.to_vec()))
}

/// Its name for messages, and its bytes.
pub fn read_file(path: In<u8>) -> Result<(String, Vec<u8>)> {
    let path = Path::new(OsStr::from_bytes(path.c_string()?.to_bytes()));
    Ok((path.display().to_string(), std::fs::read(path).map_err(|_| Status::FILE_NOT_FOUND)?))
}

fn load_file(handle: Out<Handle>, path: In<u8>) -> Result<()> {
    read_file(path).and_then(|(source, bytes)| load(handle, source, bytes))
}

pub fn image_of(library: Handle) -> Result<Code> {
    LIBRARIES.get(library)?.image().map_err(|error| status_of(&error).because(error))
}

fn list_kernels(handles: Out<Handle>, capacity: u32, library: Handle) -> Result<()> {
    let (image, library) = (image_of(library)?, LIBRARIES.get(library)?);
    let functions = image.kernels().keys().take(capacity as usize).map(|name| library.function(name).handle);
    handles.set_all(&functions.collect::<Vec<_>>())
}

entry_points! { "Modules and libraries", |call|
    /// Takes a cubin or fatbin, or PTX if ptxas is installed; for HIP, a code object or bundle.
    Driver[cuModuleLoadData, cuModuleLoadFatBinary]
    Hip[hipModuleLoadData, hipModuleLoadDataEx, hipModuleLoadFatBinary]
    (module: Out<Handle>, image: In<u8>) {
        call.context().and_then(|_| load_data(module, image, &[]))
    }
    /// The same, with options as for `cuLinkCreate`.
    Driver[cuModuleLoadDataEx]
    (module: Out<Handle>, image: In<u8>, count: u32, options: In<JitOption>, values: In<u64>) {
        call.context()?;
        let options = JitOptions::read(count, options, values)?;
        load_data(module, image, &options.flags).inspect_err(|error| options.log(error))
    }
    Driver[cuModuleLoad] Hip[hipModuleLoad]
    (module: Out<Handle>, path: In<u8>) {
        call.context().and_then(|_| load_file(module, path))
    }
    Runtime[cudaLibraryLoadData] Driver[cuLibraryLoadData] Hip[hipLibraryLoadData]
    (library: Out<Handle>, image: In<u8>) {
        load_data(library, image, &[])
    }
    Runtime[cudaLibraryLoadFromFile] Driver[cuLibraryLoadFromFile] Hip[hipLibraryLoadFromFile]
    (library: Out<Handle>, path: In<u8>) {
        load_file(library, path)
    }
    Runtime[cudaLibraryUnload] Driver[cuModuleUnload, cuLibraryUnload] Hip[hipLibraryUnload, hipModuleUnload]
    (library: Handle) {
        Library::remove(library)
    }
    Driver[cuLibraryGetModule]
    (module: Out<Handle>, library: Handle) { module.set(LIBRARIES.get(library)?.handle) }
    Driver[cuModuleGetLoadingMode]
    (mode: Out<LoadingMode>) { mode.set(LoadingMode::LAZY_LOADING) }
    Runtime[cudaLibraryGetKernel] Driver[cuModuleGetFunction, cuLibraryGetKernel]
    Hip[hipLibraryGetKernel, hipModuleGetFunction]
    (function: Out<Handle>, library: Handle, name: In<u8>) {
        let name = name.text()?;
        Status::NOT_FOUND.unless(image_of(library)?.kernels().contains_key(&name))?;
        function.set(LIBRARIES.get(library)?.function(&name).handle)
    }
    Runtime[cudaLibraryGetKernelCount] Driver[cuModuleGetFunctionCount, cuLibraryGetKernelCount]
    Hip[hipLibraryGetKernelCount, hipModuleGetFunctionCount]
    (count: Out<u32>, library: Handle) {
        count.set(image_of(library)?.kernels().len() as u32)
    }
    Runtime[cudaLibraryEnumerateKernels] Driver[cuModuleEnumerateFunctions, cuLibraryEnumerateKernels]
    (handles: Out<Handle>, capacity: u32, library: Handle) {
        list_kernels(handles, capacity, library)
    }
    Runtime[cudaLibraryGetGlobal, cudaLibraryGetManaged]
    Driver[cuModuleGetGlobal_v2, cuLibraryGetGlobal, cuLibraryGetManaged] Hip[hipModuleGetGlobal]
    (address: Out<u64>, size: Out<usize>, library: Handle, name: In<u8>) {
        let variable = LIBRARIES.get(library)?.module(call.context()?)?.variable(&name.text()?)?;
        address.set_if_wanted(variable.0);
        size.set_if_wanted(variable.1);
        Ok(())
    }
}
