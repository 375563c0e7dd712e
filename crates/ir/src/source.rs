//! The source program's variables and their types, for a debugger.

use std::ops::Range;
use std::sync::Arc;

use crate::{Space, VariableId};

/// A function of the source, at one place in it.
#[derive(Clone, Debug, Default)]
pub struct SourceScope {
    pub function: String,
    /// If it was inlined: the file and the line of the call.
    pub call: Option<(Arc<str>, u32)>,
    /// Innermost first.
    pub variables: Vec<SourceVariable>,
}

#[derive(Clone, Debug)]
pub struct SourceVariable {
    pub name: String,
    pub ty: SourceType,
    /// `None` where the compiler has not kept it.
    pub home: Option<Home>,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Parameter,
    Local,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Home {
    /// As the input names it.
    Register(String),
    /// In one of the function's locals, by its name.
    Stack(String, u64),
    /// At that offset of the kernel's parameters.
    Parameters(u64),
    Variable(VariableId, u64),
    Constant(u64),
}

/// Types may refer to each other in circles, so each is described only when it is asked about.
#[derive(Clone)]
pub struct SourceType {
    pub table: Arc<dyn TypeTable>,
    pub key: usize,
}

pub trait TypeTable: Send + Sync {
    /// Aliases and qualifiers are looked through.
    fn shape(self: Arc<Self>, key: usize) -> Shape;
}

impl SourceType {
    pub fn shape(&self) -> Shape {
        Arc::clone(&self.table).shape(self.key)
    }
}

impl std::fmt::Debug for SourceType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "type {}", self.key)
    }
}

#[derive(Clone, Debug)]
pub enum Shape {
    Scalar(Scalar, u64),
    Enumeration {
        bytes: u64,
        names: Vec<(i64, String)>,
    },
    Pointer(SourceType),
    /// A pointer that holds an address within one space, as OpenCL C's `local` and `constant` ones do.
    PointerInto(Space, SourceType),
    Reference(SourceType),
    /// The outermost length comes first. One that is not known is 0.
    Array {
        element: SourceType,
        lengths: Vec<u64>,
    },
    Record {
        bytes: u64,
        members: Vec<Member>,
    },
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Signed,
    Unsigned,
    Float,
    Boolean,
}

#[derive(Clone, Debug)]
pub struct Member {
    /// Empty for a base class or an anonymous union.
    pub name: String,
    pub offset: u64,
    /// Of a bit field, counted from the lowest bit at `offset`.
    pub bits: Option<Range<u64>>,
    pub ty: SourceType,
}
