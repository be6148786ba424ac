// A small transformer that generates text a token at a time, so that launches are many and short.
// It prints the microseconds for each token, and a digest of the tokens: by launches, by a graph, and with empty kernels.
#include <cuda_fp16.h>

#include <chrono>
#include <cstdio>

constexpr int WIDTH = 1024, HIDDEN = 4096, LAYERS = 16, HEAD = 64, VOCABULARY = 32768, TOKENS = 256, ROUNDS = 5;

struct Layer {
  half *qkv, *output, *gate_and_up, *down;
  float *keys, *values;
};
Layer layers[LAYERS];
half *embedding;
float *x, *normed, *wide, *mixed, *logits;
__device__ int position, token;
__device__ unsigned digest;

__device__ float sum_of_warp(float value) {
  for (int distance = 16; distance; distance /= 2) value += __shfl_xor_sync(~0u, value, distance);
  return value;
}

__global__ void randomise(half *weights, unsigned seed, float scale) {
  unsigned index = blockIdx.x * blockDim.x + threadIdx.x, bits = (index + seed * 0x9e3779b9) * 0x85ebca6b;
  bits = (bits ^ bits >> 15) * 0xc2b2ae35;
  weights[index] = int(bits ^ bits >> 13) * 0x1p-31f * scale;
}

__global__ void restart() { position = token = digest = 0; }
__global__ void nothing() {}
__global__ void embed(float *x, const half *table) { x[threadIdx.x] = table[token * WIDTH + threadIdx.x]; }

__global__ void normalise(float *out, const float *x) {
  __shared__ float parts[32];
  float own = x[threadIdx.x], part = sum_of_warp(own * own);
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = part;
  __syncthreads();
  out[threadIdx.x] = own * rsqrtf(sum_of_warp(parts[threadIdx.x % 32]) / WIDTH + 1e-5f);
}

// A warp for each row.
template <bool ADDS> __global__ void multiply(float *out, const half *matrix, const float *vector, int columns) {
  int row = blockIdx.x * 4 + threadIdx.x / 32;
  float sum = 0;
  for (int column = threadIdx.x % 32 * 4; column < columns; column += 128) {
    uint2 bits = *(const uint2 *)(matrix + size_t(row) * columns + column);
    float2 low = __half22float2((half2 &)bits.x), high = __half22float2((half2 &)bits.y);
    float4 v = *(const float4 *)(vector + column);
    sum += low.x * v.x + low.y * v.y + high.x * v.z + high.y * v.w;
  }
  sum = sum_of_warp(sum);
  if (threadIdx.x % 32 == 0) out[row] = ADDS ? out[row] + sum : sum;
}

__global__ void remember(Layer layer, const float *qkv) {
  layer.keys[position * WIDTH + threadIdx.x] = qkv[WIDTH + threadIdx.x];
  layer.values[position * WIDTH + threadIdx.x] = qkv[2 * WIDTH + threadIdx.x];
}

// A block for each head, and a warp for every eighth key.
__global__ void attend(float *out, Layer layer, const float *query) {
  __shared__ float3 parts[8][32];
  int lane = threadIdx.x % 32, at = blockIdx.x * HEAD + 2 * lane;
  float3 sum = {};
  for (int key = threadIdx.x / 32; key <= position; key += 8) {
    const float *k = layer.keys + key * WIDTH + at, *v = layer.values + key * WIDTH + at;
    float weight = expf(sum_of_warp(query[at] * k[0] + query[at + 1] * k[1]) / 8);
    sum = {sum.x + weight * v[0], sum.y + weight * v[1], sum.z + weight};
  }
  parts[threadIdx.x / 32][lane] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  for (int warp = 1; warp < 8; warp++) sum = {sum.x + parts[warp][lane].x, sum.y + parts[warp][lane].y, sum.z + parts[warp][lane].z};
  out[at] = sum.x / sum.z, out[at + 1] = sum.y / sum.z;
}

__global__ void gate(float *both) {
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  both[index] *= both[HIDDEN + index] / (1 + expf(-both[index]));
}

