//! `atom` and `red`.

use warploom_ir::op::{Access, AtomicOp, MemoryOp, Op, Order, Scope};
use warploom_ir::{Class, Space, Values};

use super::hints::without_policy;
use super::ordering::{ACQUIRE, ACQUIRE_RELEASE, RELAXED, RELEASE, SCOPES};
use super::{HALVES, Instruction, LONG_BITS, LONG_INTEGERS, Translator, mbarrier};
use crate::source::Result;
use crate::syntax::{Form, Ty};
use crate::translate::address::{Address, GLOBAL, GLOBAL_OR_SHARED};
use crate::translate::operands::Fit;

const OPERATIONS: &[(&str, AtomicOp)] = &[
    ("add", AtomicOp::Add),
    ("min", AtomicOp::Min),
    ("max", AtomicOp::Max),
    ("and", AtomicOp::And),
    ("or", AtomicOp::Or),
    ("xor", AtomicOp::Xor),
    ("inc", AtomicOp::Increment),
    ("dec", AtomicOp::Decrement),
    ("exch", AtomicOp::Exchange),
    ("cas", AtomicOp::CompareExchange),
];
pub const REDUCTIONS: &[(&str, AtomicOp)] = OPERATIONS.split_at(8).0;

/// The integer types of an operation.
pub fn integer_types(op: AtomicOp) -> &'static [Ty] {
    match op {
        AtomicOp::Add => &[Ty::U32, Ty::S32, Ty::U64],
        AtomicOp::Min | AtomicOp::Max => LONG_INTEGERS,
        AtomicOp::And | AtomicOp::Or | AtomicOp::Xor => LONG_BITS,
        AtomicOp::Increment | AtomicOp::Decrement => &[Ty::U32],
        AtomicOp::Exchange => &[Ty::B32, Ty::B64, Ty::B128],
        AtomicOp::CompareExchange => &[Ty::B16, Ty::B32, Ty::B64, Ty::B128],
    }
}

fn element_type(i: &mut Instruction, op: AtomicOp, lanes: usize) -> Result<Ty> {
    let ty = match (op, lanes) {
        (AtomicOp::Add, 1) => i.ty(&[integer_types(op), &[Ty::F32, Ty::F64], HALVES]),
        (_, 1) => i.ty(&[integer_types(op)]),
        (AtomicOp::Add, _) => i.ty(&[&[Ty::F32], HALVES]),
        (AtomicOp::Min | AtomicOp::Max, _) => i.ty(&[HALVES]),
        _ => i.invalid("takes no vector"),
    }?;
    if lanes * ty.bits() as usize > 128 {
        return i.invalid("moves more than an access can");
    }
    if HALVES.contains(&ty) { i.require("noftz").map(|()| ty) } else { Ok(ty) }
}

pub fn atomic<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let returns = i.opcode() == "atom";
    if !returns && i.flag("async") {
        return mbarrier::reduce_and_signal(t, i);
    }
    let (op, lanes) = (i.choose(if returns { OPERATIONS } else { REDUCTIONS })?, i.lanes());
    let ty = element_type(i, op, lanes)?;
    let order = i.pick(&[RELAXED, RELEASE, ACQUIRE, ACQUIRE_RELEASE][..if returns { 4 } else { 2 }]);
    let (order, scope) = (order.unwrap_or(Order::Relaxed), i.pick(SCOPES).unwrap_or(Scope::Device));
    let space = i.pick(if lanes == 1 { GLOBAL_OR_SHARED } else { GLOBAL }).unwrap_or(Space::Generic);

    let count = 2 + usize::from(returns) + usize::from(op == AtomicOp::CompareExchange);
    let (destination, operands) = without_policy(t, i, count, count)?.split_at(returns.into());
    let destination = destination.first().filter(|destination| !matches!(destination.form, Form::Sink));
    let address = t.address(&operands[0], space)?;
    if !matches!(address.space, Space::Generic | Space::Global | Space::Shared | Space::Cluster) {
        return i.invalid("works only on global and shared memory");
    }
    let mut values = Values::new();
    for operand in &operands[1..] {
        values.extend(t.read_vector(operand, ty, lanes, Fit::Exact)?);
    }

    // Each element of a vector is an atomic operation of its own.
    let mut old = Values::new();
    for (lane, values) in values.chunks(values.len() / lanes).enumerate() {
        let offset = address.offset.wrapping_add(lane as i64 * i64::from(ty.bytes()));
        let (base, offset) = t.base_and_offset(Address { offset, ..address });
        let access = Access { order, scope, ..Access::plain(address.space, ty.ir(), offset) };
        let args = [&[base], values].concat();
        old.extend(match ty {
            Ty::B128 => t.builder.emit(Op::Memory(MemoryOp::Atomic128(op, access)), &args, &[Class::Wide; 2]),
            _ => t.builder.emit(
                Op::Memory(MemoryOp::Atomic(op, access)),
                &args,
                destination.map(|_| ty.class()).as_slice(),
            ),
        });
    }
    destination.map_or(Ok(()), |destination| t.write_vector(destination, ty, Fit::Exact, &old))
}
