//! The primitive distributor: it reads a draw's counts and indices, and makes batches of them.

use warploom_engine::Fault;
use warploom_engine::memory::Memory;

use super::{Batch, Batcher};
use crate::span::Span;
use crate::{Counts, LARGEST_PATCH, Pipeline, Run, Topology, Witness};

pub struct Assembler {
    /// Those of an indirect draw.
    runs: Option<Span>,
    run_count: u32,
    /// How many runs have been begun.
    begun: u32,
    run: Run,
    instance: u32,
    /// Within the instance: the next vertex, and the next primitive's id.
    position: u32,
    id: u32,
    strip: Strip,
    batcher: Batcher,
}

/// The latest vertices since a restart.
struct Strip {
    topology: Topology,
    held: [u32; LARGEST_PATCH as usize],
    count: usize,
    is_odd: bool,
}

impl Topology {
    fn corners(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Lines | Self::LineStrip => 2,
            Self::Triangles | Self::TriangleStrip | Self::TriangleFan => 3,
            Self::Patches { vertices, .. } => vertices as usize,
        }
    }
}

impl Strip {
    fn restart(&mut self) {
        (self.count, self.is_odd) = (0, false);
    }

    /// Passes on the primitive that a vertex completes.
    #[inline(always)]
    fn push(&mut self, index: u32, complete: impl FnOnce(&[u32])) {
        self.held[self.count] = index;
        self.count += 1;
        if self.count < self.topology.corners() {
            return;
        }
        let [first, second, third, ..] = self.held;
        match self.topology {
            Topology::LineStrip => {
                complete(&[first, second]);
                (self.held[0], self.count) = (second, 1);
            }
            Topology::TriangleStrip => {
                complete(&if self.is_odd { [first, third, second] } else { [first, second, third] });
                (self.held[0], self.held[1], self.count, self.is_odd) = (second, third, 2, !self.is_odd);
            }
            Topology::TriangleFan => {
                complete(&[second, third, first]);
                (self.held[1], self.count) = (third, 2);
            }
            _ => complete(&self.held[..std::mem::take(&mut self.count)]),
        }
    }
}

impl Assembler {
    pub fn new(pipeline: &Pipeline, witness: &mut impl Witness) -> Result<Self, Fault> {
        let (source, memory) = (&pipeline.state.source, &pipeline.machine.memory);
        let (runs, run_count) = match source.counts {
            Counts::Direct(_) => (None, 1),
            Counts::Indirect { address, stride, count, count_at } => {
                let count = count_at.map_or(Ok(count), |at| read_count(memory, at, witness))?.min(count);
                let last = count.checked_sub(1).map(|last| u64::from(last) * u64::from(stride));
                let bytes = last.map_or(0, |last| last + if source.indices.is_some() { 20 } else { 16 });
                (Some(Span::new(memory, address, bytes, false, "an indirect draw's counts")?), count)
            }
        };
        let (topology, most) = (source.topology, pipeline.patches.as_ref().map(|patches| patches.in_a_batch));
        Ok(Self {
            runs,
            run_count,
            begun: 0,
            run: Run::default(),
            instance: 0,
            position: 0,
            id: 0,
            strip: Strip { topology, held: [0; LARGEST_PATCH as usize], count: 0, is_odd: false },
            batcher: Batcher::new(topology.corners(), most),
        })
    }

    /// The instances of a run share batches.
    pub fn next(&mut self, pipeline: &Pipeline, witness: &mut impl Witness) -> Option<Batch> {
        loop {
            while self.instance < self.run.instances && !self.batcher.is_full() {
                self.go_on(pipeline, witness);
            }
            if let Some(batch) = self.batcher.take() {
                return Some(Batch { run: self.run, run_number: self.begun - 1, ..batch });
            } else if self.begun == self.run_count {
                return None;
            }
            (self.run, self.instance) = (self.read_run(pipeline, witness), 0);
            self.begun += 1;
        }
    }

    fn read_run(&self, pipeline: &Pipeline, witness: &mut impl Witness) -> Run {
        let source = &pipeline.state.source;
        let (runs, start) = match (source.counts, self.runs) {
            (Counts::Indirect { stride, .. }, Some(runs)) => (runs, self.begun as usize * stride as usize),
            (Counts::Direct(run), _) => return run,
            _ => return Run::default(),
        };
        let word = |number: usize| runs.get::<u32>(start + 4 * number).unwrap_or(0);
        let (vertex_offset, last) = if source.indices.is_some() { (word(3) as i32, 4) } else { (0, 3) };
        witness.fetch(runs.address + start as u64, 4 * (last as u32 + 1));
        Run { vertices: word(0), instances: word(1), first: word(2), vertex_offset, first_instance: word(last) }
    }

    /// Until the batch is full, or the instance ends.
    fn go_on(&mut self, pipeline: &Pipeline, witness: &mut impl Witness) {
        while self.position < self.run.vertices {
            if self.batcher.is_full() {
                return;
            }
            match pipeline.fetcher.index(&self.run, self.position, witness) {
                Some(index) => self.strip.push(
                    index,
                    #[inline(always)]
                    |corners| {
                        self.batcher.add(corners, self.instance, self.id);
                        self.id += 1;
                    },
                ),
                None => self.strip.restart(),
            }
            self.position += 1;
        }
        // If one instance has no primitive, none has.
        self.instance = if self.id == 0 { self.run.instances } else { self.instance + 1 };
        (self.position, self.id) = (0, 0);
        self.strip.restart();
    }
}

fn read_count(memory: &Memory, address: u64, witness: &mut impl Witness) -> Result<u32, Fault> {
    witness.fetch(address, 4);
    Ok(Span::new(memory, address, 4, false, "an indirect draw's count")?.get(0).unwrap_or(0))
}
