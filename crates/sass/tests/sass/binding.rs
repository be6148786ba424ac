use crate::support::*;
use redden_sass::{op::*, *};

fn op(text: &str) -> Op {
    operations(&module(format!("{text}; EXIT;")), "kernel").remove(0).1
}

#[test]
fn spellings_of_one_operation_bind_alike() {
    for (a, b) in [
        ("MOV R0, R1", "IMAD.MOV.U32 R0, RZ, RZ, R1.reuse"),
        ("MOV R0, 0x3c004000", "HFMA2.MMA R0, -RZ, RZ, 1, 2"),
        ("MOV R0, 0x3", "HFMA2 R0, -RZ, RZ, 0, 1.78813934326171875e-07"),
        ("MOV.64 R0, RZ", "CS2R R0, SRZ"),
        ("IADD3 R0, R1, -0x10, RZ", "VIADD R0, R1, 0xfffffff0"),
        ("IADD3 R0, R1, R2, RZ", "IADD3 R0, PT, PT, R1, R2, RZ"),
        ("ULDC.64 UR4, c[0x0][0x118]", "LDCU.64 UR4, c[0x0][0x118]"),
        ("MOV R0, c[0x3][0x8000]", "MOV R0, c[0x3][-0x8000]"),
        ("LDG.E.SYS R0, [R2+0x4]", "LDG.E.EF R0, desc[UR4][R2.64+0x4]"),
        ("RED.E.ADD.STRONG.GPU [R2.64], R0", "ATOMG.E.ADD.STRONG.GPU PT, RZ, [R2.64], R0"),
        ("F2FP.PACK_AB R0, R1, R2", "F2FP.F16.F32.PACK_AB R0, R1, R2"),
        ("WARPSYNC 0xffffffff", "WARPSYNC.ALL"),
    ] {
        assert_eq!(op(a), op(b), "{a} and {b}");
    }
}

#[test]
fn immediates_are_the_bits_of_their_type() {
    let bits = |text| match op(text) {
        Op::Float(
            FloatOp::Add { b: src, .. } | FloatOp::Approximate { src, .. } | FloatOp::Select { b: src, .. },
        )
        | Op::Half(HalfOp::Add { b: HalfSrc { src, .. }, .. })
        | Op::Integer(IntegerOp::Add { srcs: [_, src, _], .. }) => src,
        other => panic!("{other:?}"),
    };
    for (text, expected) in [
        ("FADD R0, R1, -1.5", 0xbfc0_0000),
        ("FADD R0, R1, 1.4012984643248170709e-45", 1),
        ("FADD R0, R1, -INF ", 0xff80_0000),
        ("DADD R0, R2, 1.5", 0x3ff8_0000_0000_0000),
        ("MUFU.RCP64H R0, 3", 0x4008_0000),
        ("HADD2 R0, R1, -2, 0.5", 0xc000_3800),
        ("HADD2.BF16_V2 R0, R1, -2, 0.5", 0xc000_3f00),
        ("IADD3 R0, R1, -0x1, RZ", 0xffff_ffff),
        ("IADD.64 R0, R2, -0x1", u64::MAX),
        ("FSEL R0, R1, +QNAN , P0; /* 0x7ff0000001007808 */ NOP", 0x7ff0_0000),
    ] {
        assert_eq!(bits(text), Src::plain(Value::Imm(expected)), "{text}");
    }
}

#[test]
fn addresses_keep_every_part() {
    let address = |text| match op(text) {
        Op::Memory(MemoryOp::Load { address, .. }) => address,
        other => panic!("{other:?}"),
    };
    let (base, uniform) = (Reg::R(2), Reg::U(4));
    let expected = Address { base, wide_base: false, scale: 8, uniform, offset: -0x100 };
    assert_eq!(address("LDS R0, [R2.X8+UR4+-0x100]"), expected);
    assert_eq!(address("LDG.E R0, [R2.U32+UR4]"), Address { scale: 1, offset: 0, ..expected });
}

#[test]
fn whatever_is_left_over_is_named() {
    for (text, cause) in [
        ("FADD.FOO R0, R1, R2", "unknown modifier .FOO of FADD"),
        ("FADD.RM.RP R0, R1, R2", "unknown modifier .RP of FADD"),
        ("DADD.FTZ R0, R2, R4", "unknown modifier .FTZ of DADD"),
        ("FADD R0, R1, R2, R3", "unsupported operand R3 of FADD"),
        ("FADD R0, R1", "FADD lacks an operand"),
        ("FADD R0, ~R1, R2", "unsupported operand ~R1"),
        ("IADD3 R0, R1.H1, R2, RZ", "unsupported operand R1.H1"),
        ("IADD3 R0, R1, R2, RZ, P0, P1", "unsupported operand P0"),
        ("MOV R0, 0x100000000", "unsupported operand 0x100000000"),
        ("S2R R0, SR_PM0", "unknown special register SR_PM0"),
        ("CALL.ABS.NOINC 0x0", "lost this call's target"),
        ("HGMMA.64x8x16.F32 R24, R4, R8", "wgmma"),
        ("UBLKCP.S.G [UR10], [UR6], UR4", "TMA"),
        ("UCGABAR_ARV", "clusters"),
    ] {
        let message = failure(format!("{text}; EXIT;")).unwrap_or_default();
        assert!(message.contains(cause), "{text}: {message}");
    }
}
