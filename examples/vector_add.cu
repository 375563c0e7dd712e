// Adds two vectors on the GPU, and checks the sum on the host.
#include <cstdio>
#include <cstdlib>

__global__ void add(const float *a, const float *b, float *sum, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] = a[i] + b[i];
}

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    exit(1);
}

int main() {
    cudaDeviceProp gpu;
    check(cudaGetDeviceProperties(&gpu, 0));
    printf("%s, %d SMs\n", gpu.name, gpu.multiProcessorCount);

    const int n = 1000000, threads = 256;
    float *a, *b, *sum;
    check(cudaMallocManaged(&a, n * sizeof(float)));
    check(cudaMallocManaged(&b, n * sizeof(float)));
    check(cudaMallocManaged(&sum, n * sizeof(float)));
    for (int i = 0; i < n; i++) a[i] = i, b[i] = 2 * i;

    add<<<(n + threads - 1) / threads, threads>>>(a, b, sum, n);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());

    int right = 0;
    for (int i = 0; i < n; i++) right += sum[i] == 3.0f * i;
    printf("%d of %d sums are right\n", right, n);
    return right != n;
}
