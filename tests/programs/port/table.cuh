// Runs each ROW's expression on pairs and triples of edge-case operands, and prints a hash of its results.
// The operands are a, b, c (words), l, m (long), x, y, z (float), p, q, r (double), and h, k, j (16 bits).
#include <cstdio>
#include <cstring>
#include <vector>

using u32 = unsigned;
using u64 = unsigned long long;
constexpr int kEdges = 32, kThreads = 2 * kEdges * kEdges;
struct Operands { u32 a, b, c; u64 l, m; float x, y, z; double p, q, r; unsigned short h, k, j; };

template <class To, class From> __host__ __device__ To bits(From from) {
  To to{};
  memcpy((void*)&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}
// All NaNs count as one.
template <class T> __device__ u64 result(T value) { return bits<u64>(value); }
__device__ u64 result(float value) { return value != value ? 1 : bits<u64>(value); }
__device__ u64 result(double value) { return value != value ? 1 : bits<u64>(value); }

#define ROWS(kernel, rows) \
  template <class Row> void kernel##_names(Row row) { rows(NAME) } \
  __global__ void kernel(const Operands* operands, u64* out) { \
    int t = blockIdx.x * blockDim.x + threadIdx.x; \
    auto [a, b, c, l, m, x, y, z, p, q, r, h, k, j] = operands[t]; \
    out += t; \
    rows(VALUE) \
  }
#define NAME(...) row(#__VA_ARGS__);
#define VALUE(...) *out = result(__VA_ARGS__), out += kThreads;

static u64 noise() { static u64 s = 1; s = s * 6364136223846793005 + 1442695040888963407; return s ^ s >> 29; }

static std::vector<Operands> operands() {
  const u32 words[kEdges] = {0, 1, 2, 7, 8, 31, 32, 33, 63, 64, 127, 128, 255, 256, 2049, 0x7fff, 0x8000, 0xffff, 65520, 0x1000001,
      0x7f807f80, 0x807f8081, 0x80008000, 0x7fff7fff, 0x7fffffff, 0x80000000, 0x80000001, 0xfedcba98, 0xffff0001, 0xffffff80, 0xfffffffe, ~0u};
  const u32 floats[kEdges] = {0, 0x80000000, 1, 0x80000003, 0x7fffff, 0x800000, 0x80800001, 0x33000000, 0x33800001, 0x3f000000, 0xbf000000,
      0x3f7fffff, 0x3f800000, 0xbf800001, 0x3f801000, 0x3f808000, 0x3fc00000, 0xc0200000, 0x40400000, 0x477fe000, 0x477ff000, 0xc7800000,
      0x4f000000, 0xcf000001, 0x4f800000, 0x5f000000, 0xdf800000, 0x7f7fffff, 0xff7fffff, 0x7f800000, 0xff800000, 0x7fc00000};
  const unsigned short halves[kEdges] = {0, 0x8000, 1, 0x8001, 0x7f, 0x80, 0x3ff, 0x400, 0x3800, 0xb800, 0x3bff, 0x3c00, 0xbc01, 0x3e00,
      0x3f00, 0x3f80, 0xbf81, 0x3fc0, 0x4100, 0xc020, 0x5bff, 0x4f00, 0xdf00, 0x7bff, 0xfbff, 0x7c00, 0xfc00, 0x7e00, 0x7f7f, 0x7f80, 0xff80, 0x7fc0};
  std::vector<Operands> all;
  for (int t = 0; t < kThreads; ++t) {
    int i = t % kEdges, n = t / kEdges % kEdges, o = (5 * i + 3 * n) % kEdges;
    auto wide = [&](int at) { float f = bits<float>(floats[at]); return at % 8 == 2 ? bits<double>(u64(at)) : at == 27 ? 1.7976931348623157e308 : f; };
    Operands v = {words[i], words[n], words[o], u64(words[i]) << 32 | words[n], u64(words[o]) << 32 | words[i], bits<float>(floats[i]),
                  bits<float>(floats[n]), bits<float>(floats[o]), wide(i), wide(n), wide(o), halves[i], halves[n], halves[o]};
    if (t >= kThreads / 2) {
      auto real = [&] { u64 r = noise(); return bits<double>((r & 0x800fffffffffffff) | (1010 + r % 37) << 52); };
      auto narrow = [&] { return (unsigned short)((noise() & 0x87ff) + 0x3c00); };
      v = {u32(noise()), u32(noise()), u32(noise()), noise(), noise(), float(real()), float(real()), float(real()), real(), real(), real(),
           narrow(), narrow(), narrow()};
    }
    all.push_back(v);
  }
  return all;
}

#define RUN(kernel) { \
    std::vector<const char*> names; \
    kernel##_names([&](const char* name) { names.push_back(name); }); \
    if (!run(kernel, names)) return 1; \
  }
static bool run(void (*kernel)(const Operands*, u64*), const std::vector<const char*>& names) {
  static const std::vector<Operands> given = operands();
  std::vector<u64> results(names.size() * kThreads);
  Operands* in;
  u64* out;
  cudaMalloc(&in, kThreads * sizeof *in);
  cudaMalloc(&out, results.size() * sizeof *out);
  cudaMemcpy(in, given.data(), kThreads * sizeof *in, cudaMemcpyHostToDevice);
  kernel<<<kThreads / 64, 64>>>(in, out);
  if (cudaMemcpy(results.data(), out, results.size() * sizeof *out, cudaMemcpyDeviceToHost) != cudaSuccess) return false;
  for (size_t row = 0; row < names.size(); ++row) {
    u64 hashes[2] = {};
    for (int t = 0; t < kThreads; ++t) {
      u64& hash = hashes[2 * t / kThreads];
      hash = (hash ^ hash >> 31 ^ results[row * kThreads + t]) * 0x9e3779b97f4a7c15 + 1;
    }
    printf("%s: edges %08x, others %08x\n", names[row], u32(hashes[0] >> 32), u32(hashes[1] >> 32));
  }
  return true;
}
