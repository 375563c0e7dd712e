//! Shifts, bit fields and byte shuffles.

use warploom_ir::op::PermuteMode;

use super::number::Integer;

/// Part `index` of a word that is cut into parts of `width` bits.
#[inline(always)]
pub fn part(word: u32, index: u32, width: u32, signed: bool) -> i64 {
    let top = word.wrapping_shr(index.wrapping_mul(width)) << (32 - width);
    if signed { (top as i32 >> (32 - width)).into() } else { (top >> (32 - width)).into() }
}

/// A number of bits within a word, which either wraps or is clamped.
#[inline(always)]
pub fn count(amount: u32, wrap: bool) -> u32 {
    if wrap { amount & 31 } else { amount.min(32) }
}

#[inline(always)]
pub fn shift_left<T: Integer>(a: T, amount: u32) -> T {
    if amount < T::BITS { a << amount as usize } else { T::zero() }
}

#[inline(always)]
pub fn shift_right<T: Integer>(a: T, amount: u32) -> T {
    if T::SIGNED {
        a >> amount.min(T::BITS - 1) as usize
    } else if amount < T::BITS {
        a >> amount as usize
    } else {
        T::zero()
    }
}

#[inline(always)]
pub fn funnel(left: bool, low: u32, high: u32, amount: u32) -> u32 {
    let rest = 32u32.wrapping_sub(amount);
    let (up, down) = if left { (amount, rest) } else { (rest, amount) };
    shift_left(high, up) | shift_right(low, down)
}

#[inline(always)]
pub fn logic3(table: u8, a: u32, b: u32, c: u32) -> u32 {
    let entry = |index: u32| 0u32.wrapping_sub(u32::from(table) >> index & 1);
    let choose = |by: u32, set: u32, clear: u32| by & set | !by & clear;
    let by_c = |index: u32| choose(c, entry(index + 1), entry(index));
    choose(a, choose(b, by_c(6), by_c(4)), choose(b, by_c(2), by_c(0)))
}

#[inline(always)]
pub fn find_highest<T: Integer>(a: T, shift_amount: bool) -> u32 {
    let zeros = if a < T::zero() { !a } else { a }.leading_zeros();
    match (zeros == T::BITS, shift_amount) {
        (true, _) => u32::MAX,
        (false, true) => zeros,
        (false, false) => T::BITS - 1 - zeros,
    }
}

pub fn find_nth_set(mask: u32, base: u32, offset: i32) -> u32 {
    let is_set = |position: &u32| shift_right(mask, *position) & 1 != 0;
    let skipped = offset.unsigned_abs().saturating_sub(1) as usize;
    let found = match offset {
        _ if base >= 32 => None,
        0 => Some(base).filter(is_set),
        1.. => (base..32).filter(is_set).nth(skipped),
        _ => (0..=base).rev().filter(is_set).nth(skipped),
    };
    found.unwrap_or(u32::MAX)
}

/// A field's position or length. The manual takes the low byte of each, but the 64-bit forms use all of it.
#[inline(always)]
fn field_operand<T: Integer>(operand: u32) -> u32 {
    if T::BITS == 64 { operand } else { operand & 0xff }.min(T::BITS)
}

#[inline(always)]
pub fn extract<T: Integer>(a: T, position: u32, length: u32) -> T {
    let spare = T::BITS - field_operand::<T>(length);
    shift_right(shift_left(shift_right(a, field_operand::<T>(position)), spare), spare)
}

#[inline(always)]
pub fn insert<T: Integer>(field: T, into: T, position: u32, length: u32) -> T {
    let position = field_operand::<T>(position);
    let mask = shift_left(!shift_left(!T::zero(), field_operand::<T>(length)), position);
    into & !mask | shift_left(field, position) & mask
}

#[inline(always)]
pub fn permute(mode: PermuteMode, a: u32, b: u32, selector: u32) -> u32 {
    let start = selector & 3;
    let nibbles = match mode {
        PermuteMode::Nibbles => selector,
        PermuteMode::Forward4 => [0x3210, 0x4321, 0x5432, 0x6543][start as usize],
        PermuteMode::Backward4 => [0x5670, 0x6701, 0x7012, 0x0123][start as usize],
        PermuteMode::Replicate8 => start * 0x1111,
        PermuteMode::EdgeClampLeft => [0x3210, 0x3211, 0x3222, 0x3333][start as usize],
        PermuteMode::EdgeClampRight => [0x0000, 0x1110, 0x2210, 0x3210][start as usize],
        PermuteMode::Replicate16 => [0x1010, 0x3232][start as usize & 1],
    };
    picked_byte(a, b, nibbles)
        | picked_byte(a, b, nibbles >> 4) << 8
        | picked_byte(a, b, nibbles >> 8) << 16
        | picked_byte(a, b, nibbles >> 12) << 24
}

#[inline(always)]
fn picked_byte(a: u32, b: u32, nibble: u32) -> u32 {
    let byte = if nibble & 4 == 0 { a } else { b } >> ((nibble & 3) << 3);
    (if nibble & 8 == 0 { byte } else { ((byte << 24) as i32 >> 31) as u32 }) & 0xff
}
