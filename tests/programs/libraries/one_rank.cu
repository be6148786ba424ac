// NCCL with one rank, and what NVML says of a device.
// libraries: nccl nvidia-ml
#include <nccl.h>
#include <nvml.h>

#include "arrays.cuh"

int main() {
    unsigned count;
    STATUS("too early", nvmlDeviceGetCount(&count));

    ncclUniqueId id;
    ncclComm_t comm;
    int ranks, rank;
    Array<float> x(6), y(6), z(6);
    MUST(ncclGetUniqueId(&id));
    MUST(ncclCommInitRank(&comm, 1, id, 0));
    MUST(ncclCommCount(comm, &ranks));
    MUST(ncclCommUserRank(comm, &rank));
    printf("rank %d of %d\n", rank, ranks);
    MUST(ncclAllReduce(x, y, 4, ncclFloat, ncclAvg, comm, 0));
    MUST(ncclBroadcast(x + 4, z, 2, ncclFloat, 0, comm, 0));
    MUST(ncclGroupStart());
    MUST(ncclRecv(z + 4, 2, ncclFloat, 0, comm, 0));
    MUST(ncclSend(x, 2, ncclFloat, 0, comm, 0));
    MUST(ncclGroupEnd());
    y.list("reduced");
    z.list("sent");
    STATUS("no such root", ncclBroadcast(x, z, 2, ncclFloat, 1, comm, 0));
    STATUS("no group", ncclGroupEnd());
    MUST(ncclCommDestroy(comm));

    char name[2];
    nvmlDevice_t device;
    nvmlMemory_t memory;
    MUST(nvmlInit());
    MUST(nvmlDeviceGetCount(&count));
    MUST(nvmlDeviceGetHandleByIndex(0, &device));
    MUST(nvmlDeviceGetMemoryInfo(device, &memory));
    printf("%d\n", memory.used > 0 && memory.used + memory.free == memory.total);
    STATUS("no such device", nvmlDeviceGetHandleByIndex(count, &device));
    MUST(nvmlDeviceGetHandleByIndex(0, &device));
    STATUS("no room", nvmlDeviceGetName(device, name, sizeof name));
    MUST(nvmlShutdown());
}
