// Texture and surface references: what is bound, and when their settings are read.
// faults: yes
#include <cstdio>

#define SHOW(call) (printf("%s: %s\n", #call, cudaGetErrorName(call)), cudaGetLastError())

texture<float, 1> line, never_bound;
texture<float, 2> plane;
texture<uchar4, 1, cudaReadModeNormalizedFloat> colours;
static texture<int2, 3> volume;
texture<float, cudaTextureType2DLayered> layers;
surface<void, 2> canvas;

__device__ __noinline__ float sample(float x, float y) { return tex2D(plane, x, y); }

__global__ void fetch(float* out, int first) { out[threadIdx.x] = tex1Dfetch(line, first + (int)threadIdx.x); }
__global__ void fetch_unbound(float* out) { out[threadIdx.x] = tex1Dfetch(never_bound, threadIdx.x); }
__global__ void sweep(float* out, float step) { out[threadIdx.x] = sample(step * threadIdx.x - step, 0.75f); }
__global__ void tint(float* out) { out[threadIdx.x] = tex1Dfetch(colours, threadIdx.x).z; }
__global__ void deep(float* out, char) { out[threadIdx.x] = tex3D(volume, threadIdx.x, 1, 1).y + tex1Dfetch(line, 1); }
__global__ void stacked(float* out) { out[threadIdx.x] = tex2DLayered(layers, 1, 1, threadIdx.x); }
__global__ void blurred(float* out) { out[threadIdx.x] = tex2DLod(plane, 0.5f, 0.5f, threadIdx.x * 0.25f); }
__global__ void paint() { surf2Dwrite(threadIdx.x * 1.5f, canvas, threadIdx.x * 4, 0); }

static float* out;

static void report(const char* what, int count = 6) {
  float got[32] = {};
  cudaError_t launched = cudaGetLastError();
  printf("%s: %s %s", what, cudaGetErrorName(launched), cudaGetErrorName(cudaMemcpy(got, out, sizeof got, cudaMemcpyDefault)));
  for (int i = 0; i < count; i++) printf(" %g", got[i]);
  printf("\n"), cudaMemset(out, 0x7f, sizeof got);
}

