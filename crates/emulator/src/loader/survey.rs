//! What can be read off a kernel's code, for a search of launches that will try it hard.

use super::{CodeObject, Kernel};
use crate::isa::{Instruction, Op, Origin};

const MOST_INSTRUCTIONS: usize = 1 << 16;

#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// The addresses of the instructions that do something, in order.
    pub instructions: Vec<u64>,
    /// The integers that it compares with, bounds by or masks with.
    pub integer_limits: Vec<u32>,
    /// The singles that it compares with or bounds by.
    pub float_limits: Vec<f32>,
}

impl CodeObject {
    /// Goes as far as the kernel's code runs without a gap.
    pub fn survey(&self, kernel: &Kernel) -> Survey {
        let (code, entries) = (&self.0.code, self.kernels().iter().map(Kernel::entry));
        let end = entries.filter(|&entry| entry > kernel.entry()).min().unwrap_or(u64::MAX);
        let next = |last: &Instruction| Some(code.instruction(last.address + u64::from(last.size)));
        let instructions = std::iter::successors(Some(code.instruction(kernel.entry())), next)
            .take(MOST_INSTRUCTIONS)
            .take_while(|it| it.address < end && !matches!(it.op, Op::Invalid(_)));

        let mut survey = Survey::default();
        for Instruction { op, mnemonic, address, .. } in instructions.filter(|it| !matches!(it.op, Op::Nop)) {
            survey.instructions.push(address);
            if !["cmp", "min", "max", "med3", "_and_"].iter().any(|name| mnemonic.contains(name)) {
                continue;
            }
            let (origins, is_float) = match op {
                Op::Scalar(scalar) => (scalar.sources, scalar.float),
                Op::Vector(vector) => (vector.sources.map(|source| source.origin), vector.float),
                _ => continue,
            };
            for origin in origins {
                match origin {
                    Origin::Constant(bits) if !is_float => survey.integer_limits.push(bits as u32),
                    Origin::Constant(bits) if mnemonic.contains("f32") => {
                        survey.float_limits.push(f32::from_bits(bits as u32));
                    }
                    _ => {}
                }
            }
        }
        survey
    }
}
