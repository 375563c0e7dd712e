// Kernels whose blocks meet in global memory, in ways that show in their results and their cycles.
#include <cstdio>
#include <cstring>
#include <initializer_list>

const int BLOCKS = 96, THREADS = 64, WORDS = BLOCKS * THREADS;

__device__ int own() { return blockIdx.x * THREADS + threadIdx.x; }

// How long it takes depends on the value.
__device__ unsigned stir(unsigned value) {
    for (unsigned rounds = 8 + value % 16; rounds; rounds--) value = value * 2654435761u + 1;
    return value;
}

// Neighbouring blocks write neighbouring bytes.
__global__ void apart(unsigned* words) {
    unsigned char* byte = (unsigned char*)words + threadIdx.x * BLOCKS + blockIdx.x;
    *byte = stir(*byte + own());
}

__global__ void tickets(unsigned* words) {
    unsigned ticket = atomicAdd(words, 1);
    words[1 + ticket] = stir(ticket + own());
    atomicAdd((float*)words + 2 * WORDS, ticket * 1e-3f);
}

// The race comes late, after writes that are not to be made twice.
__global__ void racing(unsigned* words) {
    for (int round = 0; round < 4; round++) words[WORDS + own()] += stir(words[WORDS + own()] + round);
    for (int round = 0; round < 4; round++) words[own()] += stir(words[(own() + 5 * THREADS * (round + 1)) % WORDS] + own());
}

// Each block waits for the one before it.
__global__ void chained(unsigned* words) {
    volatile unsigned* flags = words;
    if (threadIdx.x > 0) return;
    while (blockIdx.x > 0 && flags[blockIdx.x - 1] == 0) {}
    flags[blockIdx.x] = stir(blockIdx.x ? flags[blockIdx.x - 1] : 1) | 1;
}

__global__ void faulting(unsigned* words) { words[blockIdx.x < 40 ? own() : stir(own()) | 1 << 30] = 1; }

__global__ void stuck(unsigned* words) {
    while (blockIdx.x == 3 && *(volatile unsigned*)words != 12345) {}
}

int main(int argc, char** argv) {
    static unsigned host[3 * WORDS];
    unsigned* words;
    cudaMalloc(&words, sizeof host);
    void (*ending)(unsigned*) = argc < 2 ? apart : strcmp(argv[1], "stuck") ? faulting : stuck;
    for (auto kernel : {apart, tickets, chained, racing, ending}) {
        cudaMemset(words, 0, sizeof host);
        kernel<<<BLOCKS, THREADS>>>(words);
        unsigned hash = cudaMemcpy(host, words, sizeof host, cudaMemcpyDeviceToHost);
        for (unsigned word : host) hash = hash * 31 + word;
        printf("%u\n", hash);
    }
}
