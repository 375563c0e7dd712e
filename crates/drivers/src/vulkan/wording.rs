//! The checker speaks of CUDA. These are a shader author's words for the same things.

use crate::checking::Phrases;

pub const OF_FINDINGS: Phrases = &[
    ("__syncthreads()", "barrier()"),
    ("__syncwarp()", "subgroupBarrier()"),
    ("__threadfence()", "memoryBarrier()"),
    ("cudaMemset", "vkCmdFillBuffer"),
    ("cudaGetLastError() after a launch", "the call's result"),
    (" in another stream", " that nothing orders it with"),
    (
        "put both in one stream, or order them with an event, or in a graph with an edge",
        "put a pipeline barrier between the two, or a semaphore if they are in different queues",
    ),
    (
        "give the kernel a copy in device memory, or allocate with cudaMallocManaged or cudaMallocHost",
        "a mapping's address is not the shader's; pass what vkGetBufferDeviceAddress gives",
    ),
];
