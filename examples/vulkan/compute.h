// The boilerplate of a Vulkan compute program. It works with any driver, and cleans up after itself.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <iterator>
#include <string>
#include <vector>

#define VK(call)                                                                          \
    do {                                                                                  \
        if (VkResult status = (call); status != VK_SUCCESS) {                             \
            std::fprintf(stderr, "%s:%d: %s gave %d\n", __FILE__, __LINE__, #call, status); \
            std::exit(1);                                                                 \
        }                                                                                 \
    } while (0)

constexpr VkMemoryPropertyFlags MAPPED = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkDescriptorType STORAGE = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;

inline std::string read_file(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        std::fprintf(stderr, "cannot read %s\n", path.c_str());
        std::exit(1);
    }
    return {std::istreambuf_iterator<char>(file), {}};
}

struct Buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceSize bytes;
    void *mapping;  // Null unless the host can see it.

    template <class T = uint32_t> T *as() const { return static_cast<T *>(mapping); }
};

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

// A shader with one set, in which binding i has the ith type, and 128 bytes of push constants.
struct Pipeline {
    VkPipeline handle;
    VkPipelineLayout layout;
    VkDescriptorSetLayout set_layout;
    std::vector<VkDescriptorType> types;
};

struct PipelineOptions {
    std::vector<std::pair<uint32_t, uint32_t>> constants;
    VkPipelineCreateFlags flags = 0;
    VkDescriptorSetLayoutCreateFlags set_flags = 0;
    // By binding. Those that it leaves out have one descriptor.
    std::vector<uint32_t> counts;
};

struct GpuOptions {
    bool robust = false;
    bool matrices = false;
    uint32_t queues = 1;
};

// The first device, with all of the core features that it has.
class Gpu {
    std::vector<std::function<void()>> cleanups;

  public:
    VkInstance instance;
    VkPhysicalDevice card;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    uint32_t family = 0;
    VkQueue queue;
    VkCommandPool command_pool;

