use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use redden_device::Image;

use crate::context::Context;
use crate::entry::fail;
use crate::ffi::{In, Out};
use crate::handles::Handle;
use crate::library::{LIBRARIES, Library};
use crate::process::primary_contexts;
use crate::status::{Result, Status};

/// The bytes of a fatbin, cubin or PTX text that is known only by its address.
pub fn image_at(start: &In<u8>) -> Result<&[u8]> {
    if !Image::is_binary(|index| start.at(index).ok()) {
        return Ok(start.c_string()?.to_bytes());
    }
    let length = redden_sass::image_size(|length| start.bytes(length).unwrap_or_default());
    start.bytes(length.ok_or(Status::INVALID_IMAGE)?)
}

/// Looks through the record with which nvcc wraps a fatbin.
pub fn unwrapped(start: In<u8>) -> Result<In<u8>> {
    const WRAPPER_MAGIC: [u8; 4] = 0x4662_43B1_u32.to_le_bytes();
    let is_wrapper = (0..4).all(|index| start.at(index) == Ok(WRAPPER_MAGIC[index]));
    if is_wrapper { start.cast::<In<u8>>().at(1) } else { Ok(start) }
}

fn load(handle: Out<Handle>, source: String, bytes: Vec<u8>) -> Result<()> {
    primary_contexts()?;
    handle.set_with(|| {
        let library = Library::add(Handle::fresh(), source, bytes);
        library.image().map(|_| library.handle).map_err(|error| {
            let _ = Library::remove(library.handle);
            fail(Status::of(&error), error)
        })
    })
}

fn load_data(handle: Out<Handle>, image: In<u8>) -> Result<()> {
    load(handle, "a module in memory".into(), image_at(&unwrapped(image)?)?.to_vec())
}

fn load_file(handle: Out<Handle>, path: In<u8>) -> Result<()> {
    let path = Path::new(OsStr::from_bytes(path.c_string()?.to_bytes()));
    load(handle, path.display().to_string(), std::fs::read(path).map_err(|_| Status::FILE_NOT_FOUND)?)
}

fn image_of(library: Handle) -> Result<std::sync::Arc<Image>> {
    LIBRARIES.get(library)?.image().map_err(|error| fail(Status::of(&error), error))
}

fn list_kernels(handles: Out<Handle>, capacity: u32, library: Handle) -> Result<()> {
    let (image, library) = (image_of(library)?, LIBRARIES.get(library)?);
    let functions = image.kernel_names().take(capacity as usize).map(|name| library.function(name).handle);
    handles.set_all(&functions.collect::<Vec<_>>())
}

entry_points! { "Modules and libraries":
    /// Takes a cubin or fatbin, or PTX if ptxas is installed. Compiler options are not passed on.
    cuModuleLoadData | cuModuleLoadDataEx | cuModuleLoadFatBinary(module: Out<Handle>, image: In<u8>) {
        Context::current().and_then(|_| load_data(module, image))
    }
    cuModuleLoad(module: Out<Handle>, path: In<u8>) { Context::current().and_then(|_| load_file(module, path)) }
    cuLibraryLoadData | cudaLibraryLoadData(library: Out<Handle>, image: In<u8>) { load_data(library, image) }
    cuLibraryLoadFromFile | cudaLibraryLoadFromFile(library: Out<Handle>, path: In<u8>) {
        load_file(library, path)
    }
    cuModuleUnload | cuLibraryUnload | cudaLibraryUnload(library: Handle) { Library::remove(library) }
    cuLibraryGetModule(module: Out<Handle>, library: Handle) { module.set(LIBRARIES.get(library)?.handle) }
    cuModuleGetLoadingMode(mode: Out<u32>) {
        const LAZY: u32 = 2;
        mode.set(LAZY)
    }
    cuModuleGetFunction | cuLibraryGetKernel | cudaLibraryGetKernel(
        function: Out<Handle>, library: Handle, name: In<u8>
    ) {
        let name = name.text()?;
        Status::NOT_FOUND.unless(image_of(library)?.kernel(&name).is_some())?;
        function.set(LIBRARIES.get(library)?.function(&name).handle)
    }
    cuModuleGetFunctionCount | cuLibraryGetKernelCount | cudaLibraryGetKernelCount(
        count: Out<u32>, library: Handle
    ) {
        count.set(image_of(library)?.kernel_names().count() as u32)
    }
    cuModuleEnumerateFunctions | cuLibraryEnumerateKernels | cudaLibraryEnumerateKernels(
        handles: Out<Handle>, capacity: u32, library: Handle
    ) {
        list_kernels(handles, capacity, library)
    }
    cuModuleGetGlobal_v2 | cuLibraryGetGlobal | cuLibraryGetManaged | cudaLibraryGetGlobal
        | cudaLibraryGetManaged(address: Out<u64>, size: Out<usize>, library: Handle, name: In<u8>) {
        let variable = LIBRARIES.get(library)?.module(Context::current()?)?.variable(&name.text()?)?;
        address.set_if_wanted(variable.0);
        size.set_if_wanted(variable.1);
        Ok(())
    }
}
