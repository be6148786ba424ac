// Kernels that are subtly wrong when built with -DWRONG. `bench.py wrong` counts how many `redden verify` catches.
#ifdef WRONG
#define W(right, wrong) wrong
#else
#define W(right, wrong) right
#endif
#ifdef __HIP__
#define __syncwarp __builtin_amdgcn_wave_barrier
#endif
#define K __global__ void
#define T threadIdx.x
#define I (blockIdx.x * blockDim.x + T)
#define J (blockIdx.y * blockDim.y + threadIdx.y)
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned long long u64;

// Each family is one kernel with a place where it goes wrong, and several ways of doing so.
#define MAP(name, wrong) \
  K map_##name(float* o, const float* a, int n) { int i = I; if (i < n) { int at = W(i, wrong); o[at] = 2 * a[at]; } }
MAP(block_3_bits, (blockIdx.x & 7) * blockDim.x + T)
MAP(block_8_bits, (u8)blockIdx.x * blockDim.x + T)
MAP(block_16_bits, (u16)blockIdx.x * blockDim.x + T)
MAP(thread_8_bits, blockIdx.x * blockDim.x + (u8)T)
MAP(thread_9_bits, blockIdx.x * blockDim.x + (T & 511))
MAP(width_8_bits, blockIdx.x * (u8)blockDim.x + T)
MAP(width_of_64, blockIdx.x * 64 + T)
MAP(width_capped, blockIdx.x * min(blockDim.x, 512u) + T)
MAP(index_16_bits, (u16)i)
MAP(index_15_bits, (short)i)
MAP(index_20_bits, i & 0xfffff)
MAP(index_24_bits, i & 0xffffff)
MAP(index_through_float, (int)(float)i)
MAP(index_clamped, min(i, 5000))
MAP(one_index, i == 1234 ? 0 : i)
MAP(last_block, blockIdx.x > 50 && blockIdx.x == gridDim.x - 1 ? i - 1 : i)

#define BOUND(name, wrong) K bound_##name(int* o, const int* a, int n) { int i = I; if (W(i < n, wrong)) o[i] = a[i] + 1; }
BOUND(inclusive, i <= n)
BOUND(at_256, i < min(n, 256))
BOUND(at_3000, i < min(n, 3000))
BOUND(at_a_million, i < min(n, 1000000))
BOUND(8_bits, i < (u8)n)
BOUND(16_bits, i < (u16)n)
BOUND(24_bits, i < (n & 0xffffff))
BOUND(unsigned_, (unsigned)i < (unsigned)n)
BOUND(rounded_up, i < (n + 3 & ~3))
BOUND(rounded_down, i < (n & ~1))
BOUND(one_size, i < n && n != 777)
BOUND(even_when_large, i < (n > 4096 ? n & ~255 : n))

#define PLANE(name, wrong)                                                 \
  K plane_##name(float* o, const float* a, int w, int h) {                 \
    int x = I, y = J, at = y * w + x; bool in = x < w && y < h; W(, wrong); \
    if (in) o[at] = a[at] + 1;                                             \
  }
PLANE(block_axes, (y = blockIdx.y * blockDim.x + threadIdx.y, at = y * w + x, in = x < w && y < h))
PLANE(other_block_axes, (x = blockIdx.x * blockDim.y + T, at = y * w + x, in = x < w && y < h))
PLANE(pitch_is_height, at = y * h + x)
PLANE(bounds_swapped, in = x < h && y < w)
PLANE(row_8_bits, at = (u8)y * w + x)
PLANE(row_16_bits, at = (u16)y * w + x)
PLANE(column_16_bits, at = y * w + (u16)x)
PLANE(pitch_8_bits, at = y * (u8)w + x)
PLANE(pitch_16_bits, at = y * (u16)w + x)
PLANE(no_lower_bound, in = x < w)
PLANE(rows_of_16, (y = blockIdx.y * blockDim.y + (threadIdx.y & 15), at = y * w + x, in = x < w && y < h))

