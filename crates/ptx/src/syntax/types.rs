//! PTX's types. Unlike the IR's, they tell untyped bits from unsigned integers.

use std::fmt;

use warploom_ir::{Class, Type};

macro_rules! types {
    ($($variant:ident $name:literal $bits:literal $ir:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Ty { $($variant,)* }

        impl Ty {
            pub fn parse(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn bits(self) -> u32 {
                match self { $(Self::$variant => $bits,)* }
            }

            /// The IR's type for it, or for each half where the IR has none for the whole.
            pub fn ir(self) -> Type {
                match self { $(Self::$variant => Type::$ir,)* }
            }
        }
    };
}

types! {
    Pred "pred" 1 Pred,
    B8 "b8" 8 U8, B16 "b16" 16 U16, B32 "b32" 32 U32, B64 "b64" 64 U64, B128 "b128" 128 U64,
    U8 "u8" 8 U8, U16 "u16" 16 U16, U32 "u32" 32 U32, U64 "u64" 64 U64,
    S8 "s8" 8 S8, S16 "s16" 16 S16, S32 "s32" 32 S32, S64 "s64" 64 S64,
    U16x2 "u16x2" 32 U16x2, S16x2 "s16x2" 32 S16x2,
    F16 "f16" 16 F16, F16x2 "f16x2" 32 F16x2, BF16 "bf16" 16 BF16, BF16x2 "bf16x2" 32 BF16x2,
    F32 "f32" 32 F32, F64 "f64" 64 F64, TF32 "tf32" 32 TF32,
    E4M3x2 "e4m3x2" 16 E4M3, E5M2x2 "e5m2x2" 16 E5M2,
}

impl Ty {
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn class(self) -> Class {
        self.ir().class()
    }

    pub fn is_bits(self) -> bool {
        matches!(self, Self::B8 | Self::B16 | Self::B32 | Self::B64 | Self::B128)
    }

    pub fn is_float(self) -> bool {
        self.ir().is_float()
    }

    pub fn is_signed(self) -> bool {
        self.ir().is_signed_integer()
    }

    /// Whether a variable can have it. The others appear only in instructions.
    pub fn is_fundamental(self) -> bool {
        use Ty::*;
        !matches!(self, U16x2 | S16x2 | BF16 | BF16x2 | TF32 | E4M3x2 | E5M2x2)
    }

    /// The untyped bits of a width.
    pub fn of_bits(bits: u32) -> Option<Self> {
        [Self::B8, Self::B16, Self::B32, Self::B64, Self::B128].into_iter().find(|ty| ty.bits() == bits)
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".{}", self.name())
    }
}
