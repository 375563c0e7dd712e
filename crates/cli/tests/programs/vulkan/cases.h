// A program is given the folder of the compiled shaders. It says which of its expectations fail.
#pragma once

#include <cmath>
#include <numeric>

#include "../../../../../examples/vulkan/compute.h"

inline std::string shader_folder;
inline int failures;

#define EXPECT(condition) \
    ((condition) ? 0 : (failures++, std::printf("%s:%d: not %s\n", __FILE__, __LINE__, #condition)))

using Words = std::vector<uint32_t>;

template <class T = uint32_t>
std::vector<T> first(size_t count, const Buffer &buffer) {
    return {buffer.as<T>(), buffer.as<T>() + count};
}

inline Words counting(size_t count, uint32_t start = 0) {
    Words words(count);
    std::iota(words.begin(), words.end(), start);
    return words;
}

inline std::string shader(const char *name) { return shader_folder + "/" + name + ".spv"; }

inline int run_cases(char **argv, std::vector<void (*)(Gpu &)> cases, GpuOptions options = {}) {
    shader_folder = argv[1];
    Gpu gpu(options);
    for (auto run : cases) run(gpu);
    if (failures == 0) std::puts("ok");
    return failures != 0;
}
