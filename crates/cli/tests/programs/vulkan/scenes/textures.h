// Textures in fragment shaders.
#pragma once

#include "scene.h"

inline Words noise(size_t count, uint32_t seed = 1) {
    std::mt19937 source(seed);
    Words words(count);
    for (uint32_t &word : words) word = source();
    return words;
}

inline Image noisy(Painter &gpu, ImageShape shape) {
    Image image = gpu.image(shape);
    for (uint32_t level = 0; level < shape.levels; level++) {
        auto [width, height, depth] = image.extent(level);
        gpu.upload(image, noise(4 * width * height * depth * shape.layers, level + 1), level);
    }
    return image;
}

// A floor to the horizon, whose levels come from blits: filtered between levels, with biases, and with given gradients.
SCENE(mipmaps) {
    Image image = gpu.image({.width = 64, .height = 64, .format = VK_FORMAT_R8G8B8A8_SRGB, .levels = 7});
    Words texels;
    for (uint32_t i = 0; i < 64 * 64; i++) {
        // lavapipe approximates the logarithm of a level, which a harder contrast would show.
        auto wave = [](float turns) { return uint32_t(128 + 90 * std::sin(2 * M_PI * turns)); };
        texels.push_back(wave(i % 64 / 32.f) | wave(i / 64 / 64.f) << 8 | wave((i % 64 + i / 64) / 64.f) << 16 |
                         255 << 24);
    }
    gpu.upload(image, texels), gpu.make_mipmaps(image);
    Pass pass = canvas(gpu);
    Pipeline pipeline = gpu.pipeline(pass, {.vertex = R"(
        layout(location = 0) out vec2 place;
        void main() {
            place = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * vec2(8, 9);
            gl_Position = vec4(place.x - 4, 1 - 0.9 * place.y, 0, 1 + place.y * 0.9);
        })",
                                            .fragment = OF_PLACE + R"(
        layout(binding = 0) uniform sampler2D image;
        layout(push_constant) uniform Constants { uint mode; };
        void main() {
            vec2 at = place / 2;
            vec4 all[] = {texture(image, at), texture(image, at, 1.5), textureLod(image, at, place.y / 2),
                          textureGrad(image, at, vec2(0.02 * place.x, 0), vec2(0, 0.01))};
            colour = all[mode];
        })",
                                            .types = {TEXTURE},
                                            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP});
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind(commands, pipeline, gpu.set(pipeline, {{image.view, gpu.sampler()}}));
        for (uint32_t mode = 0; mode < 4; mode++) {
            Painter::look_at(commands, cell(mode, 2)), Painter::push(commands, pipeline, {mode});
            vkCmdDraw(commands, 4, 1, 0, 0);
        }
    });
    return pass.colours[0];
}

// Which level is chosen: each has a colour of its own, and each cell a scale and a sampler.
SCENE(levels_of_detail) {
    Image image = gpu.image({.width = 64, .height = 64, .levels = 7});
    for (uint32_t level = 0; level < 7; level++) gpu.upload(image, Words(64 * 64, noise(7)[level] | 255 << 24), level);
    Pass pass = canvas(gpu);
    Pipeline pipeline = gpu.pipeline(pass, {.vertex = COVER,
                                            .fragment = OF_PLACE + R"(
        layout(binding = 0) uniform sampler2D image;
        layout(push_constant) uniform Constants { vec2 scale; };
        void main() { colour = texture(image, place * scale); })",
                                            .types = {TEXTURE}});
    gpu.draw(pass, [&](Commands commands) {
        for (uint32_t i = 0; i < 36; i++) {
            uint32_t row = i / 6;
            VkSampler sampler =
                gpu.sampler(row == 1 ? VK_FILTER_NEAREST : VK_FILTER_LINEAR, [&](VkSamplerCreateInfo &info) {
                    if (row == 2) info.mipLodBias = 1.25;
                    if (row == 3) info.minLod = 1.5, info.maxLod = 3.25;
                });
            VkImageView view = row == 4 ? gpu.view(image, {VK_IMAGE_ASPECT_COLOR_BIT, 2, 3, 0, 1}) : image.view;
            Painter::look_at(commands, cell(i, 6)),
                Painter::bind(commands, pipeline, gpu.set(pipeline, {{view, sampler}}));
            float scale = 0.5 * (1 << i % 6);
            Painter::push_floats(commands, pipeline, {row == 5 ? 1 : scale, scale}), cover(commands);
        }
    });
    return pass.colours[0];
}

