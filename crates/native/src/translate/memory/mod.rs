//! Loads, stores and atomics.
//!
//! Each first *locates* its lanes: a check that gives a host pointer. If the check fails, the engine makes the access or words
//! the fault, and the pointer is to the bounce buffer, so the code that follows is the same either way.

mod load;
mod locate;
mod neighbours;
mod store;

pub(super) use neighbours::Neighbour;

use warploom_ir::Space;
use warploom_ir::op::{Access, Order};

use super::Translator;
use crate::LANES;
use crate::layout::LARGEST_ACCESS;
use crate::low::{Op, Var};

/// The distance between the words of one lane's stack.
const STACK_ROW: u32 = 4 * LANES as u32;

/// Where an access's lanes are on the host.
#[derive(Clone, Copy)]
enum Places {
    /// For each quarter, a pointer and the offset from it of the quarter's first lane. Only the lanes of `part` have been located.
    Even { starts: [(Var, i32); 4], stride: u32, part: u32 },
    /// From that pointer, as the common area's offsets say.
    Listed(Var),
}

/// What one lane moves.
#[derive(Clone, Copy)]
struct Extent {
    access: Access,
    bytes: u32,
    align: u32,
}

impl Translator<'_> {
    /// `None` for an access that the engine has to make itself.
    fn extent(&self, access: Access, elements: usize, is_write: bool) -> Option<Extent> {
        let bytes = access.ty.bytes() * elements as u32;
        // The host orders loads and stores as strictly as these ask. But the engine has to see what a loop polls.
        let may_poll =
            !is_write && access.order_in_effect() != Order::Weak && self.outline.has_loop_from(self.at.block);
        let is_unusual = match access.space {
            Space::Param | Space::Constant => is_write,
            Space::Local => access.ty.bytes() < 4,
            _ => false,
        };
        let is_plain = !may_poll && !is_unusual && !access.must_be_whole(elements) && bytes <= LARGEST_ACCESS;
        is_plain.then_some(Extent { access, bytes, align: bytes })
    }

    /// Only a loop can repeat a state.
    fn count_effect(&mut self, access: Access) {
        if matches!(access.space, Space::Generic | Space::Global) && self.outline.has_loop_from(self.at.block) {
            self.low.effect(Op::CountEffect, &[]);
        }
    }
}
