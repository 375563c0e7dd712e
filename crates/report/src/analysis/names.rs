//! What parts and states are called.

use warploom_timing::profile::{Part, State};

pub fn part_name(part: Part) -> &'static str {
    match part {
        Part::Issue => "instruction issue",
        Part::Fp32 => "the FP32 cores",
        Part::Fp64 => "the FP64 cores",
        Part::Integer => "the integer pipes",
        Part::Special => "the special-function units",
        Part::Matrix => "the tensor cores",
        Part::Attributes => "the attribute units",
        Part::Barriers => "the barrier units",
        Part::SharedMemory => "shared memory",
        Part::L1 => "the L1 cache",
        Part::Texture => "the texture units",
        Part::Constants => "the constant cache",
        Part::Crossbar => "the interconnect",
        Part::L2 => "the L2 cache",
        Part::Atomics => "one line's atomic unit",
        Part::Dram => "DRAM",
        Part::Pcie => "PCIe",
        Part::BlockScheduler => "the block scheduler",
    }
}

pub fn is_compute(part: Part) -> bool {
    matches!(
        part,
        Part::Issue
            | Part::Fp32
            | Part::Fp64
            | Part::Integer
            | Part::Special
            | Part::Matrix
            | Part::Attributes
            | Part::Barriers
            | Part::BlockScheduler
    )
}

/// What a warp in that state waits for.
pub fn state_name(state: State) -> &'static str {
    match state {
        State::Selected => "nothing (running)",
        State::NotSelected => "their turn",
        State::Wait => "arithmetic results",
        State::ShortScoreboard => "shared memory or special functions",
        State::LongScoreboard => "global loads",
        State::MathPipeThrottle => "a busy arithmetic pipe",
        State::MioThrottle => "the shared-memory queue",
        State::LgThrottle => "the global-memory queue",
        State::TexThrottle => "the texture queue",
        State::DispatchStall => "dispatch",
        State::Barrier => "barriers",
        State::Membar => "fences",
        State::BranchResolving => "branches",
        State::NoInstruction => "instruction fetch",
        State::ImcMiss => "constants",
        State::Sleeping => "the end of a sleep",
        State::Drain => "their last accesses",
        State::Misc => "printf or malloc",
    }
}

/// The same for a graphics stage, which has no shared memory.
pub fn shader_state_name(state: State) -> &'static str {
    match state {
        State::ShortScoreboard => "attributes or special functions",
        State::LongScoreboard => "textures or buffers",
        State::MioThrottle => "the attribute queue",
        state => state_name(state),
    }
}
