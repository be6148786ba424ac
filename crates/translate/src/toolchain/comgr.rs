//! ROCm's own compiler library, `libamd_comgr`, so that a machine with ROCm needs no other LLVM.

use super::{Emit, LLVM_OPTIONS, ToolchainError};
use crate::Target;
use libloading::Library;
use std::{
    env,
    ffi::{CStr, CString},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

/// Data, a set of data, or the settings of an action.
type Handle = u64;
type Status = u32;

const LOG: u32 = 5;

/// One step of a compilation: the library's numbers for the action and for the kind of data that it yields.
#[derive(Clone, Copy)]
struct Step {
    action: u32,
    yields: u32,
}

/// The library takes IR as text under the kind that it has for bitcode.
const BITCODE: u32 = 6;
const TO_RELOCATABLE: Step = Step { action: 6, yields: 7 };
const TO_ASSEMBLY: Step = Step { action: 7, yields: 1 };
const LINK: Step = Step { action: 9, yields: 8 };

#[derive(Clone, Debug)]
pub(super) struct Comgr {
    path: PathBuf,
    /// Loaded on first use, which a warm cache spares.
    library: Arc<OnceLock<Result<&'static Library, String>>>,
}

macro_rules! inferred {
    ($argument:expr) => {
        _
    };
}

/// Calls a function of the library. Its parameters' types are taken from the arguments.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr),*)) => {{
        let name = concat!("amd_comgr_", stringify!($name));
        let function = $library.get::<unsafe extern "C" fn($(inferred!($argument)),*) -> Status>(name.as_bytes());
        match function.map_err(|error| error.to_string())?($($argument),*) {
            0 => Ok(()),
            status => Err(format!("{name} ended with status {status}")),
        }
    }};
}

/// Before 2.8, the LLVM inside is too old for redden's IR. The version shows in the file's real name.
fn is_recent(path: &Path) -> bool {
    let Ok(real) = fs::canonicalize(path) else { return false };
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    let minor =
        name.strip_prefix("libamd_comgr.so.2.").and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
    minor.is_none_or(|minor| minor >= 8)
}

impl Comgr {
    /// The library that `REDDEN_COMGR` names, or else that of the installed ROCm.
    pub(super) fn find() -> Option<Self> {
        let rocm = PathBuf::from(env::var_os("ROCM_PATH").unwrap_or_else(|| "/opt/rocm".into()));
        let folders = [&rocm.join("lib"), Path::new("/usr/lib/x86_64-linux-gnu"), Path::new("/usr/lib64")];
        let mut installed =
            folders.iter().flat_map(|folder| [3, 2].map(|v| folder.join(format!("libamd_comgr.so.{v}"))));
        let path = env::var_os("REDDEN_COMGR")
            .map(PathBuf::from)
            .or_else(|| installed.find(|path| is_recent(path)))?;
        Some(Self { path: fs::canonicalize(&path).unwrap_or(path), library: Arc::default() })
    }

    pub(super) fn identity(&self) -> String {
        super::file_identity(&self.path)
    }

    fn failure(&self, said: String) -> ToolchainError {
        ToolchainError::Failed { tool: self.path.display().to_string(), said }
    }

    fn library(&self) -> Result<&'static Library, ToolchainError> {
        let loaded = self.library.get_or_init(|| {
            // SAFETY: the library is made to be loaded at run time. LLVM cannot be unloaded, so it is leaked.
            let library = unsafe { Library::new(&self.path) };
            library.map(|library| &*Box::leak(Box::new(library))).map_err(|error| error.to_string())
        });
        loaded.clone().map_err(|said| self.failure(said))
    }

    pub(super) fn version(&self) -> Result<String, ToolchainError> {
        let (mut major, mut minor) = (0, 0);
        // SAFETY: the type is that of the library's header.
        unsafe {
            let function =
                self.library()?.get::<unsafe extern "C" fn(*mut usize, *mut usize)>(b"amd_comgr_get_version");
            function.map_err(|error| self.failure(error.to_string()))?(&mut major, &mut minor);
        }
        Ok(format!("libamd_comgr {major}.{minor} ({})", self.path.display()))
    }

    pub(super) fn compile(&self, llvm: &str, target: Target, emit: Emit) -> Result<Vec<u8>, ToolchainError> {
        let session = Session { library: self.library()?, target };
        let fixed = [
            "-O3",
            "-w",
            "-fno-vectorize",
            "-fno-slp-vectorize",
            "-fno-unroll-loops",
            "-mcode-object-version=5",
        ];
        let options: Vec<_> =
            fixed.into_iter().chain(LLVM_OPTIONS.iter().flat_map(|option| ["-mllvm", option])).collect();
        let source = (BITCODE, c"redden.ll", llvm.as_bytes());
        match emit {
            Emit::Assembly => session.run(TO_ASSEMBLY, source, &options),
            Emit::CodeObject => session.run(TO_RELOCATABLE, source, &options).and_then(|object| {
                // What a listing lacks stays undefined, for the loader to refuse.
                session.run(LINK, (TO_RELOCATABLE.yields, c"redden.o", &object), &["-z", "undefs"])
            }),
        }
        .map_err(|said| self.failure(said))
    }
}