// Each address mode with each filter, offsets, and gathers.
SCENE(samplers) {
    Image image = noisy(gpu, {4, 4});
    Pass pass = canvas(gpu);
    Pipeline pipeline = gpu.pipeline(pass, {.vertex = COVER,
                                            .fragment = OF_PLACE + R"(
        layout(binding = 0) uniform sampler2D image;
        layout(push_constant) uniform Constants { uint mode; };
        void main() {
            vec2 at = 3 * place - 1.01;
            colour = mode < 2 ? texture(image, at) : mode == 2 ? textureOffset(image, at, ivec2(1, -2))
                   : mode == 3 ? textureGather(image, at, 1) : textureProj(image, vec3(at, 1 + place.x));
        })",
                                            .types = {TEXTURE}});
    gpu.draw(pass, [&](Commands commands) {
        for (uint32_t i = 0; i < 25; i++) {
            VkSampler sampler =
                gpu.sampler(i < 5 ? VK_FILTER_NEAREST : VK_FILTER_LINEAR, [&](VkSamplerCreateInfo &info) {
                    info.addressModeU = VkSamplerAddressMode(i % 5),
                    info.addressModeV = VkSamplerAddressMode((i + i / 10) % 5);
                    info.borderColor = VkBorderColor(i / 5 % 3 * 2);
                });
            Painter::look_at(commands, cell(i, 5));
            Painter::bind(commands, pipeline, gpu.set(pipeline, {{image.view, sampler}}));
            Painter::push(commands, pipeline, {i / 5}), cover(commands);
        }
    });
    return pass.colours[0];
}

// A cube all the way round, an array of cubes, an array of layers and a volume.
SCENE(cubes_and_arrays) {
    VkSampler linear = gpu.sampler();
    auto texture = [&](uint32_t layers, uint32_t depth, VkImageViewType type) {
        return Resource(noisy(gpu, {.width = 4, .height = 4, .layers = layers, .depth = depth, .type = type}).view,
                        linear);
    };
    return shown(gpu, R"(
        layout(binding = 0) uniform samplerCube cube;
        layout(binding = 1) uniform samplerCubeArray cubes;
        layout(binding = 2) uniform sampler2DArray layers;
        layout(binding = 3) uniform sampler3D volume;
        void main() {
            vec2 at = fract(place * vec2(1, 4)), square = 2 * fract(at * vec2(2, 1)) - 1;
            vec3 direction = vec3(square * 2, (at.x < 0.5 ? 1 : -1) * (1.5 - dot(square, square)));
            vec4 all[] = {texture(cube, direction), texture(cubes, vec4(direction.zxy, at.x > 0.3)),
                          texture(layers, vec3(at * vec2(4, 1), 4 * at.x - 1)),
                          texture(volume, vec3(at, at.x * 2 + at.y))};
            colour = vec4(all[int(4 * place.y)].rgb, 1);
        })",
                 std::vector(4, TEXTURE),
                 {texture(6, 1, VK_IMAGE_VIEW_TYPE_CUBE), texture(12, 1, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY),
                  texture(3, 1, VK_IMAGE_VIEW_TYPE_2D_ARRAY), texture(1, 4, VK_IMAGE_VIEW_TYPE_3D)});
}

inline Image formats_side_by_side(Painter &gpu, const std::vector<VkFormat> &formats, const Words &bytes,
                                  VkFilter filter) {
    Pass pass = canvas(gpu);
    Pipeline pipeline = gpu.pipeline(pass, {.vertex = COVER,
                                            .fragment = OF_PLACE + R"(
        layout(binding = 0) uniform sampler2D image;
        void main() { colour = 0.25 + 0.75 * texture(image, place); })",
                                            .types = {TEXTURE}});
    std::vector<VkDescriptorSet> sets;
    for (VkFormat format : formats) {
        Image image = gpu.image({12, 12, format});
        gpu.upload(image, bytes);
        sets.push_back(gpu.set(pipeline, {{image.view, gpu.sampler(filter)}}));
    }
    gpu.draw(pass, [&](Commands commands) {
        for (uint32_t i = 0; i < sets.size(); i++)
            Painter::look_at(commands, cell(i, 4)), Painter::bind(commands, pipeline, sets[i]), cover(commands);
    });
    return pass.colours[0];
}

