// The arithmetic of texture filtering, bit for bit: every texel format in one, two and three dimensions and between
// mipmap levels, with texels of mixed magnitudes, zeros, denormals, infinities and NaNs, and with border colours.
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

constexpr int kN = 256, kSide = 8;
enum Read { kLine, kPlane, kVolume, kLevels, kGather, kFetch };

__global__ void sample(cudaTextureObject_t tex, Read read, const float4* at, float4* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 p = at[i];
  if (read == kLine) out[i] = tex1D<float4>(tex, p.x);
  if (read == kPlane) out[i] = tex2D<float4>(tex, p.x, p.y);
  if (read == kVolume) out[i] = tex3D<float4>(tex, p.x, p.y, p.z);
  if (read == kLevels) out[i] = tex2DLod<float4>(tex, p.x, p.y, p.w);
  if (read == kGather) out[i] = tex2Dgather<float4>(tex, p.x, p.y);
  if (read == kFetch) out[i] = tex1Dfetch<float4>(tex, i - 8);
}

struct Format { const char* name; cudaChannelFormatKind kind; int bits, channels; bool normalised, special; };

static unsigned channel(const Format& f) {
  if (f.kind != cudaChannelFormatKindFloat) return rnd() % 16 ? rnd() : (1u << (f.bits - 1)) - rnd() % 2;
  int fraction_bits = f.bits == 32 ? 23 : 10, top = f.bits == 32 ? 255 : 31;
  unsigned fraction = rnd() & ((1 << fraction_bits) - 1), exponent = top / 2 - 8 + rnd() % 16;
  if (f.special) {
    const int edges[] = {0, 0, 0, 1, 2, 5, top - 1, top};
    exponent = edges[rnd() % (rnd() % 2 ? 8 : 6)], fraction *= rnd() % 2;
  }
  return (rnd() & 1) << (f.bits - 1) | exponent << fraction_bits | fraction;
}
static std::vector<char> texels(const Format& f) {
  std::vector<char> bytes(kSide * kSide * kSide * 16);
  for (size_t i = 0; i < bytes.size(); i += f.bits / 8) {
    unsigned value = channel(f);
    memcpy(&bytes[i], &value, f.bits / 8);
  }
  return bytes;
}

static void run(const Format& f, Read read, cudaTextureFilterMode filter, const float4* at, float4* out) {
  int b = f.bits, texel_bytes = b / 8 * f.channels;
  cudaChannelFormatDesc format = {b, f.channels > 1 ? b : 0, f.channels > 2 ? b : 0, f.channels > 2 ? b : 0, f.kind};
  cudaExtent extent = make_cudaExtent(kSide, read == kLine ? 0 : kSide, read == kVolume ? kSide : 0);
  cudaResourceDesc resource = {};
  if (read == kFetch) {
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {upload(texels(f)), format, size_t(200 * texel_bytes)};
  } else if (read == kLevels) {
    resource.resType = cudaResourceTypeMipmappedArray;
    CHECK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, extent, 3));
    for (int i = 0; i < 3; i++) {
      cudaArray_t level;
      CHECK(cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, i));
      fill(level, texels(f).data(), texel_bytes);
    }
  } else {
    CHECK(cudaMalloc3DArray(&resource.res.array.array, &format, extent, read == kGather ? cudaArrayTextureGather : 0));
    fill(resource.res.array.array, texels(f).data(), texel_bytes);
  }
  bool blends = f.normalised || f.kind == cudaChannelFormatKindFloat;
  cudaTextureDesc desc = {{cudaAddressModeBorder, cudaAddressModeClamp, cudaAddressModeWrap}, filter};
  desc.readMode = f.normalised ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  desc.normalizedCoords = 1, desc.maxMipmapLevelClamp = 2;
  desc.mipmapFilterMode = read == kLevels && blends ? cudaFilterModeLinear : cudaFilterModePoint;
  for (float& colour : desc.borderColor) colour = (int(rnd() % 2400) - 1200) / 997.0f;
  cudaTextureObject_t tex;
  CHECK(cudaCreateTextureObject(&tex, &resource, &desc, nullptr));
  sample<<<kN / 128, 128>>>(tex, read, at, out);
  print_hash(out, kN * sizeof *out);
  CHECK(cudaDestroyTextureObject(tex));
}

int main() {
  // One coordinate in eight lies on a texel's centre, where its neighbours must play no part.
  auto coordinate = [] { return rnd() % 8 ? (int(rnd() % 5000) - 400) / 4099.0f : (rnd() % kSide + 0.5f) / kSide; };
  std::vector<float4> places(kN);
  for (float4& p : places) p = {coordinate(), coordinate(), coordinate(), 2 * coordinate()};
  float4 *at = upload(places), *out = upload(places);
  const cudaChannelFormatKind F = cudaChannelFormatKindFloat, U = cudaChannelFormatKindUnsigned,
                              S = cudaChannelFormatKindSigned;
  const Format formats[] = {
      {"f32x4", F, 32, 4}, {"f32x1", F, 32, 1}, {"f32x2 edges", F, 32, 2, false, true},
      {"f16x4", F, 16, 4}, {"f16x1", F, 16, 1}, {"f16x2 edges", F, 16, 2, false, true},
      {"unorm8x4", U, 8, 4, true}, {"unorm8x1", U, 8, 1, true}, {"snorm8x2", S, 8, 2, true},
      {"unorm16x2", U, 16, 2, true}, {"snorm16x4", S, 16, 4, true},
      {"u8x2", U, 8, 2}, {"s8x4", S, 8, 4}, {"u16x4", U, 16, 4}, {"s16x1", S, 16, 1}, {"s32x2", S, 32, 2}};
  for (const Format& f : formats) {
    printf("%s point", f.name);
    for (Read read : {kLine, kPlane, kVolume, kLevels, kGather, kFetch}) run(f, read, cudaFilterModePoint, at, out);
    if (f.normalised || f.kind == F) {
      printf(" linear");
      for (Read read : {kLine, kPlane, kVolume, kLevels}) run(f, read, cudaFilterModeLinear, at, out);
    }
    printf("\n");
  }
}
