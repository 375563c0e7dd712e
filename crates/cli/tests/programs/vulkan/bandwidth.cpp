// Prints the gigabytes a second at which a shader copies within each kind of memory, by timestamps.
#include "cases.h"

int main(int, char **argv) {
    shader_folder = argv[1];
    Gpu gpu;
    const uint32_t bytes = 4 << 20;
    Pipeline stream = gpu.pipeline(shader("stream"), {STORAGE, STORAGE});
    VkQueryPool pool = gpu.create(vkCreateQueryPool, vkDestroyQueryPool,
                                  {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 2});
    for (VkMemoryPropertyFlags kind :
         {+VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, int(MAPPED), +VK_MEMORY_PROPERTY_HOST_CACHED_BIT}) {
        gpu.run([&](VkCommandBuffer commands) {
            vkCmdResetQueryPool(commands, pool, 0, 2);
            Gpu::bind(commands, stream, gpu.set(stream, {gpu.buffer(bytes, kind), gpu.buffer(bytes, kind)}));
            vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
            vkCmdDispatch(commands, bytes / 16 / 256, 1, 1);
            vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 1);
        });
        uint64_t times[2];
        VK(vkGetQueryPoolResults(gpu.device, pool, 0, 2, sizeof times, times, 8, VK_QUERY_RESULT_64_BIT));
        std::printf("%.1f\n", 2.0 * bytes / ((times[1] - times[0]) * gpu.properties.limits.timestampPeriod));
    }
}
