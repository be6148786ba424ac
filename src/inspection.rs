use redden_sass::{FunctionId, Gap, INSTRUCTION_BYTES};
use serde::Serialize;

use crate::selection::Unit;
use crate::{Error, Input, Selection};

/// What an input says of one kernel, and whether it translates.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Kernel {
    /// As C++ writes it, with its parameter types.
    pub name: String,
    /// As the machine code and its translation name it.
    pub symbol: String,
    /// Which of the input's cubins holds it, counted from 0.
    pub module: usize,
    /// Such as `sm_89`.
    pub architecture: String,
    /// The length of its code.
    pub instructions: u32,
    /// In order.
    pub parameters: Vec<Parameter>,
    /// For each thread.
    pub registers: u32,
    /// Static shared memory; `None` if a listing leaves it out.
    pub shared_bytes: Option<u32>,
    /// The stack of each thread, callees included; `None` if it has no known bound.
    pub stack_bytes: Option<u32>,
    /// The bound from `__launch_bounds__`.
    pub max_threads: Option<u32>,
    /// Whether it translates for the default target.
    pub translates: bool,
    /// Why not.
    pub refusal: Option<Error>,
    /// What a listing leaves out about it.
    pub warnings: Vec<String>,
}

/// Where a parameter lies in a launch's arguments, in the original and in the translation alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Parameter {
    /// Bytes from the first parameter.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
}

impl Input {
    /// Describes the selected kernels. This does not run LLVM.
    pub fn inspect(&self, selection: &Selection) -> Result<Vec<Kernel>, Error> {
        let units = self.select(selection)?;
        Ok(units.iter().flat_map(|unit| unit.kernels.iter().map(|&id| describe(unit, id))).collect())
    }

    /// The selected kernels in nvdisasm's syntax. With no kernel named, device functions are included.
    pub fn sass(&self, selection: &Selection) -> Result<String, Error> {
        let mut text = String::new();
        for Unit { module, kernels, .. } in self.select(selection)? {
            text += &format!("\t.target\t{}\n", module.arch);
            for id in if selection.kernels.is_empty() { module.function_ids().collect() } else { kernels } {
                let name = module.function(id).name.escape_debug();
                let listing = module.listing(id).map_err(Error)?;
                text += &format!("\n\t.section\t.text.{name},\"ax\",@progbits\n{listing}");
            }
        }
        Ok(text)
    }
}

fn describe(unit: &Unit, id: FunctionId) -> Kernel {
    let function = unit.module.function(id);
    let refusal = redden_translate::check(unit.module, id, &Default::default()).err().map(Error);
    Kernel {
        name: function.demangled_name(),
        symbol: function.name.clone(),
        module: unit.index,
        architecture: unit.module.arch.to_string(),
        instructions: function.size / INSTRUCTION_BYTES,
        parameters: function
            .parameters
            .iter()
            .map(|p| Parameter { offset: p.offset, size: p.size })
            .collect(),
        registers: function.registers,
        shared_bytes: (!function.gaps.contains(&Gap::SharedSize)).then_some(function.shared_bytes),
        stack_bytes: function.stack_bytes,
        max_threads: function.max_threads,
        translates: refusal.is_none(),
        refusal,
        warnings: function.gaps.iter().map(ToString::to_string).collect(),
    }
}
