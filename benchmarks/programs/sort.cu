// A bitonic sort of each 512 keys in shared memory, up and down by turns. Unit of work: one key.
#include "bench.h"

__global__ void sort(const unsigned *in, unsigned *out) {
    __shared__ unsigned s[512];
    int t = threadIdx.x, base = blockIdx.x * 512;
    s[t] = in[base + t], s[t + 256] = in[base + t + 256];
    __syncthreads();
    for (int k = 2; k <= 512; k *= 2)
        for (int j = k / 2; j > 0; j >>= 1) {
            int i = 2 * t - (t & (j - 1));
            unsigned a = s[i], b = s[i + j];
            if ((a > b) == (((base + i) & k) == 0)) s[i] = b, s[i + j] = a;
            __syncthreads();
        }
    out[base + t] = s[t], out[base + t + 256] = s[t + 256];
}

int main(int argc, char **argv) {
    int n = arg(argc, argv, 1, 1 << 20), launches = arg(argc, argv, 2, 4);
    need_multiple(n, 512);
    std::vector<unsigned> out(n);
    unsigned *din = upload(noise<unsigned>(n, 1 << 24)), *dout = upload(out);
    Times t = timed(launches, [&] { sort<<<n / 512, 256>>>(din, dout); });
    download(out, dout);
    report("sort", n, launches, n, t, out);
}
