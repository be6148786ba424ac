// cuDNN: convolution through both interfaces, batch normalisation, and the simple layers.
// libraries: cudnn
// rocm-kernels: Im2d2Col Col2Im _fwd_nhwc _bwd_nhwc _wrw_nhwc BatchNormFwdTrain BatchNormBwd
// not-in-rocm: cudnnConvolution* cudnnActivation* cudnnPooling* cudnnSoftmax* cudnnAddTensor
#include <cudnn.h>

#include "arrays.cuh"

cudnnHandle_t h;
const float one = 1, halving = 0.5f, zero = 0;
const size_t ROOM = 1 << 22;

cudnnTensorDescriptor_t tensor(int n, int c, int height, int width, cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW) {
    cudnnTensorDescriptor_t it;
    MUST(cudnnCreateTensorDescriptor(&it));
    MUST(cudnnSetTensor4dDescriptor(it, format, CUDNN_DATA_FLOAT, n, c, height, width));
    return it;
}

void convolutions(cudnnTensorFormat_t format, int groups, cudnnConvolutionMode_t mode, const float *beta, void *workspace) {
    cudnnFilterDescriptor_t of_w;
    cudnnConvolutionDescriptor_t geometry;
    int n, c, height, width;
    auto of_x = tensor(2, 4, 7, 6, format);
    MUST(cudnnCreateFilterDescriptor(&of_w));
    MUST(cudnnSetFilter4dDescriptor(of_w, CUDNN_DATA_FLOAT, format, 6, 4 / groups, 3, 2));
    MUST(cudnnCreateConvolutionDescriptor(&geometry));
    MUST(cudnnSetConvolution2dDescriptor(geometry, 1, 2, 2, 1, 1, 2, mode, CUDNN_DATA_FLOAT));
    MUST(cudnnSetConvolutionGroupCount(geometry, groups));
    MUST(cudnnGetConvolution2dForwardOutputDim(geometry, of_x, of_w, &n, &c, &height, &width));
    printf("output %d %d %d %d\n", n, c, height, width);
    auto of_y = tensor(n, c, height, width, format);
    Array<float> x(2 * 4 * 7 * 6), w(6 * 4 / groups * 3 * 2), y(n * c * height * width), dy(y), dx(x), dw(w);
    MUST(cudnnConvolutionForward(h, &one, of_x, x, of_w, w, geometry, CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, workspace, ROOM, beta, of_y, y));
    MUST(cudnnConvolutionBackwardData(h, &one, of_w, w, of_y, dy, geometry, CUDNN_CONVOLUTION_BWD_DATA_ALGO_0, workspace, ROOM, beta, of_x, dx));
    MUST(cudnnConvolutionBackwardFilter(h, &one, of_x, x, of_y, dy, geometry, CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0, workspace, ROOM, beta, of_w, dw));
    y.show("forward");
    dx.show("by the input");
    dw.show("by the filter");
    STATUS("wrong output", cudnnConvolutionForward(h, &one, of_x, x, of_w, w, geometry, CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, workspace, ROOM,
                                                   beta, tensor(n + 1, c, height, width, format), y));
}

struct Node {
    cudnnBackendDescriptor_t it;
    Node(cudnnBackendDescriptorType_t kind) { MUST(cudnnBackendCreateDescriptor(kind, &it)); }

    template <class T> Node &set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, std::vector<T> values) {
        MUST(cudnnBackendSetAttribute(it, name, type, values.size(), values.data()));
        return *this;
    }
    Node &numbers(cudnnBackendAttributeName_t name, std::vector<int64_t> values) { return set(name, CUDNN_TYPE_INT64, values); }
    Node &child(cudnnBackendAttributeName_t name, Node other) { return set<void *>(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, {other.it}); }
    Node done() {
        MUST(cudnnBackendFinalize(it));
        return *this;
    }
};

