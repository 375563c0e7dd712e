// What a launch costs beyond its buffers: a grid of any size over one small buffer, beside memory that is never touched.
// Usage: footprint BLOCKS [UNTOUCHED_GB]
#include "bench.h"

constexpr int THREADS = 256, SLOTS = 1 << 16;

__global__ void mark(int *slots) { slots[(blockIdx.x * THREADS + threadIdx.x) % SLOTS] = 1; }

static long peak_kib() {
    FILE *status = fopen("/proc/self/status", "r");
    long peak = -1;
    for (char line[256]; fgets(line, sizeof line, status);) sscanf(line, "VmHWM: %ld", &peak);
    fclose(status);
    return peak;
}

int main(int argc, char **argv) {
    int blocks = arg(argc, argv, 1, 1);
    void *untouched;
    if (argc > 2) CHECK(cudaMalloc(&untouched, arg(argc, argv, 2, 0) * 1000000000ull));
    std::vector<int> slots(SLOTS);
    int *device_slots = upload(slots);
    Times t = timed(1, [&] { mark<<<blocks, THREADS>>>(device_slots); });
    download(slots, device_slots);
    if (slots[THREADS - 1] != 1) return fprintf(stderr, "the kernel did not run\n"), 1;
    printf("{\"seconds\": %.6f, \"peak_kib\": %ld}\n", t.wall, peak_kib());
}
