//! Truth tables, funnel shifts and byte permutations.

use super::integer::shifted_high;
use crate::ir::{IntOp, Op, Type, Value};
use redden_sass::op::{IntType, PermuteMode};
use std::sync::LazyLock;

/// The tables of the three inputs themselves.
const INPUTS: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// The last step of an expression; its operands are given by their tables.
#[derive(Clone, Copy)]
enum Step {
    Input(usize),
    Constant(u64),
    Not(u8),
    Binary(IntOp, u8, u8),
}

/// For each table, an expression with the fewest operators.
static SHORTEST: LazyLock<[Step; 256]> = LazyLock::new(|| {
    let mut steps: [Option<Step>; 256] = [None; 256];
    (steps[0], steps[255]) = (Some(Step::Constant(0)), Some(Step::Constant(u64::MAX)));
    INPUTS
        .iter()
        .enumerate()
        .for_each(|(index, &table)| steps[usize::from(table)] = Some(Step::Input(index)));
    let mut by_cost = vec![INPUTS.to_vec()];
    while steps.iter().any(Option::is_none) {
        let (cost, mut found) = (by_cost.len(), Vec::new());
        let mut offer = |table: u8, step| {
            if steps[usize::from(table)].is_none() {
                steps[usize::from(table)] = Some(step);
                found.push(table);
            }
        };
        for left in 0..cost.div_ceil(2) {
            for (&x, &y) in
                by_cost[left].iter().flat_map(|x| by_cost[cost - 1 - left].iter().map(move |y| (x, y)))
            {
                offer(x & y, Step::Binary(IntOp::And, x, y));
                offer(x | y, Step::Binary(IntOp::Or, x, y));
                offer(x ^ y, Step::Binary(IntOp::Xor, x, y));
            }
        }
        by_cost[cost - 1].iter().for_each(|&x| offer(!x, Step::Not(x)));
        by_cost.push(found);
    }
    steps.map(|step| step.unwrap_or(Step::Constant(0)))
});

/// Bit `4a + 2b + c` of `table`, for each bit of the inputs.
pub(super) fn lookup(mut table: u8, inputs: [Value<'_>; 3]) -> Value<'_> {
    // An input that is all zeros or all ones drops out of the table.
    for ((input, mask), distance) in inputs.iter().zip(INPUTS).zip([4, 2, 1]) {
        if input.is(0) {
            table = table & !mask | (table & !mask) << distance;
        } else if input.is_ones() {
            table = table & mask | (table & mask) >> distance;
        }
    }
    build(table, inputs)
}

fn build(table: u8, inputs: [Value<'_>; 3]) -> Value<'_> {
    match SHORTEST[usize::from(table)] {
        Step::Input(index) => inputs[index],
        Step::Constant(bits) => inputs[0].builder.constant(inputs[0].ty(), bits),
        Step::Not(x) => !build(x, inputs),
        Step::Binary(op, x, y) => build(x, inputs).int(op, build(y, inputs)),
    }
}

/// The modifiers of `SHF`.
pub(super) struct Shift {
    pub right: bool,
    pub ty: IntType,
    pub wrap: bool,
    pub keep_high: bool,
}

impl Shift {
    pub fn apply<'b>(&self, low: Value<'b>, high: Value<'b>, amount: Value<'b>) -> Value<'b> {
        let (b, width) = (low.builder, u64::from(self.ty.bits()));
        let down = if self.ty.signed() { IntOp::Ashr } else { IntOp::Lshr };
        let (fits, amount) = (amount.below(width) | b.truth(self.wrap), amount & (width - 1));
        let fill = if self.right && self.ty.signed() { high.ashr(31) } else { b.word(0) };

        if width == 64 {
            let shifted = if self.right {
                let whole = low.pair(high).int(down, amount.to(Type::I64));
                if self.keep_high { whole.high() } else { whole.low() }
            } else if self.keep_high && amount.constant().is_some_and(|amount| amount < 32) {
                shifted_high(low, high, amount)
            } else {
                let whole = low.pair(high) << amount.to(Type::I64);
                if self.keep_high { whole.high() } else { whole.low() }
            };
            return fits.select(shifted, fill);
        }
        let (within, by_a_word) = match (self.right, self.keep_high) {
            (false, false) => (low << amount, fill),
            (false, true) => (b.emit(Op::FunnelLeft, Type::I32, &[high, low, amount]), low),
            (true, false) => (b.emit(Op::FunnelRight, Type::I32, &[high, low, amount]), high),
            (true, true) => (high.int(down, amount), fill),
        };
        fits.select(within, by_a_word)
    }
}

/// The selector of [`Op::Permute`] that a mode of `PRMT` makes of its own.
pub(super) fn selector(operand: Value<'_>, mode: PermuteMode) -> Value<'_> {
    let choices: u64 = match mode {
        PermuteMode::Index => return operand,
        PermuteMode::Forward4 => 0x6543_5432_4321_3210,
        PermuteMode::Backward4 => 0x0123_7012_6701_5670,
        PermuteMode::Replicate8 => 0x3333_2222_1111_0000,
        PermuteMode::EdgeClampLeft => 0x3333_3222_3211_3210,
        PermuteMode::EdgeClampRight => 0x3210_2210_1110_0000,
        PermuteMode::Replicate16 => 0x3232_1010_3232_1010,
    };
    (operand.builder.constant(Type::I64, choices) >> ((operand & 3) << 4).to(Type::I64)).low()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::{Builder, Function};

    #[test]
    fn every_table_has_an_expression_that_gives_it() {
        let b = Builder::new(Function::new(), None);
        for table in 0..=255 {
            let inputs = INPUTS.map(|input| b.constant(Type::I8, input.into()));
            assert_eq!(lookup(table, inputs).constant(), Some(table.into()));
        }
    }

    #[test]
    fn majority_takes_four_operators() {
        let b = Builder::new(Function::new(), None);
        lookup(0xe8, [0, 4, 8].map(|offset| b.emit(Op::Parameter(offset), Type::I32, &[])));
        assert_eq!(b.finish().insts().count(), 4);
    }
}
