// == integers: intrinsics that HIP lacks, gives an unsigned result, or lets overflow
// Replaces: __{popc,ffs}{,ll} __{rhadd,uhadd,urhadd,sad,umul24,byte_perm,fns,dp4a,dp2a_lo,dp2a_hi}
// Needs: basics
#ifdef __HIPCC__
REDDEN_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
REDDEN_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
REDDEN_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
REDDEN_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
REDDEN_DEVICE int __rhadd(int a, int b) { return (a | b) - ((a ^ b) >> 1); }
REDDEN_DEVICE unsigned __uhadd(unsigned a, unsigned b) { return (a & b) + ((a ^ b) >> 1); }
REDDEN_DEVICE unsigned __urhadd(unsigned a, unsigned b) { return (a | b) - ((a ^ b) >> 1); }
REDDEN_DEVICE unsigned __sad(int a, int b, unsigned sum) { return sum + (a > b ? unsigned(a) - b : unsigned(b) - a); }
REDDEN_DEVICE unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
REDDEN_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned picks) {
  return __builtin_amdgcn_perm(high, low, (picks & 7) | (picks & 0x70) << 4 | (picks & 0x700) << 8 | (picks & 0x7000) << 12);
}
REDDEN_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  if (offset == 0) return base < 32 && (mask >> base & 1) ? base : ~0u;
  for (int step = offset > 0 ? 1 : -1; base < 32; base += step)
    if ((mask >> base & 1) && (offset -= step) == 0) return base;
  return ~0u;
}
REDDEN_DEVICE int __dp4a(char4 a, char4 b, int sum) { return amd_mixed_dot(a, b, sum, false); }
REDDEN_DEVICE unsigned __dp4a(uchar4 a, uchar4 b, unsigned sum) { return amd_mixed_dot(a, b, sum, false); }
REDDEN_DEVICE int __dp4a(int a, int b, int sum) { return __dp4a(redden::as<char4>(a), redden::as<char4>(b), sum); }
REDDEN_DEVICE unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  return __dp4a(redden::as<uchar4>(a), redden::as<uchar4>(b), sum);
}
#define REDDEN_DP2A(name, Word, Halves, Bytes, first, second) \
  REDDEN_DEVICE Word name(Halves a, Bytes b, Word sum) { return unsigned(sum) + a.x * b.first + a.y * b.second; } \
  REDDEN_DEVICE Word name(Word a, Word b, Word sum) { return name(redden::as<Halves>(a), redden::as<Bytes>(b), sum); }
REDDEN_DP2A(__dp2a_lo, int, short2, char4, x, y)
REDDEN_DP2A(__dp2a_hi, int, short2, char4, z, w)
REDDEN_DP2A(__dp2a_lo, unsigned, ushort2, uchar4, x, y)
REDDEN_DP2A(__dp2a_hi, unsigned, ushort2, uchar4, z, w)
#endif
