// What every device helper shares. tools/helpers.py turns each .c file here into the .ll file beside it.
//
// The IR must suit AMDGPU and NVPTX alike and be safe to append to any module. So a helper has no
// variables in memory (no arrays, nothing static) and points at no structs; only its entry points remain
// as functions; and they take and give nothing but integers.
#pragma once

#include "layout.h"

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef int i32;
typedef long long i64;

#define INLINE static inline __attribute__((always_inline))
// An entry point too large to repeat at each use.
#define OUTLINED __attribute__((noinline))

#define GLOBAL(type, address) (*(type __attribute__((address_space(1)))*)(u64)(address))
// Global, shared or local memory, whichever the address lies in.
#define GENERIC(type, address) (*(const type*)(u64)(address))

#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define FLOOR __builtin_elementwise_floor

// Unlike ?: this never becomes a branch, which costs a wave several instructions.
INLINE i32 pick(bool condition, i32 then, i32 otherwise) { return condition ? then : otherwise; }

INLINE void ring_bell(u64 services) {
  u64 bell = GLOBAL(u64, services + BLOCK_BELL);
  if (bell) GLOBAL(volatile u32, bell) = 1;
}

// Keeps the first fault for the host to report.
INLINE void raise(u64 services, u64 fault) {
  ring_bell(services);
  u64 none = 0;
  __atomic_compare_exchange_n(&GLOBAL(u64, services + BLOCK_FAULT), &none, fault, false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
}
