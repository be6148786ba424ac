// Arrays, textures and surfaces made through the driver API.
// nvcc: -lcuda
#include <cstdio>
#include <cstdlib>
#include <cuda.h>

#define CHECK(call) \
  do { if (int e_ = (call)) { printf("line %d: error %d\n", __LINE__, e_); exit(1); } } while (0)

__global__ void touch(cudaSurfaceObject_t surface) { surf2Dwrite(make_uchar2(255, 51), surface, 2 * 3, 1); }
__global__ void show(cudaTextureObject_t filtered, cudaTextureObject_t volume, cudaTextureObject_t pitched) {
  for (int i = 0; i < 6; i++) {
    float2 a = tex2D<float2>(filtered, i * 0.23f - 0.2f, 0.4f);
    printf("%a %a, %d, %g\n", a.x, a.y, tex3D<short>(volume, i % 3, i % 2, i / 3), tex2D<float>(pitched, i - 1, 1));
  }
}

int main() {
  CHECK(cudaFree(nullptr));
  unsigned char bytes[48];
  for (int i = 0; i < 48; i++) bytes[i] = i * 37 + 11;

  CUarray plane, volume;
  CUDA_ARRAY3D_DESCRIPTOR shape = {5, 3, 0, CU_AD_FORMAT_UNSIGNED_INT8, 2, CUDA_ARRAY3D_SURFACE_LDST};
  CHECK(cuArray3DCreate(&plane, &shape));
  CUDA_MEMCPY2D in = {};
  in.srcMemoryType = CU_MEMORYTYPE_HOST, in.srcHost = bytes, in.srcPitch = 12;
  in.dstMemoryType = CU_MEMORYTYPE_ARRAY, in.dstArray = plane, in.WidthInBytes = 10, in.Height = 3;
  CHECK(cuMemcpy2D(&in));
  shape = {3, 2, 2, CU_AD_FORMAT_SIGNED_INT16, 1};
  CHECK(cuArray3DCreate(&volume, &shape));
  CUDA_MEMCPY3D box = {};
  box.srcMemoryType = CU_MEMORYTYPE_HOST, box.srcHost = bytes, box.srcXInBytes = 2, box.srcPitch = 8, box.srcHeight = 3;
  box.dstMemoryType = CU_MEMORYTYPE_ARRAY, box.dstArray = volume, box.WidthInBytes = 6, box.Height = box.Depth = 2;
  CHECK(cuMemcpy3D(&box));
  CUDA_ARRAY_DESCRIPTOR flat;
  CHECK(cuArrayGetDescriptor(&flat, plane));
  printf("%zu x %zu, format %d, %u channels\n", flat.Width, flat.Height, flat.Format, flat.NumChannels);

  CUsurfObject surface;
  CUtexObject textures[3];
  CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY};
  resource.res.array.hArray = plane;
  CHECK(cuSurfObjectCreate(&surface, &resource));
  CUDA_TEXTURE_DESC settings = {{CU_TR_ADDRESS_MODE_MIRROR}, CU_TR_FILTER_MODE_LINEAR, CU_TRSF_NORMALIZED_COORDINATES};
  CHECK(cuTexObjectCreate(&textures[0], &resource, &settings, nullptr));
  resource.res.array.hArray = volume, settings = {{}, CU_TR_FILTER_MODE_POINT, CU_TRSF_READ_AS_INTEGER};
  CHECK(cuTexObjectCreate(&textures[1], &resource, &settings, nullptr));
  float floats[16] = {0, 0, 0, 0, 0, 0, 0, 0, 1.5f, 2.5f, 3.5f, 4.5f};
  resource.resType = CU_RESOURCE_TYPE_PITCH2D, resource.res.pitch2D = {0, CU_AD_FORMAT_FLOAT, 1, 3, 2, 32};
  CHECK(cuMemAlloc(&resource.res.pitch2D.devPtr, sizeof floats));
  CHECK(cuMemcpyHtoD(resource.res.pitch2D.devPtr, floats, sizeof floats));
  settings = {{CU_TR_ADDRESS_MODE_BORDER}}, settings.borderColor[0] = -9;
  CHECK(cuTexObjectCreate(&textures[2], &resource, &settings, nullptr));

  touch<<<1, 1>>>(surface);
  show<<<1, 1>>>(textures[0], textures[1], textures[2]);
  CHECK(cuCtxSynchronize());
  for (CUtexObject texture : textures) CHECK(cuTexObjectDestroy(texture));
  CHECK(cuSurfObjectDestroy(surface));
  CHECK(cuArrayDestroy(plane));
  CHECK(cuArrayDestroy(volume));
}
