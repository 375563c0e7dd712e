//! How values are stored, how operations read them, and where memory lies.

/// The storage of a value. A value has no type beyond this; each operation says how it reads the bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// One bit.
    Pred,
    /// 32 bits. An operation on a narrower type ignores the upper bits of its operands, and extends its result to
    /// 32 bits: with the sign for `S8` and `S16`, else with zeros.
    Word,
    /// 64 bits.
    Wide,
}

/// How an operation reads or writes bits. Untyped bits are unsigned integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Pred,
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
    U16x2,
    S16x2,
    F16,
    BF16,
    F32,
    F64,
    F16x2,
    BF16x2,
    /// An `F32` whose low 13 bits are zero. Only conversions produce it.
    TF32,
    E4M3,
    E5M2,
}

impl Type {
    pub const fn bits(self) -> u32 {
        use Type::*;
        match self {
            Pred => 1,
            U8 | S8 | E4M3 | E5M2 => 8,
            U16 | S16 | F16 | BF16 => 16,
            U32 | S32 | F32 | TF32 | U16x2 | S16x2 | F16x2 | BF16x2 => 32,
            U64 | S64 | F64 => 64,
        }
    }

    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub const fn class(self) -> Class {
        match self.bits() {
            1 => Class::Pred,
            64 => Class::Wide,
            _ => Class::Word,
        }
    }

    pub const fn is_float(self) -> bool {
        use Type::*;
        matches!(self, F16 | BF16 | F32 | F64 | F16x2 | BF16x2 | TF32 | E4M3 | E5M2)
    }

    pub const fn is_signed_integer(self) -> bool {
        use Type::*;
        matches!(self, S8 | S16 | S32 | S64 | S16x2)
    }

    /// The type of each half of a packed pair.
    pub const fn half(self) -> Option<Type> {
        use Type::*;
        match self {
            U16x2 => Some(U16),
            S16x2 => Some(S16),
            F16x2 => Some(F16),
            BF16x2 => Some(BF16),
            _ => None,
        }
    }
}

/// An address space. `Generic` and `Global` addresses are `Wide`; the others are offsets, of either class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Any of the others, told apart by the address.
    Generic,
    Global,
    /// The block's shared memory.
    Shared,
    /// The shared memory of any block of the cluster. A `Shared` address is valid here and names the block's own.
    Cluster,
    Local,
    Constant,
    /// The kernel's parameters.
    Param,
}
