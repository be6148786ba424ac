//! The encodings that reach memory through the vector caches: flat, global, scratch and buffer.

use std::collections::HashMap;
use std::sync::LazyLock;

use redden_target::Isa;

use super::access::Form::{self, *};
use super::access::{Line, bypass_by_bits, bypass_by_scope, register_after};
use super::{DOUBLE_WORD, Decoded, Decoder, Encoding, WORD, illegal, unsupported};
use crate::isa::Part::{High, Low, Whole};
use crate::isa::atomic::Atomic::*;
use crate::isa::{Action, BufferAddress, Bypass, Cache, Op, Origin, Piece, Space, Transfer, VectorAddress};

/// The mnemonics follow `flat_`, `scratch_`, `global_` or `buffer_`.
#[rustfmt::skip]
const FLAT: &[Line] = &[
    (16, "load_u8", 1, Load(Whole)),                    (17, "load_i8", 1, LoadSigned(Whole)),
    (18, "load_u16", 2, Load(Whole)),                   (19, "load_i16", 2, LoadSigned(Whole)),
    (30, "load_d16_u8", 1, Load(Low)),                  (33, "load_d16_hi_u8", 1, Load(High)),
    (31, "load_d16_i8", 1, LoadSigned(Low)),            (34, "load_d16_hi_i8", 1, LoadSigned(High)),
    (32, "load_d16_b16", 2, Load(Low)),                 (35, "load_d16_hi_b16", 2, Load(High)),
    (24, "store_b8", 1, Store(Low)),                    (36, "store_d16_hi_b8", 1, Store(High)),
    (25, "store_b16", 2, Store(Low)),                   (37, "store_d16_hi_b16", 2, Store(High)),
    (20, "load_b32", 4, Load(Whole)),                   (26, "store_b32", 4, Store(Whole)),
    (21, "load_b64", 8, Load(Whole)),                   (27, "store_b64", 8, Store(Whole)),
    (22, "load_b96", 12, Load(Whole)),                  (28, "store_b96", 12, Store(Whole)),
    (23, "load_b128", 16, Load(Whole)),                 (29, "store_b128", 16, Store(Whole)),
    (40, "load_addtid_b32", 4, LoadByLane),             (41, "store_addtid_b32", 4, StoreByLane),

    (51, "atomic_swap_b32", 4, Update(Swap)),           (65, "atomic_swap_b64", 8, Update(Swap)),
    (52, "atomic_cmpswap_b32", 4, Update(CompareSwap)), (66, "atomic_cmpswap_b64", 8, Update(CompareSwap)),
    (53, "atomic_add_u32", 4, Update(Add)),             (67, "atomic_add_u64", 8, Update(Add)),
    (54, "atomic_sub_u32", 4, Update(Subtract)),        (68, "atomic_sub_u64", 8, Update(Subtract)),
    (56, "atomic_min_i32", 4, Update(MinSigned)),       (69, "atomic_min_i64", 8, Update(MinSigned)),
    (57, "atomic_min_u32", 4, Update(MinUnsigned)),     (70, "atomic_min_u64", 8, Update(MinUnsigned)),
    (58, "atomic_max_i32", 4, Update(MaxSigned)),       (71, "atomic_max_i64", 8, Update(MaxSigned)),
    (59, "atomic_max_u32", 4, Update(MaxUnsigned)),     (72, "atomic_max_u64", 8, Update(MaxUnsigned)),
    (60, "atomic_and_b32", 4, Update(And)),             (73, "atomic_and_b64", 8, Update(And)),
    (61, "atomic_or_b32", 4, Update(Or)),               (74, "atomic_or_b64", 8, Update(Or)),
    (62, "atomic_xor_b32", 4, Update(Xor)),             (75, "atomic_xor_b64", 8, Update(Xor)),
    (63, "atomic_inc_u32", 4, Update(Increment)),       (76, "atomic_inc_u64", 8, Update(Increment)),
    (64, "atomic_dec_u32", 4, Update(Decrement)),       (77, "atomic_dec_u64", 8, Update(Decrement)),
    (55, "atomic_csub_u32", 4, Update(SubtractToZero)), (80, "atomic_cmpswap_f32", 4, Update(FloatCompareSwap)),
    (81, "atomic_min_f32", 4, Update(FloatMin)),        (82, "atomic_max_f32", 4, Update(FloatMax)),
    (86, "atomic_add_f32", 4, Update(FloatAdd)),

    (0x1008, "load_ubyte", 1, Load(Whole)),                 (0x1009, "load_sbyte", 1, LoadSigned(Whole)),
    (0x100a, "load_ushort", 2, Load(Whole)),                (0x100b, "load_sshort", 2, LoadSigned(Whole)),
    (0x1020, "load_ubyte_d16", 1, Load(Low)),               (0x1021, "load_ubyte_d16_hi", 1, Load(High)),
    (0x1022, "load_sbyte_d16", 1, LoadSigned(Low)),         (0x1023, "load_sbyte_d16_hi", 1, LoadSigned(High)),
    (0x1024, "load_short_d16", 2, Load(Low)),               (0x1025, "load_short_d16_hi", 2, Load(High)),
    (0x1018, "store_byte", 1, Store(Low)),                  (0x1019, "store_byte_d16_hi", 1, Store(High)),
    (0x101a, "store_short", 2, Store(Low)),                 (0x101b, "store_short_d16_hi", 2, Store(High)),
    (0x100c, "load_dword", 4, Load(Whole)),                 (0x101c, "store_dword", 4, Store(Whole)),
    (0x100d, "load_dwordx2", 8, Load(Whole)),               (0x101d, "store_dwordx2", 8, Store(Whole)),
    (0x100f, "load_dwordx3", 12, Load(Whole)),              (0x101f, "store_dwordx3", 12, Store(Whole)),
    (0x100e, "load_dwordx4", 16, Load(Whole)),              (0x101e, "store_dwordx4", 16, Store(Whole)),
    (0x1016, "load_dword_addtid", 4, LoadByLane),           (0x1017, "store_dword_addtid", 4, StoreByLane),
    (0x1030, "atomic_swap", 4, Update(Swap)),               (0x1050, "atomic_swap_x2", 8, Update(Swap)),
    (0x1031, "atomic_cmpswap", 4, Update(CompareSwap)),     (0x1051, "atomic_cmpswap_x2", 8, Update(CompareSwap)),
    (0x1032, "atomic_add", 4, Update(Add)),                 (0x1052, "atomic_add_x2", 8, Update(Add)),
    (0x1033, "atomic_sub", 4, Update(Subtract)),            (0x1053, "atomic_sub_x2", 8, Update(Subtract)),
    (0x1035, "atomic_smin", 4, Update(MinSigned)),          (0x1055, "atomic_smin_x2", 8, Update(MinSigned)),
    (0x1036, "atomic_umin", 4, Update(MinUnsigned)),        (0x1056, "atomic_umin_x2", 8, Update(MinUnsigned)),
    (0x1037, "atomic_smax", 4, Update(MaxSigned)),          (0x1057, "atomic_smax_x2", 8, Update(MaxSigned)),
    (0x1038, "atomic_umax", 4, Update(MaxUnsigned)),        (0x1058, "atomic_umax_x2", 8, Update(MaxUnsigned)),
    (0x1039, "atomic_and", 4, Update(And)),                 (0x1059, "atomic_and_x2", 8, Update(And)),
    (0x103a, "atomic_or", 4, Update(Or)),                   (0x105a, "atomic_or_x2", 8, Update(Or)),
    (0x103b, "atomic_xor", 4, Update(Xor)),                 (0x105b, "atomic_xor_x2", 8, Update(Xor)),
    (0x103c, "atomic_inc", 4, Update(Increment)),           (0x105c, "atomic_inc_x2", 8, Update(Increment)),
    (0x103d, "atomic_dec", 4, Update(Decrement)),           (0x105d, "atomic_dec_x2", 8, Update(Decrement)),
    (0x103e, "atomic_fcmpswap", 4, Update(FloatCompareSwap)), (0x105e, "atomic_fcmpswap_x2", 8, Update(FloatCompareSwap)),
    (0x103f, "atomic_fmin", 4, Update(FloatMin)),           (0x105f, "atomic_fmin_x2", 8, Update(FloatMin)),
    (0x1040, "atomic_fmax", 4, Update(FloatMax)),           (0x1060, "atomic_fmax_x2", 8, Update(FloatMax)),
    (0x1034, "atomic_csub", 4, Update(SubtractToZero)),

    (0x2051, "atomic_min_num_f32", 4, Update(MinNumber)),   (0x2052, "atomic_max_num_f32", 4, Update(MaxNumber)),
    (0x2059, "atomic_pk_add_f16", 4, Update(HalvesAdd)),    (0x205a, "atomic_pk_add_bf16", 4, Update(BrainsAdd)),
    (0x2050, "atomic_cond_sub_u32", 4, Update(SubtractIfAble)),
];

