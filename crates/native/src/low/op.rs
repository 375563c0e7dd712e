//! The operations of low code. `(a, b)` gives the arguments.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

/// An index into the program's sites.
pub type SiteId = u32;

/// Of a scalar, or of each lane of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Word,
    Wide,
}

impl Width {
    pub fn bits(self) -> u32 {
        if self == Width::Word { 32 } else { 64 }
    }

    pub fn ones(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }
}

/// What a lane reads from memory. Less than a word is extended to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub bytes: u32,
    pub is_signed: bool,
}

impl Element {
    pub const WORD: Self = Self { bytes: 4, is_signed: false };
    pub const WIDE: Self = Self { bytes: 8, is_signed: false };
}

/// Where lanes lie from a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spacing {
    /// Lane 0 of the warp would be at the pointer.
    Stride(u32),
    /// As the common area's offsets say.
    Listed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `(a, b)`, both scalars or both vectors.
    Int(Int, Width),
    /// `(condition, yes, no)`. A scalar condition is not zero; that of a lane is its top bit.
    Select,
    Copy,
    /// `(a, b)`: `a + (b << shift)` in wide scalars, for a shift of 1 to 3.
    AddScaled(u8),
    /// `(scalar)`: its lower half.
    Low,
    /// `(scalar)`: from 32 bits.
    SignExtend,
    Vector(Vector),
    /// `(scalar)`
    Splat(Width),
    /// `(vector)`: its first lane.
    First(Width),
    /// `(vector)`: the top bit of each lane.
    Signs(Width),

    /// `(pointer)`: a scalar, or a vector of consecutive elements.
    Load(Element, i32),
    /// `(pointer)`
    LoadSplat(Width, i32),
    /// `(pointer, pointer)`: each half of a vector.
    LoadHalves([i32; 2]),
    /// `(pointer, the offsets of consecutive elements)`: a vector of the lanes from `first` on.
    Gather {
        element: Element,
        spacing: Spacing,
        first: u32,
        offset: i32,
    },
    /// `(pointer, scalar or vector)`
    Store(i32),
    /// `(pointer, vector, lanes, for each word the shift that takes its lane's bit to the top)`. The vector holds the
    /// lanes of `part`. Memory that `is_private` may be read and written back.
    StoreSome {
        offset: i32,
        part: u32,
        is_private: bool,
    },
    /// `(pointer, lanes, the offsets of consecutive words)`: those of `part`, from staging, where each has a word or more.
    /// Bytes and halves with no gaps between them are also staged packed.
    Scatter {
        bytes: u32,
        spacing: Spacing,
        part: u32,
        offset: i32,
    },
    /// Gives the host's pointer for an access. If the test fails, the engine makes the access.
    Locate {
        site: SiteId,
        test: Test,
        memory: Memory,
    },
    /// `(pointer)`: of any address.
    Prefetch(i32),
    CountEffect,
    /// `(scalars…)`: a C function.
    Call(usize),
    /// With an argument, only if that is not zero.
    Assist(SiteId),

    Label(Label),
    Jump(Label),
    /// `(a, b)`: on one of the comparisons.
    JumpIf {
        test: Int,
        width: Width,
        holds: bool,
        to: Label,
    },
    /// Counts against the warp's turn.
    JumpBack(Label, SiteId),
    /// The other warps run until they have come to a barrier too.
    Barrier(SiteId),
    /// Hands the block over. With an argument, only if that is not zero.
    Leave(SiteId),
    /// The warp has no lanes left.
    Finish,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// `(vector)`: it is zero. The pointer is to the memory's start.
    Clear,
    /// `(address)`: it is aligned and below `room`.
    Below { room: u32, align: u32 },
    /// `(address, index)`: with the offset, it is aligned and in the window. The index, if there is one, is at most `most`.
    InWindow { offset: i32, align: u32, most: u32, is_signed: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    Shared,
    Stack,
    /// At that offset in the common area.
    Window(i32),
}

/// Comparisons give all ones or zero, and only 32 bits of them in a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Int {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// An amount past the width shifts everything out.
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Min,
    MinSigned,
    Max,
    MaxSigned,
    Equal,
    Above,
    Greater,
    /// On scalars, unsigned, and not by zero.
    Divide,
    /// On scalars: the lowest `b` bits of `a`, where `b` is at most 32.
    LowBits,
}

impl Int {
    pub fn commutes(self) -> bool {
        use Int::*;
        matches!(self, Add | Mul | And | Or | Xor | Min | MinSigned | Max | MaxSigned | Equal)
    }

    pub fn compares(self) -> bool {
        matches!(self, Int::Equal | Int::Above | Int::Greater)
    }
}

/// What only vectors have. Each is the x86 instruction of a like name, and takes its operands in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vector {
    Add(Width),
    Sub(Width),
    Mul(Width),
    Div(Width),
    Sqrt(Width),
    /// `(c, a, b)`: `a * b + c`
    Fma(Width),
    Min,
    Max,
    Compare(Width, u8),
    Round(u8),
    IntToSingle,
    SingleToInt,
    /// These four widen the lower half.
    IntToDouble,
    SingleToDouble,
    SignExtend,
    ZeroExtend,
    /// Gives the lower half.
    DoubleToSingle,
    /// Of the lower word of each wide lane.
    MulWide {
        is_signed: bool,
    },
    /// `!a & b`
    AndNot,
    UnpackLow(Width),
    UnpackHigh(Width),
    /// These two saturate to unsigned lanes of half the width.
    PackWords,
    PackHalves,
    Shuffle(u8),
    Blend(u8),
    PermuteHalves(u8),
    PermuteWides(u8),
    /// `(indices, vector)`
    PermuteWords,
}

impl Op {
    pub fn site(self) -> Option<SiteId> {
        match self {
            Op::Locate { site, .. }
            | Op::Assist(site)
            | Op::JumpBack(_, site)
            | Op::Barrier(site)
            | Op::Leave(site) => Some(site),
            _ => None,
        }
    }

    pub fn reads_memory(self) -> bool {
        matches!(self, Op::Load(..) | Op::LoadSplat(..) | Op::LoadHalves(_) | Op::Gather { .. })
    }

    /// Whether it does nothing but give a result.
    pub fn is_pure(self) -> bool {
        use Op::*;
        self.reads_memory()
            || matches!(
                self,
                Int(..) | Select | Copy | AddScaled(_) | Low | SignExtend | Vector(_) | Splat(_) | First(_) | Signs(_)
            )
    }
}
