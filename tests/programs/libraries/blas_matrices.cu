// cuBLAS on matrices: products in all their types and batches, triangles, and small factorisations.
// libraries: cublas
// rocm-kernels: Cijk_ rocblas_trsm
// not-in-rocm: cublasDmatinvBatched
#include <cublas_v2.h>

#include "arrays.cuh"

using Z = cuDoubleComplex;
cublasHandle_t h;
const auto N = CUBLAS_OP_N, T = CUBLAS_OP_T, C = CUBLAS_OP_C;

template <class In, class Out, class Scale>
void mixed(const char *label, cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
    Array<In> a(3 * 128, 2), b(3 * 64, 2);
    Array<Out> c(3 * 32);
    Scale alpha = number<Scale>(2), beta = number<Scale>(-1);
    MUST(cublasGemmEx(h, T, N, 8, 4, 16, &alpha, a, in, 16, b, in, 16, &beta, c, out, 8, compute, CUBLAS_GEMM_DEFAULT));
    MUST(cublasGemmStridedBatchedEx(h, T, N, 8, 4, 16, &alpha, a, in, 16, 128, b, in, 16, 0, &beta, c, out, 8, 32, 3, compute,
                                    CUBLAS_GEMM_DEFAULT_TENSOR_OP));
    auto as = pointers(a, 3), bs = pointers(b, 3);
    auto cs = pointers(c, 3);
    MUST(cublasGemmBatchedEx(h, T, N, 8, 4, 8, &alpha, (void **)as.data, in, 16, (void **)bs.data, in, 16, &beta, (void **)cs.data, out, 8,
                             2, compute, CUBLAS_GEMM_DEFAULT));
    c.show(label);
}

void factorisations() {
    Array<double> a(3 * 30), b(3 * 12), inverse(3 * 25), taus(3 * 4);
    Array<int> pivots(15), infos(3);
    // No two candidates for a pivot are equal.
    auto values = a.host();
    for (size_t i = 0; i < values.size(); i++) values[i] += sin(i * i);
    a.set(values);
    Array<double> tall(a), again(a), whole(a);
    auto as = pointers(a, 3), bs = pointers(b, 3), inverses = pointers(inverse, 3);
    int info = 9;
    MUST(cublasDgetrfBatched(h, 5, as, 6, pivots, infos, 3));
    a.show("getrf");
    pivots.list("pivots");
    MUST(cublasDgetrsBatched(h, T, 5, 2, as, 6, pivots, bs, 6, &info, 3));
    b.show("getrs");
    MUST(cublasDgetriBatched(h, 5, as, 6, pivots, inverses, 5, infos, 3));
    inverse.show("getri");
    MUST(cublasDmatinvBatched(h, 5, pointers(whole, 3), 6, inverses, 5, infos, 3));
    inverse.show("matinv");
    MUST(cublasDgeqrfBatched(h, 6, 4, pointers(tall, 3), 6, pointers(taus, 3), &info, 3));
    tall.show("geqrf");
    taus.show("taus");
    MUST(cublasDgelsBatched(h, N, 6, 6 - 2, 1, pointers(again, 3), 6, bs, 6, &info, infos, 3));
    auto solved = b.host();
    Array<double>(std::vector<double>(solved.begin(), solved.begin() + 4)).show("gels");
    Array<double> singular({1, 2, 2, 4});
    MUST(cublasDgetrfBatched(h, 2, pointers(singular, 1), 2, pivots, infos, 1));
    infos.list("singular");
    STATUS("short columns", cublasDgetrsBatched(h, N, 5, 2, as, 4, pivots, bs, 6, &info, 3));
    printf("info %d\n", info);
}

// A graph keeps the factors that were given at its capture.
void graphs() {
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    Array<float> a(16), b(16), c(16);
    float alpha = 2, beta = 1;
    MUST(cudaStreamCreate(&stream));
    MUST(cublasSetStream(h, stream));
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    MUST(cublasSgemm(h, N, N, 4, 4, 4, &alpha, a, 4, b, 4, &beta, c, 4));
    alpha = -1;
    MUST(cudaMemcpyAsync(a, c, 16, cudaMemcpyDeviceToDevice, stream));
    MUST(cublasSaxpy(h, 16, &alpha, a, 1, c, 1));
    MUST(cudaStreamEndCapture(stream, &graph));
    alpha = beta = 100;
    c.list("captured");
    MUST(cudaGraphInstantiate(&executable, graph));
    for (int i = 0; i < 2; i++) MUST(cudaGraphLaunch(executable, stream));
    c.list("replayed");
    MUST(cublasSetStream(h, nullptr));
}

