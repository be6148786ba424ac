
// Continues hip.cpp: virtual memory, sharing and hints. Memory lies in files, which another process opens through /proc.
// Only with STAND_IN_SHARING set does that of hipMalloc. With STAND_IN_TELL set, hints and peers are printed.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

struct ihipMemGenericAllocationHandle {
  int file;
};

namespace {

struct Shared {
  int process, file;
  size_t size;
};
std::map<void*, Shared>& shared = *new std::map<void*, Shared>;
std::map<char*, size_t>& mapped = *new std::map<char*, size_t>;

int new_file(size_t size) {
  int file = memfd_create("stand-in", 0);
  return ftruncate(file, size) ? -1 : file;
}

hipError_t map_whole(void** address, int file, size_t size) {
  LOCKED;
  *address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  REQUIRE(*address != MAP_FAILED && engine_register(*address, size, false), hipErrorOutOfMemory);
  return shared[*address] = {getpid(), file, size}, hipSuccess;
}

hipError_t allocate_in_file(void** address, size_t size) { return map_whole(address, new_file(size), size); }

template <class... Values> hipError_t tell(const char* format, Values... values) {
  if (getenv("STAND_IN_TELL")) printf(format, values...);
  return hipSuccess;
}

}  // namespace

hipError_t hipRuntimeGetVersion(int* version) { return *version = HIP_VERSION, hipSuccess; }
hipError_t hipMemPrefetchAsync(const void*, size_t size, int device, hipStream_t) {
  return tell("prefetch %zu to %d\n", size, device);
}
hipError_t hipMemAdvise(const void*, size_t size, hipMemoryAdvise advice, int device) {
  return tell("advice %d for %zu on %d\n", advice, size, device);
}
hipError_t hipDeviceCanAccessPeer(int* can, int device, int peer) { return *can = device != peer, hipSuccess; }
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned) { return tell("%d reaches %d\n", current, peer); }

hipError_t hipMemAddressReserve(void** address, size_t size, size_t alignment, void* wanted, unsigned long long) {
  auto start = (uintptr_t)mmap(wanted, size + alignment, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(alignment && (void*)start != MAP_FAILED, hipErrorOutOfMemory);
  return *address = (void*)((start + alignment - 1) / alignment * alignment), hipSuccess;
}
hipError_t hipMemAddressFree(void* address, size_t size) { return munmap(address, size), hipSuccess; }
hipError_t hipMemCreate(hipMemGenericAllocationHandle_t* block, size_t size, const hipMemAllocationProp* properties,
                        unsigned long long) {
  REQUIRE(properties->type == hipMemAllocationTypePinned && properties->location.id == current, hipErrorInvalidValue);
  return *block = new ihipMemGenericAllocationHandle{new_file(size)}, hipSuccess;
}
hipError_t hipMemRelease(hipMemGenericAllocationHandle_t block) { return close(block->file), delete block, hipSuccess; }
hipError_t hipMemExportToShareableHandle(void* file, hipMemGenericAllocationHandle_t block, hipMemAllocationHandleType,
                                         unsigned long long) {
  return *(int*)file = dup(block->file), hipSuccess;
}
// Before ROCm 7.1, the descriptor comes by address.
hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t* block, void* file, hipMemAllocationHandleType) {
  return *block = new ihipMemGenericAllocationHandle{dup(*(int*)file)}, hipSuccess;
}
hipError_t hipMemMap(void* address, size_t size, size_t offset, hipMemGenericAllocationHandle_t block, unsigned long long) {
  LOCKED;
  REQUIRE(mmap(address, size, PROT_NONE, MAP_SHARED | MAP_FIXED, block->file, offset) == address, hipErrorInvalidValue);
  return mapped[(char*)address] = size, hipSuccess;
}
hipError_t hipMemUnmap(void* address, size_t size) {
  LOCKED;
  REQUIRE(mapped.count((char*)address) && mapped[(char*)address] == size, hipErrorInvalidValue);
  engine_free(address), mapped.erase((char*)address);
  return mmap(address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0), hipSuccess;
}
hipError_t hipMemSetAccess(void* address, size_t size, const hipMemAccessDesc* access, size_t) {
  LOCKED;
  for (char* next = (char*)address; next < (char*)address + size; next += mapped[next]) {
    REQUIRE(mapped.count(next), hipErrorInvalidValue);
    engine_free(next), mprotect(next, mapped[next], access->flags);
    if (access->flags) engine_register(next, mapped[next], access->flags == hipMemAccessFlagsProtRead);
  }
  return hipSuccess;
}

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* address) {
  LOCKED;
  REQUIRE(shared.count(address), hipErrorInvalidValue);
  return memcpy(handle, &shared[address], sizeof(Shared)), hipSuccess;
}
hipError_t hipIpcOpenMemHandle(void** address, hipIpcMemHandle_t handle, unsigned flags) {
  Shared other;
  memcpy(&other, &handle, sizeof other);
  REQUIRE(flags == hipIpcMemLazyEnablePeerAccess, hipErrorInvalidValue);
  REQUIRE(other.process != getpid(), hipErrorInvalidContext);
  std::string path = "/proc/" + std::to_string(other.process) + "/fd/" + std::to_string(other.file);
  return map_whole(address, open(path.c_str(), O_RDWR), other.size);
}
hipError_t hipIpcCloseMemHandle(void* address) { return hipFree(address); }
hipError_t hipMemGetAddressRange(hipDeviceptr_t* start, size_t* size, hipDeviceptr_t address) {
  LOCKED;
  REQUIRE(shared.count(address), hipErrorNotFound);
  return *start = address, *size = shared[address].size, hipSuccess;
}
