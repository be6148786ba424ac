// == fft: the statuses that CUDA 13 dropped
// Serves: CUFFT_{INCOMPLETE_PARAMETER_LIST,PARSE_ERROR}
#include <cufft.h>
#define CUFFT_INCOMPLETE_PARAMETER_LIST ((cufftResult)10)
#define CUFFT_PARSE_ERROR ((cufftResult)12)
