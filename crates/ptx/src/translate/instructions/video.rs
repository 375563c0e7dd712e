//! The video instructions: arithmetic on bytes and half-words.

use warploom_ir::op::{Alu, Part, Video, VideoOp, VideoSecondary, VideoShape};

use super::bits::WRAPS;
use super::compare::ORDERS;
use super::{Instruction, Translator, WORD_INTEGERS};
use crate::source::{Result, invalid};
use crate::syntax::{Form, Operand, Reference, Ty};

const WHOLE: VideoShape = VideoShape::Scalar { a: Part::Whole, b: Part::Whole, result: Part::Whole };
const SECONDARIES: &[(&str, VideoSecondary)] =
    &[("add", VideoSecondary::Add), ("min", VideoSecondary::Min), ("max", VideoSecondary::Max)];

/// An operand, with its selector and its sign taken off.
struct Selected<'a> {
    bare: Operand<'a>,
    selector: Option<&'a str>,
    minus: bool,
}

impl<'a> Selected<'a> {
    fn new(operand: &Operand<'a>, may_negate: bool) -> Self {
        let Form::Name(reference) = operand.form else {
            return Self { bare: operand.clone(), selector: None, minus: false };
        };
        // Lanes of a vector register have one letter, and parts of a word have more.
        let (lane, selector) =
            (reference.selector.filter(|s| s.len() == 1), reference.selector.filter(|s| s.len() > 1));
        let bare = Reference { selector: lane, minus: reference.minus && !may_negate, ..reference };
        Self { bare: Operand { at: operand.at, form: Form::Name(bare) }, selector, minus: reference.minus }
    }

    /// The selector's digits after `letter`, the last first. Each is below `limit`.
    fn digits(&self, letter: char, limit: u32) -> Option<Vec<u8>> {
        let digits = self.selector?.strip_prefix(letter)?.chars().rev();
        digits.map(|digit| digit.to_digit(limit).map(|digit| digit as u8)).collect()
    }

    fn bad<T>(&self) -> Result<T> {
        invalid(self.bare.at, format!("`.{}` does not select a part here", self.selector.unwrap_or_default()))
    }

    fn part(&self) -> Result<Part> {
        match (self.selector, self.digits('b', 4).as_deref(), self.digits('h', 2).as_deref()) {
            (None, ..) => Ok(Part::Whole),
            (_, Some(&[byte]), _) => Ok(Part::Byte(byte)),
            (_, _, Some(&[half])) => Ok(Part::Half(half)),
            _ => self.bad(),
        }
    }

    /// Which part each lane takes. By default they are in order from `first`.
    fn lane_sources(&self, lanes: u8, first: u8) -> Result<[u8; 4]> {
        let mut sources = [0, 1, 2, 3].map(|lane| if lane < lanes { first + lane } else { 0 });
        match self.digits(lane_letter(lanes), 2 * u32::from(lanes)) {
            Some(digits) if digits.len() == lanes.into() => sources[..digits.len()].copy_from_slice(&digits),
            _ if self.selector.is_some() => return self.bad(),
            _ => {}
        }
        Ok(sources)
    }

    fn lane_mask(&self, lanes: u8) -> Result<u8> {
        match self.digits(lane_letter(lanes), lanes.into()) {
            Some(digits) if digits.is_sorted_by(|a, b| a < b) => Ok(digits.iter().map(|lane| 1 << lane).sum()),
            _ if self.selector.is_some() => self.bad(),
            _ => Ok((1 << lanes) - 1),
        }
    }
}

fn lane_letter(lanes: u8) -> char {
    if lanes == 2 { 'h' } else { 'b' }
}

