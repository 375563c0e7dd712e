//! Helper lanes, and fragments that are discarded.

use rspirv::spirv::Op;
use warploom_ir::op::{Access, Comparison, IntOp, MemoryOp, Op as IrOp, Special};
use warploom_ir::stage::{HELPER_REGISTER, Interpolation, Slot, Stage};
use warploom_ir::{Class, Flow, Space, Type, Value};

use crate::binary::Instruction;
use crate::emit::edge;
use crate::error::{OrInvalid, Result, require};
use crate::translate::Translator;
use crate::translate::pointer::Pointer;

const FLAG: Access = Access::plain(Space::Local, Type::U32, 0);

#[derive(Clone, Copy, Default)]
pub struct Fragment {
    /// The address of a local word that is 1 in a helper lane, and else 0.
    helper: Option<Value>,
    kills: bool,
    demotes: bool,
}

impl Translator<'_> {
    pub(in crate::translate) fn require_fragment(&self) -> Result {
        let is_fragment = self.packet.as_ref().is_some_and(|packet| packet.stage == Stage::Fragment);
        require(is_fragment, "it is only for a fragment shader")
    }

    pub(super) fn begin_fragment(&mut self) -> Result {
        let (e, helper) = (self.e, self.stack_space("helper".into(), 4, 4));
        let is_helper =
            e.compare_to(Comparison::Eq, Type::U32, self.read_row(Slot::SampleMask, Interpolation::Flat)?, 0);
        let name = IrOp::Name(e.builder().register(HELPER_REGISTER.into()));
        e.op(name, &[is_helper], &[]);
        e.op(IrOp::Memory(MemoryOp::Store(FLAG)), &[helper, e.select(is_helper, e.word(1), e.word(0))], &[]);
        self.packet()?.fragment.helper = Some(helper);
        Ok(())
    }

    /// `written` is the shader's own mask of samples.
    pub(super) fn end_fragment(&mut self, written: Option<Value>) -> Result {
        let (e, Fragment { kills, demotes, .. }) = (self.e, self.packet()?.fragment);
        let Some(kept) = written.or((kills || demotes).then(|| e.word(u32::MAX))) else { return Ok(()) };
        let kept = self.is_helper().filter(|_| demotes).map_or(kept, |is_helper| e.select(is_helper, e.word(0), kept));
        self.write_row(Slot::SampleMask, kept)
    }

    pub(super) fn helper_variable(&mut self, i: Instruction) -> Result<Pointer> {
        let helper = self.packet()?.fragment.helper.or_invalid("only a fragment shader has helper lanes")?;
        require(self.pointee(i.ty)?.size == 4, "a built-in has the wrong type")?;
        self.new_pointer(i.ty, helper, 4)
    }

    /// `None` outside a fragment shader.
    fn is_helper(&self) -> Option<Value> {
        let (e, helper) = (self.e, self.packet.as_ref()?.fragment.helper?);
        let flag = e.op(IrOp::Memory(MemoryOp::Load(FLAG)), &[helper], &[Class::Word])[0];
        Some(e.compare_to(Comparison::Ne, Type::U32, flag, 0))
    }

    /// For what changes memory. A helper lane gets zeros for results.
    pub(in crate::translate) fn unless_helper(
        &self,
        results: &[Class],
        act: impl FnOnce() -> Vec<Value>,
    ) -> Vec<Value> {
        match self.is_helper() {
            Some(is_helper) => self.e.either(self.e.not(is_helper), act, || self.e.zeros(results)),
            None => act(),
        }
    }

    /// Ends the block.
    pub(in crate::translate) fn kill(&mut self) -> Result {
        self.require_fragment()?;
        self.packet()?.fragment.kills = true;
        self.write_row(Slot::SampleMask, self.e.word(0))?;
        self.e.builder().terminate(Flow::Return, &[], &[]);
        Ok(())
    }

    pub(in crate::translate) fn helper_operation(&mut self, i: Instruction) -> Result {
        self.require_fragment()?;
        if i.op == Op::IsHelperInvocationEXT {
            return self.define_numbers(i, Type::Pred, self.is_helper());
        }
        let (e, fragment) = (self.e, &mut self.packet()?.fragment);
        fragment.demotes = true;
        fragment.helper.inspect(|&helper| _ = e.op(IrOp::Memory(MemoryOp::Store(FLAG)), &[helper, e.word(1)], &[]));
        // A quad that is demoted as one has nothing left to help.
        let (team, (spent, _), (helping, _)) = (self.team(), e.block(&[]), e.block(&[]));
        let first = e.int_by(IntOp::And, Type::U32, e.special(Special::LaneId), !3);
        let quad = e.int_by(IntOp::And, team.ty, e.int(IntOp::ShiftRight, team.ty, &[team.members, first]), 15);
        e.branch(e.compare_to(Comparison::Eq, team.ty, quad, 15), edge(spent, &[]), edge(helping, &[]));
        e.switch_to(spent);
        self.kill()?;
        e.switch_to(helping);
        Ok(())
    }
}
