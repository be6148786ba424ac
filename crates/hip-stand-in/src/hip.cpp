// The part of HIP that redden uses. STAND_IN_GPUS lists the GPUs, such as "gfx90a:xnack- gfx1100".
//
// It is as lazy as HIP's rules allow: queued work runs only when the host waits for it or for something that depends
// on it. So a missing wait or dependency gives a wrong result every time, and a needless wait for a kernel that is
// waiting for the host ends the process. Managed memory is the host's, as on a Radeon. With STAND_IN_NO_COOPERATIVE
// set, the GPUs lack cooperative launches, and with STAND_IN_TELLS_GRAPHS each graph is reported on standard error.

#include <elf.h>
#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

extern "C" {
void* engine_allocate(size_t size);
bool engine_put_in_host(void* address);
bool engine_register(void* address, size_t size, bool is_read_only);
bool engine_free(void* address);
void* engine_load(const void* bytes, size_t size, const char* chip);
void* engine_global(void* module, const char* name, size_t* size);
void* engine_queue(void* module, const char* kernel, const unsigned* shape, void** parameters);
enum Outcome { kFinished, kFaulted, kWaitsForHost };
Outcome engine_run(void* queued);
}

namespace {

struct Step {
  std::vector<std::shared_ptr<Step>> after;
  std::function<void()> work;
  long finished_at = 0;
};

}  // namespace

struct ihipStream_t {
  int device;
  bool blocking;
  std::shared_ptr<Step> last;
};
struct ihipEvent_t {
  int device;
  std::shared_ptr<Step> step;
};
struct ihipModule_t {
  int device;
  void* code;
};
struct ihipModuleSymbol_t {
  ihipModule_t module;
  std::string name;
};
// Only a chain of kernels, each after the one before.
struct ihipGraph {
  std::vector<std::function<void()>> launches;
};
struct hipGraphExec {
  ihipGraph graph;
  std::shared_ptr<Step> last;
};

