// Tessellation. How a patch's inside is joined into triangles is the driver's choice, so no scene depends on it.
#pragma once

#include "scene.h"

const std::string NO_VERTICES = "void main() {}";

const std::string PUSHED_LEVELS = R"(
layout(vertices = 1) out;
layout(push_constant) uniform Levels { float outer[4], inner[2]; };
void main() { gl_TessLevelOuter = outer, gl_TessLevelInner = inner; })";

// The vertices that each domain makes, as points. Fractional levels are whole here, as the short segments may lie
// anywhere.
SCENE(tessellated_points) {
    Pass pass = canvas(gpu);
    gpu.draw(pass, [&](Commands commands) {
        uint32_t index = 0;
        for (std::string domain : {"triangles", "quads", "isolines"}) {
            for (auto [spacing, levels] : {std::pair{"equal", Floats{1, 2.5, 5, 7, 4.2, 3}},
                                           {"fractional_even", {2, 4, 6, 8, 6, 4}},
                                           {"fractional_odd", {3, 5, 1, 7, 5, 3}}}) {
                if (domain == "isolines") levels[0] += 4;
                Pipeline pipeline =
                    gpu.pipeline(pass, {.vertex = NO_VERTICES,
                                        .control = PUSHED_LEVELS,
                                        .evaluation = "layout(" + domain + ", " + spacing + R"(_spacing, point_mode) in;
                        layout(location = 0) out vec4 tint;
                        void main() {
                            gl_Position = vec4(1.71 * gl_TessCoord.xy - 0.853, 0, 1), gl_PointSize = 4;
                            tint = vec4(0.3 + 0.7 * gl_TessCoord, 1);
                        })",
                                        .fragment = TINTED,
                                        .patch_vertices = 1});
                Painter::look_at(commands, cell(index++, 3));
                Painter::bind(commands, pipeline), Painter::push_floats(commands, pipeline, levels);
                vkCmdDraw(commands, 1, 1, 0, 0);
            }
        }
    });
    return pass.colours[0];
}

// Patches whose outlines are bent, in each winding and with either origin.
SCENE(tessellated_outlines) {
    Pass pass = canvas(gpu);
    VkPipelineTessellationDomainOriginStateCreateInfo lower{
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO, nullptr,
        VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT};
    gpu.draw(pass, [&](Commands commands) {
        for (uint32_t i = 0; i < 9; i++) {
            Recipe recipe{.vertex = NO_VERTICES,
                          .control = PUSHED_LEVELS,
                          .evaluation = std::string(i & 1 ? "layout(quads, " : "layout(triangles, ") +
                                        (i & 2 ? "cw" : "ccw") + R"() in;
                    layout(location = 0) out vec2 place;
                    void main() {
                        vec2 at = gl_TessCoord.xy;
                        place = at + 1.2 * (at - 0.4) * at.yx * (1 - at.yx);
                        gl_Position = vec4(1.4 * place - 0.73, 0, 1);
                    })",
                          .fragment = OF_PLACE + "void main() { colour = vec4(place, gl_FrontFacing, 1); }",
                          .patch_vertices = 1};
            if (i & 4) recipe.patches.pNext = &lower;
            Pipeline pipeline = gpu.pipeline(pass, recipe);
            Painter::look_at(commands, cell(i, 3)), Painter::bind(commands, pipeline);
            // A level of 0 drops the patch.
            Painter::push_floats(commands, pipeline, {i == 8 ? 0.f : 2, 3, 9, 64, 2, 2});
            vkCmdDraw(commands, 1, 1, 0, 0);
        }
    });
    return pass.colours[0];
}

// Curved patches of a lit surface. The control stage makes nine points of four, and its lanes read each other's.
SCENE(tessellated_surface) {
    Pass pass = canvas(gpu, VK_FORMAT_D32_SFLOAT);
    Pipeline pipeline = gpu.pipeline(pass, {.vertex = R"(
            layout(location = 0) out vec3 corner;
            void main() {
                vec2 place = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1 & 1);
                place += vec2(gl_VertexIndex / 4, gl_InstanceIndex);
                corner = vec3(place * 0.6 - 0.9, 0);
            })",
                                            .control = R"(
            layout(vertices = 9) out;
            layout(location = 0) in vec3 corners[];
            layout(location = 0) out vec3 points[];
            layout(location = 1) patch out vec3 tint;
            void main() {
                vec2 at = vec2(gl_InvocationID % 3, gl_InvocationID / 3) / 2;
                vec3 last = corners[gl_PatchVerticesIn - 1];
                vec3 point = mix(mix(corners[0], corners[1], at.x), mix(corners[2], last, at.x), at.y);
                points[gl_InvocationID] = point + vec3(0, 0, gl_InvocationID == 4 ? 0.9 + 0.5 * point.x : 0);
                barrier();
                if (gl_InvocationID == 0) {
                    tint = vec3(0.6 + 0.6 * points[4].y, 0.3 + 0.3 * gl_PrimitiveID, points[8].x * 0.4 + 0.6);
                    gl_TessLevelOuter = float[](48, 48, 48, 48), gl_TessLevelInner = float[](48, 48);
                }
            })",
                                            .evaluation = R"(
            layout(quads) in;
            layout(location = 0) in vec3 points[];
            layout(location = 1) patch in vec3 of_patch;
            layout(location = 0) out vec4 tint;
            vec3 bend(vec3 a, vec3 b, vec3 c, float t) { return mix(mix(a, b, t), mix(b, c, t), t); }
            vec3 row(int first) { return bend(points[first], points[first + 1], points[first + 2], gl_TessCoord.x); }
            void main() {
                vec3 point = bend(row(0), row(3), row(6), gl_TessCoord.y);
                float distance = 2.2 - 0.6 * point.y;
                gl_Position = vec4(1.7 * point.x, 1.1 * point.y - 1.6 * point.z, distance - 1, distance);
                tint = vec4(of_patch * (0.3 + 2.5 * point.z), 1);
            })",
                                            .fragment = TINTED,
                                            .patch_vertices = 4});
    gpu.draw(pass, [&](Commands commands) { Painter::bind(commands, pipeline), vkCmdDraw(commands, 12, 3, 0, 0); });
    return pass.colours[0];
}
