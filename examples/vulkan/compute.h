// The boilerplate of a Vulkan compute program: pipelines, descriptors and commands. It works with any driver.
#pragma once

#include <fstream>
#include <iterator>

#include "device.h"

constexpr VkDescriptorType STORAGE = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

inline std::string read_file(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        std::fprintf(stderr, "cannot read %s\n", path.c_str());
        std::exit(1);
    }
    return {std::istreambuf_iterator<char>(file), {}};
}

// What one binding holds.
struct Resource {
    VkDescriptorBufferInfo buffer{};
    VkDescriptorImageInfo image{};
    VkBufferView texels{};

    Resource(const Buffer &from, VkDeviceSize offset = 0, VkDeviceSize range = VK_WHOLE_SIZE)
        : buffer{from.handle, offset, range} {}
    Resource(VkImageView view, VkSampler sampler = {}) : image{sampler, view, VK_IMAGE_LAYOUT_GENERAL} {}
    Resource(VkBufferView view) : texels(view) {}
};

// It has one set, in which binding i has the ith type, and 128 bytes of push constants.
struct Pipeline {
    VkPipeline handle;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layout;
    std::vector<VkDescriptorType> types;
    VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_COMPUTE;
    VkShaderStageFlags stages = VK_SHADER_STAGE_COMPUTE_BIT;
};

struct PipelineOptions {
    std::vector<std::pair<uint32_t, uint32_t>> constants;
    VkPipelineCreateFlags flags = 0;
    VkDescriptorSetLayoutCreateFlags set_flags = 0;
    // By binding. Those that it leaves out have one descriptor.
    std::vector<uint32_t> counts;
    // By binding, where it has one.
    std::vector<VkSampler> immutable_samplers;
};

class Gpu : public Device {
  public:
    using Device::Device;

