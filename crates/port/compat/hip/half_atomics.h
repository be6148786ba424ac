// == half_atomics: atomic additions of half and bfloat16, alone and in pairs
// Serves: atomicAdd/half
// Needs: half
#ifdef __HIPCC__
namespace redden {
template <class Bits, class T, class Add> REDDEN_DEVICE T add_atomically(T* address, T value, Add add) {
  Bits seen = __hip_atomic_load((Bits*)address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  while (!__hip_atomic_compare_exchange_weak((Bits*)address, &seen, as<Bits>(add(as<T>(seen), value)), __ATOMIC_RELAXED,
                                             __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)) {}
  return as<T>(seen);
}
}
// As templates, they give way to any that HIP or the program has.
#define REDDEN_ATOMIC_ADD(T, Bits, add) \
  template <int = 0> REDDEN_DEVICE T atomicAdd(T* address, T value) { \
    return redden::add_atomically<Bits>(address, value, [](T a, T b) { return add(a, b); }); \
  }
REDDEN_ATOMIC_ADD(__half, uint16_t, __hadd_rn) REDDEN_ATOMIC_ADD(__half2, uint32_t, __hadd2_rn)
REDDEN_ATOMIC_ADD(redden::Bfloat, uint16_t, __hadd_rn) REDDEN_ATOMIC_ADD(redden::Bfloat2, uint32_t, __hadd2_rn)
#endif