const SEGMENTS: [Space; 3] = [Space::Flat, Space::Scratch, Space::Global];

/// For each segment, and then for buffers.
static FLAT_MNEMONICS: LazyLock<HashMap<u32, [String; 4]>> = LazyLock::new(|| {
    let prefixes = ["flat", "scratch", "global", "buffer"];
    FLAT.iter()
        .map(|&(opcode, name, ..)| (opcode, prefixes.map(|prefix| format!("{prefix}_{name}"))))
        .collect()
});

const FORMATTED_LOADS: [&str; 4] =
    ["buffer_load_format_x", "buffer_load_format_xy", "buffer_load_format_xyz", "buffer_load_format_xyzw"];

/// What each generation keeps in other bits.
struct Fields {
    opcode: u32,
    address: u8,
    data: u8,
    /// The code of the scalar that is added to the address.
    scalar: u32,
    offset: i32,
    bypass: Bypass,
    /// An atomic gives the old value.
    returns: bool,
}

/// In place of a scalar base on RDNA2: scratch is addressed by the offset alone.
const NO_REGISTERS: u32 = 0x7f;

impl Decoder<'_> {
    fn line(&self, own: u32) -> Decoded<Line> {
        let opcode = self.opcode(Encoding::Flat, own)?;
        match FLAT.iter().find(|line| line.0 == opcode) {
            Some(&(_, name, bytes, Update(FloatAdd))) if self.isa == Isa::Gfx12 => {
                Ok((opcode, name, bytes, Update(FloatAddUnflushed)))
            }
            Some(&line) => Ok(line),
            None => self.unknown(Encoding::Flat),
        }
    }

    fn three_words(&self, data: u8) -> Fields {
        Fields {
            opcode: self.bits(21, 14),
            address: self.byte(64),
            data,
            scalar: self.bits(6, 0),
            offset: self.signed(95, 72),
            bypass: bypass_by_scope(self.bits(51, 50)),
            returns: self.bit(52),
        }
    }

    fn two_words(&self, opcode: u32, scalar: u32, offset: i32, [glc, dlc]: [u32; 2]) -> Fields {
        let (address, data, returns) = (self.byte(32), self.byte(40), self.bit(glc));
        Fields {
            opcode,
            address,
            data,
            scalar,
            offset,
            bypass: bypass_by_bits(returns, self.bit(dlc)),
            returns,
        }
    }

    pub(super) fn buffer(&mut self) -> Decoded {
        let narrow =
            |caches| self.two_words(self.bits(25, 18), self.bits(63, 56), self.bits(11, 0) as i32, caches);
        let (fields, descriptor, [has_offset, has_index, is_partial]) = match self.isa {
            Isa::Gfx12 => (self.three_words(self.byte(32)), self.bits(49, 41), [62, 63, 22]),
            Isa::Gfx10 => (narrow([14, 15]), 4 * self.bits(52, 48), [12, 13, 55]),
            _ => (narrow([14, 14]), 4 * self.bits(52, 48), [54, 55, 53]),
        };
        let Fields { opcode, address, data, .. } = fields;
        let (bytes, form): (u32, Form);
        (self.mnemonic, bytes, form) = match (self.isa, opcode) {
            (Isa::Gfx11, 43) | (Isa::Gfx10, 113) => {
                return self.named("buffer_gl0_inv", |_| Ok(Op::Invalidate(Cache::L0)));
            }
            (Isa::Gfx11, 44) | (Isa::Gfx10, 114) => {
                return self.named("buffer_gl1_inv", |_| Ok(Op::Invalidate(Cache::L1)));
            }
            (_, 0..=3) => (FORMATTED_LOADS[opcode as usize], 4 * (opcode + 1), Load(Whole)),
            _ => match self.line(opcode)? {
                (.., LoadByLane | StoreByLane) => return self.unknown(Encoding::Flat),
                (opcode, _, bytes, form) => (&*FLAT_MNEMONICS[&opcode][SEGMENTS.len()], bytes, form),
            },
        };
        if self.bit(is_partial) || self.isa == Isa::Gfx10 && self.bit(16) {
            return unsupported("partially resident buffers, and loads into LDS");
        }
        if fields.offset < 0 {
            return illegal("a buffer's offset is negative");
        }
        let (has_offset, has_index) = (self.bit(has_offset), self.bit(has_index));
        let address = BufferAddress {
            descriptor: self.scalar_target(descriptor, 4)?,
            index: has_index.then_some(address),
            offset: has_offset.then(|| register_after(address, 4 * u32::from(has_index))).transpose()?,
            is_formatted: opcode <= 3,
        };
        Ok(Op::Transfer(Transfer {
            space: Space::Global,
            vector_address: VectorAddress::Buffer(address),
            scalar_address: self.origin(fields.scalar, WORD)?,
            bytes,
            action: form.action(form.second_operand(data, bytes)?, data, fields.returns),
            first: Piece { offset: fields.offset, register: data },
            second: None,
            bypass: fields.bypass,
        }))
    }

    /// RDNA4's instructions that act on the caches themselves. Stores go through the caches, so nothing is written back.
    fn cache_control(&mut self, fields: &Fields) -> Option<Op> {
        let invalidate = Op::Invalidate(Cache::Within(fields.bypass));
        let op;
        (self.mnemonic, op) = match (self.isa, fields.opcode) {
            (Isa::Gfx12, 43) => ("global_inv", invalidate),
            (Isa::Gfx12, 44) => ("global_wb", Op::Nop),
            _ => return None,
        };
        Some(op)
    }

    pub(super) fn flat(&mut self) -> Decoded {
        let segment = match self.isa {
            Isa::Gfx12 => self.bits(25, 24),
            Isa::Gfx10 => self.bits(15, 14),
            _ => self.bits(17, 16),
        } as usize;
        let Some(&space) = SEGMENTS.get(segment) else { return self.unknown(Encoding::Flat) };
        let narrow = |sign, caches| {
            let offset =
                if space == Space::Flat { self.bits(sign - 1, 0) as i32 } else { self.signed(sign, 0) };
            self.two_words(self.bits(24, 18), self.bits(54, 48), offset, caches)
        };
        let (fields, target, has_vector) = match self.isa {
            Isa::Gfx12 => (self.three_words(self.byte(55)), self.byte(32), self.bit(49)),
            Isa::Gfx10 if self.bit(13) => return unsupported("loads into LDS"),
            Isa::Gfx10 => (narrow(11, [16, 12]), self.byte(56), self.is_null(self.bits(54, 48))),
            _ => (narrow(12, [14, 14]), self.byte(56), self.bit(55)),
        };
        if let Some(op) = self.cache_control(&fields) {
            return Ok(op);
        }
        let (opcode, _, bytes, form) = self.line(fields.opcode)?;
        let global_only = matches!(form, LoadByLane | StoreByLane)
            || self.isa != Isa::Gfx12 && matches!(form, Update(SubtractToZero));
        if (global_only && space != Space::Global) || (matches!(form, Update(_)) && space == Space::Scratch) {
            return illegal(format!("FLAT opcode {} does not exist for this segment", fields.opcode));
        }
        self.mnemonic = &FLAT_MNEMONICS[&opcode][segment];

        let Fields { address, data, offset, bypass, .. } = fields;
        let is_absent = |code| self.is_null(code) || self.isa == Isa::Gfx10 && code == NO_REGISTERS;
        let base = Some(fields.scalar).filter(|&code| !is_absent(code) && space != Space::Flat);
        let vector_address = match (space, form, base) {
            (_, LoadByLane | StoreByLane, _) => VectorAddress::Lane,
            (Space::Scratch, ..) if !has_vector => VectorAddress::None,
            (Space::Scratch, ..) | (.., Some(_)) => VectorAddress::Word(address),
            (.., None) => VectorAddress::Pair(address),
        };
        let scalar_address = match base {
            Some(code) => self.origin(code, if space == Space::Scratch { WORD } else { DOUBLE_WORD })?,
            None => Origin::Constant(0),
        };
        let action = form.action(form.second_operand(data, bytes)?, target, fields.returns);
        let first =
            Piece { offset, register: if matches!(action, Action::Load { .. }) { target } else { data } };
        Ok(Op::Transfer(Transfer {
            space,
            vector_address,
            scalar_address,
            bytes,
            action,
            first,
            second: None,
            bypass,
        }))
    }
}
