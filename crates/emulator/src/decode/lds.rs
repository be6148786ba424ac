//! The DS encoding: the local data share, and the permutes that go through it.

use redden_target::Isa;

use super::access::Form::*;
use super::access::{Line, register_after};
use super::{Decoded, Decoder, Encoding, unsupported};
use crate::isa::Part::{High, Low, Whole};
use crate::isa::atomic::Atomic::*;
use crate::isa::{Action, Bypass, CrossLane, LANES, Op, Origin, Piece, Space, Transfer, VectorAddress, sgpr};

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

    (0x2012, "ds_min_num_f32", 4, Update(MinNumber)),   (0x2032, "ds_min_num_rtn_f32", 4, Fetch(MinNumber)),
    (0x2013, "ds_max_num_f32", 4, Update(MaxNumber)),   (0x2033, "ds_max_num_rtn_f32", 4, Fetch(MaxNumber)),
    (0x2052, "ds_min_num_f64", 8, Update(MinNumber)),   (0x2072, "ds_min_num_rtn_f64", 8, Fetch(MinNumber)),
    (0x2053, "ds_max_num_f64", 8, Update(MaxNumber)),   (0x2073, "ds_max_num_rtn_f64", 8, Fetch(MaxNumber)),
    (0x2098, "ds_cond_sub_u32", 4, Update(SubtractIfAble)), (0x20a8, "ds_cond_sub_rtn_u32", 4, Fetch(SubtractIfAble)),
    (0x2099, "ds_sub_clamp_u32", 4, Update(SubtractToZero)), (0x20a9, "ds_sub_clamp_rtn_u32", 4, Fetch(SubtractToZero)),
    (0x209a, "ds_pk_add_f16", 4, Update(HalvesAdd)),    (0x20aa, "ds_pk_add_rtn_f16", 4, Fetch(HalvesAdd)),
    (0x209b, "ds_pk_add_bf16", 4, Update(BrainsAdd)),   (0x20ab, "ds_pk_add_rtn_bf16", 4, Fetch(BrainsAdd)),
];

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
    pub(super) fn lds(&mut self) -> Decoded {
        let (opcode, offset) = (self.opcode(Encoding::Ds, self.bits(25, 18))?, self.bits(15, 0));
        let [address, mut data, mut second_data, target] = [32, 40, 48, 56].map(|low| self.byte(low));
        if self.bit(17) {
            return unsupported("the global data share");
        }
        let Some(&(_, mnemonic, bytes, form)) = LDS.iter().find(|line| line.0 == opcode) else {
            let permute = |gather, fetch_inactive| CrossLane::Permute {
                target,
                source: data,
                index: address,
                offset,
                gather,
                fetch_inactive,
            };
            let cross;
            (self.mnemonic, cross) = match opcode {
                53 => {
                    ("ds_swizzle_b32", CrossLane::Swizzle { target, source: address, from: swizzle(offset) })
                }
                178 => ("ds_permute_b32", permute(false, false)),
                179 => ("ds_bpermute_b32", permute(true, false)),
                0x20cd => ("ds_bpermute_fi_b32", permute(true, true)),
                _ => return self.unknown(Encoding::Ds),
            };
            return Ok(Op::CrossLane(cross));
        };
        self.mnemonic = mnemonic;
        // RDNA2 gives the value to compare with first.
        if self.isa == Isa::Gfx10
            && matches!(form, Update(CompareSwap | FloatCompareSwap) | Fetch(CompareSwap | FloatCompareSwap))
        {
            (data, second_data) = (second_data, data);
        }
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
            bypass: Bypass::None,
        }))
    }
}
