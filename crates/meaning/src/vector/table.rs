//! Which operations have a row function: those that are common in real kernels. Each costs compile time on every path.

use warploom_ir::Type::{BF16, BF16x2, F16, F16x2, F32, F64, S8, S16, S32, S64, U8, U16, U32, U64};
use warploom_ir::op::Rounding::{Down, NearestEven, TowardZero, Up};
use warploom_ir::op::{Alu, Conversion, Extremum, FloatMode, FloatOp, IntOp, Rounding};
use warploom_ir::op::{Approximation, Comparison, DotShape, FloatClass, PermuteMode};
use warploom_ir::{Class, Type};

use super::row::{self, Known, Pred, Unused, Wide, Word};
use super::{Path, RowFn};

/// Returns from the caller if `op` is listed. A line is `(operand rows) -> result row: make, [xs…] x [ys…];` and lists
/// `make(x, y)` for every pair.
macro_rules! rows {
    ($op:ident, $path:ident; $($operands:tt -> $out:ident: $make:expr, [$($x:expr),*] x $ys:tt;)*) => {
        $($(rows!(@each $op, $path, $operands, $out, $make, $x, $ys);)*)*
    };
    (@each $op:ident, $path:ident, $operands:tt, $out:ident, $make:expr, $x:expr, [$($y:expr),*]) => {
        $(rows!(@one $op, $make($x, $y), K => rows!(@function $path, K, $out, $operands));)*
    };
    (@one $op:ident, $known:expr, $K:ident => $function:expr) => {{
        struct $K;
        impl Known for $K {
            const OP: &'static Alu = &$known;
        }
        if same($op, $K::OP) {
            return Some($function);
        }
    }};
    (@function $path:ident, $K:ident, $out:ident, ($a:ident)) => { rows!(@function $path, $K, $out, ($a, Unused)) };
    (@function $path:ident, $K:ident, $out:ident, ($a:ident, $b:ident)) => {
        rows!(@function $path, $K, $out, ($a, $b, Unused))
    };
    (@function $path:ident, $K:ident, $out:ident, ($a:ident, $b:ident, $c:ident)) => {
        row::function::<$K, $out, $a, $b, $c>($path)
    };
}

/// A function that does `op` on whole rows, if there is one.
pub fn specialised(op: Alu, path: Path) -> Option<RowFn> {
    let op = &canonical(op);
    match op {
        Alu::Int(_, Type::Pred) | Alu::Copy(Class::Pred) | Alu::Select(Class::Pred) => predicates(op),
        Alu::Int(..) => integers(op, path),
        Alu::Float(..) => floats(op, path),
        Alu::Compare { .. } | Alu::Classify(..) => comparisons(op, path),
        Alu::Convert(_) => conversions(op, path),
        Alu::Copy(_) | Alu::Select(_) | Alu::Join | Alu::High => moves(op, path),
        Alu::Video(_) => None,
    }
}

#[inline(never)]
fn same(a: &Alu, b: &Alu) -> bool {
    a == b
}

/// One spelling for operations that give the same bits.
fn canonical(op: Alu) -> Alu {
    use IntOp::*;
    let unsigned = |ty| match ty {
        S32 => U32,
        S64 => U64,
        _ => ty,
    };
    match op {
        Alu::Int(
            op @ (Add | Sub | AddWithCarry | CarryOut | MulLow | MadLow | Neg | And | Or | Xor | Not | ShiftLeft),
            ty,
        ) => Alu::Int(op, unsigned(ty)),
        Alu::Float(op, ty, mode) => Alu::Float(op, ty, FloatMode { contract: false, ..mode }),
        Alu::Compare { test: test @ (Comparison::Eq | Comparison::Ne), ty, ftz } => {
            Alu::Compare { test, ty: unsigned(ty), ftz }
        }
        Alu::Convert(how) if !how.from.is_float() && !how.to.is_float() && !how.saturate => {
            // Only the narrower type's sign matters.
            match (how.to.bits(), how.from.bits()) {
                (32, 32) => Alu::Copy(Class::Word),
                (64, 64) => Alu::Copy(Class::Wide),
                (to, from) if to > from => convert(unsigned(how.to), how.from),
                (_, 64) => convert(unsigned(how.to), U64),
                _ => convert(U32, how.to),
            }
        }
        Alu::Convert(how) if how.from.is_float() && !how.to.is_float() => {
            // These always clamp, and flushing matters only to a rounding away from zero.
            let ftz = how.ftz && matches!(how.rounding, Down | Up);
            Alu::Convert(Conversion { whole: false, saturate: false, ftz, ..how })
        }
        _ => op,
    }
}

