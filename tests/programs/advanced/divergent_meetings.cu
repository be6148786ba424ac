// Lanes of one warp that meet, or wait for each other, while they are in different parts of the program.
// ticket_lock does not end under compute-sanitizer, so only the other kernels were checked with it.
#include <cstdio>

constexpr int THREADS = 64;
constexpr unsigned ALL = 0xffffffff;
__device__ int answers[THREADS];

// Each arm has its own shuffle, and the two exchange data.
__global__ void shuffle_across_arms(int seed) {
  int t = threadIdx.x, value = t * seed;
  if (t % 3 == 0) {
    value = __shfl_xor_sync(ALL, value * 5 + 1, 1) ^ 0x55;
  } else {
    for (int i = 0; i < t % 4; ++i) value += value >> 1;
    value = 7 * __shfl_xor_sync(ALL, value, 2);
  }
  answers[t] = value;
}

// Lanes reach the same ballot in different rounds of a loop, and at a second one after it.
__global__ void votes_out_of_step(int seed) {
  int t = threadIdx.x, value = t + seed;
  unsigned seen = 0;
  for (int round = 0; round < 4; ++round) {
    value = value * 13 + round;
    if (round == t % 5) seen = __ballot_sync(ALL, value & 4);
  }
  if (t % 5 == 4) seen = ~__ballot_sync(ALL, value & 8);
  answers[t] = seen + value;
}

// Data goes through shared memory, ordered by a __syncwarp in each arm.
__global__ void syncwarp_across_arms(int seed) {
  __shared__ int box[THREADS];
  int t = threadIdx.x, value;
  if (t & 1) {
    box[t] = t * seed;
    __syncwarp();
    value = box[t ^ 1] * 3;
    __syncwarp();
    box[t] = value;
  } else {
    box[t] = t + 100;
    __syncwarp();
    value = box[t ^ 3] - 9;
    __syncwarp();
    box[t] = -value;
  }
  __syncwarp();
  answers[t] = value + box[t ^ 5];
}

// A barrier that is not `.aligned` counts threads, wherever they are. Some have left already.
__global__ void barrier_across_arms(int seed) {
  __shared__ int box[THREADS];
  int t = threadIdx.x;
  box[t] = answers[t] = t * t + seed;
  __syncthreads();
  if (t % 16 == 15) return;
  if (t % 4 == 1) {
    box[t] *= 3;
    asm volatile("barrier.sync 0;" ::: "memory");
    answers[t] = box[(t + 33) % THREADS];
  } else {
    box[t] -= 50;
    asm volatile("barrier.sync 0;" ::: "memory");
    answers[t] = 2 * box[(t + 31) % THREADS];
  }
}

// The meeting point is at the bottom of a recursion whose depth differs from lane to lane.
__device__ __noinline__ int descend(int depth, int value) {
  if (depth == 0) return __shfl_down_sync(ALL, value, 3);
  return descend(depth - 1, value * 3 + depth) % 1009 + depth * value;
}
__global__ void shuffle_in_recursion(int seed) { answers[threadIdx.x] = descend(threadIdx.x % 5, threadIdx.x + seed); }

// The meeting point is inside whichever function a lane's pointer names.
__device__ __noinline__ int from_left(int value) { return __shfl_up_sync(ALL, value + 1, 1) * 2; }
__device__ __noinline__ int from_far_left(int value) { return __shfl_up_sync(ALL, value * 3, 4) - 5; }
__device__ int (*fetchers[2])(int) = {from_left, from_far_left};
__global__ void shuffle_in_callees(int seed) { answers[threadIdx.x] = fetchers[threadIdx.x / 3 % 2](threadIdx.x * seed); }

// Lanes take turns from the last to the first, each spinning until its turn comes.
__global__ void turns_backwards(int seed) {
  __shared__ volatile int turn, total;
  int t = threadIdx.x;
  if (t == 0) turn = THREADS - 1, total = seed;
  __syncthreads();
  while (turn != t) {}
  answers[t] = total = total * 31 % 65521 + t;
  __threadfence_block();
  turn = t - 1;
}

// Neighbouring lanes play ping-pong from two separate loops.
__global__ void ping_pong(int seed) {
  __shared__ volatile int ball[THREADS / 2];
  int t = threadIdx.x, sum = 0;
  volatile int &mine = ball[t / 2];
  if (t & 1) mine = 0;
  __syncthreads();
  if (t & 1) {
    for (int i = 0; i < 5; ++i) {
      while (mine <= 0) {}
      sum += mine;
      mine = -(sum % 97 + 1);
    }
  } else {
    for (int i = 0; i < 5; ++i) {
      mine = t + seed + i - sum;
      while (mine >= 0) {}
      sum += mine;
    }
  }
  answers[t] = sum;
}

// A ticket lock whose halves are functions, taken a varying number of times.
__device__ __noinline__ void acquire(int *tickets) {
  int ticket = atomicAdd(&tickets[0], 1);
  while (atomicAdd(&tickets[1], 0) != ticket) {}
  __threadfence_block();
}
__device__ __noinline__ void release(int *tickets) {
  __threadfence_block();
  atomicAdd(&tickets[1], 1);
}
__global__ void ticket_lock(int seed) {
  __shared__ int tickets[2];
  __shared__ volatile int sums[4];
  int t = threadIdx.x;
  if (t < 4) sums[t] = tickets[t / 2] = 0;
  __syncthreads();
  for (int i = 0; i <= t % 3; ++i) {
    acquire(tickets);
    sums[(t + i) % 4] = sums[(t + i) % 4] + t * seed;
    release(tickets);
  }
  __syncthreads();
  answers[t] = sums[t % 4] + tickets[1];
}

int main() {
#define CASE(kernel) {#kernel, kernel}
  const struct { const char *name; void (*kernel)(int); } cases[] = {
      CASE(shuffle_across_arms), CASE(votes_out_of_step), CASE(syncwarp_across_arms),
      CASE(barrier_across_arms), CASE(shuffle_in_recursion), CASE(shuffle_in_callees),
      CASE(turns_backwards), CASE(ping_pong), CASE(ticket_lock)};
  for (auto [name, kernel] : cases) {
    int got[THREADS];
    kernel<<<1, THREADS>>>(11);
    printf("%s: %s\n", name, cudaGetErrorName(cudaMemcpyFromSymbol(got, answers, sizeof got)));
    for (int t = 0; t < THREADS; ++t) printf("%d%c", got[t], t % 16 == 15 ? '\n' : ' ');
  }
}