__global__ void choose(const float *logits) {
  __shared__ unsigned long long best;
  if (threadIdx.x == 0) best = 0;
  __syncthreads();
  unsigned long long own = 0;
  for (int index = threadIdx.x; index < VOCABULARY; index += blockDim.x)
    own = max(own, (unsigned long long)__float_as_uint(fabsf(logits[index])) << 32 | index);
  for (int distance = 16; distance; distance /= 2) own = max(own, __shfl_xor_sync(~0u, own, distance));
  if (threadIdx.x % 32 == 0) atomicMax(&best, own);
  __syncthreads();
  if (threadIdx.x == 0) token = (unsigned(best) + position++) % VOCABULARY, digest = digest * 33 + token;
}

void queue_token(cudaStream_t stream) {
  embed<<<1, WIDTH, 0, stream>>>(x, embedding);
  for (Layer &layer : layers) {
    normalise<<<1, WIDTH, 0, stream>>>(normed, x);
    multiply<false><<<3 * WIDTH / 4, 128, 0, stream>>>(wide, layer.qkv, normed, WIDTH);
    remember<<<1, WIDTH, 0, stream>>>(layer, wide);
    attend<<<WIDTH / HEAD, 256, 0, stream>>>(mixed, layer, wide);
    multiply<true><<<WIDTH / 4, 128, 0, stream>>>(x, layer.output, mixed, WIDTH);
    normalise<<<1, WIDTH, 0, stream>>>(normed, x);
    multiply<false><<<2 * HIDDEN / 4, 128, 0, stream>>>(wide, layer.gate_and_up, normed, WIDTH);
    gate<<<HIDDEN / 256, 256, 0, stream>>>(wide);
    multiply<true><<<WIDTH / 4, 128, 0, stream>>>(x, layer.down, wide, HIDDEN);
  }
  normalise<<<1, WIDTH, 0, stream>>>(normed, x);
  multiply<false><<<VOCABULARY / 4, 128, 0, stream>>>(logits, embedding, normed, WIDTH);
  choose<<<1, 1024, 0, stream>>>(logits);
}

template <class T> T *allocate(size_t count) {
  T *address = nullptr;
  cudaMalloc(&address, count * sizeof(T));
  return address;
}

half *matrix(int rows, int columns) {
  static unsigned seed;
  half *weights = allocate<half>(size_t(rows) * columns);
  randomise<<<rows * (columns / 256), 256>>>(weights, ++seed, 1 / sqrtf(columns));
  return weights;
}

template <class Queue> void time(const char *title, cudaStream_t stream, Queue queue) {
  double best = 1e30;
  unsigned found = 0;
  for (int round = 0; round < ROUNDS; round++) {
    restart<<<1, 1, 0, stream>>>();
    auto start = std::chrono::steady_clock::now();
    for (int count = 0; count < TOKENS; count++) {
      queue();
      cudaMemcpyFromSymbolAsync(&found, digest, sizeof found, 0, cudaMemcpyDeviceToHost, stream);
      cudaStreamSynchronize(stream);
    }
    best = fmin(best, std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  printf("%s: %.1f %08x\n", title, best / TOKENS, found);
}

int main() {
  for (Layer &layer : layers)
    layer = {matrix(3 * WIDTH, WIDTH), matrix(WIDTH, WIDTH), matrix(2 * HIDDEN, WIDTH), matrix(WIDTH, HIDDEN),
             allocate<float>(TOKENS * WIDTH), allocate<float>(TOKENS * WIDTH)};
  embedding = matrix(VOCABULARY, WIDTH);
  for (float **buffer : {&x, &normed, &wide, &mixed, &logits}) *buffer = allocate<float>(VOCABULARY);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  time("by launches", stream, [&] { queue_token(stream); });

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  queue_token(stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiateWithFlags(&executable, graph, 0);
  time("by a graph", stream, [&] { cudaGraphLaunch(executable, stream); });

  time("as many empty kernels", stream, [&] {
    for (int count = 0; count < 9 * LAYERS + 4; count++) nothing<<<1, 32, 0, stream>>>();
  });
  return cudaDeviceSynchronize() != cudaSuccess;
}
