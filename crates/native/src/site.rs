//! The places at which compiled code turns to the engine, and what it shows there.

use warploom_ir::{Class, Value};

use crate::form::Form;
use crate::low::Var;

/// An instruction of the kernel's own function. The index after a block's last is its terminator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub block: usize,
    pub index: usize,
}

/// Lanes that are at one place, with the values that the engine does not hold itself.
pub struct Group {
    pub place: Place,
    pub lanes: Var,
    pub values: Vec<(Value, Form)>,
}

/// One of the accesses that share a check. All but the first are loads that are made ahead of their place.
pub struct Member {
    pub group: Group,
    pub results: Vec<(Value, Class)>,
    /// Where it starts among a lane's bytes.
    pub byte: u32,
    /// If not, its fault is put off until its place.
    pub is_in_turn: bool,
}

pub enum Site {
    /// The engine executes the instruction, and its results go to the common area.
    Perform { group: Group, results: Vec<(Value, Class)> },
    /// It makes accesses for the lanes of `part`, and leaves what they load in the bounce buffer.
    Access { members: Vec<Member>, part: u32, bounce: Bounce, window: Option<usize> },
    /// The whole warp. The first group is the one that runs; the others may have no lanes.
    Snapshot { reason: Reason, groups: Vec<Group>, live: Var },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    JumpBack,
    Barrier,
    /// The interpreter must take the next step.
    HandOver,
}

/// Where the code will look for a lane's bytes: byte `b` of lane `l` is at
/// `start + l % period * stride + b / 4 * word_stride + b % 4`.
#[derive(Clone, Copy)]
pub struct Bounce {
    pub start: u32,
    pub period: u32,
    pub stride: u32,
    pub word_stride: u32,
    pub element_bytes: u32,
    /// The code goes by the common area's offsets, which have to say the same.
    pub is_listed: bool,
}

/// What one window is used for.
#[derive(Clone, Copy)]
pub struct WindowUse {
    /// The bytes that are touched from an address that it takes.
    pub span: u32,
    pub is_global: bool,
}

impl Site {
    pub fn shown(&self) -> Vec<Var> {
        let (groups, live) = match self {
            Site::Perform { group, .. } => (std::slice::from_ref(group), None),
            // The members have one address.
            Site::Access { members, .. } => (std::slice::from_ref(&members[0].group), None),
            Site::Snapshot { groups, live, .. } => (&groups[..], Some(*live)),
        };
        let values = groups.iter().flat_map(|group| &group.values).flat_map(|(_, form)| form.essentials());
        let mut vars: Vec<_> = values.chain(groups.iter().map(|group| group.lanes)).chain(live).collect();
        vars.sort_unstable_by_key(|var| var.0);
        vars.dedup();
        vars
    }
}
