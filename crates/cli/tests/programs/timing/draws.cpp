// Draws one pass as its arguments say, each like `paint=noise`. Prints a hash of the picture, and the pass's time.
#include <algorithm>
#include <map>
#include <random>
#include <sstream>

#include "../../../../../examples/vulkan/draw.h"

std::map<std::string, std::string> options{
    {"width", "1024"}, {"height", "768"}, {"format", "rgba8"}, {"samples", "1"},
    // A `triangle` or a `quad` over the whole target; or `count` of `size` pixels a side, `scattered` or as `patches`.
    {"shape", "triangle"}, {"count", "20000"}, {"size", "2"},
    // Each draw has so many instances. Each is `near`er than the last, or `hidden` by it, or there is no depth.
    {"draws", "1"}, {"layers", "1"}, {"depth", "none"}, {"blend", "0"}, {"barriers", "0"},
    // The texture is `noise`, or has been `drawn` in one colour.
    {"paint", "flat"}, {"texture", "noise"},
};

uint32_t number(const std::string &name) { return std::stoul(options[name]); }

const std::string VERTEX = R"(
layout(location = 0) in vec2 position;
layout(location = 0) out vec2 place;
layout(push_constant) uniform Layers { float first, step; };
void main() {
    place = position / 2 + 0.5;
    gl_Position = vec4(position, 0.5 + step * (first + gl_InstanceIndex) + position.x / 64, 1);
})";

const std::string CONTROL = R"(
layout(vertices = 3) out;
void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    gl_TessLevelInner[0] = gl_TessLevelOuter[0] = gl_TessLevelOuter[1] = gl_TessLevelOuter[2] = 24;
})";

const std::string EVALUATION = R"(
layout(triangles) in;
layout(location = 0) out vec2 place;
void main() {
    gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) * gl_TessCoord;
    place = gl_TessCoord.xy;
})";

const std::map<std::string, std::string> PAINTS{
    {"flat", "colour = vec4(0.2, 0.4, 0.6, 0.5);"},
    {"gradient", "colour = vec4(place, gl_FragCoord.z, 0.5);"},
    {"noise", "uint h = uint(gl_FragCoord.x) + (uint(gl_FragCoord.y) << 16);\n"
              "for (int i = 0; i < 2; i++) h = (h ^ h >> 15) * 0x2c1b3c6du;\n"
              "colour = unpackUnorm4x8(h ^ h >> 12);"},
    {"heavy", "vec2 z = place;\n"
              "for (int i = 0; i < 60; i++) z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) * 0.5 + place;\n"
              "colour = vec4(z, 0, 1);"},
    {"textured", "colour = vec4(0);\n"
                 "for (int i = 0; i < 8; i++) colour += texture(tiles, place + i / 64.0) / 8;"},
    {"rolled", "#extension GL_EXT_control_flow_attributes : enable\ncolour = vec4(0);\n"
               "[[dont_unroll]] for (int i = 0; i < 32; i++) colour += texture(tiles, place + i / 256.0) * 0.03;"},
    // The same as WGSL's compiler gives it, with a count of 64 bits that ends any loop.
    {"guarded", "colour = vec4(0);\nuvec2 left = uvec2(~0u);\n"
                "for (int i = 0;; i++) {\n"
                "    if (left == uvec2(0)) break;\n"
                "    left -= uvec2(left.y == 0, 1);\n"
                "    if (i >= 32) break;\n"
                "    colour += texture(tiles, place + i / 256.0) * 0.03;\n}"},
    {"holes", "if (fract(8 * place.x + 40 * gl_FragCoord.z) < 0.5) discard;\ncolour = vec4(place, gl_FragCoord.z, 1);"},
    {"fault", "colour = Far(uvec2(64, flag)).value;"},
    {"spin", "while (flag == 0);\ncolour = vec4(1);"},
};

std::string fragment_shader(const std::string &paint) {
    return R"(#version 460
#extension GL_EXT_buffer_reference_uvec2 : enable
#extension GL_EXT_buffer_reference : enable
layout(location = 0) in vec2 place;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D tiles;
layout(binding = 1) volatile readonly buffer Flag { uint flag; };
layout(buffer_reference) buffer Far { vec4 value; };
void main() {
)" + PAINTS.at(paint) + "\n}";
}

std::vector<float> corners(const std::string &shape) {
    if (shape == "triangle") return {-1, -1, 3, -1, -1, 3};
    if (shape == "quad") return {-1, -1, 1, -1, -1, 1, 1, -1, 1, 1, -1, 1};
    std::mt19937 random(1);
    std::vector<float> all;
    float across = 2.0f * number("size") / number("width"), down = 2.0f * number("size") / number("height");
    for (uint32_t i = 0; i < number("count"); i++) {
        float x = random() % 1900 / 1000.0f - 1, y = random() % 1900 / 1000.0f - 1;
        all.insert(all.end(), {x, y, x + across, y, x, y + down});
    }
    return all;
}

