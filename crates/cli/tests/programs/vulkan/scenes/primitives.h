// Clipping, culling, viewports and the rules of coverage.
#pragma once

#include "scene.h"

// A floor that passes behind the eye: with and without perspective, with clip and cull distances, and with clamped
// depth.
SCENE(clipping) {
    Pass pass = canvas(gpu, VK_FORMAT_D32_SFLOAT);
    Recipe recipe{.vertex = R"(
        layout(location = 0) out vec2 right;
        layout(location = 1) noperspective out vec2 linear;
        layout(push_constant) uniform Constants { uint mode; };
        out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2], gl_CullDistance[1]; };
        void main() {
            vec2 place = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
            place += vec2(gl_InstanceIndex % 4, gl_InstanceIndex / 4);
            vec3 seen = vec3(1.3 * place.x - 2.7, 0.9 - 0.5 * place.y + 0.1 * place.x, 2.1 * place.y - 1);
            if (mode == 1) seen.z += 2.2;
            gl_Position = vec4(seen.xy, (seen.z - 1) * 1.3, seen.z);
            right = linear = place;
            gl_ClipDistance[0] = mode == 2 ? 3.1 - place.x - 0.3 * place.y : 1;
            gl_ClipDistance[1] = mode == 2 ? place.y * place.x - 1.4 : 1;
            gl_CullDistance[0] = mode == 2 ? place.x - 1.5 : 1;
        })",
                  .fragment = R"(
        layout(location = 0) in vec2 right;
        layout(location = 1) noperspective in vec2 linear;
        layout(location = 0) out vec4 colour;
        layout(push_constant) uniform Constants { uint mode; };
        void main() { colour = vec4(abs(2 * fract(mode == 1 ? linear : right) - 1), gl_FragCoord.w, 1); })",
                  .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
    recipe.tests.depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL;
    Pipeline clipped = gpu.pipeline(pass, recipe);
    recipe.raster.depthClampEnable = true;
    Pipeline clamped = gpu.pipeline(pass, recipe);
    gpu.draw(pass, [&](Commands commands) {
        for (uint32_t mode = 0; mode < 4; mode++) {
            Painter::look_at(commands, cell(mode, 2));
            Painter::bind(commands, mode == 3 ? clamped : clipped), Painter::push(commands, clipped, {mode});
            vkCmdDraw(commands, 4, 20, 0, 0);
        }
    });
    return pass.colours[0];
}

// Each way to cull with each winding, in viewports either way up, under a scissor.
SCENE(culling) {
    Pass pass = canvas(gpu);
    Recipe recipe = plain();
    recipe.fragment = R"(
        layout(location = 0) in vec4 tint;
        layout(location = 0) out vec4 colour;
        void main() { colour = vec4(gl_FrontFacing, tint.gb, 1); })";
    recipe.dynamic = {VK_DYNAMIC_STATE_CULL_MODE, VK_DYNAMIC_STATE_FRONT_FACE,
                      VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE};
    Pipeline pipeline = gpu.pipeline(pass, recipe);
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind(commands, pipeline), Painter::bind_vertices(commands, scattered(gpu, 18));
        for (uint32_t i = 0; i < 16; i++) {
            VkRect2D area = cell(i, 4);
            VkViewport viewport{area.offset.x + 0.25f, float(area.offset.y), 47.5, 48, 0, 1};
            if (i >= 8) viewport.y += 48, viewport.height = -48;
            area.offset.x += i, area.extent.height -= i;
            vkCmdSetViewportWithCount(commands, 1, &viewport), vkCmdSetScissorWithCount(commands, 1, &area);
            vkCmdSetCullMode(commands, i % 4), vkCmdSetFrontFace(commands, VkFrontFace(i / 4 % 2));
            vkCmdSetRasterizerDiscardEnable(commands, i == 12);
            vkCmdDraw(commands, 18, 1, 0, 0);
        }
    });
    return pass.colours[0];
}

