// == half_conversions: to and from half and bfloat16 in each rounding mode, which HIP ignores
// Replaces: __{half,bfloat16}2{short,ushort,int,uint,ll,ull}_r{n,z,u,d} __{half,bfloat16}2{char,uchar}_rz
// Replaces: __{short,ushort,int,uint,ll,ull,float}2{half,bfloat16}_r{n,z,u,d} __double2{half,bfloat16}
// Needs: conversions half
#ifdef __HIPCC__
namespace redden {
// Rounded to odd, so that rounding it again is as good as rounding once.
REDDEN_BOTH float odd(float x) { return x; }
REDDEN_BOTH float odd(double x) {
  int excess = compare(double(float(x)), x);
  return as<float>(directed(as<uint32_t>(float(x)), excess, rz) | (excess != 0));
}
REDDEN_BOTH float odd(unsigned long long x) { return odd(double(x >> 53 ? (x & ~0x7ffull) | (x & 0x7ff ? 0x800 : 0) : x)); }
REDDEN_BOTH float odd(long long x) { return x < 0 ? -odd(0ull - x) : odd(0ull + x); }
REDDEN_BOTH float odd(int x) { return x > -(1 << 24) && x < 1 << 24 ? float(x) : odd(double(x)); }
REDDEN_BOTH float odd(unsigned x) { return x < 1 << 24 ? float(x) : odd(double(x)); }
template <class T> REDDEN_BOTH T narrowed(float x, Mode mode) {
  T nearest = like(T(), x);
  return as<T>(directed(as<uint16_t>(nearest), compare(wide(nearest), x), mode));
}
}
#define REDDEN_NARROW(name, From, mode) \
  REDDEN_BOTH __half __##name##2half_##mode(From x) { return redden::narrowed<__half>(redden::odd(x), redden::mode); } \
  REDDEN_BOTH redden::Bfloat __##name##2bfloat16_##mode(From x) { \
    return redden::narrowed<redden::Bfloat>(redden::odd(x), redden::mode); \
  }
#define REDDEN_WIDEN(name, To, mode) \
  REDDEN_DEVICE To __half2##name##_##mode(__half x) { return redden::to_integer<To>(redden::wide(x), redden::mode); } \
  REDDEN_DEVICE To __bfloat162##name##_##mode(redden::Bfloat x) { return redden::to_integer<To>(redden::wide(x), redden::mode); }
#define REDDEN_BOTH_WAYS(name, T) REDDEN_EACH_MODE(REDDEN_NARROW, name, T) REDDEN_EACH_MODE(REDDEN_WIDEN, name, T)
REDDEN_BOTH_WAYS(short, short) REDDEN_BOTH_WAYS(ushort, unsigned short)
REDDEN_BOTH_WAYS(int, int) REDDEN_BOTH_WAYS(uint, unsigned)
REDDEN_BOTH_WAYS(ll, long long) REDDEN_BOTH_WAYS(ull, unsigned long long)
REDDEN_WIDEN(char, signed char, rz) REDDEN_WIDEN(uchar, unsigned char, rz)
REDDEN_EACH_MODE(REDDEN_NARROW, float, float)
REDDEN_BOTH __half __double2half(double x) { return __float2half_rn(redden::odd(x)); }
REDDEN_BOTH redden::Bfloat __double2bfloat16(double x) { return __float2bfloat16_rn(redden::odd(x)); }
#endif