Image drawn_texture(Painter &gpu) {
    Pass pass{.colours = {gpu.image({1024, 1024})}};
    Pipeline flat = gpu.pipeline(pass, {.vertex = VERTEX, .fragment = fragment_shader("flat"), .floats = {2}});
    Buffer vertices = gpu.holding(corners("triangle"));
    gpu.draw(pass, [&](VkCommandBuffer commands) {
        Painter::bind(commands, flat), Painter::push_floats(commands, flat, {0, 0});
        Painter::bind_vertices(commands, vertices);
        vkCmdDraw(commands, 3, 1, 0, 0);
    });
    return pass.colours[0];
}

Image texture(Painter &gpu) {
    if (options["texture"] == "drawn") return drawn_texture(gpu);
    Image image = gpu.image({256, 256});
    std::vector<uint32_t> texels(256 * 256);
    std::generate(texels.begin(), texels.end(), std::mt19937(2));
    gpu.upload(image, texels);
    return image;
}

int main(int argc, char **argv) {
    for (std::string word : std::vector<std::string>(argv + 1, argv + argc))
        options.at(word.substr(0, word.find('='))) = word.substr(word.find('=') + 1);
    Painter gpu;
    const std::map<std::string, std::pair<VkFormat, uint32_t>> formats{{"rgba8", {RGBA8, 1}},
                                                                       {"rgba16f", {VK_FORMAT_R16G16B16A16_SFLOAT, 2}}};
    auto [format, words] = formats.at(options["format"]);
    ImageShape shape{number("width"), number("height"), format, VkSampleCountFlagBits(number("samples"))};
    Pass pass{.colours = {gpu.image(shape)}};
    if (shape.samples > 1) pass.resolves = {gpu.image({shape.width, shape.height, format})};
    if (options["depth"] != "none") pass.depth = gpu.image({shape.width, shape.height, VK_FORMAT_D32_SFLOAT, shape.samples});

    // With several paints, like `holes,flat`, the draws take turns.
    std::vector<Pipeline> pipelines;
    std::stringstream paints(options["paint"]);
    for (std::string paint; std::getline(paints, paint, ',');) {
        Recipe recipe{.name = paint, .vertex = VERTEX, .types = {TEXTURE, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}, .floats = {2}};
        if (paint != "none") recipe.fragment = fragment_shader(paint);
        if (options["shape"] == "patches") recipe.control = CONTROL, recipe.evaluation = EVALUATION, recipe.patch_vertices = 3;
        if (number("blend"))
            recipe.blends = {{true, VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA, VK_BLEND_OP_ADD,
                              VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ZERO, VK_BLEND_OP_ADD, 0xf}};
        pipelines.push_back(gpu.pipeline(pass, recipe));
    }
    VkDescriptorSet set = gpu.set(pipelines[0], {{texture(gpu).view, gpu.sampler()}, gpu.holding(std::vector{0u})});
    std::vector<float> all = corners(options["shape"]);
    Buffer vertices = gpu.holding(all);
    VkQueryPool stamps = gpu.create(vkCreateQueryPool, vkDestroyQueryPool,
                                    {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 2});

    gpu.run([&](VkCommandBuffer commands) {
        vkCmdResetQueryPool(commands, stamps, 0, 2);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, stamps, 0);
        Painter::begin_pass(commands, pass);
        Painter::bind_vertices(commands, vertices);
        uint32_t layers = number("layers"), draws = number("draws");
        float step = (options["depth"] == "hidden" ? 0.4f : -0.4f) / (layers * draws);
        for (uint32_t draw = 0; draw < draws; draw++) {
            const Pipeline &pipeline = pipelines[draw % pipelines.size()];
            Painter::bind(commands, pipeline, set);
            Painter::push_floats(commands, pipeline, {float(draw * layers), step});
            // Scattered triangles are shared out among the draws.
            uint32_t each = options["shape"] == "scattered" ? 3 * (number("count") / draws) : 0;
            vkCmdDraw(commands, each ? each : all.size() / 2, layers, draw * each, 0);
            if (number("barriers")) Painter::barrier(commands);
        }
        vkCmdEndRendering(commands);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps, 1);
    });

    uint64_t times[2], hash = 0;
    VK(vkGetQueryPoolResults(gpu.device, stamps, 0, 2, sizeof times, times, 8, VK_QUERY_RESULT_64_BIT));
    const Image &picture = pass.resolves.empty() ? pass.colours[0] : pass.resolves[0];
    auto add = [&](const auto &texels) {
        for (uint64_t texel : texels) hash = (hash * 31 + texel) % 1000000007;
    };
    words == 1 ? add(gpu.download(picture)) : add(gpu.download<uint64_t>(picture));
    if (pass.depth.handle && shape.samples == 1) add(gpu.download(pass.depth, VK_IMAGE_ASPECT_DEPTH_BIT));
    std::printf("picture %lu\nnanoseconds %lu\n", hash, times[1] - times[0]);
}
