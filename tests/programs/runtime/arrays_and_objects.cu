// CUDA arrays and the texture and surface objects made from them: copies, queries, and what is refused.
#include <cstdio>
#include <vector>

#define SHOW(call) (printf("%s: %s\n", #call, cudaGetErrorName(call)), cudaGetLastError())

static cudaChannelFormatDesc format(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return cudaCreateChannelDesc(x, y, z, w, kind);
}
static cudaError_t allocate(cudaChannelFormatDesc f, size_t w, size_t h, size_t d, unsigned flags) {
  cudaArray_t array;
  cudaError_t status = cudaMalloc3DArray(&array, &f, make_cudaExtent(w, h, d), flags);
  return status ? status : cudaFreeArray(array);
}
static cudaError_t texture(cudaResourceDesc resource, cudaTextureDesc desc = {}) {
  cudaTextureObject_t object;
  cudaError_t status = cudaCreateTextureObject(&object, &resource, &desc, nullptr);
  return status ? status : cudaDestroyTextureObject(object);
}
static cudaError_t surface(cudaResourceDesc resource) {
  cudaSurfaceObject_t object;
  cudaError_t status = cudaCreateSurfaceObject(&object, &resource);
  return status ? status : cudaDestroySurfaceObject(object);
}
static cudaResourceDesc of(cudaArray_t array) {
  cudaResourceDesc r = {cudaResourceTypeArray};
  r.res.array.array = array;
  return r;
}
static cudaResourceDesc linear(void* p, cudaChannelFormatDesc f, size_t bytes) {
  cudaResourceDesc r = {cudaResourceTypeLinear};
  r.res.linear = {p, f, bytes};
  return r;
}
static cudaResourceDesc pitched(void* p, cudaChannelFormatDesc f, size_t w, size_t h, size_t pitch) {
  cudaResourceDesc r = {cudaResourceTypePitch2D};
  r.res.pitch2D = {p, f, w, h, pitch};
  return r;
}
static void describe(cudaArray_t array) {
  cudaChannelFormatDesc f;
  cudaExtent e;
  unsigned flags;
  cudaArrayGetInfo(&f, &e, &flags, array);
  printf("array %zu x %zu x %zu, flags %u, format %d %d %d %d %d\n", e.width, e.height, e.depth, flags, f.x, f.y,
         f.z, f.w, f.f);
}
static void print(const std::vector<short>& v) {
  for (short x : v) printf(" %d", x);
  printf("\n");
}

static const cudaChannelFormatKind kFloat = cudaChannelFormatKindFloat, kSigned = cudaChannelFormatKindSigned;
static const cudaChannelFormatDesc f32 = {32, 0, 0, 0, kFloat}, i16 = {16, 0, 0, 0, kSigned}, i32 = {32, 0, 0, 0, kSigned};

static void shapes() {
  SHOW(allocate(format(32, 32, 32, 0, kFloat), 4, 4, 0, 0));
  SHOW(allocate(format(8, 0, 0, 0, kFloat), 4, 4, 0, 0));
  SHOW(allocate(format(8, 16, 0, 0, kSigned), 4, 4, 0, 0));
  SHOW(allocate(format(64, 0, 0, 0, kSigned), 4, 4, 0, 0));
  SHOW(allocate(format(0, 0, 0, 0, cudaChannelFormatKindNone), 4, 4, 0, 0));
  SHOW(allocate(f32, 0, 0, 0, 0));
  SHOW(allocate(f32, 0, 4, 0, 0));
  SHOW(allocate(f32, 4, 0, 4, 0));
  SHOW(allocate(f32, 4, 0, 4, cudaArrayLayered));
  SHOW(allocate(f32, 4, 4, 0, cudaArrayLayered));
  SHOW(allocate(f32, 4, 4, 2049, cudaArrayLayered));
  SHOW(allocate(f32, 4, 4, 6, cudaArrayCubemap));
  SHOW(allocate(f32, 4, 5, 6, cudaArrayCubemap));
  SHOW(allocate(f32, 4, 4, 12, cudaArrayCubemap));
  SHOW(allocate(f32, 4, 4, 12, cudaArrayCubemap | cudaArrayLayered));
  SHOW(allocate(f32, 4, 4, 4, cudaArrayTextureGather));
  SHOW(allocate(f32, 131072, 0, 0, 0));
  SHOW(allocate(f32, 131073, 0, 0, 0));
  SHOW(allocate(f32, 1, 65537, 0, 0));
  SHOW(allocate(f32, 1, 1, 16385, 0));
  SHOW(cudaFreeArray(nullptr));
}

