// Prints every error's name and description. NVIDIA's runtime can do so with no GPU, which makes it the reference.
#include <cstdio>

int main() {
    for (int code = 0; code <= 10001; code++) {
        // CUDA 13 added two codes and reworded one.
        if (CUDART_VERSION < 13000 && (code == 27 || code == 226 || code == 721)) continue;
        printf("%d %s: %s\n", code, cudaGetErrorName(cudaError_t(code)), cudaGetErrorString(cudaError_t(code)));
    }
}
