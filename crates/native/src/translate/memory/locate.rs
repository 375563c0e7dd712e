//! The check of an access: none where the block's shape proves it valid, one for each segment whose addresses rise evenly,
//! and otherwise one for all lanes' offsets.

use std::array::from_fn;

use warploom_ir::{Class, Instruction, Space};

use super::{Extent, Places, STACK_ROW};
use crate::form::{Form, Index, Quarters, is_split};
use crate::layout::{
    LARGEST_ACCESS, LARGEST_WINDOW, LONGEST_STRIDE, OFFSETS, STACK, WINDOW_ROOM, WINDOW_START, window_at,
};
use crate::low::Width::{Wide, Word};
use crate::low::{Bounds, Element, Int, Kind, Memory, Op, SiteId, Test, Var};
use crate::site::{Bounce, Site, WindowUse};
use crate::translate::Translator;
use crate::{LANES, QUARTER};

/// How far outside its window the base of an indexed address may lie.
const MARGIN: u64 = LARGEST_WINDOW / 4;
/// An index is clamped where it is sure to leave any window, which this leaves room for within 32 bits.
const LARGEST_SCALE: u64 = 1 << 24;

/// In bytes.
const FETCHED_AHEAD: u32 = 512;
const HOST_LINE: u32 = 64;

/// One access on its way through the checks.
#[derive(Clone, Copy)]
struct Check<'i> {
    extent: Extent,
    instruction: &'i Instruction,
    /// The lanes that are asked about.
    part: u32,
}

