//! Runs compiled code on a block, and gives its warps back to the engine if it has to.

mod assist;
mod rows;

use std::cell::UnsafeCell;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use warploom_ir::Value;

use crate::Program;
use crate::layout::{Common, WarpHead};
use crate::site::{Place, Reason, Site};
use assist::{Assistant, Interruption};

/// What compiled code needs of the interpreter. Warps are numbered within their block.
///
/// # Safety
/// The pointers that it gives must be as each function says, and stay so while the launch runs unless it says otherwise.
pub unsafe trait Engine {
    /// The code has gone on along a row of the grid to this block.
    fn follow_to(&mut self, x: u32);

    /// The interpreter's row for one of the kernel's values.
    fn row(&mut self, warp: u32, value: Value) -> *mut u8;

    /// The same, for the warp that has just had `perform`.
    fn result_row(&mut self, value: Value) -> *mut u8;

    /// Executes an instruction on those rows. Says whether it has read what a loop might be waiting for, or `None` after a fault.
    fn perform(&mut self, warp: u32, place: Place, lanes: u32) -> Option<bool>;

    /// Memory around the address that a lane has just accessed, which the same instruction may access throughout.
    fn window(&mut self, warp: u32, place: Place, lane: u32) -> Option<Found>;

    /// Room for the kernel's own variables in all lanes, interleaved by word. It holds until the next `perform`.
    fn stack(&mut self, warp: u32) -> *mut u8;

    /// A warp has jumped back so often in its turn, or has polled. The count is updated.
    fn advise(&mut self, warp: u32, jumps: &mut i32, is_alone: bool) -> Advice;
}

/// A range of addresses that starts at a multiple of 32, and the host's memory behind it.
pub struct Found {
    pub start: u64,
    pub size: u64,
    pub host: *mut u8,
    /// The one that was asked about.
    pub address: u64,
    /// Any global or generic access may use it.
    pub is_global: bool,
}

pub enum Advice {
    GoOn,
    EndTurn,
    /// The lanes seem to be waiting for others.
    StepAside,
}

/// How a round ends, in which each warp has had a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Done,
    /// Some warps have used up their turn.
    Working,
    /// The interpreter must take the block over, and finish the round.
    Left,
    /// The engine has met a fault.
    Failed,
}

/// A warp as the interpreter is to take it over.
pub struct WarpState {
    pub stage: Stage,
    pub live: u32,
    /// The first is the one that ran last.
    pub groups: Vec<(Place, u32)>,
    /// Those back in its present turn.
    pub jumps: i32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// It has not begun, and the rest of its state says nothing.
    Fresh,
    Exited,
    Ready,
    HadTurn,
    AtBarrier,
    /// Its first group is to let the others pass.
    SteppingAside,
}

#[repr(C, align(64))]
struct Line([u8; 64]);

/// The state of one resident block, which is used again for the next.
pub struct Block {
    program: Arc<Program>,
    /// The common area, the warps' areas, and one that ends a sweep.
    lines: Box<[UnsafeCell<Line>]>,
    /// The warps that sit out sweeps at the barrier, with where they will resume.
    parked: Vec<(u32, *const u8)>,
    interruption: Interruption,
    has_stack: bool,
}

// SAFETY: its pointers are into its own memory and program, or are set anew on each use.
unsafe impl Send for Block {}

impl Block {
    pub fn new(program: Arc<Program>, has_stack: bool, engine: &mut dyn Engine) -> Self {
        let bytes = program.common_bytes + (program.warps + 1) * program.warp_bytes;
        let lines = (0..bytes / size_of::<Line>()).map(|_| UnsafeCell::new(Line([0; 64]))).collect();
        let mut block = Self { program, lines, parked: Vec::new(), interruption: Interruption::default(), has_stack };
        let (common, warps) = (block.common(), block.program.warps as u32);
        // SAFETY: the areas were just made to the program's sizes.
        unsafe {
            (&raw mut (*common).assist).write(assist::assist);
            (*common).first_warp = block.warp(0);
            (*block.warp(warps)).resume = block.entry(block.program.entries.end_of_sweep);
            block.preset(engine);
        }
        block
    }

    fn common(&self) -> *mut Common {
        UnsafeCell::raw_get(self.lines.as_ptr()).cast()
    }

    fn warp(&self, index: u32) -> *mut WarpHead {
        self.common().wrapping_byte_add(self.program.common_bytes + index as usize * self.program.warp_bytes).cast()
    }

    fn entry(&self, offset: usize) -> *const u8 {
        self.program.code.as_ptr().wrapping_add(offset)
    }

    /// Takes up a block of the grid.
    #[inline]
    pub fn start(&mut self, id: [u32; 3], engine: &mut dyn Engine) {
        self.parked.clear();
        // SAFETY: these are its own areas.
        unsafe {
            ((*self.common()).block, (*self.common()).last_in_row) = (id.map(u64::from), 0);
            for index in 0..self.program.warps as u32 {
                let warp = &mut *self.warp(index);
                (warp.resume, warp.withheld) = (self.entry(self.program.entries.start), 0);
                if self.has_stack {
                    warp.stack = engine.stack(index);
                }
            }
        }
    }

