// nvcc: -lcuda
// The driver's linker joins a kernel, a function and a variable that lie in different pieces of PTX.
#include <cuda.h>
#include <cstdio>
#include <cstring>

#define HEAD ".version 7.0\n.target sm_75\n.address_size 64\n"

static const char KERNEL[] = HEAD R"(
.extern .func (.param .b32 result) scaled(.param .b32 x);
.visible .entry fill(.param .u64 out) {
  .reg .b32 %thread, %value;
  .reg .b64 %place;
  mov.u32 %thread, %tid.x;
  { .param .b32 x, result; st.param.b32 [x], %thread; call (result), scaled, (x); ld.param.b32 %value, [result]; }
  ld.param.u64 %place, [out];
  mad.wide.u32 %place, %thread, 4, %place;
  st.u32 [%place], %value;
  ret;
})";
static const char FUNCTION[] = HEAD R"(
.extern .global .u32 factor;
.visible .func (.param .b32 result) scaled(.param .b32 x) {
  .reg .b32 %x, %by;
  ld.param.b32 %x, [x];
  ld.global.u32 %by, [factor];
  mul.lo.u32 %x, %x, %by;
  st.param.b32 [result], %x;
  ret;
})";
static const char VARIABLE[] = HEAD ".visible .global .u32 factor = 7;\n";

static void link(int count) {
  const char* pieces[] = {KERNEL, FUNCTION, VARIABLE};
  CUlinkState state;
  void* cubin;
  cuLinkCreate(0, nullptr, nullptr, &state);
  for (int i = 0; i < count; i++)
    printf("%d ", cuLinkAddData(state, CU_JIT_INPUT_PTX, (void*)pieces[i], strlen(pieces[i]) + 1, "piece", 0, nullptr, nullptr));
  bool is_linked = cuLinkComplete(state, &cubin, nullptr) == CUDA_SUCCESS;
  printf("%s", is_linked ? "linked" : "not linked");
  if (is_linked) {
    CUmodule module;
    CUfunction fill;
    CUdeviceptr out;
    int got[4] = {};
    void* arguments[] = {&out};
    cuModuleLoadData(&module, cubin), cuModuleGetFunction(&fill, module, "fill"), cuMemAlloc(&out, sizeof got);
    cuLaunchKernel(fill, 1, 1, 1, 4, 1, 1, 0, nullptr, arguments, nullptr);
    int status = cuMemcpyDtoH(got, out, sizeof got);
    printf(": %d, %d %d %d %d", status, got[0], got[1], got[2], got[3]);
  }
  printf(", %d\n", cuLinkDestroy(state));
}

int main() {
  cudaFree(0);
  link(3);
  link(1);
}
