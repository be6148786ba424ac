// What this program takes from CUDA and HIP lacks or defines otherwise. For HIP 6.2 and later, on GPUs with waves of 32.
// Written by `redden port`, which adds sections as they are needed. It is under the MIT licence, with no notice required.
#pragma once
// A file that is built for the CPU alone gets nothing of HIP's from here.
#if defined(__HIPCC__) || defined(__HIP_PLATFORM_AMD__)
#if __has_include(<hip/hip_runtime_api.h>)
#define REDDEN_FOR_HIP
#endif
#endif
#define REDDEN_DEVICE __device__ inline
#define REDDEN_BOTH __host__ __device__ inline
// Makes a function a better match than one of HIP's that has the same parameters.
#ifdef __clang__
#define REDDEN_PREFERRED __attribute__((enable_if(true, "")))
#pragma clang diagnostic ignored "-Wgcc-compat"
#else
#define REDDEN_PREFERRED
#endif

// VECTORS
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif

// SECTIONS
