// Drawing that breaks the rules. Each case prints what it returns, and the driver says why.
#include "scene.h"

int main(int, char **argv) {
    Painter gpu;
    Pass pass = canvas(gpu);
    Buffer vertices = scattered(gpu, 3);
    auto recorded = [&](std::function<void(Commands)> fill) {
        Commands commands = gpu.begin();
        fill(commands);
        VkResult status = vkEndCommandBuffer(commands);
        return status != VK_SUCCESS ? status : (gpu.submit(commands), vkQueueWaitIdle(gpu.queue));
    };
    auto drawn = [&](Pipeline pipeline, std::function<void(Commands)> fill) {
        return recorded([&](Commands commands) {
            Painter::begin_pass(commands, pass), Painter::bind(commands, pipeline), fill(commands),
                vkCmdEndRendering(commands);
        });
    };
    auto made = [&](std::function<void(Recipe &)> change) {
        Recipe recipe = plain();
        change(recipe);
        Pipeline like = gpu.pipeline(pass, plain());
        return gpu.try_pipeline(pass, recipe, like);
    };
    Recipe covering{.vertex = COVER, .fragment = OF_PLACE + "void main() { colour = vec4(1); }"};
    Pipeline simple = gpu.pipeline(pass, covering);
    std::map<std::string, std::function<VkResult()>> cases;
    cases["no-pass"] = [&] {
        return recorded([&](Commands commands) { Painter::bind(commands, simple), cover(commands); });
    };
    cases["open-pass"] = [&] { return recorded([&](Commands commands) { Painter::begin_pass(commands, pass); }); };
    cases["two-passes"] = [&] {
        return drawn(simple, [&](Commands commands) { Painter::begin_pass(commands, pass); });
    };
    cases["no-vertices"] = [&] { return drawn(gpu.pipeline(pass, plain()), cover); };
    cases["no-indices"] = [&] {
        return drawn(simple, [](Commands commands) { vkCmdDrawIndexed(commands, 3, 1, 0, 0, 0); });
    };
    cases["short-plans"] = [&] {
        return drawn(simple, [&](Commands commands) { vkCmdDrawIndirect(commands, vertices.handle, 0, 7, 16); });
    };
    cases["unset-state"] = [&] {
        covering.dynamic = {VK_DYNAMIC_STATE_CULL_MODE};
        return drawn(gpu.pipeline(pass, covering), cover);
    };
    cases["other-samples"] = [&] {
        return drawn(gpu.pipeline({{gpu.image({8, 8, RGBA8, FOUR_SAMPLES})}}, covering), cover);
    };
    cases["small-attachment"] = [&] {
        pass.depth = gpu.image({8, 8, VK_FORMAT_D16_UNORM});
        return drawn(simple, cover);
    };
    cases["adjacency"] = [&] {
        covering.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY;
        return drawn(gpu.pipeline(pass, covering), cover);
    };
    cases["no-vertex-shader"] = [&] { return made([](Recipe &recipe) { recipe.vertex = ""; }); };
    cases["geometry-shader"] = [&] {
        VkPipelineShaderStageCreateInfo geometry =
            gpu.stage(compile_glsl("any.vert", COVER), VK_SHADER_STAGE_GEOMETRY_BIT);
        return made([&](Recipe &recipe) {
            recipe.adjust = [&](auto &info) { info.stageCount = 1, info.pStages = &geometry; };
        });
    };
    cases["no-raster-state"] = [&] {
        return made([](Recipe &recipe) { recipe.adjust = [](auto &info) { info.pRasterizationState = nullptr; }; });
    };
    cases["no-binding"] = [&] {
        return made([](Recipe &recipe) { recipe.attributes = {{7, 3, VK_FORMAT_R32_SFLOAT}}; });
    };
    cases["freed-target"] = [&] {
        VkImage image = gpu.create(vkCreateImage, vkDestroyImage,
                                   {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    nullptr,
                                    0,
                                    VK_IMAGE_TYPE_2D,
                                    RGBA8,
                                    {SIDE, SIDE, 1},
                                    1,
                                    1,
                                    VK_SAMPLE_COUNT_1_BIT,
                                    VK_IMAGE_TILING_OPTIMAL,
                                    VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT});
        VkMemoryAllocateInfo room{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, 64 << 20};
        VkDeviceMemory memory;
        VK(vkAllocateMemory(gpu.device, &room, nullptr, &memory));
        VK(vkBindImageMemory(gpu.device, image, memory, 0));
        Image &target = pass.colours[0];
        target.handle = image, target.view = gpu.view(target, target.whole()), pass.keeps = true;
        return drawn(simple, [&](Commands commands) { cover(commands), vkFreeMemory(gpu.device, memory, nullptr); });
    };
    cases["few-vertices"] = [&] {
        return drawn(gpu.pipeline(pass, plain()), [&](Commands commands) {
            Painter::bind_vertices(commands, vertices), vkCmdDraw(commands, 6, 1, 0, 0);
        });
    };
    cases["unwritten-vertices"] = [&] {
        Buffer unwritten = gpu.buffer(96, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
        return drawn(gpu.pipeline(pass, plain()),
                     [&](Commands commands) { Painter::bind_vertices(commands, unwritten), cover(commands); });
    };
    cases["cut-blocks"] = [&] {
        Image image = gpu.image({8, 8, VK_FORMAT_BC1_RGB_UNORM_BLOCK});
        VkBufferImageCopy region{0, 0, 0, image.level(), {2, 0}, {4, 4, 1}};
        return recorded([&](Commands commands) {
            vkCmdCopyBufferToImage(commands, vertices.handle, image.handle, GENERAL, 1, &region);
        });
    };
    cases["overrun"] = [&] {
        Pipeline pipeline = gpu.pipeline(pass, {.name = "palette",
                                                .vertex = COVER,
                                                .fragment = R"(
            layout(location = 0) out vec4 colour;
            layout(binding = 0) readonly buffer Palette { vec4 palette[]; };
            void main() {
                colour = palette[int(gl_FragCoord.x) / 30];
            })",
                                                .types = {STORAGE}});
        return drawn(pipeline, [&](Commands commands) {
            Painter::bind(commands, pipeline, gpu.set(pipeline, {vertices})), cover(commands);
        });
    };
    std::printf("%d\n", cases.at(argv[1])());
}
