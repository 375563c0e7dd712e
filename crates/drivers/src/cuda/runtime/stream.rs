//! Streams, host functions and stream capture.

use super::prelude::*;

same_as_driver! {
    cudaStreamCreateWithFlags = cuStreamCreate(stream: *mut CUstream, flags: u32);
    cudaStreamCreateWithPriority = cuStreamCreateWithPriority(stream: *mut CUstream, flags: u32, priority: i32);
    cudaStreamDestroy = cuStreamDestroy_v2(stream: CUstream);
    cudaStreamQuery, cudaStreamQuery_ptsz = cuStreamQuery(stream: CUstream);
    cudaStreamSynchronize, cudaStreamSynchronize_ptsz = cuStreamSynchronize(stream: CUstream);
    cudaStreamWaitEvent, cudaStreamWaitEvent_ptsz = cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: u32);

    cudaStreamGetPriority, cudaStreamGetPriority_ptsz = cuStreamGetPriority(stream: CUstream, priority: *mut i32);
    cudaStreamGetFlags, cudaStreamGetFlags_ptsz = cuStreamGetFlags(stream: CUstream, flags: *mut u32);
    cudaStreamGetId, cudaStreamGetId_ptsz = cuStreamGetId(stream: CUstream, id: *mut u64);
    cudaStreamGetDevice, cudaStreamGetDevice_ptsz = cuStreamGetDevice(stream: CUstream, device: *mut i32);
    cudaStreamCopyAttributes, cudaStreamCopyAttributes_ptsz =
        cuStreamCopyAttributes(target: CUstream, source: CUstream);
    cudaStreamGetAttribute, cudaStreamGetAttribute_ptsz =
        cuStreamGetAttribute(stream: CUstream, attribute: u32, value: *mut CUlaunchAttributeValue);
    cudaStreamSetAttribute, cudaStreamSetAttribute_ptsz =
        cuStreamSetAttribute(stream: CUstream, attribute: u32, value: *const CUlaunchAttributeValue);

    cudaStreamAddCallback, cudaStreamAddCallback_ptsz =
        cuStreamAddCallback(stream: CUstream, callback: CUstreamCallback, data: *mut c_void, flags: u32);
    cudaLaunchHostFunc, cudaLaunchHostFunc_ptsz =
        cuLaunchHostFunc(stream: CUstream, function: CUhostFn, data: *mut c_void);

    cudaStreamBeginCapture, cudaStreamBeginCapture_ptsz = cuStreamBeginCapture_v2(stream: CUstream, mode: u32);
    cudaStreamBeginCaptureToGraph, cudaStreamBeginCaptureToGraph_ptsz = cuStreamBeginCaptureToGraph(
        stream: CUstream, graph: CUgraph,
        after: *const CUgraphNode, edges: *const CUgraphEdgeData, count: usize, mode: u32,
    );
    cudaStreamEndCapture, cudaStreamEndCapture_ptsz = cuStreamEndCapture(stream: CUstream, graph: *mut CUgraph);
    cudaStreamIsCapturing, cudaStreamIsCapturing_ptsz = cuStreamIsCapturing(stream: CUstream, status: *mut u32);
    cudaStreamGetCaptureInfo, cudaStreamGetCaptureInfo_ptsz = cuStreamGetCaptureInfo_v3(
        stream: CUstream, status: *mut u32, id: *mut u64, graph: *mut CUgraph,
        after: *mut *const CUgraphNode, edges: *mut *const CUgraphEdgeData, count: *mut usize,
    );
    cudaStreamUpdateCaptureDependencies, cudaStreamUpdateCaptureDependencies_ptsz =
        cuStreamUpdateCaptureDependencies_v2(
            stream: CUstream, after: *const CUgraphNode, edges: *const CUgraphEdgeData, count: usize, flags: u32,
        );
    cudaThreadExchangeStreamCaptureMode = cuThreadExchangeStreamCaptureMode(mode: *mut u32);
}

entry_points!(
    fn cudaStreamCreate(stream: *mut CUstream) {
        driver!(cuStreamCreate(stream, 0))
    }
);
