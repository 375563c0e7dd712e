// Render passes, secondary buffers, several views, and copies.
#pragma once

#include "multisampling.h"

constexpr VkDescriptorType INPUT = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;

// Deferred shading: one subpass, from a secondary buffer, leaves colours and depths, and the next reads them.
SCENE(subpasses) {
    Pass first = canvas(gpu, VK_FORMAT_D32_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT), second = canvas(gpu);
    gpu.draw(second, [](Commands) {});
    std::vector<VkAttachmentDescription> attachments;
    std::vector<VkImageView> views;
    for (const Image &image : {first.colours[0], first.depth, second.colours[0]}) {
        attachments.push_back({0, image.format, image.samples, VK_ATTACHMENT_LOAD_OP_CLEAR,
                               VK_ATTACHMENT_STORE_OP_STORE, VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                               VK_ATTACHMENT_STORE_OP_DONT_CARE, GENERAL, GENERAL});
        views.push_back(image.view);
    }
    VkAttachmentReference places[] = {{0, GENERAL}, {1, GENERAL}, {2, GENERAL}};
    VkSubpassDescription steps[] = {
        {.colorAttachmentCount = 1, .pColorAttachments = places, .pDepthStencilAttachment = places + 1},
        {.inputAttachmentCount = 2,
         .pInputAttachments = places,
         .colorAttachmentCount = 1,
         .pColorAttachments = places + 2}};
    VkSubpassDependency order{0,
                              1,
                              VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                              VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
                              VK_ACCESS_MEMORY_WRITE_BIT,
                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    VkRenderPass pass =
        gpu.create(vkCreateRenderPass, vkDestroyRenderPass,
                   {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 3, attachments.data(), 2, steps, 1, &order});
    VkFramebuffer framebuffer =
        gpu.create(vkCreateFramebuffer, vkDestroyFramebuffer,
                   {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 3, views.data(), SIDE, SIDE, 1});
    Recipe recipe = plain();
    recipe.render_pass = pass;
    Pipeline geometry = gpu.pipeline(first, recipe), lighting = gpu.pipeline(second, {.vertex = COVER,
                                                                                      .fragment = OF_PLACE + R"(
        layout(input_attachment_index = 0, binding = 0) uniform subpassInput tint;
        layout(input_attachment_index = 1, binding = 1) uniform subpassInput depth;
        void main() { colour = vec4(subpassLoad(tint).rgb * (1.4 - subpassLoad(depth).r), 1); })",
                                                                                      .types = {INPUT, INPUT},
                                                                                      .render_pass = pass,
                                                                                      .subpass = 1});

    Commands secondary = gpu.begin_within({VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, nullptr, pass});
    VkRect2D area{{8, 12}, {170, 165}};
    Painter::look_at(secondary, area), Painter::bind(secondary, geometry),
        Painter::bind_vertices(secondary, scattered(gpu, 36));
    vkCmdDraw(secondary, 18, 1, 0, 0);
    VkClearAttachment clears[] = {{VK_IMAGE_ASPECT_COLOR_BIT, 0, {{{1, 1, 0, 1}}}},
                                  {VK_IMAGE_ASPECT_DEPTH_BIT, 0, {.depthStencil = {0.5}}}};
    VkClearRect window{{{60, 70}, {51, 43}}, 0, 1};
    vkCmdClearAttachments(secondary, 2, clears, 1, &window), vkCmdDraw(secondary, 18, 1, 18, 0);
    VK(vkEndCommandBuffer(secondary));

    gpu.run([&](Commands commands) {
        VkClearValue values[] = {{{{0.5, 0.5, 1, 1}}}, {.depthStencil = {1}}, {{{0.6, 0, 0, 1}}}};
        VkRenderPassBeginInfo begin{
            VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, framebuffer, area, 3, values};
        vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
        vkCmdExecuteCommands(commands, 1, &secondary);
        vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
        Painter::look_at(commands, {{14, 18}, {150, 150}});
        Painter::bind(commands, lighting, gpu.set(lighting, {views[0], views[1]})), cover(commands);
        vkCmdEndRenderPass(commands);
    });
    return second.colours[0];
}