impl Translator<'_> {
    /// Locates the lanes of `part`, which are whole segments, or more. With `wants_list`, they are listed however they lie.
    pub(super) fn locate(&mut self, extent: Extent, instruction: &Instruction, part: u32, wants_list: bool) -> Places {
        let (check, access, address) =
            (Check { extent, instruction, part }, extent.access, self.form(instruction.args[0]));
        let is_wide = self.function.class(instruction.args[0]) == Class::Wide;
        if let Space::Shared | Space::Cluster | Space::Local = access.space {
            let address = if is_wide { self.low_word(&address) } else { address };
            return match access.space {
                Space::Local => self.in_stack(check, &address),
                _ => self.in_shared(check, &address, wants_list),
            };
        }
        let (address, offset) = if is_wide {
            (address, access.offset)
        } else {
            let address = self.word_by(Int::Add, &address, access.offset as u32);
            (self.extended(&address, None, false), 0)
        };
        let even = if wants_list { None } else { self.evenly_in_window(check, &address, offset) };
        even.unwrap_or_else(|| {
            let offset = self.constant(Class::Wide, i64::from(offset) as u64);
            let address = self.add_wides(&address, &offset);
            self.listed_in_window(check, &address)
        })
    }

    fn in_shared(&mut self, check: Check, address: &Form, wants_list: bool) -> Places {
        let (Extent { access, bytes, .. }, size) = (check.extent, self.request.shared_bytes);
        if let &Form::Linear { bases, stride, .. } = address
            && check.extent.takes(stride.into())
            && !wants_list
        {
            let span = self.span(stride, bytes);
            return self.by_segment(check, stride, is_split(&bases), |this, quarter, site| {
                let address = this.low.int_by(Int::Add, Word, bases[quarter], u64::from(access.offset as u32));
                if is_inside(this.low.bounds(address), span, bytes, size) && access.offset >= 0 {
                    return (this.low.int(Int::Add, Wide, Var::SHARED, bases[quarter]), access.offset);
                }
                let test = Test::Below { room: (size + 1).saturating_sub(span), align: this.doubtful(address, bytes) };
                let site = site(this, None);
                (this.low.locate(site, test, Memory::Shared, &[address]), 0)
            });
        }
        let address = self.word_by(Int::Add, address, access.offset as u32);
        let offsets = self.words(&address);
        if offsets.iter().all(|&vector| is_inside(self.low.bounds(vector), bytes, bytes, size)) {
            self.low.stage(OFFSETS, &offsets);
            return Places::Listed(Var::SHARED);
        }
        let room = self.low.number((size + 1).saturating_sub(bytes).into());
        let (offsets, faults) = self.checked(offsets, room, bytes);
        self.listed(check, offsets, faults, Memory::Shared, None)
    }

    fn in_stack(&mut self, check: Check, address: &Form) -> Places {
        let (Extent { access, bytes, .. }, size) = (check.extent, self.request.stack_bytes);
        let (address, room) = (self.word_by(Int::Add, address, access.offset as u32), (size + 1).saturating_sub(bytes));
        if let Some(address) = address.uniform() {
            let (pointer, offset) = match self.low.constant(address, Word) {
                Some(at) if is_inside(self.low.bounds(address), bytes, bytes, size) => {
                    (self.low.load(Kind::Scalar, Element::WIDE, Var::WARP, STACK), at as i32 * LANES as i32)
                }
                _ => {
                    let site = self.access_site(check, u32::MAX, check.extent.bounce(false), None);
                    let test = Test::Below { room, align: self.doubtful(address, bytes) };
                    (self.low.locate(site, test, Memory::Stack, &[address]), 0)
                }
            };
            return Places::Even {
                starts: from_fn(|quarter| (pointer, offset + 32 * quarter as i32)),
                stride: 4,
                part: u32::MAX,
            };
        }
        let (addresses, room) = (self.words(&address), self.low.number(room.into()));
        let (addresses, faults) = self.checked(addresses, room, bytes);
        let offsets = from_fn(|quarter| {
            let row = self.low.int_by(Int::Mul, Word, addresses[quarter], LANES as u64);
            let column = self.low.words(|lane| 4 * ((quarter * QUARTER) as u32 + lane));
            self.low.int(Int::Add, Word, row, column)
        });
        self.listed(check, offsets, faults, Memory::Stack, None)
    }

    fn evenly_in_window(&mut self, check: Check, address: &Form, offset: i32) -> Option<Places> {
        let Form::Based { bases, index, .. } = address else { return None };
        let (starts, step, stride) = match index {
            None => (*bases, 0, 0),
            Some(index) => match *index.form {
                Form::Linear { bases: starts, stride: step @ ..=LONGEST_STRIDE, .. } => {
                    (starts, step, address.even_stride().filter(|&stride| check.extent.takes(stride))?)
                }
                _ => return None,
            },
        };
        // In the stack, one address is another place for each lane.
        if stride == 0 && check.extent.access.space == Space::Generic && self.request.stack_bytes > 0 {
            return None;
        }
        let (stride, bytes, rise) = (stride as u32, check.extent.bytes, step * (self.known.segment - 1));
        let window = self.new_window(check, self.span(stride, bytes));
        Some(self.by_segment(check, stride, is_split(bases) || is_split(&starts), |this, quarter, site| {
            let (base, start) = (bases[quarter], starts[quarter]);
            let address = index.as_ref().map_or(base, |index| this.element(base, start, index));
            let is_signed = index.as_ref().is_some_and(|index| index.is_signed);
            let test = Test::InWindow {
                offset,
                align: check.extent.align,
                most: (u32::MAX >> u32::from(is_signed)) - rise,
                is_signed,
            };
            let args = [address, start];
            let args = if step == 0 || this.cannot_wrap(start, step) { &args[..1] } else { &args };
            let site = site(this, Some(window));
            let pointer = this.low.locate(site, test, Memory::Window(window_at(window)), args);
            if stride == check.extent.align {
                this.fetch_ahead(pointer, this.span(stride, bytes));
            }
            (pointer, 0)
        }))
    }

    /// The host's own prefetcher follows few rows of a tiled grid at once, so the memory of the next blocks is asked for here.
    fn fetch_ahead(&mut self, pointer: Var, span: u32) {
        for line in 0..(span / HOST_LINE).max(1) {
            self.low.effect(Op::Prefetch((FETCHED_AHEAD + line * HOST_LINE) as i32), &[pointer]);
        }
    }

    fn listed_in_window(&mut self, check: Check, address: &Form) -> Places {
        let window = self.new_window(check, check.extent.bytes);
        let [start, room] = [WINDOW_START, WINDOW_ROOM].map(|field| {
            let element = if field == WINDOW_START { Element::WIDE } else { Element::WORD };
            self.low.load(Kind::Scalar, element, Var::COMMON, window_at(window) + field)
        });
        let (offsets, stray) = match address {
            Form::Based { bases, index: Some(index), .. } if index.scale <= LARGEST_SCALE => {
                self.indexed_offsets(bases, index, start)
            }
            _ => {
                let distances = self.wides(address).map(|vector| self.low.int(Int::Sub, Wide, vector, start));
                let [lower, upper] = [false, true].map(|is_upper| self.halves(&distances, is_upper));
                let offsets = from_fn(|quarter| {
                    let is_near = self.low.int_by(Int::Equal, Word, upper[quarter], 0);
                    let far = self.low.words(|_| u32::MAX);
                    self.low.select(is_near, lower[quarter], far)
                });
                (offsets, self.low.number(0))
            }
        };
        let (offsets, faults) = self.checked(offsets, room, check.extent.align);
        let faults = self.low.int(Int::Or, Word, faults, stray);
        self.listed(check, offsets, faults, Memory::Window(window_at(window)), Some(window))
    }

    /// Offsets from a window's start that are in it only if the addresses are, unless the scalar is not zero.
    fn indexed_offsets(&mut self, bases: &Quarters, index: &Index, start: Var) -> (Quarters, Var) {
        let (reach, words) = ((LARGEST_WINDOW + MARGIN).div_ceil(index.scale), self.words(&index.form));
        let (low, mut stray) = (&mut self.low, None);
        let offsets = from_fn(|quarter| {
            let distance = low.int(Int::Sub, Wide, bases[quarter], start);
            if !bases[..quarter].contains(&bases[quarter]) {
                let from_margin = low.int_by(Int::Add, Wide, distance, MARGIN);
                let is_far = low.int_by(Int::Above, Wide, from_margin, LARGEST_WINDOW + 2 * MARGIN);
                stray = Some(stray.map_or(is_far, |before| low.int(Int::Or, Word, before, is_far)));
            }
            let clamped = match words[quarter] {
                word if u64::from(low.bounds(word).most) <= reach => word,
                word if !index.is_signed => low.int_by(Int::Min, Word, word, reach),
                word => {
                    let capped = low.int_by(Int::MinSigned, Word, word, reach);
                    low.int_by(Int::MaxSigned, Word, capped, reach.wrapping_neg())
                }
            };
            let (scaled, distance) = (low.int_by(Int::Mul, Word, clamped, index.scale), low.low(distance));
            low.int(Int::Add, Word, scaled, distance)
        });
        (offsets, stray.unwrap_or(start))
    }

    /// Zeroes the offsets of inactive lanes. The other vector is zero if all are then aligned and below `room`.
    fn checked(&mut self, offsets: Quarters, room: Var, align: u32) -> (Quarters, Var) {
        let (signs, low) = (self.spread::<4>(self.lanes), &mut self.low);
        let (zero, is_whole) = (low.words(|_| 0), low.constant(self.lanes, Word) == Some(Word.ones()));
        let offsets: Quarters =
            from_fn(|it| if is_whole { offsets[it] } else { low.select(signs[it], offsets[it], zero) });
        let [highest, any] = [Int::Max, Int::Or].map(|op| {
            let [a, b] = [0, 2].map(|first| low.int(op, Word, offsets[first], offsets[first + 1]));
            low.int(op, Word, a, b)
        });
        let larger = low.int(Int::Max, Word, highest, room);
        let is_outside = low.int(Int::Equal, Word, larger, highest);
        let unknown = (align - 1) & u32::MAX.unbounded_shl(low.bounds(any).zeros);
        let misaligned = low.int_by(Int::And, Word, any, unknown.into());
        (offsets, low.int(Int::Or, Word, is_outside, misaligned))
    }

    fn listed(
        &mut self,
        check: Check,
        offsets: Quarters,
        faults: Var,
        memory: Memory,
        window: Option<usize>,
    ) -> Places {
        self.low.stage(OFFSETS, &offsets);
        let site = self.access_site(check, u32::MAX, check.extent.bounce(true), window);
        Places::Listed(self.low.locate(site, Test::Clear, memory, &[faults]))
    }

    /// `locate` gives the place of the first lane of the segment that starts with a quarter. It is handed what makes its site.
    fn by_segment(
        &mut self,
        check: Check,
        stride: u32,
        is_split: bool,
        locate: impl Fn(&mut Self, usize, &dyn Fn(&mut Self, Option<usize>) -> SiteId) -> (Var, i32),
    ) -> Places {
        let mut starts = [(Var::COMMON, 0); 4];
        for quarter in 0..4 {
            let (first, step) = (self.first_quarter(quarter), (stride as usize * QUARTER) as i32);
            starts[quarter] = if quarter != first {
                (starts[quarter - 1].0, starts[quarter - 1].1 + step)
            } else if if is_split { check.part >> (quarter * QUARTER) & 1 == 0 } else { quarter > 0 } {
                starts[0]
            } else {
                let part = if is_split { self.segment_lanes(quarter) } else { u32::MAX };
                let start = (quarter * QUARTER) as u32 * stride.max(LARGEST_ACCESS);
                let bounce = Bounce { start, period: self.known.segment, stride, ..check.extent.bounce(false) };
                locate(self, quarter, &|this, window| this.access_site(check, part, bounce, window))
            };
        }
        Places::Even { starts, stride, part: if is_split { check.part } else { u32::MAX } }
    }

    fn access_site(&mut self, check: Check, part: u32, bounce: Bounce, window: Option<usize>) -> SiteId {
        let members = self.members(check.extent, check.instruction, part);
        self.site(Site::Access { members, part, bounce, window })
    }

    fn new_window(&mut self, check: Check, span: u32) -> usize {
        let is_global = matches!(check.extent.access.space, Space::Global | Space::Generic);
        self.windows.push(WindowUse { span, is_global });
        self.windows.len() - 1
    }

    /// From a segment's first byte to the end of its last lane.
    fn span(&self, stride: u32, bytes: u32) -> u32 {
        stride * (self.known.segment - 1) + bytes
    }

    /// The alignment that is left to be tested.
    fn doubtful(&self, address: Var, align: u32) -> u32 {
        if self.low.bounds(address).zeros >= align.ilog2() { 1 } else { align }
    }
}

impl Extent {
    /// Whether lanes that far apart are aligned if the first is, and close enough to be checked together.
    fn takes(self, stride: u64) -> bool {
        stride <= LONGEST_STRIDE.into() && stride.is_multiple_of(self.align.into())
    }

    /// With each lane after the one before.
    fn bounce(self, is_listed: bool) -> Bounce {
        let (stride, word_stride) = if self.access.space == Space::Local { (4, STACK_ROW) } else { (self.bytes, 4) };
        Bounce { start: 0, period: LANES as u32, stride, word_stride, element_bytes: self.access.ty.bytes(), is_listed }
    }
}

fn is_inside(address: Bounds, span: u32, align: u32, size: u32) -> bool {
    address.most.saturating_add(span) <= size && address.zeros >= align.ilog2()
}
