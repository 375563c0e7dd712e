//! Instantiating, updating and launching graphs.

use std::sync::OnceLock;

use warploom_device::{Batch, Command, Event};

use super::Graph;
use super::plan::Plan;
use crate::cuda::driver::prelude::*;
use crate::cuda::driver::stream::Stream;

const FREE_ON_LAUNCH: u64 = 1;
const UPLOAD: u64 = 2;
const DEVICE_LAUNCH: u64 = 4;
const ALL_FLAGS: u64 = 15;

static EXECS: Table<kind::GraphExec, Arc<Exec>> = Table::new();

pub(super) struct Exec {
    flags: u64,
    /// Launches in flight share it, so a change copies it first.
    plan: Mutex<Arc<Plan>>,
    /// Its launches run one after the other, also in different streams.
    last_launch: OnceLock<Event>,
}

impl Exec {
    fn create(graph: CUgraph, flags: u64) -> Result<CUgraphExec> {
        CUresult::INVALID_VALUE.unless(flags <= ALL_FLAGS)?;
        if flags & DEVICE_LAUNCH != 0 {
            return Err(CUresult::NOT_SUPPORTED.because("launching graphs from kernels is not implemented"));
        }
        let plan = Mutex::new(Arc::new(Plan::new(&*Graph::get(graph)?)?));
        Ok(EXECS.insert(Arc::new(Self { flags: flags & !UPLOAD, plan, last_launch: OnceLock::new() })))
    }

    pub fn get(handle: CUgraphExec) -> Result<Arc<Self>> {
        Ok(EXECS.get(handle).ok_or(CUresult::INVALID_VALUE)?)
    }

    pub fn edit<T>(&self, change: impl FnOnce(&mut Plan) -> Result<T>) -> Result<T> {
        change(Arc::make_mut(&mut self.plan.lock()))
    }

    fn launch(&self, stream: &Stream) -> Result {
        let queue = stream.live()?;
        // Held to the end, so that two threads' launches do not both wait for the same earlier one.
        let plan = self.plan.lock();
        let freed = plan.settle_memory(self.flags & FREE_ON_LAUNCH != 0)?;
        let last_launch = self.last_launch.get_or_init(|| Event::new(stream.work()));
        let mut batch = Batch::default();
        let start = batch.push(Command::Wait(last_launch.clone()), []);
        let end = plan.append_to(&mut batch, start);
        batch.push(Command::Record(last_launch.clone()), [end]);
        batch.push(Command::Hold(Arc::new((Arc::clone(&plan), freed))), [end]);
        queue.submit_batch(batch);
        Ok(())
    }
}

fn update(exec: CUgraphExec, graph: CUgraph, report: impl FnOnce(CUgraphExecUpdateResultInfo)) -> Result {
    let new = Plan::new(&*Graph::get(graph)?)?;
    Exec::get(exec)?.edit(|plan| {
        let difference = plan.difference(&new);
        report(difference.unwrap_or_default());
        CUresult::GRAPH_EXEC_UPDATE_FAILURE.unless(difference.is_none()).map(|()| plan.update(new))
    })
}

entry_points!(
    fn cuGraphInstantiateWithFlags(exec: Out<CUgraphExec>, graph: CUgraph, flags: u64) {
        exec.set(Exec::create(graph, flags)?);
        Ok(())
    }

    #[also(cuGraphInstantiate)]
    fn cuGraphInstantiate_v2(
        exec: Out<CUgraphExec>,
        graph: CUgraph,
        culprit: Option<Out<CUgraphNode>>,
        log: OutList<c_char>,
        capacity: usize,
    ) {
        let created = Exec::create(graph, 0);
        culprit.inspect(|culprit| culprit.set(CUgraphNode::NULL));
        log.fill_text(capacity, created.as_ref().err().and_then(|error| error.message.as_deref()).unwrap_or_default());
        created.map(|created| exec.set(created))
    }

    #[per_thread(cuGraphInstantiateWithParams_ptsz)]
    fn cuGraphInstantiateWithParams(
        exec: Out<CUgraphExec>,
        graph: CUgraph,
        parameters: Out<CUDA_GRAPH_INSTANTIATE_PARAMS>,
    ) {
        let given = parameters.get();
        let created = Exec::create(graph, given.flags);
        parameters.set(CUDA_GRAPH_INSTANTIATE_PARAMS {
            error_node: CUgraphNode::NULL,
            result: created.is_err().into(),
            ..given
        });
        created.map(|created| exec.set(created))
    }

    fn cuGraphExecDestroy(exec: CUgraphExec) {
        CUresult::INVALID_VALUE.unless(EXECS.remove(exec).is_some())
    }

    fn cuGraphExecGetFlags(exec: CUgraphExec, flags: Out<u64>) {
        Exec::get(exec).map(|exec| flags.set(exec.flags))
    }

    #[per_thread(cuGraphLaunch_ptsz)]
    fn cuGraphLaunch(exec: CUgraphExec, stream: CUstream) {
        Exec::get(exec)?.launch(&*Stream::get(stream)?)
    }

    /// An instantiated graph is ready to run as it is.
    #[per_thread(cuGraphUpload_ptsz)]
    fn cuGraphUpload(exec: CUgraphExec, stream: CUstream) {
        Exec::get(exec).and(Stream::get(stream))?.live().map(drop)
    }

    fn cuGraphExecUpdate(
        exec: CUgraphExec,
        graph: CUgraph,
        culprit: Option<Out<CUgraphNode>>,
        result: Option<Out<u32>>,
    ) {
        update(exec, graph, |outcome| {
            culprit.inspect(|culprit| culprit.set(outcome.error_node));
            result.inspect(|result| result.set(outcome.result));
        })
    }

    fn cuGraphExecUpdate_v2(exec: CUgraphExec, graph: CUgraph, info: Out<CUgraphExecUpdateResultInfo>) {
        update(exec, graph, |outcome| info.set(outcome))
    }

    fn cuGraphNodeSetEnabled(exec: CUgraphExec, node: CUgraphNode, enabled: u32) {
        Exec::get(exec)?.edit(|plan| plan.step(node)?.enabled().map(|flag| *flag = enabled != 0))
    }

    fn cuGraphNodeGetEnabled(exec: CUgraphExec, node: CUgraphNode, enabled: Out<u32>) {
        Exec::get(exec)?.edit(|plan| plan.step(node)?.enabled().map(|flag| enabled.set((*flag).into())))
    }
);
