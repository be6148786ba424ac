// What sm_90 added outside the tensor cores: transaction counts, elect, vector atomics, tf32 rounding.
// min-arch: 90
#include "cells.cuh"

#define DONE(to, parity) "bar.sync 0; mbarrier.test_wait.parity.shared.b64 p, [%5], " #parity "; selp.u32 " to ", 1, 0, p; bar.sync 0;"
TEST(expect_then_complete, "mbarrier.arrive.expect_tx.shared.b64 y, [%5], 24;" DONE("%0", 0)
     "mbarrier.complete_tx.shared.b64 [%5], 16;" DONE("%1", 0) "mbarrier.complete_tx.shared.b64 [%5], 8;" DONE("%2", 0)
     "mbarrier.try_wait.shared.b64 p, [%5], y; selp.u32 %3, 1, 0, p")
TEST(expect_apart, "mbarrier.expect_tx.shared.b64 [%5], %6; mbarrier.arrive.shared.b64 _, [%5];" DONE("%0", 0)
     "mbarrier.complete_tx.shared.b64 [%5], %6;" DONE("%1", 0) "mov.u32 %2, 0")
TEST(arrive_counted, "setp.lt.u32 p, %6, 16; @p mbarrier.arrive.shared.b64 y, [%5], 4;"
     "again: mbarrier.try_wait.parity.shared.b64 p, [%5], 0, 1000; @!p bra again;" DONE("%0", 1) "mov.u32 %1, 1")
TEST(elect_all, "elect.sync %0|p, 0xffffffff; selp.u32 %1, 1, 0, p")
TEST(elect_some, "and.b32 u, %6, 31; setp.lt.u32 p, u, 5; @p bra out; elect.sync %0|p, 0xffffffe0; selp.u32 %1, 1, 0, p; out: mov.u32 %2, 1")
TEST(add_v2_f32, "atom.global.add.v2.f32 {%0, %1}, [%4], {u, v}")
TEST(add_v4_f32, "red.global.add.v4.f32 [%4], {u, v, v, u}")
TEST(add_bf16x2, "atom.global.add.noftz.bf16x2 %0, [%4], u")
TEST(add_bf16, "cvt.u16.u32 h, u; red.global.add.noftz.bf16 [%4 + 2], h")
TEST(add_v2_f16x2, "atom.global.add.noftz.v2.f16x2 {%0, %1}, [%4], {u, v}")
TEST(max_v4_bf16x2, "atom.global.max.noftz.v4.bf16x2 {%0, %1, %2, %3}, [%4], {u, v, v, u}")
TEST(min_v2_f16x2, "red.global.min.noftz.v2.f16x2 [%4 + 8], {u, v}")
TEST(round_tf32, "shl.b32 u, %6, 11; add.u32 u, u, 0x3f7f0000; xor.b32 v, u, 0x80000000; cvt.rn.tf32.f32 %0, u; cvt.rz.tf32.f32 %1, v; cvt.rn.relu.tf32.f32 %2, v")
TEST(bf16_arithmetic, "add.bf16x2 %0, u, v; mul.bf16x2 %1, u, v; set.lt.bf16x2.bf16x2 %2, u, v; cvt.u16.u32 h, u; cvt.f16.bf16 h, h; cvt.u32.u16 %3, h")
