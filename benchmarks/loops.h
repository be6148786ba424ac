// Left alone, nvcc and clang unroll different loops, and a static instruction count then measures that choice.
// The kernels therefore state it for every loop; FREE_UNROLLING hands the rolled ones back to each compiler.
#define UNROLLED _Pragma("unroll")
#ifdef FREE_UNROLLING
#define ROLLED
#else
#define ROLLED _Pragma("unroll 1")
#endif
