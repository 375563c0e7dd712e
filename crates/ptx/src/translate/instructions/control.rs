//! Branches, and the ways for a thread to leave or pause. `.uni` is the program's promise that a warp stays together.

use warploom_ir::op::Op;
use warploom_ir::{BlockId, Flow};

use super::{Instruction, Translator};
use crate::source::{Result, invalid};
use crate::syntax::{Operand, Ty};
use crate::translate::scopes::Binding;

fn label<'a>(t: &Translator<'a>, operand: &Operand<'a>) -> Result<BlockId> {
    match operand.plain_name().map(|name| t.lookup(name, operand.at)).transpose()? {
        Some(Binding::Label(Some(block))) => Ok(block),
        _ => invalid(operand.at, "expected a label"),
    }
}

pub fn branch<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    i.flag("uni");
    let [target] = i.operands()?;
    let target = label(t, target)?;
    match t.guard {
        Some(guard) => t.builder.terminate(Flow::Branch, &[guard.predicate], &guard.order(target, t.next_block)),
        None => t.builder.terminate(Flow::Jump, &[], &[target]),
    }
    Ok(())
}

pub fn switch<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    i.require("idx")?;
    i.flag("uni");
    let [index, list] = i.operands()?;
    let Some(Binding::BranchTargets(labels)) = list.plain_name().and_then(|name| t.find(name)) else {
        return invalid(list.at, "expected the label of an earlier `.branchtargets`");
    };
    t.count_values(labels.len(), list.at)?;
    let targets = labels.iter().map(|&name| label(t, &Operand::named(name))).collect::<Result<Vec<_>>>()?;
    t.read(index, Ty::U32).map(|index| t.builder.terminate(Flow::Switch, &[index], &targets))
}

/// `ret`, `exit`, `trap` and `brkpt`. With no debugger attached, a breakpoint ends the launch.
pub fn leave<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    i.operands::<0>()?;
    if i.opcode() == "ret" {
        i.flag("uni");
        return t.return_results();
    }
    t.builder.terminate(if i.opcode() == "exit" { Flow::Exit } else { Flow::Trap }, &[], &[]);
    Ok(())
}

pub fn sleep<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (ty, [time]) = (i.ty(&[&[Ty::U32]])?, i.operands()?);
    t.read(time, ty).map(|time| t.effect(Op::Sleep, &[time]))
}
