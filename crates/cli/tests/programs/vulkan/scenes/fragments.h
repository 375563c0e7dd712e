// Fragment shaders, the tests of depth and stencil, and blending.
#pragma once

#include "scene.h"

// Derivatives within quads, at edges where lanes only help, and after lanes have been discarded or demoted.
SCENE(derivatives) {
    Pass pass = canvas(gpu);
    Recipe recipe = plain();
    recipe.fragment = R"(
        #extension GL_EXT_demote_to_helper_invocation : require
        layout(location = 0) in vec4 tint;
        layout(location = 0) out vec4 colour;
        layout(push_constant) uniform Constants { uint mode; };
        void main() {
            ivec2 pixel = ivec2(gl_FragCoord.xy);
            float rough = (pixel.x * pixel.y * 7 + pixel.x * pixel.x) % 13 / 13.0;
            if (mode == 2 && rough < 0.3) demote;
            vec3 slopes = mode == 0 ? 20 * vec3(dFdx(tint.r), dFdyCoarse(tint.g), fwidth(tint.b))
                                    : 0.5 * vec3(dFdxFine(rough), dFdyFine(rough), 20 * dFdxFine(tint.r));
            if (mode == 3 && (pixel.x / 5 + pixel.y / 3) % 3 == 0) discard;
            colour = vec4(0.5 + slopes, 1);
        })";
    Pipeline pipeline = gpu.pipeline(pass, recipe);
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind(commands, pipeline), Painter::bind_vertices(commands, scattered(gpu, 24));
        for (uint32_t mode = 0; mode < 4; mode++) {
            Painter::look_at(commands, cell(mode, 2)), Painter::push(commands, pipeline, {mode});
            vkCmdDraw(commands, 24, 1, 0, 0);
        }
    });
    return pass.colours[0];
}

// Triangles that pierce a wall under each comparison; then without writes, with bias, and with depths from the shader.
inline Image depths(Painter &gpu, VkFormat format) {
    Pass pass = canvas(gpu, format);
    Recipe recipe = plain();
    recipe.dynamic = {VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE,
                      VK_DYNAMIC_STATE_DEPTH_COMPARE_OP, VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE,
                      VK_DYNAMIC_STATE_DEPTH_BIAS};
    Pipeline early = gpu.pipeline(pass, recipe);
    recipe.fragment = "layout(location = 0) out vec4 colour; void main() { colour = vec4(1); }";
    Pipeline decal = gpu.pipeline(pass, recipe);
    recipe.fragment = R"(
        layout(location = 0) in vec4 tint;
        layout(location = 0) out vec4 colour;
        void main() { colour = vec4(tint.rg, gl_FragCoord.z, 1), gl_FragDepth = tint.a; })";
    Pipeline late = gpu.pipeline(pass, recipe);
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind_vertices(commands, scattered(gpu, 24, 3));
        VkClearAttachment wall{VK_IMAGE_ASPECT_DEPTH_BIT, 0, {.depthStencil = {0.55}}};
        VkClearRect all{pass.area(), 0, 1};
        vkCmdClearAttachments(commands, 1, &wall, 1, &all);
        for (uint32_t i = 0; i < 16; i++) {
            auto [at, size] = cell(i, 4);
            VkViewport reversed{float(at.x), float(at.y), float(size.width), float(size.height), 0.9, 0.3};
            Painter::look_at(commands, {at, size}), Painter::bind(commands, i >= 14 ? late : early);
            if (i == 13 || i == 15) vkCmdSetViewportWithCount(commands, 1, &reversed);
            vkCmdSetDepthCompareOp(commands, i < 8 ? VkCompareOp(i) : VK_COMPARE_OP_LESS);
            vkCmdSetDepthTestEnable(commands, i != 8), vkCmdSetDepthWriteEnable(commands, i != 9);
            vkCmdSetDepthBiasEnable(commands, i >= 10 && i <= 12);
            vkCmdSetDepthBias(commands, 0, i == 12 ? -0.05 : 0, i > 10 ? -6 : 0);
            vkCmdDraw(commands, 24, 1, 0, 0);
            if (i != 10) continue;
            // The size of the constant's unit is the driver's choice. A few are enough to lift a decal.
            vkCmdSetDepthBias(commands, -4, 0, 0), Painter::bind(commands, decal), vkCmdDraw(commands, 24, 1, 0, 0);
        }
    });
    return pass.colours[0];
}

