// Atomics on 128 bits, which only the interpreter can do.
// min-arch: 90
// refused: no atomic operations on 128 bits
#include "cells.cuh"

TEST(exchange_b128, "mov.b128 m, {x, x}; atom.global.exch.b128 n, [%4], m; mov.b128 {x, y}, n; mov.b64 {%0, %1}, x; mov.b64 {%2, %3}, y")
TEST(cas_b128, "mov.b128 n, {x, x}; ld.global.v2.u64 {x, y}, [%4]; and.b32 u, %6, 1;"
     "setp.eq.u32 p, u, 1; @p add.u64 y, y, 1; mov.b128 m, {x, y}; atom.global.cas.b128 n, [%4], m, n; mov.b128 {x, y}, n; mov.b64 {%0, %1}, y")