SCENE(texture_formats) {
    Words bytes = noise(4 * 144);
    // As floats of any width they are then less than 2.
    for (uint32_t &word : bytes) word = (word & 0x87df83ff) | 0x38183b00;
    return formats_side_by_side(gpu,
                                {
                                    VK_FORMAT_R8_UNORM,
                                    VK_FORMAT_R8G8_SNORM,
                                    RGBA8,
                                    VK_FORMAT_R8G8B8A8_SRGB,
                                    VK_FORMAT_B8G8R8A8_SRGB,
                                    VK_FORMAT_R5G6B5_UNORM_PACK16,
                                    VK_FORMAT_B4G4R4A4_UNORM_PACK16,
                                    VK_FORMAT_A1R5G5B5_UNORM_PACK16,
                                    VK_FORMAT_A2B10G10R10_UNORM_PACK32,
                                    VK_FORMAT_R16G16_UNORM,
                                    VK_FORMAT_R16G16B16A16_SFLOAT,
                                    VK_FORMAT_R32_SFLOAT,
                                    VK_FORMAT_R32G32B32A32_SFLOAT,
                                    VK_FORMAT_R16G16B16A16_SNORM,
                                    VK_FORMAT_E5B9G9R9_UFLOAT_PACK32,
                                    VK_FORMAT_R16_SFLOAT,
                                },
                                bytes, VK_FILTER_LINEAR);
}

// Random bits are blocks of every mode.
SCENE(compressed_formats) {
    std::vector<VkFormat> formats;
    for (int i = 0; i < 16; i++) formats.push_back(VkFormat(VK_FORMAT_BC1_RGB_UNORM_BLOCK + i));
    return formats_side_by_side(gpu, formats, noise(4 * 9), VK_FILTER_NEAREST);
}

// Levels that end within a block, of which one has blocks copied in from plain texels.
SCENE(compressed_levels) {
    Image image = noisy(gpu, {.width = 22,
                              .height = 14,
                              .format = VK_FORMAT_BC7_UNORM_BLOCK,
                              .levels = 4,
                              .layers = 2,
                              .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY});
    Image blocks = noisy(gpu, {4, 4, VK_FORMAT_R32G32B32A32_UINT});
    gpu.run([&](Commands commands) {
        VkImageCopy copy{blocks.level(), {1, 1}, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 1}, {8, 4}, {3, 2, 1}};
        vkCmdCopyImage(commands, blocks.handle, GENERAL, image.handle, GENERAL, 1, &copy);
    });
    return shown(gpu, R"(
        layout(binding = 0) uniform sampler2DArray image;
        void main() {
            vec2 at = place * vec2(2, 4);
            colour = vec4(textureLod(image, vec3(at + 0.001, floor(at.x)), floor(at.y)).rgb, 1);
        })",
                 {TEXTURE}, {{image.view, gpu.sampler(VK_FILTER_NEAREST)}});
}

// A pass with only depth and no fragment shader, and then comparisons with it.
SCENE(shadow_map) {
    Pass from_light{.depth = gpu.image({48, 48, VK_FORMAT_D16_UNORM})};
    Pipeline casters = gpu.pipeline(from_light, {.vertex = AS_GIVEN, .floats = {4, 4}});
    gpu.draw(from_light, [&](Commands commands) {
        Painter::bind(commands, casters), Painter::bind_vertices(commands, scattered(gpu, 21));
        vkCmdDraw(commands, 21, 1, 0, 0);
    });
    VkSampler comparing = gpu.sampler(VK_FILTER_LINEAR, [](VkSamplerCreateInfo &info) {
        info.compareEnable = true, info.compareOp = VK_COMPARE_OP_LESS_OR_EQUAL;
    });
    return shown(gpu, R"(
        layout(binding = 0) uniform sampler2DShadow shadows;
        layout(binding = 1) uniform sampler2D depths;
        void main() {
            colour = vec4(texture(shadows, vec3(place, 0.4 + 0.5 * place.y)), texture(depths, place).r,
                          dot(textureGather(shadows, place + 0.001, 0.6), vec4(0.1, 0.2, 0.3, 0.4)), 1);
        })",
                 {TEXTURE, TEXTURE}, {{from_light.depth.view, comparing}, {from_light.depth.view, gpu.sampler()}});
}
