//! The calls that nvcc and clang write into a program's host code.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use redden_abi::kernels::Dim3;
use redden_abi::{Handle, In, Out, PointerSlot, Result, Status, unsupported};

use super::boundary::tell;
use super::modules::{image_at, unwrapped};
use crate::handles::lock;
use crate::kernel::library::{FUNCTIONS, LIBRARIES, Library, VARIABLES};
use crate::process::objects::file_at;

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
    Ok(Library::add(handle, file_at(wrapper.address()), bytes).handle)
}

entry_points! { "Calls that compilers generate", |call|
    Runtime[__cudaRegisterFatBinary] Hip[__hipRegisterFatBinary]
    (wrapper: In<u8>) -> Handle {
        let damaged = |error: redden_abi::Error| error.status.because("the program's GPU code has a damaged header");
        register(wrapper).map_err(|error| tell(call, damaged(error))).unwrap_or_default()
    }
    Runtime[__cudaRegisterFatBinaryEnd]
    (library: Handle) { LIBRARIES.get(library).map(drop) }
    Runtime[__cudaUnregisterFatBinary] Hip[__hipUnregisterFatBinary]
    (library: Handle) { Library::remove(library) }
    Runtime[__cudaRegisterFunction] Hip[__hipRegisterFunction]
    (library: Handle, stub: Handle, _device_stub: usize, name: In<u8>) {
        let function = LIBRARIES.get(library)?.function(&name.text()?);
        function.stub.get_or_init(|| stub);
        FUNCTIONS.put(stub, function);
        Ok(())
    }
    Runtime[__cudaRegisterVar] Hip[__hipRegisterSurface, __hipRegisterTexture, __hipRegisterVar]
    (library: Handle, shadow: Handle, _device_shadow: usize, name: In<u8>) {
        VARIABLES.put(shadow, (LIBRARIES.get(library)?, name.text()?));
        Ok(())
    }
    Runtime[__cudaRegisterManagedVar]
    (library: Handle, slot: PointerSlot, _device_shadow: usize, name: In<u8>) {
        lock(&LIBRARIES.get(library)?.managed).push((name.text()?, slot));
        Ok(())
    }
    Runtime[__cudaInitModule]
    (library: Handle) -> bool {
        let module = call.context().and_then(|context| LIBRARIES.get(library)?.module(context));
        module.map_err(|error| tell(call, error)).is_ok()
    }
    /// Refused.
    Runtime[__cudaRegisterHostVar, __cudaRegisterUnifiedTable]
    () {
        unsupported("host variables and unified function pointers in kernels")
    }
    Runtime[__cudaPushCallConfiguration] Hip[__hipPushCallConfiguration]
    (grid: Dim3, block: Dim3, dynamic_shared: usize, stream: Handle) {
        CONFIGURATIONS.with_borrow_mut(|stack| stack.push((grid, block, dynamic_shared, stream)));
        Ok(())
    }
    Runtime[__cudaPopCallConfiguration] Hip[__hipPopCallConfiguration]
    (grid: Out<Dim3>, block: Out<Dim3>, dynamic_shared: Out<usize>, stream: Out<Handle>) {
        let top = CONFIGURATIONS.with_borrow_mut(|stack| stack.pop()).ok_or(Status::MISSING_CONFIGURATION)?;
        grid.set(top.0).and(block.set(top.1)).and(dynamic_shared.set(top.2)).and(stream.set(top.3))
    }
}
