//! Conversions between address spaces, and the stack.

use warploom_ir::op::{AddressOp, Op, StackOp};
use warploom_ir::{Class, Space, Value};

use super::{ADDRESSES, Instruction, Translator};
use crate::source::{Result, invalid};
use crate::syntax::{Operand, Ty};
use crate::translate::address::{ANY_SPACE, SHARED};

const DEFAULT_STACK_ALIGNMENT: u64 = 8;
const MAX_STACK_ALIGNMENT: u64 = 1 << 23;

/// A register, or a variable's address, with the space that the value is really in.
fn source<'a>(t: &mut Translator<'a>, operand: &Operand<'a>, ty: Ty, space: Space) -> Result<(Value, Space)> {
    match t.named(operand, Some(ty.class()))? {
        Some(named) if space == Space::Generic || !named.lies_in(space) => {
            invalid(operand.at, "the variable is not in the instruction's state space")
        }
        Some(named) => Ok((t.displace(named.address.base, named.address.offset), named.address.space)),
        None => Ok((t.read(operand, ty)?, space)),
    }
}

/// Outside a named space, an address has 64 bits.
fn address_type(i: &mut Instruction, space: Space) -> Result<Ty> {
    i.ty(&[if space == Space::Generic { &[Ty::U64] } else { ADDRESSES }])
}

pub fn convert<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let (to_space, space, ty) = (i.flag("to"), i.choose(ANY_SPACE)?, address_type(i, Space::Generic)?);
    let [destination, operand] = i.operands()?;
    let (op, address) = match source(t, operand, ty, if to_space { Space::Generic } else { space })? {
        (address, Space::Generic) => (AddressOp::FromGeneric(space), address),
        (address, own) => (AddressOp::ToGeneric(own), address),
    };
    let converted = t.value(Op::Address(op), &[address], ty.class());
    t.write(destination, ty, converted)
}

pub fn is_in<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let space = i.choose(ANY_SPACE)?;
    let (destination, args) = t.sources(i, &[Ty::U64])?;
    let holds = t.value(Op::Address(AddressOp::IsIn(space)), &args, Class::Pred);
    t.write(destination, Ty::Pred, holds)
}

pub fn map_to_block<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let space = i.pick(&SHARED[2..]).unwrap_or(Space::Generic);
    let (ty, [destination, address, rank]) = (address_type(i, space)?, i.operands()?);
    let args = [source(t, address, ty, space)?.0, t.read(rank, Ty::U32)?];
    let mapped = t.value(Op::Address(AddressOp::MapToBlock(space)), &args, ty.class());
    t.write(destination, ty, mapped)
}

pub fn block_rank<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let space = i.pick(&SHARED[2..]).unwrap_or(Space::Generic);
    let (ty, [destination, address]) = (address_type(i, space)?, i.operands()?);
    let (address, _) = source(t, address, ty, space)?;
    let rank = t.value(Op::Address(AddressOp::BlockRank(space)), &[address], Class::Word);
    t.write(destination, Ty::U32, rank)
}

/// `alloca`, `stacksave` and `stackrestore`.
pub fn stack<'a>(t: &mut Translator<'a>, i: &mut Instruction<'a>) -> Result<()> {
    let ty = i.ty(&[ADDRESSES])?;
    if i.opcode() == "alloca" {
        let ([destination, size], align) = i.operands_and_optional()?;
        let align = align.map_or(Ok(DEFAULT_STACK_ALIGNMENT), |align| t.immediate(align, MAX_STACK_ALIGNMENT))?;
        if !align.is_power_of_two() {
            return i.invalid("needs an alignment that is a power of two");
        }
        let (op, size) = (StackOp::Allocate { align: align.max(DEFAULT_STACK_ALIGNMENT) as u32 }, t.read(size, ty)?);
        let address = t.value(Op::Stack(op), &[size], ty.class());
        return t.write(destination, ty, address);
    }
    let [register] = i.operands()?;
    if i.opcode() == "stacksave" {
        let mark = t.value(Op::Stack(StackOp::Save), &[], ty.class());
        return t.write(register, ty, mark);
    }
    t.read(register, ty).map(|mark| t.effect(Op::Stack(StackOp::Restore), &[mark]))
}