namespace {

hipError_t allocate_in_file(void** address, size_t size);

constexpr size_t kMemory = size_t(6) << 30;

struct State {
  std::recursive_mutex mutex;
  std::vector<std::string> gpus;
  std::vector<hipStream_t> streams;  // first the null stream of each GPU
  std::set<void*> host_memory;
  hipError_t fault = hipSuccess;
  bool waits_for_host = false;  // the step that ran last
  long clock = 0;
}& state = *new State;
thread_local int current = 0;

#define LOCKED std::lock_guard<std::recursive_mutex> guard(state.mutex)
#define REQUIRE(condition, error) \
  if (!(condition)) return error

// As from ROCm 7 on, later calls all give it. STAND_IN_FAULT names another code than a bad access has.
hipError_t fault_code() {
  const char* chosen = getenv("STAND_IN_FAULT");
  return chosen ? hipError_t(atoi(chosen)) : hipErrorIllegalAddress;
}

hipStream_t resolve(hipStream_t stream) { return stream ? stream : state.streams[current]; }

hipError_t advance(const std::shared_ptr<Step>& last) {
  for (std::vector<Step*> pending{last.get()}; !pending.empty();) {
    Step* step = pending.back();
    if (!step || step->finished_at) {
      pending.pop_back();
      continue;
    }
    auto unmet = std::find_if(step->after.begin(), step->after.end(), [](auto& s) { return s && !s->finished_at; });
    if (unmet != step->after.end()) {
      pending.push_back(unmet->get());
      continue;
    }
    if (step->work && !state.fault) step->work();
    REQUIRE(!std::exchange(state.waits_for_host, false), hipErrorNotReady);
    step->finished_at = ++state.clock;
    step->after.clear();
  }
  return state.fault;
}

hipError_t finish(const std::shared_ptr<Step>& last) {
  if (advance(last) != hipErrorNotReady) return state.fault;
  fputs("the host waits for a kernel that waits for the host\n", stderr);
  abort();
}

hipError_t poll(const std::shared_ptr<Step>& step) {
  bool was_ready = !step || step->finished_at;
  hipError_t fault = advance(step);
  return was_ready ? fault : hipErrorNotReady;
}

hipError_t queue(hipStream_t given, std::function<void()> work, std::shared_ptr<Step> also_after = nullptr) {
  LOCKED;
  hipStream_t stream = resolve(given), null = state.streams[stream->device];
  REQUIRE(stream->device == current, hipErrorInvalidHandle);
  auto step = std::make_shared<Step>(Step{{stream->last, also_after}, work});
  for (hipStream_t other : state.streams) {
    bool take_turns = other->device == stream->device && other->blocking && stream->blocking;
    if (take_turns && (stream == null || other == null)) step->after.push_back(other->last);
  }
  stream->last = step;
  return hipSuccess;
}

template <class T> hipError_t fill(void* to, size_t pitch, T value, size_t width, size_t height, hipStream_t stream) {
  return queue(stream, [=] {
    for (size_t row = 0; row < height; row++) std::fill_n((T*)((char*)to + row * pitch), width, value);
  });
}

// Copies the arguments.
hipError_t prepare(hipFunction_t function, std::vector<unsigned> shape, void** parameters, std::function<void()>& work) {
  REQUIRE(function->module.device == current, hipErrorInvalidDevice);
  REQUIRE(parameters, hipErrorInvalidValue);
  REQUIRE(size_t(shape[0]) * shape[3] <= UINT32_MAX, hipErrorInvalidConfiguration);
  void* queued = engine_queue(function->module.code, function->name.c_str(), shape.data(), parameters);
  REQUIRE(queued, hipErrorLaunchFailure);
  work = [=] {
    Outcome outcome = engine_run(queued);
    state.waits_for_host = outcome == kWaitsForHost, state.fault = outcome == kFaulted ? fault_code() : hipSuccess;
  };
  return hipSuccess;
}

hipError_t launch(hipFunction_t function, std::vector<unsigned> shape, hipStream_t stream, void** parameters) {
  std::function<void()> work;
  hipError_t status = prepare(function, shape, parameters, work);
  return status ? status : queue(stream, work);
}

}  // namespace

hipError_t hipInit(unsigned) {
  LOCKED;
  std::istringstream names(state.gpus.empty() ? getenv("STAND_IN_GPUS") : "");
  for (std::string name; names >> name;) {
    state.streams.push_back(new ihipStream_t{int(state.gpus.size()), true});
    state.gpus.push_back(name);
  }
  return hipSuccess;
}
hipError_t hipDrvGetErrorName(hipError_t, const char** name) { return *name = "a stand-in's error", hipSuccess; }
hipError_t hipGetDeviceCount(int* count) { return (*count = state.gpus.size()) ? state.fault : hipErrorNoDevice; }
hipError_t hipSetDevice(int device) { return current = device, state.fault; }
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  const std::string& gpu = state.gpus[device];
  memset(properties, 0x55, sizeof *properties);
  strcpy(properties->name, ("Stand-in " + std::to_string(device)).c_str());
  strcpy(properties->gcnArchName, gpu.c_str());
  properties->warpSize = gpu.rfind("gfx9", 0) == 0 ? 64 : 32;
  properties->totalGlobalMem = kMemory, properties->multiProcessorCount = 42, properties->integrated = 0;
  properties->cooperativeLaunch = !getenv("STAND_IN_NO_COOPERATIVE");
  properties->clockRate = 2001, properties->memoryClockRate = 2002, properties->memoryBusWidth = 2003;
  properties->l2CacheSize = 2004, properties->pciDomainID = 5, properties->pciBusID = 6, properties->pciDeviceID = 7;
  return hipSuccess;
}
hipError_t hipDeviceSynchronize() {
  LOCKED;
  for (hipStream_t stream : state.streams) {
    if (stream->device == current) (void)finish(stream->last);
  }
  return state.fault;
}

