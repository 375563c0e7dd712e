// Streams, events, host functions and host threads. It is built with and without per-thread default streams.
#include <thread>

#include "check.h"

__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }
__global__ void add(int* total, int amount) { atomicAdd(total, amount); }
__global__ void wait_for(volatile int* flag) {
    while (!*flag) {}
}

cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

cudaEvent_t new_event(unsigned flags = cudaEventDefault) {
    cudaEvent_t event;
    OK(cudaEventCreateWithFlags(&event, flags));
    return event;
}

int* pinned_zero() {
    int* value;
    OK(cudaMallocHost(&value, sizeof *value));
    *value = 0;
    return value;
}

CASE(events_order_streams) {
    cudaStream_t first = new_stream(), second = new_stream();
    cudaEvent_t start = new_event(), end = new_event();
    int *flag = pinned_zero(), *digits = pinned_zero();
    float milliseconds;
    OK(cudaEventRecord(start, first));
    wait_for<<<1, 1, 0, first>>>(flag);
    append<<<1, 1, 0, first>>>(digits, 1);
    OK(cudaEventRecord(end, first));
    OK(cudaStreamWaitEvent(second, end));
    append<<<1, 1, 0, second>>>(digits, 2);
    FAILS(cudaErrorNotReady, cudaStreamQuery(second));
    FAILS(cudaErrorNotReady, cudaEventQuery(end));
    FAILS(cudaErrorNotReady, cudaEventElapsedTime(&milliseconds, start, end));
    *flag = 1;
    OK(cudaStreamSynchronize(second));
    OK(cudaEventElapsedTime(&milliseconds, start, end));
    EXPECT(*digits == 12 && milliseconds > 0);
}

CASE(only_the_legacy_stream_waits_for_others) {
    int *flag = pinned_zero(), *digits = pinned_zero();
    cudaStream_t blocked = new_stream(), free = new_stream(cudaStreamNonBlocking);
    wait_for<<<1, 1, 0, blocked>>>(flag);
    append<<<1, 1, 0, blocked>>>(digits, 1);
    append<<<1, 1, 0, free>>>(digits, 2);
    OK(cudaStreamSynchronize(free));
    append<<<1, 1>>>(digits, 3);
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    OK(cudaStreamSynchronize(nullptr));
    const int expected = 231;
#else
    const int expected = 213;
#endif
    *flag = 1;
    OK(cudaDeviceSynchronize());
    EXPECT(*digits == expected);
}

CASE(host_functions_run_in_order) {
    static cudaStream_t stream = new_stream();
    int* digits = pinned_zero();
    append<<<1, 1, 0, stream>>>(digits, 1);
    OK(cudaLaunchHostFunc(stream, [](void* digits) { *(int*)digits = *(int*)digits * 10 + 2; }, digits));
    append<<<1, 1, 0, stream>>>(digits, 3);
    auto negate = [](cudaStream_t own, cudaError_t status, void* digits) {
        if (own == stream && status == cudaSuccess) *(int*)digits *= -1;
    };
    OK(cudaStreamAddCallback(stream, negate, digits, 0));
    // Its work outlives a stream.
    OK(cudaStreamDestroy(stream));
    OK(cudaDeviceSynchronize());
    EXPECT(*digits == -123);
}

CASE(a_stream_keeps_its_settings) {
    int least, greatest, priority;
    unsigned flags;
    cudaStream_t stream;
    OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    OK(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
    OK(cudaStreamGetPriority(stream, &priority));
    OK(cudaStreamGetFlags(stream, &flags));
    EXPECT(greatest < least && priority == greatest && flags == cudaStreamNonBlocking);

    cudaStreamAttrValue set = {}, found;
    set.accessPolicyWindow = {upload(Ints(64)), 256, 0.5f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
    OK(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &set));
    OK(cudaStreamGetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &found));
    EXPECT(found.accessPolicyWindow.num_bytes == 256 && found.accessPolicyWindow.hitRatio == 0.5f);
}

CASE(stale_and_wrong_handles_are_refused) {
    cudaStream_t stream = new_stream();
    cudaEvent_t event = new_event(), untimed = new_event(cudaEventDisableTiming);
    float milliseconds;
    FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, event, event));
    OK(cudaEventRecord(untimed));
    OK(cudaEventSynchronize(untimed));
    FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, untimed, untimed));
    FAILS(cudaErrorInvalidResourceHandle, cudaEventRecord(cudaEvent_t(stream)));
    FAILS(cudaErrorInvalidValue, cudaStreamCreateWithFlags(&stream, 64));
    OK(cudaStreamDestroy(stream));
    OK(cudaEventDestroy(event));
    FAILS(cudaErrorInvalidResourceHandle, cudaStreamSynchronize(stream));
    FAILS(cudaErrorInvalidResourceHandle, cudaStreamDestroy(stream));
    FAILS(cudaErrorInvalidResourceHandle, cudaStreamDestroy(nullptr));
    FAILS(cudaErrorInvalidResourceHandle, cudaEventQuery(event));
    FAILS(cudaErrorInvalidResourceHandle, cudaEventDestroy(nullptr));
}

// The threads also race to start the context and to load the kernels.
CASE(many_threads_call_at_once) {
    std::vector<std::thread> threads;
    for (int amount = 1; amount <= 16; amount++) {
        threads.emplace_back([amount] {
            for (int round = 0; round < 20; round++) {
                int* total = upload(Ints{round});
                cudaStream_t stream = new_stream();
                add<<<2, 32>>>(total, amount);
                OK(cudaStreamSynchronize(nullptr));
                add<<<1, 36, 0, stream>>>(total, amount);
                OK(cudaStreamSynchronize(stream));
                EXPECT(download(total, 1) == Ints{round + 100 * amount});
                OK(cudaStreamDestroy(stream));
                OK(cudaFree(total));
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
}
