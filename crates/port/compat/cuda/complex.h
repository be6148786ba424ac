// == complex: hipBLAS's complex numbers, which have constructors
// Serves: hipblas{,Double}Complex
#include <cuComplex.h>
#ifdef __cplusplus
namespace redden {
template <class Pair, class T> struct Complex : Pair {
  Complex() = default;
  __host__ __device__ Complex(T real, T imaginary = 0) { this->x = real, this->y = imaginary; }
  __host__ __device__ T real() const { return this->x; }
  __host__ __device__ T imag() const { return this->y; }
  __host__ __device__ void real(T value) { this->x = value; }
  __host__ __device__ void imag(T value) { this->y = value; }
};
}
typedef redden::Complex<cuComplex, float> hipblasComplex;
typedef redden::Complex<cuDoubleComplex, double> hipblasDoubleComplex;
#else
typedef cuComplex hipblasComplex;
typedef cuDoubleComplex hipblasDoubleComplex;
#endif
