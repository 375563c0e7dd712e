// Counts the primes below a limit: each warp votes, each block adds up its warps, and one atomic adds up the blocks.
// Usage: count_primes.cu [LIMIT]
#include <cstdio>
#include <cstdlib>

constexpr int THREADS = 256;

__managed__ unsigned primes;

__device__ bool is_prime(unsigned n) {
    for (unsigned divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0) return false;
    return n >= 2;
}

__global__ void count(unsigned limit) {
    __shared__ unsigned per_warp[THREADS / 32];
    unsigned n = blockIdx.x * THREADS + threadIdx.x;
    unsigned votes = __ballot_sync(~0u, n < limit && is_prime(n));
    if (threadIdx.x % 32 == 0) per_warp[threadIdx.x / 32] = __popc(votes);
    __syncthreads();

    if (threadIdx.x == 0) {
        unsigned in_block = 0;
        for (unsigned in_warp : per_warp) in_block += in_warp;
        atomicAdd(&primes, in_block);
    }
}

int main(int argc, char **argv) {
    int limit = argc > 1 ? atoi(argv[1]) : 100000;
    if (limit < 1) return fprintf(stderr, "the limit must be a positive number\n"), 2;

    count<<<(limit - 1) / THREADS + 1, THREADS>>>(limit);
    cudaDeviceSynchronize();
    cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess) return fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status)), 1;
    printf("%u primes below %d\n", primes, limit);
}
