// Large grids of several kinds. Usage: PROGRAM KERNEL WAVES. With no arguments it lists the kernels.
#include <functional>
#include <map>
#include <string>

#include "bench.h"

__device__ size_t own() { return (size_t)blockIdx.x * 256 + threadIdx.x; }

__device__ float iterate(float x, int rounds) {
    for (int round = 0; round < rounds; round++) x = x * x + 1;
    return x;
}

__global__ void arithmetic(float *a, int rounds) { a[own()] = iterate(a[own()], rounds); }

__global__ void rising(float *a, int rounds) { a[own()] = iterate(own(), (size_t)rounds * blockIdx.x / gridDim.x); }

__global__ void saxpy(const float *a, float *b) { b[own()] += 2 * a[own()]; }

__global__ void long_copy(const float4 *a, float4 *b) {
    for (int part = 0; part < 4; part++) b[own() + part * gridDim.x * 256ull] = a[own() + part * gridDim.x * 256ull];
}

__global__ void reduce(const float *a, float *sums) {
    __shared__ float s[256];
    s[threadIdx.x] = a[own()];
    for (int d = 128; __syncthreads(), d > 0; d /= 2)
        if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
    if (threadIdx.x == 0) sums[blockIdx.x] = s[0];
}

__global__ void gather(const float *table, float *b) {
    unsigned hash = own() * 2654435761u;
    b[own()] = table[(hash ^ hash >> 15) * 2246822519u >> 11];
}

__global__ void stencil(const float *a, float *b) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, width = gridDim.x * 16;
    const float *p = a + (y + 1) * width + x + 1;
    b[y * width + x] = p[0] + p[1] + p[-1] + p[width] + p[-width];
}

__global__ void sgemm(const float *a, float *c, int depth) {
    __shared__ float as[16][16], bs[16][16];
    int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 16 + tx, y = blockIdx.y * 16 + ty, width = gridDim.x * 16;
    const float *b = a + gridDim.y * 16 * depth;
    float sum = 0;
    for (int t = 0; t < depth; t += 16) {
        as[ty][tx] = a[y * depth + t + tx], bs[ty][tx] = b[(t + ty) * width + x];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += as[ty][k] * bs[k][tx];
        __syncthreads();
    }
    c[y * width + x] = sum;
}

__global__ void mandelbrot(float *out, int limit) {
    int px = blockIdx.x * 16 + threadIdx.x, py = blockIdx.y * 16 + threadIdx.y, width = gridDim.x * 16, i = 0;
    float cr = px * 3.0f / width - 2, ci = py * 3.0f / (gridDim.y * 16) - 1.5f, x = 0, y = 0;
    for (; i < limit && x * x + y * y <= 4; i++) {
        float next = x * x - y * y + cr;
        y = 2 * x * y + ci, x = next;
    }
    out[py * width + px] = i;
}

int main(int argc, char **argv) {
    cudaDeviceProp chip;
    CHECK(cudaGetDeviceProperties(&chip, 0));
    int wave = chip.multiProcessorCount * (chip.maxThreadsPerMultiProcessor / 256), waves = arg(argc, argv, 2, 1);
    int blocks = waves * wave + wave / 3;
    dim3 tiles(200, blocks / 200 + 1), tile(16, 16);
    float *a, *b;
    for (float **buffer : {&a, &b}) CHECK(cudaMalloc(buffer, blocks * 256ull * 64 + (8 << 20)));
    std::map<std::string, std::function<void()>> kernels = {
        {"arithmetic", [&] { arithmetic<<<blocks, 256>>>(a, 400); }},
        {"rising", [&] { rising<<<blocks, 256>>>(a, 400); }},
        {"saxpy", [&] { saxpy<<<blocks, 256>>>(a, b); }},
        {"long_copy", [&] { long_copy<<<blocks, 256>>>((float4 *)a, (float4 *)b); }},
        {"reduce", [&] { reduce<<<blocks, 256>>>(a, b); }},
        {"gather", [&] { gather<<<blocks, 256>>>(a, b); }},
        {"stencil", [&] { stencil<<<tiles, tile>>>(a, b); }},
        {"sgemm", [&] { sgemm<<<tiles, tile>>>(a, b, 96); }},
        {"mandelbrot", [&] { mandelbrot<<<tiles, tile>>>(b, 100); }},
        {"repeated", [&] { for (int launch = 0; launch < waves; launch++) arithmetic<<<wave, 256>>>(a, 400); }},
    };
    for (auto &[name, launch] : kernels) {
        if (argc < 2) puts(name.c_str());
        else if (name == argv[1]) launch();
    }
    CHECK(cudaDeviceSynchronize());
}
