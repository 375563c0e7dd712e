// Device queries, error texts, contexts, and the two APIs side by side.
#include <cuda.h>
#include <dirent.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "check.h"

template <class Function>
Function* driver_function(const char* name) {
    void* found;
    cudaDriverEntryPointQueryResult status;
    OK(cudaGetDriverEntryPointByVersion(name, &found, 12000, cudaEnableDefault, &status));
    EXPECT(status == cudaDriverEntryPointSuccess);
    return reinterpret_cast<Function*>(found);
}
#define DRIVER(name, ...) EXPECT(driver_function<decltype(name)>(#name)(__VA_ARGS__) == CUDA_SUCCESS)

__device__ int counter = 40;
__managed__ int shared_counter = 7;
__global__ void count(int* out) { *out = ++counter; }
__global__ void count_shared() { ++shared_counter; }

int attribute(cudaDeviceAttr which) {
    int value;
    OK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

CASE(properties_agree_with_attributes) {
    struct {
        cudaDeviceProp p;
        char after[64];
    } guarded;
    memset(&guarded, 0x55, sizeof guarded);
    cudaDeviceProp& p = guarded.p;
    OK(cudaGetDeviceProperties(&p, 0));
    EXPECT(guarded.after[0] == 0x55 && guarded.after[-1] == 0);
    EXPECT(strstr(p.name, "H100") && strstr(p.name, "warploom"));
    EXPECT(p.major == 9 && p.minor == 0 && p.multiProcessorCount == 132 && p.totalGlobalMem == 80ull << 30);
    EXPECT(p.sharedMemPerBlock == 49152 && p.sharedMemPerBlockOptin == 232448 && p.maxThreadsDim[2] == 64);
#define SAME(field, name) EXPECT(size_t(p.field) == size_t(attribute(cudaDevAttr##name)))
    SAME(regsPerBlock, MaxRegistersPerBlock), SAME(warpSize, WarpSize), SAME(memPitch, MaxPitch);
    SAME(maxThreadsPerBlock, MaxThreadsPerBlock), SAME(maxGridSize[0], MaxGridDimX), SAME(maxGridSize[2], MaxGridDimZ);
    SAME(totalConstMem, TotalConstantMemory), SAME(textureAlignment, TextureAlignment);
    SAME(texturePitchAlignment, TexturePitchAlignment), SAME(canMapHostMemory, CanMapHostMemory);
    SAME(maxTexture1D, MaxTexture1DWidth), SAME(maxTexture2D[1], MaxTexture2DHeight);
    SAME(maxTexture2DLinear[2], MaxTexture2DLinearPitch), SAME(maxTexture3DAlt[2], MaxTexture3DDepthAlt);
    SAME(maxTexture2DLayered[2], MaxTexture2DLayeredLayers), SAME(maxSurface2D[1], MaxSurface2DHeight);
    SAME(maxSurfaceCubemapLayered[1], MaxSurfaceCubemapLayeredLayers), SAME(surfaceAlignment, SurfaceAlignment);
    SAME(ECCEnabled, EccEnabled), SAME(pciBusID, PciBusId), SAME(asyncEngineCount, AsyncEngineCount);
    SAME(memoryBusWidth, GlobalMemoryBusWidth), SAME(l2CacheSize, L2CacheSize);
    SAME(persistingL2CacheMaxSize, MaxPersistingL2CacheSize), SAME(managedMemory, ManagedMemory);
    SAME(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor), SAME(cooperativeLaunch, CooperativeLaunch);
    SAME(sharedMemPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
    SAME(regsPerMultiprocessor, MaxRegistersPerMultiprocessor), SAME(pageableMemoryAccess, PageableMemoryAccess);
    SAME(concurrentManagedAccess, ConcurrentManagedAccess);
    SAME(maxBlocksPerMultiProcessor, MaxBlocksPerMultiprocessor);
    SAME(accessPolicyMaxWindowSize, MaxAccessPolicyWindowSize), SAME(memoryPoolsSupported, MemoryPoolsSupported);
    SAME(reservedSharedMemPerBlock, ReservedSharedMemoryPerBlock), SAME(clusterLaunch, ClusterLaunch);
#if CUDART_VERSION < 13000
    SAME(clockRate, ClockRate), SAME(memoryClockRate, MemoryClockRate);
    SAME(maxTexture1DLinear, MaxTexture1DLinearWidth);
    SAME(singleToDoublePrecisionPerfRatio, SingleToDoublePrecisionPerfRatio);
#else
    SAME(deviceNumaId, NumaId), SAME(hostNumaId, HostNumaId);
#endif
    for (int which = 1; which < cudaDevAttrMax; which++) attribute(cudaDeviceAttr(which));
}

CASE(there_is_one_device) {
    int value;
    OK(cudaGetDeviceCount(&value));
    EXPECT(value == 1);
    OK(cudaRuntimeGetVersion(&value));
    EXPECT(value / 1000 == CUDART_VERSION / 1000);
    char id[16];
    OK(cudaDeviceGetPCIBusId(id, sizeof id, 0));
    OK(cudaDeviceGetByPCIBusId(&value, id));
    EXPECT(value == 0);

    cudaDeviceProp properties;
    FAILS(cudaErrorInvalidDevice, cudaSetDevice(1));
    FAILS(cudaErrorInvalidDevice, cudaGetDeviceProperties(&properties, -1));
    FAILS(cudaErrorInvalidDevice, cudaDeviceGetByPCIBusId(&value, "0000:7f:00.0"));
    FAILS(cudaErrorInvalidValue, cudaDeviceGetByPCIBusId(&value, "first"));
    FAILS(cudaErrorInvalidValue, cudaDeviceGetAttribute(&value, cudaDeviceAttr(5000), 0));
    FAILS(cudaErrorInvalidValue, cudaGetDeviceCount(nullptr));
}

CASE(flags_and_limits_are_kept) {
    unsigned flags;
    OK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));
    OK(cudaGetDeviceFlags(&flags));
    EXPECT(flags == (cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));
    size_t bytes;
    OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
    OK(cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize));
    EXPECT(bytes == 32 << 20);
}

