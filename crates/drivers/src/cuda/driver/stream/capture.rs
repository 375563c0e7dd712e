//! The captures that are under way, and what they forbid.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::{Role, Stream, this_thread};
use crate::cuda::driver::graph::{Graph, Operation};
use crate::cuda::driver::prelude::*;

pub(super) const GLOBAL: u32 = 0;
pub(super) const RELAXED: u32 = 2;

pub(super) static CAPTURES: Mutex<Vec<Capture>> = Mutex::new(Vec::new());

thread_local! {
    /// Whose captures forbid this thread's unsafe calls.
    pub(super) static THREAD_MODE: Cell<u32> = const { Cell::new(GLOBAL) };
}

pub(super) struct Capture {
    pub id: u64,
    pub graph: Arc<Graph>,
    /// The program did not supply the graph.
    pub owns_graph: bool,
    pub origin: Origin,
    pub mode: u32,
    pub thread: u64,
    pub invalidated: bool,
    /// By the stream's id.
    pub members: FxHashMap<u64, Member>,
}

/// The stream in which a capture began.
pub(super) struct Origin {
    pub id: u64,
    pub context: CUcontext,
}

/// A stream that takes part in a capture.
pub(super) struct Member {
    pub blocking: bool,
    /// What its next node will depend on. The program is given pointers to both lists.
    pub frontier: Vec<CUgraphNode>,
    pub edges: Vec<CUgraphEdgeData>,
}

impl Member {
    pub fn new(stream: &Stream) -> Self {
        Self { blocking: stream.role == Role::Blocking, frontier: Vec::new(), edges: Vec::new() }
    }

    pub fn depend_on(&mut self, dependencies: impl IntoIterator<Item = (CUgraphNode, CUgraphEdgeData)>) {
        for (node, edge) in dependencies {
            if !self.frontier.contains(&node) {
                self.frontier.push(node);
                self.edges.push(edge);
            }
        }
    }

    pub fn forget_dependencies(&mut self) {
        self.frontier.clear();
        self.edges.clear();
    }

    fn dependencies(&self) -> Vec<(CUgraphNode, CUgraphEdgeData)> {
        self.frontier.iter().copied().zip(self.edges.iter().copied()).collect()
    }
}

impl Capture {
    pub fn member(&mut self, stream: &Stream) -> &mut Member {
        self.members.entry(stream.queue.id()).or_insert_with(|| Member::new(stream))
    }

    /// Whether work in the legacy stream would have to wait for a captured stream.
    pub fn blocks(&self, stream: &Stream) -> bool {
        stream.role == Role::Legacy
            && self.origin.context == stream.context
            && self.members.values().any(|member| member.blocking)
    }

    pub fn discard(self) {
        if self.owns_graph {
            self.graph.destroy();
        }
    }

    fn has(&self, stream: &Stream) -> bool {
        self.members.contains_key(&stream.queue.id())
    }
}

pub(super) fn of<'a>(captures: &'a mut [Capture], stream: &Stream) -> Option<&'a mut Capture> {
    captures.iter_mut().find(|capture| capture.has(stream))
}

/// A place in a capture, as an event remembers it.
#[derive(Clone)]
pub(super) struct CapturedPoint {
    capture: u64,
    dependencies: Vec<(CUgraphNode, CUgraphEdgeData)>,
}

/// Whether work for this stream goes into a graph. It fails if the stream can take no work at all.
pub fn is_active(stream: &Stream) -> Result<bool> {
    if stream.role == Role::Legacy {
        return forbid(CUresult::STREAM_CAPTURE_IMPLICIT, |capture| capture.blocks(stream)).map(|()| false);
    }
    match of(&mut CAPTURES.lock(), stream) {
        Some(capture) => CUresult::STREAM_CAPTURE_INVALIDATED.unless(!capture.invalidated).map(|()| true),
        None => Ok(false),
    }
}

pub fn add(stream: &Stream, operation: Operation) -> Result {
    let mut captures = CAPTURES.lock();
    let capture = of(&mut captures, stream).ok_or(CUresult::ILLEGAL_STATE)?;
    let dependencies = capture.member(stream).dependencies();
    let node = capture.graph.add(operation, &dependencies)?;
    let member = capture.member(stream);
    member.forget_dependencies();
    member.depend_on([(node, CUgraphEdgeData::default())]);
    Ok(())
}

pub(super) fn point(stream: &Stream) -> Option<CapturedPoint> {
    let mut captures = CAPTURES.lock();
    let capture = of(&mut captures, stream)?;
    Some(CapturedPoint { capture: capture.id, dependencies: capture.member(stream).dependencies() })
}

/// Makes a stream wait for a captured point, which draws it into that capture.
pub(super) fn follow(stream: &Stream, point: &CapturedPoint) -> Result {
    if stream.role == Role::Legacy {
        return Err(invalidate_at(point, CUresult::STREAM_CAPTURE_IMPLICIT));
    }
    forbid(CUresult::STREAM_CAPTURE_MERGE, |capture| capture.has(stream) && capture.id != point.capture)?;
    let mut captures = CAPTURES.lock();
    let capture = captures.iter_mut().find(|capture| capture.id == point.capture).ok_or(CUresult::INVALID_VALUE)?;
    capture.member(stream).depend_on(point.dependencies.iter().copied());
    Ok(())
}

/// Invalidates the captures that a call offends, and fails if there is one.
fn forbid(code: CUresult, is_offended: impl Fn(&Capture) -> bool) -> Result {
    let mut result = Ok(());
    for capture in CAPTURES.lock().iter_mut().filter(|capture| is_offended(capture)) {
        capture.invalidated = true;
        result = Err(code.into());
    }
    result
}

pub(super) fn invalidate(stream: &Stream, code: CUresult) -> Error {
    forbid(code, |capture| capture.has(stream)).err().unwrap_or(code.into())
}

pub(super) fn invalidate_at(point: &CapturedPoint, code: CUresult) -> Error {
    forbid(code, |capture| capture.id == point.capture).err().unwrap_or(code.into())
}

/// For calls that wait for all the streams of a context.
pub fn forbid_waiting_for(context: CUcontext) -> Result {
    forbid(CUresult::STREAM_CAPTURE_UNSUPPORTED, |capture| capture.origin.context == context)
}

/// For calls, such as allocation, whose effect a graph would not replay.
pub fn forbid_unsafe_call() -> Result {
    let (thread, mode) = (this_thread(), THREAD_MODE.get());
    forbid(CUresult::STREAM_CAPTURE_UNSUPPORTED, |capture| match capture.thread == thread {
        true => mode != RELAXED && capture.mode != RELAXED,
        false => mode == GLOBAL && capture.mode == GLOBAL,
    })
}

/// Ends the captures whose first stream is going away.
pub(super) fn abandon(is_gone: impl Fn(&Origin) -> bool) {
    let abandoned: Vec<_> = CAPTURES.lock().extract_if(.., |capture| is_gone(&capture.origin)).collect();
    abandoned.into_iter().for_each(Capture::discard);
}