    // Gives a pipeline the layouts for its types and stages.
    void lay_out(Pipeline &made, PipelineOptions options = {}) {
        const std::vector<VkDescriptorType> &types = made.types;
        std::vector<VkDescriptorSetLayoutBinding> bindings;
        options.counts.resize(types.size(), 1);
        options.immutable_samplers.resize(types.size());
        for (uint32_t i = 0; i < types.size(); i++) {
            VkSampler *sampler = options.immutable_samplers[i] ? &options.immutable_samplers[i] : nullptr;
            bool is_attachment = types[i] == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
            VkShaderStageFlags stages = is_attachment ? VK_SHADER_STAGE_FRAGMENT_BIT : made.stages;
            bindings.push_back({i, types[i], options.counts[i], stages, sampler});
        }
        made.set_layout = create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                 {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, options.set_flags,
                                  uint32_t(bindings.size()), bindings.data()});
        VkPushConstantRange pushed{made.stages, 0, 128};
        made.layout =
            create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                   {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &made.set_layout, 1, &pushed});
    }

    // Reports call it by the name of its file.
    Pipeline pipeline(const std::string &path, std::vector<VkDescriptorType> types, PipelineOptions options = {}) {
        Pipeline made{{}, {}, {}, types};
        lay_out(made, options);
        std::vector<VkSpecializationMapEntry> entries;
        for (uint32_t i = 0; i < options.constants.size(); i++)
            entries.push_back({options.constants[i].first, 8 * i + 4, 4});
        VkSpecializationInfo constants{uint32_t(entries.size()), entries.data(), 8 * entries.size(),
                                       options.constants.data()};
        VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, options.flags,
                                         stage(read_file(path)), made.layout};
        info.stage.pSpecializationInfo = &constants;
        VK(vkCreateComputePipelines(device, {}, 1, &info, nullptr, &made.handle));
        std::string name = path.substr(path.rfind('/') + 1);
        keep(made.handle, name.substr(0, name.find('.')));
        return made;
    }

    // It then lasts as long as the device. The name may be empty.
    void keep(VkPipeline handle, const std::string &name) {
        cleanups.push_back([this, handle] { vkDestroyPipeline(device, handle, nullptr); });
        VkDebugUtilsObjectNameInfoEXT naming{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                             VK_OBJECT_TYPE_PIPELINE, uint64_t(handle), name.c_str()};
        VK(PFN_vkSetDebugUtilsObjectNameEXT(vkGetInstanceProcAddr(instance, "vkSetDebugUtilsObjectNameEXT"))(device,
                                                                                                             &naming));
    }

    VkPipelineShaderStageCreateInfo stage(const std::string &code,
                                          VkShaderStageFlagBits which = VK_SHADER_STAGE_COMPUTE_BIT) {
        VkShaderModule module = create(vkCreateShaderModule, vkDestroyShaderModule,
                                       {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(),
                                        reinterpret_cast<const uint32_t *>(code.data())});
        return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, which, module, "main"};
    }

    // The ith resource goes to binding i.
    static std::vector<VkWriteDescriptorSet> writes(const Pipeline &pipeline, VkDescriptorSet set,
                                                    const std::vector<Resource> &resources) {
        std::vector<VkWriteDescriptorSet> all;
        for (uint32_t i = 0; i < resources.size(); i++)
            all.push_back({VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, i, 0, 1, pipeline.types[i],
                           &resources[i].image, &resources[i].buffer, &resources[i].texels});
        return all;
    }

    VkDescriptorSet set(const Pipeline &pipeline, const std::vector<Resource> &resources) {
        std::vector<VkDescriptorPoolSize> sizes{{STORAGE, 1}};
        for (VkDescriptorType type : pipeline.types) sizes.push_back({type, 1024});
        VkDescriptorPoolInlineUniformBlockCreateInfo blocks{
            VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, nullptr, 4};
        VkDescriptorPool pool = create(
            vkCreateDescriptorPool, vkDestroyDescriptorPool,
            {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, &blocks, 0, 1, uint32_t(sizes.size()), sizes.data()});
        VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1,
                                         &pipeline.set_layout};
        VkDescriptorSet made;
        VK(vkAllocateDescriptorSets(device, &info, &made));
        auto all = writes(pipeline, made, resources);
        vkUpdateDescriptorSets(device, all.size(), all.data(), 0, nullptr);
        return made;
    }

    static void bind(VkCommandBuffer commands, const Pipeline &pipeline, VkDescriptorSet set = {},
                     std::vector<uint32_t> offsets = {}) {
        vkCmdBindPipeline(commands, pipeline.point, pipeline.handle);
        if (!set) return;
        vkCmdBindDescriptorSets(commands, pipeline.point, pipeline.layout, 0, 1, &set, offsets.size(), offsets.data());
    }

    static void push(VkCommandBuffer commands, const Pipeline &pipeline, std::vector<uint32_t> words) {
        vkCmdPushConstants(commands, pipeline.layout, pipeline.stages, 0, 4 * words.size(), words.data());
    }

    static void push_floats(VkCommandBuffer commands, const Pipeline &pipeline, std::vector<float> floats) {
        vkCmdPushConstants(commands, pipeline.layout, pipeline.stages, 0, 4 * floats.size(), floats.data());
    }

    // Puts all later work, and the host's reads, after all earlier work.
    static void barrier(VkCommandBuffer commands) {
        VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
                            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, nullptr, 0,
                             nullptr);
    }

    VkCommandBuffer begin(VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY) {
        return begin(level, 0, {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO});
    }

    // A secondary buffer that goes on with a pass.
    VkCommandBuffer begin_within(VkCommandBufferInheritanceInfo pass) {
        return begin(VK_COMMAND_BUFFER_LEVEL_SECONDARY, VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, pass);
    }

    VkCommandBuffer begin(VkCommandBufferLevel level, VkFlags usage, VkCommandBufferInheritanceInfo inherited) {
        VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, command_pool, level,
                                         1};
        VkCommandBuffer commands;
        VK(vkAllocateCommandBuffers(device, &info, &commands));
        VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                       usage | VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &inherited};
        VK(vkBeginCommandBuffer(commands, &begin));
        return commands;
    }

    // It ends with a barrier.
    VkCommandBuffer record(const std::function<void(VkCommandBuffer)> &fill,
                           VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY) {
        VkCommandBuffer commands = begin(level);
        fill(commands);
        barrier(commands);
        VK(vkEndCommandBuffer(commands));
        return commands;
    }

    VkResult submit(VkCommandBuffer commands, VkFence fence = {}) {
        VkSubmitInfo info{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 1, &commands};
        return vkQueueSubmit(queue, 1, &info, fence);
    }

    void run(const std::function<void(VkCommandBuffer)> &fill) {
        VK(submit(record(fill)));
        VK(vkQueueWaitIdle(queue));
    }
};