CASE(the_last_error_is_each_threads_own) {
    EXPECT(cudaSetDevice(9) == cudaErrorInvalidDevice);
    OK(cudaFree(nullptr));
    std::thread([] { OK(cudaGetLastError()); }).join();
    EXPECT(cudaPeekAtLastError() == cudaErrorInvalidDevice && cudaGetLastError() == cudaErrorInvalidDevice);
    OK(cudaGetLastError());
}

CASE(nothing_starts_before_it_is_needed) {
    int threads = 0;
    DIR* tasks = opendir("/proc/self/task");
    while (dirent* task = readdir(tasks)) threads += task->d_name[0] != '.';
    EXPECT(threads == 1);

    unsigned flags;
    int active;
    attribute(cudaDevAttrWarpSize);
    DRIVER(cuDevicePrimaryCtxGetState, 0, &flags, &active);
    EXPECT(!active);
    OK(cudaFree(nullptr));
    DRIVER(cuDevicePrimaryCtxGetState, 0, &flags, &active);
    EXPECT(active);
}

CASE(a_reset_frees_memory_and_restores_variables) {
    for (int round = 0; round < 2; round++) {
        int* out = upload(Ints{0});
        count<<<1, 1>>>(out);
        EXPECT(download(out, 1) == Ints{41});
        shared_counter = round;
        count_shared<<<1, 1>>>();
        OK(cudaDeviceSynchronize());
        EXPECT(shared_counter == round + 1);
        cudaStream_t stream;
        OK(cudaStreamCreate(&stream));
        OK(cudaDeviceReset());
        FAILS(cudaErrorInvalidValue, cudaFree(out));
        EXPECT(cudaStreamQuery(stream) != cudaSuccess && cudaGetLastError() != cudaSuccess);
    }
}

CASE(the_two_apis_share_their_objects) {
    int* out = upload(Ints{0});
    CUcontext current, primary;
    DRIVER(cuCtxGetCurrent, &current);
    DRIVER(cuDevicePrimaryCtxRetain, &primary, 0);
    EXPECT(current == primary);

    cudaFunction_t function;
    cudaStream_t stream;
    void* arguments[] = {&out};
    OK(cudaGetFuncBySymbol(&function, (void*)count));
    OK(cudaStreamCreate(&stream));
    DRIVER(cuLaunchKernel, function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr);
    EXPECT(download(out, 1) == Ints{41});
    DRIVER(cuMemFree, CUdeviceptr(out));

    // A context that the program made current is used, and has variables of its own.
    CUcontext own;
    auto create = driver_function<CUresult(CUcontext*, void*, int, unsigned, CUdevice)>("cuCtxCreate");
    EXPECT(create(&own, nullptr, 0, 0, 0) == CUDA_SUCCESS);
    out = upload(Ints{0});
    count<<<1, 1>>>(out);
    EXPECT(download(out, 1) == Ints{41});
    DRIVER(cuCtxGetCurrent, &current);
    EXPECT(current == own);
}

CASE(a_forked_child_gets_errors) {
    int* out = upload(Ints{0});
    count<<<1, 1>>>(out);
    if (fork() == 0) {
        FAILS(cudaErrorInitializationError, cudaDeviceSynchronize());
        FAILS(cudaErrorInitializationError, LAUNCH(count<<<1, 1>>>(out)));
        exit(0);
    }
    int status;
    wait(&status);
    EXPECT(status == 0 && download(out, 1) == Ints{41});
}

CASE(a_child_forked_before_first_use_has_its_own_device) {
    bool is_child = fork() == 0;
    int* out = upload(Ints{0});
    count<<<1, 1>>>(out);
    EXPECT(download(out, 1) == Ints{41});
    if (is_child) exit(0);
    int status;
    wait(&status);
    EXPECT(status == 0);
}
