// The store is on line 4.

__global__ void store(int *address) {
    *address = 1;
}

int main() {
    store<<<1, 1>>>(nullptr);
    return cudaDeviceSynchronize() != cudaSuccess;
}
