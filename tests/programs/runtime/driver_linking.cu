// nvcc: -lcuda
// The driver's linker joins a kernel, a function and a variable that lie in different pieces of PTX.
#include <cuda.h>
#include <cstdio>
#include <cstring>
#include <string>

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

// Thirty values are alive at once, unless a limit on registers makes the compiler spill them.
static std::string crowded() {
  std::string code = HEAD ".visible .entry crowded(.param .u64 data) { .reg .b64 %data, %v<30>; ld.param.u64 %data, [data];";
  for (int i = 0; i < 30; i++) code += "ld.volatile.u64 %v" + std::to_string(i) + ", [%data];";
  for (int i = 0; i < 30; i++) code += "st.volatile.u64 [%data], %v" + std::to_string(29 - i) + ";";
  return code + "ret; }";
}

static void link_with_options(const std::string& code, long most_registers) {
  char log[4096] = "stale";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_MAX_REGISTERS};
  void *values[] = {log, (void*)sizeof log, (void*)most_registers}, *cubin;
  CUlinkState state;
  cuLinkCreate(most_registers ? 3 : 2, options, values, &state);
  if (cuLinkAddData(state, CU_JIT_INPUT_PTX, (void*)code.c_str(), code.size() + 1, "piece", 0, nullptr, nullptr) ||
      cuLinkComplete(state, &cubin, nullptr)) {
    printf("not linked; the log names the cause: %d\n", strstr(log, "scaled") != nullptr);
  } else {
    CUmodule module;
    CUfunction kernel;
    int registers = 0;
    cuModuleLoadData(&module, cubin), cuModuleGetFunction(&kernel, module, "crowded");
    cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel);
    printf("at most 32 registers: %d\n", registers <= 32);
  }
  cuLinkDestroy(state);
}

int main() {
  cudaFree(0);
  link(3);
  link(1);
  link_with_options(crowded(), 0);
  link_with_options(crowded(), 32);
  link_with_options(KERNEL, 0);
}
