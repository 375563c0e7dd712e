//! What the compiler makes of `<<<…>>>`: the caller pushes the configuration, and the kernel's host stub pops it.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use smallvec::SmallVec;

use super::error::enter;
use super::prelude::*;

type Configuration = (dim3, dim3, usize, CUstream);

thread_local! {
    /// It is a stack because a launch's argument may itself launch a kernel. It has no destructor, because those of a
    /// program's statics run after the main thread's, and may launch.
    static PUSHED: ManuallyDrop<RefCell<SmallVec<[Configuration; 4]>>> = ManuallyDrop::default();
}

entry_points!(
    fn __cudaPushCallConfiguration(grid: dim3, block: dim3, shared_bytes: usize, stream: CUstream) {
        PUSHED.with(|stack| stack.borrow_mut().push((grid, block, shared_bytes, stream)));
        Ok(())
    }

    fn __cudaPopCallConfiguration(grid: Out<dim3>, block: Out<dim3>, shared_bytes: Out<usize>, stream: Out<CUstream>) {
        let pushed = PUSHED.with(|stack| stack.borrow_mut().pop()).ok_or(CUresult::MISSING_CONFIGURATION)?;
        grid.set(pushed.0);
        block.set(pushed.1);
        shared_bytes.set(pushed.2);
        stream.set(pushed.3);
        Ok(())
    }
);
