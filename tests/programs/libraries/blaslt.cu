// cuBLASLt: layouts, batches, epilogues and scales.
// libraries: cublasLt
// rocm-kernels: _SB_MT _HHS_BH_MT _HHS_BH_Bias _S_B_Bias
// not-in-rocm: cublasLtMatmul cublasLtMatrixTransform
#include <cublasLt.h>
#include <cuda_fp8.h>

#include "arrays.cuh"

cublasLtHandle_t h;
const int M = 128, N = 16, K = 16;

template <class V> void set(cublasLtMatmulDesc_t d, cublasLtMatmulDescAttributes_t name, V value) {
    MUST(cublasLtMatmulDescSetAttribute(d, name, &value, sizeof value));
}

template <class V> void set(cublasLtMatrixLayout_t l, cublasLtMatrixLayoutAttribute_t name, V value) {
    MUST(cublasLtMatrixLayoutSetAttribute(l, name, &value, sizeof value));
}

// A is transposed, as the narrowest types need.
template <class In, class Out> struct Product {
    Array<In> a, b;
    Array<Out> c, d, bias, kept;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t layouts[3];

    Product(cudaDataType in, cudaDataType out) : a(2 * M * K, 2), b(2 * K * N, 2), c(2 * M * N), d(2 * M * N), bias(M), kept(M * N) {
        MUST(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
        set(operation, CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
        MUST(cublasLtMatrixLayoutCreate(&layouts[0], in, K, M, K));
        MUST(cublasLtMatrixLayoutCreate(&layouts[1], in, K, N, K));
        MUST(cublasLtMatrixLayoutCreate(&layouts[2], out, M, N, M));
    }

    void epilogue(cublasLtEpilogue_t kind) {
        set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, kind);
        set(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias.data);
        if (!(kind & 128)) return;
        set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, kept.data);
        set(operation, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t(M));
    }

    void run(const char *label, float alpha = 0.25f, float beta = 0.5f) {
        cublasLtMatmulPreference_t preference;
        cublasLtMatmulHeuristicResult_t found;
        size_t room = 1 << 22;
        int count;
        Array<char> workspace{std::vector<char>(room)};
        MUST(cublasLtMatmulPreferenceCreate(&preference));
        MUST(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &room, sizeof room));
        if (int status = cublasLtMatmulAlgoGetHeuristic(h, operation, layouts[0], layouts[1], layouts[2], layouts[2], preference, 1, &found, &count))
            return (void)STATUS(label, status);
        if (count == 0) return (void)printf("%s: no algorithm\n", label);
        MUST(cublasLtMatmul(h, operation, &alpha, a, layouts[0], b, layouts[1], &beta, c, layouts[2], d, layouts[2], &found.algo, workspace, room, 0));
        MUST(cublasLtMatmulPreferenceDestroy(preference));
        d.show(label);
    }
};

int main() {
    MUST(cublasLtCreate(&h));
    Product<float, float> single(CUDA_R_32F, CUDA_R_32F);
    Product<__half, __half> half(CUDA_R_16F, CUDA_R_16F);
    single.run("plain");
    for (auto kind : {CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_RELU_BIAS, CUBLASLT_EPILOGUE_GELU_BIAS}) {
        single.epilogue(kind);
        float beta = kind == CUBLASLT_EPILOGUE_BIAS ? 0.5f : 0;
        single.run("single", 0.25f, beta);
        half.epilogue(kind);
        half.run("half", 0.25f, beta);
    }
    half.epilogue(CUBLASLT_EPILOGUE_RELU_AUX_BIAS);
    half.run("relu with its mask", 0.25f, 0);
    half.epilogue(CUBLASLT_EPILOGUE_DRELU_BGRAD);
    half.run("its gradient", 1, 0);
    half.bias.show("the bias's");
    half.epilogue(CUBLASLT_EPILOGUE_GELU_AUX_BIAS);
    half.run("gelu with its input", 0.25f, 0);
    half.kept.show("that input");
    half.epilogue(CUBLASLT_EPILOGUE_DGELU_BGRAD);
    half.run("its gradient", 1, 0);

    Product<float, float> batch(CUDA_R_32F, CUDA_R_32F);
    int64_t strides[] = {M * K, K * N, M * N};
    for (int i = 0; i < 3; i++) {
        set(batch.layouts[i], CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 2);
        set(batch.layouts[i], CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, strides[i]);
    }
    batch.run("batch");
    int64_t widths[] = {M, N, N};
    for (int i = 0; i < 3; i++) {
        set(batch.layouts[i], CUBLASLT_MATRIX_LAYOUT_ORDER, CUBLASLT_ORDER_ROW);
        set(batch.layouts[i], CUBLASLT_MATRIX_LAYOUT_LD, widths[i]);
    }
    batch.run("by rows");

    Product<__nv_fp8_e4m3, __nv_bfloat16> small(CUDA_R_8F_E4M3, CUDA_R_16BF);
    Array<float> scales({0.5f, 0, 0, 0, 4});
    set(small.operation, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, scales.data);
    set(small.operation, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, scales.data + 4);
    small.epilogue(CUBLASLT_EPILOGUE_BIAS);
    small.run("eight bits");

    cublasLtMatrixTransformDescOpaque_t transform;
    cublasLtMatrixLayoutOpaque_t from, to;
    cublasOperation_t transposed = CUBLAS_OP_T;
    float two = 2, zero = 0;
    MUST(cublasLtMatrixTransformDescInit(&transform, CUDA_R_32F));
    MUST(cublasLtMatrixTransformDescSetAttribute(&transform, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, &transposed, sizeof transposed));
    MUST(cublasLtMatrixLayoutInit(&from, CUDA_R_32F, 5, 7, 6));
    MUST(cublasLtMatrixLayoutInit(&to, CUDA_R_32F, 7, 5, 8));
    MUST(cublasLtMatrixTransform(h, &transform, &two, batch.a, &from, &zero, nullptr, nullptr, batch.bias, &to, 0));
    batch.bias.show("transform");

    size_t written = 0;
    int64_t value = 0;
    STATUS("size", cublasLtMatrixLayoutGetAttribute(&to, CUBLASLT_MATRIX_LAYOUT_LD, nullptr, 0, &written));
    STATUS("value", cublasLtMatrixLayoutGetAttribute(&to, CUBLASLT_MATRIX_LAYOUT_LD, &value, 8, nullptr));
    printf("%zu %ld\n", written, value);
    STATUS("wrong size", cublasLtMatrixLayoutSetAttribute(&to, CUBLASLT_MATRIX_LAYOUT_LD, &value, 4));
    STATUS("no attribute", cublasLtMatmulDescSetAttribute(batch.operation, (cublasLtMatmulDescAttributes_t)999, &value, 4));
    STATUS("wrong shape", cublasLtMatmul(h, batch.operation, &two, batch.a, &from, batch.b, &from, &zero, batch.c, &to, batch.d, &to, nullptr, nullptr, 0, 0));
    MUST(cublasLtDestroy(h));
}
