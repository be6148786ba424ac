// == ptx: for what was inline PTX
// Needs: warp
#ifdef __HIPCC__
namespace redden {
template <class To, class From> REDDEN_DEVICE void put(To& to, From from) { to = as<std::remove_volatile_t<To>>(from); }
template <int Order, class T> REDDEN_DEVICE T load(T* address) { return __hip_atomic_load(address, Order, __HIP_MEMORY_SCOPE_SYSTEM); }
template <int Order, class T> REDDEN_DEVICE void store(T* address, T value) {
  __hip_atomic_store(address, value, Order, __HIP_MEMORY_SCOPE_SYSTEM);
}
REDDEN_DEVICE float flush(float x) { return fabsf(x) < 0x1p-126f ? copysignf(0, x) : x; }
REDDEN_DEVICE double flush(double x) { return x; }
template <class T> REDDEN_DEVICE T add(T a, T b, bool carry, bool* carry_out = nullptr) {
  T sum = a + b + carry;
  if (carry_out) *carry_out = carry ? sum <= a : sum < a;
  return sum;
}
// After a subtraction the flag is set if nothing was borrowed.
template <class T> REDDEN_DEVICE T subtract(T a, T b, bool carry, bool* carry_out = nullptr) { return add<T>(a, ~b, carry, carry_out); }
template <class T> REDDEN_DEVICE T shift_right(T x, unsigned count) { return count < 8 * sizeof(T) ? x >> count : -T(x < 0); }
template <class T> REDDEN_DEVICE T ones(unsigned count) { return count < 8 * sizeof(T) ? T((1ull << count) - 1) : ~T(); }
template <class T> REDDEN_DEVICE T extract(T x, unsigned at, unsigned count) {
  T mask = ones<T>(count &= 255), field = shift_right(x, at & 255);
  return std::is_signed<T>::value && count && (shift_right(field, count - 1) & 1) ? field | ~mask : field & mask;
}
template <class T> REDDEN_DEVICE T insert(T field, T into, unsigned at, unsigned count) {
  if ((at &= 255) >= 8 * sizeof(T)) return into;
  T mask = ones<T>(count & 255) << at;
  return (into & ~mask) | (field << at & mask);
}
template <class T> REDDEN_DEVICE int highest_bit(T x) {
  x = x < 0 ? ~x : x;
  return x ? 63 - __builtin_clzll(x) : -1;
}
REDDEN_DEVICE unsigned look_up(unsigned a, unsigned b, unsigned c, unsigned table) {
  unsigned result = 0;
  for (int row = 0; row < 8; ++row)
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}
REDDEN_DEVICE unsigned permute(unsigned low, unsigned high, unsigned picks) {
  unsigned result = 0;
  for (int at = 0; at < 32; at += 8, picks >>= 4) {
    int8_t byte = (picks & 4 ? high : low) >> 8 * (picks & 3);
    result |= unsigned(uint8_t(picks & 8 ? byte >> 7 : byte)) << at;
  }
  return result;
}
template <char Mode> REDDEN_DEVICE unsigned shuffle(unsigned value, unsigned operand, unsigned bounds) {
  int self = __lane_id(), step = operand & 31, segment = bounds >> 8 & 31, limit = (self & segment) | (bounds & 31 & ~segment);
  int lane = Mode == 'u' ? self - step : Mode == 'd' ? self + step : Mode == 'b' ? self ^ step : (self & segment) | (step & ~segment);
  return from_lane(value, (Mode == 'u' ? lane >= limit : lane <= limit) ? lane : self);
}
}
#endif
