//! Asynchronous copies: `cp.async` and its bulk forms.

use warploom_ir::Space;
use warploom_ir::op::{AtomicOp, MbarrierAction, MbarrierOp, MemoryOp, Op};

use super::atomic::{REDUCTIONS, integer_types};
use super::hints::{PREFETCH_SIZES, without_policy};
use super::mbarrier::COMPLETES_BYTES;
use super::{Instruction, Translator};
use crate::source::{Result, invalid};
use crate::syntax::Ty;
use crate::translate::address::{GLOBAL, GLOBAL_OR_SHARED, OWN_SHARED};

pub fn copy<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    i.require("async")?;
    let bulk = i.flag("bulk");
    if bulk && i.any_flag(&["tensor", "multicast::cluster"]) {
        return i.unsupported();
    }
    let commit = Op::Memory(MemoryOp::CommitCopies { bulk });
    let wait = |pending| Op::Memory(MemoryOp::WaitCopies { bulk, pending });
    if i.flag("commit_group") {
        i.operands::<0>().map(|_| t.effect(commit, &[]))
    } else if i.flag("wait_group") {
        // `.read` waits only until the sources have been read. Waiting longer is always correct.
        if bulk {
            i.flag("read");
        }
        let [pending] = i.operands()?;
        t.immediate(pending, u32::MAX.into()).map(|pending| t.effect(wait(pending as u32), &[]))
    } else if bulk {
        bulk_copy(t, i)
    } else if i.flag("wait_all") {
        t.effect(commit, &[]);
        i.operands::<0>().map(|_| t.effect(wait(0), &[]))
    } else if i.flag("mbarrier") {
        arrive_after_copies(t, i)
    } else {
        small_copy(t, i)
    }
}

fn arrive_after_copies<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    i.require("arrive")?;
    i.require("b64")?;
    let action = MbarrierAction::ArriveAfterCopies { counted: i.flag("noinc") };
    let [address] = i.operands()?;
    // libcu++ passes a 32-bit shared address and names no space.
    let space = i.pick(OWN_SHARED).unwrap_or(if t.is_narrow(address) { Space::Shared } else { Space::Generic });
    t.pointer(address, space).map(|address| t.effect(Op::MemoryBarrier(MbarrierOp { action, space }), &[address]))
}

fn small_copy<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let sizes: &[u64] = i.choose(&[("ca", &[4, 8, 16][..]), ("cg", &[16])])?;
    let (to, from) = (i.choose(OWN_SHARED)?, i.choose(GLOBAL)?);
    i.any_flag(PREFETCH_SIZES);
    let operands = without_policy(t, i, 3, 4)?;
    let bytes = t.immediate(&operands[2], 16)?;
    if !sizes.contains(&bytes) {
        return invalid(operands[2].at, format!("the size must be one of {sizes:?}"));
    }
    let all = t.word(bytes as u32);
    let from_source = match operands.get(3).map(|last| (last, t.read(last, Ty::U32))) {
        None => all,
        Some((_, Ok(count))) => count,
        Some((ignore_source, Err(problem))) => {
            let (ignore, none) = (t.read(ignore_source, Ty::Pred).map_err(|_| problem)?, t.word(0));
            t.select(ignore, none, all)
        }
    };
    let args = [t.pointer(&operands[0], to)?, t.pointer(&operands[1], from)?, from_source];
    t.effect(Op::Memory(MemoryOp::AsyncCopy { bytes: bytes as u8 }), &args);
    Ok(())
}

fn bulk_copy<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    if i.flag("prefetch") {
        i.require("L2")?;
        let (space, operands) = (i.choose(GLOBAL)?, without_policy(t, i, 2, 2)?);
        t.address(&operands[0], space)?;
        return t.read(&operands[1], Ty::U32).map(drop);
    }
    let (to, from, reduces) = (i.choose(GLOBAL_OR_SHARED)?, i.choose(GLOBAL_OR_SHARED)?, i.flag("reduce"));
    match (to, from) {
        (Space::Global | Space::Cluster, Space::Shared) => {}
        (Space::Shared | Space::Cluster, Space::Global) if !reduces => {}
        _ => return i.invalid("cannot copy between these spaces"),
    }
    let signals = to != Space::Global;
    i.require(if signals { COMPLETES_BYTES } else { "bulk_group" })?;
    let reduce = if reduces { Some(reduction(i, to)?) } else { None };
    let count = 3 + usize::from(signals);
    let operands = without_policy(t, i, count, count)?;
    let mut args = vec![t.pointer(&operands[0], to)?, t.pointer(&operands[1], from)?, t.read(&operands[2], Ty::U32)?];
    args.extend(operands.get(3).map(|barrier| t.pointer(barrier, to)).transpose()?);
    t.effect(Op::Memory(MemoryOp::BulkCopy { to, from, reduce, signals }), &args);
    Ok(())
}

fn reduction(i: &mut Instruction, to: Space) -> Result<(AtomicOp, warploom_ir::Type)> {
    let op = i.choose(REDUCTIONS)?;
    let floats: &[Ty] = match (op, to) {
        (AtomicOp::Add, Space::Global) => &[Ty::F16, Ty::BF16, Ty::F32, Ty::F64],
        (AtomicOp::Min | AtomicOp::Max, Space::Global) => &[Ty::F16, Ty::BF16],
        _ => &[],
    };
    let ty = i.ty(&[integer_types(op), floats])?;
    if op == AtomicOp::Add && ty.bits() == 16 {
        i.require("noftz")?;
    }
    Ok((op, ty.ir()))
}
