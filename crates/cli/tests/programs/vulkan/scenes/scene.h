// What scenes share. Each gives a picture, often of many small cells that each try one thing.
#pragma once

#include <cmath>
#include <map>
#include <random>

#include "../../../../../../examples/vulkan/draw.h"

using Commands = VkCommandBuffer;
using Floats = std::vector<float>;
using Words = std::vector<uint32_t>;

constexpr uint32_t SIDE = 192;
constexpr VkSampleCountFlagBits FOUR_SAMPLES = VK_SAMPLE_COUNT_4_BIT;

inline std::map<std::string, Image (*)(Painter &)> scenes;

#define SCENE(name)                                       \
    Image name(Painter &);                                \
    const bool has_##name = (scenes[#name] = name, true); \
    Image name(Painter &gpu)

inline Pass canvas(Painter &gpu, VkFormat depth = VK_FORMAT_UNDEFINED, VkFormat colour = RGBA8) {
    Pass pass{.colours = {gpu.image({SIDE, SIDE, colour})}, .background = {0.1, 0.1, 0.2, 1}};
    if (depth) pass.depth = gpu.image({SIDE, SIDE, depth});
    return pass;
}

// One of a square of cells, counted in rows.
inline VkRect2D cell(uint32_t index, uint32_t across) {
    uint32_t side = SIDE / across;
    return {{int(index % across * side), int(index / across * side)}, {side, side}};
}

// The same numbers with any library.
struct Dice {
    std::mt19937 source;
    float operator()(float least = 0, float most = 1) { return least + (most - least) * (source() % 4096) / 4096.f; }
};

// One triangle covers the viewport, in which `place` goes from 0 to 1.
const std::string COVER = R"(
layout(location = 0) out vec2 place;
void main() {
    place = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2;
    gl_Position = vec4(2 * place - 1, 0.5, 1);
})";

// For what follows COVER.
const std::string OF_PLACE = "layout(location = 0) in vec2 place;\nlayout(location = 0) out vec4 colour;\n";

// A vertex is a position and a colour, of four floats each.
const std::string AS_GIVEN = R"(
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 given;
layout(location = 0) out vec4 tint;
void main() { gl_Position = position, gl_PointSize = 3, tint = given; })";

const std::string TINTED = R"(
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 colour;
void main() { colour = tint; })";

inline Recipe plain() { return {.vertex = AS_GIVEN, .fragment = TINTED, .floats = {4, 4}}; }

// Vertices for AS_GIVEN, anywhere in the viewport and of any colour.
inline Buffer scattered(Painter &gpu, uint32_t count, uint32_t seed = 1) {
    Dice dice{std::mt19937(seed)};
    Floats all;
    while (count--) all.insert(all.end(), {dice(-1, 1), dice(-1, 1), dice(), 1, dice(), dice(), dice(), dice()});
    return gpu.holding(all);
}

inline void cover(Commands commands) { vkCmdDraw(commands, 3, 1, 0, 0); }

// Runs a fragment shader over a new picture.
inline Image shown(Painter &gpu, const std::string &fragment, std::vector<VkDescriptorType> types,
                   const std::vector<Resource> &resources) {
    Pass pass = canvas(gpu);
    Pipeline show = gpu.pipeline(pass, {.vertex = COVER, .fragment = OF_PLACE + fragment, .types = types});
    gpu.draw(pass,
             [&](Commands commands) { Painter::bind(commands, show, gpu.set(show, resources)), cover(commands); });
    return pass.colours[0];
}

// Some images side by side, in a square of cells.
inline Image collage(Painter &gpu, const std::vector<Image> &images, uint32_t across) {
    Pass pass = canvas(gpu);
    gpu.draw(pass, [](Commands) {});
    gpu.run([&](Commands commands) {
        uint32_t index = 0;
        for (const Image &image : images) {
            for (uint32_t layer = 0; layer < image.layers; layer++, Painter::barrier(commands)) {
                auto [at, size] = cell(index++, across);
                VkImageBlit region{{VK_IMAGE_ASPECT_COLOR_BIT, 0, layer, 1},
                                   {{}, image.corner()},
                                   pass.colours[0].level(),
                                   {{at.x, at.y, 0}, {at.x + int(size.width), at.y + int(size.height), 1}}};
                vkCmdBlitImage(commands, image.handle, GENERAL, pass.colours[0].handle, GENERAL, 1, &region,
                               VK_FILTER_NEAREST);
            }
        }
    });
    return pass.colours[0];
}

// Each word is a row of 32 squares, so that a wrong bit is a large part of the picture.
inline Image bits_of(Painter &gpu, const Buffer &words) {
    return shown(gpu, R"(
        layout(binding = 0) readonly buffer Words { uint words[]; };
        void main() { colour = vec4(words[int(place.y * words.length())] >> int(32 * place.x) & 1, place, 1); })",
                 {STORAGE}, {words});
}
