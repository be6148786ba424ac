// cuSOLVER's dense routines.
// libraries: cusolver
// rocm-kernels: getf2 bdsqr
// not-in-rocm: cusolverDnXsytrs cusolverDnXgeev
#include <cusolverDn.h>

#include "arrays.cuh"

using Z = cuDoubleComplex;
cusolverDnHandle_t h;
const auto LOWER = CUBLAS_FILL_MODE_LOWER, UPPER = CUBLAS_FILL_MODE_UPPER;
const auto VECTORS = CUSOLVER_EIG_MODE_VECTOR;

// No two candidates for a pivot, and no two eigenvalues, are equal.
template <class T> Array<T> irregular(size_t count) {
    std::vector<T> values;
    for (size_t i = 0; i < count; i++) {
        double re = draw(1000) / 333.0, im = draw(1000) / 333.0;
        values.push_back(number<T>(re, im));
    }
    return values;
}

template <class T> Array<T> room(size_t count) { return std::vector<T>(count + 1); }

void factors(Array<int> &info) {
    int size;
    size_t on_device, on_host;
    Array<Z> a = irregular<Z>(42), b(21);
    Array<int> pivots(6);
    MUST(cusolverDnZgetrf_bufferSize(h, 6, 6, a, 7, &size));
    MUST(cusolverDnZgetrf(h, 6, 6, a, 7, room<Z>(size), pivots, info));
    a.show("getrf");
    pivots.list("pivots");
    for (auto op : {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}) {
        MUST(cusolverDnZgetrs(h, op, 6, 3, a, 7, pivots, b, 7, info));
        b.show("getrs");
    }
    Array<float> wide = irregular<float>(24);
    Array<int64_t> far(4);
    MUST(cusolverDnXgetrf_bufferSize(h, nullptr, 4, 6, CUDA_R_32F, wide, 4, CUDA_R_32F, &on_device, &on_host));
    std::vector<char> host(on_host + 1);
    MUST(cusolverDnXgetrf(h, nullptr, 4, 6, CUDA_R_32F, wide, 4, far, CUDA_R_32F, room<char>(on_device), on_device, host.data(), on_host, info));
    wide.show("Xgetrf");
    far.list("pivots");

    for (auto uplo : {LOWER, UPPER}) {
        Array<Z> p(42), x(14);
        p.dominate(6, 7);
        MUST(cusolverDnZpotrf_bufferSize(h, uplo, 6, p, 7, &size));
        MUST(cusolverDnZpotrf(h, uplo, 6, p, 7, room<Z>(size), size, info));
        MUST(cusolverDnZpotrs(h, uplo, 6, 2, p, 7, x, 7, info));
        p.show("potrf");
        x.show("potrs");
        MUST(cusolverDnZpotri_bufferSize(h, uplo, 6, p, 7, &size));
        MUST(cusolverDnZpotri(h, uplo, 6, p, 7, room<Z>(size), size, info));
        auto inverse = p.host();
        printf("~ potri %g %g\n", inverse[8].x * 100, (uplo == LOWER ? inverse[2] : inverse[14]).y * 1000);

        Array<double> s = irregular<double>(49), y(14);
        Array<int> blocks(7);
        MUST(cusolverDnDsytrf_bufferSize(h, 7, s, 7, &size));
        MUST(cusolverDnDsytrf(h, uplo, 7, s, 7, blocks, room<double>(size), size, info));
        s.show("sytrf");
        blocks.list("blocks");
        auto narrow = blocks.host();
        Array<int64_t> widened(std::vector<int64_t>(narrow.begin(), narrow.end()));
        MUST(cusolverDnXsytrs_bufferSize(h, uplo, 7, 2, CUDA_R_64F, s, 7, widened, CUDA_R_64F, y, 7, &on_device, &on_host));
        host.resize(on_host + 1);
        MUST(cusolverDnXsytrs(h, uplo, 7, 2, CUDA_R_64F, s, 7, widened, CUDA_R_64F, y, 7, room<char>(on_device), on_device, host.data(), on_host, info));
        y.show("sytrs");
    }
    Array<float> several({4, 2, 2, 5, 1, 3, 3, 1});
    MUST(cusolverDnSpotrfBatched(h, LOWER, 2, pointers(several, 2), 2, info, 2));
    info.list("one is indefinite");

    Array<Z> q = irregular<Z>(28), taus(4), c(18);
    MUST(cusolverDnZgeqrf_bufferSize(h, 6, 4, q, 7, &size));
    MUST(cusolverDnZgeqrf(h, 6, 4, q, 7, taus, room<Z>(size), size, info));
    q.show("geqrf");
    taus.show("taus");
    for (auto side : {CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT})
        for (auto op : {CUBLAS_OP_N, CUBLAS_OP_C}) {
            int m = side == CUBLAS_SIDE_LEFT ? 6 : 3;
            MUST(cusolverDnZunmqr_bufferSize(h, side, op, m, 9 - m, 4, q, 7, taus, c, m, &size));
            MUST(cusolverDnZunmqr(h, side, op, m, 9 - m, 4, q, 7, taus, c, m, room<Z>(size), size, info));
            c.show("unmqr");
        }
    MUST(cusolverDnZungqr_bufferSize(h, 6, 4, 3, q, 7, taus, &size));
    MUST(cusolverDnZungqr(h, 6, 4, 3, q, 7, taus, room<Z>(size), size, info));
    q.show("ungqr");
}

