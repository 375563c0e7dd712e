//! Which of a block's effects must keep their order.

use std::ops::Range;

use warploom_ir::op::{Access, CachePolicy, Collective, ImageOp, MatrixOp, MemoryOp, Op, Order, Special};
use warploom_ir::{Function, Instruction, Space, Value};

use crate::analysis::split_guard;

/// How many stores a load is shown to miss before it is taken to depend on the next.
const MOST_STORES_PASSED: usize = 32;
const GLOBAL: usize = 0;
const SHARED: usize = 1;
const LOCAL: usize = 2;
const PACKETS: usize = 3;
/// Memory that nothing writes during a launch.
const READ_ONLY: usize = 4;

/// The bytes that an access touches, from a base that is the same for all who name it.
#[derive(Clone)]
struct Place {
    base: Value,
    bytes: Range<i64>,
}

#[derive(Default)]
struct Region {
    stores: Vec<(usize, Option<Place>)>,
    /// Since the last store.
    loads: Vec<usize>,
}

#[derive(Default)]
pub struct MemoryOrder {
    regions: [Region; 5],
}

impl MemoryOrder {
    /// Notes the next effect, which `node` carries out, and reports the nodes that must come before it.
    pub fn add(&mut self, function: &Function, instruction: &Instruction, node: usize, mut after: impl FnMut(usize)) {
        let (regions, writes, place) = footprint(function, instruction);
        for region in &mut self.regions[regions] {
            if writes {
                region.loads.drain(..).chain(region.stores.last().map(|store| store.0)).for_each(&mut after);
                region.stores.push((node, place.clone()));
                continue;
            }
            let misses = |other: &Option<Place>| {
                place.as_ref().zip(other.as_ref()).is_some_and(|(own, other)| {
                    own.base == other.base && (own.bytes.end <= other.bytes.start || other.bytes.end <= own.bytes.start)
                })
            };
            let mut earlier = region.stores.iter().rev().enumerate();
            let met = earlier.find(|(passed, store)| *passed == MOST_STORES_PASSED || !misses(&store.1));
            met.into_iter().for_each(|(_, store)| after(store.0));
            region.loads.push(node);
        }
    }
}

/// The regions that it touches, whether it counts as writing them, and where if that is known.
fn footprint(function: &Function, instruction: &Instruction) -> (Range<usize>, bool, Option<Place>) {
    let only = |region: usize| region..region + 1;
    let plain = |access: Access, writes: bool, elements: usize| {
        let start = i64::from(access.offset);
        let place =
            Place { base: instruction.args[0], bytes: start..start + i64::from(access.ty.bytes()) * elements as i64 };
        match access.space {
            Space::Global if access.cache == CachePolicy::ReadOnly && !writes => (only(READ_ONLY), false, None),
            Space::Constant | Space::Param => (only(READ_ONLY), writes, None),
            Space::Global if access.cache == CachePolicy::Packet => (only(PACKETS), writes, Some(place)),
            Space::Global => (only(GLOBAL), writes, Some(place)),
            Space::Local => (only(LOCAL), writes, Some(place)),
            // One lane's neighbour is another lane's own place, and warps do exchange values that way.
            Space::Shared | Space::Cluster => (only(SHARED), writes, None),
            Space::Generic => (GLOBAL..READ_ONLY, writes, None),
        }
    };
    match instruction.op {
        Op::Memory(MemoryOp::Load(access)) if access.order == Order::Weak => {
            plain(access, false, instruction.results.len())
        }
        Op::Memory(MemoryOp::Store(access)) if access.order == Order::Weak => {
            plain(access, true, split_guard(function, instruction).0.len() - 1)
        }
        Op::Image(ImageOp::Sample(_) | ImageOp::Query(_) | ImageOp::TexelAddress(_)) => (only(READ_ONLY), false, None),
        Op::Collective(op) if op != Collective::Sync => (only(SHARED), true, None),
        Op::Special(Special::ActiveLanes) => (only(SHARED), true, None),
        Op::Matrix(MatrixOp::Load { .. }) => (only(SHARED), false, None),
        Op::Matrix(
            MatrixOp::Multiply(_)
            | MatrixOp::MultiplyInSets(_)
            | MatrixOp::MultiplyInQuads { .. }
            | MatrixOp::Transpose,
        )
        | Op::Address(_) => (0..0, false, None),
        _ => (GLOBAL..READ_ONLY + 1, true, None),
    }
}
