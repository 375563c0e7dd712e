// Draws a lit, textured torus with 4x multisampling, and saves the picture.
//
//     g++ -std=c++20 draw_torus.cpp -lvulkan -o draw_torus
//     warploom run --gpu gtx1080 -- ./draw_torus torus.png
#include <cmath>

#include "draw.h"

const char *VERTEX_SHADER = R"(
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 place;
layout(location = 0) out vec3 turned_normal;
layout(location = 1) out vec2 place_in_texture;
layout(push_constant) uniform Camera { float tilt, aspect; };

void main() {
    mat3 turn = mat3(1, 0, 0, 0, cos(tilt), sin(tilt), 0, -sin(tilt), cos(tilt));
    vec3 seen = turn * position + vec3(0, -0.25, 3.5);
    // The division by w makes far things small. Depths from 1 to 10 become 0 to 1.
    gl_Position = vec4(2.6 * seen.x / aspect, 2.6 * seen.y, (seen.z - 1) * 10 / 9, seen.z);
    turned_normal = turn * normal;
    place_in_texture = place;
})";

const char *FRAGMENT_SHADER = R"(
layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 place;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D tiles;

void main() {
    float light = max(dot(normalize(normal), normalize(vec3(-1, -2, -2))), 0);
    colour = vec4(texture(tiles, place).rgb * (0.05 + 0.85 * light) + 0.4 * pow(light, 60), 1);
})";

constexpr uint32_t AROUND = 96, ACROSS = 48;

// A position, a normal and a place in the texture for each point of a grid.
std::vector<float> vertices() {
    std::vector<float> all;
    for (uint32_t i = 0; i <= AROUND; i++) {
        for (uint32_t j = 0; j <= ACROSS; j++) {
            float u = float(i) / AROUND, v = float(j) / ACROSS, a = 2 * M_PI * u, b = 2 * M_PI * v;
            float x = std::cos(a) * std::cos(b), y = std::sin(a) * std::cos(b), z = std::sin(b);
            all.insert(all.end(), {std::cos(a) + 0.4f * x, std::sin(a) + 0.4f * y, 0.4f * z, x, y, z, 12 * u, 5 * v});
        }
    }
    return all;
}

// Two triangles for each cell.
std::vector<uint32_t> indices() {
    std::vector<uint32_t> all;
    for (uint32_t i = 0; i < AROUND; i++) {
        for (uint32_t j = 0; j < ACROSS; j++) {
            uint32_t here = i * (ACROSS + 1) + j, next = here + ACROSS + 1;
            all.insert(all.end(), {here, next, next + 1, here, next + 1, here + 1});
        }
    }
    return all;
}

Image chequers(Painter &gpu) {
    Image image = gpu.image({.width = 64, .height = 64, .format = VK_FORMAT_R8G8B8A8_SRGB, .levels = 7});
    std::vector<uint32_t> texels;
    for (uint32_t i = 0; i < 64 * 64; i++) texels.push_back((i % 64 < 32) == (i / 64 < 32) ? 0xffe0f0f8 : 0xff2060e0);
    gpu.upload(image, texels);
    gpu.make_mipmaps(image);
    return image;
}

int main(int argc, char **argv) {
    if (argc != 2) return std::fprintf(stderr, "usage: %s PICTURE.png\n", argv[0]), 2;
    Painter gpu;
    uint32_t width = 640, height = 480;
    Image picture = gpu.image({width, height, VK_FORMAT_R8G8B8A8_SRGB});
    Pass pass{
        .colours = {gpu.image({width, height, picture.format, VK_SAMPLE_COUNT_4_BIT})},
        .depth = gpu.image({width, height, VK_FORMAT_D32_SFLOAT, VK_SAMPLE_COUNT_4_BIT}),
        .resolves = {picture},
        .background = {0.01, 0.015, 0.03, 1},
    };
    Recipe recipe{
        .name = "torus", .vertex = VERTEX_SHADER, .fragment = FRAGMENT_SHADER, .types = {TEXTURE}, .floats = {3, 3, 2}};
    recipe.raster.cullMode = VK_CULL_MODE_BACK_BIT;
    Pipeline torus = gpu.pipeline(pass, recipe);
    VkDescriptorSet textures = gpu.set(torus, {{chequers(gpu).view, gpu.sampler()}});
    Buffer grid = gpu.holding(vertices()), triangles = gpu.holding(indices());

    gpu.draw(pass, [&](VkCommandBuffer commands) {
        Painter::bind(commands, torus, textures);
        Painter::push_floats(commands, torus, {-0.9, float(width) / height});
        Painter::bind_vertices(commands, grid);
        vkCmdBindIndexBuffer(commands, triangles.handle, 0, VK_INDEX_TYPE_UINT32);
        vkCmdDrawIndexed(commands, 6 * AROUND * ACROSS, 1, 0, 0, 0);
    });
    gpu.save(picture, argv[1]);
}