SCENE(depth_of_16_bits) { return depths(gpu, VK_FORMAT_D16_UNORM); }
SCENE(depth_of_24_bits) { return depths(gpu, VK_FORMAT_D24_UNORM_S8_UINT); }
SCENE(depth_of_floats) { return depths(gpu, VK_FORMAT_D32_SFLOAT); }

// Each operation on each outcome, with masks and two faces. The picture is the stencil itself, and what passed.
SCENE(stencil) {
    Pass pass = canvas(gpu, VK_FORMAT_D32_SFLOAT_S8_UINT);
    Recipe recipe = plain();
    recipe.tests.stencilTestEnable = true;
    recipe.tests.front = {
        VK_STENCIL_OP_KEEP, VK_STENCIL_OP_INCREMENT_AND_WRAP, VK_STENCIL_OP_INVERT, VK_COMPARE_OP_ALWAYS, 255, 255};
    recipe.tests.back = {VK_STENCIL_OP_REPLACE,
                         VK_STENCIL_OP_DECREMENT_AND_WRAP,
                         VK_STENCIL_OP_KEEP,
                         VK_COMPARE_OP_NOT_EQUAL,
                         3,
                         255,
                         9};
    Pipeline fixed = gpu.pipeline(pass, recipe);
    recipe.dynamic = {VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, VK_DYNAMIC_STATE_STENCIL_OP,
                      VK_DYNAMIC_STATE_STENCIL_REFERENCE, VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK,
                      VK_DYNAMIC_STATE_STENCIL_WRITE_MASK};
    Pipeline dynamic = gpu.pipeline(pass, recipe);
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind_vertices(commands, scattered(gpu, 60));
        for (uint32_t i = 0; i < 16; i++) {
            Painter::look_at(commands, cell(i, 4));
            Painter::bind(commands, fixed), vkCmdDraw(commands, 30, 1, 0, 0);
            Painter::bind(commands, dynamic), vkCmdSetStencilTestEnable(commands, i != 15);
            for (uint32_t face : {1, 2}) {
                auto op = [&](uint32_t step) { return VkStencilOp((i + step * face) % 8); };
                vkCmdSetStencilOp(commands, face, op(1), op(0), op(3), VkCompareOp((i / 2 + 3 * face) % 8));
                vkCmdSetStencilReference(commands, face, 2 * face - 1);
                vkCmdSetStencilCompareMask(commands, face, i < 8 ? 255 : 3);
                vkCmdSetStencilWriteMask(commands, face, i % 3 ? 255 : 0x35);
            }
            vkCmdDraw(commands, 30, 1, 30, 0);
        }
    });
    VkSampler nearest = gpu.sampler(VK_FILTER_NEAREST);
    return shown(
        gpu, R"(
        layout(binding = 0) uniform usampler2D stencil;
        layout(binding = 1) uniform sampler2D passed;
        void main() {
            uint value = texture(stencil, place).r;
            colour = vec4(value % 16 / 15.0, value / 16 / 15.0, texture(passed, place).r, 1);
        })",
        {TEXTURE, TEXTURE},
        {{gpu.view(pass.depth, {VK_IMAGE_ASPECT_STENCIL_BIT, 0, 1, 0, 1}), nearest}, {pass.colours[0].view, nearest}});
}

