//! Arithmetic on vectors, and moves between them and scalars.

use super::encode::*;
use super::*;
use crate::low::Width::{Wide, Word};
use crate::low::{Int, Vector, Width};

/// An instruction whose last register operand may be in memory.
macro_rules! avx {
    ($emitter:expr; $name:ident $($register:expr),+; $last:expr $(; $($rest:tt)+)?) => {
        match $last {
            Source::Register(last) => asm!($emitter; $name $(Ry($register),)+ Ry(last) $(, $($rest)+)?),
            Source::Memory(base, offset) => asm!($emitter; $name $(Ry($register),)+ [Rq(base) + offset] $(, $($rest)+)?),
        }
    };
}

impl Emitter<'_> {
    pub(super) fn vector(&mut self, inst: &Inst) {
        match (inst.op, &inst.args[..]) {
            (Op::Select, &[condition, yes, no]) => {
                let (condition, no, yes) = (self.register(condition), self.register(no), self.source(yes));
                let to = self.result(inst, &inst.args);
                avx!(self; vblendvps to, no; yes; Ry(condition));
            }
            (Op::Vector(Vector::Fma(width)), &[c, a, b]) => {
                let (a, b, sum) = (self.register(a), self.source(b), self.source(c));
                let to = self.result(inst, &[c]);
                self.transfer(Kind::Vector, to, sum);
                if width == Word { avx!(self; vfmadd231ps to, a; b) } else { self.encode(VFMADD231PD, to, a, b, None) }
            }
            (op, &[a, b]) => {
                // Which NaN a sum of doubles passes on depends on the order.
                let commutes = matches!(op, Op::Vector(Vector::Add(Word) | Vector::Mul(Word)))
                    || matches!(op, Op::Int(op, _) if op.commutes());
                let (a, b) = if commutes && matches!(self.source(b), Source::Register(_)) { (b, a) } else { (a, b) };
                let (a, b) = (self.register(a), self.source(b));
                let to = self.result(inst, &inst.args);
                match op {
                    Op::Int(op, width) => self.vector_integer(op, width, to, a, b),
                    Op::Vector(op) => self.vector_binary(op, to, a, b),
                    _ => unreachable!("no other vector operation has two arguments"),
                }
            }
            (Op::Splat(width), &[scalar]) => {
                let (from, to) = (self.source(scalar), self.result(inst, &[]));
                self.splat(width, to, from);
            }
            (op, args) => {
                let from = self.register(args[0]);
                let to = self.result(inst, args);
                self.vector_unary(op, to, from);
            }
        }
    }

    pub(super) fn splat(&mut self, width: Width, to: u8, from: Source) {
        match (width, from) {
            (Word, Source::Register(from)) => asm!(self; vmovd Rx(to), Rd(from); vpbroadcastd Ry(to), Rx(to)),
            (Wide, Source::Register(from)) => asm!(self; vmovq Rx(to), Rq(from); vpbroadcastq Ry(to), Rx(to)),
            (Word, Source::Memory(base, offset)) => asm!(self; vpbroadcastd Ry(to), DWORD [Rq(base) + offset]),
            (Wide, Source::Memory(base, offset)) => asm!(self; vpbroadcastq Ry(to), QWORD [Rq(base) + offset]),
        }
    }

    fn vector_integer(&mut self, op: Int, width: Width, to: u8, a: u8, b: Source) {
        match (op, width) {
            (Int::Add, Word) => avx!(self; vpaddd to, a; b),
            (Int::Add, Wide) => avx!(self; vpaddq to, a; b),
            (Int::Sub, Word) => avx!(self; vpsubd to, a; b),
            (Int::Sub, Wide) => avx!(self; vpsubq to, a; b),
            (Int::Mul, Word) => avx!(self; vpmulld to, a; b),
            (Int::And, _) => avx!(self; vpand to, a; b),
            (Int::Or, _) => avx!(self; vpor to, a; b),
            (Int::Xor, _) => avx!(self; vpxor to, a; b),
            (Int::ShiftLeft, Word) => avx!(self; vpsllvd to, a; b),
            (Int::ShiftLeft, Wide) => avx!(self; vpsllvq to, a; b),
            (Int::ShiftRight, Word) => avx!(self; vpsrlvd to, a; b),
            (Int::ShiftRight, Wide) => avx!(self; vpsrlvq to, a; b),
            (Int::ShiftRightSigned, Word) => avx!(self; vpsravd to, a; b),
            (Int::Min, Word) => avx!(self; vpminud to, a; b),
            (Int::Max, Word) => avx!(self; vpmaxud to, a; b),
            (Int::MinSigned, Word) => avx!(self; vpminsd to, a; b),
            (Int::MaxSigned, Word) => avx!(self; vpmaxsd to, a; b),
            (Int::Equal, Word) => avx!(self; vpcmpeqd to, a; b),
            (Int::Equal, Wide) => avx!(self; vpcmpeqq to, a; b),
            (Int::Greater, Word) => avx!(self; vpcmpgtd to, a; b),
            (Int::Greater, Wide) => avx!(self; vpcmpgtq to, a; b),
            _ => unreachable!("the builder spells out {op:?} on {width:?} lanes"),
        }
    }

    fn vector_binary(&mut self, op: Vector, to: u8, a: u8, b: Source) {
        match op {
            Vector::Add(Word) => avx!(self; vaddps to, a; b),
            Vector::Add(Wide) => avx!(self; vaddpd to, a; b),
            Vector::Sub(Word) => avx!(self; vsubps to, a; b),
            Vector::Sub(Wide) => avx!(self; vsubpd to, a; b),
            Vector::Mul(Word) => avx!(self; vmulps to, a; b),
            Vector::Mul(Wide) => avx!(self; vmulpd to, a; b),
            Vector::Div(Word) => avx!(self; vdivps to, a; b),
            Vector::Div(Wide) => avx!(self; vdivpd to, a; b),
            Vector::Min => avx!(self; vminps to, a; b),
            Vector::Max => avx!(self; vmaxps to, a; b),
            Vector::Compare(Word, test) => self.encode(VCMPPS, to, a, b, Some(test)),
            Vector::Compare(Wide, test) => self.encode(VCMPPD, to, a, b, Some(test)),
            Vector::MulWide { is_signed: true } => avx!(self; vpmuldq to, a; b),
            Vector::MulWide { is_signed: false } => avx!(self; vpmuludq to, a; b),
            Vector::AndNot => avx!(self; vpandn to, a; b),
            Vector::UnpackLow(Word) => avx!(self; vpunpckldq to, a; b),
            Vector::UnpackLow(Wide) => avx!(self; vpunpcklqdq to, a; b),
            Vector::UnpackHigh(Word) => avx!(self; vpunpckhdq to, a; b),
            Vector::UnpackHigh(Wide) => avx!(self; vpunpckhqdq to, a; b),
            Vector::PackWords => avx!(self; vpackusdw to, a; b),
            Vector::PackHalves => avx!(self; vpackuswb to, a; b),
            Vector::Shuffle(choice) => self.encode(VSHUFPS, to, a, b, Some(choice)),
            Vector::Blend(choice) => self.encode(VPBLENDD, to, a, b, Some(choice)),
            Vector::PermuteHalves(choice) => avx!(self; vperm2f128 to, a; b; choice as i8),
            Vector::PermuteWords => avx!(self; vpermd to, a; b),
            _ => unreachable!("{op:?} does not have two arguments"),
        }
    }

    fn vector_unary(&mut self, op: Op, to: u8, from: u8) {
        match op {
            Op::First(Word) => asm!(self; vmovd Rd(to), Rx(from)),
            Op::First(Wide) => asm!(self; vmovq Rq(to), Rx(from)),
            Op::Signs(Word) => self.encode(VMOVMSKPS, to, 0, Source::Register(from), None),
            Op::Signs(Wide) => self.encode(VMOVMSKPD, to, 0, Source::Register(from), None),
            Op::Vector(Vector::Sqrt(Word)) => asm!(self; vsqrtps Ry(to), Ry(from)),
            Op::Vector(Vector::Sqrt(Wide)) => asm!(self; vsqrtpd Ry(to), Ry(from)),
            Op::Vector(Vector::Round(how)) => asm!(self; vroundps Ry(to), Ry(from), how as i8),
            Op::Vector(Vector::IntToSingle) => asm!(self; vcvtdq2ps Ry(to), Ry(from)),
            Op::Vector(Vector::SingleToInt) => asm!(self; vcvttps2dq Ry(to), Ry(from)),
            Op::Vector(Vector::IntToDouble) => asm!(self; vcvtdq2pd Ry(to), Rx(from)),
            Op::Vector(Vector::SingleToDouble) => asm!(self; vcvtps2pd Ry(to), Rx(from)),
            Op::Vector(Vector::DoubleToSingle) => asm!(self; vcvtpd2ps Rx(to), Ry(from)),
            Op::Vector(Vector::SignExtend) => asm!(self; vpmovsxdq Ry(to), Rx(from)),
            Op::Vector(Vector::ZeroExtend) => asm!(self; vpmovzxdq Ry(to), Rx(from)),
            Op::Vector(Vector::PermuteWides(choice)) => asm!(self; vpermq Ry(to), Ry(from), choice as i8),
            _ => unreachable!("{op:?} does not have one argument"),
        }
    }
}
