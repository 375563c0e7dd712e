// Each kind of memory, copies and fills in one to three dimensions, and variables.
#include "check.h"

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int totals[4];
__managed__ int managed[2] = {5, 6};

__global__ void add_one(int* values) { values[threadIdx.x]++; }
__global__ void add_table() { totals[threadIdx.x] += table[threadIdx.x] + managed[1]; }

cudaPointerAttributes attributes_of(const void* pointer) {
    cudaPointerAttributes found;
    OK(cudaPointerGetAttributes(&found, pointer));
    return found;
}

CASE(kernels_reach_each_kind_of_memory) {
    int *device = upload(Ints{0}), *pinned, *unified, *mapped;
    Ints pageable(2048), registered(2048);
    OK(cudaHostAlloc(&pinned, 4, cudaHostAllocMapped));
    OK(cudaMallocManaged(&unified, 4));
    OK(cudaHostRegister(registered.data(), 8192, cudaHostRegisterMapped));
    OK(cudaHostGetDevicePointer(&mapped, registered.data(), 0));
    *pinned = *unified = 0;
    for (int* memory : {device, pinned, unified, mapped}) add_one<<<1, 1>>>(memory);
    EXPECT(download(device, 1) == Ints{1} && *pinned == 1 && *unified == 1 && registered[0] == 1);

    EXPECT(attributes_of(device).type == cudaMemoryTypeDevice && attributes_of(device).devicePointer == device);
    EXPECT(attributes_of(device).hostPointer == nullptr && attributes_of(device).device == 0);
    EXPECT(attributes_of(pinned).type == cudaMemoryTypeHost && attributes_of(pinned).hostPointer == pinned);
    EXPECT(attributes_of(unified).type == cudaMemoryTypeManaged);
    EXPECT(attributes_of(managed).type == cudaMemoryTypeManaged);
    EXPECT(attributes_of(&registered[9]).type == cudaMemoryTypeHost);
    int on_stack;
    EXPECT(attributes_of(&on_stack).type == cudaMemoryTypeUnregistered && !attributes_of(&on_stack).devicePointer);

    FAILS(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(registered.data(), 8192, 0));
    OK(cudaHostUnregister(registered.data()));
    FAILS(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(registered.data()));
    OK(cudaFree(unified));
    OK(cudaFreeHost(pinned));
}

