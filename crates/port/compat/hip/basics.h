// == basics: for the sections below
#ifdef __HIPCC__
#include <cstdint>
#include <limits>
#include <type_traits>
namespace redden {
// The same bits, or for another size the same value.
template <class To, class From> REDDEN_BOTH std::enable_if_t<sizeof(To) == sizeof(From), To> as(From from) {
  To to;
  __builtin_memcpy((void*)&to, (const void*)&from, sizeof to);
  return to;
}
template <class To, class From> REDDEN_BOTH std::enable_if_t<sizeof(To) != sizeof(From), To> as(From from) {
  return (To)from;
}
template <class T> struct Same { using Type = T; };
// A parameter that takes its type from another.
template <class T> using Like = typename Same<T>::Type;
enum Mode { rn, ru, rd, rz };
// Turns the nearest value into the one that `mode` wants. `excess` has the sign of nearest minus exact.
template <class Bits> REDDEN_BOTH Bits directed(Bits nearest, int excess, Mode mode) {
  bool negative = nearest >> (8 * sizeof(Bits) - 1), too_far = negative ? excess < 0 : excess > 0;
  bool wants_far = mode == (negative ? rd : ru);
  return mode == rn || excess == 0 || too_far == wants_far ? nearest : Bits(wants_far ? nearest + 1 : nearest - 1);
}
template <class To, class From> REDDEN_BOTH constexpr To clamped(From x) {
  using Limits = std::numeric_limits<To>;
  return x != x ? (sizeof(To) < 8 && sizeof(From) < 8 ? 0 : To(1ull << (8 * sizeof(To) - 1)))
       : x <= From((Limits::min)()) ? (Limits::min)() : x >= From((Limits::max)()) ? (Limits::max)() : To(x);
}
template <class T> REDDEN_BOTH int compare(T a, T b) { return (a > b) - (a < b); }
}
#endif
