// Draws whose right results are known, where lavapipe lacks the feature or may answer otherwise.
#include <set>

#include "scene.h"

static int failures;

#define EXPECT(condition) \
    ((condition) ? 0 : (failures++, std::printf("%s:%d: not %s\n", __FILE__, __LINE__, #condition)))

constexpr uint32_t WHITE = 0xffffffff, BLACK = 0xff000000;
const std::string ALL_WHITE = "layout(location = 0) out vec4 colour; void main() { colour = vec4(1); }";
// Depth goes from 0 at the left to 1 at the right.
const std::string SLOPE = R"(
void main() {
    vec2 place = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2;
    gl_Position = vec4(2 * place - 1, place.x, 1);
})";

static Pass strip(Painter &gpu, VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT) {
    return {{gpu.image({4, 1, RGBA8, samples})}, gpu.image({4, 1, VK_FORMAT_D32_SFLOAT, samples})};
}

static void depth_bounds(Painter &gpu) {
    Pass pass = strip(gpu);
    Recipe recipe{.vertex = COVER, .fragment = ALL_WHITE, .dynamic = {VK_DYNAMIC_STATE_DEPTH_BOUNDS}};
    recipe.tests.depthTestEnable = false, recipe.tests.depthBoundsTestEnable = true;
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind(commands, gpu.pipeline(pass, {.vertex = SLOPE, .blends = {{}}})), cover(commands);
        Painter::bind(commands, gpu.pipeline(pass, recipe)), vkCmdSetDepthBounds(commands, 0.3, 0.7), cover(commands);
    });
    EXPECT(gpu.download(pass.colours[0]) == (Words{BLACK, WHITE, WHITE, BLACK}));
    EXPECT(gpu.download<float>(pass.depth, VK_IMAGE_ASPECT_DEPTH_BIT) == (Floats{0.125, 0.375, 0.625, 0.875}));
}

static void depth_resolves(Painter &gpu) {
    Pass pass{.depth = strip(gpu, FOUR_SAMPLES).depth};
    Image resolved = strip(gpu).depth;
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind(commands, gpu.pipeline(pass, {.vertex = SLOPE})), cover(commands);
    });
    // Each with where in the pixel its result lies.
    for (auto [mode, x] : {std::pair{VK_RESOLVE_MODE_SAMPLE_ZERO_BIT, 0.375f},
                           {VK_RESOLVE_MODE_AVERAGE_BIT, 0.5f},
                           {VK_RESOLVE_MODE_MIN_BIT, 0.125f},
                           {VK_RESOLVE_MODE_MAX_BIT, 0.875f}}) {
        VkRenderingAttachmentInfo depth{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                        nullptr,
                                        pass.depth.view,
                                        GENERAL,
                                        mode,
                                        resolved.view,
                                        GENERAL};
        VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, pass.area(), 1, 0, 0, nullptr, &depth};
        gpu.run([&](Commands commands) { vkCmdBeginRendering(commands, &info), vkCmdEndRendering(commands); });
        EXPECT(gpu.download<float>(resolved, VK_IMAGE_ASPECT_DEPTH_BIT)[1] == (1 + x) / 4);
    }
}

// At a triangle's edge a pixel's centre may lie outside it, and a centroid never does.
static void centroids(Painter &gpu) {
    for (std::string where : {"centroid", ""}) {
        Pass pass{.colours = {gpu.image({32, 32, RGBA8, FOUR_SAMPLES})}, .resolves = {gpu.image({32, 32})}};
        Recipe recipe = plain();
        recipe.fragment = "layout(location = 0) " + where + R"( in vec4 tint;
            layout(location = 0) out vec4 colour;
            void main() { colour = vec4(any(lessThan(tint.rgb, vec3(-1e-4))), 1, 0, 1); })";
        Floats corners{-0.9, -0.7, 0, 1, 1, 0, 0, 1, 0.8, -0.9, 0, 1, 0, 1, 0, 1, 0.1, 0.9, 0, 1, 0, 0, 1, 1};
        gpu.draw(pass, [&](Commands commands) {
            Painter::bind(commands, gpu.pipeline(pass, recipe)), Painter::bind_vertices(commands, gpu.holding(corners));
            cover(commands);
        });
        Words pixels = gpu.download(pass.resolves[0]);
        EXPECT(std::any_of(pixels.begin(), pixels.end(), [](uint32_t pixel) { return pixel & 255; }) == where.empty());
    }
}

