//! What files need to know about each other.

use std::ops::BitOrAssign;

use rustc_hash::FxHashSet;

use super::own::Own;
use super::{Include, has_device_code, parse, vectors};
use crate::Platform;
use crate::encoding::Utf16;
use crate::syntax;

#[derive(Debug, Default)]
pub struct Survey {
    pub includes: Vec<Include>,
    /// The platform's names that it declares for purposes of its own.
    pub own: FxHashSet<String>,
    pub has_device_code: bool,
    /// Whether it includes a header of the platform that is being left.
    pub includes_platform: bool,
    pub traits: Traits,
}

/// What holds for a whole tree if it holds for one file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    /// It speaks of a default stream for each thread.
    pub per_thread_streams: bool,
    /// It names a type such as `float2`, on which all its files must agree.
    pub vector_types: bool,
    /// It defines CUDA's names as HIP's, so it has been made to build for AMD already.
    pub shim: bool,
    /// It includes `cublas.h`, whose functions take no handle.
    pub first_cublas: bool,
}

impl BitOrAssign for Traits {
    fn bitor_assign(&mut self, other: Self) {
        self.per_thread_streams |= other.per_thread_streams;
        self.vector_types |= other.vector_types;
        self.shim |= other.shim;
        self.first_cublas |= other.first_cublas;
    }
}

/// What a file gets from those that it is compiled with.
#[derive(Default)]
pub struct Inherited<'a> {
    own: Vec<&'a FxHashSet<String>>,
    pub traits: Traits,
}

impl<'a> FromIterator<&'a Survey> for Inherited<'a> {
    fn from_iter<I: IntoIterator<Item = &'a Survey>>(surveys: I) -> Self {
        let mut inherited = Self::default();
        for survey in surveys {
            inherited.own.extend((!survey.own.is_empty()).then_some(&survey.own));
            inherited.traits |= survey.traits;
        }
        inherited
    }
}

impl Inherited<'_> {
    /// With the traits of the file itself.
    pub fn beside(mut self, traits: Traits) -> Self {
        self.traits |= traits;
        self
    }

    pub fn declares(&self, name: &str) -> bool {
        self.own.iter().any(|names| names.contains(name))
    }
}

impl Survey {
    pub fn of_build_file(text: &[u8]) -> Self {
        let clues = ["per-thread", "PER_THREAD_DEFAULT", "cudaStreamPerThread"];
        let per_thread_streams =
            clues.iter().any(|clue| memchr::memmem::find(text, clue.as_bytes()).is_some());
        Self { traits: Traits { per_thread_streams, ..Traits::default() }, ..Self::default() }
    }

    pub fn of(text: &[u8], to: Platform) -> Self {
        let decoded = Utf16::decode(text);
        let Ok(syntax) = parse(decoded.as_ref().map_or(text, |(_, text)| text.as_bytes())) else {
            return Self::default();
        };
        let includes =
            Vec::from_iter(syntax.directives().filter_map(|hash| Some(Include::at(hash, &syntax)?.0)));
        let own = Own::find(&syntax, &syntax::reach(&syntax, to), to);
        let includes_any = |name: &str| includes.iter().any(|include| include.name == name);
        let traits = Traits {
            vector_types: to == Platform::Hip && vectors::are_used(&syntax),
            shim: own.is_shim,
            first_cublas: includes_any("cublas.h") && !includes_any("cublas_v2.h"),
            ..Self::of_build_file(syntax.text().as_bytes()).traits
        };
        Self {
            has_device_code: has_device_code(&syntax),
            includes_platform: includes.iter().any(|include| include.is_of(to.other())),
            own: own.global,
            includes,
            traits,
        }
    }
}
