// Runs each TEST's PTX in 64 threads, each on a cell of 16 bytes, and prints what the cells then hold.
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
