//! Typed device memory.

use std::marker::PhantomData;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use warploom_device::memory::Kind;
use warploom_device::{self as device, Command, Context, Device, Fill, Layout};

use crate::{Error, ErrorKind};

/// Elements in a device's memory, which is freed when the buffer is dropped. The host only ever has copies of them.
pub struct Buffer<T> {
    device: Device,
    memory: device::Buffer,
    length: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn allocate(device: &Device, length: usize) -> Result<Self, Error> {
        let memory = device::Buffer::new(device, Self::bytes(length), Kind::Device).map_err(Error::from_device)?;
        Ok(Self { device: device.clone(), memory, length, element: PhantomData })
    }

    pub(crate) fn zeroed(device: &Device, length: usize) -> Result<Self, Error> {
        let buffer = Self::allocate(device, length)?;
        Fill::new(device, Layout::flat(buffer.address()), [Self::bytes(length), 1], &[0])
            .and_then(|fill| Context::new(device).main_stream().run(Command::Fill(fill)))
            .map_err(Error::from_device)?;
        Ok(buffer)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Where kernels find the first element. It means nothing on the host.
    pub fn address(&self) -> u64 {
        self.memory.address()
    }

    /// Copies `values` over the elements from `start` on.
    pub fn write(&self, start: usize, values: &[T]) -> Result<(), Error> {
        let written = self.device.memory().write(self.address_of(start, values.len())?, cast_slice(values));
        written.map_err(|error| Error::from_device(error.into()))
    }

    /// Fills `values` with the elements from `start` on.
    pub fn read(&self, start: usize, values: &mut [T]) -> Result<(), Error> {
        let read = self.device.memory().read(self.address_of(start, values.len())?, cast_slice_mut(values));
        read.map_err(|error| Error::from_device(error.into()))
    }

    /// A copy of all the elements.
    pub fn to_vec(&self) -> Vec<T> {
        let mut values = vec![T::zeroed(); self.length];
        self.read(0, &mut values).expect("a buffer owns its memory");
        values
    }

    fn bytes(elements: usize) -> u64 {
        const { assert!(size_of::<T>() > 0, "a buffer's elements need a size") };
        elements.saturating_mul(size_of::<T>()) as u64
    }

    fn address_of(&self, start: usize, count: usize) -> Result<u64, Error> {
        if start.checked_add(count).is_none_or(|end| end > self.length) {
            let message =
                format!("{count} elements from index {start} run past the end of a buffer of {}", self.length);
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        Ok(self.address() + Self::bytes(start))
    }
}
