//! The encodings that do two things at once or mix formats: VOP3P and VOPD.

use super::vector::{Fields, Third, V_FMA_F16, VGPR};
use super::{Decoded, Decoder, LITERAL, WORD, illegal};
use crate::isa::Element::{self, Bf16, F16, F32, I4, I8, I32};
use crate::isa::operation::{Kind, Type, Value, Width, find};
use crate::isa::{Dpp, Matrix, Op, Origin, Part, Vector, View, float, integer, real, sgpr};

/// By VOP3P opcode: the 16-bit operation that is done to each half.
const PACKED: [(&str, u32); 19] = [
    ("v_pk_mad_i16", 0x253),
    ("v_pk_mul_lo_u16", 0x305),
    ("v_pk_add_i16", 0x30d),
    ("v_pk_sub_i16", 0x30e),
    ("v_pk_lshlrev_b16", 0x338),
    ("v_pk_lshrrev_b16", 0x339),
    ("v_pk_ashrrev_i16", 0x33a),
    ("v_pk_max_i16", 0x30a),
    ("v_pk_min_i16", 0x30c),
    ("v_pk_mad_u16", 0x241),
    ("v_pk_add_u16", 0x303),
    ("v_pk_sub_u16", 0x304),
    ("v_pk_max_u16", 0x309),
    ("v_pk_min_u16", 0x30b),
    ("v_pk_fma_f16", V_FMA_F16),
    ("v_pk_add_f16", 0x132),
    ("v_pk_mul_f16", 0x135),
    ("v_pk_min_f16", 0x13a),
    ("v_pk_max_f16", 0x139),
];

/// From VOP3P opcode 64: the elements of the factors, and of the sum.
const MATRIX: [(&str, Element, Element); 6] = [
    ("v_wmma_f32_16x16x16_f16", F16, F32),
    ("v_wmma_f32_16x16x16_bf16", Bf16, F32),
    ("v_wmma_f16_16x16x16_f16", F16, F16),
    ("v_wmma_bf16_16x16x16_bf16", Bf16, Bf16),
    ("v_wmma_i32_16x16x16_iu8", I8, I32),
    ("v_wmma_i32_16x16x16_iu4", I4, I32),
];

/// VOPD opcode, mnemonic and VOP3 opcode. Opcodes 12 and 13 are the accumulating dot products.
const DUAL: &[(u32, &str, u32)] = &[
    (0, "v_dual_fmac_f32", 0x12b),
    (1, "v_dual_fmaak_f32", 0x12d),
    (2, "v_dual_fmamk_f32", 0x12c),
    (3, "v_dual_mul_f32", 0x108),
    (4, "v_dual_add_f32", 0x103),
    (5, "v_dual_sub_f32", 0x104),
    (6, "v_dual_subrev_f32", 0x105),
    (7, "v_dual_mul_dx9_zero_f32", 0x107),
    (8, "v_dual_mov_b32", 0x181),
    (9, "v_dual_cndmask_b32", 0x101),
    (10, "v_dual_max_f32", 0x110),
    (11, "v_dual_min_f32", 0x10f),
    (12, "v_dual_dot2acc_f32_f16", 0x102),
    (16, "v_dual_add_nc_u32", 0x125),
    (17, "v_dual_lshlrev_b32", 0x118),
    (18, "v_dual_and_b32", 0x11b),
];

const V_DUAL_DOT2ACC_F32_BF16: u32 = 13;
const V_DOT2_F32_F16: u32 = 19;
const V_DOT2_F32_BF16: u32 = 26;
const V_FMA_MIX_F32: u32 = 32;
const V_FMA_MIXHI_F16: u32 = 34;