// Stripes that are squeezed along their length stay apart only under an anisotropic filter.
static void anisotropy(Painter &gpu) {
    Image stripes = gpu.image({.width = 64, .height = 64, .levels = 7});
    Words texels;
    for (uint32_t i = 0; i < 64 * 64; i++) texels.push_back(i % 2 ? WHITE : BLACK);
    gpu.upload(stripes, texels), gpu.make_mipmaps(stripes);
    for (bool is_on : {false, true}) {
        VkSampler sampler =
            gpu.sampler(VK_FILTER_LINEAR, [&](auto &info) { info.anisotropyEnable = is_on, info.maxAnisotropy = 8; });
        Words pixels = gpu.download(shown(gpu, R"(
            layout(binding = 0) uniform sampler2D stripes;
            void main() { colour = texture(stripes, gl_FragCoord.xy * vec2(1, 8) / 64); })",
                                          {TEXTURE}, {{stripes.view, sampler}}));
        int contrast = int(pixels[1] & 255) - int(pixels[0] & 255);
        EXPECT(is_on ? contrast > 240 : contrast == 0);
    }
}

// Views count in the first of their queries, and a secondary buffer adds to its primary's.
static void queries_of_views(Painter &gpu) {
    Pass pass{.colours = {gpu.image({.width = 4, .height = 2, .layers = 3, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY})},
              .view_mask = 0b101,
              .flags = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT};
    VkQueryPool pool = gpu.create(vkCreateQueryPool, vkDestroyQueryPool,
                                  {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_OCCLUSION, 3});
    VkCommandBufferInheritanceRenderingInfo formats{
        VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO, nullptr, 0, pass.view_mask, 1, &RGBA8};
    formats.rasterizationSamples = VK_SAMPLE_COUNT_1_BIT;
    VkCommandBufferInheritanceInfo inherited{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, &formats};
    inherited.occlusionQueryEnable = true, inherited.queryFlags = VK_QUERY_CONTROL_PRECISE_BIT;
    Commands secondary = gpu.begin_within(inherited);
    Pipeline white = gpu.pipeline(pass, {.vertex = COVER, .fragment = ALL_WHITE});
    Painter::look_at(secondary, {{}, {3, 1}}), Painter::bind(secondary, white), cover(secondary);
    VK(vkEndCommandBuffer(secondary));
    gpu.run([&](Commands commands) {
        vkCmdResetQueryPool(commands, pool, 0, 3), vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
        Painter::begin_pass(commands, pass), vkCmdExecuteCommands(commands, 1, &secondary), vkCmdEndRendering(commands);
        vkCmdEndQuery(commands, pool, 0);
    });
    pass.flags = 0;
    gpu.draw(pass, [&](Commands commands) {
        vkCmdBeginQuery(commands, pool, 1, VK_QUERY_CONTROL_PRECISE_BIT);
        Painter::bind(commands, white), cover(commands), vkCmdEndQuery(commands, pool, 1);
    });
    Words counts(3, 99);
    VK(vkGetQueryPoolResults(gpu.device, pool, 0, 3, 12, counts.data(), 4, VK_QUERY_RESULT_WAIT_BIT));
    EXPECT(counts == (Words{6, 16, 0}));
}

