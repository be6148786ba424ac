// Ends at once; given an argument, it first runs one kernel and checks its result.
__global__ void answer(int* out) { *out = 42; }

int main(int count, char**) {
  if (count == 1) return 0;
  int *out, result = 0;
  cudaMalloc(&out, sizeof result);
  answer<<<1, 1>>>(out);
  cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  return result != 42;
}
