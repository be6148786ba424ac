// The part of CUDA's device language that the benchmark kernels use, for clang's HIP mode without ROCm.
// Each function maps to the builtin that gives the same result on one wave32.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define INLINE static __device__ __forceinline__

struct alignas(16) float4 { float x, y, z, w; };
struct uint3 { unsigned x, y, z; };

// Code object v5 begins its hidden arguments with the grid's size in blocks.
INLINE uint3 blocks_in_grid() {
    auto counts = (const __attribute__((address_space(4))) unsigned*)__builtin_amdgcn_implicitarg_ptr();
    return {counts[0], counts[1], counts[2]};
}
#define XYZ(builtin) (uint3{builtin##_x(), builtin##_y(), builtin##_z()})
#define threadIdx XYZ(__builtin_amdgcn_workitem_id)
#define blockIdx XYZ(__builtin_amdgcn_workgroup_id)
#define blockDim XYZ(__builtin_amdgcn_workgroup_size)
#define gridDim blocks_in_grid()

INLINE void __syncthreads() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

INLINE unsigned lane_id() { return __builtin_amdgcn_mbcnt_lo(~0u, 0); }
template <class T> INLINE T read_lane(T value, unsigned lane) {
    return __builtin_bit_cast(T, __builtin_amdgcn_ds_bpermute(lane << 2, __builtin_bit_cast(int, value)));
}
template <class T> INLINE T __shfl_xor_sync(unsigned, T value, unsigned bits) {
    return read_lane(value, lane_id() ^ bits);
}
template <class T> INLINE T __shfl_up_sync(unsigned, T value, unsigned by) {
    return read_lane(value, lane_id() < by ? lane_id() : lane_id() - by);
}
template <class T> INLINE T __shfl_down_sync(unsigned, T value, unsigned by) {
    return read_lane(value, lane_id() + by > 31 ? lane_id() : lane_id() + by);
}

INLINE unsigned atomicAdd(unsigned* at, unsigned value) {
    return __hip_atomic_fetch_add(at, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

INLINE float fmaxf(float a, float b) { return __builtin_fmaxf(a, b); }
INLINE float sqrtf(float x) { return __builtin_sqrtf(x); }
INLINE float expf(float x) { return __builtin_expf(x); }
// CUDA's rsqrtf accepts denormals, and the instruction does not.
INLINE float rsqrtf(float x) {
    bool tiny = x < 0x1p-126f;
    float root = __builtin_amdgcn_rsqf(tiny ? x * 0x1p24f : x);
    return tiny ? root * 0x1p12f : root;
}
