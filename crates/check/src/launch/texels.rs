//! Records a warp's accesses to the texels of images, as accesses to the memory that holds them.

use warploom_engine::observe::{MOST_LANES, Moment, each};
use warploom_ir::op::ImageOp;
use warploom_ir::{Instruction, Space};

use super::spans::{Span, next_span};
use super::{Touch, Watcher};
use crate::shadow::Mark;

impl Watcher<'_> {
    /// Returns the lanes that must leave it out. What is read counts as defined.
    pub(super) fn texel_access(&mut self, at: &Moment, op: ImageOp, instruction: &Instruction) -> u64 {
        let mut texels: [_; MOST_LANES] = std::array::from_fn(|_| (0, Vec::new()));
        each(at.lanes())
            .for_each(|lane| texels[lane as usize] = at.texels(op, &instruction.args, lane).unwrap_or_default());
        let mut strays = 0;
        // Each round takes one texel from every lane that has one of the same size left.
        while let Some(&(bytes, _)) = texels.iter().find(|(_, addresses)| !addresses.is_empty()) {
            let mut lanes = 0;
            for (lane, (_, addresses)) in texels.iter_mut().enumerate().filter(|(_, (own, _))| *own == bytes) {
                addresses.pop().inspect(|&address| (self.addresses[lane], lanes) = (address, lanes | 1 << lane));
            }
            let touch = Touch::weak(Space::Global, instruction.args[0], bytes, op.writes());
            strays |= self.record_texels(at, instruction, &Touch { align: 1, is_described: true, ..touch }, lanes);
        }
        strays
    }

    fn record_texels(&mut self, at: &Moment, instruction: &Instruction, touch: &Touch, mut lanes: u64) -> u64 {
        let (spot, order, mut strays) = (self.spot(at), &self.block(at).order, 0);
        let mark = Mark { time: order.now(), ..Mark::of_command(order.agent, spot, touch.manner) };
        while lanes != 0 {
            let first =
                Span::single(lanes.trailing_zeros(), (self.addresses[lanes.trailing_zeros() as usize], touch.bytes));
            let is_aligned = touch.bytes.is_power_of_two() && first.address.is_multiple_of(touch.bytes);
            let run = is_aligned.then(|| next_span(&self.addresses, lanes, 0, touch.bytes));
            match run.and_then(|run| self.locate(at, touch, run)).or_else(|| self.locate(at, touch, first)) {
                Some(part) => {
                    self.record(self.block_of(at.seat()), at.warp(), touch.reads, &part, mark);
                    self.examine_suspects(at, instruction, touch, part.region);
                    lanes &= !part.span.lanes();
                }
                None => {
                    self.report_stray(at, touch, first);
                    (lanes, strays) = (lanes & !first.lanes(), strays | first.lanes());
                }
            }
        }
        strays
    }
}
