// == dialect: what nvcc accepts and clang does not
// Serves: REDDEN_LAUNCH_BOUNDS __grid_constant__ register CUDART_CB CUDA_CB CUDARTAPI CUDAAPI __maxnreg__ __inline_hint__
// Serves: REDDEN_HEAP_SIZE REDDEN_PREFERRED
// CUDA's second argument counts blocks, and HIP's counts waves. It is a hint, so it is dropped.
#define REDDEN_LAUNCH_BOUNDS(threads, ...) __launch_bounds__(threads)
#define REDDEN_HEAP_SIZE(bytes) (((bytes) + (size_t)15) / 16 * 16)
#define __maxnreg__(registers)
#define __grid_constant__
#define __inline_hint__
#define CUDART_CB
#define CUDA_CB
#define CUDARTAPI
#define CUDAAPI
#ifdef __clang__
#pragma clang diagnostic ignored "-Wregister"
#endif