int main() {
  float values[1024], *data;
  for (int i = 0; i < 1024; i++) values[i] = i + 1;
  cudaMalloc(&out, 128), cudaMalloc(&data, sizeof values), cudaMemcpy(data, values, sizeof values, cudaMemcpyDefault);
  cudaChannelFormatDesc single = cudaCreateChannelDesc<float>(), pair = cudaCreateChannelDesc<int2>();
  size_t offset = 99;

  SHOW(cudaBindTexture(nullptr, line, data, 16));
  fetch<<<1, 6>>>(out, -1), report("four texels");
  SHOW(cudaBindTexture(nullptr, line, data));
  fetch<<<1, 6>>>(out, 1018), report("no size");
  SHOW(cudaBindTexture(nullptr, line, data + 3, 16));
  SHOW(cudaBindTexture(&offset, line, data + 131, 8));
  printf("offset %zu\n", offset), offset = 99;
  fetch<<<1, 6>>>(out, 0), report("from before the address");
  SHOW(cudaGetTextureAlignmentOffset(&offset, &line));
  printf("offset %zu\n", offset);
  SHOW(cudaGetTextureAlignmentOffset(&offset, &never_bound));
  SHOW(cudaBindTexture(nullptr, &line, data, &pair, 16));
  textureReference stranger = line;
  SHOW(cudaBindTexture(nullptr, &stranger, data, &single, 16));
  SHOW(cudaUnbindTexture(&stranger));
  SHOW(cudaUnbindTexture(never_bound));
  const textureReference* found = nullptr;
  SHOW(cudaGetTextureReference(&found, &line));
  printf("the same: %d\n", found == &line);
  SHOW(cudaGetTextureReference(&found, &stranger));

  // Each launch keeps the binding that it began with.
  for (int i = 0; i < 6; i++) cudaBindTexture(nullptr, line, data + 128 * i, 16), fetch<<<1, 1>>>(out + i, 0);
  report("bound anew for each launch");
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaStreamCreate(&stream), cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  fetch<<<1, 6, 0, stream>>>(out, 0);
  SHOW(cudaGetLastError());
  SHOW(cudaStreamEndCapture(stream, &graph));

  SHOW(cudaBindTexture(nullptr, colours, data, 64));
  tint<<<1, 6>>>(out), report("normalised");

  cudaArray_t array;
  cudaMallocArray(&array, &single, 4, 2, cudaArraySurfaceLoadStore);
  cudaMemcpy2DToArray(array, 0, 0, values, 16, 16, 2, cudaMemcpyDefault);
  SHOW(cudaBindTextureToArray(plane, array));
  sweep<<<1, 6>>>(out, 1.25f), report("nearest");
  plane.filterMode = cudaFilterModeLinear;
  sweep<<<1, 6>>>(out, 1.25f), report("filtered, with no new binding");
  plane.normalized = true, plane.addressMode[0] = cudaAddressModeWrap;
  sweep<<<1, 6>>>(out, 0.375f), report("wrapped");
  plane.normalized = false, plane.addressMode[0] = cudaAddressModeBorder;
  SHOW(cudaBindTexture2D(nullptr, plane, data, single, 3, 4, 64));
  sweep<<<1, 6>>>(out, 1.25f), report("pitched");
  SHOW(cudaBindTexture2D(nullptr, plane, data, single, 3, 4, 20));
  SHOW(cudaBindTexture2D(&offset, plane, data + 2, single, 3, 4, 64));
  printf("offset %zu\n", offset);
  sweep<<<1, 6>>>(out, 1.25f), report("pitched, from before the address");

  SHOW(cudaBindSurfaceToArray(canvas, array));
  const surfaceReference* surface_found = nullptr;
  SHOW(cudaGetSurfaceReference(&surface_found, &canvas));
  plane.filterMode = cudaFilterModePoint;
  cudaBindTextureToArray(plane, array), paint<<<1, 4>>>(), sweep<<<1, 6>>>(out, 1), report("painted");

  cudaArray_t cube, stack, level;
  cudaMemcpy3DParms copy = {};
  cudaMalloc3DArray(&cube, &pair, make_cudaExtent(4, 2, 2));
  int numbers[32];
  for (int i = 0; i < 32; i++) numbers[i] = 100 * i;
  copy.srcPtr = make_cudaPitchedPtr(numbers, 32, 4, 2), copy.dstArray = cube, copy.extent = make_cudaExtent(4, 2, 2);
  copy.kind = cudaMemcpyDefault, cudaMemcpy3D(&copy);
  SHOW(cudaBindTextureToArray(volume, cube));
  deep<<<1, 6>>>(out, 0), report("two at once");
  volume.filterMode = cudaFilterModeLinear;
  SHOW(cudaBindTextureToArray(volume, cube));
  volume.filterMode = cudaFilterModePoint;
  SHOW(cudaBindTextureToArray(&plane, cube, &single));

  cudaMalloc3DArray(&stack, &single, make_cudaExtent(4, 2, 3), cudaArrayLayered);
  copy.srcPtr = make_cudaPitchedPtr(values, 16, 4, 2), copy.dstArray = stack, copy.extent.depth = 3, cudaMemcpy3D(&copy);
  SHOW(cudaBindTextureToArray(layers, stack));
  stacked<<<1, 3>>>(out), report("layers", 3);

  cudaMipmappedArray_t pyramid;
  cudaMallocMipmappedArray(&pyramid, &single, make_cudaExtent(2, 2, 0), 2);
  for (int i = 0; i < 2; i++) {
    cudaGetMipmappedArrayLevel(&level, pyramid, i);
    cudaMemcpy2DToArray(level, 0, 0, values + 16 * i, 8, 8 >> i, 2 >> i, cudaMemcpyDefault);
  }
  plane.normalized = true, plane.mipmapFilterMode = cudaFilterModeLinear, plane.maxMipmapLevelClamp = 1;
  SHOW(cudaBindTextureToMipmappedArray(plane, pyramid));
  blurred<<<1, 6>>>(out), report("levels");

  // More bindings than there is room to keep.
  for (int i = 0; i < 3000; i++) cudaBindTexture(nullptr, line, data + 128 * (i % 7), 16), fetch<<<1, 1>>>(out + i % 6, 0);
  report("bound often");
  SHOW(cudaUnbindTexture(line));
  fetch_unbound<<<1, 6>>>(out), report("never bound");
}
