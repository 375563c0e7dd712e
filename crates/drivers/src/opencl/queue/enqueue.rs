//! What every `clEnqueue…` call does with its queue, its wait list and its event.

use warploom_device::Command;

use super::backlog::{Order, Work};
use super::progress::Progress;
use super::{Event, Queue};
use crate::opencl::memory::Memory;
use crate::opencl::prelude::*;

pub type WaitList = List<Handle<Event>>;
pub type NewEvent = Option<Out<Handle<Event>>>;

/// A command that is being put together.
pub struct Enqueue {
    pub queue: Ref<Queue>,
    pub(super) order: Order,
    waits: Vec<Arc<Progress>>,
    event: NewEvent,
    memories: Vec<Ref<Memory>>,
}

impl Enqueue {
    pub fn new(queue: Handle<Queue>, count: u32, waits: WaitList, event: NewEvent) -> Result<Self> {
        let queue = queue.get()?;
        CL_INVALID_EVENT_WAIT_LIST.unless(waits.is_null() == (count == 0))?;
        let progress_of = |handle: &Handle<Event>| {
            let event = handle.get().map_err(|_| CL_INVALID_EVENT_WAIT_LIST)?;
            CL_INVALID_CONTEXT.unless(event.context == queue.context)?;
            Ok(Arc::clone(&event.progress))
        };
        let waits = waits.items(count as usize)?.iter().map(progress_of).collect::<Result<_>>()?;
        Ok(Self { queue, order: Order::default(), waits, event, memories: Vec::new() })
    }

    /// A memory object that the command uses, and that lives until it is over.
    pub fn memory(&mut self, handle: Handle<Memory>) -> Result<Ref<Memory>> {
        let memory = handle.get()?;
        CL_INVALID_CONTEXT.unless(memory.context == self.queue.context)?;
        memory.prepare()?;
        self.memories.push(Arc::clone(&memory));
        Ok(memory)
    }

    pub fn card(&self) -> &warploom_device::Device {
        &self.queue.device().card
    }

    pub fn submit(self, kind: cl_command_type, commands: impl IntoIterator<Item = Command>) -> Result {
        self.submit_blocking(kind, commands, CL_FALSE)
    }

    pub fn submit_blocking(
        self,
        kind: cl_command_type,
        commands: impl IntoIterator<Item = Command>,
        blocking: cl_bool,
    ) -> Result {
        let Self { queue, order, waits, event, memories } = self;
        queue.part().check()?;
        let (progress, queued) = (Arc::new(Progress::default()), queue.device().card.now());
        let hold = (!memories.is_empty()).then(|| Command::Hold(Arc::new(memories)));
        queue.context.backlog.add(Work {
            queue: Arc::clone(&queue),
            waits,
            order,
            commands: commands.into_iter().chain(hold).collect(),
            progress: (event.is_some() || blocking != CL_FALSE).then(|| Arc::clone(&progress)),
        });
        if blocking != CL_FALSE {
            let status = progress.wait();
            status.unless(status == CL_COMPLETE)?;
        }
        if let Some(event) = event {
            let context = Arc::clone(&queue.context);
            event.set(Object::create(Event { context, queued: Some((queue, queued)), kind, progress }).handle());
        }
        Ok(())
    }
}
