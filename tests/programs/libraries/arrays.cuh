// Arrays in device memory, filled with small whole numbers, and a digest of what a library has left in them.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <unistd.h>

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#define MUST(call)                                                    \
    if (int status_ = (int)(call)) {                                  \
        fprintf(stderr, "line %d: status %d\n", __LINE__, status_);   \
        exit(1);                                                      \
    }
#define STATUS(label, call) printf("%s: %d\n", label, quietly([&] { return (int)(call); }))

// cuBLAS also complains of a bad call on standard output, which redden does not imitate.
template <class Call> int quietly(Call call) {
    int kept = dup(1);
    dup2(2, 1);
    int status = call();
    fflush(stdout);
    dup2(kept, 1);
    close(kept);
    return status;
}

// So that a crash loses nothing.
static int unbuffered = setvbuf(stdout, nullptr, _IOLBF, 0);

inline int draw(int limit) {
    static unsigned state = 1;
    state = state * 1664525 + 1013904223;
    return int(state >> 16) % (2 * limit + 1) - limit;
}

template <class T> T number(double re, double = 0) { return T(float(re)); }
template <> inline double number(double re, double) { return re; }
template <> inline cuComplex number(double re, double im) { return {float(re), float(im)}; }
template <> inline cuDoubleComplex number(double re, double im) { return {re, im}; }

template <class T> cuDoubleComplex wide(T x) { return {double(float(x)), 0}; }
inline cuDoubleComplex wide(double x) { return {x, 0}; }
inline cuDoubleComplex wide(cuComplex x) { return {x.x, x.y}; }
inline cuDoubleComplex wide(cuDoubleComplex x) { return x; }

template <class T> struct Array {
    T *data;
    size_t size;

    Array(const std::vector<T> &values) : size(values.size()) {
        MUST(cudaMalloc(&data, size * sizeof(T)));
        set(values);
    }
    explicit Array(size_t count, int limit = 3) : Array(drawn(count, limit)) {}
    Array(std::initializer_list<T> values) : Array(std::vector<T>(values)) {}
    Array(const Array &other) : Array(other.host()) {}
    ~Array() { cudaFree(data); }
    operator T *() const { return data; }

    static std::vector<T> drawn(size_t count, int limit) {
        std::vector<T> values;
        for (size_t i = 0; i < count; i++) {
            int re = draw(limit), im = draw(limit);
            values.push_back(number<T>(re, im));
        }
        return values;
    }

    void set(const std::vector<T> &values) { MUST(cudaMemcpy(data, values.data(), size * sizeof(T), cudaMemcpyHostToDevice)); }

    std::vector<T> host() const {
        std::vector<char> bytes(size * sizeof(T));
        MUST(cudaDeviceSynchronize());
        MUST(cudaMemcpy(bytes.data(), data, bytes.size(), cudaMemcpyDeviceToHost));
        return std::vector<T>((T *)bytes.data(), (T *)bytes.data() + size);
    }

    // Makes a square matrix in it positive definite, as either of its triangles gives it.
    void dominate(int n, int leading, int offset = 0) {
        auto values = host();
        for (int i = 0; i < n; i++) values[offset + i * (leading + 1)] = number<T>(8 * n + i);
        set(values);
    }

    // Weighted sums, each beside the total magnitude so that nothing cancels. `signs` is false for vectors whose phase is free.
    void show(const char *label, bool signs = true) const {
        double sums[3] = {1, 1, 1};
        int i = 0;
        for (T value : host()) {
            cuDoubleComplex z = wide(value);
            double size = hypot(z.x, z.y);
            if (!signs) z = {size, 0};
            for (int k = 0; k < 3; k++) sums[k] += size / 2 + z.x * cos((i + 1) * (k + 0.7)) / 2 + z.y * sin((i + 2) * (k + 1.3)) / 2;
            i++;
        }
        printf("~ %s: %.8g %.8g %.8g\n", label, sums[0], sums[1], sums[2]);
    }

    void list(const char *label) const {
        printf("%s:", label);
        for (T value : host()) printf(" %g", wide(value).x + 0.0);
        printf("\n");
    }
};

template <class T> Array<T *> pointers(const Array<T> &all, int count) {
    std::vector<T *> members;
    for (int i = count - 1; i >= 0; i--) members.push_back(all.data + i * (all.size / count));
    return members;
}
