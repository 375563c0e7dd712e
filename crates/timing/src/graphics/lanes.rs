//! What each lane of a shader is at work on, so that a fault can say.

use std::slice::from_ref;
use std::sync::Arc;

use parking_lot::Mutex;
use warploom_engine::Host;
use warploom_raster::stage::{Invocation, Stage};
use warploom_raster::{Batch, Lanes, Pipeline, Quad};

#[derive(Clone)]
pub(super) enum Contents {
    Batch(Arc<Batch>),
    Quads(Vec<Quad>),
}

/// It stands between a shader and its host.
pub(super) struct Roll {
    host: Arc<dyn Host + Send>,
    stage: Stage,
    lanes_of_a_patch: usize,
    /// By the packets' slots.
    packets: Mutex<Vec<Contents>>,
}

impl Roll {
    pub fn new(host: Arc<dyn Host + Send>, pipeline: &Pipeline, stage: Stage) -> Self {
        let lanes_of_a_patch = if stage == Stage::Control { pipeline.lanes_for_a_patch() } else { 1 };
        Self { host, stage, lanes_of_a_patch, packets: Mutex::default() }
    }

    pub fn note(&self, slot: usize, contents: Contents) {
        let mut packets = self.packets.lock();
        let count = packets.len().max(slot + 1);
        packets.resize(count, Contents::Quads(Vec::new()));
        packets[slot] = contents;
    }
}

impl Host for Roll {
    fn print(&self, text: &[u8]) {
        self.host.print(text);
    }

    fn is_cancelled(&self) -> bool {
        self.host.is_cancelled()
    }

    fn others_may_write(&self) -> bool {
        self.host.others_may_write()
    }

    fn invocation(&self, block: u32, thread: u32) -> Option<Invocation> {
        let packets = self.packets.lock();
        let lanes = match (packets.get(block as usize)?, self.stage) {
            (Contents::Quads(quads), _) => Lanes::Quads(from_ref(quads)),
            (Contents::Batch(batch), Stage::Control) => Lanes::Patches(from_ref(batch), self.lanes_of_a_patch),
            (Contents::Batch(batch), Stage::Evaluation) => Lanes::Tessellated(from_ref(batch)),
            (Contents::Batch(batch), _) => Lanes::Vertices(from_ref(batch)),
        };
        lanes.invocation(0, thread as usize)
    }
}
