//! Passing a call of NVIDIA's on to its counterpart, as the table says.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use redden_abi::{Handle, In, Passed, Result, Status, unsupported};
use redden_runtime::Queue;
use redden_runtime::library::{is_device_memory, is_exiting, is_fresh};

use super::{Package, out, pointer};
use crate::table::{Function, Kind};
use crate::{Library, object, own};

/// Where results go that nobody reads.
pub(crate) static UNWANTED: AtomicU64 = AtomicU64::new(0);

/// ROCm's object for one of redden's. It lives as long as any captured call needs it.
pub struct Twin {
    pub raw: u64,
    package: &'static Package,
    destroy: &'static str,
}

impl Twin {
    /// Calls a function of ROCm's whose first parameter is where the object goes.
    ///
    /// # Safety
    /// `words` are its other arguments, and `destroy` takes just the object.
    pub unsafe fn create(
        package: &'static Package,
        [create, destroy]: [&'static str; 2],
        words: &[u64],
    ) -> Result<Self> {
        let mut raw = 0;
        // SAFETY: the caller's promise.
        unsafe { package.call(create, &[&[out(&mut raw)], words].concat())? };
        Ok(Self { raw, package, destroy })
    }

    /// The same, with the names and the arguments of NVIDIA's functions.
    ///
    /// # Safety
    /// As for `create`.
    pub unsafe fn forwarded(
        library: &'static Library,
        [create, destroy]: [&str; 2],
        words: &[u64],
    ) -> Result<Self> {
        let mut raw = 0;
        // SAFETY: the caller's promise.
        unsafe { configure(library, create, &[&[out(&mut raw)], words].concat())? };
        let destroy =
            library.table().functions.get(destroy).and_then(|function| function.counterparts.last());
        let (package, &destroy) = library.package.zip(destroy).ok_or(Status::NOT_SUPPORTED)?;
        Ok(Self { raw, package, destroy })
    }
}

impl Drop for Twin {
    fn drop(&mut self) {
        if !is_exiting() {
            // SAFETY: the promise of `create`.
            _ = unsafe { self.package.call(self.destroy, &[self.raw]) };
        }
    }
}

/// A call whose arguments are in ROCm's terms, but for the handle.
pub struct Forwarded {
    library: &'static Library,
    package: &'static Package,
    function: &'static Function,
    words: Vec<u64>,
    has_device_scalars: bool,
    /// Why ROCm cannot take it.
    obstacle: Option<redden_abi::Error>,
    twins: Vec<Arc<Twin>>,
    /// Copies of host scalars, by the number of their argument.
    scalars: Vec<(usize, [u64; 2])>,
}

impl Forwarded {
    pub(crate) fn new(
        library: &'static Library,
        function: &'static Function,
        words: Vec<u64>,
        has_device_scalars: bool,
    ) -> Result<Self> {
        let package = library.package.ok_or(Status::NOT_SUPPORTED)?;
        package.load()?;
        let (twins, scalars) = (Vec::new(), Vec::new());
        let mut forwarded =
            Self { library, package, function, words, has_device_scalars, obstacle: None, twins, scalars };
        for (index, &kind) in function.parameters.iter().enumerate() {
            match forwarded.convert(kind, forwarded.words[index]) {
                Ok(word) => forwarded.words[index] = word,
                Err(error) if error.status == Status::NOT_SUPPORTED => forwarded.obstacle = Some(error),
                Err(error) => return Err(error),
            }
        }
        Ok(forwarded)
    }

    fn convert(&mut self, kind: Kind, word: u64) -> Result<u64> {
        match kind {
            Kind::Work | Kind::WorkLength => Ok(0),
            Kind::Float => Ok((f64::from_bits(word) as f32).to_bits().into()),
            Kind::Enum(enumeration) => {
                let enumerators = self.library.table().enumerators(enumeration);
                let ours =
                    enumerators.iter().find(|it| it.number == word as i64).ok_or(Status::INVALID_VALUE)?;
                let lacking = || {
                    Status::NOT_SUPPORTED.because(format_args!("{} lacks {}", self.package.title, ours.name))
                };
                Ok(ours.in_rocm.ok_or_else(lacking)? as u64)
            }
            Kind::Object if is_fresh(Handle(word)) => {
                let Some(twin) = object::any(Handle(word))?.twin()? else { return Ok(0) };
                Ok(self.twins.push_mut(twin).raw)
            }
            _ => Ok(word),
        }
    }

