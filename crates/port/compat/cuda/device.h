// == device: HIP's warp functions, which are for the lanes that are there, and its other intrinsics
// Replaces: __shfl{,_up,_down,_xor} __{ballot,ballot64,any,all}
// Serves: __lane_id __bitextract_u32 wall_clock64 {unsafe,safe}AtomicAdd atomicAddNoRet
#ifdef __CUDACC__
#define REDDEN_SHUFFLE(name, sync) \
  template <class T> __device__ inline T name(T value, int lane, int width = 32) { return sync(__activemask(), value, lane, width); }
REDDEN_SHUFFLE(__shfl, __shfl_sync)
REDDEN_SHUFFLE(__shfl_up, __shfl_up_sync)
REDDEN_SHUFFLE(__shfl_down, __shfl_down_sync)
REDDEN_SHUFFLE(__shfl_xor, __shfl_xor_sync)
__device__ inline unsigned long long __ballot(int test) { return __ballot_sync(__activemask(), test); }
__device__ inline unsigned long long __ballot64(int test) { return __ballot(test); }
__device__ inline int __any(int test) { return __any_sync(__activemask(), test); }
__device__ inline int __all(int test) { return __all_sync(__activemask(), test); }
__device__ inline unsigned __lane_id() { return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32; }
__device__ inline unsigned __bitextract_u32(unsigned x, unsigned at, unsigned count) {
  return x >> at % 32 & ((1u << count % 32) - 1);
}
__device__ inline long long wall_clock64() { return clock64(); }
template <class T, class U> __device__ inline T unsafeAtomicAdd(T* address, U value) { return atomicAdd(address, T(value)); }
template <class T, class U> __device__ inline T safeAtomicAdd(T* address, U value) { return atomicAdd(address, T(value)); }
__device__ inline void atomicAddNoRet(float* address, float value) { atomicAdd(address, value); }
#endif
