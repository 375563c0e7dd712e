//! What an instruction does to the SM beyond taking a turn in a pipe.

use warploom_chip::Chip;
use warploom_chip::timing::Keeps;
use warploom_ir::op::{self, AtomicOp, CachePolicy, ImageOp, MatrixOp, MemoryOp, Op, Order, Scope};
use warploom_ir::{Function, Instruction, Space};
use warploom_lower::Kind;

use super::Work;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Compute,
    Shuffle,
    Branch,
    Barrier,
    Shared(Access),
    /// Global, local or generic: each lane's address says which.
    Global(Access),
    /// With the offset in the thread's spill area.
    Spill(Access, u32),
    Constant,
    /// A shader's input or output, which stays on the chip.
    Attribute(Access),
    Texture(Direction),
    /// An operation on a barrier object.
    Signal,
    Product(Work),
    BulkCopy,
    /// Says whether it reaches beyond the SM.
    Fence(bool),
    Commit(Background),
    /// Until at most so many groups are unfinished.
    Wait(Background, u32),
    Sleep,
    Service,
}

/// Work that goes on while its warp does, and is waited for in groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Background {
    Copies,
    BulkCopies,
    Products,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Load,
    /// A load into shared memory, which no register waits for.
    Copy,
    Store,
    Atomic,
    /// An atomic whose result is not used.
    Reduction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Access {
    pub direction: Direction,
    /// For each lane.
    pub bytes: u8,
    /// The L1 may answer it, if it goes to global memory.
    pub cached: bool,
    /// Nothing writes what it loads.
    pub read_only: bool,
    /// For an atomic: it adds integers, so the compiler can sum the lanes first when all have one address.
    pub sums: bool,
    pub float: bool,
    /// For an atomic on shared memory: lanes that name one word count as one.
    pub merges: bool,
    /// For an atomic on shared memory: the chip has no instruction for it.
    pub loops: bool,
    /// The lanes that give an address, from the first.
    pub lanes: u8,
}

impl Access {
    fn new(direction: Direction, bytes: u32, cached: bool) -> Self {
        Self {
            direction,
            bytes: bytes as u8,
            cached,
            read_only: false,
            sums: false,
            float: false,
            merges: false,
            loops: false,
            lanes: 64,
        }
    }
}

impl Action {
    /// `origin` is the IR instruction that the machine instruction stands for.
    pub fn of(kind: Kind, origin: Option<&Instruction>, body: &Function, chip: &Chip) -> Self {
        match (kind, origin) {
            (Kind::Shuffle, _) => Self::Shuffle,
            (Kind::Branch, _) => Self::Branch,
            (Kind::Spill { store, offset, words }, _) => {
                let direction = if store { Direction::Store } else { Direction::Load };
                Self::Spill(Access::new(direction, 4 * u32::from(words), true), offset)
            }
            (Kind::Effect, Some(origin)) => match origin.op {
                Op::Memory(op) => Self::of_memory(op, origin, body, chip),
                Op::Image(ImageOp::SurfaceStore(_) | ImageOp::TexelStore(_)) => Self::Texture(Direction::Store),
                Op::Image(ImageOp::SurfaceReduce(..)) => Self::Texture(Direction::Reduction),
                Op::Image(_) => Self::Texture(Direction::Load),
                Op::Matrix(op) => Self::of_matrix(op, origin, chip),
                Op::Barrier(_) => Self::Barrier,
                Op::MemoryBarrier(_) => Self::Signal,
                Op::Service(_) => Self::Service,
                Op::Sleep => Self::Sleep,
                _ => Self::Compute,
            },
            _ => Self::Compute,
        }
    }

    fn of_matrix(op: MatrixOp, origin: &Instruction, chip: &Chip) -> Self {
        let lines = |direction, fragments: usize| {
            Self::Shared(Access { lanes: 8 * fragments as u8, ..Access::new(direction, 16, false) })
        };
        match op {
            MatrixOp::Load { .. } => lines(Direction::Load, origin.results.len()),
            MatrixOp::Store { .. } => lines(Direction::Store, origin.args.len() - 1),
            MatrixOp::Commit => Self::Commit(Background::Products),
            MatrixOp::Wait { pending } => Self::Wait(Background::Products, pending),
            _ => Work::of(op, chip).map_or(Self::Compute, Self::Product),
        }
    }

    fn of_memory(op: MemoryOp, origin: &Instruction, body: &Function, chip: &Chip) -> Self {
        let (shared, keeps) = (&chip.timing.shared, chip.timing.l1.keeps);
        let atomic = if origin.results.is_empty() { Direction::Reduction } else { Direction::Atomic };
        let copies = |bulk| if bulk { Background::BulkCopies } else { Background::Copies };
        let is_attribute = matches!(op, MemoryOp::Load(it) | MemoryOp::Store(it) if it.cache == CachePolicy::Packet);
        let (space, access) = match op {
            MemoryOp::Load(access) => {
                let bytes = access.ty.bytes() * origin.results.len() as u32;
                let load = Access::new(Direction::Load, bytes, is_cached(access, keeps));
                (access.space, Access { read_only: access.cache == CachePolicy::ReadOnly, ..load })
            }
            MemoryOp::Store(access) => {
                (access.space, Access::new(Direction::Store, access.ty.bytes() * (origin.args.len() as u32 - 1), false))
            }
            MemoryOp::Atomic(op, access) => {
                let sums = op == AtomicOp::Add && !access.ty.is_float();
                let counts = sums && origin.results.is_empty() && body.constant(origin.args[1]) == Some(1);
                let (merges, loops) = (
                    counts && shared.merges_increments,
                    access.ty.is_float() || access.ty.bits() > 32 || !shared.native_atomics,
                );
                (
                    access.space,
                    Access {
                        sums,
                        float: access.ty.is_float(),
                        merges,
                        loops,
                        ..Access::new(atomic, access.ty.bytes(), false)
                    },
                )
            }
            MemoryOp::Atomic128(_, access) => (access.space, Access::new(atomic, 16, false)),
            // Only a copy of 16 bytes can go past the L1, and that is how compilers write it.
            MemoryOp::AsyncCopy { bytes } => {
                (Space::Global, Access::new(Direction::Copy, bytes.into(), bytes < 16 && keeps == Keeps::All))
            }
            MemoryOp::Fence(_, scope) => return Self::Fence(scope > Scope::Block),
            MemoryOp::BulkCopy(_) => return Self::BulkCopy,
            MemoryOp::CommitCopies { bulk } => return Self::Commit(copies(bulk)),
            MemoryOp::WaitCopies { bulk, pending } => return Self::Wait(copies(bulk), pending),
        };
        match space {
            _ if is_attribute => Self::Attribute(access),
            Space::Shared | Space::Cluster => Self::Shared(access),
            Space::Constant | Space::Param => Self::Constant,
            Space::Generic | Space::Global | Space::Local => Self::Global(access),
        }
    }
}

/// The L1s do not know of each other's stores, so a load that must see them goes past.
fn is_cached(load: op::Access, keeps: Keeps) -> bool {
    let may = load.order == Order::Weak || load.scope == Scope::Block;
    match load.cache {
        CachePolicy::ReadOnly => may && keeps != Keeps::None,
        CachePolicy::Default | CachePolicy::Streaming => may && keeps == Keeps::All,
        CachePolicy::SecondLevel | CachePolicy::Uncached | CachePolicy::Packet => false,
    }
}