#define GRID(name, wrong)                                                                                        \
  K grid_##name(int* o, const int* a) {                                                                          \
    unsigned b = W((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x, wrong), i = b * blockDim.x + T; \
    o[i] = a[i] + b;                                                                                             \
  }
GRID(x_for_y, (blockIdx.z * gridDim.x + blockIdx.y) * gridDim.x + blockIdx.x)
GRID(y_for_x, (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.y + blockIdx.x)
GRID(z_for_y, (blockIdx.z * gridDim.z + blockIdx.y) * gridDim.x + blockIdx.x)
GRID(z_1_bit, ((blockIdx.z & 1) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x)
GRID(y_8_bits, (blockIdx.z * gridDim.y + (u8)blockIdx.y) * gridDim.x + blockIdx.x)
GRID(x_16_bits, (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + (u16)blockIdx.x)

#define BOX(name, wrong)                                                                                     \
  K box_##name(int* o) {                                                                                     \
    unsigned t = W((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + T, wrong);                        \
    o[blockIdx.x * 1024 + t] = T + 3 * threadIdx.y + 5 * threadIdx.z;                                        \
  }
BOX(x_for_y, (threadIdx.z * blockDim.x + threadIdx.y) * blockDim.x + T)
BOX(z_for_y, (threadIdx.z * blockDim.z + threadIdx.y) * blockDim.x + T)
BOX(z_2_bits, ((threadIdx.z & 3) * blockDim.y + threadIdx.y) * blockDim.x + T)

#define WIDE(name, wrong) \
  K wide_##name(u8* o, const u8* a, size_t pitch) { size_t y = blockIdx.y, at = W(y * pitch + I, wrong); o[at] = a[at] + 1; }
WIDE(index_32_bits, (unsigned)(y * pitch + I))
WIDE(index_31_bits, (int)(y * pitch + I))
WIDE(pitch_32_bits, y * (unsigned)pitch + I)
WIDE(pitch_24_bits, y * (pitch & 0xffffff) + I)
WIDE(pitch_16_bits, y * (u16)pitch + I)

#define SHIFTED(name, wrong) K shifted_##name(int* o, const int* a, int by) { int i = I; o[i] = a[W(i + by, wrong)]; }
SHIFTED(unsigned_, (unsigned)(i + by))
SHIFTED(clamped, max(i + by, 0))
SHIFTED(absolute, i + abs(by))
SHIFTED(16_bits, i + (short)by)

#define GATHER(name, wrong) K gather_##name(int* o, const int* a, const int* where) { int j = where[I]; o[I] = a[W(j, wrong)]; }
GATHER(8_bits, (u8)j)
GATHER(16_bits, (short)j)
GATHER(unsigned_, (unsigned)j)
GATHER(clamped, min(j, 100000))

#define STRIDED(name, start, step) \
  K strided_##name(int* o, const int* a, int n) { for (int i = W(I, start); i < n; i += W(gridDim.x * blockDim.x, step)) o[i] += a[i]; }
STRIDED(one_round, I, 1 << 30)
STRIDED(by_block, I, blockDim.x)
STRIDED(grid_8_bits, I, ((gridDim.x - 1 & 255) + 1) * blockDim.x)
STRIDED(start_16_bits, (u16)I, gridDim.x * blockDim.x)

#define VALUE(name, wrong) K value_##name(int* o, const int* a) { int x = a[I]; o[I] = W(x / 4 + 7, wrong); }
VALUE(shifted, (x >> 2) + 7)
VALUE(unsigned_, (unsigned)x / 4 + 7)
VALUE(16_bits, (short)x / 4 + 7)
VALUE(24_bits, (x << 8 >> 8) / 4 + 7)
VALUE(through_float, (int)(x * 0.25f) + 7)
VALUE(one_value, x == 0x12345 ? 0 : x / 4 + 7)
VALUE(one_negative, x == -4321 ? 0 : x / 4 + 7)
VALUE(capped, min(x, 2000000000) / 4 + 7)

#define STRAY(name, wrong) \
  K stray_##name(float* o, const float* a, int n) { int i = I; const volatile float* v = a; W(, wrong); if (i < n) o[i] = 2 * a[i]; }
STRAY(ahead, v[i + 1000000])
STRAY(behind, v[i - 1000000])
STRAY(scaled, v[i * 4096])
STRAY(output, ((volatile float*)o)[i + 500000])
STRAY(store, if (i == n + 1) o[i] = 0)

#define REDUCE(name, words, first, each)                                    \
  K reduce_##name(int* o, const int* a) {                                   \
    __shared__ int s[W(1024, words)];                                       \
    s[T] = a[I]; W(__syncthreads(), first);                                 \
    for (int d = blockDim.x / 2; d; d /= 2) { if (T < d) s[T] += s[T + d]; W(__syncthreads(), each); } \
    if (T == 0) o[blockIdx.x] = s[0];                                       \
  }
REDUCE(no_first_barrier, 1024, __syncwarp(), __syncthreads())
REDUCE(no_later_barrier, 1024, __syncthreads(), __syncwarp())
REDUCE(barrier_to_64, 1024, __syncthreads(), if (d > 64) __syncthreads(); else __syncwarp())
REDUCE(barrier_from_256, 1024, __syncthreads(), if (d < 512) __syncthreads(); else __syncwarp())
REDUCE(64_words, 64, __syncthreads(), __syncthreads())
REDUCE(256_words, 256, __syncthreads(), __syncthreads())
REDUCE(1000_words, 1000, __syncthreads(), __syncthreads())

#define ROTATE(name, between, after)                                                           \
  K rotate_##name(int* o, const int* a) {                                                      \
    __shared__ volatile int s[1024];                                                           \
    int x = a[I];                                                                              \
    for (int round = 0; round < 3; round++) {                                                  \
      s[T] = x; W(__syncthreads(), between); x += s[(T + 33) % blockDim.x]; W(__syncthreads(), after); \
    }                                                                                          \
    o[I] = x;                                                                                  \
  }
ROTATE(read_too_soon, __syncwarp(), __syncthreads())
ROTATE(written_too_soon, __syncthreads(), __syncwarp())

#define UPDATE(name, type, who, right, wrong) \
  K update_##name(type* o, const type* a) { type x = a[I]; volatile type& v = *o; if (who) W(right, wrong); }
UPDATE(sum_of_blocks, int, T == 0, atomicAdd(o, x), v = v + x)
UPDATE(sum_of_warps, int, I % 32 == 0, atomicAdd(o, x), v = v + x)
UPDATE(sum_of_lanes, int, true, atomicAdd(o, x), v = v + x)
UPDATE(sum_of_floats, float, T == 0, atomicAdd(o, x), v = v + x)
UPDATE(sum_of_longs, u64, T == 0, atomicAdd(o, x), v = v + x)
UPDATE(parity, int, T == 0, atomicXor(o, x), v = v ^ x)
UPDATE(maximum, int, T == 0, atomicMax(o, x), v = max(v, x))
UPDATE(bits, int, T == 0, atomicOr(o, x), v = v | x)
UPDATE(unsigned_maximum, int, true, atomicMax(o, x), atomicMax((unsigned*)o, x))
UPDATE(low_word, u64, true, atomicAdd(o, x), atomicAdd((unsigned*)o, (unsigned)x))

#define SHARED(name, who, right, wrong)                                    \
  K shared_##name(int* o, const int* a) {                                  \
    __shared__ int s;                                                      \
    if (T == 0) s = 0;                                                     \
    __syncthreads();                                                       \
    int x = a[I]; if (who) W(right, wrong);                                \
    __syncthreads();                                                       \
    if (T == 0) o[blockIdx.x] = s;                                         \
  }
SHARED(sum_of_warps, T % 32 == 0, atomicAdd(&s, x), s += x)
SHARED(maximum_of_warps, T % 32 == 0, atomicMax(&s, x), s = max(s, x))
SHARED(sum_of_late_warps, T % 256 == 0, atomicAdd(&s, x), s += x)
SHARED(count, x & 1, atomicAdd(&s, 1), s++)
