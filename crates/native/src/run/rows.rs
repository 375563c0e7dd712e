//! Moves values between the homes of compiled code and the interpreter's rows.

use std::array::from_fn;

use warploom_ir::Class;

use super::{Block, Engine};
use crate::form::Form;
use crate::low::{Bits, Kind, Origin, Var};
use crate::translate::lanes::NAN;
use crate::{LANES, QUARTER};

impl Block {
    fn home(&self, warp: u32, var: Var) -> *mut u8 {
        let home = self.program.homes[var.index()].expect("what a site shows has a home");
        let area: *mut u8 = if home.is_per_warp { self.warp(warp).cast() } else { self.common().cast() };
        area.wrapping_add(home.offset as usize)
    }

    pub(super) fn scalar(&self, warp: u32, var: Var) -> u64 {
        match self.program.vars[var.index()].origin {
            Origin::Number(bits) => bits,
            // SAFETY: a home is aligned and inside its area.
            _ => unsafe { *self.home(warp, var).cast() },
        }
    }

    fn vector<T>(&self, warp: u32, var: Var) -> T {
        // SAFETY: as above, and `T` is an array of integers that fills a vector.
        unsafe { self.home(warp, var).cast::<T>().read() }
    }

    fn words(&self, warp: u32, form: &Form) -> [u32; LANES] {
        match *form {
            Form::Linear { bases, stride, .. } => {
                let (bases, place) = (bases.map(|base| self.scalar(warp, base) as u32), self.program.segment - 1);
                from_fn(|lane| bases[lane / QUARTER].wrapping_add(stride.wrapping_mul(lane as u32 & place)))
            }
            Form::Words { vectors, is_raw } => {
                let mut words = [0; LANES];
                for (quarter, vector) in words.as_chunks_mut().0.iter_mut().zip(vectors) {
                    *quarter = self.vector::<Bits>(warp, vector);
                }
                if is_raw {
                    words.iter_mut().for_each(|word| *word = if f32::from_bits(*word).is_nan() { NAN } else { *word });
                }
                words
            }
            _ => unreachable!("the form is a word's"),
        }
    }

    fn wides(&self, warp: u32, form: &Form) -> [u64; LANES] {
        match form {
            Form::Based { bases, index, .. } => {
                let bases = bases.map(|base| self.scalar(warp, base));
                let Some(index) = index else { return from_fn(|lane| bases[lane / QUARTER]) };
                let extended =
                    self.words(warp, &index.form).map(|it| if index.is_signed { it as i32 as u64 } else { it.into() });
                from_fn(|lane| bases[lane / QUARTER].wrapping_add(extended[lane].wrapping_mul(index.scale)))
            }
            Form::Wides(vectors) => {
                let vectors = vectors.map(|vector| self.vector::<[u64; QUARTER / 2]>(warp, vector));
                from_fn(|lane| vectors.as_flattened()[lane])
            }
            _ => unreachable!("the form is a wide value's"),
        }
    }

    /// # Safety
    /// `row` must be a row of the form's class.
    pub(super) unsafe fn write_row(&self, warp: u32, form: &Form, row: *mut u8, lanes: u32) {
        fn merge<T: Copy>(row: &mut [T; LANES], new: [T; LANES], lanes: u32) {
            *row = if lanes == u32::MAX {
                new
            } else {
                from_fn(|it| if lanes >> it & 1 != 0 { new[it] } else { row[it] })
            };
        }
        // SAFETY: the caller's promise.
        unsafe {
            match *form {
                Form::Pred { bits, .. } => {
                    *row.cast::<u32>() = *row.cast::<u32>() & !lanes | self.scalar(warp, bits) as u32 & lanes;
                }
                Form::Linear { .. } | Form::Words { .. } => merge(&mut *row.cast(), self.words(warp, form), lanes),
                Form::Based { .. } | Form::Wides(_) => merge(&mut *row.cast(), self.wides(warp, form), lanes),
            }
        }
    }

    /// Fills the homes of constants, and of what the engine has computed ahead.
    pub(super) fn preset(&mut self, engine: &mut dyn Engine) {
        for &var in &self.program.presets {
            let (data, is_per_warp) =
                (&self.program.vars[var.index()], self.program.homes[var.index()].is_some_and(|it| it.is_per_warp));
            for warp in 0..if is_per_warp { self.program.warps as u32 } else { 1 } {
                let bits = match data.origin {
                    Origin::Table(ref entries) => entries[warp as usize],
                    Origin::Hoisted { value, class, lane, is_uniform, .. } => {
                        // SAFETY: the engine vouches for the row, and the lanes are among its own.
                        unsafe { read_hoisted(engine.row(warp, value), class, data.kind, lane.into(), is_uniform) }
                    }
                    _ => unreachable!("nothing else is preset"),
                };
                let words = if data.kind == Kind::Vector { QUARTER } else { 2 };
                // SAFETY: the home has room for its kind.
                unsafe { self.home(warp, var).cast::<u32>().copy_from_nonoverlapping(bits.as_ptr(), words) };
            }
        }
    }
}

/// # Safety
/// `row` must be a row of that class, with as many lanes from `lane` on as are read.
unsafe fn read_hoisted(row: *const u8, class: Class, kind: Kind, lane: usize, is_uniform: bool) -> Bits {
    let words_per_lane = if class == Class::Wide { 2 } else { 1 };
    let words = if kind == Kind::Vector { QUARTER } else { words_per_lane };
    let mut bits = Bits::default();
    // SAFETY: the caller's promise.
    unsafe { row.cast::<u32>().add(lane * words_per_lane).copy_to_nonoverlapping(bits.as_mut_ptr(), words) };
    if class == Class::Pred && is_uniform {
        bits[0] = (bits[0] & 1).wrapping_neg();
    }
    bits
}
