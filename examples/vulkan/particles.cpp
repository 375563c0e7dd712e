// Runs the DirectCompute shader in particles.hlsl, and compares what it gives with the host's own answer.
//
//   glslangValidator -D -V -S comp -e main -g --auto-map-bindings particles.hlsl -o particles.spv
//   g++ -std=c++17 particles.cpp -lvulkan -o particles
//   warploom profile -- ./particles particles.spv
//
// With Slang: slangc particles.hlsl -profile cs_5_0+spirv_1_3 -target spirv -entry main -O0 -g1 -o particles.spv

#include <algorithm>
#include <array>
#include <cmath>

#include "compute.h"

// Its position, then its velocity.
using Particle = std::array<float, 4>;
constexpr uint32_t COUNT = 10000, BANDS = 8;
constexpr float SECONDS = 0.25f;

int main(int argc, char **argv) {
    if (argc != 2) return std::fputs("usage: particles SHADER.spv\n", stderr), 2;
    // In steps of 1/256, which keeps the arithmetic exact.
    uint32_t seed = 1;
    auto random = [&] { return float((seed = seed * 1664525 + 1013904223) >> 24) / 256; };
    std::vector<Particle> particles(COUNT), expected;
    std::vector<uint32_t> expected_bands(BANDS);
    float expected_speed = 0;
    for (auto &particle : particles) {
        particle = {random(), random(), 2 * random() - 1, 2 * random() - 1};
        auto [x, y, dx, dy] = particle;
        x += SECONDS * dx, y += SECONDS * dy;
        if (x < 0 || x >= 1 || y < 0 || y >= 1) continue;
        expected.push_back({x, y, dx, dy});
        expected_bands[y * BANDS]++;
        expected_speed = std::max(expected_speed, std::abs(dx) + std::abs(dy));
    }

    Gpu gpu;
    struct Step {
        uint32_t count;
        float seconds;
    };
    Buffer totals = gpu.buffer(4 * (BANDS + 1)), survivors = gpu.buffer(COUNT * sizeof(Particle)),
           counter = gpu.buffer(4);
    Pipeline pipeline = gpu.pipeline(argv[1], {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, STORAGE, STORAGE, STORAGE, STORAGE});
    VkDescriptorSet set =
        gpu.set(pipeline, {gpu.holding<Step>({{COUNT, SECONDS}}), gpu.holding(particles), totals, survivors, counter});
    gpu.run([&](VkCommandBuffer commands) {
        Gpu::bind(commands, pipeline, set);
        vkCmdDispatch(commands, (COUNT + 63) / 64, 1, 1);
    });

    // They were appended in no particular order.
    std::vector<Particle> kept(survivors.as<Particle>(), survivors.as<Particle>() + std::min(*counter.as(), COUNT));
    std::sort(kept.begin(), kept.end());
    std::sort(expected.begin(), expected.end());
    bool is_right = kept == expected && std::equal(expected_bands.begin(), expected_bands.end(), totals.as()) &&
                    totals.as<float>()[BANDS] == expected_speed;
    std::printf("%zu of %u particles stay in the box: %s\n", kept.size(), COUNT, is_right ? "right" : "WRONG");
    return !is_right;
}
