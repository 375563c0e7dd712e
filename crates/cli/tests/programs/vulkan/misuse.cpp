// Calls that break the rules. Each prints what it returns, and the driver says why.
// With `absent`, it prints those of the commands after it that the device lacks.
#include <map>

#include "cases.h"

static VkResult recorded(Gpu &gpu, const std::function<void(VkCommandBuffer)> &fill) {
    VkCommandBuffer commands = gpu.begin();
    fill(commands);
    VkResult status = vkEndCommandBuffer(commands);
    EXPECT(status == VK_SUCCESS || gpu.submit(commands) == status);
    return status != VK_SUCCESS ? status : (gpu.submit(commands), vkQueueWaitIdle(gpu.queue));
}

static VkResult pipeline_from(Gpu &gpu, const std::string &code, const Pipeline &like, const char *entry = "main") {
    VkComputePipelineCreateInfo info{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, gpu.stage(code),
                                     like.layout};
    info.stage.pName = entry;
    VkPipeline made = like.handle;
    VkResult status = vkCreateComputePipelines(gpu.device, {}, 1, &info, nullptr, &made);
    EXPECT(made == VK_NULL_HANDLE);
    return status;
}

int main(int, char **argv) {
    shader_folder = argv[1];
    Gpu gpu;
    if (argv[2] == std::string("absent")) {
        for (char **name = argv + 3; *name; name++)
            if (!vkGetDeviceProcAddr(gpu.device, *name)) std::puts(*name);
        return 0;
    }
    Buffer words = gpu.buffer(64);
    Pipeline scale = gpu.pipeline(shader("scale"), {STORAGE, STORAGE});
    std::string code = read_file(shader("scale"));
    auto dispatch = [&](VkDescriptorSet set, uint32_t groups) {
        return recorded(gpu, [&](VkCommandBuffer commands) {
            Gpu::bind(commands, scale, set), vkCmdDispatch(commands, 1, groups, 1);
        });
    };
    std::map<std::string, std::function<VkResult()>> cases{
        {"not-spirv", [&] { return pipeline_from(gpu, "void main() { not compiled }", scale); }},
        {"cut-spirv", [&] { return pipeline_from(gpu, code.substr(0, code.size() - 24), scale); }},
        {"no-entry", [&] { return pipeline_from(gpu, code, scale, "other"); }},
        {"other-layout", [&] { return pipeline_from(gpu, read_file(shader("gather")), scale); }},
        {"stale-buffer",
         [&] {
             VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, 16,
                                     VK_BUFFER_USAGE_TRANSFER_DST_BIT};
             VkBuffer buffer;
             VK(vkCreateBuffer(gpu.device, &info, nullptr, &buffer));
             vkDestroyBuffer(gpu.device, buffer, nullptr);
             return vkBindBufferMemory(gpu.device, buffer, words.memory, 0);
         }},
        {"stale-commands",
         [&] {
             VkCommandBuffer commands = gpu.begin();
             vkFreeCommandBuffers(gpu.device, gpu.command_pool, 1, &commands);
             return vkEndCommandBuffer(commands);
         }},
        {"null-pointer", [&] { return vkCreateFence(gpu.device, nullptr, nullptr, nullptr); }},
        {"null-pipeline",
         [&] {
             return recorded(gpu, [](VkCommandBuffer commands) {
                 vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, {});
             });
         }},
        {"past-the-end",
         [&] {
             return recorded(gpu,
                             [&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, words.handle, 32, 64, 0); });
         }},
        {"unended", [&] { return gpu.submit(gpu.begin()); }},
        {"no-set",
         [&] {
             return recorded(gpu, [&](VkCommandBuffer commands) {
                 vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, scale.handle);
                 vkCmdDispatch(commands, 1, 1, 1);
             });
         }},
        {"unwritten", [&] { return dispatch(gpu.set(scale, {words}), 1); }},
        {"many-groups", [&] { return dispatch(gpu.set(scale, {words, words}), 1 << 20); }},
        {"many-indirect-groups",
         [&] {
             return recorded(gpu, [&](VkCommandBuffer commands) {
                 Gpu::bind(commands, scale, gpu.set(scale, {words, words}));
                 vkCmdDispatchIndirect(commands, gpu.holding(Words{1, 1, ~0u}).handle, 0);
             });
         }},
        {"too-much-memory",
         [&] {
             VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, 1ull << 50, 0};
             VkDeviceMemory memory;
             return vkAllocateMemory(gpu.device, &info, nullptr, &memory);
         }},
        {"lacking-feature",
         [&] {
             VkPhysicalDeviceVulkan12Features features{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
             features.timelineSemaphore = features.samplerFilterMinmax = true;
             VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features};
             VkDevice device;
             return vkCreateDevice(gpu.card, &info, nullptr, &device);
         }},
        {"draw", [&] { return recorded(gpu, [](VkCommandBuffer commands) { vkCmdDraw(commands, 3, 1, 0, 0); }); }},
        {"no-texel",
         [&] {
             VkBufferViewCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, words.handle,
                                         VK_FORMAT_R32G32B32_UINT, 56, VK_WHOLE_SIZE};
             VkBufferView view = gpu.create(vkCreateBufferView, vkDestroyBufferView, info);
             info.range = 0;
             return vkCreateBufferView(gpu.device, &info, nullptr, &view);
         }},
        {"racing-texels",
         [&] {
             Pipeline shift = gpu.pipeline(shader("shift"), {VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER});
             VkBufferView texels = gpu.create(vkCreateBufferView, vkDestroyBufferView,
                                              {VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO, nullptr, 0, words.handle,
                                               VK_FORMAT_R8G8_UINT, 0, VK_WHOLE_SIZE});
             return recorded(gpu, [&](VkCommandBuffer commands) {
                 Gpu::bind(commands, shift, gpu.set(shift, {texels})), vkCmdDispatch(commands, 2, 1, 1);
             });
         }},
        {"no-barrier-for-the-grid",
         [&] {
             return recorded(gpu, [&](VkCommandBuffer commands) {
                 vkCmdFillBuffer(commands, words.handle, 0, 12, 1);
                 Gpu::bind(commands, scale, gpu.set(scale, {gpu.buffer(16), gpu.buffer(16)}));
                 vkCmdDispatchIndirect(commands, words.handle, 0);
             });
         }},
        {"leak",
         [&] {
             VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, 1000, 0};
             VkDeviceMemory memory;
             return vkAllocateMemory(gpu.device, &info, nullptr, &memory);
         }},
        {"no-barrier",
         [&] {
             return recorded(gpu, [&](VkCommandBuffer commands) {
                 vkCmdFillBuffer(commands, words.handle, 0, 64, 1);
                 Gpu::bind(commands, scale, gpu.set(scale, {words, gpu.buffer(64)}));
                 vkCmdDispatch(commands, 1, 1, 1);
             });
         }},
    };
    std::printf("%d\n", cases.at(argv[2])());
}
