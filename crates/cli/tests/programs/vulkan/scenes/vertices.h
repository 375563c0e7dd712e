// Fetching vertices, and assembling them.
#pragma once

#include "scene.h"

// Lists, strips and fans; each width of index, with restarts and offsets; and whose colour a flat primitive takes.
SCENE(topologies) {
    Pass pass = canvas(gpu);
    Floats ring;
    Dice dice;
    for (int i = 0; i < 16; i++)
        ring.insert(ring.end(),
                    {0.9f * std::cos(i * 0.4f), 0.9f * std::sin(i * 0.4f), 0, 1, dice(), dice(), dice(), 1});
    Words order{9, 9, 0, 1, 5, 3, 4, ~0u, 6, 7, 12, 9, 10, ~0u, 13, 11},
        unbroken{9, 9, 0, 2, 4, 5, 7, 9, 10, 12, 13, 1};
    Buffer indices[] = {gpu.holding(std::vector<uint8_t>(order.begin(), order.end())),
                        gpu.holding(std::vector<uint16_t>(order.begin(), order.end())), gpu.holding(order)};
    VkIndexType types[] = {VK_INDEX_TYPE_UINT8_EXT, VK_INDEX_TYPE_UINT16, VK_INDEX_TYPE_UINT32};
    Recipe recipe = plain();
    recipe.dynamic = {VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE};
    Pipeline smooth = gpu.pipeline(pass, recipe);
    recipe.fragment.insert(recipe.fragment.find("in vec4"), "flat ");
    Pipeline flat = gpu.pipeline(pass, recipe);
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind_vertices(commands, gpu.holding(ring));
        for (uint32_t i = 0; i < 16; i++) {
            Painter::look_at(commands, cell(i, 4));
            Painter::bind(commands, i % 8 < 4 ? smooth : flat);
            bool is_list = i % 4 == 3;
            auto joined = i < 8 ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN;
            vkCmdSetPrimitiveTopology(commands, is_list ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST : joined);
            vkCmdSetPrimitiveRestartEnable(commands, !is_list);
            vkCmdBindIndexBuffer(commands, (is_list ? gpu.holding(unbroken) : indices[i % 4]).handle, 0,
                                 types[is_list ? 2 : i % 4]);
            vkCmdDrawIndexed(commands, is_list ? 10 : 14, 1, 2, i % 3, 0);
        }
    });
    return pass.colours[0];
}

// Attributes of instances, with divisors, a first instance, and strides that come with the buffers.
SCENE(instances) {
    Pass pass = canvas(gpu);
    VkVertexInputBindingDivisorDescriptionEXT divisor{2, 3};
    VkPipelineVertexInputDivisorStateCreateInfoEXT divisors{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT, nullptr, 1, &divisor};
    Recipe recipe{
        .vertex = R"(
            layout(location = 0) in vec2 corner;
            layout(location = 1) in float turn;
            layout(location = 5) in vec4 given;
            layout(location = 0) out vec4 tint;
            void main() {
                vec2 centre = vec2(gl_InstanceIndex % 10, gl_InstanceIndex / 10) * 0.2 - 0.9;
                gl_Position = vec4(centre + 0.1 * mat2(1 - turn, turn, -turn, 1 - turn) * corner, 0, 1);
                tint = given * (1 - 0.2 * gl_VertexIndex);
            })",
        .fragment = TINTED,
        .bindings = {{0}, {1, 0, VK_VERTEX_INPUT_RATE_INSTANCE}, {2, 0, VK_VERTEX_INPUT_RATE_INSTANCE}},
        .attributes = {{0, 0, VK_FORMAT_R32G32_SFLOAT},
                       {1, 1, VK_FORMAT_R32_SFLOAT, 4},
                       {5, 2, VK_FORMAT_R32G32B32_SFLOAT}},
        .dynamic = {VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE},
    };
    recipe.input.pNext = &divisors;
    Pipeline pipeline = gpu.pipeline(pass, recipe);
    VkBuffer numbers = scattered(gpu, 100).handle;
    VkBuffer buffers[] = {gpu.holding(Floats{-1, -1, 1, -1, 0, 1.3}).handle, numbers, numbers};
    VkDeviceSize offsets[] = {0, 16, 16}, strides[] = {8, 32, 32};
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind(commands, pipeline);
        vkCmdBindVertexBuffers2(commands, 0, 3, buffers, offsets, nullptr, strides);
        vkCmdDraw(commands, 3, 45, 0, 0);
        vkCmdDraw(commands, 3, 47, 0, 52);
    });
    return pass.colours[0];
}

