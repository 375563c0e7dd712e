//! The cards, as OpenCL devices.

mod features;
mod info;

use std::sync::LazyLock;
use std::time::Instant;

use warploom_chip::Chip;

pub use features::Features;
pub use info::{BASE_ALIGNMENT, clGetDeviceInfo};

use super::answer::give_list;
use super::platform::{self, Platform};
use super::prelude::*;

pub struct Device {
    pub card: warploom_device::Device,
    /// Time 0 of its timer.
    epoch: Instant,
}

impl Kind for Device {
    const INVALID: cl_int = CL_INVALID_DEVICE;
}

impl Device {
    /// Those of a `cl_device_type`, of which there is at least one.
    pub fn of_type(wanted: cl_device_type) -> Result<Vec<Ref<Self>>> {
        static ALL: LazyLock<Result<Vec<Ref<Device>>, &str>> = LazyLock::new(|| {
            let first = crate::device::open()?;
            let (cards, epoch) = ((0..).map_while(|ordinal| first.sibling(ordinal)), first.now());
            Ok(cards.map(|card| Object::create(Device { card, epoch })).collect())
        });
        let others = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
        let known = others | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT;
        CL_INVALID_DEVICE_TYPE.unless(wanted == CL_DEVICE_TYPE_ALL || wanted != 0 && wanted & !known == 0)?;
        CL_DEVICE_NOT_FOUND.unless(wanted & !others != 0)?;
        let all = ALL.as_ref().map_err(|problem| CL_DEVICE_NOT_FOUND.because(problem))?;
        Ok(all[..if wanted & CL_DEVICE_TYPE_GPU == 0 { 1 } else { all.len() }].to_vec())
    }

    /// The devices of a list that must not be empty, each once.
    pub fn listed(count: u32, list: &List<Handle<Self>>) -> Result<Vec<Ref<Self>>> {
        CL_INVALID_VALUE.unless(count > 0)?;
        let mut devices = Vec::new();
        for handle in list.items(count as usize)? {
            let device = handle.get()?;
            if !devices.contains(&device) {
                devices.push(device);
            }
        }
        Ok(devices)
    }

    pub fn chip(&self) -> &Chip {
        self.card.chip()
    }

    pub fn nanoseconds_at(&self, time: Instant) -> u64 {
        time.saturating_duration_since(self.epoch).as_nanos() as u64
    }

    /// For each axis. LLVM takes a block to be at most 64 threads deep.
    pub fn largest_work_group(&self) -> [u32; 3] {
        let [x, y, z] = self.chip().block.max_dim.map(|size| size.min(self.chip().block.max_threads));
        [x, y, z.min(64)]
    }
}

calls! {
    fn clGetDeviceIDs(
        platform: Handle<Platform>,
        wanted: cl_device_type,
        room: u32,
        devices: OutList<Handle<Device>>,
        count: Option<Out<u32>>,
    ) {
        platform::check(platform)?;
        let found = Device::of_type(wanted);
        give_list(found.iter().flatten().map(|device| device.handle()).collect(), room, devices, count)?;
        found.map(drop)
    }

    // Only sub-devices are counted.
    fn clRetainDevice(device: Handle<Device>) {
        device.get().map(drop)
    }

    fn clReleaseDevice(device: Handle<Device>) {
        device.get().map(drop)
    }

    fn clGetHostTimer(device: Handle<Device>, host_time: Out<u64>) {
        let device = device.get()?;
        host_time.set(device.nanoseconds_at(device.card.now()));
        Ok(())
    }

    fn clGetDeviceAndHostTimer(device: Handle<Device>, device_time: Out<u64>, host_time: Out<u64>) {
        let device = device.get()?;
        let now = device.nanoseconds_at(device.card.now());
        [device_time, host_time].iter().for_each(|time| time.set(now));
        Ok(())
    }
}
