//! AMD's own machine code, as a HIP program holds it. Only the emulator runs it: on a GPU, ROCm does.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Kernel, KernelInfo, Variable};

const ELF_MAGIC: &[u8] = b"\x7fELF";
const ELF_MACHINE_OFFSET: usize = 18;
const EM_AMDGPU: u16 = 224;

/// A code object that a device has read.
pub trait NativeImage: Any + Send + Sync {
    fn kernels(&self) -> &BTreeMap<String, Arc<KernelInfo>>;
}

/// A code object in a device's memory, with its variables inside it.
pub trait NativeModule: Send + Sync {
    fn variables(&self) -> Vec<Variable<'_>>;
    fn kernel(&self, name: &str) -> Box<dyn Kernel>;
}

/// Whether it starts as a bundle or a code object does. No byte is asked for after the first that rules both out.
pub fn is_native(byte_at: impl Fn(usize) -> Option<u8>) -> bool {
    let holds =
        |start: usize, bytes: &[u8]| (start..).zip(bytes).all(|(at, &byte)| byte_at(at) == Some(byte));
    redden_bundle::is_bundle(&byte_at)
        || holds(0, ELF_MAGIC) && holds(ELF_MACHINE_OFFSET, &EM_AMDGPU.to_le_bytes())
}

/// The size of native code that is known only by its address. `prefix` gives that many bytes from there.
pub fn native_size<'a>(prefix: impl Fn(usize) -> &'a [u8]) -> Option<usize> {
    if prefix(ELF_MAGIC.len()) == ELF_MAGIC {
        redden_sass::image_size(prefix)
    } else {
        redden_bundle::size(prefix)
    }
}
