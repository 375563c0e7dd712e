//! Integers of any width. One that is narrower than a word may have anything in its upper bits.

use warploom_ir::op::{Alu, Comparison, IntOp};
use warploom_ir::{Class, Type, Value};

use super::Emitter;

pub fn unsigned(bits: u32) -> Type {
    match bits {
        8 => Type::U8,
        16 => Type::U16,
        64 => Type::U64,
        _ => Type::U32,
    }
}

pub fn signed(ty: Type) -> Type {
    match ty {
        Type::U8 => Type::S8,
        Type::U16 => Type::S16,
        Type::U32 => Type::S32,
        Type::U64 => Type::S64,
        other => other,
    }
}

/// The type of the same signedness that arithmetic on it is done in.
fn widened(ty: Type) -> Type {
    match ty {
        Type::U8 | Type::U16 => Type::U32,
        Type::S8 | Type::S16 => Type::S32,
        other => other,
    }
}

impl Emitter {
    /// Fills the upper bits.
    pub fn extend(&self, ty: Type, value: Value) -> Value {
        self.convert(widened(ty), ty, value)
    }

    pub fn resize(&self, to: Type, from: Type, value: Value) -> Value {
        let value = if to.bits() > from.bits() { self.extend(from, value) } else { value };
        match (to.class(), from.class()) {
            (Class::Wide, Class::Word) if from.is_signed_integer() => self.convert(Type::S64, Type::S32, value),
            (Class::Wide, Class::Word) => self.convert(Type::U64, Type::U32, value),
            (Class::Word, Class::Wide) => self.convert(Type::U32, Type::U64, value),
            _ => value,
        }
    }

    /// An operation whose operands all have the type, but for a shift's amount.
    pub fn integer(&self, op: IntOp, ty: Type, args: &[Value]) -> Value {
        use IntOp::*;
        let (wide, spare) = (widened(ty), u64::from(widened(ty).bits() - ty.bits()));
        if spare == 0 || matches!(op, Add | Sub | MulLow | MadLow | Neg | And | Or | Xor | Not | ShiftLeft) {
            return self.int(op, wide, args);
        }
        let args = Vec::from_iter(args.iter().map(|&arg| self.extend(ty, arg)));
        let clamped = |op| {
            let exact = self.int(op, Type::S32, &args);
            let span = 1i64 << (ty.bits() - u32::from(ty.is_signed_integer()));
            let lowest = if ty.is_signed_integer() { -span } else { 0 };
            self.int_by(Max, Type::S32, self.int_by(Min, Type::S32, exact, span as u64 - 1), lowest as u64)
        };
        match op {
            MulHigh => self.int_by(ShiftRight, wide, self.int(MulLow, wide, &args), ty.bits().into()),
            ReverseBits => self.int_by(ShiftRight, Type::U32, self.int(op, Type::U32, &args), spare),
            LeadingZeros => self.int_by(Sub, Type::U32, self.int(op, Type::U32, &args), spare),
            AddSaturate => clamped(Add),
            SubSaturate => clamped(Sub),
            _ => self.int(op, wide, &args),
        }
    }

    pub fn clamp(&self, ty: Type, value: Value, low: Value, high: Value) -> Value {
        self.integer(IntOp::Min, ty, &[self.integer(IntOp::Max, ty, &[value, low]), high])
    }

    pub fn compare_integers(&self, test: Comparison, ty: Type, a: Value, b: Value) -> Value {
        self.compare(test, widened(ty), self.extend(ty, a), self.extend(ty, b))
    }

    /// The same bits in pieces of another size, the first lowest. The last may be short of bits.
    pub fn regroup(&self, values: &[Value], from: u32, to: u32) -> Vec<Value> {
        match (from, to) {
            _ if from == to => values.to_vec(),
            (64, _) => {
                let halves =
                    values.iter().flat_map(|&it| [self.convert(Type::U32, Type::U64, it), self.alu(Alu::High, &[it])]);
                self.regroup(&Vec::from_iter(halves), 32, to)
            }
            (_, 64) => {
                let join =
                    |pair: &[Value]| self.alu(Alu::Join, &[pair[0], pair.get(1).copied().unwrap_or(self.word(0))]);
                self.regroup(values, from, 32).chunks(2).map(join).collect()
            }
            _ if from > to => {
                let piece = |value, shift: u32| self.int_by(IntOp::ShiftRight, Type::U32, value, shift.into());
                let pieces =
                    |&value| (0..from / to).map(move |place| if place == 0 { value } else { piece(value, place * to) });
                values.iter().flat_map(pieces).collect()
            }
            _ => {
                let insert = |whole, (place, &piece): (u32, &Value)| {
                    self.int(IntOp::InsertBits, Type::U32, &[piece, whole, self.word(place * from), self.word(from)])
                };
                values
                    .chunks((to / from) as usize)
                    .map(|pieces| (1..).zip(&pieces[1..]).fold(pieces[0], insert))
                    .collect()
            }
        }
    }
}
