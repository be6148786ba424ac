// Finding a texture's or a surface's descriptor.
#pragma once

#include "services.h"

#define FIELD(image, name) GLOBAL(const u32, (image) + IMAGE_##name)

// The descriptor's address, or 0 if there is no such object.
INLINE u64 find_image(u64 services, u32 handle) {
  if (handle < GLOBAL(u64, services + BLOCK_IMAGE_COUNT))
    return GLOBAL(u64, services + BLOCK_IMAGE_TABLE) + handle * (u64)IMAGE_BYTES;
  raise(services, FAULT_BAD_HANDLE);
  return 0;
}
