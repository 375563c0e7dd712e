//! Swapchains.

use std::collections::VecDeque;

use warploom_device::Buffer;
use warploom_device::memory::Kind as Place;

use super::frames;
use super::surface::{FORMATS, MOST_IMAGES, Surface};
use crate::ffi::message;
use crate::vulkan::device::Device;
use crate::vulkan::prelude::*;
use crate::vulkan::queue::{Operation, Signal};
use crate::vulkan::resource::image::Image;
use crate::vulkan::resource::memory;

pub struct Swapchain {
    device: Arc<Device>,
    surface: Arc<Surface>,
    size: vk::Extent2D,
    images: Vec<(vk::Image, Buffer)>,
    /// The images that the program does not hold, oldest first. Each has a signal for when it has been presented.
    returned: Mutex<VecDeque<(u32, Arc<Signal>)>>,
}

object!(SwapchainKHR => Swapchain);

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.images.iter().for_each(|(image, _)| _ = image.destroy());
    }
}

impl Swapchain {
    fn new(device: Arc<Device>, info: &vk::SwapchainCreateInfoKHR) -> Result<Self> {
        let (count, format, layers) = (info.min_image_count, info.image_format, info.image_array_layers);
        if !FORMATS.contains(&format) || layers != 1 {
            return Err(unsupported(format!("a swapchain of {format:?} with {layers} layers")));
        }
        require((1..=MOST_IMAGES).contains(&count), || format!("{count} images; a swapchain has 1 to {MOST_IMAGES}"))?;
        let description = vk::ImageCreateInfo::default()
            .flags(vk::ImageCreateFlags::EXTENDED_USAGE)
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(info.image_extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1);
        let returned = Mutex::new((0..count).map(|index| (index, Arc::new(Signal::new(1, false)))).collect());
        let mut chain =
            Self { device, surface: info.surface.get()?, size: info.image_extent, images: Vec::new(), returned };
        for _ in 0..count {
            let image = Image::new(&chain.device.card, &description)?;
            let room = Buffer::new(chain.device.gpu(), image.bytes, Place::Device)?;
            memory::count_as_written(room.device(), room.address());
            image.placement.place_in(&room, 0, image.bytes)?;
            chain.images.push((Kind::create(image), room));
        }
        Ok(chain)
    }

    pub fn image(&self, index: u32) -> Result<&(vk::Image, Buffer)> {
        self.images.get(index as usize).ok_or_else(|| invalid(format!("the swapchain has no image {index}")))
    }

    fn acquire(&self, timeout: u64, semaphore: vk::Semaphore, fence: vk::Fence, index: Out<u32>) -> Result {
        let (signals, queues) = ([semaphore.get_if_any()?, fence.get_if_any()?], &self.device.queues);
        let mut returned = self.returned.lock();
        let (oldest, presented) = returned.front().ok_or_else(|| match timeout {
            0 => Status::NOT_READY.into(),
            u64::MAX => invalid("the program holds all of the swapchain's images, and would wait for ever"),
            _ => Status::TIMEOUT.into(),
        })?;
        let promise = queues.wait_for_promise(timeout, |_| presented.promise(1))?;
        queues.change(|_| {
            for signal in signals.iter().flatten() {
                promise.clone().map_or_else(|| signal.reset_to(1), |event| signal.set_at(event, 1));
            }
        });
        index.set(*oldest);
        returned.pop_front();
        Ok(())
    }

    /// The signal is set when the work that draws the image is done.
    fn present(&self, index: u32, drawn: &Arc<Signal>) -> Result {
        let (image, mut returned) = (self.image(index)?.0.get()?, self.returned.lock());
        require(returned.iter().all(|(other, _)| *other != index), || format!("image {index} has not been acquired"))?;
        returned.push_back((index, Arc::clone(drawn)));
        if let Some(folder) = &*frames::FOLDER {
            // The host waits, so that no frame is lost if the program then leaves without doing so.
            let promise = self.device.queues.wait_for_promise(u64::MAX, |_| drawn.promise(1))?;
            promise.map_or(Ok(()), |event| event.synchronize())?;
            frames::save(folder, self.device.gpu(), image.levels(vk::ImageAspectFlags::COLOR, 0, 1)?[0])?;
        } else {
            message::say_once("the program's frames are not shown; `--frames DIR` saves them as PNG files");
        }
        if self.surface.size()?.is_some_and(|size| size != self.size) {
            Err(Status::SUBOPTIMAL_KHR.into())
        } else {
            Ok(())
        }
    }
}

