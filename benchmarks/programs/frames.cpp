// Draws one of several 1280x720 scenes, most of 100,000 textured triangles, and prints the best time of some frames.
//
//     frames SCENE REPEATS PIXELS.bin
#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <random>

#include "../../examples/vulkan/draw.h"

constexpr uint32_t WIDTH = 1280, HEIGHT = 720, TRIANGLES = 100000;

const char *VERTEX_SHADER = R"(
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 place;
layout(location = 0) out vec2 place_in_texture;
layout(location = 1) out vec3 seen;
layout(binding = 1) uniform Camera { mat4 projection; };

void main() {
    gl_Position = projection * vec4(position, 1);
    place_in_texture = place, seen = position;
})";

const char *CONTROL_SHADER = R"(
layout(vertices = 3) out;
layout(location = 0) in vec2 place[];
layout(location = 1) in vec3 seen[];
layout(location = 0) out vec2 same_place[];
layout(location = 1) out vec3 same_seen[];

void main() {
    same_place[gl_InvocationID] = place[gl_InvocationID], same_seen[gl_InvocationID] = seen[gl_InvocationID];
    gl_TessLevelOuter[gl_InvocationID] = 8, gl_TessLevelInner[0] = 8;
})";

const char *EVALUATION_SHADER = R"(
layout(triangles) in;
layout(location = 0) in vec2 places[];
layout(location = 1) in vec3 corners[];
layout(location = 0) out vec2 place;
layout(location = 1) out vec3 seen;
layout(binding = 1) uniform Camera { mat4 projection; };

void main() {
    place = mat3x2(places[0], places[1], places[2]) * gl_TessCoord;
    seen = mat3(corners[0], corners[1], corners[2]) * gl_TessCoord;
    gl_Position = projection * vec4(seen, 1);
})";

const char *FRAGMENT_SHADER = R"(
layout(location = 0) in vec2 place;
layout(location = 1) in vec3 seen;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;

void main() {
    colour = vec4(texture(picture, place).rgb * clamp(1.3 - 0.1 * length(seen), 0, 1), 0.5);
})";

const char *PLAIN_SHADER = R"(
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;

void main() { colour = vec4(place, 0.5, 1); })";

struct Mesh {
    std::vector<float> vertices;
    std::vector<uint32_t> indices;
};

// Hills that fill the picture.
Mesh terrain(uint32_t columns, uint32_t rows) {
    Mesh mesh;
    for (uint32_t row = 0; row <= rows; row++) {
        for (uint32_t column = 0; column <= columns; column++) {
            float u = float(column) / columns, v = float(row) / rows, z = 6 - 4 * v;
            float y = 2.1 * v - 1.05 + 0.03 * std::sin(25 * u) * std::cos(19 * v);
            mesh.vertices.insert(mesh.vertices.end(), {(2 * u - 1) * z, y * z, z, (2 * u - 1) * z, z});
            uint32_t here = row * (columns + 1) + column, next = here + columns + 1;
            if (row < rows && column < columns)
                mesh.indices.insert(mesh.indices.end(), {here, next, next + 1, here, next + 1, here + 1});
        }
    }
    return mesh;
}

// Separate triangles at all depths, each within a square of so many pixels.
Mesh scatter(float side) {
    Mesh mesh;
    std::mt19937 random(1);
    auto any = [&] { return float(random() >> 8) / (1 << 24); };
    for (uint32_t triangle = 0; triangle < TRIANGLES; triangle++) {
        float x = 2 * any() - 1, y = 2 * any() - 1, z = 2 + 4 * any(), u = any(), v = any();
        for (uint32_t corner = 0; corner < 3; corner++) {
            float right = side * (any() - 0.5f), down = side * (any() - 0.5f);
            mesh.indices.push_back(3 * triangle + corner);
            mesh.vertices.insert(mesh.vertices.end(), {(x + 2 * right / WIDTH) * z, (y + 2 * down / HEIGHT) * z, z,
                                                       u + right / 400, v + down / 400});
        }
    }
    return mesh;
}

// Triangles that each fill the picture, from back to front.
Mesh layers(uint32_t count) {
    Mesh mesh;
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        float u = corner % 3 == 1 ? 2 : 0, v = corner % 3 == 2 ? 2 : 0, z = 6 - 4.0f * (corner / 3) / count;
        mesh.indices.push_back(corner);
        mesh.vertices.insert(mesh.vertices.end(), {(2 * u - 1) * z, (2 * v - 1) * z, z, u, v});
    }
    return mesh;
}

