//! Submissions.

use super::Operation;
use crate::vulkan::prelude::*;

/// A semaphore, and the value that goes with it if it is a timeline.
type Point = (vk::Semaphore, Option<u64>);

#[derive(Default)]
struct Submission(Vec<Operation>);

impl Submission {
    fn add(
        &mut self,
        waits: impl Iterator<Item = Point>,
        buffers: impl Iterator<Item = vk::CommandBuffer>,
        signals: impl Iterator<Item = Point>,
    ) -> Result {
        self.add_points(waits, Operation::Wait)?;
        for buffer in buffers {
            self.0.extend(buffer.get()?.operations()?);
        }
        self.0.push(Operation::Barrier);
        self.add_points(signals, Operation::Set)
    }

    fn add_points(
        &mut self,
        points: impl Iterator<Item = Point>,
        make: fn(Arc<super::Signal>, u64) -> Operation,
    ) -> Result {
        for (semaphore, value) in points {
            let signal = semaphore.get()?;
            let value = if signal.is_binary_semaphore { Some(1) } else { value };
            self.0.push(make(signal, value.ok_or_else(|| invalid("a timeline semaphore comes without a value"))?));
        }
        Ok(())
    }

    fn send(mut self, queue: vk::Queue, fence: vk::Fence) -> Result {
        self.0.extend(fence.get_if_any()?.map(|fence| Operation::Set(fence, 1)));
        let queue = queue.get()?;
        queue.all.submit(queue.index, self.0)
    }
}

fn points<'a>(semaphores: &'a [vk::Semaphore], values: &'a [u64]) -> impl Iterator<Item = Point> + 'a {
    semaphores.iter().enumerate().map(|(index, &semaphore)| (semaphore, values.get(index).copied()))
}

commands!(
    fn vkQueueSubmit(queue: vk::Queue, count: u32, infos: List<vk::SubmitInfo>, fence: vk::Fence) {
        let mut submission = Submission::default();
        for_each(infos, count, |info| {
            let values: vk::TimelineSemaphoreSubmitInfo = info.extension().copied().unwrap_or_default();
            submission.add(
                points(
                    list!(info.p_wait_semaphores, wait_semaphore_count)?,
                    list!(values.p_wait_semaphore_values, wait_semaphore_value_count)?,
                ),
                list!(info.p_command_buffers, command_buffer_count)?.iter().copied(),
                points(
                    list!(info.p_signal_semaphores, signal_semaphore_count)?,
                    list!(values.p_signal_semaphore_values, signal_semaphore_value_count)?,
                ),
            )
        })?;
        submission.send(queue, fence)
    }

    fn vkQueueSubmit2(queue: vk::Queue, count: u32, infos: List<vk::SubmitInfo2>, fence: vk::Fence) {
        let mut submission = Submission::default();
        let point = |info: &vk::SemaphoreSubmitInfo| (info.semaphore, Some(info.value));
        for_each(infos, count, |info| {
            submission.add(
                list!(info.p_wait_semaphore_infos, wait_semaphore_info_count)?.iter().map(point),
                list!(info.p_command_buffer_infos, command_buffer_info_count)?.iter().map(|info| info.command_buffer),
                list!(info.p_signal_semaphore_infos, signal_semaphore_info_count)?.iter().map(point),
            )
        })?;
        submission.send(queue, fence)
    }

    fn vkQueueWaitIdle(queue: vk::Queue) {
        let queue = queue.get()?;
        queue.all.wait_until_idle(Some(queue.index))
    }
);