    /// Makes it independent of the program's host memory, so that a graph can run it later. `known` are scalars whose
    /// sizes a row has worked out.
    pub(crate) fn keep(&mut self, known: &[Range<u64>]) -> Result<()> {
        for (index, (&kind, &word)) in self.function.parameters.iter().zip(&self.words).enumerate() {
            let known =
                known.iter().find(|range| range.start == word).map(|range| (range.end - word) as usize);
            let is_free = match (kind, known) {
                _ if word == 0 || word == UNWANTED.as_ptr() as u64 => true,
                (Kind::Scalar(_), _) if self.has_device_scalars => true,
                (Kind::Scalar(_) | Kind::Pointer, Some(bytes)) | (Kind::Scalar(Some(bytes)), None) => {
                    let mut copy = [0; 16];
                    // SAFETY: the program passed a scalar of this size.
                    copy[..bytes].copy_from_slice(unsafe { In::<u8>::passed(word) }.bytes(bytes)?);
                    let bits = u128::from_le_bytes(copy);
                    self.scalars.push((index, [bits as u64, (bits >> 64) as u64]));
                    true
                }
                (Kind::Scalar(None), None) => false,
                (Kind::Pointer, None) => is_device_memory(word),
                (Kind::Object, _) => self.twins.iter().any(|twin| twin.raw == word),
                _ => true,
            };
            if !is_free {
                return unsupported(format_args!(
                    "capturing this call, whose argument {} is in host memory",
                    index + 1
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn run(&self, queue: Queue) -> Result<()> {
        if !self.function.parameters.contains(&Kind::Handle) {
            return self.invoke(0);
        }
        self.package.on(queue, |lane| {
            lane.set_pointer_mode(self.has_device_scalars)?;
            self.invoke(lane.handle)
        })
    }

    fn invoke(&self, handle: u64) -> Result<()> {
        self.obstacle.clone().map_or(Ok(()), Err)?;
        let (mut words, mut floats) = (Vec::new(), Vec::new());
        for (index, (kind, &word)) in self.function.parameters.iter().zip(&self.words).enumerate() {
            let copy = self.scalars.iter().find(|(argument, _)| *argument == index);
            match kind {
                Kind::Float | Kind::Double => floats.push(word),
                Kind::Handle => words.push(handle),
                _ => words.push(copy.map_or(word, |(_, copy)| pointer(copy))),
            }
        }
        // SAFETY: the table was made from both sides' headers, which agree on these parameters.
        let theirs = i64::from(unsafe { self.package.invoke(&self.function.counterparts, &words, &floats)? });
        let statuses = &self.library.statuses;
        match self.library.table().statuses().iter().find(|status| status.in_rocm == Some(theirs)) {
            _ if theirs == 0 => Ok(()),
            Some(ours) if ours.number == i64::from(statuses.not_supported) => {
                Err(Status::NOT_SUPPORTED.into())
            }
            Some(ours) => Err(own(ours.number as i32).into()),
            // Its own further statuses are about arguments, such as an invalid enumerator or a null pointer.
            None => Err(Status::INVALID_VALUE.into()),
        }
    }
}

/// Has ROCm do what a call of one of NVIDIA's functions would. The handle's word is ignored.
///
/// # Safety
/// `words` are valid arguments for that function, with their scalars in host memory or all in device memory.
pub unsafe fn forward(
    library: &'static Library,
    queue: Queue,
    name: &str,
    words: &[u64],
    has_device_scalars: bool,
) -> Result<()> {
    by_name(library, name, words, has_device_scalars)?.run(queue)
}

/// The same for a function that takes no handle.
///
/// # Safety
/// As for [`forward`].
pub unsafe fn configure(library: &'static Library, name: &str, words: &[u64]) -> Result<()> {
    by_name(library, name, words, false)?.invoke(0)
}

fn by_name(
    library: &'static Library,
    name: &str,
    words: &[u64],
    has_device_scalars: bool,
) -> Result<Forwarded> {
    let function = library.table().functions.get(name);
    let function = function.filter(|it| !it.counterparts.is_empty() && it.parameters.len() == words.len());
    Forwarded::new(library, function.ok_or(Status::NOT_SUPPORTED)?, words.to_vec(), has_device_scalars)
}
