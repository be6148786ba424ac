// == atomics: the scopes and types that HIP lacks
// Serves: atomic{Add,Sub,And,Or,Xor,Min,Max,Exch,CAS,Inc,Dec}_block atomic{Inc,Dec}_system atomicCAS/short
// Needs: basics
#ifdef __HIPCC__
#define REDDEN_BLOCK_ATOMIC(name, builtin, sign) \
  template <class T> REDDEN_DEVICE T atomic##name##_block(T* address, redden::Like<T> value) { \
    return __hip_atomic_##builtin(address, sign value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP); \
  }
REDDEN_BLOCK_ATOMIC(Add, fetch_add, ) REDDEN_BLOCK_ATOMIC(Sub, fetch_add, -) REDDEN_BLOCK_ATOMIC(Exch, exchange, )
REDDEN_BLOCK_ATOMIC(And, fetch_and, ) REDDEN_BLOCK_ATOMIC(Or, fetch_or, ) REDDEN_BLOCK_ATOMIC(Xor, fetch_xor, )
REDDEN_BLOCK_ATOMIC(Min, fetch_min, ) REDDEN_BLOCK_ATOMIC(Max, fetch_max, )
#define REDDEN_SWAP(head, name, T, scope) \
  head REDDEN_DEVICE T name(T* address, redden::Like<T> expected, redden::Like<T> value) { \
    __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope); \
    return expected; \
  }
REDDEN_SWAP(template <class T>, atomicCAS_block, T, __HIP_MEMORY_SCOPE_WORKGROUP)
REDDEN_SWAP(template <int = 0>, atomicCAS, unsigned short, __HIP_MEMORY_SCOPE_AGENT)
#define REDDEN_COUNTER(name, builtin, scope) \
  template <int = 0> REDDEN_DEVICE unsigned name(unsigned* address, unsigned limit) { \
    return __builtin_amdgcn_atomic_##builtin(address, limit, __ATOMIC_RELAXED, scope); \
  }
REDDEN_COUNTER(atomicInc_block, inc32, "workgroup") REDDEN_COUNTER(atomicDec_block, dec32, "workgroup")
REDDEN_COUNTER(atomicInc_system, inc32, "") REDDEN_COUNTER(atomicDec_system, dec32, "")
#endif
