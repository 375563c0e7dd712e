//! Barriers and events. Memory is coherent and images have one layout, so each only orders all work around it.

use super::Recording;
use crate::vulkan::prelude::*;
use crate::vulkan::queue::Operation;

impl Recording {
    fn wait_for_events(&mut self, count: u32, events: List<vk::Event>) -> Result {
        for_each(events, count, |event| self.add(Operation::Wait(event.get()?, 1)))
    }
}

recorded!(
    fn vkCmdPipelineBarrier(recording: _) {
        recording.add(Operation::Barrier)
    }

    fn vkCmdPipelineBarrier2(recording: _) {
        recording.add(Operation::Barrier)
    }

    fn vkCmdSetEvent(recording: _, event: vk::Event) {
        recording.add(Operation::Set(event.get()?, 1))
    }

    fn vkCmdSetEvent2(recording: _, event: vk::Event) {
        recording.add(Operation::Set(event.get()?, 1))
    }

    fn vkCmdResetEvent(recording: _, event: vk::Event) {
        recording.add(Operation::Set(event.get()?, 0))
    }

    fn vkCmdResetEvent2(recording: _, event: vk::Event) {
        recording.add(Operation::Set(event.get()?, 0))
    }

    fn vkCmdWaitEvents(recording: _, count: u32, events: List<vk::Event>) {
        recording.wait_for_events(count, events)
    }

    fn vkCmdWaitEvents2(recording: _, count: u32, events: List<vk::Event>) {
        recording.wait_for_events(count, events)
    }
);
