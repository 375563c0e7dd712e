//! Low code: a straight list of operations on the host's scalars and vectors, with labels and jumps.

mod build;
mod homes;
mod integer;
mod op;
mod prune;

pub use build::Builder;
pub use homes::Homes;
pub use op::*;
pub use prune::prune;

use smallvec::SmallVec;
use warploom_ir::{Class, Value};

use crate::QUARTER;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var(pub u32);

impl Var {
    /// Pointers that are always in a register.
    pub const COMMON: Var = Var(0);
    pub const WARP: Var = Var(1);
    pub const SHARED: Var = Var(2);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The upper half of a scalar that holds 32 bits is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Scalar,
    Vector,
}

/// The contents of a vector, or from its start those of a scalar.
pub type Bits = [u32; QUARTER];

#[derive(Clone, Debug)]
pub enum Origin {
    /// By one instruction.
    Computed,
    /// By any number of copies.
    Assigned,
    Pinned,
    Number(u64),
    /// One entry for all warps, or one for each.
    Table(Box<[Bits]>),
    /// From that lane on, in the row of a value that the engine computes ahead of the kernel.
    Hoisted {
        value: Value,
        class: Class,
        lane: u8,
        is_per_warp: bool,
        is_uniform: bool,
    },
    /// At that offset in the common area.
    Field(i32),
}

/// What holds for the 32 bits of a scalar, and for each 32-bit lane of a vector whether it is active or not. Accesses
/// that these prove to be valid are not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// So many of the lowest bits are zero.
    pub zeros: u32,
    pub most: u32,
}

impl Bounds {
    pub const NONE: Self = Self { zeros: 0, most: u32::MAX };

    pub fn of(words: impl IntoIterator<Item = u32>) -> Self {
        let each = words.into_iter().map(|word| Self { zeros: word.trailing_zeros(), most: word });
        each.reduce(Self::either).unwrap_or(Self::NONE)
    }

    pub fn either(self, other: Self) -> Self {
        Self { zeros: self.zeros.min(other.zeros), most: self.most.max(other.most) }
    }
}

pub struct VarData {
    pub kind: Kind,
    pub origin: Origin,
    pub bounds: Bounds,
}

pub type Args = SmallVec<[Var; 4]>;

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    pub args: Args,
    pub out: Option<Var>,
}

#[derive(Default)]
pub struct Code {
    pub insts: Vec<Inst>,
    pub vars: Vec<VarData>,
    pub labels: u32,
    /// For each site, the variables that the assistant reads from their homes.
    pub shown: Vec<Vec<Var>>,
}

impl Code {
    pub fn shown_by(&self, inst: &Inst) -> &[Var] {
        inst.op.site().map_or(&[], |site| &self.shown[site as usize])
    }

    /// All that an instruction reads.
    pub fn inputs<'a>(&'a self, inst: &'a Inst) -> impl Iterator<Item = Var> + 'a {
        inst.args.iter().chain(self.shown_by(inst)).copied()
    }
}
