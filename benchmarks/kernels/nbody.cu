// Gravitational acceleration of every body by every other, in tiles of 128.
extern "C" __global__ void __launch_bounds__(128) nbody(float4* pulls, const float4* bodies, int n, float softening) {
    __shared__ float4 tile[128];
    int self = blockIdx.x * 128 + threadIdx.x;
    float4 me = bodies[self], pull = {0, 0, 0, 0};
    ROLLED for (int start = 0; start < n; start += 128) {
        tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
        ROLLED for (int group = 0; group < 128; group += 4) {
            UNROLLED for (int i = 0; i < 4; i++) {
                float4 other = tile[group + i];
                float x = other.x - me.x, y = other.y - me.y, z = other.z - me.z;
                float inverse = rsqrtf(x * x + y * y + z * z + softening);
                float strength = other.w * inverse * inverse * inverse;
                pull.x += x * strength;
                pull.y += y * strength;
                pull.z += z * strength;
            }
        }
        __syncthreads();
    }
    pulls[self] = pull;
}
