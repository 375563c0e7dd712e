//! Arithmetic, logic, comparison and conversion.

use smallvec::{SmallVec, smallvec};

use super::Video;
use crate::{Class, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alu {
    /// `(a) -> a`
    Copy(Class),
    /// `(condition: Pred, a, b) -> a if condition else b`
    Select(Class),
    /// On 16-, 32- and 64-bit integers, and where an operation says so on `Pred` or packed pairs.
    Int(IntOp, Type),
    /// On `F16`, `BF16`, their pairs, `F32` and `F64`.
    Float(FloatOp, Type, FloatMode),
    /// `(a, b) -> Pred`, on scalars.
    Compare {
        test: Comparison,
        ty: Type,
        ftz: bool,
    },
    /// `(a) -> Pred`, on `F32` and `F64`.
    Classify(FloatClass, Type),
    /// `(a) -> d`, between scalars.
    Convert(Conversion),
    /// `(low: Word, high: Word) -> Wide`
    Join,
    /// `(Wide) -> Word`: the upper half. A conversion to `U32` gives the lower.
    High,
    Video(Video),
}

/// Operands and result have the operation's type unless stated. Arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    /// Also on pairs.
    Add,
    Sub,
    AddSaturate,
    SubSaturate,
    /// `(a, b, carry: Pred) -> a + b + carry`. Subtraction with borrow is this with `b` inverted.
    AddWithCarry,
    /// `(a, b, carry: Pred) -> Pred`: whether that unsigned sum overflows.
    CarryOut,
    MulLow,
    MulHigh,
    /// The result has twice the width.
    MulWide,
    /// `(a, b, c) -> a * b + c`
    MadLow,
    /// `(a, b, c) -> a * b + c`, where `c` and the result have twice the width.
    MadWide,
    /// Bits 0 to 31 of the product of the operands' low 24 bits.
    Mul24Low,
    /// Bits 16 to 47 of that product.
    Mul24High,
    Div,
    Rem,
    Abs,
    Neg,
    /// Also on pairs.
    Min,
    /// Also on pairs.
    Max,
    /// `(a, b, c) -> |a - b| + c`
    AbsDiffAdd,
    /// Also on `Pred`, as are `Or`, `Xor` and `Not`.
    And,
    Or,
    Xor,
    Not,
    /// `(a, b, c)`: any bitwise function, as its truth table over `a = 0xF0`, `b = 0xCC`, `c = 0xAA`. 32 bits.
    Logic3(u8),
    /// `(a, amount: U32)`. An amount past the width shifts everything out.
    ShiftLeft,
    /// Arithmetic on signed types.
    ShiftRight,
    /// `(low, high, amount)`: shifts the 64-bit pair, and gives the upper half (left) or the lower. 32 bits.
    Funnel {
        left: bool,
        wrap: bool,
    },
    /// `(a) -> U32`
    CountOnes,
    /// `(a) -> U32`
    LeadingZeros,
    /// `(a) -> U32`: the highest bit that is not a sign bit, or the left shift that makes it the top one; else all ones.
    FindHighest {
        shift_amount: bool,
    },
    /// `(mask, base, offset)`: the position of the offset-th set bit from `base`; else all ones. 32 bits.
    FindNthSet,
    ReverseBits,
    /// `(a, position: U32, length: U32)`
    ExtractBits,
    /// `(field, into, position: U32, length: U32)`
    InsertBits,
    /// `(position, length)`. 32 bits.
    BitMask {
        wrap: bool,
    },
    /// `(a, width)`: extends the low bits by the type's signedness. 32 bits.
    Extend {
        wrap: bool,
    },
    /// `(a, b, selector)`: picks four of the eight bytes. 32 bits.
    Permute(PermuteMode),
    /// `(a, b, c) -> c + the dot product`. The type gives the signedness of `a`'s parts. 32 bits.
    Dot {
        shape: DotShape,
        b_signed: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PermuteMode {
    /// One nibble for each byte; its top bit replicates the byte's sign.
    Nibbles,
    Forward4,
    Backward4,
    Replicate8,
    EdgeClampLeft,
    EdgeClampRight,
    Replicate16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DotShape {
    /// Four bytes of each.
    Four,
    /// The halves of `a` with the lower two bytes of `b`.
    TwoLow,
    TwoHigh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    /// `(a, b, c) -> a * b + c`, rounded once.
    Fma,
    Div,
    Reciprocal,
    Sqrt,
    Abs,
    Neg,
    /// `(sign, magnitude)`
    CopySign,
    Min(Extremum),
    Max(Extremum),
    Approximate(Approximation),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extremum {
    /// A NaN operand gives NaN, not the other operand.
    pub propagate_nan: bool,
    /// Compares magnitudes; the result's sign is the exclusive or of the operands'.
    pub xor_sign_abs: bool,
}

/// What the special-function unit computes. The divisions take two operands, the rest one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Approximation {
    Sin,
    Cos,
    Log2,
    Exp2,
    Tanh,
    Reciprocal,
    Sqrt,
    ReciprocalSqrt,
    /// A product with the reciprocal, which is 0 for a divisor above 2^126.
    Div,
    /// Good over the full range.
    DivFull,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rounding {
    #[default]
    NearestEven,
    TowardZero,
    Down,
    Up,
    /// Only in conversions to `TF32`.
    NearestAway,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FloatMode {
    pub rounding: Rounding,
    /// Subnormal operands and results become zeros of the same sign.
    pub ftz: bool,
    /// Clamps to [0, 1]; NaN becomes 0.
    pub saturate: bool,
    /// Negative results become 0.
    pub relu: bool,
    /// The program named no rounding, so a multiplication and an addition may fuse, and a chip would take the
    /// quick way to a quotient. It changes no result by itself.
    pub contract: bool,
}

impl FloatMode {
    /// The default, for constants.
    pub const PLAIN: Self =
        Self { rounding: Rounding::NearestEven, ftz: false, saturate: false, relu: false, contract: false };
}

/// Integers take `Eq` to `Ge`. On floats those are false for a NaN, and the `…Unordered` ones true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    EqUnordered,
    NeUnordered,
    LtUnordered,
    LeUnordered,
    GtUnordered,
    GeUnordered,
    Ordered,
    Unordered,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatClass {
    Finite,
    Infinite,
    Number,
    NotANumber,
    /// Includes the zeros.
    Normal,
    Subnormal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Conversion {
    pub to: Type,
    pub from: Type,
    pub rounding: Rounding,
    /// Between floats: rounds to a whole number.
    pub whole: bool,
    /// Applies to an `F32` operand or result.
    pub ftz: bool,
    /// Clamps to [0, 1] for a float result, and to the type's range between integers. From float to integer always clamps.
    pub saturate: bool,
    pub relu: bool,
    /// Infinities and overflow give the largest finite value.
    pub finite: bool,
}

impl Conversion {
    pub const fn plain(to: Type, from: Type) -> Self {
        let rounding = Rounding::NearestEven;
        Self { to, from, rounding, whole: false, ftz: false, saturate: false, relu: false, finite: false }
    }
}

impl Alu {
    /// The classes of the arguments and of the result.
    pub fn signature(self) -> (SmallVec<[Class; 4]>, Class) {
        use Class::{Pred, Wide, Word};
        match self {
            Alu::Copy(class) => (smallvec![class], class),
            Alu::Select(class) => (smallvec![Pred, class, class], class),
            Alu::Int(op, ty) => op.signature(ty),
            Alu::Float(op, ty, _) => (smallvec![ty.class(); op.arity()], ty.class()),
            Alu::Compare { ty, .. } => (smallvec![ty.class(); 2], Pred),
            Alu::Classify(_, ty) => (smallvec![ty.class()], Pred),
            Alu::Convert(conversion) => (smallvec![conversion.from.class()], conversion.to.class()),
            Alu::Join => (smallvec![Word; 2], Wide),
            Alu::High => (smallvec![Wide], Word),
            Alu::Video(_) => (smallvec![Word; 3], Word),
        }
    }
}

impl IntOp {
    fn signature(self, ty: Type) -> (SmallVec<[Class; 4]>, Class) {
        use Class::{Pred, Wide, Word};
        use IntOp::*;
        let own = ty.class();
        let doubled = if ty.bits() == 32 { Wide } else { Word };
        match self {
            Abs | Neg | Not | ReverseBits => (smallvec![own], own),
            CountOnes | LeadingZeros | FindHighest { .. } => (smallvec![own], Word),
            Add
            | Sub
            | AddSaturate
            | SubSaturate
            | MulLow
            | MulHigh
            | Mul24Low
            | Mul24High
            | Div
            | Rem
            | Min
            | Max
            | And
            | Or
            | Xor
            | BitMask { .. }
            | Extend { .. } => (smallvec![own; 2], own),
            MadLow | AbsDiffAdd | Logic3(_) | Funnel { .. } | FindNthSet | Permute(_) | Dot { .. } => {
                (smallvec![own; 3], own)
            }
            AddWithCarry => (smallvec![own, own, Pred], own),
            CarryOut => (smallvec![own, own, Pred], Pred),
            MulWide => (smallvec![own; 2], doubled),
            MadWide => (smallvec![own, own, doubled], doubled),
            ShiftLeft | ShiftRight => (smallvec![own, Word], own),
            ExtractBits => (smallvec![own, Word, Word], own),
            InsertBits => (smallvec![own, own, Word, Word], own),
        }
    }
}

impl FloatOp {
    #[inline]
    pub fn arity(self) -> usize {
        use FloatOp::*;
        match self {
            Fma => 3,
            Add | Sub | Mul | Div | CopySign | Min(_) | Max(_) => 2,
            Approximate(Approximation::Div | Approximation::DivFull) => 2,
            Reciprocal | Sqrt | Abs | Neg | Approximate(_) => 1,
        }
    }
}
