//! Copies to and from two-dimensional arrays. `x` and `width` are in bytes.

use super::copy_request::{Place, request, submit, texel_bytes};
use super::prelude::*;

/// One end of a copy that runs on from each row of an array into the next.
#[derive(Clone, Copy)]
enum Run {
    Linear(u64),
    Array { array: CUarray, row_bytes: usize, offset: usize },
}

impl Run {
    fn in_array(array: CUarray, x: usize, y: usize, bytes: usize) -> Result<Self> {
        let shape = query!(cuArray3DGetDescriptor_v2(array))?;
        let row_bytes = shape.width * texel_bytes(array)?;
        let offset = y.saturating_mul(row_bytes).saturating_add(x);
        CUresult::INVALID_VALUE
            .unless(x < row_bytes && offset.saturating_add(bytes) <= row_bytes * shape.height.max(1))?;
        Ok(Self::Array { array, row_bytes, offset })
    }

    /// The place after `done` bytes, and how many bytes are left of its row.
    fn after(self, done: usize) -> (Place, usize) {
        match self {
            Self::Linear(address) => (Place::Linear(address.saturating_add(done as u64)), usize::MAX),
            Self::Array { array, row_bytes, offset } => {
                let (x, y) = ((offset + done) % row_bytes, (offset + done) / row_bytes);
                (Place::Array(array, [x, y, 0]), row_bytes - x)
            }
        }
    }
}

fn copy_run(target: Run, source: Run, bytes: usize, kind: u32, stream: Option<CUstream>) -> Result {
    let mut done = 0;
    while done < bytes {
        let ((to, room), (from, left)) = (target.after(done), source.after(done));
        let piece = (bytes - done).min(room).min(left);
        submit(request(to, from, [piece, 1, 1], kind)?, stream)?;
        done += piece;
    }
    Ok(())
}

entry_points!(
    #[per_thread(cudaMemcpy2DToArray_ptds)]
    fn cudaMemcpy2DToArray(
        to: CUarray,
        x: usize,
        y: usize,
        from: u64,
        pitch: usize,
        width: usize,
        height: usize,
        kind: u32,
    ) {
        submit(request(Place::Array(to, [x, y, 0]), Place::rows(from, pitch), [width, height, 1], kind)?, None)
    }

    #[per_thread(cudaMemcpy2DToArrayAsync_ptsz)]
    fn cudaMemcpy2DToArrayAsync(
        to: CUarray,
        x: usize,
        y: usize,
        from: u64,
        pitch: usize,
        width: usize,
        height: usize,
        kind: u32,
        stream: CUstream,
    ) {
        submit(request(Place::Array(to, [x, y, 0]), Place::rows(from, pitch), [width, height, 1], kind)?, Some(stream))
    }

    #[per_thread(cudaMemcpy2DFromArray_ptds)]
    fn cudaMemcpy2DFromArray(
        to: u64,
        pitch: usize,
        from: CUarray,
        x: usize,
        y: usize,
        width: usize,
        height: usize,
        kind: u32,
    ) {
        submit(request(Place::rows(to, pitch), Place::Array(from, [x, y, 0]), [width, height, 1], kind)?, None)
    }

    #[per_thread(cudaMemcpy2DFromArrayAsync_ptsz)]
    fn cudaMemcpy2DFromArrayAsync(
        to: u64,
        pitch: usize,
        from: CUarray,
        x: usize,
        y: usize,
        width: usize,
        height: usize,
        kind: u32,
        stream: CUstream,
    ) {
        submit(request(Place::rows(to, pitch), Place::Array(from, [x, y, 0]), [width, height, 1], kind)?, Some(stream))
    }

    #[per_thread(cudaMemcpy2DArrayToArray_ptds)]
    fn cudaMemcpy2DArrayToArray(
        to: CUarray,
        to_x: usize,
        to_y: usize,
        from: CUarray,
        from_x: usize,
        from_y: usize,
        width: usize,
        height: usize,
        kind: u32,
    ) {
        let (target, source) = (Place::Array(to, [to_x, to_y, 0]), Place::Array(from, [from_x, from_y, 0]));
        submit(request(target, source, [width, height, 1], kind)?, None)
    }

    #[per_thread(cudaMemcpyToArray_ptds)]
    fn cudaMemcpyToArray(to: CUarray, x: usize, y: usize, from: u64, bytes: usize, kind: u32) {
        copy_run(Run::in_array(to, x, y, bytes)?, Run::Linear(from), bytes, kind, None)
    }

    #[per_thread(cudaMemcpyToArrayAsync_ptsz)]
    fn cudaMemcpyToArrayAsync(to: CUarray, x: usize, y: usize, from: u64, bytes: usize, kind: u32, stream: CUstream) {
        copy_run(Run::in_array(to, x, y, bytes)?, Run::Linear(from), bytes, kind, Some(stream))
    }

    #[per_thread(cudaMemcpyFromArray_ptds)]
    fn cudaMemcpyFromArray(to: u64, from: CUarray, x: usize, y: usize, bytes: usize, kind: u32) {
        copy_run(Run::Linear(to), Run::in_array(from, x, y, bytes)?, bytes, kind, None)
    }

    #[per_thread(cudaMemcpyFromArrayAsync_ptsz)]
    fn cudaMemcpyFromArrayAsync(to: u64, from: CUarray, x: usize, y: usize, bytes: usize, kind: u32, stream: CUstream) {
        copy_run(Run::Linear(to), Run::in_array(from, x, y, bytes)?, bytes, kind, Some(stream))
    }

    #[per_thread(cudaMemcpyArrayToArray_ptds)]
    fn cudaMemcpyArrayToArray(
        to: CUarray,
        to_x: usize,
        to_y: usize,
        from: CUarray,
        from_x: usize,
        from_y: usize,
        bytes: usize,
        kind: u32,
    ) {
        copy_run(Run::in_array(to, to_x, to_y, bytes)?, Run::in_array(from, from_x, from_y, bytes)?, bytes, kind, None)
    }
);