    /// Lets the next round take up so many more blocks of the row, each when the one before is done. The kernel has no loop.
    #[inline]
    pub fn allow_following(&mut self, blocks: u32) {
        // SAFETY: it is its own area.
        unsafe { (*self.common()).last_in_row = (*self.common()).block[0] + u64::from(blocks) };
    }

    /// Its place in its row of the grid.
    #[inline]
    pub fn x(&self) -> u32 {
        // SAFETY: it is its own area.
        unsafe { (*self.common()).block[0] as u32 }
    }

    /// Runs each warp until it exits or has had its turn.
    ///
    /// # Safety
    /// `shared` must be the block's shared memory, of the size that was compiled for, and the same each time.
    #[inline]
    pub unsafe fn round(&mut self, shared: *mut u8, engine: &mut dyn Engine) -> Ending {
        loop {
            self.interruption = Interruption::default();
            let (common, entry, is_last_sweep) = (self.common(), self.entry(0), !self.parked.is_empty());
            let mut assistant = Assistant { block: self, engine };
            // SAFETY: the code starts with a C function of the common area, whose pointers are set here and in `new`.
            unsafe {
                ((*common).shared, (*common).is_last_sweep) = (shared, is_last_sweep.into());
                (*common).assistant = (&raw mut assistant).cast();
                std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut Common)>(entry)(common);
            }
            match self.interruption {
                Interruption { ending: Some(ending), .. } => return ending,
                Interruption { had_turn: 1.., .. } => {
                    self.park();
                    return Ending::Working;
                }
                _ if !is_last_sweep => return Ending::Done,
                _ => self.unpark(),
            }
        }
    }

    fn park(&mut self) {
        let (skip, had_turn) = (self.entry(self.program.entries.skip), self.interruption.had_turn);
        for index in (0..self.program.warps as u32).filter(|index| had_turn >> index & 1 == 0) {
            // SAFETY: it is one of its own areas.
            let resume = std::mem::replace(unsafe { &mut (*self.warp(index)).resume }, skip);
            self.parked.extend((resume != skip).then_some((index, resume)));
        }
    }

    fn unpark(&mut self) {
        for (index, resume) in std::mem::take(&mut self.parked) {
            // SAFETY: it is one of its own areas.
            unsafe { (*self.warp(index)).resume = resume };
        }
    }

    /// After a round that has not ended the block: writes a warp's values to the interpreter's rows, and says where it is.
    pub fn hand_over(&self, index: u32, engine: &mut dyn Engine) -> WarpState {
        // SAFETY: it is one of its own areas.
        let (warp, entries) = (unsafe { &*self.warp(index) }, self.program.entries);
        let Interruption { left_by, had_turn, steps_aside, .. } = self.interruption;
        let bare = |stage| WarpState { stage, live: 0, groups: Vec::new(), jumps: 0 };
        let site = self.program.sites.get(warp.site as usize);
        let stage = match left_by {
            Some(last) if last == index && steps_aside => Stage::SteppingAside,
            Some(last) if last == index => Stage::Ready,
            _ if self.parked.iter().any(|&(parked, _)| parked == index) => Stage::AtBarrier,
            _ if warp.resume == self.entry(entries.skip) => return bare(Stage::Exited),
            _ if warp.resume == self.entry(entries.start) => return bare(Stage::Fresh),
            _ if had_turn >> index & 1 != 0 => Stage::HadTurn,
            // Those that come later in the sweep have passed the barrier that they last came to.
            Some(last) if last > index => Stage::AtBarrier,
            _ => Stage::Ready,
        };
        let Some(Site::Snapshot { groups, live, reason }) = site else {
            unreachable!("a warp gives way at a snapshot")
        };
        debug_assert!(stage != Stage::AtBarrier || *reason == Reason::Barrier);
        let present = groups.iter().map(|group| (group, self.scalar(index, group.lanes) as u32)).filter(|it| it.1 != 0);
        let groups = present.map(|(group, lanes)| {
            for (value, form) in &group.values {
                // SAFETY: the engine vouches for the row, which is of the value's class.
                unsafe { self.write_row(index, form, engine.row(index, *value), lanes) };
            }
            (group.place, lanes)
        });
        let jumps = self.program.turn - warp.budget - warp.withheld;
        WarpState { stage, live: self.scalar(index, *live) as u32, groups: groups.collect(), jumps }
    }
}

/// All that decides what the warps do next, given the memory that they read.
impl Hash for Block {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // SAFETY: these are its own areas, and no code is running on them.
        state.write(unsafe {
            std::slice::from_raw_parts(self.warp(0).cast(), self.program.warps * self.program.warp_bytes)
        });
    }
}
