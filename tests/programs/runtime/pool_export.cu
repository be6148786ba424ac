// One process exports a pool and a block of it, and another imports both.
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cstdio>
#include <cstring>

#define SHOW(call) (printf("%s: %s\n", #call, cudaGetErrorName(call)), cudaGetLastError(), fflush(stdout))

__global__ void step(unsigned* data, unsigned by) { data[threadIdx.x] = data[threadIdx.x] * 3 + by + threadIdx.x; }

static void report(const char* who, unsigned* data) {
  unsigned words[4] = {};
  cudaMemcpy(words, data, sizeof words, cudaMemcpyDeviceToHost);
  printf("%s sees %u %u %u %u\n", who, words[0], words[1], words[2], words[3]), fflush(stdout);
}

// A block's description and that of another pool's block, with the pool's descriptor beside them.
struct Message {
  cudaMemPoolPtrExportData block, foreign;
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  iovec part = {&block, 2 * sizeof block};
  msghdr header = {nullptr, 0, &part, 1, control, sizeof control, 0};
  int& descriptor() { return *(int*)CMSG_DATA(CMSG_FIRSTHDR(&header)); }
};

static int guest(int socket) {
  Message message;
  if (recvmsg(socket, &message.header, 0) <= 0) return 1;
  cudaMemPool_t pool;
  unsigned *data, *other;
  cudaFree(0);
  SHOW(cudaMemPoolImportFromShareableHandle(&pool, (void*)(long)message.descriptor(), cudaMemHandleTypePosixFileDescriptor, 0));
  close(message.descriptor());
  SHOW(cudaMallocFromPoolAsync(&other, 16, pool, 0));
  SHOW(cudaMemPoolImportPointer((void**)&other, pool, &message.foreign));
  SHOW(cudaMemPoolImportPointer((void**)&data, pool, &message.block));
  report("the guest", data), step<<<1, 4>>>(data, 7);
  SHOW(cudaFreeAsync(data, 0));
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaMemPoolDestroy(pool));
  return 0;
}

int main() {
  int sockets[2], status = 0, kinds = 0;
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets)) return 1;
  if (fork() == 0) return close(sockets[0]), guest(sockets[1]);
  cudaDeviceGetAttribute(&kinds, cudaDevAttrMemoryPoolSupportedHandleTypes, 0);
  printf("descriptors: %d\n", kinds & cudaMemHandleTypePosixFileDescriptor);
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned, properties.location.type = cudaMemLocationTypeDevice;
  properties.handleTypes = cudaMemHandleTypePosixFileDescriptor;
  cudaMemPool_t pool, usual, second;
  unsigned *first, *data, *ordinary;
  Message message;
  *CMSG_FIRSTHDR(&message.header) = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  SHOW(cudaMemPoolCreate(&pool, &properties));
  cudaDeviceGetDefaultMemPool(&usual, 0), cudaMallocAsync(&ordinary, 16, 0);
  SHOW(cudaMemPoolExportToShareableHandle(&message.descriptor(), usual, cudaMemHandleTypePosixFileDescriptor, 0));
  SHOW(cudaMemPoolExportPointer(&message.block, ordinary));
  SHOW(cudaMemPoolExportToShareableHandle(&message.descriptor(), pool, cudaMemHandleTypePosixFileDescriptor, 0));
  cudaMallocFromPoolAsync(&first, 16, pool, 0), cudaMallocFromPoolAsync(&data, 16, pool, 0);
  cudaMemsetAsync(data, 0, 16), step<<<1, 4>>>(data, 1), cudaDeviceSynchronize();
  SHOW(cudaMemPoolExportPointer(&message.block, data));
  int unsent;
  cudaMemPoolCreate(&second, &properties), cudaMallocFromPoolAsync(&ordinary, 16, second, 0), cudaDeviceSynchronize();
  cudaMemPoolExportToShareableHandle(&unsent, second, cudaMemHandleTypePosixFileDescriptor, 0);
  SHOW(cudaMemPoolExportPointer(&message.foreign, ordinary));
  if (sendmsg(sockets[0], &message.header, 0) <= 0) return 1;
  wait(&status), report("the owner", data);
  SHOW(cudaFreeAsync(data, 0));
  return status != 0;
}
