// What this program takes from CUDA and HIP lacks or defines otherwise. For HIP 6.2 and later, on GPUs with waves of 32.
// Written by `redden port`, which adds sections as they are needed. It is under the MIT licence, with no notice required.
#pragma once
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#endif

#define REDDEN_DEVICE __device__ inline
#define REDDEN_BOTH __host__ __device__ inline

// SECTIONS
