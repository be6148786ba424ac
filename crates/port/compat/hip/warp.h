// == warp: the functions with masks of 32 bits. The lanes of a mask must come to a call together.
// Replaces: __shfl{,_up,_down,_xor}_sync __{ballot,any,all,uni,match_any,match_all}_sync __{activemask,syncwarp}
// Replaces: __reduce_{add,min,max,and,or,xor}_sync
// Needs: basics
#ifdef __HIPCC__
#if defined(__GFX8__) || defined(__GFX9__)
#error "This code counts on warps of 32 lanes, and this GPU has waves of 64."
#endif
// A lane that is not read need not have set its value.
#define REDDEN_UNSET __attribute__((maybe_undef))
namespace redden {
template <class T> REDDEN_DEVICE T from_lane(T value, unsigned lane) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, (const void*)&value, sizeof value);
  for (int& word : words) word = __builtin_amdgcn_ds_bpermute(lane << 2, word);
  __builtin_memcpy((void*)&value, words, sizeof value);
  return value;
}
// Every lane goes round these loops equally often, so that the compiler cannot part them.
template <class T, class Function> REDDEN_DEVICE T reduce(unsigned mask, T value, Function function) {
  if (unsigned(__ballot(mask == ~0u)) == ~0u) {
    for (unsigned step = 1; step < 32; step *= 2) value = function(value, from_lane(value, __lane_id() ^ step));
    return from_lane(value, 0);
  }
  T total = value;
  for (unsigned left = __ballot(true), seen = 0; left; seen |= left & -left, left &= left - 1) {
    T other = from_lane(value, __builtin_ctz(left));
    if (mask & left & -left) total = mask & seen ? function(total, other) : other;
  }
  return total;
}
}
REDDEN_DEVICE unsigned __activemask() { return __ballot(true); }
REDDEN_DEVICE unsigned __ballot_sync(unsigned mask, int test) { return __ballot(test) & mask; }
REDDEN_DEVICE int __any_sync(unsigned mask, int test) { return __ballot_sync(mask, test) != 0; }
REDDEN_DEVICE int __all_sync(unsigned mask, int test) { return __ballot_sync(mask, !test) == 0; }
REDDEN_DEVICE int __uni_sync(unsigned mask, int test) { return int(!__any_sync(mask, test)) | __all_sync(mask, test); }
REDDEN_DEVICE void __syncwarp(unsigned = ~0u) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
template <class T> REDDEN_DEVICE T __shfl_sync(unsigned, REDDEN_UNSET T value, int lane, int width = 32) {
  return redden::from_lane(value, (__lane_id() & -width) | (lane & (width - 1)));
}
template <class T> REDDEN_DEVICE T __shfl_up_sync(unsigned, REDDEN_UNSET T value, unsigned delta, int width = 32) {
  unsigned self = __lane_id();
  return redden::from_lane(value, (self & (width - 1)) >= delta % 32 ? self - delta % 32 : self);
}
template <class T> REDDEN_DEVICE T __shfl_down_sync(unsigned, REDDEN_UNSET T value, unsigned delta, int width = 32) {
  unsigned self = __lane_id();
  return redden::from_lane(value, (self & (width - 1)) + delta % 32 < unsigned(width) ? self + delta % 32 : self);
}
template <class T> REDDEN_DEVICE T __shfl_xor_sync(unsigned, REDDEN_UNSET T value, int flips, int width = 32) {
  unsigned self = __lane_id(), other = self ^ (flips & 31);
  return redden::from_lane(value, other <= (self | (width - 1)) ? other : self);
}
template <class T> REDDEN_DEVICE unsigned __match_any_sync(unsigned mask, T value) {
  auto key = redden::as<std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>(+value);
  unsigned peers = 0;
  for (unsigned left = __ballot(true); left;) {
    unsigned group = __ballot(key == redden::from_lane(key, __builtin_ctz(left)));
    peers |= group >> __lane_id() & 1 ? group : 0;
    left &= ~group;
  }
  return peers & mask;
}
template <class T> REDDEN_DEVICE unsigned __match_all_sync(unsigned mask, T value, int* same) {
  unsigned peers = __match_any_sync(mask, value);
  *same = peers == __ballot_sync(mask, true);
  return *same ? peers : 0;
}
#define REDDEN_REDUCE(name, T, combined) \
  REDDEN_DEVICE T __reduce_##name##_sync(unsigned mask, T value) { \
    return redden::reduce(mask, value, [](T a, T b) { return T(combined); }); \
  }
REDDEN_REDUCE(add, int, unsigned(a) + b) REDDEN_REDUCE(min, int, a < b ? a : b) REDDEN_REDUCE(max, int, a > b ? a : b)
REDDEN_REDUCE(add, unsigned, a + b) REDDEN_REDUCE(min, unsigned, a < b ? a : b) REDDEN_REDUCE(max, unsigned, a > b ? a : b)
REDDEN_REDUCE(and, unsigned, a & b) REDDEN_REDUCE(or, unsigned, a | b) REDDEN_REDUCE(xor, unsigned, a ^ b)
#endif
