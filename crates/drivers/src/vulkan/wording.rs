//! A shader author's words for what findings speak of.

use warploom_check::Words;

pub const OF_FINDINGS: Words = Words {
    barrier: "barrier()",
    warp_barrier: "subgroupBarrier()",
    fence: "memoryBarrier()",
    fill: "vkCmdFillBuffer",
    launch_status: "the call's result",
    unordered: "that nothing orders it with",
    order_commands: "put a pipeline barrier between the two, or a semaphore if they are in different queues",
    reach_host_data: "a mapping's address is not the shader's; pass what vkGetBufferDeviceAddress gives",
};
