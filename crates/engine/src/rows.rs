//! Aligned storage for rows of lanes.

use warploom_ir::Class;

use crate::vector::LANES;

pub(crate) const LINE: usize = 64;

#[derive(Clone, Copy, Hash)]
#[repr(C, align(64))]
struct Line([u64; LINE / 8]);

/// Zeroed bytes that start on a cache line.
#[derive(Default, Hash)]
pub(crate) struct Rows(Vec<Line>);

impl Rows {
    pub fn new(bytes: usize) -> Self {
        let mut rows = Self::default();
        rows.grow(bytes);
        rows
    }

    /// Makes room for at least `bytes`, which may move the contents.
    pub fn grow(&mut self, bytes: usize) {
        if bytes > self.len() {
            self.0.resize(bytes.div_ceil(LINE), Line([0; LINE / 8]));
        }
    }

    pub fn len(&self) -> usize {
        self.0.len() * LINE
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.0.as_ptr().cast()
    }

    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }
}

pub(crate) const fn row_bytes(class: Class) -> u32 {
    match class {
        Class::Pred => LANES as u32 / 8,
        Class::Word => LANES as u32 * 4,
        Class::Wide => LANES as u32 * 8,
    }
}

/// Deals out the rows of one bank. Predicates share cache lines.
#[derive(Default)]
pub(crate) struct RowLayout {
    pub bytes: u32,
    next_predicate: u32,
}

impl RowLayout {
    pub fn add(&mut self, class: Class) -> u32 {
        let mut append = |bytes| {
            self.bytes += bytes;
            self.bytes - bytes
        };
        if class != Class::Pred {
            return append(row_bytes(class));
        }
        if self.next_predicate.is_multiple_of(LINE as u32) {
            self.next_predicate = append(LINE as u32);
        }
        self.next_predicate += row_bytes(class);
        self.next_predicate - row_bytes(class)
    }
}

/// Gives every lane of a row the same value.
///
/// # Safety
/// `row` must be an aligned, writable row of that class.
#[inline]
pub(crate) unsafe fn fill_row(row: *mut u8, class: Class, bits: u64) {
    // SAFETY: the caller vouches for the row.
    unsafe {
        match class {
            Class::Pred => *row.cast::<u32>() = (bits as u32 & 1).wrapping_neg(),
            Class::Word => *row.cast() = [bits as u32; LANES],
            Class::Wide => *row.cast() = [bits; LANES],
        }
    }
}
