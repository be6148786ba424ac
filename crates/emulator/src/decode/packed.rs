//! The encodings that do two things at once or mix formats: VOP3P and VOPD.

use redden_target::Isa;

use super::vector::{Fields, Third, V_FMA_F16, VGPR};
use super::{Decoded, Decoder, Encoding, LITERAL, illegal};
use crate::isa::operation::{Kind, Value, Width, find};
use crate::isa::{Dpp, Op, Origin, Part, Vector, View, dot, float, integer, real, sgpr};

/// VOP3P opcode, mnemonic, and the 16-bit operation that is done to each half.
const PACKED: &[(u32, &str, u32)] = &[
    (0, "v_pk_mad_i16", 0x253),
    (1, "v_pk_mul_lo_u16", 0x305),
    (2, "v_pk_add_i16", 0x30d),
    (3, "v_pk_sub_i16", 0x30e),
    (4, "v_pk_lshlrev_b16", 0x338),
    (5, "v_pk_lshrrev_b16", 0x339),
    (6, "v_pk_ashrrev_i16", 0x33a),
    (7, "v_pk_max_i16", 0x30a),
    (8, "v_pk_min_i16", 0x30c),
    (9, "v_pk_mad_u16", 0x241),
    (10, "v_pk_add_u16", 0x303),
    (11, "v_pk_sub_u16", 0x304),
    (12, "v_pk_max_u16", 0x309),
    (13, "v_pk_min_u16", 0x30b),
    (14, "v_pk_fma_f16", V_FMA_F16),
    (15, "v_pk_add_f16", 0x132),
    (16, "v_pk_mul_f16", 0x135),
    (17, "v_pk_min_f16", 0x13a),
    (18, "v_pk_max_f16", 0x139),
    (0x201b, "v_pk_min_num_f16", 0x2130),
    (0x201c, "v_pk_max_num_f16", 0x2131),
    (0x201d, "v_pk_minimum_f16", 0x2367),
    (0x201e, "v_pk_maximum_f16", 0x2368),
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
    (0x200a, "v_dual_max_num_f32", 0x2116),
    (0x200b, "v_dual_min_num_f32", 0x2115),
];

const V_DUAL_MOV_B32: u32 = 8;
const V_DUAL_DOT2ACC_F32_BF16: u32 = 13;
const V_DOT2_F32_F16: u32 = 19;
const V_DOT4_I32_IU8: u32 = 22;
const V_DOT8_I32_IU4: u32 = 24;
const V_DOT2_F32_BF16: u32 = 26;
const V_FMA_MIX_F32: u32 = 32;
const V_FMA_MIXHI_F16: u32 = 34;

