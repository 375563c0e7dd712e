//! Matrix instructions. Each is a meeting of its warp, and a product that four warps share runs until it is waited for.

use std::collections::VecDeque;

use warploom_engine::matrix::{Descriptor, LINE_BYTES};
use warploom_engine::observe::{self, Moment};
use warploom_ir::op::{GroupProduct, Major, MatrixOp};
use warploom_ir::{Instruction, Space, Value};

use super::background::Unit;
use super::spans::Span;
use super::{Touch, Watcher};
use crate::{Finding, Kind};

pub(super) const ALL_LANES: u64 = u32::MAX as u64;

/// One warp's.
#[derive(Default)]
pub(super) struct Products {
    /// How many groups it has closed.
    closed: u32,
    /// The group and the site of those that it has not waited for.
    running: VecDeque<(u32, u32)>,
}

/// A fragment of an operand in shared memory.
pub(super) struct Stored {
    pub descriptor: Value,
    pub is_b: bool,
    /// Which 8 of the warp's rows or columns it has.
    pub down: usize,
    pub major: Major,
    pub lines: [u64; 8],
}

pub(super) fn stored_fragments<'a>(
    at: &'a Moment,
    shared: GroupProduct,
    args: &'a [Value],
) -> impl Iterator<Item = Stored> + 'a {
    let (product, first_rows) = (shared.product, 2 * (at.warp() % GroupProduct::WARPS) as usize);
    let a = shared.a.map(|major| (false, major, first_rows, 2, product.a_fragments() / 2));
    let b = (true, shared.b, 0, usize::from(product.n) / 8, product.depth());
    a.into_iter().chain([b]).flat_map(move |(is_b, major, first, count, depth)| {
        let descriptor = args[shared.b_place() - usize::from(!is_b)];
        let described = Descriptor::new(at.value(descriptor, 0));
        (0..count * depth).map(move |index| {
            let (down, along) = (index / depth, index % depth);
            Stored { descriptor, is_b, down, major, lines: described.lines(major, (first + down) as u64, along as u64) }
        })
    })
}

impl Stored {
    pub fn touch(&self) -> Touch {
        Touch { is_described: true, ..Touch::weak(Space::Shared, self.descriptor, LINE_BYTES, false) }
    }
}

impl Watcher<'_> {
    /// As [`Watcher::access`]. Lanes that come early are shown again with the rest.
    pub(super) fn matrix(&mut self, at: &Moment, op: MatrixOp, instruction: &Instruction) -> (u64, bool) {
        if at.lanes() != ALL_LANES || matches!(op, MatrixOp::MultiplyInSets(_)) {
            return (0, false);
        }
        let meet = |watcher: &mut Self| watcher.block(at).order.sync_lanes(at.warp(), ALL_LANES, ALL_LANES);
        meet(self);
        let (products, unit) = (&mut self.warp_mut(at).products, Unit::Products(at.warp() / GroupProduct::WARPS));
        let (strays, met_undefined) = match op {
            MatrixOp::Load { .. } | MatrixOp::Store { .. } => self.access(at, instruction),
            MatrixOp::MultiplyInGroup(shared) => {
                let group = products.closed;
                products
                    .running
                    .extend((products.running.back() != Some(&(group, at.site()))).then_some((group, at.site())));
                let helper = self.helper(at, unit, group);
                self.read_operands(at, shared, instruction, helper)
                    .map_or((ALL_LANES, false), |met_undefined| (0, met_undefined))
            }
            MatrixOp::Commit => {
                products.closed += 1;
                (0, false)
            }
            MatrixOp::Wait { pending } if pending < products.closed => {
                let latest = products.closed - pending - 1;
                products.running.retain(|&(group, _)| group > latest);
                let (helper, order) = (self.helper(at, unit, latest), &mut self.block(at).order);
                order.tell_warp(at.warp(), &order.completion(helper));
                (0, false)
            }
            _ => (0, false),
        };
        meet(self);
        (if strays == 0 { 0 } else { ALL_LANES }, met_undefined)
    }

    /// Says whether they have an undefined byte. `None` if they are out of bounds.
    fn read_operands(
        &mut self,
        at: &Moment,
        shared: GroupProduct,
        instruction: &Instruction,
        helper: (u32, u32),
    ) -> Option<bool> {
        let mut met_undefined = false;
        for stored in stored_fragments(at, shared, &instruction.args) {
            let touch = stored.touch();
            for address in stored.lines {
                let part = self.locate_or_report(at, &touch, Span::single(0, (address, LINE_BYTES)))?;
                met_undefined |= self.record_in_background(at, instruction, &touch, &part, helper);
            }
        }
        Some(met_undefined)
    }

    /// For an instruction that uses the sums of the product at that site, perhaps too early.
    #[inline(never)]
    pub(super) fn check_finished(&mut self, at: &Moment, product: u32) {
        // A build for debugging keeps the sums on the stack, and `ptxas` then waits by itself.
        let is_on_stack = |touch: &Touch| {
            observe::resolve(touch.space, touch.extent(at, at.lanes().trailing_zeros()).0, self.machine).0
                == Space::Local
        };
        if !self.warp(at).products.running.iter().any(|&(_, site)| site == product)
            || self.subject.touches(at.site()).iter().any(is_on_stack)
        {
            return;
        }
        let callers = at.frames().skip(1).map(|frame| frame.site);
        let (spot, other) = (self.spot(at), self.spot_of([product].into_iter().chain(callers).collect()));
        let (thread, state) = (self.thread(at, at.lanes().trailing_zeros()), &mut *self.state);
        state.ledger.note((Kind::RaceShared, spot, other), at.lanes().count_ones().into(), || {
            let (message, hint) = (
                "a sum is read while a wgmma may still be writing it",
                "commit the wgmma's group and wait for it first",
            );
            Finding::new(Kind::RaceShared, message, state.spots.scene("read", spot, Some(thread)), hint)
                .and([state.spots.scene("the wgmma", other, None)])
        });
    }
}
