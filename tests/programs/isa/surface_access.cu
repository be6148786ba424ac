// Surface reads and writes of every size and shape, inside the surface and beyond each edge.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define CHECK(call) \
  do { if (cudaError_t e_ = (call)) { printf("line %d: %s\n", __LINE__, cudaGetErrorName(e_)); exit(1); } } while (0)
static unsigned rnd() { static unsigned s = 70411; s = s * 1664525u + 1013904223u; return s ^ (s >> 15); }
template <class T> T* upload(const std::vector<T>& v) {
  T* d;
  CHECK(cudaMalloc(&d, v.size() * sizeof(T)));
  CHECK(cudaMemcpy(d, v.data(), v.size() * sizeof(T), cudaMemcpyHostToDevice));
  return d;
}
static void print_hash(const void* device, size_t bytes) {
  std::vector<unsigned char> v(bytes);
  CHECK(cudaMemcpy(v.data(), device, bytes, cudaMemcpyDefault));
  unsigned long long h = 14695981039346656037ull;
  for (unsigned char byte : v) h = (h ^ byte) * 1099511628211ull;
  printf(" %08x", unsigned(h >> 32));
}
static void fill(cudaArray_t array, const void* texels, size_t texel_bytes) {
  cudaMemcpy3DParms copy = {};
  CHECK(cudaArrayGetInfo(nullptr, &copy.extent, nullptr, array));
  cudaExtent& e = copy.extent;
  e.height += !e.height, e.depth += !e.depth;
  copy.srcPtr = make_cudaPitchedPtr((void*)texels, e.width * texel_bytes, e.width, e.height);
  copy.dstArray = array, copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
}

enum Shape { k1D, k2D, k3D, kLayers1D, kLayers2D, kCube };
constexpr int kN = 256;

template <class T, cudaSurfaceBoundaryMode kMode>
__global__ void load(cudaSurfaceObject_t s, Shape shape, const int3* at, T* out) {
  int3 p = at[threadIdx.x];
  int x = p.x * int(sizeof(T));
  T& v = out[threadIdx.x];
  if (shape == k1D) v = surf1Dread<T>(s, x, kMode);
  if (shape == k2D) v = surf2Dread<T>(s, x, p.y, kMode);
  if (shape == k3D) v = surf3Dread<T>(s, x, p.y, p.z, kMode);
  if (shape == kLayers1D) v = surf1DLayeredread<T>(s, x, p.z, kMode);
  if (shape == kLayers2D) v = surf2DLayeredread<T>(s, x, p.y, p.z, kMode);
  if (shape == kCube) v = surfCubemapread<T>(s, x, p.y, p.z, kMode);
}
// One thread writes in turn, since clamped places coincide.
template <class T, cudaSurfaceBoundaryMode kMode>
__global__ void store(cudaSurfaceObject_t s, Shape shape, const int3* at, const T* in) {
#pragma unroll 1
  for (int i = 0; i < 24; i++) {
    int3 p = at[i];
    int x = p.x * int(sizeof(T));
    if (shape == k1D) surf1Dwrite(in[i], s, x, kMode);
    if (shape == k2D) surf2Dwrite(in[i], s, x, p.y, kMode);
    if (shape == k3D) surf3Dwrite(in[i], s, x, p.y, p.z, kMode);
    if (shape == kLayers1D) surf1DLayeredwrite(in[i], s, x, p.z, kMode);
    if (shape == kLayers2D) surf2DLayeredwrite(in[i], s, x, p.y, p.z, kMode);
    if (shape == kCube) surfCubemapwrite(in[i], s, x, p.y, p.z, kMode);
  }
}

static std::vector<unsigned> noise() {
  std::vector<unsigned> v(kN * 4);
  for (unsigned& x : v) x = rnd();
  return v;
}

template <class T, class Texel, cudaSurfaceBoundaryMode kMode> void run(const char* name) {
  const cudaExtent extents[] = {{5, 0, 0}, {5, 3, 0}, {5, 3, 4}, {5, 0, 4}, {5, 3, 4}, {5, 5, 6}};
  const unsigned flags[] = {0, 0, 0, cudaArrayLayered, cudaArrayLayered, cudaArrayCubemap};
  printf("%s", name);
  for (Shape shape : {k1D, k2D, k3D, kLayers1D, kLayers2D, kCube}) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<Texel>();
    cudaResourceDesc resource = {};
    cudaExtent e = extents[shape];
    CHECK(cudaMalloc3DArray(&resource.res.array.array, &format, e, flags[shape] | cudaArraySurfaceLoadStore));
    fill(resource.res.array.array, noise().data(), sizeof(Texel));
    cudaSurfaceObject_t surface;
    CHECK(cudaCreateSurfaceObject(&surface, &resource));
    int beyond = kMode == cudaBoundaryModeTrap ? 0 : 2;
    auto near = [&](size_t size) { return int(rnd() % (size + !size + 2 * beyond)) - beyond; };
    std::vector<int3> places(kN);
    for (int3& p : places) p = {near(e.width * sizeof(Texel) / sizeof(T)), near(e.height), near(e.depth)};
    int3* at = upload(places);
    T* values = (T*)upload(noise());
    store<T, kMode><<<1, 1>>>(surface, shape, at, values);
    load<T, kMode><<<1, kN>>>(surface, shape, at, values);
    print_hash(values, kN * sizeof(T));
    CHECK(cudaDestroySurfaceObject(surface));
    CHECK(cudaFreeArray(resource.res.array.array));
  }
  printf("\n");
}

int main() {
  run<char, char, cudaBoundaryModeClamp>("1 byte, clamp");
  run<short, short, cudaBoundaryModeZero>("2 bytes, zero");
  run<int, int, cudaBoundaryModeTrap>("4 bytes, trap");
  run<int2, int2, cudaBoundaryModeZero>("8 bytes, zero");
  run<int4, int4, cudaBoundaryModeClamp>("16 bytes, clamp");
  run<char, int, cudaBoundaryModeClamp>("1 byte of 4, clamp");
  run<int2, int, cudaBoundaryModeZero>("8 bytes over 4, zero");
  run<int4, int, cudaBoundaryModeClamp>("16 bytes over 4, clamp");
}