// A mesh whose edges run through pixels' centres. Its colours add up, so a gap or an overlap shows.
SCENE(shared_edges) {
    Pass pass = canvas(gpu);
    Dice dice;
    std::array<float, 2> corners[13][13];
    for (int y = 0; y < 13; y++)
        for (int x = 0; x < 13; x++)
            corners[y][x] = {14 * x + int(dice(0, 3)) * 2 + 8.5f, 14 * y + int(dice(0, 3)) * 2 + 8.5f};
    Floats vertices;
    for (int i = 0; i < 2 * 144; i++) {
        Floats tint{dice(0.2, 0.5), dice(0.2, 0.5), dice(0.2, 0.5), 0};
        for (auto [dx, dy] : {std::pair{0, 0}, {1, 1}, {i % 2, 1 - i % 2}}) {
            auto [x, y] = corners[i / 24 + dy][i / 2 % 12 + dx];
            vertices.insert(vertices.end(), {x / 128 - 1, y / 128 - 1, 0, 1, tint[0], tint[1], tint[2], tint[3]});
        }
    }
    Recipe recipe = plain();
    constexpr VkBlendFactor ONE = VK_BLEND_FACTOR_ONE;
    recipe.blends = {{true, ONE, ONE, VK_BLEND_OP_ADD, ONE, ONE, VK_BLEND_OP_ADD, 0xf}};
    Pipeline pipeline = gpu.pipeline(pass, recipe);
    gpu.draw(pass, [&](Commands commands) {
        VkViewport exact{0, 0, 256, 256, 0, 1};
        vkCmdSetViewportWithCount(commands, 1, &exact);
        Painter::bind(commands, pipeline), Painter::bind_vertices(commands, gpu.holding(vertices));
        vkCmdDraw(commands, 6 * 144, 1, 0, 0);
    });
    return pass.colours[0];
}

// Lists and strips of several widths, and triangles as their edges.
SCENE(lines) {
    Pass pass = canvas(gpu);
    Recipe recipe = plain();
    recipe.dynamic = {VK_DYNAMIC_STATE_LINE_WIDTH};
    std::vector<Pipeline> pipelines;
    for (auto topology :
         {VK_PRIMITIVE_TOPOLOGY_LINE_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_STRIP, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST}) {
        recipe.topology = topology, recipe.raster.polygonMode = VK_POLYGON_MODE_LINE;
        pipelines.push_back(gpu.pipeline(pass, recipe));
    }
    Floats star;
    Dice dice;
    for (int i = 0; i < 9; i++)
        star.insert(star.end(),
                    {0.8f * std::cos(2.2f * i + 0.1f), 0.8f * std::sin(2.2f * i + 0.1f), 0, 1, dice(), dice(), 1, 1});
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind_vertices(commands, gpu.holding(star));
        for (uint32_t i = 0; i < 9; i++) {
            Painter::look_at(commands, cell(i, 3)), Painter::bind(commands, pipelines[i % 3]);
            vkCmdSetLineWidth(commands, 1 + 2 * (i / 3));
            vkCmdDraw(commands, i % 3 == 2 ? 3 : 9, 1, 0, 0);
        }
    });
    return pass.colours[0];
}

// Points of many sizes with their own coordinates, and triangles as their corners.
SCENE(points) {
    Pass pass = canvas(gpu, VK_FORMAT_D16_UNORM);
    Pipeline sprites = gpu.pipeline(pass, {.vertex = R"(
        layout(location = 0) in vec4 position;
        layout(location = 1) in vec4 given;
        layout(location = 0) out vec4 tint;
        void main() {
            gl_Position = vec4(0.85 * position.xyz, 1), gl_PointSize = 1 + gl_VertexIndex % 23;
            tint = given;
        })",
                                           .fragment = R"(
        layout(location = 0) in vec4 tint;
        layout(location = 0) out vec4 colour;
        void main() { colour = vec4(gl_PointCoord, tint.b, 1); })",
                                           .floats = {4, 4},
                                           .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST});
    Recipe recipe = plain();
    recipe.raster.polygonMode = VK_POLYGON_MODE_POINT, recipe.raster.cullMode = VK_CULL_MODE_BACK_BIT;
    Pipeline corners = gpu.pipeline(pass, recipe);
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind_vertices(commands, scattered(gpu, 300));
        Painter::bind(commands, sprites), vkCmdDraw(commands, 120, 1, 0, 0);
        Painter::bind(commands, corners), vkCmdDraw(commands, 180, 1, 120, 0);
    });
    return pass.colours[0];
}
