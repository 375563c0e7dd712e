//! Times only as much of a large grid, or of a launch that is repeated, as it takes to tell the rest, which just runs.
//!
//! A [`survey`] first shows how alike the blocks are. The [`Meter`] then says which of them the chip gets, and scales what
//! they count. [`Repeats`] recognises launches that have been timed before.

mod choice;
mod meter;
mod miniature;
mod pace;
mod repeats;
mod scale;
mod survey;

use std::ops::Range;

use warploom_engine::stepping::Inputs;
use warploom_engine::{Fault, Host};
use warploom_ir::Space;
use warploom_ir::op::{MemoryOp, Op, Order, Service};

use crate::front::{Launch, signals_host};
pub(crate) use meter::Meter;
pub(crate) use pace::Reading;
pub(crate) use repeats::{Likeness, Repeats};

fn operations(launch: &Launch) -> impl Iterator<Item = Op> {
    launch.plain.bodies().into_iter().flatten().flat_map(|body| body.instructions()).map(|it| it.op)
}

/// Whether its blocks can be tried and undone, and can run while simulated time stands still.
pub(crate) fn can_be_sampled(launch: &Launch) -> bool {
    let machine = &launch.inputs.machine;
    let has_partners = machine.config.cards > 1 || machine.memory.has_host_memory();
    let is_obstacle = |op| match op {
        Op::Service(service) => matches!(service, Service::Malloc | Service::AlignedMalloc | Service::Free),
        Op::Memory(op) => has_partners && (signals_host(op) || launch.plain.may_poll()),
        _ => false,
    };
    !operations(launch).any(is_obstacle)
}

/// Whether what a block does may depend on how far others have come, which no survey shows.
fn blocks_may_talk(launch: &Launch) -> bool {
    let is_far = |space| matches!(space, Space::Global | Space::Generic);
    launch.plain.bodies().into_iter().flatten().flat_map(|body| body.instructions()).any(|it| match it.op {
        Op::Memory(MemoryOp::Load(access)) => is_far(access.space) && access.order_in_effect() != Order::Weak,
        Op::Memory(MemoryOp::Atomic(_, access) | MemoryOp::Atomic128(_, access)) => {
            is_far(access.space) && !it.results.is_empty()
        }
        _ => false,
    })
}

/// Runs those clusters at full speed.
pub(crate) fn run_untimed(launch: &Launch, parts: impl IntoIterator<Item = Range<u64>>) -> Result<(), Fault> {
    let Inputs { machine, launch: request, host, .. } = &launch.inputs;
    // What atomics leave depends on their order, and later launches' cycles on that.
    let in_order = launch.plain.may_poll()
        || operations(launch).any(|op| matches!(op, Op::Memory(MemoryOp::Atomic(..) | MemoryOp::Atomic128(..))));
    let mut parts = parts.into_iter().filter(|part| !part.is_empty());
    parts.try_for_each(|part| machine.launch_part(&launch.plain, request, &Alone(&**host), part, in_order))
}

/// Nothing else moves while the simulator is here.
struct Alone<'a>(&'a dyn Host);

impl Host for Alone<'_> {
    fn print(&self, text: &[u8]) {
        self.0.print(text);
    }

    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }

    fn others_may_write(&self) -> bool {
        false
    }
}

/// The `number`th of `count` places that are spread over `0..all`, one in each equal part. Where in its part it lies follows
/// a hash, so that the places fall into step with no width of a grid. The first is 0.
fn spread(number: u64, count: u64, all: u64) -> u64 {
    let [start, end] = [number, number + 1].map(|part| (u128::from(part) * u128::from(all) / u128::from(count)) as u64);
    let mixed = number.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    start
        + ((u128::from((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9)) * u128::from(end - start)) >> 64)
            as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_rise_and_miss_no_column() {
        let places = Vec::from_iter((0..256).map(|number| spread(number, 256, 256 * 16)));
        assert!(places.iter().zip(0..).all(|(place, part)| place / 16 == part));
        assert_eq!(places.iter().fold(0u32, |columns, place| columns | 1 << (place % 16)), 0xffff);
        assert!((0..7).all(|number| spread(number, 7, 7) == number));
    }
}
