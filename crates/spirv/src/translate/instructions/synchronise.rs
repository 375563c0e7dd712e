//! Barriers and fences.

use rspirv::spirv::{MemorySemantics, Op as SpirvOp, Scope as SpirvScope};
use warploom_ir::op::{Collective, MemoryOp, Op, Order, Scope};

use crate::binary::{Id, Instruction};
use crate::error::{OrInvalid, Result, unsupported};
use crate::translate::Translator;

impl Translator<'_> {
    pub(super) fn scope(&self, id: Id) -> Result<SpirvScope> {
        SpirvScope::from_u32(self.number(id)? as u32).or_invalid("its scope is unknown")
    }

    /// Those that are not constant are taken to be the strongest.
    pub(super) fn ordering(&self, scope: Id, semantics: Id) -> (Order, Scope) {
        let semantics = self.semantics(semantics);
        let orders = [
            (MemorySemantics::SEQUENTIALLY_CONSISTENT, Order::Sequential),
            (MemorySemantics::ACQUIRE_RELEASE, Order::AcquireRelease),
            (MemorySemantics::ACQUIRE, Order::Acquire),
            (MemorySemantics::RELEASE, Order::Release),
        ];
        let order =
            orders.into_iter().find(|&(flag, _)| semantics.contains(flag)).map_or(Order::Relaxed, |(_, order)| order);
        let scope = match self.scope(scope) {
            Ok(SpirvScope::Workgroup | SpirvScope::Subgroup | SpirvScope::Invocation) => Scope::Block,
            Ok(SpirvScope::Device | SpirvScope::QueueFamily) => Scope::Device,
            _ => Scope::System,
        };
        (order, scope)
    }

    fn semantics(&self, id: Id) -> MemorySemantics {
        self.number(id).map_or(MemorySemantics::all(), |bits| MemorySemantics::from_bits_retain(bits as u32))
    }

    pub(super) fn synchronise(&mut self, i: Instruction, following: &[Instruction]) -> Result {
        let is_barrier = i.op == SpirvOp::ControlBarrier;
        let [scope, semantics] = Instruction { operands: i.from(is_barrier.into()), ..i }.take()?;
        let (order, scope) = self.ordering(scope, semantics);
        let in_device =
            MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY | MemorySemantics::CROSS_WORKGROUP_MEMORY;
        let scope = if self.semantics(semantics).intersects(in_device) { scope } else { Scope::Block };
        // A workgroup's barrier orders all that its own threads can see.
        let is_passed_over =
            |op| matches!(op, SpirvOp::Line | SpirvOp::NoLine | SpirvOp::ExtInst | SpirvOp::MemoryBarrier);
        let next = following.iter().take(16).find(|it| !is_passed_over(it.op));
        let is_covered = is_barrier || next.is_some_and(|it| it.op == SpirvOp::ControlBarrier);
        if order != Order::Relaxed && (scope > Scope::Block || !is_covered) {
            self.e.op(Op::Memory(MemoryOp::Fence(Order::AcquireRelease, scope)), &[], &[]);
        }
        match is_barrier.then(|| self.scope(i.operands[0])).transpose()? {
            Some(SpirvScope::Workgroup) => self.barrier(),
            Some(SpirvScope::Subgroup) => _ = self.e.op(Op::Collective(Collective::Sync), &[self.active_lanes()], &[]),
            Some(scope) => return unsupported(format!("a barrier for the scope {scope:?}")),
            None => {}
        }
        Ok(())
    }
}