struct Session {
    library: &'static Library,
    target: Target,
}

/// Something that the library made, and the function that gives it back.
struct Owned<'a> {
    library: &'a Library,
    release: &'static str,
    handle: Handle,
}

impl Drop for Owned<'_> {
    fn drop(&mut self) {
        // SAFETY: each such function takes one handle, which is this library's or still zero, and checks it.
        let _ = unsafe {
            let release = self.library.get::<unsafe extern "C" fn(Handle) -> Status>(self.release.as_bytes());
            release.map(|release| release(self.handle))
        };
    }
}

impl Session {
    fn slot(&self, release: &'static str) -> Owned<'_> {
        Owned { library: self.library, release, handle: 0 }
    }

    /// `input` is its kind, its name and its bytes.
    fn run(&self, step: Step, input: (u32, &CStr, &[u8]), options: &[&str]) -> Result<Vec<u8>, String> {
        let c_string = |text: &str| CString::new(text).map_err(|error| error.to_string());
        let isa = c_string(&format!("{}--{}", self.target.triple(), self.target))?;
        let options = options.iter().map(|option| c_string(option)).collect::<Result<Vec<_>, _>>()?;
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let (library, (kind, name, bytes)) = (self.library, input);
        let [mut inputs, mut outputs] = ["amd_comgr_destroy_data_set"; 2].map(|release| self.slot(release));
        let (mut data, mut info) =
            (self.slot("amd_comgr_release_data"), self.slot("amd_comgr_destroy_action_info"));
        // SAFETY: the types are those of the library's header, and it copies what the pointers point at.
        let outcome = unsafe {
            call!(library, create_data(kind, &raw mut data.handle))?;
            call!(library, set_data(data.handle, bytes.len(), bytes.as_ptr()))?;
            call!(library, set_data_name(data.handle, name.as_ptr()))?;
            call!(library, create_data_set(&raw mut inputs.handle))?;
            call!(library, create_data_set(&raw mut outputs.handle))?;
            call!(library, data_set_add(inputs.handle, data.handle))?;
            call!(library, create_action_info(&raw mut info.handle))?;
            let info = info.handle;
            call!(library, action_info_set_isa_name(info, isa.as_ptr()))?;
            call!(library, action_info_set_logging(info, true))?;
            call!(library, action_info_set_option_list(info, options.as_ptr(), options.len()))?;
            call!(library, do_action(step.action, info, inputs.handle, outputs.handle))
        };
        outcome.map_err(|failure| {
            let log = self.first(&outputs, LOG).unwrap_or_default();
            String::from_utf8_lossy(&log)
                .lines()
                .find(|line| line.contains("error"))
                .map_or(failure, String::from)
        })?;
        self.first(&outputs, step.yields)
    }

    fn first(&self, set: &Owned, kind: u32) -> Result<Vec<u8>, String> {
        let (library, mut data, mut size) = (self.library, self.slot("amd_comgr_release_data"), 0_usize);
        // SAFETY: the types are those of the library's header, and the buffer has the size that it asked for.
        unsafe {
            call!(library, action_data_get_data(set.handle, kind, 0_usize, &raw mut data.handle))?;
            call!(library, get_data(data.handle, &raw mut size, std::ptr::null_mut::<u8>()))?;
            let mut bytes = vec![0_u8; size];
            call!(library, get_data(data.handle, &raw mut size, bytes.as_mut_ptr()))?;
            Ok(bytes)
        }
    }
}
