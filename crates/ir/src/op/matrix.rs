//! Operations on matrices that are spread over a warp of 32 lanes. All lanes must execute them together.
//!
//! Their unit is a fragment: one value in each lane, which together are 8 lines of 4 values. Lane `4g + t` holds value
//! `t` of line `g`. A value is a `Word` of packed elements, the first lowest, or a `Wide` for `F64`.
//!
//! - A's lines are rows. Its fragments go down first, and then along `k`.
//! - B's lines are columns. Its fragments go along `k` first.
//! - The sums' lines are rows. For each 8 columns and each 8 rows of those, lane `4g + t` has columns `2t` and `2t + 1`,
//!   in two values or packed in one.

use super::Rounding;
use crate::{Class, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatrixOp {
    /// `()`: the warp's accesses before it are ordered with those after it, as around any of the others.
    Meet,
    /// `(sums…, a…, b…, metadata if sparse) -> sums…`
    Multiply(Product),
    /// The same in each 32 lanes of a warp of any width.
    MultiplyInSets(Product),
    /// `(sums…, 2 of a, 2 of b) -> sums…`: four products of 8 by 4 by 8 `F16`s, each among 8 lanes.
    MultiplyInQuads { a_by_rows: bool, b_by_rows: bool, from: Element, to: Element },
    /// `(sums…, a… or its descriptor, b's descriptor, keeps sums: Pred, metadata if sparse) -> sums…`: one warp's 16 rows
    /// of a product that four share. It counts as running until a `Wait` covers it.
    MultiplyInGroup(GroupProduct),
    /// `()`: closes the warp's group of such products.
    Commit,
    /// `()`: waits until at most `pending` groups are unfinished.
    Wait { pending: u32 },
    /// `(address) -> 1, 2 or 4 fragments`. Lane `8f + g` gives the address of line `g` of fragment `f` in shared memory.
    Load { space: Space, transposed: bool },
    /// `(address, fragments…)`
    Store { space: Space, transposed: bool },
    /// `(fragment) -> fragment`, as 8 by 8 elements of 16 bits.
    Transpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    B1,
    U4,
    S4,
    U8,
    S8,
    S32,
    E4M3,
    E5M2,
    F16,
    BF16,
    /// An `F32` whose low 13 bits are ignored.
    TF32,
    F32,
    F64,
}

impl Element {
    pub const fn bits(self) -> usize {
        use Element::*;
        match self {
            B1 => 1,
            U4 | S4 => 4,
            U8 | S8 | E4M3 | E5M2 => 8,
            F16 | BF16 => 16,
            S32 | TF32 | F32 => 32,
            F64 => 64,
        }
    }

    pub const fn class(self) -> Class {
        if self.bits() == 64 { Class::Wide } else { Class::Word }
    }

    pub const fn per_value(self) -> usize {
        32_usize.div_ceil(self.bits())
    }

    pub const fn is_float(self) -> bool {
        use Element::*;
        !matches!(self, B1 | U4 | S4 | U8 | S8 | S32)
    }
}

/// Adds A, of `m` by `k`, times B, of `k` by `n`, to the sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Product {
    /// 8 or 16.
    pub m: u8,
    pub n: u16,
    pub k: u16,
    pub a: Element,
    /// As wide as `a`.
    pub b: Element,
    pub sum: Element,
    pub mode: SumMode,
    /// Half of A is zero and left out, and the metadata says where the rest lies. This selects the lanes that hold it.
    pub sparse: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SumMode {
    Plain,
    /// Of integers.
    Saturating,
    /// Bits are combined by their difference, where `Plain` takes their product.
    Xor,
    /// Of `F64`.
    Rounded(Rounding),
}

impl Product {
    /// How many fragments lie along `k`.
    pub const fn depth(&self) -> usize {
        self.k as usize / (4 * self.a.per_value())
    }

    pub const fn a_fragments(&self) -> usize {
        self.m as usize / 8 * self.depth() / if self.sparse.is_some() { 2 } else { 1 }
    }

    pub const fn b_fragments(&self) -> usize {
        self.n as usize / 8 * self.depth()
    }

    pub const fn sum_fragments(&self) -> usize {
        self.m as usize * self.n as usize / 32 / self.sum.per_value()
    }

    /// With those by the zeros of a sparse A.
    pub const fn multiply_adds(&self) -> u64 {
        self.m as u64 * self.n as u64 * self.k as u64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GroupProduct {
    pub product: Product,
    /// Absent if A is in registers.
    pub a: Option<Major>,
    pub b: Major,
    pub negates: bool,
}

/// Along which side an operand's neighbours in shared memory lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Major {
    K,
    Line,
}

impl GroupProduct {
    /// How many warps share it.
    pub const WARPS: u32 = 4;

    /// The place of B's descriptor among the arguments. That of A is just before it.
    pub const fn b_place(&self) -> usize {
        self.product.sum_fragments() + if self.a.is_some() { 1 } else { self.product.a_fragments() }
    }
}
