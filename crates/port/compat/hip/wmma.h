// == wmma: nvcuda::wmma, by RDNA3's matrix instructions where they have the shape and type
// Serves: nvcuda wmma::{fragment,matrix_a,matrix_b,accumulator,row_major,col_major,layout_t,mem_row_major,mem_col_major}
// Serves: wmma::{precision,fill_fragment,load_matrix_sync,store_matrix_sync,mma_sync,__float_to_tf32}
// Needs: warp half
#ifdef __HIPCC__
namespace nvcuda { namespace wmma {
struct matrix_a; struct matrix_b; struct accumulator; struct row_major; struct col_major;
namespace precision { struct tf32; }
enum layout_t { mem_row_major, mem_col_major };
REDDEN_DEVICE float __float_to_tf32(float x) {
  return isfinite(x) ? redden::as<float>((redden::as<unsigned>(x) + 0x1000) & ~0x1fffu) : x;
}
// A lane holds one row of A, one column of B, and every 32nd element of the accumulator.
template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  using element_type = std::conditional_t<std::is_same<T, precision::tf32>::value, float, T>;
  static constexpr bool is_a = std::is_same<Use, matrix_a>::value, is_b = std::is_same<Use, matrix_b>::value;
  enum { num_elements = is_a || is_b ? K : M * N / 32, num_storage_elements = num_elements };
  alignas(16) element_type x[num_elements];
  static REDDEN_DEVICE size_t offset(int i, size_t stride, layout_t layout) {
    int lane = __lane_id();
    int row = is_a ? lane % M : is_b ? i : (32 * i + lane) / N, column = is_a ? i : lane % N;
    return layout == mem_row_major ? row * stride + column : column * stride + row;
  }
};
template <class Fragment, class T> REDDEN_DEVICE void fill_fragment(Fragment& fragment, T value) {
  for (auto& element : fragment.x) element = value;
}
template <class Use, int M, int N, int K, class T, class Layout, class Stored>
REDDEN_DEVICE void load_matrix_sync(fragment<Use, M, N, K, T, Layout>& to, const Stored* from, unsigned stride,
                                    layout_t layout = layout_t(std::is_same<Layout, col_major>::value)) {
  __syncwarp();
  for (int i = 0; i < to.num_elements; ++i) to.x[i] = from[to.offset(i, stride, layout)];
}
template <class Fragment, class Stored>
REDDEN_DEVICE void store_matrix_sync(Stored* to, const Fragment& from, unsigned stride, layout_t layout) {
  for (int i = 0; i < from.num_elements; ++i) to[from.offset(i, stride, layout)] = from.x[i];
  __syncwarp();
}
template <class T, int Count> using Vector = T __attribute__((ext_vector_type(Count)));
template <class To, class From> REDDEN_DEVICE To as_vector(const From& from) {
  To to;
  __builtin_memcpy(&to, (const void*)&from, sizeof to);
  return to;
}
// The overloads below take the place of this one where there is an instruction.
template <int N, class Factor, int K, class Sum, int Count>
REDDEN_DEVICE void multiply(const Factor (&a)[K], const Factor (&b)[K], Sum (&sums)[Count], const void*) {
  auto value = [](Sum x) { return std::is_same<Factor, float>::value ? redden::as<Sum>(redden::as<unsigned>(x) & ~0x1fffu) : x; };
  for (int i = 0; i < Count; ++i)
    for (int k = 0; k < K; ++k) sums[i] += value(Sum(redden::from_lane(a[k], (32 * i + __lane_id()) / N))) * value(Sum(b[k]));
}
#ifdef __GFX11__
#define REDDEN_WMMA(Factor, Sum, Words, product) \
  template <int N> REDDEN_DEVICE void multiply(const Factor (&x)[16], const Factor (&y)[16], Sum (&sums)[8], \
                                               std::integral_constant<int, 16>*) { \
    auto a = as_vector<Words>(x), b = as_vector<Words>(y); \
    auto c = as_vector<Vector<Sum, 8>>(sums); \
    c = __builtin_amdgcn_wmma_##product; \
    __builtin_memcpy(sums, &c, sizeof c); \
  }
using Halves = Vector<_Float16, 16>; using Shorts = Vector<short, 16>; using Bytes = Vector<int, 4>;
REDDEN_WMMA(__half, float, Halves, f32_16x16x16_f16_w32(a, b, c))
REDDEN_WMMA(redden::Bfloat, float, Shorts, f32_16x16x16_bf16_w32(a, b, c))
REDDEN_WMMA(signed char, int, Bytes, i32_16x16x16_iu8_w32(true, a, true, b, c, false))
REDDEN_WMMA(unsigned char, int, Bytes, i32_16x16x16_iu8_w32(false, a, false, b, c, false))
#endif
template <int M, int N, int K, class D, class C, class A, class B>
REDDEN_DEVICE void mma_sync(fragment<accumulator, M, N, K, D>& d, const A& a, const B& b, const fragment<accumulator, M, N, K, C>& c) {
  std::conditional_t<std::is_same<D, __half>::value, float, D> sums[M * N / 32];
  for (int i = 0; i < c.num_elements; ++i) sums[i] = c.x[i];
  multiply<N>(a.x, b.x, sums, (std::integral_constant<int, N>*)nullptr);
  for (int i = 0; i < d.num_elements; ++i) d.x[i] = sums[i];
}
}}
#endif
