//! Texture and surface steps.

use warploom_ir::op::ImageOp;

use super::{Core, Outcome, each, trouble};
use crate::code::General;
use crate::{FaultKind, image};

impl Core<'_> {
    pub(super) fn image_op(&mut self, op: ImageOp, step: &General, lanes: u64) -> Outcome {
        let machine = self.run.machine;
        let (together, mut left) = (lanes, lanes);
        while left != 0 {
            let (handle, lanes) = self.registers.leading_value(step.args[0], left);
            let Some(image::Named { view, sampler }) = machine.images.get(handle) else {
                let cause = format!("{handle:#x} is not a texture or surface object, or was destroyed");
                return trouble(FaultKind::IllegalAddress, lanes.trailing_zeros(), cause);
            };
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
                match image::execute(
                    op,
                    (&view.image, sampler.as_ref()),
                    &machine.memory,
                    &args,
                    step.results.len(),
                    self.stepping.texels.as_ref(),
                ) {
                    Ok(values) => self.give(step, lane, &values),
                    Err(error) => return trouble(error.kind, lane, error.message),
                }
            }
            left ^= lanes;
        }
        Ok(())
    }
}