CASE(managed_memory_remembers_advice) {
    int *unified, value;
    OK(cudaMallocManaged(&unified, 1 << 16));
#if CUDART_VERSION < 13000
    OK(cudaMemAdvise(unified, 1 << 16, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
    OK(cudaMemPrefetchAsync(unified, 1 << 16, 0));
#else
    OK(cudaMemAdvise(unified, 1 << 16, cudaMemAdviseSetPreferredLocation, {cudaMemLocationTypeHost, 0}));
    OK(cudaMemPrefetchAsync(unified, 1 << 16, {cudaMemLocationTypeDevice, 0}, 0));
#endif
    OK(cudaMemRangeGetAttribute(&value, 4, cudaMemRangeAttributePreferredLocation, unified, 1 << 16));
    EXPECT(value == cudaCpuDeviceId);
    OK(cudaMemRangeGetAttribute(&value, 4, cudaMemRangeAttributeLastPrefetchLocation, unified, 1 << 16));
    EXPECT(value == 0);
}

CASE(allocation_has_limits) {
    size_t before, during, after, total;
    char* memory = (char*)1;
    OK(cudaMalloc(&memory, 0));
    EXPECT(memory == nullptr);
    OK(cudaMemGetInfo(&before, &total));
    OK(cudaMalloc(&memory, 40ull << 30));
    OK(cudaMemGetInfo(&during, &total));
    void* more;
    FAILS(cudaErrorMemoryAllocation, cudaMalloc(&more, 41ull << 30));
    FAILS(cudaErrorMemoryAllocation, cudaMalloc(&more, ~size_t(0)));
    FAILS(cudaErrorMemoryAllocation, cudaMallocPitch(&more, &after, 1 << 30, size_t(1) << 40));
    FAILS(cudaErrorInvalidValue, cudaMalloc(nullptr, 4));
    FAILS(cudaErrorInvalidValue, cudaFree(memory + 256));
    FAILS(cudaErrorInvalidValue, cudaFree(&total));
    FAILS(cudaErrorInvalidValue, cudaFreeHost(memory));
    OK(cudaFree(memory));
    FAILS(cudaErrorInvalidValue, cudaFree(memory));
    OK(cudaMemGetInfo(&after, &total));
    EXPECT(before - during == 40ull << 30 && after == before);
}

CASE(bad_copies_are_refused) {
    Ints host(64, 7);
    int* device = upload(counting(16));
    FAILS(cudaErrorInvalidValue, cudaMemcpy(host.data(), device, 68, cudaMemcpyDeviceToHost));
    FAILS(cudaErrorInvalidValue, cudaMemcpy(device, host.data(), ~size_t(0), cudaMemcpyHostToDevice));
    FAILS(cudaErrorInvalidValue, cudaMemcpy(host.data(), device, 64, cudaMemcpyHostToDevice));
    FAILS(cudaErrorInvalidValue, cudaMemcpy(nullptr, device, 64, cudaMemcpyDeviceToHost));
    FAILS(cudaErrorInvalidValue, cudaMemcpy(device, nullptr, 64, cudaMemcpyDefault));
    FAILS(cudaErrorInvalidMemcpyDirection, cudaMemcpy(device, host.data(), 4, cudaMemcpyKind(9)));
    FAILS(cudaErrorInvalidPitchValue, cudaMemcpy2D(device, 8, host.data(), 16, 16, 2, cudaMemcpyHostToDevice));
    FAILS(cudaErrorInvalidValue, cudaMemcpy2D(device, 32, host.data(), 16, 16, 3, cudaMemcpyHostToDevice));
    FAILS(cudaErrorInvalidValue, cudaMemset(device, 0, 65));
    FAILS(cudaErrorInvalidValue, cudaMemset(host.data(), 0, 4));
    FAILS(cudaErrorInvalidDevice, cudaMemcpyPeer(device, 0, device, 1, 4));
    OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    EXPECT(host == Ints(64, 7) && download(device, 16) == counting(16));
}

CASE(copies_go_in_each_direction) {
    Ints first = counting(8), second(8), third(8);
    int *a = upload(Ints(8)), *b = upload(Ints(8)), *c = upload(Ints(8));
    OK(cudaMemcpy(second.data(), first.data(), 32, cudaMemcpyHostToHost));
    OK(cudaMemcpyAsync(a, second.data(), 32, cudaMemcpyDefault));
    // Pageable memory has been read by the time the call returns.
    second.assign(8, -1);
    OK(cudaMemcpyAsync(b, a, 32, cudaMemcpyDeviceToDevice));
    OK(cudaMemcpyPeer(c, 0, b, 0, 32));
    OK(cudaMemsetAsync(c + 7, 0x1ff, 4));
    OK(cudaMemcpy(third.data(), c, 32, cudaMemcpyDefault));
    EXPECT(third == Ints{0, 1, 2, 3, 4, 5, 6, -1});
}

CASE(boxes_are_copied_and_filled) {
    cudaPitchedPtr volume;
    cudaExtent whole = make_cudaExtent(16, 3, 3);
    OK(cudaMalloc3D(&volume, whole));
    EXPECT(volume.pitch == 512 && volume.xsize == 16 && volume.ysize == 3);
    OK(cudaMemset3D(volume, 0, whole));
    OK(cudaMemset3D(volume, 0xff, make_cudaExtent(4, 1, 2)));

    Ints box = counting(8, 1), found(36), expected(36);
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(box.data(), 8, 2, 2);
    copy.dstPtr = volume;
    copy.dstPos = make_cudaPos(4, 1, 1);
    copy.extent = make_cudaExtent(8, 2, 2);
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
    OK(cudaMemcpy2D(found.data(), 16, volume.ptr, volume.pitch, 16, 9, cudaMemcpyDeviceToHost));
    expected[0] = expected[12] = -1;
    for (int i = 0; i < 8; i++) expected[(1 + i / 4) * 12 + (1 + i / 2 % 2) * 4 + 1 + i % 2] = box[i];
    EXPECT(found == expected);

    copy.dstPos.z = 2;
    FAILS(cudaErrorInvalidValue, cudaMemcpy3D(&copy));
}

CASE(variables_are_found_by_name) {
    EXPECT(managed[0] == 5);
    Ints patch = {30, 40}, found(4);
    OK(cudaMemcpyToSymbol(table, patch.data(), 8, 8));
    OK(cudaMemcpyToSymbol(managed, patch.data(), 4, 4));
    add_table<<<1, 4>>>();
    OK(cudaMemcpyFromSymbol(found.data(), totals, 16));
    EXPECT(found == Ints{31, 32, 60, 70});

    int* address;
    size_t bytes;
    OK(cudaGetSymbolAddress((void**)&address, totals));
    OK(cudaGetSymbolSize(&bytes, totals));
    EXPECT(bytes == 16 && download(address, 4) == found);

    FAILS(cudaErrorInvalidValue, cudaMemcpyToSymbol(table, patch.data(), 8, 12));
    FAILS(cudaErrorInvalidValue, cudaMemcpyToSymbol(table, patch.data(), 8, ~size_t(0)));
    FAILS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol("table", patch.data(), 4));
    FAILS(cudaErrorInvalidSymbol, cudaGetSymbolSize(&bytes, (const void*)add_table));
    FAILS(cudaErrorInvalidMemcpyDirection, cudaMemcpyToSymbol(table, patch.data(), 4, 0, cudaMemcpyDeviceToHost));
}

CASE(pools_count_what_is_in_use) {
    cudaStream_t stream;
    cudaMemPool_t pool;
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, 0};
    OK(cudaStreamCreate(&stream));
    OK(cudaMemPoolCreate(&pool, &properties));
    auto used = [&](cudaMemPoolAttr which) {
        unsigned long long bytes;
        OK(cudaStreamSynchronize(stream));
        OK(cudaMemPoolGetAttribute(pool, which, &bytes));
        return bytes;
    };
    int *own, *usual, result;
    OK(cudaMallocFromPoolAsync(&own, 4096, pool, stream));
    OK(cudaMallocAsync(&usual, 4, stream));
    EXPECT(used(cudaMemPoolAttrUsedMemCurrent) == 4096);
    OK(cudaMemsetAsync(usual, 0, 4, stream));
    add_one<<<1, 1, 0, stream>>>(usual);
    OK(cudaMemcpyAsync(&result, usual, 4, cudaMemcpyDeviceToHost, stream));
    OK(cudaFreeAsync(usual, stream));
    OK(cudaFreeAsync(own, stream));
    EXPECT(used(cudaMemPoolAttrUsedMemCurrent) == 0 && used(cudaMemPoolAttrUsedMemHigh) == 4096 && result == 1);
    OK(cudaMemPoolDestroy(pool));
}
