// == versions: tests of CUDA's version and architecture choose the code for CUDA 12.6 on an Ada GPU
// Serves: REDDEN_CUDA_{ARCH,VERSION,MAJOR,MINOR}
#ifdef REDDEN_FOR_HIP
#define REDDEN_CUDA_VERSION 12060
#endif
#ifdef __HIPCC__
#define REDDEN_CUDA_MAJOR 12
#define REDDEN_CUDA_MINOR 6
#endif
#ifdef __HIP_DEVICE_COMPILE__
#define REDDEN_CUDA_ARCH 890
#endif