hipError_t hipMemGetInfo(size_t* free, size_t* total) { return *free = *total = kMemory, hipSuccess; }
hipError_t hipMalloc(void** address, size_t size) {
  if (getenv("STAND_IN_SHARING")) return allocate_in_file(address, size);
  REQUIRE(size <= kMemory && (*address = engine_allocate(size)), hipErrorOutOfMemory);
  memset(*address, 0xcd, size);
  return hipSuccess;
}
hipError_t hipMallocManaged(void** address, size_t size, unsigned flags) {
  REQUIRE(flags == hipMemAttachGlobal, hipErrorInvalidValue);
  return hipMalloc(address, size) == hipSuccess && engine_put_in_host(*address) ? hipSuccess : hipErrorOutOfMemory;
}
hipError_t hipHostMalloc(void** address, size_t size, unsigned flags) {
  LOCKED;
  REQUIRE(flags == (hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent), hipErrorInvalidValue);
  REQUIRE(hipMallocManaged(address, size, hipMemAttachGlobal) == hipSuccess, hipErrorOutOfMemory);
  return state.host_memory.insert(*address), hipSuccess;
}
hipError_t hipFree(void* address) {
  LOCKED;
  return !state.host_memory.count(address) && engine_free(address) ? hipSuccess : hipErrorInvalidValue;
}
hipError_t hipHostFree(void* address) {
  LOCKED;
  return state.host_memory.erase(address) ? hipFree(address) : hipErrorInvalidValue;
}
hipError_t hipHostRegister(void* address, size_t size, unsigned flags) {
  REQUIRE(flags == (hipHostRegisterPortable | hipHostRegisterMapped), hipErrorInvalidValue);
  return engine_register(address, size, false) && engine_put_in_host(address) ? hipSuccess : hipErrorHostMemoryAlreadyRegistered;
}
hipError_t hipHostUnregister(void* address) { return hipFree(address); }
hipError_t hipHostGetDevicePointer(void** alias, void* address, unsigned) { return *alias = address, hipSuccess; }

