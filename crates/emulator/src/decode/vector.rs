//! The vector ALU encodings. VOP1, VOP2, VOPC and VOPD are read as shorthand for VOP3.

use redden_target::Isa;

use super::{Decoded, Decoder, Encoding, LITERAL, WORD, illegal, unsupported};
use crate::isa::compare::comparison;
use crate::isa::operation::{Kind, Operation, Width, find};
use crate::isa::{
    CrossLane, Dpp, Field, Op, Origin, Part, Selectors, Source, System, Vector, View, dot, integer, real,
    sgpr,
};

pub(super) const VGPR: u32 = 256;
/// In place of the first source.
const SDWA: u32 = 249;
const VCC: u32 = sgpr::VCC as u32;
const DPP8: u32 = 233;
const DPP8_FETCH_INACTIVE: u32 = 234;
const DPP16: u32 = 250;
const V_MOV_B32: u32 = 0x181;
const V_MOV_B16: u32 = 0x19c;
const V_CVT_F32_FP8: u32 = 0x21ec;
const V_CVT_F32_BF8: u32 = 0x21ed;
pub(super) const V_FMA_F16: u32 = 0x248;

/// The fields of a VOP3 instruction, with one bit for each source in the modifiers.
#[derive(Clone, Copy, Default)]
pub(super) struct Fields {
    pub sources: [u32; 3],
    pub target: u32,
    /// Where a carry goes.
    pub flag_target: u32,
    pub abs: u32,
    pub neg: u32,
    /// `op_sel`: which 16-bit operands are high halves. Bit 3 is the target.
    pub high: u32,
    pub clamp: bool,
    pub output_scale: u32,
    /// A 32-bit encoding. From RDNA3 on, bit 7 of a 16-bit operand's register number selects the high half.
    pub compact: bool,
}

/// Where a two-source encoding finds the third operand of a three-source operation.
#[derive(Clone, Copy)]
pub(super) enum Third {
    Target,
    LiteralAddend,
    LiteralFactor,
}

/// Opcode, mnemonic, and the operation that it abbreviates.
const ABBREVIATIONS: &[(u32, &str, u32, Third)] = &[
    (0x106, "v_fmac_dx9_zero_f32", 0x209, Third::Target),
    (0x12b, "v_fmac_f32", 0x213, Third::Target),
    (0x12c, "v_fmamk_f32", 0x213, Third::LiteralFactor),
    (0x12d, "v_fmaak_f32", 0x213, Third::LiteralAddend),
    (0x136, "v_fmac_f16", V_FMA_F16, Third::Target),
    (0x137, "v_fmamk_f16", V_FMA_F16, Third::LiteralFactor),
    (0x138, "v_fmaak_f16", V_FMA_F16, Third::LiteralAddend),
];

/// RDNA4's transcendental operations on scalar registers, from opcode 0x2280: the mnemonic and the vector operation.
#[rustfmt::skip]
const ON_SCALARS: [(&str, u32); 10] = [
    ("v_s_exp_f32", 0x1a5), ("v_s_exp_f16", 0x1d8), ("v_s_log_f32", 0x1a7), ("v_s_log_f16", 0x1d7), ("v_s_rcp_f32", 0x1aa),
    ("v_s_rcp_f16", 0x1d4), ("v_s_rsq_f32", 0x1ae), ("v_s_rsq_f16", 0x1d6), ("v_s_sqrt_f32", 0x1b3), ("v_s_sqrt_f16", 0x1d5),
];

impl Fields {
    pub fn with(mut self, third: Third, width: Width) -> Self {
        let [first, second, _] = self.sources;
        self.sources = match third {
            Third::Target => [first, second, VGPR + self.target],
            Third::LiteralAddend => [first, second, LITERAL],
            Third::LiteralFactor => [first, LITERAL, second],
        };
        if width == Width::Half {
            self.high = self.high & !4 | self.high >> 1 & 4;
        }
        self
    }
}

pub(super) fn operation(opcode: u32) -> Option<&'static Operation> {
    find(integer::OPERATIONS, opcode)
        .or_else(|| find(real::OPERATIONS, opcode))
        .or_else(|| find(dot::OPERATIONS, opcode))
}

