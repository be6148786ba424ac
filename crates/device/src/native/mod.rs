//! AMD's own machine code, as a HIP program holds it. Only the emulator runs it: on a GPU, ROCm does.

mod bundle;
mod hostcall;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use hostcall::Hostcalls;
use redden_emulator::CodeObject;

use crate::{Error, Family, KernelInfo, Result};

const EM_AMDGPU: u8 = 224;

/// The code object chosen from an offload bundle, or given alone.
pub struct NativeImage {
    pub(crate) code: CodeObject,
    kernels: BTreeMap<String, Arc<KernelInfo>>,
}

impl NativeImage {
    /// Whether it starts as a bundle or a code object does. No byte is asked for after the first that rules both
    /// out.
    pub fn is_native(byte_at: impl Fn(usize) -> Option<u8>) -> bool {
        let starts_with = |magic: &[u8]| (0..).zip(magic).all(|(index, &byte)| byte_at(index) == Some(byte));
        bundle::MAGICS.into_iter().any(starts_with)
            || starts_with(b"\x7fELF") && [byte_at(18), byte_at(19)] == [Some(EM_AMDGPU), Some(0)]
    }

    /// The size of native code that is known only by its address. `prefix` gives that many bytes from there.
    pub fn size<'a>(prefix: impl Fn(usize) -> &'a [u8]) -> Option<usize> {
        if prefix(4) == b"\x7fELF" { redden_sass::image_size(prefix) } else { bundle::size(prefix) }
    }

    /// `source` names the bytes in messages, and `target` is the chip that the device claims to be.
    pub fn choose(bytes: &[u8], source: &str, target: Option<&str>) -> Result<Self> {
        let damaged = |cause: &dyn std::fmt::Display| Error::BadImage(format!("{source}: {cause}"));
        let target = target.ok_or_else(needs_emulator)?;
        let plain = bundle::decompressed(bytes).map_err(|cause| damaged(&cause))?;
        let entries = if plain.starts_with(b"\x7fELF") {
            vec![(CodeObject::parse(&plain).map_err(|cause| damaged(&cause))?.target(), &plain[..])]
        } else {
            bundle::code_objects(&plain).ok_or_else(|| damaged(&"its offload bundle is damaged"))?
        };
        // Libraries choose their launches by the device's name, so a sibling chip's code would not do.
        let fitting = |wanted| entries.iter().find(|(chip, _)| *chip == wanted);
        let Some((_, file)) = fitting(target).or_else(|| fitting("gfx11-generic")) else {
            let held: Vec<_> = entries.iter().map(|(chip, _)| *chip).collect();
            return Err(Error::NoImage(format!(
                "{source} holds no code for {target}, only for [{}]; build it with --offload-arch={target}, \
                 or name another gfx11 chip with --target",
                held.join(", ")
            )));
        };
        let code = CodeObject::parse(file).map_err(|cause| damaged(&cause))?;
        let kernels = code.kernels().iter().map(|kernel| (kernel.name.clone(), Arc::new(describe(kernel))));
        Ok(Self { kernels: kernels.collect(), code })
    }

    pub fn kernels(&self) -> &BTreeMap<String, Arc<KernelInfo>> {
        &self.kernels
    }
}

pub(crate) fn needs_emulator() -> Error {
    Error::NoImage("this is AMD's machine code, which redden runs only with `run --device emulator`".into())
}

fn describe(kernel: &redden_emulator::Kernel) -> KernelInfo {
    let given = kernel.arguments.iter().filter(|argument| !argument.kind.is_hidden());
    KernelInfo {
        family: Family::Amd,
        parameters: given.map(|it| it.offset as usize..it.offset as usize + it.size as usize).collect(),
        static_shared: kernel.lds_size,
        constant_bytes: 0,
        local_bytes: kernel.scratch_size,
        registers: kernel.vgprs,
        most_threads: Some(kernel.max_block_size),
        required_block: None,
        architecture: 110,
        virtual_architecture: 0,
    }
}