// A pipeline that discards its primitives still runs its vertices, and its other state is never looked at.
static void only_vertices(Painter &gpu) {
    Pass pass{.depth = strip(gpu).depth};
    VkVertexInputBindingDivisorDescriptionEXT shared_by_all{0, 0};
    VkPipelineVertexInputDivisorStateCreateInfoEXT divisors{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT, nullptr, 1, &shared_by_all};
    Recipe recipe{.vertex = R"(
        layout(location = 0) in uint given;
        layout(binding = 0) buffer Seen { uint seen[]; };
        void main() {
            seen[gl_InstanceIndex] = given + gl_InstanceIndex;
            gl_Position = vec4(gl_VertexIndex & 1, gl_VertexIndex >> 1, 0, 1);
        })",
                  .types = {STORAGE},
                  .bindings = {{0, 4, VK_VERTEX_INPUT_RATE_INSTANCE}},
                  .attributes = {{0, 0, VK_FORMAT_R32_UINT}}};
    recipe.input.pNext = &divisors, recipe.raster.rasterizerDiscardEnable = true;
    recipe.adjust = [](VkGraphicsPipelineCreateInfo &info) {
        if (std::getenv("VK_INSTANCE_LAYERS")) return;  // The layer follows them all the same.
        auto spoil = [](auto &...pointers) { (std::memset(&pointers, 8, sizeof pointers), ...); };
        spoil(info.pTessellationState, info.pViewportState, info.pMultisampleState, info.pDepthStencilState,
              info.pColorBlendState);
    };
    Pipeline pipeline = gpu.pipeline(pass, recipe);
    Buffer seen = gpu.buffer(16);
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind(commands, pipeline, gpu.set(pipeline, {seen})),
            Painter::bind_vertices(commands, gpu.holding(Words{10, 20, 30, 40}));
        vkCmdDraw(commands, 3, 3, 0, 1);
    });
    EXPECT(Words(seen.as(), seen.as() + 4) == (Words{0, 21, 22, 23}));
    EXPECT(gpu.download<float>(pass.depth, VK_IMAGE_ASPECT_DEPTH_BIT) == Floats(4, 1));
}

// A pass with no attachments shades its whole area, here into a multisampled storage image.
static void no_attachments(Painter &gpu) {
    Pass like{.depth = {{4, 1}}};
    Image stored = gpu.image({.width = 4, .height = 1, .samples = FOUR_SAMPLES, .usage = VK_IMAGE_USAGE_STORAGE_BIT});
    Image resolved = gpu.image({4, 1});
    Pipeline pipeline = gpu.pipeline(like, {.vertex = COVER,
                                            .fragment = R"(
        layout(binding = 0, rgba8) writeonly uniform image2DMS stored;
        void main() {
            ivec2 at = ivec2(gl_FragCoord.xy);
            for (int i = 0; i < 4; i++) imageStore(stored, at, i, vec4(i <= at.x ? 0.8 : 0, 0, 0, 0));
        })",
                                            .types = {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE}});
    gpu.draw(like, [&](Commands commands) {
        Painter::bind(commands, pipeline, gpu.set(pipeline, {stored.view})), cover(commands);
    });
    VkImageResolve all{stored.level(), {}, resolved.level(), {}, stored.extent()};
    gpu.run([&](Commands commands) {
        vkCmdResolveImage(commands, stored.handle, GENERAL, resolved.handle, GENERAL, 1, &all);
    });
    EXPECT(gpu.download(resolved) == (Words{51, 102, 153, 204}));
}