fn predicates(op: &Alu) -> Option<RowFn> {
    rows!(@one op, Alu::Copy(Class::Pred), K => row::predicates::<K>);
    rows!(@one op, Alu::Select(Class::Pred), K => row::predicates::<K>);
    rows!(@one op, Alu::Int(IntOp::And, Type::Pred), K => row::predicates::<K>);
    rows!(@one op, Alu::Int(IntOp::Or, Type::Pred), K => row::predicates::<K>);
    rows!(@one op, Alu::Int(IntOp::Xor, Type::Pred), K => row::predicates::<K>);
    rows!(@one op, Alu::Int(IntOp::Not, Type::Pred), K => row::predicates::<K>);
    None
}

fn moves(op: &Alu, path: Path) -> Option<RowFn> {
    rows!(@one op, Alu::Copy(Class::Word), K => rows!(@function path, K, Word, (Word)));
    rows!(@one op, Alu::Copy(Class::Wide), K => rows!(@function path, K, Wide, (Wide)));
    rows!(@one op, Alu::Select(Class::Word), K => rows!(@function path, K, Word, (Pred, Word, Word)));
    rows!(@one op, Alu::Select(Class::Wide), K => rows!(@function path, K, Wide, (Pred, Wide, Wide)));
    rows!(@one op, Alu::Join, K => rows!(@function path, K, Wide, (Word, Word)));
    rows!(@one op, Alu::High, K => rows!(@function path, K, Word, (Wide)));
    None
}

fn integers(op: &Alu, path: Path) -> Option<RowFn> {
    use IntOp::*;
    rows! { op, path;
        (Word, Word) -> Word: Alu::Int, [Add, Sub, MulLow] x [U32, U16, S16];
        (Word, Word) -> Word: Alu::Int, [And, Or, Xor, ShiftLeft] x [U32, U16];
        (Word, Word) -> Word: Alu::Int, [Min, Max, ShiftRight] x [U32, S32, U16, S16];
        (Word, Word) -> Word: Alu::Int, [MulHigh, Div, Rem, Mul24Low] x [U32, S32];
        (Word, Word) -> Word: Alu::Int, [MulWide] x [U16, S16];
        (Word, Word) -> Word: Alu::Int, [BitMask { wrap: false }, BitMask { wrap: true }] x [U32];
        (Word) -> Word: Alu::Int, [Not] x [U32, U16];
        (Word) -> Word: Alu::Int, [Neg, CountOnes, LeadingZeros, ReverseBits] x [U32];
        (Word) -> Word: Alu::Int, [FindHighest { shift_amount: false }, FindHighest { shift_amount: true }] x [U32];
        (Word) -> Word: Alu::Int, [Abs] x [S32];
        (Word, Word, Word) -> Word: Alu::Int, [MadLow, Permute(PermuteMode::Nibbles)] x [U32];
        (Word, Word, Word) -> Word: Alu::Int, [ExtractBits, AbsDiffAdd] x [U32, S32];
        (Word, Word, Word) -> Word: funnel, [false, true] x [false, true];
        (Word, Word, Word) -> Word: Alu::Int, [Dot { shape: DotShape::Four, b_signed: false }] x [U32];
        (Word, Word, Word) -> Word: Alu::Int, [Dot { shape: DotShape::Four, b_signed: true }] x [S32];
        (Word, Word, Pred) -> Word: Alu::Int, [AddWithCarry] x [U32];
        (Word, Word, Pred) -> Pred: Alu::Int, [CarryOut] x [U32];
        (Word, Word) -> Wide: Alu::Int, [MulWide] x [U32, S32];
        (Word, Word, Wide) -> Wide: Alu::Int, [MadWide] x [U32, S32];
        (Wide, Wide) -> Wide: Alu::Int, [Add, Sub, MulLow, And, Or, Xor] x [U64];
        (Wide, Wide) -> Wide: Alu::Int, [Min, Max, MulHigh] x [U64, S64];
        (Wide) -> Wide: Alu::Int, [Neg, Not] x [U64];
        (Wide) -> Wide: Alu::Int, [Abs] x [S64];
        (Wide) -> Word: Alu::Int, [CountOnes, LeadingZeros] x [U64];
        (Wide, Word) -> Wide: Alu::Int, [ShiftLeft] x [U64];
        (Wide, Word) -> Wide: Alu::Int, [ShiftRight] x [U64, S64];
        (Wide, Wide, Wide) -> Wide: Alu::Int, [MadLow] x [U64];
        (Wide, Wide, Pred) -> Wide: Alu::Int, [AddWithCarry] x [U64];
        (Wide, Wide, Pred) -> Pred: Alu::Int, [CarryOut] x [U64];
    }
    None
}

