//! Finds ROCm wherever it is installed, and keeps a process to one installation: two releases must not meet.

mod machine;
mod places;

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
pub use machine::Machine;
pub use places::{Installation, installations};

/// ROCm 7 to 10 have the first, and 6 the second.
const HIP: [&str; 2] = ["libamdhip64.so.7", "libamdhip64.so.6"];
/// HIP asks for these by name, and `LD_LIBRARY_PATH` might answer with another release's.
const UNDER_HIP: [&[&str]; 3] = [
    &["librocprofiler-register.so.0"],
    &["libhsa-runtime64.so.1"],
    &["libamd_comgr.so.3", "libamd_comgr.so.2"],
];

fn open(path: &Path, flags: i32) -> Result<Library, libloading::Error> {
    // SAFETY: the path names one of ROCm's libraries, which is made to be loaded this way.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL | flags) }
}

/// The HIP that this process has loaded, unless that is redden's own.
pub fn loaded_hip() -> Option<PathBuf> {
    HIP.into_iter().find_map(|name| {
        let hip = open(name.as_ref(), libc::RTLD_NOLOAD).ok()?;
        // SAFETY: only addresses are taken. The loader keeps the name that it gives for as long as the library stays.
        unsafe {
            let mut found: libc::Dl_info = std::mem::zeroed();
            let is_found = libc::dladdr(hip.get::<*const ()>(b"hipInit").ok()?.into_raw(), &mut found) != 0;
            let is_ours = hip.get::<*const ()>(b"redden_hip_hipInit").is_ok();
            (is_found && !is_ours)
                .then(|| OsStr::from_bytes(CStr::from_ptr(found.dli_fname).to_bytes()).into())
        }
    })
}

/// The first that is installed. If that one is broken no other is tried, since some of it has been loaded.
pub fn open_hip() -> Result<Library, String> {
    if let Some(path) = loaded_hip() {
        return open(&path, 0).map_err(|error| error.to_string());
    }
    for installation in installations() {
        if installation.is_on_loaders_path() {
            let Some(library) = HIP.iter().find_map(|name| open(name.as_ref(), 0).ok()) else { continue };
            return Ok(library);
        }
        if let Some(path) = installation.library(&HIP) {
            let needed = UNDER_HIP.iter().filter_map(|names| installation.library(names));
            // HIP itself will say what is wrong with one that does not load.
            let _held = Vec::from_iter(
                needed.filter_map(|path| open(&path, 0).ok()).map(std::mem::ManuallyDrop::new),
            );
            return open(&path, 0).map_err(|error| format!("{} cannot be loaded: {error}", path.display()));
        }
    }
    Err("ROCm's libamdhip64 was not found; install ROCm 6.3 or later, or set ROCM_PATH to where it is".into())
}

/// One of ROCm's other libraries, given its names beside HIP 7 and beside HIP 6. It comes from the installation of the HIP
/// that is loaded, or else from that of the first library that was.
pub fn open_library(names: [&str; 2]) -> Result<Library, String> {
    static CHOSEN: Mutex<Option<Installation>> = Mutex::new(None);
    let mut chosen = CHOSEN.lock().unwrap_or_else(PoisonError::into_inner);
    let (places, names) = match loaded_hip() {
        Some(hip) => {
            let is_old = hip.file_name().is_some_and(|name| name.as_bytes().starts_with(HIP[1].as_bytes()));
            (vec![Installation::around(hip.parent().unwrap_or(&hip))], &names[usize::from(is_old)..][..1])
        }
        None => (chosen.clone().map_or_else(installations, |known| vec![known]), &names[..]),
    };
    let mut cause = format!("{} is not installed", names.join(" or "));
    if let [only] = &places[..] {
        cause += &format!(" with the ROCm in use, in {only}");
    }
    for place in places {
        let found = match place.library(names) {
            Some(path) => Some(open(&path, 0).map_err(|error| error.to_string())?),
            None if place.is_on_loaders_path() => names.iter().find_map(|name| open(name.as_ref(), 0).ok()),
            None => None,
        };
        if let Some(library) = found {
            *chosen = Some(place);
            return Ok(library);
        }
    }
    Err(cause)
}
