// Video, SIMD-in-a-word and dynamic-programming (DPX) operations, and saturating packs.
#include <cstdio>
#include <vector>

using u32 = unsigned;
struct alignas(16) Row { u32 a, b, c, d; };
constexpr int ROWS = 2048;
static std::vector<void (*)(Row *)> kernels;
static std::vector<const char *> names;

#define KERNEL(n, name, ...) \
  __global__ void op##n(Row *rows) { \
    Row &row = rows[blockIdx.x * blockDim.x + threadIdx.x]; \
    u32 a = row.a, b = row.b, c = row.c, d; \
    bool p, q; \
    __VA_ARGS__; \
    row.d = d; \
  } \
  static const bool listed##n = (kernels.push_back(op##n), names.push_back(name), true);
#define TEST(...) TEST_AT(__COUNTER__, __VA_ARGS__)
#define TEST_AT(n, ...) KERNEL(n, __VA_ARGS__)
#define PTX(text) TEST(text, asm volatile(text ";" : "=r"(d) : "r"(a), "r"(b), "r"(c)))
#define CALL1(f) TEST(#f, d = f(a))
#define CALL2(f) TEST(#f, d = f(a, b))
#define CALL3(f) TEST(#f, d = f(a, b, c))

#define SCALAR(op) \
  PTX(op ".s32.s32.s32.sat %0, %1, %2") PTX(op ".u32.u32.s32.sat %0, %1.b1, %2.h1") \
  PTX(op ".s32.s32.u32.add %0, %1.h0, %2.b3, %3") PTX(op ".u32.u32.u32.min %0, %1.h1, %2.h0, %3") \
  PTX(op ".s32.s32.s32.sat %0.h1, %1.h0, %2.b2, %3")
SCALAR("vadd") SCALAR("vsub") SCALAR("vabsdiff") SCALAR("vmin") SCALAR("vmax")
PTX("vshl.u32.u32.u32.clamp %0, %1, %2.b0") PTX("vshr.s32.s32.u32.wrap.add %0, %1, %2.b1, %3")
PTX("vmad.s32.s32.s32.sat %0, %1.h0, %2.h1, %3") PTX("vmad.u32.u32.u32.shr7 %0, %1.b0, %2.h0, %3")
PTX("vset.s32.u32.lt %0, %1.h1, %2") PTX("vset.u32.u32.ge.add %0, %1.b2, %2.b1, %3")

#define LANES(op) \
  PTX(op "2.s32.s32.s32.sat %0, %1, %2, %3") PTX(op "2.u32.u32.u32.add %0, %1, %2, %3") \
  PTX(op "4.s32.s32.s32.sat %0, %1, %2, %3") PTX(op "4.u32.u32.u32 %0.b20, %1, %2, %3") \
  PTX(op "4.s32.s32.s32.add %0, %1, %2, %3")
LANES("vadd") LANES("vsub") LANES("vavrg") LANES("vabsdiff") LANES("vmin") LANES("vmax")

#define SIMD(n) \
  CALL1(__vabs##n) CALL1(__vabsss##n) CALL1(__vneg##n) CALL1(__vnegss##n) CALL2(__vadd##n) CALL2(__vsub##n) \
  CALL2(__vaddss##n) CALL2(__vaddus##n) CALL2(__vsubss##n) CALL2(__vsubus##n) CALL2(__vavgs##n) CALL2(__vhaddu##n) \
  CALL2(__vabsdiffs##n) CALL2(__vabsdiffu##n) CALL2(__vsads##n) CALL2(__vsadu##n) CALL2(__vmaxs##n) \
  CALL2(__vminu##n) CALL2(__vcmpeq##n) CALL2(__vcmplts##n) CALL2(__vcmpgeu##n) CALL2(__vsetgts##n)
SIMD(2) SIMD(4)

#define DPX(which) \
  CALL3(__vi##which##3_s32) CALL3(__vi##which##3_u32) CALL3(__vi##which##3_s16x2) CALL3(__vi##which##3_u16x2) \
  CALL2(__vi##which##_s32_relu) CALL2(__vi##which##_s16x2_relu) \
  CALL3(__vi##which##3_s32_relu) CALL3(__vi##which##3_s16x2_relu) \
  CALL3(__viadd##which##_s32) CALL3(__viadd##which##_u32) CALL3(__viadd##which##_s32_relu) \
  CALL3(__viadd##which##_s16x2) CALL3(__viadd##which##_u16x2) CALL3(__viadd##which##_s16x2_relu) \
  TEST("__vib" #which "_s32", d = __vib##which##_s32(a, b, &p); d += p ? c : 0) \
  TEST("__vib" #which "_u32", d = __vib##which##_u32(a, b, &p); d += p ? c : 0) \
  TEST("__vib" #which "_s16x2", d = __vib##which##_s16x2(a, b, &p, &q); d += p + 2 * q) \
  TEST("__vib" #which "_u16x2", d = __vib##which##_u16x2(a, b, &p, &q); d += p + 2 * q)
DPX(max) DPX(min)

PTX("cvt.pack.sat.u16.s32 %0, %1, %2") PTX("cvt.pack.sat.s16.s32 %0, %1, %2")
#define PACK(type) PTX("cvt.pack.sat." type ".s32.b32 %0, %1, %2, %3")
PACK("u8") PACK("s8") PACK("u4") PACK("s4") PACK("u2") PACK("s2")

// Words made of bytes that lie on the edges of every lane width, small numbers, and pseudo-random words.
static u32 operand() {
  static unsigned long long state = 7;
  auto next = [] { return u32((state = state * 6364136223846793005ull + 1) >> 32); };
  const u32 bytes[] = {0, 0, 1, 0x7f, 0x80, 0xff, 0xff, 0xfe};
  u32 shape = next() >> 8, word = 0;
  if (shape % 4 == 0) return next();
  if (shape % 4 == 1) return next() % 25 - 12;
  for (int i = 0; i < 4; ++i) word = word << 8 | bytes[next() >> 29];
  return word;
}

int main() {
  std::vector<Row> rows(ROWS);
  for (Row &row : rows) row = {operand(), operand(), operand()};
  Row *device;
  cudaMalloc(&device, ROWS * sizeof(Row));
  cudaMemcpy(device, rows.data(), ROWS * sizeof(Row), cudaMemcpyHostToDevice);
  for (size_t i = 0; i < kernels.size(); ++i) {
    kernels[i]<<<ROWS / 128, 128>>>(device);
    if (cudaMemcpy(rows.data(), device, ROWS * sizeof(Row), cudaMemcpyDeviceToHost)) return 1;
    u32 hash = 0;
    for (const Row &row : rows) hash = (hash ^ hash >> 15) * 0x9e3779b1 + row.d;
    printf("op%zu %s: %08x\n", i, names[i], hash);
  }
}
