// Two processes share an allocation and an event, and take turns.
#include <sys/wait.h>
#include <unistd.h>
#include <cstdio>

#define SHOW(call) (printf("%s: %s\n", #call, cudaGetErrorName(call)), cudaGetLastError(), fflush(stdout))

struct Message {
  cudaIpcMemHandle_t memory;
  cudaIpcEventHandle_t event;
};

// It is slow, so that whoever does not wait for it sees the old values.
__global__ void step(unsigned* data, unsigned by) {
  unsigned value = data[threadIdx.x];
  for (int i = 0; i < 200000; i++) value = value * 1664525 + by;
  data[threadIdx.x] = value;
}

static void report(const char* who, unsigned* data) {
  unsigned words[32] = {}, digest = 0;
  cudaMemcpy(words, data, sizeof words, cudaMemcpyDeviceToHost);
  for (unsigned word : words) digest = digest * 31 + word;
  printf("%s sees %08x\n", who, digest), fflush(stdout);
}

static int guest(int in, int out) {
  Message message;
  if (read(in, &message, sizeof message) != sizeof message) return 1;
  unsigned *data, *again;
  cudaEvent_t event;
  SHOW(cudaIpcOpenMemHandle((void**)&data, message.memory, cudaIpcMemLazyEnablePeerAccess));
  SHOW(cudaIpcOpenMemHandle((void**)&again, message.memory, cudaIpcMemLazyEnablePeerAccess));
  printf("the same address: %d\n", data == again);
  SHOW(cudaIpcOpenEventHandle(&event, message.event));
  SHOW(cudaStreamWaitEvent(0, event));
  report("the guest", data);
  step<<<1, 32>>>(data, 5);
  SHOW(cudaEventRecord(event));
  char turn = 0;
  if (write(out, &turn, 1) != 1 || read(in, &turn, 1) != 1) return 1;
  SHOW(cudaIpcCloseMemHandle(again));
  report("the guest", data);
  SHOW(cudaIpcCloseMemHandle(data));
  SHOW(cudaEventDestroy(event));
  return 0;
}

int main() {
  int down[2], up[2], status = 0;
  if (pipe(down) || pipe(up)) return 1;
  if (fork() == 0) return close(down[1]), guest(down[0], up[1]);
  close(up[1]);
  unsigned *data, *managed, start[32];
  for (int i = 0; i < 32; i++) start[i] = i;
  cudaMalloc(&data, sizeof start), cudaMallocManaged(&managed, 4);
  cudaMemcpy(data, start, sizeof start, cudaMemcpyHostToDevice);
  Message message;
  cudaEvent_t plain, event;
  cudaEventCreate(&plain), cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming);
  SHOW(cudaIpcGetMemHandle(&message.memory, managed));
  SHOW(cudaIpcGetMemHandle(&message.memory, start));
  SHOW(cudaIpcGetEventHandle(&message.event, plain));
  SHOW(cudaIpcGetMemHandle(&message.memory, data));
  SHOW(cudaIpcGetEventHandle(&message.event, event));
  SHOW(cudaIpcOpenMemHandle((void**)&managed, message.memory, cudaIpcMemLazyEnablePeerAccess));
  step<<<1, 32>>>(data, 3);
  SHOW(cudaEventRecord(event));
  char turn = 0;
  if (write(down[1], &message, sizeof message) != sizeof message || read(up[0], &turn, 1) != 1) return 1;
  SHOW(cudaEventSynchronize(event));
  report("the owner", data);
  if (write(down[1], &turn, 1) != 1) return 1;
  wait(&status);
  SHOW(cudaFree(data));
  return status != 0;
}
