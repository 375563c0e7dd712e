//! What findings call the things that each API has its own name for.

pub struct Words {
    pub barrier: &'static str,
    pub warp_barrier: &'static str,
    pub fence: &'static str,
    /// The call that clears memory.
    pub fill: &'static str,
    /// What tells a program that a launch was refused.
    pub launch_status: &'static str,
    /// Follows a noun, such as "a kernel", that is not ordered with the command at hand.
    pub unordered: &'static str,
    /// The cure for a race between commands.
    pub order_commands: &'static str,
    /// The cure for a pointer into the host's own memory.
    pub reach_host_data: &'static str,
}

impl Words {
    pub const CUDA: Self = Self {
        barrier: "__syncthreads()",
        warp_barrier: "__syncwarp()",
        fence: "__threadfence()",
        fill: "cudaMemset",
        launch_status: "cudaGetLastError() after a launch",
        unordered: "in another stream",
        order_commands: "put both in one stream, or order them with an event, or in a graph with an edge",
        reach_host_data: "give the kernel a copy in device memory, or allocate with cudaMallocManaged or cudaMallocHost",
    };
}
