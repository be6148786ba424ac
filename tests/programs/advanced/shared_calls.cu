// Calls that would be thousands of copies if they were inlined. Lanes part at each level, and must be together
// again for the shuffles and barriers that follow, for which ptxas then asks no synchronisation.
#include <cstdio>
#include <initializer_list>

constexpr int THREADS = 96;

template <int LEVEL> __device__ __noinline__ unsigned chain(unsigned v) {
  if constexpr (LEVEL == 0) {
    return v * 33 + (v >> 5);
  } else {
    if (v % 7 == 0) v = chain<LEVEL - 1>(v + 1) ^ LEVEL;
    if (v % 5 < 2) v = chain<LEVEL - 1>(v * 3) + 7;
    for (int round = v >> 30; round > 1; round--) v = chain<LEVEL - 1>(v ^ 99) * 5;
    return v * 2654435761u + LEVEL;
  }
}

__global__ void then_shuffles(unsigned *out) {
  __shared__ unsigned seen[THREADS];
  unsigned v = chain<9>(threadIdx.x * 35);
  v += __shfl_xor_sync(~0u, v, 1);
  if (v & 4) v = chain<8>(v);
  v ^= __ballot_sync(~0u, v & 8);
  seen[threadIdx.x] = v;
  __syncthreads();
  out[threadIdx.x] = chain<7>(seen[THREADS - 1 - threadIdx.x]);
}

__global__ void in_a_loop(unsigned *out) {
  unsigned v = threadIdx.x * 70;
  for (int round = 0; round < threadIdx.x % 4; round++) {
    v = chain<8>(v + round);
    if (v % 11 == 0) continue;
    if (v % 13 == 0) break;
    v = chain<9>(v);
  }
  out[threadIdx.x] = v + __shfl_down_sync(~0u, v, 3);
}

// Each lane of a warp takes the lock in turn, so none may be kept waiting for the others.
__device__ int lock;
__device__ unsigned total;

__device__ __noinline__ unsigned depth(unsigned v, int left) {
  if (left == 0) {
    while (atomicCAS(&lock, 0, 1) != 0) {}
    __threadfence();
    *(volatile unsigned *)&total += v;
    __threadfence();
    atomicExch(&lock, 0);
    return v;
  }
  for (int round = v & 1; round < 2; round++) v = depth(v * 5 + round, left - 1) ^ v >> 3;
  return v;
}

__global__ void with_a_lock(unsigned *out) { out[threadIdx.x] = depth(threadIdx.x, threadIdx.x % 4); }

struct Node {
  Node *left = nullptr, *right = nullptr;
  __device__ virtual unsigned value(unsigned) const = 0;
};

template <int KIND> struct Kind : Node {
  __device__ unsigned value(unsigned v) const {
    if (!left) return v + KIND;
    return v >> KIND % 5 & 1 ? left->value(v + KIND) * (2 * KIND + 3) + right->value(v) : right->value(v ^ KIND);
  }
};

template <int KIND> __device__ void plant(Node **nodes) {
  nodes[KIND] = new Kind<KIND>;
  if constexpr (KIND > 0) plant<KIND - 1>(nodes);
}

__global__ void virtual_tree(unsigned *out) {
  constexpr int NODES = 15;
  __shared__ Node *nodes[NODES];
  if (threadIdx.x == 0) {
    plant<NODES - 1>(nodes);
    for (int n = 0; n < NODES / 2; n++) nodes[n]->left = nodes[2 * n + 1], nodes[n]->right = nodes[2 * n + 2];
  }
  __syncthreads();
  unsigned v = nodes[threadIdx.x % 3]->value(threadIdx.x * 37);
  out[threadIdx.x] = nodes[0]->value(v + __shfl_xor_sync(~0u, v, 7));
}

int main() {
  unsigned *out, sum;
  cudaMallocManaged(&out, THREADS * sizeof *out);
  for (auto kernel : {then_shuffles, in_a_loop, with_a_lock, virtual_tree}) {
    kernel<<<1, THREADS>>>(out);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    for (int n = 0; n < THREADS; n++) printf("%08x%c", out[n], n % 12 == 11 ? '\n' : ' ');
  }
  cudaMemcpyFromSymbol(&sum, total, sizeof sum);
  printf("%08x\n", sum);
}
