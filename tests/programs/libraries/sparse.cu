// cuSPARSE: products, solves and conversions.
// libraries: cusparse
// rocm-kernels: csrmvn csrgemm csrsm
#include <cusparse.h>

#include "arrays.cuh"

cusparseHandle_t h;
const auto N = CUSPARSE_OPERATION_NON_TRANSPOSE, T = CUSPARSE_OPERATION_TRANSPOSE;
const auto I32 = CUSPARSE_INDEX_32I;
const auto ZERO = CUSPARSE_INDEX_BASE_ZERO;
const auto F32 = CUDA_R_32F;
const float two = 2, halving = 0.5f, zero = 0;
size_t size;

Array<char> room(size_t bytes) { return std::vector<char>(bytes + 1); }

cusparseDnMatDescr_t dense(float *values, int m, int n, cusparseOrder_t order) {
    cusparseDnMatDescr_t matrix;
    MUST(cusparseCreateDnMat(&matrix, m, n, order == CUSPARSE_ORDER_COL ? m : n, values, F32, order));
    return matrix;
}

cusparseDnVecDescr_t vector(float *values, int n) {
    cusparseDnVecDescr_t vector;
    MUST(cusparseCreateDnVec(&vector, n, values, F32));
    return vector;
}

cusparseSpMatDescr_t csr(int entries, int *starts, int *columns, float *values) {
    cusparseSpMatDescr_t matrix;
    MUST(cusparseCreateCsr(&matrix, 4, 4, entries, starts, columns, values, I32, I32, ZERO, F32));
    return matrix;
}

void multiply(const char *label, cusparseSpMatDescr_t a) {
    for (auto op : {N, T}) {
        Array<float> x(12), y(4), z(12);
        auto from = vector(x, 4), to = vector(y, 4);
        MUST(cusparseSpMV_bufferSize(h, op, &two, a, from, &halving, to, F32, CUSPARSE_SPMV_ALG_DEFAULT, &size));
        MUST(cusparseSpMV(h, op, &two, a, from, &halving, to, F32, CUSPARSE_SPMV_ALG_DEFAULT, room(size)));
        y.list(label);
        auto order = op == N ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL;
        auto b = dense(x, 4, 3, order), c = dense(z, 4, 3, order);
        MUST(cusparseSpMM_bufferSize(h, op, N, &two, a, b, &halving, c, F32, CUSPARSE_SPMM_ALG_DEFAULT, &size));
        MUST(cusparseSpMM(h, op, N, &two, a, b, &halving, c, F32, CUSPARSE_SPMM_ALG_DEFAULT, room(size)));
        z.list(label);
    }
}

// Gives a result its arrays, once their size is known.
struct Result {
    Array<int> starts{std::vector<int>(5)}, columns{std::vector<int>(16)};
    Array<float> values{std::vector<float>(16)};
    cusparseSpMatDescr_t matrix = csr(0, starts, nullptr, nullptr);

    void allocate() {
        int64_t m, n, entries;
        MUST(cusparseSpMatGetSize(matrix, &m, &n, &entries));
        printf("%ld entries\n", entries);
        MUST(cusparseCsrSetPointers(matrix, starts, columns, values));
    }

    void list(const char *label) {
        starts.list(label);
        columns.list(label);
        values.list(label);
    }
};

