// == platform: tests of HIP's platform and version choose the code for HIP 6.2 on an NVIDIA GPU
// Serves: __HIP_PLATFORM_{NVIDIA,NVCC}__ REDDEN_HIP_{VERSION,MAJOR,MINOR}
#define __HIP_PLATFORM_NVIDIA__ 1
#define __HIP_PLATFORM_NVCC__ 1
#define REDDEN_HIP_VERSION 60200000
#define REDDEN_HIP_MAJOR 6
#define REDDEN_HIP_MINOR 2
