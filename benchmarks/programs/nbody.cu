// The size of the pull on each of n bodies from all the others, through shared tiles. Unit of work: one pair.
#include "bench.h"

__global__ void nbody(int n, const float4 *bodies, float *out) {
    __shared__ float4 tile[128];
    int t = threadIdx.x, i = blockIdx.x * 128 + t;
    float4 body = bodies[i];
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int first = 0; first < n; first += 128) {
        tile[t] = bodies[first + t];
        __syncthreads();
#pragma unroll 8
        for (int j = 0; j < 128; j++) {
            float4 source = tile[j];
            float dx = source.x - body.x, dy = source.y - body.y, dz = source.z - body.z;
            float r = rsqrtf(dx * dx + dy * dy + dz * dz + 100.0f), s = source.w * r * r * r;
            ax += dx * s, ay += dy * s, az += dz * s;
        }
        __syncthreads();
    }
    out[i] = 1e6f * (fabsf(ax) + fabsf(ay) + fabsf(az));
}

int main(int argc, char **argv) {
    int n = arg(argc, argv, 1, 16384), launches = arg(argc, argv, 2, 1);
    need_multiple(n, 128);
    std::vector<float> out(n);
    float *bodies = upload(noise<float>(4 * (size_t)n, 1000)), *dout = upload(out);
    Times t = timed(launches, [&] { nbody<<<n / 128, 128>>>(n, (float4 *)bodies, dout); });
    download(out, dout);
    report("nbody", n, launches, (u64)n * n, t, out);
}
