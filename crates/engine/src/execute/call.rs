//! Calls and returns. Each call by a group gets a frame of rows, so a warp's frames form a tree.

use smallvec::SmallVec;
use warploom_ir::Demangled;
use warploom_ir::op::Op;

use super::registers::{Registers, by_set};
use super::{Core, Group, Outcome, Warp, each, trouble};
use crate::code::{General, Operand, Routine, Step};
use crate::rows::Rows;
use crate::{FaultKind, address};

/// The least stack that a call takes on a GPU: its return address.
pub(crate) const CALL_STACK_BYTES: u32 = 8;

#[derive(Default, Hash)]
struct Frame {
    rows: Rows,
    /// The size of one set of rows.
    stride: u32,
    /// The group that made the call, at that step, less the lanes that have since returned or exited.
    caller: Group,
    /// The top of each lane's stack before the call.
    stack_tops: Vec<u32>,
}

/// The first is the kernel's.
#[derive(Default, Hash)]
pub(super) struct Frames {
    all: SmallVec<[Frame; 1]>,
    unused: Vec<u32>,
}

impl Frames {
    /// Every other frame was given up when the warp's lanes exited.
    #[inline]
    pub fn restart(&mut self, bytes: u32, sets: u32) {
        if self.all.is_empty() {
            self.open(bytes, sets, Group::default());
        }
    }

    #[inline(always)]
    pub fn rows(&mut self, frame: u32) -> (*mut u8, u32) {
        let frame = &mut self.all[frame as usize];
        (frame.rows.as_mut_ptr(), frame.stride)
    }

    fn open(&mut self, bytes: u32, sets: u32, caller: Group) -> u32 {
        let index = self.unused.pop().unwrap_or_else(|| {
            self.all.push(Frame::default());
            self.all.len() as u32 - 1
        });
        let frame = &mut self.all[index as usize];
        frame.rows.grow((bytes * sets) as usize);
        (frame.stride, frame.caller) = (bytes, caller);
        index
    }

    /// Takes a group out of its frame, and returns it as it was at the call.
    fn leave(&mut self, group: Group) -> Group {
        let caller = &mut self.all[group.frame as usize].caller;
        caller.lanes &= !group.lanes;
        if caller.lanes == 0 {
            self.unused.push(group.frame);
        }
        Group { lanes: group.lanes, ..*caller }
    }

    pub fn abandon(&mut self, mut group: Group) {
        while group.frame != 0 {
            group = self.leave(group);
        }
    }

    pub fn stack_before(&self, frame: u32, lane: u32) -> Option<u32> {
        self.all[frame as usize].stack_tops.get(lane as usize).copied()
    }

    pub fn callers(&self, mut frame: u32) -> impl Iterator<Item = Group> {
        std::iter::from_fn(move || {
            let caller = (frame != 0).then(|| self.all[frame as usize].caller)?;
            frame = caller.frame;
            Some(caller)
        })
    }
}

fn same_classes(a: &[Operand], b: &[Operand]) -> bool {
    a.iter().map(|operand| operand.class).eq(b.iter().map(|operand| operand.class))
}

impl Core<'_> {
    pub(super) fn call(&mut self, warp: &mut Warp, step: &General, group: Group) -> Outcome {
        let code = &self.run.kernel.code;
        if let Op::Call(function) = step.op {
            return self.enter(warp, &code.routines[code.routine_of[&function] as usize], &step.args, group);
        }
        let mut left = group.lanes;
        while left != 0 {
            let (target, lanes) = self.registers.leading_value(step.args[0], left);
            // Routine 0 is the kernel, which cannot be called.
            match address::function_at(target).and_then(|function| code.routine_of.get(&function)) {
                Some(&routine @ 1..) => {
                    self.enter(warp, &code.routines[routine as usize], &step.args[1..], Group { lanes, ..group })?
                }
                _ => {
                    let cause = format!("a call to {target:#x}, which is not a device function of the kernel's module");
                    return trouble(FaultKind::InvalidTarget, lanes.trailing_zeros(), cause);
                }
            }
            left ^= lanes;
        }
        Ok(())
    }

    fn enter(&mut self, warp: &mut Warp, routine: &Routine, args: &[Operand], caller: Group) -> Outcome {
        let params = routine.params.as_deref();
        if params.is_some_and(|params| !same_classes(params, args)) {
            let cause = format!("a call whose arguments do not match the parameters of {}", Demangled(&routine.name));
            return trouble(FaultKind::InvalidTarget, caller.lanes.trailing_zeros(), cause);
        }
        let frame = warp.frames.open(routine.frame_bytes, self.run.row_sets, caller);
        warp.stack.tops(self.run).clone_into(&mut warp.frames.all[frame as usize].stack_tops);
        for lane in each(caller.lanes) {
            warp.stack.allocate(self.run, lane, CALL_STACK_BYTES.into(), 1)?;
        }
        let outer = self.registers;
        self.enter_frame(warp, frame);
        self.copy_from(&outer, args, params.unwrap_or_default(), caller.lanes);
        self.registers = outer;
        warp.make_ready(Group { lanes: caller.lanes, pc: routine.start, frame, depth: caller.depth + 1 });
        Ok(())
    }

    pub(super) fn return_from_call(&mut self, warp: &mut Warp, values: &[Operand], group: Group) -> Outcome {
        let frame = &warp.frames.all[group.frame as usize];
        let Step::General(call) = &self.steps[frame.caller.pc as usize] else {
            unreachable!("a frame's caller is at a call")
        };
        // A caller may ignore what is returned.
        if !call.results.is_empty() && !same_classes(values, &call.results) {
            let cause = "a function returned something other than its caller expects".into();
            return trouble(FaultKind::InvalidTarget, group.lanes.trailing_zeros(), cause);
        }
        let tops = warp.stack.tops(self.run);
        each(group.lanes).for_each(|lane| tops[lane as usize] = frame.stack_tops[lane as usize]);
        let (inner, caller) = (self.registers, warp.frames.leave(group));
        self.enter_frame(warp, caller.frame);
        self.copy_from(&inner, values, &call.results, group.lanes);
        warp.make_ready(caller.next());
        Ok(())
    }

    /// Copies from another frame into the current one, between operands of the same classes.
    fn copy_from(&mut self, other: &Registers, sources: &[Operand], targets: &[Operand], lanes: u64) {
        for (&source, &target) in sources.iter().zip(targets) {
            let copy = self.run.copy_row[source.class as usize];
            for (set, mask) in by_set(lanes) {
                let from = other.row(&source, set).cast_const();
                // SAFETY: both are rows of the copy's class.
                unsafe { copy(self.registers.row(&target, set), from, from, from, mask) };
            }
        }
    }
}
