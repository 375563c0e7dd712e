// Graphs, built by hand and captured.
#include "check.h"

__device__ int kept;
__global__ void append(int* digits, int digit) { *digits = *digits * 10 + digit; }

#if CUDART_VERSION < 13000
#define NO_EDGE_DATA
#else
#define NO_EDGE_DATA nullptr,
#endif

cudaGraph_t new_graph() {
    cudaGraph_t graph;
    OK(cudaGraphCreate(&graph, 0));
    return graph;
}

cudaGraphExec_t instantiate(cudaGraph_t graph) {
    cudaGraphExec_t exec;
    OK(cudaGraphInstantiate(&exec, graph));
    return exec;
}

void run(cudaGraphExec_t exec) {
    OK(cudaGraphLaunch(exec, nullptr));
    OK(cudaDeviceSynchronize());
}

CASE(nodes_run_in_order_and_can_be_changed) {
    int *digits = upload(Ints{9}), digit = 1, result = 0;
    void* arguments[] = {&digits, &digit};
    cudaKernelNodeParams launch = {(void*)append, 1, 1, 0, arguments};
    cudaMemsetParams clear = {digits, 0, 5, 4, 1, 1};
    cudaHostNodeParams negate = {[](void* value) { *(int*)value *= -1; }, &result};
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t fill, first, second, keep, fetch, host;
    // The second kernel is added first, so that only the edges can give the order.
    digit = 2;
    OK(cudaGraphAddKernelNode(&second, graph, nullptr, 0, &launch));
    OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &clear));
    digit = 1;
    OK(cudaGraphAddKernelNode(&first, graph, &fill, 1, &launch));
    OK(cudaGraphAddDependencies(graph, &first, &second, NO_EDGE_DATA 1));
    OK(cudaGraphAddMemcpyNodeToSymbol(&keep, graph, &second, 1, kept, digits, 4, 0, cudaMemcpyDeviceToDevice));
    OK(cudaGraphAddMemcpyNodeFromSymbol(&fetch, graph, &keep, 1, &result, kept, 4, 0, cudaMemcpyDeviceToHost));
    OK(cudaGraphAddHostNode(&host, graph, &fetch, 1, &negate));
    cudaGraphExec_t exec = instantiate(graph);
    run(exec);
    EXPECT(result == -512);

    digit = 7;
    OK(cudaGraphExecKernelNodeSetParams(exec, second, &launch));
    OK(cudaGraphNodeSetEnabled(exec, first, 0));
    run(exec);
    EXPECT(result == -57);

    size_t count;
    cudaMemcpy3DParms copy;
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, NO_EDGE_DATA &count));
    OK(cudaGraphKernelNodeGetParams(second, &launch));
    OK(cudaGraphMemcpyNodeGetParams(fetch, &copy));
    EXPECT(count == 5 && launch.func == (void*)append && *(int*)launch.kernelParams[1] == 2);
    EXPECT(copy.kind == cudaMemcpyDeviceToHost && copy.dstPtr.ptr == &result && copy.extent.width == 4);

    OK(cudaGraphAddDependencies(graph, &host, &fill, NO_EDGE_DATA 1));
    FAILS(cudaErrorInvalidValue, cudaGraphInstantiate(&exec, graph));
    OK(cudaGraphDestroy(graph));
    FAILS(cudaErrorInvalidValue, cudaGraphGetNodes(graph, nullptr, &count));
}

