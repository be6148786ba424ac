// == undefined: casts of floats that are out of range, and shifts by the whole width, as NVIDIA's GPUs do them
// Serves: REDDEN_CAST REDDEN_SHIFT
// Extends: {,std::}{l,ll}{rint,round}{,f} {,std::}ilogb{,f} __fdividef
// Needs: basics
#if defined(__HIP_DEVICE_COMPILE__) && !defined(REDDEN_UNCLAMPED)
struct __half;
struct __hip_bfloat16;
namespace redden {
template <class T> using Bare = std::remove_cv_t<std::remove_reference_t<T>>;
template <class T> using IfScalar = std::enable_if_t<std::is_scalar<std::decay_t<T>>::value && !std::is_floating_point<T>::value, int>;
template <class T> using IfObject = std::enable_if_t<!std::is_scalar<std::decay_t<T>>::value, int>;
template <class T> using IsHalf = std::integral_constant<bool, std::is_same<T, __half>::value || std::is_same<T, __hip_bfloat16>::value>;
template <class To> struct Clamped {
  // Anything narrower is the low bits of a word.
  using Word = std::conditional_t<(sizeof(To) >= 4), To, std::conditional_t<std::is_signed<To>::value, int, unsigned>>;
  To value;
  template <class T, std::enable_if_t<std::is_floating_point<T>::value, int> = 0>
  __host__ __device__ constexpr Clamped(T x) : value(To(clamped<Word>(x))) {}
  template <class T, IfScalar<T> = 0> __host__ __device__ constexpr Clamped(T x) : value((To)x) {}
  template <class T, IfObject<T> = 0> __host__ __device__ constexpr Clamped(T&& x) : value(of(static_cast<T&&>(x), IsHalf<Bare<T>>())) {}
  template <class T> __host__ __device__ static constexpr To of(T&& x, std::false_type) { return (To) static_cast<T&&>(x); }
  template <class T> __host__ __device__ static To of(T&& x, std::true_type) { return clamped<To>(float(const_cast<const Bare<T>&>(x))); }
  __host__ __device__ constexpr operator To() const { return value; }
};
// A shift's count. To a class that has the operator, it is passed on as it came.
template <class N> struct Count { N count; };
template <class N, IfScalar<N> = 0> REDDEN_BOTH constexpr Count<N> count(N n) { return {n}; }
template <class N, std::enable_if_t<std::is_floating_point<N>::value, int> = 0> REDDEN_BOTH constexpr N count(N n) { return n; }
template <class N, IfObject<N> = 0> REDDEN_BOTH constexpr N&& count(N&& n) { return static_cast<N&&>(n); }
template <class T, class N, IfScalar<T> = 0> REDDEN_BOTH constexpr auto operator<<(T x, Count<N> n) -> decltype(x << n.count) {
  return unsigned(n.count) < 8 * sizeof(x << n.count) ? decltype(x << n.count)(std::make_unsigned_t<decltype(+x)>(x) << unsigned(n.count)) : 0;
}
template <class T, class N, IfScalar<T> = 0> REDDEN_BOTH constexpr auto operator>>(T x, Count<N> n) -> decltype(x >> n.count) {
  return unsigned(n.count) < 8 * sizeof(x >> n.count) ? x >> unsigned(n.count) : x >> (8 * sizeof(x >> n.count) - 1) >> 1;
}
#define REDDEN_SHIFTS(sign) \
  template <class T, class N, IfObject<T> = 0> REDDEN_BOTH constexpr decltype(auto) operator sign(T&& x, Count<N> n) { \
    return static_cast<T&&>(x) sign n.count; \
  } \
  template <class T, class N, IfObject<T> = 0> REDDEN_BOTH constexpr decltype(auto) operator sign##=(T&& x, Count<N> n) { \
    return static_cast<T&&>(x) sign##= n.count; \
  } \
  template <class T, class N, IfScalar<T> = 0> REDDEN_BOTH constexpr T& operator sign##=(T& x, Count<N> n) { \
    x = Bare<T>(x sign n); \
    return x; \
  }
REDDEN_SHIFTS(<<) REDDEN_SHIFTS(>>)
}
#define REDDEN_CAST(T) (T)(redden::Clamped<T>)
#define REDDEN_SHIFT(...) redden::count(__VA_ARGS__)
#define REDDEN_ROUNDED(name, To, round) \
  REDDEN_DEVICE To(name##f)(float x) REDDEN_PREFERRED { return redden::clamped<To>(round##f(x)); } \
  REDDEN_DEVICE To(name)(float x) REDDEN_PREFERRED { return redden::clamped<To>(round##f(x)); } \
  REDDEN_DEVICE To(name)(double x) REDDEN_PREFERRED { return redden::clamped<To>(round(x)); } \
  namespace std { using ::name; using ::name##f; }
REDDEN_ROUNDED(lrint, long, rint) REDDEN_ROUNDED(llrint, long long, rint)
REDDEN_ROUNDED(lround, long, round) REDDEN_ROUNDED(llround, long long, round)
REDDEN_DEVICE int(ilogbf)(float x) REDDEN_PREFERRED { return x != x || x == 0 ? INT32_MIN : __ocml_ilogb_f32(x); }
REDDEN_DEVICE int(ilogb)(float x) REDDEN_PREFERRED { return ilogbf(x); }
REDDEN_DEVICE int(ilogb)(double x) REDDEN_PREFERRED { return x != x || x == 0 ? INT32_MIN : __ocml_ilogb_f64(x); }
namespace std { using ::ilogb; using ::ilogbf; }
REDDEN_DEVICE float(__fdividef)(float x, float y) REDDEN_PREFERRED { return fabsf(y) > 0x1p126f ? x * copysignf(0, y) : x / y; }
#else
#define REDDEN_CAST(T) (T)
#define REDDEN_SHIFT(...) (__VA_ARGS__)
#endif
