//! A warp's memory accesses. Each is checked: a whole row at a time where that is possible, else lane by lane.

mod atomic;
mod by_row;
mod copy;
mod locate;
mod preview;
mod stack;
mod transfer;
mod windows;

pub(crate) use atomic::updater;
pub(crate) use by_row::TransferFn;
pub(super) use locate::Request;
pub(crate) use stack::MAX_STACK_BYTES;
pub(super) use stack::Stack;
pub(super) use windows::Windows;

use std::sync::atomic::{Ordering, fence};

use warploom_ir::op::{MemoryOp, Scope};

use super::{Core, Outcome, Warp};
use crate::code::General;

impl Core<'_> {
    pub(super) fn memory_op(&mut self, warp: &mut Warp, op: MemoryOp, step: &General, lanes: u64) -> Outcome {
        match op {
            MemoryOp::Atomic(op, access) => self.atomic(warp, op, access, step, lanes),
            MemoryOp::Atomic128(op, access) => self.atomic128(warp, op, access, step, lanes),
            MemoryOp::AsyncCopy { bytes } => self.async_copy(bytes, step, lanes),
            MemoryOp::BulkCopy(copy) => self.bulk_copy(warp, copy, step, lanes),
            MemoryOp::Fence(_, scope) => {
                // Older code waits with a plain load and a fence.
                warp.pace.suspect_waiting();
                // A cluster runs on one host thread.
                if scope > Scope::Cluster {
                    fence(Ordering::SeqCst);
                }
                Ok(())
            }
            // Copies finish as they are issued.
            MemoryOp::CommitCopies { .. } | MemoryOp::WaitCopies { .. } => Ok(()),
            MemoryOp::Load(_) | MemoryOp::Store(_) => unreachable!("loads and stores are transfers"),
        }
    }
}