CASE(general_nodes_allocate_launch_copy_and_free) {
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t last = nullptr;
    auto add = [&](cudaGraphNodeParams& node) {
        cudaGraphNode_t before = last;
        OK(cudaGraphAddNode(&last, graph, &before, NO_EDGE_DATA before ? 1 : 0, &node));
    };
    cudaGraphNodeParams allocate = {cudaGraphNodeTypeMemAlloc}, fill = {cudaGraphNodeTypeMemset};
    cudaGraphNodeParams launch = {cudaGraphNodeTypeKernel}, copy = {cudaGraphNodeTypeMemcpy};
    cudaGraphNodeParams release = {cudaGraphNodeTypeMemFree};
    allocate.alloc.poolProps.allocType = cudaMemAllocationTypePinned;
    allocate.alloc.poolProps.location = {cudaMemLocationTypeDevice, 0};
    allocate.alloc.bytesize = 4;
    add(allocate);
    void* digits = allocate.alloc.dptr;
    int digit = 4, result = 0;
    void* arguments[] = {&digits, &digit};
    fill.memset = {digits, 0, 3, 4, 1, 1};
    launch.kernel.func = (void*)append;
    launch.kernel.gridDim = launch.kernel.blockDim = dim3(1);
    launch.kernel.kernelParams = arguments;
    copy.memcpy.copyParams.srcPtr = make_cudaPitchedPtr(digits, 4, 1, 1);
    copy.memcpy.copyParams.dstPtr = make_cudaPitchedPtr(&result, 4, 1, 1);
    copy.memcpy.copyParams.extent = make_cudaExtent(4, 1, 1);
    copy.memcpy.copyParams.kind = cudaMemcpyDeviceToHost;
    release.free.dptr = digits;
    for (cudaGraphNodeParams* node : {&fill, &launch, &copy, &release}) add(*node);
    cudaGraphExec_t exec = instantiate(graph);
    for (int round = 0; round < 2; round++, result = 0) {
        run(exec);
        EXPECT(result == 34);
    }
}

cudaGraph_t capture_through_two_streams(int* digits, int digit) {
    cudaStream_t main, side;
    cudaEvent_t forked, joined;
    cudaGraph_t graph;
    OK(cudaStreamCreate(&main)), OK(cudaStreamCreate(&side));
    OK(cudaEventCreate(&forked)), OK(cudaEventCreate(&joined));
    OK(cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, main>>>(digits, 1);
    OK(cudaEventRecord(forked, main)), OK(cudaStreamWaitEvent(side, forked));
    append<<<1, 1, 0, side>>>(digits, digit);
    OK(cudaEventRecord(joined, side)), OK(cudaStreamWaitEvent(main, joined));

    cudaStreamCaptureStatus status;
    const cudaGraphNode_t* after;
    size_t count;
    OK(cudaStreamGetCaptureInfo(side, &status, nullptr, nullptr, &after, NO_EDGE_DATA &count));
    EXPECT(status == cudaStreamCaptureStatusActive && count == 1);
    OK(cudaStreamEndCapture(main, &graph));
    return graph;
}

CASE(captured_work_waits_for_its_launch) {
    int* digits = upload(Ints{0});
    cudaGraph_t graph = capture_through_two_streams(digits, 2);
    EXPECT(download(digits, 1) == Ints{0});
    cudaGraphExec_t exec = instantiate(graph);
    run(exec);
    cudaGraphExecUpdateResultInfo update;
    OK(cudaGraphExecUpdate(exec, capture_through_two_streams(digits, 3), &update));
    run(exec);

    cudaGraph_t parent = new_graph(), clone;
    cudaGraphNode_t child;
    OK(cudaGraphAddChildGraphNode(&child, parent, nullptr, 0, graph));
    OK(cudaGraphClone(&clone, parent));
    run(instantiate(clone));
    EXPECT(download(digits, 1) == Ints{121312});
    FAILS(cudaErrorGraphExecUpdateFailure, cudaGraphExecUpdate(exec, parent, &update));
    EXPECT(update.result == cudaGraphExecUpdateErrorTopologyChanged);
}

CASE(a_forbidden_call_spoils_a_capture) {
    cudaStream_t stream;
    cudaGraph_t graph;
    OK(cudaStreamCreate(&stream));
    FAILS(cudaErrorStreamCaptureUnsupported, cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal));
    FAILS(cudaErrorIllegalState, cudaStreamEndCapture(stream, &graph));
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    FAILS(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(stream));
    FAILS(cudaErrorStreamCaptureInvalidated, LAUNCH(append<<<1, 1, 0, stream>>>(nullptr, 1)));
    FAILS(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(stream, &graph));
    EXPECT(graph == nullptr);
    OK(cudaStreamSynchronize(stream));
}
