// cuFFT in one to three dimensions, in place and not, in packed and advanced layouts.
// libraries: cufft
// rocm-kernels: fft_rtc
#include <cufftXt.h>

#include "arrays.cuh"

int main() {
    cufftHandle plan, back;
    {
        Array<cuComplex> x(3 * 17), y(3 * 17);
        MUST(cufftPlan1d(&plan, 17, CUFFT_C2C, 3));
        MUST(cufftExecC2C(plan, x, y, CUFFT_FORWARD));
        MUST(cufftExecC2C(plan, x, x, CUFFT_INVERSE));
        y.show("forward");
        x.show("inverse in place");
        MUST(cufftDestroy(plan));
    }
    {
        Array<double> x(4 * 3 * 5);
        Array<cuDoubleComplex> y(4 * 3 * 3);
        MUST(cufftPlan3d(&plan, 4, 3, 5, CUFFT_D2Z));
        MUST(cufftPlan3d(&back, 4, 3, 5, CUFFT_Z2D));
        MUST(cufftExecD2Z(plan, x, y));
        y.show("real to complex");
        MUST(cufftExecZ2D(back, y, x));
        x.show("and back");
    }
    {
        Array<float> padded(5 * 10);
        MUST(cufftPlan2d(&plan, 5, 8, CUFFT_R2C));
        MUST(cufftExecR2C(plan, padded, (cuComplex *)padded.data));
        padded.show("real in place");
    }
    {
        int n[] = {3, 4}, inner[] = {3, 6}, outer[] = {4, 5};
        Array<cuComplex> x(2 * 40), y(2 * 20);
        MUST(cufftPlanMany(&plan, 2, n, inner, 2, 40, outer, 1, 20, CUFFT_C2C, 2));
        MUST(cufftExecC2C(plan, x, y, CUFFT_FORWARD));
        y.show("advanced");
    }
    {
        long long n[] = {6}, room[] = {6};
        size_t work;
        cudaStream_t stream;
        cudaGraph_t graph;
        cudaGraphExec_t executable;
        Array<float> columns(6 * 4);
        Array<cuComplex> y(4 * 4);
        MUST(cudaStreamCreate(&stream));
        MUST(cufftCreate(&plan));
        MUST(cufftXtMakePlanMany(plan, 1, n, room, 4, 1, CUDA_R_32F, room, 1, 4, CUDA_C_32F, 4, &work, CUDA_C_32F));
        MUST(cufftSetStream(plan, stream));
        MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
        MUST(cufftXtExec(plan, columns, y, CUFFT_FORWARD));
        MUST(cudaStreamEndCapture(stream, &graph));
        MUST(cudaGraphInstantiate(&executable, graph));
        y.show("captured");
        MUST(cudaGraphLaunch(executable, stream));
        y.show("interleaved, from a graph");
    }
    {
        long long n[] = {4};
        size_t work;
        Array<__half> x(2 * 4 * 2), y(2 * 4 * 2);
        MUST(cufftCreate(&plan));
        MUST(cufftXtMakePlanMany(plan, 1, n, nullptr, 1, 1, CUDA_C_16F, nullptr, 1, 1, CUDA_C_16F, 2, &work, CUDA_C_16F));
        MUST(cufftXtExec(plan, x, y, CUFFT_FORWARD));
        y.show("halves");
    }

    Array<cuComplex> x(8);
    int n[] = {2, 2, 2, 2};
    STATUS("no length", cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
    STATUS("no batch", cufftPlan1d(&plan, 8, CUFFT_C2C, 0));
    STATUS("no type", cufftPlan1d(&plan, 8, (cufftType)7, 1));
    STATUS("no rank", cufftPlanMany(&plan, 0, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
    STATUS("no plan", cufftExecC2C(12345, x, x, CUFFT_FORWARD));
    MUST(cufftPlan1d(&plan, 8, CUFFT_C2C, 1));
    STATUS("no direction", cufftExecC2C(plan, x, x, 5));
    MUST(cufftDestroy(plan));
    STATUS("destroyed", cufftDestroy(plan));
}