// The same bytes as attributes of many formats.
SCENE(vertex_formats) {
    Pass pass = canvas(gpu);
    std::vector<uint8_t> bytes;
    // As halves or floats they are small.
    for (uint32_t i = 0; i < 64; i++) bytes.push_back(i % 2 ? 0x38 + i % 7 + (i % 3 == 0) * 0x80 : 73 * i + 41);
    struct Kind {
        std::string type;
        float scale;
        std::vector<VkFormat> formats;
    } kinds[] = {
        {"vec4",
         1,
         {VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_SNORM, VK_FORMAT_R8G8B8_UNORM, VK_FORMAT_R8G8B8A8_SNORM,
          VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_FORMAT_A2R10G10B10_SNORM_PACK32,
          VK_FORMAT_R16G16_UNORM, VK_FORMAT_R16G16B16_SNORM, VK_FORMAT_R16G16B16_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT,
          VK_FORMAT_R32G32B32_SFLOAT}},
        {"vec4", 0x1p-8, {VK_FORMAT_R8G8B8A8_USCALED, VK_FORMAT_R8G8B8_SSCALED}},
        {"vec4", 0x1p-15, {VK_FORMAT_R16G16_SSCALED, VK_FORMAT_R16G16B16A16_USCALED}},
        {"uvec4", 0x1p-8, {VK_FORMAT_R8G8B8A8_UINT, VK_FORMAT_R8G8B8_UINT}},
        {"uvec4", 0x1p-10, {VK_FORMAT_A2B10G10R10_UINT_PACK32}},
        {"uvec4", 0x1p-32, {VK_FORMAT_R32G32_UINT}},
        {"ivec4", 0x1p-7, {VK_FORMAT_R8G8_SINT, VK_FORMAT_R8G8B8A8_SINT}},
        {"ivec4", 0x1p-15, {VK_FORMAT_R16G16B16_SINT, VK_FORMAT_R16_SINT}},
        {"ivec4", 0x1p-31, {VK_FORMAT_R32G32B32A32_SINT}},
    };
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind_vertices(commands, gpu.holding(bytes));
        uint32_t index = 0;
        for (auto &[type, scale, formats] : kinds) {
            for (VkFormat format : formats) {
                std::string vertex = "layout(location = 0) in " + type + R"( given;
                    layout(location = 0) out vec4 tint;
                    layout(push_constant) uniform Constants { float scale; };
                    void main() {
                        gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2 - 1, 0, 1);
                        tint = 0.5 + 0.5 * scale * vec4(given);
                    })";
                Pipeline pipeline = gpu.pipeline(pass, {.vertex = vertex,
                                                        .fragment = TINTED,
                                                        .bindings = {{0, 16}},
                                                        .attributes = {{0, 0, format}},
                                                        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP});
                Painter::look_at(commands, cell(index++, 5));
                Painter::bind(commands, pipeline), Painter::push_floats(commands, pipeline, {scale});
                vkCmdDraw(commands, 4, 1, 0, 0);
            }
        }
    });
    return pass.colours[0];
}

// A compute shader writes the draws and their count.
SCENE(indirect) {
    Pass pass = canvas(gpu);
    Pipeline plan{{}, {}, {}, {STORAGE}};
    gpu.lay_out(plan);
    VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO};
    info.layout = plan.layout, info.stage = gpu.stage(compile_glsl("plan.comp", R"(
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Plans { uint count, draws[4][6]; };
        void main() {
            uint i = gl_LocalInvocationIndex;
            draws[i] = uint[](3 * (i + 1), 4 - i, 3 * i, i, 1, 0);
            count = 3;
        })"));
    VK(vkCreateComputePipelines(gpu.device, {}, 1, &info, nullptr, &plan.handle));
    gpu.keep(plan.handle, "plan");
    Pipeline pipeline = gpu.pipeline(pass, {.vertex = R"(
        layout(location = 0) in vec4 position;
        layout(location = 1) in vec4 given;
        layout(location = 0) out vec4 tint;
        void main() {
            vec2 centre = vec2(gl_InstanceIndex, gl_DrawID) * vec2(0.4, 0.5) - 0.75;
            gl_Position = vec4(centre + 0.25 * position.xy, 0, 1);
            tint = vec4(given.r, 0.1 * gl_BaseVertex, 0.3 * gl_BaseInstance, 1);
        })",
                                            .fragment = TINTED,
                                            .floats = {4, 4}});
    Buffer plans = gpu.buffer(100, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    Words backwards;
    for (uint32_t i = 24; i--;) backwards.push_back(i);
    gpu.run([&](Commands commands) {
        Painter::bind(commands, pipeline);
        Painter::bind(commands, plan, gpu.set(plan, {plans})), vkCmdDispatch(commands, 1, 1, 1);
        Painter::barrier(commands), Painter::begin_pass(commands, pass);
        Painter::bind_vertices(commands, scattered(gpu, 32));
        vkCmdBindIndexBuffer(commands, gpu.holding(backwards).handle, 0, VK_INDEX_TYPE_UINT32);
        Painter::look_at(commands, cell(0, 2)), vkCmdDrawIndirect(commands, plans.handle, 4, 4, 24);
        Painter::look_at(commands, cell(1, 2)), vkCmdDrawIndexedIndirect(commands, plans.handle, 4, 4, 24);
        Painter::look_at(commands, cell(2, 2)),
            vkCmdDrawIndirectCount(commands, plans.handle, 4, plans.handle, 0, 4, 24);
        Painter::look_at(commands, cell(3, 2));
        vkCmdDrawIndexedIndirectCount(commands, plans.handle, 28, plans.handle, 0, 3, 24);
        vkCmdEndRendering(commands);
    });
    return pass.colours[0];
}
