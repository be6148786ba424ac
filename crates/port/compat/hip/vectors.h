// == vectors: CUDA's vector types in place of HIP's, which have operators, other alignments, and fill {x} with x
#if defined(__cplusplus) && defined(REDDEN_FOR_HIP)
#ifdef HIP_INCLUDE_HIP_AMD_DETAIL_HIP_VECTOR_TYPES_H
#error "redden_hip.h must be included before HIP's own headers, so that they take its vector types."
#endif
#define HIP_INCLUDE_HIP_AMD_DETAIL_HIP_VECTOR_TYPES_H
#include <array>
#include <iosfwd>
#include <type_traits>
#include <hip/hip_common.h>
#include <hip/amd_detail/host_defines.h>
#define __HOST_DEVICE__ __host__ __device__
#pragma GCC diagnostic ignored "-Wmissing-braces"
// Code that was written for HIP counts on its operators. These convert an operand, so the program's own are better matches.
namespace redden {
template <class Vector, class T> struct Operand {
  T parts[4];
  __host__ __device__ Operand(const Vector& vector) { __builtin_memcpy(parts, &vector, sizeof vector); }
  template <class U, std::enable_if_t<std::is_arithmetic<U>::value, int> = 0>
  __host__ __device__ Operand(U each) : parts{T(each), T(each), T(each), T(each)} {}
};
template <class Vector> struct Target {
  Vector* vector;
  __host__ __device__ Target(Vector& vector) : vector(&vector) {}
};
}
#define REDDEN_OPERATOR(sign, count) \
  friend __host__ __device__ HIP_vector_type operator sign(Operand a, Operand b) { \
    HIP_vector_type result; \
    for (int i = 0; i < count; ++i) a.parts[i] sign##= b.parts[i]; \
    __builtin_memcpy(&result, a.parts, sizeof result); \
    return result; \
  } \
  friend __host__ __device__ HIP_vector_type& operator sign##=(redden::Target<HIP_vector_type> a, Operand b) { \
    return *a.vector = Operand(*a.vector) sign b; \
  }
#define REDDEN_MEMBERS(count) \
  using value_type = T; \
  using Operand = redden::Operand<HIP_vector_type, T>; \
  REDDEN_OPERATOR(+, count) REDDEN_OPERATOR(-, count) REDDEN_OPERATOR(*, count) REDDEN_OPERATOR(/, count) \
  friend __host__ __device__ bool operator==(Operand a, Operand b) { \
    for (int i = 0; i < count; ++i) if (a.parts[i] != b.parts[i]) return false; \
    return true; \
  } \
  friend __host__ __device__ bool operator!=(Operand a, Operand b) { return !(a == b); }
struct dim3;
// The name is HIP's, so that a library that takes a float2 links. HIP's functions read `data`.
template <class T, unsigned Count> struct HIP_vector_type;
template <class T> struct HIP_vector_type<T, 1> { REDDEN_MEMBERS(1) T x; };
template <class T> struct HIP_vector_type<T, 3> {
  REDDEN_MEMBERS(3)
  T x, y, z;
  template <class To, std::enable_if_t<std::is_same<To, dim3>::value && std::is_same<T, unsigned>::value, int> = 0>
  __host__ __device__ constexpr operator To() const { return {x, y, z}; }
};
#ifdef __clang__
#define REDDEN_NATIVE(count, bytes) typedef T Native_vec_ __attribute__((ext_vector_type(count), aligned(bytes)));
#else
#define REDDEN_NATIVE(count, bytes) typedef T Native_vec_[count];
#endif
template <class T> struct alignas(2 * sizeof(T)) HIP_vector_type<T, 2> {
  REDDEN_MEMBERS(2)
  REDDEN_NATIVE(2, 2 * sizeof(T))
  __extension__ union { struct { T x, y; }; Native_vec_ data; };
};
template <class T> struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) HIP_vector_type<T, 4> {
  REDDEN_MEMBERS(4)
  REDDEN_NATIVE(4, sizeof(T) < 4 ? 4 * sizeof(T) : 16)
  __extension__ union { struct { T x, y, z, w; }; Native_vec_ data; };
};
template <class T, unsigned Count, class U, unsigned Given>
REDDEN_BOTH HIP_vector_type<T, Count> __hipMapVector(const HIP_vector_type<U, Given>& from) {
  HIP_vector_type<T, Count> to = {};
  for (unsigned i = 0; i < Count && i < Given; ++i) (&to.x)[i] = T((&from.x)[i]);
  return to;
}
template <class T, unsigned Count> using HIP_vector_base = HIP_vector_type<T, Count>;
template <class T, unsigned Count> REDDEN_BOTH auto get_native_vector(HIP_vector_type<T, Count>& of) -> decltype((of.data)) {
  return of.data;
}
template <class T, unsigned Count> REDDEN_BOTH auto get_native_vector(const HIP_vector_type<T, Count>& of) -> decltype((of.data)) {
  return of.data;
}
#define REDDEN_VECTORS(name, T) \
  using name##1 = HIP_vector_type<T, 1>; using name##2 = HIP_vector_type<T, 2>; \
  using name##3 = HIP_vector_type<T, 3>; using name##4 = HIP_vector_type<T, 4>; \
  static REDDEN_BOTH constexpr name##1 make_##name##1(T x) { return {x}; } \
  static REDDEN_BOTH constexpr name##2 make_##name##2(T x, T y) { return {x, y}; } \
  static REDDEN_BOTH constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  static REDDEN_BOTH constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
#define REDDEN_WIDE_VECTORS(name, T) \
  REDDEN_VECTORS(name, T) \
  using name##4_16a = name##4; \
  struct alignas(32) name##4_32a { T x, y, z, w; }; \
  static REDDEN_BOTH constexpr name##4_16a make_##name##4_16a(T x, T y, T z, T w) { return {x, y, z, w}; } \
  static REDDEN_BOTH constexpr name##4_32a make_##name##4_32a(T x, T y, T z, T w) { return {x, y, z, w}; }
REDDEN_VECTORS(char, char) REDDEN_VECTORS(uchar, unsigned char) REDDEN_VECTORS(short, short) REDDEN_VECTORS(ushort, unsigned short)
REDDEN_VECTORS(int, int) REDDEN_VECTORS(uint, unsigned) REDDEN_VECTORS(float, float) REDDEN_WIDE_VECTORS(double, double)
REDDEN_WIDE_VECTORS(long, long) REDDEN_WIDE_VECTORS(ulong, unsigned long)
REDDEN_WIDE_VECTORS(longlong, long long) REDDEN_WIDE_VECTORS(ulonglong, unsigned long long)
#ifdef __HIPCC__
// HIP's headers call constructors, which CUDA's types do not have.
#define float2(...) make_float2(__VA_ARGS__)
#define float4(...) make_float4(__VA_ARGS__)
#define int2(...) make_int2(__VA_ARGS__)
#define int4(...) make_int4(__VA_ARGS__)
#include <hip/hip_runtime.h>
#undef float2
#undef float4
#undef int2
#undef int4
#endif
#endif
