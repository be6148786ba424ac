//! Where a module's instructions come from.

use crate::object::Text;
use crate::{Error, FunctionId, Module, nvdisasm};
use std::{borrow::Cow, sync::OnceLock};

/// Each list has an item for every function.
#[derive(Debug)]
pub enum Source {
    Listing(Vec<Text>),
    Cubin { functions: Vec<MachineCode>, disassembly: OnceLock<Result<Vec<Text>, Error>> },
}

#[derive(Debug)]
pub struct MachineCode {
    pub bytes: Vec<u8>,
}

impl Source {
    pub fn text(&self, module: &Module, id: FunctionId) -> Result<Cow<'_, Text>, Error> {
        let texts = match self {
            Self::Listing(texts) => texts,
            Self::Cubin { functions, disassembly } => disassembly
                .get_or_init(|| nvdisasm::disassemble(module, functions))
                .as_ref()
                .map_err(Clone::clone)?,
        };
        Ok(Cow::Borrowed(&texts[id.0 as usize]))
    }
}
