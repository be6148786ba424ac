//! The MessagePack note that describes each kernel to a runtime.

use serde::Deserialize;

use super::{Descriptor, LoadError, malformed};

/// Far above any real kernel's arguments.
const MAX_KERNARG_SIZE: u32 = 1 << 20;

#[derive(Deserialize)]
struct Note {
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<Kernel>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct Kernel {
    #[serde(rename = ".name")]
    pub name: String,
    /// Explicit arguments, then hidden ones.
    #[serde(rename = ".args", default)]
    pub arguments: Vec<Argument>,
    #[serde(rename = ".kernarg_segment_size")]
    pub kernarg_size: u32,
    /// Static LDS in bytes. Dynamic LDS follows it.
    #[serde(rename = ".group_segment_fixed_size")]
    pub lds_size: u32,
    /// Bytes for each thread.
    #[serde(rename = ".private_segment_fixed_size")]
    pub scratch_size: u32,
    #[serde(rename = ".uses_dynamic_stack", default)]
    pub uses_dynamic_stack: bool,
    #[serde(rename = ".vgpr_count")]
    pub vgprs: u32,
    #[serde(rename = ".sgpr_count")]
    pub sgprs: u32,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_block_size: u32,
    #[serde(rename = ".symbol")]
    pub(crate) symbol: String,
    #[serde(skip)]
    pub(crate) descriptor: Descriptor,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
pub struct Argument {
    #[serde(rename = ".offset")]
    pub offset: u32,
    #[serde(rename = ".size")]
    pub size: u32,
    #[serde(rename = ".value_kind")]
    pub kind: ArgumentKind,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum ArgumentKind {
    ByValue,
    GlobalBuffer,
    DynamicSharedPointer,
    HiddenBlockCountX,
    HiddenBlockCountY,
    HiddenBlockCountZ,
    HiddenGroupSizeX,
    HiddenGroupSizeY,
    HiddenGroupSizeZ,
    HiddenRemainderX,
    HiddenRemainderY,
    HiddenRemainderZ,
    HiddenGlobalOffsetX,
    HiddenGlobalOffsetY,
    HiddenGlobalOffsetZ,
    HiddenGridDims,
    HiddenDynamicLdsSize,
    HiddenPrivateBase,
    HiddenSharedBase,
    HiddenQueuePtr,
    HiddenNone,
    HiddenPrintfBuffer,
    HiddenHostcallBuffer,
    HiddenHeapV1,
    HiddenDefaultQueue,
    HiddenCompletionAction,
    HiddenMultigridSyncArg,
}

impl Kernel {
    /// The address of its first instruction in the code object.
    pub fn entry(&self) -> u64 {
        self.descriptor.entry
    }
}

impl ArgumentKind {
    /// Whether the runtime supplies the argument, rather than the caller.
    pub fn is_hidden(self) -> bool {
        !matches!(self, Self::ByValue | Self::GlobalBuffer | Self::DynamicSharedPointer)
    }
}

pub(super) fn parse(note: &[u8]) -> Result<Vec<Kernel>, LoadError> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(note);
    reader.set_max_depth(16);
    let Note { kernels } = Note::deserialize(&mut reader).map_err(|e| malformed(format!("metadata: {e}")))?;
    for kernel in &kernels {
        let fits = |a: &Argument| a.offset.checked_add(a.size).is_some_and(|end| end <= kernel.kernarg_size);
        if kernel.kernarg_size > MAX_KERNARG_SIZE || !kernel.arguments.iter().all(fits) {
            return Err(malformed(format!(
                "the arguments of `{}` do not fit its kernarg segment",
                kernel.name
            )));
        }
    }
    Ok(kernels)
}
