//! A launch of the original.

use std::ops::Range;

use redden_device::Launch;
use redden_interpreter::{Observer, Options, Registers, Report, Step};
use redden_memory::Memory;
use redden_sass::{ConstRef, DriverWord, Module, Reg, Src, Symbol, Value};

use super::races::Thread;
use super::{Doubt, DoubtKind, Trace};
use crate::analysis::Original;
use crate::format::Format;
use crate::services::Services;

/// Everything about a launch but the memory that it starts from.
#[derive(Clone, Copy)]
pub struct Experiment<'a> {
    pub module: &'a Module,
    pub original: &'a Original,
    pub launch: &'a Launch,
    /// The address of each of the module's segments.
    pub segments: &'a [u64],
    pub services: &'a Services,
    pub options: Options,
}

impl Experiment<'_> {
    /// Runs the original in `memory`.
    pub fn interpret(
        &self,
        memory: &Memory,
        options: Options,
        observer: Option<&mut dyn Observer>,
    ) -> Result<Report, redden_interpreter::Error> {
        let launch = redden_interpreter::Launch {
            module: self.module,
            kernel: self.original.kernel,
            segments: self.segments,
            services: self.services.address,
            grid: self.launch.grid,
            block: self.launch.block,
            dynamic_shared: self.launch.dynamic_shared,
            parameters: &self.launch.arguments,
            cooperative: self.launch.cooperative,
        };
        redden_interpreter::run(&launch, memory, &options, observer)
    }

    /// The addresses of a variable.
    pub fn extent(&self, symbol: &Symbol) -> Range<u64> {
        let start = self.segments[symbol.segment.0 as usize].saturating_add(symbol.offset);
        start..start.saturating_add(symbol.size)
    }

    /// A word of an operand in each lane, if it is a register, a number, a parameter or a size of the launch.
    pub(super) fn operand(&self, src: Src, word: u8, registers: &Registers) -> Option<[u32; 32]> {
        match src.value {
            Value::Reg(reg) => Some(registers.get(reg.plus(word))),
            Value::Imm(bits) => Some([(bits >> (32 * word)) as u32; 32]),
            Value::Const(ConstRef { bank: 0, index: Reg::Zero, offset }) => {
                match self.module.arch.driver_word(offset as u32) {
                    Some(DriverWord::BlockDim(axis)) => return Some([self.launch.block[axis as usize]; 32]),
                    Some(DriverWord::GridDim(axis)) => return Some([self.launch.grid[axis as usize]; 32]),
                    _ => {}
                }
                let start = (offset as u32).checked_sub(self.module.parameter_base(self.original.kernel))?;
                let bytes = self.launch.arguments.get(start as usize + 4 * usize::from(word)..)?;
                Some([u32::from_le_bytes(*bytes.first_chunk()?); 32])
            }
            Value::Const(_) | Value::Address(..) => None,
        }
    }

    /// Such an operand as singles or doubles, with its modifiers.
    pub(super) fn floats(&self, src: Src, format: Format, registers: &Registers) -> Option<[f64; 32]> {
        let low = self.operand(src, 0, registers)?;
        let high = if format == Format::F64 { self.operand(src, 1, registers)? } else { [0; 32] };
        let values: [f64; 32] = match format {
            Format::F64 => {
                std::array::from_fn(|lane| f64::from_bits(u64::from(high[lane]) << 32 | u64::from(low[lane])))
            }
            _ => low.map(|bits| f32::from_bits(bits).into()),
        };
        let sign = if src.neg { -1.0 } else { 1.0 };
        Some(values.map(|value| sign * if src.abs { value.abs() } else { value }))
    }

    /// The first thread of the warp that takes a step.
    pub(super) fn warp(&self, step: &Step) -> Thread {
        Thread(self.block_number(step.block) << 10 | u64::from(32 * step.warp))
    }

    pub(super) fn block_number(&self, [x, y, z]: [u32; 3]) -> u64 {
        let [width, height, _] = self.launch.grid.map(u64::from);
        (u64::from(z) * height + u64::from(y)) * width + u64::from(x)
    }

    pub(super) fn race(&self, trace: &Trace) -> Doubt {
        let [first, second] = trace.conflict.1.map(|site| &self.original.graph.instructions[site]);
        let between = format!("between {:#06x}: {first} and {:#06x}: {second}", first.offset, second.offset);
        Doubt::new(DoubtKind::Race, format!("the original's result depends on a race, {between}"))
    }
}

/// A run of the original that finished.
pub struct Run {
    pub start: Memory,
    pub end: Memory,
    pub report: Report,
}
