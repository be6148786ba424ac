// Textures and surfaces of each shape that HIP has too. Positions are odd eighths of a texel, so every filter's weights are exact.
#include <cstdio>
#include <vector>

constexpr int kWidth = 20, kHeight = 6, kDepth = 3, kThreads = 64;

__device__ float position(int salt, int size) { return (2 * ((threadIdx.x * salt + 3) % (4 * size + 16)) - 15) / 8.0f; }

enum Shape { Line, Plane, Volume, Lines, Planes, Gathered, Pairs };

template <Shape shape> __global__ void sample(cudaTextureObject_t texture, float *out) {
    float x = position(7, kWidth), y = position(5, kHeight), z = position(3, kDepth), &own = out[threadIdx.x];
    int layer = threadIdx.x % kDepth;
    if constexpr (shape == Line) own = tex1D<float>(texture, x);
    if constexpr (shape == Plane) own = tex2D<float>(texture, x, y);
    if constexpr (shape == Volume) own = tex3D<float>(texture, x, y, z);
    if constexpr (shape == Lines) own = tex1DLayered<float>(texture, x, layer);
    if constexpr (shape == Planes) own = tex2DLayered<float>(texture, x, y, layer);
    if constexpr (shape == Gathered) {
        float4 four = tex2Dgather<float4>(texture, x, y, 0);
        own = four.x + 3 * four.y + 9 * four.z + 27 * four.w;
    }
    if constexpr (shape == Pairs) {
        float2 two = tex2D<float2>(texture, x, y);
        own = two.x + 3 * two.y;
    }
}

__global__ void mirror(cudaSurfaceObject_t from, cudaSurfaceObject_t to) {
    short2 texel;
    surf2Dread(&texel, from, threadIdx.x * sizeof texel, threadIdx.y);
    surf2Dwrite(make_short2(texel.y, -texel.x), to, (kWidth - 1 - threadIdx.x) * sizeof texel, threadIdx.y);
}

template <class T> cudaResourceDesc array(int height, int depth, unsigned flags, cudaChannelFormatDesc format, int per_texel = 1) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    cudaMalloc3DArray(&resource.res.array.array, &format, make_cudaExtent(kWidth, height, depth), flags);
    std::vector<T> values;
    for (int i = 0; i < kWidth * kHeight * kDepth * per_texel; i++) values.push_back(i * 37 % 101);
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(kWidth, height ? height : 1, depth ? depth : 1);
    copy.srcPtr = make_cudaPitchedPtr(values.data(), kWidth * sizeof(T) * per_texel, kWidth, copy.extent.height);
    copy.dstArray = resource.res.array.array, copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    return resource;
}

template <Shape shape> void show(const char *name, cudaResourceDesc resource) {
    float *out, host[kThreads];
    cudaMalloc(&out, sizeof host);
    printf("~ %s:", name);
    for (auto filter : {cudaFilterModePoint, cudaFilterModeLinear})
        for (auto edge : {cudaAddressModeClamp, cudaAddressModeBorder}) {
            cudaTextureDesc settings = {};
            settings.addressMode[0] = settings.addressMode[1] = settings.addressMode[2] = edge;
            settings.filterMode = filter;
            settings.readMode = shape == Pairs ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
            cudaTextureObject_t texture;
            cudaCreateTextureObject(&texture, &resource, &settings, nullptr);
            sample<shape><<<1, kThreads>>>(texture, out);
            cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
            double sum = 0;
            for (int i = 0; i < kThreads; i++) sum += host[i] * (1 + i % 11);
            // A volume's eight weights need more bits than NVIDIA's filter has, and it blends a line with the border beside it.
            if (filter == cudaFilterModePoint || shape != Volume && (shape != Line || edge == cudaAddressModeClamp)) printf(" %.7g", sum);
            cudaDestroyTextureObject(texture);
        }
    printf("\n");
}

int main() {
    auto single = cudaCreateChannelDesc<float>();
    show<Line>("line", array<float>(0, 0, 0, single));
    show<Plane>("plane", array<float>(kHeight, 0, 0, single));
    show<Volume>("volume", array<float>(kHeight, kDepth, 0, single));
    show<Lines>("lines", array<float>(0, kDepth, cudaArrayLayered, single));
    show<Planes>("planes", array<float>(kHeight, kDepth, cudaArrayLayered, single));
    show<Gathered>("gathered", array<float>(kHeight, 0, cudaArrayTextureGather, single));
    show<Pairs>("fractions", array<unsigned char>(kHeight, 0, 0, cudaCreateChannelDesc<uchar2>(), 2));

    cudaResourceDesc pitched = {};
    auto &rows = pitched.res.pitch2D;
    pitched.resType = cudaResourceTypePitch2D, rows.desc = single, rows.width = kWidth, rows.height = kHeight, rows.pitchInBytes = 512;
    std::vector<float> values;
    for (int i = 0; i < 128 * kHeight; i++) values.push_back(i * 37 % 101);
    cudaMalloc(&rows.devPtr, 512 * kHeight);
    cudaMemcpy(rows.devPtr, values.data(), 512 * kHeight, cudaMemcpyHostToDevice);
    show<Plane>("pitched", pitched);

    cudaResourceDesc arrays[2];
    cudaSurfaceObject_t surfaces[2];
    for (int i = 0; i < 2; i++) {
        arrays[i] = array<short>(kHeight, 0, cudaArraySurfaceLoadStore, cudaCreateChannelDesc<short2>(), 2);
        cudaCreateSurfaceObject(&surfaces[i], &arrays[i]);
    }
    mirror<<<1, dim3(kWidth, kHeight)>>>(surfaces[0], surfaces[1]);
    short2 texels[kHeight][kWidth];
    cudaMemcpy2DFromArray(texels, sizeof texels[0], arrays[1].res.array.array, 0, 0, sizeof texels[0], kHeight, cudaMemcpyDeviceToHost);
    printf("surface: %d %d %d %d %s\n", texels[0][1].x, texels[0][1].y, texels[5][19].x, texels[5][19].y, cudaGetErrorName(cudaGetLastError()));
}
