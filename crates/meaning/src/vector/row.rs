//! Applies one operation to whole rows.

use warploom_ir::op::{Alu, IntOp};

use super::{LANES, Path, RowFn, Unit, per_path};
use crate::{evaluate_inline, logic};

/// How the values of one class lie in a row.
///
/// # Safety
/// Each function needs a pointer to such a row, and a host that has `U`.
pub trait Row {
    type Lane: Copy + Default;

    fn to_bits(lane: Self::Lane) -> u64;
    fn from_bits(bits: u64) -> Self::Lane;

    #[inline(always)]
    unsafe fn read<U: Unit>(row: *const u8) -> [Self::Lane; LANES] {
        // SAFETY: the caller's promise.
        unsafe { (*row.cast::<Aligned<Self::Lane>>()).0 }
    }

    #[inline(always)]
    unsafe fn write<U: Unit>(row: *mut u8, lanes: &[Self::Lane; LANES], mask: u32) {
        // SAFETY: the caller's promise.
        unsafe { U::merge(&mut (*row.cast::<Aligned<Self::Lane>>()).0, lanes, mask) }
    }
}

#[repr(C, align(64))]
pub struct Aligned<T>(pub [T; LANES]);

pub struct Pred;
pub struct Word;
pub struct Wide;
/// In place of an operand that the operation does not have.
pub struct Unused;

impl Row for Word {
    type Lane = u32;

    #[inline(always)]
    fn to_bits(lane: u32) -> u64 {
        lane.into()
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> u32 {
        bits as u32
    }
}

impl Row for Wide {
    type Lane = u64;

    #[inline(always)]
    fn to_bits(lane: u64) -> u64 {
        lane
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> u64 {
        bits
    }
}

impl Row for Pred {
    type Lane = u32;

    #[inline(always)]
    fn to_bits(lane: u32) -> u64 {
        (lane >> 31).into()
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> u32 {
        (bits as u32).wrapping_neg()
    }

    #[inline(always)]
    unsafe fn read<U: Unit>(row: *const u8) -> [u32; LANES] {
        // SAFETY: the caller's promise.
        unsafe { U::unpack(*row.cast()) }
    }

    #[inline(always)]
    unsafe fn write<U: Unit>(row: *mut u8, lanes: &[u32; LANES], mask: u32) {
        // SAFETY: the caller's promise.
        unsafe { write_predicates(row, U::pack(lanes), mask) }
    }
}

impl Row for Unused {
    type Lane = ();

    #[inline(always)]
    fn to_bits((): ()) -> u64 {
        0
    }

    #[inline(always)]
    fn from_bits(_: u64) {}

    #[inline(always)]
    unsafe fn read<U: Unit>(_: *const u8) -> [(); LANES] {
        [(); LANES]
    }
}

/// An operation that is known at compile time.
pub trait Known {
    const OP: &'static Alu;
}

/// The function for `K`, whose result and operands have these rows.
pub fn function<K: Known, Out: Row, A: Row, B: Row, C: Row>(path: Path) -> RowFn {
    per_path!(path, apply<K: Known, Out: Row, A: Row, B: Row, C: Row>(
        out: *mut u8, a: *const u8, b: *const u8, c: *const u8, mask: u32
    ))
}

#[inline(always)]
unsafe fn apply<U: Unit, K: Known, Out: Row, A: Row, B: Row, C: Row>(
    out: *mut u8,
    a: *const u8,
    b: *const u8,
    c: *const u8,
    mask: u32,
) {
    // SAFETY: see `RowFn`.
    let (a, b, c) = unsafe { (A::read::<U>(a), B::read::<U>(b), C::read::<U>(c)) };
    let mut results = [Out::Lane::default(); LANES];
    for lane in 0..LANES {
        results[lane] = Out::from_bits(one_lane::<K>(A::to_bits(a[lane]), B::to_bits(b[lane]), C::to_bits(c[lane])));
    }
    // SAFETY: see `RowFn`.
    unsafe { Out::write::<U>(out, &results, mask) }
}

#[inline(always)]
fn one_lane<K: Known>(a: u64, b: u64, c: u64) -> u64 {
    evaluate_inline(K::OP, a, b, c, 0)
}

/// An operation on predicates alone, which takes all lanes at once on any path.
pub unsafe fn predicates<K: Known>(out: *mut u8, a: *const u8, b: *const u8, c: *const u8, mask: u32) {
    // SAFETY: see `RowFn`.
    unsafe {
        let read = |row: *const u8| *row.cast::<u32>();
        let result = match *K::OP {
            Alu::Int(IntOp::Not, _) => !read(a),
            Alu::Int(op, _) => logic(op, read(a).into(), read(b).into()) as u32,
            Alu::Select(_) => read(a) & read(b) | !read(a) & read(c),
            _ => read(a),
        };
        write_predicates(out, result, mask);
    }
}

#[inline(always)]
unsafe fn write_predicates(row: *mut u8, bits: u32, mask: u32) {
    // SAFETY: the caller passes a `Pred` row.
    let row = unsafe { &mut *row.cast::<u32>() };
    *row = *row & !mask | bits & mask;
}
