use crate::graphs::{instantiate, result_of};
use crate::support::*;

const THREAD_LOCAL: u32 = 1;

fn capturing() -> CUstream {
    let stream = stream(0);
    ok!(cuStreamBeginCapture_v2(stream, THREAD_LOCAL));
    stream
}

fn follow(stream: CUstream, leader: CUstream) -> CUresult {
    let point = event();
    ok!(cuEventRecord(point, leader));
    code!(cuStreamWaitEvent(stream, point, 0))
}

#[test]
fn a_fork_and_a_join_become_edges() {
    let fixture = Fixture::new();
    let digits = upload(&[0u64]);
    let (origin, side) = (capturing(), stream(0));
    fixture.launch(c"append", origin, digits, 1);
    assert_eq!(follow(side, origin), CUresult::SUCCESS);
    fixture.launch(c"append", side, digits, 2);
    assert_eq!(follow(origin, side), CUresult::SUCCESS);
    fixture.launch(c"append", origin, digits, 3);
    let graph = get!(|graph| cuStreamEndCapture(origin, graph));
    assert_eq!(get!(|status| cuStreamIsCapturing(side, status)), 0);
    assert_eq!(get!(|count| cuGraphGetEdges(graph, null_mut(), null_mut(), count)), 3);
    assert_eq!(download::<u64>(digits), 0);
    assert_eq!(result_of(instantiate(graph), digits), 123);
}

#[test]
fn what_a_graph_cannot_replay_invalidates_the_capture() {
    let fixture = Fixture::new();
    let (function, address, outside) = (fixture.function(c"append"), upload(&[0u64]), stream(1));
    let cases: [(&dyn Fn(CUstream) -> CUresult, _); 6] = [
        (&|stream| code!(cuStreamSynchronize(stream)), CUresult::STREAM_CAPTURE_UNSUPPORTED),
        (&|_| code!(cuCtxSynchronize()), CUresult::STREAM_CAPTURE_UNSUPPORTED),
        (&|_| code!(cuMemAlloc_v2(&mut 0, 8)), CUresult::STREAM_CAPTURE_UNSUPPORTED),
        (&|_| launch(function, DEFAULT_STREAM, address, 1), CUresult::STREAM_CAPTURE_IMPLICIT),
        (&|stream| follow(stream, outside), CUresult::STREAM_CAPTURE_ISOLATION),
        (
            &|origin| {
                let side = stream(0);
                assert_eq!(follow(side, origin), CUresult::SUCCESS);
                code!(cuStreamEndCapture(side, &mut CUgraph::default()))
            },
            CUresult::STREAM_CAPTURE_UNMATCHED,
        ),
    ];
    for (offence, error) in cases {
        let stream = capturing();
        assert_eq!(offence(stream), error);
        assert_eq!(launch(function, stream, address, 1), CUresult::STREAM_CAPTURE_INVALIDATED);
        fails!(STREAM_CAPTURE_INVALIDATED, cuStreamEndCapture(stream, &mut CUgraph::default()));
        ok!(cuStreamSynchronize(stream));
    }
    let (origin, side) = (capturing(), stream(0));
    assert_eq!(follow(side, origin), CUresult::SUCCESS);
    fixture.launch(c"append", side, address, 1);
    fails!(STREAM_CAPTURE_UNJOINED, cuStreamEndCapture(origin, &mut CUgraph::default()));
    assert_eq!(download::<u64>(address), 0);
}

#[test]
fn memory_that_a_graph_allocates_is_freed_before_it_is_allocated_again() {
    let _fixture = Fixture::new();
    let stream = capturing();
    let address = get!(|address| cuMemAllocAsync(address, 8, stream));
    ok!(cuMemsetD32Async(address, 6, 2, stream));
    let graph = get!(|graph| cuStreamEndCapture(stream, graph));
    let exec = instantiate(graph);
    for _ in 0..2 {
        fails!(INVALID_VALUE, cuMemFreeAsync(address, stream));
        ok!(cuGraphLaunch(exec, stream));
        fails!(INVALID_VALUE, cuGraphLaunch(exec, stream));
        assert_eq!(download::<[u32; 2]>(address), [6, 6]);
        ok!(cuMemFreeAsync(address, stream));
    }
}
