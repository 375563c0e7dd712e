//! Filling with a pattern.

use warploom_device::{Command, Device, Fill, Layout, Region, Transfer};

use super::{Memory, Part};
use crate::opencl::prelude::*;
use crate::opencl::queue::{Enqueue, NewEvent, Queue, WaitList};

/// The longest pattern that the device fills with by itself.
const WORD: usize = 4;
const LONGEST_PATTERN: usize = 128;

impl Part {
    /// The pattern's length is a power of two, to which the rows are aligned.
    pub fn fill(self, card: &Device, mut pattern: &[u8]) -> Result<Vec<Command>> {
        let Self { layout, extent: [width, height, depth] } = self;
        while pattern.len() > WORD && pattern[..pattern.len() / 2] == pattern[pattern.len() / 2..] {
            pattern = &pattern[..pattern.len() / 2];
        }
        let at = |offset| Layout { address: layout.address + offset, ..layout };
        let fill = |offset, extent, element| Ok(Command::Fill(Fill::new(card, at(offset), extent, element)?));
        if pattern.len() <= WORD || width == 0 {
            let pattern = &pattern[..pattern.len().min(WORD)];
            let slice = |index| fill(index * layout.slice_pitch, [width / pattern.len() as u64, height], pattern);
            return (0..depth).map(slice).collect();
        }
        // A longer one is written once, and then doubled along each axis in turn.
        let words = (0..).step_by(WORD).zip(pattern.chunks(WORD));
        let mut commands = words.map(|(offset, word)| fill(offset, [1, 1], word)).collect::<Result<Vec<_>>>()?;
        let mut done = [pattern.len() as u64, 1, 1];
        for (axis, pitch) in [1, layout.row_pitch, layout.slice_pitch].into_iter().enumerate() {
            while done[axis] < self.extent[axis] {
                let mut extent = done;
                extent[axis] = done[axis].min(self.extent[axis] - done[axis]);
                let [target, source] = [at(done[axis] * pitch), layout].map(Region::allocated);
                commands.push(Command::Copy(Transfer::new(card, target, source, extent)?.into()));
                done[axis] += extent[axis];
            }
        }
        Ok(commands)
    }
}

calls! {
    fn clEnqueueFillBuffer(
        queue: Handle<Queue>, buffer: Handle<Memory>, pattern: List<u8>, length: usize, offset: usize, size: usize,
        count: u32, waits: WaitList, event: NewEvent,
    ) {
        let mut enqueue = Enqueue::new(queue, count, waits, event)?;
        let part = enqueue.memory(buffer)?.range(offset, size)?;
        CL_INVALID_VALUE.unless(length.is_power_of_two() && length <= LONGEST_PATTERN && (offset | size).is_multiple_of(length))?;
        let commands = part.fill(enqueue.card(), pattern.items(length)?)?;
        enqueue.submit(CL_COMMAND_FILL_BUFFER, commands)
    }
}
