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

fn scalar(video: Video, a: i64, b: i64, c: u32, result: Part) -> u32 {
    if let VideoOp::Mad { negate_product, negate_c, plus_one, shift } = video.op {
        let signed = video.a_signed | video.b_signed | negate_product | negate_c;
        let negated = |value: i128, negate: bool| if negate { -value } else { value };
        let product = negated(i128::from(a) * i128::from(b), negate_product);
        let sum = (product + negated(part(c, 0, 32, signed).into(), negate_c) + i128::from(plus_one)) >> (shift & 31);
        return if video.saturate { saturate(sum, 32, signed) } else { sum } as u32;
    }
    let (index, width) = place(result);
    let exact = operate(video.op, a, b);
    let value = if video.saturate { saturate(exact, width, video.result_signed) } else { exact };
    let other = i128::from(part(c, 0, 32, video.result_signed));
    match video.secondary {
        Some(VideoSecondary::Add) => (value + other) as u32,
        Some(VideoSecondary::Min) => value.min(other) as u32,
        Some(VideoSecondary::Max) => value.max(other) as u32,
        None => insert(value as u32, c, index * width, width),
    }
}

fn operate(op: VideoOp, a: i64, b: i64) -> i128 {
    let (a, b) = (i128::from(a), i128::from(b));
    match op {
        VideoOp::Add => a + b,
        VideoOp::Sub => a - b,
        VideoOp::Average => (a + b + i128::from(a + b >= 0)) >> 1,
        VideoOp::AbsDiff => (a - b).abs(),
        VideoOp::Min => a.min(b),
        VideoOp::Max => a.max(b),
        VideoOp::ShiftLeft { wrap } => a << count(b as u32, wrap),
        VideoOp::ShiftRight { wrap } => a >> count(b as u32, wrap),
        VideoOp::Set(test) => holds(test, a, b).into(),
        VideoOp::Mad { .. } => a * b,
    }
}

fn saturate(value: i128, width: u32, signed: bool) -> i128 {
    let lowest = if signed { -1 << (width - 1) } else { 0 };
    value.clamp(lowest, lowest + (1 << width) - 1)
}