hipError_t hipMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                            size_t height, hipMemcpyKind kind, hipStream_t stream) {
  REQUIRE(kind == hipMemcpyDefault, hipErrorInvalidMemcpyDirection);
  REQUIRE(width <= to_pitch && width <= from_pitch, hipErrorInvalidPitchValue);
  return queue(stream, [=] {
    for (size_t row = 0; row < height; row++) memmove((char*)to + row * to_pitch, (char*)from + row * from_pitch, width);
  });
}
hipError_t hipMemcpyAsync(void* to, const void* from, size_t size, hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpy2DAsync(to, size, from, size, size, 1, kind, stream);
}
hipError_t hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, hipStream_t stream) {
  return fill<char>(to, pitch, value, width, height, stream);
}
hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count, hipStream_t stream) {
  return fill(to, 0, value, count, 1, stream);
}
hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count, hipStream_t stream) {
  return fill(to, 0, value, count, 1, stream);
}
hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream) {
  return fill(to, 0, value, count, 1, stream);
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  auto* header = (const Elf64_Ehdr*)image;
  std::string chip = state.gpus[current].substr(0, state.gpus[current].find(':'));
  void* code = engine_load(image, header->e_shoff + header->e_shnum * header->e_shentsize, chip.c_str());
  REQUIRE(code, hipErrorNoBinaryForGpu);
  return *module = new ihipModule_t{current, code}, hipSuccess;
}
hipError_t hipModuleUnload(hipModule_t module) { return delete module, hipSuccess; }
hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return *function = new ihipModuleSymbol_t{*module, name}, hipSuccess;
}
hipError_t hipModuleGetGlobal(hipDeviceptr_t* address, size_t* size, hipModule_t module, const char* name) {
  return (*address = engine_global(module->code, name, size)) ? hipSuccess : hipErrorNotFound;
}
hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by,
                                 unsigned bz, unsigned lds, hipStream_t stream, void** parameters, void** extra) {
  REQUIRE(!extra, hipErrorInvalidValue);
  return launch(function, {gx, gy, gz, bx, by, bz, lds, 0}, stream, parameters);
}
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                                            unsigned by, unsigned bz, unsigned lds, hipStream_t stream, void** parameters) {
  REQUIRE(!getenv("STAND_IN_NO_COOPERATIVE"), hipErrorLaunchFailure);
  return launch(function, {gx, gy, gz, bx, by, bz, lds, 1}, stream, parameters);
}
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t, int, size_t) {
  return *blocks = 1, hipSuccess;
}

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned) { return *graph = new ihipGraph, hipSuccess; }
hipError_t hipGraphDestroy(hipGraph_t graph) { return delete graph, hipSuccess; }
hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                 const hipKernelNodeParams* p) {
  size_t last = graph->launches.size();
  REQUIRE(count == (last > 0) && (!last || size_t(*after) == last) && !p->extra, hipErrorInvalidValue);
  *node = hipGraphNode_t(last + 1);
  dim3 grid = p->gridDim, block = p->blockDim;
  return prepare(hipFunction_t(p->func), {grid.x, grid.y, grid.z, block.x, block.y, block.z, p->sharedMemBytes, 0},
                 p->kernelParams, graph->launches.emplace_back());
}
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long) {
  if (getenv("STAND_IN_TELLS_GRAPHS")) fprintf(stderr, "a graph of %zu kernels\n", graph->launches.size());
  return *executable = new hipGraphExec{*graph}, hipSuccess;
}
hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  LOCKED;
  for (auto& work : executable->graph.launches) {
    if (hipError_t status = queue(stream, work, executable->last)) return status;
    executable->last = resolve(stream)->last;
  }
  return hipSuccess;
}
hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  if (!executable->last || executable->last->finished_at) return delete executable, hipSuccess;
  fputs("a graph is destroyed while it runs\n", stderr);
  abort();
}

hipError_t hipStreamCreateWithPriority(hipStream_t* stream, unsigned flags, int) {
  LOCKED;
  return state.streams.push_back(*stream = new ihipStream_t{current, flags != hipStreamNonBlocking}), hipSuccess;
}
hipError_t hipStreamDestroy(hipStream_t stream) { return stream ? hipSuccess : hipErrorInvalidHandle; }
hipError_t hipStreamQuery(hipStream_t stream) {
  LOCKED;
  return poll(resolve(stream)->last);
}
hipError_t hipStreamSynchronize(hipStream_t stream) {
  LOCKED;
  (void)queue(stream, nullptr);
  return finish(resolve(stream)->last);
}
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned) { return queue(stream, nullptr, event->step); }
hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* data) {
  hipError_t queued = queue(stream, [=] { function(data); });
  // Another process may be what waits for it.
  return getenv("STAND_IN_SHARING") && !queued ? hipStreamSynchronize(stream) : queued;
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  REQUIRE(!(flags & ~hipEventDisableTiming), hipErrorInvalidValue);
  return *event = new ihipEvent_t{current}, hipSuccess;
}
hipError_t hipEventDestroy(hipEvent_t event) { return delete event, hipSuccess; }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  LOCKED;
  REQUIRE(event->device == current && queue(stream, nullptr) == hipSuccess, hipErrorInvalidHandle);
  return event->step = resolve(stream)->last, hipSuccess;
}
hipError_t hipEventQuery(hipEvent_t event) {
  LOCKED;
  return poll(event->step);
}
hipError_t hipEventSynchronize(hipEvent_t event) {
  LOCKED;
  return finish(event->step);
}
hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  REQUIRE(start->step->finished_at && stop->step->finished_at, hipErrorNotReady);
  return *milliseconds = stop->step->finished_at - start->step->finished_at, hipSuccess;
}
