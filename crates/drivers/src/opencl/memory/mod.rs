//! Memory objects. All lie in the device's memory, as on a discrete card; mapping one copies it to the host and back.

mod buffer;
mod fill;
mod flags;
mod map;
mod rectangles;
mod storage;
mod transfer;

use warploom_device::Layout;

pub use buffer::*;
pub use fill::*;
pub use flags::Flags;
pub use map::*;
pub use rectangles::*;
pub use storage::Storage;
pub use transfer::*;

use super::callbacks::{Destructors, Notify};
use super::image::Image;
use super::prelude::*;
use super::properties::Properties;
use super::queue::{Enqueue, NewEvent, Queue, WaitList};
use crate::checking;

pub struct Memory {
    pub context: Ref<Context>,
    pub flags: Flags,
    storage: Arc<Storage>,
    /// Within the storage.
    offset: u64,
    pub size: u64,
    pub image: Option<Image>,
    properties: Properties,
    mappings: Mutex<Vec<Mapping>>,
    destructors: Destructors<Self>,
    /// The buffer that it is a part of.
    pub parent: Option<Ref<Memory>>,
}

impl Kind for Memory {
    const INVALID: cl_int = CL_INVALID_MEM_OBJECT;

    fn end(&mut self, handle: Handle<Self>) {
        self.destructors.run(handle);
    }
}

impl Memory {
    pub fn new(context: Ref<Context>, flags: Flags, storage: Arc<Storage>, properties: Properties) -> Self {
        let (size, mappings, destructors) = (storage.size(), Mutex::default(), Destructors::new());
        Self { context, flags, storage, offset: 0, size, image: None, properties, mappings, destructors, parent: None }
    }

    pub fn with_image(self, image: Image) -> Self {
        Self { image: Some(image), ..self }
    }

    /// The caller has checked the range.
    pub fn within(parent: Ref<Self>, flags: Flags, offset: u64, size: u64, properties: Properties) -> Self {
        let whole = Self::new(Arc::clone(&parent.context), flags, Arc::clone(&parent.storage), properties);
        Self { offset: parent.offset + offset, size, parent: Some(parent), ..whole }
    }

    pub fn address(&self) -> u64 {
        self.storage.address() + self.offset
    }

    /// Where the program has it, with `CL_MEM_USE_HOST_PTR`.
    pub fn used_layout(&self) -> Option<Layout> {
        self.storage.used.map(|whole| Layout { address: whole.address + self.offset, ..whole })
    }

    /// Comes before each use by a command.
    pub fn prepare(&self) -> Result {
        self.storage.upload(&self.context)
    }

    /// A box of a buffer, whose layout has an offset for its address.
    pub fn part(&self, layout: Layout, extent: [u64; 3]) -> Result<Part> {
        CL_INVALID_MEM_OBJECT.unless(self.image.is_none())?;
        let bytes = layout.span(extent);
        if layout.address.saturating_add(bytes) > self.size {
            let (start, size) = (layout.address, self.size);
            return Err(CL_INVALID_VALUE.because(format!("{bytes} bytes at offset {start} leave a buffer of {size}")));
        }
        Ok(Part { layout: Layout { address: self.address() + layout.address, ..layout }, extent })
    }

    pub fn range(&self, offset: usize, bytes: usize) -> Result<Part> {
        self.part(Layout::flat(offset as u64), [bytes as u64, 1, 1])
    }
}

pub fn report_leaks_at_exit() {
    let Some(checker) = checking::checker().filter(|_| !checking::has_seen_fault()) else { return };
    let owners = Object::<Memory>::unreleased().into_iter().filter(|memory| memory.parent.is_none());
    owners.for_each(|memory| checker.leaked(memory.address()));
}

counted!(Memory, clRetainMemObject, clReleaseMemObject);

calls! {
    fn clGetMemObjectInfo(memory: Handle<Memory>, name: u32, room: usize, value: OutList<u8>, size: Option<Out<usize>>) {
        let memory = memory.get()?;
        let answer = match name {
            CL_MEM_TYPE => Answer::of(memory.image.as_ref().map_or(CL_MEM_OBJECT_BUFFER, Image::kind)),
            CL_MEM_FLAGS => Answer::of(memory.flags.bits()),
            CL_MEM_SIZE => Answer::size(memory.size),
            CL_MEM_HOST_PTR => Answer::size(memory.used_layout().map_or(0, |layout| layout.address)),
            CL_MEM_MAP_COUNT => Answer::of(memory.mappings.lock().len() as u32),
            CL_MEM_REFERENCE_COUNT => Answer::of(memory.references()),
            CL_MEM_CONTEXT => Answer::of(memory.context.handle()),
            CL_MEM_ASSOCIATED_MEMOBJECT => Answer::of(memory.parent.as_ref().map_or(Handle::NULL, |it| it.handle())),
            CL_MEM_OFFSET => Answer::size(if memory.image.is_none() { memory.offset } else { 0 }),
            CL_MEM_USES_SVM_POINTER => Answer::of(false),
            CL_MEM_PROPERTIES => memory.properties.answer(),
            _ => return Err(CL_INVALID_VALUE.into()),
        };
        answer.give(room, value, size)
    }

    fn clSetMemObjectDestructorCallback(memory: Handle<Memory>, function: Notify<Memory>, data: *mut c_void) {
        memory.get()?.destructors.add(function, data)
    }

    // Every device reaches an object where it lies, so only the order is left to keep.
    fn clEnqueueMigrateMemObjects(
        queue: Handle<Queue>, objects: u32, memories: List<Handle<Memory>>, flags: cl_mem_migration_flags,
        count: u32, waits: WaitList, event: NewEvent,
    ) {
        let mut enqueue = Enqueue::new(queue, count, waits, event)?;
        let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
        CL_INVALID_VALUE.unless(objects > 0 && flags & !known == 0)?;
        memories.items(objects as usize)?.iter().try_for_each(|&memory| enqueue.memory(memory).map(drop))?;
        enqueue.submit(CL_COMMAND_MIGRATE_MEM_OBJECTS, [])
    }
}
