//! Makes a statically linked cudart call this library instead, by overwriting the start of each of its
//! functions.
//!
//! That must happen before an object's constructors register its kernels, also for objects that the loader
//! initialises before this one and for those opened later with `dlopen`. The C start-up code of every object
//! calls `__gmon_start__`, if anything defines it, ahead of the constructors; so that is the hook.

mod early_file;
mod memo;

use std::collections::HashMap;
use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use redden_host::{HostObject, Linkage};

use self::early_file::{EarlyFile, checked};
use self::memo::EarlyMemo;
use crate::handles::lock;
use crate::process::{Release, objects, say, unserved};

#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
compile_error!("redden's runtime patches x86-64 Linux programs only");

/// Objects already dealt with, by load address and name.
static SEEN: Mutex<Vec<LoadedObject>> = Mutex::new(Vec::new());

/// For a program that defines `__gmon_start__` itself, as one built with `-pg` does.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = __gmon_start__;

#[unsafe(no_mangle)]
extern "C" fn __gmon_start__() {
    let _ = std::panic::catch_unwind(|| {
        let (mut seen, loaded) = (lock(&SEEN), loaded_objects());
        for object in loaded.iter().filter(|object| object.bias != objects::own_object() as u64) {
            if !seen.contains(object) || object.was_reloaded() {
                unserved::remove(object.headers);
                object.examine().unwrap_or_else(|reason| unserved::add(object.headers, reason));
            }
        }
        *seen = loaded;
    });
}

/// The address of one patched function of each patched object, by load address.
static PATCHED: Mutex<Vec<(u64, u64)>> = Mutex::new(Vec::new());

/// `movabs rax, target; jmp rax`. No entry point takes variable arguments, so RAX is free.
const JUMP_BYTES: usize = 12;
const JUMP_START: [u8; 2] = [0x48, 0xb8];
const JUMP_END: [u8; 2] = [0xff, 0xe0];

#[derive(PartialEq)]
struct LoadedObject {
    /// What the loader added to the file's addresses.
    bias: u64,
    /// The address of its program headers, which lie within it.
    headers: u64,
    name: PathBuf,
}

fn loaded_objects() -> Vec<LoadedObject> {
    extern "C" fn visit(info: *mut libc::dl_phdr_info, _: usize, objects: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid record with a name, and the pointer that `loaded_objects` gave it.
        unsafe {
            let name = OsStr::from_bytes(CStr::from_ptr((*info).dlpi_name).to_bytes());
            (*objects.cast::<Vec<LoadedObject>>()).push(LoadedObject {
                bias: (*info).dlpi_addr,
                headers: (*info).dlpi_phdr as u64,
                name: name.into(),
            });
        }
        0
    }
    let mut objects = Vec::new();
    // SAFETY: `visit` takes the pointer for what it is.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut objects).cast()) };
    objects
}

impl LoadedObject {
    fn file(&self) -> &Path {
        if self.name.as_os_str().is_empty() { Path::new("/proc/self/exe") } else { &self.name }
    }

    fn path(&self) -> PathBuf {
        self.file().canonicalize().unwrap_or_else(|_| self.file().to_owned())
    }

    /// Closed and opened again at the same address, which undoes the patches.
    fn was_reloaded(&self) -> bool {
        let patched = lock(&PATCHED);
        let probe = patched.iter().find(|(bias, _)| *bias == self.bias);
        // SAFETY: the same file is loaded at the same address as when this function of it was patched.
        probe.is_some_and(|(_, address)| unsafe { (*address as *const [u8; 2]).read() } != JUMP_START)
    }

    fn examine(&self) -> Result<(), String> {
        lock(&PATCHED).retain(|(bias, _)| *bias != self.bias);
        // What has no file, such as the kernel's own page of code, has no cudart either.
        let Some(object) =
            EarlyFile::open(self.file()).ok().and_then(|file| HostObject::read(file, &EarlyMemo))
        else {
            return Ok(());
        };
        if let Some(release) = Release::ALL.into_iter().find(|&it| Some(it as u32) == object.cuda_release) {
            release.note(self.headers);
        }
        if !object.has_sections {
            return Err(
                "it has lost its section headers, so a cudart in it cannot be found; use the whole file"
                    .into(),
            );
        }
        if let Some(obstacle) = object.own_obstacle() {
            return Err(obstacle);
        }
        let Linkage::Static(functions) = object.linkage else { return Ok(()) };
        if !is_in_global_scope() {
            stop_as_too_late(&self.path());
        }
        let ours: HashMap<_, _> =
            crate::api::exported().map(|entry| (entry.call.name, entry.address as u64)).collect();
        let mut jumps = Vec::new();
        for function in functions {
            match ours.get(function.name.as_str()) {
                Some(_) if function.room < JUMP_BYTES as u64 => {
                    return Err(format!("{} is too short to redirect", function.name));
                }
                Some(&target) => jumps.push((self.bias.wrapping_add(function.address), target)),
                None => {}
            }
        }
        // SAFETY: these are functions of a loaded object, with room for a jump, and none of its code has run
        // yet.
        unsafe { write_jumps(&jumps) }
            .map_err(|error| format!("cannot redirect its static cudart: {error}"))?;
        lock(&PATCHED).extend(jumps.first().map(|&(address, _)| (self.bias, address)));
        Ok(())
    }
}

/// Only then has every object called the hook. Otherwise a cudart that is running has opened this library as its driver.
fn is_in_global_scope() -> bool {
    // SAFETY: with no name, dlopen gives the handle of the global scope. The symbol is not used.
    unsafe {
        !libc::dlsym(libc::dlopen(std::ptr::null(), libc::RTLD_LAZY), c"redden_hip_hipInit".as_ptr())
            .is_null()
    }
}

/// That cudart has the program's kernels, and can do nothing with them.
fn stop_as_too_late(object: &Path) -> ! {
    say(format_args!(
        "error: {} has a static cudart, and was started without redden's runtime in LD_PRELOAD; whatever starts it \
         must add to that variable instead of replacing it, or start it with `redden run`",
        object.display()
    ));
    // SAFETY: the first flushes every stream. The program's exit handlers would call the cudart that is running.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(1)
    }
}

/// # Safety
/// Each first address starts a function of at least [`JUMP_BYTES`] that no thread is running.
unsafe fn write_jumps(jumps: &[(u64, u64)]) -> std::io::Result<()> {
    const PAGE: u64 = 4096;
    let addresses = || jumps.iter().map(|jump| jump.0);
    let (Some(first), Some(last)) = (addresses().min(), addresses().max()) else { return Ok(()) };
    let start = first / PAGE * PAGE;
    let length = (last - start) as usize + JUMP_BYTES;
    // SAFETY: the pages are code of one object, and stay readable and executable.
    let protect =
        |mode: c_int| checked(unsafe { libc::syscall(libc::SYS_mprotect, start, length, mode) }).map(drop);
    protect(libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC)?;
    for &(address, target) in jumps {
        let code = [&JUMP_START[..], &target.to_le_bytes(), &JUMP_END].concat();
        // SAFETY: the caller's promise, and the pages are writable now.
        unsafe { std::ptr::copy_nonoverlapping(code.as_ptr(), address as *mut u8, JUMP_BYTES) };
    }
    protect(libc::PROT_READ | libc::PROT_EXEC)
}
