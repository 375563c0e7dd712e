//! The memory that compiled code works in: a common area for its block, and then an area for each warp.

use std::mem::offset_of;

use crate::LANES;

/// The furthest apart that neighbouring lanes' addresses may be, if one check is to serve them all.
pub const LONGEST_STRIDE: u32 = 256;
/// The most bytes that a lane moves in one access.
pub const LARGEST_ACCESS: u32 = 32;
pub const MOST_RESULTS: usize = 8;
/// So that an offset into a window, and what strays a little from it, fit 32 bits.
pub const LARGEST_WINDOW: u64 = 1 << 30;
pub const ROW_BYTES: i32 = size_of::<Row>() as i32;

/// Room for any value of all lanes.
pub type Row = [u64; LANES];

/// The start of the common area. Windows follow it, then constants and temporaries.
#[repr(C, align(64))]
pub struct Common {
    /// The vector registers, while the engine assists.
    pub saved: [[u8; 32]; 16],
    /// Each lane's distance from a pointer, for a gather or a scatter.
    pub offsets: [u32; LANES],
    /// The operands of a call, or what a scatter stores.
    pub staging: [Row; 4],
    pub results: [Row; MOST_RESULTS],
    /// Stands in for the memory of an access that the engine has made itself.
    pub bounce: [u8; LANES * (LONGEST_STRIDE + LARGEST_ACCESS) as usize],
    pub assist: unsafe extern "C" fn(*mut Common) -> Verdict,
    pub assistant: *mut (),
    pub shared: *mut u8,
    pub first_warp: *mut WarpHead,
    /// The one that asks for assistance.
    pub warp: *mut WarpHead,
    /// The assistant's answer for an access.
    pub located: *mut u8,
    pub block: [u64; 3],
    /// The code goes on by itself to the following blocks of a row, as far as this one.
    pub last_in_row: u64,
    pub site: u32,
    /// Some warp has come to the barrier in this sweep over the warps.
    pub has_arrival: u32,
    /// The sweep ends the call, whatever becomes of the barrier.
    pub is_last_sweep: u32,
    /// A load that was made ahead of its place has faulted.
    pub has_fault_ahead: u32,
}

/// The start of a warp's area. The values that outlast a turn follow it.
#[repr(C)]
pub struct WarpHead {
    /// The code that runs on its next turn.
    pub resume: *const u8,
    /// Local memory, interleaved by lane.
    pub stack: *mut u8,
    /// Where it last gave way.
    pub site: u32,
    /// The jumps back that are left before the engine is asked.
    pub budget: i32,
    /// What was taken from that, so that the engine is asked at the next one.
    pub withheld: i32,
    /// Counts stores to global memory, so that a warp that makes them never repeats a state.
    pub effects: u32,
}

/// Valid memory that one access tries first. It takes addresses below `start + room`.
#[repr(C)]
pub struct Window {
    pub start: u64,
    pub room: u64,
    pub host: *mut u8,
}

/// What the code does after assistance.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Verdict {
    GoOn,
    /// The next warp has its turn.
    GiveWay,
    /// The call ends.
    Leave,
}

pub const OFFSETS: i32 = offset_of!(Common, offsets) as i32;
pub const STAGING: i32 = offset_of!(Common, staging) as i32;
pub const RESULTS: i32 = offset_of!(Common, results) as i32;
pub const FAULT_AHEAD: i32 = offset_of!(Common, has_fault_ahead) as i32;
/// Where a store of bytes or halves has them side by side.
pub const PACKED: i32 = STAGING + ROW_BYTES;
pub const STACK: i32 = offset_of!(WarpHead, stack) as i32;
pub const WINDOW_START: i32 = offset_of!(Window, start) as i32;
pub const WINDOW_ROOM: i32 = offset_of!(Window, room) as i32;
pub const WINDOW_HOST: i32 = offset_of!(Window, host) as i32;

/// Where a window lies in the common area.
pub const fn window_at(index: usize) -> i32 {
    (size_of::<Common>() + index * size_of::<Window>()) as i32
}

/// Where a variable is kept while it is in no register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Home {
    pub is_per_warp: bool,
    pub offset: i32,
}
