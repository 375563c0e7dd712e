//! Arithmetic on the bytes and half-words of words.

use warploom_ir::op::{Part, Video, VideoOp, VideoSecondary, VideoShape};

use super::bits::{count, insert, part};
use super::compare::holds;

pub fn evaluate(video: Video, a: u32, b: u32, c: u32) -> u32 {
    match video.shape {
        VideoShape::Scalar { a: a_part, b: b_part, result } => {
            scalar(video, select(a, a_part, video.a_signed), select(b, b_part, video.b_signed), c, result)
        }
        VideoShape::Packed { lanes, a: a_picks, b: b_picks, mask } => {
            let (lanes, width) = if lanes == 2 { (2, 16) } else { (4, 8) };
            let pick =
                |index: u8, signed| part(if index < lanes { a } else { b }, (index % lanes).into(), width, signed);
            (0..usize::from(lanes)).filter(|lane| mask >> lane & 1 != 0).fold(c, |merged, lane| {
                let exact = operate(video.op, pick(a_picks[lane], video.a_signed), pick(b_picks[lane], video.b_signed));
                let value = if video.saturate { saturate(exact, width, video.result_signed) } else { exact } as u32;
                match video.secondary {
                    Some(_) => merged.wrapping_add(value),
                    None => insert(value, merged, lane as u32 * width, width),
                }
            })
        }
    }
}

/// The index and the width.
fn place(part: Part) -> (u32, u32) {
    match part {
        Part::Whole => (0, 32),
        Part::Half(index) => (index.into(), 16),
        Part::Byte(index) => (index.into(), 8),
    }
}

fn select(word: u32, which: Part, signed: bool) -> i64 {
    let (index, width) = place(which);
    part(word, index, width, signed)
}

/// The chip has no scalar video instructions, and what `ptxas` makes of them departs from the manual in the ways noted.
/// Programs get `ptxas`'s results, so those are the ones here.
fn scalar(video: Video, a: i64, b: i64, c: u32, result: Part) -> u32 {
    use VideoOp::*;
    if let Mad { negate_product, negate_c, plus_one, shift } = video.op {
        // The operands count as signed words whatever their types.
        let signed = video.a_signed | video.b_signed | negate_product | negate_c;
        let word = |bits: i64, negate: bool| i64::from(bits as i32) * if negate { -1 } else { 1 };
        let sum = word(a, negate_product) * word(b, false) + word(c.into(), negate_c) + i64::from(plus_one);
        let scaled = if signed { sum >> (shift & 31) } else { (sum as u64 >> (shift & 31)) as i64 };
        return if video.saturate { saturate(scaled, 32, signed) } else { scaled } as u32;
    }
    let (index, width) = place(result);
    let signed = if matches!(video.op, Set(_)) { video.a_signed } else { video.result_signed };
    let exact = operate(video.op, a, b);
    let value = match video.op {
        _ if !video.saturate => exact,
        // A shift keeps 34 bits, and saturates to a word even if less is stored.
        ShiftLeft { .. } | ShiftRight { .. } => (saturate(exact << 30 >> 30, 32, signed) as i32).into(),
        // A negative number saturates to the top of a byte or half-word, and nothing does to that of an unsigned word.
        _ if width < 32 => saturate(if exact < 0 { i64::MAX } else { exact }, width, signed),
        _ if signed => saturate(exact, 32, true),
        _ => exact.max(0),
    };
    // Sums are compared as signed words.
    let value = if matches!(video.op, Add | Sub) { (value as i32).into() } else { value };
    let other = part(c, 0, 32, signed);
    let less = if signed { value < other } else { (value as u64) < other as u64 };
    match video.secondary {
        Some(VideoSecondary::Add) => c.wrapping_add(value as u32),
        Some(wanted) if less == (wanted == VideoSecondary::Min) => value as u32,
        Some(_) => c,
        // The upper half-word is taken from the upper half of the result.
        None if result == Part::Half(1) => insert(value as u32 >> 16, c, 16, 16),
        None => insert(value as u32, c, index * width, width),
    }
}

fn operate(op: VideoOp, a: i64, b: i64) -> i64 {
    match op {
        VideoOp::Add => a + b,
        VideoOp::Sub => a - b,
        VideoOp::Average => (a + b + i64::from(a + b >= 0)) >> 1,
        VideoOp::AbsDiff => (a - b).abs(),
        VideoOp::Min => a.min(b),
        VideoOp::Max => a.max(b),
        VideoOp::ShiftLeft { wrap } => a << count(b as u32, wrap),
        VideoOp::ShiftRight { wrap } => a >> count(b as u32, wrap),
        VideoOp::Set(test) => holds(test, a, b).into(),
        VideoOp::Mad { .. } => a.wrapping_mul(b),
    }
}

fn saturate(value: i64, width: u32, signed: bool) -> i64 {
    let lowest = if signed { -1 << (width - 1) } else { 0 };
    value.clamp(lowest, lowest + (1 << width) - 1)
}
