// cuRAND's numbers, through changes of seed, offset, ordering and kind.
// libraries: curand
#include <curand.h>

#include "arrays.cuh"

const size_t MOST = 300000;

template <class T> void exactly(const char *label, T *data, size_t count) {
    std::vector<unsigned> words(count * sizeof(T) / 4);
    MUST(cudaMemcpy(words.data(), data, words.size() * 4, cudaMemcpyDefault));
    unsigned hash = 0;
    for (unsigned word : words) hash = hash * 31 + word;
    printf("%s %zu: %08x %08x\n", label, count, words[0], hash);
}

template <class T> void closely(const char *label, T *data, size_t count) {
    std::vector<T> values(count);
    MUST(cudaMemcpy(values.data(), data, count * sizeof(T), cudaMemcpyDefault));
    printf("~ %s %zu: %g %g %g %g\n", label, count, values[0], values[1], values[count / 2], values[count - 1]);
}

void sequence(curandGenerator_t g, void *data, size_t few, size_t many) {
    for (size_t count : {few, many, few}) {
        MUST(curandGenerate(g, (unsigned *)data, count));
        exactly("bits", (unsigned *)data, count);
        MUST(curandGenerateUniform(g, (float *)data, count));
        exactly("uniform", (float *)data, count);
        MUST(curandGenerateNormal(g, (float *)data, count + count % 2, 20, 2));
        closely("normal", (float *)data, count + count % 2);
        MUST(curandGenerateUniformDouble(g, (double *)data, count));
        exactly("doubles", (double *)data, count);
        MUST(curandGenerateNormalDouble(g, (double *)data, count + count % 2, 20, 2));
        closely("normal doubles", (double *)data, count + count % 2);
        MUST(curandGenerateLogNormal(g, (float *)data, count + count % 2, 1, 0.5f));
        closely("log-normal", (float *)data, count + count % 2);
        MUST(curandGenerateLogNormalDouble(g, (double *)data, count + count % 2, 1, 0.5));
        closely("log-normal doubles", (double *)data, count + count % 2);
    }
}

int main() {
    Array<double> room{std::vector<double>(MOST + 2)};
    std::vector<double> on_host(MOST + 2);
    curandGenerator_t g;
    for (auto kind : {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_PHILOX4_32_10}) {
        MUST(curandCreateGenerator(&g, kind));
        sequence(g, room, 8, 4096);
        MUST(curandSetPseudoRandomGeneratorSeed(g, 0x123456789abull));
        sequence(g, room, 5, MOST - 1);
        MUST(curandSetGeneratorOffset(g, 5000000003ull));
        sequence(g, room, 6, 10001);
        for (auto ordering : {CURAND_ORDERING_PSEUDO_BEST, CURAND_ORDERING_PSEUDO_LEGACY}) {
            MUST(curandSetGeneratorOrdering(g, ordering));
            MUST(curandSetGeneratorOffset(g, 7));
            sequence(g, room, 3, 5000);
        }
        STATUS("odd count", curandGenerateNormal(g, (float *)room.data, 3, 0, 1));
        STATUS("wide integers", curandGenerateLongLong(g, (unsigned long long *)room.data, 4));
        STATUS("quasi-random order", curandSetGeneratorOrdering(g, CURAND_ORDERING_QUASI_DEFAULT));
        STATUS("dimensions", curandSetQuasiRandomGeneratorDimensions(g, 2));
        MUST(curandDestroyGenerator(g));
        MUST(curandCreateGeneratorHost(&g, kind));
        MUST(curandSetPseudoRandomGeneratorSeed(g, 42));
        sequence(g, on_host.data(), 5, 9001);
    }
    STATUS("no type", curandCreateGenerator(&g, (curandRngType_t)77));
    STATUS("no generator", curandGenerate(nullptr, (unsigned *)room.data, 4));
}
