// The ways to launch, a kernel's attributes, and occupancy.
#include <cooperative_groups.h>
#include <cuda_occupancy.h>

#include "check.h"

namespace cg = cooperative_groups;

__global__ void store(int* out, char low, double high) { *out = low + high; }
__global__ void __launch_bounds__(64) bounded() {}

__global__ void reverse(int* values, int count) {
    extern __shared__ int staged[];
    for (int i = threadIdx.x; i < count; i += blockDim.x) staged[i] = values[i];
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += blockDim.x) values[i] = staged[count - 1 - i];
}

__global__ void rotate_blocks(int* values) {
    int next = values[(blockIdx.x + 1) % gridDim.x];
    cg::this_grid().sync();
    values[blockIdx.x] = next;
}

__global__ void read_neighbour(int* values) {
    __shared__ int own;
    cg::cluster_group cluster = cg::this_cluster();
    own = blockIdx.x;
    cluster.sync();
    values[blockIdx.x] = *cluster.map_shared_rank(&own, cluster.block_rank() ^ 1);
    cluster.sync();
}

// Keeps `N` values alive, and so needs at least that many registers.
template <int N>
__global__ void hungry(volatile float* values) {
    __shared__ float spare[N];
    float held[N];
#pragma unroll
    for (int i = 0; i < N; i++) held[i] = values[i];
    spare[threadIdx.x] = held[0];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < N; i++) values[i] = held[N - 1 - i] + spare[1];
}

CASE(each_way_to_launch_passes_arguments) {
    int* out = upload(Ints{0});
    char low = 1;
    double high = 10;
    void* arguments[] = {&out, &low, &high};
    OK(cudaLaunchKernel((void*)store, 1, 1, arguments, 0, nullptr));
    EXPECT(download(out, 1) == Ints{11});

    cudaLaunchConfig_t config = {1, 1};
    OK(cudaLaunchKernelEx(&config, store, out, 2, 20));
    EXPECT(download(out, 1) == Ints{22});

    cudaKernel_t kernel;
    OK(cudaGetKernel(&kernel, store));
    OK(cudaLaunchKernel((void*)kernel, 1, 1, arguments, 0, nullptr));
    EXPECT(download(out, 1) == Ints{11});

    // The inner launch is configured and made while the outer one's shape waits.
    int* values = upload(counting(4));
    reverse<<<1, 4, 16>>>(values, (store<<<1, 1>>>(out, 3, 30), 4));
    EXPECT(download(out, 1) == Ints{33} && download(values, 4) == Ints{3, 2, 1, 0});
}

CASE(bad_launches_are_refused_and_not_sticky) {
    int* out = upload(Ints{0});
    for (dim3 block : {dim3(0), dim3(1025), dim3(1, 1, 65), dim3(64, 32), dim3(65536, 65536)})
        FAILS(cudaErrorInvalidConfiguration, LAUNCH(store<<<1, block>>>(out, 1, 1)));
    for (dim3 grid : {dim3(0), dim3(1, 65536), dim3(1u << 31)})
        FAILS(cudaErrorInvalidConfiguration, LAUNCH(store<<<grid, 1>>>(out, 1, 1)));
    for (size_t bytes : {size_t(49153), size_t(1) << 32})
        FAILS(cudaErrorInvalidValue, LAUNCH(store<<<1, 1, bytes>>>(out, 1, 1)));
    FAILS(cudaErrorInvalidValue, LAUNCH(bounded<<<1, 65>>>()));
    FAILS(cudaErrorLaunchOutOfResources, LAUNCH(hungry<100><<<1, 1024>>>(nullptr)));
    FAILS(cudaErrorInvalidResourceHandle, LAUNCH(store<<<1, 1, 0, cudaStream_t(out)>>>(out, 1, 1)));
    FAILS(cudaErrorInvalidDeviceFunction, cudaLaunchKernel((void*)counting, 1, 1, nullptr, 0, nullptr));
    FAILS(cudaErrorInvalidValue, cudaLaunchKernel((void*)store, 1, 1, nullptr, 0, nullptr));
    EXPECT(download(out, 1) == Ints{0});
}

CASE(attributes_describe_and_change_a_kernel) {
    cudaFuncAttributes found;
    OK(cudaFuncGetAttributes(&found, bounded));
    EXPECT(found.maxThreadsPerBlock == 64 && found.ptxVersion == 90 && found.binaryVersion == 90);
    OK(cudaFuncGetAttributes(&found, hungry<100>));
    EXPECT(found.numRegs >= 100 && found.sharedSizeBytes == 400 && found.maxDynamicSharedSizeBytes == 49152 - 400);
    EXPECT(found.preferredShmemCarveout == cudaSharedmemCarveoutDefault);

    size_t offset, bytes;
    const char* name;
    OK(cudaFuncGetParamInfo((void*)store, 2, &offset, &bytes));
    OK(cudaFuncGetName(&name, store));
    EXPECT(offset == 16 && bytes == 8 && !strcmp(name, "_Z5storePicd"));

    const int count = 227 * 256;
    int* values = upload(counting(count));
    auto allow = [](int bytes) {
        return cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    };
    FAILS(cudaErrorInvalidValue, allow(count * 4 + 1));
    OK(allow(count * 4));
    OK(LAUNCH(reverse<<<1, 256, count * 4>>>(values, count)));
    EXPECT(download(values, 2) == Ints{count - 1, count - 2});
}

