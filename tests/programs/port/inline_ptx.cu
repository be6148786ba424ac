// Inline PTX of the kinds that a port rewrites in C++.
#include "table.cuh"

__device__ u32 sub_s32(u32 a, u32 b) { u32 d; asm("sub.s32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b)); return d; }
__device__ u32 mul_hi_s32(u32 a, u32 b) { u32 d; asm("mul.hi.s32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b)); return d; }
__device__ u32 mul_hi_u32(u32 a, u32 b) { u32 d; asm("mul.hi.u32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b)); return d; }
__device__ u32 min_s32(u32 a, u32 b) { u32 d; asm("min.s32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b)); return d; }
__device__ u32 shl_b32(u32 a, u32 b) { u32 d; asm("shl.b32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b)); return d; }
__device__ u32 shr_s32(u32 a, u32 b) { u32 d; asm("shr.s32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b)); return d; }
__device__ u32 shr_u32(u32 a, u32 b) { u32 d; asm("shr.u32 %0, %1, %2;" : "=r"(d) : "r"(a), "r"(b)); return d; }
__device__ u32 mad_hi_s32(u32 a, u32 b, u32 c) { u32 d; asm("mad.hi.s32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c)); return d; }
__device__ u32 bfe_s32(u32 a, u32 b, u32 c) { u32 d; asm("bfe.s32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c)); return d; }
__device__ u32 bfe_u32(u32 a, u32 b, u32 c) { u32 d; asm("bfe.u32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c)); return d; }
__device__ u32 prmt_b32(u32 a, u32 b, u32 c) { u32 d; asm("prmt.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c)); return d; }
__device__ u32 shf_l_clamp_b32(u32 a, u32 b, u32 c) { u32 d; asm("shf.l.clamp.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c)); return d; }
__device__ u32 shf_r_wrap_b32(u32 a, u32 b, u32 c) { u32 d; asm("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c)); return d; }
__device__ u32 dp4a_s32_s32(u32 a, u32 b, u32 c) { u32 d; asm("dp4a.s32.s32 %0, %1, %2, %3;" : "=r"(d) : "r"(a), "r"(b), "r"(c)); return d; }
__device__ u32 abs_s32(u32 a) { u32 d; asm("abs.s32 %0, %1;" : "=r"(d) : "r"(a)); return d; }
__device__ u32 brev_b32(u32 a) { u32 d; asm("brev.b32 %0, %1;" : "=r"(d) : "r"(a)); return d; }
__device__ u32 bfind_s32(u32 a) { u32 d; asm("bfind.s32 %0, %1;" : "=r"(d) : "r"(a)); return d; }
__device__ u32 clz_b32(u32 a) { u32 d; asm("clz.b32 %0, %1;" : "=r"(d) : "r"(a)); return d; }
__device__ u32 lop3_b32(u32 a, u32 b, u32 c) { u32 d; asm("lop3.b32 %0, %1, %2, %3, 0xca;" : "=r"(d) : "r"(a), "r"(b), "r"(c)); return d; }
__device__ u32 bfi_b32(u32 a, u32 b, u32 c) { u32 d; asm("bfi.b32 %0, %1, %2, %3, 9;" : "=r"(d) : "r"(a), "r"(b), "r"(c)); return d; }
__device__ u64 mul_wide_s32(u32 a, u32 b) { u64 d; asm("mul.wide.s32 %0, %1, %2;" : "=l"(d) : "r"(a), "r"(b)); return d; }
__device__ u64 mul_hi_u64(u64 l, u64 m) { u64 d; asm("mul.hi.u64 %0, %1, %2;" : "=l"(d) : "l"(l), "l"(m)); return d; }
__device__ u32 popc_b64(u64 l) { u32 d; asm("popc.b64 %0, %1;" : "=r"(d) : "l"(l)); return d; }
__device__ float fma_rm_f32(float x, float y, float z) { float d; asm("fma.rm.f32 %0, %1, %2, %3;" : "=f"(d) : "f"(x), "f"(y), "f"(z)); return d; }
__device__ float add_rz_ftz_f32(float x, float y) { float d; asm("add.rz.ftz.f32 %0, %1, %2;" : "=f"(d) : "f"(x), "f"(y)); return d; }
__device__ double div_rp_f64(double p, double q) { double d; asm("div.rp.f64 %0, %1, %2;" : "=d"(d) : "d"(p), "d"(q)); return d; }
__device__ float max_f32(float x, float y) { float d; asm("max.f32 %0, %1, %2;" : "=f"(d) : "f"(x), "f"(y)); return d; }
__device__ u32 cvt_rni_s32_f32(float x) { u32 d; asm("cvt.rni.s32.f32 %0, %1;" : "=r"(d) : "f"(x)); return d; }
__device__ float cvt_rz_f32_u64(u64 l) { float d; asm("cvt.rz.f32.u64 %0, %1;" : "=f"(d) : "l"(l)); return d; }
__device__ u64 cvt_s64_s32(u32 a) { u64 d; asm("cvt.s64.s32 %0, %1;" : "=l"(d) : "r"(a)); return d; }
__device__ u32 shfl_sync_up_b32(u32 a, u32 b) { u32 d; asm("shfl.sync.up.b32 %0, %1, %2, 0x1800, -1;" : "=r"(d) : "r"(a), "r"(b)); return d; }
__device__ u32 shfl_sync_bfly_b32(u32 a, u32 b) { u32 d; asm("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=r"(d) : "r"(a), "r"(b)); return d; }
__device__ u32 lanes_below() { u32 d; asm("mov.u32 %0, %%lanemask_lt;" : "=r"(d)); return d; }
__device__ u64 pack(u32 a, u32 b) { u64 d; asm("mov.b64 %0, {%1, %2};" : "=l"(d) : "r"(a), "r"(b)); return d; }
__device__ float float_bits(u32 a) { float d; asm("mov.b32 %0, %1;" : "=f"(d) : "r"(a)); return d; }
__device__ u32 carry(u32 a, u32 b, u32 c) { u32 d; asm("{ .reg .u32 t; add.cc.u32 t, %1, %2; addc.u32 %0, %3, 0; }" : "=r"(d) : "r"(a), "r"(b), "r"(c)); return d; }
__device__ u32 borrow(u32 a, u32 b, u32 c) { u32 d; asm("{ .reg .u32 t; sub.cc.u32 t, %1, %2; subc.u32 %0, %3, t; }" : "=r"(d) : "r"(a), "r"(b), "r"(c)); return d; }
__device__ u32 guarded(u32 a, u32 b, u32 c) { u32 d; asm("{ .reg .pred p; setp.lt.s32 p, %1, %2; selp.b32 %0, %1, %3, p; @!p add.u32 %0, %0, 7; }" : "=r"(d) : "r"(a), "r"(b), "r"(c)); return d; }
__device__ u32 unpack(u64 l) { u32 d; asm("{ .reg .b32 lo, hi; mov.b64 {lo, hi}, %1; sub.u32 %0, hi, lo; }" : "=r"(d) : "l"(l)); return d; }
__device__ u64 stored(u64* place, u32 a, u32 b) {
  u64 d;
  asm volatile("st.global.v2.u32 [%0], {%1, %2};" :: "l"(place), "r"(a), "r"(b) : "memory");
  asm volatile("membar.gl;\n\t"
               "ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(d) : "l"(place) : "memory");
  return d;
}

#define STATEMENTS(R) \
  R(sub_s32(a, b)) R(mul_hi_s32(a, b)) R(mul_hi_u32(a, b)) R(min_s32(a, b)) R(shl_b32(a, b)) R(shr_s32(a, b)) \
  R(shr_u32(a, b)) R(mad_hi_s32(a, b, c)) R(bfe_s32(a, b, c)) R(bfe_u32(a, b, c)) R(prmt_b32(a, b, c)) \
  R(shf_l_clamp_b32(a, b, c)) R(shf_r_wrap_b32(a, b, c)) R(dp4a_s32_s32(a, b, c)) R(abs_s32(a)) R(brev_b32(a)) \
  R(bfind_s32(a)) R(clz_b32(a)) R(lop3_b32(a, b, c)) R(bfi_b32(a, b, c)) R(mul_wide_s32(a, b)) R(mul_hi_u64(l, m)) \
  R(popc_b64(l)) R(fma_rm_f32(x, y, z)) R(add_rz_ftz_f32(x, y)) R(div_rp_f64(p, q)) R(max_f32(x, y)) R(cvt_rni_s32_f32(x)) \
  R(cvt_rz_f32_u64(l)) R(cvt_s64_s32(a)) R(shfl_sync_up_b32(a, b)) R(shfl_sync_bfly_b32(a, b)) R(lanes_below()) R(pack(a, b)) \
  R(float_bits(a)) R(carry(a, b, c)) R(borrow(a, b, c)) R(guarded(a, b, c)) R(unpack(l)) R(stored(out, a, b))
ROWS(statements, STATEMENTS)

int main() { RUN(statements) }