// A render pass of the second version, on a framebuffer without images, resolves both colour and depth.
SCENE(resolved_depth) {
    Pass pass = multisampled(gpu);
    Image depth = gpu.image({SIDE, SIDE, pass.depth.format});
    const Image images[] = {pass.colours[0], pass.depth, pass.resolves[0], depth};
    std::vector<VkAttachmentDescription2> attachments;
    std::vector<VkAttachmentReference2> places;
    std::vector<VkFramebufferAttachmentImageInfo> shapes;
    std::vector<VkImageView> views;
    for (const Image &image : images) {
        attachments.push_back({VK_STRUCTURE_TYPE_ATTACHMENT_DESCRIPTION_2, nullptr, 0, image.format, image.samples,
                               VK_ATTACHMENT_LOAD_OP_CLEAR, VK_ATTACHMENT_STORE_OP_STORE,
                               VK_ATTACHMENT_LOAD_OP_DONT_CARE, VK_ATTACHMENT_STORE_OP_DONT_CARE, GENERAL, GENERAL});
        places.push_back({VK_STRUCTURE_TYPE_ATTACHMENT_REFERENCE_2, nullptr, uint32_t(places.size()), GENERAL});
        shapes.push_back({VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENT_IMAGE_INFO, nullptr, 0, image.usage, SIDE, SIDE, 1,
                          1, &image.format});
        views.push_back(image.view);
    }
    VkSubpassDescriptionDepthStencilResolve of_depth{VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_DEPTH_STENCIL_RESOLVE,
                                                     nullptr, VK_RESOLVE_MODE_SAMPLE_ZERO_BIT,
                                                     VK_RESOLVE_MODE_SAMPLE_ZERO_BIT, &places[3]};
    VkSubpassDescription2 step{.sType = VK_STRUCTURE_TYPE_SUBPASS_DESCRIPTION_2,
                               .pNext = &of_depth,
                               .colorAttachmentCount = 1,
                               .pColorAttachments = &places[0],
                               .pResolveAttachments = &places[2],
                               .pDepthStencilAttachment = &places[1]};
    Recipe recipe = plain();
    recipe.render_pass =
        gpu.create(vkCreateRenderPass2, vkDestroyRenderPass,
                   {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2, nullptr, 0, 4, attachments.data(), 1, &step});
    VkFramebufferAttachmentsCreateInfo described{VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO, nullptr, 4,
                                                 shapes.data()};
    VkFramebuffer framebuffer =
        gpu.create(vkCreateFramebuffer, vkDestroyFramebuffer,
                   {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, &described, VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT,
                    recipe.render_pass, 4, nullptr, SIDE, SIDE, 1});
    gpu.run([&](Commands commands) {
        VkClearValue grey{{{0.5, 0.5, 0.5, 1}}}, far{.depthStencil = {1}}, values[] = {grey, far, grey, far};
        VkRenderPassAttachmentBeginInfo given{VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO, nullptr, 4,
                                              views.data()};
        VkRenderPassBeginInfo begin{
            VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, &given, recipe.render_pass, framebuffer, pass.area(), 4, values};
        VkSubpassBeginInfo inside{VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO};
        VkSubpassEndInfo end{VK_STRUCTURE_TYPE_SUBPASS_END_INFO};
        vkCmdBeginRenderPass2(commands, &begin, &inside);
        Painter::look_at(commands, pass.area()), Painter::bind(commands, gpu.pipeline(pass, recipe));
        Painter::bind_vertices(commands, scattered(gpu, 24, 9)), vkCmdDraw(commands, 24, 1, 0, 0);
        vkCmdEndRenderPass2(commands, &end);
    });
    VkSampler nearest = gpu.sampler(VK_FILTER_NEAREST);
    return shown(gpu, R"(
        layout(binding = 0) uniform sampler2D tint;
        layout(binding = 1) uniform sampler2D depth;
        void main() { colour = vec4(texture(tint, place).rg, texture(depth, place).r, 1); })",
                 {TEXTURE, TEXTURE}, {{views[2], nearest}, {depth.view, nearest}});
}

