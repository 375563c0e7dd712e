//! Reads and writes the rows that operands name.

use warploom_ir::Class;

use super::each;
use crate::code::{BANKS, Bank, Operand};
use crate::rows::fill_row;
use crate::vector::LANES;

/// The banks of the group that runs now. A 64-wide warp has two sets of rows, for its lower and its upper lanes.
///
/// Every operand of the running function lies inside its bank: the compiler dealt out the offsets and the banks'
/// sizes together. All accesses here rest on that.
#[derive(Clone, Copy)]
pub(crate) struct Registers {
    sets: [[*mut u8; BANKS]; 2],
}

impl Default for Registers {
    fn default() -> Self {
        Self { sets: [[std::ptr::null_mut(); BANKS]; 2] }
    }
}

impl Registers {
    /// `stride` is the distance to the upper lanes' rows.
    #[inline(always)]
    pub fn set_bank(&mut self, bank: Bank, start: *mut u8, stride: u32) {
        self.sets[0][bank as usize] = start;
        self.sets[1][bank as usize] = start.wrapping_add(stride as usize);
    }

    #[inline(always)]
    pub fn row(&self, operand: &Operand, set: usize) -> *mut u8 {
        // SAFETY: there is an entry for each bank.
        unsafe { self.sets[set & 1].get_unchecked(operand.bank as usize) }.wrapping_add(operand.offset as usize)
    }

    #[inline(always)]
    pub fn get(&self, operand: Operand, lane: u32) -> u64 {
        let (row, lane) = (self.row(&operand, lane as usize / LANES), lane as usize % LANES);
        // SAFETY: see the type.
        unsafe {
            match operand.class {
                Class::Pred => (*row.cast::<u32>() >> lane & 1).into(),
                Class::Word => (*row.cast::<u32>().add(lane)).into(),
                Class::Wide => *row.cast::<u64>().add(lane),
            }
        }
    }

    /// Cuts the value to the operand's class.
    #[inline(always)]
    pub fn set(&mut self, operand: Operand, lane: u32, bits: u64) {
        let (row, lane) = (self.row(&operand, lane as usize / LANES), lane as usize % LANES);
        // SAFETY: see the type.
        unsafe {
            match operand.class {
                Class::Pred => *row.cast::<u32>() = *row.cast::<u32>() & !(1 << lane) | (bits as u32 & 1) << lane,
                Class::Word => *row.cast::<u32>().add(lane) = bits as u32,
                Class::Wide => *row.cast::<u64>().add(lane) = bits,
            }
        }
    }

    /// A predicate of all lanes, whether they are active or not.
    #[inline(always)]
    pub fn predicate_bits<const SETS: usize>(&self, operand: &Operand) -> u64 {
        // SAFETY: see the type.
        (0..SETS)
            .fold(0, |bits, set| bits | u64::from(unsafe { *self.row(operand, set).cast::<u32>() }) << (set * LANES))
    }

    /// Which of `lanes` have the predicate set.
    pub fn predicate(&self, operand: Operand, lanes: u64) -> u64 {
        lanes
            & if lanes >> LANES == 0 { self.predicate_bits::<1>(&operand) } else { self.predicate_bits::<2>(&operand) }
    }

    /// Gives each of `lanes` its bit of `bits`.
    pub fn set_predicate(&mut self, operand: Operand, lanes: u64, bits: u64) {
        for (set, mask) in by_set(lanes) {
            // SAFETY: see the type.
            let row = unsafe { &mut *self.row(&operand, set).cast::<u32>() };
            *row = *row & !mask | (bits >> (set * LANES)) as u32 & mask;
        }
    }

    /// All lanes of a `Word` or `Wide` row, whether they are active or not.
    #[inline(always)]
    pub fn values(&self, operand: &Operand, set: usize) -> [u64; LANES] {
        let row = self.row(operand, set);
        // SAFETY: see the type.
        unsafe { if operand.class == Class::Wide { *row.cast() } else { (*row.cast::<[u32; LANES]>()).map(u64::from) } }
    }

    /// Writes the lanes of a `Word` or `Wide` row that `mask` names.
    #[inline(always)]
    pub fn set_values(&mut self, operand: &Operand, set: usize, mask: u32, values: &[u64; LANES]) {
        let row = self.row(operand, set);
        // SAFETY: see the type.
        unsafe {
            match operand.class {
                Class::Wide => for_lanes(mask, |lane| *row.cast::<u64>().add(lane) = values[lane]),
                _ => for_lanes(mask, |lane| *row.cast::<u32>().add(lane) = values[lane] as u32),
            }
        }
    }

    /// Gives each of `lanes` the same value.
    pub fn fill(&mut self, operand: Operand, lanes: u64, bits: u64) {
        for (set, mask) in by_set(lanes) {
            if mask == u32::MAX {
                // SAFETY: see the type.
                unsafe { fill_row(self.row(&operand, set), operand.class, bits) };
            } else {
                each(u64::from(mask) << (set * LANES)).for_each(|lane| self.set(operand, lane, bits));
            }
        }
    }

    /// The `Word` or `Wide` value of the first of `lanes`, and all of them that have it too.
    pub fn leading_value(&self, operand: Operand, lanes: u64) -> (u64, u64) {
        let value = self.get(operand, lanes.trailing_zeros());
        let shared_by_all = matches!(operand.bank, Bank::Constant | Bank::Launch | Bank::Block);
        if shared_by_all || by_set(lanes).all(|(set, _)| all_equal(&self.values(&operand, set), value)) {
            return (value, lanes);
        }
        (value, each(lanes).fold(0, |same, lane| same | u64::from(self.get(operand, lane) == value) << lane))
    }
}

#[inline(always)]
pub(super) fn all_equal(values: &[u64; LANES], value: u64) -> bool {
    values.iter().fold(0, |differing, other| differing | other ^ value) == 0
}

/// Visits the lanes of one row that `mask` names. For a full row the loop has a known length, so it can be vectorised.
#[inline(always)]
pub(super) fn for_lanes(mask: u32, mut visit: impl FnMut(usize)) {
    if mask == u32::MAX {
        for lane in 0..LANES {
            visit(lane);
        }
    } else {
        for lane in each(mask.into()) {
            visit(lane as usize % LANES);
        }
    }
}

/// The sets of rows in which `lanes` has any, each with its part of the mask.
#[inline(always)]
pub(super) fn by_set(lanes: u64) -> impl Iterator<Item = (usize, u32)> {
    (0..2).map(move |set| (set, (lanes >> (set * LANES)) as u32)).filter(|&(_, mask)| mask != 0)
}
