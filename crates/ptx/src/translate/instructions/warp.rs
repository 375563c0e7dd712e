//! Exchanges within a warp.

use warploom_ir::op::{Collective, Op, Reduction, ShuffleMode, Special, VoteMode};
use warploom_ir::{Class, Values};

use super::{Instruction, LONG_BITS, Translator, WORD_INTEGERS};
use crate::source::{Result, invalid};
use crate::syntax::{Operand, Ty};

/// The two fields of a shuffle's last operand.
const SHUFFLE_CONTROL_BITS: u64 = 0x1f1f;

/// The destination, and the arguments with the members first. Without `.sync`, those are the lanes that run together.
fn arguments<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>, types: &[Ty]) -> Result<(&'a Operand<'a>, Values)> {
    let has_members = match i.opcode() {
        "shfl" | "vote" => i.flag("sync"),
        _ => i.require("sync").map(|()| true)?,
    };
    let (destination, mut args) = t.sources(i, &[types, &[Ty::U32][..has_members.into()]].concat())?;
    if !has_members {
        args.push(t.value(Op::Special(Special::ActiveLanes), &[], Class::Word));
    }
    args.rotate_right(1);
    Ok((destination, args))
}

/// For an operation that gives a word and a predicate, as `d|p`.
fn word_and_predicate<'a>(
    t: &mut Translator<'a>,
    op: Collective,
    destination: &Operand<'a>,
    args: &Values,
) -> Result<()> {
    let results = t.builder.emit(Op::Collective(op), args, &[Class::Word, Class::Pred]);
    let (word, predicate) = destination.sides();
    t.write_optional(Some(word), Ty::B32, results[0])?;
    t.write_optional(predicate, Ty::Pred, results[1])
}

/// For an operation with one result.
fn exchange<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>, op: Collective, source: Ty, result: Ty) -> Result<()> {
    let (destination, args) = arguments(t, i, &[source])?;
    let value = t.value(Op::Collective(op), &args, result.class());
    t.write(destination, result, value)
}

pub fn shuffle<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    use ShuffleMode::*;
    let mode = i.choose(&[("up", Up), ("down", Down), ("bfly", Butterfly), ("idx", Index)])?;
    let ty = i.ty(&[&[Ty::B32]])?;
    let (destination, mut args) = arguments(t, i, &[ty; 3])?;
    if let Some(control) = t.builder.as_constant(args[3]) {
        args[3] = t.builder.constant(Class::Word, control & SHUFFLE_CONTROL_BITS);
    }
    word_and_predicate(t, Collective::Shuffle(mode), destination, &args)
}

pub fn vote<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let op = i.choose(&[
        ("all", Collective::Vote(VoteMode::All)),
        ("any", Collective::Vote(VoteMode::Any)),
        ("uni", Collective::Vote(VoteMode::Uniform)),
        ("ballot", Collective::Ballot),
    ])?;
    let result = i.ty(&[&[if op == Collective::Ballot { Ty::B32 } else { Ty::Pred }]])?;
    exchange(t, i, op, Ty::Pred, result)
}

pub fn matching<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (op, ty) = (i.choose(&[("any", Collective::MatchAny), ("all", Collective::MatchAll)])?, i.ty(&[LONG_BITS])?);
    if op == Collective::MatchAny {
        return exchange(t, i, op, ty, Ty::B32);
    }
    let (destination, args) = arguments(t, i, &[ty])?;
    word_and_predicate(t, op, destination, &args)
}

pub fn reduce<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    use Reduction::*;
    let how = i.choose(&[("add", Add), ("min", Min), ("max", Max), ("and", And), ("or", Or), ("xor", Xor)])?;
    if matches!(how, Min | Max) && i.is_float() {
        return i.unsupported();
    }
    let ty = i.ty(&[if matches!(how, Add | Min | Max) { WORD_INTEGERS } else { &[Ty::B32] }])?;
    exchange(t, i, Collective::Reduce(how, ty.ir()), ty, ty)
}

pub fn elect<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (destination, args) = arguments(t, i, &[])?;
    if destination.sides().1.is_none() {
        return invalid(destination.at, "expected the leader's lane and a predicate, as `d|p`");
    }
    word_and_predicate(t, Collective::Elect, destination, &args)
}

pub fn active_mask<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (ty, [destination]) = (i.ty(&[&[Ty::B32]])?, i.operands()?);
    let lanes = t.value(Op::Special(Special::ActiveLanes), &[], Class::Word);
    t.write(destination, ty, lanes)
}
