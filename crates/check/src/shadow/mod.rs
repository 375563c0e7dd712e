//! What is remembered about each byte of an object. It takes room only where the object has been touched.

mod line;
mod manner;
mod mark;
mod race;

use std::ops::Range;

use rustc_hash::FxHashMap;

pub(crate) use line::{Line, Suspect};
pub(crate) use manner::Manner;
pub(crate) use mark::{Mark, Spread};
pub(crate) use race::{Race, Side};

use crate::undefined::Origin;

pub(crate) const LINE: u64 = 64;
const LINES_PER_PAGE: usize = 64;

/// Undefined bytes have their origin in common with the rest of their word.
const WORD: u64 = 4;

pub(crate) struct Shadow {
    /// Addresses divided by [`LINE`].
    lines: Range<u64>,
    pages: Vec<Option<Box<[Line]>>>,
    starts_defined: bool,
    /// By line, where an undefined value has been stored.
    origins: FxHashMap<u64, Box<[Option<Origin>; (LINE / WORD) as usize]>>,
}

/// The start of each line that a range meets, and which of its bytes.
#[inline(always)]
pub(crate) fn lines_of(range: Range<u64>) -> impl Iterator<Item = (u64, u64)> {
    (range.start / LINE..range.end.div_ceil(LINE)).map(move |line| {
        let start = line * LINE;
        let (below, above) = (range.start.saturating_sub(start), (start + LINE).saturating_sub(range.end));
        (start, u64::MAX << below & u64::MAX >> above)
    })
}

impl Shadow {
    pub fn new(range: Range<u64>, starts_defined: bool) -> Self {
        let lines = range.start / LINE..range.end.div_ceil(LINE);
        let pages = vec![None; ((lines.end - lines.start) as usize).div_ceil(LINES_PER_PAGE)];
        Self { lines, pages, starts_defined, origins: FxHashMap::default() }
    }

    pub fn count_as_written(&mut self) {
        self.starts_defined = true;
        self.pages.iter_mut().flatten().flatten().for_each(|line| line.undefined = 0);
    }

    /// Forgets all accesses, and keeps the room.
    pub fn reset(&mut self) {
        self.pages.iter_mut().flatten().flatten().for_each(|line| line.reset(self.starts_defined));
        self.origins.clear();
    }

    #[inline(always)]
    pub fn line(&mut self, address: u64) -> &mut Line {
        let index = (address / LINE - self.lines.start) as usize;
        let page = self.pages[index / LINES_PER_PAGE].get_or_insert_with(|| {
            let left = (self.lines.end - self.lines.start) as usize - index / LINES_PER_PAGE * LINES_PER_PAGE;
            new_page(left.min(LINES_PER_PAGE), self.starts_defined)
        });
        &mut page[index % LINES_PER_PAGE]
    }

    /// `None` for a byte that has a value. One that was never written has no origin.
    pub fn undefined(&mut self, address: u64) -> Option<Option<Origin>> {
        let is_undefined = self.line(address).undefined >> (address % LINE) & 1 != 0;
        is_undefined.then(|| self.origins.get(&(address / LINE))?[(address % LINE / WORD) as usize])
    }

    pub fn is_all_defined(&self, range: Range<u64>) -> bool {
        lines_of(range).all(|(start, bytes)| {
            let index = (start / LINE).wrapping_sub(self.lines.start) as usize;
            let line =
                self.pages.get(index / LINES_PER_PAGE).and_then(|page| page.as_ref()?.get(index % LINES_PER_PAGE));
            line.map_or(self.starts_defined, |line| line.undefined & bytes == 0)
        })
    }

    pub fn undefine(&mut self, address: u64, origin: Option<Origin>) {
        self.line(address).undefined |= 1 << (address % LINE);
        if origin.is_some() || self.origins.contains_key(&(address / LINE)) {
            self.origins.entry(address / LINE).or_default()[(address % LINE / WORD) as usize] = origin;
        }
    }
}

#[cold]
fn new_page(lines: usize, is_defined: bool) -> Box<[Line]> {
    std::iter::repeat_with(|| Line::new(is_defined)).take(lines).collect()
}
