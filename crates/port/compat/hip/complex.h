// == complex: HIP's magnitudes and quotients square their operands, and so overflow or vanish long before CUDA's
// Replaces: hipC{abs,div}{,f}
#if defined(__cplusplus) && defined(REDDEN_FOR_HIP)
#include <math.h>
#include <hip/hip_complex.h>
REDDEN_BOTH float hipCabsf(hipFloatComplex z) { return hypotf(z.x, z.y); }
REDDEN_BOTH double hipCabs(hipDoubleComplex z) { return hypot(z.x, z.y); }
#define REDDEN_QUOTIENT(name, Complex) \
  REDDEN_BOTH Complex name(Complex p, Complex q) { \
    const auto scale = 1 / ((q.x < 0 ? -q.x : q.x) + (q.y < 0 ? -q.y : q.y)); \
    p.x *= scale, p.y *= scale, q.x *= scale, q.y *= scale; \
    const auto inverse = 1 / (q.x * q.x + q.y * q.y); \
    return {(p.x * q.x + p.y * q.y) * inverse, (p.y * q.x - p.x * q.y) * inverse}; \
  }
REDDEN_QUOTIENT(hipCdivf, hipFloatComplex) REDDEN_QUOTIENT(hipCdiv, hipDoubleComplex)
#endif
