// The multiprocessors that a program is told of, and their warp slots. No AMD register gives numbers that are both
// dense and unique, so a block claims its own. A place is the multiprocessor's number times 256, plus the first slot.
#include "services.h"

#define TAKEN(multiprocessor) (&GLOBAL(u64, services + BLOCK_TAKEN_SLOTS + 8 * (multiprocessor)))

// Blocks go round the multiprocessors by their number. While all are full, this one waits for another to end.
u32 redden_claim_slots(u64 services, u32 block_number, u32 warps, u32 slots) {
  u32 count = CLAMP(GLOBAL(u32, services + BLOCK_MULTIPROCESSORS), 1u, (u32)BLOCK_MOST_MULTIPROCESSORS);
  u64 run = (1ull << warps) - 1;
  for (u32 multiprocessor = block_number % count;;) {
    u64 taken = __atomic_load_n(TAKEN(multiprocessor), __ATOMIC_RELAXED);
    u32 first = 0;
    while (first + warps <= slots && taken & run << first) first += warps;
    if (first + warps > slots)
      multiprocessor = pick(multiprocessor + 1 == count, 0, multiprocessor + 1);
    else if (__atomic_compare_exchange_n(TAKEN(multiprocessor), &taken, taken | run << first, false, __ATOMIC_RELAXED,
                                         __ATOMIC_RELAXED))
      return multiprocessor << 8 | first;
  }
}

void redden_release_slots(u64 services, u32 place, u32 warps) {
  __atomic_fetch_and(TAKEN(place >> 8), ~(((1ull << warps) - 1) << (place & 255)), __ATOMIC_RELAXED);
}
