// == video: arithmetic on the bytes or halves of a word
// Serves: __v{abs,absss,neg,negss,add,addss,addus,sub,subss,subus,haddu}{2,4} __v{absdiff,avg,max,min,sad}{s,u}{2,4}
// Serves: __v{cmp,set}{eq,ne,ges,geu,gts,gtu,les,leu,lts,ltu}{2,4}
// Needs: basics
#ifdef __HIPCC__
namespace redden {
template <class Lane, class Function> REDDEN_DEVICE unsigned lanewise(unsigned a, unsigned b, Function function) {
  unsigned result = 0;
#pragma unroll
  for (int at = 0; at < 32; at += 8 * sizeof(Lane))
    result |= unsigned(std::make_unsigned_t<Lane>(function(int(Lane(a >> at)), int(Lane(b >> at)), Lane()))) << at;
  return result;
}
template <class Lane> REDDEN_DEVICE int clamped(int x, Lane) {
  constexpr int low = (std::numeric_limits<Lane>::min)(), high = (std::numeric_limits<Lane>::max)();
  return x < low ? low : x > high ? high : x;
}
}
#define REDDEN_LANES(name, Lane, value) \
  REDDEN_DEVICE unsigned name(unsigned x, unsigned y = 0) { \
    return redden::lanewise<Lane>(x, y, [](int a, int b, Lane lane) { return (void)b, (void)lane, value; }); \
  }
#define REDDEN_SIGNED(name, value) REDDEN_LANES(__v##name##2, int16_t, value) REDDEN_LANES(__v##name##4, int8_t, value)
#define REDDEN_UNSIGNED(name, value) REDDEN_LANES(__v##name##2, uint16_t, value) REDDEN_LANES(__v##name##4, uint8_t, value)
#define REDDEN_EITHER(name, value) REDDEN_SIGNED(name##s, value) REDDEN_UNSIGNED(name##u, value)
#define REDDEN_ORDER(name, test) REDDEN_EITHER(set##name, int(test)) REDDEN_EITHER(cmp##name, -int(test))
REDDEN_SIGNED(abs, a < 0 ? -a : a)
REDDEN_SIGNED(absss, redden::clamped(a < 0 ? -a : a, lane))
REDDEN_SIGNED(neg, -a)
REDDEN_SIGNED(negss, redden::clamped(-a, lane))
REDDEN_UNSIGNED(add, a + b)
REDDEN_UNSIGNED(sub, a - b)
REDDEN_SIGNED(addss, redden::clamped(a + b, lane))
REDDEN_SIGNED(subss, redden::clamped(a - b, lane))
REDDEN_UNSIGNED(addus, redden::clamped(a + b, lane))
REDDEN_UNSIGNED(subus, redden::clamped(a - b, lane))
REDDEN_UNSIGNED(haddu, (a + b) >> 1)
REDDEN_EITHER(avg, (a + b + (a + b >= 0)) >> 1)
REDDEN_EITHER(absdiff, a > b ? a - b : b - a)
REDDEN_EITHER(max, a > b ? a : b)
REDDEN_EITHER(min, a < b ? a : b)
REDDEN_UNSIGNED(seteq, int(a == b))
REDDEN_UNSIGNED(setne, int(a != b))
REDDEN_UNSIGNED(cmpeq, -int(a == b))
REDDEN_UNSIGNED(cmpne, -int(a != b))
REDDEN_ORDER(ge, a >= b)
REDDEN_ORDER(gt, a > b)
REDDEN_ORDER(le, a <= b)
REDDEN_ORDER(lt, a < b)
REDDEN_DEVICE unsigned __vsadu2(unsigned a, unsigned b) { return __builtin_amdgcn_sad_u16(a, b, 0); }
REDDEN_DEVICE unsigned __vsadu4(unsigned a, unsigned b) { return __builtin_amdgcn_sad_u8(a, b, 0); }
REDDEN_DEVICE unsigned __vsads2(unsigned a, unsigned b) { return __vsadu2(a ^ 0x80008000, b ^ 0x80008000); }
REDDEN_DEVICE unsigned __vsads4(unsigned a, unsigned b) { return __vsadu4(a ^ 0x80808080, b ^ 0x80808080); }
#endif
