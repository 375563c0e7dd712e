// A Vulkan device and its buffers. It cleans up after itself.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

#define VK(call)                                                                            \
    do {                                                                                    \
        if (VkResult status = (call); status != VK_SUCCESS) {                               \
            std::fprintf(stderr, "%s:%d: %s gave %d\n", __FILE__, __LINE__, #call, status); \
            std::exit(1);                                                                   \
        }                                                                                   \
    } while (0)

constexpr VkMemoryPropertyFlags MAPPED = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

struct Buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceSize bytes;
    void *mapping;  // Null unless the host can see it.

    template <class T = uint32_t>
    T *as() const {
        return static_cast<T *>(mapping);
    }
};

struct GpuOptions {
    bool robust = false;
    bool matrices = false;
    uint32_t queues = 1;
    // The extensions for presenting.
    std::vector<const char *> of_instance, of_device;
};

// The first device, with all of the core features that it has.
class Device {
  protected:
    std::vector<std::function<void()>> cleanups;

  public:
    VkInstance instance;
    VkPhysicalDevice card;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    uint32_t family = 0;
    VkQueue queue;
    VkCommandPool command_pool;

    explicit Device(GpuOptions options = {}) {
        VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
        application.apiVersion = VK_API_VERSION_1_3;
        std::vector<const char *> names = options.of_instance;
        names.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
        VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
        info.enabledExtensionCount = names.size(), info.ppEnabledExtensionNames = names.data();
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

    ~Device() {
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
        VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
        return create(vkAllocateMemory, vkFreeMemory,
                      {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type});
    }

    // One that can be used in any way. If it is mapped, it is zero.
    Buffer buffer(VkDeviceSize bytes, VkMemoryPropertyFlags wanted = MAPPED) {
        VkBufferUsageFlags usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                   VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                   VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT |
                                   VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                                   VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
        Buffer made{
            create(vkCreateBuffer, vkDestroyBuffer, {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, bytes, usage}),
            {},
            bytes};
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

    template <class T>
    Buffer holding(const std::vector<T> &values) {
        Buffer made = buffer(values.size() * sizeof(T));
        std::memcpy(made.mapping, values.data(), made.bytes);
        return made;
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
        VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
        VkPhysicalDeviceIndexTypeUint8FeaturesEXT bytes{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_INDEX_TYPE_UINT8_FEATURES_EXT};
        VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisors{
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT};
        // VkPhysicalDeviceCooperativeMatrixFeaturesKHR, which older headers lack.
        struct {
            int type = 1000506000;
            void *next;
            VkBool32 offered, robust;
        } matrices{};

        std::vector<const char *> names = options.of_device;
        auto take = [&](std::string name, void *own_features) {
            for (auto &extension : offered) {
                if (name != extension.extensionName) continue;
                names.push_back(extension.extensionName);
                if (!own_features) return;
                static_cast<VkBaseOutStructure *>(own_features)->pNext =
                    static_cast<VkBaseOutStructure *>(features.pNext);
                features.pNext = own_features;
            }
        };
        take("VK_KHR_push_descriptor", nullptr);
        take("VK_EXT_shader_atomic_float", &atomics);
        take("VK_EXT_index_type_uint8", &bytes);
        take("VK_EXT_vertex_attribute_divisor", &divisors);
        if (options.matrices) take("VK_KHR_cooperative_matrix", &matrices);
        vkGetPhysicalDeviceFeatures2(card, &features);
        features.features.robustBufferAccess = options.robust;

        std::vector<float> priorities(options.queues, 1);
        VkDeviceQueueCreateInfo queues{
            VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, options.queues, priorities.data()};
        VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                &features,
                                0,
                                1,
                                &queues,
                                0,
                                nullptr,
                                uint32_t(names.size()),
                                names.data()};
        VK(vkCreateDevice(card, &info, nullptr, &device));
    }
};
