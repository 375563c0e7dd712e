//! Finds accesses of different sections that have met in a window, and keeps what would undo the launch.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use warploom_engine::memory::Memory;

use super::footprint::{Footprint, Touch, Touches};

pub(super) const PAGE_BYTES: u64 = 4096;
/// A mask has a bit for each byte of a piece.
const PIECE_BYTES: u64 = 64;
const PIECES: usize = (PAGE_BYTES / PIECE_BYTES) as usize;
const FILTER_BITS: u32 = 16;

impl Touch {
    /// Each with its mask.
    #[inline]
    fn pieces(self) -> impl Iterator<Item = (u64, u64)> {
        let last = self.address.saturating_add(u64::from(self.bytes) - 1);
        (self.address / PIECE_BYTES..last / PIECE_BYTES + 1).map(move |piece| {
            let start = piece * PIECE_BYTES;
            (
                piece,
                u64::MAX << self.address.saturating_sub(start)
                    & u64::MAX >> (start + PIECE_BYTES - 1).saturating_sub(last),
            )
        })
    }
}

struct Page {
    bytes: [u8; PAGE_BYTES as usize],
    /// Only these are put back, since the others may be the host's.
    written: [u64; PIECES],
}

/// The pages that a launch has written to, as it found them.
#[derive(Default)]
pub(super) struct Originals(Mutex<FxHashMap<u64, Box<Page>>>);

impl Originals {
    /// To be called before a write to the page.
    #[cold]
    pub fn keep(&self, memory: &Memory, page: u64) {
        self.0.lock().entry(page).or_insert_with(|| {
            let mut kept = Box::new(Page { bytes: [0; PAGE_BYTES as usize], written: [0; PIECES] });
            // Registered memory need not fill a page, and what cannot be read will not be written either.
            if memory.read(page * PAGE_BYTES, &mut kept.bytes).is_err() {
                let bytes = kept.bytes.chunks_mut(1).zip(0..);
                bytes.for_each(|(byte, offset)| _ = memory.read(page * PAGE_BYTES + offset, byte));
            }
            kept
        });
    }

    pub fn restore(&self, memory: &Memory) {
        for (page, kept) in self.0.lock().drain() {
            for (start, mut mask) in (0..).step_by(PIECE_BYTES as usize).zip(kept.written) {
                while mask != 0 {
                    let (first, count) = (mask.trailing_zeros(), (mask >> mask.trailing_zeros()).trailing_ones());
                    let (offset, address) =
                        (start + first as usize, page * PAGE_BYTES + start as u64 + u64::from(first));
                    let bytes = &kept.bytes[offset..][..count as usize];
                    // Some may belong to a write that faulted.
                    if memory.write(address, bytes).is_err() {
                        bytes.chunks(1).zip(0..).for_each(|(byte, offset)| _ = memory.write(address + offset, byte));
                    }
                    mask &= u64::MAX.unbounded_shl(first + count);
                }
            }
        }
    }
}

/// What one section has written of a piece.
struct Written {
    section: usize,
    all: u64,
    out_of_order: u64,
}

#[derive(Default)]
pub(super) struct Ledger {
    /// Each section's.
    touches: Vec<Touches>,
    pieces: FxHashMap<u64, SmallVec<[Written; 1]>>,
    /// A bit for each of those, by a hash, which saves most reads the search.
    filter: Vec<u64>,
}

impl Ledger {
    /// Empties the footprints, and says whether any has a write.
    pub fn take<'a>(&mut self, footprints: impl Iterator<Item = &'a mut Footprint>) -> bool {
        for (section, footprint) in footprints.enumerate() {
            self.touches.resize_with(self.touches.len().max(section + 1), Touches::default);
            std::mem::swap(&mut self.touches[section], &mut footprint.touches);
            footprint.touches.reads.clear();
            footprint.touches.writes.clear();
        }
        self.touches.iter().any(|touches| !touches.writes.is_empty())
    }

    /// Notes the window's writes with the originals, and says whether the sections' order cannot have mattered.
    pub fn audit(&mut self, originals: &Originals) -> bool {
        let hash = |piece: u64| (piece.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - FILTER_BITS)) as usize;
        let meets = |writers: &[Written], section: usize, mask: u64, touch: &Touch| {
            let mut others = writers.iter().filter(|writer| writer.section != section);
            others.any(|other| mask & if touch.is_in_order { other.out_of_order } else { other.all } != 0)
        };
        let (mut pages, mut is_clean) = (originals.0.lock(), true);
        self.pieces.clear();
        self.filter.clear();
        self.filter.resize(1 << FILTER_BITS >> 6, 0);
        for (section, touches) in self.touches.iter().enumerate() {
            for (touch, (piece, mask)) in touches.writes.iter().flat_map(|it| it.pieces().map(move |piece| (it, piece)))
            {
                let writers = self.pieces.entry(piece).or_default();
                is_clean &= !meets(writers, section, mask, touch);
                let out_of_order = if touch.is_in_order { 0 } else { mask };
                match writers.last_mut().filter(|last| last.section == section) {
                    Some(own) => (own.all, own.out_of_order) = (own.all | mask, own.out_of_order | out_of_order),
                    None => writers.push(Written { section, all: mask, out_of_order }),
                }
                self.filter[hash(piece) / 64] |= 1 << (hash(piece) % 64);
                if let Some(page) = pages.get_mut(&(piece / PIECES as u64)) {
                    page.written[piece as usize % PIECES] |= mask;
                }
            }
        }
        for (section, touches) in self.touches.iter().enumerate() {
            for touch in &touches.reads {
                for (piece, mask) in touch.pieces() {
                    is_clean &= self.filter[hash(piece) / 64] >> (hash(piece) % 64) & 1 == 0
                        || !self.pieces.get(&piece).is_some_and(|writers| meets(writers, section, mask, touch));
                }
            }
        }
        is_clean
    }
}
