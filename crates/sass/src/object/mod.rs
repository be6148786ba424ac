//! Sections, symbols and relocations: what a cubin and a listing have in common.

mod info;
mod link;
mod shared;

use crate::{External, FunctionId, INSTRUCTION_BYTES, ImageKind, RelocationTarget, SegmentId};
use std::fmt;

#[derive(Debug, Default)]
pub struct Object {
    /// 89 for sm_89.
    pub architecture: Option<u32>,
    pub virtual_architecture: Option<u32>,
    /// False for `-rdc` code that has not been through the device linker.
    pub is_linked: bool,
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
}

#[derive(Debug, Default)]
pub struct Section {
    pub name: String,
    pub size: u64,
    pub align: u64,
    /// The first bytes; the rest are zero.
    pub bytes: Vec<u8>,
    pub fixups: Vec<Fixup>,
    /// A listing's code, in place of `bytes`.
    pub text: Text,
    /// Older cubins keep these two in a text section's header.
    pub registers: u32,
    pub barriers: u32,
}

/// What a section is for, with the name of the function that it belongs to.
#[derive(Clone, Copy, PartialEq)]
pub enum Role<'a> {
    Text(&'a str),
    /// Attributes of one function, or of any.
    Info(Option<&'a str>),
    Shared(&'a str),
    /// Before linking, the shared variables of device functions.
    CommonShared,
    /// A kernel's constant bank 0, of which only the relocations matter.
    Parameters(&'a str),
    OwnConstants(&'a str),
    Bank(u8),
    Global,
    /// Debugging data, notes, and tables that only the driver needs.
    Unused,
}

#[derive(Debug, Default)]
pub struct Symbol {
    pub name: String,
    pub section: Option<usize>,
    pub value: u64,
    pub size: u64,
    pub kind: SymbolKind,
    pub is_entry: bool,
    pub is_managed: bool,
    /// Marked only before linking.
    pub is_shared: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SymbolKind {
    #[default]
    Label,
    Function,
    Variable,
    Reference(ImageKind),
}

/// A relocation as the file has it.
#[derive(Clone, Copy, Debug)]
pub struct Fixup {
    pub offset: u64,
    pub kind: FixupKind,
    pub symbol: usize,
    pub addend: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FixupKind {
    /// A 64-bit address.
    Address,
    /// What dynamic parallelism launches.
    KernelDescriptor,
    /// The 32-bit handle of what a texture or surface reference is bound to.
    ImageHandle,
    /// By its ELF number. Those within instructions are of this kind.
    Other(u32),
}

/// A function's instructions as text.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub statements: Vec<Statement>,
    /// With their offsets, in order.
    pub labels: Vec<(String, u32)>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    /// With single spaces, and without the semicolon.
    pub text: Box<str>,
    pub line: Option<u32>,
    /// Bits 32 to 63 of the encoding, if the input has it.
    pub immediate: Option<u32>,
}

/// What a symbol in an instruction stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Named {
    Data {
        segment: SegmentId,
        offset: u64,
    },
    Code {
        function: FunctionId,
        offset: u32,
    },
    External(External),
    /// A place in its function's bank 2.
    OwnConstant {
        offset: u32,
    },
    /// A place in shared memory.
    Number(u32),
    /// The end of a sentence that starts with the name.
    Unusable(&'static str),
}

impl Object {
    /// Whether it has more than code, as cubins and full listings do.
    pub fn has_metadata(&self) -> bool {
        self.sections.iter().any(|section| matches!(section.role(), Role::Info(_)))
    }
}

impl Section {
    pub fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn role(&self) -> Role<'_> {
        let of = |prefix| self.name.strip_prefix(prefix);
        match self.name.as_str() {
            ".nv.info" => Role::Info(None),
            ".nv_debug.shared" => Role::CommonShared,
            ".nv.constant3" => Role::Bank(3),
            ".nv.constant4" => Role::Bank(4),
            ".nv.global" | ".nv.global.init" => Role::Global,
            _ => (of(".text.").map(Role::Text))
                .or(of(".nv.info.").map(|function| Role::Info(Some(function))))
                .or(of(".nv.shared.").map(Role::Shared))
                .or(of(".nv.constant0.").map(Role::Parameters))
                .or(of(".nv.constant2.").map(Role::OwnConstants))
                .unwrap_or(Role::Unused),
        }
    }
}

impl Named {
    /// What a name that the input does not define stands for, if the driver or linker supplies it.
    pub fn undefined(name: &str) -> Option<Self> {
        // Added to unified function addresses, which here are the plain ones.
        if name == "__UFT_OFFSET" {
            return Some(Self::Number(0));
        }
        External::ALL.into_iter().find(|external| external.name() == name).map(Self::External)
    }

    /// The address `addend` bytes past it, if it has an address.
    pub fn target(self, addend: i64) -> Option<RelocationTarget> {
        Some(match self {
            Self::Data { segment, offset } => {
                RelocationTarget::Data { segment, offset: addend.checked_add_unsigned(offset)? }
            }
            Self::Code { function, offset } => RelocationTarget::Code {
                function,
                offset: offset.checked_add_signed(addend.try_into().ok()?)?,
            },
            Self::External(external) if addend == 0 => RelocationTarget::External(external),
            Self::External(_) | Self::OwnConstant { .. } | Self::Number(_) | Self::Unusable(_) => {
                return None;
            }
        })
    }
}

impl Text {
    /// The offset of the next instruction.
    pub fn end(&self) -> u32 {
        (self.statements.len() as u32).wrapping_mul(INSTRUCTION_BYTES)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut labels = self.labels.iter().peekable();
        for (offset, statement) in (0..).step_by(INSTRUCTION_BYTES as usize).zip(&self.statements) {
            while let Some((name, _)) = labels.next_if(|(_, at)| *at <= offset) {
                writeln!(f, "{name}:")?;
            }
            let guarded = statement.text.split_once(' ').filter(|(guard, _)| guard.starts_with('@'));
            let (guard, rest) = guarded.unwrap_or(("", &statement.text));
            writeln!(f, "        /*{offset:04x}*/ {guard:>17} {rest} ;")?;
        }
        labels.try_for_each(|(name, _)| writeln!(f, "{name}:"))
    }
}
