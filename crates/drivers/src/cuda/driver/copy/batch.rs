//! Many copies in one call.

use super::rows::{anywhere, in_array, row};
use super::transfer;
use crate::cuda::driver::image::Array;
use crate::cuda::driver::prelude::*;
use crate::cuda::driver::stream::Stream;

const POINTER: u32 = 1;
const ARRAY: u32 = 2;
/// The source may be gone once the call returns.
const READ_DURING_CALL: u32 = 2;

/// Each copy comes with the order in which its source may be read. None starts unless all are valid.
fn copy_all(
    copies: impl Iterator<Item = Result<(CUDA_MEMCPY3D, u32)>>,
    failed: Option<Out<usize>>,
    stream: CUstream,
) -> Result {
    let stream = Stream::get(stream)?;
    let queue = stream.live()?;
    let blame = |index| failed.as_ref().map(|failed| failed.set(index));
    blame(usize::MAX);
    let (mut transfers, mut must_wait) = (Vec::new(), false);
    for (index, copy) in copies.enumerate() {
        let checked = copy.and_then(|(copy, order)| {
            must_wait |= order == READ_DURING_CALL;
            CUresult::INVALID_VALUE.unless((1..=3).contains(&order)).and_then(|()| transfer(&copy))
        });
        transfers.push(checked.inspect_err(|_| _ = blame(index))?);
    }
    transfers.into_iter().try_for_each(|transfer| queue.copy(transfer))?;
    if must_wait {
        queue.synchronize()?;
    }
    Ok(())
}

/// `lists` are the targets and the sources. An attribute holds from its index in `firsts` up to the next one's.
fn copy_rows(
    lists: [&[CUdeviceptr]; 2],
    sizes: &[usize],
    (attributes, firsts): (&[CUmemcpyAttributes], &[usize]),
    failed: Option<Out<usize>>,
    stream: CUstream,
) -> Result {
    CUresult::INVALID_VALUE.unless(firsts.first() == Some(&0) && firsts.is_sorted())?;
    let copies = sizes.iter().enumerate().map(|(index, &size)| {
        let [target, source] = lists.map(|list| anywhere(list[index]));
        let attribute = &attributes[firsts.partition_point(|&first| first <= index) - 1];
        Ok((row(target, source, size), attribute.source_access_order))
    });
    copy_all(copies, failed, stream)
}

/// Its sizes count the texels of an array, if it has one, and otherwise bytes.
fn in_bytes(copy: &CUDA_MEMCPY3D_BATCH_OP) -> Result<(CUDA_MEMCPY3D, u32)> {
    let array = |operand: &CUmemcpy3DOperand| CUarray::from_bits(operand.base as usize);
    let element = match [&copy.source, &copy.target].into_iter().find(|operand| operand.kind == ARRAY) {
        Some(operand) => Array::get(array(operand))?.texel_bytes(),
        None => 1,
    };
    let [width, height, depth] = copy.extent;
    let side = |operand: &CUmemcpy3DOperand| match (operand.kind, operand.geometry) {
        (POINTER, [row_length, rows, _]) => Ok(CopySide3D {
            pitch: if row_length == 0 { width } else { row_length }.saturating_mul(element),
            height: if rows == 0 { height } else { rows },
            ..anywhere(operand.base)
        }),
        (ARRAY, [x, y, z]) => Ok(CopySide3D { y, z, ..in_array(array(operand), x.saturating_mul(element)) }),
        _ => Err(CUresult::INVALID_VALUE),
    };
    let (source, target, width_bytes) = (side(&copy.source)?, side(&copy.target)?, width.saturating_mul(element));
    Ok((CUDA_MEMCPY3D { source, target, width_bytes, height, depth }, copy.source_access_order))
}

entry_points!(
    #[per_thread(cuMemcpyBatchAsync_ptsz)]
    fn cuMemcpyBatchAsync(
        targets: List<CUdeviceptr>,
        sources: List<CUdeviceptr>,
        sizes: List<usize>,
        count: usize,
        attributes: List<CUmemcpyAttributes>,
        firsts: List<usize>,
        attribute_count: usize,
        failed: Option<Out<usize>>,
        stream: CUstream,
    ) {
        let attributes = (attributes.items(attribute_count)?, firsts.items(attribute_count)?);
        copy_rows([targets.items(count)?, sources.items(count)?], sizes.items(count)?, attributes, failed, stream)
    }

    #[per_thread(cuMemcpyBatchAsync_v2_ptsz)]
    fn cuMemcpyBatchAsync_v2(
        targets: List<CUdeviceptr>,
        sources: List<CUdeviceptr>,
        sizes: List<usize>,
        count: usize,
        attributes: List<CUmemcpyAttributes>,
        firsts: List<usize>,
        attribute_count: usize,
        stream: CUstream,
    ) {
        let attributes = (attributes.items(attribute_count)?, firsts.items(attribute_count)?);
        copy_rows([targets.items(count)?, sources.items(count)?], sizes.items(count)?, attributes, None, stream)
    }

    #[per_thread(cuMemcpy3DBatchAsync_ptsz)]
    fn cuMemcpy3DBatchAsync(
        count: usize,
        copies: List<CUDA_MEMCPY3D_BATCH_OP>,
        failed: Option<Out<usize>>,
        flags: u64,
        stream: CUstream,
    ) {
        CUresult::INVALID_VALUE.unless(flags == 0)?;
        copy_all(copies.items(count)?.iter().map(in_bytes), failed, stream)
    }

    #[per_thread(cuMemcpy3DBatchAsync_v2_ptsz)]
    fn cuMemcpy3DBatchAsync_v2(count: usize, copies: List<CUDA_MEMCPY3D_BATCH_OP>, flags: u64, stream: CUstream) {
        CUresult::INVALID_VALUE.unless(flags == 0)?;
        copy_all(copies.items(count)?.iter().map(in_bytes), None, stream)
    }
);
