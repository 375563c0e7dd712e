//! Beginning, inspecting and ending a capture.

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashSet;

use super::capture::{self, CAPTURES, Capture, GLOBAL, Member, Origin, RELAXED, THREAD_MODE};
use super::{Role, Stream, this_thread};
use crate::cuda::driver::graph::{Dependency, Graph, dependency_list};
use crate::cuda::driver::prelude::*;

const NOT_CAPTURING: u32 = 0;
const ACTIVE: u32 = 1;
const INVALIDATED: u32 = 2;
const REPLACE_DEPENDENCIES: u32 = 1;

fn begin(stream: CUstream, mode: u32, graph: Option<Arc<Graph>>, dependencies: Vec<Dependency>) -> Result {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    let stream = Stream::get(stream)?;
    CUresult::INVALID_VALUE.unless(mode <= RELAXED)?;
    CUresult::STREAM_CAPTURE_UNSUPPORTED.unless(stream.role != Role::Legacy)?;
    let mut captures = CAPTURES.lock();
    CUresult::ILLEGAL_STATE.unless(capture::of(&mut captures, &stream).is_none())?;
    let mut member = Member::new(&stream);
    member.depend_on(dependencies);
    captures.push(Capture {
        id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
        owns_graph: graph.is_none(),
        graph: graph.unwrap_or_else(Graph::create),
        origin: Origin { id: stream.queue.id(), context: stream.context },
        mode,
        thread: this_thread(),
        invalidated: false,
        members: [(stream.queue.id(), member)].into_iter().collect(),
    });
    Ok(())
}

/// Whether the first stream has come to wait for the work of all the others.
fn is_joined(capture: &Capture) -> bool {
    let content = capture.graph.content();
    let mut pending = capture.members[&capture.origin.id].frontier.clone();
    let mut reached = FxHashSet::default();
    while let Some(node) = pending.pop() {
        if reached.insert(node) {
            pending.extend(content.nodes.dependencies(node).iter().map(|(earlier, _)| earlier));
        }
    }
    capture.members.values().flat_map(|member| &member.frontier).all(|node| reached.contains(node))
}

/// The places that receive what is known of a capture, beyond its status.
#[derive(Default)]
struct Wanted {
    id: Option<Out<u64>>,
    graph: Option<Out<CUgraph>>,
    nodes: Option<Out<*const CUgraphNode>>,
    edges: Option<Out<*const CUgraphEdgeData>>,
    count: Option<Out<usize>>,
}

fn describe(stream: CUstream, status: Out<u32>, wanted: Wanted) -> Result {
    let stream = Stream::get(stream)?;
    let mut captures = CAPTURES.lock();
    CUresult::STREAM_CAPTURE_IMPLICIT.unless(!captures.iter().any(|capture| capture.blocks(&stream)))?;
    let Some(capture) = capture::of(&mut captures, &stream) else {
        status.set(NOT_CAPTURING);
        return Ok(());
    };
    status.set(if capture.invalidated { INVALIDATED } else { ACTIVE });
    wanted.id.inspect(|id| id.set(capture.id));
    wanted.graph.inspect(|graph| graph.set(capture.graph.handle));
    let member = capture.member(&stream);
    wanted.nodes.inspect(|nodes| nodes.set(member.frontier.as_ptr()));
    wanted.edges.inspect(|edges| edges.set(member.edges.as_ptr()));
    wanted.count.inspect(|count| count.set(member.frontier.len()));
    Ok(())
}

fn update_dependencies(stream: CUstream, dependencies: Vec<Dependency>, flags: u32) -> Result {
    let stream = Stream::get(stream)?;
    CUresult::INVALID_VALUE.unless(flags <= REPLACE_DEPENDENCIES)?;
    let mut captures = CAPTURES.lock();
    let capture = capture::of(&mut captures, &stream).ok_or(CUresult::ILLEGAL_STATE)?;
    capture.graph.content().check_dependencies(&dependencies)?;
    let member = capture.member(&stream);
    if flags == REPLACE_DEPENDENCIES {
        member.forget_dependencies();
    }
    member.depend_on(dependencies);
    Ok(())
}

