// malloc and free, over a bitmap of granules. No thread ever waits for another, so the lanes of one wave can
// all allocate at once: a thread claims its bits with atomics, and if it finds one taken it gives them back.
#include "services.h"

// The bits of [first, end) that lie in the word which holds `first`.
INLINE u32 bits_in_word(u64 first, u64 end) {
  u32 count = MIN(end - first, 32 - first % 32);
  return ~0u >> (32 - count) << first % 32;
}

#define WORD(bitmap, granule) (&GLOBAL(u32, (bitmap) + (granule) / 32 * 4))

INLINE void release(u64 bitmap, u64 first, u64 end) {
  for (u64 at = first; at < end; at = (at | 31) + 1)
    __atomic_fetch_and(WORD(bitmap, at), ~bits_in_word(at, end), __ATOMIC_RELEASE);
}

// Claims [first, end) and gives 0, or claims nothing and gives the granule after one that is in the way.
INLINE u64 claim(u64 bitmap, u64 first, u64 end) {
  for (u64 at = first; at < end; at = (at | 31) + 1) {
    u32 wanted = bits_in_word(at, end), held = 0;
    while (!(held & wanted) && !__atomic_compare_exchange_n(WORD(bitmap, at), &held, held | wanted, false,
                                                            __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
    }
    if (held & wanted) {
      release(bitmap, first, at);
      return (at | 31) + 1 - __builtin_clz(held & wanted);
    }
  }
  return 0;
}

OUTLINED u64 redden_malloc(u64 services, u64 bytes) {
  u64 total = GLOBAL(u64, services + BLOCK_HEAP_GRANULES), limit = GLOBAL(u64, services + BLOCK_HEAP_LIMIT);
  u64 bitmap = GLOBAL(u64, services + BLOCK_HEAP_BITMAP);
  if (bytes / HEAP_GRANULE_BYTES >= limit) return 0;
  u64 size = 1 + (MAX(bytes, 1ull) + HEAP_GRANULE_BYTES - 1) / HEAP_GRANULE_BYTES;
  if (__atomic_fetch_add(&GLOBAL(u64, services + BLOCK_HEAP_USED), size, __ATOMIC_RELAXED) + size <= limit) {
    // Threads draw different places to start, so until the heap has been used once over, the first try succeeds.
    u64 place = __atomic_fetch_add(&GLOBAL(u64, services + BLOCK_HEAP_CURSOR), size, __ATOMIC_RELAXED) % total;
    for (u64 give_up = place + total; place < give_up;) {
      u64 first = place < total ? place : place - total;
      u64 next = first + size > total ? total : claim(bitmap, first, first + size);
      if (!next) {
        u64 header = GLOBAL(u64, services + BLOCK_HEAP_ADDRESS) + first * HEAP_GRANULE_BYTES;
        GLOBAL(u64, header) = size;
        GLOBAL(u64, header + 8) = size ^ HEAP_SEAL;
        return header + HEAP_GRANULE_BYTES;
      }
      place += next - first;
    }
  }
  __atomic_fetch_add(&GLOBAL(u64, services + BLOCK_HEAP_USED), -size, __ATOMIC_RELAXED);
  return 0;
}

OUTLINED void redden_free(u64 services, u64 pointer) {
  if (!pointer) return;
  u64 header = pointer - HEAP_GRANULE_BYTES;
  u64 first = (header - GLOBAL(u64, services + BLOCK_HEAP_ADDRESS)) / HEAP_GRANULE_BYTES;
  if (header % HEAP_GRANULE_BYTES || first >= GLOBAL(u64, services + BLOCK_HEAP_GRANULES))
    return raise(services, FAULT_BAD_FREE);
  u64 size = GLOBAL(u64, header), seal = size ^ HEAP_SEAL;
  if (!__atomic_compare_exchange_n(&GLOBAL(u64, header + 8), &seal, 0, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    return raise(services, FAULT_BAD_FREE);
  release(GLOBAL(u64, services + BLOCK_HEAP_BITMAP), first, first + size);
  __atomic_fetch_add(&GLOBAL(u64, services + BLOCK_HEAP_USED), -size, __ATOMIC_RELAXED);
}
