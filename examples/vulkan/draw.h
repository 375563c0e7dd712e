// The boilerplate of a Vulkan program that draws: graphics pipelines and passes. It needs C++20, and any driver.
#pragma once

#include <array>
#include <tuple>

#include "glsl.h"
#include "images.h"

constexpr VkDescriptorType TEXTURE = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
constexpr VkDescriptorType UNIFORMS = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
constexpr VkPipelineColorBlendAttachmentState OPAQUE{.colorWriteMask = 0xf};

// What is drawn on. Unless it keeps what they hold, the images are cleared first.
struct Pass {
    std::vector<Image> colours;
    Image depth{};  // Or stencil, or both, or nothing.
    // None, or one for each colour.
    std::vector<Image> resolves;
    std::array<float, 4> background{0, 0, 0, 1};
    bool keeps = false;
    uint32_t view_mask = 0;
    VkRenderingFlags flags = 0;

    const Image &first() const { return colours.empty() ? depth : colours[0]; }
    VkRect2D area() const { return {{}, {first().width, first().height}}; }
    bool has(VkImageAspectFlags aspect) const { return depth.handle && aspects_of(depth.format) & aspect; }
};

// A graphics pipeline. As it stands it culls nothing, does not blend, and keeps the nearest if there is a depth.
struct Recipe {
    std::string name;
    // GLSL. Only the first is needed.
    std::string vertex, control, evaluation, fragment;
    std::vector<VkDescriptorType> types;
    // So many floats in each attribute of vertex buffer 0, where they lie side by side. Or else, the two lists.
    std::vector<uint32_t> floats;
    std::vector<VkVertexInputBindingDescription> bindings;
    std::vector<VkVertexInputAttributeDescription> attributes;
    VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    bool restarts = false;
    uint32_t patch_vertices = 0;
    // Those that it leaves out are opaque.
    std::vector<VkPipelineColorBlendAttachmentState> blends;
    // Beyond the viewport and the scissor.
    std::vector<VkDynamicState> dynamic;
    // Without one, it is for dynamic rendering.
    VkRenderPass render_pass{};
    uint32_t subpass = 0;
    VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineTessellationStateCreateInfo patches{VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO};
    VkPipelineRasterizationStateCreateInfo raster{.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                  .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo sampling{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO};
    VkPipelineDepthStencilStateCreateInfo tests{
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO, nullptr, 0, true, true, VK_COMPARE_OP_LESS};
    VkPipelineColorBlendStateCreateInfo blend{VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO};
    // It has the last word.
    std::function<void(VkGraphicsPipelineCreateInfo &)> adjust;
};

class Painter : public Imager {
  public:
    using Imager::Imager;
    using Imager::pipeline;

    // It suits any pass with the same formats and samples.
    Pipeline pipeline(const Pass &pass, Recipe recipe) {
        Pipeline made{{}, {}, {}, recipe.types, VK_PIPELINE_BIND_POINT_GRAPHICS, VK_SHADER_STAGE_ALL_GRAPHICS};
        lay_out(made);
        VK(try_pipeline(pass, recipe, made));
        keep(made.handle, recipe.name);
        return made;
    }

