// == markers: the parts of NVTX that ROCTX lacks. Names and colours are only for a profiler's display, and are dropped
// Serves: nvtxName{Cuda,Cu}{Stream,Event,Device}A nvtxName{CuContext,OsThread,Category}A nvtxEventAttributes_t
// Serves: nvtx{Mark,RangePush,RangeStart}Ex
#include <stdint.h>
#define nvtxNameCudaStreamA(named, name) ((void)(named), (void)(name))
#define nvtxNameCudaEventA nvtxNameCudaStreamA
#define nvtxNameCudaDeviceA nvtxNameCudaStreamA
#define nvtxNameCuStreamA nvtxNameCudaStreamA
#define nvtxNameCuEventA nvtxNameCudaStreamA
#define nvtxNameCuDeviceA nvtxNameCudaStreamA
#define nvtxNameCuContextA nvtxNameCudaStreamA
#define nvtxNameOsThreadA nvtxNameCudaStreamA
#define nvtxNameCategoryA nvtxNameCudaStreamA
typedef struct {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t messageType;
  union { const char* ascii; } message;
} nvtxEventAttributes_t;
enum { NVTX_VERSION = 3, NVTX_EVENT_ATTRIB_STRUCT_SIZE = sizeof(nvtxEventAttributes_t), NVTX_COLOR_ARGB = 1, NVTX_MESSAGE_TYPE_ASCII = 1 };
static inline const char* redden_message(const nvtxEventAttributes_t* event) { return event->message.ascii ? event->message.ascii : ""; }
#define nvtxMarkEx(event) roctxMarkA(redden_message(event))
#define nvtxRangePushEx(event) roctxRangePushA(redden_message(event))
#define nvtxRangeStartEx(event) roctxRangeStartA(redden_message(event))
