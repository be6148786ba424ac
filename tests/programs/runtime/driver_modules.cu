// The driver API alone: contexts of its own, a module and a library from PTX, packed arguments and function look-up.
// nvcc: -lcuda
#include <cuda.h>
#include <cstdio>

static const char* name_of(CUresult result) {
  const char* name = "unknown";
  cuGetErrorName(result, &name);
  return name;
}
#define SAY(call) printf("%s: %s\n", #call, name_of(call))

static const char kPtx[] = R"(
.version 8.0
.target sm_75
.address_size 64
.visible .global .align 4 .u32 total = 100;
.visible .entry add(.param .u8 step, .param .u64 out) {
  .reg .u32 a, b;
  .reg .u64 p;
  ld.param.u8 a, [step];
  ld.param.u64 p, [out];
  atom.global.add.u32 b, [total], a;
  st.u32 [p], b;
  ret;
})";

static CUcontext create() {
  CUcontext context;
#if CUDA_VERSION >= 13000
  cuCtxCreate(&context, nullptr, 0, 0);
#else
  cuCtxCreate(&context, 0, 0);
#endif
  return context;
}

static unsigned word_at(CUdeviceptr address) {
  unsigned word = 0;
  cuMemcpyDtoH(&word, address, 4);
  return word;
}

int main() {
  CUdeviceptr out, total;
  CUcontext current;
  CUmodule module;
  CUfunction add, missing;
  size_t size, offset;
  cuInit(0);
  SAY(cuMemAlloc(&out, 64));
  CUcontext first = create();
  SAY(cuMemAlloc(&out, 64));
  SAY(cuModuleLoad(&module, "no such file"));
  SAY(cuModuleLoadData(&module, "not a module"));
  SAY(cuModuleLoadData(&module, kPtx));
  SAY(cuModuleGetFunction(&missing, module, "subtract"));
  SAY(cuModuleGetFunction(&add, module, "add"));
  SAY(cuModuleGetGlobal(&total, &size, module, "sum"));
  SAY(cuModuleGetGlobal(&total, &size, module, "total"));
  cuFuncGetParamInfo(add, 1, &offset, &size);
  printf("second parameter at %zu, %zu bytes\n", offset, size);

  struct { unsigned char step; CUdeviceptr out; } packed = {5, out};
  size = sizeof packed;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  void* separate[] = {&packed.step, &out};
  SAY(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  SAY(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, separate, extra));
  SAY(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  SAY(cuLaunchKernel(add, 0, 1, 1, 1, 1, 1, 0, nullptr, separate, nullptr));
  printf("before %u, after %u\n", word_at(out), word_at(total));

  decltype(&cuMemsetD2D16) fill;
  CUdriverProcAddressQueryResult found;
  SAY(cuGetProcAddress("cuNoSuchFunction", (void**)&fill, 12000, 0, &found));
  printf("found: %d\n", found);
  SAY(cuGetProcAddress("cuMemsetD2D16", (void**)&fill, 12000, 0, &found));
  cuMemsetD8(out, 0, 64);
  SAY(fill(out + 2, 16, 0xabcd, 1, 3));
  SAY(cuMemsetD32(out + 2, 0, 1));
  unsigned column[4] = {};
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcDevice = out, copy.srcPitch = 16, copy.srcY = 1;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = column, copy.dstPitch = 4, copy.WidthInBytes = 4, copy.Height = 3;
  SAY(cuMemcpy2D(&copy));
  printf("column %x %x %x\n", column[0], column[1], column[2]);

  CUlibrary library;
  CUkernel kernel;
  SAY(cuLibraryLoadData(&library, kPtx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  SAY(cuLibraryGetKernel(&kernel, library, "add"));
  CUcontext second = create();
  cuMemAlloc(&out, 4);
  SAY(cuLaunchKernel((CUfunction)kernel, 3, 1, 1, 1, 1, 1, 0, nullptr, separate, nullptr));
  cuLibraryGetGlobal(&total, nullptr, library, "total");
  printf("in the second context %u\n", word_at(total));
  SAY(cuCtxDestroy(second));
  cuCtxGetCurrent(&current);
  cuLibraryGetGlobal(&total, nullptr, library, "total");
  printf("back in the first: %d, with %u\n", current == first, word_at(total));
  SAY(cuLibraryUnload(library));
  SAY(cuModuleUnload(module));
  SAY(cuCtxPopCurrent(&current));
  SAY(cuCtxSynchronize());
}
