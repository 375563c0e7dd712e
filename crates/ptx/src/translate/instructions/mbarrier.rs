//! Barrier objects in shared memory, and the remote stores that signal them.

use warploom_ir::op::{Access, MbarrierAction, MbarrierOp, MemoryOp, Op, Order, Scope};
use warploom_ir::{Class, Space, Value};

use super::atomic::{REDUCTIONS, integer_types};
use super::ordering::{ACQUIRE, RELAXED, RELEASE, SCOPES};
use super::{FLOATS, Instruction, LONG_BITS, LONG_INTEGERS, Translator};
use crate::source::{Result, invalid};
use crate::syntax::{Form, Ty};
use crate::translate::address::{OWN_SHARED, SHARED};
use crate::translate::operands::Fit;

pub const COMPLETES_BYTES: &str = "mbarrier::complete_tx::bytes";

fn operation(action: MbarrierAction, space: Space) -> Op {
    Op::MemoryBarrier(MbarrierOp { action, space })
}

/// The IR's arrivals always release and its tests always acquire, across the cluster. No form asks for more.
fn skip_ordering(i: &mut Instruction, orders: &[(&str, Order)]) -> Result<()> {
    i.pick(orders).map_or(Ok(()), |_| i.choose(&SCOPES[..2]).map(drop))
}

pub fn mbarrier<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    use MbarrierAction::*;
    i.require("b64")?;
    if let Some(drop) = i.pick(&[("arrive", false), ("arrive_drop", true)]) {
        return arrive(t, i, drop);
    }
    if let Some(may_suspend) = i.pick(&[("test_wait", false), ("try_wait", true)]) {
        return test(t, i, may_suspend);
    }
    let action = i.choose(&[
        ("init", Init),
        ("inval", Invalidate),
        ("expect_tx", ExpectBytes),
        ("complete_tx", CompleteBytes),
        ("pending_count", PendingCount),
    ])?;
    let spaces = match action {
        PendingCount => {
            let (destination, state) = t.sources(i, &[Ty::B64])?;
            let count = t.value(operation(action, Space::Shared), &state, Class::Word);
            return t.write(destination, Ty::U32, count);
        }
        Init | Invalidate => OWN_SHARED,
        _ => {
            skip_ordering(i, &[RELAXED])?;
            SHARED
        }
    };
    let count = if action == Invalidate { 1 } else { 2 };
    let (space, operands) = (i.pick(spaces).unwrap_or(Space::Generic), i.counted_operands(count, count)?);
    let mut args = vec![t.pointer(&operands[0], space)?];
    args.extend(operands.get(1).map(|count| t.read(count, Ty::U32)).transpose()?);
    t.effect(operation(action, space), &args);
    Ok(())
}

fn arrive<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>, drop: bool) -> Result<()> {
    skip_ordering(i, &[RELEASE, RELAXED])?;
    let space = i.pick(SHARED).unwrap_or(Space::Generic);
    let expects = i.flag("expect_tx");
    // `.noComplete` is the program's promise that the phase goes on.
    if expects || i.flag("noComplete") {
        i.operands::<3>()?;
    }
    let ([state, address], count) = i.operands_and_optional()?;
    if space == Space::Cluster && !matches!(state.form, Form::Sink) {
        return invalid(state.at, "an arrival in another block gives no state; write `_`");
    }
    let (address, one) = (t.pointer(address, space)?, t.word(1));
    let mut count = count.map_or(Ok(one), |count| t.read(count, Ty::U32))?;
    if expects {
        t.effect(operation(MbarrierAction::ExpectBytes, space), &[address, count]);
        count = one;
    }
    let value = t.value(operation(MbarrierAction::Arrive { drop }, space), &[address, count], Class::Wide);
    t.write_optional(Some(state), Ty::B64, value)
}

fn test<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>, may_suspend: bool) -> Result<()> {
    skip_ordering(i, &[ACQUIRE, RELAXED])?;
    let space = i.pick(OWN_SHARED).unwrap_or(Space::Generic);
    let (action, ty) =
        if i.flag("parity") { (MbarrierAction::TestParity, Ty::U32) } else { (MbarrierAction::TestState, Ty::B64) };
    let operands = i.counted_operands(3, 3 + usize::from(may_suspend))?;
    operands.get(3).map(|time_limit| t.read(time_limit, Ty::U32)).transpose()?;
    let args = [t.pointer(&operands[1], space)?, t.read(&operands[2], ty)?];
    let is_over = t.value(operation(action, space), &args, Class::Pred);
    t.write(&operands[0], Ty::Pred, is_over)
}

/// `st.async`.
pub fn store_and_signal<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    if i.has("release") {
        return i.unsupported();
    }
    i.flag("weak");
    let (lanes, ty) = (i.lanes(), i.ty(&[LONG_BITS, LONG_INTEGERS, FLOATS])?);
    if lanes * ty.bits() as usize > 128 {
        return i.invalid("moves more than an access can");
    }
    write_and_signal(t, i, ty, lanes, MemoryOp::Store)
}

/// `red.async`.
pub fn reduce_and_signal<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    if i.has("release") {
        return i.unsupported();
    }
    i.require("relaxed")?;
    i.require("cluster")?;
    let op = i.choose(REDUCTIONS)?;
    let ty = i.ty(&[integer_types(op)])?;
    write_and_signal(t, i, ty, 1, |access| {
        MemoryOp::Atomic(op, Access { order: Order::Relaxed, scope: Scope::Cluster, ..access })
    })
}

fn write_and_signal<'a>(
    t: &mut Translator<'a>,
    i: &mut Instruction<'a>,
    ty: Ty,
    lanes: usize,
    write: impl Fn(Access) -> MemoryOp,
) -> Result<()> {
    i.require(COMPLETES_BYTES)?;
    let (space, [address, data, barrier]) = (i.pick(&SHARED[2..]).unwrap_or(Space::Generic), i.operands()?);
    let mut args: Vec<Value> = vec![t.pointer(address, space)?];
    args.extend(t.read_vector(data, ty, lanes, Fit::Exact)?);
    t.effect(Op::Memory(write(Access::plain(space, ty.ir(), 0))), &args);
    let args = [t.pointer(barrier, space)?, t.word(ty.bytes() * lanes as u32)];
    t.effect(operation(MbarrierAction::CompleteBytes, space), &args);
    Ok(())
}
