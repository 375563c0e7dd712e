// Prefix sums of each 256 elements, by doubling in shared memory. Unit of work: one element.
#include "bench.h"

__global__ void scan(const unsigned *in, unsigned *out) {
    __shared__ unsigned s[2][256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t, side = 0;
    s[0][t] = in[i];
    __syncthreads();
    for (int d = 1; d < 256; d *= 2, side ^= 1) {
        s[side ^ 1][t] = s[side][t] + (t >= d ? s[side][t - d] : 0);
        __syncthreads();
    }
    out[i] = s[side][t];
}

int main(int argc, char **argv) {
    int n = arg(argc, argv, 1, 1 << 22), launches = arg(argc, argv, 2, 16);
    need_multiple(n, 256);
    std::vector<unsigned> out(n);
    unsigned *din = upload(noise<unsigned>(n, 1000)), *dout = upload(out);
    Times t = timed(launches, [&] { scan<<<n / 256, 256>>>(din, dout); });
    download(out, dout);
    report("scan", n, launches, n, t, out);
}