fn floats(op: &Alu, path: Path) -> Option<RowFn> {
    use Approximation as A;
    use FloatOp::*;
    const PLAIN: FloatMode = FloatMode::PLAIN;
    const FTZ: FloatMode = FloatMode { ftz: true, ..PLAIN };
    const DOWN: FloatMode = FloatMode { rounding: Down, ..PLAIN };
    const TRUNCATE: FloatMode = FloatMode { rounding: TowardZero, ..PLAIN };
    const NUMBER: Extremum = Extremum { propagate_nan: false, xor_sign_abs: false };
    rows! { op, path;
        (Word, Word) -> Word: single, [Add, Sub, Mul, Div, Min(NUMBER), Max(NUMBER)] x [PLAIN, FTZ];
        (Word, Word) -> Word: single, [Add, Mul] x [TRUNCATE];
        (Word, Word) -> Word: single, [CopySign] x [PLAIN];
        (Word, Word, Word) -> Word: single, [Fma] x [PLAIN, FTZ, DOWN, TRUNCATE];
        (Word) -> Word: single, [Abs, Neg, Sqrt, Reciprocal] x [PLAIN, FTZ];
        (Word) -> Word: approximate, [A::Sin, A::Cos, A::Log2, A::Exp2] x [PLAIN, FTZ];
        (Word) -> Word: approximate, [A::Reciprocal, A::Sqrt, A::ReciprocalSqrt] x [PLAIN, FTZ];
        (Word) -> Word: approximate, [A::Tanh] x [PLAIN];
        (Word, Word) -> Word: approximate, [A::Div, A::DivFull] x [PLAIN, FTZ];
        (Wide, Wide) -> Wide: double, [Add, Sub, Mul, Div, Min(NUMBER), Max(NUMBER), CopySign] x [PLAIN];
        (Wide, Wide, Wide) -> Wide: double, [Fma] x [PLAIN];
        (Wide) -> Wide: double, [Abs, Neg, Sqrt, Reciprocal, Approximate(A::ReciprocalSqrt)] x [PLAIN];
        (Wide) -> Wide: double, [Approximate(A::Reciprocal), Approximate(A::ReciprocalSqrt)] x [FTZ];
        (Word, Word) -> Word: plain, [Add, Sub, Mul] x [F16, F16x2];
        (Word, Word, Word) -> Word: plain, [Fma] x [F16, F16x2, BF16, BF16x2];
    }
    None
}

