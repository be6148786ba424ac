// What this program takes from HIP and CUDA lacks. Written by `redden port`, which adds sections as they are needed.
// It is under the MIT licence, with no notice required.
#pragma once
#include <cuda_runtime.h>

// SECTIONS
