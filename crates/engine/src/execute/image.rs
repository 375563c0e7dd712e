//! Texture and surface steps.

use smallvec::{SmallVec, smallvec};
use warploom_ir::op::ImageOp;

use super::{Core, Outcome, each, trouble};
use crate::code::General;
use crate::{FaultKind, image};

impl Core<'_> {
    pub(super) fn image_op(&mut self, op: ImageOp, step: &General, lanes: u64) -> Outcome {
        let machine = self.run.machine;
        let mut args: SmallVec<[u64; 16]> = smallvec![0; step.args.len() - 1];
        let mut left = lanes;
        while left != 0 {
            let (handle, lanes) = self.registers.leading_value(step.args[0], left);
            let Some(image::Named { view, sampler }) = machine.images.get(handle) else {
                let cause = format!("{handle:#x} is not a texture or surface object, or was destroyed");
                return trouble(FaultKind::IllegalAddress, lanes.trailing_zeros(), cause);
            };
            for lane in each(lanes) {
                args.iter_mut().zip(&step.args[1..]).for_each(|(value, &arg)| *value = self.registers.get(arg, lane));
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
