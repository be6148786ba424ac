//! A vendor's library, and the functions that are taken from it.

use std::path::Path;

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use redden_abi::Signature;
use redden_device::{Error, Result};

/// A function of the library, which remembers its name for messages.
#[derive(Clone, Copy)]
pub struct Function<F> {
    pub name: &'static str,
    pub call: F,
}

/// Calls a [`Function`], and gives `Result<()>`.
macro_rules! call {
    ($driver:expr, $function:expr $(, $argument:expr)* $(,)?) => {
        $driver.check($function.name, ($function.call)($($argument),*))
    };
}
pub(crate) use call;

/// A library that stays loaded, because its threads and exit handlers outlive any use of it.
pub struct Loaded(&'static Library);

impl From<Library> for Loaded {
    fn from(library: Library) -> Self {
        Self(Box::leak(Box::new(library)))
    }
}

impl Loaded {
    pub fn open(path: &Path, flags: i32) -> std::result::Result<Self, libloading::Error> {
        // SAFETY: the path names a GPU driver's library, which is made to be loaded this way.
        unsafe { Library::open(Some(path), RTLD_NOW | RTLD_LOCAL | flags) }.map(Self::from)
    }

    /// # Safety
    /// `F` is the function's real type.
    pub unsafe fn function<F: Copy>(&self, name: &'static str) -> Result<Function<F>> {
        // SAFETY: the caller's promise.
        let found = unsafe { self.0.get::<F>(name.as_bytes()) };
        found
            .map(|symbol| Function { name, call: *symbol })
            .map_err(|error| Error::Unavailable(error.to_string()))
    }
}

/// A function that redden calls, for the test that holds it against the headers.
pub struct Import {
    /// Its name in each library that has it.
    pub names: &'static [&'static str],
    pub signature: Signature,
}

/// Declares a structure of functions that return a status. Each has a name in each of the libraries that may be bound.
macro_rules! imports {
    ($(#[$meta:meta])* $table:ident { $($field:ident: $($name:literal)+ ($($parameter:ty),*);)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy)]
        pub struct $table {
            $(pub $field: $crate::library::Function<unsafe extern "C" fn($($parameter),*) -> redden_abi::Status>,)*
        }

        impl $table {
            pub const IMPORTS: &[$crate::library::Import] = &[$($crate::library::Import {
                names: &[$($name),+],
                signature: redden_abi::Signature {
                    parameters: &[$(<$parameter as redden_abi::CType>::SHAPE),*],
                    result: <redden_abi::Status as redden_abi::CType>::SHAPE,
                },
            }),*];

            /// `column` says which of its names each function has in this library.
            fn bind(library: &$crate::library::Loaded, column: usize) -> redden_device::Result<Self> {
                // SAFETY: the types are those of the vendors' headers, as the runtime's `headers` test checks.
                unsafe { Ok(Self { $($field: library.function([$($name),+][column])?,)* }) }
            }
        }
    };
}
pub(crate) use imports;
