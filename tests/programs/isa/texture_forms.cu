// Every shape of texture under every way of reading it, with all channels and with a few, since each has its own
// arrangement of registers.
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) \
  do { if (cudaError_t e_ = (call)) { printf("line %d: %s\n", __LINE__, cudaGetErrorName(e_)); exit(1); } } while (0)
static unsigned rnd() { static unsigned s = 2718; s = s * 1664525u + 1013904223u; return s ^ (s >> 15); }

constexpr int kThreads = 64;
struct Place { float x, y, z; int i, j, k, layer, level; };

// %4 is the texture, %5 to %7 a point, %8 to %10 a texel, %11 a layer, and %12 a level.
#define FORM(name, instruction, operands)                                                                          \
  template <int kChannels> __global__ void name(cudaTextureObject_t texture, const Place* places, float4* out) {  \
    Place p = places[threadIdx.x];                                                                                 \
    float4 v;                                                                                                      \
    asm(instruction " {%0, %1, %2, %3}, " operands ";"                                                             \
        : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)                                                               \
        : "l"(texture), "f"(p.x), "f"(p.y), "f"(p.z), "r"(p.i), "r"(p.j), "r"(p.k), "r"(p.layer),                  \
          "f"(float(p.level)));                                                                                    \
    out[threadIdx.x] = {kChannels & 1 ? v.x : 0, kChannels & 2 ? v.y : 0, kChannels & 4 ? v.z : 0, kChannels & 8 ? v.w : 0}; \
  }
#define SHAPE(name, shape, point)                             \
  FORM(base_##name, "tex." shape ".v4.f32.f32", point)        \
  FORM(level_##name, "tex.level." shape ".v4.f32.f32", point ", %12")
#define TEXELS(name, shape, texel) FORM(fetch_##name, "tex." shape ".v4.f32.s32", texel)

SHAPE(line, "1d", "[%4, {%5}]")
SHAPE(plane, "2d", "[%4, {%5, %6}]")
SHAPE(volume, "3d", "[%4, {%5, %6, %7, %7}]")
SHAPE(lines, "a1d", "[%4, {%11, %5}]")
SHAPE(planes, "a2d", "[%4, {%11, %5, %6, %6}]")
SHAPE(cube, "cube", "[%4, {%5, %6, %7, %7}]")
SHAPE(cubes, "acube", "[%4, {%11, %5, %6, %7}]")
TEXELS(line, "1d", "[%4, {%8}]")
TEXELS(plane, "2d", "[%4, {%8, %9}]")
TEXELS(volume, "3d", "[%4, {%8, %9, %10, %10}]")
TEXELS(lines, "a1d", "[%4, {%11, %8}]")
TEXELS(planes, "a2d", "[%4, {%11, %8, %9, %9}]")
FORM(gradient_line, "tex.grad.1d.v4.f32.f32", "[%4, {%5}], {%6}, {%7}")
FORM(gradient_plane, "tex.grad.2d.v4.f32.f32", "[%4, {%5, %6}], {%6, %7}, {%7, %5}")
FORM(gradient_lines, "tex.grad.a1d.v4.f32.f32", "[%4, {%11, %5}], {%6}, {%7}")
FORM(gradient_planes, "tex.grad.a2d.v4.f32.f32", "[%4, {%11, %5, %6, %6}], {%6, %7}, {%7, %5}")
FORM(gather_blue, "tld4.b.2d.v4.f32.f32", "[%4, {%5, %6}]")
FORM(gather_alpha, "tld4.a.2d.v4.f32.f32", "[%4, {%5, %6}]")
FORM(gather_planes, "tld4.g.a2d.v4.f32.f32", "[%4, {%11, %5, %6, %6}]")
FORM(gather_cube, "tld4.r.cube.v4.f32.f32", "[%4, {%5, %6, %7, %7}]")
FORM(gather_cubes, "tld4.r.acube.v4.f32.f32", "[%4, {%11, %5, %6, %7}]")

__global__ void depth(cudaTextureObject_t texture, unsigned* out) { asm("txq.depth.b32 %0, [%1];" : "=r"(*out) : "l"(texture)); }

static const cudaChannelFormatDesc kFormat = cudaCreateChannelDesc<float4>();
static Place* places;
static float4* out;

static void fill(cudaArray_t array) {
  cudaMemcpy3DParms copy = {};
  CHECK(cudaArrayGetInfo(nullptr, &copy.extent, nullptr, array));
  cudaExtent& e = copy.extent;
  e.height += !e.height, e.depth += !e.depth;
  std::vector<float> texels(4 * e.width * e.height * e.depth);
  for (float& x : texels) x = rnd() % 4096;
  copy.srcPtr = make_cudaPitchedPtr(texels.data(), e.width * 16, e.width, e.height);
  copy.dstArray = array, copy.kind = cudaMemcpyHostToDevice;
  CHECK(cudaMemcpy3D(&copy));
}

static cudaTextureObject_t texture_of(cudaExtent extent, unsigned flags, int levels) {
  cudaResourceDesc resource = {levels > 1 ? cudaResourceTypeMipmappedArray : cudaResourceTypeArray};
  if (levels > 1) {
    CHECK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &kFormat, extent, levels, flags));
    for (int i = 0; i < levels; i++) {
      cudaArray_t level;
      CHECK(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, i));
      fill(level);
    }
  } else {
    CHECK(cudaMalloc3DArray(&resource.res.array.array, &kFormat, extent, flags));
    fill(resource.res.array.array);
  }
  cudaTextureDesc sampler = {{cudaAddressModeClamp, cudaAddressModeClamp, cudaAddressModeClamp}};
  sampler.normalizedCoords = 1, sampler.maxMipmapLevelClamp = levels - 1;
  cudaTextureObject_t texture;
  CHECK(cudaCreateTextureObject(&texture, &resource, &sampler, nullptr));
  return texture;
}