commands!(
    fn vkCreateSwapchainKHR(
        device: vk::Device,
        info: &vk::SwapchainCreateInfoKHR,
        _allocator: Allocator,
        chain: Out<vk::SwapchainKHR>,
    ) {
        chain.create(Swapchain::new(device.get()?, info)?)
    }

    fn vkDestroySwapchainKHR(_device: vk::Device, chain: vk::SwapchainKHR, _allocator: Allocator) {
        chain.destroy()
    }

    fn vkGetSwapchainImagesKHR(
        _device: vk::Device,
        chain: vk::SwapchainKHR,
        count: Out<u32>,
        list: OutList<vk::Image>,
    ) {
        enumerate(count, list, chain.get()?.images.iter().map(|(image, _)| *image).collect())
    }

    fn vkAcquireNextImageKHR(
        _device: vk::Device,
        chain: vk::SwapchainKHR,
        timeout: u64,
        semaphore: vk::Semaphore,
        fence: vk::Fence,
        index: Out<u32>,
    ) {
        chain.get()?.acquire(timeout, semaphore, fence, index)
    }

    fn vkAcquireNextImage2KHR(_device: vk::Device, info: &vk::AcquireNextImageInfoKHR, index: Out<u32>) {
        info.swapchain.get()?.acquire(info.timeout, info.semaphore, info.fence, index)
    }

    fn vkQueuePresentKHR(queue: vk::Queue, info: &vk::PresentInfoKHR) {
        let (queue, drawn) = (queue.get()?, Arc::new(Signal::new(0, false)));
        let waits =
            list!(info.p_wait_semaphores, wait_semaphore_count)?.iter().map(|it| Ok(Operation::Wait(it.get()?, 1)));
        let operations = waits.chain([Ok(Operation::Set(Arc::clone(&drawn), 1))]).collect::<Result<_>>()?;
        queue.all.submit(queue.index, operations)?;
        let images =
            list!(info.p_swapchains, swapchain_count)?.iter().zip(list!(info.p_image_indices, swapchain_count)?);
        let outcomes = Vec::from_iter(images.map(|(chain, &index)| chain.get()?.present(index, &drawn)));
        for (place, outcome) in outcomes.iter().enumerate().filter(|_| !info.p_results.is_null()) {
            let status = outcome.as_ref().map_or_else(|error| error.status, |()| Status::SUCCESS);
            // SAFETY: the program has room for each swapchain's result.
            unsafe { info.p_results.add(place).write_unaligned(status) };
        }
        // Errors are negative, and outrank the news that a window has another size.
        outcomes.into_iter().filter_map(Result::err).min_by_key(|error| error.status.as_raw()).map_or(Ok(()), Err)
    }

    fn vkGetDeviceGroupPresentCapabilitiesKHR(_device: vk::Device, answer: &mut vk::DeviceGroupPresentCapabilitiesKHR) {
        answer.present_mask = std::array::from_fn(|device| (device == 0).into());
        answer.modes = vk::DeviceGroupPresentModeFlagsKHR::LOCAL;
        Ok(())
    }

    fn vkGetDeviceGroupSurfacePresentModesKHR(
        _device: vk::Device,
        surface: vk::SurfaceKHR,
        modes: Out<vk::DeviceGroupPresentModeFlagsKHR>,
    ) {
        surface.get().map(|_| modes.set(vk::DeviceGroupPresentModeFlagsKHR::LOCAL))
    }
);
