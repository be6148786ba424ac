//! The integer operations that each target does in its own way.

use super::function::{Operand, Writer, literal};
use crate::ir::{IntOp, Op, Type, ValueId};

/// Where one byte of a permutation's result comes from, among the eight of a pair.
#[derive(Clone, Copy)]
struct Pick {
    byte: u8,
    spreads_sign: bool,
}

impl Writer<'_> {
    pub(super) fn dot(&self, a_signed: bool, b_signed: bool, args: &[Operand]) -> Operand {
        let [a_signed, b_signed] = [a_signed, b_signed].map(|signed| literal("i1", signed));
        let args =
            [a_signed, args[0].clone(), b_signed, args[1].clone(), args[2].clone(), literal("i1", false)];
        if self.options.target.family.has_mixed_sign_dot {
            self.call("i32", "@llvm.amdgcn.sudot4", &args)
        } else {
            self.call("i32", "@redden.dot", &args[..5])
        }
    }

    /// PTX's own instruction for the high word of a product of two words. Given the whole product, ptxas 13.0 may
    /// reassociate it with a later multiplication as if the word were the low one.
    pub(super) fn high_product(&self, product: ValueId) -> Option<Operand> {
        let product = &self.function[product];
        if self.is_amd() || product.op != Op::Int(IntOp::Mul) {
            return None;
        }
        let word = |&factor: &ValueId| {
            let factor = &self.function[factor];
            let narrow = *factor.args.first().filter(|_| factor.op == Op::ZeroExtend)?;
            (self.function[narrow].ty == Type::I32).then(|| self.operand(narrow))
        };
        let words: Vec<_> = product.args.iter().map(word).collect::<Option<_>>()?;
        Some(self.call("i32", "@llvm.nvvm.mulhi.ui", &words))
    }

    pub(super) fn permute(&self, selector: ValueId, args: &[Operand]) -> Operand {
        match self.function.constant(selector) {
            Some(selector) if self.is_amd() => self.fixed_permute(&args[0], &args[1], selector),
            _ => self.call("i32", "@redden.permute", args),
        }
    }

    /// `v_perm_b32` has a byte where the selector has a nibble, and can spread the signs of its odd bytes only.
    fn fixed_permute(&self, low: &Operand, high: &Operand, selector: u64) -> Operand {
        let nibbles: [u8; 4] = std::array::from_fn(|byte| (selector >> (4 * byte) & 15) as u8);
        let picks = nibbles.map(|nibble| Pick { byte: nibble % 8, spreads_sign: nibble >= 8 });
        if picks.iter().all(|pick| !pick.spreads_sign || pick.byte % 2 == 1) {
            return self.perm(low, high, picks);
        }
        // First the bytes go to their places. In a copy that is then shifted by a byte, the even ones are odd.
        let placed = self.perm(low, high, picks.map(|pick| Pick { spreads_sign: false, ..pick }));
        let shifted = self.binary("shl", &placed, &literal("i32", 8));
        let in_place = |at: u8| {
            let spreads_sign = picks[usize::from(at)].spreads_sign;
            Pick { byte: if spreads_sign && at.is_multiple_of(2) { 4 + at + 1 } else { at }, spreads_sign }
        };
        self.perm(&placed, &shifted, [0, 1, 2, 3].map(in_place))
    }

    fn perm(&self, low: &Operand, high: &Operand, picks: [Pick; 4]) -> Operand {
        const SIGN_OF_BYTE_1: u8 = 8;
        let selector =
            picks.map(|pick| if pick.spreads_sign { SIGN_OF_BYTE_1 + pick.byte / 2 } else { pick.byte });
        self.call(
            "i32",
            "@llvm.amdgcn.perm",
            &[high.clone(), low.clone(), literal("i32", i32::from_le_bytes(selector))],
        )
    }

    /// For NVPTX, the low word of 64 bits. LLVM would store that straight from the wide register, and if this holds a
    /// double, ptxas 13.0 converts it to an integer.
    pub(super) fn low_word(&self, value: &Operand) -> Operand {
        if self.is_amd() || value.ty != "i64" {
            return value.clone();
        }
        let code = r#"asm "cvt.u32.u64 $0, $1;", "=r,l""#;
        self.emit("i32", format_args!("call i32 {code}({value}) memory(none) nounwind willreturn"))
    }
}
