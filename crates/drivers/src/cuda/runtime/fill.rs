//! Filling memory with a byte. `stream` is `None` in the calls that take none.

use super::prelude::*;

fn fill(target: CUdeviceptr, value: i32, bytes: usize, stream: Option<CUstream>) -> Result {
    match stream {
        _ if bytes == 0 => Ok(()),
        None => driver!(cuMemsetD8_v2(target, value as u8, bytes)),
        Some(stream) => driver!(cuMemsetD8Async(target, value as u8, bytes, stream)),
    }
}

fn fill_rows(target: CUdeviceptr, pitch: usize, value: i32, size: [usize; 2], stream: Option<CUstream>) -> Result {
    let [width, height] = size;
    match stream {
        _ if size.contains(&0) => Ok(()),
        None => driver!(cuMemsetD2D8_v2(target, pitch, value as u8, width, height)),
        Some(stream) => driver!(cuMemsetD2D8Async(target, pitch, value as u8, width, height, stream)),
    }
}

fn fill_slices(target: cudaPitchedPtr, value: i32, extent: cudaExtent, stream: Option<CUstream>) -> Result {
    let cudaExtent { width, height, depth } = extent;
    if width == 0 || height == 0 || depth <= 1 || height == target.height {
        return fill_rows(target.address, target.pitch, value, [width, height.saturating_mul(depth)], stream);
    }
    CUresult::INVALID_VALUE.unless(height < target.height)?;
    (0..depth).try_for_each(|slice| {
        let offset = target.pitch.saturating_mul(target.height).saturating_mul(slice);
        fill_rows(target.address.saturating_add(offset as u64), target.pitch, value, [width, height], stream)
    })
}

entry_points!(
    #[per_thread(cudaMemset_ptds)]
    fn cudaMemset(target: CUdeviceptr, value: i32, bytes: usize) {
        fill(target, value, bytes, None)
    }

    #[per_thread(cudaMemsetAsync_ptsz)]
    fn cudaMemsetAsync(target: CUdeviceptr, value: i32, bytes: usize, stream: CUstream) {
        fill(target, value, bytes, Some(stream))
    }

    #[per_thread(cudaMemset2D_ptds)]
    fn cudaMemset2D(target: CUdeviceptr, pitch: usize, value: i32, width: usize, height: usize) {
        fill_rows(target, pitch, value, [width, height], None)
    }

    #[per_thread(cudaMemset2DAsync_ptsz)]
    fn cudaMemset2DAsync(target: CUdeviceptr, pitch: usize, value: i32, width: usize, height: usize, stream: CUstream) {
        fill_rows(target, pitch, value, [width, height], Some(stream))
    }

    #[per_thread(cudaMemset3D_ptds)]
    fn cudaMemset3D(target: cudaPitchedPtr, value: i32, extent: cudaExtent) {
        fill_slices(target, value, extent, None)
    }

    #[per_thread(cudaMemset3DAsync_ptsz)]
    fn cudaMemset3DAsync(target: cudaPitchedPtr, value: i32, extent: cudaExtent, stream: CUstream) {
        fill_slices(target, value, extent, Some(stream))
    }
);
