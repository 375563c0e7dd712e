//! Drops what cannot be reached or is not needed, and moves each load down to its first use.

use super::*;

pub fn prune(code: &mut Code) {
    drop_unreachable(code);
    drop_unused(code);
    drop_idle_jumps(code);
    sink_loads(code);
}

impl Inst {
    pub fn target(&self) -> Option<Label> {
        match self.op {
            Op::Jump(to) | Op::JumpIf { to, .. } | Op::JumpBack(to, _) => Some(to),
            _ => None,
        }
    }

    pub fn falls_through(&self) -> bool {
        match self.op {
            Op::Jump(_) | Op::JumpBack(..) | Op::Finish => false,
            Op::Leave(_) => !self.args.is_empty(),
            _ => true,
        }
    }
}

/// A loop is entered at its top, so one pass finds all that can be reached.
fn drop_unreachable(code: &mut Code) {
    let (mut is_target, mut is_reached) = (vec![false; code.labels as usize], true);
    code.insts.retain(|inst| {
        is_reached |= matches!(inst.op, Op::Label(label) if is_target[label.0 as usize]);
        let is_kept = is_reached;
        if is_kept {
            inst.target().inspect(|to| is_target[to.0 as usize] = true);
            is_reached = inst.falls_through();
        }
        is_kept
    });
}

fn drop_unused(code: &mut Code) {
    // Each variable's definitions, as a linked list.
    let (mut latest, mut earlier) = (vec![None; code.vars.len()], vec![None; code.insts.len()]);
    for (index, inst) in code.insts.iter().enumerate() {
        earlier[index] = inst.out.and_then(|out| latest[out.index()].replace(index));
    }
    let mut is_needed: Vec<_> = code.insts.iter().map(|inst| !inst.op.is_pure()).collect();
    let mut work: Vec<_> = (0..code.insts.len()).filter(|&index| is_needed[index]).collect();
    while let Some(index) = work.pop() {
        for input in code.inputs(&code.insts[index]) {
            let definitions = std::iter::successors(latest[input.index()].take(), |&index: &usize| earlier[index]);
            work.extend(definitions.filter(|&index| !std::mem::replace(&mut is_needed[index], true)));
        }
    }
    let mut is_needed = is_needed.into_iter();
    code.insts.retain(|_| is_needed.next() == Some(true));
}

/// Registers are forgotten at a label, so those that nothing jumps to go too.
fn drop_idle_jumps(code: &mut Code) {
    let mut kept: Vec<Inst> = Vec::with_capacity(code.insts.len());
    for inst in std::mem::take(&mut code.insts) {
        while let Op::Label(label) = inst.op
            && let Some(last) = kept.iter().rposition(|inst| !matches!(inst.op, Op::Label(_)))
            && matches!(kept[last].op, Op::Jump(to) | Op::JumpIf { to, .. } if to == label)
        {
            kept.remove(last);
        }
        kept.push(inst);
    }
    let mut is_target = vec![false; code.labels as usize];
    kept.iter().filter_map(Inst::target).for_each(|to| is_target[to.0 as usize] = true);
    kept.retain(|inst| !matches!(inst.op, Op::Label(label) if !is_target[label.0 as usize]));
    code.insts = kept;
}

/// A load then takes a register for less time, or becomes an operand.
fn sink_loads(code: &mut Code) {
    let mut held: Vec<Inst> = Vec::new();
    for inst in std::mem::take(&mut code.insts) {
        if !inst.op.is_pure() || inst.op == Op::Copy {
            code.insts.append(&mut held);
        }
        for &arg in &inst.args {
            code.insts.extend(held.iter().position(|load| load.out == Some(arg)).map(|place| held.remove(place)));
        }
        if matches!(inst.op, Op::Load(..) | Op::LoadSplat(..)) { held.push(inst) } else { code.insts.push(inst) }
    }
}