static void copies() {
  std::vector<short> in(64), out(24);
  for (int i = 0; i < 64; i++) in[i] = i + 1;
  cudaArray_t flat, twin, box;
  cudaMallocArray(&flat, &i16, 6, 4);
  cudaMallocArray(&twin, &i16, 6, 4, cudaArraySurfaceLoadStore);
  cudaMalloc3DArray(&box, &i16, make_cudaExtent(4, 3, 2));
  describe(flat), describe(twin), describe(box);
  SHOW(cudaMemcpyToArray(flat, 0, 0, in.data(), 48, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToArray(flat, 8, 0, &in[30], 22, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArrayAsync(flat, 2, 2, &in[50], 8, 4, 2, cudaMemcpyDefault));
  SHOW(cudaMemcpyFromArray(out.data(), flat, 0, 0, 48, cudaMemcpyDeviceToHost));
  print(out);
  SHOW(cudaMemcpyArrayToArray(twin, 0, 0, flat, 0, 0, 48));
  SHOW(cudaMemcpy2DArrayToArray(twin, 6, 1, flat, 0, 0, 6, 3));
  SHOW(cudaMemcpy2DFromArray(out.data(), 12, twin, 0, 0, 12, 4, cudaMemcpyDeviceToHost));
  print(out);
  SHOW(cudaMemcpy2DToArray(flat, 2, 0, in.data(), 12, 12, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(flat, 0, 3, in.data(), 12, 12, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(flat, 0, 0, in.data(), 8, 12, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(flat, 0, 0, in.data(), 12, 12, 2, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy2DToArray(flat, 0, 0, in.data(), 12, 0, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToArray(twin, 0, 0, in.data(), 50, cudaMemcpyHostToDevice));

  cudaMemcpy3DParms up = {}, across = {}, down = {};
  up.srcPtr = make_cudaPitchedPtr(in.data(), 16, 8, 4), up.dstArray = box, up.srcPos = make_cudaPos(2, 1, 0);
  up.extent = make_cudaExtent(4, 3, 2), up.kind = cudaMemcpyHostToDevice;
  SHOW(cudaMemcpy3D(&up));
  up.srcPos.x = 6;
  SHOW(cudaMemcpy3D(&up));
  across.srcArray = flat, across.srcPos = make_cudaPos(3, 1, 0), across.dstArray = box, across.dstPos = make_cudaPos(1, 1, 1);
  across.extent = make_cudaExtent(2, 2, 1), across.kind = cudaMemcpyDeviceToDevice;
  SHOW(cudaMemcpy3D(&across));
  down.srcArray = box, down.dstPtr = make_cudaPitchedPtr(out.data(), 8, 4, 3);
  down.extent = up.extent, down.kind = cudaMemcpyDeviceToHost;
  SHOW(cudaMemcpy3D(&down));
  print(out);
  down.extent = make_cudaExtent(2, 2, 1), down.dstPos = make_cudaPos(2, 1, 0);
  SHOW(cudaMemcpy3D(&down));
  print(out);
  up.srcPos.x = 0, up.dstPos.z = 1;
  SHOW(cudaMemcpy3D(&up));

  cudaMipmappedArray_t pyramid;
  cudaArray_t level;
  SHOW(cudaMallocMipmappedArray(&pyramid, &f32, make_cudaExtent(20, 6, 0), 9));
  for (int i = 0; i < 6; i++)
    if (cudaGetMipmappedArrayLevel(&level, pyramid, i) == cudaSuccess) describe(level);
  SHOW(cudaGetLastError());
  SHOW(cudaFreeMipmappedArray(pyramid));
}

static void objects() {
  char* memory;
  cudaMalloc(&memory, 4096);
  cudaArray_t plain;
  cudaMallocArray(&plain, &i16, 6, 4);
  cudaTextureDesc filtered = {}, unit = {};
  filtered.filterMode = cudaFilterModeLinear, unit.readMode = cudaReadModeNormalizedFloat;
  SHOW(texture(of(plain), filtered));
  SHOW(texture(of(plain), unit));
  SHOW(texture(linear(memory, i32, 64), unit));
  SHOW(texture(linear(memory, f32, 64), unit));
  SHOW(texture(linear(memory, f32, 64), filtered));
  SHOW(texture(linear(memory, i32, 64), filtered));
  SHOW(texture(linear(memory + 4, f32, 64)));
  SHOW(texture(linear(memory + 256, f32, 64)));
  SHOW(texture(linear(memory + 512, f32, 64)));
  SHOW(texture(linear(memory, f32, 0)));
  SHOW(texture(linear(memory, f32, 63)));
  SHOW(texture(linear(nullptr, f32, 64)));
  SHOW(texture(linear(memory, format(32, 32, 32, 0, kFloat), 48)));
  SHOW(texture(pitched(memory, f32, 8, 4, 32)));
  SHOW(texture(pitched(memory, f32, 8, 4, 48)));
  SHOW(texture(pitched(memory, f32, 9, 4, 32)));
  SHOW(texture(pitched(memory, f32, 0, 4, 32)));
  SHOW(texture(pitched(memory + 32, f32, 8, 4, 32)));
  SHOW(texture(of(nullptr)));
  SHOW(surface(of(plain)));
  SHOW(surface(linear(memory, f32, 64)));
  SHOW(cudaDestroyTextureObject(0));
  SHOW(cudaDestroySurfaceObject(0));

  cudaTextureObject_t object;
  cudaResourceDesc resource = pitched(memory, i16, 8, 4, 64);
  unit.addressMode[1] = cudaAddressModeMirror, unit.normalizedCoords = 1;
  cudaCreateTextureObject(&object, &resource, &unit, nullptr);
  resource = {}, unit = {};
  SHOW(cudaGetTextureObjectResourceDesc(&resource, object));
  SHOW(cudaGetTextureObjectTextureDesc(&unit, object));
  printf("resource %d, pitch %zu; mode %d, read %d, normalised %d\n", resource.resType,
         resource.res.pitch2D.pitchInBytes, unit.addressMode[1], unit.readMode, unit.normalizedCoords);
}

int main() { shapes(), copies(), objects(); }
