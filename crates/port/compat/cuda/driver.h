// == driver: HIP's device pointer is a pointer, and that of CUDA's driver an integer
// Serves: redden::DevicePointer cuModule{Load,LoadData,LoadDataEx,Unload,GetFunction,GetGlobal} cu{Init,LaunchKernel} CUmodule
#include <cuda.h>
#ifdef __cplusplus
namespace redden {
struct DevicePointer {
  CUdeviceptr value;
  DevicePointer(const void* pointer = nullptr) : value(CUdeviceptr(pointer)) {}
  operator CUdeviceptr() const { return value; }
  template <class T> operator T*() const { return (T*)value; }
  CUdeviceptr* operator&() { return &value; }
};
}
#endif
