//! One of ROCm's libraries, which is loaded when it is first needed.

use std::sync::{Mutex, OnceLock};

use libloading::os::unix::Library;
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

    fn open(&self) -> Result<Library> {
        redden_rocm::open_library([self.files[1], self.files[0]]).map_err(|cause| {
            let (title, package) = (self.title, self.title.to_lowercase());
            let amds = if package == "miopen" { "miopen-hip" } else { &package };
            let remedy =
                format!("install ROCm's package {amds}, which Debian and Ubuntu call lib{package}-dev");
            Status::NOT_INITIALIZED.because(format_args!("it needs {title} ({cause}); {remedy}")).refusal()
        })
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
