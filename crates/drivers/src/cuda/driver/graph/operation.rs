//! One piece of work, as a stream takes it or a node holds it.

use warploom_device::{Command, Fill, Transfer};

use super::Graph;
use crate::cuda::driver::code::KernelLaunch;
use crate::cuda::driver::memory::Allocation;
use crate::cuda::driver::prelude::*;
use crate::cuda::driver::stream::{Attributes, Event, HostFunction};

/// Each is checked when it is made, and keeps the program's own description to give it back.
#[derive(Clone)]
pub(in crate::cuda::driver) enum Operation {
    Kernel(KernelLaunch),
    Copy(Arc<CUDA_MEMCPY3D>, Arc<Transfer>),
    Fill(CUDA_MEMSET_NODE_PARAMS, Fill),
    Host(HostFunction),
    Child(Arc<Graph>),
    Empty,
    Wait(Arc<Event>),
    Record(Arc<Event>),
    Allocate(Arc<Allocation>),
    Free(CUdeviceptr),
    Words(Arc<[CUstreamBatchMemOpParams]>, Arc<[Command]>),
}

impl Operation {
    pub(super) fn kernel(parameters: &CUDA_KERNEL_NODE_PARAMS) -> Result<Self> {
        KernelLaunch::new(parameters, Attributes::default()).map(Self::Kernel)
    }

    pub(super) fn host(parameters: &CUDA_HOST_NODE_PARAMS) -> Result<Self> {
        HostFunction::new(parameters.function, parameters.data).map(Self::Host)
    }

    pub(super) fn child(graph: CUgraph) -> Result<Self> {
        Graph::get(graph).map(Self::Child)
    }

    pub(super) fn word_batch(parameters: &CUDA_BATCH_MEM_OP_NODE_PARAMS) -> Result<Self> {
        // SAFETY: the parameters point at as many operations as they count.
        let operations = unsafe { List::from_raw(parameters.operations) }?;
        Self::words(operations.items(parameters.count as usize)?)
    }

    pub(super) fn of_any_kind(parameters: &CUgraphNodeParams) -> Result<Self> {
        let of = &parameters.of;
        // SAFETY: the kind says which case of the union the program has filled in.
        unsafe {
            match parameters.kind {
                CU_GRAPH_NODE_TYPE_KERNEL => Self::kernel(&of.kernel),
                CU_GRAPH_NODE_TYPE_MEMCPY => Self::copy(&of.copy.copy),
                CU_GRAPH_NODE_TYPE_MEMSET => Self::fill(&of.fill),
                CU_GRAPH_NODE_TYPE_HOST => Self::host(&of.host),
                CU_GRAPH_NODE_TYPE_GRAPH if of.child.ownership == 0 => Self::child(of.child.graph),
                CU_GRAPH_NODE_TYPE_EMPTY => Ok(Self::Empty),
                CU_GRAPH_NODE_TYPE_WAIT_EVENT => Event::get(of.event).map(Self::Wait),
                CU_GRAPH_NODE_TYPE_EVENT_RECORD => Event::get(of.event).map(Self::Record),
                CU_GRAPH_NODE_TYPE_MEM_ALLOC => Self::allocate(&of.allocate),
                CU_GRAPH_NODE_TYPE_MEM_FREE => Self::free(of.free),
                CU_GRAPH_NODE_TYPE_BATCH_MEM_OP => Self::word_batch(&of.memory_operations),
                CU_GRAPH_NODE_TYPE_GRAPH | 8 | 9 | 13 => Err(CUresult::NOT_SUPPORTED
                    .because("conditional nodes, semaphore nodes and moved child graphs are not implemented")),
                _ => Err(CUresult::INVALID_VALUE.into()),
            }
        }
    }

    pub(super) fn kind(&self) -> u32 {
        match self {
            Self::Kernel(_) => CU_GRAPH_NODE_TYPE_KERNEL,
            Self::Copy(..) => CU_GRAPH_NODE_TYPE_MEMCPY,
            Self::Fill(..) => CU_GRAPH_NODE_TYPE_MEMSET,
            Self::Host(_) => CU_GRAPH_NODE_TYPE_HOST,
            Self::Child(_) => CU_GRAPH_NODE_TYPE_GRAPH,
            Self::Empty => CU_GRAPH_NODE_TYPE_EMPTY,
            Self::Wait(_) => CU_GRAPH_NODE_TYPE_WAIT_EVENT,
            Self::Record(_) => CU_GRAPH_NODE_TYPE_EVENT_RECORD,
            Self::Allocate(_) => CU_GRAPH_NODE_TYPE_MEM_ALLOC,
            Self::Free(_) => CU_GRAPH_NODE_TYPE_MEM_FREE,
            Self::Words(..) => CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
        }
    }

    /// Its own commands, in order. Children and memory nodes have none: the launch of their graph sees to them.
    pub fn for_each_command(&self, mut take: impl FnMut(Command)) {
        match self {
            Self::Kernel(kernel) => take(Command::Launch(Arc::clone(&kernel.launch))),
            Self::Copy(_, transfer) => take(Command::Copy(Arc::clone(transfer))),
            Self::Fill(_, fill) => take(Command::Fill(*fill)),
            Self::Host(function) => take(function.command()),
            Self::Wait(event) => take(Command::Wait(event.point.clone())),
            Self::Record(event) => take(event.record()),
            Self::Words(_, commands) => commands.iter().cloned().for_each(take),
            Self::Child(_) | Self::Empty | Self::Allocate(_) | Self::Free(_) => {}
        }
    }

    /// What a node becomes when it is given new parameters. Its kind stays, and so do a kernel's attributes.
    pub(super) fn replaced_by(&self, new: Self) -> Result<Self> {
        CUresult::INVALID_VALUE.unless(self.kind() == new.kind())?;
        match (self, new) {
            (Self::Kernel(old), Self::Kernel(new)) => new.with_attributes(old.attributes.clone()).map(Self::Kernel),
            (Self::Allocate(_) | Self::Free(_), _) => {
                Err(CUresult::NOT_SUPPORTED.because("a memory node cannot be changed"))
            }
            (_, new) => Ok(new),
        }
    }

    /// Its node is going away.
    pub(super) fn disown(&self) {
        if let Self::Child(child) = self {
            child.destroy();
        }
    }
}
