//! What can be read off a kernel's code: limits for a search of launches to try, and a wait that compilers forget.

use std::collections::HashSet;

use super::{CodeObject, Kernel};
use crate::isa::{Control, Instruction, Op, Origin, sgpr};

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

    /// Whether the scalar ALU writes VCC in some block that ends before `s_wait_alu` has awaited it.
    pub fn leaves_vcc_unawaited(&self) -> bool {
        let instructions = Vec::from_iter(self.0.code.instructions());
        let target = |it: &Instruction| match it.op {
            Op::Control(Control::Branch { target, .. }) => Some(target),
            _ => None,
        };
        let labels: HashSet<u64> = instructions.iter().filter_map(target).collect();
        let mut is_pending = false;
        instructions.iter().any(|instruction| {
            let ends_block = labels.contains(&instruction.address) || target(instruction).is_some();
            let is_missing = is_pending && ends_block;
            match &instruction.op {
                Op::Scalar(scalar) => is_pending |= scalar.target & !1 == sgpr::VCC,
                Op::Wait(wait) => is_pending &= !wait.alu.scalar_results,
                _ => {}
            }
            is_missing
        })
    }
}
