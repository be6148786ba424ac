// == conversions: from floats to integers, which saturate in CUDA and are undefined out of range in HIP
// Replaces: __{float,double}2{int,uint,ll,ull}_r{n,z,u,d}
// Needs: basics
#ifdef __HIPCC__
namespace redden {
template <class To, class From> REDDEN_DEVICE To to_integer(From x, Mode mode) {
  return clamped<To>(mode == rn ? rint(x) : mode == ru ? ceil(x) : mode == rd ? floor(x) : x);
}
}
#define REDDEN_TO_INTEGER(name, To, mode) \
  REDDEN_DEVICE To __float2##name##_##mode(float x) { return redden::to_integer<To>(x, redden::mode); } \
  REDDEN_DEVICE To __double2##name##_##mode(double x) { return redden::to_integer<To>(x, redden::mode); }
#define REDDEN_EACH_MODE(macro, ...) macro(__VA_ARGS__, rn) macro(__VA_ARGS__, rz) macro(__VA_ARGS__, ru) macro(__VA_ARGS__, rd)
REDDEN_EACH_MODE(REDDEN_TO_INTEGER, int, int)
REDDEN_EACH_MODE(REDDEN_TO_INTEGER, uint, unsigned)
REDDEN_EACH_MODE(REDDEN_TO_INTEGER, ll, long long)
REDDEN_EACH_MODE(REDDEN_TO_INTEGER, ull, unsigned long long)
#endif
