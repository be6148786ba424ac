// == minmax: HIP would compare mixed integers as doubles, and on the host make everything an int
// Extends: min max
// Serves: {u,ll,ull}{min,max}
// Needs: basics
#ifdef __HIPCC__
namespace redden {
template <class A, class B>
using Common = std::enable_if_t<std::is_arithmetic<A>::value && std::is_arithmetic<B>::value, decltype(A() + B())>;
}
#define REDDEN_MIXED(name, better, A, B, ...) \
  template <__VA_ARGS__> REDDEN_BOTH redden::Common<A, B>(name)(A a, B b) { \
    redden::Common<A, B> x = a, y = b; \
    return y better x || x != x ? y : x; \
  }
// All but the first are there to be more specific than HIP's template.
#define REDDEN_EXTREME(name, better) \
  REDDEN_MIXED(name, better, A, B, class A, class B) \
  REDDEN_MIXED(name, better, A, int, class A) REDDEN_MIXED(name, better, int, B, class B) \
  REDDEN_MIXED(name, better, long, unsigned long, int = 0) REDDEN_MIXED(name, better, unsigned long, long, int = 0) \
  REDDEN_MIXED(name, better, long long, unsigned long long, int = 0) \
  REDDEN_MIXED(name, better, unsigned long long, long long, int = 0) \
  template <int = 0> REDDEN_BOTH unsigned u##name(unsigned a, unsigned b) { return b better a ? b : a; } \
  template <int = 0> REDDEN_BOTH long long ll##name(long long a, long long b) { return b better a ? b : a; } \
  template <int = 0> REDDEN_BOTH unsigned long long ull##name(unsigned long long a, unsigned long long b) { \
    return b better a ? b : a; \
  }
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
REDDEN_EXTREME(min, <)
REDDEN_EXTREME(max, >)
#pragma pop_macro("min")
#pragma pop_macro("max")
#endif
