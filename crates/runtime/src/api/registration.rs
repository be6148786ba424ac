//! The calls that nvcc and clang write into a program's host code.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use super::modules::{image_at, unwrapped};
use crate::context::Context;
use crate::entry::{fail, unsupported};
use crate::ffi::{Dim3, In, Out, PointerSlot};
use crate::handles::{Handle, lock};
use crate::library::{FUNCTIONS, LIBRARIES, Library, VARIABLES};
use crate::redirect;
use crate::status::{Result, Status};

type Configuration = (Dim3, Dim3, usize, Handle);

thread_local! {
    /// What stands between `<<<` and `>>>`. It nests, because an argument may itself launch a kernel.
    static CONFIGURATIONS: RefCell<ManuallyDrop<Vec<Configuration>>> =
        const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

fn register(wrapper: In<u8>) -> Result<Handle> {
    let start = unwrapped(wrapper)?;
    let bytes = image_at(&start)?;
    // SAFETY: a fatbin stays mapped until it is unregistered, after which its library does not read it.
    let bytes: &'static [u8] = unsafe { std::slice::from_raw_parts(bytes.as_ptr(), bytes.len()) };
    // Host code takes the handle for a `void **`, and some of it looks inside.
    let handle = Handle(std::ptr::from_mut(Box::leak(Box::new(wrapper.address()))) as u64);
    Ok(Library::add(handle, redirect::file_at(wrapper.address()), bytes).handle)
}

entry_points! { "Calls that compilers generate":
    __cudaRegisterFatBinary / __hipRegisterFatBinary(wrapper: In<u8>) -> Handle {
        let tell = |status| fail(status, "the program's GPU code has a damaged header");
        register(wrapper).map_err(tell).unwrap_or_default()
    }
    __cudaRegisterFatBinaryEnd(library: Handle) { LIBRARIES.get(library).map(drop) }
    __cudaUnregisterFatBinary / __hipUnregisterFatBinary(library: Handle) { Library::remove(library) }
    __cudaRegisterFunction / __hipRegisterFunction(
        library: Handle, stub: Handle, _device_stub: usize, name: In<u8>
    ) {
        let function = LIBRARIES.get(library)?.function(&name.text()?);
        function.stub.get_or_init(|| stub);
        FUNCTIONS.put(stub, function);
        Ok(())
    }
    __cudaRegisterVar / __hipRegisterSurface | __hipRegisterTexture | __hipRegisterVar(
        library: Handle, shadow: Handle, _device_shadow: usize, name: In<u8>
    ) {
        VARIABLES.put(shadow, (LIBRARIES.get(library)?, name.text()?));
        Ok(())
    }
    __cudaRegisterManagedVar(library: Handle, slot: PointerSlot, _device_shadow: usize, name: In<u8>) {
        lock(&LIBRARIES.get(library)?.managed).push((name.text()?, slot));
        Ok(())
    }
    __cudaInitModule(library: Handle) -> bool {
        Context::current().and_then(|context| LIBRARIES.get(library)?.module(context)).is_ok()
    }
    /// Refused.
    __cudaRegisterHostVar | __cudaRegisterUnifiedTable() {
        unsupported("host variables and unified function pointers in kernels")
    }
    __cudaPushCallConfiguration / __hipPushCallConfiguration(
        grid: Dim3, block: Dim3, dynamic_shared: usize, stream: Handle
    ) {
        CONFIGURATIONS.with_borrow_mut(|stack| stack.push((grid, block, dynamic_shared, stream)));
        Ok(())
    }
    __cudaPopCallConfiguration / __hipPopCallConfiguration(
        grid: Out<Dim3>, block: Out<Dim3>, dynamic_shared: Out<usize>, stream: Out<Handle>
    ) {
        let top = CONFIGURATIONS.with_borrow_mut(|stack| stack.pop()).ok_or(Status::MISSING_CONFIGURATION)?;
        grid.set(top.0).and(block.set(top.1)).and(dynamic_shared.set(top.2)).and(stream.set(top.3))
    }
}
