//! How compiled code holds one value of a warp.
//!
//! A warp is cut into equal *segments* of 8, 16 or 32 lanes, so that in a block 16 threads wide each row of threads has
//! one. What rises evenly within each segment needs only a scalar for each.

use std::sync::Arc;

use smallvec::SmallVec;
use warploom_ir::Value;

use crate::low::Var;

/// One for each quarter of a warp.
pub type Quarters = [Var; 4];
/// One vector for each four 64-bit lanes.
pub type Eighths = [Var; 8];

/// Where a form has its lanes in two ways, the one that no code uses is never computed.
#[derive(Clone, Debug)]
pub enum Form {
    /// A bit for each lane. In `signs` it is the top bit of the lane.
    Pred {
        bits: Var,
        is_uniform: bool,
        signs: Option<Quarters>,
    },
    /// 32 bits: the segment's base, plus `stride` times the lane's place in the segment.
    Linear {
        bases: Quarters,
        stride: u32,
        vectors: Option<Quarters>,
    },
    /// If it `is_raw`, it is the result of the host's arithmetic, and any NaN stands for the GPU's one.
    Words {
        vectors: Quarters,
        is_raw: bool,
    },
    /// 64 bits: the segment's base, plus a scaled index if there is one.
    Based {
        bases: Quarters,
        index: Option<Index>,
        vectors: Option<Eighths>,
    },
    Wides(Eighths),
}

/// A word that is extended to 64 bits and then scaled.
#[derive(Clone, Debug)]
pub struct Index {
    pub form: Arc<Form>,
    /// Which value it is, if it is one of the IR's.
    pub value: Option<Value>,
    pub is_signed: bool,
    pub scale: u64,
}

impl Form {
    pub fn word(scalar: Var) -> Self {
        Form::Linear { bases: [scalar; 4], stride: 0, vectors: None }
    }

    pub fn wide(scalar: Var) -> Self {
        Form::Based { bases: [scalar; 4], index: None, vectors: None }
    }

    pub fn words(vectors: Quarters) -> Self {
        Form::Words { vectors, is_raw: false }
    }

    pub fn pred(bits: Var, is_uniform: bool) -> Self {
        Form::Pred { bits, is_uniform, signs: None }
    }

    /// The scalars, if all lanes of each segment are equal.
    pub fn scalars(&self) -> Option<Quarters> {
        match *self {
            Form::Pred { bits, is_uniform: true, .. } => Some([bits; 4]),
            Form::Linear { bases, stride: 0, .. } | Form::Based { bases, index: None, .. } => Some(bases),
            _ => None,
        }
    }

    /// The scalar, if all lanes are equal.
    pub fn uniform(&self) -> Option<Var> {
        self.scalars().filter(|scalars| !is_split(scalars)).map(|scalars| scalars[0])
    }

    /// How far apart a segment's wide lanes are, if they rise evenly.
    pub fn even_stride(&self) -> Option<u64> {
        let Form::Based { index, .. } = self else { return None };
        let Some(index) = index else { return Some(0) };
        let Form::Linear { stride, .. } = *index.form else { return None };
        index.scale.checked_mul(stride.into())
    }

    /// The variables that are enough to tell every lane.
    pub fn essentials(&self) -> SmallVec<[Var; 8]> {
        match self {
            Form::Pred { bits, .. } => [*bits][..].into(),
            Form::Linear { bases: vars, .. } | Form::Words { vectors: vars, .. } => vars[..].into(),
            Form::Based { bases, index, .. } => {
                bases.iter().copied().chain(index.iter().flat_map(|index| index.form.essentials())).collect()
            }
            Form::Wides(vectors) => vectors[..].into(),
        }
    }
}

/// Whether the segments may differ.
pub fn is_split(bases: &Quarters) -> bool {
    bases.iter().any(|&base| base != bases[0])
}
