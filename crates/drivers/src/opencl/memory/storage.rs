//! The bytes of a buffer or an image, and of the objects within it.

use std::sync::OnceLock;

use memmap2::{MmapOptions, MmapRaw};
use warploom_device::memory::Kind;
use warploom_device::{Buffer, Command, Layout};

use super::{Flags, Part};
use crate::opencl::prelude::*;

pub struct Storage {
    buffer: Buffer,
    /// All of it, with no gaps.
    whole: Part,
    /// The program's memory that it stands for, with `CL_MEM_USE_HOST_PTR`.
    pub(super) used: Option<Layout>,
    /// What is still to be copied to it.
    contents: Mutex<Option<Command>>,
    /// Where it is mapped if it stands for no memory of the program's.
    mirror: OnceLock<MmapRaw>,
}

impl Storage {
    /// `extent` counts the bytes of a row, rows and slices. `host` is where the flags' pointer has them.
    pub fn new(context: &Context, flags: Flags, extent: [u64; 3], host: Layout) -> Result<Arc<Self>> {
        let buffer = Buffer::new(context.card(), extent.into_iter().fold(1, u64::saturating_mul), Kind::Device)?;
        let layout = Layout { address: buffer.address(), row_pitch: extent[0], slice_pitch: extent[0] * extent[1] };
        let whole = Part { layout, extent };
        let contents = (host.address != 0).then(|| whole.write(context.card(), host)).transpose();
        let contents = contents.map_err(|error| Error { code: CL_INVALID_HOST_PTR, ..error })?;
        let used = flags.has(CL_MEM_USE_HOST_PTR).then_some(host);
        let storage = Self { buffer, whole, used, contents: Mutex::new(contents), mirror: OnceLock::new() };
        // Memory that is only used is read when a command first needs it, since programs fill it until then.
        if used.is_none() {
            storage.upload(context)?;
        }
        Ok(Arc::new(storage))
    }

    pub(super) fn upload(&self, context: &Context) -> Result {
        let mut contents = self.contents.lock();
        Ok(contents.take().map_or(Ok(()), |copy| context.parts[0].independent_stream().run(copy))?)
    }

    pub fn address(&self) -> u64 {
        self.buffer.address()
    }

    pub fn size(&self) -> u64 {
        self.buffer.size()
    }

    /// Where a part of it appears on the host when it is mapped.
    pub(super) fn on_host(&self, part: Part) -> Result<Layout> {
        let (own, offset) = (self.whole.layout, part.layout.address - self.address());
        let host = match self.used {
            Some(used) => used,
            None => Layout { address: self.mirror()?.as_ptr() as u64, ..own },
        };
        let (slice, row) = (offset / own.slice_pitch, offset % own.slice_pitch / own.row_pitch);
        let address = host.address + slice * host.slice_pitch + row * host.row_pitch + offset % own.row_pitch;
        Ok(Layout { address, ..host })
    }

    fn mirror(&self) -> Result<&MmapRaw> {
        if let Some(mirror) = self.mirror.get() {
            return Ok(mirror);
        }
        let pages = MmapOptions::new().len(self.size() as usize).no_reserve_swap().map_anon();
        let pages = pages.map_err(|error| CL_MAP_FAILURE.because(error))?;
        Ok(self.mirror.get_or_init(|| pages.into()))
    }
}