    VkResult try_pipeline(const Pass &pass, Recipe recipe, Pipeline &made) {
        std::vector<VkPipelineShaderStageCreateInfo> stages;
        for (auto [text, ending, which] : {std::tuple{recipe.vertex, ".vert", VK_SHADER_STAGE_VERTEX_BIT},
                                           {recipe.control, ".tesc", VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
                                           {recipe.evaluation, ".tese", VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
                                           {recipe.fragment, ".frag", VK_SHADER_STAGE_FRAGMENT_BIT}}) {
            std::string file = (recipe.name.empty() ? "shader" : recipe.name) + ending;
            if (!text.empty()) stages.push_back(stage(compile_glsl(file, text), which));
        }
        describe_vertices(recipe);
        VkPipelineInputAssemblyStateCreateInfo assembly{
            VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
            recipe.patch_vertices ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : recipe.topology, recipe.restarts};
        recipe.patches.patchControlPoints = recipe.patch_vertices;
        VkPipelineViewportStateCreateInfo viewports{VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO};
        recipe.dynamic.push_back(VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT);
        recipe.dynamic.push_back(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT);
        VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                                                 uint32_t(recipe.dynamic.size()), recipe.dynamic.data()};
        recipe.sampling.rasterizationSamples = pass.first().samples;
        recipe.blends.resize(pass.colours.size(), OPAQUE);
        recipe.blend.attachmentCount = recipe.blends.size(), recipe.blend.pAttachments = recipe.blends.data();

        std::vector<VkFormat> colours;
        for (const Image &colour : pass.colours) colours.push_back(colour.format);
        VkPipelineRenderingCreateInfo formats{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, pass.view_mask,
                                              uint32_t(colours.size()), colours.data()};
        if (pass.has(VK_IMAGE_ASPECT_DEPTH_BIT)) formats.depthAttachmentFormat = pass.depth.format;
        if (pass.has(VK_IMAGE_ASPECT_STENCIL_BIT)) formats.stencilAttachmentFormat = pass.depth.format;
        VkGraphicsPipelineCreateInfo info{
            .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
            .pNext = recipe.render_pass ? nullptr : &formats,
            .stageCount = uint32_t(stages.size()),
            .pStages = stages.data(),
            .pVertexInputState = &recipe.input,
            .pInputAssemblyState = &assembly,
            .pTessellationState = recipe.patch_vertices ? &recipe.patches : nullptr,
            .pViewportState = &viewports,
            .pRasterizationState = &recipe.raster,
            .pMultisampleState = &recipe.sampling,
            .pDepthStencilState = &recipe.tests,
            .pColorBlendState = &recipe.blend,
            .pDynamicState = &dynamic,
            .layout = made.layout,
            .renderPass = recipe.render_pass,
            .subpass = recipe.subpass,
        };
        if (recipe.adjust) recipe.adjust(info);
        return vkCreateGraphicsPipelines(device, {}, 1, &info, nullptr, &made.handle);
    }

    // The viewport and the scissor.
    static void look_at(VkCommandBuffer commands, VkRect2D area) {
        auto [corner, size] = area;
        VkViewport viewport{float(corner.x), float(corner.y), float(size.width), float(size.height), 0, 1};
        vkCmdSetViewportWithCount(commands, 1, &viewport);
        vkCmdSetScissorWithCount(commands, 1, &area);
    }

    static void bind_vertices(VkCommandBuffer commands, const Buffer &buffer, uint32_t binding = 0) {
        VkDeviceSize start = 0;
        vkCmdBindVertexBuffers(commands, binding, 1, &buffer.handle, &start);
    }

    static void begin_pass(VkCommandBuffer commands, const Pass &pass) {
        auto attach = [&](const Image &image, VkClearValue value) {
            return VkRenderingAttachmentInfo{
                .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                .imageView = image.view,
                .imageLayout = GENERAL,
                .resolveImageLayout = GENERAL,
                .loadOp = pass.keeps ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR,
                .clearValue = value,
            };
        };
        std::vector<VkRenderingAttachmentInfo> colours;
        auto [red, green, blue, alpha] = pass.background;
        for (const Image &colour : pass.colours) colours.push_back(attach(colour, {{{red, green, blue, alpha}}}));
        for (size_t i = 0; i < pass.resolves.size(); i++)
            colours[i].resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT, colours[i].resolveImageView = pass.resolves[i].view;
        VkRenderingAttachmentInfo depth = attach(pass.depth, {.depthStencil = {1, 0}});
        VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, pass.flags, pass.area(), 1, pass.view_mask};
        info.colorAttachmentCount = colours.size(), info.pColorAttachments = colours.data();
        if (pass.has(VK_IMAGE_ASPECT_DEPTH_BIT)) info.pDepthAttachment = &depth;
        if (pass.has(VK_IMAGE_ASPECT_STENCIL_BIT)) info.pStencilAttachment = &depth;
        look_at(commands, pass.area());
        vkCmdBeginRendering(commands, &info);
    }

    // Records one pass, submits it and waits for it.
    void draw(const Pass &pass, const std::function<void(VkCommandBuffer)> &fill) {
        run([&](VkCommandBuffer commands) { begin_pass(commands, pass), fill(commands), vkCmdEndRendering(commands); });
    }

  private:
    static void describe_vertices(Recipe &recipe) {
        const VkFormat formats[] = {VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32_SFLOAT,
                                    VK_FORMAT_R32G32B32A32_SFLOAT};
        uint32_t location = 0, offset = 0;
        for (uint32_t count : recipe.floats)
            recipe.attributes.push_back({location++, 0, formats[count - 1], offset}), offset += 4 * count;
        if (offset) recipe.bindings.push_back({0, offset, VK_VERTEX_INPUT_RATE_VERTEX});
        recipe.input.vertexBindingDescriptionCount = recipe.bindings.size();
        recipe.input.pVertexBindingDescriptions = recipe.bindings.data();
        recipe.input.vertexAttributeDescriptionCount = recipe.attributes.size();
        recipe.input.pVertexAttributeDescriptions = recipe.attributes.data();
    }
};
