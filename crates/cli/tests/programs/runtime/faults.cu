// Kernels that fail, and calls that warploom cannot serve. The tests also read what is said about them.
#include <cassert>

#include "check.h"

__global__ void store(int* target) { target[threadIdx.x] = 1; }
__global__ void trap() { __trap(); }
__global__ void insist(int value) { assert(value == 1); }

__device__ __noinline__ int descend(volatile int* above, int depth) {
    volatile int own[8] = {*above};
    return depth ? descend(own, depth - 1) + own[0] : 0;
}
__global__ void recurse(int* out, int depth) { *out = descend(out, depth); }

// The error stays until the device is reset, and then everything works again.
void expect_sticky(cudaError_t error) {
    void* memory;
    OK(cudaGetLastError());
    FAILS(error, cudaDeviceSynchronize());
    FAILS(error, cudaMalloc(&memory, 4));
    FAILS(error, cudaFree(nullptr));
    FAILS(error, LAUNCH(insist<<<1, 1>>>(1)));
    FAILS(error, cudaStreamSynchronize(nullptr));
    OK(cudaDeviceReset());
    int* out = upload(Ints{0});
    store<<<1, 1>>>(out);
    EXPECT(download(out, 1) == Ints{1});
}

CASE(host_pointer) {
    Ints host(32);
    store<<<1, 32>>>(host.data());
    expect_sticky(cudaErrorIllegalAddress);
    EXPECT(host == Ints(32));
}

CASE(misaligned_pointer) {
    store<<<1, 1>>>((int*)((char*)upload(Ints(2)) + 1));
    expect_sticky(cudaErrorMisalignedAddress);
}

CASE(trapped) {
    trap<<<1, 1>>>();
    expect_sticky(cudaErrorLaunchFailure);
}

CASE(failed_assertion) {
    insist<<<1, 1>>>(2);
    expect_sticky(cudaErrorAssert);
}

CASE(stack_overflow) {
    recurse<<<1, 1>>>(upload(Ints{1}), 1000000);
    expect_sticky(cudaErrorIllegalAddress);
}

CASE(too_many_threads) { FAILS(cudaErrorInvalidConfiguration, LAUNCH(trap<<<1, 2048>>>())); }

CASE(not_implemented) {
    cudaIpcMemHandle_t handle;
    FAILS(cudaErrorNotSupported, cudaIpcGetMemHandle(&handle, upload(Ints{0})));
}

__managed__ int managed;

// For a build that holds only machine code.
CASE(no_ptx) {
    int* out = upload(Ints{0});
    managed = 1;
    cudaGetLastError();
    for (int round = 0; round < 2; round++) FAILS(cudaErrorNoKernelImageForDevice, LAUNCH(store<<<1, 1>>>(out)));
}
