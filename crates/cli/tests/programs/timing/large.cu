// Launches that are worth sampling, by the case that the argument names. It prints a hash of what they write.
#include <cstdio>
#include <string>
#include <vector>

// On two SMs of an H100, a wave is 16 blocks.
const int BLOCKS = 16 * 50 + 5, THREADS = 256, WORDS = BLOCKS * THREADS;

__device__ int own() { return blockIdx.x * THREADS + threadIdx.x; }

__device__ unsigned stir(unsigned value, int rounds) {
    for (int round = 0; round < rounds; round++) value = value * value + round;
    return value;
}

__global__ void even(unsigned* words, int rounds) { words[own()] += stir(own(), rounds); }

__global__ void rising(unsigned* words) { words[own()] += stir(own(), 20 + blockIdx.x / 4); }

__global__ void stream(uint4* to, const uint4* from) {
    uint4 four = from[own()];
    four.x += own();
    to[own()] = four;
}

__global__ void chained(unsigned* words) {
    volatile unsigned* flags = words;
    if (threadIdx.x > 0) return;
    while (blockIdx.x > 0 && flags[blockIdx.x - 1] == 0) {}
    flags[blockIdx.x] = blockIdx.x ? flags[blockIdx.x - 1] + 1 : 1;
}

__global__ void heavy_tail(unsigned* words) { words[own()] = stir(own(), blockIdx.x == BLOCKS - 1 ? 20000 : 20); }

__global__ void two_pipes(unsigned* words) {
    float narrow = own();
    double wide = own();
    if (blockIdx.x < BLOCKS / 2) {
        for (int round = 0; round < 60; round++) narrow = narrow * 0.5f + 1;
    } else {
        for (int round = 0; round < 60; round++) wide = wide * 0.5 + 1;
    }
    words[own()] = narrow + wide;
}

// Planes are 32 blocks, and the first has nothing to do.
__global__ void planes(unsigned* to, const unsigned* from) {
    const int PLANE = 32 * THREADS;
    int at = own();
    if (at >= PLANE) to[at] = from[at - PLANE] + from[at - THREADS] + from[at] + from[at + THREADS] + from[at + PLANE];
}

__global__ void banked(unsigned* words, int stride) {
    __shared__ volatile unsigned tile[32 * 32];
    for (int round = 0; round < 32; round++) tile[threadIdx.x % 32 * stride] = 1;
    words[own()] += tile[0];
}

__global__ void faulting(unsigned* words) { words[blockIdx.x == BLOCKS - 9 ? 1 << 30 : own()] = stir(own(), 20); }

int main(int, char** argv) {
    std::string name = argv[1];
    std::vector<unsigned> host(8 * WORDS);
    unsigned* words;
    cudaMalloc(&words, 4 * host.size());
    cudaMemset(words, 0, 4 * host.size());
    if (name == "even") even<<<BLOCKS, THREADS>>>(words, 60);
    if (name == "rising") rising<<<BLOCKS, THREADS>>>(words);
    if (name == "stream") stream<<<BLOCKS, THREADS>>>((uint4*)words, (uint4*)words + WORDS);
    if (name == "chained") chained<<<BLOCKS, THREADS>>>(words);
    if (name == "heavy_tail") heavy_tail<<<BLOCKS, THREADS>>>(words);
    if (name == "two_pipes") two_pipes<<<BLOCKS, THREADS>>>(words);
    if (name == "planes") planes<<<BLOCKS, THREADS>>>(words, words + WORDS);
    if (name == "side_by_side") {
        cudaStream_t streams[2];
        for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
        even<<<BLOCKS, THREADS, 0, streams[0]>>>(words, 600);
        even<<<2, THREADS, 0, streams[1]>>>(words + WORDS, 5000);
    }
    if (name == "to_host") {
        unsigned* pinned;
        cudaMallocHost(&pinned, 4 * WORDS);
        for (int launch = 0; launch < 7; launch++) even<<<16, THREADS>>>(launch < 5 ? words + launch % 2 * 4096 : pinned, 1);
    }
    if (name == "faulting") faulting<<<BLOCKS, THREADS>>>(words);
    for (int launch = 0; name == "repeated" && launch < 24; launch++) {
        even<<<8, THREADS>>>(words + launch % 2 * WORDS, launch < 12 ? 50 : 200);
        banked<<<8, THREADS>>>(words, launch < 12 ? 1 : 32);
    }
    unsigned hash = cudaMemcpy(host.data(), words, 4 * host.size(), cudaMemcpyDeviceToHost);
    for (unsigned word : host) hash = hash * 31 + word;
    printf("%u\n", hash);
}
