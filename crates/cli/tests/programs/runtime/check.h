// Checks for the runtime API's test programs. A program holds several cases, and runs the one that its argument names.
#pragma once
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <numeric>
#include <string>
#include <vector>

inline void fail(int line, const char* what, const char* found) {
    fprintf(stderr, "line %d: %s: %s\n", line, what, found);
    exit(1);
}

inline void expect_status(int line, const char* call, cudaError_t expected, cudaError_t found) {
    if (found != expected) fail(line, call, cudaGetErrorName(found));
    if (expected == cudaSuccess) return;
    // Work that is not ready is no error, and is not remembered as one.
    cudaError_t last = cudaGetLastError();
    if (expected == cudaErrorNotReady) expected = cudaSuccess;
    if (last != expected) fail(line, "last error", cudaGetErrorName(last));
}

#define EXPECT(...) ((__VA_ARGS__) ? void() : fail(__LINE__, #__VA_ARGS__, "false"))
#define OK(...) expect_status(__LINE__, #__VA_ARGS__, cudaSuccess, (__VA_ARGS__))
#define FAILS(expected, ...) expect_status(__LINE__, #__VA_ARGS__, expected, (__VA_ARGS__))
// The status of a `<<<...>>>`.
#define LAUNCH(...) ((__VA_ARGS__), cudaPeekAtLastError())

using Ints = std::vector<int>;

inline Ints counting(size_t count, int first = 0) {
    Ints values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

template <class T>
T* upload(const std::vector<T>& values) {
    T* device;
    OK(cudaMalloc(&device, values.size() * sizeof(T)));
    OK(cudaMemcpy(device, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    return device;
}

template <class T>
std::vector<T> download(const T* device, size_t count) {
    std::vector<T> values(count);
    OK(cudaMemcpy(values.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
}

inline std::map<std::string, void (*)()> cases;

#define CASE(name)                            \
    void name();                              \
    auto name##_entry = cases[#name] = name;  \
    void name()

int main(int argc, char** argv) {
    EXPECT(argc == 2);
    if (!strcmp(argv[1], "--list")) {
        for (auto& entry : cases) puts(entry.first.c_str());
        return 0;
    }
    cases.at(argv[1])();
    puts("passed");
}