using Kernel = void (*)(cudaTextureObject_t, const Place*, float4*);
static void run(const char* name, std::vector<Kernel> kernels, cudaTextureObject_t texture) {
  printf("%s", name);
  for (Kernel kernel : kernels) {
    kernel<<<1, kThreads>>>(texture, places, out);
    CHECK(cudaDeviceSynchronize());
    unsigned hash = 0;
    for (int i = 0; i < 4 * kThreads; i++) hash = hash * 31 + unsigned(((float*)out)[i]);
    printf(" %08x", hash);
  }
  printf("\n");
}
#define RUN(form, texture) run(#form, {form<15>, form<2>, form<13>}, texture)

int main() {
  CHECK(cudaMallocManaged(&places, kThreads * sizeof(Place)));
  CHECK(cudaMallocManaged(&out, kThreads * sizeof(float4)));
  // Clear of the edges of texels. One axis is a power of two, so that a cubemap's direction scales exactly.
  for (int t = 0; t < kThreads; t++) {
    auto coordinate = [] { return (rnd() % 8 + 0.4f) / 8; };
    places[t] = {coordinate(), coordinate(), coordinate(), int(rnd() % 4), int(rnd() % 4), int(rnd() % 4), t % 2, t / 2 % 2};
  }
  for (int levels : {1, 2}) {
    auto line = texture_of({8, 0, 0}, 0, levels), plane = texture_of({8, 8, 0}, 0, levels), volume = texture_of({8, 8, 8}, 0, levels);
    auto lines = texture_of({8, 0, 2}, cudaArrayLayered, levels), planes = texture_of({8, 8, 2}, cudaArrayLayered, levels);
    if (levels == 1) {
      RUN(base_line, line), RUN(base_plane, plane), RUN(base_volume, volume), RUN(base_lines, lines), RUN(base_planes, planes);
      RUN(fetch_line, line), RUN(fetch_plane, plane), RUN(fetch_volume, volume), RUN(fetch_lines, lines), RUN(fetch_planes, planes);
      RUN(gradient_line, line), RUN(gradient_plane, plane), RUN(gradient_lines, lines), RUN(gradient_planes, planes);
      RUN(gather_blue, plane), RUN(gather_alpha, plane), RUN(gather_planes, planes);
    } else {
      RUN(level_line, line), RUN(level_plane, plane), RUN(level_volume, volume), RUN(level_lines, lines), RUN(level_planes, planes);
    }
  }
  for (int t = 0; t < kThreads; t++) (&places[t].x)[t % 3] = t % 6 < 3 ? 1 : -1;
  auto cubes_of = [](size_t count, int levels) { return texture_of({8, 8, 6 * count}, cudaArrayCubemap | cudaArrayLayered, levels); };
  auto cube = texture_of({8, 8, 6}, cudaArrayCubemap, 1), cubes = cubes_of(2, 1);
  RUN(base_cube, cube), RUN(base_cubes, cubes), RUN(gather_cube, cube), RUN(gather_cubes, cubes);
  RUN(level_cube, texture_of({8, 8, 6}, cudaArrayCubemap, 2)), RUN(level_cubes, cubes_of(2, 2));

  printf("depth");
  for (auto texture : {cube, cubes_of(1, 1), cubes, cubes_of(3, 1), texture_of({8, 8, 1}, cudaArrayLayered, 1), texture_of({8, 0, 1}, cudaArrayLayered, 1)}) {
    depth<<<1, 1>>>(texture, (unsigned*)out);
    CHECK(cudaDeviceSynchronize());
    printf(" %u", *(unsigned*)out);
  }
  printf("\n");
}
