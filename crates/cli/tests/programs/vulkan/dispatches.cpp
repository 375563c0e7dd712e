// Dispatches, and each way to give them their descriptors.
#include "cases.h"

static void constants_are_taken_as_they_stand(Gpu &gpu) {
    Pipeline tripled = gpu.pipeline(shader("scale"), {STORAGE, STORAGE}, {{{3, 3}}});
    Buffer words = gpu.holding(counting(8));
    VkDescriptorSet set = gpu.set(tripled, {words, words});
    VkCommandBuffer inner = gpu.record(
        [&](VkCommandBuffer commands) {
            Gpu::bind(commands, tripled, set);
            Gpu::push(commands, tripled, {1});
            vkCmdDispatch(commands, 2, 1, 1);
            Gpu::barrier(commands);
            Gpu::push(commands, tripled, {10});
            vkCmdDispatch(commands, 1, 1, 1);
            Gpu::barrier(commands);
            vkCmdDispatch(commands, 5, 0, 1);
        },
        VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    VkCommandBuffer outer = gpu.record([&](VkCommandBuffer commands) { vkCmdExecuteCommands(commands, 1, &inner); });
    for (int round = 0; round < 2; round++) VK(gpu.submit(outer));
    VK(vkDeviceWaitIdle(gpu.device));
    EXPECT((first(8, words) == Words{130, 211, 292, 373, 40, 49, 58, 67}));
}

static void a_grid_comes_from_memory_or_starts_later(Gpu &gpu) {
    Pipeline scale = gpu.pipeline(shader("scale"), {STORAGE, STORAGE}, {{}, VK_PIPELINE_CREATE_DISPATCH_BASE_BIT});
    Buffer seed = gpu.holding(Words{1, 0, 0, 0}), grid = gpu.buffer(32), source = gpu.buffer(64),
           target = gpu.buffer(64);
    gpu.run([&](VkCommandBuffer commands) {
        Gpu::bind(commands, scale, gpu.set(scale, {seed, grid}));
        Gpu::push(commands, scale, {1});
        vkCmdDispatch(commands, 1, 1, 1);
        Gpu::barrier(commands);
        Gpu::bind(commands, scale, gpu.set(scale, {source, target}));
        vkCmdDispatchIndirect(commands, grid.handle, 0);
        vkCmdDispatchIndirect(commands, grid.handle, 16);
        Gpu::push(commands, scale, {7});
        vkCmdDispatchBase(commands, 3, 0, 0, 1, 1, 1);
    });
    EXPECT((first(16, target) == Words{1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 7, 7, 7, 7}));
}

static void dynamic_offsets_move_their_buffers(Gpu &gpu) {
    VkDescriptorType dynamic = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
    Pipeline scale = gpu.pipeline(shader("scale"), {dynamic, dynamic});
    Buffer words = gpu.holding(counting(16));
    gpu.run([&](VkCommandBuffer commands) {
        Gpu::bind(commands, scale, gpu.set(scale, {{words, 16, 16}, {words, 0, 16}}), {32, 16});
        Gpu::push(commands, scale, {0});
        vkCmdDispatch(commands, 1, 1, 1);
    });
    EXPECT((first(9, words) == Words{0, 1, 2, 3, 12, 13, 14, 15, 8}));
}

static VkDescriptorUpdateTemplate for_two_buffers(Gpu &gpu, const Pipeline &pipeline,
                                                  VkDescriptorUpdateTemplateType type) {
    VkDescriptorUpdateTemplateEntry entries[2];
    for (uint32_t i = 0; i < 2; i++) entries[i] = {i, 0, 1, STORAGE, i * sizeof(Resource), 0};
    return gpu.create(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
                      {VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, nullptr, 0, 2, entries, type,
                       pipeline.set_layout, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout, 0});
}

static void descriptors_are_pushed_copied_and_written_by_templates(Gpu &gpu) {
    auto push = PFN_vkCmdPushDescriptorSetKHR(vkGetDeviceProcAddr(gpu.device, "vkCmdPushDescriptorSetKHR"));
    auto push_by = PFN_vkCmdPushDescriptorSetWithTemplateKHR(
        vkGetDeviceProcAddr(gpu.device, "vkCmdPushDescriptorSetWithTemplateKHR"));
    Pipeline plain = gpu.pipeline(shader("scale"), {STORAGE, STORAGE});
    Pipeline pushed = gpu.pipeline(shader("scale"), {STORAGE, STORAGE},
                                   {{}, 0, VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR});
    Buffer a = gpu.holding(counting(4)), b = gpu.buffer(16), c = gpu.buffer(16), d = gpu.buffer(16);
    std::vector<Resource> a_to_b{a, b}, b_to_c{b, c};
    VkDescriptorSet written = gpu.set(plain, {}), copied = gpu.set(plain, {});
    vkUpdateDescriptorSetWithTemplate(gpu.device, written,
                                      for_two_buffers(gpu, plain, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET),
                                      a_to_b.data());
    // It runs on into the second binding.
    VkCopyDescriptorSet copy{VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, written, 0, 0, copied, 0, 0, 2};
    vkUpdateDescriptorSets(gpu.device, 0, nullptr, 1, &copy);
    gpu.run([&](VkCommandBuffer commands) {
        auto step = [&] { vkCmdDispatch(commands, 1, 1, 1), Gpu::barrier(commands); };
        Gpu::bind(commands, plain, copied);
        Gpu::push(commands, plain, {10});
        step();
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pushed.handle);
        Gpu::push(commands, pushed, {10});
        push_by(commands, for_two_buffers(gpu, pushed, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR),
                pushed.layout, 0, b_to_c.data());
        step();
        // The source stays as it was pushed.
        std::vector<Resource> a_to_d{a, d};
        push(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pushed.layout, 0, 1, &Gpu::writes(pushed, {}, a_to_d)[1]);
        step();
    });
    EXPECT(first(4, b) == counting(4, 10) && first(4, c) == counting(4, 20) && first(4, d) == counting(4, 20));
}

