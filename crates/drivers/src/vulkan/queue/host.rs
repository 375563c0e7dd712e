//! What the host does with fences, semaphores and events.

use warploom_device::Event;

use super::Signal;
use crate::vulkan::prelude::*;

/// Waits until all or any of some signals have at least their values.
///
/// A timeout other than 0 does not run out on work that is under way, which takes far longer here than the program's
/// author could know.
fn wait(device: vk::Device, goals: &[(Arc<Signal>, u64)], all: bool, timeout: u64) -> Result {
    let mut events: Vec<Event> = device.get()?.queues.wait_for_promise(timeout, |_| {
        let promises: Vec<_> = goals.iter().filter_map(|(signal, least)| signal.promise(*least)).collect();
        let is_promised = if all { promises.len() == goals.len() } else { !promises.is_empty() };
        let is_over = !all && promises.iter().any(Option::is_none);
        is_promised.then(|| promises.into_iter().flatten().filter(|_| !is_over).collect())
    })?;
    if !all {
        for event in &events {
            if event.is_reached()? {
                return Ok(());
            }
        }
        events.truncate(1);
    }
    for event in events {
        if timeout > 0 {
            event.synchronize()?;
        } else if !event.is_reached()? {
            return Err(Status::TIMEOUT.into());
        }
    }
    Ok(())
}

fn value(device: vk::Device, signal: Arc<Signal>) -> Result<u64> {
    device.get()?.queues.look(|| signal.value())
}

fn reset(device: vk::Device, signal: Arc<Signal>, value: u64) -> Result {
    device.get().map(|device| device.queues.change(|_| signal.reset_to(value)))
}

fn timeline(semaphore: vk::Semaphore) -> Result<Arc<Signal>> {
    let signal = semaphore.get()?;
    require(!signal.is_binary_semaphore, || "the host can use only timeline semaphores".into())?;
    Ok(signal)
}

commands!(
    fn vkCreateFence(_device: vk::Device, info: &vk::FenceCreateInfo, _allocator: Allocator, fence: Out<vk::Fence>) {
        fence.create(Signal::new(info.flags.contains(vk::FenceCreateFlags::SIGNALED).into(), false))
    }

    fn vkDestroyFence(_device: vk::Device, fence: vk::Fence, _allocator: Allocator) {
        fence.destroy()
    }

    fn vkResetFences(device: vk::Device, count: u32, fences: List<vk::Fence>) {
        for_each(fences, count, |fence| reset(device, fence.get()?, 0))
    }

    fn vkGetFenceStatus(device: vk::Device, fence: vk::Fence) {
        if value(device, fence.get()?)? == 0 { Err(Status::NOT_READY.into()) } else { Ok(()) }
    }

    fn vkWaitForFences(device: vk::Device, count: u32, fences: List<vk::Fence>, all: u32, timeout: u64) {
        let goals = fences.items(count as usize)?.iter().map(|fence| Ok((fence.get()?, 1)));
        wait(device, &goals.collect::<Result<Vec<_>>>()?, all != 0, timeout)
    }

    fn vkCreateSemaphore(
        _device: vk::Device,
        info: &vk::SemaphoreCreateInfo,
        _allocator: Allocator,
        semaphore: Out<vk::Semaphore>,
    ) {
        let typed = info.extension::<vk::SemaphoreTypeCreateInfo>();
        let timeline = typed.filter(|typed| typed.semaphore_type == vk::SemaphoreType::TIMELINE);
        semaphore.create(Signal::new(timeline.map_or(0, |timeline| timeline.initial_value), timeline.is_none()))
    }

    fn vkDestroySemaphore(_device: vk::Device, semaphore: vk::Semaphore, _allocator: Allocator) {
        semaphore.destroy()
    }

    fn vkGetSemaphoreCounterValue(device: vk::Device, semaphore: vk::Semaphore, answer: Out<u64>) {
        value(device, timeline(semaphore)?).map(|value| answer.set(value))
    }

    fn vkSignalSemaphore(device: vk::Device, info: &vk::SemaphoreSignalInfo) {
        let signal = timeline(info.semaphore)?;
        device.get().map(|device| device.queues.change(|_| signal.raise_to(info.value)))
    }

    fn vkWaitSemaphores(device: vk::Device, info: &vk::SemaphoreWaitInfo, timeout: u64) {
        let points = list!(info.p_semaphores, semaphore_count)?.iter().zip(list!(info.p_values, semaphore_count)?);
        let goals = points.map(|(&semaphore, &value)| Ok((timeline(semaphore)?, value))).collect::<Result<Vec<_>>>()?;
        wait(device, &goals, !info.flags.contains(vk::SemaphoreWaitFlags::ANY), timeout)
    }

    fn vkCreateEvent(_device: vk::Device, _info: &vk::EventCreateInfo, _allocator: Allocator, event: Out<vk::Event>) {
        event.create(Signal::new(0, false))
    }

    fn vkDestroyEvent(_device: vk::Device, event: vk::Event, _allocator: Allocator) {
        event.destroy()
    }

    fn vkGetEventStatus(device: vk::Device, event: vk::Event) {
        Err(if value(device, event.get()?)? == 0 { Status::EVENT_RESET } else { Status::EVENT_SET }.into())
    }

    fn vkSetEvent(device: vk::Device, event: vk::Event) {
        reset(device, event.get()?, 1)
    }

    fn vkResetEvent(device: vk::Device, event: vk::Event) {
        reset(device, event.get()?, 0)
    }
);
