//! Loads, stores, atomics, copies, address conversion and the stack.

use crate::{Space, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryOp {
    /// `(address) -> 1, 2, 4 or 8 consecutive elements`, aligned as a whole. 128 bits are two `U64`s.
    Load(Access),
    /// `(address, elements…)`
    Store(Access),
    /// `(address, operand) -> old value`, or with no result. `CompareExchange` takes `(address, expected, new)`.
    Atomic(AtomicOp, Access),
    /// `Exchange` or `CompareExchange` on 128 bits, each value being two `Wide`s, the lower first.
    Atomic128(AtomicOp, Access),
    /// `()`
    Fence(Order, Scope),
    /// `(shared address, global address, source bytes: Word)`: copies that many bytes and fills up to `bytes` with zeros.
    AsyncCopy {
        bytes: u8,
    },
    BulkCopy(BulkCopy),
    /// `()`: closes the thread's group of asynchronous copies.
    CommitCopies {
        bulk: bool,
    },
    /// `()`: waits until at most `pending` groups are unfinished.
    WaitCopies {
        bulk: bool,
        pending: u32,
    },
}

/// `(to, from, what the form names…)`, then the address of an mbarrier if it `signals`, then a mask of the cluster's blocks
/// if it is a `multicast`. Addresses and sizes are multiples of 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BulkCopy {
    pub to: Space,
    pub from: Space,
    pub form: BulkForm,
    /// Elements are combined into the destination.
    pub reduce: Option<AtomicOp>,
    /// Each block of the mask gets the data and the signal, at the same offsets.
    pub multicast: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BulkForm {
    /// `bytes: Word`. The type is that of a reduction.
    Bytes(Type),
    /// A box of a tensor, by so many coordinates. Its global end is the generic address of a [`crate::TensorMap`].
    Tile(u8),
    /// As `Tile`, for a column of pixels. All coordinates but the first and the last follow again, as offsets.
    Pixels(u8),
}

impl BulkCopy {
    /// Whether an mbarrier in the destination's space is told of the bytes. Otherwise the thread waits for its group.
    pub fn signals(&self) -> bool {
        self.to != Space::Global
    }

    /// The place of the mbarrier among the arguments.
    pub fn signal_place(&self) -> usize {
        2 + usize::from(match self.form {
            BulkForm::Bytes(_) => 1,
            BulkForm::Tile(rank) => rank,
            BulkForm::Pixels(rank) => 2 * rank - 2,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    /// Of one element.
    pub ty: Type,
    /// Added to the address.
    pub offset: i32,
    pub order: Order,
    pub scope: Scope,
    pub cache: CachePolicy,
    /// The program said no more than `volatile`, which it may not mean as synchronisation.
    pub volatile: bool,
}

impl Access {
    pub const fn plain(space: Space, ty: Type, offset: i32) -> Self {
        Self {
            space,
            ty,
            offset,
            order: Order::Weak,
            scope: Scope::Device,
            cache: CachePolicy::Default,
            volatile: false,
        }
    }

    /// A load that goes past every cache is there to see other threads' writes.
    pub fn order_in_effect(self) -> Order {
        if self.cache == CachePolicy::Uncached && self.order == Order::Weak { Order::Relaxed } else { self.order }
    }

    /// Blocks publish a flag and a value in one access of several elements, and count on its being whole.
    pub fn must_be_whole(self, elements: usize) -> bool {
        let is_coherent = self.order_in_effect() != Order::Weak || self.cache == CachePolicy::SecondLevel;
        is_coherent && elements > 1 && matches!(self.space, Space::Generic | Space::Global)
    }
}

/// A volatile access is `Relaxed` at `System` scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Order {
    Weak,
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    Block,
    Cluster,
    Device,
    System,
}

/// A hint that changes no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CachePolicy {
    Default,
    /// It is in a graphics stage's [packet](crate::stage), which a chip keeps to itself.
    Packet,
    /// Nothing writes the data during the launch.
    ReadOnly,
    /// Goes past the first-level cache.
    SecondLevel,
    Streaming,
    Uncached,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOp {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
    /// `0 if old >= operand else old + 1`
    Increment,
    /// `operand if old == 0 or old > operand else old - 1`
    Decrement,
    Exchange,
    CompareExchange,
}

/// Pure operations on addresses. An offset within a space may be of either class, as argument or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressOp {
    /// `(address in the space) -> generic address`
    ToGeneric(Space),
    /// `(generic address) -> address in the space`
    FromGeneric(Space),
    /// `(generic address) -> Pred`
    IsIn(Space),
    /// `(address, rank: Word) -> the same place in that block of the cluster`, in `Cluster` or `Generic` space.
    MapToBlock(Space),
    /// `(address) -> Word`: the rank of the block that holds it, in `Cluster` or `Generic` space.
    BlockRank(Space),
}

/// Dynamic allocation on the thread's stack. A return frees what the call allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StackOp {
    /// `(size) -> local address`
    Allocate { align: u32 },
    /// `() -> mark`
    Save,
    /// `(mark)`
    Restore,
}
