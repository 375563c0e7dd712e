//! Runs one warp at a time.

mod barrier;
mod call;
mod collective;
mod compiled;
mod general;
mod image;
mod interpreter;
mod matrix;
mod mbarrier;
mod memory;
mod observed;
mod registers;
mod service;
mod shuffle;
mod special;
mod warp;

pub(crate) use barrier::{ALL_BARRIERS, Arrival, BARRIERS, Tally};
pub(crate) use call::CALL_STACK_BYTES;
pub(crate) use compiled::Assisting;
pub(crate) use general::may_poll;
pub(crate) use interpreter::{Faulted, Stop};
pub use mbarrier::mbarrier_phase;
pub(crate) use memory::{MAX_STACK_BYTES, TransferFn, updater};
pub(crate) use registers::Registers;
pub(crate) use shuffle::source_lane;
pub(crate) use warp::{Group, TURN, Wait, Warp};

use crate::FaultKind;
use crate::code::{Bank, Step};
use crate::image::Texels;
use crate::rows::Rows;
use crate::run::Run;
use memory::Windows;
use observed::Observation;

/// One host thread's share of a launch.
pub(crate) struct Core<'a> {
    pub run: &'a Run<'a>,
    /// The block whose warps run now.
    pub block: BlockView,
    pub stepping: Stepping,
    observation: Option<Box<Observation<'a>>>,
    steps: &'a [Step],
    registers: Registers,
    windows: Windows,
    /// The `Launch` bank, then each warp's `Thread` bank.
    hoisted: Rows,
    matrices: matrix::Scratch,
    images: Option<Box<image::Scratch>>,
}

/// What whoever steps a launch tells the core, and learns from it. All is empty in a launch that just runs.
#[derive(Default)]
pub(crate) struct Stepping {
    /// For each step, whether a warp pauses ahead of it.
    pub pauses: Box<[bool]>,
    /// The step at which the warp has paused already.
    pub pass: Option<u32>,
    /// What the clocks read, in place of the host's time.
    pub cycle: Option<u64>,
    /// The addresses that the last texture or surface operation touched.
    pub texels: Option<Texels>,
    pub journal: Option<crate::stepping::Journal>,
    /// The bulk copies of the last steps, if it is left to the stepper to tell their mbarriers.
    pub bulk_copies: Option<Vec<crate::bulk::Plan>>,
}

#[derive(Clone, Copy)]
pub(crate) struct BlockView {
    pub id: [u32; 3],
    /// Where it runs, if anyone has decided that.
    pub sm: Option<u32>,
    /// Its cluster's number among those that are resident.
    pub cluster: u32,
    /// Within its cluster.
    pub rank: u32,
    /// The shared memory of the cluster's blocks, one after another.
    pub cluster_shared: *mut u8,
    /// The `Block` bank.
    pub rows: *mut u8,
}

/// A fault as the step that meets it sees it. The scheduler adds where that was.
#[derive(Debug)]
pub(crate) struct Trouble {
    pub kind: FaultKind,
    pub lane: u32,
    pub cause: String,
}

pub(crate) type Outcome<T = ()> = Result<T, Box<Trouble>>;

#[cold]
fn trouble<T>(kind: FaultKind, lane: u32, cause: String) -> Outcome<T> {
    Err(Box::new(Trouble { kind, lane, cause }))
}

/// The lanes that a mask names, lowest first.
#[inline(always)]
pub fn each(mut mask: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lane = mask.trailing_zeros();
        mask &= mask.wrapping_sub(1);
        (lane < 64).then_some(lane)
    })
}

/// A mask of the first `count` lanes, from 1 to 64.
pub(crate) fn first_lanes(count: u32) -> u64 {
    u64::MAX >> (64 - count)
}

impl<'a> Core<'a> {
    pub fn new(run: &'a Run<'a>) -> Outcome<Self> {
        let code = &run.kernel.code;
        let hoisted = Rows::new((code.launch.bytes + code.thread.bytes * run.row_sets * run.warps_per_block) as usize);
        let block = BlockView {
            id: [0; 3],
            sm: None,
            cluster: 0,
            rank: 0,
            cluster_shared: std::ptr::null_mut(),
            rows: std::ptr::null_mut(),
        };
        let mut core = Self {
            run,
            block,
            stepping: Stepping::default(),
            observation: None,
            steps: &code.steps,
            registers: Registers::default(),
            windows: Windows::new(run),
            hoisted,
            matrices: matrix::Scratch::default(),
            images: None,
        };
        core.registers.set_bank(Bank::Constant, code.constants.as_ptr().cast_mut(), 0);
        core.registers.set_bank(Bank::Launch, core.hoisted.as_mut_ptr(), 0);
        core.run_prologue(code.launch, &mut Warp::default())?;
        for index in 0..run.warps_per_block {
            core.enter_warp(index);
            core.run_prologue(code.thread, &mut Warp::new(index))?;
        }
        Ok(core)
    }

    /// Makes a block the current one.
    ///
    /// # Safety
    /// Until the next call, the view's memory must be the core's to use, and as large as the launch needs.
    #[inline]
    pub unsafe fn enter_block(&mut self, block: BlockView) {
        self.block = block;
        self.registers.set_bank(Bank::Block, block.rows, 0);
        self.windows.set_shared(self.shared_of(block.rank), self.run.shared_bytes);
    }

    /// Computes what all warps of the current block share.
    pub fn start_block(&mut self, any_warp: &mut Warp) -> Outcome {
        self.run_prologue(self.run.kernel.code.block, any_warp)
    }

    #[inline]
    fn enter_warp(&mut self, index: u32) {
        let code = &self.run.kernel.code;
        let offset = code.launch.bytes + code.thread.bytes * self.run.row_sets * index;
        self.registers.set_bank(
            Bank::Thread,
            self.hoisted.as_mut_ptr().wrapping_add(offset as usize),
            code.thread.bytes,
        );
    }

    pub fn shared_of(&self, rank: u32) -> *mut u8 {
        self.block.cluster_shared.wrapping_add(rank as usize * self.run.shared_bytes as usize)
    }
}