// Counts of the samples that pass, and of the fragments that a shader with side effects runs for, early and late.
SCENE(occlusion) {
    Pass pass = canvas(gpu, VK_FORMAT_D32_SFLOAT);
    const std::string counting = R"(
        layout(binding = 0) buffer Counts { uint counts[]; };
        layout(push_constant) uniform Constants { uint index; };
        void main() {
            atomicAdd(counts[index], 1);
            colour = vec4(1), colour.rg = place;
            if (gl_FragCoord.y > 150) discard;
        })";
    Recipe recipe{.vertex = COVER, .types = {STORAGE}};
    recipe.tests.depthWriteEnable = false;
    std::vector<Pipeline> pipelines;
    for (std::string fragment :
         {OF_PLACE + counting, "layout(early_fragment_tests) in;" + OF_PLACE + counting, std::string()}) {
        recipe.fragment = fragment, recipe.blends = {{.colorWriteMask = fragment.empty() ? 0u : 0xf}};
        pipelines.push_back(gpu.pipeline(pass, recipe));
    }
    VkQueryPool pool = gpu.create(vkCreateQueryPool, vkDestroyQueryPool,
                                  {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_OCCLUSION, 4});
    Buffer counts = gpu.buffer(4 * 10);
    gpu.run([&](Commands commands) {
        vkCmdResetQueryPool(commands, pool, 0, 4), Painter::begin_pass(commands, pass);
        VkClearAttachment wall{VK_IMAGE_ASPECT_DEPTH_BIT, 0, {.depthStencil = {0.25}}};
        VkClearRect hidden{{{13, 21}, {101, 77}}, 0, 1};
        vkCmdClearAttachments(commands, 1, &wall, 1, &hidden);
        for (uint32_t i = 0; i < 4; i++) {
            vkCmdBeginQuery(commands, pool, i, VK_QUERY_CONTROL_PRECISE_BIT);
            if (i < 3) {
                Painter::bind(commands, pipelines[i], gpu.set(pipelines[i], {counts}));
                // With early tests, whether a discarded sample counts is the driver's choice.
                VkRect2D scissor{{}, {SIDE, i == 1 ? 140 : SIDE}};
                vkCmdSetScissorWithCount(commands, 1, &scissor);
                Painter::push(commands, pipelines[i], {8 + i}), cover(commands);
            }
            vkCmdEndQuery(commands, pool, i);
        }
        vkCmdEndRendering(commands), Painter::barrier(commands);
        vkCmdCopyQueryPoolResults(commands, pool, 0, 4, counts.handle, 0, 4, VK_QUERY_RESULT_WAIT_BIT);
    });
    VK(vkGetQueryPoolResults(gpu.device, pool, 0, 4, 16, counts.as() + 4, 4, VK_QUERY_RESULT_WAIT_BIT));
    return bits_of(gpu, counts);
}

// Every factor and operation, a second source, write masks and logic operations, over a slope of colours.
inline Image blends(Painter &gpu, VkFormat format, uint32_t operations) {
    Pass pass = canvas(gpu, VK_FORMAT_UNDEFINED, format);
    Pipeline under = gpu.pipeline(
        pass, {.vertex = COVER, .fragment = OF_PLACE + "void main() { colour = vec4(place, 1 - place); }"});
    gpu.draw(pass, [&](Commands commands) {
        for (uint32_t i = 0; i < 36; i++) {
            Recipe recipe{.vertex = COVER, .fragment = OF_PLACE + R"(
                layout(location = 0, index = 1) out vec4 second;
                void main() {
                    colour = vec4(0.8, place.yx, 0.2 + 0.7 * place.x);
                    second = vec4(place.y, 0.3, 0.9, place.x);
                })"};
            auto factor = [&](uint32_t step) { return VkBlendFactor((i * step + step / 2) % 19); };
            VkBlendOp op = VkBlendOp(i < 19 ? 0 : i % operations), of_alpha = VkBlendOp(i % 5);
            recipe.blends = {
                {true, factor(1), factor(7), op, factor(3), factor(5), of_alpha, i % 9 == 8 ? i / 3 : 0xf}};
            recipe.dynamic = {VK_DYNAMIC_STATE_BLEND_CONSTANTS};
            Painter::look_at(commands, cell(i, 6)), Painter::bind(commands, under), cover(commands);
            Painter::bind(commands, gpu.pipeline(pass, recipe));
            vkCmdSetBlendConstants(commands, Floats{0.9, 0.5, 0.1, 0.6}.data()), cover(commands);
        }
    });
    return pass.colours[0];
}

