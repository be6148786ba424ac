//! A stand-in for `libamdhip64`, on which the HIP device is tested where there is no AMD GPU.
//!
//! The HIP functions are in `hip.cpp`, which a test compiles against HIP's real headers, so that every
//! signature, layout and flag comes from there. This library is what that file runs kernels on. A failure
//! here aborts the test.

use std::ffi::{CStr, c_char};
use std::sync::LazyLock;

use redden_emulator::{CodeObject, FaultKind, Launch, Module, Options};
use redden_memory::Memory;

pub const HIP_SOURCE: &str = concat!(include_str!("hip.cpp"), include_str!("sharing.cpp"));

static MEMORY: LazyLock<Memory> = LazyLock::new(Memory::new);

/// A launch whose arguments have been copied.
struct Queued {
    module: &'static Module,
    kernel: String,
    /// Grid, block, dynamic LDS, and whether it is cooperative.
    shape: [u32; 8],
    arguments: Vec<u8>,
}

#[unsafe(no_mangle)]
extern "C" fn engine_allocate(size: u64) -> u64 {
    MEMORY.allocate(size).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn engine_put_in_host(address: u64) -> bool {
    MEMORY.set_remote(address).is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn engine_register(address: *mut u8, size: u64, is_read_only: bool) -> bool {
    // SAFETY: `hip.cpp` keeps the memory until it has freed it here.
    unsafe { MEMORY.register(address, size, is_read_only) }.is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn engine_free(address: u64) -> bool {
    MEMORY.free(address).is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn engine_load(bytes: *const u8, size: usize, chip: *const c_char) -> Option<&'static Module> {
    // SAFETY: `hip.cpp` passes a whole file and a C string.
    let (bytes, chip) = unsafe { (std::slice::from_raw_parts(bytes, size), CStr::from_ptr(chip)) };
    let code = CodeObject::parse(bytes).ok().filter(|code| chip.to_str() == Ok(code.processor()))?;
    Some(Box::leak(Box::new(Module::load(&code, &MEMORY).ok()?)))
}

/// Gives the address, or 0.
#[unsafe(no_mangle)]
extern "C" fn engine_global(module: &Module, name: *const c_char, size: &mut u64) -> u64 {
    // SAFETY: `hip.cpp` passes a C string.
    let place = module.global(&unsafe { CStr::from_ptr(name) }.to_string_lossy()).unwrap_or(0..0);
    *size = place.end - place.start;
    place.start
}

/// Copies each argument by the offset and size in the code object's metadata, as HIP does.
#[unsafe(no_mangle)]
extern "C" fn engine_queue(
    module: &'static Module,
    kernel: *const c_char,
    shape: &[u32; 8],
    parameters: *const *const u8,
) -> Option<Box<Queued>> {
    // SAFETY: `hip.cpp` passes a C string.
    let kernel = module.code_object().kernel(unsafe { CStr::from_ptr(kernel) }.to_str().ok()?)?;
    if shape[3..6].iter().product::<u32>() > kernel.max_block_size {
        return None;
    }
    let mut arguments = Vec::new();
    for (index, argument) in kernel.arguments.iter().filter(|argument| !argument.kind.is_hidden()).enumerate()
    {
        arguments.resize(argument.offset as usize, 0);
        // SAFETY: `hipModuleLaunchKernel` asks its caller for a pointer to each argument.
        arguments
            .extend(unsafe { std::slice::from_raw_parts(*parameters.add(index), argument.size as usize) });
    }
    Some(Box::new(Queued { module, kernel: kernel.name.clone(), shape: *shape, arguments }))
}

#[repr(C)]
enum Outcome {
    Finished,
    Faulted,
    /// It is polling memory that nothing else writes, and may be run again once the host has.
    WaitsForHost,
}

/// Of a grid that is wider than this, only so many blocks of each row run.
const MOST_BLOCKS: u32 = 1 << 12;

#[unsafe(no_mangle)]
extern "C" fn engine_run(queued: &Queued) -> Outcome {
    let [gx, gy, gz, bx, by, bz, dynamic_lds, cooperative] = queued.shape;
    let (grid, block, arguments) = ([gx.min(MOST_BLOCKS), gy, gz], [bx, by, bz], &queued.arguments);
    let launch =
        Launch { grid, block, remainders: [0; 3], dynamic_lds, arguments, cooperative: cooperative != 0 };
    let options = Options { checks_remote_atomics: true, ..Options::default() };
    match queued.module.launch(&MEMORY, &queued.kernel, &launch, &options) {
        Ok(_) => Outcome::Finished,
        Err(fault) if fault.kind == FaultKind::Deadlock => Outcome::WaitsForHost,
        Err(fault) => {
            eprintln!("{fault}");
            Outcome::Faulted
        }
    }
}
