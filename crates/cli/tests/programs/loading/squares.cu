// Prints the sum of ten squares, and a property whose place in the struct differs between CUDA 12 and 13.
#include <cstdio>

#ifdef __CUDACC_RDC__
extern __device__ int square(int x);
#else
#include "square.cu"
#endif

__global__ void add_squares(int *sum) { atomicAdd(sum, square(threadIdx.x)); }

// It checks nothing, like many programs.
extern "C" void report() {
    int sum = 0, *device_sum;
    cudaDeviceProp gpu = {};
    cudaGetDeviceProperties(&gpu, 0);
    cudaMalloc(&device_sum, sizeof sum);
    cudaMemcpy(device_sum, &sum, sizeof sum, cudaMemcpyHostToDevice);
    add_squares<<<1, 10>>>(device_sum);
    cudaMemcpy(&sum, device_sum, sizeof sum, cudaMemcpyDeviceToHost);
    printf("%d on %d SMs\n", sum, gpu.multiProcessorCount);
}
