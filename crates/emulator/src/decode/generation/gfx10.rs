//! RDNA2's opcodes and mnemonics.

use super::runs::Encoding::{self, *};
use super::runs::Place::*;
use super::runs::Run;

#[rustfmt::skip]
pub fn runs(encoding: Encoding) -> &'static [Run] {
    match encoding {
        Sop1 => &[
            (3, 6, From(0)), (7, 8, From(30)), (9, 10, From(28)), (11, 12, From(4)), (13, 16, From(22)),
            (17, 18, Own), (19, 30, From(8)), (31, 34, From(71)), (36, 36, From(33)), (37, 37, From(35)),
            (38, 38, From(37)), (39, 39, From(49)), (40, 40, From(51)), (41, 41, From(39)), (42, 42, From(41)),
            (43, 43, Same), (44, 45, From(26)), (46, 49, From(64)), (52, 52, From(21)), (55, 55, From(45)),
            (56, 56, From(47)), (57, 57, From(53)), (58, 58, From(55)), (59, 59, From(20)), (60, 60, From(32)),
            (61, 61, From(34)), (62, 62, From(36)), (63, 63, From(48)), (64, 64, From(50)), (65, 65, From(38)),
            (66, 66, From(40)), (67, 67, From(42)), (68, 68, From(44)), (69, 69, From(46)), (70, 70, From(52)),
            (71, 71, From(54)), (73, 73, From(68)),
        ],
        Sop2 => &[
            (0, 5, Same), (6, 9, From(18)), (10, 11, From(48)), (14, 19, From(22)), (20, 23, From(34)),
            (24, 29, From(28)), (30, 35, From(8)), (36, 38, From(42)), (39, 42, From(38)), (44, 44, From(6)),
            (46, 49, From(14)), (50, 52, Same), (53, 54, From(45)),
        ],
        Sopc => &[(0, 15, Same), (18, 19, From(16))],
        Sopk => &[(0, 16, Same), (18, 19, From(17)), (21, 22, From(19)), (23, 26, From(24)), (27, 28, From(22))],
        Sopp => &[
            (0, 0, Same), (1, 1, From(48)), (2, 2, From(32)), (3, 3, From(52)), (4, 9, From(33)), (10, 10, From(61)),
            (11, 11, From(1)), (12, 12, From(9)), (13, 14, From(2)), (15, 17, From(53)), (18, 18, From(16)),
            (19, 19, From(60)), (20, 22, From(56)), (23, 26, From(39)), (27, 27, From(49)), (30, 30, From(50)),
            (31, 31, Same), (32, 33, From(4)), (34, 34, From(10)), (35, 35, From(8)), (36, 37, From(17)),
            (40, 40, From(59)),
        ],
        Smem => &[(0, 12, Same), (31, 32, From(32)), (36, 37, Own), (38, 39, From(34))],
        Vop3 => &[
            (0x000, 0x00f, From(0x010)), (0x010, 0x01f, From(0x090)), (0x020, 0x02f, Same),
            (0x030, 0x03f, From(0x0a0)), (0x080, 0x087, From(0x040)), (0x088, 0x088, From(0x07e)),
            (0x089, 0x08e, From(0x031)), (0x08f, 0x08f, From(0x07d)), (0x090, 0x097, From(0x0c0)),
            (0x098, 0x098, From(0x0fe)), (0x099, 0x09e, From(0x0b1)), (0x09f, 0x09f, From(0x0fd)),
            (0x0a0, 0x0a7, From(0x050)), (0x0a8, 0x0a8, From(0x07f)), (0x0a9, 0x0ae, From(0x039)),
            (0x0b0, 0x0b7, From(0x0d0)), (0x0b8, 0x0b8, From(0x0ff)), (0x0b9, 0x0be, Same),
            (0x0c0, 0x0c7, From(0x048)), (0x0c8, 0x0cf, From(0x000)), (0x0d0, 0x0d7, From(0x0c8)),
            (0x0d8, 0x0df, From(0x080)), (0x0e0, 0x0e7, From(0x058)), (0x0e8, 0x0ef, From(0x008)),
            (0x0f0, 0x0f7, From(0x0d8)), (0x0f8, 0x0ff, From(0x088)), (0x100, 0x10c, Same), (0x10d, 0x10d, Own),
            (0x10f, 0x114, Same), (0x116, 0x116, From(0x119)), (0x118, 0x118, From(0x11a)),
            (0x11a, 0x11a, From(0x118)), (0x11b, 0x11e, Same), (0x125, 0x127, Same), (0x128, 0x12a, From(0x120)),
            (0x12b, 0x13c, Same), (0x140, 0x140, From(0x209)), (0x142, 0x160, From(0x20a)),
            (0x164, 0x16a, From(0x327)), (0x16c, 0x16c, From(0x32e)), (0x16d, 0x16e, From(0x2fc)),
            (0x16f, 0x173, From(0x237)), (0x174, 0x174, From(0x32f)), (0x175, 0x175, From(0x23d)),
            (0x176, 0x177, From(0x2fe)), (0x178, 0x178, From(0x240)), (0x180, 0x19b, Same), (0x1a0, 0x1c0, Same),
            (0x1c2, 0x1e5, Same), (0x1e8, 0x1e8, Same), (0x2ff, 0x301, From(0x33c)), (0x303, 0x305, Same),
            (0x307, 0x308, From(0x339)), (0x309, 0x30e, Same), (0x30f, 0x310, From(0x300)), (0x311, 0x313, Same),
            (0x314, 0x314, From(0x338)), (0x319, 0x319, From(0x302)), (0x340, 0x340, From(0x241)),
            (0x344, 0x347, From(0x244)), (0x34b, 0x34b, From(0x248)), (0x351, 0x359, From(0x249)),
            (0x35e, 0x35f, From(0x253)), (0x360, 0x361, Same), (0x362, 0x366, From(0x31c)),
            (0x368, 0x36b, From(0x321)), (0x36d, 0x36d, From(0x255)), (0x36f, 0x36f, From(0x256)),
            (0x371, 0x373, From(0x257)), (0x375, 0x375, From(0x25a)), (0x376, 0x376, From(0x325)),
            (0x377, 0x378, From(0x25b)), (0x37f, 0x37f, From(0x326)),
        ],
        Vop3p => &[(0, 19, Same), (20, 21, Own), (22, 25, Same), (32, 34, Same)],
        Ds => &[(0, 83, Same), (85, 85, From(121)), (96, 120, Same), (126, 167, Same), (176, 255, Same)],
        Vopd => &[],
        Flat => &[(8, 96, Own)],
        Image => &[(0, 0, Same), (8, 8, From(6)), (32, 32, From(27)), (34, 34, From(28)), (36, 36, From(29)), (39, 39, From(31)), (71, 71, From(50))],
    }
}

