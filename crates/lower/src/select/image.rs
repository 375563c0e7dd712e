//! Texture and surface operations.

use warploom_ir::Instruction;
use warploom_ir::op::{ImageOp, Level};

use super::Selector;
use super::operand::Operand;
use crate::Kind;

impl Selector<'_> {
    pub(super) fn image(&mut self, op: ImageOp, instruction: &Instruction) {
        let handle = match self.operand(instruction.args[0]).low() {
            handle if !self.is_uniform(handle) => handle,
            handle if self.set.uniform_registers => {
                Operand::pair(self.in_uniform_register(handle), self.in_uniform_register(Operand::LITERAL))
            }
            handle => handle,
        };
        let mut sources = self.side_by_side(&instruction.args[1..]);
        sources.push(handle);
        if matches!(op, ImageOp::Sample(sample) if sample.level == Level::Base && sample.coordinate.is_float())
            && self.is_cluster_generation()
        {
            // These chips are always told the level.
            sources.push(self.in_register(Operand::LITERAL));
        }
        let name = if matches!(op, ImageOp::Sample(_) | ImageOp::Query(_) | ImageOp::QueryLevel(_)) {
            "TEX"
        } else {
            "SURFACE"
        };
        self.finish(name, Kind::Effect, &sources, instruction);
    }
}