// They take more than a chip's 4 KiB of parameters.
static void a_shader_has_hundreds_of_buffers_and_an_inline_block(Gpu &gpu) {
    const uint32_t count = 300;
    Pipeline gather = gpu.pipeline(shader("gather"), {STORAGE, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, STORAGE},
                                   {{}, 0, 0, {1, 16, count}});
    Buffer source = gpu.holding(counting(4 * count)), target = gpu.buffer(4 * count);
    VkDescriptorSet set = gpu.set(gather, {target});
    std::vector<VkDescriptorBufferInfo> parts;
    for (uint32_t i = 0; i < count; i++) parts.push_back({source.handle, 16 * i, 4});
    uint32_t words[] = {1000, 0};
    VkWriteDescriptorSetInlineUniformBlock block{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK, nullptr,
                                                 8, words};
    VkWriteDescriptorSet writes[] = {
        {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, &block, set, 1, 4, 8, gather.types[1]},
        {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, 2, 0, count, STORAGE, nullptr, parts.data()},
    };
    vkUpdateDescriptorSets(gpu.device, 2, writes, 0, nullptr);
    gpu.run([&](VkCommandBuffer commands) {
        Gpu::bind(commands, gather, set);
        vkCmdDispatch(commands, count, 1, 1);
    });
    for (uint32_t i = 0; i < count; i++) EXPECT(target.as()[i] == 1000 + 4 * i);
}

static void buffers_are_filled_updated_and_copied_in_every_kind_of_memory(Gpu &gpu) {
    Buffer local = gpu.buffer(32, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), near = gpu.buffer(32);
    Buffer far = gpu.buffer(32, MAPPED | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    Pipeline scale = gpu.pipeline(shader("scale"), {STORAGE, STORAGE});
    gpu.run([&](VkCommandBuffer commands) {
        vkCmdFillBuffer(commands, local.handle, 8, VK_WHOLE_SIZE, 9);
        vkCmdUpdateBuffer(commands, local.handle, 0, 8, Words{5, 6}.data());
        Gpu::barrier(commands);
        VkBufferCopy halves[] = {{0, 16, 16}, {16, 0, 16}};
        vkCmdCopyBuffer(commands, local.handle, near.handle, 2, halves);
        Gpu::barrier(commands);
        VkBufferCopy2 most{VK_STRUCTURE_TYPE_BUFFER_COPY_2, nullptr, 8, 4, 24};
        VkCopyBufferInfo2 info{VK_STRUCTURE_TYPE_COPY_BUFFER_INFO_2, nullptr, near.handle, far.handle, 1, &most};
        vkCmdCopyBuffer2(commands, &info);
        Gpu::barrier(commands);
        Gpu::bind(commands, scale, gpu.set(scale, {far, far}));
        Gpu::push(commands, scale, {100});
        vkCmdDispatch(commands, 1, 1, 1);
    });
    EXPECT((first(8, far) == Words{100, 109, 109, 105, 6, 9, 9, 0}));
}

static void caches_and_private_data_keep_what_they_should(Gpu &gpu) {
    VkPipelineCache cache =
        gpu.create(vkCreatePipelineCache, vkDestroyPipelineCache, {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO});
    VkPipelineCacheHeaderVersionOne header;
    size_t size = sizeof header - 1;
    EXPECT(vkGetPipelineCacheData(gpu.device, cache, &size, &header) == VK_INCOMPLETE && size == 0);
    VK(vkGetPipelineCacheData(gpu.device, cache, &(size = sizeof header), &header));
    EXPECT(header.headerSize == 32 &&
           std::memcmp(header.pipelineCacheUUID, gpu.properties.pipelineCacheUUID, VK_UUID_SIZE) == 0);

    VkPrivateDataSlot slot = gpu.create(vkCreatePrivateDataSlot, vkDestroyPrivateDataSlot,
                                        {VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO});
    uint64_t own, other;
    VK(vkSetPrivateData(gpu.device, VK_OBJECT_TYPE_PIPELINE_CACHE, uint64_t(cache), slot, 42));
    vkGetPrivateData(gpu.device, VK_OBJECT_TYPE_PIPELINE_CACHE, uint64_t(cache), slot, &own);
    vkGetPrivateData(gpu.device, VK_OBJECT_TYPE_COMMAND_POOL, uint64_t(gpu.command_pool), slot, &other);
    EXPECT(own == 42 && other == 0);
}

int main(int, char **argv) {
    return run_cases(argv, {
                               constants_are_taken_as_they_stand,
                               a_grid_comes_from_memory_or_starts_later,
                               dynamic_offsets_move_their_buffers,
                               descriptors_are_pushed_copied_and_written_by_templates,
                               a_shader_has_hundreds_of_buffers_and_an_inline_block,
                               buffers_are_filled_updated_and_copied_in_every_kind_of_memory,
                               caches_and_private_data_keep_what_they_should,
                           });
}