impl Decoder<'_> {
    pub(super) fn vop3p(&mut self) -> Decoded {
        let opcode = self.bits(22, 16);
        let mut fields = self.wide_sources();
        let dpp = self.dpp(&mut fields)?;
        let (select, select_hi) = (self.bits(13, 11), self.bits(60, 59) | self.bits(14, 14) << 2);
        let neg_hi = self.bits(10, 8);

        if let Some(&(mnemonic, half)) = PACKED.get(opcode as usize) {
            self.mnemonic = mnemonic;
            let halves =
                [Fields { high: select, ..fields }, Fields { high: select_hi | 8, neg: neg_hi, ..fields }];
            return self.halves(half, halves, dpp);
        }
        if let Some(&(mnemonic, input, output)) = MATRIX.get(opcode.wrapping_sub(64) as usize) {
            self.mnemonic = mnemonic;
            return self.matrix(input, output, fields, select & 4 != 0, neg_hi);
        }
        let Some(operation) = find(integer::DOT_PRODUCTS, opcode).or(find(real::MIXED_PRECISION, opcode))
        else {
            return self.unknown("VOP3P", opcode);
        };
        self.mnemonic = operation.mnemonic;
        let mut vector;
        match opcode {
            V_FMA_MIX_F32.. => {
                let high = if opcode == V_FMA_MIXHI_F16 { 8 } else { 0 };
                vector = self.bind(operation, Fields { abs: neg_hi, high, ..fields })?;
                for index in (0..3).filter(|index| select_hi >> index & 1 != 0) {
                    let source = &mut vector.sources[index];
                    source.origin = self.origin(fields.sources[index], float::F16::TYPE)?;
                    source.view = View::Widened(Part::half(select >> index & 1 != 0));
                }
            }
            V_DOT2_F32_F16 | V_DOT2_F32_BF16 => {
                vector = self.bind(operation, Fields { clamp: false, ..fields })?;
                for (index, source) in vector.sources[..2].iter_mut().enumerate() {
                    source.view = View::Halves(select >> index & 1 != 0, select_hi >> index & 1 != 0);
                    source.flip = (fields.neg >> index & 1) << 15 | (neg_hi >> index & 1) << 31;
                }
            }
            _ => {
                vector =
                    Vector { variant: fields.neg as u8, ..self.bind(operation, Fields { neg: 0, ..fields })? }
            }
        }
        Ok(Op::Vector(Vector { dpp, ..vector }))
    }

    fn halves(&mut self, opcode: u32, [low, high]: [Fields; 2], dpp: Option<Box<Dpp>>) -> Decoded {
        let low = Vector { dpp: dpp.clone(), ..self.bind_opcode(opcode, low)? };
        Ok(Op::Pair(Box::new([low, Vector { dpp, ..self.bind_opcode(opcode, high)? }])))
    }

    pub(super) fn packed_accumulate(&mut self, fields: Fields, dpp: Option<Box<Dpp>>) -> Decoded {
        let low = Fields { compact: false, ..fields.with(Third::Target, Width::Half) };
        // An inline constant serves both halves.
        let high = if is_inline(fields.sources[0]) { 0b1110 } else { 0b1111 };
        self.halves(V_FMA_F16, [low, Fields { high, ..low }], dpp)
    }

    pub(super) fn accumulating_dot(
        &mut self,
        kind: Kind,
        fields: Fields,
        dpp: Option<Box<Dpp>>,
    ) -> Decoded<Vector> {
        let opcode = if kind == Kind::HalfPair { V_DOT2_F32_F16 } else { V_DOT2_F32_BF16 };
        let Some(operation) = find(real::MIXED_PRECISION, opcode) else {
            return self.unknown("VOP3P", opcode);
        };
        let mut vector = self.bind(operation, fields.with(Third::Target, Width::Word))?;
        if is_inline(fields.sources[0]) {
            vector.sources[0].view = View::Halves(false, false);
        }
        Ok(Vector { dpp, ..vector })
    }

    fn matrix(
        &mut self,
        input: Element,
        output: Element,
        fields: Fields,
        high: bool,
        neg_hi: u32,
    ) -> Decoded {
        let [a, b, c] = fields.sources;
        let kind = match output {
            F16 => Kind::HalfPair,
            Bf16 => Kind::BrainPair,
            F32 | I32 | I8 | I4 => Kind::Unsigned,
        };
        let part = if kind == Kind::Unsigned { Part::Whole } else { Part::half(high) };
        let addend = match self.origin(c, Type { kind, ..WORD })? {
            Origin::Constant(value) => Origin::Constant(value << part.shift()),
            Origin::Vgpr(first) => Origin::Vgpr(first),
            Origin::Sgpr(_) | Origin::SgprPair(_) => return illegal("a scalar register as a matrix"),
        };
        let (factors, target) = ([Self::vgpr(a)?, Self::vgpr(b)?], fields.target as u8);
        let (neg, neg_hi, clamp) = (fields.neg as u8, neg_hi as u8, fields.clamp);
        Ok(Op::Matrix(Matrix { input, output, factors, addend, target, part, neg, neg_hi, clamp }))
    }

    pub(super) fn vopd(&mut self) -> Decoded {
        let target = self.bits(63, 56);
        let y = self.dual(self.bits(21, 17), 32, self.bits(55, 49) << 1 | !target & 1)?;
        let x = self.dual(self.bits(25, 22), 0, target)?;
        for (index, banks) in
            [4, 4, 2].into_iter().enumerate().take(x.source_count.min(y.source_count).into())
        {
            if let (Origin::Vgpr(a), Origin::Vgpr(b)) = (x.sources[index].origin, y.sources[index].origin)
                && a % banks == b % banks
            {
                return illegal(format!("v{a} and v{b} are read through the same port of one register bank"));
            }
        }
        Ok(Op::Pair(Box::new([x, y])))
    }

    /// One half of a VOPD instruction, whose sources start at bit `low`.
    fn dual(&mut self, opcode: u32, low: u32, target: u32) -> Decoded<Vector> {
        let sources = [self.bits(low + 8, low), VGPR + u32::from(self.byte(low + 9)), sgpr::VCC.into()];
        let fields = Fields { sources, target, ..Fields::default() };
        if opcode == V_DUAL_DOT2ACC_F32_BF16 {
            self.mnemonic = "v_dual_dot2acc_f32_bf16";
            return self.accumulating_dot(Kind::BrainPair, fields, None);
        }
        let Some(&(_, mnemonic, full)) = DUAL.iter().find(|line| line.0 == opcode) else {
            return self.unknown("VOPD", opcode);
        };
        let op = self.vector(full, fields);
        self.mnemonic = mnemonic;
        match op? {
            Op::Vector(vector) if vector.dpp.is_none() => Ok(vector),
            _ => illegal("VOPD cannot use DPP"),
        }
    }
}

fn is_inline(code: u32) -> bool {
    (u32::from(sgpr::SCC)..LITERAL).contains(&code)
}
