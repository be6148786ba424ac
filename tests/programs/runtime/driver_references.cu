// nvcc: -lcuda
// Texture and surface references in PTX, set up through the driver, as PyCUDA does.
#include <cuda.h>
#include <cstdio>

#define SHOW(call) printf("%s: %d\n", #call, call)

static const char CODE[] = R"(.version 7.0
.target sm_75
.address_size 64
.global .texref image;
.global .surfref canvas;
.visible .entry fetch(.param .u64 out) {
  .reg .b32 %thread, %x, %y, %z, %w;
  .reg .b64 %place;
  mov.u32 %thread, %tid.x;
  tex.1d.v4.f32.s32 {%x, %y, %z, %w}, [image, {%thread}];
  ld.param.u64 %place, [out];
  mad.wide.u32 %place, %thread, 4, %place;
  st.b32 [%place], %x;
  ret;
}
.visible .entry sample(.param .u64 out, .param .f32 step) {
  .reg .b32 %thread, %x, %y, %z, %w;
  .reg .b64 %place;
  mov.u32 %thread, %tid.x;
  cvt.rn.f32.u32 %x, %thread;
  ld.param.f32 %y, [step];
  mul.f32 %x, %x, %y;
  tex.2d.v4.f32.f32 {%x, %y, %z, %w}, [image, {%x, %y}];
  ld.param.u64 %place, [out];
  mad.wide.u32 %place, %thread, 4, %place;
  st.b32 [%place], %x;
  ret;
}
.visible .entry paint() {
  .reg .b32 %x, %zero, %value;
  mov.u32 %x, %tid.x;
  cvt.rn.f32.u32 %value, %x;
  shl.b32 %x, %x, 2;
  mov.u32 %zero, 0;
  sust.b.2d.b32.trap [canvas, {%x, %zero}], {%value};
  ret;
})";

static CUmodule module;
static CUdeviceptr out;

static void run(const char* kernel, const char* what, float step = 0) {
  CUfunction function;
  unsigned got[6] = {};
  void* arguments[] = {&out, &step};
  cuModuleGetFunction(&function, module, kernel);
  int launched = cuLaunchKernel(function, 1, 1, 1, 6, 1, 1, 0, nullptr, arguments, nullptr);
  printf("%s: %d %d", what, launched, cuMemcpyDtoH(got, out, sizeof got));
  for (unsigned word : got) printf(" %08x", word);
  printf("\n");
}

int main() {
  cudaFree(0);
  CUtexref image, other;
  CUsurfref canvas;
  CUdeviceptr data, address;
  float values[256];
  size_t offset = 99;
  for (int i = 0; i < 256; i++) values[i] = i + 1.3f;
  cuMemAlloc(&out, 64), cuMemAlloc(&data, sizeof values), cuMemcpyHtoD(data, values, sizeof values);
  SHOW(cuModuleLoadData(&module, CODE));
  SHOW(cuModuleGetTexRef(&other, module, "missing"));
  SHOW(cuModuleGetTexRef(&other, module, "canvas"));
  SHOW(cuModuleGetTexRef(&image, module, "image"));
  SHOW(cuModuleGetTexRef(&other, module, "image"));
  CUaddress_mode mode;
  CUfilter_mode filter;
  CUarray_format format;
  unsigned flags;
  int channels;
  cuTexRefGetAddressMode(&mode, image, 1), cuTexRefGetFilterMode(&filter, image), cuTexRefGetFlags(&flags, image);
  cuTexRefGetFormat(&format, &channels, image);
  printf("the same: %d; at first: mode %d, filter %d, flags %u, format %d of %d\n", image == other, mode, filter, flags, format, channels);
  SHOW(cuTexRefGetAddress(&address, image));

  SHOW(cuTexRefSetAddress(&offset, image, data + 8, 8));
  SHOW(cuTexRefGetAddress(&address, image));
  printf("offset %zu, address %d\n", offset, (int)(address - data));
  SHOW(cuTexRefSetFormat(image, CU_AD_FORMAT_FLOAT, 1));
  run("fetch", "floats");
  SHOW(cuTexRefSetFormat(image, CU_AD_FORMAT_UNSIGNED_INT8, 1));
  run("fetch", "bytes");
  SHOW(cuTexRefSetFlags(image, CU_TRSF_READ_AS_INTEGER));
  run("fetch", "bytes as integers");
  SHOW(cuTexRefSetFormat(image, CU_AD_FORMAT_FLOAT, 3));

  CUDA_ARRAY_DESCRIPTOR rows = {3, 4, CU_AD_FORMAT_FLOAT, 1};
  SHOW(cuTexRefSetAddress2D(image, &rows, data + 8, 64));
  SHOW(cuTexRefSetAddress2D(image, &rows, data, 64));
  run("sample", "pitched", 0.75f);
  SHOW(cuTexRefSetFilterMode(image, CU_TR_FILTER_MODE_LINEAR));
  run("sample", "filtered", 0.75f);
  SHOW(cuTexRefSetFlags(image, CU_TRSF_NORMALIZED_COORDINATES));
  run("sample", "normalised", 0.375f);
  float border[4] = {64};
  SHOW(cuTexRefSetAddressMode(image, 0, CU_TR_ADDRESS_MODE_BORDER));
  SHOW(cuTexRefSetAddressMode(image, 3, CU_TR_ADDRESS_MODE_BORDER));
  SHOW(cuTexRefSetBorderColor(image, border));
  run("sample", "with a border", 0.375f);

  CUarray array, bound;
  CUDA_ARRAY3D_DESCRIPTOR shape = {6, 1, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_SURFACE_LDST};
  cuArray3DCreate(&array, &shape);
  SHOW(cuModuleGetSurfRef(&canvas, module, "canvas"));
  SHOW(cuSurfRefSetArray(canvas, array, 0));
  SHOW(cuSurfRefGetArray(&bound, canvas));
  SHOW(cuTexRefSetFormat(image, CU_AD_FORMAT_UNSIGNED_INT8, 4));
  SHOW(cuTexRefSetArray(image, array, CU_TRSA_OVERRIDE_FORMAT));
  SHOW(cuTexRefGetAddress(&address, image));
  SHOW(cuTexRefGetArray(&bound, image));
  cuTexRefGetFormat(&format, &channels, image), printf("%d: format %d of %d\n", bound == array, format, channels);
  run("paint", "unchanged");
  run("sample", "painted", 0.125f);
  SHOW(cuModuleUnload(module));
}
