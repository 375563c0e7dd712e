//! A kernel as the interpreter runs it: steps whose operands are rows of lanes.

use warploom_ir::op::{Access, Op};
use warploom_ir::{Class, FunctionId, Location, SourcePosition};

use rustc_hash::FxHashMap;

use crate::execute::TransferFn;
use crate::stepping::Site;
use crate::vector::RowFn;

/// Where a row lives, which follows from how many threads share its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub(crate) enum Bank {
    /// One call of one warp.
    Frame,
    /// Filled when the kernel is compiled.
    Constant,
    /// Computed once for a launch.
    Launch,
    /// Computed once for each block.
    Block,
    /// Computed once for each warp of a block, and used by that warp of every block.
    Thread,
}

pub(crate) const BANKS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operand {
    pub offset: u32,
    pub bank: Bank,
    pub class: Class,
}

/// A copy between registers, as target and source.
pub(crate) type Move = (Operand, Operand);

/// The tag is a byte of its own, which is quicker to test than one that is folded into a field.
#[repr(u8)]
pub(crate) enum Step {
    /// An arithmetic operation that has a vector form. Unused arguments repeat the first.
    Row {
        out: Operand,
        args: [Operand; 3],
        run: RowFn,
    },
    Transfer(Box<Transfer>),
    /// Lanes whose predicate, flipped by the bits of `invert`, is set go to `target`. A jump has a constant one.
    Branch {
        predicate: Operand,
        invert: u64,
        target: u32,
    },
    /// A barrier for the whole block.
    Sync {
        barrier: u8,
    },
    /// Whatever has no step of its own.
    General(Box<General>),
    Switch {
        index: Operand,
        targets: Box<[u32]>,
    },
    Return(Box<[Operand]>),
    Exit,
    /// Ends the launch. With a message, it stands for a function that could not be translated.
    Trap(Option<Box<str>>),
}

pub(crate) struct General {
    pub op: Op,
    pub args: Vec<Operand>,
    pub results: Vec<Operand>,
}

/// A load or a store.
pub(crate) struct Transfer {
    pub access: Access,
    pub store: bool,
    /// It is a store that may reach global memory.
    pub writes_global: bool,
    pub address: Operand,
    /// The first `count` are used.
    pub elements: [Operand; 8],
    pub count: u8,
    /// Moves a whole row when all its addresses lie in one window.
    pub by_row: TransferFn,
    /// Which of the worker's windows to try first.
    pub window: u8,
}

/// A function's place in the code.
pub(crate) struct Routine {
    pub name: String,
    pub start: u32,
    pub frame_bytes: u32,
    /// `None` for a function that could not be translated, which takes any call.
    pub params: Option<Vec<Operand>>,
    pub positions: Vec<SourcePosition>,
    pub language: warploom_ir::Language,
    /// Each value's row.
    pub operands: Vec<Option<Operand>>,
    /// For each block, the first step of each instruction and of its terminator.
    pub first_steps: Vec<Vec<u32>>,
    /// The steps of the instructions that have moved to a prologue, by block and place.
    pub hoisted_steps: FxHashMap<(usize, usize), u32>,
}

/// The steps that fill one bank, which end in `Exit`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Prologue {
    pub start: u32,
    pub bytes: u32,
}

#[derive(Default)]
pub(crate) struct Code {
    pub steps: Vec<Step>,
    /// For each step, its routine and where it came from.
    pub origins: Vec<(u32, Location)>,
    /// Empty unless the code was compiled for stepping.
    pub sites: Vec<Site>,
    /// The kernel's own is the first.
    pub routines: Vec<Routine>,
    pub routine_of: FxHashMap<FunctionId, u32>,
    pub constants: crate::rows::Rows,
    pub launch: Prologue,
    pub block: Prologue,
    pub thread: Prologue,
    /// Some step reads memory in a way that could wait for another block.
    pub polls: bool,
    /// The steps of each loop that only a change of memory can end.
    pub waits: Vec<std::ops::Range<u32>>,
    /// Some step can run more than once in a thread, so the code's length says nothing of its time.
    pub loops: bool,
    /// Some step reads the words that a driver gives a cooperative launch.
    pub reads_environment: bool,
}

impl Code {
    /// The site of the instruction that a step belongs to. A function that could not be translated has none, and gets
    /// that of the code before it.
    pub fn site_of(&self, step: u32) -> u32 {
        self.sites.partition_point(|site| site.step <= step).saturating_sub(1) as u32
    }
}
