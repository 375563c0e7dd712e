// Four samples to a pixel.
#pragma once

#include "scene.h"

inline Pass multisampled(Painter &gpu, VkFormat depth = VK_FORMAT_D32_SFLOAT) {
    Pass pass = canvas(gpu);
    pass.resolves = pass.colours;
    pass.colours = {gpu.image({SIDE, SIDE, RGBA8, FOUR_SAMPLES})},
    pass.depth = gpu.image({SIDE, SIDE, depth, FOUR_SAMPLES});
    return pass;
}

// The edges of triangles and where they cross, of lines and of points.
SCENE(smooth_edges) {
    Pass pass = multisampled(gpu);
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind_vertices(commands, scattered(gpu, 60));
        for (auto [topology, first, count] : {std::tuple{VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, 0, 30},
                                              {VK_PRIMITIVE_TOPOLOGY_LINE_LIST, 30, 10},
                                              {VK_PRIMITIVE_TOPOLOGY_POINT_LIST, 40, 20}}) {
            Recipe recipe = plain();
            recipe.topology = topology;
            Painter::bind(commands, gpu.pipeline(pass, recipe)), vkCmdDraw(commands, count, 1, first, 0);
        }
    });
    return pass.resolves[0];
}

// Shading each sample, masks from the pipeline and the shader, and coverage from alpha. Each sample is then shown by
// itself.
SCENE(samples) {
    Pass pass = multisampled(gpu);
    const std::string head = "layout(location = 0) out vec4 colour;\nlayout(location = 0) ";
    const std::string bodies[] = {
        "in vec4 tint; void main() { colour = vec4(gl_SamplePosition, gl_SampleID / 3.0, 1); }",
        "sample in vec4 tint; void main() { colour = vec4(abs(2 * fract(2 * tint.rgb) - 1), 1); }",
        "in vec4 tint; void main() { colour = vec4(fract(gl_FragCoord.xy), 0.5, 1); }",
        "in vec4 tint; void main() { colour = vec4(gl_SampleMaskIn[0] / 15.0, tint.gb, 1); }",
        "in vec4 tint; void main() { colour = tint, gl_SampleMask[0] = int(gl_FragCoord.x); }",
        "in vec4 tint; void main() { colour = tint; }",
        "in vec4 tint; void main() { colour = vec4(tint.rgb, int(gl_FragCoord.y) / 3 % 2); }",
        "in vec4 tint; void main() { colour = 0.5 + 40 * (interpolateAtSample(tint, 1) - interpolateAtSample(tint, "
        "2)); }",
        "in vec4 tint; void main() { colour = 0.5 + 40 * (interpolateAtOffset(tint, vec2(0.25, -0.375)) - "
        "interpolateAtSample(tint, 3)); }",
    };
    VkSampleMask some = 0b0101;
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind_vertices(commands, scattered(gpu, 9, 7));
        for (uint32_t i = 0; i < 9; i++) {
            Recipe recipe = plain();
            recipe.fragment = head + bodies[i];
            recipe.sampling.sampleShadingEnable = i == 2, recipe.sampling.minSampleShading = 1;
            recipe.sampling.pSampleMask = i == 5 ? &some : nullptr;
            recipe.sampling.alphaToCoverageEnable = i == 6, recipe.sampling.alphaToOneEnable = i == 5;
            VkRect2D small{{int(i % 3 * 32), int(i / 3 * 32)}, {32, 32}};
            Painter::look_at(commands, small), Painter::bind(commands, gpu.pipeline(pass, recipe));
            vkCmdDraw(commands, 9, 1, 0, 0);
        }
    });
    return shown(gpu, R"(
        layout(binding = 0) uniform sampler2DMS image;
        void main() {
            ivec2 at = ivec2(gl_FragCoord.xy);
            colour = texelFetch(image, at / 2, (at.x & 1) + (at.y & 1) * textureSamples(image) / 2);
        })",
                 {TEXTURE}, {{pass.colours[0].view, gpu.sampler(VK_FILTER_NEAREST)}});
}

// A multisampled image is cleared, has part of another copied in, and is resolved in two pieces.
SCENE(resolves) {
    Pass pass = multisampled(gpu);
    Pipeline pipeline = gpu.pipeline(pass, plain());
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind(commands, pipeline), Painter::bind_vertices(commands, scattered(gpu, 30, 5));
        vkCmdDraw(commands, 30, 1, 0, 0);
    });
    Image other = gpu.image(
        {.width = SIDE, .height = SIDE, .samples = FOUR_SAMPLES, .layers = 2, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY});
    gpu.run([&](Commands commands) {
        VkClearColorValue green{{0.2, 0.6, 0.2, 1}};
        VkImageSubresourceRange all = other.whole();
        VkImageSubresourceLayers first = pass.colours[0].level(), second{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 1};
        vkCmdClearColorImage(commands, other.handle, GENERAL, &green, 1, &all), Painter::barrier(commands);
        VkImageCopy copy{first, {40, 50}, second, {10, 10}, {100, 70, 1}};
        vkCmdCopyImage(commands, pass.colours[0].handle, GENERAL, other.handle, GENERAL, 1, &copy),
            Painter::barrier(commands);
        VkImageResolve pieces[] = {{second, {}, first, {}, {120, 90, 1}},
                                   {second, {30, 5}, first, {101, 130}, {90, 60, 1}}};
        vkCmdResolveImage(commands, other.handle, GENERAL, pass.resolves[0].handle, GENERAL, 2, pieces);
    });
    return pass.resolves[0];
}
