//! Integer arithmetic.

use warploom_ir::op::{DotShape, IntOp};

use super::number::Integer;
use super::{bits, logic};

#[inline(always)]
pub fn evaluate<T: Integer>(op: IntOp, a_bits: u64, b_bits: u64, c_bits: u64, d_bits: u64) -> u64 {
    use IntOp::*;
    let (a, b, c) = (T::read(a_bits), T::read(b_bits), T::read(c_bits));
    let [a_word, b_word, c_word, d_word] = [a_bits as u32, b_bits as u32, c_bits as u32, d_bits as u32];
    let word = |value: u32| T::read(value.into());
    let carry = T::read(c_bits & 1);
    let result = match op {
        Add => a.wrapping_add(&b),
        Sub => a.wrapping_sub(&b),
        AddSaturate => a.saturating_add(b),
        SubSaturate => a.saturating_sub(b),
        AddWithCarry => a.wrapping_add(&b).wrapping_add(&carry),
        CarryOut => return carry_out(a.unsigned(), b.unsigned(), carry.unsigned()).into(),
        MulLow => a.wrapping_mul(&b),
        MulHigh => mul_high(a, b),
        MulWide => return mad_wide(a, b, 0),
        MadLow => a.wrapping_mul(&b).wrapping_add(&c),
        MadWide => return mad_wide(a, b, c_bits),
        Mul24Low => T::read(mul24::<T>(a_word, b_word)),
        Mul24High => T::read(mul24::<T>(a_word, b_word) >> 16),
        Div | Rem if b.is_zero() => !T::zero(),
        Div => quotient(a, b),
        Rem => a.wrapping_sub(&quotient(a, b).wrapping_mul(&b)),
        Abs => magnitude(a),
        Neg => a.wrapping_neg(),
        Min => a.min(b),
        Max => a.max(b),
        AbsDiffAdd => a.max(b).wrapping_sub(&a.min(b)).wrapping_add(&c),
        Dot { shape, b_signed } => word(dot(shape, T::SIGNED, b_signed, a_word, b_word).wrapping_add(c_word)),
        And | Or | Xor | Not => T::read(logic(op, a_bits, b_bits)),
        Logic3(table) => word(bits::logic3(table, a_word, b_word, c_word)),
        ShiftLeft => bits::shift_left(a, b_word),
        ShiftRight => bits::shift_right(a, b_word),
        Funnel { left, wrap } => word(bits::funnel(left, a_word, b_word, bits::count(c_word, wrap))),
        CountOnes => return a.count_ones().into(),
        LeadingZeros => return a.leading_zeros().into(),
        FindHighest { shift_amount } => return bits::find_highest(a, shift_amount).into(),
        FindNthSet => word(bits::find_nth_set(a_word, b_word, c_word as i32)),
        ReverseBits => a.reverse_bits(),
        ExtractBits => bits::extract(a, b_word, c_word),
        InsertBits => bits::insert(a, b, c_word, d_word),
        BitMask { wrap } => bits::insert(!T::zero(), T::zero(), bits::count(a_word, wrap), bits::count(b_word, wrap)),
        Extend { wrap } => bits::extract(a, 0, bits::count(b_word, wrap)),
        Permute(mode) => word(bits::permute(mode, a_word, b_word, c_word)),
    };
    result.write()
}

#[inline(always)]
fn carry_out<T: Integer>(a: T, b: T, carry: T) -> bool {
    let sum = a.wrapping_add(&b);
    (sum < a) | (sum.wrapping_add(&carry) < sum)
}

#[inline(always)]
fn mul_high<T: Integer>(a: T, b: T) -> T {
    if T::BITS == 64 {
        T::read((a.exact().wrapping_mul(b.exact()) >> 64) as u64)
    } else {
        T::read(a.extended().wrapping_mul(b.extended()) >> T::BITS)
    }
}

#[inline(always)]
fn mad_wide<T: Integer>(a: T, b: T, c: u64) -> u64 {
    let sum = a.extended().wrapping_mul(b.extended()).wrapping_add(c);
    if T::BITS == 32 { sum } else { sum & 0xffff_ffff }
}

#[inline(always)]
fn mul24<T: Integer>(a: u32, b: u32) -> u64 {
    (bits::part(a, 0, 24, T::SIGNED) * bits::part(b, 0, 24, T::SIGNED)) as u64
}

#[inline(always)]
fn magnitude<T: Integer>(a: T) -> T {
    if a < T::zero() { a.wrapping_neg() } else { a }
}

#[inline(always)]
fn quotient<T: Integer>(a: T, b: T) -> T {
    let (dividend, divisor) = (magnitude(a).unsigned(), magnitude(b).unsigned().max(Integer::read(1)));
    let size: T::Unsigned = if T::BITS == 64 {
        dividend / divisor
    } else {
        // Vector units divide only floats. With 53 bits, the quotient never rounds up to the next whole number.
        // SAFETY: the divisor is at least 1, so the quotient is at most the dividend.
        unsafe { Integer::truncate(dividend.nearest_f64() / divisor.nearest_f64()) }
    };
    if (a ^ b) < T::zero() { size.cast::<T>().wrapping_neg() } else { size.cast() }
}

#[inline(always)]
fn dot(shape: DotShape, a_signed: bool, b_signed: bool, a: u32, b: u32) -> u32 {
    let term = |a_index: u32, a_width: u32, b_index: u32| {
        (bits::part(a, a_index, a_width, a_signed) as u32).wrapping_mul(bits::part(b, b_index, 8, b_signed) as u32)
    };
    match shape {
        DotShape::Four => {
            term(0, 8, 0).wrapping_add(term(1, 8, 1)).wrapping_add(term(2, 8, 2)).wrapping_add(term(3, 8, 3))
        }
        DotShape::TwoLow => term(0, 16, 0).wrapping_add(term(1, 16, 1)),
        DotShape::TwoHigh => term(0, 16, 2).wrapping_add(term(1, 16, 3)),
    }
}