SCENE(blending) { return blends(gpu, RGBA8, 5); }
// It only adds: a difference near black would magnify the error of lavapipe's curve.
SCENE(blending_in_srgb) { return blends(gpu, VK_FORMAT_R8G8B8A8_SRGB, 1); }

SCENE(logic_operations) {
    Pass pass = canvas(gpu);
    auto bytes = [](std::string of_pixel) {
        return OF_PLACE + "void main() { ivec2 at = ivec2(gl_FragCoord.xy); colour = (" + of_pixel +
               ") % 256 / 255.0; }";
    };
    Pipeline under = gpu.pipeline(pass, {.vertex = COVER, .fragment = bytes("at.xyxy * ivec4(5, 3, 2, 7)")});
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind(commands, under), cover(commands);
        for (uint32_t i = 0; i < 16; i++) {
            Recipe recipe{.vertex = COVER, .fragment = bytes("at.yxxy * ivec4(4, 6, 9, 1)")};
            recipe.blend.logicOpEnable = true, recipe.blend.logicOp = VkLogicOp(i);
            Painter::look_at(commands, cell(i, 4)), Painter::bind(commands, gpu.pipeline(pass, recipe)),
                cover(commands);
        }
    });
    return pass.colours[0];
}

// One draw into six targets of as many formats, of which some blend.
SCENE(several_targets) {
    Pass pass{.background = {0, 0, 0, 0}};
    for (VkFormat format : {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_A2B10G10R10_UNORM_PACK32,
                            VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R16G16_SNORM, VK_FORMAT_R16G16B16A16_SINT})
        pass.colours.push_back(gpu.image({SIDE / 3, SIDE / 2, format}));
    Recipe recipe = plain();
    recipe.fragment = R"(
        layout(location = 0) in vec4 tint;
        layout(location = 0) out vec4 colours[3];
        layout(location = 3) out vec2 pairs[2];
        layout(location = 5) out ivec4 integers;
        void main() {
            colours = vec4[](tint, 4 * tint - 1, tint.gbra), pairs = vec2[](tint.rb, 2 * tint.ga - 1);
            integers = ivec4(2000 * tint - 1000);
        })";
    VkPipelineColorBlendAttachmentState over{true,
                                             VK_BLEND_FACTOR_SRC_ALPHA,
                                             VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                             VK_BLEND_OP_ADD,
                                             VK_BLEND_FACTOR_ONE,
                                             VK_BLEND_FACTOR_ZERO,
                                             VK_BLEND_OP_ADD,
                                             0xf};
    recipe.blends = {over, over, OPAQUE, {.colorWriteMask = 2}};
    Pipeline pipeline = gpu.pipeline(pass, recipe);
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind(commands, pipeline), Painter::bind_vertices(commands, scattered(gpu, 30));
        vkCmdDraw(commands, 30, 1, 0, 0);
    });
    std::vector<Resource> all;
    for (const Image &image : pass.colours) all.push_back({image.view, gpu.sampler(VK_FILTER_NEAREST)});
    return shown(gpu, R"(
        layout(binding = 0) uniform sampler2D a;
        layout(binding = 1) uniform sampler2D b;
        layout(binding = 2) uniform sampler2D c;
        layout(binding = 3) uniform sampler2D d;
        layout(binding = 4) uniform sampler2D e;
        layout(binding = 5) uniform isampler2D f;
        void main() {
            vec2 at = place * vec2(3, 2);
            vec4 all[] = {texture(a, at), texture(b, at) / 8 + 0.3, texture(c, at), texture(d, at),
                          texture(e, at) / 2 + 0.5, texture(f, at) / 2000.0 + 0.5};
            colour = vec4(all[int(at.x) + 3 * int(at.y)].rgb, 1);
        })",
                 std::vector(6, TEXTURE), all);
}
