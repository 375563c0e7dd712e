// Images: in shaders, and in copies, clears and blits.
#include "cases.h"

using Floats = std::vector<float>;
const VkImageLayout GENERAL = VK_IMAGE_LAYOUT_GENERAL;
const VkImageAspectFlags COLOUR = VK_IMAGE_ASPECT_COLOR_BIT, DEPTH = VK_IMAGE_ASPECT_DEPTH_BIT,
                         STENCIL = VK_IMAGE_ASPECT_STENCIL_BIT;

static void make_general(VkCommandBuffer commands, VkImage image, VkImageSubresourceRange range) {
    VkImageMemoryBarrier barrier{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                 nullptr,
                                 0,
                                 VK_ACCESS_MEMORY_WRITE_BIT,
                                 VK_IMAGE_LAYOUT_UNDEFINED,
                                 GENERAL,
                                 0,
                                 0,
                                 image,
                                 range};
    VkPipelineStageFlags any = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    vkCmdPipelineBarrier(commands, any, any, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

struct Image {
    Gpu &gpu;
    VkFormat format;
    VkExtent3D extent;
    VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT;
    uint32_t layers = 1, levels = 1;
    VkImageAspectFlags aspects = COLOUR;
    VkImage handle = make();

    VkImage make() {
        VkImage image = gpu.create(
            vkCreateImage, vkDestroyImage,
            {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, nullptr, layers == 6 ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0u,
             extent.depth > 1 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D, format, extent, levels, layers,
             VK_SAMPLE_COUNT_1_BIT, VK_IMAGE_TILING_OPTIMAL,
             usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT});
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(gpu.device, image, &needs);
        VK(vkBindImageMemory(gpu.device, image, gpu.allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
        gpu.run([&](VkCommandBuffer commands) { make_general(commands, image, all()); });
        return image;
    }

    VkImageSubresourceRange all() const { return {aspects, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS}; }

    VkImageView view(VkImageViewType type, VkImageSubresourceRange range, VkComponentMapping mapping = {}) {
        return gpu.create(vkCreateImageView, vkDestroyImageView,
                          {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, nullptr, 0, handle, type, format, mapping, range});
    }

    template <class T>
    void write(std::vector<T> texels) {
        VkBufferImageCopy whole{0, 0, 0, {aspects, 0, 0, layers}, {}, extent};
        gpu.run([&](VkCommandBuffer commands) {
            vkCmdCopyBufferToImage(commands, gpu.holding(texels).handle, handle, GENERAL, 1, &whole);
        });
    }

    template <class T>
    std::vector<T> read(size_t count, VkImageAspectFlags aspect = COLOUR) {
        Buffer texels = gpu.buffer(count * sizeof(T));
        VkBufferImageCopy2 whole{
            VK_STRUCTURE_TYPE_BUFFER_IMAGE_COPY_2, nullptr, 0, 0, 0, {aspect, 0, 0, layers}, {}, extent};
        VkCopyImageToBufferInfo2 info{
            VK_STRUCTURE_TYPE_COPY_IMAGE_TO_BUFFER_INFO_2, nullptr, handle, GENERAL, texels.handle, 1, &whole};
        gpu.run([&](VkCommandBuffer commands) { vkCmdCopyImageToBuffer2(commands, &info); });
        return first<T>(count, texels);
    }

    void clear(VkClearColorValue value, VkImageSubresourceRange range) {
        gpu.run([&](VkCommandBuffer commands) { vkCmdClearColorImage(commands, handle, GENERAL, &value, 1, &range); });
    }
};

static VkSampler sampler(Gpu &gpu, VkSamplerAddressMode mode, VkCompareOp test = VK_COMPARE_OP_NEVER) {
    return gpu.create(vkCreateSampler, vkDestroySampler,
                      {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, nullptr, 0, VK_FILTER_LINEAR, VK_FILTER_LINEAR,
                       VK_SAMPLER_MIPMAP_MODE_LINEAR, mode, mode, mode, 0, false, 0, test != VK_COMPARE_OP_NEVER, test,
                       0, VK_LOD_CLAMP_NONE, VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE});
}

static Floats counting_floats(size_t count) {
    Words words = counting(count);
    return {words.begin(), words.end()};
}

static void shaders_sample_through_views_and_samplers(Gpu &gpu) {
    Image image{gpu, VK_FORMAT_R32_SFLOAT, {4, 4, 1}, VK_IMAGE_USAGE_SAMPLED_BIT, 2, 3};
    Image depths{gpu, VK_FORMAT_D16_UNORM, {1, 1, 1}, VK_IMAGE_USAGE_SAMPLED_BIT, 1, 1, DEPTH};
    Image cube{gpu, VK_FORMAT_R32_SFLOAT, {1, 1, 1}, VK_IMAGE_USAGE_SAMPLED_BIT, 6};
    image.write(counting_floats(32));
    image.clear({{100}}, {COLOUR, 1, 1, 0, 2});
    image.clear({{200}}, {COLOUR, 2, 1, 0, 2});
    depths.write(std::vector<uint16_t>{0x8000, 0});
    cube.write(counting_floats(6));

    VkDescriptorType combined = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    VkSampler repeating = sampler(gpu, VK_SAMPLER_ADDRESS_MODE_REPEAT);
    PipelineOptions options;
    options.immutable_samplers = {{}, repeating};
    Pipeline pipeline = gpu.pipeline(
        shader("sample"),
        {STORAGE, combined, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_SAMPLER, combined, combined}, options);
    Buffer results = gpu.buffer(160);
    VkComponentMapping swizzled{VK_COMPONENT_SWIZZLE_ONE, VK_COMPONENT_SWIZZLE_R, VK_COMPONENT_SWIZZLE_IDENTITY,
                                VK_COMPONENT_SWIZZLE_ZERO};
    VkDescriptorSet set = gpu.set(pipeline, {
                                                results,
                                                image.view(VK_IMAGE_VIEW_TYPE_2D_ARRAY, image.all()),
                                                image.view(VK_IMAGE_VIEW_TYPE_2D, {COLOUR, 0, 1, 1, 1}, swizzled),
                                                {VkImageView{}, sampler(gpu, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER)},
                                                {depths.view(VK_IMAGE_VIEW_TYPE_2D, depths.all()),
                                                 sampler(gpu, VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_COMPARE_OP_LESS)},
                                                {cube.view(VK_IMAGE_VIEW_TYPE_CUBE, cube.all()), repeating},
                                            });
    gpu.run([&](VkCommandBuffer commands) { Gpu::bind(commands, pipeline, set), vkCmdDispatch(commands, 1, 1, 1); });
    Floats expected[] = {{0.5, 0, 0, 1}, {20, 0, 0, 1}, {150, 0, 0, 1}, {4, 5, 1, 0}, {27, 0, 0, 1},
                         {2, 2, 2, 3},   {1, 16, 0, 0}, {1, 1, 0, 0},   {1, 0, 0, 0}, {3, 2, 0, 0}};
    for (int i = 0; i < 10; i++) {
        float *got = results.as<float>() + 4 * i;
        if (EXPECT(Floats(got, got + 4) == expected[i]))
            std::printf("%d: %g %g %g %g\n", i, got[0], got[1], got[2], got[3]);
    }
}

static void shaders_load_and_store_texels(Gpu &gpu) {
    Image colours{gpu, VK_FORMAT_R8G8B8A8_UNORM, {2, 2, 1}, VK_IMAGE_USAGE_STORAGE_BIT};
    Image counts{gpu, VK_FORMAT_R32_UINT, {1, 2, 2}, VK_IMAGE_USAGE_STORAGE_BIT};
    counts.write(Words{0, 0, 10, 20});
    Buffer bytes = gpu.holding(Words{0, 0, 0, 0, 0x44332211}),
           pairs = gpu.holding(std::vector<int16_t>{1, 2, 3, 4, 5, 6, 7, 8});
    auto texels = [&](Buffer buffer, VkFormat format, VkDeviceSize offset) {
        return gpu.create(
            vkCreateBufferView, vkDestroyBufferView,
            {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, buffer.handle, format, offset, VK_WHOLE_SIZE});
    };
    VkDescriptorType stored = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    Pipeline pipeline = gpu.pipeline(shader("store"), {stored, stored, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                                                       VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER});
    VkDescriptorSet set = gpu.set(pipeline, {
                                                colours.view(VK_IMAGE_VIEW_TYPE_2D, colours.all()),
                                                counts.view(VK_IMAGE_VIEW_TYPE_3D, counts.all()),
                                                texels(bytes, VK_FORMAT_R8_UNORM, 16),
                                                texels(pairs, VK_FORMAT_R16G16_SINT, 0),
                                            });
    gpu.run([&](VkCommandBuffer commands) { Gpu::bind(commands, pipeline, set), vkCmdDispatch(commands, 1, 1, 1); });
    EXPECT((colours.read<uint32_t>(4) == Words{0xff110000, 0xff2200ff, 0xff33ff00, 0xff44ffff}));
    EXPECT((counts.read<uint32_t>(4) == Words{0, 0, 13, 27}));
    EXPECT((first<int16_t>(8, pairs) == std::vector<int16_t>{-2, -3, 0, -1, 2, 1, 4, 3}));
}

static void boxes_are_copied_between_buffers_layers_and_slices(Gpu &gpu) {
    Image layered{gpu, VK_FORMAT_R32_UINT, {2, 2, 1}, VK_IMAGE_USAGE_SAMPLED_BIT, 3},
        solid{gpu, VK_FORMAT_R8G8B8A8_UINT, {2, 1, 3}};
    VkClearColorValue nines;
    std::fill_n(nines.uint32, 4, 9);
    solid.clear(nines, solid.all());
    layered.clear({}, layered.all());
    gpu.run([&](VkCommandBuffer commands) {
        VkBufferImageCopy column{4, 3, 4, {COLOUR, 0, 1, 2}, {1, 0, 0}, {1, 2, 1}};
        vkCmdCopyBufferToImage(commands, gpu.holding(counting(32)).handle, layered.handle, GENERAL, 1, &column);
        Gpu::barrier(commands);
        VkImageCopy rows{{COLOUR, 0, 1, 2}, {0, 1, 0}, {COLOUR, 0, 0, 1}, {0, 0, 1}, {2, 1, 2}};
        vkCmdCopyImage(commands, layered.handle, GENERAL, solid.handle, GENERAL, 1, &rows);
    });
    EXPECT((layered.read<uint32_t>(12) == Words{0, 0, 0, 0, 0, 1, 0, 4, 0, 13, 0, 16}));
    EXPECT((solid.read<uint32_t>(6) == Words{0x09090909, 0x09090909, 0, 4, 0, 16}));

    Image wide{gpu, VK_FORMAT_R16G16B16A16_SFLOAT, {1, 2, 1}};
    wide.clear({{1, 2, -2, 0.5}}, wide.all());
    EXPECT((wide.read<uint64_t>(2) == std::vector<uint64_t>(2, 0x3800c00040003c00)));
}

static void a_linear_image_lies_where_its_layout_says(Gpu &gpu) {
    VkImageCreateInfo info{VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                           nullptr,
                           0,
                           VK_IMAGE_TYPE_2D,
                           VK_FORMAT_R32_UINT,
                           {5, 6, 1},
                           2,
                           3,
                           VK_SAMPLE_COUNT_1_BIT,
                           VK_IMAGE_TILING_LINEAR,
                           VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImage image = gpu.create(vkCreateImage, vkDestroyImage, info);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu.device, image, &needs);
    Buffer memory = gpu.buffer(needs.alignment + needs.size);
    VK(vkBindImageMemory(gpu.device, image, memory.memory, needs.alignment));
    gpu.run([&](VkCommandBuffer commands) {
        make_general(commands, image, {COLOUR, 0, 2, 0, 3});
        VkBufferImageCopy texel{0, 0, 0, {COLOUR, 1, 2, 1}, {1, 2, 0}, {1, 1, 1}};
        vkCmdCopyBufferToImage(commands, gpu.holding(Words{77}).handle, image, GENERAL, 1, &texel);
    });
    VkImageSubresource which{COLOUR, 1, 2};
    VkSubresourceLayout layout;
    vkGetImageSubresourceLayout(gpu.device, image, &which, &layout);
    EXPECT(memory.as()[(needs.alignment + layout.offset + 2 * layout.rowPitch) / 4 + 1] == 77);
}

static void blits_scale_flip_and_convert(Gpu &gpu) {
    Image source{gpu, VK_FORMAT_R32_SFLOAT, {4, 2, 1}}, target{gpu, VK_FORMAT_B8G8R8A8_UNORM, {2, 2, 1}};
    source.write(Floats{0, 0.4, 1, 1, 0.2, 0.6, 0, 0});
    VkImageBlit flipped{{COLOUR, 0, 0, 1}, {{0, 0, 0}, {4, 2, 1}}, {COLOUR, 0, 0, 1}, {{2, 0, 0}, {0, 2, 1}}};
    gpu.run([&](VkCommandBuffer commands) {
        vkCmdBlitImage(commands, source.handle, GENERAL, target.handle, GENERAL, 1, &flipped, VK_FILTER_LINEAR);
    });
    EXPECT((target.read<uint32_t>(4) == Words{0xffff0000, 0xff330000, 0xff000000, 0xff660000}));
}

static void a_render_pass_clears_its_area(Gpu &gpu) {
    Image image{gpu,
                VK_FORMAT_D32_SFLOAT_S8_UINT,
                {2, 2, 1},
                VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
                1,
                1,
                DEPTH | STENCIL};
    VkAttachmentDescription attachment{0,
                                       image.format,
                                       VK_SAMPLE_COUNT_1_BIT,
                                       VK_ATTACHMENT_LOAD_OP_LOAD,
                                       VK_ATTACHMENT_STORE_OP_STORE,
                                       VK_ATTACHMENT_LOAD_OP_CLEAR,
                                       VK_ATTACHMENT_STORE_OP_STORE,
                                       GENERAL,
                                       GENERAL};
    VkAttachmentReference reference{0, GENERAL};
    VkSubpassDescription subpass{};
    subpass.pDepthStencilAttachment = &reference;
    VkRenderPass pass =
        gpu.create(vkCreateRenderPass, vkDestroyRenderPass,
                   {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &attachment, 1, &subpass});
    VkImageView view = image.view(VK_IMAGE_VIEW_TYPE_2D, image.all());
    VkFramebuffer framebuffer =
        gpu.create(vkCreateFramebuffer, vkDestroyFramebuffer,
                   {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 1, &view, 2, 2, 1});
    gpu.run([&](VkCommandBuffer commands) {
        VkClearValue value;
        VkImageSubresourceRange all = image.all();
        vkCmdClearDepthStencilImage(commands, image.handle, GENERAL, &(value.depthStencil = {0.5, 3}), 1, &all);
        Gpu::barrier(commands);
        value.depthStencil = {1, 7};
        VkRenderPassBeginInfo begin{
            VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, framebuffer, {{1, 0}, {1, 2}}, 1, &value};
        vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
        vkCmdEndRenderPass(commands);
    });
    EXPECT(image.read<float>(4, DEPTH) == Floats(4, 0.5) && image.read<uint32_t>(1, STENCIL)[0] == 0x07030703);
}

int main(int, char **argv) {
    return run_cases(argv, {
                               shaders_sample_through_views_and_samplers,
                               shaders_load_and_store_texels,
                               boxes_are_copied_between_buffers_layers_and_slices,
                               a_linear_image_lies_where_its_layout_says,
                               blits_scale_flip_and_convert,
                               a_render_pass_clears_its_area,
                           });
}
