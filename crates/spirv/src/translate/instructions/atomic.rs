//! Atomics.

use rspirv::spirv::Op;
use warploom_ir::op::{Access, AtomicOp, Comparison, IntOp, MemoryOp, Order};
use warploom_ir::{Space, Type};

use crate::binary::Instruction;
use crate::emit::{signed, unsigned};
use crate::error::{OrInvalid, Result, require, unsupported};
use crate::translate::Translator;
use crate::translate::access::Run;

impl Translator<'_> {
    pub(super) fn atomic(&mut self, i: Instruction) -> Result {
        use Op::*;
        let (e, [pointer, scope, semantics]) = (self.e, i.take()?);
        let (pointer, (order, scope)) = (self.pointer(pointer)?, self.ordering(scope, semantics));
        let ty = pointer
            .pointee
            .number()
            .filter(|_| pointer.pointee.scalars == 1)
            .or_invalid("it needs a pointer to a scalar")?;
        if ty.bits() < 32 || matches!(pointer.space, Space::Local | Space::Param | Space::Constant) {
            return unsupported("an atomic on fewer than 32 bits, or on a thread's own memory,");
        }
        let is_arithmetic_of_floats = matches!(i.op, AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT);
        require(
            matches!(i.op, AtomicLoad | AtomicStore | AtomicExchange) || is_arithmetic_of_floats == ty.is_float(),
            "it is for another type",
        )?;
        let mut operand = |place| Ok(self.data_of(i.operand(place)?, &pointer.pointee)?[0]);
        let (bits, constant) = (unsigned(ty.bits()), |bits| vec![e.constant(ty.class(), bits)]);
        let (op, operands) = match i.op {
            AtomicLoad => (None, Vec::new()),
            AtomicStore => (None, vec![operand(3)?]),
            AtomicFlagClear => (None, constant(0)),
            AtomicFlagTestAndSet => (Some(AtomicOp::Exchange), constant(1)),
            AtomicIIncrement => (Some(AtomicOp::Add), constant(1)),
            AtomicIDecrement => (Some(AtomicOp::Add), constant(u64::MAX)),
            AtomicISub => (Some(AtomicOp::Add), vec![e.int(IntOp::Neg, signed(ty), &[operand(3)?])]),
            AtomicCompareExchange | AtomicCompareExchangeWeak => {
                (Some(AtomicOp::CompareExchange), vec![operand(5)?, operand(4)?])
            }
            _ => (Some(combination(i.op)), vec![operand(3)?]),
        };
        let read_as = match i.op {
            AtomicSMin | AtomicSMax => signed(ty),
            _ if is_arithmetic_of_floats => ty,
            _ => bits,
        };
        let gives = op.is_some() || operands.is_empty();
        let make = |access| {
            let ordered = |one_way| Access {
                order: if order == Order::Relaxed { order } else { one_way },
                scope,
                volatile: false,
                ..access
            };
            match op {
                Some(op) => MemoryOp::Atomic(
                    op,
                    ordered(if order == Order::Sequential { Order::AcquireRelease } else { order }),
                ),
                None if gives => MemoryOp::Load(ordered(Order::Acquire)),
                None => MemoryOp::Store(ordered(Order::Release)),
            }
        };
        if order == Order::Sequential {
            e.op(warploom_ir::op::Op::Memory(MemoryOp::Fence(order, scope)), &[], &[]);
        }
        let old = self.access(&pointer, Run { ty: read_as, count: 1, offset: 0 }, make, &operands, gives.into());
        match i.op {
            AtomicFlagTestAndSet => self.define_numbers(i, Type::Pred, [e.compare_to(Comparison::Ne, bits, old[0], 0)]),
            _ if gives => self.define_numbers(i, ty, old),
            _ => Ok(()),
        }
    }
}

fn combination(op: Op) -> AtomicOp {
    match op {
        Op::AtomicIAdd | Op::AtomicFAddEXT => AtomicOp::Add,
        Op::AtomicSMin | Op::AtomicUMin | Op::AtomicFMinEXT => AtomicOp::Min,
        Op::AtomicSMax | Op::AtomicUMax | Op::AtomicFMaxEXT => AtomicOp::Max,
        Op::AtomicAnd => AtomicOp::And,
        Op::AtomicOr => AtomicOp::Or,
        Op::AtomicXor => AtomicOp::Xor,
        _ => AtomicOp::Exchange,
    }
}