void spectra(Array<int> &info) {
    int size;
    size_t on_device, on_host;
    gesvdjInfo_t singular;
    syevjInfo_t eigen;
    cusolverDnParams_t options;
    MUST(cusolverDnCreateGesvdjInfo(&singular));
    MUST(cusolverDnCreateSyevjInfo(&eigen));
    MUST(cusolverDnCreateParams(&options));
    MUST(cusolverDnXgesvdjSetTolerance(singular, 1e-14));

    Array<double> a = irregular<double>(24), values(4), u(24), v(16), again(a);
    MUST(cusolverDnDgesvd_bufferSize(h, 6, 4, &size));
    MUST(cusolverDnDgesvd(h, 'S', 'A', 6, 4, a, 6, values, u, 6, v, 4, room<double>(size), size, nullptr, info));
    values.show("gesvd");
    u.show("left", false);
    v.show("right, transposed", false);
    MUST(cusolverDnDgesvdj_bufferSize(h, VECTORS, 1, 4, 6, again, 4, values, v, 4, u, 6, &size, singular));
    MUST(cusolverDnDgesvdj(h, VECTORS, 1, 4, 6, again, 4, values, v, 4, u, 6, room<double>(size), size, info, singular));
    values.show("gesvdj");
    v.show("left", false);
    u.show("right", false);
    Array<Z> several = irregular<Z>(18), lefts(18), rights(18);
    Array<double> six(6);
    MUST(cusolverDnZgesvdjBatched_bufferSize(h, VECTORS, 3, 3, several, 3, six, lefts, 3, rights, 3, &size, singular, 2));
    MUST(cusolverDnZgesvdjBatched(h, VECTORS, 3, 3, several, 3, six, lefts, 3, rights, 3, room<Z>(size), size, info, singular, 2));
    six.show("gesvdjBatched");
    rights.show("right", false);

    Array<double> s = irregular<double>(16);
    MUST(cusolverDnXsyevd_bufferSize(h, options, VECTORS, UPPER, 4, CUDA_R_64F, s, 4, CUDA_R_64F, values, CUDA_R_64F, &on_device, &on_host));
    std::vector<char> host(on_host + 1);
    MUST(cusolverDnXsyevd(h, options, VECTORS, UPPER, 4, CUDA_R_64F, s, 4, CUDA_R_64F, values, CUDA_R_64F, room<char>(on_device), on_device,
                          host.data(), on_host, info));
    values.show("syevd");
    s.show("vectors", false);
    Array<Z> hermitian = irregular<Z>(18);
    hermitian.dominate(3, 3, 0);
    hermitian.dominate(3, 3, 9);
    MUST(cusolverDnZheevjBatched_bufferSize(h, VECTORS, LOWER, 3, hermitian, 3, six, &size, eigen, 2));
    MUST(cusolverDnZheevjBatched(h, VECTORS, LOWER, 3, hermitian, 3, six, room<Z>(size), size, info, eigen, 2));
    six.show("heevjBatched");
    hermitian.show("vectors", false);
    info.list("info");

    // A rotation: its eigenvalues are a conjugate pair.
    Array<double> turn({1, 2, -8, 1}), pair(4);
    Array<Z> roots(2);
    auto NONE = CUSOLVER_EIG_MODE_NOVECTOR;
    MUST(cusolverDnXgeev_bufferSize(h, options, NONE, VECTORS, 2, CUDA_R_64F, turn, 2, CUDA_C_64F, roots, CUDA_R_64F, nullptr, 2, CUDA_R_64F, pair,
                                    2, CUDA_R_64F, &on_device, &on_host));
    host.resize(on_host + 1);
    MUST(cusolverDnXgeev(h, options, NONE, VECTORS, 2, CUDA_R_64F, turn, 2, CUDA_C_64F, roots, CUDA_R_64F, nullptr, 2, CUDA_R_64F, pair, 2,
                         CUDA_R_64F, room<char>(on_device), on_device, host.data(), on_host, info));
    roots.show("geev");
    pair.show("vectors", false);
    MUST(cusolverDnDestroyGesvdjInfo(singular));
}

int main() {
    MUST(cusolverDnCreate(&h));
    Array<int> info{7, 7};
    factors(info);
    spectra(info);
    Array<float> a(64), work(4096);
    STATUS("negative size", cusolverDnSpotrf(h, LOWER, -1, a, 4, work, 4096, info));
    STATUS("short columns", cusolverDnSgetrf(h, 4, 4, a, 3, work, nullptr, info));
    STATUS("too many reflectors", cusolverDnSorgqr(h, 4, 3, 4, a, 4, a + 32, work, 4096, info));
    STATUS("no job", cusolverDnSgesvd(h, 'Q', 'N', 4, 4, a, 4, a + 32, nullptr, 4, nullptr, 4, work, 4096, nullptr, info));
    MUST(cusolverDnDestroy(h));
}
