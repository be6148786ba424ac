// == properties: those that CUDA 13 gives only as attributes
// Serves: redden_attribute
#include <string.h>
static inline int redden_attribute(const struct cudaDeviceProp* of, enum cudaDeviceAttr attribute) {
  struct cudaDeviceProp each;
  int count = 0, value = 0;
  cudaGetDeviceCount(&count);
  for (int device = 0; device < count; ++device)
    if (cudaGetDeviceProperties(&each, device) == cudaSuccess && !memcmp(&each.uuid, &of->uuid, sizeof each.uuid))
      cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}
