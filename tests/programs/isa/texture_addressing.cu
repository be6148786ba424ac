// Which texels a coordinate selects, bit for bit: address modes, coordinates on and beside the edges of texels and of
// filter steps, large textures, pitched memory, layers, cubemaps, levels of detail, and a texture for each thread.
#include <cmath>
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

constexpr int kN = 192;
enum Read { k1D, k2D, k3D, kLayers1D, kLayers2D, kCube, kCubes, kGather, kLod2D, kLod3D, kLodLayers, kGradient, kTexel, kSize };

__global__ void sample(cudaTextureObject_t tex, Read read, const float4* at, float4* out) {
  int i = threadIdx.x, layer = i % 5 - 1;
  float4 p = at[i], v = {};
  float2 two;
  switch (read) {
    case k1D: v.x = tex1D<float>(tex, p.x); break;
    case k2D: two = tex2D<float2>(tex, p.x, p.y), v.x = two.x, v.y = two.y; break;
    case k3D: v = tex3D<float4>(tex, p.x, p.y, p.z); break;
    case kLayers1D: v.x = tex1DLayered<float2>(tex, p.x, layer).y; break;
    case kLayers2D: v = tex2DLayered<float4>(tex, p.x, p.y, layer), v.z = 0; break;
    case kCube: v = texCubemap<float4>(tex, p.x, p.y, p.z); break;
    case kCubes: v = texCubemapLayered<float4>(tex, p.x, p.y, p.z, layer); break;
    case kGather: v = tex2Dgather<float4>(tex, p.x, p.y, 1); break;
    case kLod2D: v = tex2DLod<float4>(tex, p.x, p.y, p.w); break;
    case kLod3D: v = tex3DLod<float4>(tex, p.x, p.y, p.z, p.w); break;
    case kLodLayers: v = tex2DLayeredLod<float4>(tex, p.x, p.y, layer, p.w); break;
    case kGradient: v = tex2DGrad<float4>(tex, p.x, p.y, {i / 64.0f, 0.25f}, {-0.5f, i / 32.0f}); break;
    case kTexel:
      asm("tex.2d.v4.f32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
          : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w) : "l"(tex), "r"(i % 16 - 2), "r"(i / 16 - 2));
      break;
    case kSize:
      int w, h, d;
      asm("txq.width.b32 %0, [%3]; txq.height.b32 %1, [%3]; txq.depth.b32 %2, [%3];" : "=r"(w), "=r"(h), "=r"(d) : "l"(tex));
      v = make_float4(w, h, d, 0);
  }
  out[i] = v;
}
__global__ void sample_own(const cudaTextureObject_t* textures, float4* out) {
  out[threadIdx.x] = tex2D<float4>(textures[threadIdx.x * 7 % 5], threadIdx.x * 0.03f, 1.7f);
}

static const cudaChannelFormatDesc kFormat = {32, 32, 0, 0, cudaChannelFormatKindFloat};
static float4 *at, *out;

static std::vector<float> texels(cudaExtent e) {
  std::vector<float> v(2 * e.width * (e.height + !e.height) * (e.depth + !e.depth));
  for (float& x : v) x = rnd() % 4096;
  return v;
}
static cudaResourceDesc array_of(cudaExtent extent, unsigned flags = 0) {
  cudaResourceDesc r = {cudaResourceTypeArray};
  CHECK(cudaMalloc3DArray(&r.res.array.array, &kFormat, extent, flags));
  fill(r.res.array.array, texels(extent).data(), 8);
  return r;
}
static cudaResourceDesc pyramid_of(cudaExtent extent, int levels, unsigned flags = 0) {
  cudaResourceDesc r = {cudaResourceTypeMipmappedArray};
  CHECK(cudaMallocMipmappedArray(&r.res.mipmap.mipmap, &kFormat, extent, levels, flags));
  for (int i = 0; i < levels; i++) {
    cudaArray_t level;
    CHECK(cudaGetMipmappedArrayLevel(&level, r.res.mipmap.mipmap, i));
    fill(level, texels(extent).data(), 8);
  }
  return r;
}

// Mostly a few representable numbers away from a multiple of half a filter step, or of a texel.
static float coordinate(size_t size, bool normalised) {
  const float edges[] = {0.0f, -0.0f, 1e-40f, -1e-40f, -1e-10f, 1.0f, -1.0f, INFINITY, -INFINITY, NAN, 1e30f, -3e9f, 65536.3f};
  if (rnd() % 8 == 0) return edges[rnd() % 13];
  long steps = 512 * (size + !size), step = rnd() % 2 ? rnd() % steps : rnd() % (5 * steps) - 2 * steps;
  if (rnd() % 3 == 0) step &= ~511;
  float x = step / double(normalised ? steps : 512);
  for (int i = rnd() % 4, up = rnd() % 2; i > 0; i--) x = nextafterf(x, up ? INFINITY : -INFINITY);
  return x;
}
// The longest component is a power of two, so the approximate reciprocal that scales a direction is exact.
static float4 direction() {
  float c[3];
  for (float& x : c) x = rnd() % 6 ? (int(rnd() % 20001) - 10000) / 2500.0f : rnd() % 2 ? 4 : -4;
  c[rnd() % 3] = rnd() % 2 ? 4 : -4;
  return {c[0], c[1], c[2], 0};
}

