//! The global memory that one section touches in a window.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use warploom_engine::memory::Memory;
use warploom_engine::stepping::Accesses;

use super::ledger::{Originals, PAGE_BYTES};
use crate::program::{Access, Direction};
use crate::sm::each;

/// The largest.
const TEXEL_BYTES: u64 = 16;

/// The order in which one thread would take the SMs through a window.
pub(crate) trait Order {
    fn wait_for_sms_below(&self, sm: u32);
}

#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub address: u64,
    pub bytes: u32,
    /// All SMs with lower numbers had finished the window.
    pub is_in_order: bool,
}

#[derive(Default)]
pub(super) struct Touches {
    pub reads: Vec<Touch>,
    pub writes: Vec<Touch>,
}

pub(crate) struct Footprint {
    pub(super) touches: Touches,
    originals: Arc<Originals>,
    /// Those that are known to be among the originals.
    pages: FxHashSet<u64>,
}

/// A footprint while one SM adds to it.
pub(crate) struct Witness<'a> {
    footprint: &'a mut Footprint,
    sm: u32,
    /// Until it has been waited for.
    order: Option<&'a dyn Order>,
}

impl Footprint {
    pub(super) fn new(originals: Arc<Originals>) -> Self {
        Self { touches: Touches::default(), originals, pages: FxHashSet::default() }
    }

    pub fn witness<'a>(&'a mut self, sm: u32, order: &'a dyn Order) -> Witness<'a> {
        Witness { footprint: self, sm, order: Some(order) }
    }
}

impl Witness<'_> {
    /// To be called before the access is made.
    #[inline(never)]
    pub fn note_access(&mut self, memory: &Memory, accesses: &Accesses, access: Access) {
        if let Some(order) = self.order.take_if(|_| accesses.is_ordered && accesses.global != 0) {
            order.wait_for_sms_below(self.sm);
        }
        let (Footprint { touches, originals, pages }, is_in_order) = (&mut *self.footprint, self.order.is_none());
        let addresses = each(accesses.global).map(|lane| accesses.addresses[lane]);
        if matches!(access.direction, Direction::Load | Direction::Copy) {
            return runs(addresses, access.bytes.into(), is_in_order, |touch| touches.reads.push(touch));
        }
        runs(addresses, access.bytes.into(), is_in_order, |touch| {
            // A run is shorter than a page.
            for address in [touch.address, touch.address.wrapping_add(u64::from(touch.bytes) - 1)] {
                if pages.insert(address / PAGE_BYTES) {
                    originals.keep(memory, address / PAGE_BYTES);
                }
            }
            touches.writes.push(touch);
        });
    }

    pub fn note_texels(&mut self, addresses: &[u64]) {
        let reads = &mut self.footprint.touches.reads;
        runs(addresses.iter().copied(), TEXEL_BYTES, self.order.is_none(), |touch| reads.push(touch));
    }
}

/// Joins accesses that follow or repeat each other.
#[inline(always)]
fn runs(mut addresses: impl Iterator<Item = u64>, bytes: u64, is_in_order: bool, mut note: impl FnMut(Touch)) {
    let Some(first) = addresses.next() else { return };
    let (mut start, mut length) = (first, bytes);
    for address in addresses {
        let offset = address.wrapping_sub(start);
        if offset <= length {
            length = length.max(offset + bytes);
        } else {
            note(Touch { address: start, bytes: length as u32, is_in_order });
            (start, length) = (address, bytes);
        }
    }
    note(Touch { address: start, bytes: length as u32, is_in_order });
}
