// Images and samplers. Every image stays in the general layout, which serves all uses.
#pragma once

#include "compute.h"
#include "png.h"

constexpr VkFormat RGBA8 = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkImageLayout GENERAL = VK_IMAGE_LAYOUT_GENERAL;

struct ImageShape {
    uint32_t width, height;
    VkFormat format = RGBA8;
    VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
    uint32_t levels = 1, layers = 1, depth = 1;
    VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D;
    // Beyond copying, sampling and drawing.
    VkImageUsageFlags usage = 0;
};

inline VkImageAspectFlags aspects_of(VkFormat format) {
    bool has_stencil = format >= VK_FORMAT_S8_UINT && format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
    if (format < VK_FORMAT_D16_UNORM || format > VK_FORMAT_D32_SFLOAT_S8_UINT) return VK_IMAGE_ASPECT_COLOR_BIT;
    return (format != VK_FORMAT_S8_UINT) * VK_IMAGE_ASPECT_DEPTH_BIT | has_stencil * VK_IMAGE_ASPECT_STENCIL_BIT;
}

struct Image : ImageShape {
    VkImage handle{};
    VkImageView view{};  // Of all of it.

    VkImageSubresourceRange whole() const { return {aspects_of(format), 0, levels, 0, layers}; }
    VkImageSubresourceLayers level(uint32_t level = 0) const { return {aspects_of(format), level, 0, layers}; }
    VkExtent3D extent(uint32_t level = 0) const {
        return {std::max(width >> level, 1u), std::max(height >> level, 1u), std::max(depth >> level, 1u)};
    }
    VkOffset3D corner(uint32_t level = 0) const {
        auto [x, y, z] = extent(level);
        return {int(x), int(y), int(z)};
    }
};

class Imager : public Gpu {
  public:
    using Gpu::Gpu;

    Image image(ImageShape shape) {
        VkFormatProperties of_format;
        vkGetPhysicalDeviceFormatProperties(card, shape.format, &of_format);
        VkImageUsageFlags usage = shape.usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                  VK_IMAGE_USAGE_SAMPLED_BIT;
        if (of_format.optimalTilingFeatures & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT)
            usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
        if (of_format.optimalTilingFeatures & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT)
            usage |= VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
        bool is_cube = shape.type == VK_IMAGE_VIEW_TYPE_CUBE || shape.type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
        Image made{shape};
        made.usage = usage;
        made.handle =
            create(vkCreateImage, vkDestroyImage,
                   {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, nullptr,
                    VkImageCreateFlags(is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0),
                    shape.type == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D, shape.format,
                    made.extent(), shape.levels, shape.layers, shape.samples, VK_IMAGE_TILING_OPTIMAL, usage});
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(device, made.handle, &needs);
        VK(vkBindImageMemory(device, made.handle, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
        made.view = view(made, made.whole(), shape.type);
        run([&](VkCommandBuffer commands) { change_layout(commands, made, VK_IMAGE_LAYOUT_UNDEFINED, GENERAL); });
        return made;
    }

    VkImageView view(const Image &image, VkImageSubresourceRange range, VkImageViewType type = VK_IMAGE_VIEW_TYPE_2D) {
        return create(
            vkCreateImageView, vkDestroyImageView,
            {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, nullptr, 0, image.handle, type, image.format, {}, range});
    }

    static void change_layout(VkCommandBuffer commands, const Image &image, VkImageLayout from, VkImageLayout to) {
        VkImageMemoryBarrier change{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    nullptr,
                                    VK_ACCESS_MEMORY_WRITE_BIT,
                                    VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    from,
                                    to};
        change.srcQueueFamilyIndex = change.dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED;
        change.image = image.handle, change.subresourceRange = image.whole();
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                             nullptr, 0, nullptr, 1, &change);
    }

    // The texels of all layers of one level.
    template <class T>
    void upload(const Image &image, const std::vector<T> &texels, uint32_t level = 0) {
        VkBufferImageCopy region{0, 0, 0, image.level(level), {}, image.extent(level)};
        VkBuffer from = holding(texels).handle;
        run([&](VkCommandBuffer commands) {
            vkCmdCopyBufferToImage(commands, from, image.handle, GENERAL, 1, &region);
        });
    }

    // Makes each level from the one before.
    void make_mipmaps(const Image &image) {
        run([&](VkCommandBuffer commands) {
            for (uint32_t to = 1; to < image.levels; to++) {
                VkImageBlit region{
                    image.level(to - 1), {{}, image.corner(to - 1)}, image.level(to), {{}, image.corner(to)}};
                vkCmdBlitImage(commands, image.handle, GENERAL, image.handle, GENERAL, 1, &region, VK_FILTER_LINEAR);
                barrier(commands);
            }
        });
    }

    // The first level's layers, one after another. T is a texel.
    template <class T = uint32_t>
    std::vector<T> download(const Image &image, VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT) {
        size_t count = size_t(image.width) * image.height * image.layers;
        Buffer to = buffer(count * sizeof(T));
        VkBufferImageCopy region{0, 0, 0, {aspect, 0, 0, image.layers}, {}, image.extent()};
        run([&](VkCommandBuffer commands) {
            vkCmdCopyImageToBuffer(commands, image.handle, GENERAL, to.handle, 1, &region);
        });
        return {to.as<T>(), to.as<T>() + count};
    }

    // Its texels are red, green, blue and alpha, a byte each. Layers come one below another.
    void save(const Image &image, const std::string &path) {
        write_png(path, image.width, image.height * image.layers, download(image).data());
    }

    // It repeats, and uses all levels.
    VkSampler sampler(VkFilter filter = VK_FILTER_LINEAR, std::function<void(VkSamplerCreateInfo &)> adjust = {}) {
        VkSamplerCreateInfo info{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, nullptr, 0, filter, filter};
        info.mipmapMode = filter == VK_FILTER_LINEAR ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST;
        info.maxLod = VK_LOD_CLAMP_NONE;
        if (adjust) adjust(info);
        return create(vkCreateSampler, vkDestroySampler, info);
    }
};
