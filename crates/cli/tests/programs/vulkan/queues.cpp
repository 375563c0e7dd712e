// Fences, semaphores, events and timestamps.
#include <thread>

#include "cases.h"

const uint64_t FOREVER = UINT64_MAX, MOMENT = 1000;

// Work whose order shows: each step doubles four words and adds to them.
struct Steps {
    Gpu &gpu;
    Pipeline pipeline = gpu.pipeline(shader("scale"), {STORAGE, STORAGE}, {{{3, 2}}});
    Buffer words = gpu.buffer(16);
    VkDescriptorSet set = gpu.set(pipeline, {words, words});

    void add(VkCommandBuffer commands, uint32_t added) {
        Gpu::bind(commands, pipeline, set);
        Gpu::push(commands, pipeline, {added});
        vkCmdDispatch(commands, 1, 1, 1);
    }
    VkCommandBuffer adding(uint32_t added) {
        return gpu.record([&](VkCommandBuffer commands) { add(commands, added); });
    }
};

static VkFence fence(Gpu &gpu, VkFenceCreateFlags flags = 0) {
    return gpu.create(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr, flags});
}

static VkSemaphore semaphore(Gpu &gpu, VkSemaphoreType type) {
    VkSemaphoreTypeCreateInfo typed{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr, type};
    return gpu.create(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &typed});
}

static VkQueue second_queue(Gpu &gpu) {
    VkQueue queue;
    vkGetDeviceQueue(gpu.device, gpu.family, 1, &queue);
    return queue;
}

static void fences_are_waited_for_singly_or_together(Gpu &gpu) {
    Steps steps{gpu};
    VkFence both[] = {fence(gpu), fence(gpu, VK_FENCE_CREATE_SIGNALED_BIT)};
    EXPECT(vkGetFenceStatus(gpu.device, both[0]) == VK_NOT_READY);
    EXPECT(vkWaitForFences(gpu.device, 2, both, false, 0) == VK_SUCCESS);
    EXPECT(vkWaitForFences(gpu.device, 2, both, true, MOMENT) == VK_TIMEOUT);
    VK(gpu.submit(steps.adding(1), both[0]));
    VK(vkWaitForFences(gpu.device, 2, both, true, FOREVER));
    EXPECT(steps.words.as()[0] == 1);

    VK(vkResetFences(gpu.device, 2, both));
    EXPECT(vkWaitForFences(gpu.device, 2, both, false, 0) == VK_TIMEOUT);
    VK(gpu.submit(steps.adding(5), both[1]));
    while (vkGetFenceStatus(gpu.device, both[1]) == VK_NOT_READY) {
    }
    EXPECT(steps.words.as()[0] == 7);
}

static void a_binary_semaphore_orders_two_queues_again_and_again(Gpu &gpu) {
    Steps steps{gpu};
    VkSemaphore there = semaphore(gpu, VK_SEMAPHORE_TYPE_BINARY), back = semaphore(gpu, VK_SEMAPHORE_TYPE_BINARY);
    VkCommandBuffer one = steps.adding(1), none = steps.adding(0);
    VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    for (uint32_t round = 0; round < 3; round++) {
        VkSubmitInfo first{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, round > 0, &back, &all, 1, &one, 1, &there};
        VkSubmitInfo second{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 1, &there, &all, 1, &none, 1, &back};
        VK(vkQueueSubmit(gpu.queue, 1, &first, {}));
        VK(vkQueueSubmit(second_queue(gpu), 1, &second, {}));
    }
    VK(vkDeviceWaitIdle(gpu.device));
    EXPECT(steps.words.as()[3] == 0b101010);
}

