// == memory: address spaces, accesses with a hint for the caches, asynchronous copies (done at once), sleeps and traps
// Replaces: __is{Global,Shared,Local} __ld{ca,cg,cs,lu,cv} __st{wb,cg,cs,wt} __{nanosleep,trap,brkpt}
// Serves: __pipeline_{memcpy_async,commit,wait_prior}
// Needs: basics
#ifdef __HIPCC__
#ifdef __HIP_DEVICE_COMPILE__
REDDEN_DEVICE unsigned __isShared(const void* p) { return __builtin_amdgcn_is_shared((const __attribute__((address_space(0))) void*)p); }
REDDEN_DEVICE unsigned __isLocal(const void* p) { return __builtin_amdgcn_is_private((const __attribute__((address_space(0))) void*)p); }
#else
__device__ unsigned __isShared(const void*), __isLocal(const void*);
#endif
REDDEN_DEVICE unsigned __isGlobal(const void* p) { return !__isShared(p) && !__isLocal(p); }
// Code uses these two to see what other blocks wrote, so they go past the nearest cache.
template <class T> REDDEN_DEVICE T __ldcg(const T* p) {
  using Word = std::conditional_t<sizeof(T) % 8 == 0, uint64_t, std::conditional_t<sizeof(T) % 4 == 0, uint32_t,
                                  std::conditional_t<sizeof(T) % 2 == 0, uint16_t, uint8_t>>>;
  struct { Word at[sizeof(T) / sizeof(Word)]; } words;
  for (unsigned i = 0; i < sizeof(T) / sizeof(Word); ++i) words.at[i] = __atomic_load_n((const Word*)p + i, __ATOMIC_RELAXED);
  return redden::as<T>(words);
}
template <class T> REDDEN_DEVICE T __ldcv(const T* p) { return __ldcg(p); }
template <class T> REDDEN_DEVICE T __ldca(const T* p) { return *p; }
template <class T> REDDEN_DEVICE T __ldcs(const T* p) { return *p; }
template <class T> REDDEN_DEVICE T __ldlu(const T* p) { return *p; }
template <class T> REDDEN_DEVICE void __stwb(T* p, redden::Like<T> value) { *p = value; }
template <class T> REDDEN_DEVICE void __stcg(T* p, redden::Like<T> value) { *p = value; }
template <class T> REDDEN_DEVICE void __stcs(T* p, redden::Like<T> value) { *p = value; }
template <class T> REDDEN_DEVICE void __stwt(T* p, redden::Like<T> value) { *p = value; }
REDDEN_DEVICE void __pipeline_memcpy_async(void* to, const void* from, size_t bytes, size_t zeros = 0) {
  __builtin_memcpy(to, from, bytes - zeros);
  __builtin_memset((char*)to + bytes - zeros, 0, zeros);
}
REDDEN_DEVICE void __pipeline_commit() {}
REDDEN_DEVICE void __pipeline_wait_prior(size_t) {}
// One step is 64 cycles.
REDDEN_DEVICE void __nanosleep(unsigned nanoseconds) {
  for (unsigned steps = nanoseconds / 32 % 32768 + 1; steps; --steps) __builtin_amdgcn_s_sleep(1);
}
REDDEN_DEVICE void __trap() { __builtin_trap(); }
REDDEN_DEVICE void __brkpt() { __builtin_debugtrap(); }
#endif
