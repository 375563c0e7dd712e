//! Texture and surface steps.

use smallvec::SmallVec;
use warploom_ir::op::ImageOp;

use super::registers::by_set;
use super::{Core, Outcome, each, trouble};
use crate::code::General;
use crate::image::{Named, Prepared, Request, Row, Workspace};
use crate::vector::{LANES, Portable, Unit};
use crate::{FaultKind, image};

const MOST_BOUND: usize = 32;

/// What a core keeps from one such step to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// The handles that the launch has used lately.
    bound: Vec<(u64, Named, Option<Prepared>)>,
    /// For each set of rows. A result may take the row of a coordinate that the rest of its quad has yet to read.
    channels: [[Row; 4]; 2],
    later: [Row; 4],
    room: Workspace,
}

impl Core<'_> {
    pub(super) fn image_op(&mut self, op: ImageOp, step: &General, lanes: u64) -> Outcome {
        let mut scratch = self.images.take().unwrap_or_default();
        let mut left = lanes;
        while left != 0 {
            let (handle, alike) = self.registers.leading_value(step.args[0], left);
            self.image_op_on(&mut scratch, handle, op, step, [alike, left, lanes])?;
            left ^= alike;
        }
        if gives_channels(op) {
            for (set, mask) in by_set(lanes) {
                for (result, channel) in step.results.iter().zip(&scratch.channels[set]) {
                    // SAFETY: validation saw that the results are words.
                    unsafe { Portable::merge(&mut *self.registers.row(result, set).cast(), channel, mask) };
                }
            }
        }
        self.images = Some(scratch);
        Ok(())
    }

    /// `lanes` have that handle. They are among those that are `left` of all that take part `together`.
    fn image_op_on(
        &mut self,
        Scratch { bound, channels, later, room }: &mut Scratch,
        handle: u64,
        op: ImageOp,
        step: &General,
        [mut lanes, left, together]: [u64; 3],
    ) -> Outcome {
        let machine = self.run.machine;
        // A stepper must hear of each texel, and the program may destroy an image between two of its steps.
        let is_stepped = self.stepping.texels.is_some();
        let place = match bound.iter().position(|known| known.0 == handle).filter(|_| !is_stepped) {
            Some(place) => place,
            None => {
                let Some(named) = machine.images.get(handle) else {
                    let cause = format!("{handle:#x} is not a texture or surface object, or was destroyed");
                    return trouble(FaultKind::IllegalAddress, lanes.trailing_zeros(), cause);
                };
                let prepared = (!is_stepped).then(|| Prepared::new(&named, &machine.memory)).flatten();
                bound.truncate(if is_stepped { 0 } else { MOST_BOUND - 1 });
                bound.push((handle, named, prepared));
                bound.len() - 1
            }
        };
        let (_, Named { view, sampler }, prepared) = &bound[place];
        if let Some(prepared) = prepared.as_ref().filter(|_| Prepared::takes(op)) {
            for (set, mask) in by_set(lanes) {
                // SAFETY: validation saw that these operands are words.
                let args = step.args[1..].iter().map(|arg| unsafe { &*self.registers.row(arg, set).cast::<Row>() });
                let args = &SmallVec::<[_; 16]>::from_iter(args);
                let request = Request { op, args, lanes: mask, together: (together >> (set * LANES)) as u32 };
                // The lanes of an earlier handle have their results already.
                let is_first = (left >> (set * LANES)) as u32 == request.together;
                let results = if is_first { &mut channels[set] } else { &mut *later };
                // SAFETY: the path and the memory are the machine's.
                let done = unsafe { prepared.execute(machine.vector_path, &request, room, results) };
                for (channel, result) in channels[set].iter_mut().zip(&*later).filter(|_| !is_first) {
                    // SAFETY: any host has that unit.
                    unsafe { Portable::merge(channel, result, done) };
                }
                lanes ^= u64::from(done) << (set * LANES);
            }
        }
        for lane in each(lanes) {
            let get = |place: usize, lane| self.registers.get(step.args[place], lane);
            let args = image::arguments(op, step.args.len(), lane, together, get);
            if let Some(journal) = &mut self.stepping.journal
                && let Some((address, size)) = image::written(op, &view.image, &args)
                && let Ok(host) = machine.memory.translate(address, size, true)
            {
                // SAFETY: it was just found to be writable, and stays so while the launch runs.
                unsafe { journal.note(host, size) };
            }
            let (named, texels) = ((&view.image, sampler.as_ref()), self.stepping.texels.as_ref());
            match image::execute(op, named, &machine.memory, &args, step.results.len(), texels) {
                Ok(values) if gives_channels(op) => {
                    let rows = channels[lane as usize / LANES].iter_mut();
                    rows.zip(values).for_each(|(row, value)| row[lane as usize % LANES] = value as u32);
                }
                Ok(values) => self.give(step, lane, &values),
                Err(error) => return trouble(error.kind, lane, error.message),
            }
        }
        Ok(())
    }
}

fn gives_channels(op: ImageOp) -> bool {
    matches!(op, ImageOp::Sample(_) | ImageOp::TexelLoad(_) | ImageOp::QueryLevel(_))
}
