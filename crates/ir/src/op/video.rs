//! Arithmetic on bytes and half-words of 32-bit values. Always `(a, b, c) -> d`; `c` may go unused.

use super::Comparison;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Video {
    pub op: VideoOp,
    pub shape: VideoShape,
    pub result_signed: bool,
    pub a_signed: bool,
    pub b_signed: bool,
    pub saturate: bool,
    /// Combines the result with `c`.
    pub secondary: Option<VideoSecondary>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VideoOp {
    Add,
    Sub,
    Average,
    AbsDiff,
    Min,
    Max,
    ShiftLeft {
        wrap: bool,
    },
    ShiftRight {
        wrap: bool,
    },
    Set(Comparison),
    /// `(a * b + c) >> shift`
    Mad {
        negate_product: bool,
        negate_c: bool,
        plus_one: bool,
        shift: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VideoShape {
    /// One part of each operand. A result that is not `Whole` replaces that part of `c`.
    Scalar { a: Part, b: Part, result: Part },
    /// Two or four parts side by side. Entry `i` of `a` and of `b` picks lane `i`'s operand from the parts of both
    /// words, `a`'s first; bit `i` of `mask` says whether lane `i` reaches the result.
    Packed { lanes: u8, a: [u8; 4], b: [u8; 4], mask: u8 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Whole,
    Half(u8),
    Byte(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VideoSecondary {
    Add,
    Min,
    Max,
}
