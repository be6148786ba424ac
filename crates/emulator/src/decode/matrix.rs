//! WMMA, which is encoded as VOP3P.

use redden_target::MatrixUnit;

use super::vector::Fields;
use super::{Decoded, Decoder, Encoding, WORD, illegal, unsupported};
use crate::isa::Element::{self, *};
use crate::isa::operation::{Kind, Type};
use crate::isa::{Matrix, Op, Origin, Part};

/// Opcode, mnemonic, the factors' elements, the bits in a row of a factor, and the elements of the sum.
const PRODUCTS: &[(u32, &str, [Element; 2], u32, Element)] = &[
    (64, "v_wmma_f32_16x16x16_f16", [F16, F16], 256, F32),
    (65, "v_wmma_f32_16x16x16_bf16", [Bf16, Bf16], 256, F32),
    (66, "v_wmma_f16_16x16x16_f16", [F16, F16], 256, F16),
    (67, "v_wmma_bf16_16x16x16_bf16", [Bf16, Bf16], 256, Bf16),
    (68, "v_wmma_i32_16x16x16_iu8", [I8, I8], 128, I32),
    (69, "v_wmma_i32_16x16x16_iu4", [I4, I4], 64, I32),
    (0x2046, "v_wmma_f32_16x16x16_fp8_fp8", [E4M3, E4M3], 128, F32),
    (0x2047, "v_wmma_f32_16x16x16_fp8_bf8", [E4M3, E5M2], 128, F32),
    (0x2048, "v_wmma_f32_16x16x16_bf8_fp8", [E5M2, E4M3], 128, F32),
    (0x2049, "v_wmma_f32_16x16x16_bf8_bf8", [E5M2, E5M2], 128, F32),
    (0x204a, "v_wmma_i32_16x16x32_iu4", [I4, I4], 128, I32),
];

impl Decoder<'_> {
    pub(super) fn matrix(&mut self, opcode: u32, fields: Fields, high: bool, neg_hi: u32) -> Decoded {
        let (Some(&(_, mnemonic, inputs, bits, output)), Some(unit)) =
            (PRODUCTS.iter().find(|line| line.0 == opcode), self.family.matrix_unit)
        else {
            return match opcode {
                0x2050..=0x205a => unsupported("sparse matrix products"),
                _ => self.unknown(Encoding::Vop3p),
            };
        };
        self.mnemonic = mnemonic;
        let [a, b, c] = fields.sources;
        let kind = match output {
            F16 => Kind::HalfPair,
            Bf16 => Kind::BrainPair,
            _ => Kind::Unsigned,
        };
        let is_narrow = kind != Kind::Unsigned;
        let (factor_registers, sum_registers, part) = match unit {
            MatrixUnit::Rdna3 => (bits / 32, 8, if is_narrow { Part::half(high) } else { Part::Whole }),
            MatrixUnit::Rdna4 => (bits / 64, if is_narrow { 4 } else { 8 }, Part::Whole),
        };
        let addend = match self.origin(c, Type { kind, ..WORD })? {
            Origin::Constant(value) if is_narrow => Origin::Constant((value & 0xffff) * 0x1_0001),
            Origin::Sgpr(_) | Origin::SgprPair(_) => return illegal("a scalar register as a matrix"),
            other => other,
        };
        let (neg, neg_hi) =
            if matches!(inputs[0], E4M3 | E5M2) { (0, 0) } else { (fields.neg as u8, neg_hi as u8) };
        Ok(Op::Matrix(Matrix {
            unit,
            inputs,
            output,
            factors: [Self::vgpr(a)?, Self::vgpr(b)?],
            factor_registers: factor_registers as usize,
            addend,
            target: fields.target as u8,
            sum_registers,
            part,
            neg,
            neg_hi,
            clamp: fields.clamp,
        }))
    }
}