Node port(int64_t id, std::vector<int64_t> s) {
    return Node(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
        .set<int>(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, {CUDNN_DATA_FLOAT})
        .numbers(CUDNN_ATTR_TENSOR_DIMENSIONS, s)
        .numbers(CUDNN_ATTR_TENSOR_STRIDES, {s[1] * s[2] * s[3], s[2] * s[3], s[3], 1})
        .numbers(CUDNN_ATTR_TENSOR_UNIQUE_ID, {id})
        .numbers(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {16})
        .done();
}

void graph(void *workspace) {
    Array<float> x(3 * 5 * 5), w(2 * 3 * 3 * 3), y(2 * 5 * 5);
    Node geometry = Node(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR)
                        .set<int>(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, {CUDNN_DATA_FLOAT})
                        .set<int>(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, {CUDNN_CROSS_CORRELATION})
                        .numbers(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, {2})
                        .numbers(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, {1, 1})
                        .numbers(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, {1, 1})
                        .numbers(CUDNN_ATTR_CONVOLUTION_DILATIONS, {1, 1})
                        .numbers(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, {1, 1})
                        .done();
    Node forward = Node(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR)
                       .child(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, port(1, {1, 3, 5, 5}))
                       .child(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, port(2, {2, 3, 3, 3}))
                       .child(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, port(3, {1, 2, 5, 5}))
                       .child(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, geometry)
                       .set<float>(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_TYPE_FLOAT, {1})
                       .set<float>(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, CUDNN_TYPE_FLOAT, {0})
                       .done();
    Node whole = Node(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
                     .child(CUDNN_ATTR_OPERATIONGRAPH_OPS, forward)
                     .set<void *>(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, {h})
                     .done();
    Node heuristics = Node(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
                          .child(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, whole)
                          .set<int>(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, {CUDNN_HEUR_MODE_FALLBACK})
                          .done();
    Node best(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR), unfinished(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
    int64_t count;
    MUST(cudnnBackendGetAttribute(heuristics.it, CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &count, &best.it));
    Node plan = Node(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
                    .set<void *>(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, {h})
                    .child(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, best)
                    .done();
    Node pack = Node(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                    .numbers(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, {3, 1, 2})
                    .set<void *>(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, {y, x, w})
                    .set<void *>(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, {workspace})
                    .done();
    MUST(cudnnBackendExecute(h, plan.it, pack.it));
    y.show("graph");
    STATUS("empty tensor", cudnnBackendFinalize(unfinished.it));
    STATUS("not finalised", cudnnBackendGetAttribute(unfinished.it, CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, 1, &count, &count));
}

void normalise(cudnnBatchNormMode_t mode) {
    size_t count = mode == CUDNN_BATCHNORM_SPATIAL ? 3 : 3 * 4 * 2;
    auto of_x = tensor(5, 3, 4, 2), of_scale = tensor(1, 1, 1, 1);
    Array<float> x(120, 9), y(120), dx(120), scale(count), bias(count), mean(count), variance(std::vector<float>(count, 2));
    Array<float> saved_mean(count), saved_inverse(count), d_scale(count), d_bias(count), dy(120);
    MUST(cudnnDeriveBNTensorDescriptor(of_scale, of_x, mode));
    MUST(cudnnBatchNormalizationForwardTraining(h, mode, &one, &zero, of_x, x, of_x, y, of_scale, scale, bias, 0.25, mean, variance, 1e-3,
                                                saved_mean, saved_inverse));
    y.show("training");
    mean.show("mean");
    variance.show("variance");
    saved_inverse.show("saved");
    MUST(cudnnBatchNormalizationBackward(h, mode, &one, &zero, &one, &zero, of_x, x, of_x, dy, of_x, dx, of_scale, scale, d_scale, d_bias, 1e-3,
                                         saved_mean, saved_inverse));
    dx.show("by the input");
    d_scale.show("by the scale");
    d_bias.show("by the bias");
    MUST(cudnnBatchNormalizationForwardInference(h, mode, &one, &zero, of_x, x, of_x, y, of_scale, scale, bias, mean, variance, 1e-3));
    y.show("inference");
}

void layers() {
    auto of_x = tensor(2, 3, 5, 4), of_pooled = tensor(2, 3, 3, 2);
    Array<float> x(120, 1000), y(120), dy(120), dx(120), pooled(36), bias(3);
    auto spread = x.host();
    for (float &value : spread) value = value / 300 + 0.001f;
    x.set(spread);
    cudnnActivationDescriptor_t activation;
    cudnnPoolingDescriptor_t pooling;
    MUST(cudnnCreateActivationDescriptor(&activation));
    MUST(cudnnCreatePoolingDescriptor(&pooling));
    for (int mode = 0; mode < 5; mode++) {
        MUST(cudnnSetActivationDescriptor(activation, (cudnnActivationMode_t)mode, CUDNN_PROPAGATE_NAN, 1.5));
        MUST(cudnnActivationForward(h, activation, &one, of_x, x, &zero, of_x, y));
        MUST(cudnnActivationBackward(h, activation, &one, of_x, y, of_x, dy, of_x, x, &halving, of_x, dx));
        y.show("activation");
        dx.show("its gradient");
    }
    for (int mode = 0; mode < 3; mode++) {
        MUST(cudnnSetPooling2dDescriptor(pooling, (cudnnPoolingMode_t)mode, CUDNN_PROPAGATE_NAN, 3, 2, 1, 0, 2, 2));
        MUST(cudnnPoolingForward(h, pooling, &one, of_x, x, &zero, of_pooled, pooled));
        MUST(cudnnPoolingBackward(h, pooling, &one, of_pooled, pooled, of_pooled, dy, of_x, x, &zero, of_x, dx));
        pooled.show("pooling");
        dx.show("its gradient");
        auto algorithm = (cudnnSoftmaxAlgorithm_t)mode;
        auto over = (cudnnSoftmaxMode_t)(mode != 1);
        MUST(cudnnSoftmaxForward(h, algorithm, over, &one, of_x, x, &zero, of_x, y));
        MUST(cudnnSoftmaxBackward(h, algorithm, over, &one, of_x, y, of_x, dy, &zero, of_x, dx));
        y.show("softmax");
        dx.show("its gradient");
    }
    MUST(cudnnConvolutionBackwardBias(h, &one, of_x, dy, &halving, tensor(1, 3, 1, 1), bias));
    MUST(cudnnAddTensor(h, &halving, tensor(1, 3, 1, 1), bias, &one, of_x, dy));
    dy.show("bias");
    STATUS("no size", cudnnSetTensor4dDescriptor(of_x, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 2, -3, 1, 1));
}

int main() {
    MUST(cudnnCreate(&h));
    Array<char> workspace{std::vector<char>(ROOM)};
    convolutions(CUDNN_TENSOR_NCHW, 1, CUDNN_CROSS_CORRELATION, &zero, workspace);
    convolutions(CUDNN_TENSOR_NHWC, 2, CUDNN_CROSS_CORRELATION, &zero, workspace);
    convolutions(CUDNN_TENSOR_NCHW, 2, CUDNN_CONVOLUTION, &halving, workspace);
    graph(workspace);
    normalise(CUDNN_BATCHNORM_SPATIAL);
    normalise(CUDNN_BATCHNORM_PER_ACTIVATION);
    layers();
    MUST(cudnnDestroy(h));
}
