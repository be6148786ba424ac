//! RDNA4's opcodes and mnemonics.

use super::runs::Encoding::{self, *};
use super::runs::Place::*;
use super::runs::Run;

#[rustfmt::skip]
pub fn runs(encoding: Encoding) -> &'static [Run] {
    match encoding {
        Sop1 => &[(0, 77, Same), (78, 88, Own), (96, 110, Same)],
        Sop2 => &[(0, 65, Same), (66, 67, Own), (68, 74, Same), (75, 76, Own), (77, 78, Same), (79, 85, Own)],
        Sopc => &[(0, 94, Same)],
        Sopk => &[(0, 2, Same), (15, 20, Same)],
        Sopp => &[
            (0, 3, Same), (5, 18, Same), (20, 21, Own), (31, 38, Same), (48, 49, Same), (52, 60, Same), (64, 73, Own),
        ],
        Smem => &[(0, 4, Same), (5, 11, Own), (16, 20, From(8)), (21, 27, Own), (33, 35, Same), (36, 40, Own)],
        Vop3 => &[
            (0x001, 0x00e, Same), (0x011, 0x01e, Same), (0x021, 0x02e, Same), (0x031, 0x03e, Same),
            (0x041, 0x046, Same), (0x049, 0x04e, Same), (0x051, 0x056, Same), (0x059, 0x05e, Same),
            (0x07d, 0x07f, Same), (0x081, 0x08e, Same), (0x091, 0x09e, Same), (0x0a1, 0x0ae, Same),
            (0x0b1, 0x0be, Same), (0x0c1, 0x0c6, Same), (0x0c9, 0x0ce, Same), (0x0d1, 0x0d6, Same),
            (0x0d9, 0x0de, Same), (0x0fd, 0x101, Same), (0x102, 0x102, From(0x327)), (0x103, 0x105, Same),
            (0x106, 0x106, From(0x328)), (0x107, 0x10c, Same), (0x10d, 0x10e, Own), (0x111, 0x114, Same),
            (0x115, 0x116, Own), (0x118, 0x11e, Same), (0x11f, 0x11f, From(0x33c)), (0x120, 0x12f, Same),
            (0x130, 0x131, Own), (0x132, 0x138, Same), (0x13b, 0x1eb, Same), (0x1ec, 0x1ef, Own),
            (0x209, 0x218, Same), (0x21a, 0x21b, Same), (0x21d, 0x21e, Same), (0x220, 0x228, Same),
            (0x229, 0x232, Own), (0x237, 0x248, Same), (0x24a, 0x24b, Same), (0x24d, 0x24e, Same),
            (0x250, 0x25d, Same), (0x262, 0x267, Same), (0x268, 0x289, Own), (0x2fc, 0x30e, Same),
            (0x30f, 0x310, Own), (0x311, 0x326, Same), (0x32b, 0x33a, Same), (0x33d, 0x33e, Same),
            (0x341, 0x342, Own), (0x360, 0x364, Same), (0x365, 0x36c, Own),
        ],
        Vop3p => &[
            (0, 16, Same), (19, 26, Same), (27, 30, Own), (32, 34, Same), (36, 39, Own), (64, 69, Same),
            (70, 90, Own),
        ],
        Vopd => &[(0, 9, Same), (10, 11, Own), (12, 18, Same)],
        Ds => &[
            (0, 16, Same), (18, 19, Own), (20, 48, Same), (50, 51, Own), (53, 80, Same), (82, 83, Own),
            (96, 112, Same), (114, 115, Own), (118, 126, Same), (152, 155, Own), (160, 167, Same), (168, 171, Own),
            (176, 179, Same), (205, 205, Own), (222, 223, Same), (224, 226, Own), (254, 255, Same),
        ],
        Flat => &[(16, 41, Same), (43, 44, Own), (51, 77, Same), (79, 84, Own), (86, 86, Same), (87, 115, Own)],
        Image => &[(0, 50, Same)],
    }
}

#[rustfmt::skip]
pub const SPELLINGS: &[(&str, &str)] = &[
    ("s_add_u32", "s_add_co_u32"), ("s_sub_u32", "s_sub_co_u32"), ("s_add_i32", "s_add_co_i32"),
    ("s_sub_i32", "s_sub_co_i32"), ("s_addc_u32", "s_add_co_ci_u32"), ("s_subb_u32", "s_sub_co_ci_u32"),
    ("s_addk_i32", "s_addk_co_i32"), ("s_waitcnt_depctr", "s_wait_alu"), ("v_mad_u64", "v_mad_co_u64"),
    ("v_mad_i64", "v_mad_co_i64"), ("atomic_csub", "atomic_sub_clamp"),
];