fn comparisons(op: &Alu, path: Path) -> Option<RowFn> {
    use Comparison::*;
    rows! { op, path;
        (Word, Word) -> Pred: compare, [Eq, Ne] x [U32, U16, S16, F32];
        (Word, Word) -> Pred: compare, [Lt, Le, Gt, Ge] x [U32, S32, U16, S16, F32];
        (Wide, Wide) -> Pred: compare, [Eq, Ne] x [U64, F64];
        (Wide, Wide) -> Pred: compare, [Lt, Le, Gt, Ge] x [U64, S64, F64];
        (Word, Word) -> Pred: compare_single, [Eq, Ne, Lt, Le, Gt, Ge] x [true];
        (Word, Word) -> Pred: compare_single, [EqUnordered, NeUnordered, LtUnordered, LeUnordered] x [false, true];
        (Word, Word) -> Pred: compare_single, [GtUnordered, GeUnordered, Ordered, Unordered] x [false, true];
        (Wide, Wide) -> Pred: compare, [EqUnordered, NeUnordered, LtUnordered, LeUnordered] x [F64];
        (Wide, Wide) -> Pred: compare, [GtUnordered, GeUnordered, Ordered, Unordered] x [F64];
        (Word) -> Pred: Alu::Classify, [FloatClass::Finite] x [F32];
    }
    None
}

fn conversions(op: &Alu, path: Path) -> Option<RowFn> {
    const SAME: Conversion = Conversion::plain(F32, F32);
    const WHOLE: Conversion = Conversion { whole: true, ..SAME };
    rows! { op, path;
        (Word) -> Word: convert, [U32] x [U8, S8, U16, S16];
        (Word) -> Word: convert, [U16, S16] x [U8, S8];
        (Word) -> Wide: convert, [U64] x [U8, U16, U32, S32];
        (Wide) -> Word: convert, [U16, U32] x [U64];
        (Word) -> Word: convert, [F32] x [U16, S16, U32, S32, F16, BF16];
        (Word) -> Word: convert, [F16, BF16] x [F32];
        (Word) -> Wide: convert, [F64] x [U32, S32, F32];
        (Wide) -> Word: convert, [F32] x [U64, S64, F64];
        (Wide) -> Wide: convert, [F64] x [U64, S64];
        (Word) -> Wide: rounded, [Conversion { ftz: true, ..Conversion::plain(F64, F32) }] x [NearestEven];
        (Wide) -> Word: rounded, [Conversion { ftz: true, ..Conversion::plain(F32, F64) }] x [NearestEven];
        (Word) -> Word: rounded, [Conversion::plain(S32, F32)] x [NearestEven, TowardZero, Down];
        (Word) -> Word: rounded, [Conversion::plain(U32, F32)] x [TowardZero];
        (Wide) -> Word: rounded, [Conversion::plain(S32, F64)] x [NearestEven, TowardZero];
        (Wide) -> Wide: rounded, [Conversion::plain(S64, F64)] x [TowardZero];
        (Word) -> Word: rounded, [WHOLE, Conversion { ftz: true, ..WHOLE }] x [NearestEven, TowardZero, Down, Up];
        (Wide) -> Wide: rounded, [Conversion { to: F64, from: F64, ..WHOLE }] x [NearestEven, TowardZero, Down, Up];
        (Word) -> Word: rounded, [Conversion { saturate: true, ..SAME }] x [NearestEven];
        (Word) -> Word: rounded, [Conversion { saturate: true, ftz: true, ..SAME }] x [NearestEven];
    }
    None
}

const fn funnel(left: bool, wrap: bool) -> Alu {
    Alu::Int(IntOp::Funnel { left, wrap }, U32)
}

const fn single(op: FloatOp, mode: FloatMode) -> Alu {
    Alu::Float(op, F32, mode)
}

const fn double(op: FloatOp, mode: FloatMode) -> Alu {
    Alu::Float(op, F64, mode)
}

const fn approximate(function: Approximation, mode: FloatMode) -> Alu {
    single(FloatOp::Approximate(function), mode)
}

const fn plain(op: FloatOp, ty: Type) -> Alu {
    Alu::Float(op, ty, FloatMode::PLAIN)
}

const fn compare(test: Comparison, ty: Type) -> Alu {
    Alu::Compare { test, ty, ftz: false }
}

const fn compare_single(test: Comparison, ftz: bool) -> Alu {
    Alu::Compare { test, ty: F32, ftz }
}

const fn convert(to: Type, from: Type) -> Alu {
    Alu::Convert(Conversion::plain(to, from))
}

const fn rounded(how: Conversion, rounding: Rounding) -> Alu {
    Alu::Convert(Conversion { rounding, ..how })
}
