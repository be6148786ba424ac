//! The memory encodings: SMEM, MUBUF, DS, and FLAT with its global and scratch forms.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{DOUBLE_WORD, Decoded, Decoder, WORD, illegal, unsupported};
use crate::isa::Part::{High, Low, Whole};
use crate::isa::atomic::Atomic::{self, *};
use crate::isa::{
    Action, BufferAddress, Cache, CrossLane, LANES, Op, Origin, Part, Piece, ScalarLoad, Space, Transfer,
    VectorAddress, sgpr,
};

#[derive(Clone, Copy)]
enum Form {
    Load(Part),
    LoadSigned(Part),
    Store(Part),
    /// Two accesses, whose offsets count in this many elements.
    LoadTwo(i32),
    StoreTwo(i32),
    LoadByLane,
    StoreByLane,
    Update(Atomic),
    /// An LDS atomic that returns the old value. A flat one says so with `glc`.
    Fetch(Atomic),
}
use Form::*;

/// Opcode, mnemonic, bytes for each lane and access, and form.
type Line = (u32, &'static str, u32, Form);

#[rustfmt::skip]
const LDS: &[Line] = &[
    (0, "ds_add_u32", 4, Update(Add)),                  (32, "ds_add_rtn_u32", 4, Fetch(Add)),
    (1, "ds_sub_u32", 4, Update(Subtract)),             (33, "ds_sub_rtn_u32", 4, Fetch(Subtract)),
    (2, "ds_rsub_u32", 4, Update(SubtractFrom)),        (34, "ds_rsub_rtn_u32", 4, Fetch(SubtractFrom)),
    (3, "ds_inc_u32", 4, Update(Increment)),            (35, "ds_inc_rtn_u32", 4, Fetch(Increment)),
    (4, "ds_dec_u32", 4, Update(Decrement)),            (36, "ds_dec_rtn_u32", 4, Fetch(Decrement)),
    (5, "ds_min_i32", 4, Update(MinSigned)),            (37, "ds_min_rtn_i32", 4, Fetch(MinSigned)),
    (6, "ds_max_i32", 4, Update(MaxSigned)),            (38, "ds_max_rtn_i32", 4, Fetch(MaxSigned)),
    (7, "ds_min_u32", 4, Update(MinUnsigned)),          (39, "ds_min_rtn_u32", 4, Fetch(MinUnsigned)),
    (8, "ds_max_u32", 4, Update(MaxUnsigned)),          (40, "ds_max_rtn_u32", 4, Fetch(MaxUnsigned)),
    (9, "ds_and_b32", 4, Update(And)),                  (41, "ds_and_rtn_b32", 4, Fetch(And)),
    (10, "ds_or_b32", 4, Update(Or)),                   (42, "ds_or_rtn_b32", 4, Fetch(Or)),
    (11, "ds_xor_b32", 4, Update(Xor)),                 (43, "ds_xor_rtn_b32", 4, Fetch(Xor)),
    (12, "ds_mskor_b32", 4, Update(MaskOr)),            (44, "ds_mskor_rtn_b32", 4, Fetch(MaskOr)),
    (16, "ds_cmpstore_b32", 4, Update(CompareSwap)),    (48, "ds_cmpstore_rtn_b32", 4, Fetch(CompareSwap)),
    (17, "ds_cmpstore_f32", 4, Update(FloatCompareSwap)), (49, "ds_cmpstore_rtn_f32", 4, Fetch(FloatCompareSwap)),
    (18, "ds_min_f32", 4, Update(FloatMin)),            (50, "ds_min_rtn_f32", 4, Fetch(FloatMin)),
    (19, "ds_max_f32", 4, Update(FloatMax)),            (51, "ds_max_rtn_f32", 4, Fetch(FloatMax)),
    (21, "ds_add_f32", 4, Update(FloatAdd)),            (121, "ds_add_rtn_f32", 4, Fetch(FloatAdd)),
    (45, "ds_storexchg_rtn_b32", 4, Fetch(Swap)),       (52, "ds_wrap_rtn_b32", 4, Fetch(Wrap)),

    (64, "ds_add_u64", 8, Update(Add)),                 (96, "ds_add_rtn_u64", 8, Fetch(Add)),
    (65, "ds_sub_u64", 8, Update(Subtract)),            (97, "ds_sub_rtn_u64", 8, Fetch(Subtract)),
    (66, "ds_rsub_u64", 8, Update(SubtractFrom)),       (98, "ds_rsub_rtn_u64", 8, Fetch(SubtractFrom)),
    (67, "ds_inc_u64", 8, Update(Increment)),           (99, "ds_inc_rtn_u64", 8, Fetch(Increment)),
    (68, "ds_dec_u64", 8, Update(Decrement)),           (100, "ds_dec_rtn_u64", 8, Fetch(Decrement)),
    (69, "ds_min_i64", 8, Update(MinSigned)),           (101, "ds_min_rtn_i64", 8, Fetch(MinSigned)),
    (70, "ds_max_i64", 8, Update(MaxSigned)),           (102, "ds_max_rtn_i64", 8, Fetch(MaxSigned)),
    (71, "ds_min_u64", 8, Update(MinUnsigned)),         (103, "ds_min_rtn_u64", 8, Fetch(MinUnsigned)),
    (72, "ds_max_u64", 8, Update(MaxUnsigned)),         (104, "ds_max_rtn_u64", 8, Fetch(MaxUnsigned)),
    (73, "ds_and_b64", 8, Update(And)),                 (105, "ds_and_rtn_b64", 8, Fetch(And)),
    (74, "ds_or_b64", 8, Update(Or)),                   (106, "ds_or_rtn_b64", 8, Fetch(Or)),
    (75, "ds_xor_b64", 8, Update(Xor)),                 (107, "ds_xor_rtn_b64", 8, Fetch(Xor)),
    (76, "ds_mskor_b64", 8, Update(MaskOr)),            (108, "ds_mskor_rtn_b64", 8, Fetch(MaskOr)),
    (80, "ds_cmpstore_b64", 8, Update(CompareSwap)),    (112, "ds_cmpstore_rtn_b64", 8, Fetch(CompareSwap)),
    (81, "ds_cmpstore_f64", 8, Update(FloatCompareSwap)), (113, "ds_cmpstore_rtn_f64", 8, Fetch(FloatCompareSwap)),
    (82, "ds_min_f64", 8, Update(FloatMin)),            (114, "ds_min_rtn_f64", 8, Fetch(FloatMin)),
    (83, "ds_max_f64", 8, Update(FloatMax)),            (115, "ds_max_rtn_f64", 8, Fetch(FloatMax)),
    (109, "ds_storexchg_rtn_b64", 8, Fetch(Swap)),

    (58, "ds_load_u8", 1, Load(Whole)),                 (57, "ds_load_i8", 1, LoadSigned(Whole)),
    (60, "ds_load_u16", 2, Load(Whole)),                (59, "ds_load_i16", 2, LoadSigned(Whole)),
    (162, "ds_load_u8_d16", 1, Load(Low)),              (163, "ds_load_u8_d16_hi", 1, Load(High)),
    (164, "ds_load_i8_d16", 1, LoadSigned(Low)),        (165, "ds_load_i8_d16_hi", 1, LoadSigned(High)),
    (166, "ds_load_u16_d16", 2, Load(Low)),             (167, "ds_load_u16_d16_hi", 2, Load(High)),
    (30, "ds_store_b8", 1, Store(Low)),                 (160, "ds_store_b8_d16_hi", 1, Store(High)),
    (31, "ds_store_b16", 2, Store(Low)),                (161, "ds_store_b16_d16_hi", 2, Store(High)),
    (54, "ds_load_b32", 4, Load(Whole)),                (13, "ds_store_b32", 4, Store(Whole)),
    (118, "ds_load_b64", 8, Load(Whole)),               (77, "ds_store_b64", 8, Store(Whole)),
    (254, "ds_load_b96", 12, Load(Whole)),              (222, "ds_store_b96", 12, Store(Whole)),
    (255, "ds_load_b128", 16, Load(Whole)),             (223, "ds_store_b128", 16, Store(Whole)),
    (55, "ds_load_2addr_b32", 4, LoadTwo(1)),           (14, "ds_store_2addr_b32", 4, StoreTwo(1)),
    (56, "ds_load_2addr_stride64_b32", 4, LoadTwo(64)), (15, "ds_store_2addr_stride64_b32", 4, StoreTwo(64)),
    (119, "ds_load_2addr_b64", 8, LoadTwo(1)),          (78, "ds_store_2addr_b64", 8, StoreTwo(1)),
    (120, "ds_load_2addr_stride64_b64", 8, LoadTwo(64)), (79, "ds_store_2addr_stride64_b64", 8, StoreTwo(64)),
    (177, "ds_load_addtid_b32", 4, LoadByLane),         (176, "ds_store_addtid_b32", 4, StoreByLane),
];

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

#[rustfmt::skip]
const SCALAR_LOADS: [[&str; 5]; 2] = [
    ["s_load_b32", "s_load_b64", "s_load_b128", "s_load_b256", "s_load_b512"],
    ["s_buffer_load_b32", "s_buffer_load_b64", "s_buffer_load_b128", "s_buffer_load_b256", "s_buffer_load_b512"],
];

impl Form {
    /// Outside LDS, it follows the first.
    fn second_operand(self, data: u8, bytes: u32) -> Decoded<u8> {
        match self {
            Update(kind) if kind.takes_second_operand() => register_after(data, bytes),
            _ => Ok(data),
        }
    }

    fn action(self, second_operand: u8, target: u8, flat_returns: bool) -> Action {
        match self {
            Load(part) => Action::Load { signed: false, part },
            LoadSigned(part) => Action::Load { signed: true, part },
            LoadTwo(_) | LoadByLane => Action::Load { signed: false, part: Whole },
            Store(part) => Action::Store { part },
            StoreTwo(_) | StoreByLane => Action::Store { part: Whole },
            Update(kind) => Action::Atomic { kind, second_operand, target: flat_returns.then_some(target) },
            Fetch(kind) => Action::Atomic { kind, second_operand, target: Some(target) },
        }
    }
}

pub(super) fn register_after(first: u8, bytes: u32) -> Decoded<u8> {
    first.checked_add((bytes / 4) as u8).map_or_else(|| illegal("its registers run past v255"), Ok)
}

/// The lane that each lane of a `ds_swizzle_b32` reads.
fn swizzle(pattern: u32) -> [u8; LANES] {
    let (mask, amount) = (pattern & 31, pattern >> 5 & 31);
    std::array::from_fn(|lane| {
        let lane = lane as u32;
        let from = match pattern {
            0xe000.. => lane.reverse_bits() >> 27 >> mask.count_ones() | lane & mask,
            0xc000.. => {
                lane & mask | (lane + if pattern & 0x400 == 0 { amount } else { 32 - amount }) & !mask
            }
            0x8000.. => lane & !3 | pattern >> (lane % 4 * 2) & 3,
            _ => (lane & mask | amount) ^ pattern >> 10,
        };
        from as u8 & 31
    })
}

impl Decoder<'_> {
    pub(super) fn scalar_memory(&mut self) -> Decoded {
        let opcode = self.bits(25, 18);
        let op;
        (self.mnemonic, op) = match opcode {
            0..=4 | 8..=12 => {
                let (is_buffer, size, base) = (opcode >= 8, opcode % 8, 2 * self.bits(5, 0));
                self.mnemonic = SCALAR_LOADS[usize::from(is_buffer)][size as usize];
                return Ok(Op::ScalarLoad(ScalarLoad {
                    target: self.scalar_target(self.bits(12, 6), 1 << size)?,
                    words: 1 << size,
                    base: self.origin(base, DOUBLE_WORD)?,
                    index: self.origin(self.bits(63, 57), WORD)?,
                    offset: (self.word(1) as i32) << 11 >> 11,
                    coherent: self.bit(14),
                    buffer: is_buffer.then(|| self.scalar_target(base, 4)).transpose()?,
                }));
            }
            32 => ("s_gl1_inv", Op::Invalidate(Cache::L1)),
            33 => ("s_dcache_inv", Op::Invalidate(Cache::Scalar)),
            _ => return self.unknown("SMEM", opcode),
        };
        Ok(op)
    }

    pub(super) fn buffer(&mut self) -> Decoded {
        let (opcode, coherent) = (self.bits(25, 18), self.bit(14));
        let plain = FLAT.iter().find(|line| line.0 == opcode && !matches!(line.3, LoadByLane | StoreByLane));
        let (bytes, form);
        (self.mnemonic, bytes, form) = match (opcode, plain) {
            (43, _) => return self.named("buffer_gl0_inv", |_| Ok(Op::Invalidate(Cache::L0))),
            (44, _) => return self.named("buffer_gl1_inv", |_| Ok(Op::Invalidate(Cache::L1))),
            (0..=3, _) => (FORMATTED_LOADS[opcode as usize], 4 * (opcode + 1), Load(Whole)),
            (_, Some(&(.., bytes, form))) => (&*FLAT_MNEMONICS[&opcode][SEGMENTS.len()], bytes, form),
            (_, None) => return self.unknown("MUBUF", opcode),
        };
        if self.bit(53) {
            return unsupported("partially resident buffers");
        }
        let ([address, data], has_offset, has_index) =
            ([32, 40].map(|low| self.byte(low)), self.bit(54), self.bit(55));
        let address = BufferAddress {
            descriptor: self.scalar_target(4 * self.bits(52, 48), 4)?,
            index: has_index.then_some(address),
            offset: has_offset.then(|| register_after(address, 4 * u32::from(has_index))).transpose()?,
            is_formatted: plain.is_none(),
        };
        Ok(Op::Transfer(Transfer {
            space: Space::Global,
            vector_address: VectorAddress::Buffer(address),
            scalar_address: self.origin(self.bits(63, 56), WORD)?,
            bytes,
            action: form.action(form.second_operand(data, bytes)?, data, coherent),
            first: Piece { offset: self.bits(11, 0) as i32, register: data },
            second: None,
            coherent,
        }))
    }

    pub(super) fn lds(&mut self) -> Decoded {
        let (opcode, offset) = (self.bits(25, 18), self.bits(15, 0));
        let [address, data, second_data, target] = [32, 40, 48, 56].map(|low| self.byte(low));
        if self.bit(17) {
            return unsupported("the global data share");
        }
        let Some(&(_, mnemonic, bytes, form)) = LDS.iter().find(|line| line.0 == opcode) else {
            let permute =
                |gather| CrossLane::Permute { target, source: data, index: address, offset, gather };
            let cross;
            (self.mnemonic, cross) = match opcode {
                53 => {
                    ("ds_swizzle_b32", CrossLane::Swizzle { target, source: address, from: swizzle(offset) })
                }
                178 => ("ds_permute_b32", permute(false)),
                179 => ("ds_bpermute_b32", permute(true)),
                _ => return self.unknown("DS", opcode),
            };
            return Ok(Op::CrossLane(cross));
        };
        self.mnemonic = mnemonic;
        let action = form.action(second_data, target, false);
        let register = if matches!(action, Action::Load { .. }) { target } else { data };
        let two = |stride: i32, second| {
            let piece =
                |low, register| Piece { offset: i32::from(self.byte(low)) * stride * bytes as i32, register };
            (piece(0, register), Some(piece(8, second)))
        };
        let (first, second) = match form {
            LoadTwo(stride) => two(stride, register_after(target, bytes)?),
            StoreTwo(stride) => two(stride, second_data),
            _ => (Piece { offset: offset as i32, register }, None),
        };
        let (vector_address, scalar_address) = match form {
            LoadByLane | StoreByLane => (VectorAddress::Lane, Origin::Sgpr(sgpr::M0)),
            _ => (VectorAddress::Word(address), Origin::Constant(0)),
        };
        let space = Space::Lds;
        Ok(Op::Transfer(Transfer {
            space,
            vector_address,
            scalar_address,
            bytes,
            action,
            first,
            second,
            coherent: false,
        }))
    }

    pub(super) fn flat(&mut self) -> Decoded {
        let (opcode, segment, coherent) = (self.bits(24, 18), self.bits(17, 16) as usize, self.bit(14));
        let (Some(&(.., bytes, form)), Some(&space)) =
            (FLAT.iter().find(|line| line.0 == opcode), SEGMENTS.get(segment))
        else {
            return self.unknown("FLAT", opcode);
        };
        let global_only = matches!(form, LoadByLane | StoreByLane | Update(SubtractToZero));
        if (global_only && space != Space::Global) || (matches!(form, Update(_)) && space == Space::Scratch) {
            return illegal(format!("FLAT opcode {opcode} does not exist for this segment"));
        }
        self.mnemonic = &FLAT_MNEMONICS[&opcode][segment];

        let [address, data, target] = [32, 40, 56].map(|low| self.byte(low));
        let base =
            Some(self.bits(54, 48)).filter(|&code| code != u32::from(sgpr::NULL) && space != Space::Flat);
        let vector_address = match (space, form, base) {
            (_, LoadByLane | StoreByLane, _) => VectorAddress::Lane,
            (Space::Scratch, ..) if !self.bit(55) => VectorAddress::None,
            (Space::Scratch, ..) | (.., Some(_)) => VectorAddress::Word(address),
            (.., None) => VectorAddress::Pair(address),
        };
        let scalar_address = match base {
            Some(code) => self.origin(code, if space == Space::Scratch { WORD } else { DOUBLE_WORD })?,
            None => Origin::Constant(0),
        };
        let offset =
            if space == Space::Flat { self.bits(11, 0) as i32 } else { (self.word(0) as i32) << 19 >> 19 };
        let action = form.action(form.second_operand(data, bytes)?, target, coherent);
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
            coherent,
        }))
    }
}
