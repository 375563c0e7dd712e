//! What an observer can see of a warp.

use warploom_ir::op::{BulkCopy, ImageOp, ShuffleMode};
use warploom_ir::{Class, Space, Value};

use super::{MOST_LANES, Seat};
use crate::bulk::Plan;
use crate::code::Operand;
use crate::execute::{CALL_STACK_BYTES, Core, Group, Registers, Warp, source_lane};
use crate::image;
use crate::vector::LANES;

/// Some lanes of a warp, at one instruction.
pub struct Moment<'a> {
    pub(crate) core: &'a Core<'a>,
    pub(crate) warp: &'a Warp,
    pub(crate) group: Group,
    pub(crate) registers: Registers,
    pub(crate) site: u32,
}

/// One call of a function by some of a warp's lanes.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// The kernel's is 0. Another's is given out again after the call.
    pub number: u32,
    /// Which of the kernel's bodies runs in it.
    pub routine: usize,
    /// The instruction that it is at.
    pub site: u32,
}

impl Moment<'_> {
    #[inline]
    pub fn site(&self) -> u32 {
        self.site
    }

    #[inline]
    pub fn seat(&self) -> Seat {
        Seat { cluster: self.core.block.cluster, rank: self.core.block.rank }
    }

    pub fn block(&self) -> [u32; 3] {
        self.core.block.id
    }

    /// Within its block.
    #[inline]
    pub fn warp(&self) -> u32 {
        self.warp.index
    }

    #[inline]
    pub fn lanes(&self) -> u64 {
        self.group.lanes
    }

    /// The warp's lanes that have not exited.
    #[inline]
    pub fn live(&self) -> u64 {
        self.warp.live
    }

    #[inline]
    pub fn frame(&self) -> u32 {
        self.group.frame
    }

    /// Innermost first.
    pub fn frames(&self) -> impl Iterator<Item = Frame> {
        let code = &self.core.run.kernel.code;
        std::iter::once(self.group).chain(self.warp.calling_groups(self.group)).map(|group| Frame {
            number: group.frame,
            routine: code.origins[group.pc as usize].0 as usize,
            site: code.site_of(group.pc),
        })
    }

    /// The local address from which a frame's variables are placed.
    pub fn frame_start(&self, frame: Frame, lane: u32) -> u32 {
        let align = self.core.run.kernel.layout.frames[frame.routine].align.max(1);
        self.warp.stack_before(frame.number, lane).map_or(0, |top| (top + CALL_STACK_BYTES).next_multiple_of(align))
    }

    /// The first local address that a lane has not allocated.
    pub fn stack_top(&self, lane: u32) -> u32 {
        self.warp.stack_top(self.core.run, lane)
    }

    #[inline]
    fn find(&self, value: Value) -> Result<Operand, u64> {
        let kernel = self.core.run.kernel;
        let routine = kernel.code.origins[self.group.pc as usize].0 as usize;
        let constant = || kernel.body(routine).and_then(|body| body.constant(value)).unwrap_or(0);
        kernel.code.routines[routine].operands[value.index()].ok_or_else(constant)
    }

    /// One lane's value of an operand of the instruction.
    #[inline]
    pub fn value(&self, value: Value, lane: u32) -> u64 {
        self.find(value).map_or_else(|constant| constant, |operand| self.registers.get(operand, lane))
    }

    /// Every lane's, active or not. What lies past the warp's width is left as it is.
    #[inline]
    pub fn values(&self, value: Value, into: &mut [u64; MOST_LANES]) {
        let found = self.find(value);
        for (set, row) in into.as_chunks_mut::<LANES>().0.iter_mut().enumerate().take(self.core.run.row_sets as usize) {
            *row = match found {
                Ok(operand) if operand.class == Class::Pred => {
                    std::array::from_fn(|lane| self.registers.get(operand, (set * LANES + lane) as u32))
                }
                Ok(operand) => self.registers.values(&operand, set),
                Err(constant) => [constant; LANES],
            };
        }
    }

    /// The active lanes that have a predicate set.
    pub fn holding(&self, predicate: Value) -> u64 {
        match self.find(predicate) {
            Ok(operand) => self.registers.predicate(operand, self.lanes()),
            Err(constant) => self.lanes() & constant.wrapping_neg(),
        }
    }

    /// The lane whose value a shuffle with these arguments gives to `lane`.
    pub fn shuffled_from(&self, mode: ShuffleMode, args: &[Value], lane: u32) -> u32 {
        let [wanted, control] = [2, 3].map(|index| self.value(args[index], lane) as i32);
        let (source, is_in_range) = source_lane(mode, lane as i32, wanted, control, self.core.run.warp_width as i32);
        if is_in_range { source as u32 } else { lane }
    }

    /// What one lane's bulk copy will move. `None` if it will fault.
    pub fn plan(&self, copy: BulkCopy, args: &[Value], lane: u32) -> Option<Plan> {
        let args = Vec::from_iter(args.iter().map(|&arg| self.value(arg, lane)));
        self.core.plan(self.warp, copy, &args, lane).ok()
    }

    /// The size and the addresses of the texels that one lane will touch. `None` if it will fault, and for a view with
    /// a sampler of its own: CUDA's textures are not checked.
    pub fn texels(&self, op: ImageOp, args: &[Value], lane: u32) -> Option<(u64, Vec<u64>)> {
        let (machine, get) = (self.core.run.machine, |place: usize, lane| self.value(args[place], lane));
        let (handle, args) = (get(0, lane), image::arguments(op, args.len(), lane, self.lanes(), get));
        let image::Named { view, sampler } = machine.images.get(handle).filter(|named| named.view.sampler.is_none())?;
        let touched = image::Texels::default();
        if op.writes() {
            touched.borrow_mut().push(image::written(op, &view.image, &args)?.0);
        } else {
            // Memory that is gone ends it at the texel that the observer should hear of.
            image::execute(op, (&view.image, sampler.as_ref()), &machine.memory, &args, 4, Some(&touched)).ok();
        }
        Some((view.image.format.texel_bytes().into(), touched.into_inner()))
    }

    /// Reads memory as a lane would, with no effect. Says whether all of it could be read.
    pub fn peek(&self, space: Space, address: u64, lane: u32, into: &mut [u8]) -> bool {
        (0..).zip(into).all(|(offset, byte)| {
            self.core.peek(self.warp, space, address.wrapping_add(offset), lane).map(|read| *byte = read).is_some()
        })
    }
}