int main() {
    MUST(cusparseCreate(&h));
    Array<int> starts({0, 3, 4, 7, 9}), columns({0, 2, 3, 1, 0, 2, 3, 1, 3}), rows(9), other_starts(5), other_rows(9);
    Array<float> values({1, 2, 3, 4, 5, 2, 7, 8, 4}), other_values(9);
    cusparseSpMatDescr_t a = csr(9, starts, columns, values), coo, csc;
    multiply("csr", a);
    MUST(cusparseXcsr2coo(h, starts, 9, 4, rows, ZERO));
    MUST(cusparseCreateCoo(&coo, 4, 4, 9, rows, columns, values, I32, ZERO, F32));
    multiply("coo", coo);
    MUST(cusparseCsr2cscEx2_bufferSize(h, 4, 4, 9, values, starts, columns, other_values, other_starts, other_rows, F32, CUSPARSE_ACTION_NUMERIC,
                                       ZERO, CUSPARSE_CSR2CSC_ALG1, &size));
    MUST(cusparseCsr2cscEx2(h, 4, 4, 9, values, starts, columns, other_values, other_starts, other_rows, F32, CUSPARSE_ACTION_NUMERIC, ZERO,
                            CUSPARSE_CSR2CSC_ALG1, room(size)));
    MUST(cusparseCreateCsc(&csc, 4, 4, 9, other_starts, other_rows, other_values, I32, I32, ZERO, F32));
    multiply("csc", csc);

    Result square, again, sum;
    cusparseSpGEMMDescr_t steps;
    auto ANY = CUSPARSE_SPGEMM_DEFAULT;
    MUST(cusparseSpGEMM_createDescr(&steps));
    MUST(cusparseSpGEMM_workEstimation(h, N, N, &two, a, a, &zero, square.matrix, F32, ANY, steps, &size, nullptr));
    auto first = room(size);
    MUST(cusparseSpGEMM_workEstimation(h, N, N, &two, a, a, &zero, square.matrix, F32, ANY, steps, &size, first));
    MUST(cusparseSpGEMM_compute(h, N, N, &two, a, a, &zero, square.matrix, F32, ANY, steps, &size, nullptr));
    auto second = room(size);
    MUST(cusparseSpGEMM_compute(h, N, N, &two, a, a, &zero, square.matrix, F32, ANY, steps, &size, second));
    square.allocate();
    MUST(cusparseSpGEMM_copy(h, N, N, &two, a, a, &zero, square.matrix, F32, ANY, steps));
    square.list("square");

    Array<float> whole(16);
    auto spread = dense(whole, 4, 4, CUSPARSE_ORDER_ROW);
    MUST(cusparseSparseToDense_bufferSize(h, a, spread, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, &size));
    MUST(cusparseSparseToDense(h, a, spread, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, room(size)));
    whole.list("dense");
    MUST(cusparseDenseToSparse_bufferSize(h, spread, again.matrix, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, &size));
    auto third = room(size);
    MUST(cusparseDenseToSparse_analysis(h, spread, again.matrix, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, third));
    again.allocate();
    MUST(cusparseDenseToSparse_convert(h, spread, again.matrix, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, third));
    again.list("sparse again");
    MUST(cusparseSDDMM_bufferSize(h, N, T, &two, spread, spread, &halving, again.matrix, F32, CUSPARSE_SDDMM_ALG_DEFAULT, &size));
    auto fourth = room(size);
    MUST(cusparseSDDMM_preprocess(h, N, T, &two, spread, spread, &halving, again.matrix, F32, CUSPARSE_SDDMM_ALG_DEFAULT, fourth));
    MUST(cusparseSDDMM(h, N, T, &two, spread, spread, &halving, again.matrix, F32, CUSPARSE_SDDMM_ALG_DEFAULT, fourth));
    again.values.list("sampled");

    cusparseMatDescr_t plain;
    int total;
    MUST(cusparseCreateMatDescr(&plain));
    MUST(cusparseScsrgeam2_bufferSizeExt(h, 4, 4, &two, plain, 9, values, starts, columns, &halving, plain, 9, other_values, other_starts, other_rows,
                                         plain, sum.values, sum.starts, sum.columns, &size));
    auto fifth = room(size);
    MUST(cusparseXcsrgeam2Nnz(h, 4, 4, plain, 9, starts, columns, plain, 9, other_starts, other_rows, plain, sum.starts, &total, fifth));
    MUST(cusparseScsrgeam2(h, 4, 4, &two, plain, 9, values, starts, columns, &halving, plain, 9, other_values, other_starts, other_rows, plain,
                           sum.values, sum.starts, sum.columns, fifth));
    printf("%d entries\n", total);
    sum.list("sum");

    for (auto fill : {CUSPARSE_FILL_MODE_LOWER, CUSPARSE_FILL_MODE_UPPER}) {
        auto triangle = csr(9, starts, columns, values);
        auto op = fill == CUSPARSE_FILL_MODE_LOWER ? N : T;
        Array<float> b(8), x(4), many(8);
        auto right = vector(b, 4), solution = vector(x, 4);
        auto rights = dense(b, 4, 2, CUSPARSE_ORDER_COL), solutions = dense(many, 4, 2, CUSPARSE_ORDER_COL);
        cusparseSpSVDescr_t one;
        cusparseSpSMDescr_t several;
        MUST(cusparseSpMatSetAttribute(triangle, CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
        MUST(cusparseSpSV_createDescr(&one));
        MUST(cusparseSpSV_bufferSize(h, op, &two, triangle, right, solution, F32, CUSPARSE_SPSV_ALG_DEFAULT, one, &size));
        auto buffer = room(size);
        MUST(cusparseSpSV_analysis(h, op, &two, triangle, right, solution, F32, CUSPARSE_SPSV_ALG_DEFAULT, one, buffer));
        MUST(cusparseSpSV_solve(h, op, &two, triangle, right, solution, F32, CUSPARSE_SPSV_ALG_DEFAULT, one));
        x.show("solve");
        MUST(cusparseSpSM_createDescr(&several));
        MUST(cusparseSpSM_bufferSize(h, op, N, &two, triangle, rights, solutions, F32, CUSPARSE_SPSM_ALG_DEFAULT, several, &size));
        auto larger = room(size);
        MUST(cusparseSpSM_analysis(h, op, N, &two, triangle, rights, solutions, F32, CUSPARSE_SPSM_ALG_DEFAULT, several, larger));
        MUST(cusparseSpSM_solve(h, op, N, &two, triangle, rights, solutions, F32, CUSPARSE_SPSM_ALG_DEFAULT, several));
        many.show("solve several");
    }

    Array<float> blocks(9 * 4), x(8), y(8);
    MUST(cusparseSbsrmv(h, CUSPARSE_DIRECTION_COLUMN, N, 4, 4, 9, &two, plain, blocks, starts, columns, 2, x, &halving, y));
    y.list("blocks");

    // The graph keeps the descriptors as they were, although they are changed and destroyed.
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    auto from = vector(x, 4), to = vector(y, 4);
    MUST(cudaStreamCreate(&stream));
    MUST(cusparseSetStream(h, stream));
    MUST(cusparseSpMV_bufferSize(h, N, &two, coo, from, &halving, to, F32, CUSPARSE_SPMV_ALG_DEFAULT, &size));
    auto sixth = room(size);
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
    MUST(cusparseSpMV(h, N, &two, coo, from, &halving, to, F32, CUSPARSE_SPMV_ALG_DEFAULT, sixth));
    MUST(cudaStreamEndCapture(stream, &graph));
    MUST(cusparseDnVecSetValues(from, whole));
    MUST(cusparseDestroyDnVec(to));
    MUST(cudaGraphInstantiate(&executable, graph));
    MUST(cudaGraphLaunch(executable, stream));
    y.list("replayed");

    Array<int> order(9);
    cusparseSpVecDescr_t picked;
    MUST(cusparseCreateIdentityPermutation(h, 9, order));
    MUST(cusparseXcoosort_bufferSizeExt(h, 4, 4, 9, rows, columns, &size));
    MUST(cusparseXcoosortByColumn(h, 4, 4, 9, rows, columns, order, room(size)));
    MUST(cusparseCreateSpVec(&picked, 9, 9, order, other_values, I32, ZERO, F32));
    MUST(cusparseGather(h, vector(values, 9), picked));
    MUST(cusparseXcoo2csr(h, columns, 9, 4, starts, ZERO));
    rows.list("sorted");
    other_values.list("gathered");
    starts.list("compressed");

    cusparseDnMatDescr_t bad;
    STATUS("no handle", cusparseSpMV(nullptr, N, &two, a, from, &halving, from, F32, CUSPARSE_SPMV_ALG_DEFAULT, sixth));
    STATUS("no matrix", cusparseSpMV(h, N, &two, nullptr, from, &halving, from, F32, CUSPARSE_SPMV_ALG_DEFAULT, sixth));
    STATUS("wrong length", cusparseSpMV(h, N, &two, a, vector(x, 3), &halving, from, F32, CUSPARSE_SPMV_ALG_DEFAULT, sixth));
    STATUS("short columns", cusparseCreateDnMat(&bad, 4, 4, 3, whole, F32, CUSPARSE_ORDER_COL));
    STATUS("negative size", cusparseCreateCsr(&coo, -1, 4, 9, starts, columns, values, I32, I32, ZERO, F32));
    MUST(cusparseDestroy(h));
}
