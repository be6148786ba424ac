// What sm_90 added outside the tensor cores: transaction counts, elect, wide and vector atomics, tf32 rounding.
// min-arch: 90
#include <cstdio>

using u32 = unsigned;
using u64 = unsigned long long;
__device__ uint4 cells[64];

// Each of 64 threads runs the PTX on its own cell (%4) and the block's mbarrier (%5), with its number in %6.
// What it leaves in %0 to %3 is added to the cell.
#define TEST(name, ptx) \
  __global__ void name() { \
    __shared__ u64 barrier; \
    u32 t = threadIdx.x, address = __cvta_generic_to_shared(&barrier); \
    uint4 d{}; \
    cells[t] = {0x3f803c00 + t * 0x10003, 0x40404200 - t * 0x20001, 0xbf80c400 + t, 0x3c003f80 + (t << 12)}; \
    if (t == 0) asm volatile("mbarrier.init.shared.b64 [%0], 64;" :: "r"(address) : "memory"); \
    __syncthreads(); \
    asm volatile("{ .reg .pred p; .reg .b16 h; .reg .b32 u, v; .reg .b64 x, y; .reg .b128 m, n;\n" \
                 "mad.lo.u32 u, %6, 0x30005, 0x3e003d00; xor.b32 v, u, 0x81000100; mov.b64 x, {u, v};\n" ptx "; }" \
                 : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w) : "l"(&cells[t]), "r"(address), "r"(t) : "memory"); \
    uint4 cell = cells[t]; \
    cells[t] = {cell.x + 3 * d.x, cell.y + 3 * d.y, cell.z + 3 * d.z, cell.w + 3 * d.w}; \
  } \
  static const bool listed_##name = (tests[count++] = {#name, name}, true);
static struct { const char *name; void (*kernel)(); } tests[32];
static int count;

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
TEST(exchange_b128, "mov.b128 m, {x, x}; atom.global.exch.b128 n, [%4], m; mov.b128 {x, y}, n; mov.b64 {%0, %1}, x; mov.b64 {%2, %3}, y")
TEST(cas_b128, "mov.b128 n, {x, x}; ld.global.v2.u64 {x, y}, [%4]; and.b32 u, %6, 1;"
     "setp.eq.u32 p, u, 1; @p add.u64 y, y, 1; mov.b128 m, {x, y}; atom.global.cas.b128 n, [%4], m, n; mov.b128 {x, y}, n; mov.b64 {%0, %1}, y")
TEST(round_tf32, "shl.b32 u, %6, 11; add.u32 u, u, 0x3f7f0000; xor.b32 v, u, 0x80000000; cvt.rn.tf32.f32 %0, u; cvt.rz.tf32.f32 %1, v; cvt.rn.relu.tf32.f32 %2, v")
TEST(bf16_arithmetic, "add.bf16x2 %0, u, v; mul.bf16x2 %1, u, v; set.lt.bf16x2.bf16x2 %2, u, v; cvt.u16.u32 h, u; cvt.f16.bf16 h, h; cvt.u32.u16 %3, h")

int main() {
  for (int i = 0; i < count; ++i) {
    u32 words[256];
    u64 total = 0;
    tests[i].kernel<<<1, 64>>>();
    if (cudaMemcpyFromSymbol(words, cells, sizeof words) != cudaSuccess) return 1;
    for (u32 word : words) total = (total + word) % 1000000007 * 257;
    printf("%s: %llu, thread 7 has %08x %08x %08x %08x\n", tests[i].name, total, words[28], words[29], words[30], words[31]);
  }
}
