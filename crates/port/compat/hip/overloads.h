// == overloads: HIP would work out pow(float, int) as a float, and the rest of these as doubles
// Extends: {,std::}pow rsqrt rcbrt exp10 sincos {sin,cos,sincos}pi erf{inv,cinv,cx} normcdf{,inv} {j,y}{0,1,n} cyl_bessel_i{0,1}
// Needs: basics
#ifdef __HIPCC__
// A double holds the square exactly.
REDDEN_DEVICE double(pow)(float x, int n) REDDEN_PREFERRED {
  return n == 2 ? double(x) * x : (pow)(double(x), n);
}
namespace std { using ::pow; }
// As templates, the rest give way to the program's own overloads, and to any that HIP gains.
namespace redden { template <class T> using Single = std::enable_if_t<std::is_same<T, float>::value, T>; }
#define REDDEN_SINGLE(where, name) template <class T> REDDEN_##where redden::Single<T>(name)(T x) { return name##f(x); }
REDDEN_SINGLE(DEVICE, rsqrt) REDDEN_SINGLE(DEVICE, rcbrt) REDDEN_SINGLE(DEVICE, sinpi) REDDEN_SINGLE(DEVICE, cospi)
REDDEN_SINGLE(DEVICE, erfinv) REDDEN_SINGLE(DEVICE, erfcinv) REDDEN_SINGLE(DEVICE, erfcx)
REDDEN_SINGLE(DEVICE, normcdf) REDDEN_SINGLE(DEVICE, normcdfinv)
REDDEN_SINGLE(DEVICE, cyl_bessel_i0) REDDEN_SINGLE(DEVICE, cyl_bessel_i1)
REDDEN_SINGLE(BOTH, exp10) REDDEN_SINGLE(BOTH, j0) REDDEN_SINGLE(BOTH, j1) REDDEN_SINGLE(BOTH, y0) REDDEN_SINGLE(BOTH, y1)
template <class T> REDDEN_BOTH redden::Single<T>(jn)(int n, T x) { return jnf(n, x); }
template <class T> REDDEN_BOTH redden::Single<T>(yn)(int n, T x) { return ynf(n, x); }
template <int = 0> REDDEN_BOTH void(sincos)(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
template <int = 0> REDDEN_DEVICE void(sincospi)(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }
#endif