#[rustfmt::skip]
pub const SPELLINGS: &[(&str, &str)] = &[
    ("and_not1", "andn2"), ("or_not1", "orn2"), ("and_not0", "andn1"), ("or_not0", "orn1"),
    ("s_ctz_i32", "s_ff1_i32"), ("s_clz_i32_u", "s_flbit_i32_b"), ("s_cls_i32", "s_flbit_i32"),
    ("s_set_inst_prefetch_distance", "s_inst_prefetch"), ("dot2acc", "dot2c"), ("dx9_zero", "legacy"),
    ("pk_rtz", "pkrtz"), ("pk_norm", "pknorm"), ("nearest", "rpi"), ("cvt_floor", "cvt_flr"),
    ("v_clz_i32_u32", "v_ffbh_u32"), ("v_ctz_i32_b32", "v_ffbl_b32"), ("v_cls_i32", "v_ffbh_i32"), ("_t_f", "_tru_f"),
    ("ds_load", "ds_read"), ("ds_storexchg", "ds_wrxchg"), ("ds_store", "ds_write"), ("ds_cmpstore", "ds_cmpst"),
    ("_2addr_stride64", "2st64"), ("_2addr", "2"), ("load_b32", "load_dword"), ("load_b64", "load_dwordx2"),
    ("load_b128", "load_dwordx4"), ("load_b256", "load_dwordx8"), ("load_b512", "load_dwordx16"),
    ("_i32_iu", "_i32_i"),
];