CASE(a_cooperative_grid_is_live_at_once) {
    int* values = upload(counting(200));
    void* arguments[] = {&values};
    OK(cudaLaunchCooperativeKernel((void*)rotate_blocks, 200, 32, arguments));
    Ints expected = counting(200, 1);
    expected.back() = 0;
    EXPECT(download(values, 200) == expected);
    FAILS(cudaErrorCooperativeLaunchTooLarge, cudaLaunchCooperativeKernel((void*)rotate_blocks, 265, 1024, arguments));
}

CASE(a_cluster_shares_memory) {
    int* values = upload(Ints(4));
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {2, 1, 1};
    cudaLaunchConfig_t config = {4, 1, 0, nullptr, &cluster, 1};
    OK(cudaLaunchKernelEx(&config, read_neighbour, values));
    EXPECT(download(values, 4) == Ints{1, 0, 3, 2});
    int clusters;
    OK(cudaOccupancyMaxActiveClusters(&clusters, read_neighbour, &config));
    EXPECT(clusters >= 66);
    config.gridDim = 3;
    FAILS(cudaErrorInvalidClusterSize, cudaLaunchKernelEx(&config, read_neighbour, values));
}

CASE(occupancy_agrees_with_the_toolkits_calculator) {
    cudaDeviceProp properties;
    OK(cudaGetDeviceProperties(&properties, 0));
    cudaOccDeviceProp device(properties);
    for (auto kernel : {hungry<4>, hungry<33>, hungry<60>, hungry<100>, hungry<200>}) {
        for (int carveout : {-1, 0, 10, 50, 100}) {
            cudaFuncAttributes attributes;
            OK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000));
            OK(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, carveout));
            OK(cudaFuncGetAttributes(&attributes, kernel));
            cudaOccFuncAttributes function(attributes);
            cudaOccDeviceState state;
            state.carveoutConfig = carveout;
            for (int threads = 1; threads <= 1100; threads += 31) {
                for (size_t bytes : {0, 1, 6000, 7168, 20000, 49152, 115000, 200000, 200001}) {
                    cudaOccResult expected;
                    int blocks;
                    EXPECT(!cudaOccMaxActiveBlocksPerMultiprocessor(&expected, &device, &function, &state, threads,
                                                                    bytes));
                    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, bytes));
                    EXPECT(blocks == expected.activeBlocksPerMultiprocessor);
                }
            }
        }
    }
}

#if CUDART_VERSION >= 12080
CASE(a_library_is_loaded_from_text) {
    const char* text = R"(
        .version 8.0
        .target sm_80
        .address_size 64
        .visible .global .u32 answer;
        .visible .entry set(.param .u32 value) {
            .reg .u32 r;
            ld.param.u32 r, [value];
            st.global.u32 [answer], r;
            ret;
        })";
    cudaLibrary_t library;
    cudaKernel_t kernel;
    int *answer, value = 42;
    void* arguments[] = {&value};
    OK(cudaLibraryLoadData(&library, text, nullptr, nullptr, 0, nullptr, nullptr, 0));
    FAILS(cudaErrorSymbolNotFound, cudaLibraryGetKernel(&kernel, library, "get"));
    OK(cudaLibraryGetKernel(&kernel, library, "set"));
    OK(cudaLaunchKernel((void*)kernel, 1, 1, arguments, 0, nullptr));
    OK(cudaLibraryGetGlobal((void**)&answer, nullptr, library, "answer"));
    EXPECT(download(answer, 1) == Ints{42});
    OK(cudaLibraryUnload(library));
    FAILS(cudaErrorInvalidDeviceFunction, cudaLaunchKernel((void*)kernel, 1, 1, arguments, 0, nullptr));
}
#endif

CASE(a_program_can_end_while_its_kernels_run) {
    int* values = upload(counting(4096));
    for (int round = 0; round < 50; round++) reverse<<<1, 256, 16384>>>(values, 4096);
    OK(cudaGetLastError());
}

CASE(an_exit_handler_can_launch) {
    static int* out = upload(Ints{0});
    store<<<1, 1>>>(out, 1, 1);
    atexit([] {
        store<<<1, 1>>>(out, 2, 2);
        EXPECT(download(out, 1) == Ints{4});
    });
}
