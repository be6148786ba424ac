// cuBLAS on vectors, and on a matrix and vectors.
// libraries: cublas
// rocm-kernels: rocblas_axpy rocblas_gemvn
#include <cublas_v2.h>

#include "arrays.cuh"

int main() {
    using Z = cuDoubleComplex;
    cublasHandle_t h;
    MUST(cublasCreate(&h));
    float two = 2, half = 0.5f, zero = 0, f;
    Z alpha = {2, -1}, beta = {0.5, 1}, z;
    double d, real = 3;
    int place;
    Array<float> x(40), y(40), a(80);
    Array<Z> u(40), v(40), m(80);

    MUST(cublasSdot(h, 13, x, 3, y, -2, &f));
    printf("dot %g\n", f);
    MUST(cublasZdotc(h, 17, u, 1, v, 2, &z));
    printf("dotc %g %g\n", z.x, z.y);
    MUST(cublasZdotu_64(h, 17, u, 1, v, 2, &z));
    printf("dotu %g %g\n", z.x, z.y);
    MUST(cublasSnrm2(h, 20, x, 2, &f));
    MUST(cublasDznrm2(h, 20, u, 1, &d));
    printf("~ nrm2 %g %g\n", f, d);
    MUST(cublasDzasum(h, 20, u, 2, &d));
    MUST(cublasIzamax(h, 20, u, 2, &place));
    printf("asum %g amax %d\n", d, place);
    int64_t far = -1;
    MUST(cublasIsamin_64(h, 30, x, 1, &far));
    MUST(cublasSdot(h, 0, x, 1, y, 1, &f));
    MUST(cublasIsamax(h, 5, x, -1, &place));
    printf("amin %ld, of nothing %g %d\n", far, f, place);

    MUST(cublasSaxpy(h, 13, &two, x, -3, y, 2));
    MUST(cublasSscal(h, 10, &half, y, 4));
    MUST(cublasSswap(h, 7, x, 5, y, 1));
    MUST(cublasSrot(h, 9, x, 2, y, 3, &half, &two));
    x.list("x");
    y.list("y");
    MUST(cublasZaxpy(h, 20, &alpha, u, 2, v, 1));
    MUST(cublasZdscal(h, 20, &real, v, 2));
    MUST(cublasZcopy(h, 5, u, 1, v, -7));
    v.show("v");

    Array<__half> p(32), q(32), product(1);
    Array<float> scalars{3, 0};
    MUST(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE));
    MUST(cublasDotEx(h, 32, p, CUDA_R_16F, 1, q, CUDA_R_16F, 1, product, CUDA_R_16F, CUDA_R_32F));
    MUST(cublasSasum(h, 40, x, 1, scalars + 1));
    MUST(cublasSaxpy(h, 40, scalars + 1, x, 1, y, 1));
    MUST(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST));
    product.list("dot of halves");
    y.show("factor on the device");

    for (auto op : {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}) {
        Array<Z> r(20), s(20);
        MUST(cublasZgemv(h, op, 7, 5, &alpha, m, 9, u, -2, &beta, r, 2));
        r.show("gemv");
        m.dominate(6, 8);
        MUST(cublasZtrmv(h, CUBLAS_FILL_MODE_UPPER, op, CUBLAS_DIAG_UNIT, 6, m, 8, s, 3));
        s.show("trmv");
        MUST(cublasZtrsv(h, CUBLAS_FILL_MODE_LOWER, op, CUBLAS_DIAG_NON_UNIT, 6, m, 8, s, 1));
        s.show("trsv");
    }
    Array<float> nans(std::vector<float>(7, NAN));
    MUST(cublasSgemv(h, CUBLAS_OP_N, 7, 5, &two, a, 9, x, 1, &zero, nans, 1));
    nans.list("beta of zero");
    MUST(cublasSgemv(h, CUBLAS_OP_N, 7, 0, &two, a, 9, x, 1, &half, nans, 1));
    nans.list("no columns");
    MUST(cublasSgemvStridedBatched(h, CUBLAS_OP_T, 4, 3, &two, a, 5, 20, x, 1, 4, &half, y, 2, 8, 4));
    y.show("batch");
    for (auto uplo : {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER}) {
        Array<Z> r(20), n(48);
        Array<float> s(20), b(48);
        MUST(cublasZhemv(h, uplo, 6, &alpha, n, 8, u, 1, &beta, r, 3));
        MUST(cublasSsymv(h, uplo, 6, &two, b, 8, x, 2, &half, s, 1));
        r.show("hemv");
        s.show("symv");
        MUST(cublasZher(h, uplo, 6, &real, u, 2, n, 8));
        MUST(cublasZher2(h, uplo, 5, &alpha, u, 1, v, 2, n, 8));
        MUST(cublasSsyr(h, uplo, 6, &two, x, 1, b, 8));
        MUST(cublasSsyr2(h, uplo, 5, &half, x, 1, s, 2, b, 8));
        n.show("her");
        b.show("syr");
    }
    MUST(cublasZgerc(h, 6, 4, &alpha, u, 1, v, 3, m, 7));
    MUST(cublasZgeru(h, 4, 6, &beta, u, -1, v, 1, m, 7));
    m.show("ger");

    std::vector<float> host(12, 9);
    MUST(cublasSetVector(4, sizeof(float), host.data(), 3, x, 2));
    MUST(cublasGetMatrix(3, 3, sizeof(float), x, 5, host.data(), 4));
    Array<float>(host).list("copies");

    STATUS("no handle", cublasSscal(nullptr, 4, &two, x, 1));
    STATUS("negative length", cublasSscal(h, -4, &two, x, 1));
    STATUS("negative size", cublasSgemv(h, CUBLAS_OP_N, -1, 5, &two, a, 9, x, 1, &zero, y, 1));
    STATUS("short columns", cublasSgemv(h, CUBLAS_OP_N, 7, 5, &two, a, 6, x, 1, &zero, y, 1));
    STATUS("no increment", cublasSgemv(h, CUBLAS_OP_N, 7, 5, &two, a, 9, x, 0, &zero, y, 1));
    y.list("after those");
    STATUS("no pointer mode", cublasSetPointerMode(h, (cublasPointerMode_t)5));
    STATUS("no element", cublasSetVector(4, 0, host.data(), 1, x, 1));
    puts(cublasGetStatusName(CUBLAS_STATUS_INVALID_VALUE));
    MUST(cublasDestroy(h));
}
