// == rounding: arithmetic in each rounding mode, never fused with its neighbours
// Replaces: __{f,d}{add,sub,mul,div,rcp,sqrt}_r{n,z,u,d} __fma{,f}_r{n,z,u,d} __{frsqrt_rn,saturatef}
// Needs: basics
#ifdef __HIPCC__
namespace redden {
// The compiler would move arithmetic across a change of mode, so all three are one piece of assembly.
#ifdef __HIP_DEVICE_COMPILE__
#define REDDEN_IN_MODE(code, ...) \
  asm("s_waitcnt_depctr 0xfff\ns_round_mode %1\n" code "\ns_round_mode 0" : "=v"(a) : "n"(5 * mode), __VA_ARGS__)
#else
#define REDDEN_IN_MODE(code, ...)
#endif
#define REDDEN_OPERATIONS(T, Bits, suffix) \
  template <Mode mode> REDDEN_DEVICE T sum(T a, T b) { \
    _Pragma("clang fp contract(off)") if (mode == rn) return a + b; \
    REDDEN_IN_MODE("v_add_" suffix " %0, %2, %3", "v"(a), "v"(b)); \
    return a; \
  } \
  template <Mode mode> REDDEN_DEVICE T product(T a, T b) { \
    _Pragma("clang fp contract(off)") if (mode == rn) return a * b; \
    REDDEN_IN_MODE("v_mul_" suffix " %0, %2, %3", "v"(a), "v"(b)); \
    return a; \
  } \
  template <Mode mode> REDDEN_DEVICE T fused(T a, T b, T c) { \
    if (mode == rn) return fma(a, b, c); \
    REDDEN_IN_MODE("v_fma_" suffix " %0, %2, %3, %4", "v"(a), "v"(b), "v"(c)); \
    return a; \
  } \
  /* The remainders are taken of the mantissas, where they cannot underflow. */ \
  template <Mode mode> REDDEN_DEVICE T quotient(T a, T b) { \
    T nearest = a / b; \
    if (mode == rn || !isfinite(a) || !isfinite(b) || b == 0) return nearest; \
    int ea, eb; \
    T ma = frexp(a, &ea), mb = frexp(b, &eb), remainder = fma(ldexp(nearest, eb - ea), mb, -ma); \
    return as<T>(directed(as<Bits>(nearest), compare(b < 0 ? -remainder : remainder, T(0)), mode)); \
  } \
  template <Mode mode> REDDEN_DEVICE T root(T a) { \
    T nearest = __builtin_sqrt(a); \
    if (mode == rn || !(a > 0) || isinf(a)) return nearest; \
    int half = ilogb(a) >> 1; \
    T scaled = ldexp(nearest, -half); \
    return as<T>(directed(as<Bits>(nearest), compare(fma(scaled, scaled, -ldexp(a, -2 * half)), T(0)), mode)); \
  }
REDDEN_OPERATIONS(float, uint32_t, "f32")
REDDEN_OPERATIONS(double, uint64_t, "f64")
}
#define REDDEN_ROUNDED(T, letter, fma, mode) \
  REDDEN_DEVICE T __##letter##add_##mode(T a, T b) { return redden::sum<redden::mode>(a, b); } \
  REDDEN_DEVICE T __##letter##sub_##mode(T a, T b) { return redden::sum<redden::mode>(a, -b); } \
  REDDEN_DEVICE T __##letter##mul_##mode(T a, T b) { return redden::product<redden::mode>(a, b); } \
  REDDEN_DEVICE T __##letter##div_##mode(T a, T b) { return redden::quotient<redden::mode>(a, b); } \
  REDDEN_DEVICE T __##letter##rcp_##mode(T a) { return redden::quotient<redden::mode>(T(1), a); } \
  REDDEN_DEVICE T __##letter##sqrt_##mode(T a) { return redden::root<redden::mode>(a); } \
  REDDEN_DEVICE T __##fma##_##mode(T a, T b, T c) { return redden::fused<redden::mode>(a, b, c); }
#define REDDEN_MODE(mode) REDDEN_ROUNDED(float, f, fmaf, mode) REDDEN_ROUNDED(double, d, fma, mode)
REDDEN_MODE(rn) REDDEN_MODE(rz) REDDEN_MODE(ru) REDDEN_MODE(rd)
REDDEN_DEVICE float __frsqrt_rn(float a) { return 1 / __builtin_sqrt(double(a)); }
REDDEN_DEVICE float __saturatef(float a) { return a > 0 ? fminf(a, 1) : 0; }
#endif
