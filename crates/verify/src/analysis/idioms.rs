//! Sequences that ptxas emits for one operation of the source. They are told from the order of the code, not from its paths.

use std::collections::HashMap;

use redden_sass::op::*;
use redden_sass::{Instruction, PredSrc, Reg, Src, Value};

use super::Graph;
use super::written_registers;

/// The part that an instruction plays in one.
#[derive(Clone, Copy, Default)]
pub struct Idiom {
    /// The ordinary load with which a loop of compare-and-swap begins. It races by design.
    pub primes_swap: bool,
    /// The sum that such a loop stores.
    pub sums_for_swap: bool,
    /// The conversion of an integer division's divisor, and the reciprocal that is taken of that.
    pub begins_division: bool,
    pub seeds_division: bool,
    /// Which terms of a sum are products, which another compiler may fuse with it.
    pub adds_products: [bool; 2],
}

/// A division of 16 bits ends within so many instructions.
const NARROW_DIVISION_LENGTH: usize = 24;

/// Whether it is a guarded move of all ones, with which such a division answers a divisor of zero.
pub fn sets_all_ones(instruction: &Instruction) -> bool {
    let moved = match instruction.op {
        Op::Integer(IntegerOp::Move { src, .. }) => src,
        Op::Integer(IntegerOp::MulAdd { a: Src { value: Value::Reg(Reg::Zero), .. }, c, .. }) => c,
        _ => return false,
    };
    instruction.guard != PredSrc::TRUE && matches!(moved.value, Value::Imm(bits) if bits as u32 == u32::MAX)
}

pub fn idioms(graph: &Graph) -> Vec<Idiom> {
    let mut idioms = vec![Idiom::default(); graph.instructions.len()];
    let (mut last_load, mut last_sum, mut writers) =
        (None::<usize>, None::<usize>, HashMap::<Reg, &Op>::new());
    let mut divisors = 0;
    for (site, instruction) in graph.sites() {
        let writer =
            |src: Src| if let Value::Reg(reg) = src.value { writers.get(&reg).copied() } else { None };
        match instruction.op {
            Op::Memory(MemoryOp::Load { space: Space::Local, .. }) => {}
            Op::Memory(MemoryOp::Load { .. }) => (last_load, last_sum) = (Some(site), None),
            Op::Atomic(AtomicOp::CompareSwap { .. } | AtomicOp::CompareStore { .. }) => {
                last_load.into_iter().for_each(|load| idioms[load].primes_swap = true);
                last_sum.into_iter().for_each(|sum| idioms[sum].sums_for_swap = true);
            }
            Op::Float(FloatOp::Add { a, b, .. }) => {
                last_sum = Some(site);
                idioms[site].adds_products =
                    [a, b].map(|term| matches!(writer(term), Some(Op::Float(FloatOp::Mul { .. }))));
            }
            Op::Float(FloatOp::Fma { .. }) | Op::Half(HalfOp::Add { .. } | HalfOp::Fma { .. }) => {
                last_sum = Some(site);
            }
            Op::Convert(ConvertOp::IntToFloat { from, rounding, .. }) => {
                let mut following = graph.instructions[site..].iter().take(NARROW_DIVISION_LENGTH);
                let is_narrow =
                    from == IntType::U16 && rounding == Rounding::Nearest && following.any(sets_all_ones);
                idioms[site].begins_division = rounding == Rounding::Up || is_narrow;
                divisors += usize::from(idioms[site].begins_division);
            }
            Op::Float(FloatOp::Approximate { function: Approximation::Reciprocal, .. }) if divisors > 0 => {
                idioms[site].seeds_division = true;
                divisors -= 1;
            }
            _ => {}
        }
        writers.extend(written_registers(&instruction.op).map(|reg| (reg, &instruction.op)));
    }
    idioms
}