// Three of four layers are drawn at once, in a pass that is suspended and resumed.
SCENE(views) {
    ImageShape shape{.width = SIDE / 2, .height = SIDE / 2, .layers = 4, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY};
    Pass pass{.colours = {gpu.image(shape)}, .background = {0.3, 0.1, 0.1, 1}, .view_mask = 0b1111};
    shape.format = VK_FORMAT_D16_UNORM, pass.depth = gpu.image(shape);
    gpu.draw(pass, [](Commands) {});
    pass.view_mask = 0b1101, pass.background = {0.1, 0.3, 0.1, 1};
    Recipe recipe = plain();
    recipe.vertex = R"(
        #extension GL_EXT_multiview : require
        layout(location = 0) in vec4 position;
        layout(location = 1) in vec4 given;
        layout(location = 0) out vec4 tint;
        void main() {
            gl_Position = position + vec4(0.2 * gl_ViewIndex * (position.z - 0.5), 0, 0, 0);
            tint = given;
        })";
    recipe.fragment = R"(
        #extension GL_EXT_multiview : require
        layout(location = 0) in vec4 tint;
        layout(location = 0) out vec4 colour;
        void main() { colour = vec4(tint.rg, gl_ViewIndex / 3.0, 1); })";
    Pipeline pipeline = gpu.pipeline(pass, recipe);
    gpu.run([&](Commands commands) {
        for (uint32_t half : {0, 1}) {
            pass.flags = half ? VK_RENDERING_RESUMING_BIT : VK_RENDERING_SUSPENDING_BIT;
            Painter::begin_pass(commands, pass), Painter::bind(commands, pipeline);
            Painter::bind_vertices(commands, scattered(gpu, 18)), vkCmdDraw(commands, 9, 1, 9 * half, 0);
            vkCmdEndRendering(commands);
        }
    });
    return collage(gpu, pass.colours, 2);
}

// A drawing in a level of a layer is copied, and blitted larger, smaller, mirrored and into other formats.
SCENE(copies_and_blits) {
    Image whole =
        gpu.image({.width = 128, .height = 128, .levels = 2, .layers = 2, .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY});
    Pass pass{.colours = {{{64, 64}, whole.handle, gpu.view(whole, {VK_IMAGE_ASPECT_COLOR_BIT, 1, 1, 1, 1})}}};
    gpu.draw(pass, [&](Commands commands) {
        Painter::bind(commands, gpu.pipeline(pass, plain())), Painter::bind_vertices(commands, scattered(gpu, 30));
        vkCmdDraw(commands, 30, 1, 0, 0);
    });
    std::vector<Image> results;
    for (VkFormat format : {RGBA8, VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_R16G16_SFLOAT, VK_FORMAT_R8G8B8A8_SRGB})
        results.push_back(gpu.image({96, 96, format}));
    gpu.run([&](Commands commands) {
        VkImageSubresourceLayers drawn{VK_IMAGE_ASPECT_COLOR_BIT, 1, 1, 1}, only = results[0].level();
        VkImageBlit blits[] = {{drawn, {{}, {64, 64, 1}}, only, {{}, {96, 96, 1}}},
                               {drawn, {{48, 8, 0}, {16, 40, 1}}, only, {{}, {96, 96, 1}}},
                               {drawn, {{}, {64, 64, 1}}, only, {{0, 96, 0}, {96, 0, 1}}},
                               {drawn, {{8, 8, 0}, {56, 56, 1}}, only, {{}, {96, 96, 1}}}};
        for (uint32_t i = 0; i < 4; i++)
            vkCmdBlitImage(commands, whole.handle, GENERAL, results[i].handle, GENERAL, 1, blits + i,
                           VkFilter(i % 2 == 0));
        Painter::barrier(commands);
        VkImageBlit smaller{drawn, {{}, {64, 64, 1}}, only, {{60, 60, 0}, {92, 92, 1}}};
        vkCmdBlitImage(commands, whole.handle, GENERAL, results[3].handle, GENERAL, 1, &smaller, VK_FILTER_LINEAR);
        VkImageCopy copy{drawn, {10, 20}, only, {50, 3}, {40, 30, 1}};
        vkCmdCopyImage(commands, whole.handle, GENERAL, results[0].handle, GENERAL, 1, &copy);
    });
    return collage(gpu, results, 2);
}
