//! One of ROCm's libraries, which is loaded when it is first needed.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use redden_abi::{Result, Status};
use redden_runtime::library::lock;
use rustc_hash::FxHashMap;

use super::lanes::Lanes;

/// The most parameters of any function that is called, apart from floats.
const MOST_WORDS: usize = 30;

pub struct Package {
    /// As AMD spells it. In lower case, it is the name of AMD's package.
    pub title: &'static str,
    /// Its soname beside HIP 6, and beside HIP 7 and later.
    files: [&'static str; 2],
    pub(super) lifecycle: Lifecycle,
    loaded: OnceLock<Result<Library>>,
    symbols: Mutex<Option<FxHashMap<&'static str, Option<usize>>>>,
    pub(super) lanes: Lanes,
}

/// The functions that look after a library's handle. Those that it lacks are empty.
#[derive(Clone, Copy)]
pub struct Lifecycle {
    pub create: &'static str,
    pub destroy: &'static str,
    pub set_stream: &'static str,
    pub set_pointer_mode: &'static str,
}

/// The folder and the soname's number of the HIP that the device has loaded, unless that is redden's own.
fn loaded_hip() -> Option<(PathBuf, u32)> {
    [7, 6].into_iter().find_map(|major| {
        // SAFETY: it loads nothing. The loader keeps the name that it gives for as long as the library stays.
        let path = unsafe {
            let hip =
                Library::open(Some(format!("libamdhip64.so.{major}")), RTLD_NOW | libc::RTLD_NOLOAD).ok()?;
            let mut found: libc::Dl_info = std::mem::zeroed();
            let is_found = libc::dladdr(hip.get::<*const ()>(b"hipInit").ok()?.into_raw(), &mut found) != 0;
            let is_ours = hip.get::<*const ()>(b"redden_hip_hipInit").is_ok();
            (is_found && !is_ours)
                .then(|| Path::new(OsStr::from_bytes(CStr::from_ptr(found.dli_fname).to_bytes())))?
        };
        Some((path.parent()?.to_owned(), major))
    })
}

impl Package {
    pub const fn new(title: &'static str, files: [&'static str; 2], lifecycle: Lifecycle) -> Self {
        Self {
            title,
            files,
            lifecycle,
            loaded: OnceLock::new(),
            symbols: Mutex::new(None),
            lanes: Lanes::new(),
        }
    }

    /// Two releases of ROCm must not meet in one process, so on a GPU only the one beside its HIP will do.
    fn candidates(&self) -> Vec<PathBuf> {
        if let Some((folder, major)) = loaded_hip() {
            return vec![folder.join(self.files[usize::from(major > 6)])];
        }
        let chosen = redden_cache::path_variable("ROCM_PATH").map(|root| root.join("lib"));
        let folders = chosen.into_iter().chain([PathBuf::new(), "/opt/rocm/lib".into()]);
        folders.flat_map(|folder| [1, 0].map(|release| folder.join(self.files[release]))).collect()
    }

    fn open(&self) -> Result<Library> {
        let (candidates, mut cause) = (self.candidates(), None);
        for path in &candidates {
            // SAFETY: the path names one of ROCm's libraries, which is made to be loaded this way.
            match unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) } {
                Ok(library) => return Ok(library),
                Err(error) if path.exists() || cause.is_none() => cause = Some(error),
                Err(_) => {}
            }
        }
        let (title, package) = (self.title, self.title.to_lowercase());
        let cause = cause.map(|cause| cause.to_string()).unwrap_or_default();
        let amds = if package == "miopen" { "miopen-hip" } else { &package };
        let remedy = format!("install ROCm's package {amds}, which Debian and Ubuntu call lib{package}-dev");
        Err(Status::NOT_INITIALIZED.because(format_args!("it needs {title} ({cause}); {remedy}")).refusal())
    }

    pub fn load(&self) -> Result<()> {
        self.loaded.get_or_init(|| self.open()).as_ref().map(drop).map_err(Clone::clone)
    }

    /// The first of these that this release has.
    fn address(&self, names: &[&'static str]) -> Result<usize> {
        let library = self.loaded.get_or_init(|| self.open()).as_ref().map_err(Clone::clone)?;
        let mut symbols = lock(&self.symbols);
        let look_up = |name: &str| {
            // SAFETY: only the address is taken.
            unsafe { library.get::<*const ()>(name.as_bytes()) }.ok().map(|it| it.into_raw() as usize)
        };
        let found = names
            .iter()
            .find_map(|&name| *symbols.get_or_insert_default().entry(name).or_insert_with(|| look_up(name)));
        found.ok_or_else(|| {
            Status::NOT_SUPPORTED.because(format_args!("this {} lacks {}", self.title, names.join(" and ")))
        })
    }

    /// Calls the first of `names` that this release has, and gives its status.
    ///
    /// # Safety
    /// `words` are the function's integers and pointers, and `floats` the bits of its floats, each in their order.
    pub unsafe fn invoke(&self, names: &[&'static str], words: &[u64], floats: &[u64]) -> Result<i32> {
        /// Those that go on the stack. A function never looks at more arguments than it takes.
        #[repr(C)]
        struct Spilt([u64; MOST_WORDS - 6]);
        type Any = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64, f64, f64, f64, f64, Spilt) -> i32;

        Status::NOT_SUPPORTED.unless(words.len() <= MOST_WORDS && floats.len() <= 4)?;
        let word = |index: usize| words.get(index).copied().unwrap_or(0);
        let [a, b, c, d, e, f] = std::array::from_fn(word);
        let [w, x, y, z] =
            std::array::from_fn(|index| f64::from_bits(floats.get(index).copied().unwrap_or(0)));
        let rest = Spilt(std::array::from_fn(|index| word(6 + index)));
        // SAFETY: the caller's promise. The System V convention passes integers and floats independently.
        Ok(unsafe {
            std::mem::transmute::<usize, Any>(self.address(names)?)(a, b, c, d, e, f, w, x, y, z, rest)
        })
    }

    /// For hand-written calls, whose arguments have been checked: any failure means that ROCm cannot do it.
    ///
    /// # Safety
    /// As for [`Self::invoke`].
    pub unsafe fn call(&self, name: &'static str, words: &[u64]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.call_with_floats(name, words, &[]) }
    }

    /// # Safety
    /// As for [`Self::invoke`].
    pub unsafe fn call_with_floats(&self, name: &'static str, words: &[u64], floats: &[f64]) -> Result<()> {
        let floats = Vec::from_iter(floats.iter().map(|float| float.to_bits()));
        // SAFETY: the caller's promise.
        match unsafe { self.invoke(&[name], words, &floats)? } {
            0 => Ok(()),
            status => Err(Status::NOT_SUPPORTED.because(format_args!("{name} gave the status {status}"))),
        }
    }
}