static void a_timeline_is_waited_for_before_it_is_signalled(Gpu &gpu) {
    Steps steps{gpu};
    VkSemaphore timeline = semaphore(gpu, VK_SEMAPHORE_TYPE_TIMELINE);
    VkSemaphoreSubmitInfo wait{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, timeline, 2,
                               VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT},
        signal = wait;
    signal.value = 9;
    VkCommandBufferSubmitInfo last{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, steps.adding(100)};
    VkSubmitInfo2 later{VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, 1, &wait, 1, &last, 1, &signal};
    VK(vkQueueSubmit2(gpu.queue, 1, &later, {}));

    uint64_t values[] = {1, 3, 9}, now;
    VkTimelineSemaphoreSubmitInfo timed{
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 1, &values[0], 1, &values[1]};
    VkCommandBuffer first = steps.adding(1);
    VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo earlier{VK_STRUCTURE_TYPE_SUBMIT_INFO, &timed, 1, &timeline, &all, 1, &first, 1, &timeline};
    VK(vkQueueSubmit(second_queue(gpu), 1, &earlier, {}));

    VkSemaphoreWaitInfo end{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline, &values[2]};
    EXPECT(vkWaitSemaphores(gpu.device, &end, MOMENT) == VK_TIMEOUT);
    VK(vkGetSemaphoreCounterValue(gpu.device, timeline, &now));
    EXPECT(now == 0);
    std::thread other([&] {
        steps.words.as()[0] = 10;
        VkSemaphoreSignalInfo start{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, timeline, 1};
        VK(vkSignalSemaphore(gpu.device, &start));
    });
    // The validation layer of 1.3.239 loses a signal that comes while another thread waits.
    if (std::getenv("VK_INSTANCE_LAYERS")) other.join();
    VK(vkWaitSemaphores(gpu.device, &end, FOREVER));
    if (other.joinable()) other.join();
    VK(vkGetSemaphoreCounterValue(gpu.device, timeline, &now));
    EXPECT(now == 9 && steps.words.as()[0] == 142);
}

static void events_pass_between_the_host_and_a_queue(Gpu &gpu) {
    Steps steps{gpu};
    auto event = [&] { return gpu.create(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO}); };
    VkEvent from_host = event(), between = event();
    VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    VkMemoryBarrier written{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
                            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    EXPECT(vkGetEventStatus(gpu.device, from_host) == VK_EVENT_RESET);
    VK(vkSetEvent(gpu.device, from_host));
    gpu.run([&](VkCommandBuffer commands) {
        vkCmdWaitEvents(commands, 1, &from_host, VK_PIPELINE_STAGE_HOST_BIT, compute, 0, nullptr, 0, nullptr, 0,
                        nullptr);
        steps.add(commands, 1);
        vkCmdSetEvent(commands, between, compute);
        vkCmdWaitEvents(commands, 1, &between, compute, compute, 1, &written, 0, nullptr, 0, nullptr);
        steps.add(commands, 3);
        Gpu::barrier(commands);
        vkCmdResetEvent(commands, from_host, compute);
    });
    EXPECT(steps.words.as()[0] == 5);
    EXPECT(vkGetEventStatus(gpu.device, from_host) == VK_EVENT_RESET &&
           vkGetEventStatus(gpu.device, between) == VK_EVENT_SET);
}

static void timestamps_enclose_the_work(Gpu &gpu) {
    Steps steps{gpu};
    VkQueryPool pool = gpu.create(vkCreateQueryPool, vkDestroyQueryPool,
                                  {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 3});
    Buffer copied = gpu.buffer(16);
    VkQueryResultFlags waited = VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT;
    VK(gpu.submit(gpu.record([&](VkCommandBuffer commands) {
        vkCmdResetQueryPool(commands, pool, 0, 3);
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
        steps.add(commands, 1);
        vkCmdWriteTimestamp2(commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, pool, 1);
        vkCmdCopyQueryPoolResults(commands, pool, 0, 2, copied.handle, 0, 8, waited);
    })));
    std::vector<uint64_t> times(2);
    VK(vkGetQueryPoolResults(gpu.device, pool, 0, 2, 16, times.data(), 8, waited));
    VK(vkQueueWaitIdle(gpu.queue));
    EXPECT(times[0] < times[1] && times == first<uint64_t>(2, copied));

    vkResetQueryPool(gpu.device, pool, 0, 1);
    Words short_times(4, 77);
    EXPECT(vkGetQueryPoolResults(gpu.device, pool, 0, 2, 16, short_times.data(), 8,
                                 VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) == VK_NOT_READY);
    EXPECT((short_times == Words{77, 0, uint32_t(times[1]), 1}));
}

int main(int, char **argv) {
    return run_cases(argv,
                     {
                         fences_are_waited_for_singly_or_together,
                         a_binary_semaphore_orders_two_queues_again_and_again,
                         a_timeline_is_waited_for_before_it_is_signalled,
                         events_pass_between_the_host_and_a_queue,
                         timestamps_enclose_the_work,
                     },
                     {false, false, 2});
}