/// Takes the modifiers that all share. The shape is left whole.
fn common(i: &mut Instruction, op: VideoOp) -> Result<Video> {
    let compares = matches!(op, VideoOp::Set(_));
    let shifts = matches!(op, VideoOp::ShiftLeft { .. } | VideoOp::ShiftRight { .. });
    Ok(Video {
        op,
        shape: WHOLE,
        result_signed: !compares && i.ty(&[WORD_INTEGERS])?.is_signed(),
        a_signed: i.ty(&[WORD_INTEGERS])?.is_signed(),
        b_signed: i.ty(&[if shifts { &[Ty::U32] } else { WORD_INTEGERS }])?.is_signed(),
        saturate: !compares && i.flag("sat"),
        secondary: None,
    })
}

fn operation(i: &mut Instruction) -> Result<VideoOp> {
    Ok(match i.opcode().trim_end_matches(['2', '4']) {
        "vadd" => VideoOp::Add,
        "vsub" => VideoOp::Sub,
        "vavrg" => VideoOp::Average,
        "vabsdiff" => VideoOp::AbsDiff,
        "vmin" => VideoOp::Min,
        "vmax" => VideoOp::Max,
        "vshl" => VideoOp::ShiftLeft { wrap: i.choose(WRAPS)? },
        "vshr" => VideoOp::ShiftRight { wrap: i.choose(WRAPS)? },
        _ => VideoOp::Set(i.choose(ORDERS)?),
    })
}

fn emit<'a>(t: &mut Translator<'a>, video: Video, [d, a, b]: [Selected<'a>; 3], c: Option<&Operand<'a>>) -> Result<()> {
    let ([a, b], unused) = (t.read_each([&a.bare, &b.bare], Ty::U32)?, t.word(0));
    let c = c.map_or(Ok(unused), |c| t.read(c, Ty::U32))?;
    let value = t.builder.alu(Alu::Video(video), &[a, b, c]);
    t.write(&d.bare, Ty::U32, value)
}

pub fn scalar<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let op = operation(i)?;
    let (video, (operands, c)) = (common(i, op)?, i.operands_and_optional::<3>()?);
    let operands = operands.each_ref().map(|operand| Selected::new(operand, false));
    let (result, a, b) = (operands[0].part()?, operands[1].part()?, operands[2].part()?);
    let secondary = if result == Part::Whole { i.pick(SECONDARIES) } else { None };
    let count = 3 + usize::from(secondary.is_some() || result != Part::Whole);
    i.counted_operands(count, count)?;
    emit(t, Video { shape: VideoShape::Scalar { a, b, result }, secondary, ..video }, operands, c)
}

pub fn multiply_add<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (plus_one, shift) = (i.flag("po"), i.pick(&[("shr7", 7), ("shr15", 15)]).unwrap_or(0));
    let [d, a, b, c] = i.operands()?;
    let (d, [a, b, c]) = (Selected::new(d, false), [a, b, c].map(|operand| Selected::new(operand, !plus_one)));
    if let Some(whole) = [&d, &c].into_iter().find(|operand| operand.selector.is_some()) {
        return whole.bad();
    }
    let (negate_product, negate_c) = (a.minus != b.minus, c.minus);
    if negate_product && negate_c {
        return i.invalid("can negate the product or the addend, but not both");
    }
    let video = common(i, VideoOp::Mad { negate_product, negate_c, plus_one, shift })?;
    let shape = VideoShape::Scalar { a: a.part()?, b: b.part()?, result: Part::Whole };
    emit(t, Video { shape, ..video }, [d, a, b], Some(&c.bare))
}

pub fn packed<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (lanes, op) = (if i.opcode().ends_with('2') { 2 } else { 4 }, operation(i)?);
    let (video, [d, a, b, c]) = (common(i, op)?, i.operands()?);
    let secondary = if video.saturate { None } else { i.pick(&SECONDARIES[..1]) };
    let [d, a, b] = [d, a, b].map(|operand| Selected::new(operand, false));
    let shape = VideoShape::Packed {
        lanes,
        a: a.lane_sources(lanes, 0)?,
        b: b.lane_sources(lanes, lanes)?,
        mask: d.lane_mask(lanes)?,
    };
    emit(t, Video { shape, secondary, ..video }, [d, a, b], Some(c))
}