int main() {
    MUST(cublasCreate(&h));
    Z alpha = {2, -1}, beta = {0.5, 1};
    float two = 2, half = 0.5f, zero = 0;
    double real = 3;
    Array<Z> u(72), v(72);
    Array<float> a(144), b(144);
    for (auto first : {N, T, C})
        for (auto second : {N, C}) {
            Array<Z> w(56);
            Array<float> c(112);
            MUST(cublasZgemm(h, first, second, 7, 5, 6, &alpha, u, 9, v, 8, &beta, w, 8));
            MUST(cublasSgemmStridedBatched(h, first, second, 7, 5, 6, &two, a, 9, 72, b, 8, 64, &half, c, 8, 56, 2));
            w.show("zgemm");
            c.show("sgemm");
            MUST(cublasZgeam(h, first, second, 7, 5, &alpha, u, 9, &beta, v, 8, w, 8));
            w.show("geam");
        }
    Array<float> c(std::vector<float>(6, NAN));
    MUST(cublasSgemm_64(h, N, N, 2, 3, 4, &two, a, 2, b, 4, &zero, c, 2));
    MUST(cublasSgemm(h, N, N, 2, 3, 0, &two, a, 2, b, 4, &half, c, 2));
    c.list("empty sums");

    mixed<__half, __half, __half>("half", CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
    mixed<__half, __half, float>("half in singles", CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F);
    mixed<__half, float, float>("half to singles", CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
    mixed<__nv_bfloat16, __nv_bfloat16, float>("bfloat16", CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
    mixed<signed char, int, int>("bytes", CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
    mixed<float, float, float>("tf32", CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
    Array<__half> p(24), q(24);
    MUST(cublasSgemmEx(h, N, T, 2, 3, 8, &two, p, CUDA_R_16F, 3, q, CUDA_R_16F, 3, &half, c, CUDA_R_32F, 2));
    c.list("sgemmEx");

    u.dominate(7, 9);
    for (auto uplo : {CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER})
        for (auto side : {CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT}) {
            auto op = side == CUBLAS_SIDE_LEFT ? C : N;
            Array<Z> w(56), x(56), y(56);
            Array<float> s(56);
            MUST(cublasZhemm(h, side, uplo, 7, 5, &alpha, u, 9, v, 8, &beta, w, 8));
            MUST(cublasZsymm(h, side, uplo, 5, 7, &beta, u, 9, v, 8, &alpha, w, 8));
            w.show("hemm, symm");
            MUST(cublasZtrmm(h, side, uplo, op, CUBLAS_DIAG_UNIT, 7, 5, &alpha, u, 9, v, 8, x, 8));
            x.show("trmm");
            MUST(cublasZtrsm(h, side, uplo, op, CUBLAS_DIAG_NON_UNIT, 7, 5, &alpha, u, 9, x, 8));
            MUST(cublasZtrsmBatched(h, side, uplo, T, CUBLAS_DIAG_NON_UNIT, 4, 3, &beta, pointers(u, 1), 9, pointers(x, 1), 8, 1));
            x.show("trsm");
            MUST(cublasZherk(h, uplo, op, 6, 4, &real, v, 8, &real, y, 8));
            MUST(cublasZher2k(h, uplo, op, 5, 4, &alpha, v, 8, u, 9, &real, y, 8));
            y.show("herk");
            MUST(cublasSsyrk(h, uplo, op, 6, 4, &two, a, 8, &half, s, 8));
            MUST(cublasSsyr2k(h, uplo, op, 5, 4, &half, a, 8, b, 9, &two, s, 8));
            s.show("syrk");
            MUST(cublasSdgmm(h, side, 7, 5, a, 9, b, 2, s, 8));
            s.show("dgmm");
        }
    factorisations();
    graphs();

    STATUS("negative size", cublasSgemm(h, N, N, 2, 3, -1, &two, a, 2, b, 4, &half, c, 2));
    STATUS("short columns", cublasSgemm(h, T, N, 2, 3, 4, &two, a, 2, b, 4, &half, c, 2));
    STATUS("no factor", cublasSgemm(h, N, N, 2, 3, 4, nullptr, a, 2, b, 4, &half, c, 2));
    STATUS("mixed types", cublasGemmEx(h, N, N, 2, 3, 4, &two, a, CUDA_R_32F, 2, b, CUDA_R_16F, 4, &half, c, CUDA_R_32F, 2,
                                       CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    STATUS("no triangle", cublasSsyrk(h, (cublasFillMode_t)5, N, 2, 4, &two, a, 8, &half, c, 2));
    MUST(cublasDestroy(h));
}