    explicit Gpu(GpuOptions options = {}) {
        VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
        application.apiVersion = VK_API_VERSION_1_3;
        const char *names = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
        VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, 1, &names};
        VK(vkCreateInstance(&info, nullptr, &instance));
        uint32_t count = 1;
        if (vkEnumeratePhysicalDevices(instance, &count, &card) < 0 || count == 0) VK(VK_ERROR_INITIALIZATION_FAILED);
        vkGetPhysicalDeviceProperties(card, &properties);
        vkGetPhysicalDeviceQueueFamilyProperties(card, &count, nullptr);
        std::vector<VkQueueFamilyProperties> families(count);
        vkGetPhysicalDeviceQueueFamilyProperties(card, &count, families.data());
        while (!(families.at(family).queueFlags & VK_QUEUE_COMPUTE_BIT)) family++;
        open(options);
        vkGetDeviceQueue(device, family, 0, &queue);
        command_pool = create(vkCreateCommandPool, vkDestroyCommandPool,
                              {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, family});
    }

    ~Gpu() {
        vkDeviceWaitIdle(device);
        for (; !cleanups.empty(); cleanups.pop_back()) cleanups.back()();
        vkDestroyDevice(device, nullptr);
        vkDestroyInstance(instance, nullptr);
    }

    // An object that lasts as long as the device.
    template <class Info, class Handle, class Destroy>
    Handle create(VkResult (*make)(VkDevice, const Info *, const VkAllocationCallbacks *, Handle *), Destroy destroy,
                  const Info &info) {
        Handle handle;
        VK(make(device, &info, nullptr, &handle));
        cleanups.push_back([this, destroy, handle] { destroy(device, handle, nullptr); });
        return handle;
    }

    VkDeviceMemory allocate(VkMemoryRequirements needs, VkMemoryPropertyFlags wanted) {
        VkPhysicalDeviceMemoryProperties memory;
        vkGetPhysicalDeviceMemoryProperties(card, &memory);
        uint32_t type = 0;
        while (!(needs.memoryTypeBits >> type & 1) || (memory.memoryTypes[type].propertyFlags & wanted) != wanted)
            if (++type == memory.memoryTypeCount) VK(VK_ERROR_OUT_OF_DEVICE_MEMORY);
        VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
        return create(vkAllocateMemory, vkFreeMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type});
    }

    // One that can be used in any way. If it is mapped, it is zero.
    Buffer buffer(VkDeviceSize bytes, VkMemoryPropertyFlags wanted = MAPPED) {
        VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                   VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                   VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
                                   VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
        Buffer made{create(vkCreateBuffer, vkDestroyBuffer, {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, bytes, usage}), {}, bytes};
        VkMemoryRequirements needs;
        vkGetBufferMemoryRequirements(device, made.handle, &needs);
        made.memory = allocate(needs, wanted);
        VK(vkBindBufferMemory(device, made.handle, made.memory, 0));
        if (wanted & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) {
            VK(vkMapMemory(device, made.memory, 0, VK_WHOLE_SIZE, 0, &made.mapping));
            std::memset(made.mapping, 0, bytes);
        }
        return made;
    }

    template <class T> Buffer holding(const std::vector<T> &values) {
        Buffer made = buffer(values.size() * sizeof(T));
        std::memcpy(made.mapping, values.data(), made.bytes);
        return made;
    }

    // Reports call it by the name of its file.
    Pipeline pipeline(const std::string &path, std::vector<VkDescriptorType> types, PipelineOptions options = {}) {
        std::vector<VkDescriptorSetLayoutBinding> bindings;
        options.counts.resize(types.size(), 1);
        for (uint32_t i = 0; i < types.size(); i++) bindings.push_back({i, types[i], options.counts[i], VK_SHADER_STAGE_COMPUTE_BIT});
        Pipeline made{{}, {}, {}, types};
        made.set_layout = create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                                 {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, options.set_flags, uint32_t(bindings.size()), bindings.data()});
        VkPushConstantRange pushed{VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};
        made.layout = create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                             {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &made.set_layout, 1, &pushed});

        std::vector<VkSpecializationMapEntry> entries;
        for (uint32_t i = 0; i < options.constants.size(); i++) entries.push_back({options.constants[i].first, 8 * i + 4, 4});
        VkSpecializationInfo constants{uint32_t(entries.size()), entries.data(), 8 * entries.size(), options.constants.data()};
        VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, options.flags, stage(read_file(path)), made.layout};
        info.stage.pSpecializationInfo = &constants;
        VK(vkCreateComputePipelines(device, {}, 1, &info, nullptr, &made.handle));
        cleanups.push_back([this, handle = made.handle] { vkDestroyPipeline(device, handle, nullptr); });

        std::string name = path.substr(path.rfind('/') + 1);
        name = name.substr(0, name.find('.'));
        VkDebugUtilsObjectNameInfoEXT naming{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr, VK_OBJECT_TYPE_PIPELINE, uint64_t(made.handle), name.c_str()};
        VK(PFN_vkSetDebugUtilsObjectNameEXT(vkGetInstanceProcAddr(instance, "vkSetDebugUtilsObjectNameEXT"))(device, &naming));
        return made;
    }

    VkPipelineShaderStageCreateInfo stage(const std::string &code) {
        VkShaderModule module = create(vkCreateShaderModule, vkDestroyShaderModule,
                                       {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size(), reinterpret_cast<const uint32_t *>(code.data())});
        return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT, module, "main"};
    }

    // The ith resource goes to binding i.
    static std::vector<VkWriteDescriptorSet> writes(const Pipeline &pipeline, VkDescriptorSet set, const std::vector<Resource> &resources) {
        std::vector<VkWriteDescriptorSet> all;
        for (uint32_t i = 0; i < resources.size(); i++)
            all.push_back({VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, i, 0, 1, pipeline.types[i], &resources[i].image, &resources[i].buffer, &resources[i].texels});
        return all;
    }

    VkDescriptorSet set(const Pipeline &pipeline, const std::vector<Resource> &resources) {
        std::vector<VkDescriptorPoolSize> sizes{{STORAGE, 1}};
        for (VkDescriptorType type : pipeline.types) sizes.push_back({type, 1024});
        VkDescriptorPoolInlineUniformBlockCreateInfo blocks{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO, nullptr, 4};
        VkDescriptorPool pool = create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                                       {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, &blocks, 0, 1, uint32_t(sizes.size()), sizes.data()});
        VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1, &pipeline.set_layout};
        VkDescriptorSet made;
        VK(vkAllocateDescriptorSets(device, &info, &made));
        auto all = writes(pipeline, made, resources);
        vkUpdateDescriptorSets(device, all.size(), all.data(), 0, nullptr);
        return made;
    }

    static void bind(VkCommandBuffer commands, const Pipeline &pipeline, VkDescriptorSet set, std::vector<uint32_t> offsets = {}) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0, 1, &set, offsets.size(), offsets.data());
    }

    static void push(VkCommandBuffer commands, const Pipeline &pipeline, std::vector<uint32_t> words) {
        vkCmdPushConstants(commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4 * words.size(), words.data());
    }

    // Puts all later work, and the host's reads, after all earlier work.
    static void barrier(VkCommandBuffer commands) {
        VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
        vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, nullptr, 0, nullptr);
    }

    VkCommandBuffer begin(VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY) {
        VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, command_pool, level, 1};
        VkCommandBuffer commands;
        VK(vkAllocateCommandBuffers(device, &info, &commands));
        VkCommandBufferInheritanceInfo inherited{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
        VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &inherited};
        VK(vkBeginCommandBuffer(commands, &begin));
        return commands;
    }

    // It ends with a barrier.
    VkCommandBuffer record(const std::function<void(VkCommandBuffer)> &fill, VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY) {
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

  private:
    void open(GpuOptions options) {
        uint32_t count;
        VK(vkEnumerateDeviceExtensionProperties(card, nullptr, &count, nullptr));
        std::vector<VkExtensionProperties> offered(count);
        VK(vkEnumerateDeviceExtensionProperties(card, nullptr, &count, offered.data()));
        VkPhysicalDeviceVulkan13Features of_1_3{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
        VkPhysicalDeviceVulkan12Features of_1_2{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &of_1_3};
        VkPhysicalDeviceVulkan11Features of_1_1{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &of_1_2};
        VkPhysicalDeviceFeatures2 features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &of_1_1};
        VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
        // VkPhysicalDeviceCooperativeMatrixFeaturesKHR, which older headers lack.
        struct { int type = 1000506000; void *next; VkBool32 offered, robust; } matrices{};

        std::vector<const char *> names;
        auto take = [&](std::string name, void *own_features) {
            for (auto &extension : offered) {
                if (name != extension.extensionName) continue;
                names.push_back(extension.extensionName);
                if (!own_features) return;
                static_cast<VkBaseOutStructure *>(own_features)->pNext = static_cast<VkBaseOutStructure *>(features.pNext);
                features.pNext = own_features;
            }
        };
        take("VK_KHR_push_descriptor", nullptr);
        take("VK_EXT_shader_atomic_float", &atomics);
        if (options.matrices) take("VK_KHR_cooperative_matrix", &matrices);
        vkGetPhysicalDeviceFeatures2(card, &features);
        features.features.robustBufferAccess = options.robust;

        std::vector<float> priorities(options.queues, 1);
        VkDeviceQueueCreateInfo queues{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, options.queues, priorities.data()};
        VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queues, 0, nullptr, uint32_t(names.size()), names.data()};
        VK(vkCreateDevice(card, &info, nullptr, &device));
    }
};
