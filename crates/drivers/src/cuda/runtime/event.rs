//! Events.

use super::prelude::*;

same_as_driver! {
    cudaEventCreateWithFlags = cuEventCreate(event: *mut CUevent, flags: u32);
    cudaEventDestroy = cuEventDestroy_v2(event: CUevent);
    cudaEventRecord, cudaEventRecord_ptsz = cuEventRecord(event: CUevent, stream: CUstream);
    cudaEventRecordWithFlags, cudaEventRecordWithFlags_ptsz =
        cuEventRecordWithFlags(event: CUevent, stream: CUstream, flags: u32);
    cudaEventQuery = cuEventQuery(event: CUevent);
    cudaEventSynchronize = cuEventSynchronize(event: CUevent);
    cudaEventElapsedTime = cuEventElapsedTime_v2(milliseconds: *mut f32, start: CUevent, end: CUevent);
}

entry_points!(
    fn cudaEventCreate(event: *mut CUevent) {
        driver!(cuEventCreate(event, 0))
    }
);