// Every mixture of awkward coordinates, in each kind of primitive, stays inside the scissor and comes to an end.
static void wild_geometry(Painter &gpu) {
    const float awkward[] = {0,    -0.f,  1,   -1,   0.5,      1e-38,     1e-44, -1e-20,
                             3e38, -3e38, 1e9, -1e9, INFINITY, -INFINITY, NAN};
    std::mt19937 source;
    Floats vertices(8 * 900);
    for (float &number : vertices) number = awkward[source() % (source() % 2 ? 5 : std::size(awkward))];
    Words indices(300);
    for (uint32_t &index : indices) index = source() >> source() % 32;
    for (VkSampleCountFlagBits samples : {VK_SAMPLE_COUNT_1_BIT, FOUR_SAMPLES}) {
        Pass pass{{gpu.image({24, 24, RGBA8, samples})}, gpu.image({24, 24, VK_FORMAT_D24_UNORM_S8_UINT, samples})};
        if (samples == FOUR_SAMPLES) pass.resolves = {gpu.image({24, 24})};
        gpu.draw(pass, [&](Commands commands) {
            VkRect2D middle{{7, 7}, {9, 9}};
            vkCmdSetScissorWithCount(commands, 1, &middle), Painter::bind_vertices(commands, gpu.holding(vertices));
            vkCmdBindIndexBuffer(commands, gpu.holding(indices).handle, 0, VK_INDEX_TYPE_UINT32);
            for (uint32_t kind = 0; kind < 8; kind++) {
                Recipe recipe = plain();
                recipe.vertex.replace(recipe.vertex.find("= 3"), 3, "= given.x");
                recipe.topology = VkPrimitiveTopology(kind % 6), recipe.raster.depthClampEnable = kind % 2;
                recipe.raster.polygonMode = VkPolygonMode(kind % 3), recipe.raster.lineWidth = 1 + kind;
                if (kind >= 6) {
                    recipe.patch_vertices = 1;
                    recipe.control = R"(
                        layout(vertices = 1) out;
                        void main() {
                            vec4 at = gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position;
                            gl_TessLevelOuter = float[](at.x, at.y, at.z, at.w), gl_TessLevelInner = float[](at.y, 3);
                        })";
                    recipe.evaluation =
                        std::string(kind == 6 ? "layout(quads" : "layout(triangles") + R"(, fractional_odd_spacing) in;
                        layout(location = 0) out vec4 tint;
                        void main() { gl_Position = tint = gl_in[0].gl_Position * vec4(gl_TessCoord, 1); })";
                }
                Painter::bind(commands, gpu.pipeline(pass, recipe)), vkCmdDraw(commands, 900, 1, 0, 0);
                vkCmdDrawIndexed(commands, 300, 1, 0, kind % 2 ? INT32_MIN : 7, 0);
                vkCmdDraw(commands, 6, 2, ~0u - 2, ~0u);
            }
        });
        Words pixels = gpu.download(samples == FOUR_SAMPLES ? pass.resolves[0] : pass.colours[0]);
        std::set<uint32_t> inside, outside;
        for (uint32_t i = 0; i < 24 * 24; i++) (i % 24 - 7 < 9 && i / 24 - 7 < 9 ? inside : outside).insert(pixels[i]);
        EXPECT(outside == std::set{BLACK} && inside != outside);
    }
}

// A triangle far larger than any screen still has its edge in the right place.
static void huge_triangle(Painter &gpu) {
    Pass pass = strip(gpu);
    Floats corners{0, -1e9, 0, 1, 1, 1, 1, 1, 0, 1e9, 0, 1, 1, 1, 1, 1, 1e9, 0, 0, 1, 1, 1, 1, 1};
    gpu.draw(pass, [&](Commands commands) {
        VkRect2D everywhere{{}, {INT32_MAX, INT32_MAX}};
        vkCmdSetScissorWithCount(commands, 1, &everywhere), Painter::bind(commands, gpu.pipeline(pass, plain()));
        Painter::bind_vertices(commands, gpu.holding(corners)), cover(commands);
    });
    EXPECT(gpu.download(pass.colours[0]) == (Words{BLACK, BLACK, WHITE, WHITE}));
}

// For a profile to list.
static void named_draws(Painter &gpu) {
    Pass pass = strip(gpu);
    Pipeline nameless = gpu.pipeline(pass, {.vertex = SLOPE}), named = gpu.pipeline(pass, {"own-name", SLOPE});
    auto command = [&](const char *name) { return vkGetInstanceProcAddr(gpu.instance, name); };
    gpu.draw(pass, [&](Commands commands) {
        VkDebugUtilsLabelEXT label{VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, nullptr, "in-label"};
        PFN_vkCmdBeginDebugUtilsLabelEXT(command("vkCmdBeginDebugUtilsLabelEXT"))(commands, &label);
        Painter::bind(commands, named), cover(commands);
        Painter::bind(commands, nameless), cover(commands);
        PFN_vkCmdEndDebugUtilsLabelEXT(command("vkCmdEndDebugUtilsLabelEXT"))(commands);
        cover(commands);
    });
}

int main(int, char **argv) {
    Painter gpu({.robust = true});
    if (argv[1] == std::string("wild"))
        wild_geometry(gpu), huge_triangle(gpu);
    else if (argv[1] == std::string("named"))
        named_draws(gpu);
    else
        for (auto run :
             {depth_bounds, depth_resolves, centroids, anisotropy, queries_of_views, only_vertices, no_attachments})
            run(gpu);
    if (failures == 0) std::puts("ok");
    return failures != 0;
}
