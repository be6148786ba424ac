// The harness of the matrix_* programs: one warp runs one instruction, and all its results are hashed.
// Float operands are small multiples of a half, so every sum is exact in any order, and none is zero.
#include <cstdio>

using u32 = unsigned;
struct alignas(8) Lane { u32 a[16], b[8], c[8], d[8]; };
enum Type { BITS, NEAR_LIMIT, F16, BF16, F32, F64, E4M3, E5M2 };

static u32 draw() {
  static u32 state = 2463534242;
  state ^= state << 13, state ^= state >> 17, state ^= state << 5;
  return state;
}

// Factors are whole numbers from -2 to 2; an addend lies halfway between two whole numbers.
static void fill(u32 *words, int count, Type type, bool addend) {
  const int exponent_bits[] = {0, 0, 5, 8, 8, 11, 4, 5}, widths[] = {32, 32, 16, 16, 32, 32, 8, 8};
  for (int i = 0; i < count; ++i) {
    words[i] = type == BITS ? draw() : type == NEAR_LIMIT ? 0x80000000 + draw() % 2000 - 1000 : 0;
    for (int at = 0; type > NEAR_LIMIT && (type != F64 || i % 2) && at < 32; at += widths[type]) {
      int fraction = widths[type] - 1 - exponent_bits[type];
      u32 one = ((1u << (exponent_bits[type] - 1)) - 1) << fraction, unit = 1u << fraction;
      u32 factors[] = {0, one, one + unit}, addends[] = {one - unit, one + unit / 2, one + unit + unit / 4};
      u32 size = (addend ? addends : factors)[draw() % 3];
      words[i] |= (size | (draw() & 1) << (widths[type] - 1)) << at;
    }
  }
}

// A shared tile starts as a copy of b and is copied back; `row` is the address of 16 bytes in it.
template <class Op> __global__ void apply(Op op, Lane *lanes) {
  __shared__ alignas(16) u32 tile[32][8];
  Lane lane = lanes[threadIdx.x];
  for (int i = 0; i < 8; ++i) tile[threadIdx.x][i] = lane.b[i];
  __syncwarp();
  op(lane, u32(__cvta_generic_to_shared(&tile[threadIdx.x * 13 % 32][threadIdx.x & 4])));
  __syncwarp();
  for (int i = 0; i < 8; ++i) lanes[threadIdx.x].d[i] = lane.d[i], lanes[threadIdx.x].b[i] = tile[threadIdx.x][i];
}

template <class Op> void run(const char *name, Type a, Type b, Type c, Op op) {
  static Lane *device, lanes[32];
  if (!device) cudaMalloc(&device, sizeof lanes);
  for (Lane &lane : lanes) lane = {}, fill(lane.a, 16, a, false), fill(lane.b, 8, b, false), fill(lane.c, 8, c, true);
  cudaMemcpy(device, lanes, sizeof lanes, cudaMemcpyHostToDevice);
  apply<<<1, 32>>>(op, device);
  cudaError_t status = cudaMemcpy(lanes, device, sizeof lanes, cudaMemcpyDeviceToHost);
  u32 hash = 0;
  for (const Lane &lane : lanes)
    for (int i = 0; i < 8; ++i) hash = (hash ^ hash >> 13) * 0x85ebca6b + lane.d[i] + 3 * lane.b[i];
  printf("%s: %s %08x, lane 5 has %08x %08x\n", name, cudaGetErrorName(status), hash, lanes[5].d[0], lanes[5].d[1]);
}

// Operand lists for the PTX: Dn is n registers of the result, An, Bn and Cn of the inputs.
#define D1 "{%0}"
#define D2 "{%0, %1}"
#define D4 "{%0, %1, %2, %3}"
#define A1 "{%4}"
#define A2 "{%4, %5}"
#define A4 "{%4, %5, %6, %7}"
#define A8 "{%4, %5, %6, %7, %8, %9, %10, %11}"
#define B1 "{%12}"
#define B2 "{%12, %13}"
#define B4 "{%12, %13, %14, %15}"
#define C1 "{%16}"
#define C2 "{%16, %17}"
#define C4 "{%16, %17, %18, %19}"
#define ROW "[%20]"

#define FOUR(kind, type, v, at) \
  kind(((type *)v)[at]), kind(((type *)v)[at + 1]), kind(((type *)v)[at + 2]), kind(((type *)v)[at + 3])
#define TEST_OF(kind, type, op, operands, A, B, C) \
  run(op, A, B, C, [] __device__(Lane &lane, u32 row) { \
    asm volatile(op " " operands ";" : FOUR("+" kind, type, lane.d, 0) \
                 : FOUR(kind, type, lane.a, 0), FOUR(kind, type, lane.a, 4), FOUR(kind, type, lane.b, 0), \
                   FOUR(kind, type, lane.c, 0), "r"(row) : "memory"); \
  });
#define MOVE(op, operands) TEST_OF("r", u32, op, operands, BITS, BITS, BITS)
#define SIZES(d, a, b) D##d ", " A##a ", " B##b ", " C##d
#define MMA(shape, types, d, a, b, A, B, C) \
  TEST_OF("r", u32, "mma.sync.aligned." shape ".row.col." types, SIZES(d, a, b), A, B, C)
#define MMA_F64(shape, d, a, b) \
  TEST_OF("d", double, "mma.sync.aligned." shape ".row.col.f64.f64.f64.f64", SIZES(d, a, b), F64, F64, F64)
#define MMA_INTEGER(shape, bits, d, a, b) \
  MMA(shape, "s32.s" bits ".s" bits ".s32", d, a, b, BITS, BITS, BITS) \
  MMA(shape, "s32.u" bits ".s" bits ".s32", d, a, b, BITS, BITS, NEAR_LIMIT) \
  MMA(shape, "s32.s" bits ".u" bits ".s32", d, a, b, BITS, BITS, BITS) \
  MMA(shape, "satfinite.s32.u" bits ".u" bits ".s32", d, a, b, BITS, BITS, NEAR_LIMIT)
