//! Setting memory to a value of 8, 16 or 32 bits, in one or two dimensions.

use warploom_device::{Fill, Layout};

use crate::cuda::driver::graph::Operation;
use crate::cuda::driver::prelude::*;
use crate::cuda::driver::stream::Stream;

impl Operation {
    pub(in crate::cuda::driver) fn fill(parameters: &CUDA_MEMSET_NODE_PARAMS) -> Result<Self> {
        let &CUDA_MEMSET_NODE_PARAMS { target, pitch, value, element_bytes, width, height } = parameters;
        let value = value.to_le_bytes();
        let element = value.get(..element_bytes as usize).ok_or(CUresult::INVALID_VALUE)?;
        let layout = Layout { row_pitch: pitch as u64, ..Layout::flat(target) };
        Ok(Self::Fill(*parameters, Fill::new(device()?, layout, [width as u64, height as u64], element)?))
    }
}

fn rows<T: Into<u32>>(
    target: CUdeviceptr,
    pitch: usize,
    value: T,
    width: usize,
    height: usize,
) -> CUDA_MEMSET_NODE_PARAMS {
    CUDA_MEMSET_NODE_PARAMS { target, pitch, value: value.into(), element_bytes: size_of::<T>() as u32, width, height }
}

fn fill_in(stream: CUstream, parameters: CUDA_MEMSET_NODE_PARAMS) -> Result {
    Stream::get(stream)?.enqueue(Operation::fill(&parameters)?)
}

/// In the default stream. The host waits only if it can see the memory.
fn fill_now(parameters: CUDA_MEMSET_NODE_PARAMS) -> Result {
    let stream = Stream::get(CUstream::NULL)?;
    let queue = stream.live()?;
    stream.enqueue(Operation::fill(&parameters)?)?;
    if device()?.memory().find(parameters.target).is_some_and(|found| found.kind.is_on_host()) {
        queue.synchronize()?;
    }
    Ok(())
}

entry_points!(
    #[per_thread(cuMemsetD8_v2_ptds)]
    fn cuMemsetD8_v2(target: CUdeviceptr, value: u8, count: usize) {
        fill_now(rows(target, 0, value, count, 1))
    }

    #[per_thread(cuMemsetD8Async_ptsz)]
    fn cuMemsetD8Async(target: CUdeviceptr, value: u8, count: usize, stream: CUstream) {
        fill_in(stream, rows(target, 0, value, count, 1))
    }

    #[per_thread(cuMemsetD2D8_v2_ptds)]
    fn cuMemsetD2D8_v2(target: CUdeviceptr, pitch: usize, value: u8, width: usize, height: usize) {
        fill_now(rows(target, pitch, value, width, height))
    }

    #[per_thread(cuMemsetD2D8Async_ptsz)]
    fn cuMemsetD2D8Async(target: CUdeviceptr, pitch: usize, value: u8, width: usize, height: usize, stream: CUstream) {
        fill_in(stream, rows(target, pitch, value, width, height))
    }

    #[per_thread(cuMemsetD16_v2_ptds)]
    fn cuMemsetD16_v2(target: CUdeviceptr, value: u16, count: usize) {
        fill_now(rows(target, 0, value, count, 1))
    }

    #[per_thread(cuMemsetD16Async_ptsz)]
    fn cuMemsetD16Async(target: CUdeviceptr, value: u16, count: usize, stream: CUstream) {
        fill_in(stream, rows(target, 0, value, count, 1))
    }

    #[per_thread(cuMemsetD2D16_v2_ptds)]
    fn cuMemsetD2D16_v2(target: CUdeviceptr, pitch: usize, value: u16, width: usize, height: usize) {
        fill_now(rows(target, pitch, value, width, height))
    }

    #[per_thread(cuMemsetD2D16Async_ptsz)]
    fn cuMemsetD2D16Async(
        target: CUdeviceptr,
        pitch: usize,
        value: u16,
        width: usize,
        height: usize,
        stream: CUstream,
    ) {
        fill_in(stream, rows(target, pitch, value, width, height))
    }

    #[per_thread(cuMemsetD32_v2_ptds)]
    fn cuMemsetD32_v2(target: CUdeviceptr, value: u32, count: usize) {
        fill_now(rows(target, 0, value, count, 1))
    }

    #[per_thread(cuMemsetD32Async_ptsz)]
    fn cuMemsetD32Async(target: CUdeviceptr, value: u32, count: usize, stream: CUstream) {
        fill_in(stream, rows(target, 0, value, count, 1))
    }

    #[per_thread(cuMemsetD2D32_v2_ptds)]
    fn cuMemsetD2D32_v2(target: CUdeviceptr, pitch: usize, value: u32, width: usize, height: usize) {
        fill_now(rows(target, pitch, value, width, height))
    }

    #[per_thread(cuMemsetD2D32Async_ptsz)]
    fn cuMemsetD2D32Async(
        target: CUdeviceptr,
        pitch: usize,
        value: u32,
        width: usize,
        height: usize,
        stream: CUstream,
    ) {
        fill_in(stream, rows(target, pitch, value, width, height))
    }
);