impl Decoder<'_> {
    fn compact(&self) -> Fields {
        let sources = [self.bits(8, 0), VGPR + self.bits(16, 9), VCC];
        Fields { sources, target: self.bits(24, 17), flag_target: VCC, compact: true, ..Fields::default() }
    }

    pub(super) fn vop1(&mut self) -> Decoded {
        match self.bits(16, 9) {
            opcode @ ..0x80 => self.short(0x180 + opcode, self.compact()),
            _ => self.unknown(Encoding::Vop3),
        }
    }

    pub(super) fn vop2(&mut self) -> Decoded {
        self.short(0x100 + self.bits(30, 25), self.compact())
    }

    pub(super) fn vopc(&mut self) -> Decoded {
        self.short(self.bits(24, 17), Fields { target: VCC, ..self.compact() })
    }

    fn short(&mut self, own: u32, fields: Fields) -> Decoded {
        let opcode = self.opcode(Encoding::Vop3, own)?;
        if self.isa == Isa::Gfx10 && fields.sources[0] == SDWA {
            self.sub_dword(opcode, fields)
        } else {
            self.vector(opcode, fields)
        }
    }

    pub(super) fn wide_sources(&self) -> Fields {
        Fields {
            sources: [self.bits(40, 32), self.bits(49, 41), self.bits(58, 50)],
            target: self.bits(7, 0),
            neg: self.bits(63, 61),
            clamp: self.bit(15),
            ..Fields::default()
        }
    }

    pub(super) fn vop3(&mut self) -> Decoded {
        let opcode = self.opcode(Encoding::Vop3, self.bits(25, 16))?;
        let fields = Fields { output_scale: self.bits(60, 59), ..self.wide_sources() };
        if operation(opcode).is_some_and(|operation| operation.sets_flag) {
            self.vector(opcode, Fields { flag_target: self.bits(14, 8), ..fields })
        } else {
            self.vector(opcode, Fields { abs: self.bits(10, 8), high: self.bits(14, 11), ..fields })
        }
    }

    pub(super) fn vector(&mut self, opcode: u32, mut fields: Fields) -> Decoded {
        let dpp = self.dpp(&mut fields)?;
        let vector = if let Some(comparison) = comparison(opcode & !0x80) {
            let writes_exec = opcode & 0x80 != 0;
            self.mnemonic = &comparison.mnemonics[usize::from(writes_exec)];
            let flag_target = if writes_exec { sgpr::EXEC.into() } else { fields.target };
            // On a comparison, `clamp` only asks for exceptions.
            let vector = self.bind(comparison.operation, Fields { flag_target, clamp: false, ..fields })?;
            Vector { variant: comparison.variant, ..vector }
        } else if let Some(operation) = operation(opcode) {
            self.mnemonic = operation.mnemonic;
            match opcode {
                // `op_sel` numbers the byte, with its bits reversed.
                V_CVT_F32_FP8 | V_CVT_F32_BF8 => {
                    let mut vector = self.bind(operation, fields)?;
                    let shift = ((fields.high & 1) * 16 + (fields.high & 2) * 4) as u8;
                    vector.sources[0].view = View::Field(Field { shift, bits: 8 }, false);
                    vector
                }
                _ => Vector { variant: dot::variant(self.isa), ..self.bind(operation, fields)? },
            }
        } else if let Some(&(_, mnemonic, full, third)) = ABBREVIATIONS.iter().find(|line| line.0 == opcode) {
            self.mnemonic = mnemonic;
            let width = if full == V_FMA_F16 { Width::Half } else { Width::Word };
            self.bind_opcode(full, fields.with(third, width))?
        } else {
            return self.irregular(opcode, fields, dpp);
        };
        Ok(Op::Vector(Vector { dpp, ..vector }))
    }

    pub(super) fn bind_opcode(&mut self, opcode: u32, fields: Fields) -> Decoded<Vector> {
        operation(opcode).map_or(self.unknown(Encoding::Vop3), |operation| self.bind(operation, fields))
    }

    /// Resolves the fields against the operation's types.
    pub(super) fn bind(&mut self, operation: &'static Operation, fields: Fields) -> Decoded<Vector> {
        // A source that the operation lacks is v0, which costs nothing to fetch.
        let unused = Source { origin: Origin::Vgpr(0), ty: WORD, view: View::Plain, clear: 0, flip: 0 };
        let names_halves = fields.compact && self.isa != Isa::Gfx10;
        let (mut sources, mut source_count) = ([unused; 3], 0);
        for (index, ty) in operation.sources().enumerate() {
            let (mut code, mut high) = (fields.sources[index], fields.high >> index & 1 != 0);
            if ty.width == Width::Half && names_halves && code >= VGPR + 0x80 {
                (code, high) = (code - 0x80, true);
            }
            let sign = match (ty.width, ty.kind) {
                (Width::Half, _) => 0x8000,
                (_, Kind::HalfPair | Kind::BrainPair) => 0x8000_8000,
                (Width::Word | Width::Double, _) => 0x8000_0000,
            };
            sources[index] = Source {
                origin: self.origin(code, ty)?,
                ty,
                view: if high && ty.width == Width::Half { View::High } else { View::Plain },
                clear: (fields.abs >> index & 1) * sign,
                flip: (fields.neg >> index & 1) * sign,
            };
            source_count += 1;
        }
        let flag_source = match (operation.takes_flag(), source_count) {
            (false, _) => None,
            (true, 3) => Some(Origin::Sgpr(sgpr::VCC)),
            (true, _) => Some(self.scalar_origin(fields.sources[2])?),
        };
        let (target, part) = match operation.result.map(|ty| ty.width) {
            Some(Width::Half) if names_halves => (fields.target & 0x7f, Part::half(fields.target >= 0x80)),
            Some(Width::Half) => (fields.target, Part::half(fields.high & 8 != 0)),
            Some(Width::Word | Width::Double) | None => (fields.target, Part::Whole),
        };
        let flag_target =
            if operation.sets_flag { self.scalar_target(fields.flag_target, 1)? } else { sgpr::DISCARD };
        Ok(Vector {
            operation,
            sources,
            source_count,
            flag_source,
            target: target as u8,
            part,
            flag_target,
            clamp: fields.clamp,
            output_scale: fields.output_scale as u8,
            always_scales: self.isa == Isa::Gfx12,
            placement: None,
            variant: 0,
            float: operation.is_float(),
            unmodified: false,
            dpp: None,
        })
    }

    fn scalar_origin(&mut self, code: u32) -> Decoded<Origin> {
        if code >= VGPR {
            illegal("a vector register where a scalar is needed")
        } else {
            self.origin(code, WORD)
        }
    }

    pub(super) fn vgpr(code: u32) -> Decoded<u8> {
        if code >= VGPR { Ok(code as u8) } else { illegal("a scalar where a vector register is needed") }
    }

    /// Reads the word of a DPP instruction, which holds the real first source.
    pub(super) fn dpp(&mut self, fields: &mut Fields) -> Decoded<Option<Box<Dpp>>> {
        let kind = fields.sources[0];
        if !matches!(kind, DPP8 | DPP8_FETCH_INACTIVE | DPP16) {
            return Ok(None);
        }
        let word = self.word(self.length);
        self.length += 1;
        fields.sources[0] = VGPR + (word & 0xff);
        if kind != DPP16 {
            let from =
                std::array::from_fn(|lane| Some((lane as u32 & !7 | word >> (8 + lane % 8 * 3) & 7) as u8));
            let fetch_inactive = kind == DPP8_FETCH_INACTIVE;
            return Ok(Some(Box::new(Dpp {
                from,
                enabled: u32::MAX,
                fetch_inactive,
                zero_if_invalid: true,
            })));
        }
        if fields.compact {
            fields.neg = word >> 20 & 1 | word >> 21 & 2;
            fields.abs = word >> 21 & 1 | word >> 22 & 2;
        }
        let (control, amount) = (word >> 8 & 0x1ff, word >> 8 & 15);
        let mut dpp = Dpp {
            from: [None; _],
            enabled: 0,
            fetch_inactive: word >> 18 & 1 != 0,
            zero_if_invalid: word >> 19 & 1 != 0,
        };
        for (lane, from) in (0u32..).zip(&mut dpp.from) {
            let column = lane % 16;
            let source_column = match control {
                0x000..=0x0ff => column & !3 | control >> (lane % 4 * 2) & 3,
                0x101..=0x10f => column + amount,
                0x111..=0x11f => column.wrapping_sub(amount),
                0x121..=0x12f => column.wrapping_sub(amount) % 16,
                0x140 => column ^ 15,
                0x141 => column ^ 7,
                0x150..=0x15f => amount,
                0x160..=0x16f => column ^ amount,
                _ => return illegal(format!("DPP control {control:#x} is reserved")),
            };
            *from = (source_column < 16).then_some((lane & 16 | source_column) as u8);
            dpp.enabled |= (word >> (28 + lane / 16) & word >> (24 + column / 4) & 1) << lane;
        }
        Ok(Some(Box::new(dpp)))
    }

    /// The instructions that are more than a function of each lane's operands.
    fn irregular(&mut self, opcode: u32, fields: Fields, dpp: Option<Box<Dpp>>) -> Decoded {
        const ALL: (u32, u32) = (0, u32::MAX);
        const NONE: (u32, u32) = (0, 0);
        let [first, second, third] = fields.sources;
        let target = fields.target as u8;
        let relative = |d: &mut Self, source, target| {
            let vector = Vector { dpp: dpp.clone(), ..d.bind_opcode(V_MOV_B32, fields)? };
            Ok(Op::CrossLane(CrossLane::Relative { vector, source, target }))
        };
        let read = |d: &mut Self, lane: Option<u32>| {
            let lane = lane.map(|code| d.scalar_origin(code)).transpose()?;
            Ok(Op::CrossLane(CrossLane::Read {
                target: d.scalar_target(fields.target, 1)?,
                source: Self::vgpr(first)?,
                lane,
            }))
        };
        let write = |d: &mut Self| {
            Ok(Op::CrossLane(CrossLane::Write {
                target,
                value: d.scalar_origin(first)?,
                lane: d.scalar_origin(second)?,
            }))
        };
        let permute = |d: &mut Self, across| {
            let selectors = match opcode {
                0x2000.. => Selectors::EachLane(Self::vgpr(second)?),
                _ => Selectors::Shared([d.scalar_origin(second)?, d.scalar_origin(third)?]),
            };
            Ok(Op::CrossLane(CrossLane::Permute16 {
                target,
                source: Self::vgpr(first)?,
                selectors,
                across,
                fetch_inactive: fields.high & 1 != 0,
                zero_if_invalid: fields.high & 2 != 0,
            }))
        };
        let swap = |d: &mut Self, mov| {
            let back =
                Fields { sources: [VGPR + fields.target; 3], target: Self::vgpr(first)?.into(), ..fields };
            Ok(Op::Pair(Box::new([d.bind_opcode(mov, fields)?, d.bind_opcode(mov, back)?])))
        };
        if let Some(&(mnemonic, full)) = ON_SCALARS.get(opcode.wrapping_sub(0x2280) as usize) {
            self.mnemonic = mnemonic;
            self.scalar_origin(first)?;
            let vector = self.bind_opcode(full, Fields { target: 0, ..fields })?;
            return Ok(Op::CrossLane(CrossLane::Uniform {
                vector,
                target: self.scalar_target(fields.target, 1)?,
            }));
        }
        let op;
        (self.mnemonic, op) = match opcode {
            0x100 => ("v_illegal", illegal("v_illegal")),
            0x102 => {
                ("v_dot2acc_f32_f16", self.accumulating_dot(Kind::HalfPair, fields, dpp).map(Op::Vector))
            }
            0x13c => ("v_pk_fmac_f16", self.packed_accumulate(fields, dpp)),
            0x180 => ("v_nop", Ok(Op::System(System::VectorNop))),
            0x182 => ("v_readfirstlane_b32", read(self, None)),
            0x19b => ("v_pipeflush", Ok(Op::System(System::VectorNop))),
            0x1c2 => ("v_movreld_b32", relative(self, NONE, ALL)),
            0x1c3 => ("v_movrels_b32", relative(self, ALL, NONE)),
            0x1c4 => ("v_movrelsd_b32", relative(self, ALL, ALL)),
            0x1c8 => ("v_movrelsd_2_b32", relative(self, (0, 0x3ff), (16, 0x3ff))),
            0x1e5 => ("v_swap_b32", swap(self, V_MOV_B32)),
            0x1e6 => ("v_swap_b16", swap(self, V_MOV_B16)),
            0x1e7 => ("v_permlane64_b32", Ok(Op::System(System::SwapHalves))),
            0x1e8 => ("v_swaprel_b32", unsupported("v_swaprel_b32")),
            0x23d => ("v_mqsad_u32_u8", unsupported("v_mqsad_u32_u8")),
            0x25b => ("v_permlane16_b32", permute(self, false)),
            0x25c => ("v_permlanex16_b32", permute(self, true)),
            0x360 => ("v_readlane_b32", read(self, Some(second))),
            0x361 => ("v_writelane_b32", write(self)),
            0x110d => ("v_dot4c_i32_i8", self.accumulating_bytes(fields, dpp)),
            0x230f => ("v_permlane16_var_b32", permute(self, false)),
            0x2310 => ("v_permlanex16_var_b32", permute(self, true)),
            _ => return self.unknown(Encoding::Vop3),
        };
        op
    }
}
