//! The memory that each instruction touches.

use smallvec::{SmallVec, smallvec};
use warploom_engine::matrix::LINE_BYTES;
use warploom_engine::observe::Moment;
use warploom_ir::op::{Access, CachePolicy, MatrixOp, MbarrierAction, MemoryOp, Op, Order, Scope};
use warploom_ir::{Function, Instruction, Space, Value};

use super::flow::Uses;
use crate::shadow::Manner;

const MBARRIER_BYTES: u64 = 8;

#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub space: Space,
    pub(crate) address: Value,
    pub(crate) offset: u64,
    /// The most, if `asked` says how many.
    pub(crate) bytes: u64,
    pub(crate) asked: Option<Value>,
    pub(crate) align: u64,
    /// Those that give an address, if they are active.
    pub lanes: u64,
    pub(crate) manner: Manner,
    /// What was there matters.
    pub(crate) reads: bool,
    pub(crate) order: Order,
    pub(crate) scope: Scope,
    /// What it reads goes into a comparison, as a flag's value does.
    pub(crate) is_tested: bool,
    /// Its address comes from a descriptor, which `address` leads to.
    pub(crate) is_described: bool,
}

impl Touch {
    pub fn writes(&self) -> bool {
        self.manner.writes()
    }

    pub fn reads(&self) -> bool {
        self.reads
    }

    /// One lane's address, and how many bytes.
    pub fn extent(&self, at: &Moment, lane: u32) -> (u64, u64) {
        let bytes = self.asked.map_or(self.bytes, |asked| at.value(asked, lane).min(self.bytes));
        (at.value(self.address, lane).wrapping_add(self.offset), bytes)
    }

    pub(super) fn weak(space: Space, address: Value, bytes: u64, writes: bool) -> Self {
        let manner = Manner::READ.with(Manner::WRITE, writes);
        let (order, scope) = (Order::Weak, Scope::Block);
        Self {
            space,
            address,
            offset: 0,
            bytes,
            asked: None,
            align: bytes,
            lanes: u64::MAX,
            manner,
            reads: !writes,
            order,
            scope,
            is_tested: false,
            is_described: false,
        }
    }

    pub(super) fn ordered(self, order: Order, scope: Scope) -> Self {
        Self { order, scope, manner: self.manner.with(Manner::strong(scope), order != Order::Weak), ..self }
    }

    fn of_access(access: Access, address: Value, bytes: usize, writes: bool) -> Self {
        let touch = Self::weak(access.space, address, bytes as u64, writes).ordered(access.order, access.scope);
        Self {
            offset: i64::from(access.offset) as u64,
            manner: touch.manner.with(Manner::VOLATILE, access.volatile),
            ..touch
        }
    }

    fn of_mbarrier(space: Space, address: Value, order: Order) -> Self {
        let touch = Self::weak(space, address, MBARRIER_BYTES, order != Order::Acquire);
        Self { reads: order != Order::Weak, ..touch.ordered(order, Scope::Cluster) }
    }
}

/// A copy's source comes first.
pub(super) fn touches(
    instruction: &Instruction,
    function: &Function,
    block: usize,
    uses: &Uses,
) -> SmallVec<[Touch; 1]> {
    let Instruction { op, args, results, .. } = instruction;
    let any = |flags: &[bool]| results.iter().any(|result| flags[result.index()]);
    let (is_tested, polls) = (any(&uses.is_tested), any(&uses.ends_loop));
    let tested = |touch: Touch| Touch {
        is_tested,
        manner: touch.manner.with(Manner::POLLS, polls && uses.is_in_loop(block)),
        ..touch
    };
    let limited = |touch: Touch, size: Value| match function.constant(size) {
        Some(bytes) => Touch { bytes: bytes.min(touch.bytes), ..touch },
        None => Touch { asked: Some(size), ..touch },
    };
    match *op {
        // The program does not know of packets, and each lane keeps to its own words in one.
        Op::Memory(MemoryOp::Load(access) | MemoryOp::Store(access)) if access.cache == CachePolicy::Packet => {
            smallvec![]
        }
        Op::Memory(MemoryOp::Load(access)) => {
            let touch = Touch::of_access(access, args[0], access.ty.bytes() as usize * results.len(), false);
            smallvec![match access.order {
                // The swap finds out whether the guess was stale.
                Order::Weak if any(&uses.is_guess) => Touch { manner: Manner::strong(Scope::System), ..touch },
                Order::Weak => touch,
                // Being volatile does not make an update atomic.
                _ if access.volatile && !is_tested && uses.is_updated((args[0], access.offset), results) => {
                    Touch { manner: Manner::VOLATILE, ..touch }
                }
                _ => {
                    let trusts = Manner::TRUSTS_WARP.with(Manner::TRUSTS_BLOCK, !is_tested);
                    let touch = tested(touch);
                    let is_waiting = touch.manner.has(Manner::POLLS)
                        || (polls && function.blocks[block].terminator.edges.is_empty());
                    Touch { manner: touch.manner.with(trusts, access.volatile && !is_waiting), ..touch }
                }
            }]
        }
        Op::Memory(MemoryOp::Store(access)) => {
            smallvec![Touch::of_access(access, args[0], access.ty.bytes() as usize * (args.len() - 1), true)]
        }
        Op::Memory(op @ (MemoryOp::Atomic(_, access) | MemoryOp::Atomic128(_, access))) => {
            let bytes = if matches!(op, MemoryOp::Atomic(..)) { access.ty.bytes() as usize } else { 16 };
            let order = if access.order == Order::Weak { Order::Relaxed } else { access.order };
            smallvec![tested(Touch {
                reads: true,
                ..Touch::of_access(Access { order, ..access }, args[0], bytes, true)
            })]
        }
        Op::Memory(MemoryOp::AsyncCopy { bytes }) => smallvec![
            limited(Touch::weak(Space::Global, args[1], bytes.into(), false), args[2]),
            Touch::weak(Space::Shared, args[0], bytes.into(), true),
        ],
        // The rest of a bulk copy is known only as it starts.
        Op::Memory(MemoryOp::BulkCopy(copy)) if copy.signals() && !copy.multicast => {
            smallvec![Touch::of_mbarrier(copy.to, args[copy.signal_place()], Order::Relaxed)]
        }
        Op::Matrix(op @ (MatrixOp::Load { space, .. } | MatrixOp::Store { space, .. })) => {
            let touch = Touch::weak(space, args[0], LINE_BYTES, matches!(op, MatrixOp::Store { .. }));
            smallvec![Touch { lanes: (1 << (8 * (results.len() + args.len() - 1))) - 1, ..touch }]
        }
        Op::MemoryBarrier(op) => {
            let order = match op.action {
                MbarrierAction::PendingCount | MbarrierAction::Invalidate => return smallvec![],
                MbarrierAction::Init => Order::Weak,
                MbarrierAction::ExpectBytes | MbarrierAction::CompleteBytes => Order::Relaxed,
                MbarrierAction::Arrive { .. } | MbarrierAction::ArriveAfterCopies { .. } => Order::Release,
                MbarrierAction::TestState | MbarrierAction::TestParity => Order::Acquire,
            };
            smallvec![Touch::of_mbarrier(op.space, args[0], order)]
        }
        _ => smallvec![],
    }
}