static void run(const cudaResourceDesc& resource, const cudaTextureDesc& desc, Read read, cudaExtent e) {
  std::vector<float4> places(kN);
  bool n = desc.normalizedCoords;
  for (float4& p : places)
    p = read == kCube || read == kCubes ? direction()
        : float4{coordinate(e.width, n), coordinate(e.height, n), coordinate(e.depth, n), coordinate(4, false)};
  CHECK(cudaMemcpy(at, places.data(), kN * sizeof *at, cudaMemcpyHostToDevice));
  cudaTextureObject_t tex;
  CHECK(cudaCreateTextureObject(&tex, &resource, &desc, nullptr));
  sample<<<1, kN>>>(tex, read, at, out);
  print_hash(out, kN * sizeof *out);
  CHECK(cudaDestroyTextureObject(tex));
}
static void every_mode(const char* name, const cudaResourceDesc& resource, Read read, cudaExtent e) {
  for (int normalised = 0; normalised < 2; normalised++) {
    printf("%s %zux%zux%zu%s", name, e.width, e.height, e.depth, normalised ? " normalised" : "");
    for (int i = 0; i < 8; i++) {
      cudaTextureDesc desc = {};
      for (int axis = 0; axis < 3; axis++) desc.addressMode[axis] = cudaTextureAddressMode((i + axis) % 4);
      desc.filterMode = cudaTextureFilterMode(i / 4), desc.normalizedCoords = normalised;
      desc.borderColor[0] = -77, desc.borderColor[1] = 0.375f;
      run(resource, desc, read, e);
    }
    printf("\n");
  }
}
static void every_mode(const char* name, Read read, cudaExtent e, unsigned flags = 0) {
  every_mode(name, array_of(e, flags), read, e);
}
static void every_level(const char* name, Read read, cudaExtent e, unsigned flags = 0) {
  cudaResourceDesc resource = pyramid_of(e, 4, flags);
  printf("%s", name);
  for (int i = 0; i < 8; i++) {
    cudaTextureDesc desc = {{cudaAddressModeWrap, cudaAddressModeMirror, cudaAddressModeClamp}};
    desc.filterMode = cudaTextureFilterMode(i & 1), desc.mipmapFilterMode = cudaTextureFilterMode(i >> 1 & 1);
    desc.normalizedCoords = 1, desc.maxMipmapLevelClamp = 9;
    if (i >= 4) desc.mipmapLevelBias = -0.7f, desc.minMipmapLevelClamp = 0.6f, desc.maxMipmapLevelClamp = 2.3f;
    run(resource, desc, read, e);
  }
  printf("\n");
}

int main() {
  at = upload(std::vector<float4>(kN)), out = upload(std::vector<float4>(kN));
  every_mode("1D", k1D, {100, 0, 0});
  every_mode("1D", k1D, {70001, 0, 0});
  every_mode("2D", k2D, {7, 1000, 0});
  every_mode("2D", k2D, {8192, 3, 0});
  every_mode("2D", k2D, {3, 8193, 0});
  every_mode("3D", k3D, {5, 6, 7});
  every_mode("3D", k3D, {3, 1, 2049});
  every_mode("1D layers", kLayers1D, {9, 0, 3}, cudaArrayLayered);
  every_mode("2D layers", kLayers2D, {9, 5, 3}, cudaArrayLayered);
  every_mode("cubemap", kCube, {10, 10, 6}, cudaArrayCubemap);
  every_mode("cubemap layers", kCubes, {6, 6, 18}, cudaArrayCubemap | cudaArrayLayered);
  every_mode("gather", kGather, {7, 5, 0}, cudaArrayTextureGather);
  every_mode("gradient", kGradient, {7, 5, 0});
  every_mode("texel", kTexel, {11, 7, 0});

  cudaResourceDesc pitched = {cudaResourceTypePitch2D};
  pitched.res.pitch2D = {upload(texels({16, 6, 0})), kFormat, 13, 6, 128};
  every_mode("pitched", pitched, k2D, {13, 6, 0});

  every_level("levels 2D", kLod2D, {20, 6, 0});
  every_level("levels 3D", kLod3D, {9, 8, 5});
  every_level("levels of layers", kLodLayers, {12, 9, 3}, cudaArrayLayered);
  every_level("first level", k2D, {20, 6, 0});

  printf("sizes");
  run(array_of({9, 0, 0}), {}, kSize, {}), run(array_of({9, 5, 0}), {}, kSize, {});
  run(array_of({9, 5, 3}), {}, kSize, {}), run(array_of({9, 5, 3}, cudaArrayLayered), {}, kSize, {});
  printf("\nanother shape");
  run(array_of({9, 5, 3}), {}, k2D, {9, 5, 3}), run(array_of({9, 5, 0}), {}, k3D, {9, 5, 0});
  run(array_of({9, 5, 3}, cudaArrayLayered), {}, k2D, {9, 5, 0}), run(array_of({9, 5, 0}), {}, kLayers2D, {9, 5, 0});

  std::vector<cudaTextureObject_t> textures(5);
  for (size_t i = 0; i < textures.size(); i++) {
    cudaResourceDesc resource = array_of({4 + i, 3, 0});
    cudaTextureDesc desc = {{}, cudaTextureFilterMode(i % 2)};
    CHECK(cudaCreateTextureObject(&textures[i], &resource, &desc, nullptr));
  }
  sample_own<<<1, kN>>>(upload(textures), out);
  printf("\na texture for each thread");
  print_hash(out, kN * sizeof *out);
  printf("\n");
}
