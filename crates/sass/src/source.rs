//! Where a module's instructions come from.

use crate::object::Text;
use crate::{Error, FunctionId, Module, decode, device_runtime, nvdisasm};
use std::{borrow::Cow, sync::OnceLock};

/// Each list has an item for every function.
#[derive(Debug)]
pub enum Source {
    Listing(Vec<Text>),
    Cubin { functions: Vec<MachineCode>, disassembly: OnceLock<Result<Vec<Text>, Error>> },
}

/// A function's code, and what the cubin says about places in it.
#[derive(Debug, Default)]
pub struct MachineCode {
    pub bytes: Vec<u8>,
    /// The function's own symbol, and those of its subroutines.
    pub symbols: Vec<(String, u32)>,
    pub patches: Vec<Patch>,
    /// Each indirect branch, and the offsets that it may go to.
    pub jump_tables: Vec<(u32, Vec<u32>)>,
}

/// A relocation within an instruction.
#[derive(Debug)]
pub struct Patch {
    pub offset: u64,
    /// Its ELF type.
    pub kind: u32,
    pub symbol: String,
    pub addend: i64,
}

/// What turns a cubin's machine code into text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disassembler {
    BuiltIn,
    Nvdisasm,
}

impl Source {
    /// By the built-in decoder, or where that meets an unknown encoding, by nvdisasm.
    pub fn text(&self, module: &Module, id: FunctionId) -> Result<Cow<'_, Text>, Error> {
        self.text_by(Disassembler::BuiltIn, module, id).or_else(|mut unknown| {
            self.text_by(Disassembler::Nvdisasm, module, id).map_err(|failure| {
                unknown.message = format!("{}, and {}", unknown.message, failure.message);
                unknown
            })
        })
    }

    pub fn text_by(
        &self,
        disassembler: Disassembler,
        module: &Module,
        id: FunctionId,
    ) -> Result<Cow<'_, Text>, Error> {
        if let Some(text) = device_runtime::replacement(&module.function(id).name, module.arch) {
            return Ok(Cow::Owned(text));
        }
        let index = id.0 as usize;
        match (self, disassembler) {
            (Self::Listing(texts), _) => Ok(Cow::Borrowed(&texts[index])),
            (Self::Cubin { functions, .. }, Disassembler::BuiltIn) => {
                decode::function(module, id, &functions[index]).map(Cow::Owned)
            }
            (Self::Cubin { functions, disassembly }, Disassembler::Nvdisasm) => {
                let texts = disassembly.get_or_init(|| nvdisasm::disassemble(module, functions));
                Ok(Cow::Borrowed(&texts.as_ref().map_err(Clone::clone)?[index]))
            }
        }
    }
}
