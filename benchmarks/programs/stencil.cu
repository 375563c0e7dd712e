// A 5-point step on an n x n grid with a border. Unit of work: one point.
#include "bench.h"

__global__ void stencil(int n, const float *in, float *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, pitch = n + 2;
    const float *p = in + (y + 1) * pitch + x + 1;
    out[y * n + x] = fmaf(0.2f, fmaf(-4.0f, p[0], (p[-1] + p[1]) + (p[-pitch] + p[pitch])), p[0]);
}

int main(int argc, char **argv) {
    int n = arg(argc, argv, 1, 2048), launches = arg(argc, argv, 2, 64);
    need_multiple(n, 32);
    std::vector<float> out((size_t)n * n);
    float *din = upload(noise<float>((size_t)(n + 2) * (n + 2), 1000)), *dout = upload(out);
    Times t = timed(launches, [&] { stencil<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(n, din, dout); });
    download(out, dout);
    report("stencil", n, launches, (u64)n * n, t, out);
}
