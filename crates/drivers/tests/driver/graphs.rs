use std::sync::atomic::{AtomicU32, Ordering};

use crate::support::*;

pub fn instantiate(graph: CUgraph) -> CUgraphExec {
    get!(|exec| cuGraphInstantiateWithFlags(exec, graph, 0))
}

/// Launches it on a number that starts as zero.
pub fn result_of(exec: CUgraphExec, digits: CUdeviceptr) -> u64 {
    ok!(cuMemsetD32_v2(digits, 0, 2));
    ok!(cuGraphLaunch(exec, DEFAULT_STREAM));
    download(digits)
}

fn graph() -> CUgraph {
    get!(|graph| cuGraphCreate(graph, 0))
}

fn with_append<T>(
    fixture: &Fixture,
    mut address: u64,
    mut digit: u64,
    call: impl FnOnce(&CUDA_KERNEL_NODE_PARAMS) -> T,
) -> T {
    let mut arguments = [(&raw mut address).cast(), (&raw mut digit).cast()];
    let (function, parameters) = (fixture.function(c"append"), arguments.as_mut_ptr());
    let old = CUDA_KERNEL_NODE_PARAMS_v1 {
        function,
        grid: [1; 3],
        block: [1; 3],
        shared_bytes: 0,
        parameters,
        extra: null_mut(),
    };
    call(&(&old).into())
}

fn add_append(fixture: &Fixture, graph: CUgraph, after: &[CUgraphNode], address: u64, digit: u64) -> CUgraphNode {
    with_append(fixture, address, digit, |kernel| {
        get!(|node| cuGraphAddKernelNode_v2(node, graph, after.as_ptr(), after.len(), kernel))
    })
}

#[test]
fn edges_decide_the_order_and_may_not_form_a_cycle() {
    let fixture = Fixture::new();
    let (graph, digits) = (graph(), upload(&[0u64]));
    let second = add_append(&fixture, graph, &[], digits, 2);
    let third = add_append(&fixture, graph, &[second], digits, 3);
    let first = add_append(&fixture, graph, &[], digits, 1);
    ok!(cuGraphAddDependencies(graph, &first, &second, 1));
    fails!(INVALID_VALUE, cuGraphAddDependencies(graph, &first, &second, 1));
    let (mut roots, mut count) = ([third; 2], 2);
    ok!(cuGraphGetRootNodes(graph, roots.as_mut_ptr(), &mut count));
    assert_eq!((roots, count), ([first, CUgraphNode::NULL], 1));
    assert_eq!(result_of(instantiate(graph), digits), 123);
    ok!(cuGraphAddDependencies(graph, &third, &first, 1));
    fails!(INVALID_VALUE, cuGraphInstantiateWithFlags(&mut CUgraphExec::default(), graph, 0));
    ok!(cuGraphDestroyNode(second));
    assert_eq!(result_of(instantiate(graph), digits), 31);
    let described = get!(|parameters| cuGraphKernelNodeGetParams_v2(third, parameters));
    assert_eq!(code!(described.parameters.add(1).read().cast::<u64>().read()), 3);
}

#[test]
fn an_instantiated_graph_changes_only_when_it_is_told_to() {
    let fixture = Fixture::new();
    let (child, parent, digits) = (graph(), graph(), upload(&[0u64]));
    add_append(&fixture, child, &[], digits, 1);
    let embedded = get!(|node| cuGraphAddChildGraphNode(node, parent, null(), 0, child));
    ok!(cuGraphDestroy(child));
    let last = add_append(&fixture, parent, &[embedded], digits, 2);
    let (exec, clone) = (instantiate(parent), get!(|clone| cuGraphClone(clone, parent)));
    let twin = get!(|node| cuGraphNodeFindInClone(node, last, clone));
    with_append(&fixture, digits, 4, |kernel| ok!(cuGraphKernelNodeSetParams_v2(twin, kernel)));
    assert_eq!(result_of(exec, digits), 12);
    with_append(&fixture, digits, 3, |kernel| ok!(cuGraphExecKernelNodeSetParams_v2(exec, last, kernel)));
    assert_eq!(result_of(exec, digits), 13);
    assert_eq!(get!(|info| cuGraphExecUpdate_v2(exec, clone, info)).result, 0);
    assert_eq!(result_of(exec, digits), 14);
    ok!(cuGraphNodeSetEnabled(exec, last, 0));
    let before = get!(|node| cuGraphNodeFindInClone(node, embedded, clone));
    ok!(cuGraphRemoveDependencies(clone, &before, &twin, 1));
    let mut info = CUgraphExecUpdateResultInfo::default();
    fails!(GRAPH_EXEC_UPDATE_FAILURE, cuGraphExecUpdate_v2(exec, clone, &mut info));
    assert_eq!((info.result, info.error_node), (2, twin));
    ok!(cuGraphDestroy(parent));
    assert_eq!(result_of(exec, digits), 1);
}

#[test]
fn a_user_object_lives_as_long_as_a_launch_needs_it() {
    unsafe extern "C" fn count(destroyed: *mut c_void) {
        code!(&*destroyed.cast::<AtomicU32>()).fetch_add(1, Ordering::Relaxed);
    }
    let fixture = Fixture::new();
    let (graph, gate, destroyed) = (graph(), upload(&[0u64]), AtomicU32::new(0));
    let object = get!(|object| cuUserObjectCreate(object, destroyed.as_ptr().cast(), Some(count), 1, 1));
    ok!(cuGraphRetainUserObject(graph, object, 1, 1));
    let exec = instantiate(graph);
    fixture.launch(c"await", DEFAULT_STREAM, gate, 1);
    ok!(cuGraphLaunch(exec, DEFAULT_STREAM));
    ok!(cuGraphDestroy(graph));
    ok!(cuGraphExecDestroy(exec));
    assert_eq!(destroyed.load(Ordering::Relaxed), 0);
    fixture.launch(c"append", stream(1), gate, 1);
    ok!(cuCtxSynchronize());
    assert_eq!(destroyed.into_inner(), 1);
}

#[test]
fn a_graph_is_drawn_with_its_edges() {
    let fixture = Fixture::new();
    let graph = graph();
    let first = add_append(&fixture, graph, &[], 0, 0);
    let second = get!(|node| cuGraphAddEmptyNode(node, graph, &first, 1));
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/a graph.dot\0");
    ok!(cuGraphDebugDotPrint(graph, path.as_ptr().cast(), 0));
    let text = std::fs::read_to_string(path.trim_end_matches('\0')).unwrap();
    assert!(text.contains("KERNEL\\nappend") && text.contains(&format!("\"{first:?}\" -> \"{second:?}\"")), "{text}");
}
