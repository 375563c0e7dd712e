// A histogram of the bytes of n words, with atomics in shared memory. Unit of work: one byte.
#include "bench.h"

__global__ void histogram(int n, const unsigned *in, unsigned *bins) {
    __shared__ unsigned s[256];
    int t = threadIdx.x;
    s[t] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 256 + t; i < n; i += gridDim.x * 256) {
        unsigned word = in[i];
        for (int shift = 0; shift < 32; shift += 8) atomicAdd(&s[word >> shift & 255], 1);
    }
    __syncthreads();
    atomicAdd(&bins[t], s[t]);
}

int main(int argc, char **argv) {
    int n = arg(argc, argv, 1, 1 << 22), launches = arg(argc, argv, 2, 8);
    std::vector<unsigned> bins(256);
    unsigned *din = upload(noise<unsigned>(n, ~0u)), *dbins = upload(bins);
    Times t = timed(launches, [&] { histogram<<<528, 256>>>(n, din, dbins); });
    download(bins, dbins);
    report("histogram", n, launches, 4ull * n, t, bins);
}