Image pattern(Painter &gpu) {
    Image image = gpu.image({.width = 512, .height = 512, .levels = 10});
    std::vector<uint32_t> texels;
    for (uint32_t y = 0; y < 512; y++)
        for (uint32_t x = 0; x < 512; x++) texels.push_back(0xff000000 | (x ^ y) / 2 << 16 | y / 2 << 8 | x / 2);
    gpu.upload(image, texels);
    gpu.make_mipmaps(image);
    return image;
}

int main(int argc, char **argv) {
    if (argc != 4) return std::fprintf(stderr, "usage: %s SCENE REPEATS PIXELS.bin\n", argv[0]), 2;
    std::string scene = argv[1];
    Painter gpu;
    auto samples = scene == "multisampled" ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT;
    Image picture = gpu.image({WIDTH, HEIGHT, scene == "half-floats" ? VK_FORMAT_R16G16B16A16_SFLOAT : RGBA8});
    Pass pass{.colours = {picture}, .depth = gpu.image({WIDTH, HEIGHT, VK_FORMAT_D32_SFLOAT, samples})};
    if (samples > 1) pass.colours = {gpu.image({WIDTH, HEIGHT, RGBA8, samples})}, pass.resolves = {picture};

    Recipe recipe{.vertex = VERTEX_SHADER, .fragment = FRAGMENT_SHADER, .types = {TEXTURE, UNIFORMS}, .floats = {3, 2}};
    if (scene == "blended" || scene == "half-floats") {
        recipe.tests.depthWriteEnable = false;
        recipe.blends = {{true, VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA, VK_BLEND_OP_ADD,
                          VK_BLEND_FACTOR_ZERO, VK_BLEND_FACTOR_ONE, VK_BLEND_OP_ADD, 0xf}};
    }
    if (scene == "plain-layers") recipe.fragment = PLAIN_SHADER;
    if (scene == "tessellated")
        recipe.control = CONTROL_SHADER, recipe.evaluation = EVALUATION_SHADER, recipe.patch_vertices = 3;
    // A level of 8 makes 96 triangles of each patch.
    Mesh mesh = scene == "tessellated"                       ? terrain(29, 18)
                : scene == "scattered" || scene == "blended" ? scatter(20)
                : scene.ends_with("layers")                  ? layers(10)
                : scene == "large"                           ? scatter(80)
                                                             : terrain(250, 200);
    Pipeline pipeline = gpu.pipeline(pass, recipe);
    Buffer camera = gpu.holding(std::vector<float>{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1.1, 1, 0, 0, -1.1, 0});
    VkDescriptorSet resources = gpu.set(pipeline, {{pattern(gpu).view, gpu.sampler()}, camera});
    Buffer vertices = gpu.holding(mesh.vertices), indices = gpu.holding(mesh.indices);
    uint32_t draws = scene == "many-draws" ? 2000 : 1, each = mesh.indices.size() / draws;

    double best = INFINITY;
    for (int frame = 0; frame < std::atoi(argv[2]); frame++) {
        auto start = std::chrono::steady_clock::now();
        gpu.draw(pass, [&](VkCommandBuffer commands) {
            Painter::bind(commands, pipeline, resources);
            Painter::bind_vertices(commands, vertices);
            vkCmdBindIndexBuffer(commands, indices.handle, 0, VK_INDEX_TYPE_UINT32);
            for (uint32_t draw = 0; draw < draws; draw++) vkCmdDrawIndexed(commands, each, 1, draw * each, 0, 0);
        });
        best = std::min(best, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }

    Image bytes = gpu.image({WIDTH, HEIGHT});
    VkImageBlit whole{picture.level(), {{}, picture.corner()}, bytes.level(), {{}, bytes.corner()}};
    gpu.run([&](VkCommandBuffer commands) {
        vkCmdBlitImage(commands, picture.handle, GENERAL, bytes.handle, GENERAL, 1, &whole, VK_FILTER_NEAREST);
    });
    std::ofstream(argv[3]).write(reinterpret_cast<const char *>(gpu.download(bytes).data()), 4 * WIDTH * HEIGHT);
    std::printf("%.2f\n", best);
}
