//! Writing words of memory, and waiting for them, in a stream's order.

use warploom_device::{Command, Comparison, Word};

use super::Stream;
use crate::cuda::driver::graph::Operation;
use crate::cuda::driver::prelude::*;

const WAIT_32: u32 = 1;
const WRITE_32: u32 = 2;
const FLUSH_REMOTE_WRITES: u32 = 3;
const WAIT_64: u32 = 4;
const WRITE_64: u32 = 5;
const BARRIER: u32 = 6;

const FLUSH_AFTER_WAIT: u32 = 1 << 30;

fn command(parameters: &CUstreamBatchMemOpParams) -> Result<Command> {
    let &CUstreamBatchMemOpParams { operation, address, value, flags, .. } = parameters;
    let word = || Result::<_>::Ok(Word::new(device()?, address, value, matches!(operation, WAIT_64 | WRITE_64))?);
    Ok(match (operation, flags & !FLUSH_AFTER_WAIT) {
        (WAIT_32 | WAIT_64, 0) => Command::Await(word()?, Comparison::AtLeast),
        (WAIT_32 | WAIT_64, 1) => Command::Await(word()?, Comparison::Equal),
        (WAIT_32 | WAIT_64, 2) => Command::Await(word()?, Comparison::AnyBitSetInBoth),
        (WAIT_32 | WAIT_64, 3) => Command::Await(word()?, Comparison::AnyBitClearInBoth),
        (WRITE_32 | WRITE_64, 0 | 1) => Command::Store(word()?),
        // Each command already sees all that the ones before it wrote.
        (FLUSH_REMOTE_WRITES | BARRIER, _) => Command::Nothing,
        _ => return Err(CUresult::INVALID_VALUE.into()),
    })
}

impl Operation {
    pub(in crate::cuda::driver) fn words(operations: &[CUstreamBatchMemOpParams]) -> Result<Self> {
        Ok(Self::Words(operations.into(), operations.iter().map(command).collect::<Result<_>>()?))
    }
}

fn enqueue_one(stream: CUstream, operation: u32, address: CUdeviceptr, value: u64, flags: u32) -> Result {
    let parameters = CUstreamBatchMemOpParams { operation, address, value, flags, ..Default::default() };
    Stream::get(stream)?.enqueue(Operation::words(&[parameters])?)
}

entry_points!(
    #[also(cuStreamWaitValue32)]
    #[per_thread(cuStreamWaitValue32_ptsz, cuStreamWaitValue32_v2_ptsz)]
    fn cuStreamWaitValue32_v2(stream: CUstream, address: CUdeviceptr, value: u32, flags: u32) {
        enqueue_one(stream, WAIT_32, address, value.into(), flags)
    }

    #[also(cuStreamWaitValue64)]
    #[per_thread(cuStreamWaitValue64_ptsz, cuStreamWaitValue64_v2_ptsz)]
    fn cuStreamWaitValue64_v2(stream: CUstream, address: CUdeviceptr, value: u64, flags: u32) {
        enqueue_one(stream, WAIT_64, address, value, flags)
    }

    #[also(cuStreamWriteValue32)]
    #[per_thread(cuStreamWriteValue32_ptsz, cuStreamWriteValue32_v2_ptsz)]
    fn cuStreamWriteValue32_v2(stream: CUstream, address: CUdeviceptr, value: u32, flags: u32) {
        enqueue_one(stream, WRITE_32, address, value.into(), flags)
    }

    #[also(cuStreamWriteValue64)]
    #[per_thread(cuStreamWriteValue64_ptsz, cuStreamWriteValue64_v2_ptsz)]
    fn cuStreamWriteValue64_v2(stream: CUstream, address: CUdeviceptr, value: u64, flags: u32) {
        enqueue_one(stream, WRITE_64, address, value, flags)
    }

    #[also(cuStreamBatchMemOp)]
    #[per_thread(cuStreamBatchMemOp_ptsz, cuStreamBatchMemOp_v2_ptsz)]
    fn cuStreamBatchMemOp_v2(stream: CUstream, count: u32, operations: List<CUstreamBatchMemOpParams>, flags: u32) {
        CUresult::INVALID_VALUE.unless(flags == 0)?;
        Stream::get(stream)?.enqueue(Operation::words(operations.items(count as usize)?)?)
    }
);