entry_points!(
    #[per_thread(cuStreamBeginCapture_ptsz)]
    fn cuStreamBeginCapture(stream: CUstream) {
        begin(stream, GLOBAL, None, Vec::new())
    }

    #[per_thread(cuStreamBeginCapture_v2_ptsz)]
    fn cuStreamBeginCapture_v2(stream: CUstream, mode: u32) {
        begin(stream, mode, None, Vec::new())
    }

    #[per_thread(cuStreamBeginCaptureToGraph_ptsz)]
    fn cuStreamBeginCaptureToGraph(
        stream: CUstream,
        graph: CUgraph,
        nodes: List<CUgraphNode>,
        edges: List<CUgraphEdgeData>,
        count: usize,
        mode: u32,
    ) {
        let (graph, dependencies) = (Graph::get(graph)?, dependency_list(&nodes, Some(&edges), count)?);
        graph.content().check_dependencies(&dependencies)?;
        begin(stream, mode, Some(graph), dependencies)
    }

    #[per_thread(cuStreamEndCapture_ptsz)]
    fn cuStreamEndCapture(stream: CUstream, graph: Option<Out<CUgraph>>) {
        let stream = Stream::get(stream)?;
        graph.as_ref().inspect(|graph| graph.set(CUgraph::NULL));
        let mut captures = CAPTURES.lock();
        let capture = capture::of(&mut captures, &stream).ok_or(CUresult::ILLEGAL_STATE)?;
        if capture.origin.id != stream.queue.id() {
            capture.invalidated = true;
            return Err(CUresult::STREAM_CAPTURE_UNMATCHED.into());
        }
        let outcome = CUresult::STREAM_CAPTURE_WRONG_THREAD
            .unless(capture.mode == RELAXED || capture.thread == this_thread())
            .and(CUresult::STREAM_CAPTURE_INVALIDATED.unless(!capture.invalidated))
            .and(CUresult::STREAM_CAPTURE_UNJOINED.unless(is_joined(capture)));
        let id = capture.id;
        let capture = captures.extract_if(.., |capture| capture.id == id).next().expect("it was just found");
        drop(captures);
        match graph.filter(|_| outcome.is_ok()) {
            Some(graph) => graph.set(capture.graph.handle),
            None => capture.discard(),
        }
        outcome
    }

    #[per_thread(cuStreamIsCapturing_ptsz)]
    fn cuStreamIsCapturing(stream: CUstream, status: Out<u32>) {
        describe(stream, status, Wanted::default())
    }

    #[per_thread(cuStreamGetCaptureInfo_ptsz)]
    fn cuStreamGetCaptureInfo(stream: CUstream, status: Out<u32>, id: Option<Out<u64>>) {
        describe(stream, status, Wanted { id, ..Wanted::default() })
    }

    #[per_thread(cuStreamGetCaptureInfo_v2_ptsz)]
    fn cuStreamGetCaptureInfo_v2(
        stream: CUstream,
        status: Out<u32>,
        id: Option<Out<u64>>,
        graph: Option<Out<CUgraph>>,
        nodes: Option<Out<*const CUgraphNode>>,
        count: Option<Out<usize>>,
    ) {
        describe(stream, status, Wanted { id, graph, nodes, edges: None, count })
    }

    #[per_thread(cuStreamGetCaptureInfo_v3_ptsz)]
    fn cuStreamGetCaptureInfo_v3(
        stream: CUstream,
        status: Out<u32>,
        id: Option<Out<u64>>,
        graph: Option<Out<CUgraph>>,
        nodes: Option<Out<*const CUgraphNode>>,
        edges: Option<Out<*const CUgraphEdgeData>>,
        count: Option<Out<usize>>,
    ) {
        describe(stream, status, Wanted { id, graph, nodes, edges, count })
    }

    #[per_thread(cuStreamUpdateCaptureDependencies_ptsz)]
    fn cuStreamUpdateCaptureDependencies(stream: CUstream, nodes: List<CUgraphNode>, count: usize, flags: u32) {
        update_dependencies(stream, dependency_list(&nodes, None, count)?, flags)
    }

    #[per_thread(cuStreamUpdateCaptureDependencies_v2_ptsz)]
    fn cuStreamUpdateCaptureDependencies_v2(
        stream: CUstream,
        nodes: List<CUgraphNode>,
        edges: List<CUgraphEdgeData>,
        count: usize,
        flags: u32,
    ) {
        update_dependencies(stream, dependency_list(&nodes, Some(&edges), count)?, flags)
    }

    fn cuThreadExchangeStreamCaptureMode(mode: Out<u32>) {
        CUresult::INVALID_VALUE.unless(mode.get() <= RELAXED)?;
        mode.set(THREAD_MODE.replace(mode.get()));
        Ok(())
    }
);