impl Decoder<'_> {
    pub(super) fn vop3p(&mut self) -> Decoded {
        let opcode = self.opcode(Encoding::Vop3p, self.bits(22, 16))?;
        let mut fields = self.wide_sources();
        let dpp = self.dpp(&mut fields)?;
        let (select, select_hi) = (self.bits(13, 11), self.bits(60, 59) | self.bits(14, 14) << 2);
        let neg_hi = self.bits(10, 8);

        if let Some(&(_, mnemonic, half)) = PACKED.iter().find(|line| line.0 == opcode) {
            self.mnemonic = mnemonic;
            let halves =
                [Fields { high: select, ..fields }, Fields { high: select_hi | 8, neg: neg_hi, ..fields }];
            return self.halves(half, halves, dpp);
        }
        let tables = [integer::DOT_PRODUCTS, real::MIXED_PRECISION, dot::PACKED];
        let Some(operation) = tables.into_iter().find_map(|table| find(table, opcode)) else {
            return self.matrix(opcode, fields, select & 4 != 0, neg_hi);
        };
        self.mnemonic = operation.mnemonic;
        let mut vector;
        match opcode {
            V_FMA_MIX_F32..=V_FMA_MIXHI_F16 => {
                let high = if opcode == V_FMA_MIXHI_F16 { 8 } else { 0 };
                vector = self.bind(operation, Fields { abs: neg_hi, high, ..fields })?;
                for index in (0..3).filter(|index| select_hi >> index & 1 != 0) {
                    let source = &mut vector.sources[index];
                    source.origin = self.origin(fields.sources[index], float::F16::TYPE)?;
                    source.view = View::Widened(Part::half(select >> index & 1 != 0));
                }
            }
            V_DOT2_F32_F16 | V_DOT2_F32_BF16 => {
                // For the addend, `neg_hi` asks for the magnitude.
                let fields = Fields { clamp: false, abs: neg_hi & 4, ..fields };
                vector = Vector { variant: dot::variant(self.isa), ..self.bind(operation, fields)? };
                for (index, source) in vector.sources[..2].iter_mut().enumerate() {
                    let is_spread = is_inline(fields.sources[index]) && opcode == V_DOT2_F32_BF16;
                    let high = |bits: u32| bits >> index & 1 != 0 && !is_spread;
                    source.view = View::Halves(high(select), high(select_hi));
                    source.flip = (fields.neg >> index & 1) << 15 | (neg_hi >> index & 1) << 31;
                }
            }
            0x2000.. => {
                vector = self.bind(
                    operation,
                    Fields { clamp: false, abs: neg_hi & 4, neg: fields.neg & 4, ..fields },
                )?;
            }
            // RDNA2's are signed on both sides.
            V_DOT4_I32_IU8 | V_DOT8_I32_IU4 if self.isa == Isa::Gfx10 => {
                vector = Vector { variant: 3, ..self.bind(operation, Fields { neg: 0, ..fields })? };
            }
            0x1000.. => {
                vector = self.bind(operation, Fields { neg: 0, ..fields })?;
                for (index, source) in vector.sources[..2].iter_mut().enumerate() {
                    source.view = View::Halves(select >> index & 1 != 0, select_hi >> index & 1 != 0);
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
        let Some(operation) = find(dot::PACKED, opcode) else {
            return self.unknown(Encoding::Vop3p);
        };
        let mut vector = self.bind(operation, fields.with(Third::Target, Width::Word))?;
        if is_inline(fields.sources[0]) {
            vector.sources[0].view = View::Halves(false, false);
        }
        Ok(Vector { dpp, variant: dot::variant(self.isa), ..vector })
    }

    pub(super) fn accumulating_bytes(&mut self, fields: Fields, dpp: Option<Box<Dpp>>) -> Decoded {
        let Some(operation) = find(integer::DOT_PRODUCTS, V_DOT4_I32_IU8) else {
            return self.unknown(Encoding::Vop3p);
        };
        Ok(Op::Vector(Vector {
            dpp,
            variant: 3,
            ..self.bind(operation, fields.with(Third::Target, Width::Word))?
        }))
    }

    pub(super) fn vopd(&mut self) -> Decoded {
        let (target, opcodes) = (self.bits(63, 56), [self.bits(25, 22), self.bits(21, 17)]);
        let y = self.dual(opcodes[1], 32, self.bits(55, 49) << 1 | !target & 1)?;
        let x = self.dual(opcodes[0], 0, target)?;
        // One register is read once for both. RDNA4 reads the second of two moves through another port.
        let are_moves = self.isa == Isa::Gfx12 && opcodes == [V_DUAL_MOV_B32; 2];
        let is_exempt = |a, b| a == b || are_moves;
        for (index, banks) in
            [4, 4, 2].into_iter().enumerate().take(x.source_count.min(y.source_count).into())
        {
            if let (Origin::Vgpr(a), Origin::Vgpr(b)) = (x.sources[index].origin, y.sources[index].origin)
                && a % banks == b % banks
                && !is_exempt(a, b)
            {
                return illegal(format!("v{a} and v{b} are read through the same port of one register bank"));
            }
        }
        Ok(Op::Pair(Box::new([x, y])))
    }

    /// One half of a VOPD instruction, whose sources start at bit `low`.
    fn dual(&mut self, own: u32, low: u32, target: u32) -> Decoded<Vector> {
        let opcode = self.opcode(Encoding::Vopd, own)?;
        let sources = [self.bits(low + 8, low), VGPR + u32::from(self.byte(low + 9)), sgpr::VCC.into()];
        let fields = Fields { sources, target, ..Fields::default() };
        if opcode == V_DUAL_DOT2ACC_F32_BF16 {
            self.mnemonic = "v_dual_dot2acc_f32_bf16";
            return self.accumulating_dot(Kind::BrainPair, fields, None);
        }
        let Some(&(_, mnemonic, full)) = DUAL.iter().find(|line| line.0 == opcode) else {
            return self.unknown(Encoding::Vopd);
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
